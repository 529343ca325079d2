//! Attributes of foreign JMS servers and messaging bridges. They are kept and exported, but not simulated.

use super::module::TARGETING;
use super::{INT, LONG};
use crate::domain::{Attribute as A, Kind, Section, Type};

pub const CONNECTION_URL: A =
    A::text("connectionURL", "Where the other provider's JNDI service is. Unset, it is this server's own.");
pub const CONTEXT_FACTORY: A = A::text("initialContextFactory", "The class that opens that JNDI service.")
    .or_text("weblogic.jndi.WLInitialContextFactory");
pub const JNDI_PROPERTIES: A =
    A::new("jndiProperties", Type::TextMap, "More settings for that JNDI service. Import leaves out credentials.");

pub const FOREIGN_SERVER: A =
    A::reference("foreignServer", &[Kind::ForeignServer], "The foreign server that it belongs to.").required();
pub const LOCAL_NAME: A =
    A::text("localJNDIName", "The name that clients look up in this domain.").required().restart_in_weblogic();
pub const REMOTE_NAME: A = A::text("remoteJNDIName", "Its name at the other provider.").required();

pub const BRIDGE_TARGETS: A = A::new(
    "targets",
    Type::References(&[Kind::Server, Kind::MigratableTarget, Kind::Cluster]),
    "Where the bridge runs.",
);
pub const SOURCE: A =
    A::reference("sourceDestination", &[Kind::BridgeDestination], "Where the bridge takes messages from.")
        .restart_in_weblogic();
pub const TARGET: A =
    A::reference("targetDestination", &[Kind::BridgeDestination], "Where it sends them.").restart_in_weblogic();
pub const SELECTOR: A = A::text("selector", "Only the messages that match cross the bridge.").restart_in_weblogic();
pub const QUALITY: A = A::choice(
    "qualityOfService",
    &["Exactly-once", "Atmost-once", "Duplicate-okay"],
    "Whether a failure may lose a message (Atmost-once), repeat one (Duplicate-okay), or neither.",
)
.restart_in_weblogic();
pub const DEGRADATION: A =
    A::flag("qosDegradationAllowed", false, "Lets the bridge fall back on a lower quality of service.")
        .restart_in_weblogic();
pub const DURABILITY: A =
    A::flag("durabilityEnabled", true, "Subscribes durably to a source topic.").restart_in_weblogic();
pub const ASYNC: A =
    A::flag("asyncEnabled", true, "Listens to the source, in place of polling it.").restart_in_weblogic();
pub const STARTED: A = A::flag("started", true, "Off, the bridge forwards nothing.");
pub const PRESERVE: A =
    A::flag("preserveMsgProperty", false, "Keeps the id, timestamp and other headers of forwarded messages.");
pub const BATCH_SIZE: A = A::number("batchSize", 0, INT, "messages", "How many go in one transaction.").or(10);
pub const BATCH_INTERVAL: A =
    A::number("batchInterval", -1, LONG, "ms", "The longest wait for a batch to fill. -1 is until it is full.").or(-1);
pub const TRANSACTION_TIMEOUT: A =
    A::number("transactionTimeout", 0, INT, "s", "How long one of its transactions may take before it is rolled back.")
        .or(30);
pub const IDLE_TIME: A =
    A::number("idleTimeMaximum", 0, INT, "s", "How long it stays idle before it checks its connection to the source.")
        .or(60);
pub const RECONNECT_MINIMUM: A =
    A::number("reconnectDelayMinimum", 0, INT, "s", "How long it waits after losing either end.").or(15);
pub const RECONNECT_INCREASE: A =
    A::number("reconnectDelayIncrease", 0, INT, "s", "What each failed attempt adds to that wait.").or(5);
pub const RECONNECT_MAXIMUM: A =
    A::number("reconnectDelayMaximum", 0, INT, "s", "The longest wait between attempts.").or(60);
pub const DISTRIBUTION_POLICY: A = A::choice("distributionPolicy", &["Distributed", "Singleton"],
    "When targeted to a cluster: one bridge on each server, each of which forwards its own copy of a topic's messages, or one in the whole cluster.").restart_in_weblogic();
pub const MIGRATION_POLICY: A = A::choice("migrationPolicy", &["Off", "On-Failure", "Always"],
    "When targeted to a cluster: whether it moves to another server after a crash. A Singleton bridge needs On-Failure.").restart_in_weblogic();

/// A bridge destination's, which unlike a foreign server's are read only at the start.
pub const END_URL: A = CONNECTION_URL.restart_in_weblogic();
pub const END_CONTEXT_FACTORY: A = CONTEXT_FACTORY.restart_in_weblogic();
pub const ADAPTER: A = A::text("adapterJNDIName", "The resource adapter that talks to this end.")
    .or_text("eis.jms.WLSConnectionFactoryJNDIXA")
    .restart_in_weblogic();
pub const FACTORY_NAME: A =
    A::text("connectionFactoryJNDIName", "The connection factory at this end.").restart_in_weblogic();
pub const DESTINATION_NAME: A = A::text("destinationJNDIName", "The queue or topic at this end.").restart_in_weblogic();
pub const DESTINATION_TYPE: A =
    A::choice("destinationType", &["Queue", "Topic"], "Which of the two it is.").restart_in_weblogic();

pub const SERVERS: &[Section] =
    &[Section::new("General", &[&CONNECTION_URL, &CONTEXT_FACTORY, &JNDI_PROPERTIES]), TARGETING];
pub const LINKS: &[Section] = &[Section::new("General", &[&FOREIGN_SERVER, &LOCAL_NAME, &REMOTE_NAME])];
pub const BRIDGES: &[Section] = &[
    Section::new("General", &[&SOURCE, &TARGET, &BRIDGE_TARGETS, &SELECTOR, &STARTED]),
    Section::new(
        "Forwarding",
        &[&QUALITY, &DEGRADATION, &DURABILITY, &ASYNC, &PRESERVE, &BATCH_SIZE, &BATCH_INTERVAL, &TRANSACTION_TIMEOUT],
    ),
    Section::new("Connection retry", &[&RECONNECT_MINIMUM, &RECONNECT_INCREASE, &RECONNECT_MAXIMUM, &IDLE_TIME]),
    Section::new("High availability", &[&DISTRIBUTION_POLICY, &MIGRATION_POLICY]),
];
pub const BRIDGE_DESTINATIONS: &[Section] = &[Section::new(
    "General",
    &[&END_URL, &DESTINATION_NAME, &DESTINATION_TYPE, &FACTORY_NAME, &END_CONTEXT_FACTORY, &ADAPTER],
)];
