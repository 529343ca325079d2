#![no_main]

mod targets;

use std::sync::LazyLock;

static TARGET: LazyLock<fn(&[u8])> = LazyLock::new(|| {
    let name = std::env::var("FUZZ_TARGET").unwrap_or_default();
    targets::target(&name).expect("FUZZ_TARGET is selector, scenario, import or link")
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| TARGET(bytes));
