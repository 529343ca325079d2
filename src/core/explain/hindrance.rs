//! What holds a message or a consumer up, in words.

use super::application::left_behind;
use super::outage::suspension;
use super::{Reason, Setting, messages, seconds};
use crate::domain::catalog::{client, destination, factory, failure, saf};
use crate::domain::{MemberId, Operation};
use crate::engine::{AppId, BacklogView, DropReason, Hindrance, MessageState, NoRoom};
use crate::rule::Rule;
use crate::sim::Simulation;

/// What waits on a member with nobody to take it.
pub(super) fn unread(run: &Simulation, member: MemberId) -> Vec<Reason> {
    let (engine, spec) = (run.engine(), &run.engine().topology().members[member]);
    let (view, name) = (engine.member_view(member), &spec.name);
    let held = view.statistics.current.messages + view.statistics.pending.messages;
    if !view.running || spec.imported.is_some() {
        return Vec::new();
    } else if view.paused[Operation::Consumption as usize] && held > 0 {
        return vec![Reason::new(
            format!("{name} holds {}, and its consumption is paused.", messages(held)),
            Rule::PAUSE_3,
        )];
    }
    let suspended = engine.consumers_of(member).into_iter().filter(|_| view.statistics.current.messages > 0);
    let suspended: Vec<_> =
        suspended.filter(|&app| is_suspended_on(run, app, member)).flat_map(|app| suspension(run, app)).collect();
    if !suspended.is_empty() {
        return suspended;
    }
    if spec.is_topic {
        let idle = view
            .backlogs
            .iter()
            .filter(|backlog| backlog.forwards_to.is_none() && backlog.consumers.is_empty() && backlog.waiting > 0);
        let reason = |backlog: &BacklogView| {
            let (subscription, held) =
                (backlog.backlog_key.holder.name().unwrap_or_default(), messages(backlog.waiting));
            Reason::new(format!("Subscription {subscription} on {name} holds {held} and has no consumer."), Rule::SUB_4)
        };
        return idle.flat_map(|it| [reason(it)].into_iter().chain(left_behind(run, &it.backlog_key.holder))).collect();
    }
    if held == 0 || view.statistics.consumers > 0 {
        return Vec::new();
    }
    let mut reasons = vec![Reason::new(format!("{name} holds {} and has no consumer.", messages(held)), Rule::None)];
    if let Hindrance::NoConsumer { peer: Some(peer), forward_ms } = engine.lack_of_consumer(member) {
        let those = match engine.member_statistics(peer).consumers {
            1 => "one, which takes".to_owned(),
            count => format!("{count}, which take"),
        };
        let (readers, peer) = (engine.consumers_of(peer), &engine.topology().members[peer].name);
        let outlook = forwarding(forward_ms);
        let text = format!("{peer} has {those} only from there, and {name} {outlook}.");
        reasons.push(Reason::new(text, Rule::LB_19).by(Setting::of_destination(
            run,
            member,
            &destination::FORWARD_DELAY,
        )));
        reasons.extend(readers.into_iter().filter_map(|app| super::spring::placing(run, app)).take(1));
    }
    reasons
}

fn is_suspended_on(run: &Simulation, app: AppId, member: MemberId) -> bool {
    let is_stopped = |found: &[Hindrance]| found.contains(&Hindrance::NoRoom(app, NoRoom::NotStarted));
    run.suspension(app).is_some()
        && run.engine().hindrances_of_consumers(app).iter().any(|(on, found)| *on == Some(member) && is_stopped(found))
}

/// For a consumer, and for a message where the words are the same.
pub(super) fn in_words(run: &Simulation, member: MemberId, hindrance: Hindrance) -> Reason {
    let topology = run.engine().topology();
    let name_of = |id: MemberId| &topology.members[id].name;
    let (name, client) = (name_of(member), |app| run.client_name(app));
    let forward_delay = || Setting::of_destination(run, member, &destination::FORWARD_DELAY);
    match hindrance {
        Hindrance::State(MessageState::Delayed { until_ms }) => {
            Reason::new(format!("The next message on {name} is hidden until {}.", seconds(until_ms)), Rule::None)
        }
        Hindrance::State(_) | Hindrance::Empty => Reason::new(format!("Nothing waits for it on {name}."), Rule::None),
        Hindrance::Stranded => {
            let (until, rule) = topology.stranded_until(member);
            Reason::new(format!("It is stranded on {name} until {until}."), rule)
        }
        Hindrance::Expired => {
            Reason::new(format!("It has expired, and lies on {name} until a scan or a consumer finds it."), Rule::EXP_4)
        }
        Hindrance::Paused(Operation::Consumption) => {
            Reason::new(format!("Consumption is paused on {name}."), Rule::PAUSE_3)
        }
        Hindrance::Paused(_) => Reason::new(format!("Insertion is paused on {name}."), Rule::PAUSE_2),
        Hindrance::Suspending => {
            Reason::new(format!("The server of {name} is suspending, and delivers nothing more."), Rule::STOP_2)
        }
        Hindrance::PagingIn(until_ms) => {
            let jms_server = &topology.jms_servers[topology.members[member].jms_server].resource;
            let text = format!("The next body on {name} was paged out, and is read back until {}.", seconds(until_ms));
            Reason::new(text, Rule::PAGE_6).by(Setting::on(Some(jms_server), &failure::MESSAGE_BUFFER))
        }
        Hindrance::NoRoom(app, NoRoom::Suspending) => {
            Reason::new(format!("{} is connected to a server that is suspending.", client(app)), Rule::STOP_2)
        }
        Hindrance::NoRoom(app, NoRoom::NotStarted) if run.suspension(app).is_some() => {
            Reason::new(format!("The pool of {} on {name} is suspended.", client(app)), Rule::SUSP_3)
        }
        Hindrance::NoConsumer { peer: None, .. } => Reason::new(format!("{name} has no consumer."), Rule::None),
        Hindrance::NoConsumer { peer: Some(peer), forward_ms } => {
            let outlook = forwarding(forward_ms);
            Reason::new(format!("{name} has no consumer. {} has, and {name} {outlook}.", name_of(peer)), Rule::LB_19)
                .by(forward_delay())
        }
        Hindrance::NoRoom(app, NoRoom::NotStarted) => {
            Reason::new(format!("The connection of {} is not started.", client(app)), Rule::CON_3)
        }
        Hindrance::NoRoom(app, NoRoom::NotAsking) if run.busy_threads(app) > 0 => {
            Reason::new(format!("{} is busy, and calls receive() again when it is free.", client(app)), Rule::LOAD_8)
        }
        Hindrance::NoRoom(app, NoRoom::NotAsking) => {
            Reason::new(format!("{} has no listener, and is not in receive().", client(app)), Rule::None)
        }
        Hindrance::NoRoom(app, NoRoom::PipelineFull) => {
            Reason::new(format!("{} is busy, and its pipeline is full.", client(app)), Rule::FLOW_5)
                .by(Setting::of_factory(run, app, &factory::MESSAGES_MAXIMUM))
        }
        Hindrance::Selector(app) => {
            Reason::new(format!("Messages wait on {name}, but none that is free matches its selector."), Rule::SEL_1)
                .by(Setting::of_client(run, app, &client::SELECTOR))
        }
        Hindrance::UnitHeld(_) => {
            Reason::new(format!("All that waits on {name} is in units-of-order that other sessions hold."), Rule::UOO_3)
        }
        Hindrance::Replica(to, why) => {
            Reason::new(format!("A copy waits on {name} for {}: {}.", name_of(to), why.explain().0), Rule::DT_5)
                .by((why == DropReason::Full).then(|| Setting::of_quota(run, to)))
        }
        Hindrance::Retry(to, at_ms) => {
            let text = format!(
                "A copy waits on {name} for {}, which was full. The next try is at {}.",
                name_of(to),
                seconds(at_ms)
            );
            Reason::new(text, Rule::DT_5).by(Some(Setting::of_quota(run, to)))
        }
        Hindrance::Agent { failure, next_ms } => {
            let failure = failure.map(|text| format!(" {text}")).unwrap_or_default();
            let next = next_ms.map(|at_ms| format!(" The agent next acts at {}.", seconds(at_ms)));
            let agent = &topology.jms_servers[topology.members[member].jms_server].resource;
            let retry = (!failure.is_empty()).then(|| Setting::on(Some(agent), &saf::RETRY_DELAY_BASE));
            Reason::new(
                format!("It waits on {name} to be forwarded.{failure}{}", next.unwrap_or_default()),
                Rule::SAF_4,
            )
            .by(retry)
        }
        Hindrance::Working(0) => Reason::new(format!("It is working on a message from {name}."), Rule::None),
        Hindrance::Working(more) => Reason::new(
            format!("It is working on a message from {name}, with {more} more in its pipeline."),
            Rule::None,
        ),
        Hindrance::Unread(count) => {
            Reason::new(format!("Its pipeline has {} that it has not read yet.", messages(count)), Rule::FLOW_5)
        }
        Hindrance::Hoarded(rival, count) => {
            let text =
                format!("{} has prefetched {}, which no other consumer can get.", client(rival), messages(count));
            Reason::new(text, Rule::FLOW_5).by(Setting::of_factory(run, rival, &factory::MESSAGES_MAXIMUM))
        }
        Hindrance::Elsewhere(other, count) => {
            let text = format!("{} holds {}, but it takes only from {name}.", name_of(other), messages(count));
            let is_unread = run.engine().member_statistics(other).consumers == 0;
            Reason::new(text, Rule::LB_4).by(is_unread.then(forward_delay))
        }
    }
}

fn forwarding(at_ms: Option<u64>) -> String {
    at_ms.map_or("is not forwarding to it".to_owned(), |at_ms| format!("next tries to forward at {}", seconds(at_ms)))
}
