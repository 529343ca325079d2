//! What a simulated `onMessage` does: work, perhaps fail, reply and forward, then acknowledge or commit.

use std::rc::Rc;

use rand::RngExt;

use super::batch::Batch;
use super::spring::{JmsCall, Opened};
use super::state::ClientState;
use super::work_time::{WorkDraw, WorkTimes};
use crate::domain::catalog::client as attr;
use crate::domain::{Attributes, ServerId, Severity};
use crate::engine::random::Stream;
use crate::engine::{
    AppId, Caller, ConnectionId, ConsumerId, ConsumerRequest, Context, Engine, ProducerId, Receipt, Reply, SendRequest,
    SessionId, SessionMode, Ticket,
};
use crate::jms::{Body, Content, Exception, JmsResult, Message, MessageId, Selector};
use crate::rule::Rule;
use crate::sim::agenda::WorkTimer;
use crate::sim::runtime::Runtime;

/// A message that has come this often takes at least a millisecond, so that a loop cannot hold up the clock.
const LOOPING_DELIVERIES: u32 = 1000;

/// What comes next for the message in hand.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    Work,
    Reply,
    Forward,
    Settle,
    Return,
}

/// What a failed `onMessage` has thrown: an exception of JMS or, with None, the application's own.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Thrown(Option<Exception>);

/// The message in hand.
#[derive(Clone)]
struct Processing {
    message: Message,
    stage: Stage,
    work: WorkDraw,
    began_ms: u64,
    done_ms: u64,
    awaited: Option<Ticket>,
    /// Its container transaction has been rolled back under it.
    timed_out: bool,
    /// `receive` has acknowledged it already, so it never comes back (ACK-1).
    is_acknowledged: bool,
}

/// One session with its thread: a listener, or a loop on `receive`.
#[derive(Clone)]
pub(super) struct Listener {
    pub session: SessionId,
    pub consumer: ConsumerId,
    pub connection: ConnectionId,
    /// How its latest `onMessage` ended, until its container has looked.
    pub outcome: Option<Result<(), Thrown>>,
    /// The server that it runs inside, whose slowdown it shares (LOAD-9).
    pub jvm: Option<ServerId>,
    mode: SessionMode,
    /// It is given only messages that are acknowledged, whatever has become of the session since.
    gets_acknowledged: bool,
    context: Context,
    /// An anonymous producer for replies and forwards, made when first needed.
    producer: Option<ProducerId>,
    current: Option<Processing>,
    batch: Batch,
}

/// The application code, which all of a client's listeners run.
#[derive(Clone)]
pub(super) struct Application {
    work_times: WorkTimes,
    fail_rate: f64,
    poison: Option<Selector>,
    replies: bool,
    forward_to: Option<Rc<str>>,
    transaction_timeout_ms: Option<u64>,
    draws: Stream,
    /// An instant, and how many messages it forwarded or first failed on in it.
    passed_on: (u64, u64),
    in_ring: bool,
}

impl Listener {
    pub fn open(
        engine: &mut Engine,
        context: Context,
        connection: ConnectionId,
        mode: SessionMode,
        request: ConsumerRequest,
        attributes: &Attributes,
    ) -> JmsResult<Self> {
        let session = engine.create_session(connection, mode)?;
        if let Some(delay_ms) = attributes.optional_number(&attr::REDELIVERY_DELAY) {
            engine.set_redelivery_delay(session, delay_ms)?;
        }
        let consumer = engine.create_consumer(session, request)?;
        if attributes.is(&attr::RECEIVE_WITH, "Listener") {
            engine.set_listener(consumer, true)?;
        }
        Ok(Self {
            session,
            consumer,
            connection,
            outcome: None,
            jvm: engine.connection_jvm(connection),
            mode,
            gets_acknowledged: false,
            context,
            producer: None,
            current: None,
            batch: Batch::new(attributes),
        })
    }

    /// For the one message that a poll of Spring's has brought.
    pub fn of_poll(opened: Opened, session: SessionId, consumer: ConsumerId, mode: SessionMode) -> Self {
        let (Opened { connection, context, jvm, .. }, gets_acknowledged) = (opened, mode == SessionMode::Auto);
        Self {
            session,
            consumer,
            connection,
            outcome: None,
            jvm,
            mode,
            gets_acknowledged,
            context,
            producer: None,
            current: None,
            batch: Batch::new(&Attributes::default()),
        }
    }

    pub fn close_producer(&mut self, engine: &mut Engine) {
        if let Some(producer) = self.producer.take() {
            // It has no callback to wait for.
            let _ = engine.close_producer(producer, Caller::Application);
        }
    }

    pub fn is_working(&self) -> bool {
        self.current.is_some()
    }

    /// The message in hand, if `receive` has acknowledged it.
    pub fn acknowledged_in_hand(&self) -> Option<MessageId> {
        self.current.as_ref().filter(|current| current.is_acknowledged).map(|current| current.message.id)
    }

    /// The call that it is blocked in.
    pub fn awaited(&self) -> Option<Ticket> {
        self.current.as_ref()?.awaited
    }

    fn producer(&mut self, engine: &mut Engine) -> JmsResult<ProducerId> {
        let producer = self.producer.map_or_else(|| engine.create_producer(self.session, None), Ok)?;
        Ok(*self.producer.insert(producer))
    }
}

impl Application {
    pub fn new(seed: u64, me: &ClientState) -> Self {
        let draws = me.stream(seed, "failures of");
        Self {
            work_times: WorkTimes::new(me.stream(seed, "work of")),
            fail_rate: 0.0,
            poison: None,
            replies: false,
            forward_to: None,
            transaction_timeout_ms: None,
            draws,
            passed_on: (0, 0),
            in_ring: false,
        }
    }

    pub fn configure(&mut self, attributes: &Attributes) {
        self.work_times.configure(attributes);
        self.fail_rate = attributes.decimal(&attr::FAIL_RATE);
        // A bad one is a finding, so a domain that runs has none.
        self.poison = attributes.text(&attr::POISON).and_then(|text| Selector::parse(text).ok()?);
        self.replies = attributes.flag(&attr::REPLY);
        self.forward_to = attributes.text(&attr::FORWARD_TO).map(Into::into);
        self.transaction_timeout_ms =
            attributes.flag(&attr::CONTAINER_TRANSACTION).then(|| attributes.amount(&attr::TRANSACTION_TIMEOUT) * 1000);
        self.in_ring = false;
    }

    pub fn sends(&self) -> bool {
        self.replies || self.forward_to.is_some()
    }

    /// Work that is under way ends no later than the present `workMs` says.
    pub fn shorten(&self, listener: &mut Listener, me: &ClientState, runtime: &mut Runtime) {
        if let Some(current) = listener.current.as_mut().filter(|current| current.stage == Stage::Work)
            && let done_ms = current.began_ms + self.work_times.exact_ms(current.work).ceil() as u64
            && done_ms < current.done_ms
        {
            current.done_ms = runtime.engine.now_ms().max(done_ms);
            me.wake_at(runtime, current.done_ms, WorkTimer::Done(listener.session));
        }
    }

    /// The listener's thread is gone.
    pub fn abandon(listener: &mut Listener, app: AppId, Runtime { engine, workloads, mishaps, .. }: &mut Runtime) {
        if let Some(current) = listener.current.take() {
            mishaps.note_cut_short(app, current.message.id);
            if current.is_acknowledged {
                mishaps.note_dropped(app, current.message.id);
            }
            workloads.end_work(app, engine.now_ms());
            engine.end_listener(listener.session, true);
        }
        workloads.remove_thread(app, engine.now_ms());
    }

    pub fn on_message(
        &mut self,
        listener: &mut Listener,
        me: &mut ClientState,
        runtime: &mut Runtime,
        message: Message,
    ) {
        let (consumed, now_ms) = (&mut me.facts.consumed, runtime.engine.now_ms());
        let on_server = listener.jvm.map_or(1.0, |server| runtime.engine.slowdown(server));
        let (work_ms, work) = self.work_times.draw(consumed.delivered, me.facts.slowdown.unwrap_or(1.0) * on_server);
        consumed.delivered += 1;
        consumed.redelivered += u64::from(message.delivery_count > 1);
        consumed.most_at_once = consumed.most_at_once.max(runtime.workloads.begin_work(me.app, now_ms));
        if message.content.unit_of_order.is_some()
            && let Some(member) = runtime.engine.member_read_by(listener.session)
        {
            let reader = (me.app, me.instance, listener.jvm);
            runtime.mishaps.note_order(runtime.engine.topology(), member, reader, &message);
        }
        if message.delivery_count == LOOPING_DELIVERIES {
            let text = format!(
                "{} has been delivered {LOOPING_DELIVERIES} times: a poison message in an endless loop. A redelivery limit and an error destination stop later ones. To get this one out, pause consumption and move it.",
                message.id
            );
            runtime.engine.log(Severity::Warning, me.name.clone(), text);
        }
        let work_ms = work_ms.max((self.in_ring || message.delivery_count >= LOOPING_DELIVERIES).into());
        if work_ms == 0 && self.only_works(listener) {
            return Self::finish(listener, me, runtime, Ok(()));
        }
        let current = Processing {
            message,
            stage: Stage::Work,
            work,
            began_ms: now_ms,
            done_ms: now_ms + work_ms,
            awaited: None,
            timed_out: false,
            is_acknowledged: listener.gets_acknowledged || !runtime.engine.awaits_acknowledgement(listener.session),
        };
        listener.batch.add(now_ms, self.transaction_timeout_ms);
        if work_ms == 0 {
            return self.proceed(listener, me, runtime, current, Ok(()));
        }
        me.wake_at(runtime, current.done_ms, WorkTimer::Done(listener.session));
        let deadline_ms = self.transaction_timeout_ms.map(|timeout_ms| listener.batch.began_ms() + timeout_ms);
        if let Some(deadline_ms) = deadline_ms.filter(|&deadline_ms| deadline_ms < current.done_ms) {
            me.wake_at(runtime, deadline_ms, WorkTimer::TransactionTimeout(listener.session));
        }
        listener.current = Some(current);
    }

    pub fn end_work(&mut self, listener: &mut Listener, me: &mut ClientState, runtime: &mut Runtime) {
        let now_ms = runtime.engine.now_ms();
        let Some(current) = listener.current.as_ref().filter(|it| it.stage == Stage::Work && it.done_ms == now_ms)
        else {
            return;
        };
        if !current.timed_out && self.only_works(listener) {
            listener.current = None;
            Self::finish(listener, me, runtime, Ok(()));
        } else if let Some(current) = listener.current.take() {
            self.proceed(listener, me, runtime, current, Ok(()));
        }
    }

    /// Whether `onMessage` has no stage after its work, and cannot fail.
    #[inline(always)]
    fn only_works(&self, listener: &Listener) -> bool {
        let is_sure = self.fail_rate == 0.0 && self.poison.is_none();
        let settles = matches!(listener.mode, SessionMode::Client | SessionMode::Transacted);
        is_sure && !self.replies && self.forward_to.is_none() && !settles
    }

    #[inline(always)]
    fn finish(listener: &mut Listener, me: &ClientState, runtime: &mut Runtime, outcome: Result<(), Thrown>) {
        listener.outcome = Some(outcome);
        runtime.workloads.end_work(me.app, runtime.engine.now_ms());
        runtime.engine.end_listener(listener.session, outcome.is_err());
    }

    /// The container transaction ends, if it is still the one whose time is up.
    pub fn time_out(&mut self, listener: &mut Listener, me: &mut ClientState, runtime: &mut Runtime) {
        let now_ms = runtime.engine.now_ms();
        if let Some(current) = &mut listener.current
            && current.stage == Stage::Work
            && self.transaction_timeout_ms.is_some_and(|timeout_ms| listener.batch.began_ms() + timeout_ms == now_ms)
        {
            current.timed_out = true;
            let timed_out = Exception::TransactionRolledBack
                .because(Rule::TX_3, "The container transaction timed out while the bean was still working.");
            let error = runtime.engine.rollback(listener.session, Caller::Application).err().unwrap_or(timed_out);
            me.note(runtime, error);
        }
    }

    /// The call that the listener was blocked in has ended.
    pub fn resume(
        &mut self,
        listener: &mut Listener,
        me: &mut ClientState,
        runtime: &mut Runtime,
        result: JmsResult<()>,
    ) {
        if let Some(current) = listener.current.take() {
            self.proceed(listener, me, runtime, current, result);
        }
    }

    /// Goes on from the end of a stage, until `onMessage` ends or a call blocks.
    fn proceed(
        &mut self,
        listener: &mut Listener,
        me: &mut ClientState,
        runtime: &mut Runtime,
        mut current: Processing,
        mut result: JmsResult<()>,
    ) {
        let outcome = loop {
            let ended = current.stage;
            me.failed_sends += u64::from(result.is_err() && matches!(ended, Stage::Reply | Stage::Forward));
            match result {
                // Nobody waits for the reply any more; processing the request again would not help.
                Err(error)
                    if ended == Stage::Reply
                        && matches!(error.exception, Exception::InvalidDestination | Exception::NameNotFound) =>
                {
                    me.note(runtime, error)
                }
                Err(error) => {
                    let thrown = Thrown(Some(error.exception));
                    me.note(runtime, error);
                    break Err(thrown);
                }
                Ok(()) if ended == Stage::Work && (current.timed_out || self.fails(&current.message)) => {
                    break Err(Thrown(None));
                }
                Ok(()) => me.facts.consumed.sent += u64::from(matches!(ended, Stage::Reply | Stage::Forward)),
            }
            current.stage = match ended {
                Stage::Work if self.replies && current.message.content.reply_to.is_some() => Stage::Reply,
                Stage::Work | Stage::Reply if self.forward_to.is_some() => Stage::Forward,
                Stage::Work | Stage::Reply | Stage::Forward
                    if matches!(listener.mode, SessionMode::Client | SessionMode::Transacted) =>
                {
                    Stage::Settle
                }
                _ => Stage::Return,
            };
            let engine = &mut runtime.engine;
            let blocked = |reply: Reply<Receipt>| {
                if let Reply::Blocked(ticket) = reply { Reply::Blocked(ticket) } else { Reply::Done(()) }
            };
            let reply = match current.stage {
                Stage::Reply => reply(listener, engine, &current.message).map(blocked),
                Stage::Forward => self.forward(listener, me, engine, &current.message).map(blocked),
                Stage::Settle if listener.mode == SessionMode::Client => {
                    me.note_call(JmsCall::Acknowledge);
                    engine.acknowledge_message(listener.session, current.message.id).map(Reply::Done)
                }
                Stage::Settle if listener.batch.stays_open(engine, listener.session, &current.message) => break Ok(()),
                Stage::Settle => {
                    me.note_call(JmsCall::Commit);
                    engine.commit(listener.session, Caller::Listener(listener.session))
                }
                Stage::Work | Stage::Return => break Ok(()),
            };
            if let Ok(Reply::Blocked(ticket)) = reply {
                current.awaited = Some(ticket);
                return listener.current = Some(current);
            }
            result = reply.map(drop);
        };
        if outcome.is_err() {
            me.facts.consumed.failed += 1;
            listener.batch.fail(&mut runtime.engine, &me.name, current.message.id);
            if current.is_acknowledged {
                runtime.mishaps.note_dropped(me.app, current.message.id);
            }
            if current.message.delivery_count == 1 {
                self.watch_for_ring(me, &mut runtime.engine);
            }
            // These fail only when the session is gone, and then its messages are already back.
            let _ = match listener.mode {
                SessionMode::Transacted => {
                    me.note_call(JmsCall::Rollback);
                    runtime.engine.rollback(listener.session, Caller::Listener(listener.session)).map(drop)
                }
                SessionMode::Client => {
                    me.note_call(JmsCall::Recover);
                    runtime.engine.recover(listener.session)
                }
                _ => Ok(()),
            };
        }
        Self::finish(listener, me, runtime, outcome);
    }

    fn fails(&mut self, message: &Message) -> bool {
        (self.fail_rate > 0.0 && self.draws.random_bool(self.fail_rate))
            || self.poison.as_ref().is_some_and(|poison| poison.matches(message))
    }

    /// Topics multiply messages, but only a ring of forwards or error destinations brings each one back this often.
    fn watch_for_ring(&mut self, me: &ClientState, engine: &mut Engine) {
        let (instant_ms, count) = &mut self.passed_on;
        *count = if std::mem::replace(instant_ms, engine.now_ms()) == engine.now_ms() { *count + 1 } else { 1 };
        if !self.in_ring && *count > 10_000 + 16 * engine.messages_numbered() {
            self.in_ring = true;
            let text =
                "The messages that it passes on keep coming back: an endless loop of forwards or error destinations.";
            engine.log(Severity::Warning, me.name.clone(), text.to_owned());
        }
    }

    fn forward(
        &mut self,
        listener: &mut Listener,
        me: &ClientState,
        engine: &mut Engine,
        message: &Message,
    ) -> JmsResult<Reply<Receipt>> {
        let name = self.forward_to.clone().unwrap_or_default();
        self.watch_for_ring(me, engine);
        let to = engine.lookup_destination_in(me.application(), listener.context, &name)?;
        let producer = listener.producer(engine)?;
        engine.forward_unchanged(producer, Some(to), message, &Content::default())
    }
}

/// QUE-6.
fn reply(listener: &mut Listener, engine: &mut Engine, request: &Message) -> JmsResult<Reply<Receipt>> {
    let to = engine.lookup_destination(listener.context, request.content.reply_to.as_deref().unwrap_or_default())?;
    let body = Body::Text(format!("Reply to {}", request.id).into());
    let content = Rc::new(Content { body, correlation_id: Some(request.id.to_string().into()), ..Content::default() });
    let producer = listener.producer(engine)?;
    engine.send(producer, SendRequest { to: Some(to), content, ..SendRequest::default() })
}
