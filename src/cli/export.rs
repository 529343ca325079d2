//! `jms-sandbox export`: writes a scenario's domain, or what has changed in it, as WebLogic files.

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use jms_sandbox::{Export, ExportError, ExportOptions, Format, ImportOptions, NoteKind, export, import};

use super::{BadInput, print, read_files, tell};

/// Where the XML files go, unless a folder is named.
const DEFAULT_FOLDER: &str = "weblogic-export";

#[derive(clap::Args)]
#[command(after_help = "Exit status: 0 if it is written, even if the domain is incomplete; 2 for bad input.")]
pub(super) struct Arguments {
    /// The scenario, or anything that import takes; - reads standard input
    file: PathBuf,
    /// What to write. With a baseline, which is a recorded import or --since, it holds only the changes
    #[arg(long, value_name = "FORMAT", ignore_case = true)]
    to: Format,
    /// Write files into this folder. Without it, xml goes to weblogic-export and the others to standard output
    #[arg(long, value_name = "FOLDER")]
    out: Option<PathBuf>,
    /// Replace files that are already in that folder
    #[arg(long)]
    force: bool,
    /// The WebLogic files that the scenario was imported from, to tell what has changed; may be repeated
    #[arg(long, value_name = "PATH")]
    since: Vec<PathBuf>,
    /// Write the whole domain, not only the changes
    #[arg(long)]
    whole: bool,
}

pub(super) fn run(arguments: &Arguments) -> Result<ExitCode, BadInput> {
    let &Arguments { ref file, to, ref since, whole, .. } = arguments;
    if whole && to.needs_baseline() {
        return Err(BadInput::WholeOfChanges);
    }
    let import = import(&read_files(std::slice::from_ref(file))?, ImportOptions::default())?;
    import.notes.iter().filter(|note| note.kind != NoteKind::Read).for_each(|note| tell(&note.to_string()));
    let since = (!since.is_empty()).then(|| read_files(since)).transpose()?;
    let export = export(&import.scenario, to, ExportOptions { whole, since: since.as_ref() }).map_err(|error| {
        if error == ExportError::NoBaseline { BadInput::NoBaseline(file.clone()) } else { BadInput::Export(error) }
    })?;
    export.notes.iter().for_each(|note| tell(&format!("note: {note}")));
    let default = (to == Format::Xml).then(|| Path::new(DEFAULT_FOLDER));
    if let Some(folder) = arguments.out.as_deref().or(default) {
        return write(&export, folder, arguments);
    } else if export.files.len() > 1 {
        tell("note: --to undo gives the script that takes this one back, and --out writes both.");
    }
    print(&String::from_utf8_lossy(&export.files[0].1))
}

fn write(export: &Export, folder: &Path, arguments: &Arguments) -> Result<ExitCode, BadInput> {
    let files: Vec<_> = export.files.iter().map(|(path, content)| (folder.join(path), content)).collect();
    if let Some((path, _)) = files.iter().find(|(path, _)| !arguments.force && path.symlink_metadata().is_ok()) {
        return Err(BadInput::AlreadyThere(path.clone()));
    }
    let mut options = OpenOptions::new();
    options.write(true).create(true).truncate(true);
    // Edited copies of the user's own files hold their passwords.
    #[cfg(unix)]
    if arguments.to == Format::Xml && !arguments.since.is_empty() {
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    }
    for (path, content) in files {
        let written = || -> io::Result<()> {
            fs::create_dir_all(path.parent().unwrap_or(folder))?;
            options.open(&path)?.write_all(content)
        };
        written().map_err(|cause| BadInput::Unwritable { path: path.clone(), cause })?;
        tell(&format!("wrote {}", path.display()));
    }
    Ok(ExitCode::SUCCESS)
}
