//! `jms-sandbox sweep`: runs a scenario with every combination of some settings' values.

use std::process::ExitCode;

use jms_sandbox::{Sweep, SweepResults};

use super::scenario_file::{HtmlFile, ScenarioFile};
use super::threads::{Threads, progress_bar};
use super::{BadInput, print, printable, table, tell};

#[derive(clap::Args)]
#[command(after_help = "Example: jms-sandbox sweep shop.yaml --vary consumer/packer/instances=1..8

Exit status: 0 if any combination ran, whether or not it meets the expectations, 1 if none could, 2 for bad input.")]
pub(super) struct Arguments {
    #[command(flatten)]
    scenario: ScenarioFile,
    /// A setting and its values, such as consumer/packer/instances=1..8. NAME may be * for all of the kind
    #[arg(long, value_name = "KIND/NAME/KEY=V1,V2,...", required = true)]
    vary: Vec<String>,
    /// How many seeds each combination gets, counted up from the scenario's
    #[arg(long, value_name = "N", default_value_t = Sweep::DEFAULT_SEEDS)]
    seeds: u64,
    /// Show this number of the report too, such as latency.waitMs.mean. The first is the one that --html charts
    #[arg(long, value_name = "PATH")]
    figure: Vec<String>,
    /// Print every figure as JSON, and nothing else, on standard output
    #[arg(long, conflicts_with = "csv")]
    json: bool,
    /// The same as CSV
    #[arg(long)]
    csv: bool,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    html: HtmlFile,
}

pub(super) fn run(arguments: &Arguments) -> Result<ExitCode, BadInput> {
    arguments.html.check(&arguments.scenario)?;
    let mut sweep = Sweep::new(&arguments.scenario.read_and_warn()?, &arguments.vary, arguments.seeds)?;
    arguments.figure.iter().try_for_each(|path| sweep.show_figure(path))?;
    tell(&sweep.size_in_words());

    let bar = progress_bar(sweep.run_count(), "runs");
    let results = sweep.run_in_parallel(arguments.threads.count(), &mut |done| bar.set_position(done));
    bar.finish_and_clear();

    if arguments.json || arguments.csv {
        let json = || serde_json::to_string_pretty(&results).expect("it is plain data") + "\n";
        print(&if arguments.json { json() } else { results.to_csv() })?;
        results.verdict().into_iter().for_each(|verdict| tell(&verdict));
    } else {
        print(&in_words(&results))?;
    }
    arguments.html.write(|site| results.to_html(site))?;
    Ok(if results.rows().any(|row| row.error.is_none()) { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// An error would stretch the table, so it follows it.
fn in_words(results: &SweepResults) -> String {
    let (mut lines, mut errors) = (results.table(), Vec::new());
    for (line, row) in lines.iter_mut().skip(1).zip(results.rows()).filter(|(_, row)| row.error.is_some()) {
        let error = line.pop().unwrap_or_default();
        let settings: Vec<_> =
            row.set.keys().zip(&*line).map(|(setting, value)| format!("{setting}={value}")).collect();
        errors.push(printable(&format!("{} cannot run: {error}", settings.join(", "))));
        line.push("cannot run".to_owned());
    }
    let margins = lines.iter().flatten().any(|cell| cell.contains('±'));
    let margins = margins.then(|| "Each figure is the mean over the seeds, ± its 95% confidence interval.".to_owned());
    let errors = (!errors.is_empty()).then(|| errors.join("\n"));
    let parts = [Some(table::aligned(lines)), margins, errors, results.verdict().map(|verdict| printable(&verdict))];
    parts.into_iter().flatten().collect::<Vec<_>>().join("\n\n") + "\n"
}
