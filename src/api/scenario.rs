//! A scenario, and its run from start to end.

use std::rc::Rc;

use jms_sandbox_core::document::text::decode;
use jms_sandbox_core::document::write::escape_unprintable;
use jms_sandbox_core::document::{MAX_FILE_BYTES, too_large};
use jms_sandbox_core::engine::Interest;
use jms_sandbox_core::explain::MAX_JOURNEYS;
use jms_sandbox_core::scenario::{self, SourceMap};
use jms_sandbox_core::sim::{FinishedRun, Simulation};
use jms_sandbox_core::study::one_page::one_page;
use jms_sandbox_core::weblogic::runtime_beans::RuntimeBeans;

use crate::{Explanation, MAX_TIME_MS, MessageLog, ReadError, Report, ScenarioError};

/// A domain with its clients, a script and expectations. It may be incomplete or wrong until it is run.
#[derive(Clone, Debug)]
pub struct Scenario {
    pub(crate) data: Rc<scenario::Scenario>,
    /// None for an imported one.
    source: Option<Rc<SourceMap>>,
}

/// How far a long run has got.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress {
    /// The simulated time.
    pub time_ms: u64,
    /// Messages so far.
    pub sent: u64,
}

/// A run that has ended. Lines and columns are those of the scenario's text or, after an import, of its YAML.
#[derive(Clone, Debug)]
pub struct Run {
    /// What `jms-sandbox run --json` prints, which is also how it serializes.
    pub report: Report,
    /// The errors that failed a deployment at the start.
    pub errors: Vec<ReadError>,
    /// What is doubtful in the domain, though it ran.
    pub warnings: Vec<ReadError>,
    /// The expectations that the report does not meet. None if the scenario expects nothing.
    pub unmet: Option<Vec<ReadError>>,
    scenario: Rc<scenario::Scenario>,
}

impl Scenario {
    /// A larger file is refused.
    pub const MAX_BYTES: usize = MAX_FILE_BYTES;

    /// Reads YAML or JSON.
    pub fn parse(text: &str) -> Result<Self, ScenarioError> {
        let (data, source) = scenario::Scenario::parse_mapped(text)?;
        Ok(Self { data: Rc::new(data), source: Some(Rc::new(source)) })
    }

    /// Reads a file's content: UTF-8, unless a byte-order mark says otherwise.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, ScenarioError> {
        if bytes.len() > Self::MAX_BYTES {
            return Err(too_large().into());
        }
        Self::parse(&decode(bytes)?)
    }

    pub(crate) fn imported(data: scenario::Scenario) -> Self {
        Self { data: Rc::new(data), source: None }
    }

    /// Empty if it has none.
    pub fn name(&self) -> &str {
        &self.data.name
    }

    /// Where a run ends. Without it, a run ends when nothing is left to do.
    pub fn until_ms(&self) -> Option<u64> {
        self.data.until_ms
    }

    /// Replaces `untilMs`, with [`MAX_TIME_MS`] at most.
    pub fn set_until_ms(&mut self, until_ms: u64) {
        Rc::make_mut(&mut self.data).until_ms = Some(until_ms.min(MAX_TIME_MS));
    }

    /// Replaces the seed of every random draw.
    pub fn set_seed(&mut self, seed: u64) {
        Rc::make_mut(&mut self.data).seed = seed;
    }

    /// As a scenario file.
    pub fn to_yaml(&self) -> String {
        self.data.to_yaml()
    }

    /// As a scenario file, indented unless it would then be larger than [`Self::MAX_BYTES`].
    pub fn to_json(&self) -> String {
        let indented = escape_unprintable(&format!("{:#}\n", self.data.to_value()));
        if indented.len() > Self::MAX_BYTES { self.data.to_json() + "\n" } else { indented }
    }

    /// The same as [`Run::warnings`], without running it.
    pub fn warnings(&self) -> Vec<ReadError> {
        self.source().map(|source| FinishedRun::warnings_ahead(self.data.clone(), &source)).unwrap_or_default()
    }

    /// Runs it to its end. It is refused if the domain cannot run, the script is wrong, or it would never end.
    pub fn run(&self) -> Result<Run, ScenarioError> {
        self.run_with_progress(&mut |_| {})
    }

    /// As [`Self::run`], and calls `listener` many times a second.
    pub fn run_with_progress(&self, listener: &mut dyn FnMut(Progress)) -> Result<Run, ScenarioError> {
        let FinishedRun { scenario, report, errors, warnings, unmet } =
            FinishedRun::of(self.data.clone(), &*self.source()?, &mut |run| {
                listener(Progress { time_ms: run.now_ms(), sent: run.engine().messages_sent() });
            })?;
        Ok(Run { report, errors, warnings, unmet, scenario })
    }

    pub(crate) fn source(&self) -> Result<Rc<SourceMap>, ReadError> {
        let of_yaml = || Ok(Rc::new(scenario::Scenario::parse_mapped(&self.to_yaml())?.1));
        self.source.clone().map_or_else(of_yaml, Ok)
    }
}

impl Run {
    /// [`Self::explain`] follows this many messages.
    pub const MAX_JOURNEYS: u64 = MAX_JOURNEYS;

    /// Whether every resource deployed and every expectation is met.
    pub fn has_passed(&self) -> bool {
        self.report.failed_deployments.is_empty() && self.unmet.as_ref().is_none_or(Vec::is_empty)
    }

    /// Runs it again for the one-page report: a self-contained HTML file, whose replay link leads to the page at `site`.
    pub fn to_html(&self, site: &str) -> String {
        one_page(self.scenario.clone(), site).expect("it has run to its end before")
    }

    /// Runs it again for its state at the end, as WebLogic's REST API answers a search of `domainRuntime`.
    pub fn runtime_json(&self) -> String {
        let mut run = Simulation::new(self.scenario.clone(), Interest::default());
        run.advance(self.report.time_ms, u64::MAX);
        escape_unprintable(&format!("{:#}\n", RuntimeBeans::of(&run).domain()))
    }

    /// Runs it again for the life-cycle logs of the destinations that have `messageLoggingEnabled`.
    pub fn message_logs(&self) -> Vec<MessageLog> {
        MessageLog::of_scenario(self.scenario.clone(), self.report.time_ms)
    }

    /// Runs it again for each message's journey, and for why anything is unused, idle or waiting at the end.
    pub fn explain(&self) -> Explanation {
        self.scenario.clone().explain(self.report.time_ms)
    }
}
