//! `jms-sandbox selector --jsonl`, through the binary.

#![cfg(feature = "cli")]

use std::io::Write;
use std::process::{Command, Stdio};

/// The exit status, standard output and standard error.
fn answer(input: &str) -> (Option<i32>, String, String) {
    let mut child = Command::new(env!("CARGO_BIN_EXE_jms-sandbox"))
        .args(["selector", "--jsonl"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut stdin = child.stdin.take().unwrap();
    let output = std::thread::scope(|scope| {
        scope.spawn(move || stdin.write_all(input.as_bytes()).unwrap());
        child.wait_with_output().unwrap()
    });
    (output.status.code(), String::from_utf8(output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap())
}

#[test]
#[ignore = "needs the outside data"]
fn every_reference_case_gets_its_expected_answer() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../shared/data/selectors.jsonl");
    let cases = std::fs::read_to_string(path).unwrap();
    let (status, answers, errors) = answer(&cases);
    assert_eq!((status, answers.lines().count()), (Some(0), cases.lines().count()), "{errors}");
    for (case, answer) in cases.lines().zip(answers.lines()) {
        assert_eq!(serde_json::from_str::<serde_json::Value>(case).unwrap()["expect"], answer, "{case}");
    }
}

#[test]
fn untidy_input_reads_like_clean_input() {
    let input = [
        "\u{feff}",
        r#"{"selector": "n = 2 AND JMSPriority = 9", "headers": {"JMSPriority": "9"}, "#,
        r#""properties": {"n": {"type": "Int", "value": "2"}}}"#,
        "\r\n\r\n",
        r#"{"selector": null}"#,
        "\r\n",
        r#"{"selector": "n != 2", "expect": "match"}"#,
    ];
    assert_eq!(answer(&input.concat()), (Some(0), "match\nmatch\ninvalid\n".into(), String::new()));
}

#[test]
fn a_bad_case_is_reported_with_its_line() {
    for (case, cause) in [
        (r#"{"selector": "n", "properties": {"n": {"type": "byte", "value": 300}}}"#, "not a valid byte"),
        (r#"{"selector": "n", "headers": {"JMSPrio": 1}}"#, "JMSPriority"),
        ("{}", "missing field `selector`"),
        ("n = 1", "column"),
    ] {
        let (status, answers, errors) = answer(&format!("{{\"selector\": \"FALSE\"}}\n{case}\n"));
        assert_eq!((status, answers.as_str()), (Some(2), "no-match\n"));
        assert!(errors.starts_with("error: line 2: ") && errors.contains(cause), "{errors}");
    }
}
