//! What a script, or a person on the page, can do to a running sandbox.

use serde_json::Value;

use crate::domain::catalog::{LONG, MAX_TIME_MS};
use crate::domain::{Attribute as A, Attributes, Kind, Operation, ResourceKey, Type};
use crate::engine::Dialect;
use crate::rule::Rule;

const CLIENTS: &[Kind] = &[Kind::Producer, Kind::Consumer, Kind::Mdb];

pub const SERVER: A = A::reference("server", &[Kind::Server], "The server.").required();
pub const SERVICE: A = A::reference(
    "jmsServer",
    &[Kind::JmsServer, Kind::SafAgent, Kind::MigratableTarget],
    "A JMS server or SAF agent on a migratable target, or the target itself.",
)
.required();
pub const TO_SERVER: A = A::reference("to", &[Kind::Server], "The running server that takes it.").required();
pub const LINK: A = A::reference("link", &[Kind::SafRemoteContext], "The remote SAF context.").required();
pub const MID_FORWARD: A =
    A::flag("midForward", false, "The link fails in the middle of the next forward, not now.").rule(Rule::SAF_3);
pub const OPERATION: A = A::choice("operation", Operation::NAMES, "What to pause or resume.").required();
pub const PAUSED_DESTINATION: A = A::text("destination", "A destination or one member, by its name in the report.");
pub const PAUSED_JMS_SERVER: A =
    A::reference("jmsServer", &[Kind::JmsServer, Kind::SafAgent], "A whole JMS server, in place of a destination.");
pub const CLIENT: A = A::reference("client", CLIENTS, "The client.").required();
pub const PRODUCER: A = A::reference("client", &[Kind::Producer], "The producer.").required();
pub const COUNT: A = A::number("count", 1, 10_000_000, "sends", "How many messages.").or(1);
pub const DESTINATION: A = PAUSED_DESTINATION.required();
pub const TO_DESTINATION: A =
    A::text("to", "The queue, topic or member that takes them, by its name in the report.").required();
pub const SELECTOR: A = A::new("selector", Type::Selector, "Only the messages that match.");
pub const ARRIVAL: A =
    A::number("arrival", 1, LONG, "", "Only the message with this arrival number, as the message browser shows it.");
pub const COPIES_OF: A = A::text(
    "copiesOf",
    "On a topic, only the copies of this subscription, as the message browser names it: clientId/name for a durable one.",
);
pub const SUBSCRIPTION: A = A::text("subscription", "The durable subscription's name.").required();
pub const CLIENT_ID: A = A::text("clientId", "Its client id, if it has one.");
pub const ENABLED: A = A::flag("enabled", true, "Off ends the faults and heals those that last.");
pub const FAULT_EVERY: A = A::number("everyMs", 1, MAX_TIME_MS, "ms", "The mean time between faults.").or(5000);
pub const FAULT_LASTS: A = A::number("lastsMs", 1, MAX_TIME_MS, "ms", "The mean time until a fault heals.").or(4000);

pub const DIALECT: A = A::choice("dialect", Dialect::NAMES, "The edition of JMS.").required();

pub const KIND: A = A::new("kind", Type::Choice(Kind::KEYS), "The kind of resource.").required();
pub const NAME: A = A::text("name", "Its name.").required();
pub const MODULE: A =
    A::reference("module", &[Kind::Module], "Its module. Needed only where more than one could be meant.");
pub const ATTRIBUTES: A = A::new("attributes", Type::Data, "Attributes and their values. null unsets one.");
pub const NEW_NAME: A = A::text("to", "The new name.").required();
pub const SERVER_COUNT: A =
    A::number("servers", 1, 64, "servers", "How many servers, each with a store and a JMS server.").or(3);
pub const QUEUE_NAME: A = A::text("queue", "The name of the distributed queue.").or_text("orders");

macro_rules! arguments {
    ([$($argument:ident),*]) => { &[$(&$argument),*] };
    (($list:expr)) => { $list };
}

macro_rules! verbs {
    ($($verb:ident $name:literal $arguments:tt $help:literal;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Verb { $($verb,)* }

        impl Verb {
            pub const ALL: &[Self] = &[$(Self::$verb,)*];

            /// What follows `do:` in a script.
            pub fn name(self) -> &'static str {
                match self { $(Self::$verb => $name,)* }
            }

            pub fn arguments(self) -> &'static [&'static A] {
                match self { $(Self::$verb => arguments!($arguments),)* }
            }

            pub fn help(self) -> &'static str {
                match self { $(Self::$verb => $help,)* }
            }
        }
    };
}

verbs! {
    Crash "crash" [SERVER] "Kills a server's JVM.";
    Shutdown "shutdown" [SERVER] "Stops a server in good order.";
    Start "start" [SERVER] "Starts a server, which recovers its stores.";
    Migrate "migrate" [SERVICE, TO_SERVER] "Moves a migratable target, with its JMS servers and stores, to another server.";
    CutLink "cutLink" [LINK, MODULE, MID_FORWARD] "Cuts a store-and-forward link.";
    MendLink "mendLink" [LINK, MODULE] "Mends the link. Agents notice at their next retry.";
    Pause "pause" [OPERATION, PAUSED_DESTINATION, PAUSED_JMS_SERVER] "Pauses production, insertion or consumption.";
    Resume "resume" [OPERATION, PAUSED_DESTINATION, PAUSED_JMS_SERVER] "Ends a pause.";
    StartClient "startClient" [CLIENT] "Starts a client. A producer that had finished sends its count again.";
    StopClient "stopClient" [CLIENT] "Closes a client's connection, once its listener has returned.";
    KillClient "killClient" [CLIENT] "Ends a client at once, as if its process died.";
    Reconnect "reconnect" [CLIENT] "Closes a client's connection and opens a new one, which sees the factory's present settings.";
    Send "send" [PRODUCER, COUNT] "Makes a producer send now, beside its schedule.";
    LoseConfirmation "loseConfirmation" [CLIENT] "The client's next send or commit succeeds, but it is told of a failure.";
    MoveMessages "moveMessages" [DESTINATION, TO_DESTINATION, SELECTOR, ARRIVAL, COPIES_OF] "Moves waiting messages to another destination.";
    DeleteMessages "deleteMessages" [DESTINATION, SELECTOR, ARRIVAL, COPIES_OF] "Deletes waiting messages.";
    DeleteSubscription "deleteSubscription" [DESTINATION, SUBSCRIPTION, CLIENT_ID] "Deletes an idle durable subscription and its messages.";
    Chaos "chaos" [ENABLED, FAULT_EVERY, FAULT_LASTS] "Injects seeded faults.";
    SetDialect "setDialect" [DIALECT] "Chooses the edition of JMS. Consumers that are open stay as they are.";
    Reload "reload" [] "Cuts the power, as reloading the page does: only what the stores hold comes back.";
    Call "call" (crate::sim::hands_on::argument::ALL) "Makes one JMS call as a hands-on client.";
    Set "set" [KIND, NAME, MODULE, ATTRIBUTES] "Changes attributes of a resource or client.";
    Add "add" [KIND, NAME, MODULE, ATTRIBUTES] "Adds a resource or client.";
    Remove "remove" [KIND, NAME, MODULE] "Removes a resource or client, with the messages it holds.";
    Rename "rename" [KIND, NAME, MODULE, NEW_NAME] "Renames a resource or client, and every reference to it.";
    Duplicate "duplicate" [KIND, NAME, MODULE, NEW_NAME] "Copies a resource or client.";
    AddCluster "addCluster" [NAME, SERVER_COUNT, QUEUE_NAME] "Adds a cluster with stores, JMS servers, a module, a connection factory and a distributed queue.";
}

impl Verb {
    /// Whether it changes the model rather than the running state.
    pub fn is_edit(self) -> bool {
        matches!(self, Self::Set | Self::Add | Self::Remove | Self::Rename | Self::Duplicate | Self::AddCluster)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Command {
    pub verb: Verb,
    pub arguments: Attributes,
}

impl Command {
    pub fn new(verb: Verb) -> Self {
        Self { verb, arguments: Attributes::default() }
    }

    /// An edit of this resource.
    pub fn on(verb: Verb, key: &ResourceKey) -> Self {
        Self::new(verb).with(&KIND, key.kind.key()).with(&NAME, &*key.name).with(&MODULE, key.module.as_deref())
    }

    pub fn add(key: &ResourceKey, attributes: Value) -> Self {
        Self::on(Verb::Add, key).with(&ATTRIBUTES, attributes)
    }

    pub fn set(key: &ResourceKey, attributes: Value) -> Self {
        Self::on(Verb::Set, key).with(&ATTRIBUTES, attributes)
    }

    pub fn with(mut self, argument: &A, value: impl Into<Value>) -> Self {
        self.arguments.set(argument, value);
        self
    }
}
