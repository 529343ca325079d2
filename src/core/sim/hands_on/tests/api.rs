//! The methods against the JMS API's documentation: null arguments, bodies, headers, and closing.

use super::*;

fn simplified(mode: &str) -> Lab {
    let mut lab = Lab::new();
    lab.alice(&format!("createContext; createProducer; createContext, mode: {mode}; createConsumer"));
    lab
}

impl Lab {
    /// Pairs of calls and the outcome of the last of them.
    #[track_caller]
    fn expect(&mut self, cases: &[(&str, &str)]) {
        for (calls, outcome) in cases {
            assert_eq!(self.alice(calls), *outcome, "{calls}");
        }
    }
}

#[test]
fn msg_17_a_send_names_a_destination_exactly_if_its_producer_has_none() {
    Lab::classic("Auto").expect(&[
        ("send, to: q", "UnsupportedOperationException"),
        ("send, nullArgument: to", "UnsupportedOperationException"),
        ("createProducer, anonymous: true; send", "UnsupportedOperationException"),
        ("send, nullArgument: to", "InvalidDestinationException"),
        ("send, to: q", "ID:2 went to q."),
        ("getDestination, as: none", "null"),
        ("createProducer, to: none; send, to: q", "ID:3 went to q."),
    ]);
}

#[test]
fn msg_17_null_arguments_throw_what_the_api_says() {
    Lab::classic("Auto").expect(&[
        ("send, nullArgument: message", "MessageFormatException"),
        ("send, nullArgument: async", "IllegalArgumentException"),
        ("createConsumer, nullArgument: from", "InvalidDestinationException"),
        ("createBrowser, nullArgument: from", "InvalidDestinationException"),
        ("unsubscribe, nullArgument: subscription", "InvalidDestinationException"),
        ("setStringProperty, nullArgument: name, value: a", "IllegalArgumentException"),
        ("setStringProperty, name: '', value: a", "IllegalArgumentException"),
        ("createMapMessage; setInt, nullArgument: name, value: 1", "IllegalArgumentException"),
        ("createBytesMessage; writeObject, nullArgument: value", "NullPointerException"),
        ("createConnection; setClientID, nullArgument: clientId", "InvalidClientIDException"),
        ("createContext; createProducer; send, nullArgument: to, text: a", "InvalidDestinationRuntimeException"),
        ("send, nullArgument: message", "MessageFormatRuntimeException"),
    ]);
    assert!(
        refusal("", "createContext; createMessage; setIntProperty, name: n, nullArgument: value")
            .contains("cannot be null")
    );
}

#[test]
fn msg_01_a_body_is_null_until_it_is_set_and_travels_so() {
    Lab::classic("Auto").expect(&[
        ("receive; clearBody; getText", "null"),
        ("createObjectMessage, text: a; clearBody; getObject", "null"),
        ("createTextMessage, text: ''; getText", "\"\""),
        ("setText, nullArgument: text; getText", "null"),
        ("createTextMessage; send; receive; getText", "null"),
    ]);
}

#[test]
fn msg_06_a_null_value_exists_but_reads_as_a_missing_one() {
    Lab::classic("Auto").expect(&[
        ("propertyExists, name: p", "false"),
        ("setStringProperty, name: p, nullArgument: value; propertyExists, name: p", "true"),
        ("getBooleanProperty, name: p", "false"),
        ("getIntProperty, name: p", "NumberFormatException"),
        ("send; createBrowser, selector: p IS NULL; getEnumeration", "Messages in it: 2."),
        ("createMapMessage; setString, name: k, nullArgument: value; itemExists, name: k", "true"),
        ("getMapNames", "[k]"),
        ("getChar, name: k", "NullPointerException"),
        ("createStreamMessage; writeObject, nullArgument: value; reset; readInt", "NumberFormatException"),
        ("readString", "null"),
    ]);
}

#[test]
fn msg_04_an_object_property_has_one_of_the_eight_types() {
    Lab::classic("Auto").expect(&[
        ("setObjectProperty, name: p, type: short, value: 7; getLongProperty, name: p", "7"),
        ("setObjectProperty, name: p, type: char, value: c", "MessageFormatException"),
    ]);
}

#[test]
fn msg_07_a_bytes_message_is_measured_and_read_in_parts() {
    Lab::classic("Auto").expect(&[
        (
            "createBytesMessage; writeInt, value: -1; writeBytes, value: ab; getBodyLength",
            "MessageNotReadableException",
        ),
        ("reset; getBodyLength", "6"),
        ("readUnsignedByte", "255"),
        ("readUnsignedShort", "65535"),
        ("readBytes, length: -1", "IndexOutOfBoundsException"),
        ("readBytes, length: 2", "2: ff 61"),
        ("readBytes", "1: 62"),
        ("readBytes", "-1"),
    ]);
}

#[test]
fn msg_15_get_body_gives_what_can_be_assigned() {
    Lab::classic("Auto").expect(&[
        ("getBody", "\"a\""),
        ("getBody, class: Serializable", "\"a\""),
        ("getBody, class: Map", "MessageFormatException"),
        ("isBodyAssignableTo, class: Integer", "false"),
        ("clearBody; isBodyAssignableTo, class: Integer", "true"),
        ("createMessage; getBody, class: Map", "null"),
        ("createMapMessage; getBody", "null"),
        ("setInt, name: n, value: 1; getBody, class: Map", "{n=1}"),
        ("createStreamMessage; isBodyAssignableTo, class: Object", "false"),
        ("createBytesMessage; writeBytes, value: ab; getBody, class: 'byte[]'", "[61 62]"),
        ("readByte", "97"),
    ]);
}

#[test]
fn msg_15_an_unfit_body_is_not_delivered_where_the_session_acknowledges_by_itself() {
    for mode in ["Auto", "Dups-Ok"] {
        let mut lab = simplified(mode);
        assert_eq!(lab.alice("receiveBody, class: Map"), "blocked");
        lab.alice("send, text: a, thread: other");
        assert!(lab.outcomes("alice").contains(&"MessageFormatRuntimeException".into()));
        lab.expect(&[("send, text: b; receiveBodyNoWait, class: Map", "MessageFormatRuntimeException")]);
        assert_eq!((lab.queue(), lab.report().consumers["alice"].delivered), ((2, 0), 0));
        lab.expect(&[
            ("receive", "TextMessage ID:1 \"a\""),
            ("receiveBody", "\"b\""),
            ("receiveBodyNoWait", "null"),
            ("send, nullArgument: text; receiveBody", "MessageFormatRuntimeException"),
        ]);
    }
}

#[test]
fn msg_15_an_unfit_body_counts_as_delivered_in_the_other_modes() {
    for (mode, give_back) in [("Client", "recover"), ("Transacted", "rollback")] {
        simplified(mode).expect(&[
            ("send, text: a; send, text: b; receiveBody, class: Map", "MessageFormatRuntimeException"),
            ("receiveBody, timeoutMs: 5", "\"b\""),
            (&format!("{give_back}; receive"), "TextMessage ID:1 \"a\", redelivered (delivery 2)"),
        ]);
    }
}

#[test]
fn msg_01_a_jms_producer_makes_the_message_for_each_kind_of_body() {
    simplified("Auto").expect(&[
        ("send, bytes: a; receive", "BytesMessage ID:1 [61]"),
        ("send, object: a; receive", "ObjectMessage ID:2 [a]"),
        ("send, name: n, type: int, value: 1; receiveBody, class: Map", "{n=1}"),
    ]);
}

#[test]
fn msg_02_every_header_takes_a_value_and_a_send_overwrites_the_providers() {
    let headers = [
        ("JMSMessageID", "x", "\"x\"", "\"ID:2\""),
        ("JMSTimestamp", "7", "7", "0"),
        ("JMSExpiration", "7", "7", "0"),
        ("JMSDeliveryTime", "7", "7", "0"),
        ("JMSPriority", "7", "7", "4"),
        ("JMSDeliveryMode", "NON_PERSISTENT", "DeliveryMode.NON_PERSISTENT", "DeliveryMode.PERSISTENT"),
        ("JMSDestination", "t", "jms/t", "jms/q"),
        ("JMSRedelivered", "true", "true", "false"),
        ("JMSReplyTo", "t", "jms/t", "jms/t"),
        ("JMSCorrelationID", "x", "\"x\"", "\"x\""),
        ("JMSCorrelationIDAsBytes", "x", "78", "78"),
        ("JMSType", "x", "\"x\"", "\"x\""),
    ];
    for (header, value, set, received) in headers {
        Lab::classic("Auto").expect(&[
            (&format!("receive; createMessage; set{header}, value: {value}; get{header}"), set),
            (&format!("send; receive; get{header}"), received),
        ]);
    }
    Lab::classic("Auto").expect(&[("setJMSType, value: x; setJMSType, nullArgument: value; getJMSType", "null")]);
}

#[test]
fn msg_16_the_hints_are_kept_and_ignored() {
    Lab::classic("Auto").expect(&[
        ("setDisableMessageID, value: true; getDisableMessageID", "true"),
        ("getDisableMessageTimestamp", "false"),
        ("send; getJMSMessageID", "\"ID:2\""),
    ]);
}

#[test]
fn con_06_closing_a_consumer_waits_for_its_listener_except_on_that_thread() {
    let mut lab = Lab::classic("Auto");
    assert_eq!(lab.alice("send; setMessageListener; close, on: consumer"), "blocked");
    lab.alice("letReturn, thread: listener");
    assert!(!lab.outcomes("alice").contains(&"blocked".into()));
    assert_eq!((lab.queue(), lab.report().consumers["alice"].delivered), ((1, 0), 1));
    Lab::classic("Auto").expect(&[("setMessageListener; close, on: consumer, thread: listener", "")]);
    Lab::classic("Auto").expect(&[("setMessageListener; createConsumer, from: t, as: idle; close, on: idle", "")]);
}

#[test]
fn con_07_without_an_exception_listener_nothing_is_called() {
    let mut lab = Lab::classic("Auto");
    lab.expect(&[
        ("setExceptionListener; getExceptionListener", "exceptionListener"),
        ("setExceptionListener, clear: true; getExceptionListener", "null"),
    ]);
    lab.0.apply(&Command::crash("ms1")).unwrap();
    assert!(!lab.java().contains("onException"));
}

#[test]
fn con_08_contexts_share_a_connection_until_the_last_is_closed() {
    Lab::new().expect(&[
        ("createContext; setClientID, value: x; createContext, on: context, mode: Client; getClientID", "\"x\""),
        ("getSessionMode", "JMSContext.CLIENT_ACKNOWLEDGE"),
        ("createMessage, on: context; close, on: context; close, on: context", ""),
        ("getTransacted, on: context", "IllegalStateRuntimeException"),
        ("createConnection; setClientID, value: x", "InvalidClientIDException"),
        ("close, on: context2; setClientID, value: x", ""),
    ]);
}

#[test]
fn que_07_create_queue_refers_to_a_queue_that_exists() {
    Lab::classic("Auto").expect(&[
        ("createQueue, name: new", "InvalidDestinationException"),
        ("createTopic, name: jms1/m!r", "InvalidDestinationException"),
        ("createQueue, name: jms1/m!r; createProducer; send", "ID:2 went to r."),
        ("getQueueName, on: q", "\"m!q\""),
    ]);
}

#[test]
fn getters_give_what_an_object_was_made_with() {
    Lab::classic("Transacted").expect(&[
        ("getTransacted", "true"),
        ("getAcknowledgeMode", "Session.SESSION_TRANSACTED"),
        ("getMessageSelector", "null"),
        ("getMessageListener", "null"),
        ("setMessageListener; getMessageListener", "listener"),
        ("createBrowser, selector: a = 1; getMessageSelector", "\"a = 1\""),
        ("getQueue", "jms/q"),
        ("getMetaData", "\"2.0\""),
    ]);
}

#[test]
fn ack_08_acknowledge_stops_at_its_message_under_the_policy_previous() {
    let mut lab = Lab::with(&DOMAIN.replace("name: cf,", "name: cf, acknowledgePolicy: Previous,"));
    lab.alice("createConnection; start; createSession, mode: Client; createProducer; createMessage; send; send; createConsumer");
    let outcome =
        lab.alice("receive, as: first; receive; setJMSMessageID, on: first, value: x; acknowledge, on: first");
    assert_eq!((&*outcome, lab.queue()), ("Messages acknowledged: 1.", (0, 1)));
}
