//! Which files are an application's, and which of them belong together. Their paths tell, and else their content.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use indexmap::IndexMap;

use super::plan::Plan;
use super::{Application, EjbModule, FoundApplications, JmsModule, is_packed, is_same_file_name};
use crate::document::xml::{self, XmlExtent, XmlNode};
use crate::document::{ReadError, TextPlace};
use crate::domain::Kind;
use crate::weblogic::import::recognized::ParsedFile;
use crate::weblogic::import::xml::NAMING_ATTRIBUTES;
use crate::weblogic::import::{Reader, stem};
use crate::weblogic::input::{InputFile, base_name, has_extension};
use crate::weblogic::{FileLocation, ImportNoteKind, InputError};

/// Of descriptors and plans together. Matching them with each other takes longer than reading them.
const MAX_DESCRIPTORS: usize = 1000;

/// The checksum and the length of a text.
pub(super) type Digest = (u32, usize);

pub(super) struct Descriptor {
    pub location: FileLocation,
    pub is_named: bool,
    pub root: XmlNode,
    pub digest: Digest,
}

impl Descriptor {
    fn parse(path: &str, is_named: bool, text: &str, attributes: &[&str]) -> Result<Self, ReadError> {
        let root = xml::parse(text, XmlExtent::Document, attributes)?.pop();
        let root = root.ok_or_else(|| TextPlace::START.error("this is not XML: it has no element"))?;
        let digest = (crc32fast::hash(text.as_bytes()), text.len());
        Ok(Self { location: FileLocation::file(path), is_named, root, digest })
    }

    /// For a plan to fill, where the application has no such file.
    pub fn empty(tag: &str, plan: &FileLocation) -> Self {
        let root = XmlNode::new(tag, "", plan.place.unwrap_or(TextPlace::START));
        Self { location: plan.clone(), is_named: false, root, digest: Digest::default() }
    }

    pub fn is_a_file(&self) -> bool {
        self.digest != Digest::default()
    }

    pub fn at(&self, element: &XmlNode) -> FileLocation {
        self.location.at(element.place)
    }

    /// The archive or folder that it describes.
    fn home(&self) -> &str {
        let folder = parent(&self.location.file);
        let is_metadata = ["META-INF", "WEB-INF"].iter().any(|name| name.eq_ignore_ascii_case(base_name(folder)));
        if is_metadata { parent(folder) } else { folder }
    }
}

fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// The path itself, then each folder above it.
fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| (!path.is_empty()).then(|| parent(path)))
}

#[derive(Default)]
pub(in crate::weblogic::import) struct ApplicationFiles {
    standard: Vec<Descriptor>,
    weblogic: Vec<Descriptor>,
    applications: Vec<Descriptor>,
    plans: Vec<Descriptor>,
    /// The text of each JMS descriptor, by its path, until it is known whose it is.
    modules: BTreeMap<Rc<str>, String>,
    unread: Vec<InputError>,
}

impl ApplicationFiles {
    fn count(&self) -> usize {
        [&self.standard, &self.weblogic, &self.applications, &self.plans].map(Vec::len).iter().sum()
    }

    pub fn is_empty(&self) -> bool {
        self.count() == 0 && self.unread.is_empty()
    }

    /// False if the file is for another reader. `element` is its root.
    pub fn take(&mut self, file: &InputFile, element: &str, text: &str) -> Result<bool, ReadError> {
        let is_full = self.count() >= MAX_DESCRIPTORS;
        let (list, attributes): (_, &[&str]) = match element {
            "ejb-jar" => (&mut self.standard, &[]),
            "weblogic-ejb-jar" => (&mut self.weblogic, &[]),
            "weblogic-application" => (&mut self.applications, &[]),
            "deployment-plan" => (&mut self.plans, &["xsi:nil"]),
            _ => {
                self.modules.extend((element == "weblogic-jms").then(|| (file.path.as_str().into(), text.to_owned())));
                return Ok(false);
            }
        };
        let parsed = match is_full {
            true => {
                Err(TextPlace::START.error(format!("applications have more files than the limit of {MAX_DESCRIPTORS}")))
            }
            false => Descriptor::parse(&file.path, file.is_named, text, attributes),
        };
        match parsed {
            Ok(descriptor) => list.push(descriptor),
            Err(error) if file.is_named => return Err(error),
            Err(error) => self.unread.push(InputError::of(&file.path, error)),
        }
        Ok(true)
    }

    /// Takes the descriptors of application modules out of `descriptors`, which leaves those of system modules.
    pub fn gather(self, reader: &mut Reader, descriptors: &mut Vec<ParsedFile>) -> FoundApplications {
        for InputError { location, cause } in self.unread {
            reader.note(ImportNoteKind::Problem, Some(location), format!("This file is not read: {cause}."));
        }
        let plans: Vec<_> = self.plans.into_iter().map(Plan::of).collect();
        let mut modules = ModuleFiles::new(self.modules, descriptors, reader);
        let mut all = IndexMap::<String, Application>::new();
        for descriptor in self.applications {
            // Loose files of several applications may lie in one folder.
            let home = Some(descriptor.home()).filter(|home| !all.contains_key(*home));
            let root = home.unwrap_or(&descriptor.location.file).to_owned();
            let jms_modules = modules.packaged(&descriptor, reader);
            all.insert(
                root.clone(),
                Application { root, descriptor: Some(descriptor), jms_modules, ..Default::default() },
            );
        }
        let mut loose = all.values().filter(|application| application.is_loose());
        let only_loose = loose.next().filter(|_| loose.next().is_none()).map(|application| application.root.clone());
        for module in paired(self.standard, self.weblogic) {
            let holder = ancestors(&module.root).find(|path| {
                has_extension(path, &["ear"]) || (all.contains_key(*path) && is_packed(path) == is_packed(&module.root))
            });
            // An unpacked ear may have its modules packed; a project has its ear beside its beans.
            let unpacked =
                || Some(parent(&module.root)).filter(|folder| !folder.is_empty() && all.contains_key(*folder));
            let beside = || only_loose.as_deref().filter(|_| !is_packed(&module.root));
            let root = holder.or_else(unpacked).or_else(beside).unwrap_or(&module.root).to_owned();
            let application = all.entry(root.clone()).or_insert_with(|| Application { root, ..Default::default() });
            application.ejb_modules.push(module);
        }
        let mut all: Vec<_> = all.into_values().collect();
        let deployed = reader.deployments.source_paths().filter(|path| has_extension(path, &["xml"]));
        for path in deployed.chain(plans.iter().flat_map(Plan::module_files)) {
            let is_packaged = |it: &Application| {
                it.jms_modules.iter().any(|it| is_same_file_name(&it.descriptor.location.file, path))
            };
            let Some(descriptor) = (!all.iter().any(is_packaged)).then(|| modules.take_loose(path)).flatten() else {
                continue;
            };
            let root = descriptor.location.file.to_string();
            let jms_modules = vec![JmsModule { name: stem(&root).to_owned(), is_packaged: false, descriptor }];
            all.push(Application { root, jms_modules, ..Default::default() });
        }
        modules.withhold_from(descriptors, reader);
        FoundApplications { all, plans }
    }
}

/// Each ejb-jar.xml with its weblogic-ejb-jar.xml: the one beside it, or else a loose one that has one of its beans.
fn paired(standard: Vec<Descriptor>, weblogic: Vec<Descriptor>) -> Vec<EjbModule> {
    let module = |it: Descriptor| EjbModule { root: it.home().to_owned(), standard: Some(it), ..EjbModule::default() };
    let mut modules: Vec<_> = standard.into_iter().map(module).collect();
    let mut declaring = BTreeMap::<String, Vec<usize>>::new();
    for (index, module) in modules.iter().enumerate() {
        module.bean_names().into_iter().for_each(|name| declaring.entry(name.to_owned()).or_default().push(index));
    }
    for descriptor in weblogic {
        let names: BTreeSet<_> =
            descriptor.root.all("weblogic-enterprise-bean").filter_map(|it| it.value("ejb-name")).collect();
        let sharing: BTreeSet<_> = names.into_iter().filter_map(|name| declaring.get(name)).flatten().collect();
        let fit = |index: usize| {
            let (module, shares) = (&modules[index], sharing.contains(&index));
            let is_beside = module.root == descriptor.home();
            let are_loose = !is_packed(&module.root) && !is_packed(descriptor.home());
            (module.weblogic.is_none() && (is_beside || (shares && are_loose))).then_some((!is_beside, !shares, index))
        };
        match (0..modules.len()).filter_map(fit).min() {
            Some((.., index)) => modules[index].weblogic = Some(descriptor),
            None => {
                let root = descriptor.home().to_owned();
                modules.push(EjbModule { root, weblogic: Some(descriptor), ..EjbModule::default() });
            }
        }
    }
    modules
}

/// The JMS descriptors, of which applications take theirs.
struct ModuleFiles {
    texts: BTreeMap<Rc<str>, String>,
    /// By its name in lower case, each that is in no archive and that no system module names.
    loose: BTreeMap<String, Vec<Rc<str>>>,
    taken: BTreeSet<Rc<str>>,
}

impl ModuleFiles {
    fn new(texts: BTreeMap<Rc<str>, String>, descriptors: &[ParsedFile], reader: &Reader) -> Self {
        let mut loose = BTreeMap::<_, Vec<_>>::new();
        for path in descriptors.iter().map(|it| &it.location.file).filter(|path| !is_packed(path)) {
            loose.entry(base_name(path).to_lowercase()).or_default().push(path.clone());
        }
        for module in reader.model.of_kind(Kind::Module) {
            let named = reader.aside(&module.key, "DescriptorFileName").map(|path| base_name(path).to_owned());
            loose.remove(&named.unwrap_or_else(|| format!("{}-jms.xml", module.key.name)).to_lowercase());
        }
        Self { texts, loose, taken: BTreeSet::new() }
    }

    fn take(&mut self, path: &str) -> Option<Descriptor> {
        let (path, text) = self.texts.remove_entry(path)?;
        self.taken.insert(path.clone());
        Descriptor::parse(&path, false, &text, NAMING_ATTRIBUTES).ok()
    }

    fn take_loose(&mut self, path: &str) -> Option<Descriptor> {
        let namesakes = self.loose.get(&base_name(path).to_lowercase())?;
        let free = namesakes.iter().find(|path| self.texts.contains_key(*path))?.clone();
        self.take(&free)
    }

    /// APP-2.
    fn packaged(&mut self, application: &Descriptor, reader: &mut Reader) -> Vec<JmsModule> {
        let mut modules = Vec::new();
        for module in application.root.all("module") {
            let path = module.value("path").unwrap_or_default().replace('\\', "/");
            let path = path.trim_start_matches("./").trim_start_matches('/');
            let name = module.value("name").unwrap_or(stem(path)).to_owned();
            let mut problem = |text| reader.note(ImportNoteKind::Problem, Some(application.at(module)), text);
            match module.value("type") {
                Some(kind) if kind.eq_ignore_ascii_case("JMS") => {}
                None if path.ends_with("-jms.xml") => {
                    problem(format!(
                        "Module {name} has no type, which means JDBC, so it is left out. Give it the type JMS."
                    ));
                    self.take(&within(application.home(), path)).or_else(|| self.take_loose(path));
                    continue;
                }
                _ => continue,
            }
            let own = self.take(&within(application.home(), path));
            match own.or_else(|| (!is_packed(application.home())).then(|| self.take_loose(path)).flatten()) {
                Some(descriptor) => modules.push(JmsModule { name, is_packaged: true, descriptor }),
                None => problem(format!(
                    "The descriptor of application module {name} is not among the files, so it is left out."
                )),
            }
        }
        modules
    }

    /// What lies in an ear or a war is no system module, even if its application does not list it.
    fn withhold_from(&self, descriptors: &mut Vec<ParsedFile>, reader: &mut Reader) {
        descriptors.retain(|ParsedFile { location, .. }| {
            let is_unlisted = !self.taken.contains(&location.file)
                && ancestors(&location.file).any(|path| has_extension(path, &["ear", "war"]));
            if is_unlisted {
                let text = "This descriptor is not read: no weblogic-application.xml lists it as a JMS module.";
                reader.note(ImportNoteKind::Problem, Some(location.clone()), text.to_owned());
            }
            !is_unlisted && !self.taken.contains(&location.file)
        });
    }
}

fn within(folder: &str, path: &str) -> String {
    if folder.is_empty() { path.to_owned() } else { format!("{folder}/{path}") }
}
