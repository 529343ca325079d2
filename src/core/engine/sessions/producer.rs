//! Producers and their send options (MSG-3, PROD-11).

use std::rc::Rc;

use super::throttle::Throttles;
use super::{Sessions, checked_span, closed, generated_unit_name};
use crate::domain::{Address, MemberId};
use crate::engine::destinations::{ContentStamp, Destinations};
use crate::engine::env::Env;
use crate::engine::ids::{AppId, ProducerId, SessionId};
use crate::engine::journal::{Layer, SendLayers};
use crate::jms::{Content, DeliveryMode, Exception, JmsResult};
use crate::rule::Rule;
use crate::sort::OrderBy;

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
pub struct MessageProducer {
    pub(super) session: SessionId,
    anonymous: bool,
    address: Option<Address>,
    /// With how often the member had stopped at the time.
    pub(super) pinned: Option<(MemberId, u32)>,
    pub(super) options: SendOptions,
    layers: SendLayers,
    pub(super) throttles: Throttles,
    pub(super) stamp: ContentStamp,
    /// The last body that it compressed, and the size that came out.
    pub(super) compressed: Option<(Rc<Content>, u32)>,
}

impl MessageProducer {
    pub fn session(&self) -> SessionId {
        self.session
    }

    /// Its destination or, if anonymous, the last one that it sent to.
    pub fn address(&self) -> Option<Address> {
        self.address
    }

    pub fn options(&self) -> &SendOptions {
        &self.options
    }

    /// Who gave each value of a send, short of the destination.
    pub fn layers(&self, has_arguments: bool) -> SendLayers {
        match has_arguments {
            true => SendLayers { delivery_mode: Layer::Client, time_to_live: Layer::Client, ..self.layers },
            false => self.layers,
        }
    }

    pub fn is_throttled(&self) -> bool {
        !self.throttles.is_empty()
    }

    /// In messages a second (FLOW-2).
    pub fn flow_cap(&self) -> Option<f64> {
        self.throttles.lowest_per_second()
    }

    /// The member that it is pinned to, unless that member has failed since.
    pub fn pin(&self, members: &Destinations) -> Option<MemberId> {
        self.pinned.filter(|&(member, stops)| members[member].stops() == stops).map(|(member, _)| member)
    }

    /// The destination of this send. An anonymous producer that switches is balanced anew (LB-6).
    #[inline]
    pub fn aim(&mut self, to: Option<Address>) -> JmsResult<Address> {
        let address = match (self.anonymous, to, self.address) {
            (false, None, Some(address)) => address,
            (true, Some(address), _) => address,
            (true, None, _) => {
                return Err(Exception::InvalidDestination
                    .because(Rule::LB_6, "A producer without a destination needs one on each send."));
            }
            (false, ..) => {
                return Err(Exception::UnsupportedOperation
                    .because(Rule::LB_6, "A producer that was created for a destination cannot name one on a send."));
            }
        };
        if self.address != Some(address) {
            (self.address, self.pinned) = (Some(address), None);
        }
        Ok(address)
    }
}

pub(super) fn checked_priority(priority: i64) -> JmsResult<u8> {
    let priority = u8::try_from(priority).ok().filter(|&priority| priority <= 9);
    priority.ok_or_else(|| Exception::Jms.because(Rule::MSG_3, "Priority runs from 0 to 9."))
}

impl Sessions {
    pub fn create_producer(&mut self, session: SessionId, address: Option<Address>) -> ProducerId {
        let defaults = &self.connection_of(session).settings;
        let options = SendOptions {
            delivery_mode: defaults.delivery_mode,
            priority: defaults.priority,
            time_to_live_ms: defaults.time_to_live_ms,
            time_to_deliver_ms: defaults.time_to_deliver_ms,
            redelivery_limit: -1,
            send_timeout_ms: defaults.send_timeout_ms,
            unit_of_order: self.sessions[session].unit_of_order.clone(),
            compression_threshold: defaults.compression_threshold,
        };
        let id = self.producers.insert(MessageProducer {
            session,
            anonymous: address.is_none(),
            address,
            pinned: None,
            options,
            layers: SendLayers::default(),
            throttles: Throttles::default(),
            stamp: ContentStamp::default(),
            compressed: None,
        });
        let siblings = &mut self.sessions[session].producers;
        siblings.insert(siblings.partition_point(|&other| other < id), id);
        id
    }

    pub fn remove_producer(&mut self, id: ProducerId) {
        if let Some(producer) = self.producers.remove(id) {
            self.sessions[producer.session].producers.retain(|&other| other != id);
        }
    }

    pub fn open_producer(&self, id: ProducerId) -> JmsResult<&MessageProducer> {
        self.producers.get(id).ok_or_else(|| closed("producer"))
    }

    pub fn producers(&self) -> impl Iterator<Item = &MessageProducer> {
        self.producers.values()
    }

    pub fn producers_of(&self, app: AppId) -> impl Iterator<Item = &MessageProducer> {
        let mut ids: Vec<_> = self.sessions_of_app(app).flat_map(|session| &session.producers).copied().collect();
        ids.order_by(Ord::cmp);
        ids.into_iter().map(|id| &self.producers[id])
    }

    pub fn set_producer_option(&mut self, env: &mut Env, id: ProducerId, option: ProducerOption) -> JmsResult<()> {
        let server = &env.topology.servers[self.connection_of(self.open_producer(id)?.session).server];
        if server.old_release && matches!(option, ProducerOption::UnitOfOrder(_) | ProducerOption::GeneratedUnitOfOrder)
        {
            let (what, rule) = match server.provider {
                Some(_) => ("a plain JMS provider", Rule::FGN_7),
                None => ("a release before 9.0", Rule::UOO_1),
            };
            let text = format!("{} is {what}, which has no unit-of-order.", server.name);
            return Err(Exception::UnsupportedOperation.because(rule, text));
        }
        let generated = (option == ProducerOption::GeneratedUnitOfOrder).then(|| generated_unit_name(&mut env.clock));
        let MessageProducer { options, layers, .. } = &mut self.producers[id];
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
}
