//! A tab whose workspace another tab writes shows what that one stores, and changes nothing.

use super::frames::Cause;
use super::pace::real_ms;
use super::{INTEREST, Sandbox};
use crate::storage::{News, OtherTab, Watch};

const REFRESH_MS: f64 = 250.0;
/// Rebuilding the run takes longer the more is stored. It gets one part in this many of the tab's time.
const PARTS_OF_TIME: f64 = 10.0;
const ONLY_WATCHES: &str = "This tab only watches. Take over or open a copy to change anything.";

pub(super) struct Watching {
    watch: Watch,
    next_at_ms: f64,
    other_tab: OtherTab,
}

impl Sandbox {
    pub fn is_watching(&self) -> bool {
        self.0.workspaces.borrow().watching.is_some()
    }

    /// None unless this tab watches.
    pub fn other_tab(&self) -> Option<OtherTab> {
        self.0.workspaces.borrow().watching.as_ref().map(|watching| watching.other_tab)
    }

    /// The messages that taking over would lose.
    pub(super) fn at_stake_in_other_tab(&self) -> u64 {
        let workspaces = self.0.workspaces.borrow();
        let watching = workspaces.watching.as_ref().filter(|watching| watching.other_tab == OtherTab::Writes);
        watching.map_or(0, |watching| watching.watch.volatile_messages())
    }

    fn learn_of(&self, other_tab: OtherTab) {
        let note = |watching: &mut Watching| std::mem::replace(&mut watching.other_tab, other_tab);
        let before = self.0.workspaces.borrow_mut().watching.as_mut().map(note);
        if before != Some(other_tab) {
            self.0.controls_changed.emit(());
        }
    }

    /// Until another workspace is entered, or this one again.
    pub(super) fn start_watching(&self) {
        let mut workspaces = self.0.workspaces.borrow_mut();
        let Some(Ok(database)) = workspaces.database.clone() else { return };
        let sandbox = self.clone();
        let watch = Watch::start(database, workspaces.id.clone(), move |other_tab| sandbox.learn_of(other_tab));
        workspaces.watching = Some(Watching { watch, next_at_ms: 0.0, other_tab: OtherTab::Writes });
        drop(workspaces);
        self.0.edits.take();
        // What it asks about is no longer this tab's to do.
        self.change_notices(|notices| notices.question = None);
        self.0.controls_changed.emit(());
    }

    /// Shows the other tab's latest commit, if there is a new one and it is time.
    pub(super) fn follow_writer(&self) {
        if !self.is_watching() || !self.is_stored() || self.0.switching.get() {
            return;
        }
        let began_ms = real_ms();
        let news = match &self.0.workspaces.borrow().watching {
            Some(watching) if began_ms >= watching.next_at_ms => watching.watch.news(INTEREST),
            _ => None,
        };
        let Some((mut simulation, news)) = news else { return };
        // They tell of a recovery that did not happen.
        simulation.take_events();
        self.replace_live(simulation);
        self.publish(if news == News::Scenario { Cause::Restart } else { Cause::Jump });
        if let Some(watching) = &mut self.0.workspaces.borrow_mut().watching {
            watching.next_at_ms = began_ms + REFRESH_MS.max((real_ms() - began_ms) * PARTS_OF_TIME);
        }
    }

    pub(super) fn may_change(&self) -> Result<(), String> {
        if self.is_watching() { Err(ONLY_WATCHES.to_owned()) } else { Ok(()) }
    }

    /// As `may_change`, for a caller that has nowhere to show the reason.
    pub fn refuses_change(&self) -> bool {
        self.may_change().map_err(|reason| self.notify(reason)).is_err()
    }
}
