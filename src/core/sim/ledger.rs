//! The ledger's figures and their parts. The report, the page's ledger and a comparison's header all read these.

use indexmap::IndexMap;

use super::clients::Clients;
use crate::engine::{AppId, Engine, Holder, Holding, Ledger};
use crate::rule::Rule;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Figure {
    Sent,
    Failed,
    Recovered,
    Copies,
    Waiting,
    InFlight,
    Stranded,
    Consumed,
    Expired,
    Discarded,
    RolledBack,
    Assembled,
    Lost,
    MovedToError,
    Repeated,
}

/// A share of a figure. A figure's parts add up to it.
#[derive(Clone, Debug, PartialEq)]
pub struct FigurePart {
    pub words: String,
    /// Or "".
    pub rule: Rule,
    pub count: u64,
}

/// A run's figures at one moment.
pub struct Figures<'a> {
    engine: &'a Engine,
    clients: &'a Clients,
    ledger: Ledger,
}

impl Figure {
    /// With their keys in the report.
    pub const ALL: [(Self, &'static str); 15] = [
        (Self::Sent, "sent"),
        (Self::Failed, "failed"),
        (Self::Recovered, "recovered"),
        (Self::Copies, "copies"),
        (Self::Waiting, "waiting"),
        (Self::InFlight, "inFlight"),
        (Self::Stranded, "stranded"),
        (Self::Consumed, "consumed"),
        (Self::Expired, "expired"),
        (Self::Discarded, "discarded"),
        (Self::RolledBack, "rolledBack"),
        (Self::Assembled, "assembled"),
        (Self::Lost, "lost"),
        (Self::MovedToError, "movedToError"),
        (Self::Repeated, "repeated"),
    ];
}

impl<'a> Figures<'a> {
    pub(super) fn of(engine: &'a Engine, clients: &'a Clients) -> Self {
        Self { engine, clients, ledger: engine.ledger() }
    }

    pub fn count(&self, figure: Figure) -> u64 {
        let ledger = &self.ledger;
        match figure {
            Figure::Sent => ledger.sent,
            Figure::Failed => self.clients.failed_sends().map(|(_, count)| count).sum(),
            Figure::Recovered => ledger.recovered,
            Figure::Copies => ledger.copies,
            Figure::Waiting => ledger.waiting,
            Figure::InFlight => ledger.in_flight,
            Figure::Stranded => ledger.stranded,
            Figure::Consumed => ledger.consumed,
            Figure::Expired => ledger.expired,
            Figure::Discarded => ledger.discarded,
            Figure::RolledBack => ledger.rolled_back,
            Figure::Assembled => ledger.assembled,
            Figure::Lost => ledger.lost_total(),
            Figure::MovedToError => ledger.moved_to_error,
            Figure::Repeated => ledger.repeated.values().sum(),
        }
    }

    /// Empty for a figure that is not broken down.
    pub fn parts(&self, figure: Figure) -> Vec<FigurePart> {
        let Self { engine, clients, ledger } = self;
        let client_name = |app| clients.name(app).cloned().unwrap_or_default();
        let mut parts = IndexMap::<_, u64>::new();
        let mut add = |words: String, rule: Rule, count: u64| {
            if count > 0 {
                *parts.entry((words, rule)).or_default() += count;
            }
        };
        // What the parts that have a name leave over.
        let mut rest = None;
        match figure {
            Figure::Failed => {
                clients.failed_sends().for_each(|(name, count)| add(format!("by {name}"), Rule::None, count))
            }
            Figure::Waiting => {
                engine.holdings().for_each(|holding| add(self.place(holding), Rule::None, holding.waiting))
            }
            Figure::Stranded => {
                engine.holdings().for_each(|holding| add(self.place(holding), Rule::HA_1, holding.stranded))
            }
            Figure::InFlight => {
                for attached in engine.attachments() {
                    let name = client_name(attached.app);
                    add(format!("in the pipeline of {name}"), Rule::FLOW_5, attached.pipeline);
                    add(format!("not yet acknowledged by {name}"), Rule::None, attached.unacknowledged);
                }
                for holding in engine.holdings().filter(|holding| holding.backlog_key.holder == Holder::Staged) {
                    let name = &engine.topology().members[holding.member].name;
                    add(format!("sent to {name}, and not yet committed"), Rule::TX_1, holding.in_flight);
                }
                rest = Some("received by a prepared transaction, or by a consumer that has closed");
            }
            Figure::Consumed => {
                for app in (0..clients.count() as u32).map(AppId) {
                    add(format!("by {}", client_name(app)), Rule::None, engine.acknowledged_by(app));
                }
                rest = Some("by prepared transactions");
            }
            Figure::Lost => {
                ledger.lost.iter().for_each(|(loss, &count)| add(loss.reason().0.into(), loss.reason().1, count))
            }
            Figure::Repeated => {
                ledger.repeated.iter().for_each(|(why, &count)| add(why.reason().0.into(), why.reason().1, count))
            }
            Figure::Sent
            | Figure::Recovered
            | Figure::Copies
            | Figure::Expired
            | Figure::Discarded
            | Figure::RolledBack
            | Figure::Assembled
            | Figure::MovedToError => {}
        }
        let left = self.count(figure).saturating_sub(parts.values().sum());
        parts.extend(rest.filter(|_| left > 0).map(|words| ((words.to_owned(), Rule::None), left)));
        parts.into_iter().map(|((words, rule), count)| FigurePart { words, rule, count }).collect()
    }

    fn place(&self, Holding { member, backlog_key, .. }: Holding) -> String {
        let member = &self.engine.topology().members[member].name;
        match &backlog_key.holder {
            Holder::Queue => member.to_string(),
            holder @ Holder::Durable { .. } => {
                format!("{member}, for subscription {}", holder.name().unwrap_or_default())
            }
            Holder::NonDurable { .. } => format!("{member}, for non-durable subscriptions"),
            Holder::Forwarder { .. } => format!("{member}, to be copied to other members"),
            Holder::Staged => format!("{member}, in unfinished transactions or units-of-work"),
        }
    }
}
