//! Thresholds, which arm flow control (FLOW-1).

use super::{Destinations, Tally};
use crate::domain::{JmsServerId, MemberId, Severity, Thresholds, Topology};
use crate::engine::env::Env;

#[derive(Clone, Copy, Default)]
pub(super) struct ThresholdAlarm {
    /// For messages and for bytes.
    over: [bool; 2],
    changed_ms: u64,
}

impl ThresholdAlarm {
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

impl Destinations {
    /// Whether the member or its JMS server is over a threshold.
    #[inline]
    pub fn is_armed(&self, id: MemberId) -> bool {
        let member = &self.members[id];
        member.alarm.is_armed() || self.jms_server_is_armed(member.spec.jms_server)
    }

    pub fn jms_server_is_armed(&self, id: JmsServerId) -> bool {
        self.jms_servers[id].alarm.is_armed()
    }

    /// When `is_armed` last changed.
    pub fn alarm_changed_ms(&self, id: MemberId) -> u64 {
        let (member, armed) = (&self.members[id], self.is_armed(id));
        let alarms = [member.alarm, self.jms_servers[member.spec.jms_server].alarm];
        let deciding = alarms.iter().filter(|alarm| alarm.is_armed() == armed).map(|alarm| alarm.changed_ms);
        if armed { deciding.min() } else { deciding.max() }.unwrap_or(0)
    }

    /// After a member has got its settings.
    pub(super) fn note_thresholds(&mut self, topology: &Topology, id: MemberId) {
        let member = &mut self.members[id];
        let shared = topology.jms_servers[member.spec.jms_server].thresholds;
        member.has_thresholds = member.spec.settings.thresholds.or(shared).is_some();
    }

    #[inline]
    pub fn check_thresholds(&mut self, env: &mut Env, id: MemberId) {
        if self.members[id].has_thresholds {
            self.update_alarms(env, id);
        }
    }

    /// Also after an edit, which may have taken the thresholds away.
    pub fn update_alarms(&mut self, env: &mut Env, id: MemberId) {
        let member = &mut self.members[id];
        for (severity, text) in member.alarm.update(member.spec.settings.thresholds, member.held(), env.now_ms()) {
            env.log(severity, member.spec.name.clone(), text);
        }
        let id = member.spec.jms_server;
        let (jms_server, thresholds) = (&mut self.jms_servers[id], env.topology.jms_servers[id].thresholds);
        for (severity, text) in jms_server.alarm.update(thresholds, jms_server.held, env.now_ms()) {
            env.log(severity, env.topology.jms_servers[id].name.clone(), text);
        }
    }
}
