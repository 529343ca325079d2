//! One instance's connections to its source and its target, and the quality of service that they allow.

use std::rc::Rc;

use crate::domain::{Address, Bridge, BridgeEnd, BridgeQuality, FactoryId, MemberId, Provider, ServerId};
use crate::engine::{
    ConnectRequest, ConnectionId, ConsumerId, ConsumerRequest, Context, Engine, Method, ProducerId, SessionId,
    SessionMode,
};
use crate::jms::{Exception, JmsResult};
use crate::rule::Rule;
use crate::sim::client::consumer::selector;
use crate::sim::client::state::ClientState;

#[derive(Clone, Copy)]
pub(super) struct End {
    pub connection: ConnectionId,
    pub session: SessionId,
}

#[derive(Clone)]
pub(super) struct Ends {
    pub source: End,
    pub target: End,
    pub consumer: ConsumerId,
    pub producer: ProducerId,
    /// The one that its consumer stays with (BRG-15).
    pub member: MemberId,
    pub quality: BridgeQuality,
    /// What keeps it from the Exactly-once that it is set to (BRG-4).
    pub degraded_by: Option<String>,
    pub is_async: bool,
    pub is_target_plain: bool,
}

/// The client id and the name of an instance's durable subscription (BRG-11), in the letters that SUB-11 allows.
pub(super) fn subscription(instance: &Rc<str>) -> (Option<Rc<str>>, Rc<str>) {
    let letters = instance.chars().map(|letter| if letter.is_alphanumeric() || letter == '-' { letter } else { '_' });
    (Some(instance.clone()), letters.take(128).collect::<String>().into())
}

fn look_up(engine: &Engine, host: ServerId, end: &BridgeEnd) -> JmsResult<(FactoryId, Address)> {
    let context = end.lookup.far_end.map_or(Ok(Context::Server(host)), |far_end| engine.context_at(far_end))?;
    let factory = engine.lookup_factory(context, &end.lookup.factory_name)?;
    Ok((factory, engine.lookup_destination(context, &end.lookup.destination_name)?))
}

impl Ends {
    /// A failure leaves nothing open.
    pub fn connect(
        engine: &mut Engine,
        me: &ClientState,
        spec: &Bridge,
        site: (&Rc<str>, ServerId),
    ) -> JmsResult<Self> {
        let mut opened = Vec::new();
        let ends = Self::open(engine, me, spec, site, &mut opened);
        ends.inspect_err(|_| opened.into_iter().for_each(|connection| engine.abort_connection(connection)))
    }

    fn open(
        engine: &mut Engine,
        me: &ClientState,
        spec: &Bridge,
        (name, host): (&Rc<str>, ServerId),
        opened: &mut Vec<ConnectionId>,
    ) -> JmsResult<Self> {
        let (source_factory, from) = look_up(engine, host, &spec.source)?;
        let (target_factory, to) = look_up(engine, host, &spec.target)?;
        let (topology, both) =
            (engine.topology().clone(), [(&spec.source, source_factory), (&spec.target, target_factory)]);
        let bar =
            both.iter().find_map(|&(end, factory)| end.bar_to_exactly_once(topology.factories[factory].settings.xa));
        let degraded_by = bar.filter(|_| spec.quality == BridgeQuality::ExactlyOnce);
        let quality = match &degraded_by {
            Some(bar) if !spec.may_degrade => {
                let text = format!("It does not start: it cannot give Exactly-once, because {bar} (BEA-200025).");
                return Err(Exception::Jms.because(Rule::BRG_4, text).lasting());
            }
            Some(_) => BridgeQuality::DuplicateOkay,
            None => spec.quality,
        };
        let is_xa = quality == BridgeQuality::ExactlyOnce;
        for (end, factory) in both {
            let (app, context) = (me.app, Context::Server(host));
            let request = ConnectRequest {
                app,
                instance: 0,
                context,
                factory,
                colocated: true,
                user: None,
                forced_sharing: None,
            };
            opened.push(engine.connect_bridge(request, end.lookup.far_end)?);
        }
        let mut request = ConsumerRequest { selector: selector(&me.attributes)?, ..ConsumerRequest::of(from) };
        if topology.is_topic(from) && spec.is_durable {
            if engine.client_id(opened[0])?.is_none() {
                engine.set_client_id(opened[0], name)?;
            }
            (request.method, request.name) = (Method::DurableSubscriber, Some(subscription(name).1));
        }
        let mut end = |connection, mode| {
            let session = engine.create_session(connection, if is_xa { SessionMode::Xa } else { mode });
            session.map(|session| End { connection, session })
        };
        let (source, target) = (end(opened[0], SessionMode::Client)?, end(opened[1], SessionMode::Auto)?);
        let producer = engine.create_producer(target.session, Some(to))?;
        let consumer = engine.create_consumer(source.session, request)?;
        let member = engine.consumer_member(consumer).expect("it has just been attached");
        let is_plain = |address| topology.provider_of(address) == Some(Provider::Plain);
        // BRG-5.
        let is_async = spec.is_async && !(is_xa && is_plain(from));
        if is_async {
            engine.set_listener(consumer, true)?;
        }
        engine.start_connection(source.connection)?;
        let is_target_plain = is_plain(to);
        Ok(Self { source, target, consumer, producer, member, quality, degraded_by, is_async, is_target_plain })
    }

    pub fn close(&self, engine: &mut Engine) {
        [self.target, self.source].iter().for_each(|end| engine.abort_connection(end.connection));
    }

    /// The forward is at the point where a failure does the most harm, which a link may have been told to wait for.
    /// Gives each end's failure.
    pub fn cross_links(&self, engine: &mut Engine) -> [JmsResult<()>; 2] {
        let links = [self.source, self.target].map(|end| engine.connection_link(end.connection));
        links.map(|link| link.map_or(Ok(()), |link| engine.cross_link(link)))
    }
}
