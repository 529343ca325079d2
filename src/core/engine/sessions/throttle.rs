//! Producer flow control (FLOW-2 to FLOW-4).

use crate::domain::{FlowControl, MemberId};

/// One producer's cap towards one member.
#[derive(Clone, Copy)]
struct Throttle {
    member: MemberId,
    per_second: f64,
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

#[derive(Clone, Default)]
pub(super) struct Throttles(Vec<Throttle>);

impl Throttles {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn lowest_per_second(&self) -> Option<f64> {
        self.0.iter().map(|throttle| throttle.per_second).reduce(f64::min)
    }

    /// How long a send is held back, towards a member that has been `armed` or not since `changed_ms`.
    pub fn wait_ms(
        &mut self,
        control: FlowControl,
        member: MemberId,
        armed: bool,
        changed_ms: u64,
        now_ms: u64,
    ) -> u64 {
        // Up to the last change of the alarm, the cap moved the other way.
        self.0.retain_mut(|throttle| {
            throttle.member != member
                || ((changed_ms <= throttle.stepped_ms || throttle.step(control, !armed, changed_ms))
                    && throttle.step(control, armed, now_ms))
        });
        if armed && self.0.iter().all(|throttle| throttle.member != member) {
            self.0.push(Throttle { member, per_second: control.maximum as f64, stepped_ms: now_ms, next_slot_us: 0 });
        }
        let Some(throttle) = self.0.iter_mut().find(|throttle| throttle.member == member) else { return 0 };
        let slot_us = throttle.next_slot_us.max(now_ms * 1000);
        throttle.next_slot_us = slot_us + (1e6 / throttle.per_second) as u64;
        slot_us / 1000 - now_ms
    }
}
