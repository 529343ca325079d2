//! Message-driven beans: the container keeps a pool of listeners on the right members (MDB-1 to MDB-9).

use std::collections::BTreeMap;
use std::rc::Rc;

use super::listener::{Application, Listener};
use super::{Behaviour, ClientStatus, Common, Phase, World, consumer};
use crate::domain::catalog::client as attr;
use crate::domain::{
    Address, Attributes, Bound, Distributed, Factory, MemberId, ResourceKey, ScopeId, ServerId, Topology, jndi_key,
};
use crate::engine::{
    ConnectRequest, ConnectionId, ConsumerRequest, Context, Engine, Method, Notice, SessionId, SessionMode,
};
use crate::jms::{Exception, JmsResult};
use crate::rule::Rule;
use crate::sim::agenda::Wake;

/// The default work manager's share for one pool (MDB-3).
const DEFAULT_THREADS: u64 = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mode {
    Compatibility,
    PerApplication,
    PerServer,
}

/// A pool that should exist.
#[derive(Clone, Copy, PartialEq, Eq)]
struct PoolTarget {
    server: ServerId,
    context: Context,
    address: Address,
    /// It listens on several members of a replicated topic, so it must skip their copies of each other (MDB-7).
    originals_only: bool,
}

#[derive(Clone)]
struct Pool {
    target: PoolTarget,
    connection: ConnectionId,
    listeners: Vec<Listener>,
}

#[derive(Clone)]
pub(super) struct Mdb {
    application: Application,
    pools: Vec<Pool>,
}

pub(super) fn mode(attributes: &Attributes) -> Mode {
    match attributes.text(&attr::DISTRIBUTION_MODE) {
        Some("One-Copy-Per-Application") => Mode::PerApplication,
        Some("One-Copy-Per-Server") => Mode::PerServer,
        _ => Mode::Compatibility,
    }
}

pub(super) fn servers(topology: &Topology, attributes: &Attributes) -> Vec<ServerId> {
    let targets = attributes.names(&attr::MDB_TARGETS);
    let is_target = |name: &str| targets.contains(&name);
    topology
        .servers
        .iter()
        .filter(|(_, server)| is_target(&server.name) || is_target(&topology.scopes[server.scope].name))
        .map(|(id, _)| id)
        .collect()
}

/// The scope in which a server's beans look their names up: its own, unless only another has the destination.
fn lookup_scope(topology: &Topology, attributes: &Attributes, server: ServerId) -> ScopeId {
    let (own, name) = (topology.servers[server].scope, attributes.text(&attr::DESTINATION).unwrap_or_default());
    let is_own = topology.scopes[own].jndi.contains_key(&jndi_key(name));
    if is_own { own } else { topology.scope_binding(name).unwrap_or(own) }
}

fn bound_in(topology: &Topology, scope: ScopeId, name: Option<&str>) -> Option<Bound> {
    Some(topology.scopes[scope].jndi.get(&jndi_key(name?))?.first()?.object)
}

/// The factory that a bean finds from a server, whether or not that is running.
pub(super) fn factory<'a>(topology: &'a Topology, attributes: &Attributes, server: ServerId) -> Option<&'a Factory> {
    match bound_in(topology, lookup_scope(topology, attributes, server), attributes.text(&attr::MDB_FACTORY))? {
        Bound::Factory(id) => Some(&topology.factories[id]),
        Bound::Destination(_) => None,
    }
}

/// MDB-9.
pub(super) fn check_xa(attributes: &Attributes, factory: &Factory) -> JmsResult<()> {
    if factory.settings.xa || !attributes.flag(&attr::CONTAINER_TRANSACTION) {
        return Ok(());
    }
    let text = format!(
        "It has a container transaction, but its factory {} does not have XA enabled, so it does not connect.",
        factory.name
    );
    Err(Exception::Jms.because(Rule::MDB_9, text))
}

/// The client id and the subscription name of a bean's topic pools on one server (EJB-6). The client id decides who
/// shares a subscription: the whole deployment, or one server (MDB-4).
pub(crate) fn subscription_id(
    topology: &Topology,
    bean: &str,
    attributes: &Attributes,
    server: ServerId,
) -> (Option<Rc<str>>, Rc<str>) {
    let of_factory = || factory(topology, attributes, server)?.settings.client_id.as_deref();
    let base = attributes.text(&attr::JMS_CLIENT_ID).or_else(of_factory).unwrap_or(bean);
    let server = &topology.servers[server].name;
    let client_id = match mode(attributes) {
        Mode::PerApplication => Some(base.into()),
        Mode::PerServer => Some(format!("{base}_{}_{server}", ResourceKey::domain().name).into()),
        Mode::Compatibility => is_durable(attributes).then(|| format!("{base}_{server}").into()),
    };
    (client_id, attributes.text(&attr::SUBSCRIPTION_NAME).map_or_else(|| usual_subscription_name(bean), Into::into))
}

/// Stored subscriptions once had the bean's name as their client id, with `_server` unless the deployment shared them.
pub(super) fn adopt_former_subscriptions(me: &Common, engine: &mut Engine) {
    let (topology, attributes) = (engine.topology(), &me.attributes);
    let change = |server: ServerId| {
        let former = match mode(attributes) {
            Mode::PerApplication => me.name.clone(),
            Mode::PerServer | Mode::Compatibility => format!("{}_{}", me.name, topology.servers[server].name).into(),
        };
        ((Some(former), usual_subscription_name(&me.name)), subscription_id(topology, &me.name, attributes, server))
    };
    if is_durable(attributes) {
        let changes: Vec<_> = servers(topology, attributes).into_iter().map(change).collect();
        engine.reidentify(me.app, &changes);
    }
}

/// A bean's subscriptions are named after it and its servers. `me` and `before` have the old names.
pub(super) fn rename_subscriptions(
    me: &Common,
    before: &Topology,
    name: &str,
    attributes: &Attributes,
    engine: &mut Engine,
) {
    let after = engine.topology();
    let change = |server| {
        (subscription_id(before, &me.name, &me.attributes, server), subscription_id(after, name, attributes, server))
    };
    let changes: Vec<_> = servers(after, attributes).into_iter().map(change).collect();
    engine.reidentify(me.app, &changes);
}

/// The bean's name, in the letters that SUB-11 allows.
fn usual_subscription_name(bean: &str) -> Rc<str> {
    let letters = bean.chars().map(|letter| if letter.is_alphanumeric() { letter } else { '_' });
    letters.take(128).collect::<String>().into()
}

fn is_durable(attributes: &Attributes) -> bool {
    attributes.is(&attr::DURABILITY, "Durable")
}

/// Where one server's pools go on a distributed destination.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Layout {
    EachLocalMember,
    EachMember,
    OneLocalMember,
    /// A durable subscription must find its member again, so this choice ignores which are running.
    OneFixedMember,
    /// One pool, placed as any consumer is.
    Balanced,
}

/// MDB-2, MDB-5 to MDB-7.
fn layout(destination: &Distributed, attributes: &Attributes, is_own: bool) -> JmsResult<Layout> {
    let local_only = is_own && attributes.is(&attr::DESTINATION_CONNECTION, "LocalOnly");
    let each = if local_only { Layout::EachLocalMember } else { Layout::EachMember };
    let (durable, replicated) = (is_durable(attributes), destination.replicated);
    Ok(match mode(attributes) {
        _ if !destination.is_topic => each,
        Mode::PerApplication => each,
        Mode::Compatibility if !replicated => {
            return Err(Exception::Jms
                .because(Rule::MDB_5, "Compatibility mode does not support a partitioned distributed topic."));
        }
        Mode::Compatibility if is_own && durable => Layout::OneLocalMember,
        Mode::Compatibility => Layout::Balanced,
        Mode::PerServer if replicated && local_only => Layout::OneLocalMember,
        Mode::PerServer if replicated && !is_own && durable => Layout::OneFixedMember,
        Mode::PerServer if replicated && !is_own => Layout::Balanced,
        Mode::PerServer => Layout::EachMember,
    })
}

/// MDB-3. An exclusive subscription admits one consumer.
fn pool_size(attributes: &Attributes, is_topic: bool) -> u64 {
    if is_topic && mode(attributes) == Mode::Compatibility {
        return 1;
    }
    attributes.limit(&attr::MAX_THREADS).unwrap_or(DEFAULT_THREADS).min(attributes.amount(&attr::MAX_BEANS))
}

/// The most pools and listeners that a bean can have open at once.
pub(super) fn most_pools_and_listeners(topology: &Topology, attributes: &Attributes) -> (u64, u64) {
    let mut servers_in = BTreeMap::<_, (ServerId, u64)>::new();
    for server in servers(topology, attributes) {
        servers_in.entry(topology.servers[server].scope).or_insert((server, 0)).1 += 1;
    }
    let (mut pools, mut listeners) = (0, 0);
    for (own, (first, servers)) in servers_in {
        let scope = lookup_scope(topology, attributes, first);
        let Some(Bound::Destination(address)) = bound_in(topology, scope, attributes.text(&attr::DESTINATION)) else {
            continue;
        };
        let members = topology.members_of(address).len() as u64;
        let here = match address {
            Address::Member(_) => servers,
            Address::Distributed(id) => match layout(&topology.distributed[id], attributes, scope == own) {
                Ok(Layout::EachLocalMember) => members,
                Ok(Layout::EachMember) => servers * members,
                Ok(Layout::OneLocalMember | Layout::OneFixedMember | Layout::Balanced) => servers,
                Err(_) => 0,
            },
        };
        pools += here;
        listeners += here * pool_size(attributes, topology.is_topic(address));
    }
    (pools, listeners)
}

/// The pools that one running server should have now.
fn pool_targets(engine: &Engine, me: &Common, server: ServerId, position: usize) -> JmsResult<Vec<PoolTarget>> {
    let topology = engine.topology();
    let scope = lookup_scope(topology, &me.attributes, server);
    let is_own = scope == topology.servers[server].scope;
    let context = if is_own { Context::Server(server) } else { Context::Cluster(scope) };
    let target = |address, originals_only| PoolTarget { server, context, address, originals_only };
    let address = engine.lookup_destination(context, me.destination_name())?;
    let Address::Distributed(id) = address else { return Ok(vec![target(address, false)]) };

    let destination = &topology.distributed[id];
    let is_local = |member: &MemberId| engine.jms_server_view(topology.members[*member].jms_server).host == server;
    let home = |member: MemberId| {
        topology.placements[topology.jms_servers[topology.members[member].jms_server].placement].preferred
    };
    let members = destination.members.iter().map(|it| it.member);
    let running = members.clone().filter(|&member| engine.member_is_running(member));
    let one_of_several = |member| target(Address::Member(member), destination.replicated);
    let one = |member: Option<MemberId>| Vec::from_iter(member.map(|member| target(Address::Member(member), false)));
    Ok(match layout(destination, &me.attributes, is_own)? {
        Layout::EachLocalMember => running.filter(is_local).map(one_of_several).collect(),
        Layout::EachMember => running.map(one_of_several).collect(),
        Layout::OneLocalMember => one(running.filter(is_local).min_by_key(|&member| home(member) != server)),
        Layout::OneFixedMember => one(members.cycle().nth(position)),
        Layout::Balanced => vec![target(address, false)],
    })
}

fn open_pool(engine: &mut Engine, me: &Common, target: PoolTarget) -> JmsResult<Pool> {
    let (attributes, context) = (&me.attributes, target.context);
    let (mode, is_topic) = (mode(attributes), engine.topology().is_topic(target.address));
    let factory = engine.lookup_factory(context, attributes.text(&attr::MDB_FACTORY).unwrap_or_default())?;
    check_xa(attributes, &engine.topology().factories[factory])?;
    let (client_id, name) = subscription_id(engine.topology(), &me.name, attributes, target.server);
    let request = ConsumerRequest {
        method: if is_topic && is_durable(attributes) { Method::DurableSubscriber } else { Method::Consumer },
        name: Some(name),
        selector: consumer::selector(attributes)?,
        originals_only: target.originals_only,
        ..ConsumerRequest::of(target.address)
    };
    let (colocated, forced_sharing) = (context == Context::Server(target.server), Some(mode != Mode::Compatibility));
    let connection =
        engine.connect(ConnectRequest { app: me.app, context, factory, colocated, user: None, forced_sharing })?;
    let set_up = |engine: &mut Engine| {
        if let Some(client_id) = client_id.filter(|_| is_topic) {
            engine.set_client_id(connection, &client_id)?;
        }
        let session_mode =
            if attributes.flag(&attr::CONTAINER_TRANSACTION) { SessionMode::Transacted } else { SessionMode::Client };
        let (mut request, mut listeners) = (request, Vec::new());
        for _ in 0..pool_size(attributes, is_topic) {
            let listener = Listener::open(engine, context, connection, session_mode, request.clone(), attributes)?;
            // The rest of the pool joins the first listener's member.
            request.address = engine.member_read_by(listener.session).map_or(request.address, Address::Member);
            listeners.push(listener);
        }
        engine.start_connection(connection)?;
        Ok(Pool { target, connection, listeners })
    };
    set_up(engine).inspect_err(|_| engine.abort_connection(connection))
}

impl Mdb {
    pub fn new(seed: u64, name: &str) -> Self {
        Self { application: Application::new(seed, name), pools: Vec::new() }
    }

    fn close_pools(&mut self, engine: &mut Engine, closes: impl Fn(&Engine, &Pool) -> bool) {
        for mut pool in self.pools.extract_if(.., |pool| closes(engine, pool)).collect::<Vec<_>>() {
            engine.abort_connection(pool.connection);
            pool.listeners.iter_mut().for_each(|listener| self.application.abandon(listener, engine));
        }
    }
}

fn find(pools: &mut [Pool], session: SessionId) -> Option<&mut Listener> {
    pools.iter_mut().flat_map(|pool| &mut pool.listeners).find(|listener| listener.session == session)
}

impl Behaviour for Mdb {
    fn configure(&mut self, me: &mut Common, world: &mut World) {
        self.application.configure(&me.attributes);
        self.pools
            .iter_mut()
            .flat_map(|pool| &mut pool.listeners)
            .for_each(|listener| self.application.shorten(listener, me, world));
    }

    /// Opens and closes pools until they match where things run (MDB-1).
    fn open(&mut self, me: &mut Common, world: &mut World) {
        let (mut wanted, mut errors) = (Vec::new(), Vec::new());
        let engine = &mut world.engine;
        for (position, server) in servers(engine.topology(), &me.attributes)
            .into_iter()
            .enumerate()
            .filter(|&(_, server)| engine.is_up(server))
        {
            match pool_targets(engine, me, server, position) {
                Ok(targets) => wanted.extend(targets),
                Err(error) => errors.push(error),
            }
        }
        self.close_pools(engine, |engine, pool| {
            !wanted.contains(&pool.target) || engine.member_read_by(pool.listeners[0].session).is_none()
        });
        for target in wanted {
            if self.pools.iter().all(|pool| pool.target != target) {
                open_pool(engine, me, target).map_or_else(|error| errors.push(error), |pool| self.pools.push(pool));
            }
        }
        (me.retry_ms, me.last_error) = (None, None);
        errors.dedup();
        errors.into_iter().for_each(|error| me.fail(world, error, false));
    }

    fn close(&mut self, _: &mut Common, world: &mut World, _orderly: bool) {
        self.close_pools(&mut world.engine, |_, _| true);
    }

    fn wake(&mut self, me: &mut Common, world: &mut World, wake: Wake) {
        if let Wake::WorkDone(session) | Wake::TransactionTimeout(session) = wake
            && let Some(listener) = find(&mut self.pools, session)
        {
            self.application.wake(listener, me, world, wake);
        }
    }

    fn hear(&mut self, me: &mut Common, world: &mut World, notice: Notice) {
        match notice {
            Notice::Message { session, message, .. } => {
                if let Some(listener) = find(&mut self.pools, session) {
                    self.application.on_message(listener, me, world, message);
                }
            }
            Notice::Completed { ticket, result, .. } => {
                if let Some(listener) =
                    self.pools.iter_mut().flat_map(|pool| &mut pool.listeners).find(|listener| listener.awaits(ticket))
                {
                    self.application.resume(listener, me, world, result.map(drop));
                }
            }
            // The container has already followed the move that caused these.
            Notice::ConnectionLost { .. } | Notice::ConsumerClosed { .. } | Notice::Reconnected { .. } => {}
        }
    }

    fn status(&self, me: &Common) -> ClientStatus {
        me.status(!self.pools.is_empty() || (me.facts.phase == Phase::Active && me.last_error.is_none()))
    }

    fn connection(&self) -> Option<ConnectionId> {
        self.pools.first().map(|pool| pool.connection)
    }
}

/// What a JNDI name stands for in the first scope that has it, whether or not that is running.
pub(super) fn bound_anywhere(topology: &Topology, name: &str) -> Option<Bound> {
    bound_in(topology, topology.scope_binding(name)?, Some(name))
}
