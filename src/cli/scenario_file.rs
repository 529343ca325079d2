//! What the commands that run a scenario share: reading it, and writing the one-page report.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use jms_sandbox::{MAX_TIME_MS, Scenario, ScenarioError};

use super::run::tell_each;
use super::{BadInput, STDIN};

#[derive(clap::Args)]
pub(super) struct ScenarioFile {
    /// The scenario, in YAML or JSON; - reads standard input
    file: PathBuf,
    /// Use this seed in place of the file's
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// End at this simulated time in place of the file's untilMs
    #[arg(long, value_name = "MS", value_parser = clap::value_parser!(u64).range(..=MAX_TIME_MS))]
    until_ms: Option<u64>,
}

#[derive(clap::Args)]
pub(super) struct HtmlFile {
    /// Also write the one-page report, a single HTML file
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Where the page runs that the report's link opens
    #[arg(long, value_name = "URL", default_value = "http://127.0.0.1:8080/", requires = "html", value_parser = site)]
    site: String,
}

fn site(text: &str) -> Result<String, &'static str> {
    let address = text.trim().split('#').next().unwrap_or_default();
    let is_web = ["http://", "https://"].iter().any(|scheme| address.to_ascii_lowercase().starts_with(scheme));
    is_web.then(|| address.to_owned()).ok_or("it must begin with https:// or http://")
}

impl ScenarioFile {
    /// For messages.
    pub fn name(&self) -> String {
        if self.file == Path::new("-") { STDIN.to_owned() } else { self.file.display().to_string() }
    }

    pub fn check_output(&self, path: &Path) -> Result<(), BadInput> {
        check_output(path, std::slice::from_ref(&self.file))
    }

    pub fn refused(&self, error: ScenarioError) -> BadInput {
        BadInput::Scenario { file: self.name(), mistakes: error.mistakes }
    }

    /// For the commands that run other scenarios, which they make from it.
    pub fn read_and_warn(&self) -> Result<Scenario, BadInput> {
        self.read().inspect(|scenario| tell_each(&self.name(), "warning", &scenario.warnings()))
    }

    pub fn read(&self) -> Result<Scenario, BadInput> {
        let bytes = if self.file == Path::new("-") {
            read_to_limit(io::stdin())
        } else {
            File::open(&self.file).and_then(read_to_limit)
        };
        let bytes = bytes.map_err(|cause| BadInput::Unreadable { file: self.name(), cause })?;
        let mut scenario = Scenario::from_bytes(&bytes).map_err(|error| self.refused(error))?;
        self.seed.into_iter().for_each(|seed| scenario.set_seed(seed));
        self.until_ms.into_iter().for_each(|until_ms| scenario.set_until_ms(until_ms));
        Ok(scenario)
    }
}

/// One byte more than the limit is enough to refuse.
pub(super) fn read_to_limit(input: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    input.take(Scenario::MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Before anything runs. A shell's completion easily offers the scenario's own name.
pub(super) fn check_output(path: &Path, inputs: &[PathBuf]) -> Result<(), BadInput> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    fs::metadata(folder).map_err(|cause| BadInput::Unwritable { path: path.to_owned(), cause })?;
    let is_input = |output: PathBuf| inputs.iter().any(|input| fs::canonicalize(input).is_ok_and(|it| it == output));
    if fs::canonicalize(path).is_ok_and(is_input) {
        Err(BadInput::WouldReplaceScenario(path.to_owned()))
    } else {
        Ok(())
    }
}

impl HtmlFile {
    pub fn check(&self, scenario: &ScenarioFile) -> Result<(), BadInput> {
        self.check_against(std::slice::from_ref(&scenario.file))
    }

    pub fn check_against(&self, inputs: &[PathBuf]) -> Result<(), BadInput> {
        self.html.iter().try_for_each(|path| check_output(path, inputs))
    }

    pub fn site(&self) -> &str {
        &self.site
    }

    /// If one is asked for. `page` gets the site.
    pub fn write(&self, page: impl FnOnce(&str) -> Option<String>) -> Result<(), BadInput> {
        let Some(path) = &self.html else { return Ok(()) };
        let page = page(&self.site).ok_or(BadInput::NothingToReport)?;
        fs::write(path, page).map_err(|cause| BadInput::Unwritable { path: path.clone(), cause })
    }
}
