//! From a bean's dispatch policy to its most threads (EJB-8).

use indexmap::IndexMap;

use super::Deployments;
use super::element::by_key;
use crate::document::xml::XmlNode;

/// The work managers that the beans of one module can name: the module's, then the application's, then the domain's.
pub(super) struct WorkManagers<'a> {
    managers: IndexMap<&'a str, &'a XmlNode>,
    constraints: IndexMap<&'a str, &'a XmlNode>,
    domain: &'a Deployments,
}

pub(super) enum Threads<'a> {
    Unconstrained,
    AtMost(&'a str),
    /// A noun for what no file declares, or gives no count.
    Unknown(String),
}

impl<'a> WorkManagers<'a> {
    pub fn new(module: Option<&'a XmlNode>, application: Option<&'a XmlNode>, domain: &'a Deployments) -> Self {
        let all = |tag| by_key(application.into_iter().chain(module).flat_map(move |root| root.all(tag)), "name");
        Self { managers: all("work-manager"), constraints: all("max-threads-constraint"), domain }
    }

    pub fn threads(&self, policy: &str) -> Threads<'a> {
        let Deployments { work_managers, constraints, .. } = self.domain;
        let of_domain = |name: &str| constraints.get(name)?.as_deref();
        let (constraint, count) = match (self.managers.get(policy), work_managers.get(policy)) {
            (Some(own), _) => match (own.find("max-threads-constraint"), own.value("max-threads-constraint-name")) {
                (Some(inner), _) => (inner.value("name").unwrap_or(policy), inner.value("count")),
                (None, Some(name)) => {
                    (name, self.constraints.get(name).map_or(of_domain(name), |it| it.value("count")))
                }
                (None, None) => return Threads::Unconstrained,
            },
            (None, Some(Some(name))) => (&**name, of_domain(name)),
            (None, Some(None)) => return Threads::Unconstrained,
            (None, None) if policy.eq_ignore_ascii_case("default") => return Threads::Unconstrained,
            (None, None) => return Threads::Unknown(format!("its work manager, {policy}")),
        };
        match count {
            Some("-1") => Threads::Unconstrained,
            Some(count) => Threads::AtMost(count),
            None => Threads::Unknown(format!("the count of its constraint, {constraint}")),
        }
    }
}
