//! A simulated consumer: one connection, one session, one listener.

use super::listener::{Application, Listener};
use super::{Behaviour, ClientStatus, Common, Phase, World};
use crate::domain::Attributes;
use crate::domain::catalog::client as attr;
use crate::engine::{
    Caller, ConnectionId, ConsumerRequest, Context, Engine, Method, Notice, Reply, SessionMode, Ticket,
};
use crate::jms::{JmsResult, Selector};
use crate::sim::agenda::Wake;

#[derive(Clone)]
pub(super) struct Consumer {
    application: Application,
    link: Option<(ConnectionId, Listener)>,
    /// Its close waits for the listener.
    closing: Option<Ticket>,
    /// Its consumer is gone and it has left the connection to WebLogic (HA-10).
    deaf: bool,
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

fn set_up(
    me: &Common,
    engine: &mut Engine,
    context: Context,
    connection: ConnectionId,
) -> JmsResult<(ConnectionId, Listener)> {
    let attributes = &me.attributes;
    let request = ConsumerRequest {
        method: method(attributes),
        name: attributes.text(&attr::SUBSCRIPTION).map(Into::into),
        selector: selector(attributes)?,
        no_local: attributes.flag(&attr::NO_LOCAL),
        ..ConsumerRequest::of(engine.lookup_destination(context, me.destination_name())?)
    };
    let mode = match attributes.text(&attr::ACKNOWLEDGE_MODE) {
        Some("Client") => SessionMode::Client,
        Some("Dups-Ok") => SessionMode::DupsOk,
        Some("Transacted") => SessionMode::Transacted,
        _ => SessionMode::Auto,
    };
    let listener = Listener::open(engine, context, connection, mode, request, attributes)?;
    engine.start_connection(connection)?;
    Ok((connection, listener))
}

impl Consumer {
    pub fn new(seed: u64, name: &str) -> Self {
        Self { application: Application::new(seed, name), link: None, closing: None, deaf: false }
    }
}

impl Behaviour for Consumer {
    fn configure(&mut self, me: &mut Common, world: &mut World) {
        self.application.configure(&me.attributes);
        self.link.iter_mut().for_each(|(_, listener)| self.application.shorten(listener, me, world));
    }

    fn open(&mut self, me: &mut Common, world: &mut World) {
        if self.deaf {
            self.close(me, world, false);
        }
        if self.link.is_none() {
            match me.connect(&mut world.engine, |engine, context, connection| set_up(me, engine, context, connection)) {
                Ok(link) => (self.link, me.retry_ms, me.last_error) = (Some(link), None, None),
                Err(error) => me.fail(world, error, false),
            }
        }
    }

    fn close(&mut self, _: &mut Common, world: &mut World, orderly: bool) {
        let Some((connection, listener)) = &mut self.link else { return };
        if orderly && let Ok(Reply::Blocked(ticket)) = world.engine.close_connection(*connection, Caller::Application) {
            return self.closing = Some(ticket);
        }
        world.engine.abort_connection(*connection);
        self.application.abandon(listener, &mut world.engine);
        (self.link, self.closing, self.deaf) = (None, None, false);
    }

    #[inline]
    fn wake(&mut self, me: &mut Common, world: &mut World, wake: Wake) {
        if let Some((_, listener)) = self.link.as_mut().filter(|(_, listener)| wake == Wake::WorkDone(listener.session))
        {
            self.application.wake(listener, me, world, wake);
        }
    }

    #[inline]
    fn hear(&mut self, me: &mut Common, world: &mut World, notice: Notice) {
        let Some((connection, listener)) = &mut self.link else { return };
        match notice {
            Notice::Message { message, .. } => self.application.on_message(listener, me, world, message),
            Notice::Completed { ticket, .. } if self.closing == Some(ticket) => {
                self.close(me, world, false);
                if me.facts.phase == Phase::Active {
                    self.open(me, world);
                }
            }
            Notice::Completed { ticket, result, .. } if listener.awaits(ticket) => {
                self.application.resume(listener, me, world, result.map(drop))
            }
            Notice::ConnectionLost { connection: lost, .. } if lost != *connection => {}
            Notice::ConnectionLost { error, .. } | Notice::ConsumerClosed { error, .. } => {
                if me.attributes.flag(&attr::RECONNECT) || !world.engine.session_is_open(listener.session) {
                    self.close(me, world, false);
                } else {
                    self.deaf = true;
                }
                if me.facts.phase == Phase::Active {
                    me.fail(world, error, false);
                }
            }
            Notice::Reconnected { .. } => self.deaf = world.engine.member_read_by(listener.session).is_none(),
            Notice::Completed { .. } => {}
        }
    }

    fn status(&self, me: &Common) -> ClientStatus {
        me.status(self.link.is_some() && !self.deaf)
    }

    fn connection(&self) -> Option<ConnectionId> {
        self.link.as_ref().map(|&(connection, _)| connection)
    }
}
