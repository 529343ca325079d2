//! The arguments of a `call` step. Numbers may be out of JMS's range, since the exception is the lesson.

use crate::domain::catalog::{INT, MAX_TIME_MS};
use crate::domain::{Attribute as A, Kind, Type};
use crate::jms::BodyClass;
use crate::rule::Rule;

const fn int(name: &'static str, unit: &'static str, help: &'static str) -> A {
    A::number(name, -INT - 1, INT, unit, help)
}

const fn span(name: &'static str, help: &'static str) -> A {
    A::number(name, -MAX_TIME_MS, MAX_TIME_MS, "ms", help)
}

pub const CLIENT: A = A::text("client", "The hands-on client. Its first call creates it.").required();
pub const METHOD: A = A::text("method", "The Java method, such as createSession.").required();
pub const ON: A = A::text("on", "The variable to call it on. Unset, the latest that has the method.");
pub const AS: A = A::text("as", "The variable that takes the result. Unset, a new one.");
pub const THREAD: A =
    A::text("thread", "Who calls: main, other, callback, or a listener's variable.").or_text("main").rule(Rule::CON_6);

pub const SERVER: A =
    A::reference("server", &[Kind::Server, Kind::Cluster], "What the provider URL names. Unset, the name's cluster.");
pub const USER: A = A::text("user", "The user that the client runs as.").rule(Rule::PROD_10);
pub const COLOCATED: A = A::flag("colocated", false, "The client runs in the server's JVM.");
pub const FACTORY: A = A::new("factory", Type::FactoryName, "The JNDI name of a connection factory.");
pub const DESTINATION: A = A::new("destination", Type::DestinationName, "The JNDI name of a destination.");
pub const CLIENT_ID: A = A::text("clientId", "The JMS client id.").rule(Rule::CON_1);
pub const MODE: A =
    A::choice("mode", &["Auto", "Client", "Dups-Ok", "Transacted"], "How received messages are acknowledged.");
pub const ENABLED: A = A::flag("enabled", false, "What a boolean setter is given.");
pub const CLEAR: A = A::flag("clear", false, "The setter is given null.");

/// The arguments that are objects in Java.
pub(crate) const NULLABLE: &[&str] =
    &["to", "from", "message", "text", "bytes", "object", "name", "value", "clientId", "subscription", "async"];
pub const NULL_ARGUMENT: A = A::new("nullArgument", Type::Choice(NULLABLE), "The argument that is given null.");

pub const TO: A = A::text("to", "The variable of the destination to send to.");
pub const FROM: A = A::text("from", "The variable of the destination to read from.");
pub const MESSAGE: A = A::text("message", "The variable of a message.");
pub const ANONYMOUS: A = A::flag("anonymous", false, "The producer has no destination of its own.").rule(Rule::LB_6);
pub const SUBSCRIPTION: A = A::text("subscription", "The subscription's name.").rule(Rule::SUB_6);
pub const SELECTOR: A = A::new("selector", Type::Selector, "Only the messages that match.").rule(Rule::SEL_1);
pub const NO_LOCAL: A = A::flag("noLocal", false, "Leaves out what this connection publishes.").rule(Rule::SUB_9);

pub const TEXT: A = A::text("text", "A body, or the text of a header.");
pub const BYTES: A = A::text("bytes", "A byte[], as the text whose UTF-8 bytes it holds.");
pub const OBJECT: A = A::text("object", "A serializable object; here, a String.");
pub const CLASS: A = A::choice("class", BodyClass::NAMES, "The class that the body is wanted as.").rule(Rule::MSG_15);
pub const LENGTH: A = int("length", "bytes", "How many to read at most.");
pub const TIME: A = A::number("timeMs", 0, MAX_TIME_MS, "ms", "A time on the simulated clock.");
pub const NAME: A = A::text("name", "The name of a property, a map entry or a unit-of-order.");
pub const TYPE: A = A::choice(
    "type",
    &["String", "boolean", "byte", "short", "int", "long", "float", "double", "char", "byte[]", "Object"],
    "The Java type of the value, where the method's name does not say it.",
);
pub const VALUE: A = A::text(
    "value",
    "A value of that type, or the one argument of any setter. Text stands for its UTF-8 bytes in a byte[].",
);

pub const DELIVERY_MODE: A =
    A::choice("deliveryMode", &["Persistent", "Non-Persistent"], "Whether the message is stored.").rule(Rule::MSG_14);
pub const PRIORITY: A = int("priority", "", "JMS allows 0 to 9.").or(4).rule(Rule::MSG_13);
pub const TIME_TO_LIVE: A = span("timeToLive", "When the message expires; 0 is never.").or(0).rule(Rule::MSG_12);
pub const ASYNC: A = A::flag("async", false, "With a CompletionListener.").rule(Rule::ASYNC_1);
pub const DELAY: A = span("delayMs", "How long a message stays hidden.");
pub const TIMEOUT: A = span("timeoutMs", "How long to wait.");
pub const LIMIT: A = int("limit", "", "How many redeliveries; -1 is no limit.").rule(Rule::RED_3);
pub const THRESHOLD: A = int("threshold", "bytes", "A larger body is compressed.").rule(Rule::PROD_9);
pub const XID: A = A::text("xid", "The name of an XA transaction.").rule(Rule::TX_5);

/// Those that every method takes.
pub(crate) const GENERAL: [&A; 5] = [&CLIENT, &METHOD, &ON, &AS, &THREAD];

#[rustfmt::skip]
pub(crate) const ALL: &[&A] = &[
    &CLIENT, &METHOD, &ON, &AS, &THREAD, &SERVER, &USER, &COLOCATED, &FACTORY, &DESTINATION, &CLIENT_ID, &MODE, &ENABLED, &CLEAR,
    &TO, &FROM, &MESSAGE, &ANONYMOUS, &SUBSCRIPTION, &SELECTOR, &NO_LOCAL, &TEXT, &NAME, &TYPE, &VALUE, &DELIVERY_MODE,
    &PRIORITY, &TIME_TO_LIVE, &ASYNC, &DELAY, &TIMEOUT, &LIMIT, &THRESHOLD, &XID, &BYTES, &OBJECT, &CLASS, &LENGTH,
    &TIME, &NULL_ARGUMENT,
];
