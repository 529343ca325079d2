//! The ledger's figures and their parts. The report, the page's ledger and a comparison's header all read these.

use indexmap::IndexMap;

use super::Simulation;
use crate::engine::{AppId, Holder, Holding, Interest, Ledger, Loss, Unfinished};
use crate::rule::Rule;
use crate::scenario::Command;

const MOST_TRIAL_STEPS: u64 = 100_000;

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
pub struct Part {
    pub words: String,
    /// Or "".
    pub rule: Rule,
    pub count: u64,
}

/// A run's figures at one moment.
pub struct Figures<'a> {
    run: &'a Simulation,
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

impl Figures<'_> {
    pub fn count(&self, figure: Figure) -> u64 {
        let ledger = &self.ledger;
        match figure {
            Figure::Sent => ledger.sent,
            Figure::Failed => self.run.clients.iter().map(|client| client.failed_sends()).sum(),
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
    pub fn parts(&self, figure: Figure) -> Vec<Part> {
        let (run, engine, ledger) = (self.run, self.run.engine(), &self.ledger);
        let mut parts = IndexMap::<_, u64>::new();
        let mut add = |words: String, rule: Rule, count: u64| {
            if count > 0 {
                *parts.entry((words, rule)).or_default() += count;
            }
        };
        // What the parts that have a name leave over.
        let mut rest = None;
        match figure {
            Figure::Failed => run
                .clients
                .iter()
                .for_each(|client| add(format!("by {}", client.common.name), Rule::None, client.failed_sends())),
            Figure::Waiting => {
                engine.holdings().for_each(|holding| add(self.place(holding), Rule::None, holding.waiting))
            }
            Figure::Stranded => {
                engine.holdings().for_each(|holding| add(self.place(holding), Rule::HA_1, holding.stranded))
            }
            Figure::InFlight => {
                for attached in engine.attachments() {
                    let name = run.client_name(attached.app);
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
                for app in (0..run.client_count() as u32).map(AppId) {
                    add(format!("by {}", run.client_name(app)), Rule::None, engine.acknowledged_by(app));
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
        parts.into_iter().map(|((words, rule), count)| Part { words, rule, count }).collect()
    }

    fn place(&self, Holding { member, backlog_key, .. }: Holding) -> String {
        let member = &self.run.engine().topology().members[member].name;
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

impl Simulation {
    pub fn figures(&self) -> Figures<'_> {
        Figures { run: self, ledger: self.engine().ledger() }
    }

    /// LAT-2.
    pub fn unfinished(&self) -> Unfinished {
        let (held, queued) = (self.engine().unfinished(), self.clients.iter().map(|client| client.queued_sends()));
        Unfinished { count: held.count + queued.sum::<u64>(), ..held }
    }

    /// Sends that were asked of a producer beside its schedule, and that it has yet to make.
    pub fn queued_sends(&self, app: AppId) -> u64 {
        self.clients.get(app.0 as usize).map_or(0, |client| client.queued_sends())
    }

    /// What the ledger would count as lost because of these commands, found by trying them on a clone.
    pub fn losses_from(&self, commands: &[Command]) -> Vec<(Loss, u64)> {
        let [without, with] = [&[][..], commands].map(|commands| {
            let mut trial = self.clone();
            trial.world.engine.set_interest(Interest::default());
            // What a refused command would have done does not happen.
            commands.iter().try_for_each(|command| trial.apply(command)).ok();
            // A replicated topic finds out only when its copies have crossed the network.
            if let delay_ms @ 1.. = trial.engine().topology().network_delay_ms {
                trial.advance(trial.now_ms() + delay_ms, MOST_TRIAL_STEPS);
            }
            trial.engine().ledger().lost
        });
        let more =
            with.into_iter().map(|(loss, count)| (loss, count.saturating_sub(*without.get(&loss).unwrap_or(&0))));
        more.filter(|&(_, count)| count > 0).collect()
    }
}
