//! Walks the tree of a file in any form, and puts its beans into a model. A later file adds to what is there.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use indexmap::{IndexMap, IndexSet};

use super::applications::Deployments;
use super::wdt::{SECTIONS, WdtVariables};
use super::{ImportedFiles, Locations, UnmodelledSettings};
use crate::document::{MapEntry, Node, NodeContent, TextPlace, excerpt};
use crate::domain::catalog::environment::STORE_TYPE;
use crate::domain::catalog::weblogic::{BEANS, Bean, Home, same_word, xml_name};
use crate::domain::{Attributes, Kind, Model, ResourceKey, nearest};
use crate::scenario::file::{Gap, GapKind, MAX_RESOURCES};
use crate::weblogic::{FileLocation, ImportNote, ImportNoteKind};

/// Of one topic.
const MAX_NOTES: usize = 1000;

/// Server templates are read as servers of this module, and taken out at the end.
pub(super) const TEMPLATES: &str = "server templates";

/// No attributes of the model, but needed to complete it.
pub(super) const ASIDES: &[(Kind, &str)] = &[
    (Kind::Server, "ServerTemplate"),
    (Kind::Server, "ListenAddress"),
    (Kind::Server, "ListenPort"),
    (Kind::Cluster, "MaximumDynamicServerCount"),
    (Kind::MigratableTarget, "Cluster"),
    (Kind::Module, "DescriptorFileName"),
];

/// Outside JMS resources, a key is named in the summary only if it has one of these in it.
const JMS_WORDS: &[&str] = &[
    "jms",
    "saf",
    "bridge",
    "foreign",
    "partition",
    "resourcegroup",
    "loadalgorithm",
    "defaultfilestore",
    "replicatedstore",
];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(in crate::weblogic) enum FileForm {
    #[default]
    Xml,
    Wdt,
    Rest,
    Wlst,
}

/// A resource, and perhaps one of its attributes.
type GapSubject = (ResourceKey, Option<&'static str>);

#[derive(Default)]
pub(in crate::weblogic) struct Reader {
    pub model: Model,
    pub notes: Vec<ImportNote>,
    pub(super) gaps: Vec<Gap>,
    pub(super) files: ImportedFiles,
    pub(super) has_whole_domain: bool,
    /// What the XML declares. WDT adds a model's lists to these.
    pub(super) before_models: Model,
    pub(super) form: FileForm,
    pub(super) variables: WdtVariables,
    pub(super) domain_name: String,
    pub(super) deployments: Deployments,
    pub(super) locations: Locations,
    /// Declared as weighted distributed destinations, whether or not they have members.
    pub(super) weighted: BTreeSet<ResourceKey>,
    /// By template and subdeployment.
    pub(super) group_error_destinations: BTreeMap<(ResourceKey, String), String>,
    pub(super) topic_names: BTreeSet<String>,
    pub(super) target_kinds: BTreeMap<String, Kind>,
    pub(super) credentials: usize,
    pub(super) resource_count: usize,
    pub(super) recopied_items: usize,
    /// Each kind's unknown keys: where first, and how often.
    unmodelled: IndexMap<String, (Option<FileLocation>, usize)>,
    pub(super) unmodelled_settings: UnmodelledSettings,
    pub(super) data_sources: BTreeSet<String>,
    not_jms: IndexSet<String>,
    asides: IndexMap<(ResourceKey, &'static str), String>,
    pub(super) file: Option<FileLocation>,
    /// What is being read.
    subject: Option<GapSubject>,
    note_counts: [usize; 4],
}

impl Reader {
    pub fn start(&mut self, file: &FileLocation, form: FileForm, what: &str) {
        (self.file, self.form) = (Some(file.clone()), form);
        self.note(ImportNoteKind::Read, Some(file.clone()), what.to_owned());
    }

    pub(super) fn note(&mut self, kind: ImportNoteKind, location: Option<FileLocation>, text: String) {
        let subject = self.subject.clone().unwrap_or_else(|| (ResourceKey::domain(), None));
        match kind {
            ImportNoteKind::Problem => self.gap(GapKind::Unread, location, subject, text),
            // Those without a place sum up what is not about JMS.
            ImportNoteKind::NotModelled if location.is_some() => {
                self.gap(GapKind::NotModelled, location, subject, text)
            }
            ImportNoteKind::Read | ImportNoteKind::Assumed | ImportNoteKind::NotModelled => {
                self.list(kind, location, text)
            }
        }
    }

    /// A note that is a finding too.
    pub(super) fn gap(
        &mut self,
        kind: GapKind,
        location: Option<FileLocation>,
        (resource, attribute): GapSubject,
        text: String,
    ) {
        let note = if kind == GapKind::NotModelled { ImportNoteKind::NotModelled } else { ImportNoteKind::Problem };
        if kind.severity() == crate::domain::Severity::Error || self.note_counts[note as usize] < MAX_NOTES {
            let (file, place) =
                location.as_ref().map_or((None, None), |location| (Some(location.file.to_string()), location.place));
            self.gaps.push(Gap { kind, file, place, resource, attribute, message: text.clone() });
        }
        self.list(note, location, text);
    }

    fn list(&mut self, kind: ImportNoteKind, location: Option<FileLocation>, text: String) {
        let count = &mut self.note_counts[kind as usize];
        *count += 1;
        if *count <= MAX_NOTES {
            self.notes.push(ImportNote { kind, location, text });
        } else if *count == MAX_NOTES + 1 {
            self.notes.push(ImportNote {
                kind,
                location: None,
                text: format!("There are more; only the first {MAX_NOTES} are listed."),
            });
        }
    }

    pub(super) fn location(&self, place: TextPlace) -> Option<FileLocation> {
        self.file.as_ref().map(|file| file.at(place))
    }

    pub(super) fn location_of(&self, key: &ResourceKey) -> Option<FileLocation> {
        self.locations.get(&(key.clone(), "")).cloned()
    }

    pub(super) fn problem(&mut self, place: TextPlace, text: String) {
        self.note(ImportNoteKind::Problem, self.location(place), text);
    }

    /// With the variables' values. In a model WDT fills only `@@PROP:x@@`; XML may come from a tool that fills `${x}`.
    pub(super) fn filled(&mut self, text: &str, place: TextPlace) -> String {
        if self.form == FileForm::Wdt && super::wdt::has_dollar_variable(text) {
            let text = "WDT does not fill ${…} in a model, so it stays as written. A variable there is @@PROP:name@@.";
            self.problem(place, text.to_owned());
        }
        self.variables.fill(text, self.form != FileForm::Wdt)
    }

    pub(super) fn aside(&self, key: &ResourceKey, name: &'static str) -> Option<&str> {
        self.asides.get(&(key.clone(), name)).map(String::as_str)
    }

    /// The entries of what must be a map.
    pub(super) fn entries<'a>(&mut self, MapEntry { key, place, value }: &'a MapEntry) -> &'a [MapEntry] {
        value.entries("").unwrap_or_else(|_| {
            let hint = match value.text() {
                Some(text) if text.contains(":\u{a0}") => " A no-break space follows the colon; type a plain one.",
                _ if self.form == FileForm::Wdt => " Check the indentation and the colons.",
                _ => "",
            };
            self.problem(
                *place,
                format!("{} must hold further entries, not a value, so it is left out.{hint}", excerpt(key)),
            );
            &[]
        })
    }

    pub(super) fn wdt_model(&mut self, root: &Node) {
        for entry in root.entries("").unwrap_or_default() {
            match SECTIONS.iter().position(|section| section.eq_ignore_ascii_case(&entry.key)) {
                Some(0 | 1) => self.entries(entry).iter().for_each(|folder| self.in_domain(folder)),
                _ => self.in_domain(entry),
            }
        }
    }

    pub(super) fn domain(&mut self, root: &Node) {
        root.entries("").unwrap_or_default().iter().for_each(|entry| self.in_domain(entry));
    }

    fn in_domain(&mut self, entry: &MapEntry) {
        if same_word(&entry.key, "JDBCSystemResource") {
            // A model files them under their names, and config.xml has the name inside.
            let keys = entry.value.entries("").unwrap_or_default().iter().map(|inner| &*inner.key);
            for name in keys.chain(entry.value.get("name").and_then(Node::text)) {
                let name = self.filled(name.trim(), entry.place);
                self.data_sources.insert(name);
            }
        }
        let is_template = same_word(&entry.key, "ServerTemplate");
        let folder = if same_word(&entry.key, "UnixMachine") { "Machine" } else { &entry.key };
        let bean = bean_named(if is_template { "Server" } else { folder }, is_in_domain);
        if let Some(bean) = bean {
            let holder = ResourceKey::in_module(Kind::Server, TEMPLATES, "");
            self.folder(bean, is_template.then_some(&holder), entry);
        } else if same_word(&entry.key, "Name") {
            self.domain_name = self.filled(entry.value.text().unwrap_or_default(), entry.place);
        } else if let Some(inner) =
            [entry].into_iter().chain(entry.value.entries("").unwrap_or_default()).find(|inner| {
                self.form == FileForm::Wdt
                    && bean_named(&inner.key, |bean| bean.kind > Kind::MigratableTarget).is_some()
            })
        {
            let text = format!(
                "{} does not belong here, so it is left out. Check the section and the indentation.",
                inner.key
            );
            self.problem(inner.place, text);
        } else if Deployments::reads(&entry.key) {
            // `read_deployments` has it.
        } else if is_about_jms(&entry.key) {
            self.keep_unmodelled(&ResourceKey::domain(), entry);
            self.unknown(Kind::Domain, entry, BEANS.iter().filter(|bean| is_in_domain(bean)).map(|bean| bean.name));
        } else if matches!(&entry.value.content, NodeContent::Map(entries) if !entries.is_empty()) {
            self.not_jms.insert(entry.key.chars().take(60).collect());
        }
    }

    pub(super) fn descriptor(&mut self, module: &ResourceKey, root: &Node) {
        let holder = ResourceKey::in_module(Kind::Module, &module.name, &module.name);
        let is_in_descriptor = |bean: &Bean| bean.home == Home::Descriptor;
        for entry in root.entries("").unwrap_or_default() {
            match bean_named(&entry.key, is_in_descriptor) {
                Some(bean) => self.folder(bean, Some(&holder), entry),
                None if same_word(&entry.key, "Version") => {}
                None => {
                    self.keep_unmodelled(module, entry);
                    let known = BEANS.iter().filter(|bean| is_in_descriptor(bean)).map(|bean| bean.name);
                    self.unknown(Kind::Module, entry, known);
                }
            }
        }
    }

    /// A bean without its domain. If it needs a module, it gets one named after the file.
    pub(super) fn lone_bean(&mut self, bean: &'static Bean, file_stem: &str, root: &Node) {
        let name = root.get("name").and_then(Node::text).map(str::trim).filter(|name| !name.is_empty());
        let module = bean.kind.in_module().then(|| file_stem.into());
        let key = ResourceKey { kind: bean.kind, module, name: name.unwrap_or(file_stem).into() };
        if bean.kind.in_module() {
            self.declare(&ResourceKey::new(Kind::Module, file_stem), root.place, Attributes::default());
        }
        self.note(
            ImportNoteKind::Assumed,
            self.location(root.place),
            format!("Going by its attributes, this is {key}."),
        );
        self.declare(&key, root.place, inherent(bean, None));
        self.body(bean, &key, root.entries("").unwrap_or_default());
    }

    /// Reads the named beans of one type. `holder` gives them their module, and is their parent if they need one.
    fn folder(&mut self, bean: &'static Bean, holder: Option<&ResourceKey>, folder: &MapEntry) {
        let mut deleted = IndexSet::new();
        for entry in self.entries(folder) {
            let name = self.filled(entry.key.trim(), entry.place);
            let deletion = name.strip_prefix('!').filter(|_| self.form == FileForm::Wdt);
            let key = self.key_for(bean, holder, deletion.unwrap_or(&name).trim());
            if key.name.is_empty() {
                self.problem(entry.place, format!("This {} has no name, so it is left out.", bean.kind.noun()));
            } else if deletion.is_some() {
                let outcome = if self.model.get(&key).is_some() { "" } else { ", which no file before it declares" };
                self.note(ImportNoteKind::Read, self.location(entry.place), format!("A deletion of {key}{outcome}."));
                deleted.insert(key);
            } else if entry.value.entries("").is_err() {
                self.entries(entry);
            } else {
                // A model may delete a resource in order to declare it afresh.
                if deleted.contains(&key) {
                    self.delete(&std::mem::take(&mut deleted));
                }
                self.declare(&key, entry.place, inherent(bean, holder));
                if bean.is_weighted() {
                    self.weighted.insert(key.clone());
                }
                self.body(bean, &key, entry.value.entries("").unwrap_or_default());
            }
        }
        if !deleted.is_empty() {
            self.delete(&deleted);
        }
    }

    /// Two parents may each have a child of one name. The second child has its parent's name in front.
    pub(super) fn key_for(&self, bean: &Bean, holder: Option<&ResourceKey>, name: &str) -> ResourceKey {
        let key =
            ResourceKey { kind: bean.kind, module: holder.and_then(|holder| holder.module.clone()), name: name.into() };
        match (bean.home, holder, self.model.get(&key)) {
            (Home::Parent(attribute), Some(parent), Some(namesake))
                if namesake.attributes.text(attribute) != Some(&parent.name) =>
            {
                key.sibling(bean.kind, &format!("{}/{name}", parent.name))
            }
            _ => key,
        }
    }

    pub(super) fn declare(&mut self, key: &ResourceKey, place: TextPlace, inherent: Attributes) {
        let (location, earlier) = (self.location(place), self.location_of(key));
        let Some(values) = self.model.attributes_mut(key) else {
            self.resource_count += 1;
            if self.resource_count <= MAX_RESOURCES {
                self.model.put(key.clone(), inherent);
                self.locations.extend(location.map(|location| ((key.clone(), ""), location)));
            }
            return;
        };
        *values = inherent.over(values);
        // The models in one manifest have equal paths, but each its own.
        if let Some(earlier) = earlier.filter(|earlier| {
            self.form == FileForm::Xml || location.is_some_and(|location| Rc::ptr_eq(&location.file, &earlier.file))
        }) {
            self.problem(place, format!("The {key} is declared twice, first at {earlier}. The later values count."));
        }
    }

    pub(super) fn delete(&mut self, keys: &IndexSet<ResourceKey>) {
        let is_doomed = |resource: &&crate::domain::Resource| {
            let key = &resource.key;
            let parent = match Bean::of(resource).map(|bean| bean.home) {
                Some(Home::Parent(attribute)) => resource.attributes.text(attribute),
                _ => None,
            };
            let parents = [Kind::ForeignServer, Kind::SafImportedDestinations]
                .map(|kind| parent.map(|name| key.sibling(kind, name)));
            let module = key.module.as_ref().map(|module| ResourceKey::new(Kind::Module, module));
            keys.contains(key) || parents.iter().chain([&module]).flatten().any(|holder| keys.contains(holder))
        };
        let doomed: IndexSet<_> = self.model.iter().filter(is_doomed).map(|resource| resource.key.clone()).collect();
        self.model.retain(|key| !doomed.contains(key));
        self.before_models.retain(|key| !doomed.contains(key));
        doomed.iter().for_each(|key| self.unmodelled_settings.forget(key));
    }

    /// An attribute is taken inside its group or outside: a REST answer and a pasted group have it outside.
    pub(in crate::weblogic) fn body(&mut self, bean: &'static Bean, key: &ResourceKey, entries: &[MapEntry]) {
        let (mut given, outer) = (IndexSet::new(), self.subject.take());
        for entry in entries {
            let is = |name: &str| same_word(&entry.key, name);
            let field = bean.field(&entry.key);
            let is_template = key.kind == Kind::Server && key.module.is_some();
            self.subject = (!is_template).then(|| (key.clone(), field.map(|field| field.attribute.name)));
            if let Some(field) = field {
                self.field(key, field, entry, !given.insert(field.attribute.name));
            } else if entry.value.is_null() && entry.key.bytes().all(|byte| byte.is_ascii_digit()) {
                let text = format!("In {key}, a comma cuts a number short. Write it without separators.");
                self.problem(entry.place, text);
            } else if bean.has_group(&entry.key) {
                let group = self.entries(entry);
                self.body(bean, key, group);
            } else if let Some(child) = bean_named(&entry.key, |child| bean.holds(child)) {
                let module = key.module.clone().or_else(|| Some(key.name.clone()));
                self.folder(child, Some(&ResourceKey { module, ..key.clone() }), entry);
            } else if bean.kind == Kind::Module && is("JmsResource") {
                self.entries(entry);
                self.descriptor(key, &entry.value);
            } else if bean.kind == Kind::Template && is("GroupParams") {
                self.group_params(key, entry);
            } else if let Some(&(_, name)) = ASIDES.iter().find(|&&(kind, name)| kind == bean.kind && is(name)) {
                let text = entry.value.text().map(|text| self.variables.fill(text.trim(), self.form != FileForm::Wdt));
                self.asides.extend(text.map(|text| ((key.clone(), name), text)));
            } else if ["Username", "User"].into_iter().any(is)
                || ["password", "encrypted", "credential"]
                    .iter()
                    .any(|word| entry.key.to_ascii_lowercase().contains(word))
            {
                self.credentials += usize::from(!entry.value.is_null());
            } else if ["Name", "Id"].into_iter().any(is)
                || (self.form == FileForm::Rest
                    && ["identity", "links", "type", "tags", "dynamicallyCreated"].into_iter().any(is))
            {
            } else if bean.home != Home::Topology || self.form == FileForm::Rest || is_about_jms(&entry.key) {
                self.keep_unmodelled(key, entry);
                self.unknown(
                    bean.kind,
                    entry,
                    bean.fields.iter().flat_map(|field| field.group.as_deref().into_iter().chain([field.singular()])),
                );
            }
        }
        self.subject = outer;
    }

    fn unknown<'a>(&mut self, kind: Kind, entry: &MapEntry, known: impl Iterator<Item = &'a str>) {
        if entry.value.entries("").is_ok_and(<[MapEntry]>::is_empty) {
            return;
        }
        let key: String = entry.key.chars().take(60).collect();
        let subject = if kind == Kind::Domain { key.clone() } else { format!("{}: {key}", kind.label()) };
        if self.unmodelled.contains_key(&subject) || self.unmodelled.len() > MAX_NOTES {
            return self.count_unmodelled(subject, entry.place);
        }
        let letters = key.replace('-', "").to_lowercase();
        let is_close =
            |name: &&str| letters.len() > 5 && strsim::damerau_levenshtein(&letters, &name.to_lowercase()) <= 2;
        if let Some(name) = nearest(&letters, known.filter(is_close)) {
            let name = if self.form == FileForm::Xml { xml_name(name) } else { name.to_owned() };
            self.problem(entry.place, format!("{key} is unknown, so it is left out. Is {name} meant?"));
        } else {
            self.count_unmodelled(subject, entry.place);
        }
    }

    pub(super) fn count_unmodelled(&mut self, subject: String, place: TextPlace) {
        let location = self.location(place);
        self.unmodelled.entry(subject).or_insert((location, 0)).1 += 1;
    }

    /// Turns what was counted on the way into notes.
    pub(in crate::weblogic) fn sum_up(&mut self) {
        for (subject, (location, count)) in std::mem::take(&mut self.unmodelled) {
            self.note(
                ImportNoteKind::NotModelled,
                location,
                if count > 1 { format!("{subject} ({count} times).") } else { subject + "." },
            );
        }
        if !self.not_jms.is_empty() {
            let names = crate::weblogic::note::listed(&self.not_jms.iter().collect::<Vec<_>>());
            self.note(ImportNoteKind::NotModelled, None, format!("Not about JMS: {names}."));
        }
        if self.credentials > 0 {
            let text = format!("Credentials are never kept: {} left out.", self.credentials);
            self.note(ImportNoteKind::NotModelled, None, text);
        }
    }
}

fn is_in_domain(bean: &Bean) -> bool {
    matches!(bean.home, Home::Topology | Home::Resources)
}

fn bean_named(key: &str, fits: impl Fn(&Bean) -> bool) -> Option<&'static Bean> {
    BEANS.iter().find(|bean| same_word(key, bean.name) && fits(bean))
}

fn is_about_jms(key: &str) -> bool {
    let letters = key.replace('-', "").to_ascii_lowercase();
    JMS_WORDS.iter().any(|word| letters.contains(word))
}

/// What the type and the place of a bean say about it.
pub(super) fn inherent(bean: &Bean, holder: Option<&ResourceKey>) -> Attributes {
    match (bean.home, holder) {
        (Home::Parent(attribute), Some(parent)) => Attributes::default().with(attribute, &*parent.name),
        _ if bean.is_jdbc_store() => Attributes::default().with(&STORE_TYPE, "JDBC"),
        _ => Attributes::default(),
    }
}
