//! What a run took for granted, in words: the traffic, the work and the script.

use indexmap::IndexMap;

use crate::domain::catalog::client as attr;
use crate::domain::spring::Polling;
use crate::domain::{Attributes, Kind, RatePoint};
use crate::plural::{counted, duration, listed, rounded};
use crate::scenario::{Change, Scenario};
use crate::sort::OrderBy;
use crate::study::compare::change_in_words;

/// Such as `2 to 20 a second, repeating every 2 min, at random (Poisson)`.
pub fn traffic(values: &Attributes) -> String {
    let points = values.get(&attr::PER_SECOND).map(RatePoint::all).unwrap_or_default();
    let rates = || points.iter().map(|point| point.per_second);
    let (burst, every_ms) = (values.amount(&attr::BURST_SIZE), values.amount(&attr::EVERY));
    let pace = match rates().reduce(f64::min).zip(rates().reduce(f64::max)) {
        Some((least, most)) if least == most => format!("{} a second", rounded(most)),
        Some((least, most)) => format!("{} to {} a second", rounded(least), rounded(most)),
        None if every_ms == 0 => "all at once".to_owned(),
        None => format!("one {} every {}", if burst > 1 { "burst" } else { "send" }, duration(every_ms as f64)),
    };
    let parts = [
        Some(pace),
        values
            .limit(&attr::REPEAT)
            .filter(|_| points.len() > 1)
            .map(|ms| format!("repeating every {}", duration(ms as f64))),
        values.is(&attr::ARRIVALS, "Poisson").then(|| "Poisson arrivals".to_owned()),
        (burst > 1).then(|| format!("in bursts of {burst}")),
        values.limit(&attr::COUNT).map(|count| format!("{count} in all")),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

/// Such as `150 ms of work, Exponential`.
fn work(values: &Attributes) -> String {
    let means: Vec<_> = values.durations_ms(&attr::WORK).into_iter().take(5).map(|ms| duration(ms as f64)).collect();
    let distribution = values.text(&attr::WORK_DISTRIBUTION).unwrap_or_default();
    let has_spread = values.is(&attr::WORK_DISTRIBUTION, "Uniform") || values.is(&attr::WORK_DISTRIBUTION, "LogNormal");
    let spread =
        if has_spread { format!(" with spread {}", values.decimal(&attr::WORK_SPREAD)) } else { String::new() };
    let receives = match Polling::of(values) {
        Some(polling) if polling.is_template => ", with a JmsTemplate".to_owned(),
        Some(polling) => {
            format!(", in a Spring container of up to {}", counted(polling.concurrency.most.into(), "thread"))
        }
        None if values.is(&attr::RECEIVE_WITH, "Receive") => ", with receive()".to_owned(),
        None => String::new(),
    };
    format!("{} of work, {distribution}{spread}{receives}", means.join(", "))
}

/// A line for each group of clients that are set alike.
pub(super) fn clients(scenario: &Scenario) -> Vec<String> {
    let mut alike = IndexMap::<String, Vec<String>>::new();
    for client in scenario.model.iter().filter(|resource| resource.key.kind.is_client()) {
        let values = &client.attributes;
        let copies = Some(values.amount(&attr::INSTANCES)).filter(|&count| count > 1);
        let copies = copies.map(|count| format!("{}, each with ", counted(count, "instance"))).unwrap_or_default();
        let load = if client.key.kind == Kind::Producer { traffic(values) } else { work(values) };
        alike.entry(copies + &load).or_default().push(client.key.name.to_string());
    }
    let line = |(load, mut names): (String, Vec<String>)| {
        if names.len() > 3 {
            names = vec![names[0].clone(), format!("{} others", names.len() - 1)];
        }
        format!("{}: {load}", listed(names))
    };
    alike.into_iter().map(line).collect()
}

/// In the order of time.
pub(super) fn script(scenario: &Scenario) -> Vec<String> {
    let mut steps: Vec<_> = scenario.script.iter().collect();
    steps.order_by_key(|step| step.at_ms);
    steps
        .into_iter()
        .map(|step| change_in_words(&Change { at_ms: Some(step.at_ms), command: step.command.clone() }))
        .collect()
}
