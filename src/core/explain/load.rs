//! Why a client or a member is falling behind: slow work, too few threads, a blocked producer.

use super::{Answer, Reason, Setting};
use crate::domain::MemberId;
use crate::domain::catalog::{client, spring};
use crate::engine::AppId;
use crate::plural::{counted, duration};
use crate::rule::Rule;
use crate::sim::{ClientView, Simulation};

/// From here on, a consumer has next to no time to spare.
const SATURATED: f64 = 0.9;
/// A member is not behind until its oldest message has waited this long.
const BEHIND_MS: u64 = 1000;

/// What makes a consumer's work take longer than it is set to.
pub(super) fn slowdowns(run: &Simulation, client: &ClientView) -> Vec<Reason> {
    let (engine, name) = (run.engine(), &client.name);
    let on_servers = run.work_servers(client.app).into_iter().filter(|&server| engine.slowdown(server) != 1.0);
    let on_servers = on_servers.map(|server| {
        let (host, factor) = (&engine.topology().servers[server].name, engine.slowdown(server));
        format!("{name} runs inside {host}, where work takes {factor} times as long.")
    });
    let own = (client.slowdown != 1.0).then(|| format!("The work of {name} takes {} times as long.", client.slowdown));
    on_servers.chain(own).map(|text| Reason::new(text, Rule::LOAD_9)).collect()
}

/// None while it has time to spare.
pub(super) fn saturation(run: &Simulation, app: AppId) -> Option<Reason> {
    let busy = run.recent_utilization(app).filter(|&busy| busy >= SATURATED)?;
    let text = format!("{} has been at work {:.0}% of the last few seconds.", run.client_name(app), busy * 100.0);
    let has_container = super::spring::polling(run, app).is_some_and(|polling| !polling.is_template);
    let copies = if has_container { &spring::CONCURRENCY } else { &client::INSTANCES };
    let more = [copies, &client::MAX_THREADS].map(|attribute| Setting::of_client(run, app, attribute));
    let reason = Reason::new(text, Rule::LAT_3).by(Setting::of_client(run, app, &client::WORK));
    Some(reason.by(more.into_iter().find(|setting| setting.field.is_some())))
}

/// None unless messages grow old on the member while its consumers are flat out or slowed down.
pub(super) fn falling_behind(run: &Simulation, member: MemberId) -> Option<Vec<Reason>> {
    let engine = run.engine();
    let oldest_ms = engine.oldest_ms(member).filter(|&oldest_ms| oldest_ms >= BEHIND_MS)?;
    let statistics = engine.member_statistics(member);
    (statistics.current.messages + statistics.pending.messages > statistics.consumers).then_some(())?;
    let mut causes = Vec::new();
    for client in engine.consumers_of(member).into_iter().filter_map(|app| run.client(app)) {
        causes.extend(slowdowns(run, &client).into_iter().chain(saturation(run, client.app)));
    }
    let text = format!(
        "The oldest message on {} is {} old.",
        engine.topology().members[member].name,
        duration(oldest_ms as f64)
    );
    (!causes.is_empty()).then(|| [Reason::new(text, Rule::None)].into_iter().chain(causes).collect())
}

/// None while a producer keeps its pace.
pub fn why_behind(run: &Simulation, producer: &ClientView) -> Option<Answer> {
    let (queued, behind) = (producer.produced.queued, duration(producer.produced.behind_ms as f64));
    let text = match (queued, producer.produced.behind_ms) {
        (_, 0) => return None,
        (0, _) => format!(
            "Blocked sends have put it {behind} behind. Its pace is a pause between sends, so it never makes that up, and no latency shows it."
        ),
        _ => format!(
            "It sends one message at a time, and they fall due faster: {} queued, the oldest for {behind}. That time counts in their latency.",
            counted(queued, "send")
        ),
    };
    let by = if queued == 0 { &client::PER_SECOND } else { &client::INSTANCES };
    Some(Answer::new(
        "Why is it behind?",
        true,
        [Reason::new(text, Rule::LOAD_5).by(Setting::of_client(run, producer.app, by))],
    ))
}
