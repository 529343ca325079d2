//! A tab whose workspace another tab writes shows what that one stores, and changes nothing.

use super::{Sandbox, real_ms};
use crate::storage::{OtherTab, StoreWatch};

const REFRESH_MS: f64 = 250.0;
/// Rebuilding the run takes longer the more is stored. It gets one part in this many of the tab's time.
const PARTS_OF_TIME: f64 = 10.0;

pub(super) struct Watching {
    watch: StoreWatch,
    next_at_ms: f64,
    other_tab: OtherTab,
}

impl Sandbox {
    pub fn is_watching(&self) -> bool {
        self.workspace().saver.is_watching()
    }

    /// None unless this tab watches.
    pub fn other_tab(&self) -> Option<OtherTab> {
        self.0.storage.borrow().watching.as_ref().map(|watching| watching.other_tab)
    }

    /// The messages that taking over would lose.
    pub(super) fn at_stake_in_other_tab(&self) -> u64 {
        let storage = self.0.storage.borrow();
        let watching = storage.watching.as_ref().filter(|watching| watching.other_tab == OtherTab::Writes);
        watching.map_or(0, |watching| watching.watch.volatile_messages())
    }

    fn learn_of(&self, other_tab: OtherTab) {
        let note = |watching: &mut Watching| std::mem::replace(&mut watching.other_tab, other_tab);
        let before = self.0.storage.borrow_mut().watching.as_mut().map(note);
        if before != Some(other_tab) {
            self.0.controls_changed.emit(());
        }
    }

    /// Until another workspace is entered, or this one again.
    pub(super) fn start_watching(&self) {
        let Some(Ok(database)) = self.0.storage.borrow().database.clone() else { return };
        let sandbox = self.clone();
        let watch = StoreWatch::start(database, self.workspace_id(), move |other_tab| sandbox.learn_of(other_tab));
        self.0.storage.borrow_mut().watching = Some(Watching { watch, next_at_ms: 0.0, other_tab: OtherTab::Writes });
        // What it asks about is no longer this tab's to do.
        self.change_notices(|notices| notices.question = None);
        self.update(|workspaces| workspaces.open.watch());
    }

    /// Shows the other tab's latest commit, if there is a new one and it is time.
    pub(super) fn follow_writer(&self) {
        let began_ms = real_ms();
        let is_ready = self.workspace().is_settled() && !self.0.is_switching.get();
        let news = match &self.0.storage.borrow().watching {
            Some(watching) if is_ready && began_ms >= watching.next_at_ms => watching.watch.news(),
            _ => None,
        };
        let Some((run, cause)) = news else { return };
        self.update(|workspaces| workspaces.open.follow(run, cause));
        if let Some(watching) = &mut self.0.storage.borrow_mut().watching {
            watching.next_at_ms = began_ms + REFRESH_MS.max((real_ms() - began_ms) * PARTS_OF_TIME);
        }
    }
}
