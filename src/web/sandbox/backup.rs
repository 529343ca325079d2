//! All workspaces as one file, and back. Neither disturbs the open run.

use gloo::file::File;
use gloo::file::futures::read_as_text;
use wasm_bindgen_futures::spawn_local;

use super::lesson::is_lesson;
use super::naming::unused_among;
use super::{Sandbox, Saving, taken_by, workspace_name};
use crate::storage::{BadBackup, Dump, MAX_BACKUP_BYTES, StorageError, unique_id};
use crate::widgets::counted;
use crate::{course, files};

/// Enough to get past the course's progress, should a tool have sorted the keys.
const HEAD_BYTES: u64 = 16 << 10;
/// A larger file takes long enough to say that work has begun.
const SLOW_BYTES: u64 = 2 << 20;
const MOST_NAMED: usize = 4;

#[derive(Debug, thiserror::Error)]
enum Failure {
    #[error("{0}")]
    File(#[from] BadBackup),
    #[error("{0}")]
    Unread(#[from] gloo::file::FileReadError),
    #[error("{0}")]
    Storage(#[from] StorageError),
}

/// Whether a file claims to be a backup. It reads only the beginning.
pub(crate) async fn is_backup(file: &File) -> bool {
    read_as_text(&file.slice(0, HEAD_BYTES)).await.is_ok_and(|head| Dump::begins(&head))
}

impl Sandbox {
    /// Downloads every workspace, and those that could not be saved as they are in memory.
    pub fn back_up(&self) {
        let sandbox = self.clone();
        spawn_local(async move {
            let (mut dump, unread) = match sandbox.stored_workspaces().await {
                Ok(dump) => (dump, None),
                Err(error) => (Dump::default(), Some(error)),
            };
            sandbox.include_unsaved(&mut dump);
            dump.leave_out(is_lesson);
            dump.course = course::progress_text();
            let (blob, workspaces) = (dump.to_blob(), counted(dump.workspaces() as u64, "workspace"));
            if blob.size() > MAX_BACKUP_BYTES {
                let text = format!(
                    "No backup was made: at {} MiB it would be over the limit of {} MiB. Delete some messages or workspaces.",
                    blob.size().div_ceil(1 << 20),
                    MAX_BACKUP_BYTES >> 20
                );
                return sandbox.warn(text, None);
            }
            let today = js_sys::Date::new_0();
            let (year, month, day) = (today.get_full_year(), today.get_month() + 1, today.get_date());
            files::download_blob(&format!("jms-sandbox-backup-{year}-{month:02}-{day:02}.json"), blob.as_ref());
            match unread {
                None => sandbox.notify(format!("Backed up {workspaces}.")),
                Some(error) => sandbox.warn(format!("{error} The backup holds only this tab's {workspaces}."), None),
            }
        });
    }

    async fn stored_workspaces(&self) -> Result<Dump, StorageError> {
        let database = self.database().await?;
        if database.is_newer() { Err(StorageError::Newer) } else { database.export(None).await }
    }

    fn include_unsaved(&self, dump: &mut Dump) {
        // What another tab has stored since belongs in the backup too.
        let id_for = |id: &str, saving: &Saving| {
            if *saving == Saving::Off(StorageError::Elsewhere) { unique_id() } else { id.to_owned() }
        };
        for parked in self.0.workspaces.borrow().parked.iter().filter(|parked| parked.is_unsaved()) {
            dump.include(&id_for(&parked.id, &parked.saving), &parked.simulation, parked.controls);
        }
        if self.is_unsaved() || self.is_edited_visit() {
            let (history, live) = (self.history(), self.0.live.borrow());
            dump.include(
                &id_for(&self.workspace_id(), &self.saving()),
                history.present().unwrap_or(&live),
                self.controls(),
            );
        }
    }

    /// Adds a backup's workspaces to those that are there, and says how that went.
    pub async fn restore(&self, file: &File) {
        match self.add_workspaces(file).await {
            Ok(summary) => self.notify(summary),
            Err(failure) => {
                self.warn(format!("{} was not restored. {failure} Nothing has changed.", file.name()), None)
            }
        }
    }

    async fn add_workspaces(&self, file: &File) -> Result<String, Failure> {
        if file.size() > MAX_BACKUP_BYTES {
            return Err(BadBackup::TooLarge.into());
        }
        if !is_backup(file).await {
            return Err(BadBackup::Foreign.into());
        }
        if file.size() > SLOW_BYTES {
            self.notify(format!("Restoring {}…", file.name()));
        }
        let dump = Dump::parse(&read_as_text(file).await?)?;
        let mut taken = self.names(None).await;
        let name_for = |name: &str| {
            let is_taken = taken_by(&taken, name).is_some();
            let name = if is_taken {
                unused_among(&taken, &format!("{} (restored)", workspace_name(name)))
            } else {
                name.to_owned()
            };
            taken.push(name.clone());
            name
        };
        let names = self.database().await?.restore(&dump, name_for).await?;
        self.request_persistence();
        let course = dump.course.map_or("", |progress| match course::add_progress(&progress) {
            Some(()) => " Its course progress is added to yours.",
            None => " Its course progress could not be added to yours.",
        });
        Ok(summary(&names) + course)
    }
}

fn summary(names: &[Option<String>]) -> String {
    let mut listed: Vec<_> = names.iter().flatten().map(|name| format!("“{}”", workspace_name(name))).collect();
    let unreadable = names.len() - listed.len();
    if listed.len() > MOST_NAMED {
        let others = listed.split_off(MOST_NAMED - 1).len();
        listed.push(format!("{others} more"));
    }
    listed.extend((unreadable > 0).then(|| format!("{unreadable} that cannot be opened")));
    match names.len() as u64 {
        0 => "The backup holds no workspace.".to_owned(),
        count => format!("Added {} to the workspace menu: {}.", counted(count, "workspace"), listed.join(", ")),
    }
}
