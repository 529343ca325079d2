//! What a second consumer on a subscription gets in each edition of JMS (the DIALECT table).

use strum::{EnumString, IntoStaticStr, VariantNames};

/// Named as a scenario file spells them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, EnumString, IntoStaticStr, VariantNames)]
pub enum Dialect {
    #[default]
    #[strum(serialize = "2.0")]
    Final,
    #[strum(serialize = "1.1")]
    Jms11,
    #[strum(serialize = "2.0-draft")]
    Draft,
    #[strum(serialize = "2.0-alt-a")]
    AltA,
    /// Inferred: the available text breaks off (DIALECT-3).
    #[strum(serialize = "2.0-alt-b")]
    AltB,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, IntoStaticStr)]
#[strum(prefix = "create")]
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
    pub const NAMES: &[&str] = Self::VARIANTS;

    pub fn named(name: &str) -> Option<Self> {
        name.parse().ok()
    }

    pub fn name(self) -> &'static str {
        self.into()
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::Final => "JMS 2.0",
            Self::Jms11 => "JMS 1.1",
            Self::Draft => "JMS 2.0 draft",
            Self::AltA => "JMS 2.0 alternative A",
            Self::AltB => "JMS 2.0 alternative B (inferred)",
        }
    }

    pub fn second_consumer(self, method: Method) -> SecondConsumer {
        use SecondConsumer::{Absent, Joins, OwnCopy, Refused};
        match (method, self) {
            (Method::Consumer, _) => OwnCopy,
            (Method::DurableSubscriber, Self::Draft) => Joins,
            (Method::DurableSubscriber, Self::Final | Self::Jms11 | Self::AltA | Self::AltB) => Refused,
            (_, Self::Jms11) | (Method::SharedDurableConsumer, Self::Draft | Self::AltA) => Absent,
            (Method::DurableConsumer, Self::AltB | Self::Final) => Refused,
            (Method::DurableConsumer, Self::Draft | Self::AltA)
            | (Method::SharedDurableConsumer, Self::AltB | Self::Final)
            | (Method::SharedConsumer, Self::Final | Self::Draft | Self::AltA | Self::AltB) => Joins,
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
        self.into()
    }

    pub fn is_durable(self) -> bool {
        !matches!(self, Self::Consumer | Self::SharedConsumer)
    }
}
