//! Hands what the scripts changed to the `Reader`, as the entries that a file would have.

use std::collections::BTreeSet;
use std::rc::Rc;

use indexmap::{IndexMap, IndexSet};

use super::files::Files;
use super::python::syntax::Place;
use super::schema::{APPLICATION, GROUP_PARAMS, Role, SERVER_TEMPLATE};
use super::secrets::PASSWORD;
use super::tree::{BeanId, Presence, ROOT, Setting, Tree, TreeBean};
use super::value::Value;
use crate::document::{MapEntry, Node, NodeContent, TextPlace};
use crate::domain::catalog::weblogic::Bean;
use crate::domain::{Kind, ResourceKey, is_placeholder};
use crate::weblogic::import::Reader;
use crate::weblogic::import::applications::Deployments;
use crate::weblogic::import::reader::{TEMPLATES, inherent};
use crate::weblogic::import::recognized::ParsedFile;
use crate::weblogic::{ImportNoteKind, is_secret_name};

pub struct Applier<'a> {
    reader: &'a mut Reader,
    tree: &'a Tree,
    files: &'a Files,
    /// The causes of placeholders that have been listed.
    listed: BTreeSet<Rc<str>>,
}

fn entry(key: &str, place: TextPlace, content: NodeContent) -> MapEntry {
    MapEntry { key: key.into(), place, value: Node { place, content } }
}

fn map(key: &str, place: TextPlace, entries: Vec<MapEntry>) -> MapEntry {
    entry(key, place, NodeContent::Map(entries.into()))
}

impl<'a> Applier<'a> {
    pub fn apply(reader: &'a mut Reader, tree: &'a Tree, files: &'a Files) {
        let mut this = Self { reader, tree, files, listed: BTreeSet::new() };
        let mut destroyed = IndexSet::new();
        for bean in tree.all().filter(|bean| bean.state.presence == Presence::Destroyed) {
            if let Some((key, place)) = bean.key.as_ref().zip(bean.state.place) {
                this.note(ImportNoteKind::Read, place, format!("A deletion of {key}."));
                destroyed.insert(key.clone());
            }
        }
        if !destroyed.is_empty() {
            this.reader.delete(&destroyed);
        }
        if let Value::Text(name) = &tree[ROOT].name {
            this.reader.domain_name = name.to_string();
        }
        this.contents(ROOT, None);
        this.tell_kinds();
    }

    /// For the stand-ins. A name that was looked for under both kinds tells nothing.
    fn tell_kinds(&mut self) {
        let [servers, clusters] = ["Server", "Cluster"].map(|folder| {
            let is_told = |bean: &&TreeBean| &*bean.folder == folder && !bean.is_vague && !bean.is_alive();
            self.tree.all().filter(is_told).map(TreeBean::name).collect::<BTreeSet<_>>()
        });
        let kind = |name| if servers.contains(name) { Kind::Server } else { Kind::Cluster };
        self.reader.target_kinds =
            servers.symmetric_difference(&clusters).map(|name| ((*name).to_owned(), kind(name))).collect();
    }

    /// The reader's places are in the file that it is reading.
    fn at(&mut self, place: Place) -> TextPlace {
        self.reader.file = place.file.map(|file| self.files.location(file));
        place.text
    }

    fn note(&mut self, kind: ImportNoteKind, place: Place, text: String) {
        let place = self.at(place);
        self.reader.note(kind, self.reader.location(place), text);
    }

    /// `resource` is what the bean is or belongs to. None for the domain.
    fn contents(&mut self, id: BeanId, resource: Option<(&'static Bean, &ResourceKey)>) {
        let (tree, mut items) = (self.tree, IndexMap::<_, Vec<_>>::new());
        for (setting, place) in changed(&tree[id]) {
            let written = self.setting(setting, place, tree.field(id, &setting.name).1.is_some());
            self.send(resource, written);
        }
        for child in tree.children(id) {
            let TreeBean { role, folder, state, .. } = &tree[child];
            match (role, state.place) {
                (Role::Item, _) => items.entry(folder).or_default().push(child),
                (Role::Descriptor, _) => self.contents(child, resource),
                (Role::Other, Some(place)) if id == ROOT && Deployments::reads(folder) => self.deployment(child, place),
                _ if !tree[child].is_alive() => {}
                (Role::Resource(bean), _) => self.resource(child, bean, resource.map(|(_, key)| key)),
                (Role::Group, _) => {
                    for (setting, place) in changed(&tree[child]) {
                        let written = self.setting(setting, place, false);
                        self.send(resource, map(folder, place.text, vec![written]));
                    }
                }
                (Role::Other | Role::Domain, Some(place)) => {
                    let written = self.whole(child, place);
                    let written = map(folder, self.at(place), vec![written]);
                    self.send(resource, written);
                }
                (Role::Other | Role::Domain, None) => {}
            }
        }
        items.into_iter().for_each(|(folder, items)| self.items(folder, &items, resource));
    }

    fn send(&mut self, resource: Option<(&'static Bean, &ResourceKey)>, entry: MapEntry) {
        match resource {
            Some((bean, key)) => self.reader.body(bean, key, &[entry]),
            None => self.reader.domain(&Node { place: entry.place, content: NodeContent::Map([entry].into()) }),
        }
    }

    fn resource(&mut self, id: BeanId, bean: &'static Bean, parent: Option<&ResourceKey>) {
        let own = &self.tree[id];
        let Some(place) = own.state.place else {
            return own.key.iter().for_each(|key| self.contents(id, Some((bean, key))));
        };
        let is_telling =
            own.settings.values().any(|setting| bean.field(&setting.name).is_some() && &*setting.name != "Targets");
        if own.is_vague && own.state.presence == Presence::Used && !is_telling && self.tree.child_count(id) == 0 {
            let text = "This is not followed: no file says what kind of bean it changes.";
            return self.note(ImportNoteKind::Problem, place, text.to_owned());
        }
        let holder = match parent {
            Some(key) => {
                Some(ResourceKey { module: key.module.clone().or_else(|| Some(key.name.clone())), ..key.clone() })
            }
            None => (&*own.folder == SERVER_TEMPLATE).then(|| ResourceKey::in_module(Kind::Server, TEMPLATES, "")),
        };
        let (key, at) = (self.reader.key_for(bean, holder.as_ref(), own.name().trim()), self.at(place));
        self.reader.declare(&key, at, inherent(bean, holder.as_ref()));
        if bean.is_weighted() && own.state.presence == Presence::Created {
            self.reader.weighted.insert(key.clone());
        }
        self.list_placeholders(&own.name, place);
        if own.state.presence == Presence::Used {
            self.note(ImportNoteKind::Assumed, place, format!("The real domain has {key}, which this changes."));
        }
        self.contents(id, Some((bean, &key)));
    }

    /// An application, or the domain's work managers, as a model would have them.
    fn deployment(&mut self, id: BeanId, place: Place) {
        let (own, mut written) = (&self.tree[id], self.whole(id, place));
        if &*own.folder != APPLICATION {
            written.key = "".into();
        } else if !own.is_alive() {
            written.key = format!("!{}", written.key).into();
        }
        let content = NodeContent::Map([map(&own.folder, place.text, vec![written])].into());
        let file = place.file.map(|file| self.files.location(file));
        let model =
            file.map(|location| ParsedFile { location, root: Node { place: place.text, content }, is_named: true });
        self.reader.read_deployments(&[], model.as_slice());
    }

    /// Members and JNDI properties are one attribute, so all of them take the place of those before.
    fn items(&mut self, folder: &str, items: &[BeanId], resource: Option<(&'static Bean, &ResourceKey)>) {
        let tree = self.tree;
        let places = items
            .iter()
            .flat_map(|&item| tree[item].state.place.into_iter().chain(changed(&tree[item]).map(|(_, place)| place)));
        let Some(place) = places.last() else { return };
        let written =
            items.iter().filter(|&&item| tree[item].is_alive()).map(|&item| self.whole(item, place)).collect();
        let place = self.at(place);
        if folder != GROUP_PARAMS {
            self.send(resource, entry(folder, place, NodeContent::Null));
        }
        self.send(resource, map(folder, place, written));
    }

    /// A bean under its name, with all that is in it but credentials.
    fn whole(&mut self, id: BeanId, place: Place) -> MapEntry {
        let (tree, mut entries) = (self.tree, Vec::new());
        let is_kept = matches!(tree[id].role, Role::Item) && !is_secret_name(tree[id].name());
        for setting in tree[id].settings.values() {
            let is_secret =
                is_secret_name(&setting.name) || (tree[id].parent != ROOT && is_secret_name(tree[id].name()));
            if matches!(tree[id].role, Role::Item) || !is_secret {
                entries.push(self.setting(setting, setting.place.unwrap_or(place), is_kept));
            }
        }
        for child in tree.children(id).into_iter().filter(|&child| tree[child].is_alive()) {
            entries.push(map(&tree[child].folder, place.text, vec![self.whole(child, place)]));
        }
        map(tree[id].name(), place.text, entries)
    }

    fn setting(&mut self, setting: &Setting, place: Place, is_modelled: bool) -> MapEntry {
        let mut nodes = Vec::new();
        for item in &setting.items {
            let item = if let Value::Bean(bean) = item { &self.tree[*bean].name } else { item };
            if is_modelled {
                self.list_placeholders(item, place);
            }
            let text = match item {
                Value::Bool(flag) => flag.to_string().into(),
                Value::Int(number) => number.to_string().into(),
                Value::Float(number) => number.to_string().into(),
                _ => item.spelled().cloned().unwrap_or_default(),
            };
            nodes.push(Node { place: place.text, content: NodeContent::Quoted(text) });
        }
        let content = match nodes.pop_if(|_| !setting.is_list) {
            Some(node) => node.content,
            None if nodes.is_empty() => NodeContent::Null,
            None => NodeContent::List(nodes.into()),
        };
        entry(&setting.name, self.at(place), content)
    }

    fn list_placeholders(&mut self, value: &Value, place: Place) {
        let Some(unknown) = value.unknown().filter(|unknown| is_placeholder(&unknown.text)) else { return };
        for cause in unknown.causes.iter().filter(|cause| &***cause != PASSWORD) {
            if self.listed.insert(cause.clone()) {
                self.note(ImportNoteKind::Problem, place, format!("A placeholder stands for what depends on {cause}."));
            }
        }
    }
}

fn changed(bean: &TreeBean) -> impl Iterator<Item = (&Setting, Place)> {
    bean.settings.values().filter_map(|setting| Some((setting, setting.place?)))
}
