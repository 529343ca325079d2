//! Attributes of foreign JMS servers and messaging bridges.

use super::module::TARGETING;
use super::{INT, LONG, MAX_TIME_MS};
use crate::domain::{Attribute as A, Kind, Section, Type};
use crate::rule::Rule;

pub const XA_ADAPTER: &str = "eis.jms.WLSConnectionFactoryJNDIXA";

pub const CONNECTION_URL: A = A::text(
    "connectionURL",
    "Where the other side's JNDI service is. With neither this nor remote, it is this server's own.",
)
.rule(Rule::FGN_2);
pub const REMOTE: A = A::reference(
    "remote",
    &[Kind::Cluster, Kind::Server],
    "The cluster or server of this scenario that the URL stands for. Unset, a stand-in answers at the URL.",
)
.rule(Rule::FGN_5);
pub const LATENCY: A =
    A::number("latencyMs", 0, MAX_TIME_MS, "ms", "How long a message takes over the link, one way.").or(0);
pub const REMOTE_XA: A = A::flag(
    "remoteXAEnabled",
    true,
    "Whether the connection factory supports XA, where the far end is a stand-in or another provider.",
)
.rule(Rule::BRG_3);
pub const REMOTE_TYPE: A = A::choice(
    "destinationType",
    &["Queue", "Topic"],
    "Which of the two it is, where the far end is a stand-in or another provider.",
)
.rule(Rule::FGN_7);
pub const CONTEXT_FACTORY: A = A::text(
    "initialContextFactory",
    "The class that opens that JNDI service. Any but WebLogic's leads to a plain JMS provider.",
)
.or_text("weblogic.jndi.WLInitialContextFactory")
.rule(Rule::FGN_7);
pub const JNDI_PROPERTIES: A =
    A::new("jndiProperties", Type::TextMap, "More settings for that JNDI service. Import leaves out credentials.");

pub const FOREIGN_SERVER: A =
    A::reference("foreignServer", &[Kind::ForeignServer], "The foreign server that it belongs to.").required();
pub const LOCAL_NAME: A = A::text("localJNDIName", "The name that clients look up in this domain.")
    .required()
    .rule(Rule::FGN_1)
    .restart_in_weblogic();
pub const REMOTE_NAME: A = A::text("remoteJNDIName", "Its name at the far end.").required().rule(Rule::FGN_1);

pub const BRIDGE_TARGETS: A = A::new(
    "targets",
    Type::References(&[Kind::Server, Kind::MigratableTarget, Kind::Cluster]),
    "Where the bridge runs.",
)
.rule(Rule::BRG_14);
pub const SOURCE: A =
    A::reference("sourceDestination", &[Kind::BridgeDestination], "Where the bridge takes messages from.")
        .restart_in_weblogic();
pub const TARGET: A =
    A::reference("targetDestination", &[Kind::BridgeDestination], "Where it sends them.").restart_in_weblogic();
pub const SELECTOR: A = A::new("selector", Type::Selector, "Only the messages that match cross the bridge.")
    .rule(Rule::BRG_10)
    .restart_in_weblogic();
pub const QUALITY: A = A::choice(
    "qualityOfService",
    &["Exactly-once", "Atmost-once", "Duplicate-okay"],
    "Whether a failure may lose a message (Atmost-once), repeat one (Duplicate-okay), or neither.",
)
.rule(Rule::BRG_2)
.restart_in_weblogic();
pub const DEGRADATION: A =
    A::flag("qosDegradationAllowed", false, "Lets the bridge fall back on a lower quality of service.")
        .rule(Rule::BRG_4)
        .restart_in_weblogic();
pub const DURABILITY: A = A::flag("durabilityEnabled", true, "Subscribes durably to a source topic.")
    .rule(Rule::BRG_11)
    .restart_in_weblogic();
pub const ASYNC: A = A::flag("asyncEnabled", true, "Listens to the source, in place of polling it.")
    .rule(Rule::BRG_5)
    .restart_in_weblogic();
pub const STARTED: A = A::flag("started", true, "Off, the bridge forwards nothing.").rule(Rule::BRG_13);
pub const PRESERVE: A =
    A::flag("preserveMsgProperty", false, "Keeps the id, timestamp and other headers of forwarded messages.")
        .rule(Rule::BRG_12);
pub const BATCH_SIZE: A =
    A::number("batchSize", 0, INT, "messages", "How many go in one transaction of a synchronous Exactly-once bridge.")
        .rule(Rule::BRG_6)
        .or(10);
pub const BATCH_INTERVAL: A =
    A::number("batchInterval", -1, LONG, "ms", "The longest wait for a batch to fill. -1 is until it is full.")
        .rule(Rule::BRG_6)
        .or(-1);
pub const TRANSACTION_TIMEOUT: A =
    A::number("transactionTimeout", 0, INT, "s", "How long one of its transactions may take before it is rolled back.")
        .rule(Rule::BRG_7)
        .or(30);
pub const IDLE_TIME: A =
    A::number("idleTimeMaximum", 0, INT, "s", "How long it stays idle before it checks its connection to the source.")
        .rule(Rule::BRG_9)
        .or(60);
pub const RECONNECT_MINIMUM: A =
    A::number("reconnectDelayMinimum", 0, INT, "s", "How long it waits after losing either end.")
        .rule(Rule::BRG_8)
        .or(15);
pub const RECONNECT_INCREASE: A =
    A::number("reconnectDelayIncrease", 0, INT, "s", "What each failed attempt adds to that wait.")
        .rule(Rule::BRG_8)
        .or(5);
pub const RECONNECT_MAXIMUM: A =
    A::number("reconnectDelayMaximum", 0, INT, "s", "The longest wait between attempts.").rule(Rule::BRG_8).or(60);
pub const DISTRIBUTION_POLICY: A = A::choice("distributionPolicy", &["Distributed", "Singleton"],
    "When targeted to a cluster: one bridge on each server, each of which forwards its own copy of a topic's messages, or one in the whole cluster.").rule(Rule::BRG_14).restart_in_weblogic();
pub const MIGRATION_POLICY: A = A::choice("migrationPolicy", &["Off", "On-Failure", "Always"],
    "When targeted to a cluster: whether it moves to another server after a crash. A Singleton bridge needs On-Failure.").rule(Rule::BRG_14).restart_in_weblogic();

/// A bridge destination's, which unlike a foreign server's are read only at the start.
pub const END_URL: A = CONNECTION_URL.restart_in_weblogic();
pub const END_CONTEXT_FACTORY: A = CONTEXT_FACTORY.restart_in_weblogic();
pub const ADAPTER: A = A::text("adapterJNDIName", "The resource adapter that talks to this end.")
    .rule(Rule::BRG_3)
    .or_text(XA_ADAPTER)
    .restart_in_weblogic();
pub const FACTORY_NAME: A =
    A::new("connectionFactoryJNDIName", Type::FactoryName, "The connection factory at this end.").restart_in_weblogic();
pub const DESTINATION_NAME: A =
    A::new("destinationJNDIName", Type::DestinationName, "The queue or topic at this end.").restart_in_weblogic();
pub const DESTINATION_TYPE: A =
    A::choice("destinationType", &["Queue", "Topic"], "Which of the two it is.").restart_in_weblogic();

pub const SERVERS: &[Section] =
    &[Section::new("General", &[&CONNECTION_URL, &REMOTE, &LATENCY, &CONTEXT_FACTORY, &JNDI_PROPERTIES]), TARGETING];
pub const DESTINATIONS: &[Section] =
    &[Section::new("General", &[&FOREIGN_SERVER, &LOCAL_NAME, &REMOTE_NAME, &REMOTE_TYPE])];
pub const FACTORIES: &[Section] = &[Section::new("General", &[&FOREIGN_SERVER, &LOCAL_NAME, &REMOTE_NAME, &REMOTE_XA])];
pub const BRIDGES: &[Section] = &[
    Section::new("General", &[&SOURCE, &TARGET, &BRIDGE_TARGETS, &SELECTOR, &STARTED]),
    Section::new(
        "Forwarding",
        &[&QUALITY, &DEGRADATION, &DURABILITY, &ASYNC, &PRESERVE, &BATCH_SIZE, &BATCH_INTERVAL, &TRANSACTION_TIMEOUT],
    ),
    Section::new("Connection retry", &[&RECONNECT_MINIMUM, &RECONNECT_INCREASE, &RECONNECT_MAXIMUM, &IDLE_TIME]),
    Section::new("High availability", &[&DISTRIBUTION_POLICY, &MIGRATION_POLICY]),
];
pub const BRIDGE_DESTINATIONS: &[Section] = &[
    Section::new("General", &[&DESTINATION_NAME, &DESTINATION_TYPE, &FACTORY_NAME, &ADAPTER]),
    Section::new("Far end", &[&END_URL, &REMOTE, &LATENCY, &END_CONTEXT_FACTORY, &REMOTE_XA]),
];
