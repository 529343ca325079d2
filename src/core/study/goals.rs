//! A scenario's `expect` as a list of goals, each in words and met or not.

use serde_json::{Map, Value, json};

use super::figure;
use crate::plural::{counted, duration, listed, rounded};
use crate::scenario::expect::{is_range, unmet};
use crate::sim::Report;

/// A verdict names this many goals. More are counted.
const MOST_NAMED: usize = 3;

/// One leaf of `expect`: a value, a range or a list.
#[derive(Clone, Debug, PartialEq)]
pub struct Goal {
    keys: Vec<String>,
    wanted: Value,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Outcome {
    pub goal: Goal,
    pub is_met: bool,
    /// What the report has, where that is a number.
    pub actual: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Verdict {
    pub outcomes: Vec<Outcome>,
    /// LAT-2.
    pub unfinished: Option<String>,
    /// As `unjudged_harms` gives them.
    pub harms: String,
}

impl Goal {
    pub fn all(expect: Option<&Value>) -> Vec<Self> {
        fn gather(keys: Vec<String>, wanted: &Value, goals: &mut Vec<Goal>) {
            match wanted {
                Value::Null => {}
                Value::Object(parts) if keys.is_empty() || !(parts.is_empty() || is_range(parts)) => parts
                    .iter()
                    .for_each(|(key, part)| gather([&keys[..], std::slice::from_ref(key)].concat(), part, goals)),
                _ => goals.push(Goal { keys, wanted: wanted.clone() }),
            }
        }
        let mut goals = Vec::new();
        expect.into_iter().for_each(|expect| gather(Vec::new(), expect, &mut goals));
        goals
    }

    pub fn bounded(path: &str, is_upper: bool, bound: f64) -> Self {
        let bound = if bound.fract() == 0.0 { json!(bound as u64) } else { json!(bound) };
        let wanted = json!({ if is_upper { "atMost" } else { "atLeast" }: bound });
        Self { keys: figure::keys(path).into_iter().map(str::to_owned).collect(), wanted }
    }

    /// The `expect` that has them all. A later goal for a figure takes the place of an earlier one.
    pub fn expect<'a>(goals: impl IntoIterator<Item = &'a Self>) -> Option<Value> {
        let mut expect = Value::Null;
        for Self { keys, wanted } in goals {
            let place = keys.iter().fold(&mut expect, |place, key| {
                if !place.is_object() {
                    *place = Map::new().into();
                }
                &mut place[key]
            });
            *place = wanted.clone();
        }
        (!expect.is_null()).then_some(expect)
    }

    pub fn path(&self) -> String {
        self.keys.join(".")
    }

    fn bound(&self, name: &str) -> Option<f64> {
        let (_, bound) = self.wanted.as_object()?.iter().find(|(key, _)| key.trim().eq_ignore_ascii_case(name))?;
        bound.as_f64().or_else(|| bound.as_str()?.trim().parse().ok())
    }

    /// The least and the most that it allows, where it is about a number.
    pub fn range(&self) -> [Option<f64>; 2] {
        ["atLeast", "atMost"].map(|name| self.bound(name).or(self.wanted.as_f64()))
    }

    /// As it follows "keep": `p99 under 2 s`, `failed sends at 0`. None unless it is about a number.
    fn as_limit(&self) -> Option<String> {
        let path = self.path();
        let worded = |number| figure::worded(&path, number);
        let limit = match self.range() {
            [_, Some(0.0)] => "at 0".to_owned(),
            [Some(least), Some(most)] if least == most => format!("at {}", worded(most)),
            [Some(least), Some(most)] => format!("between {} and {}", worded(least), worded(most)),
            [None, Some(most)] => format!("under {}", worded(most)),
            [Some(least), None] => format!("at {} or more", worded(least)),
            [None, None] => return None,
        };
        Some(format!("{} {limit}", figure::name(&path)))
    }

    /// Such as `p99 under 2 s` or `no failed sends`.
    pub fn words(&self) -> String {
        let name = figure::name(&self.path());
        match (&self.wanted, self.range()) {
            (_, [_, Some(0.0)]) if self.keys[0] == "ledger" || self.path() == figure::UNFINISHED => {
                format!("no {name}")
            }
            (Value::Array(items), _) if items.is_empty() => format!("no {name}"),
            (Value::Array(items), _) => format!("{name} has {}", counted(items.len() as u64, "expected entry")),
            (Value::String(text), _) => format!("{name} is {text}"),
            (other, _) => self.as_limit().unwrap_or_else(|| format!("{name} is {other}")),
        }
    }

    fn judge(self, report: &Value) -> Outcome {
        let is_met = Self::expect([&self]).is_none_or(|expect| unmet(&expect, report).is_empty());
        let part = |value: &'_ Value, key: &String| -> Option<Value> {
            value
                .as_object()?
                .iter()
                .find(|(name, _)| name.eq_ignore_ascii_case(key.trim()))
                .map(|(_, part)| part.clone())
        };
        let (last, parents) = self.keys.split_last().expect("a goal lies below expect");
        let parent = parents.iter().try_fold(report, |value, key| value.get(key));
        let is_empty = parent.is_some_and(|it| it.get("p99").is_some() && it["count"] == 0) && last != "count";
        let number = parent.and_then(|parent| part(parent, last)?.as_f64()).filter(|_| !is_empty);
        Outcome { actual: number.map(|number| figure::worded(&self.path(), number)), goal: self, is_met }
    }
}

/// What a subject does that meets them all: `keep p99 under 2 s and failed sends at 0`.
pub fn achievement(goals: &[Goal], is_plural: bool) -> String {
    let ending = if is_plural { "" } else { "s" };
    match goals.iter().map(Goal::as_limit).collect::<Option<Vec<_>>>() {
        Some(limits) if limits.len() <= MOST_NAMED => format!("keep{ending} {}", listed(limits)),
        _ if goals.len() == 1 => format!("meet{ending} the goal"),
        _ => format!("meet{ending} all {} goals", goals.len()),
    }
}

/// A sentence, after a space, on the failed sends and lost messages that no goal covers. Percentiles know nothing of them.
pub fn unjudged_harms(goals: &[Goal], count_of: impl Fn(&str) -> Option<f64>) -> String {
    let harms =
        ["ledger.failed", "ledger.lost"].into_iter().filter(|path| goals.iter().all(|goal| goal.path() != *path));
    let harms = harms.filter_map(|path| Some((path, count_of(path).filter(|&count| count > 0.0)?)));
    let harms: Vec<_> = harms.map(|(path, count)| format!("{} ({})", figure::name(path), rounded(count))).collect();
    if harms.is_empty() { String::new() } else { format!(" No goal covers the {}.", listed(harms)) }
}

impl Verdict {
    pub fn of(expect: Option<&Value>, report: &Report) -> Self {
        let (plain, unfinished) = (json!(report), report.latency.unfinished);
        let oldest = duration(unfinished.oldest_ms as f64);
        let goals = Goal::all(expect);
        Self {
            harms: unjudged_harms(&goals, |path| plain.pointer(&format!("/{}", path.replace('.', "/")))?.as_f64()),
            outcomes: goals.into_iter().map(|goal| goal.judge(&plain)).collect(),
            unfinished: (unfinished.count > 0)
                .then(|| format!("{} unfinished, the oldest for {oldest}", counted(unfinished.count, "message"))),
        }
    }

    /// None without goals.
    pub fn is_met(&self) -> Option<bool> {
        (!self.outcomes.is_empty()).then(|| self.outcomes.iter().all(|outcome| outcome.is_met))
    }

    pub fn met_count(&self) -> usize {
        self.outcomes.iter().filter(|outcome| outcome.is_met).count()
    }

    /// Such as `1 of 2 goals met`.
    pub fn tally(&self) -> String {
        format!("{} of {} met", self.met_count(), counted(self.outcomes.len() as u64, "goal"))
    }

    /// One sentence. None without goals.
    pub fn sentence(&self) -> Option<String> {
        let goals: Vec<_> = self.outcomes.iter().map(|outcome| outcome.goal.clone()).collect();
        let mut missed = self.outcomes.iter().filter(|outcome| !outcome.is_met);
        let Some(first) = missed.next() else {
            return self.is_met().map(|_| format!("This run {}.{}", achievement(&goals, false), self.harms));
        };
        let actual = first.actual.as_ref().map(|actual| format!(", at {actual}")).unwrap_or_default();
        let others = Some(missed.count() as u64).filter(|&count| count > 0);
        let others = others.map(|count| format!(", and {}", counted(count, "other goal"))).unwrap_or_default();
        Some(format!("This run misses “{}”{actual}{others}.", first.goal.words()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::Distribution;

    fn expect() -> Value {
        json!({ "latency": { "endToEndMs": { "p99": { "atMost": 2000 } } }, "ledger": { "failed": 0 }, "errors": [] })
    }

    #[test]
    fn lat_06_expect_reads_as_goals_and_comes_back_from_them() {
        let goals = Goal::all(Some(&expect()));
        assert_eq!(
            goals.iter().map(Goal::words).collect::<Vec<_>>(),
            ["p99 under 2 s", "no failed sends", "no errors"]
        );
        assert_eq!((Goal::expect(&goals), Goal::expect([])), (Some(expect()), None));
        assert_eq!(Goal::bounded(figure::P99, true, 2000.0), goals[0]);
        assert_eq!(achievement(&goals[..2], true), "keep p99 under 2 s and failed sends at 0");
    }

    #[test]
    fn lat_02_a_percentile_of_no_messages_meets_no_goal() {
        let mut report = Report { ledger: [("failed", 0)].into(), ..Report::default() };
        let sentence = |report: &Report| Verdict::of(Some(&expect()), report).sentence().unwrap();
        assert_eq!(sentence(&report), "This run misses “p99 under 2 s”.");
        report.latency.end_to_end_ms = Distribution { count: 1, p99: 2500, ..Distribution::default() };
        assert_eq!(sentence(&report), "This run misses “p99 under 2 s”, at 2.5 s.");
        report.latency.end_to_end_ms.p99 = 2000;
        assert_eq!(sentence(&report), "This run meets all 3 goals.");
    }
}
