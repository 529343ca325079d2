//! Applications: their message-driven beans and their own JMS modules, as a deployment and its plan make them.
//!
//! `files` sorts the descriptors into applications, and `deployments` has what the domain says of each. `plan` changes
//! the descriptors' trees, from which `modules` and then `beans` fill the model.

mod beans;
mod deployments;
mod element;
mod files;
mod modules;
mod path;
mod plan;
mod targets;
mod threads;

use std::collections::{BTreeMap, BTreeSet};

use self::deployments::Deployment;
pub(super) use self::deployments::Deployments;
pub(super) use self::files::ApplicationFiles;
use self::files::{Descriptor, Digest};
use self::plan::Plan;
use self::targets::Placer;
use super::{Reader, stem};
use crate::document::xml::XmlNode;
use crate::domain::catalog::application::{DEPLOYED, OF_CLIENT};
use crate::domain::{Attributes, Kind, ResourceKey};
use crate::scenario::file::MAX_RESOURCES;
use crate::sort::OrderBy;
use crate::weblogic::archive::is_application_archive;
use crate::weblogic::input::{base_name, has_extension};
use crate::weblogic::note::listed;
use crate::weblogic::{FileLocation, ImportNoteKind, InputError};

/// Where build tools and IDEs keep descriptors. These say nothing of the application's name.
const LAYOUT_FOLDERS: &[&str] = &[
    "",
    ".",
    "..",
    "src",
    "main",
    "resources",
    "webapp",
    "application",
    "target",
    "build",
    "classes",
    "ejbModule",
    "EarContent",
    "WebContent",
];

/// The applications of one import, before the domain is fully read.
pub(super) struct FoundApplications {
    all: Vec<Application>,
    plans: Vec<Plan>,
}

#[derive(Default)]
struct Application {
    /// The path of its archive or folder, or of its one file.
    root: String,
    /// Its weblogic-application.xml.
    descriptor: Option<Descriptor>,
    ejb_modules: Vec<EjbModule>,
    jms_modules: Vec<JmsModule>,
    deployment: Option<Deployment>,
}

/// The beans of one jar or war.
#[derive(Default)]
struct EjbModule {
    root: String,
    /// Its ejb-jar.xml.
    standard: Option<Descriptor>,
    weblogic: Option<Descriptor>,
    /// The activation properties that a plan has set, in lower case, each after its bean.
    planned: BTreeSet<(String, String)>,
}

struct JmsModule {
    name: String,
    is_packaged: bool,
    descriptor: Descriptor,
}

/// Whether the path leads into, or ends in, a jar, a war or an ear.
fn is_packed(path: &str) -> bool {
    path.split('/').any(is_application_archive)
}

/// What an archive or a folder is called, without its ending.
fn short_name(path: &str) -> &str {
    let name = path.rsplit(['/', '\\']).find(|folder| !LAYOUT_FOLDERS.contains(folder)).unwrap_or_default();
    if is_application_archive(name) || has_extension(name, &["xml"]) { stem(name) } else { name }
}

fn is_same_name(one: &str, other: &str) -> bool {
    !short_name(one).is_empty() && short_name(one).eq_ignore_ascii_case(short_name(other))
}

impl Application {
    fn name(&self) -> &str {
        let own = Some(short_name(&self.root)).filter(|name| !name.is_empty());
        self.deployment.as_ref().map(Deployment::short_name).or(own).unwrap_or("application")
    }

    fn is_loose(&self) -> bool {
        !is_packed(&self.root)
    }

    fn descriptors(&self) -> impl Iterator<Item = &Descriptor> {
        let of_beans = self.ejb_modules.iter().flat_map(EjbModule::descriptors);
        self.descriptor.iter().chain(of_beans).chain(self.jms_modules.iter().map(|module| &module.descriptor))
    }

    fn has_jms(&self) -> bool {
        !self.jms_modules.is_empty() || self.ejb_modules.iter().any(|module| !module.bean_names().is_empty())
    }
}

impl EjbModule {
    fn descriptors(&self) -> impl Iterator<Item = &Descriptor> {
        self.standard.iter().chain(&self.weblogic)
    }

    fn roots(&self) -> [Option<&XmlNode>; 2] {
        [&self.standard, &self.weblogic].map(|side| side.as_ref().map(|descriptor| &descriptor.root))
    }
}

impl FoundApplications {
    /// Gives a name for a scenario that has no other file.
    pub fn read(self, reader: &mut Reader) -> Result<String, InputError> {
        let Self { mut all, plans } = self;
        // Of several copies, the built one counts.
        all.order_by_key(|it| (!has_extension(&it.root, &["ear"]), it.is_loose()));
        let mut deployments = std::mem::take(&mut reader.deployments);
        deployments.hand_out(&mut all, reader);
        all.order_by_key(|application| application.deployment.is_none());
        drop_copies(&mut all);
        plan::apply_all(&mut all, &plans, &mut deployments, reader)?;
        deployments.note_absent(reader);

        let mut placer = Placer::new(reader);
        let mut named = Vec::new();
        let are_all_there_is = reader.model.len() == 1 && !all.iter().any(Application::has_jms);
        for application in &mut all {
            note_files(application, are_all_there_is, reader);
            if application.has_jms() {
                let name = declare(application, reader);
                let links = modules::read(application, &name, &placer, reader);
                named.push((&*application, name, links));
            }
        }
        placer.index_destinations(&reader.model);
        for (application, name, links) in &named {
            beans::read(application, beans::Home { name, links, deployments: &deployments, placer: &placer }, reader);
        }
        // All its beans may have been left out.
        let owners: BTreeSet<_> =
            reader.model.iter().filter_map(|it| it.attributes.text(&OF_CLIENT)).map(str::to_owned).collect();
        reader.model.retain(|key| key.kind != Kind::Application || owners.contains(&*key.name));
        // As a file's name, whose ending is taken off.
        Ok(format!("{}.ear", named.first().map_or("application", |(_, name, _)| name)))
    }
}

/// A project's folder has each descriptor in its sources, among its classes and in its archives.
fn drop_copies(all: &mut [Application]) {
    let mut seen = BTreeMap::<(String, Vec<Digest>), usize>::new();
    for (index, application) in all.iter_mut().enumerate() {
        let is_deployed = application.deployment.is_some();
        let mut is_new = |key| match seen.insert(key, index) {
            Some(earlier) => is_deployed && earlier != index,
            None => true,
        };
        application.ejb_modules.retain(|it| is_new((String::new(), it.descriptors().map(|it| it.digest).collect())));
        application.jms_modules.retain(|it| is_new((it.name.clone(), vec![it.descriptor.digest])));
    }
}

/// Those that were only found, and are not about JMS, are passed over, unless nothing else would be said.
fn note_files(application: &Application, tells_all: bool, reader: &mut Reader) {
    let has_jms = application.has_jms();
    let mut note = |descriptor: &Descriptor, matters: bool, text: &str| {
        if descriptor.is_a_file() && (matters || tells_all || descriptor.is_named) {
            reader.note(ImportNoteKind::Read, Some(descriptor.location.clone()), text.to_owned());
        }
    };
    if let Some(descriptor) = &application.descriptor {
        note(descriptor, has_jms, &format!("The descriptor of application {}.", application.name()));
    }
    for module in &application.ejb_modules {
        let names = Vec::from_iter(module.bean_names());
        let text = match names.is_empty() {
            true => {
                "A bean descriptor without a message-driven bean. Classes, and so annotations, are not read.".into()
            }
            false => format!("A bean descriptor, for {}.", listed(&names)),
        };
        module.descriptors().for_each(|descriptor| note(descriptor, !names.is_empty(), &text));
    }
    for module in &application.ejb_modules {
        let unclear = module.unclear_beans();
        if let Some(file) =
            module.weblogic.as_ref().filter(|it| !unclear.is_empty() && (has_jms || tells_all || it.is_named))
        {
            let text = format!(
                "These beans are incomplete, and left out: {}. They have a work manager, but only annotations say whether they are message-driven.",
                listed(&unclear)
            );
            reader.note(ImportNoteKind::Problem, Some(file.location.clone()), text);
        }
    }
}

fn declare(application: &Application, reader: &mut Reader) -> String {
    let key = reader.free_key(Kind::Application, application.name(), "");
    let deployment = application.deployment.as_ref();
    let location = deployment.map(|it| &it.location).or(application.descriptors().next().map(|it| &it.location));
    let has_no_target = deployment.is_some_and(|deployment| !deployment.own.has_any_target());
    if has_no_target {
        let text = format!("The {key} has no target, so it is undeployed. Deploy it to see it run.");
        reader.note(ImportNoteKind::Problem, location.cloned(), text);
    }
    reader.put(&key, Attributes::default().with(&DEPLOYED, has_no_target.then_some(false)), location.cloned());
    key.name.to_string()
}

impl Reader {
    /// `wanted` if nothing has that name, or else with its application's in front, and then with a number.
    fn free_key(&self, kind: Kind, wanted: &str, application: &str) -> ResourceKey {
        let is_forbidden = |letter: char| matches!(letter, ',' | '!' | '@') || letter.is_control();
        let wanted: String = wanted.replace(is_forbidden, "_").chars().take(90).collect();
        let qualified = if application.is_empty() { wanted.clone() } else { format!("{application}#{wanted}") };
        let rivals: Vec<_> = Kind::ALL.iter().filter(|other| other.family() == kind.family()).collect();
        let is_free =
            |name: &String| rivals.iter().all(|&&rival| self.model.get(&ResourceKey::new(rival, name)).is_none());
        let numbered = (self.resource_count..).map(|number| format!("{qualified}-{number}"));
        let mut names = [wanted, qualified.clone(), format!("{qualified}-2")].into_iter().chain(numbered);
        ResourceKey::new(kind, &names.find(is_free).unwrap_or_default())
    }

    /// Declares a resource at a place that need not be in the file that is being read.
    fn put(&mut self, key: &ResourceKey, values: Attributes, location: Option<FileLocation>) {
        self.resource_count += 1;
        if self.resource_count <= MAX_RESOURCES {
            self.model.put(key.clone(), values);
            self.locations.extend(location.map(|location| ((key.clone(), ""), location)));
        }
    }
}

fn is_same_file_name(one: &str, other: &str) -> bool {
    base_name(one).eq_ignore_ascii_case(base_name(other))
}
