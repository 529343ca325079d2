//! The numbers of a report by their dotted paths, with their names and units.

use serde_json::Value;

use crate::sim::series::Unit;

pub const P99: &str = "latency.endToEndMs.p99";
pub const UNFINISHED: &str = "latency.unfinished.count";
pub const OLDEST_UNFINISHED: &str = "latency.unfinished.oldestMs";

/// Those that most questions are about.
pub const COMMON: &[&str] = &[
    P99,
    "latency.endToEndMs.p95",
    "latency.endToEndMs.p50",
    "latency.endToEndMs.mean",
    "latency.endToEndMs.max",
    "latency.waitMs.p99",
    "latency.waitMs.mean",
    "latency.waitMs.max",
    UNFINISHED,
    OLDEST_UNFINISHED,
    "ledger.failed",
    "ledger.lost",
    "ledger.repeated",
    "ledger.expired",
    "ledger.consumed",
];

/// Each number in a report. Lists are left out, as their entries mean different things in different runs.
pub fn numbers(report: &Value) -> Vec<(String, f64)> {
    fn gather(value: &Value, path: &str, found: &mut Vec<(String, f64)>) {
        for (key, part) in value.as_object().into_iter().flatten() {
            let path = if path.is_empty() { key.clone() } else { format!("{path}.{key}") };
            match part.as_f64() {
                Some(number) => found.push((path, number)),
                None => gather(part, &path, found),
            }
        }
    }
    let mut found = Vec::new();
    gather(report, "", &mut found);
    found
}

/// The keys of a dotted path. A name may have dots of its own.
pub fn keys(path: &str) -> Vec<&str> {
    match path.split_once('.') {
        Some((
            section @ ("destinations" | "producers" | "consumers" | "servers" | "jmsServers" | "stores"
            | "springClients" | "bridges"),
            rest,
        )) => {
            let depth = if rest.rsplit('.').nth(2) == Some("latency") && rest.matches('.').count() > 2 { 4 } else { 2 };
            let mut keys: Vec<_> = rest.rsplitn(depth, '.').chain([section]).collect();
            keys.reverse();
            keys
        }
        _ => path.split('.').collect(),
    }
}

/// Such as `p99`, `mean wait` or `utilization of packer`.
pub fn name(path: &str) -> String {
    let latency = |of: &str, statistic: &str| match (of, statistic) {
        ("unfinished", "count") => "unfinished messages".to_owned(),
        ("unfinished", _) => "oldest unfinished".to_owned(),
        (_, "count") => format!("messages {}", if of == "waitMs" { "started" } else { "finished" }),
        ("waitMs", _) => format!("{} wait", statistic.replace("max", "longest")),
        (_, "mean" | "max") => format!("{} latency", statistic.replace("max", "longest")),
        _ => statistic.to_owned(),
    };
    let words = |key: &str| match key {
        "high" => "highest backlog".to_owned(),
        "behindMs" => "lag".to_owned(),
        _ => key
            .trim_end_matches("Ms")
            .chars()
            .flat_map(|it| it.is_uppercase().then_some(' ').into_iter().chain(it.to_lowercase()))
            .collect(),
    };
    match keys(path)[..] {
        ["latency", of, statistic] => latency(of, statistic),
        ["ledger", "failed"] => "failed sends".to_owned(),
        ["ledger", "repeated"] => "repeated deliveries".to_owned(),
        ["ledger", key @ ("lost" | "expired" | "consumed" | "sent" | "stranded" | "waiting" | "discarded")] => {
            format!("{key} messages")
        }
        ["stores", name, "usedBytes"] => format!("bytes in {name}"),
        ["servers", name, "memoryBytes"] => format!("bytes in the memory of {name}"),
        ["ledger", key] | [key] => words(key),
        [_, name, "latency", of, statistic] => format!("{} of {name}", latency(of, statistic)),
        ["destinations", name, "received"] => format!("messages received by {name}"),
        ["destinations", name, "share"] => format!("share of the messages that went to {name}"),
        ["destinations", name, "current"] => format!("messages waiting in {name}"),
        ["producers", name, "failed"] => format!("failed sends of {name}"),
        [_, name, key @ ("sent" | "acknowledged")] => format!("messages {key} by {name}"),
        [_, name, key] => format!("{} of {name}", words(key)),
        _ => path.to_owned(),
    }
}

/// Its unit, and what a number of the report is multiplied by to be in it.
pub fn unit(path: &str) -> (Unit, f64) {
    match keys(path)[..] {
        [.., "utilization" | "share"] => (Unit::Percent, 100.0),
        [.., "count"] => (Unit::Count, 1.0),
        [.., "waitMs" | "endToEndMs", _] => (Unit::Ms, 1.0),
        [.., key] if key.ends_with("Ms") => (Unit::Ms, 1.0),
        _ => (Unit::Count, 1.0),
    }
}

pub fn worded(path: &str, number: f64) -> String {
    let (unit, scale) = unit(path);
    unit.worded(number.max(0.0) * scale)
}

/// With a capital, to head a row or a sentence. `p99` stays as it is.
pub fn heading(words: &str) -> String {
    let mut letters = words.chars();
    let first = letters.next().filter(|_| !words.starts_with("p5") && !words.starts_with("p9"));
    first.map_or_else(|| words.to_owned(), |first| first.to_uppercase().chain(letters).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_figure_is_named_and_worded_whatever_dots_its_client_has() {
        let said = |path, number| format!("{}: {}", name(path), worded(path, number));
        assert_eq!(said(P99, 134_000.0), "p99: 2 min 14 s");
        assert_eq!(said("consumers.a.b.latency.waitMs.mean", 76.4), "mean wait of a.b: 76 ms");
        assert_eq!(said("consumers.a.b.utilization", 0.753), "utilization of a.b: 75.3%");
        assert_eq!(said("destinations.q.latency.endToEndMs.count", 1200.0), "messages finished of q: 1,200");
        assert_eq!(said("producers.p.behindMs", 2000.0), "lag of p: 2 s");
    }
}
