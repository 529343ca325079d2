//! A simulated producer. Its count is attempts: a failed send is not retried, and it goes on.

use std::rc::Rc;

use super::check::ClientChecker;
use super::message::MessageTemplate;
use super::pace::{self, DueSends, Pace};
use super::spring::{self, JmsTemplate};
use super::state::{ClientState, Phase};
use super::{Behaviour, ClientStatus, ClientType, Lag};
use crate::domain::catalog::client as attr;
use crate::domain::{Address, Attributes, SYSTEM_UNIT, Severity};
use crate::engine::{
    Caller, ConnectionId, ConsumerRequest, Context, Engine, Notice, Outcome, ProducerId, ProducerOption, Receipt,
    Reply, SendRequest, SessionId, SessionMode, Ticket,
};
use crate::jms::{DeliveryMode, Exception, JmsResult};
use crate::rule::Rule;
use crate::scenario::properties;
use crate::sim::agenda::WorkTimer;
use crate::sim::runtime::Runtime;

pub(super) const TYPE: ClientType =
    ClientType { factory: &attr::FACTORY, runs_in_servers: false, new: SimulatedProducer::boxed, check };

pub(super) const TEMPORARY: &str = "temporary";

/// In all producers together, so that one that is blocked for good cannot exhaust a tab's memory.
const MAX_QUEUED_SENDS: u64 = 5_000_000;

#[derive(Clone)]
struct OpenProducer {
    connection: ConnectionId,
    session: SessionId,
    producer: ProducerId,
    /// Set if the producer is anonymous.
    to: Option<Address>,
    /// The name of its temporary queue.
    reply_queue: Option<Rc<str>>,
}

#[derive(Clone)]
struct SimulatedProducer {
    count: Option<u64>,
    pace: Pace,
    commit_every: Option<u64>,
    asynchronous: bool,
    /// Set when it takes several units-of-order in turn.
    units: Rc<[Rc<str>]>,
    template: Rc<MessageTemplate>,

    link: Option<OpenProducer>,
    /// While that is in use it makes the sends, and there is no link.
    spring: JmsTemplate,
    due: DueSends,
    wake_ms: Option<u64>,
    /// Sends that were asked for beside the schedule.
    extra: u64,
    /// The call that it waits in, and whether that is a commit.
    blocked: Option<(Ticket, bool)>,
    blocked_since_ms: u64,
    /// Sends in the open transaction, and how many of them are counted as sent.
    in_transaction: u64,
    uncommitted: u64,
    is_failing: bool,
}

impl SimulatedProducer {
    fn boxed(me: &ClientState, runtime: &mut Runtime) -> Box<dyn Behaviour> {
        Box::new(Self {
            count: None,
            pace: Pace::new(me.stream(runtime.seed, "arrivals of")),
            commit_every: None,
            asynchronous: false,
            units: Rc::default(),
            template: Rc::default(),
            link: None,
            spring: JmsTemplate::default(),
            due: DueSends::default(),
            wake_ms: None,
            extra: 0,
            blocked: None,
            blocked_since_ms: 0,
            in_transaction: 0,
            uncommitted: 0,
            is_failing: false,
        })
    }

    fn count_failures(&mut self, me: &mut ClientState, count: u64) {
        me.facts.produced.failed += count;
        me.failed_sends += count;
        self.is_failing = true;
    }

    #[inline(always)]
    fn is_blocked(&self) -> bool {
        self.blocked.is_some() || self.spring.has_no_free_thread()
    }

    fn has_scheduled_sends(&self, me: &ClientState) -> bool {
        self.due.count() > 0 || self.next_arrival_ms(me).is_some()
    }

    /// How many more of its count may fall due.
    fn room(&self, me: &ClientState) -> u64 {
        self.count.map_or(u64::MAX, |count| count.saturating_sub(me.facts.counted + self.due.count()))
    }

    #[inline]
    fn next_arrival_ms(&self, me: &ClientState) -> Option<u64> {
        self.pace.next_ms().filter(|_| me.facts.phase == Phase::Active && self.room(me) > 0)
    }

    /// Queues the next burst. False if none is due.
    #[inline(always)]
    fn take_arrival(&mut self, me: &mut ClientState, runtime: &mut Runtime) -> bool {
        let now_ms = runtime.engine.now_ms();
        let Some(_) = self.next_arrival_ms(me) else { return false };
        let Some(burst) = self.pace.take_due(now_ms) else { return false };
        let count = burst.min(self.room(me));
        if runtime.queued_sends + count > MAX_QUEUED_SENDS {
            let text = format!("The simulator keeps at most {MAX_QUEUED_SENDS} sends queued in producers.");
            self.give_up(me, count);
            me.note(runtime, Exception::ResourceAllocation.because(Rule::None, text));
        } else {
            runtime.queued_sends += count;
            self.due.push(now_ms, count);
        }
        if self.room(me) == 0 {
            self.pace.stop();
        }
        true
    }

    /// Sends that fell due will never be made.
    fn give_up(&mut self, me: &mut ClientState, count: u64) {
        me.facts.counted += count;
        self.count_failures(me, count);
    }

    /// How much of the present block has put its next send off (LOAD-5).
    fn delay_ms(&self, me: &ClientState, now_ms: u64) -> u64 {
        let due_ms = self.next_arrival_ms(me).filter(|_| self.is_blocked() && self.pace.is_pausing());
        due_ms.map_or(0, |due_ms| now_ms.saturating_sub(due_ms.max(self.blocked_since_ms)))
    }

    fn block(&mut self, runtime: &Runtime, ticket: Ticket, is_commit: bool) {
        (self.blocked, self.blocked_since_ms) = (Some((ticket, is_commit)), runtime.engine.now_ms());
    }

    /// Schedules the next send or, after the last, closes; one that takes replies stays.
    fn go_on(&mut self, me: &mut ClientState, runtime: &mut Runtime) {
        let now_ms = runtime.engine.now_ms();
        let next_ms = match self.is_blocked() {
            true => self.next_arrival_ms(me).filter(|_| self.pace.is_open_loop()),
            false if self.extra > 0 || self.due.count() > 0 => Some(now_ms),
            false => self.next_arrival_ms(me),
        };
        if let Some(at_ms) = next_ms.map(|at_ms| at_ms.max(now_ms)) {
            if self.wake_ms.replace(at_ms) != Some(at_ms) {
                me.wake_at(runtime, at_ms, WorkTimer::Send);
            }
        } else if self.blocked.is_some() || self.spring.is_sending() {
        } else if self.in_transaction > 0 {
            self.commit(me, runtime);
            self.go_on(me, runtime);
        } else {
            me.retry_ms = None;
            self.spring.close(me, &mut runtime.engine);
            if self.link.as_ref().is_some_and(|link| link.reply_queue.is_none()) {
                self.close(me, runtime, true);
            }
        }
    }

    fn attempt(&mut self, me: &mut ClientState, runtime: &mut Runtime, due_ms: u64) {
        me.facts.attempts += 1;
        let (engine, number) = (&mut runtime.engine, me.facts.attempts);
        let turn = (number - 1).checked_rem(self.units.len() as u64);
        let unit = turn.map(|turn| ProducerOption::UnitOfOrder(Some(self.units[turn as usize].clone())));
        let content = self.template.content(number);
        let due_ms = Some(due_ms).filter(|&due_ms| due_ms < engine.now_ms() || !self.pace.is_pausing());
        let Some(link) = &self.link else {
            if !self.spring.is_in_use() {
                return self.count_failures(me, 1);
            }
            self.blocked_since_ms = engine.now_ms();
            let ended = self.spring.send(me, engine, SendRequest { content, due_ms, ..SendRequest::default() }, unit);
            return ended.into_iter().for_each(|result| self.count_send(me, runtime, result));
        };
        let unit_set = unit.map_or(Ok(()), |unit| engine.set_producer_option(link.producer, unit));
        let asynchronous = self.asynchronous;
        let request = SendRequest { to: link.to, content, arguments: None, asynchronous, forwarded: None, due_ms };
        self.in_transaction += u64::from(self.commit_every.is_some());
        match unit_set.and_then(|()| engine.send(link.producer, request)) {
            Ok(Reply::Done(receipt)) => self.count_send(me, runtime, Ok(receipt)),
            Ok(Reply::Blocked(_)) if self.asynchronous => {}
            Ok(Reply::Blocked(ticket)) => return self.block(runtime, ticket, false),
            Err(error) => self.count_send(me, runtime, Err(error)),
        }
        self.commit_if_due(me, runtime);
    }

    fn count_send(&mut self, me: &mut ClientState, runtime: &mut Runtime, result: JmsResult<Receipt>) {
        let produced = &mut me.facts.produced;
        match result {
            Ok(Receipt { message, compressed_bytes, .. }) => {
                let body_bytes = message.content.body.size_bytes() as u64;
                produced.sent += 1;
                // A template has no reconnection that would clear it.
                if std::mem::take(&mut self.is_failing) && self.spring.is_in_use() {
                    me.last_error = None;
                }
                produced.body_bytes += body_bytes;
                produced.wire_bytes += compressed_bytes.map_or(body_bytes, u64::from);
                self.uncommitted += u64::from(self.commit_every.is_some());
            }
            Err(error) => {
                self.count_failures(me, 1);
                me.note(runtime, error);
            }
        }
    }

    fn commit_if_due(&mut self, me: &mut ClientState, runtime: &mut Runtime) {
        if self.commit_every.is_some_and(|batch| self.in_transaction >= batch) {
            self.commit(me, runtime);
        }
    }

    fn commit(&mut self, me: &mut ClientState, runtime: &mut Runtime) {
        self.in_transaction = 0;
        let Some(link) = &self.link else { return };
        match runtime.engine.commit(link.session, Caller::Application) {
            Ok(Reply::Blocked(ticket)) => self.block(runtime, ticket, true),
            result => self.count_commit(me, runtime, result.map(drop)),
        }
    }

    fn count_commit(&mut self, me: &mut ClientState, runtime: &mut Runtime, result: JmsResult<()>) {
        match result {
            Ok(()) => self.uncommitted = 0,
            Err(error) => {
                self.write_off(me);
                me.note(runtime, error);
            }
        }
    }

    /// Sends whose transaction did not commit have failed after all.
    fn write_off(&mut self, me: &mut ClientState) {
        let lost = std::mem::take(&mut self.uncommitted);
        me.facts.produced.sent -= lost;
        self.count_failures(me, lost);
    }

    fn make_template(&mut self, me: &ClientState) {
        let named =
            me.attributes.text(&attr::REPLY_TO).filter(|name| !name.eq_ignore_ascii_case(TEMPORARY)).map(Into::into);
        let reply_to = named.or_else(|| self.link.as_ref()?.reply_queue.clone());
        let name = me.instance_name(me.facts.first_name.as_ref().unwrap_or(&me.name));
        self.template = Rc::new(MessageTemplate::new(&name, &me.attributes, reply_to));
    }
}

pub(super) fn unit_names(attributes: &Attributes) -> Vec<Rc<str>> {
    let names = attributes.text(&attr::UNIT_OF_ORDER).unwrap_or_default().split(',').map(str::trim);
    names.filter(|name| !name.is_empty()).map(Into::into).collect()
}

/// The options that a send has no arguments for.
pub(super) fn own_options(attributes: &Attributes) -> impl Iterator<Item = ProducerOption> {
    let number = |attribute, option: fn(i64) -> ProducerOption| attributes.optional_number(attribute).map(option);
    let options = [
        number(&attr::TIME_TO_DELIVER, ProducerOption::TimeToDeliver),
        number(&attr::REDELIVERY_LIMIT, ProducerOption::RedeliveryLimit),
        number(&attr::SEND_TIMEOUT, ProducerOption::SendTimeout),
        number(&attr::COMPRESSION_THRESHOLD, ProducerOption::CompressionThreshold),
        unit_names(attributes).into_iter().next().map(|name| match &*name {
            SYSTEM_UNIT => ProducerOption::GeneratedUnitOfOrder,
            _ => ProducerOption::UnitOfOrder(Some(name)),
        }),
    ];
    options.into_iter().flatten()
}

fn set_up(
    me: &ClientState,
    engine: &mut Engine,
    context: Context,
    connection: ConnectionId,
) -> JmsResult<OpenProducer> {
    let attributes = &me.attributes;
    let address = engine.lookup_destination_in(me.application(), context, me.destination_name())?;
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
    ];
    options
        .into_iter()
        .flatten()
        .chain(own_options(attributes))
        .try_for_each(|option| engine.set_producer_option(producer, option))?;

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
    Ok(OpenProducer { connection, session, producer, to, reply_queue })
}

impl Behaviour for SimulatedProducer {
    fn configure(&mut self, me: &mut ClientState, runtime: &mut Runtime) {
        self.spring.configure(me);
        let attributes = &me.attributes;
        self.count = attributes.limit(&attr::COUNT);
        self.pace.configure(attributes, &me.rate_curve, runtime.engine.now_ms());
        if self.room(me) == 0 {
            self.pace.stop();
        }
        self.commit_every = attributes.limit(&attr::COMMIT_EVERY).filter(|_| !self.spring.is_in_use());
        self.asynchronous = attributes.flag(&attr::ASYNC);
        self.units = Some(unit_names(attributes)).filter(|names| names.len() > 1).unwrap_or_default().into();
        self.make_template(me);
    }

    fn open(&mut self, me: &mut ClientState, runtime: &mut Runtime) {
        if self.link.is_none() && !self.spring.is_in_use() && (self.extra > 0 || self.has_scheduled_sends(me)) {
            match me.connect(&mut runtime.engine, |engine, context, connection| set_up(me, engine, context, connection))
            {
                Ok(link) => {
                    (me.retry_ms, me.last_error, self.is_failing) = (None, None, false);
                    let has_new_queue = link.reply_queue.is_some();
                    self.link = Some(link);
                    if has_new_queue {
                        self.make_template(me);
                    }
                }
                Err(error) => me.fail(runtime, error),
            }
        }
        self.go_on(me, runtime);
    }

    fn close(&mut self, me: &mut ClientState, runtime: &mut Runtime, orderly: bool) {
        if me.facts.phase == Phase::Stopped {
            self.extra = 0;
            self.pace.stop();
            if let queued @ 1.. = std::mem::take(&mut self.due).count() {
                runtime.queued_sends -= queued;
                self.give_up(me, queued);
                let text = "It stopped while sends were queued in it. They count as failed.";
                me.note(runtime, Exception::IllegalState.because(Rule::LOAD_5, text));
            }
        }
        self.in_transaction = 0;
        self.spring.close(me, &mut runtime.engine);
        let Some(link) = self.link.take() else { return };
        if self.undoable_sends() > 0 {
            self.write_off(me);
        }
        if !orderly || runtime.engine.close_connection(link.connection, Caller::Application).is_err() {
            runtime.engine.abort_connection(link.connection);
        }
    }

    fn work(&mut self, me: &mut ClientState, runtime: &mut Runtime, _: WorkTimer) {
        let now_ms = runtime.engine.now_ms();
        if self.wake_ms.take_if(|at_ms| *at_ms == now_ms).is_none() {
            return;
        }
        if self.pace.is_open_loop() {
            while self.take_arrival(me, runtime) {}
        } else if !self.is_blocked() && self.extra == 0 && self.due.count() == 0 {
            self.take_arrival(me, runtime);
        }
        if self.is_blocked() {
        } else if self.extra > 0 {
            self.extra -= 1;
            self.attempt(me, runtime, now_ms);
        } else if let Some(due_ms) = self.due.pop() {
            me.facts.counted += 1;
            runtime.queued_sends -= 1;
            self.attempt(me, runtime, due_ms);
        }
        self.go_on(me, runtime);
    }

    fn hear(&mut self, me: &mut ClientState, runtime: &mut Runtime, notice: Notice) {
        match notice {
            Notice::Message { session, .. } => {
                me.facts.produced.replies += 1;
                runtime.engine.end_listener(session, false);
            }
            Notice::Completed { ticket, result, .. } if self.spring.awaits(ticket) => {
                let delay_ms = self.delay_ms(me, runtime.engine.now_ms());
                if let Some(result) = self.spring.resume(me, &mut runtime.engine, ticket, result) {
                    me.facts.produced.behind_ms += delay_ms;
                    self.count_send(me, runtime, result);
                    self.go_on(me, runtime);
                }
            }
            Notice::ConnectionLost { connection, error, .. } if self.spring.is_in_use() => {
                self.spring.lose(&mut runtime.engine, connection);
                me.note(runtime, error);
            }
            Notice::Completed { ticket, callback_of, result, .. } => {
                if self.blocked.is_some_and(|(awaited, _)| awaited == ticket) {
                    me.facts.produced.behind_ms += self.delay_ms(me, runtime.engine.now_ms());
                }
                let waited_in_commit =
                    self.blocked.take_if(|(awaited, _)| *awaited == ticket).map(|(_, commit)| commit);
                match result {
                    result if waited_in_commit == Some(true) => self.count_commit(me, runtime, result.map(drop)),
                    Ok(Outcome::Sent(receipt)) => self.count_send(me, runtime, Ok(receipt)),
                    Err(error) if waited_in_commit.is_some() || callback_of.is_some() => {
                        self.count_send(me, runtime, Err(error))
                    }
                    _ => {}
                }
                if waited_in_commit.is_some() {
                    self.commit_if_due(me, runtime);
                    self.go_on(me, runtime);
                }
            }
            Notice::ConnectionLost { error, .. } | Notice::ConsumerClosed { error, .. } => {
                let restorable = self.link.as_ref().is_some_and(|link| runtime.engine.session_is_open(link.session));
                if me.attributes.flag(&attr::RECONNECT) || !restorable {
                    self.close(me, runtime, false);
                }
                me.fail(runtime, error);
                self.go_on(me, runtime);
            }
            Notice::Reconnected { .. } => {}
        }
    }

    fn status(&self, me: &ClientState) -> ClientStatus {
        match me.facts.phase {
            _ if self.is_blocked() => ClientStatus::Blocked,
            _ if (self.link.is_some() || self.spring.is_in_use())
                && (self.extra > 0 || self.has_scheduled_sends(me) || self.spring.is_sending()) =>
            {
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
        self.link.as_ref().map(|link| link.connection).or(self.spring.connection())
    }

    fn send_extra(&mut self, me: &mut ClientState, runtime: &mut Runtime, count: u64) {
        self.extra += count;
        self.open(me, runtime);
    }

    fn queued_sends(&self) -> u64 {
        self.extra
    }

    fn lag(&self, me: &ClientState, now_ms: u64) -> Lag {
        let oldest_ms = self.due.oldest_ms().map_or(0, |due_ms| now_ms - due_ms);
        let behind_ms = if self.pace.is_open_loop() { oldest_ms } else { self.delay_ms(me, now_ms) };
        Lag { queued: self.due.count(), oldest_ms, behind_ms }
    }

    /// A commit that is under way reports for itself.
    fn undoable_sends(&self) -> u64 {
        if matches!(self.blocked, Some((_, true))) { 0 } else { self.uncommitted }
    }
}

fn check(checker: &mut ClientChecker) {
    let values = checker.attributes;
    pace::check(checker);
    checker.instances();
    spring::check_producer(checker);
    if let Some(Err(problem)) = values.get(&attr::PROPERTIES).map(properties::read) {
        checker.report(
            Severity::Error,
            &attr::PROPERTIES,
            Rule::MSG_4,
            format!("Its properties are not valid: {problem}."),
            "Correct them.",
        );
    }
}
