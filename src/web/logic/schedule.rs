//! When the panels and the stage render. While a crowded scenario plays, the page's heavy jobs take turns, one to a
//! frame of the screen, so that no frame is late.

use jms_sandbox_core::sim::Simulation;

use HeavyJob::{Panels, Stage, Store};

/// More clients and members than this are a crowd.
const CROWD: usize = 100;
const TURNS: [HeavyJob; 8] = [Store, Stage, Panels, Stage, Store, Stage, Stage, Stage];
const RENDER_EVERY_MS: f64 = 125.0;

#[derive(Clone, Copy, PartialEq)]
enum HeavyJob {
    /// A commit holds every client's progress, however little else has changed.
    Store,
    Stage,
    Panels,
}

#[derive(Default)]
struct Rendering {
    is_due: bool,
    last_ms: f64,
}

#[derive(Default)]
pub struct RenderSchedule {
    takes_turns: bool,
    turn: usize,
    panels: Rendering,
    stage: Rendering,
}

impl RenderSchedule {
    /// A frame of the screen begins.
    pub fn next_turn(&mut self, shown: &Simulation, is_playing: bool) {
        self.takes_turns = is_playing && shown.client_count() + shown.engine().topology().members.ids().len() > CROWD;
        self.turn = (self.turn + 1) % TURNS.len();
    }

    pub fn takes_turns(&self) -> bool {
        self.takes_turns
    }

    pub fn is_turn_to_store(&self) -> bool {
        self.has_turn(Store)
    }

    fn has_turn(&self, job: HeavyJob) -> bool {
        !self.takes_turns || TURNS[self.turn] == job
    }

    /// Another state of the run is shown.
    pub fn fall_behind(&mut self) {
        (self.panels.is_due, self.stage.is_due) = (true, true);
    }

    /// The stage renders on its next turn, however lately it did.
    pub fn hurry_stage(&mut self) {
        self.stage = Rendering { is_due: true, last_ms: f64::MIN };
    }

    /// Whether the panels, and the stage, are to render now.
    pub fn begin(&mut self, at_once: bool, real_ms: f64) -> [bool; 2] {
        let turns = [self.has_turn(Panels), self.has_turn(Stage)];
        [(&mut self.panels, turns[0]), (&mut self.stage, turns[1])].map(|(rendering, has_turn)| {
            let begins = rendering.is_due && (at_once || (has_turn && real_ms - rendering.last_ms >= RENDER_EVERY_MS));
            if begins {
                *rendering = Rendering { is_due: false, last_ms: real_ms };
            }
            begins
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::run;

    #[test]
    fn playing_renders_eight_times_a_second_and_a_person_s_action_at_once() {
        let mut schedule = RenderSchedule::default();
        let mut renders = |at_once, real_ms| {
            schedule.fall_behind();
            schedule.begin(at_once, real_ms) == [true; 2]
        };
        assert_eq!([1000.0, 1124.0, 1125.0].map(|real_ms| renders(false, real_ms)), [true, false, true]);
        assert!(renders(true, 1126.0));
        assert_eq!(schedule.begin(true, 2000.0), [false; 2], "nothing is behind");
    }

    #[test]
    fn while_a_crowd_plays_each_frame_has_one_heavy_job_and_none_is_left_out() {
        let clients: Vec<_> = (0..100).map(|number| format!("{{name: p{number}, destination: jms/orders}}")).collect();
        let crowd = run(&format!("clients: {{producers: [{}]}}", clients.join(", ")));
        let (mut schedule, mut done) = (RenderSchedule::default(), [0; 3]);
        for frame in 1..=8 {
            schedule.next_turn(&crowd, true);
            schedule.fall_behind();
            let [panels, stage] = schedule.begin(false, f64::from(frame) * 1000.0);
            let jobs = [schedule.is_turn_to_store(), panels, stage];
            assert_eq!(jobs.iter().filter(|job| **job).count(), 1);
            done.iter_mut().zip(jobs).for_each(|(count, job)| *count += u32::from(job));
        }
        assert!(done.iter().all(|count| *count > 0));
        schedule.next_turn(&crowd, false);
        assert!(!schedule.takes_turns());
    }
}
