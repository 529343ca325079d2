//! Message-driven beans: the container keeps a pool of listeners on the right members (MDB-1 to MDB-9).

mod check;
mod placement;
mod subscription;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use indexmap::IndexSet;

pub(crate) use self::placement::PoolLoad;
use self::placement::{DistributionMode, PoolTarget, ServerPools, distribution_mode, is_durable, pool_size};
use super::listener::{Application, Listener};
use super::state::{ClientState, Phase};
use super::{Behaviour, ClientStatus, ClientType, consumer};
use crate::domain::catalog::client as attr;
use crate::domain::{Address, Attributes, Factory, Resource, ServerId, Topology};
use crate::engine::{
    ConnectRequest, ConnectionId, ConsumerRequest, Context, Engine, Method, Notice, SessionId, SessionMode, Ticket,
};
use crate::jms::{Exception, JmsResult};
use crate::rule::Rule;
use crate::sim::agenda::WorkTimer;
use crate::sim::moves::Moved;
use crate::sim::runtime::Runtime;

pub(super) const TYPE: ClientType =
    ClientType { factory: &attr::MDB_FACTORY, runs_in_servers: true, new: Mdb::boxed, check: check::check };

#[derive(Clone)]
struct ListenerPool {
    target: PoolTarget,
    connection: ConnectionId,
    sessions: Rc<[SessionId]>,
}

#[derive(Clone)]
struct Mdb {
    application: Application,
    /// In the order of their opening.
    pools: Vec<ListenerPool>,
    listeners: BTreeMap<SessionId, Listener>,
    /// The listeners that are blocked in a call.
    blocked: BTreeMap<Ticket, SessionId>,
    /// Those that it is deployed to. None while it is closed.
    servers: Option<Rc<[ServerId]>>,
    /// Those of them where any move may call for a pool: one has failed to open, or they listen to other servers.
    watchful: BTreeSet<ServerId>,
}

/// MDB-9.
fn check_xa(attributes: &Attributes, factory: &Factory) -> JmsResult<()> {
    if factory.settings.xa || !attributes.flag(&attr::CONTAINER_TRANSACTION) {
        return Ok(());
    }
    let text = format!(
        "It has a container transaction, but its factory {} does not have XA enabled, so it does not connect.",
        factory.name
    );
    Err(Exception::Jms.because(Rule::MDB_9, text))
}

fn open_pool(engine: &mut Engine, me: &ClientState, target: PoolTarget) -> JmsResult<(ConnectionId, Vec<Listener>)> {
    let (attributes, context) = (&me.attributes, target.context);
    let (mode, is_topic) = (distribution_mode(attributes), engine.topology().is_topic(target.address));
    let factory = engine.lookup_factory(context, attributes.text(&attr::MDB_FACTORY).unwrap_or_default())?;
    check_xa(attributes, &engine.topology().factories[factory])?;
    let (client_id, name) = subscription::id(engine.topology(), &me.name, attributes, target.server);
    let request = ConsumerRequest {
        method: if is_topic && is_durable(attributes) { Method::DurableSubscriber } else { Method::Consumer },
        name: Some(name),
        selector: consumer::selector(attributes)?,
        originals_only: target.originals_only,
        ..ConsumerRequest::of(target.address)
    };
    let (colocated, forced_sharing) =
        (context == Context::Server(target.server), Some(mode != DistributionMode::Compatibility));
    let connection = engine.connect(ConnectRequest {
        app: me.app,
        instance: 0,
        context,
        factory,
        colocated,
        user: None,
        forced_sharing,
    })?;
    let set_up = |engine: &mut Engine| {
        if let Some(client_id) = client_id.filter(|_| is_topic) {
            engine.set_client_id(connection, &client_id)?;
        }
        let session_mode =
            if attributes.flag(&attr::CONTAINER_TRANSACTION) { SessionMode::Transacted } else { SessionMode::Client };
        let (mut request, mut listeners) = (request, Vec::new());
        for _ in 0..pool_size(attributes, is_topic) {
            let mut listener = Listener::open(engine, context, connection, session_mode, request.clone(), attributes)?;
            listener.jvm = Some(target.server);
            // The rest of the pool joins the first listener's member.
            request.address = engine.member_read_by(listener.session).map_or(request.address, Address::Member);
            listeners.push(listener);
        }
        engine.start_connection(connection)?;
        Ok((connection, listeners))
    };
    set_up(engine).inspect_err(|_| engine.abort_connection(connection))
}

impl ListenerPool {
    fn is_listening(&self, engine: &Engine) -> bool {
        engine.member_read_by(self.sessions[0]).is_some()
    }
}

impl Mdb {
    fn boxed(me: &ClientState, runtime: &mut Runtime) -> Box<dyn Behaviour> {
        if me.facts.has_former_client_ids {
            subscription::adopt_former(me, &mut runtime.engine);
        }
        let (pools, listeners, blocked, watchful) = Default::default();
        let application = Application::new(runtime.seed, me);
        Box::new(Self { application, pools, listeners, blocked, servers: None, watchful })
    }

    /// Opens and closes the pools of the chosen servers until they match where things run (MDB-1).
    fn adjust(&mut self, me: &mut ClientState, runtime: &mut Runtime, is_chosen: impl Fn(ServerId) -> bool) {
        let (engine, servers) = (&mut runtime.engine, self.servers.clone().unwrap_or_default());
        let (mut wanted, mut failures) = (IndexSet::<PoolTarget>::new(), Vec::new());
        let mut local = placement::LocalMembers::new(&is_chosen);
        self.watchful.clear();
        for (position, &server) in servers.iter().enumerate().filter(|&(_, &it)| is_chosen(it) && engine.is_up(it)) {
            match ServerPools::of(engine, &me.attributes, server, position, &mut local) {
                Ok(site) => {
                    wanted.extend(site.pools);
                    self.watchful.extend(site.watches_others.then_some(server));
                }
                Err(error) => failures.push((server, error)),
            }
        }
        self.close_pools(me, runtime, |engine, pool| {
            is_chosen(pool.target.server) && !(wanted.contains(&pool.target) && pool.is_listening(engine))
        });
        let open: IndexSet<_> = self.pools.iter().map(|pool| pool.target).filter(|it| is_chosen(it.server)).collect();
        for &target in wanted.difference(&open) {
            match open_pool(&mut runtime.engine, me, target) {
                Ok((connection, listeners)) => {
                    let sessions = listeners.iter().map(|listener| listener.session).collect();
                    self.pools.push(ListenerPool { target, connection, sessions });
                    listeners.iter().for_each(|_| runtime.workloads.add_thread(me.app, runtime.engine.now_ms()));
                    self.listeners.extend(listeners.into_iter().map(|listener| (listener.session, listener)));
                }
                Err(error) => failures.push((target.server, error)),
            }
        }
        self.watchful.extend(failures.iter().map(|&(server, _)| server));
        (me.retry_ms, me.last_error) = (None, None);
        failures.dedup_by(|(_, error), (_, before)| error == before);
        failures.into_iter().for_each(|(_, error)| me.fail(runtime, error));
    }

    fn close_pools(
        &mut self,
        me: &ClientState,
        runtime: &mut Runtime,
        closes: impl Fn(&Engine, &ListenerPool) -> bool,
    ) {
        for pool in self.pools.extract_if(.., |pool| closes(&runtime.engine, pool)).collect::<Vec<_>>() {
            runtime.engine.abort_connection(pool.connection);
            for mut listener in pool.sessions.iter().filter_map(|session| self.listeners.remove(session)) {
                Application::abandon(&mut listener, me.app, runtime);
            }
        }
        self.blocked.retain(|_, session| self.listeners.contains_key(session));
    }

    /// Runs the bean's code in one listener's thread, if its pool is still open.
    fn run_in(&mut self, session: SessionId, code: impl FnOnce(&mut Application, &mut Listener)) {
        if let Some(listener) = self.listeners.get_mut(&session) {
            code(&mut self.application, listener);
            self.blocked.extend(listener.awaited().map(|ticket| (ticket, session)));
        }
    }
}

impl Behaviour for Mdb {
    fn configure(&mut self, me: &mut ClientState, runtime: &mut Runtime) {
        self.application.configure(&me.attributes);
        for session in self.pools.iter().flat_map(|pool| pool.sessions.iter()) {
            self.listeners.get_mut(session).into_iter().for_each(|it| self.application.shorten(it, me, runtime));
        }
    }

    fn open(&mut self, me: &mut ClientState, runtime: &mut Runtime) {
        self.servers = Some(placement::servers(runtime.engine.topology(), &me.attributes).into());
        self.adjust(me, runtime, |_| true);
    }

    fn follow_moves(&mut self, me: &mut ClientState, runtime: &mut Runtime, moved: &Moved) {
        let (Moved::Servers(moved), Some(_)) = (moved, &self.servers) else { return self.open(me, runtime) };
        // A JMS server may have stopped and be back already.
        let deaf = self.pools.iter().filter(|pool| !pool.is_listening(&runtime.engine)).map(|pool| pool.target.server);
        let chosen: BTreeSet<_> = moved.union(&self.watchful).copied().chain(deaf).collect();
        self.adjust(me, runtime, |server| chosen.contains(&server));
    }

    fn follow_renames(&self, me: &ClientState, renamed: &Resource, before: &Topology, engine: &mut Engine) {
        subscription::rename(me, renamed, before, engine);
    }

    fn close(&mut self, me: &mut ClientState, runtime: &mut Runtime, _orderly: bool) {
        self.close_pools(me, runtime, |_, _| true);
        self.servers = None;
    }

    fn work(&mut self, me: &mut ClientState, runtime: &mut Runtime, timer: WorkTimer) {
        match timer {
            WorkTimer::Done(session) => self.run_in(session, |code, listener| code.end_work(listener, me, runtime)),
            WorkTimer::TransactionTimeout(session) => {
                self.run_in(session, |code, listener| code.time_out(listener, me, runtime))
            }
            WorkTimer::Receive | WorkTimer::Send => {}
        }
    }

    fn hear(&mut self, me: &mut ClientState, runtime: &mut Runtime, notice: Notice) {
        match notice {
            Notice::Message { session, message, .. } => {
                self.run_in(session, |code, listener| code.on_message(listener, me, runtime, message))
            }
            Notice::Completed { ticket, result, .. } => {
                if let Some(session) = self.blocked.remove(&ticket) {
                    self.run_in(session, |code, listener| code.resume(listener, me, runtime, result.map(drop)));
                }
            }
            // The container has already followed the move that caused these.
            Notice::ConnectionLost { .. } | Notice::ConsumerClosed { .. } | Notice::Reconnected { .. } => {}
        }
    }

    fn status(&self, me: &ClientState) -> ClientStatus {
        me.status(!self.pools.is_empty() || (me.facts.phase == Phase::Active && me.last_error.is_none()))
    }

    fn work_servers(&self) -> Vec<ServerId> {
        self.pools.iter().map(|pool| pool.target.server).collect()
    }

    fn connection(&self) -> Option<ConnectionId> {
        self.pools.first().map(|pool| pool.connection)
    }
}
