use super::*;
use crate::domain::{Address, DEFAULT_FACTORY};
use crate::engine::cluster::Context;
use crate::engine::destinations::Destinations;
use crate::engine::env::Env;
use crate::engine::fixture::{self, member, message, server};
use crate::engine::ids::AppId;
use crate::engine::journal::ReturnCause;
use crate::jms::DeliveryMode;

fn connect(sessions: &mut Sessions, env: &mut Env) -> ConnectionId {
    let (server, factory) = (
        server(env, "ms1"),
        env.topology.factories.iter().find(|(_, factory)| *factory.name == *DEFAULT_FACTORY).unwrap().0,
    );
    let context = Context::Server(server);
    let request = ConnectRequest {
        app: AppId(0),
        instance: 0,
        context,
        factory,
        colocated: false,
        user: None,
        forced_sharing: None,
    };
    sessions.connect(env, request, (server, server), None).unwrap()
}

/// A started session with a listener, and this many messages in its pipeline.
fn listening(mode: SessionMode, messages: u64) -> (Sessions, Env, SessionId, ConsumerId) {
    let (mut sessions, mut env) = (Sessions::default(), fixture::env(""));
    let connection = connect(&mut sessions, &mut env);
    let id = sessions.create_session(&mut env, connection, mode).unwrap();
    let consumer = sessions.create_consumer(&env.topology, id, ConsumerRequest::of(Address::Member(member(&env, "q"))));
    sessions.set_listener(consumer, true).unwrap();
    sessions.set_started(connection, true);
    for arrival in 1..=messages {
        let entry = BacklogEntry { arrival, message: message(DeliveryMode::Persistent) };
        let held = HeldMessage { backlog: BacklogId::default(), consumer, entry, available_ms: 0 };
        sessions.prefetch(&Destinations::default(), id, held);
    }
    (sessions, env, id, consumer)
}

#[test]
fn con_02_a_client_id_is_free_again_once_its_connection_has_ended() {
    let (mut sessions, mut env) = (Sessions::default(), fixture::env(""));
    let [first, second] = [(); 2].map(|()| connect(&mut sessions, &mut env));
    sessions.set_client_id(&env.topology, first, "a").unwrap();
    assert_eq!(sessions.set_client_id(&env.topology, second, "a").unwrap_err().exception, Exception::InvalidClientId);
    sessions.remove_connection(&mut env.clock, first);
    assert_eq!(sessions.set_client_id(&env.topology, second, "a"), Ok(()));
}

#[test]
fn flow_05_the_message_in_the_listener_counts_towards_a_pipeline_of_ten() {
    let (mut sessions, mut env, id, consumer) = listening(SessionMode::Auto, 10);
    assert!(sessions.begin_listener(&mut env.clock, id).is_some());
    assert_eq!(sessions.lacks_room(&sessions[consumer]), Some(NoRoom::PipelineFull));
    sessions[id].end_listener();
    assert_eq!(sessions.lacks_room(&sessions[consumer]), None);
}

#[test]
fn con_06_a_close_waits_for_the_listener_and_is_refused_to_it() {
    let (mut sessions, mut env, id, _) = listening(SessionMode::Auto, 1);
    sessions.begin_listener(&mut env.clock, id);
    let close = BlockingCall::CloseSession(id);
    assert_eq!(sessions.check_caller(close, Caller::Listener(id)).unwrap_err().rule, Rule::CON_6);
    assert!(sessions.put_off(&mut env.clock, close, 0).is_some());
    sessions[id].end_listener();
    let waiting = sessions.take_waiting_calls()[0];
    assert!(!sessions.goes_on_waiting(waiting, 0, false));
}

#[test]
fn tx_03_a_transaction_that_has_lost_a_receipt_cannot_commit() {
    let (mut sessions, mut env, id, _) = listening(SessionMode::Transacted, 1);
    let held = sessions.begin_listener(&mut env.clock, id).unwrap();
    sessions.add_delivered(&mut env.clock, id, held);
    assert!(sessions.give_up(id, |_, _| false).is_none() && sessions.bar_to_commit(id).is_none());
    assert_eq!(sessions.give_up(id, |_, _| true).unwrap().receipts.len(), 1);
    let (cause, error) = sessions.bar_to_commit(id).unwrap();
    assert_eq!((cause, error.exception), (ReturnCause::Lost, Exception::TransactionRolledBack));
}

#[test]
fn ha_02_a_server_takes_with_it_only_the_connections_that_it_hosts_now() {
    let (mut sessions, mut env) = (Sessions::default(), fixture::env(""));
    let [ms1, ms2] = ["ms1", "ms2"].map(|name| server(&env, name));
    let [stays, moves, ends] = [(); 3].map(|()| connect(&mut sessions, &mut env));
    sessions.remove_connection(&mut env.clock, ends);
    sessions.begin_outage(moves);
    assert_eq!([sessions.connections_on(ms1), sessions.connections_in_outage()], [[stays], [moves]]);
    sessions.end_outage(&mut env, moves, ms2);
    assert_eq!([ms1, ms2].map(|server| sessions.connections_on(server)), [[stays], [moves]]);
    assert!(sessions.connections_in_outage().is_empty());
}
