//! The table that sets the reports of a comparison's sides against the first.

use serde::Serialize;
use serde_json::json;

use super::figure::{self, OLDEST_UNFINISHED, P99, UNFINISHED};
use super::goals::Verdict;
use crate::plural::rounded;
use crate::sim::series::Unit;
use crate::sim::{Report, Simulation};

/// Each with whether less is better.
const FIGURES: [(&str, bool); 14] = [
    ("latency.waitMs.mean", true),
    ("latency.waitMs.p99", true),
    ("latency.endToEndMs.p50", true),
    ("latency.endToEndMs.p95", true),
    (P99, true),
    ("latency.endToEndMs.max", true),
    (UNFINISHED, true),
    (OLDEST_UNFINISHED, true),
    ("ledger.sent", false),
    ("ledger.consumed", false),
    ("ledger.failed", true),
    ("ledger.lost", true),
    ("ledger.expired", true),
    ("ledger.repeated", true),
];

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Difference {
    pub name: String,
    /// One for each side.
    pub cells: Vec<DifferenceCell>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct DifferenceCell {
    pub value: String,
    /// Against the first side, such as `+12%` or `3.2×`. Empty where that says nothing.
    pub change: String,
    pub is_best: bool,
}

/// Figures that are 0 on every side are left out.
pub fn differences(runs: &[&Simulation]) -> Vec<Difference> {
    let reports: Vec<_> = runs.iter().map(|run| run.report()).collect();
    let verdicts = runs.iter().zip(&reports).map(|(run, report)| Verdict::of(run.scenario().expect.as_ref(), report));
    let goals = verdicts.map(|verdict| {
        verdict.is_met().map(|is_best| DifferenceCell {
            value: format!("{} of {}", verdict.met_count(), verdict.outcomes.len()),
            change: String::new(),
            is_best,
        })
    });
    let mut rows =
        Vec::from_iter(goals.collect::<Option<_>>().map(|cells| Difference { name: "Goals met".into(), cells }));
    let plain: Vec<_> =
        reports.iter().map(|report| json!({ "latency": report.latency, "ledger": report.ledger })).collect();
    for (path, less_is_better) in FIGURES {
        let has_figure =
            |report: &serde_json::Value| figure::keys(path).into_iter().fold(report, |part, key| &part[key]).as_f64();
        // A side that has finished nothing has no percentiles, and must not look the fastest.
        let values = plain.iter().map(|report| {
            let counted = path.rsplit_once('.').and_then(|(of, _)| report["latency"].get(of.strip_prefix("latency.")?));
            has_figure(report).filter(|_| counted.is_none_or(|it| it.get("p99").is_none() || it["count"] != 0))
        });
        // Beside the waits, a bare `p99` could be either.
        let is_percentile = path.starts_with("latency.endToEndMs.p");
        let name = figure::name(path) + if is_percentile { " latency" } else { "" };
        rows.extend(row(&name, figure::unit(path).0, values.collect(), less_is_better));
    }
    let most = |of: fn(&Report) -> Option<f64>| reports.iter().map(of).collect();
    let failures = most(|report| Some(report.failed_deployments.len() as f64));
    rows.splice(0..0, row("failed deployments", Unit::Count, failures, true));
    let backlogs = most(|report| report.destinations.values().map(|it| it.high as f64).reduce(f64::max));
    let busiest = most(|report| report.consumers.values().map(|it| it.utilization * 100.0).reduce(f64::max));
    rows.extend(row("highest backlog on a member", Unit::Count, backlogs, true));
    rows.extend(row("busiest consumer", Unit::Percent, busiest, false));
    rows
}

fn row(name: &str, unit: Unit, values: Vec<Option<f64>>, less_is_better: bool) -> Option<Difference> {
    let known = || values.iter().flatten().copied();
    let (least, most) = (known().reduce(f64::min)?, known().reduce(f64::max).filter(|&most| most > 0.0)?);
    let cell = |&value: &Option<f64>| DifferenceCell {
        value: value.map_or_else(|| "–".to_owned(), |value| unit.worded(value)),
        change: match value
            .zip(values[0].filter(|&first| first > 0.0 && unit != Unit::Percent))
            .map(|(own, first)| own / first)
        {
            Some(times @ 2.0..) => format!("{}×", rounded(times)),
            Some(times @ 1.005..) => format!("+{:.0}%", (times - 1.0) * 100.0),
            Some(times @ ..0.01) if times > 0.0 => format!("−{:.1}%", ((1.0 - times) * 100.0).min(99.9)),
            Some(times @ ..0.995) => format!("−{:.0}%", (1.0 - times) * 100.0),
            Some(_) | None => String::new(),
        },
        is_best: less_is_better && least < most && value == Some(least),
    };
    Some(Difference { name: figure::heading(name), cells: values.iter().map(cell).collect() })
}
