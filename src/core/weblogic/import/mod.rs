//! From WebLogic's files to a scenario. Only what cannot be parsed is refused; all else is imported and noted.

mod applications;
mod complete;
mod kubernetes;
mod reader;
mod recognized;
mod runtime;
mod spring;
mod unmodelled;
mod values;
mod wdt;
mod wlst;
mod xml;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::input::base_name;
use super::{FileLocation, ImportNote, ImportNoteKind, Input, InputError};
use crate::domain::{Attributes, Finding, Kind, Model, ResourceKey};
use crate::scenario::file::{FileKind, Gap, GapKind};
use crate::scenario::{ImportRecord, Scenario, SourceMap};
pub(super) use reader::{FileForm, Reader};
use recognized::{ParsedFile, RecognizedFiles, readable_kinds, wrong_kind};
pub use runtime::Observed;
pub(super) use runtime::is_log_name;
pub(super) use unmodelled::UnmodelledSettings;

/// Of each resource, and under its name of each attribute.
type Locations = BTreeMap<(ResourceKey, &'static str), FileLocation>;

pub struct Import {
    /// What the files declare, until `add_demo` adds to it.
    pub scenario: Scenario,
    /// By topic.
    pub notes: Vec<ImportNote>,
    /// The notes that `check` reports.
    pub gaps: Vec<Gap>,
    pub observed: Observed,
    hosts: Vec<String>,
    /// The JNDI names that Spring's files say are topics.
    pub topic_names: BTreeSet<String>,
    /// Of undeclared names, whether a script takes each for a server or a cluster.
    pub(in crate::weblogic) target_kinds: BTreeMap<String, Kind>,
    /// WebLogic's files, but no config.xml: they may name what only the real domain declares.
    pub(in crate::weblogic) is_partial: bool,
    pub(in crate::weblogic) files: ImportedFiles,
    pub(in crate::weblogic) unmodelled_settings: UnmodelledSettings,
    sources: ImportSource,
}

/// The files that were read, by their paths.
#[derive(Default)]
pub(in crate::weblogic) struct ImportedFiles {
    pub config: Option<Rc<str>>,
    /// By the name of the module.
    pub descriptors: BTreeMap<Rc<str>, Rc<str>>,
    pub has_models: bool,
}

enum ImportSource {
    WebLogic(Locations),
    Scenario(FileLocation, SourceMap),
}

impl Import {
    /// False when the input was one scenario file.
    pub fn is_weblogic(&self) -> bool {
        matches!(self.sources, ImportSource::WebLogic(_))
    }

    /// The attribute at fault if a file sets it, else its resource. None for a stand-in.
    pub fn location(&self, finding: &Finding) -> Option<FileLocation> {
        match &self.sources {
            ImportSource::Scenario(file, map) => Some(file.at(map.finding(finding))),
            ImportSource::WebLogic(locations) => {
                let of = |attribute| locations.get(&(finding.resource.clone(), attribute));
                finding.attribute.and_then(of).or_else(|| of("")).cloned()
            }
        }
    }

    /// A scenario without a name is called after its file.
    pub fn into_named_scenario(mut self) -> Scenario {
        if let (ImportSource::Scenario(location, _), "") = (&self.sources, &*self.scenario.name) {
            self.scenario.name = stem(&location.file).to_owned();
        }
        self.scenario
    }

    /// Keeps the domain as it is now in the scenario, to tell later changes from it.
    pub fn keep_baseline(&mut self) {
        if self.is_weblogic() && self.scenario.imported.is_none() {
            self.scenario.imported = Some(self.origin(Model::default()).into());
        }
    }

    /// A scenario is passed on, so it names files without their folders.
    pub(in crate::weblogic) fn origin(&self, assumed: Model) -> ImportRecord {
        let short = |gap: &Gap| Gap { file: gap.file.as_deref().map(|path| base_name(path).to_owned()), ..gap.clone() };
        let gaps = self.gaps.iter().map(short).collect();
        // Runtime names have added stand-ins already.
        if let Some(mut record) = self.scenario.imported.as_deref().cloned() {
            assumed.iter().for_each(|resource| record.assumed.put(resource.key.clone(), resource.attributes.clone()));
            return record;
        }
        let mut declared = self.scenario.model.clone();
        declared.retain(|key| !key.kind.is_client());
        ImportRecord { declared, assumed, gaps, hosts: self.hosts.clone() }
    }
}

impl Input {
    /// Reads any mix of a domain's and its applications' files, or one REST bean, or one scenario.
    pub fn import(&self) -> Result<Import, InputError> {
        self.import_kinds::<true>()
    }

    /// Only config.xml, descriptors, WDT models and scenarios. The page's main module links no other reader.
    pub fn import_configuration(&self) -> Result<Import, InputError> {
        self.import_kinds::<false>()
    }

    /// If the input is one scenario file, which needs none of the readers.
    pub fn lone_scenario(&self) -> Option<Scenario> {
        let import = (self.files.len() == 1).then(|| self.import_configuration().ok())??;
        (!import.is_weblogic()).then(|| import.into_named_scenario())
    }

    /// `ALL` is a constant, so that what it guards is not even linked where it is off.
    fn import_kinds<const ALL: bool>(&self) -> Result<Import, InputError> {
        let mut recognized = RecognizedFiles::of::<ALL>(self)?;
        if !ALL {
            return self.import_recognized::<ALL>(recognized);
        }
        let runtime = std::mem::take(&mut recognized.runtime);
        let is_alone = recognized.is_empty() && recognized.others.is_empty();
        let empty = is_alone.then(|| runtime.empty_domain(&recognized.unread)).flatten();
        runtime.apply(empty.unwrap_or_else(|| self.import_recognized::<ALL>(recognized))?)
    }

    fn import_recognized<const ALL: bool>(&self, mut recognized: RecognizedFiles) -> Result<Import, InputError> {
        if recognized.is_empty() {
            return self.import_other::<ALL>(recognized);
        }
        let mut reader = Reader::default();
        let passed = |(other, text): (ParsedFile, String)| {
            InputError::new(&other.location.file, wrong_kind::<ALL>(FileKind::of(&text)))
        };
        recognized.unread.extend(recognized.others.drain(..).map(passed));
        reader.has_whole_domain = recognized.has_whole_domain;
        reader.files.config = recognized.domains.first().map(|document| document.location.file.clone());
        reader.files.has_models = !recognized.models.is_empty();
        for InputError { location, cause } in recognized.unread {
            reader.note(ImportNoteKind::Problem, Some(location), format!("This file is not read: {cause}."));
        }
        let is_named =
            |location: &FileLocation| self.sources.iter().any(|source| source.replace('\\', "/") == *location.file);
        for (location, text) in
            recognized.variables.into_iter().filter(|(location, _)| is_named(location) || !recognized.models.is_empty())
        {
            let count = reader.variables.read(&text);
            reader.note(ImportNoteKind::Read, Some(location), format!("Variables: {count}."));
        }
        for ParsedFile { location, root, .. } in &recognized.domains {
            reader.start(location, FileForm::Xml, "The domain's configuration.");
            reader.domain(root);
        }
        let mut applications = None;
        if ALL {
            reader.read_deployments(&recognized.domains, &recognized.models);
            applications = Some(recognized.applications.gather(&mut reader, &mut recognized.descriptors));
        }
        read_descriptors(&mut reader, &recognized.descriptors, recognized.domains.first());
        reader.before_models = reader.model.clone();
        for (index, ParsedFile { location, root, .. }) in recognized.models.iter().enumerate() {
            let is_first = index == 0 && recognized.domains.is_empty() && recognized.descriptors.is_empty();
            reader.start(
                location,
                FileForm::Wdt,
                if is_first { "A WDT model." } else { "A WDT model, merged over the files before it." },
            );
            reader.wdt_model(root);
        }
        if ALL {
            reader.scripts(&recognized.scripts)?;
        }
        let application = match applications {
            Some(applications) if ALL => applications.read(&mut reader)?,
            _ => String::new(),
        };
        if ALL {
            recognized.spring.read_into(&mut reader)?;
        }
        let other = recognized.spring.first_file().filter(|_| application.is_empty()).unwrap_or(&application);
        let first = recognized.domains.iter().chain(&recognized.models).chain(&recognized.descriptors).next();
        reader
            .finish(first.map_or(recognized.scripts.first_path().unwrap_or(other), |document| &document.location.file))
    }

    fn import_other<const ALL: bool>(&self, mut recognized: RecognizedFiles) -> Result<Import, InputError> {
        let Some((ParsedFile { location, root, .. }, text)) = recognized.others.pop() else {
            let cause = match recognized.variables.len() {
                0 => format!("it holds no config.xml, and nothing else about JMS; {}", readable_kinds::<ALL>()),
                _ => "it holds variables, but no WDT model to put them in".to_owned(),
            };
            return Err(recognized.unread.pop().or(recognized.spring.failure()).unwrap_or_else(|| self.error(cause)));
        };
        if let Some((other, _)) = recognized.others.first() {
            let cause =
                format!("neither it nor {} is a WebLogic file, and scenarios open one at a time", other.location.file);
            return Err(InputError { location, cause });
        }
        let is_scenario = ["format", "domain", "clients", "script"].iter().any(|key| root.entry(key).is_some());
        if let Some(bean) = super::rest::lone_bean(&root).filter(|_| !is_scenario) {
            let mut reader = Reader::default();
            reader.start(&location, FileForm::Rest, "A bean in its REST form.");
            reader.lone_bean(bean, stem(&location.file), &root);
            return reader.finish(&location.file);
        }
        match Scenario::parse_mapped(&text) {
            Ok((scenario, map)) => Ok(Import {
                gaps: scenario.gaps().cloned().collect(),
                scenario,
                notes: Vec::new(),
                observed: Observed::default(),
                hosts: Vec::new(),
                topic_names: BTreeSet::new(),
                target_kinds: BTreeMap::new(),
                is_partial: false,
                files: ImportedFiles::default(),
                unmodelled_settings: UnmodelledSettings::default(),
                sources: ImportSource::Scenario(location, map),
            }),
            Err(error) => Err(match FileKind::of(&text) {
                FileKind::Scenario | FileKind::UnclearYaml => InputError::of(&location.file, error),
                other => InputError::new(&location.file, wrong_kind::<ALL>(other)),
            }),
        }
    }
}

/// With a config.xml, each module takes the file that it names. Without, each descriptor is a module.
fn read_descriptors(reader: &mut Reader, descriptors: &[ParsedFile], domain: Option<&ParsedFile>) {
    let mut unused: BTreeMap<_, _> = descriptors.iter().map(|document| (&document.location.file, document)).collect();
    let by_name = |name: &str| base_name(name).to_lowercase();
    let mut namesakes = BTreeMap::<_, Vec<_>>::new();
    descriptors
        .iter()
        .for_each(|document| namesakes.entry(by_name(&document.location.file)).or_default().push(document));
    let folder = domain.map_or("", |ParsedFile { location, .. }| {
        &location.file[..location.file.len() - base_name(&location.file).len()]
    });
    let modules: Vec<_> = reader.model.of_kind(Kind::Module).map(|module| module.key.clone()).collect();
    for module in modules {
        let named = reader.aside(&module, "DescriptorFileName").map(|name| name.replace('\\', "/"));
        let name = named.unwrap_or_else(|| format!("jms/{}-jms.xml", module.name));
        let found = namesakes.get(&by_name(&name)).and_then(|all| {
            all.iter().find(|document| *document.location.file == format!("{folder}{name}")).or(all.first())
        });
        if let Some(ParsedFile { location, root, .. }) = found {
            if unused.remove(&location.file).is_none() {
                let text = format!("The descriptor of {module}, {name}, is another module's, so the module is empty.");
                reader.gap(GapKind::MissingDescriptor, reader.location_of(&module), (module, None), text);
                continue;
            }
            reader.start(location, FileForm::Xml, &format!("The descriptor of {module}."));
            reader.files.descriptors.insert(module.name.clone(), location.file.clone());
            reader.descriptor(&module, root);
        } else {
            let text = format!("The descriptor of {module}, {name}, is not among the files, so the module is empty.");
            reader.gap(GapKind::MissingDescriptor, reader.location_of(&module), (module, None), text);
        }
    }
    for ParsedFile { location, root, is_named } in
        descriptors.iter().filter(|found| unused.contains_key(&found.location.file))
    {
        if let Some(domain) = domain.filter(|_| !is_named) {
            let text =
                format!("This descriptor is not read: no module of {} names it.", base_name(&domain.location.file));
            reader.note(ImportNoteKind::Problem, Some(location.clone()), text);
            continue;
        }
        let module = ResourceKey::new(Kind::Module, stem(&location.file));
        reader.start(location, FileForm::Xml, &format!("A descriptor on its own, as {module}."));
        reader.declare(&module, root.place, Attributes::default());
        reader.files.descriptors.insert(module.name.clone(), location.file.clone());
        reader.descriptor(&module, root);
    }
}

/// A file's name without its ending, and without the `-jms` of a descriptor.
fn stem(path: &str) -> &str {
    let name = base_name(path).trim_matches(['<', '>']);
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    let module =
        stem.split_at_checked(stem.len().saturating_sub(4)).filter(|(_, end)| end.eq_ignore_ascii_case("-jms"));
    [module.map(|(module, _)| module), Some(stem)]
        .into_iter()
        .flatten()
        .map(str::trim)
        .find(|name| !name.is_empty())
        .unwrap_or("module")
}
