//! All workspaces as one file, and back. Neither disturbs the open run.

use gloo::file::File;
use gloo::file::futures::read_as_text;
use wasm_bindgen_futures::spawn_local;

use super::Sandbox;
use crate::storage::{BadBackup, DatabaseError, Dump, MAX_BACKUP_BYTES, unique_id};
use crate::{course, files};
use jms_sandbox_web::numbers::counted;
use jms_sandbox_web::saver::StorageError;
use jms_sandbox_web::workspace::{is_lesson, restored_name, restored_summary};

/// Enough to get past the course's progress, should a tool have sorted the keys.
const HEAD_BYTES: u64 = 16 << 10;
/// A larger file takes long enough to say that work has begun.
const SLOW_BYTES: u64 = 2 << 20;

#[derive(Debug, thiserror::Error)]
enum RestoreError {
    #[error("{0}")]
    File(#[from] BadBackup),
    #[error("{0}")]
    Unread(#[from] gloo::file::FileReadError),
    #[error("{0}")]
    Storage(#[from] DatabaseError),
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
            (dump.course, dump.teaching) = (course::progress_text(), course::shelf_text());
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

    async fn stored_workspaces(&self) -> Result<Dump, DatabaseError> {
        let database = self.database().await?;
        if database.is_newer() { Err(StorageError::Newer.into()) } else { database.export(None).await }
    }

    fn include_unsaved(&self, dump: &mut Dump) {
        for (workspace, is_elsewhere) in self.0.workspaces.borrow().unsaved() {
            // What another tab has stored since belongs in the backup too.
            let id = if is_elsewhere { unique_id() } else { workspace.id().to_owned() };
            dump.include(&id, workspace.player.present(), workspace.player.controls());
        }
    }

    /// Adds a backup's workspaces to those that are there, and says how that went.
    pub async fn restore(&self, file: &File) {
        match self.add_workspaces(file).await {
            Ok(summary) => self.notify(summary),
            Err(error) => self.warn(format!("{} was not restored. {error} Nothing has changed.", file.name()), None),
        }
    }

    async fn add_workspaces(&self, file: &File) -> Result<String, RestoreError> {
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
        let names = self.database().await?.restore(&dump, &mut |name| restored_name(&mut taken, name)).await?;
        self.request_persistence();
        let course = dump.course.map_or("", |progress| match course::add_progress(&progress) {
            Some(()) => " Its course progress is added to yours.",
            None => " Its course progress could not be added to yours.",
        });
        let teaching = dump.teaching.map_or("", |shelf| match course::add_shelf(&shelf) {
            Some(()) => " Its own lessons and courses are added to yours.",
            None => " Its own lessons and courses could not be added to yours.",
        });
        Ok(restored_summary(&names) + course + teaching)
    }
}
