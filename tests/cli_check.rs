//! What `jms-sandbox check` says of files that it cannot read in full, and what no command quotes.
#![cfg(feature = "cli")]

use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::Value;

const CONFIG: &str = include_str!("fixtures/shop-domain/config/config.xml");
const DESCRIPTOR: &str = include_str!("fixtures/shop-domain/config/jms/shop-4711-jms.xml");

/// Standard output and standard error.
#[track_caller]
fn run(arguments: &[&str], input: &str, status: i32) -> (String, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_jms-sandbox"));
    command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    let (stdout, stderr) = (String::from_utf8(output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap());
    assert_eq!(output.status.code(), Some(status), "{stdout}{stderr}");
    (stdout, stderr)
}

#[track_caller]
fn finding(input: &str, status: i32, code: &str) -> Value {
    let findings: Vec<Value> = serde_json::from_str(&run(&["check", "-", "--json"], input, status).0).unwrap();
    findings.into_iter().find(|finding| finding["code"] == code).expect("it is found")
}

#[test]
fn a_missing_descriptor_is_an_error() {
    let text = run(&["check", "-"], CONFIG, 1).0;
    assert!(text.starts_with("<stdin>:58:3: error [missing-descriptor]: ") && text.contains("Errors: 1."), "{text}");
    assert_eq!(finding(CONFIG, 1, "missing-descriptor")["name"], "Orders");
}

#[test]
fn a_wrong_value_and_a_name_that_a_part_does_not_declare_are_warnings() {
    let descriptor = DESCRIPTOR.replace("<redelivery-limit>3<", "<redelivery-limit>three<");
    let unread = finding(&descriptor, 0, "unread");
    assert_eq!([&unread["severity"], &unread["name"], &unread["attribute"]], ["warning", "careful", "redeliveryLimit"]);
    assert_eq!(finding(&descriptor, 0, "undeclared")["severity"], "warning");
}

#[test]
fn no_command_quotes_a_wlst_script() {
    let commands: [&[&str]; 5] =
        [&["import", "-"], &["check", "-"], &["run", "-"], &["export", "-", "--to", "wdt"], &["selector", "--jsonl"]];
    for arguments in commands {
        let (stdout, stderr) = run(arguments, "connect(\"clerk\", \"hunter2\"\ncd('/')\n", 2);
        assert!(stdout.is_empty() && !stderr.contains("hunter2"), "{stderr}");
        assert!(stderr.contains("a WLST script") || stderr.contains("not valid Python 2"), "{stderr}");
    }
    assert!(!run(&["selector", "--jsonl"], "\"hunter2\"\n", 2).1.contains("hunter2"));
}
