//! A simulated producer. Its count is attempts: a failed send is not retried, and it goes on.

use std::rc::Rc;

use super::message::Template;
use super::{Behaviour, ClientStatus, Common, Phase, World};
use crate::domain::catalog::client as attr;
use crate::domain::{Address, Attributes, SYSTEM_UNIT};
use crate::engine::{
    Caller, ConnectionId, ConsumerRequest, Context, Engine, Notice, Outcome, ProducerId, ProducerOption, Receipt,
    Reply, SendRequest, SessionId, SessionMode, Ticket,
};
use crate::jms::{DeliveryMode, JmsResult};
use crate::sim::agenda::Wake;

pub(super) const TEMPORARY: &str = "temporary";

#[derive(Clone)]
struct Link {
    connection: ConnectionId,
    session: SessionId,
    producer: ProducerId,
    /// Set if the producer is anonymous.
    to: Option<Address>,
    /// The name of its temporary queue.
    reply_queue: Option<Rc<str>>,
}

#[derive(Clone, Default)]
pub(super) struct Producer {
    count: Option<u64>,
    every_ms: u64,
    commit_every: Option<u64>,
    asynchronous: bool,
    /// Set when it takes several units-of-order in turn.
    units: Rc<[Rc<str>]>,
    template: Rc<Template>,

    link: Option<Link>,
    /// When its next scheduled send is due, and when it is to be woken.
    due_ms: u64,
    wake_ms: Option<u64>,
    /// Sends that were asked for beside the schedule.
    extra: u64,
    /// The call that it waits in, and whether that is a commit.
    blocked: Option<(Ticket, bool)>,
    /// Sends in the open transaction, and how many of them are counted as sent.
    in_transaction: u64,
    uncommitted: u64,
    is_failing: bool,
}

impl Producer {
    pub fn send_extra(&mut self, me: &mut Common, world: &mut World, count: u64) {
        self.extra += count;
        self.open(me, world);
    }

    pub fn queued_sends(&self) -> u64 {
        self.extra
    }

    fn count_failures(&mut self, me: &mut Common, count: u64) {
        me.facts.produced.failed += count;
        me.failed_sends += count;
        self.is_failing = true;
    }

    /// Sends that closing now would undo. A commit that is under way reports for itself.
    pub fn undoable_sends(&self) -> u64 {
        if matches!(self.blocked, Some((_, true))) { 0 } else { self.uncommitted }
    }

    fn has_scheduled_sends(&self, me: &Common) -> bool {
        me.facts.phase == Phase::Active && self.count.is_none_or(|count| me.facts.counted < count)
    }

    /// Schedules the next send or, after the last, closes; one that takes replies stays.
    #[inline]
    fn go_on(&mut self, me: &mut Common, world: &mut World) {
        let now_ms = world.engine.now_ms();
        if self.blocked.is_some() {
        } else if self.extra > 0 || self.has_scheduled_sends(me) {
            let at_ms = if self.extra > 0 { now_ms } else { self.due_ms.max(now_ms) };
            if self.wake_ms.replace(at_ms) != Some(at_ms) {
                world.agenda.push(at_ms, me.app, Wake::Send);
            }
        } else if self.in_transaction > 0 {
            self.commit(me, world);
            self.go_on(me, world);
        } else {
            me.retry_ms = None;
            if self.link.as_ref().is_some_and(|link| link.reply_queue.is_none()) {
                self.close(me, world, true);
            }
        }
    }

    #[inline]
    fn attempt(&mut self, me: &mut Common, world: &mut World) {
        me.facts.attempts += 1;
        let Some(link) = &self.link else { return self.count_failures(me, 1) };
        let (engine, number) = (&mut world.engine, me.facts.attempts);
        let unit_set = match self.units.len() as u64 {
            0 => Ok(()),
            count => engine.set_producer_option(
                link.producer,
                ProducerOption::UnitOfOrder(Some(self.units[((number - 1) % count) as usize].clone())),
            ),
        };
        let content = self.template.content(number);
        let request =
            SendRequest { to: link.to, content, arguments: None, asynchronous: self.asynchronous, forwarded: None };
        self.in_transaction += u64::from(self.commit_every.is_some());
        match unit_set.and_then(|()| engine.send(link.producer, request)) {
            Ok(Reply::Done(receipt)) => self.count_send(me, world, Ok(receipt)),
            Ok(Reply::Blocked(_)) if self.asynchronous => {}
            Ok(Reply::Blocked(ticket)) => return self.blocked = Some((ticket, false)),
            Err(error) => self.count_send(me, world, Err(error)),
        }
        self.commit_if_due(me, world);
    }

    #[inline]
    fn count_send(&mut self, me: &mut Common, world: &mut World, result: JmsResult<Receipt>) {
        let produced = &mut me.facts.produced;
        match result {
            Ok(Receipt { message, compressed_bytes, .. }) => {
                let body_bytes = message.content.body.size_bytes() as u64;
                produced.sent += 1;
                self.is_failing = false;
                produced.body_bytes += body_bytes;
                produced.wire_bytes += compressed_bytes.map_or(body_bytes, u64::from);
                self.uncommitted += u64::from(self.commit_every.is_some());
            }
            Err(error) => {
                self.count_failures(me, 1);
                me.note(world, error);
            }
        }
    }

    #[inline]
    fn commit_if_due(&mut self, me: &mut Common, world: &mut World) {
        if self.commit_every.is_some_and(|batch| self.in_transaction >= batch) {
            self.commit(me, world);
        }
    }

    fn commit(&mut self, me: &mut Common, world: &mut World) {
        self.in_transaction = 0;
        let Some(link) = &self.link else { return };
        match world.engine.commit(link.session, Caller::Application) {
            Ok(Reply::Blocked(ticket)) => self.blocked = Some((ticket, true)),
            result => self.count_commit(me, world, result.map(drop)),
        }
    }

    fn count_commit(&mut self, me: &mut Common, world: &mut World, result: JmsResult<()>) {
        match result {
            Ok(()) => self.uncommitted = 0,
            Err(error) => {
                self.write_off(me);
                me.note(world, error);
            }
        }
    }

    /// Sends whose transaction did not commit have failed after all.
    fn write_off(&mut self, me: &mut Common) {
        let lost = std::mem::take(&mut self.uncommitted);
        me.facts.produced.sent -= lost;
        self.count_failures(me, lost);
    }

    fn make_template(&mut self, me: &Common) {
        let named =
            me.attributes.text(&attr::REPLY_TO).filter(|name| !name.eq_ignore_ascii_case(TEMPORARY)).map(Into::into);
        let reply_to = named.or_else(|| self.link.as_ref()?.reply_queue.clone());
        self.template =
            Rc::new(Template::new(me.facts.first_name.as_ref().unwrap_or(&me.name), &me.attributes, reply_to));
    }
}

fn unit_names(attributes: &Attributes) -> Vec<Rc<str>> {
    let names = attributes.text(&attr::UNIT_OF_ORDER).unwrap_or_default().split(',').map(str::trim);
    names.filter(|name| !name.is_empty()).map(Into::into).collect()
}

fn set_up(me: &Common, engine: &mut Engine, context: Context, connection: ConnectionId) -> JmsResult<Link> {
    let attributes = &me.attributes;
    let address = engine.lookup_destination(context, me.destination_name())?;
    let session = engine.create_session(
        connection,
        if attributes.has(&attr::COMMIT_EVERY) { SessionMode::Transacted } else { SessionMode::Auto },
    )?;
    let to = attributes.flag(&attr::ANONYMOUS).then_some(address);
    let producer = engine.create_producer(session, Some(address).filter(|_| to.is_none()))?;
    let number = |attribute, option: fn(i64) -> ProducerOption| attributes.optional_number(attribute).map(option);
    let options = [
        DeliveryMode::named(attributes.text(&attr::DELIVERY_MODE)).map(ProducerOption::DeliveryMode),
        number(&attr::PRIORITY, ProducerOption::Priority),
        number(&attr::TIME_TO_LIVE, ProducerOption::TimeToLive),
        number(&attr::TIME_TO_DELIVER, ProducerOption::TimeToDeliver),
        number(&attr::REDELIVERY_LIMIT, ProducerOption::RedeliveryLimit),
        number(&attr::SEND_TIMEOUT, ProducerOption::SendTimeout),
        number(&attr::COMPRESSION_THRESHOLD, ProducerOption::CompressionThreshold),
        unit_names(attributes).into_iter().next().map(|name| match &*name {
            SYSTEM_UNIT => ProducerOption::GeneratedUnitOfOrder,
            _ => ProducerOption::UnitOfOrder(Some(name)),
        }),
    ];
    options.into_iter().flatten().try_for_each(|option| engine.set_producer_option(producer, option))?;

    let mut reply_queue = None;
    if attributes.text(&attr::REPLY_TO).is_some_and(|name| name.eq_ignore_ascii_case(TEMPORARY)) {
        // Its own session, because a reply cannot arrive inside the requesting transaction (QUE-6).
        let listening = engine.create_session(connection, SessionMode::Auto)?;
        let queue = engine.create_temporary(listening, false)?;
        let consumer = engine.create_consumer(listening, ConsumerRequest::of(queue))?;
        engine.set_listener(consumer, true)?;
        engine.start_connection(connection)?;
        reply_queue = Some(engine.topology().name_of(queue).clone());
    }
    Ok(Link { connection, session, producer, to, reply_queue })
}

impl Behaviour for Producer {
    fn configure(&mut self, me: &mut Common, world: &mut World) {
        let attributes = &me.attributes;
        self.count = attributes.limit(&attr::COUNT);
        self.every_ms = attributes.amount(&attr::EVERY);
        self.due_ms = self.due_ms.min(world.engine.now_ms() + self.every_ms);
        self.commit_every = attributes.limit(&attr::COMMIT_EVERY);
        self.asynchronous = attributes.flag(&attr::ASYNC);
        self.units = Some(unit_names(attributes)).filter(|names| names.len() > 1).unwrap_or_default().into();
        self.make_template(me);
    }

    fn open(&mut self, me: &mut Common, world: &mut World) {
        if self.link.is_none() && (self.extra > 0 || self.has_scheduled_sends(me)) {
            match me.connect(&mut world.engine, |engine, context, connection| set_up(me, engine, context, connection)) {
                Ok(link) => {
                    (me.retry_ms, me.last_error, self.is_failing) = (None, None, false);
                    let has_new_queue = link.reply_queue.is_some();
                    self.link = Some(link);
                    if has_new_queue {
                        self.make_template(me);
                    }
                }
                Err(error) => me.fail(world, error, true),
            }
        }
        self.go_on(me, world);
    }

    fn close(&mut self, me: &mut Common, world: &mut World, orderly: bool) {
        if me.facts.phase == Phase::Stopped {
            self.extra = 0;
        }
        self.in_transaction = 0;
        let Some(link) = self.link.take() else { return };
        if self.undoable_sends() > 0 {
            self.write_off(me);
        }
        if !orderly || world.engine.close_connection(link.connection, Caller::Application).is_err() {
            world.engine.abort_connection(link.connection);
        }
    }

    #[inline]
    fn wake(&mut self, me: &mut Common, world: &mut World, _: Wake) {
        let now_ms = world.engine.now_ms();
        if self.wake_ms.take_if(|at_ms| *at_ms == now_ms).is_none() || self.blocked.is_some() {
            return;
        }
        if self.extra > 0 {
            self.extra -= 1;
            self.attempt(me, world);
        } else if self.has_scheduled_sends(me) && self.due_ms <= now_ms {
            me.facts.counted += 1;
            self.due_ms = now_ms + self.every_ms;
            self.attempt(me, world);
        }
        self.go_on(me, world);
    }

    fn hear(&mut self, me: &mut Common, world: &mut World, notice: Notice) {
        match notice {
            Notice::Message { session, .. } => {
                me.facts.produced.replies += 1;
                world.engine.end_listener(session, false);
            }
            Notice::Completed { ticket, callback_of, result, .. } => {
                let waited_in_commit =
                    self.blocked.take_if(|(awaited, _)| *awaited == ticket).map(|(_, commit)| commit);
                match result {
                    result if waited_in_commit == Some(true) => self.count_commit(me, world, result.map(drop)),
                    Ok(Outcome::Sent(receipt)) => self.count_send(me, world, Ok(receipt)),
                    Err(error) if waited_in_commit.is_some() || callback_of.is_some() => {
                        self.count_send(me, world, Err(error))
                    }
                    _ => {}
                }
                if waited_in_commit.is_some() {
                    self.commit_if_due(me, world);
                    self.go_on(me, world);
                }
            }
            Notice::ConnectionLost { error, .. } | Notice::ConsumerClosed { error, .. } => {
                let restorable = self.link.as_ref().is_some_and(|link| world.engine.session_is_open(link.session));
                if me.attributes.flag(&attr::RECONNECT) || !restorable {
                    self.close(me, world, false);
                }
                me.fail(world, error, true);
                self.go_on(me, world);
            }
            Notice::Reconnected { .. } => {}
        }
    }

    fn status(&self, me: &Common) -> ClientStatus {
        match me.facts.phase {
            _ if self.blocked.is_some() => ClientStatus::Blocked,
            _ if self.link.is_some() && (self.extra > 0 || self.has_scheduled_sends(me)) => {
                if self.is_failing {
                    ClientStatus::Failing
                } else {
                    ClientStatus::Running
                }
            }
            Phase::Active if !self.has_scheduled_sends(me) => ClientStatus::Finished,
            _ => me.status(self.link.is_some()),
        }
    }

    fn connection(&self) -> Option<ConnectionId> {
        self.link.as_ref().map(|link| link.connection)
    }
}
