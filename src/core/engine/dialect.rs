//! What a second consumer on a subscription gets in each edition of JMS (the DIALECT table).

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Dialect {
    #[default]
    Final,
    Jms11,
    Draft,
    AltA,
    /// Inferred: the available text breaks off (DIALECT-3).
    AltB,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Method {
    #[default]
    Consumer,
    DurableSubscriber,
    DurableConsumer,
    SharedConsumer,
    SharedDurableConsumer,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SecondConsumer {
    OwnCopy,
    Joins,
    Refused,
    /// The dialect has no such method.
    Absent,
}

impl Dialect {
    pub const ALL: [Self; 5] = [Self::Final, Self::Jms11, Self::Draft, Self::AltA, Self::AltB];
    /// As a scenario file spells them.
    pub const NAMES: &[&str] = &["2.0", "1.1", "2.0-draft", "2.0-alt-a", "2.0-alt-b"];

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|dialect| name == dialect.name())
    }

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }

    pub fn label(self) -> &'static str {
        ["JMS 2.0", "JMS 1.1", "JMS 2.0 draft", "JMS 2.0 alternative A", "JMS 2.0 alternative B (inferred)"]
            [self as usize]
    }

    pub fn second_consumer(self, method: Method) -> SecondConsumer {
        use SecondConsumer::{Absent, Joins, OwnCopy, Refused};
        match (method, self) {
            (Method::Consumer, _) => OwnCopy,
            (Method::DurableSubscriber, Self::Draft) => Joins,
            (Method::DurableSubscriber, _) => Refused,
            (_, Self::Jms11) | (Method::SharedDurableConsumer, Self::Draft | Self::AltA) => Absent,
            (Method::DurableConsumer, Self::AltB | Self::Final) => Refused,
            _ => Joins,
        }
    }
}

impl Method {
    pub const ALL: [Self; 5] = [
        Self::Consumer,
        Self::DurableSubscriber,
        Self::DurableConsumer,
        Self::SharedConsumer,
        Self::SharedDurableConsumer,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Consumer => "createConsumer",
            Self::DurableSubscriber => "createDurableSubscriber",
            Self::DurableConsumer => "createDurableConsumer",
            Self::SharedConsumer => "createSharedConsumer",
            Self::SharedDurableConsumer => "createSharedDurableConsumer",
        }
    }

    pub fn is_durable(self) -> bool {
        !matches!(self, Self::Consumer | Self::SharedConsumer)
    }
}
