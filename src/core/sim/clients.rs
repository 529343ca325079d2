//! All applications of a run, simulated and hands-on, by the `AppId` that the engine knows them by.

use std::rc::Rc;

use indexmap::{IndexMap, IndexSet};

use super::client::{Client, ClientFacts, ClientView};
use super::hands_on::{CallError, HandsOn, MAX_CLIENTS, check_names};
use super::moves::Moves;
use super::runtime::Runtime;
use crate::domain::{Attributes, ClientKind, Model, Resource, ResourceKey, Topology};
use crate::engine::{AppId, Engine, Notice};

#[derive(Clone)]
enum App {
    Simulated(Client),
    HandsOn(Rc<HandsOn>),
}

#[derive(Clone, Default)]
pub(super) struct Clients {
    /// Numbers are not reused, so one that an edit removed stays, stopped.
    apps: Vec<App>,
    /// The simulated ones that the deployed model has.
    present: IndexMap<ResourceKey, AppId>,
    /// Those that the servers run, and that therefore follow their moves.
    in_servers: Vec<AppId>,
    hands_on: Vec<AppId>,
    moves: Moves,
    /// How many calls a person has made as hands-on clients.
    calls_by_hand: u64,
}

impl App {
    fn simulated(&self) -> Option<&Client> {
        if let Self::Simulated(client) = self { Some(client) } else { None }
    }

    fn simulated_mut(&mut self) -> Option<&mut Client> {
        if let Self::Simulated(client) = self { Some(client) } else { None }
    }

    fn hands_on(&self) -> Option<&Rc<HandsOn>> {
        if let Self::HandsOn(client) = self { Some(client) } else { None }
    }

    fn hands_on_mut(&mut self) -> Option<&mut HandsOn> {
        if let Self::HandsOn(client) = self { Some(Rc::make_mut(client)) } else { None }
    }

    fn name(&self) -> &Rc<str> {
        match self {
            Self::Simulated(client) => client.name(),
            Self::HandsOn(client) => &client.name,
        }
    }

    fn failed_sends(&self) -> u64 {
        match self {
            Self::Simulated(client) => client.failed_sends(),
            Self::HandsOn(client) => client.failed_sends(),
        }
    }
}

impl Clients {
    /// With those that were removed.
    pub fn count(&self) -> usize {
        self.apps.len()
    }

    /// Likewise.
    pub fn instance_count(&self) -> usize {
        self.apps.iter().map(|app| app.simulated().map_or(1, Client::instance_count)).sum()
    }

    pub fn name(&self, app: AppId) -> Option<&Rc<str>> {
        self.apps.get(app.0 as usize).map(App::name)
    }

    /// None for a hands-on client, and for one that an edit removed.
    pub fn get(&self, app: AppId) -> Option<&Client> {
        self.apps.get(app.0 as usize)?.simulated().filter(|client| client.is_present())
    }

    /// Those that the deployed model has, in the order of their numbers.
    pub fn simulated(&self) -> impl Iterator<Item = &Client> {
        self.apps.iter().filter_map(App::simulated).filter(|client| client.is_present())
    }

    fn simulated_mut(&mut self) -> impl Iterator<Item = &mut Client> {
        self.apps.iter_mut().filter_map(App::simulated_mut).filter(|client| client.is_present())
    }

    /// With those that were removed.
    pub fn in_servers(&self) -> &[AppId] {
        &self.in_servers
    }

    /// In the order of their first calls.
    pub fn hands_on(&self) -> impl Iterator<Item = &Rc<HandsOn>> {
        self.hands_on.iter().filter_map(|app| self.apps[app.0 as usize].hands_on())
    }

    pub fn views(&self, engine: &Engine, only_open: bool) -> Vec<ClientView> {
        let simulated = self.simulated().map(|client| client.view(engine));
        simulated.chain(self.hands_on().flat_map(|client| client.views(engine, only_open))).collect()
    }

    /// By name, for all that there ever were.
    pub fn failed_sends(&self) -> impl Iterator<Item = (&Rc<str>, u64)> {
        self.apps.iter().map(|app| (app.name(), app.failed_sends()))
    }

    /// Panics for a hands-on client, which has no schedule and no resource.
    pub fn numbered(&mut self, app: AppId) -> &mut Client {
        self.apps[app.0 as usize].simulated_mut().expect("the number is a simulated client's")
    }

    pub fn named(&mut self, key: &ResourceKey) -> Option<&mut Client> {
        self.present.get(key).copied().map(|app| self.numbered(app))
    }

    #[inline(always)]
    pub fn hear(&mut self, notice: Notice, runtime: &mut Runtime) {
        let (app, instance) = notice.addressee();
        match &mut self.apps[app.0 as usize] {
            App::Simulated(client) => client.hear(instance, runtime, notice),
            App::HandsOn(client) => Rc::make_mut(client).hear(runtime, notice),
        }
    }

    /// Lets the clients that the servers run follow whatever has started, stopped or moved since the last time.
    pub fn follow_moves(&mut self, runtime: &mut Runtime) {
        if let Some(moved) = self.moves.take(&runtime.engine) {
            self.in_servers.clone().into_iter().for_each(|app| self.numbered(app).follow(runtime, &moved));
        }
    }

    /// Any edit may be what a client in a server lacked, so those that have failed try again.
    pub fn retry_in_servers(&mut self) {
        if self.in_servers.iter().any(|&app| self.get(app).is_some_and(Client::has_error)) {
            self.moves.look_again();
        }
    }

    /// Stops those whose application `next` undeploys, while its destinations still run.
    pub fn undeploy(&mut self, next: &Topology, runtime: &mut Runtime) {
        self.simulated_mut().filter(|client| client.is_undeployed_in(next)).for_each(|client| client.undeploy(runtime));
    }

    /// Stops, revises and adds clients until they are the model's. `facts_of` gives what a new one goes on from.
    pub fn deploy<'a>(
        &mut self,
        model: &Model,
        facts_of: impl Fn(&ResourceKey) -> Option<&'a ClientFacts>,
        runtime: &mut Runtime,
    ) {
        let resources = || model.iter().filter_map(|resource| Some((resource.key.kind.client()?, resource)));
        let wanted: IndexSet<_> = resources().map(|(kind, it)| (kind, model.identity(&it.key))).collect();
        let mut kept = IndexMap::new();
        for client in self.simulated_mut() {
            if wanted.contains(client.identity()) {
                kept.insert(client.identity().clone(), client.app());
            } else {
                client.remove(runtime);
            }
        }
        self.present.clear();
        for (kind, resource) in resources() {
            if let Some(&app) = kept.get(&(kind, model.identity(&resource.key))) {
                self.numbered(app).revise(resource, runtime);
                self.present.insert(resource.key.clone(), app);
            } else {
                self.add(kind, resource, model, facts_of(&resource.key).cloned().unwrap_or_default(), runtime);
            }
        }
        self.moves.forget();
    }

    /// The same, for a model that differs from the last only in this client.
    pub fn deploy_one(&mut self, key: &ResourceKey, model: &Model, runtime: &mut Runtime) {
        match (self.named(key), key.kind.client().zip(model.get(key))) {
            (Some(client), Some((_, resource))) => client.revise(resource, runtime),
            (Some(client), None) => {
                client.remove(runtime);
                self.present.swap_remove(key);
            }
            (None, Some((kind, resource))) => self.add(kind, resource, model, ClientFacts::default(), runtime),
            (None, None) => {}
        }
    }

    fn add(&mut self, kind: ClientKind, resource: &Resource, model: &Model, facts: ClientFacts, runtime: &mut Runtime) {
        let app = AppId(self.apps.len() as u32);
        let client = Client::new(app, (kind, model.identity(&resource.key)), resource, facts, runtime);
        self.in_servers.extend(client.runs_in_servers().then_some(app));
        self.present.insert(resource.key.clone(), app);
        self.apps.push(App::Simulated(client));
    }

    /// `renamed` is `deployed` with new names, and `before` its topology with the old ones.
    pub fn follow_renames(&mut self, deployed: &Model, renamed: &Model, before: &Topology, runtime: &mut Runtime) {
        for client in self.simulated_mut() {
            if let Some(resource) = deployed.counterpart(&client.key(), renamed).and_then(|key| renamed.get(&key)) {
                client.follow_renames(resource, before, runtime);
            }
        }
        self.present = self.simulated().map(|client| (client.key(), client.app())).collect();
    }

    /// Lets those that have no connection try at once.
    pub fn nudge(&mut self, runtime: &mut Runtime) {
        self.simulated_mut().for_each(|client| client.nudge(runtime));
    }

    /// Every process ends. The simulated ones start again.
    pub fn lose_power(&mut self, runtime: &mut Runtime) {
        self.simulated_mut().for_each(|client| client.reconnect(runtime, false));
        self.apps.iter_mut().filter_map(App::hands_on_mut).for_each(|client| client.lose_power(&mut runtime.engine));
    }

    /// Makes a call as a hands-on client, which its first call creates.
    pub fn call(
        &mut self,
        arguments: &Attributes,
        by_hand: bool,
        deployed: &Model,
        runtime: &mut Runtime,
    ) -> Result<(), CallError> {
        let name = check_names(arguments, deployed, runtime.engine.topology())?;
        let known = self.hands_on().find(|client| &*client.name == name).map(|client| client.app);
        let app = known.unwrap_or(AppId(self.apps.len() as u32));
        if known.is_none() {
            // A refused call leaves no client behind.
            let client = HandsOn::for_first_call(app, name, arguments, runtime.engine.dialect())?;
            if self.hands_on.len() == MAX_CLIENTS {
                return Err(CallError::TooManyClients);
            }
            self.apps.push(App::HandsOn(Rc::new(client)));
            self.hands_on.push(app);
        }
        self.calls_by_hand += u64::from(by_hand);
        let client = self.apps[app.0 as usize].hands_on_mut().expect("it was found or made as a hands-on client");
        if !by_hand && client.adopt(runtime.engine.now_ms(), arguments) {
            return Ok(());
        }
        client.call(runtime, arguments, by_hand.then_some(self.calls_by_hand))
    }
}
