//! Compares a scenario's `expect` with its report.

use std::fmt;

use serde_json::{Map, Value};

use crate::domain::nearest;

/// The report's long texts, of which an expectation gives any part.
const MATCHED_IN_PART: [&str; 2] = ["log", "message"];

#[derive(Clone, Debug, PartialEq)]
pub struct Unmet {
    /// Keys and list indexes below `expect`, as the file spells them.
    pub path: Vec<String>,
    pub expected: Value,
    /// What the report has there, in words.
    pub actual: String,
}

impl fmt::Display for Unmet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: expected {}, {}", self.path.join("."), self.expected, self.actual)
    }
}

/// Every part of `expected` that `report` does not bear out.
pub fn unmet(expected: &Value, report: &Value) -> Vec<Unmet> {
    let mut check = ExpectationCheck::default();
    check.compare(expected, report, false);
    check.unmet
}

/// The parts that say what any run should achieve: bounds, and things that must not happen. None if there are none.
pub fn goals_only(expected: &Value) -> Option<Value> {
    let Value::Object(parts) = expected else { return expected.as_u64().filter(|&count| count == 0).map(Value::from) };
    if is_range(parts) {
        return Some(expected.clone());
    }
    let kept: Map<_, _> = parts.iter().filter_map(|(key, part)| Some((key.clone(), goals_only(part)?))).collect();
    (!kept.is_empty()).then(|| kept.into())
}

/// Whether it is like `{ atLeast: 3 }`.
pub fn is_range(parts: &Map<String, Value>) -> bool {
    let is_bound = |key: &String| ["atLeast", "atMost"].iter().any(|bound| bound.eq_ignore_ascii_case(key.trim()));
    !parts.is_empty() && parts.keys().all(is_bound)
}

#[derive(Default)]
struct ExpectationCheck {
    path: Vec<String>,
    unmet: Vec<Unmet>,
}

impl ExpectationCheck {
    fn compare(&mut self, expected: &Value, actual: &Value, in_part: bool) {
        match (expected, actual) {
            (Value::Null, _) => {}
            (Value::Object(wanted), Value::Object(present)) => {
                let is_empty_distribution =
                    present.contains_key("p99") && present.get("count").is_some_and(|count| count == 0);
                for (key, expected) in wanted.iter().filter(|(_, expected)| !expected.is_null()) {
                    self.path.push(key.clone());
                    let any_case = || present.iter().find(|(name, _)| name.eq_ignore_ascii_case(key.trim()));
                    match present.get_key_value(key).or_else(any_case) {
                        // Its figures are 0 for want of any, which must not pass for fast (LAT-2).
                        Some((name, _)) if is_empty_distribution && name != "count" && expected.is_object() => {
                            self.fail(expected, "but no message has got that far".to_owned())
                        }
                        Some((name, actual)) => {
                            self.compare(expected, actual, MATCHED_IN_PART.contains(&name.as_str()))
                        }
                        None => {
                            let closest = nearest(key, present.keys().map(String::as_str));
                            let hint = closest.map(|name| format!("; the nearest is {name}")).unwrap_or_default();
                            self.fail(expected, format!("but the report has no {key} there{hint}"));
                        }
                    }
                    self.path.pop();
                }
            }
            (Value::Object(bounds), Value::Number(number)) if within(bounds, number.as_f64()) => {}
            (Value::Array(wanted), Value::Array(present)) if !wanted.is_empty() => {
                for (index, expected) in wanted.iter().enumerate() {
                    if !present.iter().any(|actual| matches(expected, actual, in_part)) {
                        self.path.push(index.to_string());
                        self.fail(expected, format!("but no entry matches; actual {}", abridged(actual)));
                        self.path.pop();
                    }
                }
            }
            _ if same(expected, actual, in_part) => {}
            _ => self.fail(expected, format!("actual {}", abridged(actual))),
        }
    }

    fn fail(&mut self, expected: &Value, actual: String) {
        self.unmet.push(Unmet { path: self.path.clone(), expected: expected.clone(), actual });
    }
}

fn matches(expected: &Value, actual: &Value, in_part: bool) -> bool {
    let mut trial = ExpectationCheck::default();
    trial.compare(expected, actual, in_part);
    trial.unmet.is_empty()
}

/// Whether `bounds` is a range, such as `{ atLeast: 3 }`, and holds the number.
fn within(bounds: &Map<String, Value>, number: Option<f64>) -> bool {
    let holds = |(key, bound): (&String, &Value)| {
        let bound = bound.as_f64().or_else(|| bound.as_str()?.trim().parse().ok());
        match (&*key.trim().to_ascii_lowercase(), number.zip(bound)) {
            ("atleast", Some((number, bound))) => number >= bound,
            ("atmost", Some((number, bound))) => number <= bound,
            _ => false,
        }
    };
    !bounds.is_empty() && bounds.iter().all(holds)
}

/// Quotes make no difference: "50" is 50, and a server called 007 is 007.
fn same(expected: &Value, actual: &Value, in_part: bool) -> bool {
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let (wanted, present) = (text(expected), text(actual));
    match (expected, actual) {
        (Value::Array(_) | Value::Object(_), _) | (_, Value::Array(_) | Value::Object(_)) => expected == actual,
        (_, Value::String(_)) if in_part => present.contains(&wanted),
        (Value::String(_), Value::String(_)) => wanted == present,
        _ => {
            let numbers = wanted.trim().parse::<f64>().ok().zip(present.parse::<f64>().ok());
            numbers.map_or(wanted.trim().eq_ignore_ascii_case(&present), |(wanted, present)| wanted == present)
        }
    }
}

fn abridged(value: &Value) -> String {
    let text = value.to_string();
    let start: String = text.chars().take(300).collect();
    if start.len() < text.len() { start + "…" } else { start }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn check(expected: Value) -> Vec<String> {
        let report = json!({
            "timeMs": 5000,
            "destinations": { "jms1@work": { "current": 50, "running": true, "server": "007" } },
            "errors": [
                { "client": "audit", "exception": "InvalidSelectorException", "message": "unexpected end" },
                { "client": "shop", "exception": "JMSException", "message": "no member" },
            ],
            "log": ["0 Info ms1 BEA-040538 overridden"],
        });
        unmet(&expected, &report).iter().map(ToString::to_string).collect()
    }

    #[test]
    fn any_part_of_the_report_may_be_expected_however_it_is_quoted() {
        let expected = json!({
            "TIMEMS": 5000.0,
            "destinations": { "jms1@work": { "current": "50", "running": "True", "server": 7, "pending": null } },
            "errors": [{ "client": "shop" }, { "message": "end" }],
            "log": ["BEA-040538"],
        });
        assert_eq!(check(expected), [""; 0]);
    }

    #[test]
    fn each_unmet_expectation_names_its_path_and_both_values() {
        let expected = json!({ "timeMs": 500, "destinations": { "jms1@work": { "current": 49 }, "jms1@wrok": {} } });
        let wanted = [
            "timeMs: expected 500, actual 5000",
            "destinations.jms1@work.current: expected 49, actual 50",
            "destinations.jms1@wrok: expected {}, but the report has no jms1@wrok there; the nearest is jms1@work",
        ];
        assert_eq!(check(expected), wanted);
    }

    #[test]
    fn an_expected_entry_must_match_one_entry_in_full() {
        let crossed = json!({ "errors": [{ "client": "shop", "exception": "InvalidSelectorException" }] });
        assert!(check(crossed)[0].starts_with("errors.0: expected"));
        assert_eq!(check(json!({ "errors": [{ "exception": "Exception" }] })).len(), 1);
    }

    #[test]
    fn a_range_includes_its_bounds() {
        assert_eq!(check(json!({ "timeMs": { "atLeast": 5000, "ATMOST": "5000" } })), [""; 0]);
        for range in [json!({ "atLeast": 5001 }), json!({ "atMost": 4999 }), json!({ "atLest": 1 }), json!({})] {
            assert_eq!(check(json!({ "timeMs": range })), [format!("timeMs: expected {range}, actual 5000")]);
        }
    }

    #[test]
    fn an_empty_list_means_none() {
        assert!(check(json!({ "errors": [] }))[0].starts_with("errors: expected [], actual [{"));
        assert_eq!(unmet(&json!({ "errors": [] }), &json!({ "errors": [] })), []);
    }
}
