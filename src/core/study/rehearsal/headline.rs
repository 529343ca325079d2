//! A rehearsal in a sentence or two.

use super::{Cell, Harm, Harmed, Rehearsal, Row};
use crate::domain::Kind;
use crate::plural::{grouped, listed, plural};

const MOST_NAMES: usize = 6;

/// `a, b and 12 more`.
pub(super) fn some_of(mut names: Vec<String>) -> String {
    if names.len() > MOST_NAMES {
        let more = names.split_off(MOST_NAMES - 1).len();
        names.push(format!("{more} more"));
    }
    listed(names)
}

/// `six queues`, `1,200 messages`.
fn spelled(count: u64, noun: &str) -> String {
    let words = ["no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"];
    let number = words.get(count.min(10) as usize).map_or_else(|| grouped(count), |&word| word.to_owned());
    format!("{number} {}", plural(count, noun))
}

/// Its name if there is one, else such as `six queues`.
fn places(harmed: &[&Harmed]) -> String {
    let all_are = |kinds: &[Kind]| harmed.iter().all(|it| kinds.contains(&it.key().kind));
    let noun = if all_are(&[Kind::Queue, Kind::DistributedQueue, Kind::SafQueue]) {
        "queue"
    } else if all_are(&[Kind::Topic, Kind::DistributedTopic, Kind::SafTopic]) {
        "topic"
    } else {
        "destination"
    };
    match harmed {
        [only] => only.name.clone(),
        several => spelled(several.len() as u64, noun),
    }
}

impl Cell {
    /// What happens, as a clause: `six queues refuse every send`.
    pub fn effect(&self) -> String {
        let closed: Vec<_> = self.harmed.iter().filter(|it| it.refuses_every_send).collect();
        let (messages, on) = (spelled(self.count, "message"), places(&self.harmed.iter().collect::<Vec<_>>()));
        let are = if self.count == 1 { "is" } else { "are" };
        match (self.harm, &self.shut_out[..]) {
            (Harm::Refused, _) if !closed.is_empty() => {
                format!("{} refuse{} every send", places(&closed), if closed.len() == 1 { "s" } else { "" })
            }
            (Harm::Refused, []) => format!("{} to {on} {are} refused", spelled(self.count, "send")),
            (Harm::Refused, [only]) => format!("{only} cannot send"),
            (Harm::Refused, several) => format!("{} cannot send", spelled(several.len() as u64, "producer")),
            (Harm::Lost, _) => format!("{messages} for {on} {are} lost"),
            (Harm::Stuck, _) => format!("{messages} on {on} {are} stuck for good"),
            (Harm::Reordered, _) => format!("{messages} from {on} {are} processed out of order"),
            (Harm::Stranded, _) => format!("{messages} on {on} {are} stranded"),
            (Harm::Repeated, _) => format!("{messages} from {on} {are} worked on twice"),
        }
    }

    /// The names of what is harmed, in a list of bounded length. Where some refuse every send, only those.
    pub fn names(&self) -> String {
        let has_closed = self.harmed.iter().any(|it| it.refuses_every_send);
        some_of(self.harmed.iter().filter(|it| it.refuses_every_send == has_closed).map(|it| it.name.clone()).collect())
    }
}

impl Row {
    /// `If ms1 dies, six queues refuse every send.`
    pub fn sentence(&self, cell: &Cell) -> String {
        format!("If {}, {}.", self.clause, cell.effect())
    }
}

impl Rehearsal {
    /// Of the rows so far.
    pub fn headline(&self) -> String {
        if !self.has_traffic {
            return "No message is sent, so no failure can show any harm. Add a producer, or see why its sends fail."
                .to_owned();
        }
        let (survived, all) = (self.survived() as u64, self.rows.len() as u64);
        let score = format!("Survives {} of {} {}.", grouped(survived), grouped(all), plural(all, "failure"));
        if survived == all && !self.harm_anyway.is_empty() {
            return format!("{score} But even without a failure there is harm: {}.", listed(self.harm_anyway.clone()));
        }
        let worst = self.rows.first().and_then(|row| Some(row.sentence(self.failure(row).or(row.cells.first())?)));
        format!("{score} {}", worst.as_deref().unwrap_or("None of them does any harm."))
    }
}
