//! What Spring adds to the reasons for a send, a consumer's place and an acknowledgement.

use super::{Reason, Setting};
use crate::domain::Attributes;
use crate::domain::catalog::{client, factory, spring};
use crate::domain::spring::{CacheLevel, Polling, SendWith};
use crate::engine::AppId;
use crate::jms::MessageId;
use crate::plural::{counted, duration};
use crate::rule::Rule;
use crate::sim::Simulation;

fn attributes(run: &Simulation, app: AppId) -> Option<&Attributes> {
    Some(&run.model().get(&run.client_key(app)?)?.attributes)
}

pub(super) fn polling(run: &Simulation, app: AppId) -> Option<Polling> {
    Polling::of(attributes(run, app)?)
}

/// Whether it is a template whose sends enter through one server after the other (SPR-1).
pub(super) fn rotates(run: &Simulation, app: AppId) -> bool {
    attributes(run, app).is_some_and(|values| SendWith::of(values) == SendWith::JmsTemplate)
        && run.spring_client(app).is_some_and(|view| view.servers.len() > 1)
}

/// What a template does with connections.
pub(super) fn connections(run: &Simulation, app: AppId) -> Option<Reason> {
    let name = run.client_name(app);
    let reason = match SendWith::of(attributes(run, app)?) {
        SendWith::Producer => return None,
        SendWith::JmsTemplate if rotates(run, app) => Reason::new(
            format!("{name} opens a connection for each send, and connections take the servers in turn."),
            Rule::SPR_1,
        ),
        SendWith::JmsTemplate => Reason::new(format!("{name} opens a connection for each send."), Rule::SPR_1),
        SendWith::CachingJmsTemplate | SendWith::SingleConnectionJmsTemplate => {
            Reason::new(format!("All sends of {name} share one connection, and so one server."), Rule::SPR_4)
        }
    };
    Some(reason.by(Setting::of_client(run, app, &spring::SEND_WITH)))
}

/// Why it stays with its member while messages wait on others, or when it will move. None for any other client.
pub(super) fn placing(run: &Simulation, app: AppId) -> Option<Reason> {
    let (polling, name) = (polling(run, app)?, run.client_name(app));
    let by = |attribute| Setting::of_client(run, app, attribute);
    let has_affinity =
        run.engine().factory_of(app).is_some_and(|id| run.engine().topology().factories[id].settings.server_affinity);
    Some(match polling.timeout_ms {
        _ if has_affinity && polling.cache_level > CacheLevel::None => Reason::new(
            format!(
                "All threads of {name} share one connection, and server affinity keeps their consumers on its server."
            ),
            Rule::SPR_7,
        )
        .by(Setting::of_factory(run, app, &factory::SERVER_AFFINITY_ENABLED))
        .by(by(&spring::CACHE_LEVEL)),
        _ if !polling.roams() => {
            let threads = counted(run.spring_client(app)?.threads, "thread");
            Reason::new(
                format!("{name} has {threads}, and each keeps the member that it was first given."),
                Rule::SPR_7,
            )
            .by(by(&spring::CONCURRENCY))
            .by(by(&spring::CACHE_LEVEL))
        }
        None => {
            let rule = if polling.is_template { Rule::SPR_3 } else { Rule::SPR_7 };
            Reason::new(format!("The receive() of {name} has no timeout, so it stays on an empty member."), rule)
                .by(by(&spring::RECEIVE_TIMEOUT))
        }
        Some(ms) => Reason::new(
            format!("Each poll of {name} is balanced anew, and an empty member costs it {}.", duration(ms as f64)),
            Rule::SPR_7,
        )
        .by(by(&spring::RECEIVE_TIMEOUT)),
    })
}

/// None unless the acknowledgement says nothing about the work.
pub(super) fn early_acknowledgement(run: &Simulation, app: AppId, message: MessageId) -> Option<Reason> {
    let polling = polling(run, app).filter(Polling::acknowledges_before_work)?;
    let end = match run.has_dropped(app, message) {
        true => "and the work on it failed. It is lost",
        false => "however the work on it ends: if that fails, it is lost",
    };
    let text = format!("Acknowledged by {}, {end}.", run.client_name(app));
    let (rule, by) = if polling.is_template {
        (Rule::SPR_3, &client::RECEIVE_WITH)
    } else {
        (Rule::SPR_10, &client::ACKNOWLEDGE_MODE)
    };
    Some(Reason::new(text, rule).by(Setting::of_client(run, app, by)))
}
