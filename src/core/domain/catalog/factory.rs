//! Attributes of a connection factory. A connection copies them when it opens (PROD-2, LB-18).

use super::{INT, LONG, module};
use crate::domain::{Attribute as A, Section, Type};
use crate::rule::Rule;

pub const LOAD_BALANCING_ENABLED: A = A::flag("loadBalancingEnabled", true,
    "On, every send to a distributed destination is balanced. Off, a producer is balanced once and then stays with that member.").rule(Rule::LB_5).for_new_connections();
pub const SERVER_AFFINITY_ENABLED: A = A::flag(
    "serverAffinityEnabled",
    true,
    "Producers and consumers prefer members on the server that hosts their connection.",
)
.rule(Rule::LB_8)
.for_new_connections();
pub const PRODUCER_POLICY: A = A::choice(
    "producerLoadBalancingPolicy",
    &["Per-Member", "Per-JVM"],
    "Per-Member balances sends over all running members. Per-JVM uses at most one member on each server.",
)
.rule(Rule::LB_12)
.for_new_connections();

pub const DELIVERY_MODE: A =
    A::choice("defaultDeliveryMode", &["Persistent", "Non-Persistent"], "For producers that set no delivery mode.")
        .rule(Rule::PROD_1)
        .for_new_connections();
pub const PRIORITY: A = A::number("defaultPriority", 0, 9, "", "For producers that set no priority.")
    .or(4)
    .rule(Rule::PROD_1)
    .for_new_connections();
pub const TIME_TO_LIVE: A =
    A::number("defaultTimeToLive", 0, LONG, "ms", "For producers that set no time-to-live. 0 is for ever.")
        .or(0)
        .rule(Rule::PROD_1)
        .for_new_connections();
pub const TIME_TO_DELIVER: A = A::new(
    "defaultTimeToDeliver",
    Type::Delay { min: 0 },
    "How long a message stays hidden after its send, for producers that set nothing.",
)
.or_text("0")
.rule(Rule::PROD_4)
.for_new_connections();
pub const REDELIVERY_DELAY: A =
    A::number("defaultRedeliveryDelay", 0, LONG, "ms", "How long a message stays hidden after a rollback or recover.")
        .or(0)
        .rule(Rule::RED_1)
        .for_new_connections();
pub const SEND_TIMEOUT: A = A::number(
    "sendTimeout",
    0,
    LONG,
    "ms",
    "How long a send waits for quota before it throws ResourceAllocationException.",
)
.or(10)
.rule(Rule::QUO_4)
.for_new_connections();
pub const COMPRESSION_THRESHOLD: A =
    A::number("defaultCompressionThreshold", 0, INT, "bytes", "Remote producers compress bodies larger than this.")
        .or(INT)
        .rule(Rule::PROD_9)
        .for_new_connections();
pub const UNIT_OF_ORDER: A = A::text(
    "defaultUnitOfOrder",
    "Puts every message in the unit-of-order of this name. .System generates one name for each session.",
)
.rule(Rule::UOO_2)
.for_new_connections()
.restart_in_weblogic();

pub const CLIENT_ID: A =
    A::text("clientId", "The client id of every connection from this factory.").rule(Rule::CON_1).for_new_connections();
pub const CLIENT_ID_POLICY: A = A::choice(
    "clientIdPolicy",
    &["Restricted", "Unrestricted"],
    "Restricted lets one connection in the cluster hold a client id. Unrestricted lets many.",
)
.rule(Rule::DT_8)
.for_new_connections();
pub const SHARING_POLICY: A = A::choice(
    "subscriptionSharingPolicy",
    &["Exclusive", "Sharable"],
    "Sharable lets subscribers with the same client id share one subscription on a member.",
)
.rule(Rule::DT_9)
.for_new_connections();
pub const ACKNOWLEDGE_POLICY: A = A::choice("acknowledgePolicy", &["All", "Previous"],
    "In client mode, acknowledging a message covers all that its session has delivered, or only that message and those before it.").rule(Rule::ACK_8).for_new_connections();
pub const MESSAGES_MAXIMUM: A = A::number("messagesMaximum", -1, INT, "messages",
    "How many messages the server pushes ahead to a session's listener. No other consumer can have them. -1 is unlimited. Here it includes the message in the listener; above 1, WebLogic may hold one more.").or(10).rule(Rule::FLOW_5).for_new_connections();
pub const PREFETCH_MODE: A = A::choice(
    "synchronousPrefetchMode",
    &["disabled", "enabled", "topicSubscriberOnly"],
    "Gives receive() the same pipeline that listeners have. It then throws in an XA session, and in a session with several consumers.",
)
.rule(Rule::FLOW_6)
.for_new_connections();
pub const RECONNECT_POLICY: A = A::choice(
    "reconnectPolicy",
    &["producer", "none", "all"],
    "What WebLogic restores by itself when a remote client loses its server and keeps its connection open. Deprecated.",
)
.rule(Rule::HA_10)
.for_new_connections();
pub const RECONNECT_BLOCKING: A = A::number(
    "reconnectBlockingMillis",
    -1,
    LONG,
    "ms",
    "How long a send waits for that reconnection. -1 is for ever.",
)
.or(60_000)
.rule(Rule::HA_10)
.for_new_connections();

pub const FLOW_CONTROL_ENABLED: A =
    A::flag("flowControlEnabled", true, "Slows producers while their destination or JMS server is over a threshold.")
        .rule(Rule::FLOW_2)
        .for_new_connections();
pub const FLOW_MAXIMUM: A = A::number("flowMaximum", 1, INT, "per s", "The rate at which throttling starts and ends.")
    .or(500)
    .rule(Rule::FLOW_2)
    .for_new_connections();
pub const FLOW_MINIMUM: A = A::number("flowMinimum", 1, INT, "per s", "The lowest rate that a producer is slowed to.")
    .or(50)
    .rule(Rule::FLOW_2)
    .for_new_connections();
pub const FLOW_INTERVAL: A =
    A::number("flowInterval", 0, INT, "s", "How long the way from the maximum to the minimum takes.")
        .or(60)
        .rule(Rule::FLOW_2)
        .for_new_connections();
pub const FLOW_STEPS: A = A::number("flowSteps", 1, INT, "steps", "In how many steps the rate changes.")
    .or(10)
    .rule(Rule::FLOW_4)
    .for_new_connections();

pub const TRANSACTION_TIMEOUT: A = A::number("transactionTimeout", 0, INT, "s",
    "A transacted session's transaction that lasts this long is rolled back. 0 is the default. A bean's container transaction has its own timeout.").or(3600).rule(Rule::TX_6).for_new_connections();
pub const XA_ENABLED: A = A::flag(
    "xaConnectionFactoryEnabled",
    false,
    "Lets its sessions take part in two-phase transactions. A bean with a container transaction needs it.",
)
.rule(Rule::TX_5)
.for_new_connections();
pub const ATTACH_USER_ID: A =
    A::flag("attachJMSXUserId", false, "Asks destinations to put the sender's name in JMSXUserID.")
        .rule(Rule::PROD_10)
        .for_new_connections();

pub const FACTORIES: &[Section] = &[
    Section::bean(
        "Load balance",
        "loadBalancingParams",
        &[&LOAD_BALANCING_ENABLED, &SERVER_AFFINITY_ENABLED, &PRODUCER_POLICY],
    ),
    module::NAMING,
    module::TARGETING,
    Section::bean(
        "Default delivery",
        "defaultDeliveryParams",
        &[
            &DELIVERY_MODE,
            &PRIORITY,
            &TIME_TO_LIVE,
            &TIME_TO_DELIVER,
            &REDELIVERY_DELAY,
            &SEND_TIMEOUT,
            &COMPRESSION_THRESHOLD,
            &UNIT_OF_ORDER,
        ],
    ),
    Section::bean(
        "Client",
        "clientParams",
        &[
            &CLIENT_ID,
            &CLIENT_ID_POLICY,
            &SHARING_POLICY,
            &ACKNOWLEDGE_POLICY,
            &MESSAGES_MAXIMUM,
            &PREFETCH_MODE,
            &RECONNECT_POLICY,
            &RECONNECT_BLOCKING,
        ],
    ),
    Section::bean(
        "Flow control",
        "flowControlParams",
        &[&FLOW_CONTROL_ENABLED, &FLOW_MAXIMUM, &FLOW_MINIMUM, &FLOW_INTERVAL, &FLOW_STEPS],
    ),
    Section::bean("Transactions", "transactionParams", &[&TRANSACTION_TIMEOUT, &XA_ENABLED]),
    Section::bean("Security", "securityParams", &[&ATTACH_USER_ID]),
];
