use std::hash::{DefaultHasher, Hash, Hasher};

use super::*;
use crate::fixture::{MIXED, command, edit};
use crate::format::StoredWorkspace;
use crate::model_page::{ModelDatabase, ModelPage, ModelWriter};
use crate::player::{Proposal, Speed};
use crate::workspace::RecordCounts;

fn play(page: &mut ModelPage, speed: Speed) {
    page.player().set_speed(speed);
    page.player().set_playing(true);
    page.settle();
}

fn saving(page: &ModelPage) -> Saving {
    page.workspaces.open.saver.saving().clone()
}

/// With nine messages, and then a commit that fails.
fn failed(error: StorageError) -> ModelPage {
    let mut page = ModelPage::open(MIXED);
    play(&mut page, Speed::Max);
    page.tick(16.0);
    page.end_commit(Some(error));
    page
}

#[test]
fn a_step_is_shown_only_once_its_batch_is_committed() {
    let mut page = ModelPage::open(MIXED);
    play(&mut page, Speed::Max);
    page.tick(16.0);
    assert_eq!((page.player().live().now_ms(), page.ledger(), page.sends_heard()), (200, [0; 3], 0));
    page.end_commit(None);
    assert_eq!((page.ledger(), page.sends_heard(), page.database.records.len()), ([9, 9, 0], 9, 5));
}

#[test]
fn a_reload_brings_back_the_persistent_messages_and_says_what_was_lost() {
    let page = ModelPage::played(MIXED);
    let (run, counts) = (page.database.reload(), RecordCounts::of(&page.database.records()));
    assert_eq!((run.now_ms(), run.engine().ledger().waiting), (200, 5));
    let summary = counts.summary(&[], page.shown().progress().volatile_messages).unwrap();
    assert!(summary.starts_with("5 persistent messages came back from the store. 4 unstored messages were lost"));
    assert_eq!(counts.summary(&page.database.records(), 0), None);
}

#[test]
fn sub_05_a_durable_subscription_keeps_its_messages_and_goes_on_collecting_through_a_reload() {
    let page = ModelPage::played(
        "
clients:
  producers: [{name: newsroom, destination: jms/news, count: 5, everyMs: 100, startMs: 100}]
  consumers:
    - {name: archive, destination: jms/news, clientId: archive, subscription: all}
    - {name: screen, destination: jms/news}
script:
  - {atMs: 50, do: stopClient, client: archive}
  - {atMs: 50, do: stopClient, client: screen}
  - {atMs: 900, do: startClient, client: archive}
  - {atMs: 900, do: startClient, client: screen}
untilMs: 350",
    );
    let summary = RecordCounts::of(&page.database.records()).summary(&[], 0).unwrap();
    assert_eq!(summary, "3 persistent messages and 1 durable subscription came back from the store.");
    let mut run = page.database.reload();
    run.advance(5000, u64::MAX);
    let received = run.take_events().into_iter().filter_map(|event| match event.kind {
        jms_sandbox_core::engine::EventKind::Delivered { copy, app, .. } => {
            Some(format!("{} {}", run.client_name(app), copy.message.id))
        }
        _ => None,
    });
    assert_eq!(Vec::from_iter(received), [1, 2, 3, 4, 5].map(|id| format!("archive ID:{id}")));
    let ledger = run.engine().ledger();
    assert_eq!([ledger.sent, ledger.consumed, ledger.waiting], [2, 5, 0]);
}

#[test]
fn an_edit_is_shown_at_once_without_the_steps_that_are_not_stored() {
    let mut page = ModelPage::open(MIXED);
    play(&mut page, Speed::Max);
    page.tick(16.0);
    let proposal = page.proposal("add, kind: server, name: ms2");
    page.workspace().carry_out(&proposal);
    page.poll();
    let edited = page.player().live().scenario().clone();
    assert_eq!((page.shown().scenario(), page.ledger()[0]), (&edited, 0));
    page.end_commit(None);
    assert_eq!((page.shown().scenario(), page.ledger()[0]), (&edited, 9), "the frame in flight does not take it back");
}

#[test]
fn simulated_time_waits_when_the_store_falls_behind() {
    let mut page = ModelPage::open("clients: {producers: [{name: shop, destination: jms/orders, everyMs: 1}]}");
    play(&mut page, Speed::Max);
    (0..3).for_each(|_| page.tick(16.0));
    let (stopped_ms, commits) = (page.player().live().now_ms(), page.commits);
    page.tick(16.0);
    assert_eq!((page.player().live().now_ms(), page.commits), (stopped_ms, commits));
    assert!(stopped_ms < 3 * MOST_CHANGES as u64);
    page.end_commit(None);
    page.tick(16.0);
    assert!(page.player().live().now_ms() > stopped_ms);
}

#[test]
fn while_only_time_passes_the_clock_is_stored_once_a_second() {
    let mut page = ModelPage::open("");
    play(&mut page, Speed::Times(1.0));
    let before = page.commits;
    for _ in 0..35 {
        page.tick(100.0);
        page.settle();
    }
    assert_eq!((page.commits - before, page.shown().now_ms(), page.database.reload().now_ms()), (3, 3500, 3000));
}

#[test]
fn playing_waits_for_its_turn_to_be_stored_and_a_person_does_not() {
    let mut page = ModelPage::open(MIXED);
    play(&mut page, Speed::Times(1.0));
    page.is_turn_to_store = false;
    page.tick(50.0);
    assert!(page.in_flight.is_none() && page.ledger()[0] == 0);
    page.player().set_playing(false);
    page.poll();
    assert!(page.in_flight.is_some());
}

#[test]
fn the_scenario_is_written_only_when_it_has_changed() {
    let mut page = ModelPage::played(MIXED);
    page.player().set_speed(Speed::Times(2.0));
    page.poll();
    assert!(!page.in_flight.as_ref().unwrap().writes_scenario);
    page.edit("add, kind: server, name: ms2");
    assert_eq!(page.database.reload().scenario().model.iter().count(), page.shown().model().iter().count());
}

#[test]
fn after_a_failure_the_run_goes_on_in_memory_and_a_retry_writes_all_of_it() {
    let mut page = failed(StorageError::Full);
    page.edit("add, kind: server, name: ms2");
    assert_eq!((saving(&page), page.ledger()[1], page.database.records.len()), (Saving::Off(StorageError::Full), 9, 0));
    assert!(page.workspace().saver.is_unsaved() && page.workspace().saver.is_locked());
    page.retry();
    page.settle();
    assert_eq!((saving(&page), page.database.records.len()), (Saving::On, 5));
    assert_eq!(page.database.reload().scenario().to_json(), page.shown().scenario().to_json());
}

#[test]
fn a_workspace_that_never_had_a_writer_is_saved_by_a_retry() {
    let mut page = ModelPage::open(MIXED);
    (page.workspace().saver, page.database) = (Saver::for_new(Err(StorageError::Newer)), ModelDatabase::EMPTY);
    page.play_to_end();
    page.workspace().retry(Ok(Renewal::NewWriter(ModelWriter::locked())));
    page.settle();
    assert_eq!((page.database.records.len(), page.database.owner), (5, TokenOwner::ThisTab));
}

#[test]
fn cleared_site_data_is_the_cause_whatever_the_commit_in_flight_says() {
    let mut page = ModelPage::played(MIXED);
    page.player().set_speed(Speed::Times(2.0));
    page.poll();
    page.database = ModelDatabase::EMPTY;
    page.workspaces.lose_database(&StorageError::Removed);
    page.end_commit(Some(StorageError::Blocked("AbortError".into())));
    assert_eq!(saving(&page), Saving::Off(StorageError::Removed));
    page.retry();
    page.settle();
    assert_eq!(page.database.reload().engine().ledger().waiting, 5);
}

#[test]
fn a_tab_whose_token_was_replaced_writes_nothing_and_pauses() {
    let mut page = ModelPage::open(MIXED);
    play(&mut page, Speed::Times(1.0));
    page.database.owner = TokenOwner::OtherTab;
    let before = page.database.clone();
    page.tick(50.0);
    page.settle();
    assert_eq!((saving(&page), page.player().controls().playing), (Saving::Off(StorageError::Elsewhere), false));
    assert_eq!((page.workspace().saver.is_locked(), page.database), (false, before));
}

#[test]
fn a_retry_never_overwrites_what_another_tab_has_stored_since() {
    let mut page = failed(StorageError::Full);
    page.database.owner = TokenOwner::OtherTab;
    page.retry();
    assert_eq!((saving(&page), page.in_flight.is_some()), (Saving::Off(StorageError::Elsewhere), false));

    // The answer was on its way as the lock was taken.
    let mut page = failed(StorageError::Full);
    page.workspaces.lose_lock("first");
    page.retry();
    assert_eq!((saving(&page), page.in_flight.is_some()), (Saving::Off(StorageError::Elsewhere), false));
}

#[test]
fn a_takeover_turns_a_saved_workspace_into_a_watcher_but_not_unsaved_work() {
    assert!(ModelPage::played(MIXED).workspaces.lose_lock("first"));
    let mut page = failed(StorageError::Full);
    assert!(!page.workspaces.lose_lock("first"));
    assert_eq!((page.workspaces.unsaved().count(), page.ledger()[1]), (1, 9));
}

#[test]
fn every_example_runs_and_every_record_of_it_comes_back_from_a_reload() {
    for example in jms_sandbox::EXAMPLES {
        let mut page = ModelPage::of(example.scenario());
        play(&mut page, Speed::Times(10.0));
        for _ in 0..8 {
            page.tick(250.0);
            page.settle();
        }
        // In this one, the visitor does the sending.
        assert!(page.ledger()[0] > 5 || example.key == "hands-on", "{}", example.key);
        page.database.reload();
    }
}

#[test]
fn an_hour_of_the_demo_leaves_no_backlog() {
    let mut page = ModelPage::of(jms_sandbox::EXAMPLES[0].scenario());
    play(&mut page, Speed::Max);
    while page.ledger()[2] <= 7200 {
        page.tick(16.0);
        page.settle();
        page.events.clear();
    }
    assert!(page.ledger()[1] == 0 && page.database.records.len() <= 1);
}

/// A person and a failing database, in an order that the seed fixes.
struct SeededPage {
    page: ModelPage,
    seed: u64,
    draws: u64,
    /// How many commits had begun when the last edit was shown ahead of its own.
    edited_at: Option<u32>,
}

const TRAFFIC: &str = "
clients:
  producers:
    - {name: shop, destination: jms/orders, everyMs: 70}
    - {name: fleeting, destination: jms/orders, everyMs: 190, deliveryMode: Non-Persistent}
    - {name: newsroom, destination: jms/news, everyMs: 130}
  consumers:
    - {name: packer, destination: jms/orders, workMs: 90}
    - {name: archive, destination: jms/news, clientId: archive, subscription: all, workMs: 200}";
const COMMANDS: [&str; 5] = [
    "crash, server: ms1",
    "start, server: ms1",
    "start, server: ms1",
    "killClient, client: packer",
    "startClient, client: packer",
];
const EDITS: [&str; 4] = [
    "remove, kind: queue, name: orders",
    "rename, kind: topic, name: news, to: headlines",
    "rename, kind: jmsServer, name: jms1, to: jms2",
    "add, kind: server, name: ms2",
];

impl SeededPage {
    fn draw(&mut self, below: u64) -> u64 {
        let mut hasher = DefaultHasher::new();
        self.draws += 1;
        (self.seed, self.draws).hash(&mut hasher);
        hasher.finish() % below
    }

    fn act(&mut self) {
        let (choice, detail) = (self.draw(32), self.draw(1000));
        let page = &mut self.page;
        let mut proposal = None;
        match choice {
            0..8 => {
                page.player().set_playing(true);
                page.is_turn_to_store = !detail.is_multiple_of(4);
                page.tick(detail as f64 / 4.0);
            }
            8..18 if page.in_flight.is_some() => return self.end_commit(None),
            18 if page.in_flight.is_some() => return self.end_commit(Some(StorageError::Full)),
            19 | 20 => drop(page.player().apply(&command(COMMANDS[detail as usize % COMMANDS.len()]))),
            21 => proposal = page.player().propose_edit(&[edit(EDITS[detail as usize % EDITS.len()])]).ok().flatten(),
            22 if detail < 700 => proposal = page.player().propose_undo(),
            22 => proposal = page.player().propose_redo(),
            23 => {
                let at_ms = page.player().present().now_ms() * detail / 1000;
                page.player().seek(at_ms);
            }
            24 => page.player().step_back(),
            25 => page.player().step(),
            26 => page.player().return_to_now(),
            27 if detail < 200 => {
                page.player().return_to_now();
                page.workspace().carry_out(&Proposal::RESTART);
            }
            // The site's data is cleared, and the page may or may not hear of it.
            28 if detail < 200 && page.in_flight.is_none() => {
                page.database = ModelDatabase::EMPTY;
                if detail < 100 {
                    page.workspaces.lose_database(&StorageError::Removed);
                }
            }
            29 if detail < 30 => page.database.owner = TokenOwner::OtherTab,
            30 | 31 if page.in_flight.is_none() && saving(page) != Saving::On => page.retry(),
            _ => {}
        }
        if let Some(proposal) = proposal {
            self.edited_at = Some(page.commits);
            page.workspace().carry_out(&proposal);
        }
        page.poll();
    }

    fn end_commit(&mut self, error: Option<StorageError>) {
        let (page, seed) = (&mut self.page, self.seed);
        let (run, before) = (page.in_flight.as_ref().unwrap().run.clone(), page.database.clone());
        self.edited_at.take_if(|commits| *commits < page.commits);
        page.end_commit(error);
        if saving(page) == Saving::On {
            assert_ne!(before.owner, TokenOwner::OtherTab, "seed {seed}: it wrote over another tab");
            assert!(page.database.records == ModelDatabase::records_of(&run), "seed {seed}: the batches miss a write");
            assert_eq!(
                page.database.workspace,
                serde_json::to_string(&StoredWorkspace::of(&run, 0)).ok(),
                "seed {seed}"
            );
        } else {
            assert!(page.database == before && page.in_flight.is_none(), "seed {seed}: it went on writing");
        }
    }

    fn check_what_is_shown(&mut self) {
        let page = &mut self.page;
        let is_catching_up = page.in_flight.as_ref().is_some_and(|commit| matches!(commit.records, Records::All));
        let is_present = !page.shows_past;
        if saving(page) == Saving::On
            && page.database.owner == TokenOwner::ThisTab
            && is_present
            && !is_catching_up
            && self.edited_at.is_none()
        {
            let is_stored = page.database.records == ModelDatabase::records_of(page.shown());
            assert!(is_stored, "seed {}: what is shown as saved is not what is stored", self.seed);
        }
    }
}

#[test]
fn every_seed_shows_only_what_is_stored_and_loses_nothing_to_a_failing_database() {
    let mut saved_in_the_end = 0;
    for seed in 0..60 {
        let mut seeded = SeededPage { page: ModelPage::open(TRAFFIC), seed, draws: 0, edited_at: None };
        for _ in 0..300 {
            seeded.act();
            seeded.check_what_is_shown();
        }
        let mut page = seeded.page;
        page.player().return_to_now();
        page.player().publish(FrameCause::Person);
        page.settle();
        if saving(&page) != Saving::On {
            page.retry();
            page.settle();
        }
        if saving(&page) == Saving::On {
            let (live, reloaded) = (page.player().live().clone(), page.database.reload());
            assert!(page.database.records == ModelDatabase::records_of(&live), "seed {seed}");
            assert_eq!((reloaded.now_ms(), reloaded.scenario().to_json()), (live.now_ms(), live.scenario().to_json()));
            saved_in_the_end += 1;
        } else {
            assert_eq!(saving(&page), Saving::Off(StorageError::Elsewhere), "seed {seed}: only another tab is final");
            assert_eq!(page.workspaces.unsaved().count(), 1, "seed {seed}: the page must guard it");
        }
    }
    assert!(saved_in_the_end > 30);
}
