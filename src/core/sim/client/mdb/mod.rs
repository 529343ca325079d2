//! Message-driven beans: the container keeps a pool of listeners on the right members (MDB-1 to MDB-9).

mod check;
mod placement;
mod subscription;
mod suspension;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use indexmap::IndexSet;

pub(crate) use self::placement::PoolLoad;
use self::placement::{DistributionMode, PoolTarget, ServerPools, distribution_mode, is_durable, pool_size};
use self::suspension::Suspensions;
pub use self::suspension::{SuspendedBy, Suspension};
use super::listener::{Application, Listener, Thrown};
use super::state::{ClientState, Phase};
use super::{Behaviour, ClientStatus, ClientType, consumer};
use crate::domain::catalog::client as attr;
use crate::domain::{Address, Attributes, Factory, Resource, ServerId, Severity, Topology};
use crate::engine::{
    ConnectRequest, ConnectionId, ConsumerRequest, Context, Engine, Method, Notice, ServerState, SessionId,
    SessionMode, Ticket,
};
use crate::jms::{Exception, JmsResult};
use crate::plural::seconds;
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
    is_suspended: bool,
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
    /// Those that could not reach the destination, and try again only at the polling interval (SUSP-5).
    polling: BTreeSet<ServerId>,
    suspensions: Suspensions,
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
    let factory =
        engine.lookup_factory_in(me.application(), context, attributes.text(&attr::MDB_FACTORY).unwrap_or_default())?;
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
        let session_mode = match attributes.flag(&attr::CONTAINER_TRANSACTION) {
            true => SessionMode::Transacted,
            false if attributes.is(&attr::MDB_ACKNOWLEDGE_MODE, "Dups-Ok") => SessionMode::DupsOk,
            false => SessionMode::Client,
        };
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
        let (pools, listeners, blocked, watchful, polling, suspensions) = Default::default();
        let application = Application::new(runtime.seed, me);
        Box::new(Self { application, pools, listeners, blocked, servers: None, watchful, polling, suspensions })
    }

    /// Opens and closes the pools of the chosen servers until they match where things run (MDB-1).
    fn adjust(&mut self, me: &mut ClientState, runtime: &mut Runtime, is_chosen: impl Fn(ServerId) -> bool) {
        let (engine, servers) = (&mut runtime.engine, self.servers.clone().unwrap_or_default());
        let (mut wanted, mut failures) = (IndexSet::<PoolTarget>::new(), Vec::new());
        let mut local = placement::LocalMembers::new(&is_chosen);
        self.watchful.clear();
        self.polling.retain(|&server| !is_chosen(server));
        let waits_to_poll = !self.polling.is_empty();
        let is_alive = |server| engine.server_state(server).is_alive();
        for (position, &server) in servers.iter().enumerate().filter(|&(_, &it)| is_chosen(it) && is_alive(it)) {
            match ServerPools::of(engine, &me.attributes, server, position, &mut local) {
                Ok(site) => {
                    wanted.extend(site.pools);
                    self.watchful.extend(site.watches_others.then_some(server));
                }
                Err(error) => failures.push((server, error)),
            }
        }
        self.polling.extend(failures.iter().map(|&(server, _)| server));
        wanted.retain(|it| {
            engine.server_state(it.server) != ServerState::Suspending
                || self.pools.iter().any(|pool| pool.target == *it && pool.is_listening(engine))
        });
        self.close_pools(me, runtime, |engine, pool| {
            is_chosen(pool.target.server) && !(wanted.contains(&pool.target) && pool.is_listening(engine))
        });
        let open: IndexSet<_> = self.pools.iter().map(|pool| pool.target).filter(|it| is_chosen(it.server)).collect();
        for &target in wanted.difference(&open) {
            match open_pool(&mut runtime.engine, me, target) {
                Ok((connection, listeners)) => {
                    let sessions = listeners.iter().map(|listener| listener.session).collect();
                    self.pools.push(ListenerPool { target, connection, sessions, is_suspended: false });
                    listeners.iter().for_each(|_| runtime.workloads.add_thread(me.app, runtime.engine.now_ms()));
                    self.listeners.extend(listeners.into_iter().map(|listener| (listener.session, listener)));
                }
                Err(error) => failures.push((target.server, error)),
            }
        }
        self.watchful.extend(failures.iter().map(|&(server, _)| server));
        if !waits_to_poll {
            (me.retry_ms, me.last_error) = (None, None);
        }
        if me.retry_ms.is_none() && failures.iter().any(|(_, error)| !error.is_lasting) {
            me.retry_in(runtime, me.attributes.amount(&attr::POLLING_INTERVAL) * 1000);
        }
        failures.dedup_by(|(_, error), (_, before)| error == before);
        failures.into_iter().for_each(|(_, error)| me.note(runtime, error));
        self.apply_suspensions(&mut runtime.engine, |pool| is_chosen(pool.target.server));
    }

    fn apply_suspensions(&mut self, engine: &mut Engine, is_chosen: impl Fn(&ListenerPool) -> bool) {
        for pool in self.pools.iter_mut().filter(|pool| is_chosen(pool)) {
            let is_suspended = self.suspensions.cause(engine, pool.connection, pool.target.server).is_some();
            if std::mem::replace(&mut pool.is_suspended, is_suspended) != is_suspended {
                engine.suspend_connection(pool.connection, is_suspended);
            }
        }
    }

    fn count_failure(&mut self, me: &mut ClientState, runtime: &mut Runtime, pool: ConnectionId, thrown: Thrown) {
        let Some(until_ms) = self.suspensions.note_failure(pool, thrown, &me.attributes, runtime.engine.now_ms())
        else {
            return;
        };
        me.facts.consumed.suspend_count += 1;
        me.wake_at(runtime, until_ms, WorkTimer::Resume(pool));
        let text = format!("A pool fails again and again, and is suspended until {}.", seconds(until_ms));
        runtime.engine.log(Severity::Warning, me.name.clone(), text);
        self.apply_suspensions(&mut runtime.engine, |it| it.connection == pool);
    }

    fn close_pools(
        &mut self,
        me: &ClientState,
        runtime: &mut Runtime,
        closes: impl Fn(&Engine, &ListenerPool) -> bool,
    ) {
        for pool in self.pools.extract_if(.., |pool| closes(&runtime.engine, pool)).collect::<Vec<_>>() {
            runtime.engine.abort_connection(pool.connection);
            self.suspensions.forget(pool.connection);
            for mut listener in pool.sessions.iter().filter_map(|session| self.listeners.remove(session)) {
                Application::abandon(&mut listener, me.app, runtime);
            }
        }
        self.blocked.retain(|_, session| self.listeners.contains_key(session));
    }

    /// Runs the bean's code in one listener's thread, if its pool is still open.
    fn run_in(
        &mut self,
        session: SessionId,
        me: &mut ClientState,
        runtime: &mut Runtime,
        code: impl FnOnce(&mut Application, &mut Listener, &mut ClientState, &mut Runtime),
    ) {
        let Some(listener) = self.listeners.get_mut(&session) else { return };
        code(&mut self.application, listener, me, runtime);
        self.blocked.extend(listener.awaited().map(|ticket| (ticket, session)));
        match (listener.outcome.take(), listener.connection) {
            (Some(Ok(())), pool) => self.suspensions.note_success(pool),
            (Some(Err(thrown)), pool) => self.count_failure(me, runtime, pool, thrown),
            (None, _) => {}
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
        subscription::take_back(me, runtime);
        self.adjust(me, runtime, |_| true);
    }

    fn follow_moves(&mut self, me: &mut ClientState, runtime: &mut Runtime, moved: &Moved) {
        let (Moved::Servers(moved), Some(_)) = (moved, &self.servers) else { return self.open(me, runtime) };
        // A JMS server may have stopped and be back already.
        let deaf = self.pools.iter().filter(|pool| !pool.is_listening(&runtime.engine)).map(|pool| pool.target.server);
        let chosen: BTreeSet<_> = moved.union(&self.watchful).copied().chain(deaf).collect();
        // What moves on its own server it sees at once.
        let waits: BTreeSet<_> = self.polling.difference(moved).copied().collect();
        self.adjust(me, runtime, |server| chosen.contains(&server) && !waits.contains(&server));
    }

    fn suspend(&mut self, me: &mut ClientState, runtime: &mut Runtime, is_suspended: bool) {
        if !is_suspended {
            self.suspensions = Suspensions::default();
        } else if self.suspensions.suspend_by_hand(&runtime.engine, self.servers.as_deref().unwrap_or_default()) {
            me.facts.consumed.suspend_count += 1;
        }
        let text = if is_suspended { "The bean is suspended by hand." } else { "The bean is resumed." };
        runtime.engine.log(Severity::Info, me.name.clone(), text.to_owned());
        self.apply_suspensions(&mut runtime.engine, |_| true);
    }

    fn suspension(&self, engine: &Engine) -> Option<Suspension> {
        let suspended = self.pools.iter().filter(|pool| pool.is_suspended);
        let causes: Vec<_> =
            suspended.filter_map(|it| self.suspensions.cause(engine, it.connection, it.target.server)).collect();
        (!causes.is_empty()).then_some(Suspension { causes, pools: self.pools.len() })
    }

    fn follow_renames(&self, me: &ClientState, renamed: &Resource, before: &Topology, engine: &mut Engine) {
        subscription::rename(me, renamed, before, engine);
    }

    fn leave_subscriptions(&self, me: &ClientState, runtime: &mut Runtime, former: &Attributes, stays: bool) {
        subscription::leave(me, runtime, former, stays);
    }

    fn close(&mut self, me: &mut ClientState, runtime: &mut Runtime, _orderly: bool) {
        self.close_pools(me, runtime, |_, _| true);
        (self.servers, self.suspensions) = (None, Suspensions::default());
    }

    fn work(&mut self, me: &mut ClientState, runtime: &mut Runtime, timer: WorkTimer) {
        match timer {
            WorkTimer::Done(session) => self.run_in(session, me, runtime, Application::end_work),
            WorkTimer::TransactionTimeout(session) => self.run_in(session, me, runtime, Application::time_out),
            WorkTimer::Resume(pool) if self.suspensions.end_if_due(pool, runtime.engine.now_ms()) => {
                self.apply_suspensions(&mut runtime.engine, |it| it.connection == pool);
            }
            WorkTimer::Resume(_)
            | WorkTimer::Receive
            | WorkTimer::Poll(_)
            | WorkTimer::PollTimeout(_)
            | WorkTimer::Send => {}
        }
    }

    fn hear(&mut self, me: &mut ClientState, runtime: &mut Runtime, notice: Notice) {
        match notice {
            Notice::Message { session, message, .. } => {
                self.run_in(session, me, runtime, |code, listener, me, runtime| {
                    code.on_message(listener, me, runtime, message)
                })
            }
            Notice::Completed { ticket, result, .. } => {
                if let Some(session) = self.blocked.remove(&ticket) {
                    self.run_in(session, me, runtime, |code, listener, me, runtime| {
                        code.resume(listener, me, runtime, result.map(drop))
                    });
                }
            }
            // The container has already followed the move that caused these.
            Notice::ConnectionLost { .. } | Notice::ConsumerClosed { .. } | Notice::Reconnected { .. } => {}
        }
    }

    fn status(&self, me: &ClientState) -> ClientStatus {
        if !self.pools.is_empty() && self.pools.iter().all(|pool| pool.is_suspended) {
            return ClientStatus::Suspended;
        }
        me.status(!self.pools.is_empty() || (me.facts.phase == Phase::Active && me.last_error.is_none()))
    }

    fn work_servers(&self) -> Vec<ServerId> {
        self.pools.iter().map(|pool| pool.target.server).collect()
    }

    fn connection(&self) -> Option<ConnectionId> {
        self.pools.first().map(|pool| pool.connection)
    }
}
