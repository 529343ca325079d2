//! A simulated consumer: one connection, one session, and a listener or a loop on `receive` (LOAD-8).

use super::check::ClientChecker;
use super::listener::{Application, Listener};
use super::spring::{self, Container};
use super::state::{ClientState, Phase};
use super::{Behaviour, ClientStatus, ClientType, work_time};
use crate::domain::catalog::client as attr;
use crate::domain::spring::{AcknowledgeMode, Polling, ReceiveWith};
use crate::domain::{Address, Attributes, Bound, ServerId, Severity};
use crate::engine::{
    Caller, ConnectionId, ConsumerRequest, Context, Engine, Method, Notice, Outcome, Reply, SecondConsumer,
    SessionMode, Ticket, Wait,
};
use crate::jms::{JmsResult, MessageId, Selector};
use crate::rule::Rule;
use crate::sim::agenda::WorkTimer;
use crate::sim::runtime::Runtime;

pub(super) const TYPE: ClientType =
    ClientType { factory: &attr::FACTORY, runs_in_servers: false, new: SimulatedConsumer::boxed, check };

#[derive(Clone)]
struct SimulatedConsumer {
    application: Application,
    link: Option<(ConnectionId, Listener)>,
    /// Its close waits for the listener.
    closing: Option<Ticket>,
    /// Its consumer is gone and it has left the connection to WebLogic (HA-10).
    deaf: bool,
    /// None for a listener.
    receive_loop: Option<ReceiveLoop>,
}

#[derive(Clone, Default)]
struct ReceiveLoop {
    /// The `receive` that it is blocked in.
    asking: Option<Ticket>,
    /// It has been told to close, and does so after the message in hand.
    is_ending: bool,
}

pub(super) fn method(attributes: &Attributes) -> Method {
    let named = Method::ALL.into_iter().find(|method| attributes.text(&attr::SUBSCRIBE_WITH) == Some(method.name()));
    named.unwrap_or(if attributes.text(&attr::SUBSCRIPTION).is_some() {
        Method::DurableSubscriber
    } else {
        Method::Consumer
    })
}

pub(super) fn selector(attributes: &Attributes) -> JmsResult<Option<Selector>> {
    Ok(Selector::parse(attributes.text(&attr::SELECTOR).unwrap_or_default())?)
}

pub(super) fn request(attributes: &Attributes, address: Address) -> JmsResult<ConsumerRequest> {
    Ok(ConsumerRequest {
        method: method(attributes),
        name: attributes.text(&attr::SUBSCRIPTION).map(Into::into),
        selector: selector(attributes)?,
        no_local: attributes.flag(&attr::NO_LOCAL),
        ..ConsumerRequest::of(address)
    })
}

pub(super) fn session_mode(mode: AcknowledgeMode) -> SessionMode {
    match mode {
        AcknowledgeMode::Auto => SessionMode::Auto,
        AcknowledgeMode::Client => SessionMode::Client,
        AcknowledgeMode::DupsOk => SessionMode::DupsOk,
        AcknowledgeMode::Transacted => SessionMode::Transacted,
    }
}

fn set_up(
    me: &ClientState,
    engine: &mut Engine,
    context: Context,
    connection: ConnectionId,
) -> JmsResult<(ConnectionId, Listener)> {
    let attributes = &me.attributes;
    // A bad selector is reported before a name that is not bound.
    selector(attributes)?;
    let request = request(attributes, engine.lookup_destination_in(me.application(), context, me.destination_name())?)?;
    let mode = session_mode(AcknowledgeMode::of(attributes));
    let listener = Listener::open(engine, context, connection, mode, request, attributes)?;
    engine.start_connection(connection)?;
    Ok((connection, listener))
}

impl SimulatedConsumer {
    fn boxed(me: &ClientState, runtime: &mut Runtime) -> Box<dyn Behaviour> {
        if let Some(settings) = Polling::of(&me.attributes) {
            return Box::new(Container::new(settings, me, runtime));
        }
        let application = Application::new(runtime.seed, me);
        Box::new(Self { application, link: None, closing: None, deaf: false, receive_loop: None })
    }

    /// The next turn of the loop, if it has one and is free. One message a turn keeps each step of a run short.
    fn receive(&mut self, me: &mut ClientState, runtime: &mut Runtime) {
        let (Some(turn), Some((_, listener))) = (&mut self.receive_loop, &mut self.link) else { return };
        if turn.asking.is_some() || listener.is_working() {
            return;
        }
        if turn.is_ending {
            self.close(me, runtime, true);
            return if me.facts.phase == Phase::Active {
                self.open(me, runtime)
            };
        }
        match runtime.engine.receive(listener.consumer, Wait::Forever) {
            Ok(Reply::Blocked(ticket)) => turn.asking = Some(ticket),
            Ok(Reply::Done(Some(message))) => {
                self.application.on_message(listener, me, runtime, message);
                if !listener.is_working() {
                    me.wake_at(runtime, runtime.engine.now_ms(), WorkTimer::Receive);
                }
            }
            // Its consumer is gone, of which it hears separately.
            Ok(Reply::Done(None)) | Err(_) => {}
        }
    }
}

impl Behaviour for SimulatedConsumer {
    fn suits(&self, attributes: &Attributes) -> bool {
        !ReceiveWith::of(attributes).is_spring()
    }

    fn configure(&mut self, me: &mut ClientState, runtime: &mut Runtime) {
        me.use_spring(false);
        self.application.configure(&me.attributes);
        self.link.iter_mut().for_each(|(_, listener)| self.application.shorten(listener, me, runtime));
    }

    fn open(&mut self, me: &mut ClientState, runtime: &mut Runtime) {
        if self.deaf {
            self.close(me, runtime, false);
        }
        if self.link.is_none() {
            match me.connect(&mut runtime.engine, |engine, context, connection| set_up(me, engine, context, connection))
            {
                Ok(link) => {
                    (self.link, me.retry_ms, me.last_error) = (Some(link), None, None);
                    runtime.workloads.add_thread(me.app, runtime.engine.now_ms());
                    if me.attributes.is(&attr::RECEIVE_WITH, "Receive") {
                        self.receive_loop = Some(ReceiveLoop::default());
                        me.wake_at(runtime, runtime.engine.now_ms(), WorkTimer::Receive);
                    }
                }
                Err(error) => me.fail(runtime, error),
            }
        }
    }

    fn close(&mut self, me: &mut ClientState, runtime: &mut Runtime, orderly: bool) {
        let Some((connection, listener)) = &mut self.link else { return };
        if let Some(turn) = self.receive_loop.as_mut().filter(|_| orderly && listener.is_working()) {
            return turn.is_ending = true;
        }
        if orderly && let Ok(Reply::Blocked(ticket)) = runtime.engine.close_connection(*connection, Caller::Application)
        {
            return self.closing = Some(ticket);
        }
        runtime.engine.abort_connection(*connection);
        Application::abandon(listener, me.app, runtime);
        (self.link, self.closing, self.deaf, self.receive_loop) = (None, None, false, None);
    }

    fn work(&mut self, me: &mut ClientState, runtime: &mut Runtime, timer: WorkTimer) {
        if let Some((_, listener)) = &mut self.link
            && timer == WorkTimer::Done(listener.session)
        {
            self.application.end_work(listener, me, runtime);
        }
        self.receive(me, runtime);
    }

    fn hear(&mut self, me: &mut ClientState, runtime: &mut Runtime, notice: Notice) {
        let Some((connection, listener)) = &mut self.link else { return };
        match notice {
            Notice::Message { message, .. } => return self.application.on_message(listener, me, runtime, message),
            Notice::Completed { ticket, result, .. }
                if self
                    .receive_loop
                    .as_mut()
                    .is_some_and(|turn| turn.asking.take_if(|asked| *asked == ticket).is_some()) =>
            {
                if let Ok(Outcome::Received(Some(message))) = result {
                    self.application.on_message(listener, me, runtime, message);
                }
            }
            Notice::Completed { ticket, .. } if self.closing == Some(ticket) => {
                self.close(me, runtime, false);
                if me.facts.phase == Phase::Active {
                    self.open(me, runtime);
                }
            }
            Notice::Completed { ticket, result, .. } if listener.awaited() == Some(ticket) => {
                self.application.resume(listener, me, runtime, result.map(drop))
            }
            Notice::ConnectionLost { connection: lost, .. } if lost != *connection => {}
            Notice::ConnectionLost { error, .. } | Notice::ConsumerClosed { error, .. } => {
                if me.attributes.flag(&attr::RECONNECT) || !runtime.engine.session_is_open(listener.session) {
                    self.close(me, runtime, false);
                } else {
                    self.deaf = true;
                }
                if me.facts.phase == Phase::Active {
                    me.fail(runtime, error);
                }
            }
            Notice::Reconnected { .. } => self.deaf = runtime.engine.member_read_by(listener.session).is_none(),
            Notice::Completed { .. } => {}
        }
        self.receive(me, runtime);
    }

    fn status(&self, me: &ClientState) -> ClientStatus {
        me.status(self.link.is_some() && !self.deaf)
    }

    fn work_servers(&self) -> Vec<ServerId> {
        self.link.iter().filter_map(|(_, listener)| listener.jvm).collect()
    }

    fn is_working(&self) -> bool {
        self.link.as_ref().is_some_and(|(_, listener)| listener.is_working())
    }

    fn acknowledged_in_hand(&self) -> Vec<MessageId> {
        self.link.iter().filter_map(|(_, listener)| listener.acknowledged_in_hand()).collect()
    }

    fn connection(&self) -> Option<ConnectionId> {
        self.link.as_ref().map(|&(connection, _)| connection)
    }
}

fn check(checker: &mut ClientChecker) {
    let values = checker.attributes;
    work_time::check(checker);
    checker.instances();
    spring::check_consumer(checker);
    let (method, dialect) = (method(values), checker.dialect);
    if dialect.second_consumer(method) == SecondConsumer::Absent {
        let message = format!("{} has no {}.", dialect.label(), method.name());
        checker.report(
            Severity::Error,
            &attr::SUBSCRIBE_WITH,
            Rule::DIALECT_5,
            message,
            "Choose another call, or another dialect.",
        );
    } else if method != Method::Consumer && values.text(&attr::SUBSCRIPTION).is_none() {
        checker.report(
            Severity::Warning,
            &attr::SUBSCRIPTION,
            Rule::SUB_11,
            format!("{} needs a subscription name.", method.name()),
            "Give it one.",
        );
    }
    if let Some(address @ Address::Distributed(_)) = checker.destination()
        && method.is_durable()
        && checker.topology.is_topic(address)
    {
        let message = "A durable subscription is made on one member of a distributed topic, so this one will fail.";
        checker.report(Severity::Warning, &attr::DESTINATION, Rule::DT_7, message, "Choose a member, jmsServer@name.");
    }
    // What Spring does to a failed message is a matter for advice.
    let throws = AcknowledgeMode::of(values).is_automatic() && !ReceiveWith::of(values).is_spring();
    let fails = values.decimal(&attr::FAIL_RATE) > 0.0 || values.text(&attr::POISON).is_some();
    let members = checker.destination().map(|address| checker.topology.members_of(address)).unwrap_or_default();
    let factory_delay_ms = match checker.bound(&attr::FACTORY) {
        Some(Bound::Factory(id)) => checker.topology.factories[id].settings.redelivery_delay_ms,
        Some(Bound::Destination(_)) | None => 0,
    };
    let overridden_ms = members.first().and_then(|&id| checker.topology.members[id].settings.redelivery_delay_ms);
    if throws && fails && values.is(&attr::RECEIVE_WITH, "Receive") {
        let message =
            "receive() has acknowledged a message before the work on it fails, so that message never comes back.";
        checker.report(Severity::Warning, &attr::ACKNOWLEDGE_MODE, Rule::ACK_1, message, "Use Transacted or Client.");
    } else if throws && fails && overridden_ms.or(values.limit(&attr::REDELIVERY_DELAY)).unwrap_or(factory_delay_ms) > 0
    {
        let message = "When it fails it throws, and the message comes straight back: the redelivery delay applies only to rollback and recover.";
        checker.report(Severity::Warning, &attr::ACKNOWLEDGE_MODE, Rule::ACK_5, message, "Use Transacted or Client.");
    }
}
