//! What `jmsSandbox.create` gives: a simulation that its caller drives. It draws and stores nothing.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::rc::Rc;

use js_sys::{Error, Function, JSON, Object, RangeError, TypeError};
use wasm_bindgen::prelude::*;

use super::{JsResult, events, function, plain, refused, scenario, set, thrown};
use jms_sandbox::{Command, MAX_TIME_MS, Simulation};

/// No borrow of these cells is held while a listener runs, as it may call back in.
struct Handle {
    /// None once it is closed.
    simulation: RefCell<Option<Simulation>>,
    listeners: RefCell<Vec<Rc<Function>>>,
    untold: RefCell<VecDeque<JsValue>>,
    is_telling: Cell<bool>,
}

type HandleMethod = fn(&Rc<Handle>, JsValue) -> JsResult;

pub(super) fn create(text: JsValue) -> JsResult {
    let simulation = Simulation::with_events(&scenario(&text, "create")?).map_err(thrown)?;
    let handle = Rc::new(Handle {
        simulation: Some(simulation).into(),
        listeners: RefCell::default(),
        untold: RefCell::default(),
        is_telling: Cell::default(),
    });
    let methods: [(&str, HandleMethod); 8] = [
        ("apply", Handle::apply),
        ("step", Handle::step),
        ("advance", Handle::advance),
        ("timeMs", |handle, _| handle.with(|run| (run.time_ms() as f64).into())),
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

    fn apply(self: &Rc<Self>, command: JsValue) -> JsResult {
        let command = read_command(&command)?;
        let outcome = self.with(|run| run.apply(&command))?;
        self.tell()?;
        outcome.map(|()| JsValue::UNDEFINED).map_err(refused)
    }

    fn step(self: &Rc<Self>, _: JsValue) -> JsResult {
        self.check_clock()?;
        let has_stepped = self.with(Simulation::step)?.map_err(refused)?;
        self.tell().map(|()| has_stepped.into())
    }

    fn advance(self: &Rc<Self>, span: JsValue) -> JsResult {
        let now_ms = self.with(|run| run.time_ms())?;
        let room_ms = MAX_TIME_MS.saturating_sub(now_ms);
        let span_ms = span.as_f64().filter(|ms| ms.fract() == 0.0 && (0.0..=room_ms as f64).contains(ms));
        let wrong = || RangeError::new(&format!("advance takes a whole number of milliseconds, from 0 to {room_ms}"));
        let until_ms = now_ms + span_ms.ok_or_else(wrong)? as u64;
        loop {
            self.check_clock()?;
            let outcome = self.with(|run| run.advance_towards(until_ms))?;
            self.tell()?;
            outcome.map_err(refused)?;
            // A listener may have closed it, or have given it more to do.
            if self.with(|run| run.has_finished(until_ms)).unwrap_or(true) {
                return Ok(JsValue::UNDEFINED);
            }
        }
    }

    fn check_clock(&self) -> Result<(), JsValue> {
        if self.is_telling.get() {
            return Err(Error::new("A listener cannot move the clock.").into());
        }
        Ok(())
    }

    fn subscribe(self: &Rc<Self>, listener: JsValue) -> JsResult {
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

    fn close(self: &Rc<Self>, _: JsValue) -> JsResult {
        drop((self.simulation.take(), self.listeners.take(), self.untold.take()));
        Ok(JsValue::UNDEFINED)
    }

    /// Tells every listener of every new event, in order, and then throws what the first of them threw.
    fn tell(&self) -> Result<(), JsValue> {
        self.with(|run| {
            let events = run.take_events();
            if !self.listeners.borrow().is_empty() {
                self.untold.borrow_mut().extend(events.map(events::describe));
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

fn read_command(command: &JsValue) -> Result<Command, JsValue> {
    let wrong = || TypeError::new("apply takes a command such as { do: 'crash', server: 'ms1' }");
    let text = JSON::stringify(command)?.as_string().filter(|text| text.starts_with('{'));
    text.ok_or_else(wrong)?.parse().map_err(refused)
}
