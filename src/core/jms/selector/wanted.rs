//! Values that a selector asks for, so that sample messages can have them.

use serde_json::Value;

use super::lexer::SelectorToken::{Identifier, Number, String as Text, Symbol};
use super::lexer::tokenize;
use super::operand::Number as Literal;

/// One for each name that is compared with a literal. They satisfy the usual selectors, but not every one.
pub(crate) fn wanted_values(selector: &str) -> Vec<(&str, Value)> {
    let (tokens, ranges): (Vec<_>, Vec<_>) = tokenize(selector).unwrap_or_default().into_iter().unzip();
    let wanted = |at: usize| {
        let value = match &tokens[at..] {
            [Identifier, Symbol("="), Text(text), ..] | [Identifier, Symbol("IN"), Symbol("("), Text(text), ..] => {
                Value::from(&**text)
            }
            [Identifier, Symbol("LIKE"), Text(pattern), ..] => pattern.replace('%', "").into(),
            [Identifier, Symbol("<>"), Text(text), ..] => format!("not {text}").into(),
            [Identifier, Symbol("IS"), Symbol("NOT"), Symbol("NULL"), ..] => "sample".into(),
            [Identifier, Symbol("="), Symbol(flag @ ("TRUE" | "FALSE")), ..] => (*flag == "TRUE").into(),
            [Identifier, Symbol(operator), Number(number), ..] => {
                let step = match *operator {
                    "=" | ">=" | "<=" | "BETWEEN" => 0,
                    ">" | "<>" => 1,
                    "<" => -1,
                    _ => return None,
                };
                match *number {
                    Literal::Int(number) => number.saturating_add(step).into(),
                    Literal::Long(number) => number.saturating_add(step.into()).into(),
                    Literal::Float(number) => (f64::from(number) + f64::from(step)).into(),
                    Literal::Double(number) => (number + f64::from(step)).into(),
                }
            }
            _ => return None,
        };
        Some((&selector[ranges[at].clone()], value))
    };
    (0..tokens.len()).filter_map(wanted).collect()
}
