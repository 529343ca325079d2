//! Attributes of store-and-forward: agents, remote contexts, error handlings and imported destinations.

use super::environment::{
    BYTES_HIGH, BYTES_LOW, BYTES_MAXIMUM, MESSAGES_HIGH, MESSAGES_LOW, MESSAGES_MAXIMUM, STORE, TARGET,
};
use super::module::TARGETING;
use super::{INT, LONG, MAX_TIME_MS};
use crate::domain::{Attribute as A, Kind, Preset, Section, Type};
use crate::rule::Rule;

pub const RETRY_DELAY_BASE: A =
    A::number("defaultRetryDelayBase", 1, LONG, "ms", "How long the agent waits after a first failed forward.")
        .or(20_000)
        .rule(Rule::SAF_4);
pub const RETRY_DELAY_MAXIMUM: A =
    A::number("defaultRetryDelayMaximum", 1, LONG, "ms", "The longest wait between attempts.")
        .or(180_000)
        .rule(Rule::SAF_4);
pub const RETRY_DELAY_MULTIPLIER: A = A {
    default: Preset::Number(1),
    ..A::new(
        "defaultRetryDelayMultiplier",
        Type::Decimal { min: 1.0, max: 1000.0 },
        "Each further wait is the one before, times this.",
    )
}
.rule(Rule::SAF_4);
pub const WINDOW_SIZE: A = A::number(
    "windowSize",
    1,
    INT,
    "messages",
    "How many messages travel together in one forward. Towards a distributed destination it is always 1.",
)
.or(10)
.rule(Rule::SAF_8);
pub const SERVICE_TYPE: A = A::choice("serviceType", &["Both", "Sending-only", "Receiving-only"],
    "JMS needs only a sending agent. One that is Receiving-only serves web services, and holds no imported destination.").rule(Rule::SAF_1).restart_in_weblogic();

pub const REMOTE_TARGET: A = A::reference(
    "remote",
    &[Kind::Cluster, Kind::Server],
    "The cluster or standalone server at the far end of the link. It stands for the login URL.",
)
.rule(Rule::SAF_1);
pub const LOGIN_URL: A = A::text("loginURL", "The URL of the far end, for export only.");
pub const LATENCY: A = A::number(
    "latencyMs",
    0,
    MAX_TIME_MS,
    "ms",
    "How long one forward takes. A link that is cut in that time fails mid-forward.",
)
.or(0)
.rule(Rule::SAF_3);

pub const ERROR_POLICY: A = A::choice(
    "policy",
    &["Discard", "Log", "Redirect", "Always-Forward"],
    "What happens to a message that expires before it is forwarded.",
)
.rule(Rule::SAF_5)
.restart_in_weblogic();
pub const ERROR_DESTINATION: A = A::reference(
    "safErrorDestination",
    &[Kind::SafQueue, Kind::SafTopic],
    "The imported destination that Redirect moves expired messages to.",
)
.rule(Rule::SAF_5)
.restart_in_weblogic();

pub const REMOTE_CONTEXT: A = A::reference(
    "safRemoteContext",
    &[Kind::SafRemoteContext],
    "The link over which these destinations are reached. Without one, their messages wait.",
)
.rule(Rule::SAF_1);
pub const JNDI_PREFIX: A =
    A::text("jndiPrefix", "Goes in front of the local JNDI name of each imported queue and topic.").rule(Rule::SAF_2);
pub const ERROR_HANDLING: A = A::reference(
    "safErrorHandling",
    &[Kind::SafErrorHandling],
    "What to do with expired messages. Unset, they are discarded.",
)
.rule(Rule::SAF_5)
.restart_in_weblogic();
pub const EXACTLY_ONCE_POLICY: A = A::choice("exactlyOnceLoadBalancingPolicy", &["Per-Member", "Per-JVM"],
    "Whether Exactly-Once messages are balanced over all members of a remote distributed destination, or over one on each server.").rule(Rule::SAF_6).restart_in_weblogic();

pub const IMPORTED_DESTINATIONS: A = A::reference(
    "importedDestinations",
    &[Kind::SafImportedDestinations],
    "The group that gives it its link, prefix and agents.",
)
.rule(Rule::SAF_1)
.required();
pub const REMOTE_JNDI_NAME: A =
    A::new("remoteJNDIName", Type::DestinationName, "The destination's JNDI name at the far end.")
        .rule(Rule::SAF_1)
        .required();
pub const LOCAL_JNDI_NAME: A =
    A::text("localJNDIName", "The name that local producers look up, after the prefix. Unset, it is the remote name.")
        .rule(Rule::SAF_2);
const QUALITIES: &[&str] = &["Exactly-Once", "At-Least-Once", "At-Most-Once"];
pub const PERSISTENT_QOS: A = A::choice("persistentQos", QUALITIES, "For persistent messages: whether a link failure may duplicate one (At-Least-Once), lose one (At-Most-Once), or neither.").rule(Rule::SAF_3);
pub const NON_PERSISTENT_QOS: A =
    A::choice("nonPersistentQos", QUALITIES, "The same for non-persistent messages, which a crash loses at any level.")
        .or_text("At-Least-Once")
        .rule(Rule::SAF_3);

pub const USE_TIME_TO_LIVE_DEFAULT: A = A::flag("useSAFTimeToLiveDefault", false,
    "Replaces the producer's time-to-live with timeToLiveDefault. An imported queue or topic that leaves it unset follows its group.").rule(Rule::SAF_9);
pub const TIME_TO_LIVE_DEFAULT: A = A::number("timeToLiveDefault", -1, LONG, "ms",
    "Counts only with useSAFTimeToLiveDefault. 0 is for ever; -1 leaves the producer's alone. An imported queue or topic that leaves it unset follows its group.").or(3_600_000).rule(Rule::SAF_9);
pub const UNIT_OF_ORDER_ROUTING: A = A::choice("unitOfOrderRouting", &["Hash", "PathService"],
    "How a unit-of-order finds its SAF agent: by its name and the configured agents, or by balancing its first message. An imported queue or topic that leaves it unset follows its group.").rule(Rule::SAF_10).restart_in_weblogic();

const DELIVERY: Section =
    Section::new("Time-to-live and order", &[&USE_TIME_TO_LIVE_DEFAULT, &TIME_TO_LIVE_DEFAULT, &UNIT_OF_ORDER_ROUTING]);

pub const AGENTS: &[Section] = &[
    Section::new("General", &[&TARGET, &STORE, &SERVICE_TYPE]),
    Section::new("Forwarding", &[&RETRY_DELAY_BASE, &RETRY_DELAY_MULTIPLIER, &RETRY_DELAY_MAXIMUM, &WINDOW_SIZE]),
    Section::new("Quotas", &[&MESSAGES_MAXIMUM, &BYTES_MAXIMUM]),
    Section::new("Thresholds", &[&MESSAGES_HIGH, &MESSAGES_LOW, &BYTES_HIGH, &BYTES_LOW]),
    super::environment::PAGING,
];
pub const REMOTE_CONTEXTS: &[Section] =
    &[Section::new("General", &[&REMOTE_TARGET, &LATENCY]), Section::bean("Login", "SAFLoginContext", &[&LOGIN_URL])];
pub const ERROR_HANDLINGS: &[Section] = &[Section::new("General", &[&ERROR_POLICY, &ERROR_DESTINATION])];
pub const GROUPS: &[Section] = &[
    Section::new("General", &[&REMOTE_CONTEXT, &JNDI_PREFIX, &ERROR_HANDLING, &EXACTLY_ONCE_POLICY]),
    TARGETING,
    DELIVERY,
    super::destination::LOGGING,
];
pub const DESTINATIONS: &[Section] = &[
    Section::new("General", &[&IMPORTED_DESTINATIONS, &REMOTE_JNDI_NAME, &LOCAL_JNDI_NAME]),
    Section::new("Quality of service", &[&PERSISTENT_QOS, &NON_PERSISTENT_QOS, &ERROR_HANDLING]),
    DELIVERY,
    super::destination::LOGGING,
];
