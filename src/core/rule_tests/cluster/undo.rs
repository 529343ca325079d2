//! Going back to the scenario before an edit restores what the edit took out of the run.

use super::edits::{busy, held};
use super::{Plan, Run};
use crate::domain::Kind;
use crate::scenario::{Command, Edit};

fn edit_and_undo(run: &mut Run, edited: &Plan) {
    let before = run.simulation.scenario().clone();
    run.simulation.revise(edited.scenario());
    run.simulation.revise(before);
    run.wait(0);
}

#[test]
fn undoing_the_removal_of_any_resource_restores_every_stored_record() {
    let plan = busy().remove("consumer passing").at(50, "killClient, client: durable");
    let mut start = plan.start();
    start.until(100);
    for key in plan.0.model.iter().map(|resource| &resource.key).filter(|key| key.kind != Kind::Domain) {
        let mut run = start.clone();
        edit_and_undo(&mut run, &plan.clone().edited(&Command::Edit(Edit::remove(key))));
        assert_eq!(run.simulation.engine().records(), start.simulation.engine().records(), "{key}");
        let (report, expected) = (run.simulation.report(), start.simulation.report());
        assert_eq!(report.destinations, expected.destinations, "{key}");
        assert_eq!((report.producers, report.ledger), (expected.producers, expected.ledger), "{key}");
    }
}

#[test]
fn an_empty_durable_subscription_is_asked_about_and_comes_back() {
    let plan = Plan::cluster(1)
        .plain("topic", "news", "jms1")
        .add("consumer reader", "destination: news, clientId: app, subscription: s, stopMs: 10");
    let (mut run, edited) = (plan.start(), plan.clone().remove("topic news"));
    let forecast = run.until(100).simulation.losses(edited.scenario());
    assert_eq!((forecast[0].messages, forecast[0].subscriptions.join(" ")), (0, "s".to_owned()));
    edit_and_undo(&mut run, &edited);
    assert_eq!(run.send(10, "destination: news").held("news"), [10]);
}

#[test]
fn undoing_a_change_of_selector_restores_the_backlog() {
    let mut run = busy().start();
    let before = held(run.until(100));
    edit_and_undo(&mut run, &busy().set("consumer durable", "selector: 'JMSPriority > 5'"));
    assert_eq!(held(&run), before);
}

#[test]
fn undo_restores_a_migration_and_a_pause() {
    let plan = Plan::migratable("manual").add("producer p", "count: 3");
    let mut run = plan.start();
    run.act("migrate, jmsServer: jms1, to: ms3").pause("consumption", "q");
    edit_and_undo(&mut run, &plan.remove("jmsServer jms1").remove("store s").remove("migratableTarget mt"));
    run.add("consumer c", "").wait(100);
    assert_eq!((run.hosts("q"), run.held("q")), (vec!["ms3".to_owned()], vec![3]));
}

#[test]
fn undo_finds_what_an_edit_destroyed_only_once_an_error_was_mended() {
    let mut run = busy().start();
    let (count, first) = (held(run.until(100)), run.simulation.scenario().clone());
    let broken = busy().remove("queue a").add("consumer odd", "poison: '= ='").scenario();
    for scenario in [broken.clone(), busy().remove("queue a").scenario(), broken, first] {
        run.simulation.revise(scenario);
    }
    assert_eq!(held(&run), count);
}

#[test]
fn undoing_an_edit_gives_back_the_value_that_the_script_had_set() {
    let plan = Plan::cluster(1).at(10, "set, kind: distributedQueue, name: q, attributes: {redeliveryLimit: 2}");
    let mut run = plan.start();
    edit_and_undo(run.until(20), &plan.clone().set("distributedQueue q", "redeliveryLimit: 7"));
    let limits = run.simulation.topology().members.iter().map(|(_, member)| member.settings.redelivery_limit);
    assert_eq!(limits.collect::<Vec<_>>(), [Some(2)]);
}
