//! `DefaultMessageListenerContainer`: threads that poll, grow in number, and recover (SPR-6 to SPR-12).
//! A loop on a template's `receive` is one such thread, which keeps nothing (SPR-3).

use std::collections::BTreeMap;

use super::calls::{JmsCall, Opened};
use super::poll::PollResources;
use crate::domain::spring::{AcknowledgeMode, CacheLevel, Polling, ReceiveWith};
use crate::domain::{Attributes, ServerId, Severity};
use crate::engine::{Caller, ConnectionId, Notice, Outcome, Reply, SessionId, SessionMode, Ticket, Wait};
use crate::jms::{JmsError, JmsResult, Message, MessageId};
use crate::sim::agenda::WorkTimer;
use crate::sim::client::consumer::session_mode;
use crate::sim::client::listener::{Application, Listener};
use crate::sim::client::state::{ClientState, Phase};
use crate::sim::client::{Behaviour, ClientStatus};
use crate::sim::runtime::Runtime;

/// A surplus thread ends after this many in a row (SPR-8).
const MOST_EMPTY_POLLS: u32 = 10;
/// The log names this many lost messages of a client.
const MOST_LOGGED_LOSSES: u64 = 20;

#[derive(Clone, Default)]
enum Activity {
    #[default]
    Absent,
    /// It polls in this instant.
    Ready,
    Polling {
        until_ms: Option<u64>,
    },
    /// In the commit after an empty poll, or in a template's, before the work.
    Committing(Option<Message>),
    Working {
        listener: Box<Listener>,
        message: MessageId,
        /// Dups-Ok has yet to acknowledge it, and will, however the work ends.
        is_acknowledged_later: bool,
    },
    BackingOff {
        until_ms: u64,
    },
    AwaitingConnection,
}

#[derive(Clone, Default)]
struct PollingThread {
    activity: Activity,
    resources: PollResources,
    /// It is idle until it gets a message, and again once a poll is empty (SPR-8).
    has_had_message: bool,
    empty_polls: u32,
    /// Whether its last poll ended without an exception.
    has_succeeded: bool,
    has_failed: bool,
    /// How many refreshes came before its session.
    refreshes: u64,
    /// The one wake-up that it has on the agenda for its timeouts.
    alarm_ms: Option<u64>,
}

#[derive(Clone)]
pub(in crate::sim::client) struct Container {
    application: Application,
    settings: Polling,
    shared: Option<Opened>,
    /// The latest connection of any thread, open or not.
    latest: Option<Opened>,
    /// Those from the least concurrency on are surplus.
    threads: Vec<PollingThread>,
    count: u32,
    by_ticket: BTreeMap<Ticket, usize>,
    at_work: BTreeMap<SessionId, usize>,
    refreshes: u64,
    /// It has no connection, and tries again at the recovery interval.
    is_refreshing: bool,
    /// It has been told to close, and does so after the messages in hand.
    is_ending: bool,
}

impl Container {
    pub fn new(settings: Polling, me: &ClientState, runtime: &Runtime) -> Self {
        Self {
            application: Application::new(runtime.seed, me),
            settings,
            shared: None,
            latest: None,
            threads: Vec::new(),
            count: 0,
            by_ticket: BTreeMap::new(),
            at_work: BTreeMap::new(),
            refreshes: 0,
            is_refreshing: false,
            is_ending: false,
        }
    }

    fn listeners(&self) -> impl Iterator<Item = &Listener> {
        self.at_work.values().filter_map(|&index| match &self.threads[index].activity {
            Activity::Working { listener, .. } => Some(&**listener),
            _ => None,
        })
    }

    fn set_count(&mut self, count: u32, me: &mut ClientState) {
        self.count = count;
        me.facts.spring.most_threads = me.facts.spring.most_threads.max(count.into());
        me.spring.iter_mut().for_each(|activity| activity.threads = count.into());
    }

    /// It attaches at once, so that threads which start together all have their member before the first gets to work.
    fn add_thread(&mut self, index: usize, me: &mut ClientState, runtime: &mut Runtime) {
        self.threads.resize(self.threads.len().max(index + 1), PollingThread::default());
        self.threads[index] = PollingThread::default();
        self.set_count(self.count + 1, me);
        runtime.workloads.add_thread(me.app, runtime.engine.now_ms());
        if self.prepare(index, me, runtime) {
            self.go_on(index, me, runtime);
        }
    }

    fn is_absent(&self, index: usize) -> bool {
        self.threads.get(index).is_none_or(|thread| matches!(thread.activity, Activity::Absent))
    }

    fn end_thread(&mut self, index: usize, me: &mut ClientState, runtime: &mut Runtime) {
        std::mem::take(&mut self.threads[index]).resources.release(CacheLevel::None, me, &mut runtime.engine);
        self.set_count(self.count - 1, me);
        runtime.workloads.remove_thread(me.app, runtime.engine.now_ms());
        if self.is_ending && self.count == 0 {
            self.shared.take().into_iter().for_each(|shared| shared.close(me, &mut runtime.engine));
            self.close(me, runtime, false);
            if me.facts.phase == Phase::Active {
                me.retry_in(runtime, 0);
            }
        }
    }

    /// To its next poll, or to its end. One poll a turn keeps each step of a run short.
    fn go_on(&mut self, index: usize, me: &mut ClientState, runtime: &mut Runtime) {
        let (thread, concurrency) = (&mut self.threads[index], self.settings.concurrency);
        let is_spare = index >= concurrency.least as usize && thread.empty_polls >= MOST_EMPTY_POLLS;
        if self.is_ending || is_spare || index >= concurrency.most as usize {
            return self.end_thread(index, me, runtime);
        }
        thread.activity = Activity::Ready;
        me.wake_at(runtime, runtime.engine.now_ms(), WorkTimer::Poll(index as u32));
    }

    /// False if it cannot poll, and has been set to wait.
    fn prepare(&mut self, index: usize, me: &mut ClientState, runtime: &mut Runtime) -> bool {
        let thread = &mut self.threads[index];
        if thread.resources.session.is_none() {
            thread.refreshes = self.refreshes;
            if self.is_refreshing {
                thread.activity = Activity::AwaitingConnection;
                return false;
            }
        }
        if let Err(error) = thread.resources.prepare(&self.settings, self.shared, me, &mut runtime.engine) {
            self.fail(index, me, runtime, error);
            return false;
        }
        self.latest = thread.resources.session.map(|(_, opened)| opened);
        if std::mem::take(&mut thread.has_failed) {
            me.last_error = None;
        }
        true
    }

    fn poll(&mut self, index: usize, me: &mut ClientState, runtime: &mut Runtime) {
        if !self.prepare(index, me, runtime) {
            return;
        }
        let (Some(consumer), timeout_ms) = (self.threads[index].resources.consumer, self.settings.timeout_ms) else {
            return;
        };
        me.note_call(JmsCall::Receive { timeout_ms });
        // The timeout is on the agenda, where a run that has nothing else left to do can pass it over.
        match runtime.engine.receive(consumer, Wait::Forever) {
            Ok(Reply::Blocked(ticket)) => {
                let until_ms = timeout_ms.map(|timeout_ms| runtime.engine.now_ms() + timeout_ms);
                self.threads[index].activity = Activity::Polling { until_ms };
                self.by_ticket.insert(ticket, index);
                until_ms.into_iter().for_each(|until_ms| self.set_alarm(index, until_ms, me, runtime));
            }
            Ok(Reply::Done(message)) => self.take(index, message, me, runtime),
            Err(error) => self.fail(index, me, runtime, error),
        }
    }

    fn set_alarm(&mut self, index: usize, at_ms: u64, me: &ClientState, runtime: &mut Runtime) {
        let alarm_ms = &mut self.threads[index].alarm_ms;
        if alarm_ms.is_none_or(|alarm_ms| alarm_ms > at_ms) {
            *alarm_ms = Some(at_ms);
            me.wake_at(runtime, at_ms, WorkTimer::PollTimeout(index as u32));
        }
    }

    fn hear_alarm(&mut self, index: usize, me: &mut ClientState, runtime: &mut Runtime) {
        let (thread, now_ms) = (&mut self.threads[index], runtime.engine.now_ms());
        if thread.alarm_ms.take_if(|at_ms| *at_ms == now_ms).is_none() {
            return;
        }
        match thread.activity {
            Activity::Polling { until_ms: Some(until_ms) } | Activity::BackingOff { until_ms } if until_ms > now_ms => {
                self.set_alarm(index, until_ms, me, runtime)
            }
            Activity::Polling { until_ms: Some(_) } => {
                thread.resources.consumer.into_iter().for_each(|consumer| runtime.engine.time_out_receive(consumer))
            }
            Activity::BackingOff { .. } => self.recover(index, me, runtime),
            _ => {}
        }
    }

    /// A `receive` has returned.
    fn take(&mut self, index: usize, message: Option<Message>, me: &mut ClientState, runtime: &mut Runtime) {
        let (thread, Polling { is_template, mode, concurrency, .. }) = (&mut self.threads[index], self.settings);
        let Some((session, _)) = thread.resources.session else { return };
        thread.has_had_message = message.is_some();
        thread.empty_polls = if message.is_some() { 0 } else { thread.empty_polls.saturating_add(1) };
        me.facts.spring.empty_polls += u64::from(message.is_none());
        let is_idle = |it: &PollingThread| !it.has_had_message && !matches!(it.activity, Activity::Absent);
        if message.is_some() && self.count < concurrency.most && !self.threads.iter().any(is_idle) {
            let free = (0..self.threads.len()).find(|&other| self.is_absent(other));
            self.add_thread(free.unwrap_or(self.threads.len()), me, runtime);
        }
        let settled = match (mode, &message) {
            (_, Some(_)) if !is_template => Ok(Reply::Done(())),
            (AcknowledgeMode::Transacted, _) => {
                me.note_call(JmsCall::Commit);
                runtime.engine.commit(session, Caller::Application)
            }
            (AcknowledgeMode::Client, Some(message)) => {
                me.note_call(JmsCall::Acknowledge);
                runtime.engine.acknowledge_message(session, message.id).map(Reply::Done)
            }
            (AcknowledgeMode::Client | AcknowledgeMode::Auto | AcknowledgeMode::DupsOk, _) => Ok(Reply::Done(())),
        };
        match settled {
            Ok(Reply::Done(())) => self.hand_over(index, message, me, runtime),
            Ok(Reply::Blocked(ticket)) => {
                self.threads[index].activity = Activity::Committing(message);
                self.by_ticket.insert(ticket, index);
            }
            Err(error) => self.fail(index, me, runtime, error),
        }
    }

    /// The application gets the message, if there is one.
    fn hand_over(&mut self, index: usize, message: Option<Message>, me: &mut ClientState, runtime: &mut Runtime) {
        let (resources, Polling { is_template, mode, .. }) = (&mut self.threads[index].resources, self.settings);
        let (Some(message), Some(mut with), Some(consumer)) = (message, resources.session, resources.consumer) else {
            return self.end_poll(index, me, runtime);
        };
        if is_template {
            resources.release(CacheLevel::None, me, &mut runtime.engine);
            // If that fails, so do its sends, on the closed session.
            if self.application.sends() && resources.open_for_sending(me, &mut runtime.engine).is_ok() {
                with = resources.session.unwrap_or(with);
            }
        }
        let ((session, opened), mode) = (with, if is_template { SessionMode::Auto } else { session_mode(mode) });
        let is_acknowledged_later = mode == SessionMode::DupsOk && runtime.engine.awaits_acknowledgement(session);
        let (mut listener, id) = (Box::new(Listener::of_poll(opened, session, consumer, mode)), message.id);
        me.note_call(JmsCall::Work);
        self.application.on_message(&mut listener, me, runtime, message);
        self.threads[index].activity = Activity::Working { listener, message: id, is_acknowledged_later };
        self.at_work.insert(session, index);
        self.watch_work(index, me, runtime);
    }

    /// After the application has had its turn.
    fn watch_work(&mut self, index: usize, me: &mut ClientState, runtime: &mut Runtime) {
        let Activity::Working { listener, message, is_acknowledged_later } = &mut self.threads[index].activity else {
            return;
        };
        if listener.is_working() {
            return self.by_ticket.extend(listener.awaited().map(|ticket| (ticket, index)));
        }
        listener.close_producer(&mut runtime.engine);
        if matches!(listener.outcome, Some(Err(_))) && self.settings.acknowledges_before_work() {
            let is_back = *is_acknowledged_later && !runtime.engine.session_is_open(listener.session);
            if *is_acknowledged_later && !is_back {
                runtime.mishaps.note_dropped(me.app, *message);
            }
            if !is_back && runtime.mishaps.of(me.app).dropped <= MOST_LOGGED_LOSSES {
                let text =
                    format!("The work on {message} failed. Spring does not hand it back, so it is lost (SPR-10).");
                runtime.engine.log(Severity::Warning, me.name.clone(), text);
            }
        }
        self.at_work.remove(&listener.session);
        self.end_poll(index, me, runtime);
    }

    fn end_poll(&mut self, index: usize, me: &mut ClientState, runtime: &mut Runtime) {
        let thread = &mut self.threads[index];
        // Not one that a refresh has cut short, or two threads could refresh each other without time passing.
        thread.has_succeeded |= thread.refreshes == self.refreshes;
        thread.resources.release(self.settings.cache_level, me, &mut runtime.engine);
        self.go_on(index, me, runtime);
    }

    /// SPR-12. A thread whose last poll went well recovers at once, and any other waits first.
    fn fail(&mut self, index: usize, me: &mut ClientState, runtime: &mut Runtime, error: JmsError) {
        let thread = &mut self.threads[index];
        thread.resources.release(CacheLevel::None, me, &mut runtime.engine);
        // Else it only meets what another thread has reported.
        if thread.refreshes == self.refreshes && !self.is_refreshing {
            thread.has_failed = true;
            me.note(runtime, error);
        }
        if self.is_ending {
            self.end_thread(index, me, runtime);
        } else if std::mem::take(&mut thread.has_succeeded) && !self.settings.is_template {
            self.recover(index, me, runtime);
        } else {
            let until_ms = runtime.engine.now_ms() + self.settings.recovery_ms;
            thread.activity = Activity::BackingOff { until_ms };
            self.set_alarm(index, until_ms, me, runtime);
        }
    }

    fn recover(&mut self, index: usize, me: &mut ClientState, runtime: &mut Runtime) {
        if self.settings.is_template || self.threads[index].refreshes != self.refreshes {
            return self.go_on(index, me, runtime);
        }
        self.threads[index].activity = Activity::AwaitingConnection;
        if !self.is_refreshing {
            self.refresh(me, runtime);
        }
    }

    /// Replaces the shared connection, under all threads. Without one, it only tries whether it can connect.
    fn refresh(&mut self, me: &mut ClientState, runtime: &mut Runtime) {
        let engine = &mut runtime.engine;
        self.shared.take().into_iter().for_each(|shared| shared.close(me, engine));
        let connected = Opened::connect(me, engine).and_then(|opened| {
            if self.settings.cache_level == CacheLevel::None {
                opened.close(me, engine);
                return Ok(());
            }
            self.shared.insert(opened).start(me, engine)
        });
        self.is_refreshing = connected.is_err();
        if let Err(error) = connected {
            me.retry_in(runtime, self.settings.recovery_ms);
            return me.note(runtime, error);
        }
        (self.refreshes, me.retry_ms, me.last_error) = (self.refreshes + 1, None, None);
        for index in 0..self.threads.len() {
            if matches!(self.threads[index].activity, Activity::AwaitingConnection) {
                self.go_on(index, me, runtime);
            }
        }
    }

    fn resume(&mut self, index: usize, result: JmsResult<Outcome>, me: &mut ClientState, runtime: &mut Runtime) {
        match (&mut self.threads[index].activity, result) {
            (Activity::Working { listener, .. }, result) => {
                self.application.resume(listener, me, runtime, result.map(drop));
                self.watch_work(index, me, runtime);
            }
            (_, Err(error)) => self.fail(index, me, runtime, error),
            (_, Ok(Outcome::Received(message))) => self.take(index, message, me, runtime),
            (Activity::Committing(message), Ok(_)) => {
                let message = message.take();
                self.hand_over(index, message, me, runtime);
            }
            (_, Ok(Outcome::Done | Outcome::Sent(_))) => {}
        }
    }

    /// A client inside a server ends with it. Any other goes on with the work in hand, whatever becomes of its connection.
    fn ends_with_its_server(&mut self, me: &mut ClientState, runtime: &mut Runtime) -> bool {
        let ends = self.latest.is_some_and(|latest| latest.has_lost_its_jvm(&runtime.engine));
        if ends {
            self.close(me, runtime, false);
            if me.facts.phase == Phase::Active {
                me.retry_in(runtime, self.settings.recovery_ms);
            }
        }
        ends
    }
}

impl Behaviour for Container {
    fn suits(&self, attributes: &Attributes) -> bool {
        ReceiveWith::of(attributes).is_spring()
    }

    fn configure(&mut self, me: &mut ClientState, runtime: &mut Runtime) {
        self.settings = Polling::of(&me.attributes).unwrap_or(self.settings);
        self.application.configure(&me.attributes);
        me.use_spring(true);
        for thread in &mut self.threads {
            if let Activity::Working { listener, .. } = &mut thread.activity {
                self.application.shorten(listener, me, runtime);
            }
        }
    }

    fn open(&mut self, me: &mut ClientState, runtime: &mut Runtime) {
        if self.is_ending {
            return;
        }
        if self.count == 0 {
            me.last_error = None;
        }
        if self.is_refreshing || (self.shared.is_none() && self.settings.cache_level > CacheLevel::None) {
            self.refresh(me, runtime);
        }
        for index in 0..self.settings.concurrency.least as usize {
            if self.is_absent(index) {
                self.add_thread(index, me, runtime);
            }
        }
    }

    fn close(&mut self, me: &mut ClientState, runtime: &mut Runtime, orderly: bool) {
        if orderly && self.count > 0 {
            self.is_ending = true;
            for index in 0..self.threads.len() {
                let is_busy =
                    |it: &PollingThread| matches!(it.activity, Activity::Working { .. } | Activity::Committing(_));
                if !self.is_absent(index) && !is_busy(&self.threads[index]) {
                    self.end_thread(index, me, runtime);
                }
            }
            return;
        }
        let own = self.threads.iter().filter_map(|thread| thread.resources.own);
        own.chain(self.shared.take()).for_each(|opened| runtime.engine.abort_connection(opened.connection));
        for thread in std::mem::take(&mut self.threads) {
            match thread.activity {
                Activity::Absent => {}
                Activity::Working { mut listener, .. } => Application::abandon(&mut listener, me.app, runtime),
                _ => runtime.workloads.remove_thread(me.app, runtime.engine.now_ms()),
            }
        }
        self.set_count(0, me);
        (self.by_ticket, self.at_work, self.latest) = Default::default();
        (self.is_refreshing, self.is_ending) = (false, false);
    }

    fn work(&mut self, me: &mut ClientState, runtime: &mut Runtime, timer: WorkTimer) {
        match timer {
            WorkTimer::Poll(index)
                if self.threads.get(index as usize).is_some_and(|it| matches!(it.activity, Activity::Ready)) =>
            {
                self.poll(index as usize, me, runtime)
            }
            WorkTimer::PollTimeout(index) if !self.is_absent(index as usize) => {
                self.hear_alarm(index as usize, me, runtime)
            }
            WorkTimer::Done(session) => {
                if let Some(&index) = self.at_work.get(&session)
                    && !self.ends_with_its_server(me, runtime)
                    && let Activity::Working { listener, .. } = &mut self.threads[index].activity
                {
                    self.application.end_work(listener, me, runtime);
                    self.watch_work(index, me, runtime);
                }
            }
            _ => {}
        }
    }

    /// It sets no exception listener, so it learns of a failure only from its next call.
    fn hear(&mut self, me: &mut ClientState, runtime: &mut Runtime, notice: Notice) {
        match notice {
            Notice::Completed { ticket, result, .. } => {
                if let Some(index) = self.by_ticket.remove(&ticket).filter(|&index| !self.is_absent(index)) {
                    self.resume(index, result, me, runtime);
                }
            }
            Notice::ConnectionLost { error, .. } => {
                if self.ends_with_its_server(me, runtime) {
                    me.note(runtime, error);
                }
            }
            Notice::Message { .. } | Notice::ConsumerClosed { .. } | Notice::Reconnected { .. } => {}
        }
    }

    fn status(&self, me: &ClientState) -> ClientStatus {
        let waits = |it: &PollingThread| {
            matches!(it.activity, Activity::Absent | Activity::BackingOff { .. } | Activity::AwaitingConnection)
        };
        match me.status(!self.threads.iter().all(waits)) {
            ClientStatus::Failed => ClientStatus::Retrying,
            status => status,
        }
    }

    fn connection(&self) -> Option<ConnectionId> {
        self.shared.or_else(|| self.threads.iter().find_map(|it| it.resources.own)).map(|it| it.connection)
    }

    fn work_servers(&self) -> Vec<ServerId> {
        self.latest.and_then(|latest| latest.jvm).into_iter().collect()
    }

    fn is_working(&self) -> bool {
        !self.at_work.is_empty()
    }

    fn acknowledged_in_hand(&self) -> Vec<MessageId> {
        self.listeners().filter_map(Listener::acknowledged_in_hand).collect()
    }
}
