//! From WebLogic's files to a scenario. Only what cannot be parsed is refused; all else is imported and noted.

mod complete;
mod reader;
mod survey;
mod values;
mod wdt;
mod xml;

use std::collections::BTreeMap;
use std::rc::Rc;

use super::input::base_name;
use super::{Input, Note, Refusal, Spot, Topic};
use crate::domain::{Attributes, Finding, Kind, Model, ResourceKey};
use crate::scenario::file::{FileKind, Gap, GapKind};
use crate::scenario::{Origin, Scenario, SourceMap};
pub(super) use reader::{Form, Reader};
use survey::{Document, Survey, wrong_kind};
pub(super) use xml::declared_encoding;

/// Of each resource, and under its name of each attribute.
type Spots = BTreeMap<(ResourceKey, &'static str), Spot>;

pub struct Import {
    /// What the files declare, until `add_demo` adds to it.
    pub scenario: Scenario,
    /// By topic.
    pub notes: Vec<Note>,
    /// The notes that `check` reports.
    pub gaps: Vec<Gap>,
    hosts: Vec<String>,
    /// WebLogic's files, but no config.xml: they may name what only the real domain declares.
    pub(in crate::weblogic) is_partial: bool,
    pub(in crate::weblogic) files: Files,
    sources: Sources,
}

/// The files that were read, by their paths.
#[derive(Default)]
pub(in crate::weblogic) struct Files {
    pub config: Option<Rc<str>>,
    /// By the name of the module.
    pub descriptors: BTreeMap<Rc<str>, Rc<str>>,
    pub has_models: bool,
}

enum Sources {
    WebLogic(Spots),
    Scenario(Spot, SourceMap),
}

impl Import {
    /// False when the input was one scenario file.
    pub fn is_weblogic(&self) -> bool {
        matches!(self.sources, Sources::WebLogic(_))
    }

    /// The attribute at fault if a file sets it, else its resource. None for a stand-in.
    pub fn spot(&self, finding: &Finding) -> Option<Spot> {
        match &self.sources {
            Sources::Scenario(file, map) => Some(file.at(map.finding(finding))),
            Sources::WebLogic(spots) => {
                let of = |attribute| spots.get(&(finding.resource.clone(), attribute));
                finding.attribute.and_then(of).or_else(|| of("")).cloned()
            }
        }
    }

    /// A scenario without a name is called after its file.
    pub fn into_named_scenario(mut self) -> Scenario {
        if let (Sources::Scenario(spot, _), "") = (&self.sources, &*self.scenario.name) {
            self.scenario.name = stem(&spot.file).to_owned();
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
    pub(in crate::weblogic) fn origin(&self, assumed: Model) -> Origin {
        let short = |gap: &Gap| Gap { file: gap.file.as_deref().map(|path| base_name(path).to_owned()), ..gap.clone() };
        let gaps = self.gaps.iter().map(short).collect();
        Origin { declared: self.scenario.model.clone(), assumed, gaps, hosts: self.hosts.clone() }
    }
}

impl Input {
    /// Reads a domain's files, descriptors, WDT models with their variables, one REST bean, or one scenario.
    pub fn import(&self) -> Result<Import, Refusal> {
        let mut survey = Survey::of(self)?;
        if survey.is_empty() {
            return self.import_other(survey);
        }
        let mut reader = Reader::default();
        let passed =
            |(other, text): (Document, String)| Refusal::new(&other.spot.file, wrong_kind(FileKind::of(&text)));
        survey.unread.extend(survey.others.drain(..).map(passed));
        reader.has_whole_domain = survey.has_whole_domain;
        reader.files.config = survey.domains.first().map(|document| document.spot.file.clone());
        reader.files.has_models = !survey.models.is_empty();
        for Refusal { spot, cause } in survey.unread {
            reader.note(Topic::Problem, Some(spot), format!("This file is not read: {cause}."));
        }
        let is_named = |spot: &Spot| self.sources.iter().any(|source| source.replace('\\', "/") == *spot.file);
        for (spot, text) in survey.variables.into_iter().filter(|(spot, _)| is_named(spot) || !survey.models.is_empty())
        {
            let count = reader.variables.read(&text);
            reader.note(Topic::Read, Some(spot), format!("Variables: {count}."));
        }
        for Document { spot, root, .. } in &survey.domains {
            reader.start(spot, Form::Xml, "The domain's configuration.");
            reader.domain(root);
        }
        read_descriptors(&mut reader, &survey.descriptors, survey.domains.first());
        reader.before_models = reader.model.clone();
        for (index, Document { spot, root, .. }) in survey.models.iter().enumerate() {
            let is_first = index == 0 && survey.domains.is_empty() && survey.descriptors.is_empty();
            reader.start(
                spot,
                Form::Wdt,
                if is_first { "A WDT model." } else { "A WDT model, merged over the files before it." },
            );
            reader.wdt_model(root);
        }
        let first = survey.domains.iter().chain(&survey.models).chain(&survey.descriptors).next();
        reader.finish(first.map_or("", |document| &document.spot.file))
    }

    fn import_other(&self, mut survey: Survey) -> Result<Import, Refusal> {
        let Some((Document { spot, root, .. }, text)) = survey.others.pop() else {
            let cause = match survey.variables.len() {
                0 => "it holds no config.xml, JMS module descriptor or WDT model",
                _ => "it holds variables, but no WDT model to put them in",
            };
            return Err(survey.unread.pop().unwrap_or_else(|| Refusal::new(&self.sources.join(", "), cause)));
        };
        if let Some((other, _)) = survey.others.first() {
            let cause =
                format!("neither it nor {} is a WebLogic file, and scenarios open one at a time", other.spot.file);
            return Err(Refusal { spot, cause });
        }
        let is_scenario = ["format", "domain", "clients", "script"].iter().any(|key| root.entry(key).is_some());
        if let Some(bean) = super::rest::lone_bean(&root).filter(|_| !is_scenario) {
            let mut reader = Reader::default();
            reader.start(&spot, Form::Rest, "A bean in its REST form.");
            reader.lone_bean(bean, stem(&spot.file), &root);
            return reader.finish(&spot.file);
        }
        match Scenario::parse_mapped(&text) {
            Ok((scenario, map)) => Ok(Import {
                gaps: scenario.gaps().cloned().collect(),
                scenario,
                notes: Vec::new(),
                hosts: Vec::new(),
                is_partial: false,
                files: Files::default(),
                sources: Sources::Scenario(spot, map),
            }),
            Err(error) => Err(match FileKind::of(&text) {
                FileKind::Scenario | FileKind::UnclearYaml => Refusal::of(&spot.file, error),
                other => Refusal::new(&spot.file, wrong_kind(other)),
            }),
        }
    }
}

/// With a config.xml, each module takes the file that it names. Without, each descriptor is a module.
fn read_descriptors(reader: &mut Reader, descriptors: &[Document], domain: Option<&Document>) {
    let mut unused: BTreeMap<_, _> = descriptors.iter().map(|document| (&document.spot.file, document)).collect();
    let by_name = |name: &str| base_name(name).to_lowercase();
    let mut namesakes = BTreeMap::<_, Vec<_>>::new();
    descriptors.iter().for_each(|document| namesakes.entry(by_name(&document.spot.file)).or_default().push(document));
    let folder = domain.map_or("", |Document { spot, .. }| &spot.file[..spot.file.len() - base_name(&spot.file).len()]);
    let modules: Vec<_> = reader.model.of_kind(Kind::Module).map(|module| module.key.clone()).collect();
    for module in modules {
        let named = reader.aside(&module, "DescriptorFileName").map(|name| name.replace('\\', "/"));
        let name = named.unwrap_or_else(|| format!("jms/{}-jms.xml", module.name));
        let found = namesakes.get(&by_name(&name)).and_then(|all| {
            all.iter().find(|document| *document.spot.file == format!("{folder}{name}")).or(all.first())
        });
        if let Some(Document { spot, root, .. }) = found {
            if unused.remove(&spot.file).is_none() {
                let text = format!("The descriptor of {module}, {name}, is another module's, so the module is empty.");
                reader.gap(GapKind::MissingDescriptor, reader.spot_of(&module), (module, None), text);
                continue;
            }
            reader.start(spot, Form::Xml, &format!("The descriptor of {module}."));
            reader.files.descriptors.insert(module.name.clone(), spot.file.clone());
            reader.descriptor(&module, root);
        } else {
            let text = format!("The descriptor of {module}, {name}, is not among the files, so the module is empty.");
            reader.gap(GapKind::MissingDescriptor, reader.spot_of(&module), (module, None), text);
        }
    }
    for Document { spot, root, is_named } in descriptors.iter().filter(|found| unused.contains_key(&found.spot.file)) {
        if let Some(domain) = domain.filter(|_| !is_named) {
            let text = format!("This descriptor is not read: no module of {} names it.", base_name(&domain.spot.file));
            reader.note(Topic::Problem, Some(spot.clone()), text);
            continue;
        }
        let module = ResourceKey::new(Kind::Module, stem(&spot.file));
        reader.start(spot, Form::Xml, &format!("A descriptor on its own, as {module}."));
        reader.declare(&module, root.place, Attributes::default());
        reader.files.descriptors.insert(module.name.clone(), spot.file.clone());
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
