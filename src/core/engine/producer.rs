//! Producers and their send options (MSG-3, PROD-11).

use std::rc::Rc;

use super::call::Call;
use super::flow::Throttle;
use super::send::Stamp;
use super::session::{checked_span, closed};
use super::{Caller, Engine, Layer, LogLine, ProducerId, Reply, SendLayers, SessionId};
use crate::domain::{Address, MemberId, Severity};
use crate::jms::{Content, DeliveryMode, Exception, JmsResult};
use crate::rule::Rule;

/// What the getters return. They start as the factory's defaults.
#[derive(Clone, Debug, PartialEq)]
pub struct SendOptions {
    pub delivery_mode: DeliveryMode,
    pub priority: u8,
    pub time_to_live_ms: u64,
    pub time_to_deliver_ms: u64,
    pub redelivery_limit: i32,
    pub send_timeout_ms: u64,
    pub unit_of_order: Option<Rc<str>>,
    pub compression_threshold: u64,
}

/// A call to a setter, with its argument as the application gave it.
#[derive(Clone, Debug, PartialEq)]
pub enum ProducerOption {
    DeliveryMode(DeliveryMode),
    Priority(i64),
    TimeToLive(i64),
    /// `setDeliveryDelay` too (PROD-4).
    TimeToDeliver(i64),
    RedeliveryLimit(i64),
    SendTimeout(i64),
    UnitOfOrder(Option<Rc<str>>),
    /// The form without an argument.
    GeneratedUnitOfOrder,
    CompressionThreshold(i64),
}

#[derive(Clone)]
pub(super) struct Producer {
    pub session: SessionId,
    pub anonymous: bool,
    /// Its destination or, if anonymous, the last one that it sent to.
    pub address: Option<Address>,
    /// With the member's epoch at the time.
    pub pinned: Option<(MemberId, u32)>,
    pub options: SendOptions,
    pub layers: SendLayers,
    pub throttles: Vec<Throttle>,
    pub stamp: Stamp,
    /// The last body that it compressed, and the size that came out.
    pub compressed: Option<(Rc<Content>, u32)>,
}

pub(super) fn checked_priority(priority: i64) -> JmsResult<u8> {
    let priority = u8::try_from(priority).ok().filter(|&priority| priority <= 9);
    priority.ok_or_else(|| Exception::Jms.because(Rule::MSG_3, "Priority runs from 0 to 9."))
}

impl Engine {
    /// Picks no member (LB-7). With no address the producer is anonymous.
    pub fn create_producer(&mut self, session_id: SessionId, address: Option<Address>) -> JmsResult<ProducerId> {
        let session = self.usable_session(session_id)?;
        address.map_or(Ok(()), |address| self.check_address(address))?;
        let connection = &self.connections[session.connection];
        let defaults = &connection.settings;
        let options = SendOptions {
            delivery_mode: defaults.delivery_mode,
            priority: defaults.priority,
            time_to_live_ms: defaults.time_to_live_ms,
            time_to_deliver_ms: defaults.time_to_deliver_ms,
            redelivery_limit: -1,
            send_timeout_ms: defaults.send_timeout_ms,
            unit_of_order: session.unit_of_order.clone(),
            compression_threshold: defaults.compression_threshold,
        };
        // LB-17.
        let (server, factory) = (connection.server, connection.factory);
        if let Some((property, per_jvm)) = connection.policy_override.clone()
            && self.servers[server].announced.insert(self.topology.factories.key(factory).clone())
        {
            let (name, value) = (self.topology.factories.key(factory), if per_jvm { "Per-JVM" } else { "Per-Member" });
            let text = format!(
                "The system property {property} overrides the producer load balancing policy of connection factory {name} with {value}."
            );
            self.log_line(LogLine {
                severity: Severity::Info,
                source: self.topology.servers[server].name.clone(),
                code: Some("BEA-040538"),
                text,
            });
        }
        Ok(self.producers.insert(Producer {
            session: session_id,
            anonymous: address.is_none(),
            address,
            pinned: None,
            options,
            layers: SendLayers::default(),
            throttles: Vec::new(),
            stamp: Stamp::default(),
            compressed: None,
        }))
    }

    pub fn send_options(&self, id: ProducerId) -> JmsResult<&SendOptions> {
        Ok(&self.producers.get(id).ok_or_else(|| closed("producer"))?.options)
    }

    pub fn set_producer_option(&mut self, id: ProducerId, option: ProducerOption) -> JmsResult<()> {
        let session = self.producers.get(id).ok_or_else(|| closed("producer"))?.session;
        let server = &self.topology.servers[self.connections[self.sessions[session].connection].server];
        if server.old_release && matches!(option, ProducerOption::UnitOfOrder(_) | ProducerOption::GeneratedUnitOfOrder)
        {
            let text = format!("{} is a release before 9.0, which has no unit-of-order.", server.name);
            return Err(Exception::UnsupportedOperation.because(Rule::UOO_1, text));
        }
        let generated = (option == ProducerOption::GeneratedUnitOfOrder).then(|| self.generate_unit_name());
        let Producer { options, layers, .. } = &mut self.producers[id];
        let layer = match option {
            ProducerOption::DeliveryMode(_) => Some(&mut layers.delivery_mode),
            ProducerOption::TimeToLive(_) => Some(&mut layers.time_to_live),
            ProducerOption::TimeToDeliver(_) => Some(&mut layers.time_to_deliver),
            ProducerOption::SendTimeout(_) => Some(&mut layers.send_timeout),
            ProducerOption::UnitOfOrder(_) | ProducerOption::GeneratedUnitOfOrder => Some(&mut layers.unit_of_order),
            ProducerOption::CompressionThreshold(_) => Some(&mut layers.compression),
            ProducerOption::Priority(_) | ProducerOption::RedeliveryLimit(_) => None,
        };
        match option {
            ProducerOption::DeliveryMode(mode) => options.delivery_mode = mode,
            ProducerOption::Priority(priority) => options.priority = checked_priority(priority)?,
            ProducerOption::TimeToLive(ms) => options.time_to_live_ms = checked_span("time-to-live", ms)?,
            ProducerOption::TimeToDeliver(ms) => options.time_to_deliver_ms = checked_span("time-to-deliver", ms)?,
            ProducerOption::SendTimeout(ms) => options.send_timeout_ms = checked_span("send timeout", ms)?,
            ProducerOption::RedeliveryLimit(limit) => {
                let limit = i32::try_from(limit).ok().filter(|&limit| limit >= -1);
                options.redelivery_limit = limit.ok_or_else(|| {
                    Exception::Jms.because(Rule::RED_3, "A redelivery limit is 0 or more, or -1 for none.")
                })?;
            }
            ProducerOption::UnitOfOrder(name) => options.unit_of_order = name.filter(|name| !name.is_empty()),
            ProducerOption::GeneratedUnitOfOrder => options.unit_of_order = generated,
            ProducerOption::CompressionThreshold(bytes) => {
                let negative =
                    |_| Exception::Jms.because(Rule::PROD_9, "The compression threshold cannot be negative.");
                options.compression_threshold = bytes.try_into().map_err(negative)?;
            }
        }
        if let Some(layer) = layer {
            *layer = Layer::Client;
        }
        Ok(())
    }

    pub fn close_producer(&mut self, id: ProducerId, caller: Caller) -> JmsResult<Reply<()>> {
        let Some(session) = self.producers.get(id).map(|producer| producer.session) else { return Ok(Reply::Done(())) };
        self.check_caller(Call::CloseProducer(id, session), caller)?;
        self.call_when_ready(self.sessions[session].app, Call::CloseProducer(id, session), 0)
    }

    /// The member that a producer is pinned to, unless that member has failed since.
    #[inline]
    pub(super) fn pin_of(&self, producer: &Producer) -> Option<MemberId> {
        producer.pinned.filter(|&(member, epoch)| self.members[member].epoch == epoch).map(|(member, _)| member)
    }
}
