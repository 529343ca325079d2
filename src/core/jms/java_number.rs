//! Floating-point numbers as Java prints and parses them.

use std::fmt::{Debug, LowerExp};

/// `Float.toString` and `Double.toString`.
pub(super) fn float_to_string<T: Copy + Debug + LowerExp + Into<f64>>(number: T) -> String {
    let wide: f64 = number.into();
    if wide.is_infinite() {
        return if wide < 0.0 { "-Infinity" } else { "Infinity" }.to_owned();
    }
    if wide.is_nan() || wide == 0.0 || (1e-3..1e7).contains(&wide.abs()) {
        return format!("{number:?}");
    }
    let shortest = format!("{number:e}");
    if shortest.contains('.') { shortest } else { format!("{number:.1e}") }.replace('e', "E")
}

/// `Double.valueOf`; `None` where that throws.
pub(super) fn parse_double(text: &str) -> Option<f64> {
    parse(text, |decimal| decimal.parse().ok())
}

/// `Float.valueOf`; `None` where that throws.
pub(super) fn parse_float(text: &str) -> Option<f32> {
    // Decimal digits go straight to f32, so that they are rounded once.
    parse(text, |decimal| decimal.parse::<f32>().ok().map(f64::from)).map(|number| number as f32)
}

fn parse(text: &str, parse_decimal: fn(&str) -> Option<f64>) -> Option<f64> {
    let text = text.trim_matches(|c| c <= ' ');
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let digits = unsigned.strip_suffix(['f', 'F', 'd', 'D']).unwrap_or(unsigned);
    let magnitude = match unsigned {
        "NaN" => f64::NAN,
        "Infinity" => f64::INFINITY,
        _ if digits.starts_with("0x") || digits.starts_with("0X") => parse_hexadecimal(&digits[2..])?,
        _ if digits.starts_with(|c: char| c.is_ascii_digit() || c == '.') => parse_decimal(digits)?,
        _ => return None,
    };
    Some(if text.starts_with('-') { -magnitude } else { magnitude })
}

/// What follows `0x` in a number such as `0x1.8p3`.
fn parse_hexadecimal(text: &str) -> Option<f64> {
    let (digits, exponent) = text.split_once(['p', 'P'])?;
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    if whole.is_empty() && fraction.is_empty() {
        return None;
    }
    let mut exponent = i64::from(exponent.parse::<i32>().ok()?) - 4 * fraction.len() as i64;
    let mut mantissa = 0u64;
    for c in whole.chars().chain(fraction.chars()) {
        let digit = u64::from(c.to_digit(16)?);
        if mantissa >> 60 == 0 {
            mantissa = mantissa << 4 | digit;
        } else {
            // Digits beyond a double's precision only break ties.
            mantissa |= u64::from(digit != 0);
            exponent += 4;
        }
    }
    let factor = if exponent < 0 { 0.5 } else { 2.0 };
    let (exact, last) = (exponent.abs().min(900), (exponent.abs() - 900).clamp(0, 900));
    let power = |times| (0..times).fold(1.0, |power, _| power * factor);
    Some(mantissa as f64 * power(exact) * power(last))
}
