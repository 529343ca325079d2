//! What an export leaves out, and what carrying it out takes beyond the settings.

use std::collections::BTreeSet;
use std::rc::Rc;

use indexmap::IndexSet;
use serde_json::Value;

use super::baseline::{Domains, template_for};
use super::plan::{Transition, counterpart, referents};
use super::{ExportFormat, xml};
use crate::domain::catalog::weblogic::Bean;
use crate::domain::catalog::{destination, environment as env, foreign, module};
use crate::domain::{Attribute, Kind, Resource, ResourceKey, Type, is_placeholder};
use crate::weblogic::note::listed;

/// The sentence that ends in these names, if there are any.
pub(super) fn naming<T: AsRef<str>>(text: &str, names: impl IntoIterator<Item = T>) -> Option<String> {
    let names: IndexSet<_> = names.into_iter().map(|name| name.as_ref().to_owned()).collect();
    (!names.is_empty()).then(|| format!("{text}: {}.", listed(&Vec::from_iter(names))))
}

pub(super) fn of(domains: &Domains, format: ExportFormat) -> Vec<String> {
    let reversed = (format == ExportFormat::Undo).then(|| domains.reversed());
    let notes = ExportNotes::of(reversed.as_ref().unwrap_or(domains));
    let of_format = match format {
        ExportFormat::Wdt => notes.of_model(),
        ExportFormat::Xml => notes.of_xml(),
        ExportFormat::Wlst | ExportFormat::Undo => notes.of_script(),
        ExportFormat::Changes => Vec::new(),
    };
    // The list says so step by step, and leaves the simulator's settings aside without a word.
    let of_files = if format == ExportFormat::Changes { Vec::new() } else { notes.of_files() };
    let all = notes.cautions().into_iter().chain(of_files).chain(of_format).flatten();
    all.chain(domains.notes.iter().cloned()).collect()
}

/// Those of the notes that whoever applies the export must know.
pub(super) fn cautions(domains: &Domains) -> Vec<String> {
    ExportNotes::of(domains).cautions().into_iter().flatten().collect()
}

struct ExportNotes<'a> {
    domains: &'a Domains,
    contents: Vec<Transition>,
}

impl<'d> ExportNotes<'d> {
    fn of(domains: &'d Domains) -> Self {
        // A whole export may be applied to the baseline too.
        let with_baseline = |Transition { before, after }| {
            let before = before.or_else(|| counterpart(&domains.before, after.as_ref()?).cloned());
            Transition { before, after }
        };
        Self { domains, contents: domains.contents().into_iter().map(with_baseline).collect() }
    }

    fn on(&self, text: &str, applies: impl Fn(&Transition) -> bool) -> Option<String> {
        naming(text, self.contents.iter().filter(|step| applies(step)).map(|step| &step.key().name))
    }

    /// On what is added or changed.
    fn on_new(&self, text: &str, applies: impl Fn(&Resource) -> bool) -> Option<String> {
        self.on(text, |step| step.before != step.after && step.after.as_ref().is_some_and(&applies))
    }

    fn cautions(&self) -> Vec<Option<String>> {
        let Domains { before, now, faulty, faulty_before, has_baseline, .. } = self.domains;
        let holds_messages = |kind: Kind| {
            kind.is_destination() || matches!(kind, Kind::Store | Kind::JmsServer | Kind::SafAgent | Kind::Module)
        };
        let loses_members = |step: &Transition| {
            let [old, new] =
                step.values(&module::TARGETS).map(|names| names.and_then(Value::as_array).into_iter().flatten());
            let drops_a_target = step.after.is_some() && old.clone().any(|name| !new.clone().any(|kept| kept == name));
            let kind = step.key().kind;
            (matches!(kind, Kind::Module | Kind::Subdeployment) && drops_a_target)
                || (kind.is_destination() && step.changes(&module::SUBDEPLOYMENT))
        };
        let lacks_directory = |store: &Resource| {
            let mut targets = referents(now, store, &env::TARGET);
            let migrates =
                targets.any(|target| target.kind == Kind::MigratableTarget) || self.migrates_in(store).is_some();
            let is_file_store = store.key.kind == Kind::Store && store.attributes.is(&env::STORE_TYPE, "File");
            *has_baseline && is_file_store && migrates && !store.attributes.has(&env::DIRECTORY)
        };
        let touched: BTreeSet<_> = self.contents.iter().map(Transition::key).collect();
        let broken = faulty.difference(faulty_before).filter(|key| now.get(key).is_some() && !touched.contains(key));
        let loses_servers = |step: &Transition| {
            let kept: IndexSet<_> = step.after.iter().flat_map(Resource::dynamic_servers).collect();
            step.before.iter().flat_map(Resource::dynamic_servers).any(|server| !kept.contains(&server))
        };
        // A descriptor does not hold its module's name, so import takes that from the file's.
        let is_named_after_its_file = |module: &&Rc<str>| {
            let known = before.get(&ResourceKey::new(Kind::Module, module));
            known.is_some_and(|known| !known.attributes.has(&module::TARGETS))
                && before
                    .iter()
                    .all(|old| matches!(old.key.kind, Kind::Domain | Kind::Module) || old.key.kind.in_module())
        };
        let error_topics = self.contents.iter().filter(|step| {
            let [old, new] = step.values(&destination::ERROR_DESTINATION);
            new.is_some() && old != new
        });
        let error_topics = error_topics
            .flat_map(|step| referents(now, step.resource(), &destination::ERROR_DESTINATION))
            .filter(|key| matches!(key.kind, Kind::Topic | Kind::DistributedTopic));
        vec![
            self.on_new("These have errors, so mend them before you apply this", |new| faulty.contains(&new.key)),
            naming("These changes cause errors in other resources, so mend those first", broken.map(|key| &key.name)),
            naming(
                "The files do not say what these modules are called in your domain, so check the names",
                touched.iter().filter_map(|key| key.module.as_ref()).filter(is_named_after_its_file),
            ),
            self.on(
                "Only WDT fills in a placeholder, from its variables; elsewhere, write the real values for",
                |step| {
                    let values = step.key().kind.attributes().map(|attribute| step.values(attribute));
                    let mut written =
                        values.filter(|[old, new]| self.domains.is_whole || old != new).filter_map(|[_, new]| new);
                    is_placeholder(&step.key().name) || written.any(|value| is_placeholder(&value.to_string()))
                },
            ),
            self.on("Messages stay behind on the dynamic servers that these lose, so drain them first", loses_servers),
            self.on("Removing or renaming these gives up their messages, so drain them first", |step| {
                step.after.is_none() && holds_messages(step.key().kind)
            }),
            self.on("Messages stay behind on the targets that these leave, so drain them first", loses_members),
            self.on("Messages stay behind in the old store, so drain these first", |step| {
                matches!(step.key().kind, Kind::JmsServer | Kind::SafAgent) && step.changes(&env::STORE)
            }),
            self.on("These stores get a new location and start empty, so move their files or rows", |step| {
                [&env::DIRECTORY, &env::DATA_SOURCE, &env::PREFIX_NAME].into_iter().any(|place| step.changes(place))
            }),
            self.on_new(
                "These file stores migrate, so give each a Directory that every candidate server can reach",
                lacks_directory,
            ),
            naming(
                "Automatic migration needs leasing (HA-7), so give these clusters a Data Source For Automatic Migration with its lease table, or consensus leasing",
                self.clusters_without_leasing(),
            ),
            self.on_new("The leasing data source of these must exist, be non-XA and have the lease table", |new| {
                let old = counterpart(&self.domains.before, new)
                    .and_then(|old| old.attributes.get(&env::LEASING_DATA_SOURCE));
                new.attributes.get(&env::LEASING_DATA_SOURCE).is_some_and(|name| Some(name) != old)
            }),
            naming(
                "An error topic keeps nothing until each member has a durable subscriber, so first deploy one on",
                error_topics.map(|key| &key.name),
            ),
            self.on("The URLs of these are replaced whole; put back any login that import left out", |step| {
                let mut urls = step.key().kind.attributes().filter(|attribute| attribute.name.ends_with("URL"));
                urls.any(|url| step.changes(url) && step.values(url)[0].is_some())
            }),
        ]
    }

    /// The cluster in which this migratable target, store or bridge moves by itself.
    fn migrates_in<'a>(&'a self, resource: &'a Resource) -> Option<&'a Resource> {
        let (now, kind) = (&self.domains.now, resource.key.kind);
        let policy = kind.attribute("migrationPolicy")?;
        if resource.attributes.text(policy).map(Value::from) == policy.default_value() {
            return None;
        }
        let named = kind.attributes().flat_map(|attribute| referents(now, resource, attribute));
        let mut homes = named.filter_map(|key| match now.get(key)? {
            server if kind == Kind::MigratableTarget => now.get(referents(now, server, &env::CLUSTER).next()?),
            target => Some(target),
        });
        homes.find(|home| home.key.kind == Kind::Cluster)
    }

    fn clusters_without_leasing(&self) -> Vec<&str> {
        let touched: IndexSet<_> = self.contents.iter().map(Transition::key).collect();
        let clusters = self.domains.now.iter().filter_map(|resource| {
            let Resource { key, attributes } = self.migrates_in(resource)?;
            let has_leasing =
                attributes.is(&env::MIGRATION_BASIS, "consensus") || attributes.has(&env::LEASING_DATA_SOURCE);
            (!has_leasing && (touched.contains(key) || touched.contains(&resource.key))).then_some(&*key.name)
        });
        clusters.collect()
    }

    fn of_files(&self) -> Vec<Option<String>> {
        let Domains { before, now, is_whole, simulated, .. } = self.domains;
        let removed = before.iter().filter(|old| *is_whole && counterpart(now, old).is_none());
        vec![
            self.on("The changes to these take effect after a restart", Transition::needs_restart),
            naming("The whole domain deletes nothing, so these stay", removed.map(|old| &old.key.name)),
            naming("WebLogic has no place for these settings", simulated),
            self.on_new(
                "WebLogic needs a connection URL in place of the remote of these",
                |Resource { key, attributes }| {
                    key.kind.reaches_out()
                        && attributes.has(&foreign::REMOTE)
                        && !attributes.has(&foreign::CONNECTION_URL)
                },
            ),
            self.on_new("WebLogic needs both JNDI names of these", |Resource { key, attributes }| {
                let is_link = matches!(key.kind, Kind::ForeignDestination | Kind::ForeignFactory);
                is_link && !(attributes.has(&foreign::LOCAL_NAME) && attributes.has(&foreign::REMOTE_NAME))
            }),
        ]
    }

    fn of_model(&self) -> Vec<Option<String>> {
        let resets = |step: &Transition, applies: &dyn Fn(&Attribute) -> bool| {
            let mut attributes = step.key().kind.attributes();
            attributes
                .any(|attribute| step.changes(attribute) && step.values(attribute)[1].is_none() && applies(attribute))
        };
        let keeps_an_option = |step: &Transition| {
            let [old, new] = step.values(&env::SYSTEM_PROPERTIES).map(|side| side.and_then(Value::as_object));
            let is_dropped = |name| new.is_none_or(|new| !new.contains_key(name));
            step.after.is_some() && old.is_some_and(|old| old.keys().any(is_dropped))
        };
        vec![
            self.on("Clearing a reference takes WDT 4.0 or later, and the model does so for", |step| {
                resets(step, &|attribute| matches!(attribute.ty, Type::Reference(_)))
            }),
            self.on("A model cannot hand a setting back to the template, so these get the template's value", |step| {
                resets(step, &|attribute| template_for(step.resource(), attribute).is_some())
            }),
            self.on("A model cannot take back what was reset on these; use the WLST script", |step| {
                keeps_an_option(step) || resets(step, &|attribute| super::wdt::cleared(attribute).is_none())
            }),
            self.on(
                "These go with their credentials and the settings that are not modelled, even if they are renamed",
                |step| step.after.is_none(),
            ),
            self.on("WDT takes a name that starts with ! for a deletion; rename these", |step| {
                step.key().name.starts_with('!')
            }),
        ]
    }

    fn of_xml(&self) -> Vec<Option<String>> {
        let Domains { has_baseline, is_whole, .. } = self.domains;
        let partial = "These files hold only what the sandbox models, so they cannot replace yours. Give export your own files, and it edits those.";
        vec![
            (*has_baseline && *is_whole).then(|| partial.to_owned()),
            self.on(
                "To undo their template's override, these get the delivery mode No-Delivery, which the 10.3 schema does not allow; if WebLogic refuses the file, set it with WLST",
                |step| {
                    let [old, new] = step.values(&destination::DELIVERY_MODE);
                    let is_written = *is_whole || old != new;
                    is_written && new.is_some_and(|mode| xml::needs_no_delivery(step.resource(), mode))
                },
            ),
            self.on("XML cannot hold these names as they are; rename them", |step| {
                let key = step.key();
                key.name.contains(|letter| !xml::is_xml_character(letter))
                    || (!key.kind.in_module() && key.name.contains(','))
            }),
        ]
    }

    fn of_script(&self) -> Vec<Option<String>> {
        vec![
            self.on(
                "These go with their credentials and the settings that are not modelled, which neither a new name nor the undo script brings back",
                |step| step.after.is_none(),
            ),
            self.on_new("WLST cannot give a weighted destination a local JNDI name, so it is left out for", |new| {
                Bean::of(new).is_some_and(Bean::is_weighted) && new.attributes.has(&module::LOCAL_JNDI_NAME)
            }),
        ]
    }
}
