//! What WebLogic's files leave unsaid and a scenario must say, once all files are read.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexMap;
use serde_json::Value;

use super::reader::{FileForm, Reader, TEMPLATES};
use super::values::MAX_RECOPIED_ITEMS;
use super::{Import, ImportSource, stem};
use crate::document::MAX_FILE_BYTES;
use crate::domain::catalog::weblogic::Bean;
use crate::domain::catalog::{client, destination, environment as env, foreign, module, saf};
use crate::domain::{Attribute, Attributes, Kind, Resource, ResourceKey, is_placeholder};
use crate::scenario::Scenario;
use crate::scenario::file::MAX_RESOURCES;
use crate::sort::OrderBy;
use crate::weblogic::note::listed;
use crate::weblogic::{ImportNoteKind, InputError};

impl Reader {
    pub(super) fn finish(mut self, file: &str) -> Result<Import, InputError> {
        if self.resource_count >= MAX_RESOURCES {
            return Err(InputError::new(
                file,
                format!("the domain has more resources than the limit of {MAX_RESOURCES}"),
            ));
        } else if self.recopied_items > MAX_RECOPIED_ITEMS {
            return Err(InputError::new(
                file,
                "its members, keys and JNDI properties are past the limit of one list of 2,000",
            ));
        } else if self.variables.is_over_limit() {
            return Err(InputError::new(
                file,
                format!("variables expand to more than the limit of {} MiB", MAX_FILE_BYTES >> 20),
            ));
        }
        for resource in self.model.clone().iter() {
            self.check_data_source(resource);
            match resource.key.kind {
                Kind::Server => self.inherit_server_template(resource),
                Kind::Cluster => {
                    self.dynamic_servers(resource);
                    self.leasing(resource);
                }
                Kind::MigratableTarget => self.preferred_server(resource),
                _ => self.targeting(resource),
            }
        }
        let hosts = self.hosts_in_names();
        self.model.retain(|key| key.kind != Kind::Server || key.module.is_none());
        self.remote_contexts();
        self.sum_up();
        self.count_resources();
        self.notes.order_by_key(|note| note.kind);
        let is_usable = |name: &&str| !name.trim().is_empty() && !is_placeholder(name);
        let name = Some(&*self.domain_name).filter(is_usable).unwrap_or_else(|| stem(file)).to_owned();
        let scenario = Scenario { name, model: self.model, ..Scenario::default() };
        self.gaps.order_by_key(|gap| gap.kind);
        let Self { notes, gaps, files, locations, has_whole_domain, unmodelled_settings, .. } = self;
        Ok(Import {
            scenario,
            notes,
            gaps,
            observed: Default::default(),
            hosts,
            topic_names: self.topic_names,
            target_kinds: self.target_kinds,
            is_partial: !has_whole_domain,
            files,
            unmodelled_settings,
            sources: ImportSource::WebLogic(locations),
        })
    }

    fn set(&mut self, key: &ResourceKey, attribute: &Attribute, value: impl Into<Value>) {
        if let Some(values) = self.model.attributes_mut(key) {
            values.set(attribute, value);
        }
    }

    fn assume(&mut self, key: &ResourceKey, attribute: &Attribute, value: &str, text: String) {
        self.set(key, attribute, value);
        self.note(ImportNoteKind::Assumed, self.location_of(key), text);
    }

    fn server_template(&self, name: Option<&str>) -> Option<Attributes> {
        Some(self.model.get(&ResourceKey::in_module(Kind::Server, TEMPLATES, name?))?.attributes.clone())
    }

    fn inherit_server_template(&mut self, server: &Resource) {
        if let Some(template) = self.server_template(self.aside(&server.key, "ServerTemplate")) {
            self.model.put(server.key.clone(), server.attributes.over(&template));
        }
    }

    fn dynamic_servers(&mut self, Resource { key, attributes }: &Resource) {
        // The size had this name before 12.2.1.
        if let Some(count) =
            self.aside(key, "MaximumDynamicServerCount").filter(|_| !attributes.has(&env::DYNAMIC_CLUSTER_SIZE))
        {
            match env::DYNAMIC_CLUSTER_SIZE.normalize(&count.into()) {
                Ok(size) => self.set(key, &env::DYNAMIC_CLUSTER_SIZE, size),
                Err(cause) => self.note(
                    ImportNoteKind::Problem,
                    self.location_of(key),
                    format!("In {key}, {cause}. It is left out."),
                ),
            }
        }
        let name = attributes.text(&env::SERVER_TEMPLATE);
        if let Some(template) = self.server_template(name) {
            for attribute in env::OF_TEMPLATE {
                self.set(key, attribute, template.get(attribute).cloned());
            }
            if !template.flag(&env::DEFAULT_FACTORIES_ENABLED) {
                let text = format!("The dynamic servers of {key} keep their default connection factories.");
                self.note(ImportNoteKind::NotModelled, self.location_of(key), text);
            }
        }
        if name == Some(&format!("{}-template", key.name)) {
            self.set(key, &env::SERVER_TEMPLATE, Value::Null);
        }
    }

    /// HA-7: `database` is WebLogic's default, but it leases nothing until the cluster names a data source.
    fn leasing(&mut self, Resource { key, attributes }: &Resource) {
        let is_database = attributes.get(&env::MIGRATION_BASIS).is_none_or(|basis| basis == "database");
        if is_database && attributes.text(&env::LEASING_DATA_SOURCE).is_none() {
            self.set(key, &env::MIGRATION_BASIS, "none");
        }
    }

    fn check_data_source(&mut self, Resource { key, attributes }: &Resource) {
        let named = attributes.text(&env::LEASING_DATA_SOURCE).or(attributes.text(&env::DATA_SOURCE));
        if let Some(name) = named.filter(|name| self.has_whole_domain && !self.data_sources.contains(*name)) {
            let text = format!("The data source of {key}, {name}, is not declared, and WebLogic refuses that.");
            self.note(ImportNoteKind::Problem, self.location_of(key), text);
        }
    }

    /// Each listen address, or else its first part, that stands as a word in the name of a resource.
    fn hosts_in_names(&self) -> Vec<String> {
        let is_apart = |letter: char| !letter.is_alphanumeric();
        let spaced = |text: &str| format!(" {} ", text.to_lowercase().replace(is_apart, " "));
        let names: String = self.model.iter().map(|resource| spaced(&resource.key.name)).collect();
        let addresses: BTreeSet<_> =
            self.model.of_kind(Kind::Server).filter_map(|server| self.aside(&server.key, "ListenAddress")).collect();
        let found = addresses.into_iter().filter(|address| !is_placeholder(address)).filter_map(|address| {
            let first = address.split('.').next().filter(|first| first.contains(char::is_alphabetic));
            [address].into_iter().chain(first).find(|host| !host.is_empty() && names.contains(&spaced(host)))
        });
        found.map(str::to_owned).collect()
    }

    /// WebLogic makes a migratable target for each clustered server, and names it after that server.
    fn preferred_server(&mut self, Resource { key, attributes }: &Resource) {
        if let Some(server) =
            key.name.strip_suffix(" (migratable)").filter(|_| !attributes.has(&env::USER_PREFERRED_SERVER))
        {
            self.assume(
                key,
                &env::USER_PREFERRED_SERVER,
                server,
                format!("Going by its name, {key} prefers server {server}."),
            );
        }
    }

    fn targeting(&mut self, resource: &Resource) {
        let Resource { key, attributes } = resource;
        if !Bean::of(resource).is_some_and(|bean| bean.has(&module::DEFAULT_TARGETING)) {
            return;
        }
        if self.weighted.contains(key) {
            self.note(ImportNoteKind::Problem, self.location_of(key), format!("The weighted {key} has no members."));
        }
        // A scenario has it on where nothing is said; WebLogic has it off.
        if !attributes.has(&module::DEFAULT_TARGETING) {
            self.set(key, &module::DEFAULT_TARGETING, false);
        }
        // WebLogic's default subdeployment has the name of the resource. REST answers with it even if it is unused; in a
        // file, both together are an error (TGT-15).
        let has_own = self.model.get(&key.sibling(Kind::Subdeployment, &key.name)).is_some();
        let mut subdeployment = attributes.text(&module::SUBDEPLOYMENT);
        match (subdeployment, attributes.flag(&module::DEFAULT_TARGETING)) {
            (None, false) if has_own => {
                subdeployment = Some(&key.name);
                let text = format!("As in WebLogic, {key} uses the subdeployment of its own name.");
                self.assume(key, &module::SUBDEPLOYMENT, &key.name, text);
            }
            (Some(name), true) if self.form == FileForm::Rest && name == &*key.name && !has_own => {
                self.set(key, &module::SUBDEPLOYMENT, Value::Null)
            }
            _ => {}
        }
        let group = attributes.text(&destination::TEMPLATE).zip(subdeployment);
        let by_group = group.and_then(|(template, subdeployment)| {
            self.group_error_destinations
                .get(&(key.sibling(Kind::Template, template), subdeployment.to_owned()))
                .cloned()
        });
        if let Some(name) =
            by_group.filter(|name| !attributes.has(&destination::ERROR_DESTINATION) && *name != *key.name)
        {
            let text = format!("The error destination of {key} is {name}, from the group parameters of its template.");
            self.assume(key, &destination::ERROR_DESTINATION, &name, text);
        }
    }

    /// A URL that names a server of this domain makes a link that the simulator can follow.
    fn remote_contexts(&mut self) {
        let mut listeners = IndexMap::new();
        for Resource { key, attributes } in self.model.of_kind(Kind::Server) {
            let (host, port) = (self.aside(key, "ListenAddress"), self.aside(key, "ListenPort").unwrap_or("7001"));
            let scope = attributes.text(&env::CLUSTER).unwrap_or(&key.name).to_owned();
            listeners.insert(format!("{}:{port}", host.unwrap_or("localhost").to_lowercase()), scope);
        }
        let model = self.model.clone();
        let kinds = [Kind::SafRemoteContext, Kind::ForeignServer, Kind::BridgeDestination, Kind::Mdb];
        for Resource { key, attributes } in kinds.into_iter().flat_map(|kind| model.of_kind(kind)) {
            let urls = [&saf::LOGIN_URL, &foreign::CONNECTION_URL, &client::PROVIDER_URL];
            let url = urls.into_iter().find_map(|attribute| attributes.text(attribute));
            let Some((_, addresses)) = url.and_then(|url| url.split_once("://")) else { continue };
            if let Some(scope) = addresses.split([',', '/']).find_map(|address| listeners.get(&address.to_lowercase()))
            {
                self.assume(key, &saf::REMOTE_TARGET, scope, format!("Going by its URL, {key} leads to {scope}."));
            } else if key.kind.reaches_out() {
                let text = format!("The URL of {key} leads outside the domain, so a stand-in answers there.");
                self.note(ImportNoteKind::Assumed, self.location_of(key), text);
            }
        }
    }

    fn count_resources(&mut self) {
        let mut names = BTreeMap::<Kind, Vec<_>>::new();
        for Resource { key, .. } in self.model.iter().filter(|resource| resource.key.kind != Kind::Domain) {
            names.entry(key.kind).or_default().push(key.name.clone());
        }
        if !names.keys().any(|&kind| kind > Kind::Store) {
            self.note(ImportNoteKind::Problem, None, "The files declare no JMS server and no JMS module.".to_owned());
        }
        for (kind, names) in names {
            self.note(ImportNoteKind::Read, None, format!("{} ({}): {}.", kind.plural(), names.len(), listed(&names)));
        }
    }
}
