//! `jms-sandbox rehearse`: tries every failure, and prints the harm that each does.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use indicatif::ProgressBar;
use jms_sandbox::{
    FaultResult, Files, Harm, ImportOptions, NoteKind, Rehearsal, RehearsalOptions, RehearsalResults, Repair, Scenario,
    duration, import,
};

use super::run::tell_each;
use super::scenario_file::{HtmlFile, check_output, read_to_limit};
use super::threads::{Threads, progress_bar};
use super::{BadInput, STDIN, print, printable, read_files, table, tell};

/// More causes and remaining harms are only in the JSON.
const MOST_LINES: usize = 12;
const MOST_NAME_CHARS: usize = 100;

#[derive(clap::Args)]
#[command(after_help = "Example: jms-sandbox rehearse domain/config --repair --out rehearsal

Exit status: 0 if no forbidden harm happens, 1 if one does, 2 for bad input. Unless the scenario's rehearsal.forbid says
otherwise, lost and stuck messages are forbidden.")]
pub(super) struct Arguments {
    /// One scenario, or anything that import takes, which gets sample traffic where it has no clients; - reads standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Print the result with its witnesses as JSON, and nothing else, on standard output
    #[arg(long)]
    json: bool,
    /// Also fail if a fault shuts a producer out, if there is forbidden harm without any fault, or if nothing is sent
    #[arg(long)]
    strict: bool,
    /// Also try every two faults that overlap
    #[arg(long)]
    pairs: bool,
    /// Search for the fewest changes of settings that remove the forbidden harms or, if none happens, the worst other
    #[arg(long)]
    repair: bool,
    /// Have the repair remove these harms: lost, stuck, reordered, stranded, refused or repeated
    #[arg(long, value_name = "HARM,...", value_delimiter = ',', requires = "repair", value_parser = harm)]
    remove: Vec<Harm>,
    /// Write the report, the witnesses and the repaired scenario into this folder
    #[arg(long, value_name = "FOLDER")]
    out: Option<PathBuf>,
    /// Also write JUnit XML, with a test case for each fault
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    #[command(flatten)]
    html: HtmlFile,
    #[command(flatten)]
    threads: Threads,
}

fn harm(text: &str) -> Result<Harm, String> {
    text.trim().parse().map_err(|_| format!("the harms are {}", Harm::NAMES.join(", ")))
}

pub(super) fn run(arguments: &Arguments) -> Result<ExitCode, BadInput> {
    let (file, scenario) = read(&arguments.paths)?;
    if let Some(folder) = &arguments.out {
        fs::create_dir_all(folder).map_err(|cause| BadInput::Unwritable { path: folder.clone(), cause })?;
    }
    arguments.html.check_against(&arguments.paths)?;
    arguments.junit.iter().try_for_each(|path| check_output(path, &arguments.paths))?;
    let options = RehearsalOptions { pairs: arguments.pairs, threads: Some(arguments.threads.count()) };
    let rehearsal = Rehearsal::new(&scenario, options);
    let rehearsal = rehearsal.map_err(|error| BadInput::Scenario { file, mistakes: error.mistakes })?;

    let bar = progress_bar(rehearsal.fault_count() as u64, "faults");
    let mut results = rehearsal.run(&mut |done| bar.set_position(done as u64));
    bar.finish_and_clear();
    if arguments.strict {
        results.make_strict();
    }
    if arguments.json || arguments.out.is_some() {
        let bar = progress_bar(0, "witnesses");
        results.shrink_witnesses(&mut |done, all| {
            bar.set_length(all as u64);
            bar.set_position(done as u64);
        });
        bar.finish_and_clear();
    }
    let repair = arguments.repair.then(|| {
        let spinner = ProgressBar::new_spinner().with_message("Searching for a repair");
        let repair = results.repair(&arguments.remove, &mut || spinner.tick());
        spinner.finish_and_clear();
        repair
    });

    if arguments.json {
        print(&json(&results))?;
        tell(&results.headline());
    } else {
        print(&in_words(&results, repair.as_ref()))?;
    }
    arguments.html.write(|site| Some(results.to_html(site)))?;
    arguments.junit.iter().try_for_each(|path| write(path, &results.to_junit()))?;
    if let Some(folder) = &arguments.out {
        let files = files(&results, repair.as_ref(), arguments.html.site());
        files.iter().try_for_each(|(name, _)| check_output(&folder.join(name), &arguments.paths))?;
        files.iter().try_for_each(|(name, text)| write(&folder.join(name), text))?;
        tell(&format!("wrote {} files to {}", files.len(), folder.display()));
    }
    Ok(if results.has_passed() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// With its name for messages. A scenario is read as one, so that its mistakes have their own lines.
fn read(paths: &[PathBuf]) -> Result<(String, Scenario), BadInput> {
    let is_piped = paths == [Path::new("-")];
    let name = if is_piped { STDIN.to_owned() } else { paths[0].display().to_string() };
    let bytes = match paths {
        _ if is_piped => {
            Some(read_to_limit(io::stdin()).map_err(|cause| BadInput::Unreadable { file: name.clone(), cause })?)
        }
        [only] if only.is_file() => File::open(only).and_then(read_to_limit).ok(),
        _ => None,
    };
    if let Some(scenario) = bytes.as_ref().and_then(|bytes| Scenario::from_bytes(bytes).ok()) {
        tell_each(&name, "warning", &scenario.warnings());
        return Ok((name, scenario));
    }
    let mut files = if is_piped { Files::default() } else { read_files(paths)? };
    bytes.filter(|_| is_piped).into_iter().try_for_each(|bytes| files.add(STDIN, bytes))?;
    let import = import(&files, ImportOptions { demo: true })?;
    let telling = import
        .notes
        .iter()
        .chain(&import.findings)
        .filter(|note| ![NoteKind::Read, NoteKind::NotModelled].contains(&note.kind));
    telling.for_each(|note| tell(&note.to_string()));
    Ok((format!("{name}, as imported"), import.scenario))
}

fn json(results: &RehearsalResults) -> String {
    serde_json::to_string_pretty(results).expect("it is plain data") + "\n"
}

fn write(path: &Path, text: &str) -> Result<(), BadInput> {
    fs::write(path, text).map_err(|cause| BadInput::Unwritable { path: path.to_owned(), cause })
}

/// The names hold only letters, digits and hyphens of a fault's name, and differ in more than their letter case.
fn files(results: &RehearsalResults, repair: Option<&Repair>, site: &str) -> Vec<(String, String)> {
    let mut files = vec![("report.json".to_owned(), json(results)), ("report.html".to_owned(), results.to_html(site))];
    files.extend(repair.and_then(|repair| Some(("repaired.yaml".to_owned(), repair.scenario.as_ref()?.to_yaml()))));
    let mut taken = BTreeSet::new();
    for fault in results.faults().filter(|fault| fault.same_as().is_none()) {
        let words = fault.name().split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        let plain: String = words.collect::<Vec<_>>().join("-").chars().take(MOST_NAME_CHARS).collect();
        let mut stems = [plain.clone()].into_iter().chain((2..).map(|number| format!("{plain}-{number}")));
        let stem = stems.find(|stem| taken.insert(stem.to_lowercase())).unwrap_or_default();
        files.extend(fault.harms().map(|it| (format!("{stem}.{}.yaml", it.harm().name()), it.witness().to_yaml())));
    }
    files
}

fn in_words(results: &RehearsalResults, repair: Option<&Repair>) -> String {
    let heading = ["Fault"].iter().chain(Harm::NAMES).chain(&["recovery"]).map(|&word| word.to_owned()).collect();
    let line = |fault: FaultResult| {
        let count = |harm| {
            let fails = fault.harms().any(|it| it.harm() == harm && it.is_failure());
            format!("{}{}", if fails { "! " } else { "" }, fault.count(harm))
        };
        let recovery = fault.recovery_ms().map_or_else(|| "never".to_owned(), |ms| duration(ms as f64));
        [fault.name().to_owned()].into_iter().chain(Harm::ALL.map(count)).chain([recovery]).collect()
    };
    let causes = results.findings().map(|it| {
        let names = if it.harmed().len() > 1 { format!(" ({})", it.names()) } else { String::new() };
        let rule = if it.cause().rule.is_empty() { String::new() } else { format!(" ({})", it.cause().rule) };
        format!("{}{names} {}{rule}", it.sentence(), it.cause().text)
    });
    let mut parts = vec![
        printable(&results.headline()),
        table::aligned([heading].into_iter().chain(results.faults().map(line)).collect()),
        if results.faults().all(|it| it.is_survived()) {
            ""
        } else {
            "! A forbidden harm, or a producer that cannot send at all."
        }
        .to_owned(),
        section("Why", abridged(causes.collect())),
    ];
    if let Some(repair) = repair {
        let changes = |is_client| {
            repair.changes.iter().filter(|it| it.is_client == is_client).map(|it| it.words.clone()).collect()
        };
        parts.extend([
            section(
                "Repair",
                [repair.verdict.clone()]
                    .into_iter()
                    .chain(repair.headline.iter().map(|it| format!("Afterwards: {it}")))
                    .collect(),
            ),
            section("Changes in WebLogic", changes(false)),
            section("Changes in the applications", changes(true)),
            section("What they cost", repair.costs.clone()),
            section("What remains", abridged(repair.remaining.clone())),
        ]);
    }
    parts.push(section("What was tried", results.scope()));
    parts.retain(|part| !part.is_empty());
    parts.join("\n\n") + "\n"
}

fn abridged(mut lines: Vec<String>) -> Vec<String> {
    if lines.len() > MOST_LINES {
        let more = lines.split_off(MOST_LINES - 1).len();
        lines.push(format!("And {more} more, which --json has."));
    }
    lines
}

fn section(heading: &str, lines: Vec<String>) -> String {
    table::lines(heading, lines.into_iter()).unwrap_or_default()
}
