//! A run that its caller drives.

use jms_sandbox_core::engine::Interest;
use jms_sandbox_core::sim;

use crate::{Command, Event, MAX_TIME_MS, Report, Scenario, ScenarioError};

/// Of one call of `advance_towards`.
const MOST_STEPS: u64 = 1000;
const MOST_STEPS_AT_ONE_INSTANT: u64 = 1_000_000;

/// A scenario on a virtual clock. Its script runs as the clock reaches each step. A clone is a cheap checkpoint.
#[derive(Clone)]
pub struct Simulation {
    run: sim::Simulation,
    /// Steps since an instant last came to rest.
    busy_steps: u64,
}

/// Why a simulation did not do as it was asked.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SimulationError {
    /// The command does not fit the run as it stands, for the reason given.
    #[error("{0}")]
    Refused(String),
    /// An edit has left this error in the domain. The clock stands until another edit mends it.
    #[error("The domain cannot run. {0}")]
    DomainCannotRun(String),
    /// The clients keep each other busy, and no time passes.
    #[error("The run is still busy at {0} ms after {MOST_STEPS_AT_ONE_INSTANT} steps, and may loop forever.")]
    StillBusy(u64),
    /// The time asked for is past [`MAX_TIME_MS`].
    #[error("The clock ends at {MAX_TIME_MS} ms.")]
    PastEndOfTime,
}

impl Simulation {
    /// At time 0, where nothing has happened yet. It keeps no events.
    pub fn new(scenario: &Scenario) -> Result<Self, ScenarioError> {
        Self::start(scenario, Interest::default())
    }

    /// As [`Self::new`], but it keeps every event until [`Self::take_events`].
    pub fn with_events(scenario: &Scenario) -> Result<Self, ScenarioError> {
        Self::start(scenario, Interest { log: true, events: true, ..Interest::default() })
    }

    fn start(scenario: &Scenario, interest: Interest) -> Result<Self, ScenarioError> {
        Ok(Self {
            run: sim::Simulation::checked(scenario.data.clone(), &*scenario.source()?, interest)?,
            busy_steps: 0,
        })
    }

    /// Does now what a script step would.
    pub fn apply(&mut self, command: &Command) -> Result<(), SimulationError> {
        self.run.apply(&command.0).map_err(|refusal| SimulationError::Refused(refusal.to_string()))
    }

    /// Runs the next thing on the agenda. False when nothing is left to do.
    pub fn step(&mut self) -> Result<bool, SimulationError> {
        self.check_domain()?;
        Ok(self.run.step())
    }

    /// Runs through this many more simulated milliseconds, the last one included.
    pub fn advance(&mut self, span_ms: u64) -> Result<(), SimulationError> {
        let until_ms = self.time_ms().saturating_add(span_ms);
        loop {
            self.advance_towards(until_ms)?;
            if self.has_finished(until_ms) {
                return Ok(());
            }
        }
    }

    /// A short part of the way to a time: one instant, or a part of a long one. Between parts, take the events.
    pub fn advance_towards(&mut self, until_ms: u64) -> Result<(), SimulationError> {
        self.check_domain()?;
        if until_ms > MAX_TIME_MS {
            return Err(SimulationError::PastEndOfTime);
        }
        let next_ms = self.next_ms().map_or(until_ms, |at_ms| at_ms.min(until_ms)).max(self.time_ms());
        self.busy_steps = if self.run.advance(next_ms, MOST_STEPS) { 0 } else { self.busy_steps + MOST_STEPS };
        if self.busy_steps > MOST_STEPS_AT_ONE_INSTANT {
            self.busy_steps = 0;
            return Err(SimulationError::StillBusy(next_ms));
        }
        Ok(())
    }

    /// Whether the clock has reached this time, and all that was due by then has happened.
    pub fn has_finished(&self, until_ms: u64) -> bool {
        self.time_ms() >= until_ms && self.next_ms().is_none_or(|at_ms| at_ms > until_ms)
    }

    /// The simulated time.
    pub fn time_ms(&self) -> u64 {
        self.run.now_ms()
    }

    /// When something next happens. None when nothing is left to do.
    pub fn next_ms(&self) -> Option<u64> {
        self.run.next_ms()
    }

    /// The totals so far.
    pub fn report(&self) -> Report {
        self.run.report()
    }

    /// What has happened since the last call, in order. Names are those of now, so call it before a rename.
    pub fn take_events(&mut self) -> impl Iterator<Item = Event> {
        let (events, run) = (self.run.take_events(), &self.run);
        events.into_iter().filter_map(|event| Event::of(&event, run))
    }

    fn check_domain(&self) -> Result<(), SimulationError> {
        self.run.obstacle().map_or(Ok(()), |error| Err(SimulationError::DomainCannotRun(error.to_string())))
    }
}
