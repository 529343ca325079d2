//! The questions about members and clients.

use std::collections::BTreeMap;

use super::application::{batching, undeployed_client};
use super::bridge::{bridges_from, why_bridge};
use super::decision::{filters, knows};
use super::hindrance::{in_words, unread};
use super::load::{falling_behind, saturation, slowdowns};
use super::outage::suspension;
use super::sharing::{Supply, why_shared};
use super::{Answer, Reason, Recent, Setting, messages, spring};
use crate::domain::catalog::{client, spring::RECOVERY_INTERVAL};
use crate::domain::{DistributedId, Kind, MemberId};
use crate::engine::{AppId, Hindrance, NoRoom};
use crate::rule::Rule;
use crate::sim::{ClientStatus, ClientView, Simulation};

const UNREAD: &str = "Why do messages wait here?";

/// Why messages wait on a member: for want of a consumer, or of a consumer's time.
pub(super) fn held_up(run: &Simulation, member: MemberId) -> Vec<Reason> {
    let mut reasons = falling_behind(run, member).unwrap_or_else(|| unread(run, member));
    if !reasons.is_empty() {
        reasons.extend(bridges_from(run, member));
    }
    reasons
}

/// Answers for one moment of a run. It keeps what several answers share, so that asking about every member and client
/// costs no more than the size of the run.
pub struct Explainer<'a> {
    run: &'a Simulation,
    recent: &'a Recent,
    supply: Supply<'a>,
    empty_members: BTreeMap<MemberId, EmptyMember>,
}

/// What all consumers are told that find nothing on a member.
struct EmptyMember {
    supply: Answer,
    /// Of the subscription that each consumes from.
    selectors: BTreeMap<AppId, Option<String>>,
}

impl<'a> Explainer<'a> {
    pub fn new(run: &'a Simulation, recent: &'a Recent) -> Self {
        Self { run, recent, supply: Supply::new(run, recent), empty_members: BTreeMap::new() }
    }

    /// Why messages wait on a member that has no consumer for them, and then how it is supplied.
    pub fn why_member(&mut self, id: MemberId) -> Answer {
        let (unread, supply) = (held_up(self.run, id), self.supply.of(id, false));
        if unread.is_empty() { supply } else { Answer::new(UNREAD, true, unread.into_iter().chain(supply.reasons)) }
    }

    /// The same for all members of a distributed destination. None while there is nothing to tell.
    pub fn why_members(&self, members: &[MemberId]) -> Option<Answer> {
        let family = self.run.engine().topology().members[*members.first()?].distributed;
        let shared = self.why_shared(&|id, _| Some(id) == family);
        let first_reasons = |&member: &MemberId| match falling_behind(self.run, member) {
            Some(reasons) => reasons.into_iter().take(2),
            None => unread(self.run, member).into_iter().take(1),
        };
        let unread: Vec<_> = members.iter().flat_map(first_reasons).collect();
        if unread.is_empty() {
            return shared;
        }
        let question = shared.as_ref().filter(|shared| shared.is_hindered).map_or(UNREAD, |skew| skew.question);
        let shares = shared.into_iter().flat_map(|shared| shared.reasons);
        Some(Answer::new(question, true, unread.into_iter().chain(shares)))
    }

    /// Where the sends go that `wanted` picks by destination and client. None before the first.
    pub fn why_shared(&self, wanted: &dyn Fn(DistributedId, Option<AppId>) -> bool) -> Option<Answer> {
        why_shared(self.run, self.recent, wanted)
    }

    /// Why a member got nothing in the whole run, with each sender's last decision, however old.
    pub(super) fn why_unused(&mut self, id: MemberId) -> Answer {
        self.supply.of(id, true)
    }

    /// "Why is it idle?", or what it is doing.
    pub fn why_idle(&mut self, client: &ClientView) -> Answer {
        let (run, app) = (self.run, client.app);
        if let Some(answer) = why_bridge(run, app) {
            return answer;
        }
        let mut consumers = run.engine().hindrances_of_consumers(app);
        if let Some(reason) = activity(run, app, &consumers) {
            return Answer::new(
                "What is it doing?",
                false,
                [reason]
                    .into_iter()
                    .chain(batching(run, app))
                    .chain(suspension(run, app))
                    .chain(slowdowns(run, client))
                    .chain(saturation(run, app)),
            );
        }
        let mut reasons = Vec::from_iter(absence(run, client, consumers.is_empty()));
        reasons.extend(suspension(run, app));
        let mut is_hindered = !reasons.is_empty();
        // The listeners of a bean's pool mostly fare alike.
        consumers.dedup();
        for (member, found) in consumers {
            let Some(member) = member else {
                is_hindered = true;
                reasons.push(Reason::new("Its connection has lost its server, and waits for another.", Rule::HA_10));
                continue;
            };
            reasons.extend(found.iter().map(|hindrance| in_words(run, member, hindrance.clone())));
            if found[..] == [Hindrance::Empty] {
                let EmptyMember { supply, selectors } = self.empty_member(member);
                is_hindered |= supply.is_hindered;
                if let Some(Some(selector)) = selectors.get(&app) {
                    let reason =
                        Reason::new(format!("Its subscription takes only what matches {selector}."), Rule::SEL_1);
                    reasons.push(reason.by(Setting::of_client(run, app, &client::SELECTOR)));
                }
                reasons.extend(supply.reasons.iter().filter(|_| supply.is_hindered).cloned());
                continue;
            }
            is_hindered = true;
            if let Some(placing) = self.recent.placings.get(&app)
                && placing.chosen == Some(member)
                && knows(run, placing)
                && found.iter().any(|hindrance| matches!(hindrance, Hindrance::Elsewhere(..)))
            {
                let once = || Reason::new("It was given its member once, when it was created.", Rule::LB_4);
                reasons.push(spring::placing(run, app).unwrap_or_else(once));
                reasons.extend(filters(run, placing, Some(app), |_| true));
            }
        }
        Answer::new("Why is it idle?", is_hindered, reasons)
    }

    fn empty_member(&mut self, id: MemberId) -> &EmptyMember {
        self.empty_members.entry(id).or_insert_with(|| {
            let mut selectors = BTreeMap::new();
            for backlog in self.run.engine().member_view(id).backlogs {
                for app in backlog.consumers {
                    selectors.entry(app).or_insert_with(|| backlog.selector.clone());
                }
            }
            EmptyMember { supply: self.supply.of(id, false), selectors }
        })
    }
}

/// What a client's listeners are working on, if any is.
fn activity(run: &Simulation, app: AppId, consumers: &[(Option<MemberId>, Vec<Hindrance>)]) -> Option<Reason> {
    let all = consumers.iter().flat_map(|(member, found)| found.iter().map(move |hindrance| (*member, hindrance)));
    let mut working = all.filter(|(_, hindrance)| matches!(hindrance, Hindrance::Working(_)));
    let Some((member, first)) = working.next() else {
        // To the broker, a loop on receive() that is at work only seems not to ask.
        let is_away =
            |found: &[Hindrance]| matches!(found, [Hindrance::NoRoom(_, NoRoom::NotAsking) | Hindrance::Unread(_)]);
        let busy = Some(run.busy_threads(app)).filter(|&busy| {
            busy > 0 && (run.spring_client(app).is_some() || consumers.iter().any(|(_, found)| is_away(found)))
        })?;
        let text = format!("It is working on {}, and calls receive() again when it is free.", messages(busy));
        return Some(Reason::new(text, Rule::LOAD_8).by(Setting::of_client(run, app, &client::WORK)));
    };
    Some(match (member?, working.count()) {
        (member, 0) => in_words(run, member, first.clone()).by(Setting::of_client(run, app, &client::WORK)),
        (_, others) => Reason::new(format!("{} of its listeners are at work.", others + 1), Rule::None),
    })
}

/// Why a client has no consumer at all.
fn absence(run: &Simulation, client: &ClientView, has_none: bool) -> Option<Reason> {
    let failure = |outlook: &str| match &client.last_error {
        Some(error) => Reason::new(format!("It has no consumer, and {outlook}. {}", error.message), error.rule),
        None => Reason::new(format!("It has no consumer, and {outlook}."), Rule::None),
    };
    has_none.then(|| match client.status {
        ClientStatus::NotStarted => {
            let resource = run.client_key(client.app).and_then(|key| run.model().get(&key));
            let starts = resource.is_some_and(|resource| resource.attributes.flag(&client::AUTO_START));
            let attribute = if starts { &client::START } else { &client::AUTO_START };
            Reason::new("It has not started yet.", Rule::None).by(Setting::of_client(run, client.app, attribute))
        }
        ClientStatus::Stopped | ClientStatus::Finished => Reason::new("It has been stopped.", Rule::None),
        ClientStatus::Undeployed => undeployed_client(run, client.app),
        ClientStatus::Connecting => Reason::new("It connects as soon as the run goes on.", Rule::None),
        ClientStatus::Retrying if client.kind == Kind::Mdb => failure("tries again at its polling interval")
            .by(Setting::of_client(run, client.app, &client::POLLING_INTERVAL)),
        ClientStatus::Retrying if run.spring_client(client.app).is_some() => {
            failure("tries again at its recovery interval").by(Setting::of_client(run, client.app, &RECOVERY_INTERVAL))
        }
        ClientStatus::Retrying => failure("tries again each second"),
        ClientStatus::Failed => failure("has given up"),
        _ if client.kind == Kind::Mdb => failure("waits for a member to run where it can reach it"),
        _ => Reason::new("It has no consumer open.", Rule::None),
    })
}
