//! The SEL rules, with the corners that brokers disagree on.

use proptest::prelude::*;

use super::*;
use crate::jms::{Body, Content};

fn message() -> Message {
    let mut content = Content {
        body: Body::Text("hello".into()),
        correlation_id: Some("c-1".into()),
        unit_of_order: Some("order-7".into()),
        user_id: Some("ann".into()),
        ..Content::default()
    };
    for (name, value) in [
        ("yes", Value::Boolean(true)),
        ("no", Value::Boolean(false)),
        ("tiny", Value::Byte(127)),
        ("two", Value::Int(2)),
        ("zero", Value::Int(0)),
        ("maxInt", Value::Int(i32::MAX)),
        ("big", Value::Long((1 << 53) + 1)),
        ("tenth", Value::Float(0.1)),
        ("nan", Value::Double(f64::NAN)),
        ("n", Value::String("5".into())),
        ("word", Value::String("true".into())),
        ("s", Value::String("it's 5%_é\n".into())),
        ("$größe_€", Value::Int(1)),
    ] {
        content.properties.set(name, value);
    }
    Message {
        id: MessageId(u64::MAX),
        timestamp_ms: 50,
        priority: 7,
        delivery_count: 2,
        content: content.into(),
        ..Message::default()
    }
}

/// Tells FALSE from UNKNOWN as a user can: by whether the negation selects.
fn truth(text: &str) -> Option<bool> {
    let selects =
        |text: &str| Selector::parse(text).unwrap_or_else(|e| panic!("{text}: {e}")).unwrap().matches(&message());
    if selects(text) { Some(true) } else { selects(&format!("NOT ({text})")).then_some(false) }
}

#[track_caller]
fn assert_all(expected: Option<bool>, selectors: &[&str]) {
    for text in selectors {
        assert_eq!(truth(text), expected, "{text}");
    }
}

#[track_caller]
fn assert_invalid(selectors: &[&str]) {
    for text in selectors {
        assert!(Selector::parse(text).is_err(), "{text} was accepted");
    }
}

const TRUE: Option<bool> = Some(true);
const FALSE: Option<bool> = Some(false);
const UNKNOWN: Option<bool> = None;

#[test]
fn sel_01_blank_filters_nothing_and_the_body_is_invisible() {
    assert_eq!((Selector::parse(""), Selector::parse(" \t\r\n")), (Ok(None), Ok(None)));
    assert_all(UNKNOWN, &["body = 'hello'", "text = 'hello'"]);
}

#[test]
fn sel_02_literals_follow_java() {
    assert_all(
        TRUE,
        &["s = 'it''s 5%_é\n'", "'' = ''", "TRUE", "0x2A = 42", "052 = 42", "42L = 42", "0b11 = 3", "1_000 = 1000"],
    );
    assert_all(
        TRUE,
        &["4. = 4", ".5 = 0.5", "4E2 = 400", "1.5f = 1.5", "2d = 2", "09.5 = 9.5", "0x1.8p1 = 3", "0e9 = 0"],
    );
    assert_all(TRUE, &["0xFFFFFFFFFFFFFFFFL = -1", "0x1E+1 = 31", "9223372036854775807 > 0"]);
    assert_invalid(&[
        "two = 09",
        "two = 0x",
        "two = 1_",
        "two = 1e",
        "two = 1.5L",
        "two = 0x1.8",
        "two = 1e309",
        "two = 1e-999",
        "two = 1e39f",
    ]);
}

#[test]
fn sel_03_identifiers_keep_their_case_and_keywords_do_not() {
    assert_all(
        TRUE,
        &[
            "$größe_€ = 1",
            "Two iS nUlL",
            "two bEtWeEn 1 aNd 3",
            "notes IS NULL AND order IS NULL",
            "jmspriority IS NULL",
        ],
    );
    assert_invalid(&["escape = 1", "like = 1", "In = 1", "a.b = 1", "1a = 1", "@a = 1"]);
}

#[test]
fn sel_04_precedence_and_grouping() {
    assert_all(
        TRUE,
        &["yes OR no AND no", "NOT two = 3", "NOT NOT yes", "1 + 2 * 3 = 7", "8 - 4 - 2 = 2", "8 / 4 / 2 = 1"],
    );
    assert_all(
        TRUE,
        &["- -two = +2", "two--1 = 3", "two\t=\x0c2\r\nAND\nyes", "two BETWEEN 1 AND 3 AND yes", "(two = 2) = yes"],
    );
    assert_all(FALSE, &["NOT no AND no", "(yes OR no) AND no"]);
    assert_invalid(&[
        "1 < two < 3",
        "two = 2 = TRUE",
        "two + 1 IS NULL",
        "(n) IN ('5')",
        "'a' LIKE 'a'",
        "n LIKE s",
        "yes = NOT no",
    ]);
}

#[test]
fn sel_05_six_headers_and_the_providers_properties() {
    assert_all(
        TRUE,
        &[
            "JMSPriority = 7",
            "JMSTimestamp = 50",
            "JMSMessageID = 'ID:18446744073709551615'",
            "JMSMessageID = JMSMessageID",
        ],
    );
    assert_all(
        TRUE,
        &["JMSCorrelationID = 'c-1'", "JMSType IS NULL", "JMSDeliveryMode = 'PERSISTENT'", "JMSXDeliveryCount IS NULL"],
    );
    assert_all(TRUE, &["JMSXUserID = 'ann'", "JMS_BEA_UnitOfOrder LIKE 'order-%'"]);
    assert_all(FALSE, &["JMSDeliveryMode = 2"]);
    assert_invalid(&[
        "JMSRedelivered",
        "JMSExpiration = 0",
        "JMSDeliveryTime = 0",
        "JMSReplyTo IS NULL",
        "JMSDestination = 'q'",
    ]);
}

#[test]
fn sel_06_null_makes_comparison_and_arithmetic_unknown() {
    assert_all(
        UNKNOWN,
        &[
            "gone = 1",
            "gone <> 1",
            "gone = gone",
            "gone * 0 = 0",
            "-gone < 1",
            "JMSType <> 'a'",
            "n + gone = 1",
            "n + 1 = gone",
        ],
    );
    assert_all(TRUE, &["gone IS NULL", "two IS NOT NULL"]);
    assert_all(FALSE, &["gone IS NOT NULL", "two IS NULL"]);
}

#[test]
fn sel_07_three_valued_logic() {
    assert_all(TRUE, &["gone OR yes", "yes OR gone", "yes AND yes"]);
    assert_all(FALSE, &["gone AND no", "no AND gone", "no OR no"]);
    assert_all(UNKNOWN, &["gone AND yes", "yes AND gone", "gone OR no", "no OR gone", "gone OR gone", "NOT gone"]);
}

#[test]
fn sel_08_unlike_types_compare_false() {
    assert_all(
        FALSE,
        &["n > 1", "n = 5", "n <> 5", "two = '2'", "two <> '2'", "word = TRUE", "word <> yes", "yes = 1"],
    );
}

#[test]
fn sel_09_strings_and_booleans_have_only_equality() {
    assert_all(TRUE, &["word <> 'TRUE'", "n <> '5 '", "yes <> no"]);
    assert_all(
        FALSE,
        &[
            "n < word",
            "n >= n",
            "yes > no",
            "yes <= yes",
            "n + 1 = 6",
            "n + 1 <> 6",
            "n + n = n + n",
            "+n = n",
            "-yes < 1",
        ],
    );
    assert_all(UNKNOWN, &["word", "two", "two AND yes"]);
}

#[test]
fn sel_10_numbers_mix_by_java_promotion() {
    assert_all(
        TRUE,
        &["7/2 = 3", "-7/2 = -3", "7/2.0 = 3.5", "tiny + tiny = 254", "maxInt * two = -2", "maxInt * 2 = 4294967294"],
    );
    assert_all(
        TRUE,
        &["9223372036854775807 + 1 = -9223372036854775808", "-9223372036854775808 / -1 < 0", "1.0 / zero > 1e308"],
    );
    assert_all(
        TRUE,
        &[
            "big <> 9007199254740992",
            "big = 9007199254740992.0",
            "tenth = 0.1f",
            "tenth <> 0.1",
            "16777217 = 16777216f",
        ],
    );
    assert_all(TRUE, &["nan <> nan", "0.0 = -0.0"]);
    assert_all(FALSE, &["nan = nan", "nan < 1", "nan >= 1"]);
    assert_all(UNKNOWN, &["two / zero = 1", "1 / 0 <> 1"]);
    assert_invalid(&["two = 9223372036854775808", "two = -9223372036854775809", "two = 1 - 9223372036854775808"]);
}

#[test]
fn sel_11_between_is_two_comparisons() {
    assert_all(TRUE, &["two BETWEEN 2 AND 2", "two NOT BETWEEN 3 AND 1", "two NOT BETWEEN 3 AND gone"]);
    assert_all(
        FALSE,
        &["two BETWEEN 3 AND gone", "n BETWEEN 1 AND 9", "n NOT BETWEEN 1 AND 2", "nan NOT BETWEEN 1 AND 2"],
    );
    assert_all(UNKNOWN, &["two BETWEEN 1 AND gone", "gone NOT BETWEEN 1 AND 2"]);
}

#[test]
fn sel_12_in_is_an_or_of_equalities() {
    assert_all(TRUE, &["n IN ('9', '7', '5')", "n NOT IN ('4')", "two NOT IN ('2')"]);
    assert_all(FALSE, &["n IN ('4', '6')", "two IN ('2')"]);
    assert_all(UNKNOWN, &["gone IN ('a')", "gone NOT IN ('a')"]);
}

#[test]
fn sel_13_like_matches_the_whole_string() {
    assert_all(
        TRUE,
        &["s LIKE 'it%'", "s LIKE '%5!%!___' ESCAPE '!'", "n LIKE '%5%'", "n LIKE '!5' ESCAPE '!'", "two NOT LIKE '2'"],
    );
    assert_all(
        FALSE,
        &[
            "s LIKE 'it'",
            "s LIKE 'IT%'",
            "n LIKE '.'",
            "n LIKE '5_'",
            "n LIKE ''",
            "n LIKE '%%' ESCAPE '%'",
            "two LIKE '%'",
        ],
    );
    assert_all(UNKNOWN, &["gone LIKE '%'", "gone NOT LIKE '%'"]);
}

#[test]
fn sel_13_many_wildcards_do_not_explode() {
    let pattern = like::Pattern::compile(&format!("{}b", "%a".repeat(500)), None).unwrap();
    assert!(!pattern.matches(&"a".repeat(5000)));
    assert!(pattern.matches(&format!("{}b", "a".repeat(5000))));
}

#[test]
fn sel_14_errors_name_the_place_and_the_cause() {
    for (text, position, length, words) in [
        ("é != 1", 2, 2, "use <> instead of !="),
        ("a == 1", 2, 2, "use = instead"),
        ("a = \"x\"", 4, 1, "single quotes"),
        ("a /* b */", 2, 2, "comments"),
        ("a IN ()", 6, 1, "a string"),
        ("a IN (1)", 6, 1, "only strings"),
        ("a = 'x", 4, 2, "no closing quote"),
        ("a = 1 b", 6, 1, "found b"),
        ("a = ", 4, 0, "the selector ends"),
        ("a = 99999999999999999999", 4, 20, "range of a long"),
        ("a LIKE 'x' ESCAPE 'ab'", 18, 4, "one character"),
        ("a LIKE 'x!' ESCAPE '!'", 7, 4, "escapes nothing"),
        ("a = NULL", 4, 4, "IS NULL"),
        ("1+2", 0, 3, "not a condition"),
        ("x > 'a'", 4, 3, "only numbers"),
        ("x + TRUE = 1", 4, 4, "arithmetic"),
        ("1 = 'a'", 0, 7, "cannot be compared"),
    ] {
        let error = Selector::parse(text).unwrap_err();
        assert_eq!((error.position, error.length), (position, length), "{text}");
        assert!(error.message.contains(words), "{text}: {error}");
        assert_eq!(JmsError::from(error).exception, Exception::InvalidSelector);
    }
}

#[test]
fn selectors_within_the_limits_fit_a_webassembly_stack() {
    let check = || {
        let nest = |open: &str, inner: &str, close: &str, depth| {
            format!("{}{inner}{}", open.repeat(depth), close.repeat(depth))
        };
        for text in [
            format!("{}yes", "no OR ".repeat(10_000)),
            format!("{}yes", "yes AND ".repeat(8_000)),
            format!("{}0 = 30000", "1+".repeat(30_000)),
            nest("no OR yes AND yes = (", "yes", ")", MAX_NESTING),
            nest("0 + 1 * (", "two", ")", MAX_NESTING) + " = 2",
            format!("yes{}", " ".repeat(MAX_CHARS - 3)),
        ] {
            assert!(Selector::parse(&text).unwrap().unwrap().matches(&message()));
        }
        for (open, close) in [("(", ")"), ("NOT ", ""), ("-", "")] {
            assert!(Selector::parse(&nest(open, "two", close, MAX_NESTING + 1)).unwrap_err().message.contains("nest"));
        }
        assert_eq!(Selector::parse(&"é".repeat(MAX_CHARS + 1)).unwrap_err().position, MAX_CHARS);
    };
    // Less than WebAssembly's megabyte, though frames are largest here: unoptimised, with 64-bit pointers.
    std::thread::Builder::new().stack_size(800 * 1024).spawn(check).unwrap().join().unwrap();
}

fn like_by_definition(pattern: &[char], text: &[char]) -> bool {
    match pattern {
        [] => text.is_empty(),
        ['%', rest @ ..] => (0..=text.len()).any(|skipped| like_by_definition(rest, &text[skipped..])),
        [first, rest @ ..] => {
            !text.is_empty() && (*first == '_' || *first == text[0]) && like_by_definition(rest, &text[1..])
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 3000, ..crate::seeded::fixed_cases(1) })]

    #[test]
    fn no_text_makes_a_selector_panic(
        text in r"( ?(two|n|yes|gone|NOT|AND|OR|IN|IS|NULL|LIKE|ESCAPE|BETWEEN|'.?'|0x|[0-9._eEpfL]{1,4}|[-+*/=<>(),']|.)){0,9}"
    ) {
        match Selector::parse(&text) {
            Ok(selector) => _ = selector.map(|selector| selector.matches(&message())),
            Err(error) => prop_assert!(error.position + error.length <= text.chars().count()),
        }
    }

    #[test]
    fn sel_13_like_agrees_with_its_definition(pattern in "[aé%_]{0,6}", text in "[aé]{0,7}") {
        let chars = |text: &str| text.chars().collect::<Vec<_>>();
        let compiled = like::Pattern::compile(&pattern, None).unwrap();
        prop_assert_eq!(compiled.matches(&text), like_by_definition(&chars(&pattern), &chars(&text)));
    }
}
