//! Deployment plans: whose each one is, and what it changes in that application's descriptors (PLAN-1 to PLAN-6).

use std::collections::BTreeSet;

use indexmap::{IndexMap, IndexSet};

use super::element::by_key;
use super::files::Descriptor;
use super::path::{MAX_VISITS, Miss, Operation, Path};
use super::{Application, Deployments, EjbModule, beans, is_packed, is_same_file_name, is_same_name};
use crate::document::xml::XmlNode;
use crate::domain::Type;
use crate::domain::catalog::weblogic::BEANS;
use crate::weblogic::credentials::{is_encrypted, is_secret_name, scrub};
use crate::weblogic::import::Reader;
use crate::weblogic::input::base_name;
use crate::weblogic::note::listed;
use crate::weblogic::{ImportNoteKind, InputError};

/// The descriptors whose assignments are read (PLAN-3).
#[derive(Clone, Copy, PartialEq, Eq, strum::EnumString, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
enum RootElement {
    EjbJar,
    WeblogicEjbJar,
    WeblogicApplication,
    WeblogicJms,
}

pub(super) struct Plan {
    file: Descriptor,
    /// Its application's and its modules'.
    names: IndexSet<String>,
    /// Whether it assigns anything in a descriptor that is read.
    matters: bool,
}

fn root_of(descriptor: &XmlNode) -> Option<RootElement> {
    descriptor.value("root-element")?.parse().ok()
}

/// Each `module-descriptor`, after the name of its module.
fn overrides(plan: &XmlNode) -> impl Iterator<Item = (&str, &XmlNode)> {
    plan.all("module-override").flat_map(|module| {
        let name = module.value("module-name").unwrap_or_default();
        module.all("module-descriptor").map(move |descriptor| (name, descriptor))
    })
}

fn assigns(descriptor: &XmlNode) -> bool {
    descriptor.find("variable-assignment").is_some()
}

impl Plan {
    pub fn of(file: Descriptor) -> Self {
        let names = file.root.value("application-name").into_iter().chain(overrides(&file.root).map(|(name, _)| name));
        // Enough to tell whose it is.
        let names = names.map(str::to_owned).collect::<IndexSet<_>>().into_iter().take(16).collect();
        let matters = overrides(&file.root).any(|(_, descriptor)| root_of(descriptor).is_some() && assigns(descriptor));
        Self { file, names, matters }
    }

    /// The JMS descriptors that it changes.
    pub fn module_files(&self) -> impl Iterator<Item = &str> {
        let of_jms =
            overrides(&self.file.root).filter(|(_, it)| root_of(it) == Some(RootElement::WeblogicJms) && assigns(it));
        of_jms.map(|(module, descriptor)| descriptor.value("uri").filter(|uri| *uri != ".").unwrap_or(module))
    }

    fn is_for(&self, application: &Application) -> bool {
        let modules = application.ejb_modules.iter().map(|module| &*module.root);
        let mut own = [application.name(), &application.root].into_iter().chain(modules);
        own.any(|own| self.names.iter().any(|name| is_same_name(name, own)))
    }

    /// How many parts at the end of its path are those of `named`.
    fn likeness(&self, named: &str) -> usize {
        let pairs = self.file.location.file.rsplit('/').zip(named.rsplit('/'));
        pairs.take_while(|(own, other)| own.eq_ignore_ascii_case(other)).count()
    }
}

/// A plan whose application has no descriptor among the files makes that application, since its beans may be annotated.
pub(super) fn apply_all(
    all: &mut Vec<Application>,
    plans: &[Plan],
    deployments: &mut Deployments,
    reader: &mut Reader,
) -> Result<(), InputError> {
    let mut chosen: Vec<_> = all.iter().map(|it| named_plan(it, plans, all.len() == 1)).collect();
    let (is_sole_owner, mut unused) = (matches!(&all[..], [only] if only.is_loose()), Vec::new());
    for (index, plan) in plans.iter().enumerate().filter(|(_, plan)| plan.matters || plan.file.is_named) {
        if chosen.contains(&Some(index)) {
            continue;
        }
        let owner = all.iter().position(|it| plan.is_for(it) && it.descriptors().next().is_some());
        let owner = owner.or_else(|| all.iter().position(|it| plan.is_for(it))).or(is_sole_owner.then_some(0));
        let owner = owner.unwrap_or_else(|| {
            let mut application =
                Application { root: plan.names.first().cloned().unwrap_or_default(), ..Default::default() };
            application.deployment = deployments.take_for(&application);
            chosen.push(named_plan(&application, plans, false));
            all.push(application);
            all.len() - 1
        });
        unused.push((owner, index));
    }
    let mut visits = 0;
    for (owner, application) in all.iter_mut().enumerate() {
        let offered: Vec<_> = unused.iter().filter(|(own, _)| *own == owner).map(|&(_, index)| &plans[index]).collect();
        let plan = choose(application, chosen[owner].map(|index| &plans[index]), &offered, reader);
        if let Some(plan) = plan {
            plan.apply(application, &mut visits, reader)?;
        } else if let Some(deployment) = application.deployment.as_ref().filter(|_| application.has_jms())
            && let Some(path) = deployment.plan()
        {
            let (name, file) = (application.name(), base_name(&path));
            let text =
                format!("The plan of application {name}, {file}, is not among the files, so its changes are missing.");
            reader.note(ImportNoteKind::Problem, Some(deployment.location.clone()), text);
        }
    }
    Ok(())
}

/// The one that the application's deployment names. Most plans are called Plan.xml.
fn named_plan(application: &Application, plans: &[Plan], is_alone: bool) -> Option<usize> {
    let path = application.deployment.as_ref()?.plan()?;
    let namesakes = plans.iter().enumerate().filter(|(_, plan)| plan.likeness(&path) > 0);
    let ranked = namesakes.map(|(index, plan)| (plan.likeness(&path), plan.is_for(application), index));
    ranked
        .filter(|&(likeness, is_for, _)| is_for || is_alone || likeness > 2)
        .max_by_key(|&(likeness, is_for, _)| (is_for, likeness))
        .map(|(.., index)| index)
}

/// The deployment's own, or else the one that was given with it. A folder may have a plan for each environment.
fn choose<'a>(
    application: &Application,
    own: Option<&'a Plan>,
    offered: &[&'a Plan],
    reader: &mut Reader,
) -> Option<&'a Plan> {
    let has_named = offered.iter().any(|plan| plan.file.is_named);
    let is_eligible = |plan: &&&Plan| if has_named { plan.file.is_named } else { application.deployment.is_none() };
    let mut eligible: Vec<_> = offered.iter().filter(is_eligible).copied().collect();
    eligible.dedup_by_key(|plan| plan.file.digest);
    let chosen = own.or(eligible.first().copied().filter(|_| eligible.len() == 1));
    for plan in offered.iter().filter(|plan| chosen.is_none_or(|chosen| chosen.file.digest != plan.file.digest)) {
        let cause = match (chosen, eligible.len()) {
            (Some(_), _) => "has another",
            (None, 0) => "is deployed without it",
            (None, _) => "has several; import it with one of them",
        };
        let text = format!("This plan is not applied: application {} {cause}.", application.name());
        reader.note(ImportNoteKind::Problem, Some(plan.file.location.clone()), text);
    }
    chosen
}

/// The descriptor that one `module-descriptor` changes.
struct Subject<'a> {
    root: &'a mut XmlNode,
    /// For ejb-jar.xml.
    planned: Option<&'a mut BTreeSet<(String, String)>>,
    /// Those that the module's descriptors have, if any of them is message-driven.
    beans: Option<IndexSet<String>>,
}

impl Plan {
    fn apply(&self, application: &mut Application, visits: &mut usize, reader: &mut Reader) -> Result<(), InputError> {
        let (file, plan) = (&self.file, &self.file.root);
        let text = format!("The deployment plan of application {}.", application.name());
        reader.note(ImportNoteKind::Read, Some(file.location.clone()), text);
        let variables = by_key(plan.all("variable-definition").flat_map(|list| list.all("variable")), "name");
        let mut others = IndexSet::new();
        for (module, descriptor) in overrides(plan).filter(|(_, descriptor)| assigns(descriptor)) {
            let Some(root) = root_of(descriptor) else {
                others.insert(descriptor.value("root-element").unwrap_or("a descriptor without a root-element"));
                continue;
            };
            let Some(mut subject) = self.subject(application, module, descriptor, root) else {
                let text = format!(
                    "These assignments match nothing: application {} has no such JMS module. A plan never applies to a system module (PLAN-6).",
                    application.name()
                );
                reader.note(ImportNoteKind::Problem, Some(file.at(descriptor)), text);
                continue;
            };
            *visits += subject.beans.as_ref().map_or(0, |beans| beans.len() * 20);
            for assignment in descriptor.all("variable-assignment") {
                match subject.assign(assignment, &variables, visits, reader) {
                    Ok(change) => change
                        .into_iter()
                        .for_each(|it| reader.note(ImportNoteKind::Read, Some(file.at(assignment)), it)),
                    Err(cause) => {
                        let text = format!("This assignment is left out: {cause}.");
                        reader.note(ImportNoteKind::Problem, Some(file.at(assignment)), text);
                    }
                }
                if *visits > MAX_VISITS {
                    let cause = format!("its assignments search more elements than the limit of {MAX_VISITS}");
                    return Err(InputError { location: file.at(assignment), cause });
                }
            }
        }
        if !others.is_empty() {
            let text = format!("The plan's assignments in {}.", listed(&Vec::from_iter(others)));
            reader.note(ImportNoteKind::NotModelled, Some(file.location.clone()), text);
        }
        Ok(())
    }

    fn subject<'a>(
        &self,
        application: &'a mut Application,
        module: &str,
        descriptor: &XmlNode,
        root: RootElement,
    ) -> Option<Subject<'a>> {
        let empty = || Descriptor::empty(root.into(), &self.file.at(descriptor));
        let plain = |descriptor: &'a mut Descriptor| Subject { root: &mut descriptor.root, planned: None, beans: None };
        match root {
            RootElement::WeblogicApplication => Some(plain(application.descriptor.get_or_insert_with(empty))),
            RootElement::WeblogicJms => {
                let uri = descriptor.value("uri").unwrap_or_default();
                let by_file = |name| {
                    application.jms_modules.iter().position(|it| is_same_file_name(&it.descriptor.location.file, name))
                };
                let by_name = || application.jms_modules.iter().position(|it| it.name == module);
                let index = by_file(uri).or_else(|| by_file(module)).or_else(by_name)?;
                Some(plain(&mut application.jms_modules[index].descriptor))
            }
            RootElement::EjbJar | RootElement::WeblogicEjbJar => {
                let found = ejb_module(application, module, descriptor);
                let beans = found.all_bean_names();
                let EjbModule { standard, weblogic, planned, .. } = found;
                let (side, planned) =
                    if root == RootElement::EjbJar { (standard, Some(planned)) } else { (weblogic, None) };
                Some(Subject { root: &mut side.get_or_insert_with(empty).root, planned, beans })
            }
        }
    }
}

/// The one of that name; or a loose one, which has no name; or else one that has no descriptor yet.
fn ejb_module<'a>(application: &'a mut Application, name: &str, descriptor: &XmlNode) -> &'a mut EjbModule {
    let is_alone = application.ejb_modules.len() == 1 && application.ejb_modules[0].root == application.root;
    let modules = &mut application.ejb_modules;
    let bean = descriptor.value("variable-assignment/xpath").and_then(|text| Path::parse(text, "")?.wanted("ejb-name"));
    let is_nameless =
        |module: &EjbModule| (is_alone || !is_packed(&module.root)) && module.descriptors().any(Descriptor::is_a_file);
    let index = modules
        .iter()
        .position(|module| is_same_name(&module.root, name))
        .or_else(|| {
            modules.iter().position(|it| is_nameless(it) && bean.is_some_and(|bean| it.bean_names().contains(bean)))
        })
        .or_else(|| modules.iter().position(is_nameless))
        .unwrap_or_else(|| {
            modules.push(EjbModule { root: name.to_owned(), ..EjbModule::default() });
            modules.len() - 1
        });
    &mut modules[index]
}

impl EjbModule {
    /// Of any kind. None if no file declares a message-driven one, so that a plan may know of more than the files do.
    fn all_bean_names(&self) -> Option<IndexSet<String>> {
        let files =
            || self.descriptors().filter(|descriptor| descriptor.is_a_file()).map(|descriptor| &descriptor.root);
        let beans =
            files().flat_map(|root| root.all("enterprise-beans").flat_map(|list| &list.children).chain(&root.children));
        let names: IndexSet<_> = beans.filter_map(|bean| bean.value("ejb-name")).map(str::to_owned).collect();
        self.bean_names().into_iter().any(|name| names.contains(name)).then_some(names)
    }
}

impl Subject<'_> {
    /// Gives the change in words, if there is one, or why it cannot be made.
    fn assign(
        &mut self,
        assignment: &XmlNode,
        variables: &IndexMap<&str, &XmlNode>,
        visits: &mut usize,
        reader: &mut Reader,
    ) -> Result<Option<String>, &'static str> {
        let variable = assignment.value("name").and_then(|name| variables.get(name));
        let value = variable.ok_or("its variable is not defined (PLAN-2)")?.find("value");
        // The one attribute that was kept is xsi:nil.
        let Some(value) = value.filter(|value| !matches!(value.name.as_deref(), Some("true" | "1"))) else {
            return Ok(None);
        };
        let operation = assignment.value("operation").map_or(Ok(Operation::Add), str::parse);
        let operation = operation.map_err(|_| "its operation must be add, replace or remove (PLAN-5)")?;
        let path = assignment.value("xpath").and_then(|text| Path::parse(text, &self.root.tag));
        let path = path.ok_or("its xpath is not of the form list/[key=\"value\"]/child (PLAN-4)")?;
        let bean = path.wanted("ejb-name");
        if bean.zip(self.beans.as_ref()).is_some_and(|(bean, known)| !known.contains(bean)) {
            return Err("it matches nothing, since no descriptor has that bean (PLAN-5)");
        }
        // One variable may be assigned very often.
        *visits += value.text.len();
        let [before, after] =
            path.apply(self.root, operation, value.text.trim(), visits).map_err(|miss| match miss {
                Miss::NoMatch => "it matches nothing (PLAN-5)",
                Miss::ChangesResources => {
                    "it matches no setting of a resource that is there, and a plan cannot add or delete one (PLAN-6)"
                }
            })?;
        let property = path.wanted("activation-config-property-name");
        if let (Some(planned), Some(bean), Some(property)) = (&mut self.planned, bean, property) {
            planned.insert((bean.to_owned(), property.to_lowercase()));
        }
        let setting = property.unwrap_or(path.last().tag);
        let owner = path.0.iter().flat_map(|step| &step.conditions).map(|&(_, value)| value).next();
        let subject = owner.map_or(setting.to_owned(), |owner| format!("{setting} of {owner}"));
        if !may_be_shown(&path, setting, before.iter().chain(&after)) {
            reader.credentials += usize::from(is_secret_name(setting));
            return Ok(Some(format!("The plan changes {subject}, which is not modelled. Its values are not shown.")));
        }
        let words = |values: &[String]| match values {
            [] => "unset".to_owned(),
            _ => listed(&values.iter().map(|it| scrub(it).chars().take(200).collect::<String>()).collect::<Vec<_>>()),
        };
        Ok(Some(format!("The plan changes {subject} from {} to {}.", words(&before), words(&after))))
    }
}

/// Anything that import does not know may be a credential, unless it is a switch or a number with a name of its own.
fn may_be_shown<'a>(path: &Path, setting: &str, mut values: impl Iterator<Item = &'a String> + Clone) -> bool {
    let is_field =
        || BEANS.iter().filter_map(|bean| bean.field(setting)).any(|field| field.attribute.ty != Type::TextMap);
    let is_named_by_a_key = path.last().tag.ends_with("value");
    let is_plain = |value: &String| value.parse::<i64>().is_ok() || value.parse::<bool>().is_ok();
    let is_known = beans::is_modelled(setting) || (!is_named_by_a_key && is_field());
    !values.clone().any(|value| is_encrypted(value))
        && (is_known || (!is_named_by_a_key && !is_secret_name(setting) && values.all(is_plain)))
}
