//! Attributes of simulated producers, consumers and message-driven beans.

use super::{INT, LONG, MAX_BODY_BYTES, MAX_TIME_MS, application, spring};
use crate::domain::{Attribute as A, DEFAULT_MDB_FACTORY, Kind, Section, Type};
use crate::rule::Rule;

const SHARE: Type = Type::Decimal { min: 0.0, max: 1.0 };

pub const DESTINATION: A = A::new(
    "destination",
    Type::DestinationName,
    "The JNDI name of a queue or topic, of a distributed one, or of one member (jmsServer@name).",
)
.required();
pub const FACTORY: A = A::new("factory", Type::FactoryName, "The JNDI name of the connection factory.")
    .or_text("weblogic.jms.ConnectionFactory");
pub const SERVER: A = A::reference("server", &[Kind::Server, Kind::Cluster],
    "The server that hosts the client's connection. With a cluster, or unset, connections rotate over the factory's running servers.").rule(Rule::LB_7);
pub const COLOCATED: A = A::flag(
    "colocated",
    false,
    "The client runs inside its server's JVM: no network hop, no compression, and it stops with the server.",
)
.rule(Rule::PROD_9);
pub const USER: A = A::text("user", "The user that the client runs as, for JMSXUserID.").rule(Rule::PROD_10);
pub const CLIENT_ID: A = A::text("clientId", "The JMS client id that it sets on its connection.").rule(Rule::CON_1);
pub const RECONNECT: A = A::flag("reconnect", true,
    "When its connection or consumer is lost, the client closes it and tries again each second. Off, only the factory's reconnect policy can bring it back.").rule(Rule::HA_2);
pub const START: A = A::number("startMs", 0, MAX_TIME_MS, "ms", "When the client starts.").or(0);
pub const STOP: A =
    A::number("stopMs", 0, MAX_TIME_MS, "ms", "When the client closes its connection. Unset, it stays.");
pub const AUTO_START: A =
    A::flag("autoStart", true, "Off, the client waits until it is started by hand or by the script.");

pub const COUNT: A =
    A::number("count", 0, MAX_TIME_MS, "sends", "How many sends it attempts. Unset, it goes on for ever.");
pub const EVERY: A = A::number(
    "everyMs",
    0,
    MAX_TIME_MS,
    "ms",
    "The pause between sends, or between bursts. 0 sends them all in one instant, and needs a count.",
)
.or(100);
pub const PER_SECOND: A = A::new("perSecond", Type::Rate,
    "Messages a second, in place of everyMs: a number, or a curve. Sends that fall due while it is blocked queue up in it.").rule(Rule::LOAD_1);
pub const REPEAT: A = A::number(
    "repeatMs",
    1,
    MAX_TIME_MS,
    "ms",
    "The curve begins again after this time. Unset, it holds its last value.",
)
.rule(Rule::LOAD_3);
pub const ARRIVALS: A = A::choice(
    "arrivals",
    &["Even", "Poisson"],
    "Even gaps, or random ones with the same mean, as independent customers make them.",
)
.rule(Rule::LOAD_2);
pub const BURST_SIZE: A =
    A::number("burstSize", 1, 1_000_000, "sends", "How many sends arrive together. A rate still counts messages.")
        .or(1)
        .rule(Rule::LOAD_4);
pub const INSTANCES: A = A::number(
    "instances",
    1,
    1000,
    "",
    "How many copies of it run, each with its own connection, pace and random draws.",
)
.or(1)
.rule(Rule::LOAD_7);
pub const DELIVERY_MODE: A = A::new(
    "deliveryMode",
    Type::Choice(&["Persistent", "Non-Persistent"]),
    "Only persistent messages outlive a crash or a reload. Unset, the factory decides.",
)
.rule(Rule::MSG_14);
pub const PRIORITY: A = A::number(
    "priority",
    0,
    9,
    "",
    "From 0 to 9, the most urgent. It orders messages only under a destination key. Unset, the factory decides.",
)
.rule(Rule::MSG_13);
pub const TIME_TO_LIVE: A = A::number(
    "timeToLive",
    0,
    LONG,
    "ms",
    "How long a message may wait before it expires. 0 is for ever. Unset, the factory decides.",
)
.rule(Rule::MSG_12);
pub const TIME_TO_DELIVER: A = A::number(
    "timeToDeliver",
    0,
    LONG,
    "ms",
    "How long a message stays hidden after its send. Unset, the factory decides.",
)
.rule(Rule::PROD_4);
pub const REDELIVERY_LIMIT: A =
    A::number("redeliveryLimit", -1, INT, "times", "How often a failed message is delivered again. -1 is without end.")
        .or(-1)
        .rule(Rule::RED_3);
pub const SEND_TIMEOUT: A =
    A::number("sendTimeout", 0, LONG, "ms", "How long a send waits for quota. Unset, the factory decides.")
        .rule(Rule::QUO_4);
pub const UNIT_OF_ORDER: A = A::text("unitOfOrder", "Messages of one unit are processed one at a time, in order. .System generates a name; a comma list takes the names in turn.").rule(Rule::UOO_1);
pub const UNIT_OF_WORK_SIZE: A =
    A::number("unitOfWorkSize", 1, 100_000, "parts", "Sends its messages as units-of-work of this many parts.")
        .rule(Rule::UOW_1);
pub const COMPRESSION_THRESHOLD: A = A::number(
    "compressionThreshold",
    0,
    INT,
    "bytes",
    "Bodies larger than this are compressed on their way to the server. Unset, the factory decides.",
)
.rule(Rule::PROD_9);
pub const COMMIT_EVERY: A = A::number(
    "commitEvery",
    1,
    INT,
    "sends",
    "Uses a transacted session, and commits after this many sends and after the last.",
)
.rule(Rule::TX_1);
pub const ASYNC: A = A::flag("async", false, "Sends with a CompletionListener, without waiting for each confirmation.")
    .rule(Rule::ASYNC_1);
pub const ANONYMOUS: A =
    A::flag("anonymous", false, "Creates the producer without a destination and names it on each send.")
        .rule(Rule::LB_6);

pub const BODY_TYPE: A =
    A::choice("bodyType", &["Text", "Bytes", "Map", "Stream", "Object", "None"], "The kind of message.")
        .rule(Rule::MSG_1);
pub const BODY: A = A::text("body", "The text of the body. {n} becomes the number of the send.");
pub const BODY_BYTES: A = A::number(
    "bodyBytes",
    0,
    MAX_BODY_BYTES,
    "bytes",
    "Fills or cuts the body to this size. The filler takes no memory.",
);
pub const PROPERTIES: A = A::new("properties", Type::Properties,
    "Message properties. The value's type is the JMS type, so \"25.5\" is a string; {type: long, value: 5} names one. A list gives its values in turn, and {n} in a string is the number of the send.").rule(Rule::MSG_4);
pub const CORRELATION_ID: A =
    A::text("correlationId", "JMSCorrelationID. {n} becomes the number of the send.").rule(Rule::MSG_2);
pub const JMS_TYPE: A = A::text("jmsType", "JMSType.").rule(Rule::MSG_2);
pub const REPLY_TO: A = A::new(
    "replyTo",
    Type::DestinationName,
    "JMSReplyTo: a JNDI name, or the word temporary for a temporary queue on which the producer takes its replies.",
)
.rule(Rule::QUE_6);

pub const WORK: A = A::new(
    "workMs",
    Type::Durations,
    "How long it takes to process one message, on average. A list gives its values in turn.",
)
.or(0);
pub const WORK_DISTRIBUTION: A = A::choice(
    "workDistribution",
    &["Fixed", "Exponential", "Uniform", "LogNormal"],
    "How the work varies from message to message. Exponential and LogNormal have many short jobs and a few long ones.",
)
.rule(Rule::LOAD_6);
pub const WORK_SPREAD: A = A::new(
    "workSpread",
    Type::Decimal { min: 0.0, max: 100.0 },
    "For Uniform and LogNormal work: the standard deviation divided by the mean. Uniform allows 0.577 at most.",
)
.or_decimal(0.5)
.rule(Rule::LOAD_6);
pub const RECEIVE_WITH: A = A::choice("receiveWith", &["Listener", "Receive", "SpringContainer", "SpringBootContainer", "JmsTemplate"],
    "A listener has messages pushed ahead into its pipeline. A loop on receive() takes one when it is free; in Auto mode that acknowledges it before the work. So do Spring's DefaultMessageListenerContainer and JmsTemplate. Spring Boot's container is transacted by default.").rule(Rule::LOAD_8);
pub const SELECTOR: A =
    A::new("selector", Type::Selector, "Takes only the messages whose headers and properties match.").rule(Rule::SEL_1);
pub const ACKNOWLEDGE_MODE: A = A::choice("acknowledgeMode", &["Auto", "Client", "Dups-Ok", "Transacted"],
    "After its work it acknowledges or commits. On failure it throws (Auto, Dups-Ok), recovers (Client) or rolls back (Transacted).").rule(Rule::ACK_1);
pub const FAIL_RATE: A =
    A::new("failRate", SHARE, "The share of deliveries whose processing fails, from 0 to 1.").or(0);
pub const POISON: A =
    A::new("poison", Type::Selector, "Processing always fails for the messages that match this selector.")
        .rule(Rule::RED_3);
pub const REDELIVERY_DELAY: A =
    A::number("redeliveryDelay", 0, LONG, "ms", "How long a failed message stays hidden. Unset, the factory decides.")
        .rule(Rule::RED_1);
pub const REPLY: A =
    A::flag("reply", false, "Answers each message at its JMSReplyTo, with the request's id as JMSCorrelationID.")
        .rule(Rule::QUE_6);
pub const FORWARD_TO: A = A::new(
    "forwardTo",
    Type::DestinationName,
    "Forwards each processed message to this destination, keeping its id and timestamp.",
)
.rule(Rule::PROD_5);
pub const SUBSCRIBE_WITH: A = A::new("subscribeWith",
    Type::Choice(&["createConsumer", "createDurableSubscriber", "createDurableConsumer", "createSharedConsumer", "createSharedDurableConsumer"]),
    "The call that it makes on a topic. Unset, it is createDurableSubscriber when a subscription is named, else createConsumer.").rule(Rule::SUB_1);
pub const SUBSCRIPTION: A = A::text("subscription", "The name of a durable or shared subscription.").rule(Rule::SUB_6);
pub const NO_LOCAL: A =
    A::flag("noLocal", false, "Skips messages from its own connection and, if durable, from its own client id.")
        .rule(Rule::SUB_9);

pub const MDB_FACTORY: A = FACTORY.or_text(DEFAULT_MDB_FACTORY).rule(Rule::EJB_4);
pub const MDB_TARGETS: A = A::new(
    "targets",
    Type::References(&[Kind::Cluster, Kind::Server]),
    "The cluster or the servers that the bean is deployed to.",
)
.rule(Rule::MDB_1)
.required();
pub const DESTINATION_CONNECTION: A = A::choice(
    "distributedDestinationConnection",
    &["LocalOnly", "EveryMember"],
    "On a distributed destination in its own cluster, each server listens to its own members only, or to all.",
)
.rule(Rule::MDB_2);
pub const DISTRIBUTION_MODE: A = A::choice(
    "topicMessagesDistributionMode",
    &["Compatibility", "One-Copy-Per-Application", "One-Copy-Per-Server"],
    "On a topic, whether the deployment as a whole processes each message once, or each of its servers does.",
)
.rule(Rule::MDB_4);
pub const DURABILITY: A = A::choice(
    "subscriptionDurability",
    &["NonDurable", "Durable"],
    "On a topic, whether its subscriptions keep collecting while the bean is away.",
)
.rule(Rule::SUB_5);
pub const JMS_CLIENT_ID: A = A::text(
    "jmsClientId",
    "On a topic, what the bean's client id starts from. Unset, it is the factory's client id, else the bean's name.",
)
.rule(Rule::EJB_6);
pub const SUBSCRIPTION_NAME: A =
    A::text("subscriptionName", "The name of its durable subscriptions. Unset, it is the bean's name.")
        .rule(Rule::EJB_6);
pub const MAX_BEANS: A =
    A::number("maxBeansInFreePool", 1, INT, "beans", "The most bean instances in one pool.").or(1000).rule(Rule::MDB_3);
pub const MOST_THREADS: i64 = 1000;
pub const MAX_THREADS: A = A::number(
    "maxThreads",
    1,
    MOST_THREADS,
    "threads",
    "The thread cap of the bean's own work manager. Unset, the default work manager allows 16.",
)
.rule(Rule::MDB_3);
pub const CONTAINER_TRANSACTION: A = A::flag(
    "containerTransaction",
    false,
    "Each message is processed in a container transaction, which rolls back on failure. Its factory needs XA enabled.",
)
.rule(Rule::MDB_9);
pub const TRANSACTION_TIMEOUT: A = A::number(
    "transactionTimeoutSeconds",
    1,
    INT,
    "s",
    "A container transaction that lasts longer is rolled back, while the bean works on.",
)
.or(30);

pub const MAX_MESSAGES_IN_TRANSACTION: A = A::number("maxMessagesInTransaction", 1, INT, "messages",
    "Up to this many messages share one container transaction, while more are at hand. One failure rolls back all of them.").or(1).rule(Rule::EJB_5);
pub const MDB_ACKNOWLEDGE_MODE: A = A::choice(
    "acknowledgeMode",
    &["Auto", "Dups-Ok"],
    "Dups-Ok acknowledges late, so a crash repeats finished work. A container transaction ignores it.",
)
.rule(Rule::EJB_5);
pub const SUBSCRIPTION_DELETION: A = A::flag("durableSubscriptionDeletion", false,
    "Deletes its durable subscriptions when it is undeployed or removed, or takes others. Off, they are left behind and go on collecting.").rule(Rule::EJB_7);
pub const DESTINATION_TYPE: A = A::new(
    "destinationType",
    Type::Choice(&["Queue", "Topic"]),
    "What its descriptor says that the destination is. If the destination is of the other kind, that is a warning.",
)
.rule(Rule::EJB_1);
pub const PROVIDER_URL: A = A::text(
    "providerURL",
    "Where it looks its names up, if not on its own server. Without remote, that is outside the domain and never answers.",
)
.rule(Rule::EJB_1);
pub const REMOTE: A = A::reference(
    "remote",
    &[Kind::Cluster, Kind::Server],
    "The cluster or standalone server in which it looks its names up. It stands for the provider URL.",
)
.rule(Rule::MDB_2);

pub const SUSPEND_AFTER: A = A::number(
    "suspendAfterFailures",
    1,
    INT,
    "failures",
    "A pool that fails this often in a row, with the same exception, is suspended.",
)
.or(10)
.rule(Rule::SUSP_2);
pub const INIT_SUSPEND: A =
    A::number("initSuspendSeconds", 0, INT, "s", "The first suspension. It doubles while the failure lasts.")
        .or(5)
        .rule(Rule::SUSP_1);
pub const MAX_SUSPEND: A =
    A::number("maxSuspendSeconds", 0, INT, "s", "The longest suspension. 0 turns suspension off.")
        .or(60)
        .rule(Rule::SUSP_1);
pub const POLLING_INTERVAL: A =
    A::number("jmsPollingIntervalSeconds", 1, INT, "s", "How often it tries again to reach its destination.")
        .or(10)
        .rule(Rule::SUSP_5);

const IDENTITY: Section = Section::new("Connection details", &[&COLOCATED, &USER, &CLIENT_ID, &RECONNECT]);
const SCHEDULE: Section = Section::new("Schedule", &[&AUTO_START, &START, &STOP]);
const FAILURE: Section = Section::new("Failure", &[&FAIL_RATE, &POISON, &REDELIVERY_DELAY]);
const ONWARD: Section = Section::new("Reply and forward", &[&REPLY, &FORWARD_TO]);

pub const PRODUCERS: &[Section] = &[
    Section::new("General", &[&DESTINATION, &FACTORY, &SERVER, &COUNT, &EVERY, &DELIVERY_MODE]),
    Section::new("Traffic", &[&PER_SECOND, &REPEAT, &ARRIVALS, &BURST_SIZE, &INSTANCES]),
    Section::new("Message", &[&BODY_TYPE, &BODY, &BODY_BYTES, &PROPERTIES, &CORRELATION_ID, &JMS_TYPE, &REPLY_TO]),
    Section::new(
        "Delivery",
        &[&PRIORITY, &TIME_TO_LIVE, &TIME_TO_DELIVER, &REDELIVERY_LIMIT, &UNIT_OF_ORDER, &UNIT_OF_WORK_SIZE],
    ),
    Section::new("Sending", &[&SEND_TIMEOUT, &COMPRESSION_THRESHOLD, &COMMIT_EVERY, &ASYNC, &ANONYMOUS]),
    spring::TEMPLATE,
    IDENTITY,
    SCHEDULE,
    application::CLIENT,
];
pub const CONSUMERS: &[Section] = &[
    Section::new("General", &[&DESTINATION, &FACTORY, &SERVER, &WORK, &ACKNOWLEDGE_MODE, &SELECTOR]),
    Section::new("Load", &[&INSTANCES, &WORK_DISTRIBUTION, &WORK_SPREAD]),
    spring::CONTAINER,
    Section::new("Subscription", &[&SUBSCRIPTION, &SUBSCRIBE_WITH, &NO_LOCAL]),
    FAILURE,
    ONWARD,
    IDENTITY,
    SCHEDULE,
    application::CLIENT,
];
pub const MDBS: &[Section] = &[
    Section::new("General", &[&DESTINATION, &MDB_FACTORY, &MDB_TARGETS, &WORK, &SELECTOR]),
    Section::new("Load", &[&WORK_DISTRIBUTION, &WORK_SPREAD]),
    Section::new("Distribution", &[&DESTINATION_CONNECTION, &DISTRIBUTION_MODE]),
    Section::new("Subscription", &[&DURABILITY, &SUBSCRIPTION_NAME, &JMS_CLIENT_ID, &SUBSCRIPTION_DELETION]),
    Section::new(
        "Pool and transaction",
        &[
            &MAX_BEANS,
            &MAX_THREADS,
            &CONTAINER_TRANSACTION,
            &TRANSACTION_TIMEOUT,
            &MAX_MESSAGES_IN_TRANSACTION,
            &MDB_ACKNOWLEDGE_MODE,
        ],
    ),
    Section::new("Lookup", &[&DESTINATION_TYPE, &PROVIDER_URL, &REMOTE]),
    FAILURE,
    Section::new("Suspension", &[&SUSPEND_AFTER, &INIT_SUSPEND, &MAX_SUSPEND, &POLLING_INTERVAL]),
    ONWARD,
    SCHEDULE,
    application::CLIENT,
];
