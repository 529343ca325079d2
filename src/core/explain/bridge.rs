//! What a messaging bridge is doing, and why messages wait for it.

use super::{Answer, Reason, Setting, messages, seconds};
use crate::domain::catalog::foreign as attr;
use crate::domain::{Attribute, Bound, Bridge, BridgeQuality, Kind, MemberId, ResourceKey};
use crate::engine::AppId;
use crate::rule::Rule;
use crate::sim::{BridgeState, Forwarding, Simulation};

/// None unless the application is a bridge.
pub(super) fn why_bridge(run: &Simulation, app: AppId) -> Option<Answer> {
    let (view, key) = run.bridge(app).zip(run.client_key(app))?;
    let Some(spec) = run.engine().topology().bridges.get(&key.name).filter(|spec| !spec.sites.is_empty()) else {
        return Some(Answer::new("Why does it not run?", true, undeployed(run, &key)));
    };
    let setting = |attribute| Setting::on(Some(&key), attribute);
    let mut hindrances: Vec<_> =
        view.instances.iter().filter_map(|(name, state)| hindrance(&key, name, state)).collect();
    let read: Vec<_> = view.forwarding().map(|it| it.source).collect();
    for member in source_members(run, spec).into_iter().filter(|_| !read.is_empty()) {
        hindrances.extend(left_on(run, spec, member, &read));
    }
    let is_hindered = !hindrances.is_empty();
    let mut reasons = hindrances;
    reasons.extend(view.forwarding().flat_map(|it| manner(spec, it)));
    if view.state() == Some(&BridgeState::Starting) {
        reasons.push(Reason::new("It connects to both ends when the run starts.".to_owned(), Rule::BRG_1));
    }
    if view.counts.lost > 0 {
        let text = format!("It has lost {}: it acknowledges before it sends.", messages(view.counts.lost));
        reasons.push(Reason::new(text, Rule::BRG_2).by(setting(&attr::QUALITY)));
    }
    if view.counts.repeated > 0 {
        let text = format!("It has repeated {}: it sends before it acknowledges.", messages(view.counts.repeated));
        reasons.push(Reason::new(text, Rule::BRG_2).by(setting(&attr::QUALITY)));
    }
    Some(Answer::new(
        if is_hindered { "Why do messages not cross?" } else { "What is it doing?" },
        is_hindered,
        reasons,
    ))
}

/// What the bridges that should empty a member are kept from it by.
pub(super) fn bridges_from(run: &Simulation, member: MemberId) -> Vec<Reason> {
    let mut reasons = Vec::new();
    for app in run.bridges() {
        let Some((view, key)) = run.bridge(app).zip(run.client_key(app)) else { continue };
        let Some(spec) = run.engine().topology().bridges.get(&key.name) else {
            reasons.extend(
                is_named_end(run, &key, &attr::SOURCE, member).then(|| undeployed(run, &key)).into_iter().flatten(),
            );
            continue;
        };
        let read: Vec<_> = view.forwarding().map(|it| it.source).collect();
        if source_members(run, spec).contains(&member) && !read.contains(&member) {
            reasons.extend(view.instances.iter().filter_map(|(name, state)| hindrance(&key, name, state)).take(2));
            reasons.extend((!read.is_empty()).then(|| left_on(run, spec, member, &read)).flatten());
        }
    }
    reasons
}

/// What keeps the bridges to a member from sending to it.
pub(super) fn bridges_to(run: &Simulation, member: MemberId) -> Vec<Reason> {
    let (topology, mut reasons) = (run.engine().topology(), Vec::new());
    for app in run.bridges() {
        let Some((view, key)) = run.bridge(app).zip(run.client_key(app)) else { continue };
        match topology.bridges.get(&key.name) {
            None if is_named_end(run, &key, &attr::TARGET, member) => reasons.extend(undeployed(run, &key)),
            Some(spec)
                if topology
                    .address_of_end(spec, &spec.target)
                    .is_some_and(|to| topology.members_of(to).contains(&member)) =>
            {
                reasons.extend(view.instances.iter().filter_map(|(name, state)| hindrance(&key, name, state)).take(2));
            }
            Some(_) | None => {}
        }
    }
    reasons
}

fn source_members(run: &Simulation, spec: &Bridge) -> Vec<MemberId> {
    let topology = run.engine().topology();
    topology.address_of_end(spec, &spec.source).map(|address| topology.members_of(address)).unwrap_or_default()
}

/// For a bridge that is not deployed, whose ends have only names.
fn is_named_end(run: &Simulation, bridge: &ResourceKey, end: &Attribute, member: MemberId) -> bool {
    let (model, topology) = (run.model(), run.engine().topology());
    let end = model.get(bridge).and_then(|it| it.attributes.text(end));
    let end = end.and_then(|name| model.referent(bridge, &[Kind::BridgeDestination], name));
    let scope = topology.jms_servers[topology.members[member].jms_server].scope;
    let bound = end.and_then(|end| topology.bound_in(scope, end.attributes.text(&attr::DESTINATION_NAME)?));
    matches!(bound, Some(Bound::Destination(address)) if topology.members_of(address).contains(&member))
}

fn undeployed(run: &Simulation, key: &ResourceKey) -> Vec<Reason> {
    let own = run.findings().iter().filter(|finding| finding.resource == *key).map(|finding| {
        let attribute = finding.attribute.and_then(|name| key.kind.attribute(name));
        Reason::new(format!("The bridge {} does not run. {}", key.name, finding.message), finding.rule)
            .by(attribute.map(|attribute| Setting::on(Some(key), attribute)))
    });
    let reasons: Vec<_> = own.collect();
    if !reasons.is_empty() {
        return reasons;
    }
    let is_end = |end: &ResourceKey| {
        let named =
            |side: &Attribute| run.model().get(key).and_then(|bridge| bridge.attributes.text(side)) == Some(&*end.name);
        end.kind == Kind::BridgeDestination && (named(&attr::SOURCE) || named(&attr::TARGET))
    };
    let of_ends = run.findings().iter().filter(|finding| is_end(&finding.resource)).map(|finding| {
        let attribute = finding.attribute.and_then(|name| finding.resource.kind.attribute(name));
        Reason::new(format!("Its end {} is incomplete. {}", finding.resource.name, finding.message), finding.rule)
            .by(attribute.map(|attribute| Setting::on(Some(&finding.resource), attribute)))
    });
    [Reason::new(format!("The bridge {} does not run.", key.name), Rule::BRG_1)].into_iter().chain(of_ends).collect()
}

fn hindrance(key: &ResourceKey, name: &str, state: &BridgeState) -> Option<Reason> {
    let (text, rule, attribute): (_, _, &'static Attribute) = match state {
        BridgeState::Forwarding(Forwarding { unnoticed, .. }) => {
            let (error, check_ms) = unnoticed.as_ref()?;
            let when =
                check_ms.map_or("its next forward".to_owned(), |at_ms| format!("its check at {}", seconds(at_ms)));
            let text = format!("{} The bridge {name} will not notice before {when}.", error.message);
            (text, Rule::BRG_9, &attr::IDLE_TIME)
        }
        BridgeState::Reconnecting { at_ms, error } => {
            let text = format!(
                "The bridge {name} takes nothing until its next attempt, at {}. {}",
                seconds(*at_ms),
                error.message
            );
            (text, Rule::BRG_8, &attr::RECONNECT_MINIMUM)
        }
        BridgeState::Failed(error) => {
            return Some(Reason::new(format!("The bridge {name} has given up. {}", error.message), error.rule));
        }
        BridgeState::Starting => return None,
        BridgeState::Down => (format!("No server runs the bridge {name}."), Rule::BRG_14, &attr::BRIDGE_TARGETS),
        BridgeState::Stopped => (format!("The bridge {} is stopped.", key.name), Rule::BRG_13, &attr::STARTED),
    };
    Some(Reason::new(text, rule).by(Setting::on(Some(key), attribute)))
}

/// Why messages stay on a member of the source, while the bridge forwards from the members in `read`.
fn left_on(run: &Simulation, spec: &Bridge, member: MemberId, read: &[MemberId]) -> Option<Reason> {
    let (engine, key) = (run.engine(), &spec.resource);
    let (name, statistics) = (&engine.topology().members[member].name, engine.member_statistics(member));
    let held =
        Some(statistics.current.messages).filter(|&held| held > 0 && !engine.topology().members[member].is_topic)?;
    if read.contains(&member) {
        let selector = run.model().get(key)?.attributes.text(&attr::SELECTOR)?;
        let text = format!("It takes only what matches {selector}. The rest stays on {name}.");
        return Some(Reason::new(text, Rule::BRG_10).by(Setting::on(Some(key), &attr::SELECTOR)));
    }
    let text = format!(
        "{name} holds {}, but each instance of the bridge {} stays with one member, and none has this one.",
        messages(held),
        key.name
    );
    (statistics.consumers == 0)
        .then(|| Reason::new(text, Rule::BRG_15).by(Setting::on(Some(key), &attr::BRIDGE_TARGETS)))
}

fn manner(spec: &Bridge, forwarding: &Forwarding) -> Vec<Reason> {
    let setting = |attribute| Setting::on(Some(&spec.resource), attribute);
    let order = match forwarding.quality {
        BridgeQuality::ExactlyOnce => "receives and sends in one transaction, so it neither loses nor repeats",
        BridgeQuality::DuplicateOkay => "acknowledges after the send, so a failure between the two repeats a message",
        BridgeQuality::AtMostOnce => "acknowledges before the send, so a failure between the two loses a message",
    };
    let text = format!("It forwards {}: it {order}.", forwarding.quality.name());
    let mut reasons = vec![Reason::new(text, Rule::BRG_2).by(setting(&attr::QUALITY))];
    if forwarding.quality != spec.quality {
        let text = "It has fallen back from Exactly-once, which needs an XA factory and the XA adapter at both ends.";
        reasons.push(Reason::new(text, Rule::BRG_4).by(setting(&attr::DEGRADATION)));
    }
    if spec.is_async && !forwarding.is_async {
        let text = "It polls, because its source cannot join a listener's delivery to a transaction.";
        reasons.push(Reason::new(text, Rule::BRG_5));
    }
    if forwarding.batched > 0 {
        let text = format!("Its open batch has {} of {}.", forwarding.batched, messages(spec.batch_size));
        reasons.push(Reason::new(text, Rule::BRG_6).by(setting(&attr::BATCH_SIZE)).by(setting(&attr::BATCH_INTERVAL)));
    }
    reasons
}

pub(super) fn is_exactly_once(run: &Simulation, app: AppId) -> bool {
    let is_it =
        |state: &BridgeState| matches!(state, BridgeState::Forwarding(it) if it.quality == BridgeQuality::ExactlyOnce);
    run.bridge(app).is_some_and(|view| view.instances.iter().any(|(_, state)| is_it(state)))
}
