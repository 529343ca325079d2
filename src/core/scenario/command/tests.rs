use serde_json::json;

use super::*;
use crate::scenario::Scenario;

fn script(step: &str) -> Scenario {
    Scenario::parse(&format!("script: [{{atMs: 0, do: {step}}}]")).unwrap()
}

fn sample(argument: &Attribute) -> Value {
    match argument.ty {
        Type::Flag => true.into(),
        Type::Number { .. } => 7.into(),
        Type::Decimal { .. } => 7.5.into(),
        Type::Choice(allowed) => allowed[allowed.len() - 1].into(),
        Type::References(_) => json!(["one", "other"]),
        Type::Data => json!({ "notes": null }),
        _ => argument.name.into(),
    }
}

/// A field of the wrong type for its argument would lose the value.
#[test]
fn every_command_keeps_each_argument_that_is_given_and_adds_none() {
    for &verb in Verb::ALL {
        for only_required in [false, true] {
            let arguments = verb.arguments().iter().filter(|argument| argument.required || !only_required);
            let given = arguments.fold(Attributes::default(), |given, argument| given.with(argument, sample(argument)));
            let command = verb.command(given.clone()).unwrap();
            assert_eq!((command.verb(), command.arguments()), (verb, given));
        }
    }
}

#[test]
fn a_step_is_read_into_its_types() {
    let read = |step| script(step).script.remove(0).command;
    assert_eq!(read("Send, client: p, count: '12'"), Command::Send { client: "p".into(), count: Some(12) });
    assert_eq!(
        read("pause, jmsServer: j, operation: Insertion"),
        Command::Pause { operation: Operation::Insertion, destination: None, jms_server: Some("j".into()) }
    );
    assert_eq!(
        read("set, kind: domain, attributes: {networkDelayMs: 3}"),
        Command::Edit(Edit::set(&ResourceKey::domain(), json!({ "networkDelayMs": 3 })))
    );
}

#[test]
fn a_default_is_written_only_if_it_was_given() {
    let written = |step| script(step).to_value()["script"][0].clone();
    assert_eq!(written("send, client: p"), json!({ "atMs": 0, "do": "send", "client": "p" }));
    assert_eq!(written("send, client: p, count: 1"), json!({ "atMs": 0, "do": "send", "client": "p", "count": 1 }));
}

#[test]
fn a_command_needs_its_required_arguments_and_takes_no_placeholder() {
    let to_p = Attributes::default().with(&PRODUCER, "p");
    assert_eq!(
        Verb::Send.command(to_p.clone().with(&PRODUCER, "")),
        Err(ArgumentError::Missing { verb: Verb::Send, argument: &PRODUCER })
    );
    assert_eq!(
        Verb::Send.command(to_p.with(&COUNT, "${n}")),
        Err(ArgumentError::Placeholder { argument: &COUNT, text: "${n}".to_owned() })
    );
}
