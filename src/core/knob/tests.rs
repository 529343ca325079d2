use std::rc::Rc;

use super::*;
use crate::domain::{Kind, ResourceKey};
use crate::engine::Interest;
use crate::scenario::{Binding, ControlForm, EXAMPLES, Scenario};

const FORMAT_1: &str = include_str!("../../../tests/fixtures/knobs-v1.yaml");

/// A run whose knobs are turned as the page turns them.
struct Desk(Simulation);

impl Desk {
    fn of(scenario: Scenario, at_ms: u64) -> Self {
        let mut desk = Self(Simulation::new(Rc::new(scenario), Interest::default()));
        desk.play(at_ms);
        desk
    }

    fn example(key: &str, at_ms: u64) -> Self {
        Self::of(EXAMPLES.iter().find(|example| example.key == key).unwrap().scenario(), at_ms)
    }

    fn play(&mut self, for_ms: u64) -> &mut Self {
        self.0.advance(self.0.now_ms() + for_ms, u64::MAX);
        self
    }

    fn knob(&self, index: usize) -> Control {
        self.0.scenario().controls[index].clone()
    }

    fn turn_to(&mut self, knob: usize, to: &ControlOption) -> String {
        let Turn { edits, commands, caption } = self.knob(knob).turn(&self.0, to);
        edits.into_iter().map(Command::Edit).chain(commands).for_each(|command| self.0.apply(&command).unwrap());
        caption
    }

    fn turn(&mut self, knob: usize, option: usize) -> &mut Self {
        self.turn_to(knob, &self.knob(knob).options[option].clone());
        self
    }

    fn slide(&mut self, knob: usize, value: u64) -> &mut Self {
        self.turn_to(knob, &ControlOption { value: value.into(), ..ControlOption::default() });
        self
    }

    /// `path` has slashes, and `*` for each name.
    fn figures(&self, path: &str) -> Vec<i64> {
        let report = serde_json::to_value(self.0.report()).unwrap();
        let step = |parts: Vec<Value>, key| match key {
            "*" => parts.iter().flat_map(|part| part.as_object().unwrap().values().cloned()).collect(),
            _ => parts.iter().map(|part| part[key].clone()).collect(),
        };
        path.split('/').fold(vec![report], step).iter().map(|figure| figure.as_i64().unwrap()).collect()
    }

    fn growth(&mut self, path: &str, for_ms: u64) -> Vec<i64> {
        let before = self.figures(path);
        self.play(for_ms).figures(path).iter().zip(before).map(|(after, before)| after - before).collect()
    }
}

const RECEIVED: &str = "destinations/*/received";
const DONE: &str = "consumers/*/acknowledged";

#[test]
fn lb_18_a_factory_s_knob_reconnects_so_that_affinity_shows_at_once() {
    let mut desk = Desk::example("load-balancing", 3100);
    assert_eq!(desk.growth(RECEIVED, 6000), [4, 4, 4]);
    assert_eq!(desk.turn(1, 1).play(100).growth(RECEIVED, 6000), [12, 0, 0]);
    assert_eq!(desk.turn(1, 0).play(100).growth(RECEIVED, 6000), [4, 4, 4]);
    assert_eq!(desk.turn(2, 0).play(100).growth(RECEIVED, 6000), [6, 0, 6]);
    assert_eq!(desk.slide(0, 10).play(1000).growth("ledger/sent", 6000), [60]);
    assert_eq!(desk.figures("ledger/failed"), [0]);
}

#[test]
fn every_example_has_knobs_and_each_goes_to_every_position_and_says_why() {
    for example in EXAMPLES {
        let mut desk = Desk::of(example.scenario(), 2000);
        let Scenario { controls, captions, model, .. } = example.scenario();
        assert!(!controls.is_empty() && captions.iter().all(|it| it.subject(&model).is_some()), "{}", example.key);
        for (index, control) in controls.iter().enumerate() {
            assert_eq!(control.obstacle(&desk.0), None);
            let start = control.position(&desk.0);
            assert_eq!(start.is_some(), !control.options.is_empty(), "{}: {}", example.key, control.label);
            for option in (1..=control.options.len()).map(|step| (start.unwrap() + step) % control.options.len()) {
                assert!(desk.turn_to(index, &control.options[option]).ends_with('.'));
                assert_eq!(control.position(&desk.play(400).0), Some(option), "{}: {}", example.key, control.label);
            }
            if let ControlForm::Slider { min, max, .. } = control.form {
                assert!((min..=max).contains(&control.binding.as_ref().unwrap().value(&model).as_f64().unwrap()));
                desk.slide(index, max as u64).play(400).slide(index, min as u64);
            }
        }
    }
}

#[test]
fn the_examples_knobs_do_what_their_captions_say() {
    let example = Desk::example;
    assert_eq!(example("one-consumer-two-members", 20_000).turn(0, 1).play(20_000).figures(DONE), [24]);
    assert_eq!(example("replicated-topic", 1000).turn(0, 1).play(1500).growth(DONE, 9000), [2, 2, 2]);
    assert_eq!(example("mdb-on-a-topic", 1000).turn(0, 1).play(1400).growth(DONE, 12_000), [10, 10]);
    assert_eq!(example("mdb-on-a-topic", 1000).turn(1, 0).play(1400).growth(DONE, 12_000), [10, 10]);
    assert_eq!(example("persistence", 5000).turn(0, 0).turn(0, 1).play(9000).turn(1, 1).growth(DONE, 9000), [8]);
    assert_eq!(example("selectors", 9000).turn(0, 1).play(90_000).figures("destinations/orders/current"), [0]);
    assert_eq!(example("request-reply", 1500).turn(0, 0).growth("producers/*/replies", 10_000), [5]);
    assert_eq!(example("request-reply", 1500).turn(1, 0).growth("producers/*/replies", 10_000), [0]);
    assert_eq!(example("poison-message", 500).turn(0, 0).play(30_000).figures("destinations/*/received")[1], 0);
    assert_eq!(example("quota", 9000).growth("ledger/failed", 9000), [0]);
    assert!(example("quota", 9000).turn(0, 1).growth("ledger/failed", 9000)[0] > 0);
    assert_eq!(example("idle-consumer", 3500).turn(0, 1).play(5000).figures(DONE), [2, 8]);
    assert_eq!(example("per-jvm", 20_000).turn(0, 1).play(100).growth(RECEIVED, 6000), [4, 4, 4]);
    assert_eq!(example("store-and-forward", 20_000).turn(0, 0).growth("producers/*/sent", 8000), [10]);
    assert_eq!(example("unit-of-order", 1000).turn(0, 0).play(9000).growth(DONE, 14_000).iter().min(), Some(&9));
}

#[test]
fn format_1_reads_however_it_was_saved_and_is_written_whole() {
    let scenario = Scenario::parse(FORMAT_1).unwrap();
    let forms: Vec<_> = scenario.controls.iter().map(|control| (control.form.name(), control.options.len())).collect();
    assert_eq!(forms, [("slider", 0), ("switch", 2), ("choice", 3), ("field", 0), ("button", 2), ("button", 0)]);
    assert_eq!((scenario.captions[1].at_ms, &scenario.accepted["no-quota"][..]), (2000, &["jms1".to_owned()][..]));
    let typed = FORMAT_1.replace("type: slider", "Type: Slider").replace("max: 30", "max: '30'").replace('\n', "\r\n");
    for text in [scenario.to_yaml(), scenario.to_json(), format!("\u{feff}{typed}")] {
        assert_eq!(Scenario::parse(&text).unwrap(), scenario);
    }
}

#[test]
fn a_wrong_knob_or_caption_is_refused_with_its_line() {
    let long = format!("text: {}", "x".repeat(401));
    for (right, wrong, line, message) in [
        ("attribute: perSecond", "attribute: perSecnod", 15, "the nearest is perSecond"),
        ("max: 30", "max: 1", 15, "max must be more than min"),
        ("attribute: body", "attribute: body, min: 1", 18, "a field has no min"),
        (", steps: [{ do: send, client: web-shop }]", "", 24, "steps"),
        ("text: Orders wait.", &long, 26, "400"),
    ] {
        let error = Scenario::parse(&FORMAT_1.replace(right, wrong)).unwrap_err().to_string();
        assert!(error.starts_with(&format!("line {line},")) && error.contains(message), "{error}");
    }
}

#[test]
fn a_knob_and_a_caption_follow_a_rename() {
    let mut scenario = Scenario::parse(FORMAT_1).unwrap();
    for (kind, old) in [(Kind::Queue, "orders"), (Kind::Server, "ms1"), (Kind::JmsServer, "jms1")] {
        let key = scenario.model.of_kind(kind).next().unwrap().key.clone();
        scenario.edit(&Edit::rename(&key, &format!("new-{old}"))).unwrap();
    }
    assert_eq!(&*scenario.captions[1].subject(&scenario.model).unwrap().name, "new-orders");
    assert_eq!(scenario.accepted["no-quota"], ["new-jms1"]);
    let mut desk = Desk::of(scenario, 1000);
    assert_eq!((desk.knob(2).obstacle(&desk.0), desk.knob(4).position(&desk.0)), (None, Some(1)));
    assert_eq!(desk.turn(4, 0).knob(4).position(&desk.0), Some(0));
}

#[test]
fn every_attribute_can_be_pinned_and_its_knob_is_saved() {
    for &kind in Kind::ALL {
        for attribute in kind.attributes() {
            let resource = if kind == Kind::Domain { ResourceKey::domain() } else { ResourceKey::new(kind, "it") };
            for now in [attribute.default_value().unwrap_or_default(), 5.into()] {
                let controls = vec![Control::pinned(Binding { resource: resource.clone(), attribute }, &now)];
                let scenario = Scenario { controls, ..Scenario::default() };
                assert_eq!(Scenario::parse(&scenario.to_json()), Ok(scenario), "{kind:?} {}", attribute.name);
            }
        }
    }
}
