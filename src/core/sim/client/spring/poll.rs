//! What one polling thread holds, and what of it outlives a poll (SPR-7).

use super::calls::{JmsCall, Opened, close_session};
use crate::domain::catalog::client;
use crate::domain::spring::{AcknowledgeMode, CacheLevel, Polling};
use crate::engine::{ConsumerId, Engine, SessionId};
use crate::jms::JmsResult;
use crate::sim::client::consumer::request;
use crate::sim::client::state::ClientState;

#[derive(Clone, Default)]
pub(super) struct PollResources {
    /// Without a shared connection.
    pub own: Option<Opened>,
    /// With its connection.
    pub session: Option<(SessionId, Opened)>,
    pub consumer: Option<ConsumerId>,
}

impl PollResources {
    /// Opens what is missing for a poll.
    pub fn prepare(
        &mut self,
        settings: &Polling,
        shared: Option<Opened>,
        me: &mut ClientState,
        engine: &mut Engine,
    ) -> JmsResult<ConsumerId> {
        let (session, opened) = match self.session {
            Some(kept) => kept,
            None => {
                let opened = match shared {
                    Some(shared) => shared,
                    None => *self.own.insert(Opened::connect(me, engine)?),
                };
                if shared.is_none() && !settings.is_template {
                    opened.start(me, engine)?;
                }
                let (session, _) = *self.session.insert((opened.session(me, engine, settings.mode)?, opened));
                if settings.is_template {
                    opened.start(me, engine)?;
                }
                if let Some(delay_ms) = me.attributes.optional_number(&client::REDELIVERY_DELAY) {
                    engine.set_redelivery_delay(session, delay_ms)?;
                }
                (session, opened)
            }
        };
        if let Some(kept) = self.consumer {
            return Ok(kept);
        }
        me.note_call(JmsCall::CreateConsumer);
        Ok(*self.consumer.insert(engine.create_consumer(session, request(&me.attributes, opened.address)?)?))
    }

    /// For a template, which has closed what it received with: a session to reply or forward with.
    pub fn open_for_sending(&mut self, me: &mut ClientState, engine: &mut Engine) -> JmsResult<()> {
        let opened = *self.own.insert(Opened::connect(me, engine)?);
        self.session = Some((opened.session(me, engine, AcknowledgeMode::Auto)?, opened));
        Ok(())
    }

    /// Closes what that level does not keep.
    pub fn release(&mut self, kept: CacheLevel, me: &mut ClientState, engine: &mut Engine) {
        if let Some(consumer) = self.consumer.take_if(|_| kept < CacheLevel::Consumer) {
            me.note_call(JmsCall::CloseConsumer);
            engine.close_consumer(consumer);
        }
        if let Some((session, _)) = self.session.take_if(|_| kept < CacheLevel::Session) {
            close_session(me, engine, session);
        }
        self.own.take().into_iter().for_each(|own| own.close(me, engine));
    }
}
