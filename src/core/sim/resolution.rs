//! Resolves a model together with its clients, and tells when an edit needs less than that.

use super::client::{PoolLoad, check_client};
use crate::domain::{Model, NewSettings, Resource, ResourceKey, StoreContents, Topology};
use crate::engine::Dialect;
use crate::scenario::Edit;

pub(super) struct Resolution {
    /// With the findings about the clients too.
    pub topology: Topology,
    pub pool_load: PoolLoad,
}

/// Whatever keeps its identity keeps the id that it has in `previous`.
pub(super) fn resolve(previous: &Topology, contents: StoreContents, model: &Model, dialect: Dialect) -> Resolution {
    let (mut topology, mut pool_load) = (previous.re_resolve_over(model, contents), PoolLoad::default());
    let mut findings = Vec::new();
    for client in model.iter() {
        check_client(client, &topology, dialect, &mut pool_load, &mut findings);
    }
    topology.findings.extend(findings);
    Resolution { topology, pool_load }
}

/// All that an edit changes, where that is known without resolving the domain.
pub(super) enum Shortcut {
    /// With the pool load afterwards. The topology stays as it is.
    Client(ResourceKey, PoolLoad),
    Settings(NewSettings),
}

impl Shortcut {
    /// `topology` and `pool_load` are those of `before`, which the edit has turned into `after`.
    pub fn of(
        edit: &Edit,
        [before, after]: [&Model; 2],
        topology: &Topology,
        dialect: Dialect,
        pool_load: PoolLoad,
    ) -> Option<Self> {
        let Some(key) = edit.client() else {
            return topology.new_settings(before, after, &after.set_by(edit)?).map(Self::Settings);
        };
        let pool_load =
            ClientEdit { before, after, clients: vec![key.clone()] }.shortcut(topology, dialect, pool_load)?;
        Some(Self::Client(key, pool_load))
    }
}

/// Two models that differ only in some of their clients.
pub(super) struct ClientEdit<'a> {
    before: &'a Model,
    after: &'a Model,
    clients: Vec<ResourceKey>,
}

impl<'a> ClientEdit<'a> {
    /// None if more differs, be it only an identity or an order.
    pub fn between(before: &'a Model, after: &'a Model) -> Option<Self> {
        let is_edited = |resource: &Resource, other: &Model| {
            resource.key.kind.is_client() && other.get(&resource.key) != Some(resource)
        };
        let kept = |model: &'a Model, other: &'a Model| {
            model.iter().filter(move |it| !is_edited(it, other)).map(move |it| (it, model.identity(&it.key)))
        };
        if !kept(before, after).eq(kept(after, before)) {
            return None;
        }
        let added = after.iter().filter(|resource| before.get(&resource.key).is_none());
        let edited = before.iter().filter(|resource| is_edited(resource, after)).chain(added);
        Some(Self { before, after, clients: edited.map(|resource| resource.key.clone()).collect() })
    }

    /// The pool load after the edit, provided that resolving would give the same topology again. That is so where
    /// the clients' findings stay, since nothing else in a topology depends on clients.
    pub fn shortcut(&self, topology: &Topology, dialect: Dialect, mut pool_load: PoolLoad) -> Option<PoolLoad> {
        if topology.has_leftovers() {
            return None;
        }
        for key in &self.clients {
            let findings = |model: &Model, pool_load: &mut PoolLoad| {
                let Some(client) = model.get(key) else { return Vec::new() };
                let mut findings = topology.findings_about(model, client);
                check_client(client, topology, dialect, pool_load, &mut findings);
                findings
            };
            let mut freed = PoolLoad::default();
            let old = findings(self.before, &mut freed);
            pool_load = pool_load.without(freed);
            if old != findings(self.after, &mut pool_load) {
                return None;
            }
        }
        Some(pool_load)
    }
}
