//! The errors that clients and the script have met, for the report.

use std::rc::Rc;

use indexmap::IndexMap;

use super::ErrorReport;
use crate::rule::Rule;

/// The report lists this many different errors; beyond that, only those already listed are counted.
const MAX_ERRORS: usize = 1000;

#[derive(Clone, Default)]
pub(super) struct ErrorLog {
    errors: Rc<Vec<ErrorReport>>,
    /// By `key`.
    positions: Rc<IndexMap<String, usize>>,
}

fn key(client: &str, exception: &str, message: &str) -> String {
    [client, exception, message].join("\n")
}

impl ErrorLog {
    pub fn all(&self) -> &[ErrorReport] {
        &self.errors
    }

    pub fn rename_client(&mut self, old: &str, new: &str) {
        let errors = Rc::make_mut(&mut self.errors);
        errors.iter_mut().filter(|error| error.client == old).for_each(|error| error.client = new.to_owned());
        let keys = errors.iter().map(|error| key(&error.client, &error.exception, &error.message));
        self.positions = Rc::new(keys.zip(0..).collect());
    }

    /// True the first time that a client meets this error.
    pub fn note(&mut self, now_ms: u64, client: &str, exception: &str, rule: Rule, message: &str) -> bool {
        let key = key(client, exception, message);
        if let Some(&position) = self.positions.get(&key) {
            Rc::make_mut(&mut self.errors)[position].count += 1;
            return false;
        }
        let has_room = self.errors.len() < MAX_ERRORS;
        if has_room {
            let (client, exception, message) = (client.to_owned(), exception.to_owned(), message.to_owned());
            let error = ErrorReport { client, exception, message, rule, first_ms: now_ms, count: 1 };
            Rc::make_mut(&mut self.positions).insert(key, self.errors.len());
            Rc::make_mut(&mut self.errors).push(error);
        }
        has_room
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_error_is_listed_once_and_follows_its_client_through_a_rename() {
        let mut log = ErrorLog::default();
        let note = |log: &mut ErrorLog, at_ms, client| log.note(at_ms, client, "JMSException", Rule::None, "No.");
        assert_eq!([note(&mut log, 1, "a"), note(&mut log, 2, "a")], [true, false]);
        log.rename_client("a", "b");
        assert_eq!([note(&mut log, 3, "b"), note(&mut log, 4, "a")], [false, true]);
        let listed: Vec<_> = log.all().iter().map(|error| (&*error.client, error.first_ms, error.count)).collect();
        assert_eq!(listed, [("b", 1, 3), ("a", 4, 1)]);
    }
}
