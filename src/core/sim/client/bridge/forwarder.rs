//! A connected instance of a bridge: receive, send and acknowledge, in the order of its quality of service (BRG-2).
//!
//! An error from any method means that it has lost an end.

use std::rc::Rc;

use super::accounts::{Accounts, Placed};
use super::ends::Ends;
use super::view::Forwarding;
use crate::domain::{Bridge, BridgeQuality, ServerId};
use crate::engine::{Engine, Notice, Outcome, ProducerOption, Receipt, Reply, SendRequest, Ticket, Wait};
use crate::jms::{Content, Exception, JmsError, JmsResult, Message};
use crate::rule::Rule;
use crate::sim::agenda::WorkTimer;
use crate::sim::client::state::ClientState;
use crate::sim::runtime::Runtime;

/// What a forwarder works with.
pub(super) struct Surroundings<'a> {
    pub me: &'a mut ClientState,
    pub runtime: &'a mut Runtime,
    pub spec: &'a Bridge,
    pub accounts: &'a mut Accounts,
}

#[derive(Clone)]
enum Step {
    Idle,
    Receiving(Ticket),
    /// In a ring, until this time.
    Pausing(u64, Message),
    Sending(Ticket, Placed),
    /// The stores write until this time.
    Committing(u64),
}

#[derive(Clone)]
pub(super) struct Forwarder {
    pub ends: Ends,
    step: Step,
    /// Each message of the open transaction, with its copy.
    batch: Vec<(Placed, Placed)>,
    began_ms: u64,
    /// When its timer next looks at the open transaction.
    timeout_ms: Option<u64>,
    /// The transaction has been rolled back under the send that is under way (BRG-7).
    has_timed_out: bool,
    /// When it last forwarded, or connected.
    active_ms: u64,
    /// A loss that it has yet to act on.
    loss: Option<JmsError>,
    /// When it checks its source, and so finds that loss (BRG-9).
    check_ms: Option<u64>,
}

impl Forwarder {
    pub fn new(ends: Ends, around: &mut Surroundings) -> Self {
        let (step, batch, now_ms) = (Step::Idle, Vec::new(), around.runtime.engine.now_ms());
        let (began_ms, active_ms, timeout_ms, loss, check_ms) = (now_ms, now_ms, None, None, None);
        let forwarder =
            Self { ends, step, batch, began_ms, timeout_ms, has_timed_out: false, active_ms, loss, check_ms };
        if !forwarder.ends.is_async {
            forwarder.wake_at(around, now_ms);
        }
        forwarder
    }

    pub fn view(&self, host: ServerId) -> Forwarding {
        Forwarding {
            host,
            quality: self.ends.quality,
            is_async: self.ends.is_async,
            source: self.ends.member,
            batched: self.batch.len() as u64,
            is_sending: matches!(self.step, Step::Sending(..) | Step::Committing(_)),
            unnoticed: self.loss.clone().map(|error| (error, self.check_ms)),
        }
    }

    pub fn check_ms(&self) -> Option<u64> {
        self.check_ms
    }

    /// BRG-9.
    pub fn check_source(&self, now_ms: u64) -> JmsResult<()> {
        let is_due = self.check_ms.is_some_and(|at_ms| at_ms <= now_ms);
        self.loss.clone().filter(|_| is_due).map_or(Ok(()), Err)
    }

    pub fn close(self, engine: &mut Engine, accounts: &mut Accounts) {
        if let Step::Sending(ticket, taken) = self.step {
            accounts.abandoned.insert(ticket, (taken, self.ends.quality));
        }
        // A rollback, unlike a lost session, has the redelivery delay. It fails where there is no transaction.
        let _ = engine.xa_abandon(self.ends.source.session);
        self.ends.close(engine);
    }

    pub fn is_addressed_by(&self, notice: &Notice) -> bool {
        let Ends { source, target, consumer: own, .. } = self.ends;
        match *notice {
            Notice::Message { consumer, .. } | Notice::ConsumerClosed { consumer, .. } => consumer == own,
            Notice::Completed { ticket, .. } => {
                matches!(self.step, Step::Receiving(awaited) | Step::Sending(awaited, _) if awaited == ticket)
            }
            Notice::ConnectionLost { connection, .. } => [source.connection, target.connection].contains(&connection),
            Notice::Reconnected { .. } => false,
        }
    }

    pub fn hear(&mut self, around: &mut Surroundings, notice: Notice) -> JmsResult<()> {
        match notice {
            Notice::Message { message, .. } => self.take(around, message),
            Notice::Completed { result, .. } => match (std::mem::replace(&mut self.step, Step::Idle), result) {
                (Step::Sending(_, taken), Ok(Outcome::Sent(receipt))) => self.end_send(around, taken, Ok(receipt)),
                (Step::Sending(_, taken), Err(error)) => self.end_send(around, taken, Err(error)),
                (_, Ok(Outcome::Received(Some(message)))) => self.take(around, message),
                // It has heard why its consumer is gone.
                (_, Err(_)) => Ok(()),
                (_, Ok(_)) => self.receive(around),
            },
            Notice::ConnectionLost { connection, error, .. } => {
                self.note_loss(around, error, connection == self.ends.source.connection)
            }
            Notice::ConsumerClosed { error, .. } => self.note_loss(around, error, true),
            Notice::Reconnected { .. } => Ok(()),
        }
    }

    /// Nothing tells it of a cut link (BRG-9), and a send that is under way ends first.
    fn note_loss(&mut self, around: &Surroundings, error: JmsError, is_source: bool) -> JmsResult<()> {
        let is_silent = matches!(error.rule, Rule::BRG_1 | Rule::FGN_1) && around.spec.idle_ms > 0;
        if !is_silent && !matches!(self.step, Step::Sending(..)) {
            return Err(error);
        } else if is_silent && is_source {
            let (idle_ms, now_ms) = (around.spec.idle_ms, around.runtime.engine.now_ms());
            self.check_ms = Some(now_ms + idle_ms - (now_ms - self.active_ms) % idle_ms);
        }
        self.loss.get_or_insert(error);
        Ok(())
    }

    fn wake_at(&self, around: &mut Surroundings, at_ms: u64) {
        around.me.wake_at(around.runtime, at_ms, WorkTimer::Done(self.ends.source.session));
    }

    pub fn wake(&mut self, around: &mut Surroundings) -> JmsResult<()> {
        let now_ms = around.runtime.engine.now_ms();
        match &self.step {
            Step::Idle if !self.ends.is_async => self.receive(around),
            Step::Pausing(at_ms, message) if *at_ms == now_ms => self.send(around, &message.clone()),
            Step::Committing(at_ms) if *at_ms == now_ms => self.commit(around),
            Step::Idle | Step::Receiving(_) | Step::Pausing(..) | Step::Sending(..) | Step::Committing(_) => Ok(()),
        }
    }

    /// When a part batch commits (BRG-6).
    fn batch_end_ms(&self, spec: &Bridge) -> u64 {
        self.began_ms + spec.batch_interval_ms.unwrap_or(u64::MAX).min(spec.transaction_timeout_ms - 1)
    }

    fn receive(&mut self, around: &mut Surroundings) -> JmsResult<()> {
        let (now_ms, end_ms) = (around.runtime.engine.now_ms(), self.batch_end_ms(around.spec));
        let wait = if self.batch.is_empty() {
            Wait::Forever
        } else if now_ms < end_ms {
            Wait::Ms(end_ms - now_ms)
        } else {
            return self.begin_commit(around);
        };
        match around.runtime.engine.receive(self.ends.consumer, wait) {
            Ok(Reply::Blocked(ticket)) => self.step = Step::Receiving(ticket),
            Ok(Reply::Done(Some(message))) => return self.take(around, message),
            // It hears why its consumer is gone.
            Ok(Reply::Done(None)) | Err(_) => {}
        }
        Ok(())
    }

    fn take(&mut self, around: &mut Surroundings, message: Message) -> JmsResult<()> {
        let (consumed, now_ms) = (&mut around.me.facts.consumed, around.runtime.engine.now_ms());
        consumed.delivered += 1;
        consumed.redelivered += u64::from(message.delivery_count > 1);
        self.active_ms = now_ms;
        if self.batch.is_empty() {
            self.began_ms = now_ms;
        }
        if !around.accounts.is_in_ring {
            return self.send(around, &message);
        }
        self.step = Step::Pausing(now_ms + 1, message);
        self.wake_at(around, now_ms + 1);
        Ok(())
    }

    fn send(&mut self, around: &mut Surroundings, message: &Message) -> JmsResult<()> {
        let (engine, taken) = (&mut around.runtime.engine, (self.ends.member, message.id));
        self.step = Step::Idle;
        if self.ends.quality == BridgeQuality::AtMostOnce {
            if !engine.awaits_acknowledgement(self.ends.source.session) {
                return Err(self.loss_or_closed());
            }
            engine.acknowledge(self.ends.source.session).map_err(|error| self.loss.clone().unwrap_or(error))?;
            let [source, target] = self.ends.cross_links(engine);
            self.loss = self.loss.take().or(target.and(source).err());
        }
        around.runtime.bridged_copies += u64::from(!around.spec.preserves_headers || self.ends.is_target_plain);
        match self.copy_of(engine, around.spec, message).and_then(|request| engine.send(self.ends.producer, request)) {
            Ok(Reply::Done(receipt)) => self.end_send(around, taken, Ok(receipt)),
            Ok(Reply::Blocked(ticket)) => {
                self.step = Step::Sending(ticket, taken);
                self.watch_timeout(around);
                Ok(())
            }
            Err(error) => self.end_send(around, taken, Err(error)),
        }
    }

    /// BRG-12.
    fn copy_of(&self, engine: &mut Engine, spec: &Bridge, message: &Message) -> JmsResult<SendRequest> {
        let mut request = SendRequest {
            content: message.content.clone(),
            due_ms: Some(message.fell_due_ms()),
            ..SendRequest::default()
        };
        if message.content.reply_to.is_some() {
            request.content = Rc::new(Content { reply_to: None, ..Content::clone(&message.content) });
        }
        if spec.preserves_headers {
            let left_ms = message.expiration_ms.saturating_sub(engine.now_ms()).max((message.expiration_ms > 0).into());
            request.arguments = Some((message.delivery_mode, message.priority.into(), left_ms as i64));
        }
        if spec.preserves_headers && !self.ends.is_target_plain {
            request.forwarded = Some((message.id, message.timestamp_ms));
            let (producer, unit) = (self.ends.producer, &message.content.unit_of_order);
            engine.set_producer_option(producer, ProducerOption::RedeliveryLimit(message.redelivery_limit.into()))?;
            if engine.send_options(producer)?.unit_of_order != *unit {
                engine.set_producer_option(producer, ProducerOption::UnitOfOrder(unit.clone()))?;
            }
        }
        Ok(request)
    }

    fn end_send(&mut self, around: &mut Surroundings, taken: Placed, sent: JmsResult<Receipt>) -> JmsResult<()> {
        let Surroundings { me, runtime, accounts, spec } = around;
        let (quality, has_timed_out) = (self.ends.quality, std::mem::take(&mut self.has_timed_out));
        if quality == BridgeQuality::DuplicateOkay && sent.is_ok() {
            let [source, target] = self.ends.cross_links(&mut runtime.engine);
            self.loss = self.loss.take().or(target.and(source).err());
        }
        let receipt = match (sent, self.loss.take()) {
            (Ok(receipt), None) => receipt,
            (sent, loss) => {
                accounts.note_unconfirmed(me, runtime, (taken, quality), sent.as_ref().ok());
                me.facts.consumed.failed += u64::from(sent.is_err());
                return Err(loss.or(sent.err()).unwrap_or_else(|| self.loss_or_closed()));
            }
        };
        let copy = (receipt.member, receipt.message.id);
        match quality {
            BridgeQuality::ExactlyOnce if has_timed_out => runtime.engine.xa_abandon(self.ends.target.session)?,
            BridgeQuality::ExactlyOnce => {
                self.batch.push((taken, copy));
                if self.ends.is_async || self.batch.len() as u64 >= spec.batch_size {
                    return self.begin_commit(around);
                }
            }
            BridgeQuality::DuplicateOkay => {
                accounts.note_crossed(me, runtime, taken, copy);
                runtime.engine.acknowledge(self.ends.source.session)?;
            }
            BridgeQuality::AtMostOnce => accounts.note_crossed(me, runtime, taken, copy),
        }
        self.go_on(around);
        Ok(())
    }

    fn loss_or_closed(&self) -> JmsError {
        self.loss.clone().unwrap_or_else(|| Exception::Jms.because(Rule::BRG_8, "It has lost its source."))
    }

    /// One message a turn keeps each step of a run short.
    fn go_on(&mut self, around: &mut Surroundings) {
        self.step = Step::Idle;
        if self.ends.is_async {
            around.runtime.engine.end_listener(self.ends.source.session, false);
        } else {
            self.wake_at(around, around.runtime.engine.now_ms());
        }
    }

    fn begin_commit(&mut self, around: &mut Surroundings) -> JmsResult<()> {
        let engine = &mut around.runtime.engine;
        let [source, target] = self.ends.cross_links(engine);
        target.and(source)?;
        let until_ms = engine.now_ms()
            + engine.commit_ms(self.ends.source.session).max(engine.commit_ms(self.ends.target.session));
        if until_ms == engine.now_ms() {
            return self.commit(around);
        }
        self.step = Step::Committing(until_ms);
        self.wake_at(around, until_ms);
        Ok(())
    }

    fn commit(&mut self, around: &mut Surroundings) -> JmsResult<()> {
        self.loss.clone().map_or(Ok(()), Err)?;
        around.runtime.engine.xa_commit_together(&[self.ends.source.session, self.ends.target.session])?;
        for (taken, copy) in self.batch.drain(..) {
            around.accounts.note_crossed(around.me, around.runtime, taken, copy);
        }
        self.go_on(around);
        Ok(())
    }

    /// Only a send can keep a transaction open for that long.
    fn watch_timeout(&mut self, around: &mut Surroundings) {
        if self.ends.quality == BridgeQuality::ExactlyOnce && self.timeout_ms.is_none() {
            let at_ms = (self.began_ms + around.spec.transaction_timeout_ms).max(around.runtime.engine.now_ms());
            self.timeout_ms = Some(at_ms);
            around.me.wake_at(around.runtime, at_ms, WorkTimer::TransactionTimeout(self.ends.source.session));
        }
    }

    /// BRG-7.
    pub fn time_out(&mut self, around: &mut Surroundings) -> JmsResult<()> {
        self.timeout_ms = None;
        let engine = &mut around.runtime.engine;
        if !matches!(self.step, Step::Sending(..)) || self.has_timed_out || self.loss.is_some() {
            return Ok(());
        } else if engine.now_ms() < self.began_ms + around.spec.transaction_timeout_ms {
            self.watch_timeout(around);
            return Ok(());
        }
        self.batch.clear();
        self.has_timed_out = true;
        [self.ends.target, self.ends.source].iter().try_for_each(|end| engine.xa_abandon(end.session))?;
        let text = "Its transaction timed out while a send was under way, and was rolled back.";
        around.me.note(around.runtime, Exception::TransactionRolledBack.because(Rule::BRG_7, text));
        Ok(())
    }
}
