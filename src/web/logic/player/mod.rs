//! The live run, and all that a person does to it: play, pace, seek, fork, edit and undo.
//!
//! It knows nothing of storage. What it has done leaves by `take_writes`, `take_frame` and `poll`.
//! In the past the live run is a replay, which gives no writes; acting there makes it the present.

mod pace;
mod proposal;
#[cfg(test)]
mod tests;
mod undo;

use std::cell::OnceCell;
use std::collections::VecDeque;
use std::mem::take;
use std::rc::Rc;

use jms_sandbox_core::engine::{Event, EventKind, Interest, StoreWrite};
use jms_sandbox_core::explain::Recent;
use jms_sandbox_core::scenario::{Command, Edit, EditError, Scenario};
use jms_sandbox_core::sim::history::{History, Moment};
use jms_sandbox_core::sim::{CommandError, Simulation};

use crate::frame::{Frame, FrameCause};
use crate::numbers::seconds;
pub use pace::{Controls, Moments, PAUSED_AT_END, Pacer, Speed, WORK_MS};
use proposal::ProposalKind;
pub use proposal::{LossWarning, Proposal};
use undo::{EditKind, UndoSteps};

/// What every run on the page reports.
pub const INTEREST: Interest = Interest { log: true, events: true, decisions: true, writes: true };
/// Engine steps between looks at the real clock.
const SLICE: u64 = 100;
/// Of a new scenario's first instant, which may have no end, this many run before it is shown.
const FIRST_STEPS: u64 = 10_000;
/// A frame keeps this many events, and then only the rare kinds, up to the second limit.
const MOST_EVENTS: usize = 4000;
const MOST_EVENTS_WITH_RARE: usize = 4500;
/// In the past, what is recent is found by replaying at least this many steps.
const RECALLED_STEPS: u64 = 2000;

/// What the page must tell its components, or the person.
#[derive(Debug, PartialEq)]
pub enum Announcement {
    /// Playing, the speed, the saving, being in the past, or what can be undone has changed.
    Controls,
    /// Passing notices, such as "Undo brings it back", were about the edit before.
    Edit,
    /// A person acts in the past: what followed this moment is discarded.
    Fork(Moment),
    Notice(String),
}

#[derive(Clone, Copy)]
enum Seek {
    To(u64),
    StepBack,
}

pub struct Player {
    live: Simulation,
    history: History,
    /// An outside clock advances the run, and the history does not follow it.
    is_driven: bool,
    /// The latest decisions and messages of the present, and of the past once they are asked for.
    recent: Recent,
    recalled: OnceCell<Recent>,
    /// The run leaves the present only when all of that is stored, so these may have to wait.
    seeks: Vec<Seek>,
    jumps: u64,
    controls: Controls,
    pacer: Pacer,
    moments: Moments,
    /// The scenario's `untilMs` still lies ahead, and will pause the run.
    stops_at_end: bool,
    /// A presenter's next caption lies ahead: the run hurries there.
    hurries_to_ms: Option<u64>,
    /// The run pauses here, once.
    holds_at_ms: Option<u64>,
    undo_steps: UndoSteps,
    events: Vec<Event>,
    writes: Vec<StoreWrite>,
    /// The greatest cause for showing what the run has done since the last frame.
    due: Option<FrameCause>,
    announcements: VecDeque<Announcement>,
}

impl Player {
    pub fn new(mut live: Simulation, controls: Controls) -> Self {
        Self {
            history: History::new(&mut live),
            is_driven: false,
            recent: Recent::default(),
            recalled: OnceCell::new(),
            seeks: Vec::new(),
            jumps: 0,
            controls,
            pacer: Pacer::default(),
            moments: Moments::default(),
            stops_at_end: live.now_ms() == 0,
            hurries_to_ms: None,
            holds_at_ms: None,
            undo_steps: UndoSteps::default(),
            events: Vec::new(),
            writes: Vec::new(),
            due: None,
            announcements: VecDeque::new(),
            live,
        }
    }

    /// At time 0.
    pub fn of(scenario: Rc<Scenario>, playing: bool) -> Self {
        Self::new(Simulation::new(scenario, INTEREST), Controls::new(playing))
    }

    /// For an outside clock, which calls `drive`.
    pub fn driven(scenario: Rc<Scenario>) -> Self {
        let live = Simulation::new(scenario, INTEREST);
        Self { live: live.clone(), is_driven: true, ..Self::new(live, Controls::new(false)) }
    }

    /// It may be ahead of what is stored, so it is not for drawing.
    pub fn live(&self) -> &Simulation {
        &self.live
    }

    /// The latest state, even while the past is looked at.
    pub fn present(&self) -> &Simulation {
        self.history.present().unwrap_or(&self.live)
    }

    pub fn history(&self) -> &History {
        &self.history
    }

    pub fn is_in_past(&self) -> bool {
        self.history.present().is_some()
    }

    /// Grows whenever the run is put at another moment, or replaced.
    pub fn jumps(&self) -> u64 {
        self.jumps
    }

    /// The latest decisions and messages, at the live run's time.
    pub fn recent(&self) -> &Recent {
        if !self.is_in_past() {
            return &self.recent;
        }
        self.recalled.get_or_init(|| {
            let mut recalled = Recent::default();
            self.history.recall(&self.live, RECALLED_STEPS, |event| recalled.hear(event));
            recalled
        })
    }

    // Playing.

    pub fn controls(&self) -> Controls {
        self.controls
    }

    pub fn set_playing(&mut self, playing: bool) {
        self.hurries_to_ms.take_if(|_| !playing);
        self.set_controls(Controls { playing, ..self.controls });
    }

    /// Goes to this time, forwards or back, and plays from there.
    pub fn play_from(&mut self, at_ms: u64) {
        if at_ms < self.live.now_ms() {
            self.seek(at_ms);
        } else {
            self.hurries_to_ms = Some(at_ms);
        }
        self.holds_at_ms = None;
        self.set_playing(true);
    }

    /// Has the run pause when it gets to this time.
    pub fn hold_at(&mut self, at_ms: Option<u64>) {
        self.holds_at_ms = at_ms;
    }

    /// Paces the run by a story, on top of its speed.
    pub fn pace_by(&mut self, moments: Moments) {
        self.moments = moments;
    }

    pub fn set_speed(&mut self, speed: Speed) {
        self.set_controls(Controls { speed, ..self.controls });
    }

    fn set_controls(&mut self, controls: Controls) {
        if std::mem::replace(&mut self.controls, controls) != controls {
            self.announce(Announcement::Controls);
            self.publish(FrameCause::Person);
        }
    }

    /// Pauses, and runs the next thing on the agenda.
    pub fn step(&mut self) {
        self.set_playing(false);
        if self.can_go_on() && !self.go_on(&History::step) {
            let text = "Nothing is left to do: no client or script step is waiting for its turn.";
            self.announce(Announcement::Notice(text.into()));
        }
        self.publish(FrameCause::Person);
    }

    /// Lets as much simulated time pass as `elapsed_ms` of real time are worth, within `WORK_MS` of `real_ms`.
    /// `store` takes the writes, and says false when it must catch up before the run goes on.
    pub(crate) fn play_for(
        &mut self,
        elapsed_ms: f64,
        real_ms: &dyn Fn() -> f64,
        store: &mut dyn FnMut(Vec<StoreWrite>) -> bool,
    ) {
        if !self.controls.playing || !self.can_go_on() || !self.seeks.is_empty() || self.moments.waits(elapsed_ms) {
            return;
        }
        let (target_ms, is_end) = self.target(elapsed_ms);
        let (deadline_ms, mut arrived) = (real_ms() + WORK_MS, false);
        self.gather();
        while !arrived && store(self.take_writes()) && real_ms() < deadline_ms {
            arrived = self.go_on(&|history, live| history.advance(live, target_ms, SLICE));
        }
        self.publish(FrameCause::Time);
        self.hurries_to_ms.take_if(|at_ms| self.live.now_ms() >= *at_ms);
        if self.holds_at_ms.take_if(|at_ms| arrived && self.live.now_ms() >= *at_ms).is_some() {
            self.set_playing(false);
        }
        if arrived && is_end {
            self.stops_at_end = false;
            self.set_playing(false);
            self.announce(Announcement::Notice(PAUSED_AT_END.into()));
        }
    }

    /// The simulated time to reach in this frame, and whether that is the scenario's end.
    fn target(&mut self, elapsed_ms: f64) -> (u64, bool) {
        let now_ms = self.live.now_ms();
        let (speed, leg_end_ms) = match (self.controls.speed, self.moments.leg(now_ms)) {
            (Speed::Times(speed), Some((factor, end_ms))) => (Speed::Times(speed * factor), end_ms),
            (speed, _) => (speed, u64::MAX),
        };
        let owed_ms = self.pacer.owed_ms(speed, elapsed_ms, self.live.next_ms().is_none());
        let target_ms = now_ms.saturating_add(owed_ms).min(leg_end_ms);
        let target_ms = self.hurries_to_ms.unwrap_or(target_ms).min(self.holds_at_ms.unwrap_or(u64::MAX)).max(now_ms);
        let Some(end_ms) = self.live.scenario().until_ms else { return (target_ms, false) };
        self.stops_at_end = now_ms < end_ms || (now_ms == end_ms && self.stops_at_end);
        if self.stops_at_end && target_ms >= end_ms { (end_ms, true) } else { (target_ms, false) }
    }

    /// In the past, the edit that mended a broken domain may lie ahead.
    fn can_go_on(&self) -> bool {
        self.live.can_run() || self.is_in_past()
    }

    /// Moves the run forward through its history, which from the past may reach the present.
    fn go_on(&mut self, go: &dyn Fn(&mut History, &mut Simulation) -> bool) -> bool {
        let was_in_past = self.is_in_past();
        let outcome = go(&mut self.history, &mut self.live);
        if was_in_past && !self.is_in_past() {
            // The present's frames hold only what is new.
            self.events.clear();
            self.announce(Announcement::Controls);
        }
        self.gather();
        outcome
    }

    /// For an outside clock: advances the run. It is shown at the next `publish`.
    pub fn drive<T>(&mut self, advance: impl FnOnce(&mut Simulation) -> T) -> T {
        let outcome = advance(&mut self.live);
        self.gather();
        outcome
    }

    // Seeking.

    /// Pauses, and goes to the run as it was at this time. The present's time, or a later one, is the way back.
    pub fn seek(&mut self, at_ms: u64) {
        self.set_playing(false);
        self.seeks = vec![Seek::To(at_ms)];
    }

    /// Pauses, and takes back the last step or action.
    pub fn step_back(&mut self) {
        self.set_playing(false);
        self.seeks.push(Seek::StepBack);
    }

    pub fn return_to_now(&mut self) {
        self.seeks.clear();
        if self.is_in_past() {
            self.history.return_to_present(&mut self.live);
            self.after_jump();
        }
    }

    /// Makes the seeks that wait. All that the run has done must be stored.
    pub(crate) fn make_seeks(&mut self) {
        if self.seeks.is_empty() {
            return;
        }
        for seek in take(&mut self.seeks) {
            match seek {
                Seek::To(at_ms) => self.history.seek(&mut self.live, at_ms),
                Seek::StepBack => _ = self.history.step_back(&mut self.live),
            }
        }
        self.after_jump();
    }

    fn after_jump(&mut self) {
        self.recalled.take();
        self.jumps += 1;
        self.publish(FrameCause::Jump);
        self.announce(Announcement::Controls);
    }

    // Acting.

    /// Does now what a script step would.
    pub fn apply(&mut self, command: &Command) -> Result<(), CommandError> {
        if self.is_in_past() {
            // A command that is refused must not cost the future.
            self.live.clone().apply(command)?;
        }
        self.act(|live| live.apply(command))
    }

    /// The one place where a person changes the run. In the past, it forks.
    pub fn act<T>(&mut self, action: impl FnOnce(&mut Simulation) -> T) -> T {
        self.fork();
        let outcome = if self.is_driven { action(&mut self.live) } else { self.history.act(&mut self.live, action) };
        self.publish(FrameCause::Person);
        outcome
    }

    /// Makes the past the present. The writes turn the abandoned present's stores into this one's.
    fn fork(&mut self) {
        if !self.is_in_past() {
            return;
        }
        self.recent = self.recent().clone();
        self.recalled.take();
        let abandoned = self.history.fork(&mut self.live).expect("the run is in the past");
        self.writes.extend(self.live.engine().writes_since(abandoned.engine()));
        let discarded = seconds(abandoned.now_ms() - self.live.now_ms());
        let mut text = format!("The run goes on from here. The {discarded} that followed are discarded.");
        if abandoned.scenario() != self.live.scenario() {
            self.undo_steps.record(abandoned.scenario().clone(), false, EditKind::New);
            text += " Undo can bring back the edits made in them.";
        }
        self.announcements.extend([
            Announcement::Fork(self.live.moment()),
            Announcement::Controls,
            Announcement::Notice(text),
        ]);
    }

    // Editing. Each proposal is None if there is nothing to do.

    /// Edits as one undo step.
    pub fn propose_edit(&self, edits: &[Edit]) -> Result<Option<Proposal>, EditError> {
        let mut scenario = Scenario::clone(self.live.scenario());
        let written = edits.iter().try_for_each(|edit| scenario.edit(edit));
        let written = written.map(|()| self.propose_scenario(scenario));
        if !matches!(written, Ok(Some(_))) {
            // The forms show the script's edits too.
            let mut model = self.live.model().clone();
            if edits.iter().all(|edit| model.edit(edit).is_ok()) && model != *self.live.model() {
                return Ok(Some(Proposal(ProposalKind::EditRun(edits.iter().cloned().map(Command::Edit).collect()))));
            }
        }
        written
    }

    /// Another scenario as one undo step.
    pub fn propose_scenario(&self, scenario: Scenario) -> Option<Proposal> {
        (scenario != **self.live.scenario()).then(|| Proposal(ProposalKind::Revise(Rc::new(scenario), EditKind::New)))
    }

    pub fn propose_undo(&self) -> Option<Proposal> {
        Some(Proposal::retrace(self.undo_steps.next_undo().filter(|_| !self.is_in_past())?, EditKind::Undo))
    }

    pub fn propose_redo(&self) -> Option<Proposal> {
        Some(Proposal::retrace(self.undo_steps.next_redo().filter(|_| !self.is_in_past())?, EditKind::Redo))
    }

    /// What to ask before it is carried out, if it would destroy messages or subscriptions.
    pub fn warning(&self, proposal: &Proposal) -> Option<LossWarning> {
        proposal.warning(&self.live)
    }

    pub(crate) fn carry_out(&mut self, Proposal(proposal): &Proposal) -> Changed {
        match proposal {
            ProposalKind::Revise(scenario, kind) => {
                self.announce(Announcement::Edit);
                self.fork();
                self.undo_steps.record(self.live.scenario().clone(), false, *kind);
                self.act(|live| live.revise(scenario.clone()));
                self.announce(Announcement::Controls);
                Changed::Scenario
            }
            ProposalKind::EditRun(commands) => {
                let text = match self.act(|live| commands.iter().try_for_each(|command| live.apply(command))) {
                    Ok(()) => {
                        "This changes what the script did, so it lasts only until a restart and cannot be undone."
                            .into()
                    }
                    Err(refusal) => refusal.to_string(),
                };
                self.announce(Announcement::Notice(text));
                Changed::Run
            }
            ProposalKind::Begin(scenario, kind) => {
                self.undo_steps.record(self.present().scenario().clone(), true, *kind);
                self.replace_run(Simulation::new(scenario.clone(), INTEREST));
                // So that a paused run shows its backlogs too.
                self.go_on(&|history, live| history.advance(live, 0, FIRST_STEPS));
                self.announcements.extend([Announcement::Edit, Announcement::Controls]);
                self.publish(FrameCause::NewHistory);
                Changed::Everything
            }
            ProposalKind::Restart => {
                self.replace_run(Simulation::new(self.live.scenario().clone(), INTEREST));
                self.publish(FrameCause::NewHistory);
                Changed::Everything
            }
        }
    }

    pub(crate) fn forget_undo_steps(&mut self) {
        self.undo_steps = UndoSteps::default();
    }

    /// For the workspace that a visit becomes.
    pub(crate) fn inherit_undo_steps(&mut self, from: Self) {
        self.undo_steps = from.undo_steps;
    }

    /// Begins a new history, and forgets what the old run had not shown. The controls, the pace and the undo steps stay.
    pub(crate) fn replace_run(&mut self, run: Simulation) {
        let (undo_steps, announcements) = (take(&mut self.undo_steps), take(&mut self.announcements));
        let moments = take(&mut self.moments);
        *self = Self { jumps: self.jumps + 1, undo_steps, announcements, moments, ..Self::new(run, self.controls) };
    }

    /// To components, taking another player's place is a jump.
    pub(crate) fn succeed(&mut self, earlier: &Self) {
        self.jumps = earlier.jumps + 1;
    }

    // Output.

    /// Makes a frame due.
    pub fn publish(&mut self, cause: FrameCause) {
        self.gather();
        self.due = self.due.max(Some(cause));
    }

    fn gather(&mut self) {
        let is_in_past = self.is_in_past();
        let mut recent = if is_in_past { self.recalled.get_mut() } else { Some(&mut self.recent) };
        for event in self.live.take_events() {
            recent.iter_mut().for_each(|recent| recent.hear(&event));
            if self.events.len() < if is_rare(&event) { MOST_EVENTS_WITH_RARE } else { MOST_EVENTS } {
                self.events.push(event);
            }
        }
        let writes = self.live.take_writes();
        if !is_in_past {
            self.writes.extend(writes);
        }
    }

    pub(crate) fn announce(&mut self, announcement: Announcement) {
        self.announcements.push_back(announcement);
    }

    pub(crate) fn poll(&mut self) -> Option<Announcement> {
        self.announcements.pop_front()
    }

    pub(crate) fn take_writes(&mut self) -> Vec<StoreWrite> {
        take(&mut self.writes)
    }

    pub(crate) fn due(&self) -> Option<FrameCause> {
        self.due
    }

    /// Whether the next frame would soon have to drop events.
    pub(crate) fn is_piling_up(&self) -> bool {
        self.events.len() >= MOST_EVENTS / 2
    }

    pub(crate) fn take_frame(&mut self) -> Option<Frame> {
        Some(Frame { cause: self.due.take()?, run: Rc::new(self.live.clone()), events: take(&mut self.events) })
    }
}

/// What carrying out a proposal has changed.
pub(crate) enum Changed {
    Run,
    Scenario,
    /// The run is another, and no writes lead to its stores.
    Everything,
}

fn is_rare(event: &Event) -> bool {
    use EventKind::*;
    matches!(
        event.kind,
        Log(_)
            | ServerChanged { .. }
            | JmsServerChanged { .. }
            | LinkChanged { .. }
            | StoreChanged { .. }
            | SideChanged { .. }
    )
}
