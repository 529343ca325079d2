//! `jms-sandbox export`: writes a scenario's domain as WebLogic files.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::rc::Rc;

use super::{BAD_INPUT, paths, print, tell};
use crate::interop::{Export, Format, Topic};
use crate::scenario::Origin;

/// Where several files go, unless a folder is named.
const DEFAULT_FOLDER: &str = "weblogic-export";

#[derive(clap::Args)]
#[command(after_help = "Exit status: 0 if it is written, even if the domain is incomplete; 2 for bad input.")]
pub(super) struct Arguments {
    /// The scenario, or anything that import takes; - reads standard input
    file: PathBuf,
    /// What to write
    #[arg(long, value_name = "FORMAT", ignore_case = true)]
    to: Format,
    /// Write files into this folder. Without it, xml goes to weblogic-export and the others to standard output
    #[arg(long, value_name = "FOLDER")]
    out: Option<PathBuf>,
    /// Replace files that are already in the folder named by --out
    #[arg(long, requires = "out")]
    force: bool,
    /// The WebLogic files that the scenario was imported from, to tell what has changed; may be repeated
    #[arg(long, value_name = "PATH")]
    since: Vec<PathBuf>,
}

pub(super) fn run(arguments: &Arguments) -> ExitCode {
    let outcome = export(arguments).and_then(|export| {
        export.notes.iter().for_each(|note| tell(&format!("note: {note}")));
        match &arguments.out {
            Some(folder) => write(&export, folder, arguments.force),
            None if arguments.to == Format::Xml => write(&export, Path::new(DEFAULT_FOLDER), true),
            None => Ok(print(&export.files[0].1)),
        }
    });
    outcome.unwrap_or_else(|problem| {
        tell(&problem);
        ExitCode::from(BAD_INPUT)
    })
}

fn export(Arguments { file, to, since, .. }: &Arguments) -> Result<Export, String> {
    let read = |paths| paths::read(paths).and_then(|input| input.import()).map_err(|refusal| refusal.to_string());
    let import = read(std::slice::from_ref(file))?;
    import.notes.iter().filter(|note| note.topic != Topic::Read).for_each(|note| tell(&note.to_string()));
    let mut scenario = import.scenario;
    if !since.is_empty() {
        let (model, declared) = (scenario.own_domain(), read(since)?.scenario.own_domain());
        (scenario.model, scenario.imported) = (model, Some(Rc::new(Origin { declared, ..Origin::default() })));
    } else if *to == Format::Changes && scenario.imported.is_none() {
        return Err(format!(
            "{}: error: it does not record an import; name the original files with --since",
            file.display()
        ));
    }
    Ok(scenario.export(*to))
}

fn write(export: &Export, folder: &Path, may_replace: bool) -> Result<ExitCode, String> {
    let files: Vec<_> = export.files.iter().map(|(path, text)| (folder.join(path), text)).collect();
    if let Some((path, _)) = files.iter().find(|(path, _)| !may_replace && path.exists()) {
        return Err(format!("{}: error: it is already there; choose another folder, or add --force", path.display()));
    }
    for (path, text) in files {
        let written = fs::create_dir_all(path.parent().unwrap_or(folder)).and_then(|()| fs::write(&path, text));
        written.map_err(|error| format!("{}: error: cannot write it: {error}", path.display()))?;
        tell(&format!("wrote {}", path.display()));
    }
    Ok(ExitCode::SUCCESS)
}
