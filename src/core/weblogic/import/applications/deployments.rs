//! What config.xml and WDT models say of applications: their targets, their plans, and the domain's work managers.

use std::collections::BTreeMap;

use indexmap::{IndexMap, IndexSet};

use super::{Application, is_same_name};
use crate::document::{MapEntry, Node};
use crate::domain::catalog::weblogic::same_word;
use crate::weblogic::import::recognized::ParsedFile;
use crate::weblogic::import::{FileForm, Reader};
use crate::weblogic::note::listed;
use crate::weblogic::{FileLocation, ImportNoteKind};

#[derive(Default)]
pub(in crate::weblogic::import) struct Deployments {
    /// By name, those that have not been matched with an application's files.
    unmatched: IndexMap<String, Deployment>,
    /// Each with the name of its maximum-threads constraint.
    pub(super) work_managers: BTreeMap<String, Option<String>>,
    /// Each with its count.
    pub(super) constraints: BTreeMap<String, Option<String>>,
}

pub(super) struct Deployment {
    name: String,
    pub location: FileLocation,
    source_path: String,
    plan_dir: String,
    plan_path: String,
    pub own: Targeted,
}

/// An application, one of its modules, or a group of that module's resources (APP-4).
#[derive(Default)]
pub(super) struct Targeted {
    pub targets: Vec<String>,
    /// What config.xml gave, to which a model adds.
    from_xml: Vec<String>,
    pub parts: IndexMap<String, Targeted>,
}

impl Targeted {
    pub fn has_any_target(&self) -> bool {
        !self.targets.is_empty() || self.parts.values().any(Self::has_any_target)
    }
}

impl Deployment {
    /// Without the version that may follow.
    pub fn short_name(&self) -> &str {
        self.name.split('#').next().filter(|name| !name.is_empty()).unwrap_or(&self.name)
    }

    /// PLAN-1.
    pub fn plan(&self) -> Option<String> {
        let is_absolute = self.plan_path.starts_with('/') || self.plan_path.get(1..2) == Some(":");
        let folder = if is_absolute { "" } else { &self.plan_dir };
        (!self.plan_path.is_empty()).then(|| format!("{folder}/{}", self.plan_path))
    }

    /// The lower, the better it fits.
    fn fit(&self, application: &Application) -> Option<usize> {
        let has_module = || application.jms_modules.iter().any(|module| self.own.parts.contains_key(&module.name));
        let root = &application.root;
        [
            is_same_name(root, &self.source_path),
            is_same_name(root, self.short_name()),
            application.is_loose() && has_module(),
        ]
        .iter()
        .position(|&fits| fits)
    }
}

impl Deployments {
    /// Whether this key at the top of a domain is for `read_deployments`.
    pub fn reads(key: &str) -> bool {
        ["appDeployments", "AppDeployment", "SelfTuning"].iter().any(|name| same_word(key, name))
    }

    pub(super) fn source_paths(&self) -> impl Iterator<Item = &str> {
        self.unmatched.values().map(|deployment| &*deployment.source_path)
    }

    pub(super) fn take(&mut self, rank: impl Fn(&Deployment) -> Option<usize>) -> Option<Deployment> {
        let ranked = self.unmatched.values().enumerate().filter_map(|(index, it)| Some((rank(it)?, index)));
        Some(self.unmatched.shift_remove_index(ranked.min()?.1)?.1)
    }

    pub(super) fn take_for(&mut self, application: &Application) -> Option<Deployment> {
        self.take(|deployment| deployment.fit(application))
    }

    /// Gives each application its deployment, if the domain has one.
    pub(super) fn hand_out(&mut self, applications: &mut [Application], reader: &mut Reader) {
        for application in applications.iter_mut() {
            application.deployment = self.take_for(application);
        }
        if let ([only], 1) = (applications, self.unmatched.len())
            && only.deployment.is_none()
            && only.is_loose()
            && only.has_jms()
        {
            only.deployment = self.take(|_| Some(0));
            let text = format!("The descriptors are those of {}, the domain's only application.", only.name());
            reader.note(ImportNoteKind::Assumed, only.deployment.as_ref().map(|it| it.location.clone()), text);
        }
    }

    pub(super) fn note_absent(&self, reader: &mut Reader) {
        if let Some(first) = self.unmatched.values().next() {
            let names = listed(&Vec::from_iter(self.unmatched.keys()));
            let text = format!(
                "No descriptor of these applications is among the files, so their beans and own JMS modules are unknown: {names}."
            );
            reader.note(ImportNoteKind::NotModelled, Some(first.location.clone()), text);
        }
    }
}

fn entries(node: &Node) -> &[MapEntry] {
    node.entries("").unwrap_or_default()
}

fn with_key<'a>(node: &'a Node, key: &'a str) -> impl Iterator<Item = &'a Node> {
    entries(node).iter().filter(move |entry| same_word(&entry.key, key)).map(|entry| &entry.value)
}

struct DeploymentReader<'a> {
    reader: &'a mut Reader,
    file: &'a FileLocation,
    form: FileForm,
}

impl Reader {
    /// Before the modules' descriptors are read, since one of them may be deployed as an application.
    pub(in crate::weblogic::import) fn read_deployments(&mut self, domains: &[ParsedFile], models: &[ParsedFile]) {
        let files = domains.iter().map(|it| (it, FileForm::Xml)).chain(models.iter().map(|it| (it, FileForm::Wdt)));
        for (ParsedFile { location, root, .. }, form) in files {
            let mut file = DeploymentReader { reader: self, file: location, form };
            let in_models = with_key(root, "appDeployments").flat_map(|section| with_key(section, "Application"));
            with_key(root, "AppDeployment").chain(in_models).flat_map(entries).for_each(|entry| file.deployment(entry));
            for holder in with_key(root, "resources").chain([root]) {
                with_key(holder, "SelfTuning").for_each(|tuning| file.self_tuning(tuning));
            }
        }
    }
}

impl DeploymentReader<'_> {
    fn filled(&mut self, text: &str) -> String {
        self.reader.variables.fill(text.trim(), self.form == FileForm::Xml)
    }

    fn value(&mut self, body: &Node, key: &str) -> Option<String> {
        Some(self.filled(with_key(body, key).next()?.text()?))
    }

    fn deployment(&mut self, MapEntry { key, place, value: body }: &MapEntry) {
        let name = self.filled(key);
        if let Some(deleted) = name.strip_prefix('!') {
            return drop(self.reader.deployments.unmatched.swap_remove(deleted));
        } else if name.is_empty() {
            return;
        }
        let mut deployment = self.reader.deployments.unmatched.swap_remove(&name).unwrap_or_else(|| {
            let (source_path, plan_dir, plan_path, own) = Default::default();
            Deployment { name: name.clone(), location: self.file.at(*place), source_path, plan_dir, plan_path, own }
        });
        let Deployment { source_path, plan_dir, plan_path, own, .. } = &mut deployment;
        for (key, path) in [("SourcePath", source_path), ("PlanDir", plan_dir), ("PlanPath", plan_path)] {
            if let Some(value) = self.value(body, key) {
                *path = value.replace('\\', "/");
            }
        }
        self.targeted(own, body);
        self.reader.deployments.unmatched.insert(name, deployment);
    }

    fn targeted(&mut self, targeted: &mut Targeted, body: &Node) {
        let lists: Vec<_> = with_key(body, "Target").collect();
        if !lists.is_empty() {
            let mut names: IndexSet<_> = targeted.from_xml.iter().cloned().collect();
            let items = lists.iter().flat_map(|list| list.items("").unwrap_or(std::slice::from_ref(list)));
            for text in items.filter_map(Node::text) {
                for name in self.filled(text).split(',').map(str::trim).filter(|name| !name.is_empty()) {
                    match name.strip_prefix('!') {
                        Some(deleted) => names.swap_remove(deleted),
                        None => names.insert(name.to_owned()),
                    };
                }
            }
            targeted.targets = names.into_iter().collect();
            if self.form == FileForm::Xml {
                targeted.from_xml = targeted.targets.clone();
            }
        }
        for MapEntry { key, value, .. } in with_key(body, "SubDeployment").flat_map(entries) {
            let name = self.filled(key);
            match name.strip_prefix('!') {
                Some(deleted) => drop(targeted.parts.swap_remove(deleted)),
                None => self.targeted(targeted.parts.entry(name).or_default(), value),
            }
        }
    }

    fn self_tuning(&mut self, tuning: &Node) {
        // In XML it stands under an empty name, and its beans have their names inside.
        let tuning = tuning.get("").unwrap_or(tuning);
        for (folder, key) in [("WorkManager", "MaxThreadsConstraint"), ("MaxThreadsConstraint", "Count")] {
            for node in with_key(tuning, folder) {
                let beans: Vec<_> = match self.form {
                    FileForm::Xml => Vec::from_iter(node.get("name").and_then(Node::text).map(|name| (name, node))),
                    FileForm::Wdt | FileForm::Rest | FileForm::Wlst => {
                        entries(node).iter().map(|it| (&*it.key, &it.value)).collect()
                    }
                };
                for (name, body) in beans {
                    let (name, value) = (self.filled(name), self.value(body, key));
                    let Deployments { work_managers, constraints, .. } = &mut self.reader.deployments;
                    let known = if key == "Count" { constraints } else { work_managers };
                    match name.strip_prefix('!') {
                        Some(deleted) => drop(known.remove(deleted)),
                        None => {
                            let earlier = known.remove(&name).flatten();
                            known.insert(name, value.or(earlier));
                        }
                    }
                }
            }
        }
    }
}
