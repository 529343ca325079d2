//! What `jmsSandbox.create` gives: a simulation that its caller drives. It draws and stores nothing.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::rc::Rc;

use js_sys::{Error, Function, JSON, Object, RangeError, TypeError};
use wasm_bindgen::prelude::*;

use super::{Answer, events, function, plain, set, thrown};
use jms_sandbox_core::domain::catalog::MAX_TIME_MS;
use jms_sandbox_core::engine::Interest;
use jms_sandbox_core::scenario::{Command, Scenario};
use jms_sandbox_core::sim::Simulation;

const INTEREST: Interest = Interest { log: true, events: true, decisions: false, writes: false };
/// Listeners hear after each instant or, within a long one, after this many steps.
const SLICE: u64 = 1000;
const MOST_STEPS_AT_ONE_INSTANT: u64 = 1_000_000;

/// No borrow of these cells is held while a listener runs, as it may call back in.
struct Handle {
    /// None once it is closed.
    simulation: RefCell<Option<Simulation>>,
    listeners: RefCell<Vec<Rc<Function>>>,
    untold: RefCell<VecDeque<JsValue>>,
    is_telling: Cell<bool>,
}

type Method = fn(&Rc<Handle>, JsValue) -> Answer;

pub(super) fn create(text: JsValue) -> Answer {
    let text = text.as_string().ok_or_else(|| TypeError::new("create takes a scenario as YAML or JSON text"))?;
    let simulation = Simulation::from_text(&text, INTEREST).map_err(|input| thrown(&input))?;
    let handle = Rc::new(Handle {
        simulation: Some(simulation).into(),
        listeners: RefCell::default(),
        untold: RefCell::default(),
        is_telling: Cell::default(),
    });
    let methods: [(&str, Method); 8] = [
        ("apply", Handle::apply),
        ("step", Handle::step),
        ("advance", Handle::advance),
        ("timeMs", |handle, _| handle.with(|run| (run.now_ms() as f64).into())),
        ("nextMs", |handle, _| handle.with(|run| run.next_ms().map_or(JsValue::NULL, |at_ms| (at_ms as f64).into()))),
        ("report", |handle, _| plain(&handle.with(|run| run.report())?)),
        ("subscribe", Handle::subscribe),
        ("close", Handle::close),
    ];
    let object = Object::new();
    for (name, method) in methods {
        let handle = handle.clone();
        set(&object, name, function(move |argument| method(&handle, argument)));
    }
    Ok(object.into())
}

impl Handle {
    fn with<T>(&self, action: impl FnOnce(&mut Simulation) -> T) -> Result<T, JsValue> {
        self.simulation.borrow_mut().as_mut().map(action).ok_or_else(|| Error::new("This sandbox is closed.").into())
    }

    fn apply(self: &Rc<Self>, command: JsValue) -> Answer {
        let command = read_command(&command)?;
        let outcome = self.with(|run| run.apply(&command))?;
        self.tell()?;
        outcome.map(|()| JsValue::UNDEFINED).map_err(|refusal| Error::new(&refusal).into())
    }

    fn step(self: &Rc<Self>, _: JsValue) -> Answer {
        self.check_clock()?;
        let has_stepped = self.with(Simulation::step)?;
        self.tell().map(|()| has_stepped.into())
    }

    fn advance(self: &Rc<Self>, span: JsValue) -> Answer {
        let now_ms = self.with(|run| run.now_ms())?;
        let room_ms = (MAX_TIME_MS as u64).saturating_sub(now_ms);
        let span_ms = span.as_f64().filter(|ms| ms.fract() == 0.0 && (0.0..=room_ms as f64).contains(ms));
        let wrong = || RangeError::new(&format!("advance takes a whole number of milliseconds, from 0 to {room_ms}"));
        let until_ms = now_ms + span_ms.ok_or_else(wrong)? as u64;
        let mut instant = (now_ms, 0);
        loop {
            self.check_clock()?;
            let next_ms = self.with(|run| run.next_ms().map_or(until_ms, |at_ms| at_ms.min(until_ms)))?;
            instant = if next_ms == instant.0 { (next_ms, instant.1 + SLICE) } else { (next_ms, 0) };
            if instant.1 > MOST_STEPS_AT_ONE_INSTANT {
                let text = format!(
                    "The run is still busy at {next_ms} ms after {MOST_STEPS_AT_ONE_INSTANT} steps, and may loop forever."
                );
                return Err(Error::new(&text).into());
            }
            self.with(|run| run.advance(next_ms, SLICE))?;
            self.tell()?;
            // A listener may have closed it, or have given it more to do.
            let is_there =
                |run: &mut Simulation| run.now_ms() == until_ms && run.next_ms().is_none_or(|at_ms| at_ms > until_ms);
            if self.with(is_there).unwrap_or(true) {
                return Ok(JsValue::UNDEFINED);
            }
        }
    }

    fn check_clock(&self) -> Result<(), JsValue> {
        if self.is_telling.get() {
            return Err(Error::new("A listener cannot move the clock.").into());
        }
        match self.with(|run| run.obstacle().map(ToString::to_string))? {
            Some(error) => Err(Error::new(&format!("The domain cannot run. {error}")).into()),
            None => Ok(()),
        }
    }

    fn subscribe(self: &Rc<Self>, listener: JsValue) -> Answer {
        let listener: Rc<Function> =
            Rc::new(listener.dyn_into().map_err(|_| TypeError::new("subscribe takes a function"))?);
        self.with(|_| self.listeners.borrow_mut().push(listener.clone()))?;
        let (handle, listener) = (Rc::downgrade(self), Rc::downgrade(&listener));
        Ok(function(move |_| {
            if let Some(handle) = handle.upgrade() {
                handle.listeners.borrow_mut().retain(|other| Rc::as_ptr(other) != listener.as_ptr());
            }
            Ok(JsValue::UNDEFINED)
        }))
    }

    fn close(self: &Rc<Self>, _: JsValue) -> Answer {
        drop((self.simulation.take(), self.listeners.take(), self.untold.take()));
        Ok(JsValue::UNDEFINED)
    }

    /// Tells every listener of every new event, in order, and then throws what the first of them threw.
    fn tell(&self) -> Result<(), JsValue> {
        self.with(|run| {
            let events = run.take_events();
            if !self.listeners.borrow().is_empty() {
                self.untold.borrow_mut().extend(events.iter().filter_map(|event| events::describe(event, run)));
            }
        })?;
        if self.is_telling.replace(true) {
            return Ok(());
        }
        let mut outcome = Ok(());
        let next = || self.untold.borrow_mut().pop_front();
        while let Some(event) = next() {
            let listeners: Vec<_> = self.listeners.borrow().iter().map(Rc::downgrade).collect();
            for listener in listeners.iter().filter_map(|listener| listener.upgrade()) {
                outcome = outcome.and(listener.call1(&JsValue::UNDEFINED, &event).map(drop));
            }
        }
        self.is_telling.set(false);
        outcome
    }
}

/// A command is a script step without its time, and the file's reader checks it.
fn read_command(command: &JsValue) -> Result<Command, JsValue> {
    let wrong = || TypeError::new("apply takes a command such as { do: 'crash', server: 'ms1' }");
    let text = JSON::stringify(command)?.as_string().ok_or_else(wrong)?;
    let Ok(serde_json::Value::Object(mut step)) = serde_json::from_str(&text) else { return Err(wrong().into()) };
    if step.insert("atMs".into(), 0.into()).is_some() {
        return Err(Error::new("apply acts now, so its command has no atMs.").into());
    }
    let file = serde_json::json!({ "script": [step] }).to_string();
    let mut scenario = Scenario::parse(&file).map_err(|error| Error::new(&error.message))?;
    Ok(scenario.script.remove(0).command)
}
