//! Seeded properties: what is written reads back, and no input panics the reader, an edit or resolution.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use serde_json::{Value, json};

use super::{FORMAT_1, read};
use crate::domain::{Attribute, Kind, Model, ResourceKey, Topology, Type};
use crate::scenario::{Edit, Scenario};

/// Text that YAML would take for something else.
fn awkward_text() -> impl Strategy<Value = String> {
    const PIECES: &[&str] = &[
        "null", "~", "true", "No", "007", "1.10", "0x1F", "1e3", ".inf", "-", "- ", "? ", ": ", ":", " #", "#", "<<",
        "&a", "*a", "!x", "|", ">", "%", "@", "`", "'", "\"", "\\", "{", "}", "[", "]", ",", " ", "\t", "\n", "\r",
        "---", "...", "\0", "\u{1b}", "\u{7f}", "\u{85}", "\u{a0}", "\u{2028}", "\u{feff}", "\u{ffff}", "é", "🚀",
        "word",
    ];
    prop_oneof![3 => prop::collection::vec(select(PIECES), 0..4).prop_map(|pieces| pieces.concat()), 1 => any::<String>()]
}

/// Few, so that references often find something and names often clash.
fn name() -> impl Strategy<Value = &'static str> {
    select(
        &[
            "c1", "c1-1", "ms1", "ms2", "store1", "jms1", "jms2", "orders", "both", "second", "work", "audit", "x",
            "007",
        ][..],
    )
}

fn value_for(attribute: &Attribute, names: [&str; 2], text: &str, number: i64, pick: Index) -> Value {
    match attribute.ty {
        Type::Flag => (number % 2 == 0).into(),
        Type::Number { min, max, .. } if max > 1000 => (*pick.get(&[min, max, number.max(min)])).into(),
        Type::Number { .. } | Type::Delay { .. } => number.into(),
        Type::Durations => pick.get(&[json!(number), json!([number, 7])]).clone(),
        Type::Rate => pick.get(&[json!(number as f64 + 0.1), json!([{ "atMs": number, "perSecond": 2.5 }])]).clone(),
        Type::Decimal { .. } => (number as f64 / 3.0).into(),
        Type::Choice(allowed) => (*pick.get(allowed)).into(),
        Type::Reference(_) => names[0].into(),
        Type::References(_) | Type::Weights(_) => json!(names[..=pick.index(2)]),
        Type::TextMap => json!({ text: text }),
        Type::Properties => {
            json!({ "a": [text, number, 0.1 * number as f64], "b": { "type": "string", "value": text } })
        }
        _ => text.into(),
    }
}

prop_compose! {
    fn edit()(
        which in 0..8_usize,
        kind in select(Kind::ALL),
        subject in name(),
        to in prop_oneof![name().prop_map(str::to_owned), awkward_text()],
        changes in prop::collection::vec((any::<[Index; 2]>(), [name(), name()], awkward_text(), 0..4_i64), 0..6),
    ) -> Edit {
        let attributes: Vec<_> = kind.attributes().collect();
        let changes = changes.iter().filter(|_| !attributes.is_empty()).map(|([which, pick], names, text, number)| {
            let attribute = which.get(&attributes);
            (attribute.name, value_for(attribute, *names, text, *number, *pick))
        });
        let key = ResourceKey::in_module(kind, "orders", subject);
        match which {
            0 | 1 => Edit::add(&key, changes.collect()),
            2 | 3 => Edit::set(&key, changes.collect()),
            4 => Edit::remove(&key),
            5 => Edit::rename(&key, &to),
            6 => Edit::duplicate(&key, &to),
            _ => Edit::AddCluster { name: subject.into(), servers: None, queue: None },
        }
    }
}

proptest! {
    #![proptest_config(crate::seeded::fixed_cases(1))]

    #[test]
    fn any_text_stays_text(text in awkward_text(), long in any::<bool>()) {
        // A long entry is written in block style, a short one in flow style.
        let padded = "word ".repeat(if long { 40 } else { 0 }) + &text;
        let attributes = json!({ "body": text, "jmsType": padded, "properties": { "a": [text] } });
        let mut scenario = read(FORMAT_1);
        let add = Edit::add(&ResourceKey::new(Kind::Producer, "p"), attributes);
        scenario.edit(&add).unwrap();
        scenario.name = text.clone();
        scenario.expect = Some(json!({ &text: { &text: { &text: text } } }));
        prop_assert_eq!(&read(&scenario.to_json()), &scenario);
        prop_assert_eq!(&read(&scenario.to_yaml()), &scenario, "{}", scenario.to_yaml());
    }

    #[test]
    fn any_edited_scenario_reads_back_and_resolves_alike(edits in prop::collection::vec(edit(), 0..60), seed: u64) {
        let mut scenario = Scenario { seed, ..read(FORMAT_1) };
        for edit in &edits {
            let before = scenario.clone();
            if scenario.edit(edit).is_err() {
                prop_assert_eq!(&scenario, &before);
            }
        }
        let stored = read(&scenario.to_json());
        prop_assert_eq!(&stored, &scenario);
        prop_assert_eq!(&read(&scenario.to_yaml()), &scenario);
        let resolved = |scenario: &Scenario| {
            // No file keeps identities, so both sides get new ones.
            let mut model = Model::default();
            scenario.model.iter().for_each(|resource| model.put(resource.key.clone(), resource.attributes.clone()));
            format!("{:?}", Topology::resolve(&model))
        };
        prop_assert_eq!(resolved(&stored), resolved(&scenario));
    }

    #[test]
    fn a_damaged_file_is_read_or_refused_with_a_place_in_it(
        damage in prop::collection::vec((any::<Index>(), 0..12_usize, awkward_text()), 1..4),
    ) {
        let mut letters: Vec<char> = FORMAT_1.chars().collect();
        for (at, cut, insert) in &damage {
            let start = at.index(letters.len());
            letters.splice(start..(start + cut).min(letters.len()), insert.chars());
        }
        let text = String::from_iter(letters);
        match Scenario::parse(&text) {
            Ok(scenario) => {
                Topology::resolve(&scenario.model);
                prop_assert_eq!(read(&scenario.to_yaml()), scenario);
            }
            Err(error) => prop_assert!((1..=text.split(['\n', '\r']).count() + 1).contains(&error.line), "{}", error),
        }
    }
}
