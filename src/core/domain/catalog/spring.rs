//! Attributes of producers and consumers that are written with Spring.

use super::{INT, MAX_TIME_MS};
use crate::domain::{Attribute as A, Section};
use crate::rule::Rule;

pub const MOST_THREADS: i64 = 1000;

pub const SEND_WITH: A = A::choice("sendWith", &["Producer", "JmsTemplate", "CachingJmsTemplate", "SingleConnectionJmsTemplate"],
    "A producer keeps its connection. Spring's JmsTemplate opens one for each send, unless a CachingConnectionFactory or a SingleConnectionFactory shares one.").rule(Rule::SPR_1);
pub const EXPLICIT_QOS: A = A::flag("explicitQosEnabled", false,
    "Off, a template ignores its delivery mode, priority and time-to-live. On, it gives all three with each send, so the factory's defaults never apply.").rule(Rule::SPR_2);
pub const SESSION_TRANSACTED: A =
    A::flag("sessionTransacted", false, "The template commits after each send.").rule(Rule::SPR_1);
pub const SENDER_THREADS: A = A::number(
    "senderThreads",
    1,
    MOST_THREADS,
    "threads",
    "How many threads share the template. While one waits in a send, another makes the next.",
)
.or(1)
.rule(Rule::SPR_4);
pub const SESSION_CACHE_SIZE: A = A::number(
    "sessionCacheSize",
    1,
    INT,
    "sessions",
    "How many sessions a CachingConnectionFactory keeps. Further ones are opened for one send and closed again.",
)
.or(1)
.rule(Rule::SPR_4);

pub const CACHE_LEVEL: A = A::choice(
    "cacheLevel",
    &["Consumer", "Session", "Connection", "None"],
    "What a container keeps from one poll to the next. Below Consumer, each poll is balanced anew.",
)
.rule(Rule::SPR_7);
pub const CONCURRENCY: A = A::text(
    "concurrency",
    "The least and the most threads of a container, such as 3-10. One number is the most: 10 means 1-10.",
)
.or_text("1")
.rule(Rule::SPR_8);
pub const RECEIVE_TIMEOUT: A = A::number(
    "receiveTimeoutMs",
    0,
    MAX_TIME_MS,
    "ms",
    "How long one poll waits for a message. 0 is for ever, which is a JmsTemplate's default.",
)
.or(1000)
.rule(Rule::SPR_6);
pub const RECOVERY_INTERVAL: A =
    A::number("recoveryIntervalMs", 1, MAX_TIME_MS, "ms", "How long it waits between attempts to connect again.")
        .or(5000)
        .rule(Rule::SPR_12);

pub const TEMPLATE: Section =
    Section::new("Spring", &[&SEND_WITH, &EXPLICIT_QOS, &SESSION_TRANSACTED, &SENDER_THREADS, &SESSION_CACHE_SIZE]);
pub const CONTAINER: Section = Section::new(
    "Receiving and Spring",
    &[&super::client::RECEIVE_WITH, &CONCURRENCY, &CACHE_LEVEL, &RECEIVE_TIMEOUT, &RECOVERY_INTERVAL],
);
