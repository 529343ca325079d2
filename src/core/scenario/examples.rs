//! The built-in examples. Each is a scenario file in `static/examples/`.

use super::Scenario;

pub struct Example {
    /// The heading that it is listed under.
    pub subject: &'static str,
    /// The file's name without `.yaml`.
    pub key: &'static str,
    pub text: &'static str,
}

/// The examples with their texts, from a folder named relative to the caller. A packaged crate cannot reach
/// outside its own folder, so the crate that holds the files includes them.
#[macro_export]
macro_rules! examples {
    ($folder:literal) => {
        $crate::examples! { $folder,
            "Clusters": "load-balancing", "one-consumer-two-members", "replicated-topic", "mdb-on-a-topic";
            "Messaging": "hands-on", "persistence", "durable-subscriber", "selectors", "request-reply";
            "Delivery": "poison-message", "unit-of-order", "quota", "idle-consumer";
            "Failure": "stranded-messages", "per-jvm", "store-and-forward";
            "Load": "sales-peak", "slow-server", "blocked-producer";
            "Comparisons": "round-robin-or-random", "affinity-on-or-off", "per-member-or-per-jvm", "pipeline-sizes";
        }
    };
    ($folder:literal, $($subject:literal: $($key:literal),+;)+) => {
        &[$($($crate::scenario::Example {
            subject: $subject,
            key: $key,
            text: include_str!(concat!($folder, $key, ".yaml")),
        },)+)+]
    };
}

#[cfg(test)]
pub(crate) const EXAMPLES: &[Example] = examples!("../../../static/examples/");

impl Example {
    pub fn scenario(&self) -> Scenario {
        Scenario::parse(self.text).unwrap_or_else(|error| panic!("the example {} is wrong: {error}", self.key))
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::domain::Topology;
    use crate::sim::run_text;

    #[test]
    fn every_example_meets_its_expectations() {
        let outcomes =
            EXAMPLES.iter().map(|example| (example.key, run_text(example.text).map(|outcome| outcome.unmet)));
        let failures: Vec<_> = outcomes.filter(|(_, unmet)| *unmet != Ok(Some(Vec::new()))).collect();
        assert!(failures.is_empty(), "{failures:#?}");
    }

    #[test]
    fn every_example_file_is_listed() {
        let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../static/examples")).unwrap();
        let files: BTreeSet<_> = folder.map(|file| file.unwrap().file_name().into_string().unwrap()).collect();
        assert_eq!(files, EXAMPLES.iter().map(|example| format!("{}.yaml", example.key)).collect());
    }

    #[test]
    fn every_example_has_a_sound_domain_and_says_what_to_try() {
        for example in EXAMPLES {
            let scenario = example.scenario();
            assert_eq!(Topology::resolve(&scenario.model).findings, [], "{}", example.key);
            assert!(!scenario.name.is_empty() && scenario.description.ends_with(['.', '?']), "{}", example.key);
        }
    }
}
