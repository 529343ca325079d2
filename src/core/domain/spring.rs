//! How a client uses Spring, as its attributes say (SPR-14).

use strum::EnumString;

use super::Attributes;
use super::catalog::{client, spring};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, EnumString)]
pub enum SendWith {
    #[default]
    Producer,
    JmsTemplate,
    CachingJmsTemplate,
    SingleConnectionJmsTemplate,
}

impl SendWith {
    pub fn of(attributes: &Attributes) -> Self {
        attributes.choice(&spring::SEND_WITH)
    }

    pub fn is_spring(self) -> bool {
        self != Self::Producer
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, EnumString)]
pub enum ReceiveWith {
    #[default]
    Listener,
    Receive,
    SpringContainer,
    SpringBootContainer,
    JmsTemplate,
}

impl ReceiveWith {
    pub fn of(attributes: &Attributes) -> Self {
        attributes.choice(&client::RECEIVE_WITH)
    }

    pub fn is_container(self) -> bool {
        matches!(self, Self::SpringContainer | Self::SpringBootContainer)
    }

    pub fn is_spring(self) -> bool {
        self.is_container() || self == Self::JmsTemplate
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, EnumString)]
pub enum AcknowledgeMode {
    #[default]
    Auto,
    Client,
    #[strum(serialize = "Dups-Ok")]
    DupsOk,
    Transacted,
}

impl AcknowledgeMode {
    /// SPR-11: Spring Boot has another default.
    pub fn of(attributes: &Attributes) -> Self {
        match ReceiveWith::of(attributes) {
            ReceiveWith::SpringBootContainer if !attributes.has(&client::ACKNOWLEDGE_MODE) => Self::Transacted,
            _ => attributes.choice(&client::ACKNOWLEDGE_MODE),
        }
    }

    pub fn is_automatic(self) -> bool {
        matches!(self, Self::Auto | Self::DupsOk)
    }
}

/// What outlives one poll (SPR-7). Each level keeps what those before it do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, EnumString)]
pub enum CacheLevel {
    None,
    Connection,
    Session,
    #[default]
    Consumer,
}

/// The threads of a container (SPR-8).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Concurrency {
    pub least: u32,
    pub most: u32,
}

impl Concurrency {
    pub const ONE: Self = Self { least: 1, most: 1 };

    /// As in Spring, a most below the least is raised to it.
    pub fn parse(text: &str) -> Option<Self> {
        let count =
            |text: &str| text.trim().parse().ok().filter(|&count| (1..=spring::MOST_THREADS as u32).contains(&count));
        let (least, most) = text.split_once('-').unwrap_or(("1", text));
        let (least, most) = count(least).zip(count(most))?;
        Some(Self { least, most: most.max(least) })
    }
}

/// A consumer that polls through Spring: a container, or a loop on a template's `receive`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Polling {
    /// It settles and closes everything before the work, and has no recovery of its own (SPR-3).
    pub is_template: bool,
    pub mode: AcknowledgeMode,
    pub cache_level: CacheLevel,
    pub concurrency: Concurrency,
    /// None waits for ever.
    pub timeout_ms: Option<u64>,
    pub recovery_ms: u64,
}

impl Polling {
    /// None for any other client.
    pub fn of(attributes: &Attributes) -> Option<Self> {
        let is_template = Some(ReceiveWith::of(attributes)).filter(|it| it.is_spring())? == ReceiveWith::JmsTemplate;
        let concurrency = attributes.text(&spring::CONCURRENCY).filter(|_| !is_template).and_then(Concurrency::parse);
        let has_timeout = !is_template || attributes.has(&spring::RECEIVE_TIMEOUT);
        Some(Self {
            is_template,
            mode: AcknowledgeMode::of(attributes),
            cache_level: if is_template { CacheLevel::None } else { attributes.choice(&spring::CACHE_LEVEL) },
            concurrency: concurrency.unwrap_or(Concurrency::ONE),
            timeout_ms: attributes.limit(&spring::RECEIVE_TIMEOUT).filter(|&ms| has_timeout && ms > 0),
            recovery_ms: attributes.amount(&spring::RECOVERY_INTERVAL),
        })
    }

    /// Whether a message whose work fails is gone (SPR-10).
    pub fn acknowledges_before_work(&self) -> bool {
        self.is_template || self.mode.is_automatic()
    }

    /// Whether each poll has a new consumer, which is balanced anew.
    pub fn roams(&self) -> bool {
        self.cache_level < CacheLevel::Consumer
    }
}
