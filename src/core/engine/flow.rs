//! Thresholds and producer flow control (FLOW-1 to FLOW-4).

use super::{Engine, ProducerId, Tally};
use crate::domain::{FlowControl, MemberId, Severity, Thresholds};

#[derive(Clone, Copy, Default)]
pub(super) struct Alarm {
    /// For messages and for bytes.
    over: [bool; 2],
    changed_ms: u64,
}

impl Alarm {
    #[inline]
    pub fn is_armed(&self) -> bool {
        self.over != [false; 2]
    }

    /// Says what changed, for the log.
    fn update(&mut self, thresholds: Option<Thresholds>, held: Tally, now_ms: u64) -> Vec<(Severity, String)> {
        let (was_armed, mut changes) = (self.is_armed(), Vec::new());
        let limits = thresholds.map_or([(u64::MAX, u64::MAX); 2], |thresholds| thresholds.0);
        for ((over, (low, high)), (amount, unit)) in
            self.over.iter_mut().zip(limits).zip([(held.messages, "Messages"), (held.bytes, "Bytes")])
        {
            if !*over && amount > high {
                *over = true;
                changes.push((
                    Severity::Warning,
                    format!("{unit} threshold exceeded: {amount} is above {high}. Flow control is armed."),
                ));
            } else if *over && amount < low.max(1) {
                *over = false;
                changes.push((Severity::Info, format!("{unit} threshold condition cleared at {amount}.")));
            }
        }
        if was_armed != self.is_armed() {
            self.changed_ms = now_ms;
        }
        changes
    }
}

/// One producer's cap towards one member.
#[derive(Clone, Copy)]
pub(super) struct Throttle {
    pub member: MemberId,
    pub per_second: f64,
    stepped_ms: u64,
    next_slot_us: u64,
}

impl Throttle {
    /// Takes the steps that fell due up to `until_ms`. False when the cap has been lifted.
    fn step(&mut self, control: FlowControl, down: bool, until_ms: u64) -> bool {
        let (minimum, maximum) = (control.minimum as f64, control.maximum as f64);
        let due = match control.interval_ms / control.steps {
            0 => control.steps,
            step_ms => {
                let due = until_ms.saturating_sub(self.stepped_ms) / step_ms;
                self.stepped_ms += due * step_ms;
                due
            }
        };
        let share = due as f64 / control.steps as f64;
        self.per_second = if down {
            // libm, because the platform's pow differs in the last bit.
            (self.per_second * libm::pow(minimum / maximum, share)).max(minimum)
        } else {
            self.per_second + (maximum - minimum) * share
        };
        down || self.per_second < maximum - 1e-6
    }
}

impl Engine {
    #[inline]
    pub(super) fn check_thresholds(&mut self, id: MemberId) {
        let spec = &self.members[id].spec;
        if spec.settings.thresholds.is_some() || self.jms_servers[spec.jms_server].has_thresholds {
            self.update_alarms(id);
        }
    }

    #[inline(never)]
    pub(super) fn update_alarms(&mut self, id: MemberId) {
        let member = &mut self.members[id];
        let spec = member.spec.clone();
        for (severity, text) in member.alarm.update(spec.settings.thresholds, member.held(), self.now_ms) {
            self.log(severity, spec.name.clone(), text);
        }
        let jms_server = &mut self.jms_servers[spec.jms_server];
        for (severity, text) in
            jms_server.alarm.update(self.topology.jms_servers[spec.jms_server].thresholds, jms_server.held, self.now_ms)
        {
            self.log(severity, self.topology.jms_servers[spec.jms_server].name.clone(), text);
        }
    }

    /// How long flow control holds this send back.
    #[inline(never)]
    pub(super) fn throttle_ms(&mut self, producer: ProducerId, id: MemberId, control: Option<FlowControl>) -> u64 {
        let member = &self.members[id];
        let alarms = [member.alarm, self.jms_servers[member.spec.jms_server].alarm];
        let armed = alarms.iter().any(Alarm::is_armed);
        let throttles = &mut self.producers[producer].throttles;
        let Some(control) = control.filter(|_| armed || !throttles.is_empty()) else { return 0 };
        let now_ms = self.now_ms;
        let deciding = alarms.iter().filter(|alarm| alarm.is_armed() == armed).map(|alarm| alarm.changed_ms);
        let changed_ms = if armed { deciding.min() } else { deciding.max() }.unwrap_or(0);
        // Up to the last change of the alarm, the cap moved the other way.
        throttles.retain_mut(|throttle| {
            throttle.member != id
                || ((changed_ms <= throttle.stepped_ms || throttle.step(control, !armed, changed_ms))
                    && throttle.step(control, armed, now_ms))
        });
        if armed && throttles.iter().all(|throttle| throttle.member != id) {
            throttles.push(Throttle {
                member: id,
                per_second: control.maximum as f64,
                stepped_ms: now_ms,
                next_slot_us: 0,
            });
        }
        let Some(throttle) = throttles.iter_mut().find(|throttle| throttle.member == id) else { return 0 };
        let slot_us = throttle.next_slot_us.max(now_ms * 1000);
        throttle.next_slot_us = slot_us + (1e6 / throttle.per_second) as u64;
        slot_us / 1000 - now_ms
    }
}
