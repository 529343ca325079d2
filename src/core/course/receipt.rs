//! Who finished: a learner's receipt, and the table that a trainer makes of many. Nothing proves a receipt true.
//!
//! `jms-receipt:1:COURSE:MARKS:NAME:CHECK` has no space for a mail program to break it at.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use indexmap::IndexMap;

use super::outline::checksum;
use super::{Completion, CourseOutline, CourseProgress};
use crate::sim::series::csv_text;

const PREFIX: &str = "jms-receipt:";
const FORMAT: u64 = 1;
pub const MAX_NAME_CHARS: usize = 80;
const MAX_PASTED_BYTES: usize = 1 << 20;
const MAX_RECEIPTS: usize = 2000;

#[derive(Clone, Debug, PartialEq)]
pub struct Receipt {
    pub name: String,
    /// One for each entry of the course.
    pub marks: Vec<Option<Completion>>,
}

#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
enum ReceiptError {
    #[error("it is cut off, or was changed on the way. Ask for it again")]
    Damaged,
    #[error("it has format {0}, from a newer JMS Sandbox")]
    Newer(u64),
    #[error(
        "it is for another course, or for this one before an entry was added, moved or renamed. Open that link to count it"
    )]
    OtherCourse,
}

impl Receipt {
    pub fn of(name: &str, course: &CourseOutline, progress: &CourseProgress) -> Self {
        let marks = course.entries.iter().map(|entry| progress.completion(&entry.key())).collect();
        Self { name: tidy(name), marks }
    }

    pub fn to_text(&self, course: &CourseOutline) -> String {
        let letter = |mark: &Option<Completion>| match mark {
            Some(Completion::Solved) => 'd',
            Some(Completion::Shown) => 's',
            None => 'n',
        };
        let marks: String = self.marks.iter().map(letter).collect();
        let body = format!("{FORMAT}:{:08x}:{marks}:{}", course.receipt_id(), URL_SAFE_NO_PAD.encode(&self.name));
        format!("{PREFIX}{body}:{:08x}", checksum(&body))
    }

    /// `text` follows the prefix, and may go on after the receipt. `ids` are those that the course goes by.
    fn read(text: &str, ids: &[u32], entries: usize) -> Result<Self, ReceiptError> {
        let parts: Vec<_> = text.splitn(5, ':').collect();
        match parts[0].parse() {
            Ok(FORMAT) => {}
            Ok(newer) if newer > FORMAT => return Err(ReceiptError::Newer(newer)),
            _ => return Err(ReceiptError::Damaged),
        }
        let [_, course, marks, name, check] = parts[..] else { return Err(ReceiptError::Damaged) };
        if !check.starts_with(&format!("{:08x}", checksum(&parts[..4].join(":")))) {
            return Err(ReceiptError::Damaged);
        }
        if !ids.iter().any(|id| format!("{id:08x}") == course) {
            return Err(ReceiptError::OtherCourse);
        }
        let mark = |letter| match letter {
            'd' => Some(Some(Completion::Solved)),
            's' => Some(Some(Completion::Shown)),
            'n' => Some(None),
            _ => None,
        };
        let marks = marks.chars().map(mark).collect::<Option<Vec<_>>>().filter(|marks| marks.len() == entries);
        let name = URL_SAFE_NO_PAD.decode(name).ok().and_then(|bytes| String::from_utf8(bytes).ok());
        name.zip(marks).map(|(name, marks)| Self { name: tidy(&name), marks }).ok_or(ReceiptError::Damaged)
    }

    pub fn finished(&self) -> usize {
        self.marks.iter().flatten().count()
    }
}

fn tidy(name: &str) -> String {
    let words =
        name.split(|letter: char| letter.is_whitespace() || letter.is_control()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join(" ").chars().take(MAX_NAME_CHARS).collect()
}

/// The receipts in a pasted text, such as a whole chat.
#[derive(Debug, Default, PartialEq)]
pub struct Roll {
    /// One for each name, in any letter case, with the best mark of each entry.
    pub learners: Vec<Receipt>,
    /// Each a sentence.
    pub problems: Vec<String>,
}

impl Roll {
    pub fn read(pasted: &str, course: &CourseOutline) -> Self {
        let refused = |problem| Self { learners: Vec::new(), problems: vec![problem] };
        if pasted.len() > MAX_PASTED_BYTES {
            return refused(format!("The text is larger than the limit of {} MiB.", MAX_PASTED_BYTES >> 20));
        }
        // A phone gives the first word of a message a capital.
        let lower = pasted.to_ascii_lowercase();
        let starts: Vec<_> = lower.match_indices(PREFIX).map(|(at, _)| at).collect();
        if starts.len() > MAX_RECEIPTS {
            return refused(format!("There are more receipts than the limit of {MAX_RECEIPTS}."));
        }
        // A link hides the hosts by default, also in a title.
        let ids: Vec<_> = course.without_hosts().iter().chain([course]).map(CourseOutline::receipt_id).collect();
        let (mut learners, mut problems) = (IndexMap::<String, Receipt>::new(), Vec::new());
        let (mut line, mut counted_to) = (1, 0);
        for (&start, &end) in starts.iter().zip(starts.iter().skip(1).chain([&pasted.len()])) {
            line += pasted[std::mem::replace(&mut counted_to, start)..start].matches('\n').count();
            // A mail program may have wrapped and quoted it.
            let text =
                pasted[start + PREFIX.len()..end].replace(|letter: char| letter.is_whitespace() || letter == '>', "");
            match Receipt::read(&text, &ids, course.entries.len()) {
                Ok(receipt) => {
                    let known = learners.entry(receipt.name.to_lowercase()).or_insert_with(|| receipt.clone());
                    known
                        .marks
                        .iter_mut()
                        .zip(receipt.marks)
                        .filter(|(old, new)| **old < *new)
                        .for_each(|(old, new)| *old = new);
                }
                Err(error) => problems.push(format!("The receipt on line {line} is left out: {error}.")),
            }
        }
        if starts.is_empty() && !pasted.trim().is_empty() {
            problems.push(format!("There is no receipt in this text. Each begins with {PREFIX}"));
        }
        Self { learners: learners.into_values().collect(), problems }
    }

    /// `titles` are those of the course's entries. As a chart's, it is RFC 4180 after a byte-order mark.
    pub fn to_csv(&self, course: &CourseOutline, titles: &[String]) -> String {
        let heads = ["Name (self-reported)", "Finished", "Of"].into_iter().chain(titles.iter().map(String::as_str));
        let mut csv = format!("\u{feff}{}\r\n", heads.map(csv_text).collect::<Vec<_>>().join(","));
        for learner in &self.learners {
            let marks = course.entries.iter().zip(&learner.marks).map(|(entry, &mark)| entry.outcome(mark));
            let marks = marks.collect::<Vec<_>>().join(",");
            csv += &format!("{},{},{},{marks}\r\n", csv_text(&learner.name), learner.finished(), titles.len());
        }
        csv
    }
}

impl super::CourseEntry {
    /// A demo has no goal, so it is only opened.
    pub fn outcome(&self, mark: Option<Completion>) -> &'static str {
        match mark {
            None => "not done",
            Some(_) if !self.is_lesson() => "opened",
            Some(Completion::Solved) => "done",
            Some(Completion::Shown) => "done with the solution",
        }
    }
}
