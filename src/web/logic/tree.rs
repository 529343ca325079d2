//! What the two trees hold: the domain as the console arranges it, and each scope's JNDI names.

use std::collections::BTreeMap;
use std::rc::Rc;

use indexmap::IndexMap;

use crate::selection::Selection;
use jms_sandbox_core::domain::catalog::{application, client, environment, foreign};
use jms_sandbox_core::domain::{Address, Binding, Bound, Kind, Resource, ResourceKey, Severity, Topology};
use jms_sandbox_core::sim::Simulation;

const CLIENTS: &[Kind] = &[Kind::Producer, Kind::Consumer, Kind::Mdb];
const SERVICES: &[Kind] = &[
    Kind::Store,
    Kind::JmsServer,
    Kind::SafAgent,
    Kind::PathService,
    Kind::MessagingBridge,
    Kind::BridgeDestination,
    Kind::Module,
    Kind::Application,
];

/// A list that is longer than this starts closed, and so does every module of a domain with more than `LARGE` resources.
const LONG: usize = 40;
const LARGE: usize = 200;

#[derive(Clone, Default, PartialEq)]
pub struct TreeNode {
    /// Its full name, as a screen reader says it. No two siblings share one.
    pub title: Rc<str>,
    pub text: Rc<str>,
    /// A few faint words after the text.
    pub detail: String,
    /// None for a folder.
    pub kind: Option<Kind>,
    pub selects: Selection,
    /// The resource that its menu and keys edit.
    pub edits: Option<ResourceKey>,
    /// The kinds that its plus button adds.
    pub adds: &'static [Kind],
    /// Of its own findings.
    pub severity: Option<Severity>,
    pub starts_closed: bool,
    pub children: Rc<[TreeNode]>,
}

impl TreeNode {
    fn folder(text: impl Into<Rc<str>>, adds: &'static [Kind], children: Vec<Self>) -> Self {
        let text: Rc<str> = text.into();
        Self {
            title: text.clone(),
            text,
            adds,
            starts_closed: children.len() > LONG,
            children: children.into(),
            ..Self::default()
        }
    }

    pub fn worst_within(&self) -> Option<Severity> {
        self.children.iter().filter_map(Self::worst_within).chain(self.severity).max()
    }
}

/// The first `most` nodes that match, within their ancestors. `found` counts every match.
pub fn matching(nodes: &[TreeNode], lowercase: &str, most: usize, found: &mut usize) -> Rc<[TreeNode]> {
    let kept = nodes.iter().filter_map(|node| {
        let matches = node.kind.is_some() && node.title.to_lowercase().contains(lowercase);
        *found += usize::from(matches);
        let is_kept = matches && *found <= most;
        let children = matching(&node.children, lowercase, most, found);
        (is_kept || !children.is_empty()).then(|| TreeNode { children, ..node.clone() })
    });
    kept.collect()
}

pub fn domain(shown: &Simulation) -> Vec<TreeNode> {
    let (model, topology) = (shown.model(), shown.topology());
    let mut severities: IndexMap<_, _> = topology.failures.keys().map(|key| (key, Severity::Error)).collect();
    for finding in shown.findings().iter().filter(|finding| finding.severity > Severity::Info) {
        let worst = severities.entry(&finding.resource).or_insert(finding.severity);
        *worst = finding.severity.max(*worst);
    }
    let leaf = |resource: &Resource| {
        let key = &resource.key;
        TreeNode {
            title: format!("{} {}", key.kind.label(), key.name).into(),
            text: key.name.clone(),
            detail: if shown.scenario().is_stand_in(key) { "stand-in" } else { detail(resource) }.to_owned(),
            kind: Some(key.kind),
            selects: Selection::Resource(key.clone()),
            edits: Some(key.clone()),
            severity: severities.get(key).copied(),
            ..TreeNode::default()
        }
    };
    let server = |id| {
        let name = &topology.servers[id].name;
        model.get(&ResourceKey::new(Kind::Server, name)).map(leaf).unwrap_or_else(|| TreeNode {
            title: format!("Server {name}").into(),
            text: name.clone(),
            detail: if topology.servers[id].is_removed { "removed" } else { "dynamic" }.to_owned(),
            kind: Some(Kind::Server),
            selects: Selection::Server(id),
            ..TreeNode::default()
        })
    };
    let mut in_modules = BTreeMap::<_, BTreeMap<Kind, Vec<_>>>::new();
    for resource in model.iter() {
        in_modules
            .entry(resource.key.module.as_ref())
            .or_default()
            .entry(resource.key.kind)
            .or_default()
            .push(resource);
    }
    let is_large = model.iter().count() > LARGE;
    let branch = |resource: &Resource| {
        let ResourceKey { kind, name, .. } = &resource.key;
        let children =
            match kind {
                Kind::Cluster => {
                    let scope =
                        topology.scopes.find(name).map(|id| &topology.scopes[id]).filter(|scope| scope.is_cluster);
                    scope.iter().flat_map(|scope| &scope.servers).copied().map(server).collect()
                }
                Kind::Module => {
                    let kinds = in_modules.get(&Some(name)).into_iter().flatten();
                    let lists = kinds.map(|(kind, held)| (kind, held.iter().copied().map(leaf).collect::<Vec<_>>()));
                    let lists = lists.map(|(kind, list)| {
                        if list.len() > LONG { vec![TreeNode::folder(kind.plural(), &[], list)] } else { list }
                    });
                    lists.flatten().collect()
                }
                _ => Vec::new(),
            };
        TreeNode { starts_closed: is_large && *kind == Kind::Module, children: children.into(), ..leaf(resource) }
    };
    let folder = |kind: &'static Kind| {
        let folder =
            TreeNode::folder(kind.plural(), std::slice::from_ref(kind), model.of_kind(*kind).map(branch).collect());
        // Stores mirror the JMS servers, as machines do the servers, and are seldom edited.
        (!folder.children.is_empty()).then_some(TreeNode {
            starts_closed: folder.starts_closed || matches!(kind, Kind::Store | Kind::Machine),
            ..folder
        })
    };

    let is_standalone = |server: &&Resource| {
        let cluster = server.attributes.text(&environment::CLUSTER);
        cluster.and_then(|name| model.referent(&server.key, &[Kind::Cluster], name)).is_none()
    };
    let servers = model.of_kind(Kind::Cluster).chain(model.of_kind(Kind::Server).filter(is_standalone));
    vec![
        TreeNode::folder(
            "Environment",
            &[Kind::Cluster, Kind::Server, Kind::MigratableTarget, Kind::Machine],
            servers.map(branch).chain(folder(&Kind::MigratableTarget)).chain(folder(&Kind::Machine)).collect(),
        ),
        TreeNode::folder("Services", SERVICES, SERVICES.iter().filter_map(folder).collect()),
        TreeNode::folder("Clients", CLIENTS, CLIENTS.iter().flat_map(|&kind| model.of_kind(kind)).map(leaf).collect()),
    ]
}

fn detail(resource: &Resource) -> &str {
    let text = |attribute| resource.attributes.text(attribute).unwrap_or_default();
    match resource.key.kind {
        Kind::MessagingBridge => text(&foreign::QUALITY),
        Kind::BridgeDestination => text(&foreign::DESTINATION_NAME),
        Kind::MigratableTarget => text(&environment::USER_PREFERRED_SERVER),
        Kind::Store | Kind::JmsServer | Kind::SafAgent | Kind::PathService => text(&environment::TARGET),
        Kind::Application if !resource.attributes.flag(&application::DEPLOYED) => "undeployed",
        Kind::Module => text(&application::OF_MODULE),
        kind if kind.is_client() => text(&client::DESTINATION),
        kind if kind.in_module() => kind.label(),
        _ => "",
    }
}

pub fn jndi(topology: &Topology) -> Vec<TreeNode> {
    let mut roots = Vec::new();
    for (_, scope) in topology.scopes.iter() {
        // Members' own names (TGT-12) sort after the rest.
        let mut contexts = BTreeMap::<_, Vec<TreeNode>>::new();
        for (name, bindings) in &scope.jndi {
            let (context, last) = name.rsplit_once('/').unwrap_or(("", name));
            let leaves = bindings.iter().map(|binding| bound(topology, binding, last));
            contexts.entry((context.contains('@'), context)).or_default().extend(leaves);
        }
        let children = contexts.into_iter().flat_map(|((_, context), leaves)| match context {
            "" => leaves,
            _ => vec![TreeNode::folder(format!("{context}/"), &[], leaves)],
        });
        roots.push(TreeNode { starts_closed: false, ..TreeNode::folder(scope.name.clone(), &[], children.collect()) });
    }
    roots
}

fn bound(topology: &Topology, binding: &Binding, text: &str) -> TreeNode {
    let kind = binding.resource.as_ref().map_or(Kind::ConnectionFactory, |key| key.kind);
    let (selects, detail) = match binding.object {
        Bound::Destination(Address::Member(id)) if topology.members[id].distributed.is_some() => {
            (Selection::Member(id), format!("on {}", topology.jms_servers[topology.members[id].jms_server].name))
        }
        _ => match &binding.resource {
            Some(key) => (Selection::Resource(key.clone()), kind.label().to_owned()),
            None => (Selection::None, "default".to_owned()),
        },
    };
    let detail = if binding.local { format!("local, {detail}") } else { detail };
    TreeNode {
        title: format!("{}, {detail}", binding.name).into(),
        text: text.into(),
        detail,
        kind: Some(kind),
        selects,
        ..TreeNode::default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::{MIXED, command, run};

    fn titles(nodes: &[TreeNode]) -> Vec<String> {
        nodes.iter().flat_map(|node| [vec![node.title.to_string()], titles(&node.children)].concat()).collect()
    }

    #[test]
    fn the_domain_is_arranged_as_in_the_console() {
        let roots = domain(&run(MIXED));
        assert_eq!(titles(&roots[..1]), ["Environment", "Server ms1"]);
        assert_eq!(titles(&roots[2..]), ["Clients", "Producer kept", "Producer fleeting"]);
        let module = &roots[1].children.last().unwrap().children[..];
        assert_eq!(titles(module), ["JMS Module shop", "Subdeployment sub", "Queue orders", "Topic news"]);
    }

    #[test]
    fn a_filter_keeps_the_first_matches_within_their_folders_and_counts_all() {
        let mut found = 0;
        let kept = matching(&domain(&run(MIXED)), "producer", 1, &mut found);
        assert_eq!((titles(&kept), found), (vec!["Clients".to_owned(), "Producer kept".to_owned()], 2));
    }

    #[test]
    fn tgt_07_a_folder_knows_of_an_error_within_it() {
        let mut run = run("");
        run.apply(&command("add, kind: queue, name: nowhere, attributes: {jndiName: jms/nowhere}")).unwrap();
        let worst: Vec<_> = domain(&run).iter().map(TreeNode::worst_within).collect();
        assert_eq!(worst, [None, Some(Severity::Error), None]);
    }

    #[test]
    fn jndi_names_stand_under_their_context() {
        let roots = jndi(run("").topology());
        let context = roots[0].children.iter().find(|node| &*node.text == "jms/").unwrap();
        assert_eq!(titles(&context.children), ["jms/news, Topic", "jms/orders, Queue"]);
    }
}
