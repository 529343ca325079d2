//! The calls that the guide suggests, followed one after another.

use super::*;
use crate::sim::hands_on::HandsOn;

impl Lab {
    /// Takes the suggestion with this label, or the first, and gives its line of Java.
    fn follow(&mut self, label: Option<&str>) -> String {
        let client = self.0.hands_on().find(|client| &*client.name == "learner").cloned();
        let client = client.unwrap_or_else(|| Rc::new(HandsOn::unborn("learner")));
        let suggestions = client.suggestions(self.0.engine(), &[]);
        let suggestion = suggestions.iter().find(|found| label.is_none_or(|label| found.label == label));
        let draft = &suggestion.unwrap_or_else(|| panic!("{label:?} is not among {suggestions:#?}")).draft;
        let call = client.prepare(draft, self.0.engine()).unwrap();
        self.0.apply(&call.command()).unwrap();
        call.line.statement
    }

    fn follow_first(&mut self, calls: usize) -> Vec<String> {
        (0..calls).map(|_| self.follow(None)).collect()
    }
}

#[test]
fn the_first_suggestions_send_a_message_and_receive_it() {
    let mut lab = Lab::new();
    let expected = [
        "factory = (ConnectionFactory) jndi.lookup(\"jms/cf\")",
        "q = (Destination) jndi.lookup(\"jms/q\")",
        "connection = factory.createConnection()",
        "session = connection.createSession(false, Session.AUTO_ACKNOWLEDGE)",
        "producer = session.createProducer(q)",
        "message = session.createTextMessage(\"Hello 1\")",
        "producer.send(message)",
        "consumer = session.createConsumer(q)",
        "connection.start()",
        "received = consumer.receive(5000)",
        "((TextMessage) received).getText()",
    ];
    assert_eq!(lab.follow_first(expected.len()), expected);
    assert_eq!(lab.outcomes("learner").pop().unwrap(), "\"Hello 1\"");
}

#[test]
fn on_a_topic_the_suggestions_subscribe_before_they_send() {
    let mut lab = Lab::new();
    lab.call("learner", "lookup, factory: jms/cf; lookup, destination: jms/t");
    lab.follow_first(9);
    assert_eq!(lab.outcomes("learner").pop().unwrap(), "\"Hello 1\"");
}

#[test]
fn the_suggestions_lead_through_a_transaction_and_a_forward() {
    let mut lab = Lab::new();
    lab.follow_first(3);
    lab.follow(Some("…with transactions"));
    assert_eq!(lab.follow_first(4).pop().unwrap(), "session.commit()");
    lab.follow_first(4);
    lab.follow(Some("Roll back"));
    assert_eq!(lab.follow(None), "received = consumer.receive(5000)");
    for label in ["Look up another destination", "To forward: a JMSContext", "To forward: a JMSProducer", "Forward it"]
    {
        lab.follow(Some(label));
    }
    assert_eq!(lab.outcomes("learner").pop().unwrap(), "ID:1 went to r.");
    lab.follow(Some("Commit"));
    assert_eq!((lab.queue(), lab.report().errors), ((0, 0), vec![]));
}

#[test]
fn after_a_close_the_suggestions_connect_again_with_the_same_variables() {
    let mut lab = Lab::new();
    lab.follow_first(7);
    lab.follow(Some("Close the connection"));
    lab.follow(Some("Connect"));
    assert!(lab.follow(None).starts_with("session = connection.createSession"));
}

#[test]
fn con_06_the_suggestions_settle_a_listeners_message_on_its_own_thread() {
    let mut lab = Lab::new();
    lab.follow_first(3);
    lab.follow(Some("…with client acknowledgement"));
    lab.follow_first(5);
    lab.follow(Some("Set a listener"));
    assert_eq!(lab.follow_first(3).pop().unwrap(), "listener.letReturn()");
    let java = lab.0.hands_on().last().unwrap().java_class();
    assert!(java.contains("listener.inOnMessage(() -> {\n            listenerMessage.acknowledge();"), "{java}");
    assert_eq!(lab.queue(), (0, 0));
}

#[test]
fn a_client_that_opened_a_consumer_on_a_queue_is_led_to_receive() {
    let mut lab = Lab::new();
    lab.call("learner", &format!("{LOOKUPS}; createConnection; createSession; createConsumer; start"));
    assert_eq!(lab.follow(None), "received = consumer.receive(5000)");
}
