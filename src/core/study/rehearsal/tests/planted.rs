//! Weaknesses, planted one at a time in a sound domain. Each is found, explained, shown by a witness and repaired.

use super::*;

fn sound() -> Scenario {
    parse(include_str!("sound.yaml"))
}

/// Each edit is the inside of a step that does `set`.
fn planted(edits: &[&str]) -> Scenario {
    let steps: Vec<_> = edits.iter().map(|edit| format!("{{atMs: 0, do: set, {edit}}}")).collect();
    let mut scenario = sound();
    for step in parse(&format!("script: [{}]", steps.join(", "))).script {
        scenario.edit(step.command.as_edit().unwrap()).unwrap();
    }
    scenario
}

fn row_alone(scenario: &Scenario, fault: &str) -> Row {
    let plan = Plan::of_some(Rc::new(scenario.clone()), RehearsalOptions::default(), &|it| it.to_string() == fault);
    plan.unwrap().run(0).remove(0)
}

/// The fault does this harm only with the edits, the cause names the attribute, and the repair ends it.
#[track_caller]
fn found(edits: &[&str], (fault, harm): (&str, Harm), attribute: &str) -> Repair {
    let is_outage = harm == Harm::Refused;
    let suffers = |row: &Row| if is_outage { row.outage().is_some() } else { row.count(harm) > 0 };
    assert!(!suffers(&row_alone(&sound(), fault)));

    let scenario = planted(edits);
    let plan = plan(&scenario);
    let before = plan.run_all();
    assert!(suffers(row(&before, fault)), "{:#?}", row(&before, fault));
    let cause = &row(&before, fault).cell(harm).unwrap().cause;
    assert!(cause.settings.iter().any(|it| it.attribute == attribute) && cause.text.contains(attribute), "{cause:#?}");
    assert_eq!(before.has_forbidden_harm(), [Harm::Lost, Harm::Stuck].contains(&harm), "{}", before.headline());
    run_witnesses(&plan, &before);

    let aim = (!before.has_forbidden_harm() && !is_outage).then(|| Aim { harms: vec![harm], outages: false });
    let repair = repair(&scenario, &before, aim);
    let after = rehearse(&parse(&repair.apply(&scenario).unwrap().to_yaml()));
    assert!(
        !suffers(row(&after, fault)) && !after.has_forbidden_harm(),
        "{:#?} {:#?}",
        repair.changes,
        row(&after, fault)
    );
    assert_eq!(repair.after, Some(after));
    assert!(repair.is_complete() || !before.has_forbidden_harm(), "{:?}", repair.remaining);
    repair
}

#[track_caller]
fn changes(repair: &Repair) -> Vec<(&str, bool)> {
    repair.changes.iter().map(|change| (&*change.words, change.is_client)).collect()
}

#[test]
fn reh_06_the_sound_domain_suffers_no_forbidden_harm() {
    let plan = plan(&sound());
    let rehearsal = plan.run_all();
    let failures: Vec<_> =
        rehearsal.rows.iter().filter_map(|row| Some((&row.fault, rehearsal.failure(row)?))).collect();
    assert_eq!(failures, []);
    // A foreign server, a failed deployment, an unused destination or a limit would add another note.
    assert!(rehearsal.notes.iter().all(|note| note.starts_with("The traffic is shorter")), "{:?}", rehearsal.notes);
    run_witnesses(&plan, &rehearsal);
}

#[test]
fn reh_07_a_non_persistent_override_in_a_window_of_one_millisecond() {
    let edit = "kind: distributedQueue, name: orders, attributes: {deliveryMode: Non-Persistent}";
    let repair = found(&[edit], ("crash ms2", Harm::Lost), "deliveryMode");
    let words = "On distributed queue orders, change deliveryMode from Non-Persistent to Persistent.";
    assert_eq!(changes(&repair), [(words, false)]);
}

#[test]
fn reh_07_a_non_persistent_template() {
    let edit = "kind: template, name: usual, attributes: {deliveryMode: Non-Persistent}";
    let repair = found(&[edit], ("crash ms1", Harm::Lost), "deliveryMode");
    assert_eq!(
        changes(&repair),
        [("On template usual, change deliveryMode from Non-Persistent to Persistent.", false)]
    );
}

#[test]
fn reh_07_a_non_persistent_factory_is_one_change_for_all_its_producers() {
    let edit = "kind: connectionFactory, name: spread, attributes: {defaultDeliveryMode: Non-Persistent}";
    assert_eq!(found(&[edit], ("crash ms3", Harm::Lost), "defaultDeliveryMode").changes.len(), 1);
}

#[test]
fn reh_07_a_non_persistent_producer_is_a_change_in_the_application() {
    let edit = "kind: producer, name: buyer, attributes: {deliveryMode: Non-Persistent}";
    let repair = found(&[edit], ("crash ms1", Harm::Lost), "deliveryMode");
    assert_eq!(changes(&repair), [("On producer buyer, change deliveryMode from Non-Persistent to Persistent.", true)]);
}

#[test]
fn reh_07_a_jms_server_without_a_store() {
    let edit = "kind: jmsServer, name: farJms, attributes: {storeEnabled: false, allowsPersistentDowngrade: true}";
    assert_eq!(found(&[edit], ("crash far", Harm::Lost), "storeEnabled").changes.len(), 1);
}

#[test]
fn reh_07_a_store_that_cannot_migrate() {
    let edit = "kind: store, name: disk, attributes: {migrationPolicy: 'Off'}";
    let repair = found(&[edit], ("crash ms2", Harm::Stranded), "migrationPolicy");
    assert_eq!(changes(&repair), [("On persistent store disk, change migrationPolicy from Off to Always.", false)]);
    // The server far has no cluster to migrate in.
    assert!(repair.remaining.iter().any(|it| it.starts_with("If far dies")) && !repair.is_complete());
}

#[test]
fn reh_07_consumers_that_never_return_to_a_restarted_member() {
    let edit = "kind: distributedQueue, name: jobs, attributes: {forwardDelay: -1}";
    let repair = found(&[edit], ("crash ms2", Harm::Stuck), "forwardDelay");
    assert_eq!(changes(&repair), [("On distributed queue jobs, change forwardDelay from -1 to 10.", false)]);
}

#[test]
fn reh_07_a_consumer_that_does_not_reconnect() {
    let edit = "kind: consumer, name: bookkeeper, attributes: {reconnect: false}";
    assert_eq!(found(&[edit], ("crash far", Harm::Stuck), "reconnect").changes.len(), 1);
}

#[test]
fn reh_07_a_link_that_may_lose() {
    let edit = "kind: safQueue, name: outbox, attributes: {persistentQos: At-Most-Once}";
    assert_eq!(found(&[edit], ("cutLink wire", Harm::Lost), "persistentQos").changes.len(), 1);
}

#[test]
fn reh_07_a_link_that_may_repeat() {
    let edit = "kind: safQueue, name: outbox, attributes: {persistentQos: At-Least-Once}";
    assert_eq!(found(&[edit], ("cutLink wire", Harm::Repeated), "persistentQos").changes.len(), 1);
}

#[test]
fn reh_07_a_subscription_that_is_not_durable() {
    let edit = "kind: mdb, name: reader, attributes: {subscriptionDurability: NonDurable}";
    assert_eq!(found(&[edit], ("crash ms1", Harm::Lost), "subscriptionDurability").changes.len(), 1);
}

#[test]
fn reh_07_a_consumer_that_acknowledges_before_its_work_costs_repeats_to_repair() {
    let edit = "kind: consumer, name: worker, attributes: {acknowledgeMode: Auto}";
    let repair = found(&[edit], ("killClient worker", Harm::Lost), "acknowledgeMode");
    assert_eq!(changes(&repair), [("On consumer worker, change acknowledgeMode from Auto to Transacted.", true)]);
    assert!(repair.costs.iter().any(|it| it.starts_with("More repeated")), "{:?}", repair.costs);
}

#[test]
fn reh_07_a_producer_that_knows_one_server() {
    let edit = "kind: producer, name: buyer, attributes: {server: ms3}";
    let repair = found(&[edit], ("crash ms3", Harm::Refused), "server");
    assert!(rehearse(&planted(&[edit])).headline().contains(" If ms3 dies, buyer cannot send."));
    assert_eq!(changes(&repair), [("On producer buyer, change server from ms3 to c1.", true)]);
}

#[test]
fn reh_07_weaknesses_that_hide_each_other_take_no_more_changes_than_they_need() {
    let edits = [
        "kind: distributedQueue, name: orders, attributes: {deliveryMode: Non-Persistent}",
        "kind: producer, name: buyer, attributes: {deliveryMode: Non-Persistent}",
        "kind: distributedQueue, name: jobs, attributes: {forwardDelay: -1, deliveryMode: Non-Persistent}",
    ];
    // The override Persistent outranks the producer. On jobs, what is no longer lost is stuck.
    assert_eq!(found(&edits, ("crash ms2", Harm::Lost), "deliveryMode").changes.len(), 3);
}

#[test]
fn reh_07_a_server_that_keeps_its_clients_without_its_lease() {
    let edit = "kind: server, name: ms1, attributes: {failureAction: no-action}";
    // It is connected to ms1 for as long as the partition lasts.
    let steady = "kind: producer, name: buyer, attributes: {count: 60, everyMs: 4000}";
    let repair = found(&[edit, steady], ("partition ms1", Harm::Refused), "failureAction");
    assert_eq!(changes(&repair), [("On server ms1, change failureAction from no-action to force-shutdown.", false)]);
}

#[test]
fn reh_07_a_store_that_restarts_in_place_for_ever() {
    let edit = "kind: store, name: disk, attributes: {numberOfRestartAttempts: -1}";
    assert_eq!(found(&[edit], ("failStore disk@ms2", Harm::Stranded), "numberOfRestartAttempts").changes.len(), 1);
}
