//! Hands-on clients, driven by script steps as a file writes them.

mod api;
mod suggestions;

use std::rc::Rc;

use super::{CallEnding, JavaMethod};
use crate::domain::{Attributes, Kind};
use crate::engine::Interest;
use crate::rule::Rule;
use crate::scenario::command::call as arg;
use crate::scenario::{Command, Scenario};
use crate::sim::{Report, RunError, Simulation};

const DOMAIN: &str = "
domain:
  servers: [{name: ms1}]
  stores: [{name: store1, target: ms1}]
  jmsServers: [{name: jms1, target: ms1, store: store1}]
  modules:
    - name: m
      targets: [ms1]
      subdeployments: [{name: sub, targets: [jms1]}]
      connectionFactories: [{name: cf, jndiName: jms/cf, XAConnectionFactoryEnabled: true}]
      queues: [{name: q, jndiName: jms/q, subdeployment: sub}, {name: r, jndiName: jms/r, subdeployment: sub}]
      topics: [{name: t, jndiName: jms/t, subdeployment: sub}]
";
const LOOKUPS: &str = "lookup, factory: jms/cf; lookup, destination: jms/t; lookup, destination: jms/q";

/// `calls` is `method, key: value; method; …`.
fn steps(client: &str, calls: &str) -> String {
    calls.split(';').map(|call| format!("  - {{atMs: 0, do: call, client: {client}, method: {call}}}\n")).collect()
}

fn scenario(head: &str, calls: &str) -> Scenario {
    Scenario::parse(&format!("{head}{DOMAIN}script:\n{}", steps("alice", &format!("{LOOKUPS}; {calls}")))).unwrap()
}

struct Lab(Simulation);

impl Lab {
    fn new() -> Self {
        Self::with(DOMAIN)
    }

    fn with(domain: &str) -> Self {
        let mut lab = Self(Simulation::new(Rc::new(Scenario::parse(domain).unwrap()), Interest::default()));
        lab.alice(LOOKUPS);
        lab
    }

    /// With a started connection, a session, a producer and a consumer, and `a` sent to the queue.
    fn classic(mode: &str) -> Self {
        let mut lab = Self::new();
        lab.alice(&format!("createConnection; createSession, mode: {mode}; createProducer; createConsumer; start"));
        lab.alice("createTextMessage, text: a; send");
        lab
    }

    /// What the last line of the transcript says: a result, `blocked`, or an exception's class.
    fn call(&mut self, client: &str, calls: &str) -> String {
        for step in Scenario::parse(&format!("script:\n{}", steps(client, calls))).unwrap().script {
            self.0.apply(&step.command).unwrap();
        }
        self.outcomes(client).pop().unwrap()
    }

    fn alice(&mut self, calls: &str) -> String {
        self.call("alice", calls)
    }

    fn outcomes(&self, client: &str) -> Vec<String> {
        let entries = self.report().transcripts.shift_remove(client).unwrap();
        entries.into_iter().map(|entry| entry.exception.map_or(entry.result, str::to_owned)).collect()
    }

    fn report(&self) -> Report {
        self.0.report()
    }

    /// Current and pending.
    fn queue(&self) -> (u64, u64) {
        let queue = &self.report().destinations["q"];
        (queue.current, queue.pending)
    }

    fn java(&self) -> String {
        self.0.hands_on().next().unwrap().java_class()
    }
}

fn refusal(head: &str, calls: &str) -> String {
    match scenario(head, calls).run() {
        Err(RunError::Script { error, .. }) => error.to_string(),
        other => panic!("not refused: {other:?}"),
    }
}

#[test]
fn con_03_a_connection_delivers_only_once_started() {
    let mut lab = Lab::new();
    lab.alice("createConnection; createSession; createProducer; createTextMessage, text: a; send; createConsumer");
    assert_eq!(lab.alice("receiveNoWait"), "null");
    assert_eq!(lab.alice("getText"), "NullPointerException");
    assert_eq!(lab.alice("start; receiveNoWait; getText"), "\"a\"");
}

#[test]
fn con_03_a_context_starts_with_its_first_consumer_unless_told_not_to() {
    let mut lab = Lab::new();
    lab.alice("createContext; createProducer; send, text: a; send, text: b");
    assert_eq!(lab.alice("createConsumer; receiveNoWait"), "TextMessage ID:1 \"a\"");
    assert_eq!(lab.alice("createContext; setAutoStart, enabled: false; createConsumer; receiveNoWait"), "null");
}

#[test]
fn con_01_a_context_takes_a_client_id_only_first_and_throws_unchecked() {
    let mut lab = Lab::new();
    assert_eq!(lab.alice("createContext; setClientID, clientId: x; getClientID"), "\"x\"");
    assert_eq!(lab.alice("createContext; createProducer; setClientID, clientId: y"), "IllegalStateRuntimeException");
    assert_eq!(lab.alice("createConnection; setClientID, clientId: x"), "InvalidClientIDException");
}

#[test]
fn con_05_another_thread_ends_a_blocked_receive_and_the_first_goes_on() {
    let mut lab = Lab::classic("Auto");
    assert_eq!(lab.alice("receive; receive; createMessage"), "blocked");
    lab.alice("close, on: connection, thread: other");
    assert!(lab.outcomes("alice").ends_with(&["null", "", "IllegalStateException"].map(String::from)));
}

#[test]
fn con_06_a_listener_cannot_stop_its_own_connection_and_others_wait_for_it() {
    let mut lab = Lab::classic("Auto");
    assert_eq!(lab.alice("setMessageListener"), "TextMessage ID:1 \"a\"");
    assert_eq!(lab.alice("stop, thread: listener"), "IllegalStateException");
    assert_eq!((lab.alice("stop"), lab.queue()), ("blocked".into(), (0, 1)));
    lab.alice("letReturn, thread: listener");
    assert!(!lab.outcomes("alice").contains(&"blocked".into()));
    assert_eq!(lab.queue(), (0, 0));
}

#[test]
fn ack_05_a_listener_that_throws_gets_the_message_again() {
    let outcome = Lab::classic("Auto").alice("setMessageListener; letThrow");
    assert_eq!(outcome, "TextMessage ID:1 \"a\", redelivered (delivery 2)");
}

#[test]
fn ack_04_recover_redelivers_until_acknowledged() {
    let mut lab = Lab::classic("Client");
    assert_eq!(lab.alice("receive; recover; receive; getIntProperty, name: JMSXDeliveryCount"), "2");
    assert_eq!(lab.queue(), (0, 1));
    lab.alice("acknowledge");
    let consumed = lab.report().consumers["alice"];
    assert_eq!((lab.queue(), consumed.delivered, consumed.redelivered, consumed.acknowledged), ((0, 0), 2, 1, 1));
}

#[test]
fn tx_02_red_01_rollback_hides_the_message_for_the_delay() {
    let mut lab = Lab::classic("Transacted");
    assert_eq!(lab.alice("receiveNoWait"), "null");
    assert_eq!(
        lab.alice("commit; receive; setRedeliveryDelay, delayMs: 50; rollback; receive, timeoutMs: 99"),
        "blocked"
    );
    lab.0.advance(50, u64::MAX);
    assert_eq!(lab.alice("getJMSRedelivered"), "true");
}

#[test]
fn tx_05_prepared_work_outlives_a_reload_which_ends_the_client() {
    let mut lab = Lab::new();
    let open = "createXAConnection; createXASession; getXAResource";
    lab.alice(&format!("{open}; start, xid: x; createProducer; createMessage; send"));
    assert_eq!(lab.alice("commit"), "TransactionInProgressException");
    assert_eq!(lab.alice("prepare, xid: x"), "XAException");
    assert_eq!(lab.alice("end, xid: x; prepare, xid: x"), "XA_OK");
    lab.0.apply(&Command::Reload).unwrap();
    assert_eq!((lab.0.clients().len(), lab.alice("send")), (0, "NullPointerException".into()));
    assert_eq!(lab.alice(&format!("{LOOKUPS}; {open}; recover")), "[x]");
    lab.alice("commit, xid: x");
    assert_eq!(lab.queue(), (1, 0));
}

#[test]
fn prod_11_setters_return_the_producer_and_throw_unchecked() {
    let mut lab = Lab::new();
    assert_eq!(lab.alice("createContext; createProducer, as: p; setRedeliveryLimit, limit: 3"), "p");
    assert_eq!(lab.alice("getRedeliveryLimit"), "3");
    assert_eq!(lab.alice("setSendTimeout, timeoutMs: 7; getSendTimeout"), "7");
    assert_eq!(lab.alice("setUnitOfOrder, name: u; getUnitOfOrder"), "\"u\"");
    assert_eq!(lab.alice("setUnitOfOrder, clear: true; getUnitOfOrder"), "null");
    assert_ne!(lab.alice("setUnitOfOrder; getUnitOfOrder"), "null");
    assert_eq!(lab.alice("setCompressionThreshold, threshold: -1"), "JMSRuntimeException");
}

#[test]
fn prod_05_to_08_forward_keeps_the_id_of_an_unchanged_message() {
    let mut lab = Lab::classic("Auto");
    lab.alice("receive; lookup, destination: jms/r; createContext; createProducer");
    assert_eq!(lab.alice("forward"), "ID:1 went to r.");
    assert_eq!(lab.alice("forward, message: message"), "JMSRuntimeException");
    assert_eq!(lab.alice("setAsync, async: true; forward"), "UnsupportedOperationException");
}

#[test]
fn async_05_the_message_is_off_limits_until_its_callback() {
    let mut lab = Lab::with(&DOMAIN.replace("domain:", "domain:\n  networkDelayMs: 10"));
    lab.alice("createConnection; createSession; createProducer; createTextMessage, text: a; send, async: true");
    assert_eq!(lab.alice("getText"), "JMSException");
    lab.0.advance(20, u64::MAX);
    assert_eq!(lab.alice("close, on: session, thread: callback"), "IllegalStateException");
    assert_eq!(lab.alice("getJMSMessageID"), "\"ID:1\"");
}

#[test]
fn que_06_a_responder_replies_to_the_temporary_queue() {
    let mut lab = Lab::new();
    lab.alice("createConnection; start; createSession; createProducer; createTemporaryQueue; createConsumer");
    assert_eq!(lab.alice("createMessage; setJMSReplyTo; send; receive"), "blocked");
    lab.call("bob", &format!("{LOOKUPS}; createContext; createConsumer; receive; getJMSReplyTo; createProducer"));
    assert_eq!(lab.call("bob", "createConsumer"), "InvalidDestinationRuntimeException");
    lab.call("bob", "setJMSCorrelationID, on: producer, message: received; send, text: done");
    assert_eq!(lab.alice("getJMSCorrelationID"), "\"ID:1\"");
    assert_eq!(lab.alice("delete"), "JMSException");
}

#[test]
fn que_03_a_browser_takes_nothing() {
    let mut lab = Lab::classic("Auto");
    assert_eq!(lab.alice("createBrowser; getEnumeration; nextElement; getText"), "\"a\"");
    assert_eq!((lab.alice("hasMoreElements"), lab.queue()), ("false".into(), (1, 0)));
    assert_eq!(lab.alice("nextElement"), "NoSuchElementException");
}

#[test]
fn msg_08_a_received_body_is_read_only_until_cleared() {
    let mut lab = Lab::classic("Auto");
    assert_eq!(lab.alice("receive; setText, text: b"), "MessageNotWriteableException");
    assert_eq!(lab.alice("clearBody; setText, text: b; getText"), "\"b\"");
    assert_eq!(lab.alice("setIntProperty, name: n, value: 1"), "MessageNotWriteableException");
    assert_eq!(lab.alice("getInt, name: n"), "ClassCastException");
}

#[test]
fn msg_07_a_stream_converts_and_is_read_after_reset() {
    let mut lab = Lab::classic("Auto");
    assert_eq!(lab.alice("createStreamMessage; writeInt, value: ' 5 '; readInt"), "MessageNotReadableException");
    assert_eq!(lab.alice("reset; readShort"), "MessageFormatException");
    assert_eq!(lab.alice("readString"), "\"5\"");
    assert_eq!(lab.alice("readInt"), "MessageEOFException");
}

#[test]
fn dialect_02_a_second_durable_subscriber_joins_only_in_the_draft() {
    let subscribe = "createDurableSubscriber, from: t, subscription: s";
    let calls = format!("createConnection; setClientID, clientId: x; createSession; {subscribe}; {subscribe}");
    let errors = |head| scenario(head, &calls).run().unwrap().errors;
    assert_eq!(errors("dialect: 2.0-draft"), []);
    assert_eq!((&*errors("")[0].client, &*errors("")[0].exception), ("alice", "JMSException"));
}

#[test]
fn dialect_05_an_absent_method_is_a_scenario_error() {
    let shared = "createConnection; createSession; createSharedDurableConsumer, from: t, subscription: s";
    assert!(refusal("dialect: 2.0-draft", shared).contains("has no createSharedDurableConsumer"));
    assert!(refusal("dialect: 1.1", "createContext").contains("JMS 1.1 has no createContext"));
    assert!(scenario("", shared).run().unwrap().errors.is_empty());
}

#[test]
fn a_call_that_would_not_compile_is_refused_before_the_run() {
    for (calls, cause) in [
        ("createConection", "The nearest is createConnection"),
        ("createSession", "needs a Connection"),
        ("start, on: factory", "factory is a ConnectionFactory, which has no start"),
        ("createConnection, as: class", "cannot name a variable"),
        ("createConnection, as: factory", "already a ConnectionFactory"),
        ("createConnection, selector: a", "takes no selector"),
        ("createConnection; setClientID", "needs clientId"),
        ("createContext; createMessage; setByteProperty, name: n, value: 300", "not a valid byte"),
        ("initialContext, server: ms9", "no server or cluster ms9"),
    ] {
        assert!(refusal("", calls).contains(cause), "{calls}: {}", refusal("", calls));
    }
}

#[test]
fn ha_02_the_exception_listener_hears_of_a_crash() {
    let mut lab = Lab::classic("Auto");
    lab.alice("setExceptionListener");
    let kinds: Vec<_> = lab.0.clients().iter().map(|client| client.kind).collect();
    assert_eq!(kinds, [Kind::Producer, Kind::Consumer]);
    lab.0.apply(&Command::crash("ms1")).unwrap();
    let last = lab.0.hands_on().next().unwrap().transcript.entries().back().unwrap().clone();
    assert!(
        last.text().starts_with("exceptionListener")
            && matches!(&last.ending, CallEnding::Threw(thrown) if thrown.rule == Rule::HA_2)
    );
}

#[test]
fn calls_put_into_the_script_run_once_and_replay_alike() {
    let mut lab = Lab::classic("Client");
    lab.call("bob", &format!("{LOOKUPS}; createContext; createConsumer; receive"));
    lab.alice("send; receive");
    let (before, scripted) = (lab.report(), lab.0.scenario_with_calls().unwrap());
    lab.0.revise(Rc::new(scripted.clone()));
    assert_eq!(lab.0.unscripted_calls(), []);
    lab.0.advance(0, u64::MAX);
    assert_eq!(lab.report(), before);
    assert_eq!(Scenario::parse(&scripted.to_yaml()).unwrap().run().unwrap(), before);
}

#[test]
fn a_transcript_keeps_its_last_500_lines() {
    let mut lab = Lab::classic("Auto");
    lab.alice(&["getText"; 600].join(";"));
    assert_eq!(lab.outcomes("alice").len(), 500);
    assert!(lab.0.scenario_with_calls().is_err());
}

#[test]
fn typed_text_stays_text_in_the_java_class() {
    let mut lab = Lab::classic("Auto");
    lab.alice(r#"setText, text: "\"+x\n\\u000a*/"; getText"#);
    let java = lab.java();
    assert!(java.contains(r#"message.setText("\"+x\n\\u000a*/");"#), "{java}");
    assert!(java.contains(r#"getText()); // "\\"+x\\n\\\\u000a*/""#), "{java}");
}

/// Each method on each of its receivers, with every argument, and again with null for each that takes it.
fn every_call(ready: &Lab) -> Vec<(&'static JavaMethod, Command)> {
    let (client, mut calls) = (ready.0.hands_on().next().unwrap(), Vec::new());
    for (method, &class) in JavaMethod::all().flat_map(|method| method.on.iter().map(move |class| (method, class))) {
        let on = client.variables.latest(|variable| variable.class == class).unwrap();
        let mut arguments = Attributes::default().with(&arg::ON, &*on.name);
        for argument in method.arguments.iter().filter(|argument| **argument != arg::SERVER) {
            let variable = super::Class::of_argument(argument)
                .and_then(|class| client.variables.latest(|held| held.class == class));
            let literal = || {
                ["1", "true", "Persistent", "Auto", "Map"]
                    .iter()
                    .find_map(|&text| argument.normalize(&text.into()).ok())
            };
            arguments.set(argument, variable.map(|held| (*held.name).into()).or_else(literal).unwrap());
        }
        let types = method.types.iter().map(|value_type| Some(value_type.java_name()));
        for value_type in types.chain(method.types.is_empty().then_some(None)) {
            let mut arguments = arguments.clone().with(&arg::TYPE, value_type);
            if value_type == Some("boolean") && arguments.has(&arg::VALUE) {
                arguments.set(&arg::VALUE, "true");
            }
            let draft = super::Draft { method, arguments };
            let nullable = method.arguments.iter().filter(|argument| method.takes_null(argument, &draft.arguments));
            let drafts = nullable.map(|argument| draft.clone().with_null(argument)).chain([draft.clone()]);
            calls.extend(drafts.map(|draft| (method, Command::Call(method.call_arguments("alice", &draft.arguments)))));
        }
    }
    calls
}

impl Lab {
    fn with_every_class() -> Self {
        let mut lab = Self::classic("Client");
        lab.alice("receive; createTemporaryQueue; createTemporaryTopic; createBrowser, from: q; getEnumeration");
        lab.alice("createMapMessage; createBytesMessage; createStreamMessage; createObjectMessage; send");
        lab.alice("setMessageListener; createXASession; getXAResource; createContext; createProducer; createConsumer, from: q");
        lab
    }
}

/// The panel names a form by its arguments alone, so the script must find the same one.
#[test]
fn every_method_can_be_called_on_each_of_its_receivers() {
    let ready = Lab::with_every_class();
    let variables = &ready.0.hands_on().next().unwrap().variables;
    for (method, command) in every_call(&ready) {
        let bound = super::JavaCall::bind(&command.arguments(), variables, ready.0.engine().dialect()).unwrap();
        assert_eq!(bound.method.label, method.label);
        ready.0.clone().apply(&command).unwrap();
    }
}

#[test]
fn con_05_every_method_of_a_closed_object_but_close_throws() {
    use super::Class::*;
    let mut ready = Lab::with_every_class();
    ready.alice("letReturn; close, on: connection; close, on: context");
    let variables = &ready.0.hands_on().next().unwrap().variables;
    for (method, command) in every_call(&ready) {
        let class = variables.get(command.arguments().text(&arg::ON).unwrap()).unwrap().class;
        let expected = match class {
            _ if method.label == "close" => "",
            // PROD-6 to PROD-8 come first.
            _ if method.label == "forward" => continue,
            Connection | Session | Producer | Consumer | Browser => "IllegalStateException",
            Context | JmsProducer | JmsConsumer => "IllegalStateRuntimeException",
            _ => continue,
        };
        let mut lab = Lab(ready.0.clone());
        lab.0.apply(&command).unwrap();
        assert_eq!(lab.outcomes("alice").pop().unwrap(), expected, "{command:?}");
    }
}

/// It needs `javac`, and the jar of a JMS 2.0 API in `JMS_API`. WebLogic's own interfaces are not public, so their
/// calls are left out.
#[test]
#[ignore = "needs javac, and JMS_API"]
fn the_java_of_every_call_compiles() {
    let api = std::env::var_os("JMS_API").expect("JMS_API names the jar");
    let (ready, folder) =
        (Lab::with_every_class(), std::env::temp_dir().join(format!("jms-sandbox-{}", std::process::id())));
    let mut javac = std::process::Command::new("javac");
    for (number, (_, command)) in
        every_call(&ready).iter().filter(|(method, _)| !method.java.contains("{wl}")).enumerate()
    {
        let mut lab = Lab(ready.0.clone());
        lab.0.apply(command).unwrap();
        let file = folder.join(format!("Call{number}.java"));
        std::fs::create_dir_all(&folder).unwrap();
        std::fs::write(&file, lab.java().replace("AliceClient", &format!("Call{number}"))).unwrap();
        javac.arg(file);
    }
    let output = javac.arg("-cp").arg(api).output().unwrap();
    std::fs::remove_dir_all(folder).unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}
