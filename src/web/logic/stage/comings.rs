//! The connections of a Spring client as the stage shows them: which ways it has taken, and which is open now.

use jms_sandbox_core::domain::spring::{Polling, SendWith};
use jms_sandbox_core::domain::{Attributes, ServerId};
use jms_sandbox_core::sim::SpringView;

/// A template's connection lasts no time at all. It is drawn for as long as its message takes to leave.
const SHOWN_OPEN_MS: u64 = 400;

#[derive(Debug, PartialEq)]
pub struct Comings {
    /// The servers that it connects to now and then. Empty for a client that stays where it is.
    pub servers: Vec<ServerId>,
    /// Whether the connection of its last send is to be drawn as closed.
    pub has_closed: bool,
}

impl Comings {
    pub fn of(values: &Attributes, view: &SpringView, now_ms: u64) -> Self {
        let connects_for_each_send = SendWith::of(values) == SendWith::JmsTemplate;
        let roams = connects_for_each_send || Polling::of(values).is_some_and(|polling| polling.roams());
        Self {
            servers: if roams { view.servers.clone() } else { Vec::new() },
            has_closed: connects_for_each_send
                && view.latest.is_some_and(|(.., at_ms)| now_ms >= at_ms + SHOWN_OPEN_MS),
        }
    }
}

#[cfg(test)]
mod tests {
    use jms_sandbox_core::domain::catalog::spring::SEND_WITH;
    use jms_sandbox_core::domain::{Address, Id, MemberId};

    use super::*;

    #[test]
    fn spr_01_a_plain_templates_line_closes_after_each_send_and_a_caching_ones_stays() {
        let (server, address) = (ServerId::from_index(0), Address::Member(MemberId::from_index(0)));
        let view = SpringView { servers: vec![server], latest: Some((address, server, 1000)), ..SpringView::default() };
        let at = |style: &str, now_ms| Comings::of(&Attributes::default().with(&SEND_WITH, style), &view, now_ms);
        assert_eq!([1000, 1399, 1400].map(|now_ms| at("JmsTemplate", now_ms).has_closed), [false, false, true]);
        assert_eq!(at("JmsTemplate", 9000).servers, [server]);
        assert_eq!(at("CachingJmsTemplate", 9000), Comings { servers: Vec::new(), has_closed: false });
    }
}
