//! Opening, starting, stopping and closing connections, sessions and producers, and their temporary destinations.

use crate::domain::{Address, FarEnd, Kind, ServerId};
use crate::engine::cluster::BalancingPolicy;
use crate::engine::sessions::{BlockingCall, closed};
use crate::engine::{
    Caller, ConnectRequest, ConnectionId, Context, Engine, Loss, Outcome, ProducerId, ProducerOption, Reply,
    ReturnCause, SessionId, SessionMode,
};
use crate::jms::{Exception, JmsError, JmsResult};
use crate::rule::Rule;

impl Engine {
    pub fn connect(&mut self, request: ConnectRequest) -> JmsResult<ConnectionId> {
        self.connect_after(request, None)
    }

    /// A client that keeps its factory has a rotation of its own, which goes on from its last server (SPR-1).
    pub fn connect_after(&mut self, request: ConnectRequest, last: Option<ServerId>) -> JmsResult<ConnectionId> {
        self.connect_to(request, None, false, last)
    }

    /// `far_end` is where the factory was looked up, if not in the request's context.
    pub(super) fn connect_to(
        &mut self,
        request: ConnectRequest,
        far_end: Option<FarEnd>,
        of_bridge: bool,
        last: Option<ServerId>,
    ) -> JmsResult<ConnectionId> {
        let (topology, factory) = (&self.env.topology, request.factory);
        let far_end = topology.factories[factory].far_end.or(far_end);
        let answering = self.cluster.answering_server(topology, request.context)?;
        let context = far_end.map_or(Ok(request.context), |far_end| self.context_at(far_end))?;
        let near = self.cluster.answering_server(topology, context)?;
        let stays = matches!(context, Context::Server(_)) || (request.colocated && far_end.is_none());
        if !self.cluster.takes_calls(near) {
            return Err(self.suspending_error(near));
        }
        let is_reached = |server| !request.colocated || self.network.joins(answering, server);
        let server =
            self.routing.connection_host(topology, &self.cluster, factory, (near, stays), last, &is_reached)?;
        let module = topology.factories[factory].resource.as_ref().and_then(|resource| resource.module.as_deref());
        let policy = module.and_then(|module| self.cluster.policy_override(server, BalancingPolicy::Producer, module));
        let id = self.sessions.connect(&mut self.env, request, (answering, server), policy)?;
        self.sessions.lead_over(id, far_end.map(|far_end| far_end.link), of_bridge);
        Ok(id)
    }

    pub fn set_client_id(&mut self, id: ConnectionId, client_id: &str) -> JmsResult<()> {
        self.sessions.set_client_id(&self.env.topology, id, client_id)
    }

    /// The connection's next send or commit will succeed, but be reported as failed (ASYNC-2, TX-4).
    pub fn lose_next_confirmation(&mut self, id: ConnectionId) -> JmsResult<()> {
        self.sessions.lose_next_confirmation(id)
    }

    pub fn start_connection(&mut self, id: ConnectionId) -> JmsResult<()> {
        self.sessions.usable_connection(id)?;
        self.set_started(id, true);
        self.settle();
        Ok(())
    }

    /// CON-4.
    pub fn stop_connection(&mut self, id: ConnectionId, caller: Caller) -> JmsResult<Reply<()>> {
        self.sessions.usable_connection(id)?;
        self.sessions.check_caller(BlockingCall::Stop(id), caller)?;
        self.set_started(id, false);
        self.call_when_ready(BlockingCall::Stop(id), 0)
    }

    /// CON-5.
    pub fn close_connection(&mut self, id: ConnectionId, caller: Caller) -> JmsResult<Reply<()>> {
        if self.sessions.connection(id).is_none() {
            return Ok(Reply::Done(()));
        }
        self.sessions.check_caller(BlockingCall::CloseConnection(id), caller)?;
        self.sessions.begin_closing_connection(id);
        self.set_started(id, false);
        self.call_when_ready(BlockingCall::CloseConnection(id), 0)
    }

    /// The client's process died: nothing is waited for, and nothing more is acknowledged.
    pub fn abort_connection(&mut self, id: ConnectionId) {
        self.end_connection(id, false, &closed("connection"));
    }

    fn set_started(&mut self, id: ConnectionId, started: bool) {
        self.sessions.set_started(id, started);
        self.sessions[id].sessions().into_iter().for_each(|session| self.wake_consumers_of(session));
    }

    pub(super) fn end_connection(&mut self, id: ConnectionId, orderly: bool, error: &JmsError) {
        let Some(connection) = self.sessions.connection(id) else { return };
        connection.sessions().into_iter().for_each(|session| self.end_session(session, orderly, error));
        self.sessions.fail_parked_sends(&mut self.env.clock, id, error, false);
        self.delete_temporaries_of(id);
        self.sessions.remove_connection(&mut self.env.clock, id);
    }

    pub fn create_session(&mut self, id: ConnectionId, mode: SessionMode) -> JmsResult<SessionId> {
        self.sessions.create_session(&mut self.env, id, mode)
    }

    /// RED-1.
    pub fn set_redelivery_delay(&mut self, id: SessionId, delay_ms: i64) -> JmsResult<()> {
        self.sessions.set_redelivery_delay(id, delay_ms)
    }

    pub fn close_session(&mut self, id: SessionId, caller: Caller) -> JmsResult<Reply<()>> {
        if !self.session_is_open(id) {
            return Ok(Reply::Done(()));
        }
        self.sessions.check_caller(BlockingCall::CloseSession(id), caller)?;
        self.sessions.begin_closing_session(id);
        self.call_when_ready(BlockingCall::CloseSession(id), 0)
    }

    /// ACK-7, TX-4.
    fn end_session(&mut self, id: SessionId, orderly: bool, error: &JmsError) {
        let Some(session) = self.sessions.session(id) else { return };
        if orderly && session.mode() == SessionMode::DupsOk {
            self.acknowledge_all(id);
        }
        self.abandon_work(id, error);
        for consumer in self.sessions[id].consumers().to_vec() {
            self.end_consumer(consumer, if orderly { Ok(None) } else { Err(error.clone()) });
        }
        self.sessions.remove_session(&mut self.env.clock, id);
    }

    /// Fails the session's sends, rolls back, and returns whatever it holds.
    pub(super) fn abandon_work(&mut self, id: SessionId, error: &JmsError) {
        self.fail_outgoing(id, error);
        self.unfetch(id, |_| true);
        self.undo_transaction(id, ReturnCause::Lost);
    }

    /// Whether a destination exists, and is of the cluster that the session is connected to (FGN-5).
    pub(super) fn check_destination(&self, session: SessionId, address: Address) -> JmsResult<()> {
        let topology = &self.env.topology;
        self.destinations.check_address(topology, address)?;
        let own = topology.servers[self.sessions.connection_of(session).server()].scope;
        let is_temporary = matches!(address, Address::Member(id) if self.destinations[id].creator().is_some());
        let Some(other) = topology.scope_of(address).filter(|&scope| scope != own && !is_temporary) else {
            return Ok(());
        };
        let (name, [own, other]) = (topology.name_of(address), [own, other].map(|id| &topology.scopes[id].name));
        let text = format!("{name} is a destination of {other}, but the connection came from a factory of {own}.");
        Err(Exception::InvalidDestination.because(Rule::FGN_5, text))
    }

    /// Picks no member (LB-7). With no address the producer is anonymous.
    pub fn create_producer(&mut self, session: SessionId, address: Option<Address>) -> JmsResult<ProducerId> {
        self.sessions.usable_session(session)?;
        address.map_or(Ok(()), |address| self.check_destination(session, address))?;
        let connection = self.sessions.connection_of(session);
        if let Some(found) = connection.policy_override() {
            let name = self.env.topology.factories.key(connection.factory()).clone();
            self.cluster.announce(&mut self.env, connection.server(), found, name.clone(), &name);
        }
        Ok(self.sessions.create_producer(session, address))
    }

    pub fn set_producer_option(&mut self, id: ProducerId, option: ProducerOption) -> JmsResult<()> {
        self.sessions.set_producer_option(&mut self.env, id, option)
    }

    pub fn close_producer(&mut self, id: ProducerId, caller: Caller) -> JmsResult<Reply<()>> {
        let Ok(producer) = self.sessions.open_producer(id) else { return Ok(Reply::Done(())) };
        let call = BlockingCall::CloseProducer(id, producer.session());
        self.sessions.check_caller(call, caller)?;
        self.call_when_ready(call, 0)
    }

    /// Makes the call now, or once its listeners and callbacks are through and `takes_ms` have passed.
    pub(super) fn call_when_ready(&mut self, call: BlockingCall, takes_ms: u64) -> JmsResult<Reply<()>> {
        match self.sessions.put_off(&mut self.env.clock, call, takes_ms) {
            Some(ticket) => Ok(Reply::Blocked(ticket)),
            None => self.make_call(call).map(Reply::Done),
        }
    }

    pub(super) fn resume_waiting_calls(&mut self) {
        for waiting in self.sessions.take_waiting_calls() {
            let awaits_store = matches!(waiting.call, BlockingCall::Commit(id) if self.commit_awaits_database(id));
            if !self.sessions.goes_on_waiting(waiting, self.now_ms(), awaits_store) {
                let result = self.make_call(waiting.call).map(|()| Outcome::Done);
                self.sessions.notify(waiting.waiter.notice(result));
            }
        }
        self.sessions.schedule_waiting_calls(&mut self.env.clock);
    }

    fn make_call(&mut self, call: BlockingCall) -> JmsResult<()> {
        match call {
            BlockingCall::Stop(_) => {}
            BlockingCall::CloseConnection(id) => self.end_connection(id, true, &closed("connection")),
            BlockingCall::CloseSession(id) => self.end_session(id, true, &closed("session")),
            BlockingCall::CloseProducer(id, _) => self.sessions.remove_producer(id),
            BlockingCall::CloseConsumer(id, _) => self.close_consumer(id),
            BlockingCall::Commit(id) => return self.finish_commit(id),
            BlockingCall::Rollback(id) => self.undo_transaction(id, ReturnCause::Rollback),
        }
        Ok(())
    }

    /// It lives on a JMS server of the connection's server if there is one, else on any in the cluster (QUE-4).
    pub fn create_temporary(&mut self, session: SessionId, is_topic: bool) -> JmsResult<Address> {
        let connection = self.sessions.usable_session(session)?.connection();
        let (topology, server) = (&self.env.topology, self.sessions[connection].server());
        let hosts = topology.jms_servers.iter().filter(|&(id, spec)| {
            spec.scope == topology.servers[server].scope
                && spec.resource.kind == Kind::JmsServer
                && self.cluster.is_running(id)
        });
        let hosts = hosts.map(|(id, _)| (id, self.cluster.host_of(topology, id)));
        let place = hosts.min_by_key(|&(_, host)| host != server).ok_or_else(|| {
            Exception::Jms.because(Rule::QUE_4, "No JMS server is running that could hold a temporary destination.")
        })?;
        let id = self.destinations.create_temporary(&mut self.env, connection, is_topic, place);
        self.sessions.add_temporary(connection, id);
        Ok(Address::Member(id))
    }

    pub fn delete_temporary(&mut self, address: Address) -> JmsResult<()> {
        let id = self.destinations.deletable_temporary(&self.env.topology, address)?;
        self.destroy_member(id, Loss::TemporaryDestinationEnded);
        Ok(())
    }

    pub(super) fn delete_temporaries_of(&mut self, connection: ConnectionId) {
        for id in self.sessions.take_temporaries(connection) {
            self.destroy_member(id, Loss::TemporaryDestinationEnded);
        }
    }
}
