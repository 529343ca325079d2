//! Numbers as people read them.

use js_sys::Number;

use jms_sandbox_core::plural::plural;

/// With commas between the thousands.
pub(crate) fn grouped(number: u64) -> String {
    if number < 1000 { number.to_string() } else { Number::from(number as f64).to_locale_string("en-US").into() }
}

/// `1 message`, `2 messages`.
pub(crate) fn counted(number: u64, noun: &str) -> String {
    format!("{} {}", grouped(number), plural(number, noun))
}

/// A moment or a span of simulated time.
pub(crate) fn seconds(ms: u64) -> String {
    format!("{}.{:03} s", grouped(ms / 1000), ms % 1000)
}
