use std::cell::Cell;

use jms_sandbox_core::domain::Kind;
use jms_sandbox_core::domain::catalog::client::WORK;

use super::*;
use crate::fixture::{MIXED, SHOP, command, edit, scenario};
use crate::model_page::ModelPage;
use crate::saver::Records;

const REMOVE_ORDERS: &str = "remove, kind: queue, name: orders";
const BUSY: &str =
    "clients: {producers: [{name: shop, destination: jms/orders, everyMs: 1, deliveryMode: Non-Persistent}]}";

fn playing(rest: &str, speed: Speed) -> ModelPage {
    let mut page = ModelPage::open(rest);
    page.player().set_speed(speed);
    page.player().set_playing(true);
    page.settle();
    page
}

fn servers(page: &ModelPage) -> Vec<String> {
    let servers = page.shown().model().iter().filter(|it| it.key.kind == Kind::Server);
    servers.map(|server| server.key.name.to_string()).collect()
}

#[test]
fn simulated_time_is_real_time_times_the_speed_and_no_fraction_is_lost() {
    let mut page = playing("", Speed::Times(0.25));
    (0..100).for_each(|_| page.tick(2.0));
    assert_eq!(page.player().live().now_ms(), 50);
}

#[test]
fn a_story_s_long_wait_takes_four_seconds_and_its_shortest_step_more_than_one() {
    let mut page = playing("", Speed::Times(1.0));
    page.player().pace_by(Moments::new(vec![0, 2000, 122_000, 122_012]));
    let mut after = |real_ms: u32| {
        (0..real_ms / 100).for_each(|_| page.tick(100.0));
        page.player().live().now_ms()
    };
    assert_eq!(
        [1200, 2000, 2000, 2000, 600, 600, 500].map(&mut after),
        [0, 2000, 62_000, 122_000, 122_006, 122_012, 122_512]
    );
}

#[test]
fn a_presenter_s_run_hurries_to_a_caption_and_waits_before_the_next() {
    let mut page = playing("", Speed::Times(1.0));
    page.player().play_from(60_000);
    page.player().hold_at(Some(60_499));
    (0..20).for_each(|_| page.tick(100.0));
    assert_eq!((page.player().live().now_ms(), page.player().controls().playing), (60_499, false));
}

#[test]
fn the_time_in_a_hidden_tab_is_not_made_up_for() {
    let mut page = playing("", Speed::Times(2.0));
    page.tick(60_000.0);
    assert_eq!(page.player().live().now_ms(), 500);
}

#[test]
fn max_leaps_a_minute_a_frame_while_there_is_work_and_is_a_hundredfold_when_idle() {
    for (rest, expected_ms) in [("script: [{atMs: 900000, do: crash, server: ms1}]", 60_000), ("", 1000)] {
        let mut page = playing(rest, Speed::Max);
        page.tick(10.0);
        let before_ms = page.player().live().now_ms();
        page.tick(10.0);
        assert_eq!(page.player().live().now_ms() - before_ms, expected_ms);
    }
}

#[test]
fn the_engine_stops_when_its_share_of_the_frame_is_used() {
    let (mut page, real_ms) = (playing(BUSY, Speed::Max), Cell::new(0.0));
    page.workspace().play_for(16.0, &|| real_ms.replace(real_ms.get() + WORK_MS / 4.0));
    let sent = page.player().live().engine().ledger().sent;
    assert!((1..=3 * SLICE).contains(&sent), "{sent}");
}

#[test]
fn a_busy_frame_drops_ordinary_events_before_rare_ones() {
    let mut page =
        playing(&format!("{BUSY}\nscript: [{{atMs: 3000, do: crash, server: ms1}}]\nuntilMs: 3000"), Speed::Max);
    page.events.clear();
    page.tick(16.0);
    page.settle();
    assert!((MOST_EVENTS..=MOST_EVENTS_WITH_RARE).contains(&page.events.len()));
    assert!(page.events[MOST_EVENTS..].iter().any(|event| matches!(event.kind, EventKind::ServerChanged { .. })));
}

#[test]
fn the_scenario_s_end_pauses_once_and_play_goes_on_past_it() {
    let mut page = ModelPage::played(SHOP);
    assert_eq!((page.shown().now_ms(), page.ledger()), (10_000, [11, 7, 4]));
    assert_eq!(page.notices, [PAUSED_AT_END]);
    page.player().set_playing(true);
    page.tick(16.0);
    assert!(page.player().controls().playing && page.player().live().now_ms() > 10_000);
}

#[test]
fn time_stands_still_while_the_domain_has_errors() {
    let mut page = playing(SHOP, Speed::Times(1.0));
    page.edit("add, kind: jmsServer, name: jms2, attributes: {target: nowhere}");
    page.tick(100.0);
    page.player().step();
    page.settle();
    assert_eq!((page.shown().can_run(), page.shown().now_ms()), (false, 0));
}

#[test]
fn a_step_pauses_runs_the_next_thing_on_the_agenda_and_says_when_nothing_is_left() {
    let shop = "clients: {producers: [{name: shop, destination: jms/orders, count: 2, everyMs: 700, startMs: 100}]}";
    let mut page = playing(shop, Speed::Times(1.0));
    for _ in 0..4 {
        if page.ledger()[0] < 2 {
            page.player().step();
            page.settle();
        }
    }
    assert_eq!((page.ledger()[0], page.shown().now_ms(), page.player().controls().playing), (2, 800, false));
    assert!(page.notices.is_empty());
    (0..2).for_each(|_| page.player().step());
    page.settle();
    assert!(page.was_told("Nothing is left to do"));
}

#[test]
fn looking_at_the_past_stores_nothing() {
    let mut page = ModelPage::played(SHOP);
    let commits = page.commits;
    page.seek(2500);
    assert_eq!((page.ledger(), servers(&page).len()), ([3, 0, 2], 1));
    page.player().step_back();
    page.player().set_speed(Speed::Times(10.0));
    page.settle();
    page.player().step();
    page.player().set_playing(true);
    (0..2).for_each(|_| page.tick(250.0));
    assert!(page.player().is_in_past() && page.shown().now_ms() > 6500);
    assert_eq!((page.commits, servers(&page).len()), (commits, 2));
    page.player().return_to_now();
    page.settle();
    assert_eq!((page.shown().now_ms(), page.ledger()), (10_000, [11, 7, 4]));
}

#[test]
fn a_seek_waits_until_the_present_is_stored_and_no_question_is_open() {
    let mut page = ModelPage::played(SHOP);
    page.player().step();
    page.player().seek(1000);
    page.poll();
    assert!(page.in_flight.is_some() && !page.player().is_in_past());
    page.is_held = true;
    page.settle();
    assert!(!page.player().is_in_past());
    page.is_held = false;
    page.poll();
    assert_eq!((page.shown().now_ms(), page.database.reload().now_ms()), (1000, 11_000));
}

#[test]
fn playing_on_from_the_past_repeats_what_a_person_did_and_goes_on_into_the_present() {
    let mut page = ModelPage::played(SHOP);
    page.player().apply(&command("startClient, client: packer")).unwrap();
    page.seek(5000);
    assert_eq!(page.ledger(), [6, 2, 4]);
    page.play_to_end();
    assert_eq!(page.shown().now_ms(), 10_000);
    page.player().set_speed(Speed::Times(5.0));
    page.player().set_playing(true);
    page.events.clear();
    while page.database.reload().now_ms() < 11_000 {
        page.tick(50.0);
        page.settle();
    }
    assert!(!page.player().is_in_past());
    // The packer, started at 10 s, has finished order 5; the only new order is that of 11 s.
    assert_eq!((page.ledger()[2], page.sends_heard()), (5, 1));
}

#[test]
fn acting_in_the_past_forks_and_one_commit_has_the_difference() {
    let mut page = ModelPage::played(SHOP);
    page.seek(5500);
    page.player().apply(&command("stopClient, client: shop")).unwrap();
    page.poll();
    assert!(page.was_told("The 4.500 s that followed are discarded.") && !page.player().is_in_past());
    // Orders 5 and 6 stay, and 7 to 11 were never sent.
    let Records::Changed(batch) = &page.in_flight.as_ref().unwrap().records else { panic!("it rewrites all") };
    assert_eq!(Vec::from_iter(batch.changes().map(|(_, stored)| stored)), [None; 5]);
    page.end_commit(None);
    assert!(page.in_flight.is_none());
    assert_eq!((page.database.records.len(), page.database.reload().now_ms()), (2, 5500));
}

#[test]
fn a_command_that_is_refused_in_the_past_keeps_the_future() {
    let mut page = ModelPage::played(SHOP);
    page.seek(5500);
    assert!(page.player().apply(&command("crash, server: late")).is_err());
    assert_eq!((page.player().is_in_past(), page.player().present().now_ms()), (true, 10_000));
}

#[test]
fn an_edit_in_the_past_forks_and_undo_brings_back_the_edits_that_followed() {
    let set_work = |ms| format!("set, kind: consumer, name: packer, attributes: {{workMs: {ms}}}");
    let work =
        |page: &ModelPage| page.shown().model().of_kind(Kind::Consumer).next().unwrap().attributes.get(&WORK).cloned();
    let mut page = ModelPage::played(SHOP);
    page.edit(&set_work(111));
    page.seek(1000);
    assert_eq!(work(&page), Some(700.into()));
    assert!(page.player().propose_undo().is_none());
    page.edit(&set_work(222));
    assert!(page.was_told("Undo can bring back the edits"));
    let mark = page.player().history().marks().back().unwrap();
    assert_eq!((mark.at_ms, &*mark.text), (1000, "set Work of consumer packer to 222"));
    for earlier in [700, 111] {
        page.undo();
        assert_eq!(work(&page), Some(earlier.into()));
    }
}

#[test]
fn a_run_begun_anew_is_one_undo_step_and_its_backlog_goes_with_it() {
    let mut page = ModelPage::played(SHOP);
    let backlog = "script:\n  - {atMs: 0, do: backlog, destination: orders, count: 40}\n";
    let script = scenario(backlog).script;
    let filled_in = Scenario { script, ..Scenario::clone(page.player().live().scenario()) };
    page.carry_out(&Proposal::begin(filled_in));
    let state = |page: &ModelPage| (page.shown().now_ms(), page.shown().engine().ledger().recovered);
    assert_eq!(state(&page), (0, 40));
    page.undo();
    assert_eq!(state(&page), (0, 0));
    let redo = page.player().propose_redo().unwrap();
    page.carry_out(&redo);
    assert_eq!(state(&page), (0, 40));
}

#[test]
fn redo_follows_undo_until_a_new_edit() {
    let mut page = ModelPage::open("");
    page.edit("add, kind: server, name: a");
    page.undo();
    assert!(page.player().propose_undo().is_none());
    let redo = page.player().propose_redo().unwrap();
    page.carry_out(&redo);
    assert_eq!(servers(&page), ["ms1", "a"]);
    page.undo();
    page.edit("add, kind: server, name: b");
    assert!(page.player().propose_redo().is_none());
}

#[test]
fn undo_reaches_back_two_hundred_edits() {
    let mut page = ModelPage::open("");
    for number in 1..=201 {
        let proposal = page.player().propose_scenario(Scenario { name: number.to_string(), ..scenario("") });
        page.workspace().carry_out(&proposal.unwrap());
    }
    while let Some(proposal) = page.player().propose_undo() {
        page.workspace().carry_out(&proposal);
    }
    assert_eq!(page.player().live().scenario().name, "1");
}

#[test]
fn several_edits_are_one_step_and_a_wrong_one_changes_nothing() {
    let mut page = ModelPage::open("");
    let [a, b] = ["a", "b"].map(|name| edit(&format!("add, kind: server, name: {name}")));
    assert!(page.player().propose_edit(&[a.clone(), a.clone()]).is_err());
    assert!(page.player().propose_edit(&[]).unwrap().is_none());
    let both = page.player().propose_edit(&[a, b]).unwrap().unwrap();
    page.carry_out(&both);
    page.undo();
    assert_eq!(servers(&page), ["ms1"]);
}

#[test]
fn an_edit_that_destroys_messages_warns_and_undo_brings_back_what_it_took() {
    let mut page = ModelPage::played(MIXED);
    let (harmless, removal) = (page.proposal("remove, kind: topic, name: news"), page.proposal(REMOVE_ORDERS));
    assert_eq!(page.player().warning(&harmless), None);
    let warning = page.player().warning(&removal).unwrap();
    assert_eq!((&*warning.title, &*warning.confirm), ("Delete 9 messages?", "Delete 9 messages"));
    assert_eq!((warning.details, page.ledger()[1]), (vec!["orders: 9 messages".to_owned()], 9));
    page.carry_out(&removal);
    assert_eq!(
        (page.ledger()[1], page.shown().engine().ledger().lost.values().sum::<u64>(), page.database.records.len()),
        (0, 9, 0)
    );
    page.undo();
    assert_eq!((page.ledger()[1], page.database.records.len()), (9, 5));
    let redo = page.player().propose_redo().unwrap();
    assert!(page.player().warning(&redo).unwrap().text.starts_with("Redoing the change"));
}

#[test]
fn an_edit_of_what_the_script_made_changes_the_run_alone() {
    let mut page = ModelPage::played(
        "
clients: {producers: [{name: shop, destination: jms/extra, count: 2, everyMs: 10}]}
script: [{atMs: 0, do: add, kind: queue, name: extra, attributes: {jndiName: jms/extra, subdeployment: sub}}]
untilMs: 100",
    );
    let removal = page.proposal("remove, kind: queue, name: extra");
    let warning = page.player().warning(&removal).unwrap();
    assert!(warning.confirm == "Delete 2 messages" && warning.text.ends_with("cannot be undone."));
    page.carry_out(&removal);
    assert_eq!((page.ledger(), page.database.records.len()), ([2, 0, 0], 0));
    assert!(page.was_told("lasts only until a restart") && page.player().propose_undo().is_none());
}

#[test]
fn a_restart_warns_of_waiting_messages_empties_the_store_and_keeps_the_undo_steps() {
    let mut page = ModelPage::played(MIXED);
    page.edit("add, kind: server, name: a");
    assert!(page.player().warning(&Proposal::RESTART).unwrap().text.ends_with("deletes 9 messages."));
    let jumps = page.player().jumps();
    page.carry_out(&Proposal::RESTART);
    assert_eq!((page.shown().now_ms(), page.database.records.len()), (0, 0));
    assert!(page.player().propose_undo().is_some() && page.player().jumps() > jumps);
    assert_eq!(page.player().warning(&Proposal::RESTART), None);
}
