//! When a playing run is rendered and stored, so that no frame of the screen has both heavy jobs.

use jms_sandbox_core::sim::Simulation;

const RENDER_EVERY_MS: f64 = 125.0;
/// A commit holds every client's progress, however little else has changed. With more clients and members than the
/// first figure, there is one in as many frames as the second.
const RARE_COMMITS: (usize, usize) = (100, 4);

#[derive(Default)]
pub struct RenderSchedule {
    /// Since the last frame with a commit. None if every frame may have one.
    frames: Option<usize>,
    is_due: bool,
    last_ms: f64,
}

impl RenderSchedule {
    /// A frame of the screen begins.
    pub fn next_turn(&mut self, shown: &Simulation, is_playing: bool) {
        let is_heavy =
            is_playing && shown.client_count() + shown.engine().topology().members.ids().len() > RARE_COMMITS.0;
        self.frames = is_heavy.then(|| self.frames.map_or(0, |frames| (frames + 1) % RARE_COMMITS.1));
    }

    pub fn is_turn_to_store(&self) -> bool {
        self.frames.is_none_or(|frames| frames == 0)
    }

    /// Another state of the run is shown.
    pub fn fall_behind(&mut self) {
        self.is_due = true;
    }

    /// Whether to render now.
    pub fn begin(&mut self, at_once: bool, real_ms: f64) -> bool {
        let begins = self.is_due && (at_once || (self.frames != Some(0) && real_ms - self.last_ms >= RENDER_EVERY_MS));
        if begins {
            (self.is_due, self.last_ms) = (false, real_ms);
        }
        begins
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
            schedule.begin(at_once, real_ms)
        };
        assert_eq!([1000.0, 1124.0, 1125.0].map(|real_ms| renders(false, real_ms)), [true, false, true]);
        assert!(renders(true, 1126.0));
        assert!(!schedule.begin(true, 2000.0), "nothing is behind");
    }

    #[test]
    fn while_a_crowd_plays_every_fourth_frame_stores_and_the_others_may_render() {
        let clients: Vec<_> = (0..100).map(|number| format!("{{name: p{number}, destination: jms/orders}}")).collect();
        let crowd = run(&format!("clients: {{producers: [{}]}}", clients.join(", ")));
        let mut schedule = RenderSchedule::default();
        for frame in 0..7 {
            schedule.next_turn(&crowd, true);
            schedule.fall_behind();
            let jobs = [schedule.is_turn_to_store(), schedule.begin(false, f64::from(frame + 1) * 1000.0)];
            assert_eq!(jobs, [frame % 4 == 0, frame % 4 != 0]);
        }
        schedule.next_turn(&crowd, false);
        assert!(schedule.is_turn_to_store());
    }
}
