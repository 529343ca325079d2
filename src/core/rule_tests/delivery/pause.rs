//! PAUSE: production, insertion and consumption.

use crate::domain::Operation::{self, Consumption, Insertion, Production};
use crate::rule_tests::fixture::*;

/// Pauses q with a rollback, a delay and a commit in flight, and lets them complete.
fn pause_over_work_in_flight(operation: Operation) -> Sim {
    let mut sim = Sim::new("");
    sim.put("q", "returned");
    sim.put_with("q", [TimeToDeliver(10)], "delayed");
    let (consumer, producer) = (sim.consumer(Transacted, "q"), sim.producer(Transacted, "q"));
    sim.drain(consumer);
    sim.send(producer, "committed");
    sim.pause("q", operation, true);
    refused!(sim, IllegalState, sim.try_send(producer, text("new")));
    sim.rollback(consumer);
    sim.commit(producer);
    sim.until(10);
    sim
}

#[test]
fn pause_01_production_pause_refuses_sends_but_work_in_flight_appears() {
    let mut sim = pause_over_work_in_flight(Production);
    assert_eq!(sim.empty("q"), "returned delayed committed");
    sim.pause("q", Production, false);
    sim.put("q", "new");
}

#[test]
fn pause_02_insertion_pause_hides_work_in_flight_until_resumed() {
    let mut sim = pause_over_work_in_flight(Insertion);
    assert_eq!((&*sim.empty("q"), sim.counts("q")), ("", (0, 3)));
    sim.pause("q", Insertion, false);
    sim.until(10);
    assert_eq!(sim.empty("q"), "returned delayed committed");
}

#[test]
fn pause_03_receive_waits_or_times_out_without_error() {
    let mut sim = Sim::new("");
    sim.pause("q", Consumption, true);
    sim.put("q", "a");
    let [timed, patient] = [Wait::Ms(10), Wait::Forever].map(|wait| {
        let consumer = sim.consumer(Auto, "q").consumer;
        blocked(sim.engine.receive(consumer, wait))
    });
    sim.until(10);
    assert_eq!([sim.outcome(timed), sim.outcome(patient)], [Some(Ok(Outcome::Received(None))), None]);
    sim.pause("q", Consumption, false);
    assert!(matches!(sim.outcome(patient), Some(Ok(Outcome::Received(Some(_))))));
}

#[test]
fn pause_03_pipelines_drain_and_acknowledging_and_browsing_work() {
    let mut sim = Sim::new("cf: messagesMaximum: 2");
    sim.put("q", "a b c");
    let listener = sim.listener(Client, "q");
    sim.pause("q", Consumption, true);
    assert_eq!(sim.hear_all(listener), "a b");
    sim.acknowledge(listener);
    assert_eq!((&*texts(&sim.browse("q")), sim.counts("q")), ("c", (1, 0)));
}

#[test]
fn pause_04_pause_covers_a_destination_or_a_jms_server_is_logged_and_is_forgotten_on_restart() {
    for fault in [Sim::restart, Sim::reload] {
        let mut sim = Sim::new("");
        let server = Pausable::JmsServer(sim.engine.topology().jms_servers.find("jms").unwrap());
        sim.engine.set_paused(server, Production, true);
        sim.pause("q", Consumption, true);
        let paused = |sim: &mut Sim| ["q", "q2", "jms2@dq"].map(|member| sim.view(member).paused);
        assert_eq!(paused(&mut sim), [[true, false, true], [true, false, false], [false; 3]]);
        assert_eq!(sim.logged("paused"), ["jms: Its production is paused.", "q: Its consumption is paused."]);
        fault(&mut sim);
        assert_eq!(paused(&mut sim), [[false; 3]; 3]);
    }
}

#[test]
fn pause_04_a_jms_servers_pause_and_resume_reach_its_temporary_destinations() {
    let mut sim = Sim::new("");
    let server = Pausable::JmsServer(sim.engine.topology().jms_servers.find("jms").unwrap());
    let owner = sim.session(Auto);
    let address = sim.engine.create_temporary(owner.session, false).unwrap();
    let name = sim.engine.topology().name_of(address).to_string();
    let consumer = sim.consumer_on(owner, &name);
    sim.put(&name, "reply");
    sim.engine.set_paused(server, Consumption, true);
    assert_eq!(sim.drain(consumer), "");
    sim.engine.set_paused(server, Consumption, false);
    assert_eq!(sim.drain(consumer), "reply");
}

#[test]
fn pause_04_at_startup_the_server_decides_then_the_destination_then_its_template() {
    for operation in Operation::ALL {
        for (server, destination, template, paused) in [
            ("true", "false", false, true),
            ("false", "true", true, false),
            ("default", "true", false, true),
            ("default", "false", true, false),
            ("default", "null", true, true),
        ] {
            let key = format!("{}PausedAtStartup", operation.name());
            let mut sim = Sim::new(&format!(
                "jms: {key}: {server}; q: template: usual, {key}: {destination}; usual: {key}: {template}"
            ));
            assert_eq!(sim.view("q").paused[operation as usize], paused, "{key}: {server}, {destination}, {template}");
        }
    }
}
