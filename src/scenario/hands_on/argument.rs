//! The arguments of a `call` step. Numbers may be out of JMS's range, since the exception is the lesson.

use crate::domain::catalog::{INT, MAX_TIME_MS};
use crate::domain::{Attribute as A, Kind, Type};
use crate::jms::BodyClass;

const fn int(name: &'static str, unit: &'static str, help: &'static str) -> A {
    A::number(name, -INT - 1, INT, unit, help)
}

const fn span(name: &'static str, help: &'static str) -> A {
    A::number(name, -MAX_TIME_MS, MAX_TIME_MS, "ms", help)
}

pub(crate) const CLIENT: A = A::text("client", "The hands-on client. Its first call creates it.").required();
pub(crate) const METHOD: A = A::text("method", "The Java method, such as createSession.").required();
pub(crate) const ON: A = A::text("on", "The variable to call it on. Unset, the latest that has the method.");
pub(crate) const AS: A = A::text("as", "The variable that takes the result. Unset, a new one.");
pub(crate) const THREAD: A =
    A::text("thread", "Who calls: main, other, callback, or a listener's variable.").or_text("main").rule("CON-6");

pub(crate) const SERVER: A =
    A::reference("server", &[Kind::Server, Kind::Cluster], "What the provider URL names. Unset, the name's cluster.");
pub(crate) const USER: A = A::text("user", "The user that the client runs as.").rule("PROD-10");
pub(crate) const COLOCATED: A = A::flag("colocated", false, "The client runs in the server's JVM.");
pub(crate) const FACTORY: A = A::new("factory", Type::FactoryName, "The JNDI name of a connection factory.");
pub(crate) const DESTINATION: A = A::new("destination", Type::DestinationName, "The JNDI name of a destination.");
pub(crate) const CLIENT_ID: A = A::text("clientId", "The JMS client id.").rule("CON-1");
pub(crate) const MODE: A =
    A::choice("mode", &["Auto", "Client", "Dups-Ok", "Transacted"], "How received messages are acknowledged.");
pub(crate) const ENABLED: A = A::flag("enabled", false, "What a boolean setter is given.");
pub(crate) const CLEAR: A = A::flag("clear", false, "The setter is given null.");

/// The arguments that are objects in Java.
pub(super) const NULLABLE: &[&str] =
    &["to", "from", "message", "text", "bytes", "object", "name", "value", "clientId", "subscription", "async"];
pub(crate) const NULL_ARGUMENT: A = A::new("nullArgument", Type::Choice(NULLABLE), "The argument that is given null.");

pub(crate) const TO: A = A::text("to", "The variable of the destination to send to.");
pub(crate) const FROM: A = A::text("from", "The variable of the destination to read from.");
pub(crate) const MESSAGE: A = A::text("message", "The variable of a message.");
pub(crate) const ANONYMOUS: A = A::flag("anonymous", false, "The producer has no destination of its own.").rule("LB-6");
pub(crate) const SUBSCRIPTION: A = A::text("subscription", "The subscription's name.").rule("SUB-6");
pub(crate) const SELECTOR: A = A::new("selector", Type::Selector, "Only the messages that match.").rule("SEL-1");
pub(crate) const NO_LOCAL: A = A::flag("noLocal", false, "Leaves out what this connection publishes.").rule("SUB-9");

pub(crate) const TEXT: A = A::text("text", "A body, or the text of a header.");
pub(crate) const BYTES: A = A::text("bytes", "A byte[], as the text whose UTF-8 bytes it holds.");
pub(crate) const OBJECT: A = A::text("object", "A serializable object; here, a String.");
pub(crate) const CLASS: A =
    A::choice("class", BodyClass::NAMES, "The class that the body is wanted as.").rule("MSG-15");
pub(crate) const LENGTH: A = int("length", "bytes", "How many to read at most.");
pub(crate) const TIME: A = A::number("timeMs", 0, MAX_TIME_MS, "ms", "A time on the simulated clock.");
pub(crate) const NAME: A = A::text("name", "The name of a property, a map entry or a unit-of-order.");
pub(crate) const TYPE: A = A::choice(
    "type",
    &["String", "boolean", "byte", "short", "int", "long", "float", "double", "char", "byte[]", "Object"],
    "The Java type of the value, where the method's name does not say it.",
);
pub(crate) const VALUE: A = A::text(
    "value",
    "A value of that type, or the one argument of any setter. Text stands for its UTF-8 bytes in a byte[].",
);

pub(crate) const DELIVERY_MODE: A =
    A::choice("deliveryMode", &["Persistent", "Non-Persistent"], "Whether the message is stored.").rule("MSG-14");
pub(crate) const PRIORITY: A = int("priority", "", "JMS allows 0 to 9.").or(4).rule("MSG-13");
pub(crate) const TIME_TO_LIVE: A = span("timeToLive", "When the message expires; 0 is never.").or(0).rule("MSG-12");
pub(crate) const ASYNC: A = A::flag("async", false, "With a CompletionListener.").rule("ASYNC-1");
pub(crate) const DELAY: A = span("delayMs", "How long a message stays hidden.");
pub(crate) const TIMEOUT: A = span("timeoutMs", "How long to wait.");
pub(crate) const LIMIT: A = int("limit", "", "How many redeliveries; -1 is no limit.").rule("RED-3");
pub(crate) const THRESHOLD: A = int("threshold", "bytes", "A larger body is compressed.").rule("PROD-9");
pub(crate) const XID: A = A::text("xid", "The name of an XA transaction.").rule("TX-5");

/// Those that every method takes.
pub(super) const GENERAL: [&A; 5] = [&CLIENT, &METHOD, &ON, &AS, &THREAD];

#[rustfmt::skip]
pub(in crate::scenario) const ALL: &[&A] = &[
    &CLIENT, &METHOD, &ON, &AS, &THREAD, &SERVER, &USER, &COLOCATED, &FACTORY, &DESTINATION, &CLIENT_ID, &MODE, &ENABLED, &CLEAR,
    &TO, &FROM, &MESSAGE, &ANONYMOUS, &SUBSCRIPTION, &SELECTOR, &NO_LOCAL, &TEXT, &NAME, &TYPE, &VALUE, &DELIVERY_MODE,
    &PRIORITY, &TIME_TO_LIVE, &ASYNC, &DELAY, &TIMEOUT, &LIMIT, &THRESHOLD, &XID, &BYTES, &OBJECT, &CLASS, &LENGTH,
    &TIME, &NULL_ARGUMENT,
];
