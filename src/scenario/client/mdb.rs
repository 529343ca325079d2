//! Message-driven beans: the container keeps a pool of listeners on the right members (MDB-1 to MDB-8).

use super::listener::{Application, Listener};
use super::{Behaviour, ClientStatus, Common, Phase, World, consumer};
use crate::domain::catalog::client as attr;
use crate::domain::{Address, Attributes, Bound, MemberId, ServerId, Topology, jndi_key};
use crate::engine::{
    ConnectRequest, ConnectionId, ConsumerRequest, Context, Engine, Method, Notice, SessionId, SessionMode,
};
use crate::jms::{Exception, JmsResult};
use crate::scenario::agenda::Wake;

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
struct Post {
    server: ServerId,
    context: Context,
    address: Address,
    /// It listens on several members of a replicated topic, so it must skip their copies of each other (MDB-7).
    originals_only: bool,
}

#[derive(Clone)]
struct Pool {
    post: Post,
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

/// The pools that one running server should have now.
fn posts(engine: &Engine, me: &Common, server: ServerId, position: usize) -> JmsResult<Vec<Post>> {
    let (topology, name, attributes) = (engine.topology(), me.destination_name(), &me.attributes);
    let own = topology.servers[server].scope;
    let is_own = topology.scopes[own].jndi.contains_key(&jndi_key(name));
    let context = topology.scope_binding(name).filter(|_| !is_own).map_or(Context::Server(server), Context::Cluster);
    let post = |address, originals_only| Post { server, context, address, originals_only };
    let address = engine.lookup_destination(context, name)?;
    let Address::Distributed(id) = address else { return Ok(vec![post(address, false)]) };

    let destination = &topology.distributed[id];
    let host = |member: MemberId| engine.jms_server_view(topology.members[member].jms_server).host;
    let home = |member: MemberId| {
        topology.placements[topology.jms_servers[topology.members[member].jms_server].placement].preferred
    };
    let running =
        || destination.members.iter().map(|seat| seat.member).filter(|&member| engine.member_is_running(member));
    let local_only = is_own && attributes.is(&attr::DESTINATION_CONNECTION, "LocalOnly");
    let each = |local_only: bool| {
        let members = running().filter(|&member| !local_only || host(member) == server);
        members.map(|member| post(Address::Member(member), destination.replicated)).collect()
    };
    let one_local = || running().filter(|&member| host(member) == server).min_by_key(|&member| home(member) != server);
    let one =
        |member: Option<MemberId>| member.into_iter().map(|member| post(Address::Member(member), false)).collect();
    let durable = attributes.is(&attr::DURABILITY, "Durable");
    Ok(match mode(attributes) {
        _ if !destination.is_topic => each(local_only),
        Mode::PerApplication => each(local_only),
        Mode::Compatibility if !destination.replicated => {
            return Err(
                Exception::Jms.because("MDB-5", "Compatibility mode does not support a partitioned distributed topic.")
            );
        }
        Mode::Compatibility if is_own && durable => one(one_local()),
        Mode::Compatibility => vec![post(address, false)],
        Mode::PerServer if destination.replicated && local_only => one(one_local()),
        // A durable subscription must find its member again, so that choice ignores which are running.
        Mode::PerServer if destination.replicated && !is_own && durable => {
            one(destination.members.iter().cycle().nth(position).map(|seat| seat.member))
        }
        Mode::PerServer if destination.replicated && !is_own => vec![post(address, false)],
        Mode::PerServer => each(false),
    })
}

fn open_pool(engine: &mut Engine, me: &Common, post: Post) -> JmsResult<Pool> {
    let (attributes, context) = (&me.attributes, post.context);
    let (mode, is_topic) = (mode(attributes), engine.topology().is_topic(post.address));
    let factory = engine.lookup_factory(context, attributes.text(&attr::FACTORY).unwrap_or_default())?;
    let request = ConsumerRequest {
        method: if is_topic && attributes.is(&attr::DURABILITY, "Durable") {
            Method::DurableSubscriber
        } else {
            Method::Consumer
        },
        name: Some(
            me.name
                .chars()
                .map(|letter| if letter.is_alphanumeric() { letter } else { '_' })
                .take(128)
                .collect::<String>()
                .into(),
        ),
        selector: consumer::selector(attributes)?,
        originals_only: post.originals_only,
        ..ConsumerRequest::of(post.address)
    };
    let (colocated, forced_sharing) = (context == Context::Server(post.server), Some(mode != Mode::Compatibility));
    let connection =
        engine.connect(ConnectRequest { app: me.app, context, factory, colocated, user: None, forced_sharing })?;
    let set_up = |engine: &mut Engine| {
        if is_topic {
            // The client id decides who shares a subscription: the whole deployment, or one server (MDB-4).
            let server = engine.topology().servers[post.server].name.clone();
            engine.set_client_id(
                connection,
                &if mode == Mode::PerApplication { me.name.to_string() } else { format!("{}_{server}", me.name) },
            )?;
        }
        let threads =
            attributes.limit(&attr::MAX_THREADS).unwrap_or(DEFAULT_THREADS).min(attributes.amount(&attr::MAX_BEANS));
        let session_mode =
            if attributes.flag(&attr::CONTAINER_TRANSACTION) { SessionMode::Transacted } else { SessionMode::Client };
        let (mut request, mut listeners) = (request, Vec::new());
        // An exclusive subscription admits one consumer.
        for _ in 0..if is_topic && mode == Mode::Compatibility { 1 } else { threads } {
            let listener = Listener::open(engine, context, connection, session_mode, request.clone(), attributes)?;
            // The rest of the pool joins the first listener's member.
            request.address = engine.member_read_by(listener.session).map_or(request.address, Address::Member);
            listeners.push(listener);
        }
        engine.start_connection(connection)?;
        Ok(Pool { post, connection, listeners })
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
            match posts(engine, me, server, position) {
                Ok(posts) => wanted.extend(posts),
                Err(error) => errors.push(error),
            }
        }
        self.close_pools(engine, |engine, pool| {
            !wanted.contains(&pool.post) || engine.member_read_by(pool.listeners[0].session).is_none()
        });
        for post in wanted {
            if self.pools.iter().all(|pool| pool.post != post) {
                open_pool(engine, me, post).map_or_else(|error| errors.push(error), |pool| self.pools.push(pool));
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
    Some(topology.scopes[topology.scope_binding(name)?].jndi[&jndi_key(name)].first()?.object)
}
