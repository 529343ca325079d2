use super::*;
use crate::fixture::{MIXED, SHOP, command, scenario};
use crate::model_page::{ModelDatabase, ModelPage, ModelWriter, new_workspace};
use crate::player::Speed;
use crate::saver::TokenOwner;

const ADD_SERVER: &str = "add, kind: server, name: ms2";

fn leave(page: &mut ModelPage) -> ModelDatabase {
    page.enter(new_workspace("second", scenario("")), ModelDatabase::EMPTY)
}

fn visit(page: &mut ModelPage, unique: &str) -> String {
    page.enter(Workspace::visit(unique, scenario(MIXED), false), ModelDatabase::EMPTY);
    page.workspace().id().to_owned()
}

fn show_trial(page: &mut ModelPage) -> String {
    let trial = page.workspaces.trial(&page.commits.to_string(), scenario(""));
    page.enter(trial, ModelDatabase::EMPTY);
    page.workspace().id().to_owned()
}

fn go_to(page: &mut ModelPage, id: &str, database: ModelDatabase) {
    let workspace = page.workspaces.take_waiting(id).unwrap();
    page.enter(workspace, database);
}

fn listed(page: &ModelPage, stored: &[&str]) -> Vec<String> {
    let listing = |id: &&str| Listing { id: id.to_string(), name: Ok(id.to_string()), used_at: 0, set_aside: 0 };
    page.workspaces.listings(stored.iter().map(listing).collect()).into_iter().map(|listing| listing.id).collect()
}

#[test]
fn a_workspace_that_is_left_keeps_its_unstored_messages_ledger_and_undo_steps_but_not_its_timeline() {
    let mut page = ModelPage::played(MIXED);
    page.edit(ADD_SERVER);
    let jumps = page.player().jumps();
    let database = leave(&mut page);
    assert_eq!((page.ledger(), page.workspaces.in_memory("first")), ([0; 3], Some(InMemory::Unstored(4))));
    assert!(page.player().propose_undo().is_none() && page.player().jumps() > jumps);
    go_to(&mut page, "first", database);
    assert_eq!((page.ledger(), page.player().history().start_ms()), ([9, 9, 0], 200));
    page.undo();
    assert_eq!((page.database.records.len(), page.workspaces.unsaved().count()), (5, 0));
}

#[test]
fn a_workspace_that_is_left_stays_locked_only_while_the_store_lacks_some_of_it() {
    for (rest, is_locked) in [(MIXED, true), (SHOP, false)] {
        let mut page = ModelPage::played(rest);
        leave(&mut page);
        assert_eq!(page.workspaces.holds_lock("first"), is_locked);
    }
}

#[test]
fn a_waiting_workspace_goes_on_only_if_no_other_tab_has_had_it() {
    use TokenOwner::*;
    let removed = Saving::Off(StorageError::Removed);
    for (owner, expected) in [(ThisTab, Some(Saving::On)), (OtherTab, None), (Nobody, Some(removed))] {
        let mut page = ModelPage::played(SHOP);
        leave(&mut page);
        let mut saver = page.workspaces.take_waiting("first").unwrap().saver;
        assert_eq!(saver.resume(Ok(owner)).then(|| saver.saving().clone()), expected);
    }
}

#[test]
fn a_takeover_of_a_waiting_workspace_drops_it_unless_it_is_unsaved() {
    let mut page = ModelPage::played(MIXED);
    leave(&mut page);
    assert!(!page.workspaces.lose_lock("first"));
    assert_eq!(page.workspaces.in_memory("first"), None);

    let mut page = ModelPage::played(MIXED);
    page.player().set_speed(Speed::Times(2.0));
    page.poll();
    page.end_commit(Some(StorageError::Full));
    leave(&mut page);
    assert_eq!(page.workspaces.failed_ids(), ["first"]);
    page.workspaces.lose_lock("first");
    let unsaved: Vec<_> = page.workspaces.unsaved().map(|(it, is_elsewhere)| (it.id(), is_elsewhere)).collect();
    assert_eq!((unsaved, page.workspaces.failed_ids().len()), (vec![("first", true)], 0));
}

#[test]
fn when_the_database_goes_all_that_is_in_memory_is_unsaved_and_stays_listed() {
    let mut page = ModelPage::played(SHOP);
    leave(&mut page);
    assert_eq!(listed(&page, &["older", "lesson:queues", "second"]), ["second", "older"]);
    page.workspaces.lose_database(&StorageError::Removed);
    assert_eq!(listed(&page, &[]), ["second", "first"]);
    assert_eq!((page.workspaces.unsaved().count(), page.workspaces.in_memory("first")), (2, Some(InMemory::Unsaved)));
}

#[test]
fn a_watcher_refuses_changes_stores_nothing_and_is_not_kept() {
    let mut page = ModelPage::played(MIXED);
    page.edit(ADD_SERVER);
    page.workspaces.lose_lock("first");
    page.workspace().watch();
    let (stored, commits) = (page.database.reload(), page.commits);
    page.workspace().follow(stored, FrameCause::Jump);
    page.settle();
    assert_eq!((page.workspace().may_change(), page.ledger()[1]), (Err(ChangeError::OnlyWatches), 5));
    assert_eq!((page.commits, page.workspaces.unsaved().count()), (commits, 0));
    assert!(page.player().propose_undo().is_none());
    leave(&mut page);
    assert!(page.workspaces.take_waiting("first").is_none());
}

#[test]
fn a_visit_stores_nothing_and_is_guarded_once_it_is_edited() {
    let mut page = ModelPage::open("");
    let (id, commits) = (visit(&mut page, "a"), page.commits);
    page.play_to_end();
    assert_eq!((page.ledger()[1], page.workspaces.unsaved().count()), (9, 0));
    page.edit(ADD_SERVER);
    page.seek(50);
    assert_eq!((page.commits, page.workspaces.unsaved().count()), (commits, 1));
    page.player().return_to_now();
    page.settle();
    assert_eq!(page.workspaces.home_id().as_deref(), Some("first"));
    leave(&mut page);
    assert_eq!((page.workspaces.in_memory(&id), page.workspaces.unsaved().count()), (Some(InMemory::Visit), 1));
}

#[test]
fn going_back_drops_only_a_visit_in_which_nothing_was_done() {
    type Doing = fn(&mut ModelPage);
    let actions: [(Doing, bool); 3] = [
        (ModelPage::play_to_end, false),
        (|page| page.edit(ADD_SERVER), true),
        (|page| page.player().apply(&command("crash, server: ms1")).unwrap(), true),
    ];
    for (action, is_kept) in actions {
        let mut page = ModelPage::open("");
        let id = visit(&mut page, "a");
        action(&mut page);
        page.settle();
        page.workspace().abandon_untouched_visit();
        leave(&mut page);
        assert_eq!(page.workspaces.in_memory(&id).is_some(), is_kept);
    }
}

#[test]
fn a_trial_knows_the_real_domain_and_is_kept_only_if_it_was_edited() {
    let mut page = ModelPage::played(MIXED);
    let database = page.database.clone();
    let untouched = show_trial(&mut page);
    page.commits += 1;
    let edited = show_trial(&mut page);
    page.edit(ADD_SERVER);
    assert_eq!(page.workspace().original_id(), Some("first"));
    assert_eq!(page.workspaces.real_run().engine().ledger().waiting, 9);
    go_to(&mut page, "first", database);
    assert_eq!([&untouched, &edited].map(|id| page.workspaces.in_memory(id)), [None, Some(InMemory::Visit)]);

    page.edit("add, kind: server, name: ms3");
    let real = page.shown().scenario().clone();
    go_to(&mut page, &edited, ModelDatabase::EMPTY);
    assert_eq!(page.workspaces.real_run().scenario(), &real);
}

#[test]
fn a_saver_that_is_handed_over_keeps_its_lock_and_replaces_what_is_stored() {
    let mut page = ModelPage::played(MIXED);
    let saver: Saver<ModelWriter> = page.workspace().hand_over_saver().unwrap();
    let mut again = Workspace::new("first".into(), Player::of(Rc::new(scenario("")), false), saver);
    again.player.publish(FrameCause::Person);
    page.enter(again, page.database.clone());
    assert_eq!((page.database.records.len(), page.workspaces.holds_lock("first")), (0, true));
    assert_eq!(page.workspaces.in_memory("first"), None);
}
