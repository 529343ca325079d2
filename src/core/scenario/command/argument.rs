//! The arguments of the commands, as files, forms and the docs know them.

use strum::VariantNames;

use crate::domain::catalog::{LONG, MAX_BODY_BYTES, MAX_TIME_MS};
use crate::domain::{Attribute as A, Kind, Operation, Type};
use crate::engine::{DatabaseSide, Dialect};
use crate::rule::Rule;

/// What holds where an argument is left out.
pub mod default {
    pub const MID_FORWARD: bool = false;
    pub const SLOWDOWN: f64 = 3.0;
    pub const DRAIN_MS: u64 = 60_000;
    pub const DOWN_MS: u64 = 30_000;
    pub const GAP_MS: u64 = 10_000;
    pub const COUNT: u64 = 1;
    pub const BODY_BYTES: u64 = 100;
    pub const ENABLED: bool = true;
    pub const FAULT_EVERY_MS: u64 = 5000;
    pub const FAULT_LASTS_MS: u64 = 4000;
    pub const SERVER_COUNT: u64 = 3;
    pub const QUEUE_NAME: &str = "orders";
}

/// Of one step.
pub const MAX_BACKLOG: u64 = 1_000_000;

const CLIENTS: &[Kind] = &[Kind::Producer, Kind::Consumer, Kind::Mdb];

pub const SERVER: A = A::reference("server", &[Kind::Server], "The server.").required();
pub const WITH_MACHINE: A = A::flag(
    "machine",
    false,
    "Its whole machine is lost, with every server on it. Starting the server mends the machine.",
)
.rule(Rule::WSM_2);
pub const FORCE: A = A::flag("force", false, "Does not wait for work in progress.").rule(Rule::STOP_1);
pub const WITHIN: A = A::number("withinMs", 0, MAX_TIME_MS, "ms", "After this time it shuts down with what is left.")
    .or(default::DRAIN_MS as i64)
    .rule(Rule::STOP_7);
pub const DRAIN_EACH: A = A::flag("drain", false, "Drains each server before its shutdown.").rule(Rule::STOP_7);
pub const TO_MACHINE: A = A::reference("to", &[Kind::Machine], "One of its candidate machines.").required();
pub const STORE: A = A::reference(
    "store",
    &[Kind::Store, Kind::Server],
    "A store, one instance of it as store@server, or a server for its default store.",
)
.required();
pub const CUT_OFF: A = A::reference(
    "server",
    &[Kind::Server, Kind::Cluster],
    "The server that is cut off. A cluster's name cuts all its servers off from the lease database.",
)
.required();
pub const CUT_OFF_WITH: A = A::new("with", Type::References(&[Kind::Server]), "Other servers on its side.");
pub const DATABASE: A =
    A::choice("database", DatabaseSide::VARIANTS, "Which side still reaches the lease database.").rule(Rule::LEASE_9);
pub const REJOINING: A = A::reference(
    "server",
    &[Kind::Server, Kind::Cluster],
    "A server whose side joins the main one, or a cluster for all its partitions.",
)
.required();
pub const BEAN: A = A::reference("client", &[Kind::Mdb], "The message-driven bean.").required();
pub const SLOW_SERVER: A =
    A::reference("server", &[Kind::Server], "The server whose beans, colocated clients and store writes slow down.");
pub const SLOW_CLIENT: A = A::reference("client", &[Kind::Consumer, Kind::Mdb], "One client, in place of a server.");
pub const SLOWDOWN: A =
    A::new("factor", Type::Decimal { min: 0.001, max: 1_000_000.0 }, "How many times as long. 1 ends it.")
        .or_decimal(default::SLOWDOWN)
        .rule(Rule::LOAD_9);
pub const CLUSTER: A = A::reference("cluster", &[Kind::Cluster], "The cluster.").required();
pub const DOWN: A = A::number("downMs", 0, MAX_TIME_MS, "ms", "The time from each server's shutdown to its start.")
    .or(default::DOWN_MS as i64);
pub const GAP: A = A::number("gapMs", 0, MAX_TIME_MS, "ms", "The time from when one runs again to the next shutdown.")
    .or(default::GAP_MS as i64)
    .rule(Rule::LOAD_10);
pub const SERVICE: A = A::reference(
    "jmsServer",
    &[Kind::JmsServer, Kind::SafAgent, Kind::MigratableTarget],
    "A JMS server or SAF agent on a migratable target, or the target itself.",
)
.required();
pub const TO_SERVER: A = A::reference("to", &[Kind::Server], "The running server that takes it.").required();
pub const LINK: A = A::reference(
    "link",
    &[Kind::SafRemoteContext, Kind::ForeignServer, Kind::BridgeDestination],
    "The remote SAF context, foreign server or bridge destination.",
)
.required();
pub const MID_FORWARD: A =
    A::flag("midForward", default::MID_FORWARD, "The link fails in the middle of the next forward, not now.")
        .rule(Rule::SAF_3);
pub const OPERATION: A = A::choice("operation", Operation::NAMES, "What to pause or resume.").required();
pub const PAUSED_DESTINATION: A = A::text("destination", "A destination or one member, by its name in the report.");
pub const PAUSED_JMS_SERVER: A =
    A::reference("jmsServer", &[Kind::JmsServer, Kind::SafAgent], "A whole JMS server, in place of a destination.");
pub const CLIENT: A = A::reference("client", CLIENTS, "The client.").required();
pub const PRODUCER: A = A::reference("client", &[Kind::Producer], "The producer.").required();
pub const COUNT: A = A::number("count", 1, 10_000_000, "sends", "How many messages.").or(default::COUNT as i64);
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
pub const BACKLOG_COUNT: A =
    A::number("count", 0, MAX_BACKLOG as i64, "messages", "How many. No quota or pause refuses them.")
        .rule(Rule::MON_6)
        .required();
pub const BACKLOG_BODY_BYTES: A =
    A::number("bodyBytes", 0, MAX_BODY_BYTES, "bytes", "The size of each.").or(default::BODY_BYTES as i64);
pub const BACKLOG_SUBSCRIPTION: A =
    A::text("subscription", "On a topic, the durable subscription that holds them. It is created if need be.");
pub const UNRESTRICTED: A = A::flag("unrestricted", false, "The client id of a new subscription is Unrestricted.");
pub const SUBSCRIPTION_SELECTOR: A =
    A::new("selector", Type::Selector, "The selector of a new subscription, for the messages that come later.");
pub const ENABLED: A = A::flag("enabled", default::ENABLED, "Off ends the faults and heals those that last.");
pub const FAULT_EVERY: A =
    A::number("everyMs", 1, MAX_TIME_MS, "ms", "The mean time between faults.").or(default::FAULT_EVERY_MS as i64);
pub const FAULT_LASTS: A =
    A::number("lastsMs", 1, MAX_TIME_MS, "ms", "The mean time until a fault heals.").or(default::FAULT_LASTS_MS as i64);

pub const DIALECT: A = A::choice("dialect", Dialect::NAMES, "The edition of JMS.").required();

pub const KIND: A = A::new("kind", Type::Choice(Kind::KEYS), "The kind of resource.").required();
pub const NAME: A = A::text("name", "Its name.").required();
pub const MODULE: A =
    A::reference("module", &[Kind::Module], "Its module. Needed only where more than one could be meant.");
pub const ATTRIBUTES: A = A::new("attributes", Type::Data, "Attributes and their values. null unsets one.");
pub const APPLICATION: A =
    A::reference("application", &[Kind::Application], "The application.").required().rule(Rule::APP_5);
pub const NEW_NAME: A = A::text("to", "The new name.").required();
pub const SERVER_COUNT: A =
    A::number("servers", 1, 64, "servers", "How many servers, each with a store and a JMS server.")
        .or(default::SERVER_COUNT as i64);
pub const QUEUE_NAME: A = A::text("queue", "The name of the distributed queue.").or_text(default::QUEUE_NAME);
