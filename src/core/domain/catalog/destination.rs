//! Attributes of queues, topics, distributed destinations and templates.

use super::module::{NAMING, TARGETING};
use super::{INT, LONG};
use crate::domain::{Attribute as A, Kind, Section, Type};
use crate::rule::Rule;

pub const TEMPLATE: A =
    A::reference("template", &[Kind::Template], "Supplies every attribute that the destination leaves unset.")
        .rule(Rule::PROD_3)
        .restart_in_weblogic();
pub const QUOTA: A = A::reference(
    "quota",
    &[Kind::Quota],
    "Limits what the destination may hold. Unset, it shares its JMS server's quota.",
)
.rule(Rule::QUO_2);
pub const MAXIMUM_MESSAGE_SIZE: A = A::number(
    "maximumMessageSize",
    0,
    INT,
    "bytes",
    "The largest message accepted: body, properties, JMSCorrelationID and JMSType together.",
)
.or(INT)
.rule(Rule::QUO_7);
pub const MESSAGES_LIMIT_OVERRIDE: A = A::number("messagesLimitOverride", -1, LONG, "messages",
    "The most messages in one subscription of a topic. A full one drops its first waiting message for each new one, so publishers never wait. -1 is unlimited.").or(-1).rule(Rule::QUO_9);
pub const DESTINATION_KEYS: A = A::new("destinationKeys", Type::References(&[Kind::DestinationKey]),
    "Sort the waiting messages, in this order. With none the destination is first in, first out, whatever the priority.").rule(Rule::SORT_2).after_restart();
pub const ATTACH_SENDER: A = A::choice(
    "attachSender",
    &["supports", "always", "never"],
    "Whether messages get JMSXUserID. supports leaves it to the connection factory.",
)
.rule(Rule::PROD_10);
pub const DEFAULT_UNIT_OF_ORDER: A =
    A::flag("defaultUnitOfOrder", false, "Puts all messages that arrive without a unit-of-order into one.")
        .rule(Rule::UOO_2)
        .restart_in_weblogic();
pub const UNIT_OF_WORK_POLICY: A = A::choice(
    "unitOfWorkHandlingPolicy",
    &["PassThrough", "SingleMessageDelivery"],
    "SingleMessageDelivery holds the parts of a unit-of-work until all are there, then delivers them as one message.",
)
.rule(Rule::UOW_2);
pub const INCOMPLETE_WORK_EXPIRATION: A = A::number(
    "incompleteWorkExpirationTime",
    -1,
    INT,
    "ms",
    "How long after its first part an incomplete unit-of-work expires. -1 is never.",
)
.or(-1)
.rule(Rule::UOW_4);

pub const PRODUCTION_PAUSED: A =
    A::flag("productionPausedAtStartup", false, "Starts with new sends refused.").rule(Rule::PAUSE_1).after_restart();
pub const INSERTION_PAUSED: A =
    A::flag("insertionPausedAtStartup", false, "Starts with sends refused and in-flight work hidden.")
        .rule(Rule::PAUSE_2)
        .after_restart();
pub const CONSUMPTION_PAUSED: A =
    A::flag("consumptionPausedAtStartup", false, "Starts with delivery stopped.").rule(Rule::PAUSE_3).after_restart();

pub const DELIVERY_MODE: A = A::choice(
    "deliveryMode",
    &["No-Delivery", "Persistent", "Non-Persistent"],
    "Replaces the producer's delivery mode. No-Delivery leaves it alone.",
)
.rule(Rule::PROD_1);
pub const PRIORITY: A =
    A::number("priority", -1, 9, "", "Replaces the producer's priority. -1 leaves it alone.").or(-1).rule(Rule::PROD_1);
pub const TIME_TO_LIVE: A =
    A::number("timeToLive", -1, LONG, "ms", "Replaces the producer's time-to-live. -1 leaves it alone; 0 is for ever.")
        .or(-1)
        .rule(Rule::PROD_1);
pub const TIME_TO_DELIVER: A =
    A::new("timeToDeliver", Type::Delay { min: -1 }, "Replaces the producer's time-to-deliver. -1 leaves it alone.")
        .or_text("-1")
        .rule(Rule::PROD_4);
pub const REDELIVERY_DELAY: A =
    A::number("redeliveryDelay", -1, LONG, "ms", "Replaces the consumer's redelivery delay. -1 leaves it alone.")
        .or(-1)
        .rule(Rule::RED_1);

pub const REDELIVERY_LIMIT: A = A::number(
    "redeliveryLimit",
    -1,
    INT,
    "times",
    "How often a failed message is delivered again. It replaces the producer's limit; -1 leaves that alone. A message keeps the limit that it arrived under.",
)
.or(-1)
.rule(Rule::RED_4);
pub const ERROR_DESTINATION: A = A::reference(
    "errorDestination",
    &[Kind::Queue, Kind::Topic, Kind::DistributedQueue, Kind::DistributedTopic],
    "Takes messages that run out of redeliveries or are redirected on expiry. Without one they are deleted. A message keeps the one that it arrived under.",
)
.rule(Rule::RED_5);
pub const EXPIRATION_POLICY: A = A::choice(
    "expirationPolicy",
    &["Discard", "Log", "Redirect"],
    "What happens to an expired message: dropped, dropped and logged, or moved to the error destination.",
)
.rule(Rule::EXP_1);
pub const EXPIRATION_LOGGING: A = A::text(
    "expirationLoggingPolicy",
    "What Log prints beside JMSMessageID: a comma list of headers, property names, %header% or %properties%.",
)
.rule(Rule::EXP_1);

pub const MESSAGE_LOGGING: A = A::flag(
    "messageLoggingEnabled",
    false,
    "Writes each message's arrival and end, and each consumer's, to the life-cycle log of its JMS server or SAF agent.",
)
.rule(Rule::LIFE_1);
pub const MESSAGE_LOGGING_FORMAT: A = A::text(
    "messageLoggingFormat",
    "What that log has beside JMSMessageID: a comma list of headers, property names, %header% or %properties%.",
)
.rule(Rule::LIFE_6);

pub const MESSAGES_HIGH: A =
    A::number("messagesHigh", -1, LONG, "messages", "Above this many messages, flow control arms.")
        .or(LONG)
        .rule(Rule::FLOW_1);
pub const MESSAGES_LOW: A =
    A::number("messagesLow", -1, LONG, "messages", "Below this many messages, flow control disarms.")
        .or(LONG)
        .rule(Rule::FLOW_1);
pub const BYTES_HIGH: A =
    A::number("bytesHigh", -1, LONG, "bytes", "Above this many bytes, flow control arms.").or(LONG).rule(Rule::FLOW_1);
pub const BYTES_LOW: A = A::number("bytesLow", -1, LONG, "bytes", "Below this many bytes, flow control disarms.")
    .or(LONG)
    .rule(Rule::FLOW_1);

pub const LOAD_BALANCING_POLICY: A = A::choice(
    "loadBalancingPolicy",
    &["Round-Robin", "Random"],
    "How one member is picked from those that are left after affinity and the other preferences.",
)
.rule(Rule::LB_1);
pub const UNIT_OF_ORDER_ROUTING: A = A::choice("unitOfOrderRouting", &["Hash", "PathService"],
    "Hash derives a unit's member from its name and the configured members. PathService balances its first message and remembers the choice.").rule(Rule::UOO_6).restart_in_weblogic();
pub const FORWARD_DELAY: A = A::number(
    "forwardDelay",
    -1,
    INT,
    "s",
    "How long a member with messages but no consumer waits before it hands them to members that have one. -1 is never.",
)
.or(-1)
.rule(Rule::LB_19);
pub const RESET_DELIVERY_COUNT: A =
    A::flag("resetDeliveryCountOnForward", true, "Messages that are handed on start counting their deliveries again.")
        .rule(Rule::LB_19);
pub const FORWARDING_POLICY: A = A::choice(
    "forwardingPolicy",
    &["Replicated", "Partitioned"],
    "Replicated copies each message to every member. Partitioned leaves it on the member that received it.",
)
.rule(Rule::DT_1);
const WEIGHTED: &str = "Makes it a weighted distributed destination (deprecated): these existing destinations are its members, and its own targeting and delivery settings are not used.";
pub const QUEUE_MEMBERS: A = A::new("members", Type::Weights(&[Kind::Queue]), WEIGHTED).rule(Rule::LB_3);
pub const TOPIC_MEMBERS: A = A::new("members", Type::Weights(&[Kind::Topic]), WEIGHTED).rule(Rule::LB_3);

const FROM_TEMPLATE: Section = Section::new("Template", &[&TEMPLATE]);
const FAILURE: Section = Section::bean(
    "Delivery failure",
    "deliveryFailureParams",
    &[&REDELIVERY_LIMIT, &ERROR_DESTINATION, &EXPIRATION_POLICY, &EXPIRATION_LOGGING],
);
const OVERRIDES: Section = Section::bean(
    "Overrides",
    "deliveryParamsOverrides",
    &[&DELIVERY_MODE, &PRIORITY, &TIME_TO_LIVE, &TIME_TO_DELIVER, &REDELIVERY_DELAY],
);
const LIMITS: Section = Section::new("Quota", &[&QUOTA, &MAXIMUM_MESSAGE_SIZE]);
const SUBSCRIPTIONS: Section = Section::bean("Subscriptions", "topicSubscriptionParams", &[&MESSAGES_LIMIT_OVERRIDE]);
const THRESHOLDS: Section =
    Section::bean("Thresholds", "thresholds", &[&MESSAGES_HIGH, &MESSAGES_LOW, &BYTES_HIGH, &BYTES_LOW]);
const ORDER: Section = Section::new(
    "Order and units",
    &[&DESTINATION_KEYS, &DEFAULT_UNIT_OF_ORDER, &UNIT_OF_WORK_POLICY, &INCOMPLETE_WORK_EXPIRATION],
);
pub(super) const LOGGING: Section =
    Section::bean("Logging", "messageLoggingParams", &[&MESSAGE_LOGGING, &MESSAGE_LOGGING_FORMAT]);
const SECURITY: Section = Section::new("Security", &[&ATTACH_SENDER]);
const PAUSED: Section =
    Section::new("Paused at startup", &[&PRODUCTION_PAUSED, &INSERTION_PAUSED, &CONSUMPTION_PAUSED]);

pub const TEMPLATES: &[Section] =
    &[FAILURE, OVERRIDES, LIMITS, SUBSCRIPTIONS, THRESHOLDS, ORDER, LOGGING, SECURITY, PAUSED];
pub const QUEUES: &[Section] =
    &[NAMING, TARGETING, FAILURE, OVERRIDES, LIMITS, THRESHOLDS, ORDER, FROM_TEMPLATE, LOGGING, SECURITY, PAUSED];
pub const TOPICS: &[Section] = &[
    NAMING,
    TARGETING,
    FAILURE,
    OVERRIDES,
    LIMITS,
    SUBSCRIPTIONS,
    THRESHOLDS,
    ORDER,
    FROM_TEMPLATE,
    LOGGING,
    SECURITY,
    PAUSED,
];
pub const DISTRIBUTED_QUEUES: &[Section] = &[
    Section::new(
        "Distribution",
        &[&LOAD_BALANCING_POLICY, &FORWARD_DELAY, &RESET_DELIVERY_COUNT, &UNIT_OF_ORDER_ROUTING],
    ),
    NAMING,
    TARGETING,
    FAILURE,
    OVERRIDES,
    LIMITS,
    THRESHOLDS,
    ORDER,
    FROM_TEMPLATE,
    LOGGING,
    SECURITY,
    PAUSED,
    Section::new("Weighted members", &[&QUEUE_MEMBERS]),
];
pub const DISTRIBUTED_TOPICS: &[Section] = &[
    Section::new("Distribution", &[&FORWARDING_POLICY, &LOAD_BALANCING_POLICY, &UNIT_OF_ORDER_ROUTING]),
    NAMING,
    TARGETING,
    FAILURE,
    OVERRIDES,
    LIMITS,
    SUBSCRIPTIONS,
    THRESHOLDS,
    ORDER,
    FROM_TEMPLATE,
    LOGGING,
    SECURITY,
    PAUSED,
    Section::new("Weighted members", &[&TOPIC_MEMBERS]),
];
