//! A resolved domain: what runs where, with typed settings and integer ids in place of names.

use std::collections::BTreeMap;
use std::rc::Rc;

use indexmap::{IndexMap, IndexSet};

use super::{
    Applications, Bridge, Failure, FarEnd, Finding, Id, Leasing, LifeCycle, Machine, Mapping, Provider, ResourceKey,
    Severity, Store, Table,
};
use crate::jms::DeliveryMode;
use crate::rule::Rule;

macro_rules! ids {
    ($($name:ident),*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(u32);

        impl Id for $name {
            fn from_index(index: usize) -> Self {
                Self(index as u32)
            }

            fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

ids!(ScopeId, ServerId, PlacementId, JmsServerId, MemberId, DistributedId, FactoryId, QuotaId, LinkId);
ids!(MachineId, StoreId);

pub const DEFAULT_FACTORY: &str = "weblogic.jms.ConnectionFactory";
pub const DEFAULT_XA_FACTORY: &str = "weblogic.jms.XAConnectionFactory";
pub const DEFAULT_MDB_FACTORY: &str = "weblogic.jms.MessageDrivenBeanConnectionFactory";
/// As a unit-of-order name: let the system generate one (UOO-2).
pub const SYSTEM_UNIT: &str = ".System";

/// Resolution goes on past errors, so the page can draw a broken domain, and what has not failed can run.
#[derive(Clone, Debug, Default)]
pub struct Topology {
    pub network_delay_ms: u64,
    /// Whether any server has `heapBytes`.
    pub limits_heaps: bool,
    pub scopes: Table<ScopeId, Scope>,
    /// Keyed by name, as are the next four.
    pub servers: Table<ServerId, Server>,
    pub machines: Table<MachineId, Machine>,
    pub stores: Table<StoreId, Store>,
    pub placements: Table<PlacementId, Placement>,
    pub jms_servers: Table<JmsServerId, JmsServer>,
    /// Keyed by runtime name, `module!jmsServer@destination` (TGT-12), or `module!destination` if plain.
    pub members: Table<MemberId, Rc<Member>>,
    /// Keyed by `module!name`, as are `factories` and `links`.
    pub distributed: Table<DistributedId, Distributed>,
    pub factories: Table<FactoryId, Factory>,
    pub quotas: Table<QuotaId, Quota>,
    pub links: Table<LinkId, Link>,
    pub applications: Applications,
    /// By name. Those that are incomplete, or have failed to deploy, are not here.
    pub bridges: IndexMap<Rc<str>, Rc<Bridge>>,
    pub findings: Vec<Finding>,
    /// What is left out of the run: the resources with an error, then those that need them.
    pub failures: IndexMap<ResourceKey, Failure>,
    /// By `jndi_key`, the first scope that has the name.
    pub(super) binding_scopes: Rc<IndexMap<String, ScopeId>>,
}

impl Topology {
    pub fn errors(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| finding.severity == Severity::Error)
    }

    /// The errors that keep the whole domain from running, since they are more than a failed deployment.
    pub fn blocking_errors(&self) -> impl Iterator<Item = &Finding> {
        self.errors().filter(|error| !self.failures.contains_key(&error.resource))
    }

    /// Whether a member still has its messages in `next`, which was re-resolved from this topology.
    pub fn keeps_member(&self, next: &Self, id: MemberId) -> bool {
        next.members.contains(id)
            && {
                let (old, new) = (&self.members[id], &next.members[id]);
                let (before, after) = (&self.jms_servers[old.jms_server], &next.jms_servers[new.jms_server]);
                (old.jms_server, old.is_topic, old.imported.is_some()) == (new.jms_server, new.is_topic, new.imported.is_some())
                && (&before.store_identity, before.store_enabled) == (&after.store_identity, after.store_enabled)
                // A default store belongs to its server, so it stays behind when the JMS server is retargeted.
                && (after.store.is_some() || before.placement == after.placement)
            }
    }

    /// What a member that is not running waits for, as a clause, and the rule.
    pub fn stranded_until(&self, id: MemberId) -> (String, Rule) {
        let (member, host) = (&self.members[id], &self.jms_servers[self.members[id].jms_server]);
        let placement = &self.placements[host.placement];
        let migrates = matches!(&placement.mobility, Mobility::ClusterTargeted(policy) if policy.moves_on_shutdown);
        if let Some(application) = self.applications.undeployed_owner(&member.resource) {
            (format!("application {application} is deployed again"), Rule::APP_5)
        } else if member.has_failed || host.has_failed {
            let failed = if member.has_failed { &member.resource } else { &host.resource };
            (format!("the failed deployment of {failed} is mended"), Rule::TGT_16)
        } else if self.servers[placement.preferred].is_removed && !migrates {
            (format!("the cluster grows to have {} again", self.servers[placement.preferred].name), Rule::HA_12)
        } else {
            (format!("{} restarts or migrates", host.name), Rule::HA_1)
        }
    }

    /// What WebLogic calls a member in its log and its runtime MBeans (TGT-12, SAF-2, APP-6).
    pub fn runtime_name(&self, id: MemberId) -> Rc<str> {
        let name = self.name_from_module(id);
        match self.applications.packager(&self.members[id].resource).map(|application| format!("{application}#")) {
            // Import has put it in front already where two applications have a module of one name.
            Some(prefix) if !name.starts_with(&prefix) => (prefix + &name).into(),
            _ => name,
        }
    }

    fn name_from_module(&self, id: MemberId) -> Rc<str> {
        let member = &self.members[id];
        let Some(imported) = &member.imported else { return self.members.key(id).clone() };
        let (key, agent) = (&member.resource, &self.jms_servers[member.jms_server].name);
        format!("{}!{}!{}@{agent}", key.module.as_deref().unwrap_or_default(), imported.group, key.name).into()
    }

    /// The members that a send to `address` can reach.
    pub fn members_of(&self, address: Address) -> Vec<MemberId> {
        match address {
            Address::Member(member) => vec![member],
            Address::Distributed(id) => self.distributed[id].members.iter().map(|weighted| weighted.member).collect(),
        }
    }

    pub fn name_of(&self, address: Address) -> &Rc<str> {
        match address {
            Address::Member(member) => &self.members[member].name,
            Address::Distributed(id) => &self.distributed[id].resource.name,
        }
    }

    pub fn is_topic(&self, address: Address) -> bool {
        match address {
            Address::Member(member) => self.members[member].is_topic,
            Address::Distributed(id) => self.distributed[id].is_topic,
        }
    }

    /// The scope of a cluster or server of this name.
    pub fn scope_named(&self, name: &str) -> Option<ScopeId> {
        self.servers.find(name).map(|server| self.servers[server].scope).or_else(|| self.scopes.find(name))
    }

    /// The first scope whose JNDI tree has this name.
    pub fn scope_binding(&self, jndi_name: &str) -> Option<ScopeId> {
        self.binding_scopes.get(&jndi_key(jndi_name)).copied()
    }
}

/// WebLogic's JNDI treats `.` and `/` as the same separator.
pub fn jndi_key(name: &str) -> String {
    name.trim().replace('.', "/")
}

/// A cluster or a standalone server: the reach of a JNDI name, a client id and a distributed destination.
#[derive(Clone, Debug)]
pub struct Scope {
    pub name: Rc<str>,
    pub is_cluster: bool,
    pub servers: Vec<ServerId>,
    /// By `jndi_key`. A global name has one binding; a local one may have one for each host.
    pub jndi: BTreeMap<String, Vec<Binding>>,
    /// By `jndi_key`, what foreign servers map. `jndi` has those of them whose remote name is bound.
    pub mappings: BTreeMap<String, Mapping>,
    pub path_service: Option<PathService>,
    /// None for a standalone server, and for a cluster that has not set it up.
    pub leasing: Option<Leasing>,
    /// How long a server goes on choosing members that it cannot reach (LEASE-9).
    pub peer_timeout_ms: u64,
}

#[derive(Clone, Debug)]
pub struct PathService {
    pub name: Rc<str>,
    pub placement: PlacementId,
    pub store: StoreId,
    pub has_failed: bool,
}

#[derive(Clone, Debug)]
pub struct Binding {
    /// As configured.
    pub name: Rc<str>,
    pub object: Bound,
    /// Visible only on the server that hosts the object (TGT-11).
    pub local: bool,
    /// Visible only to the clients of this application (APP-3).
    pub application: Option<Rc<str>>,
    pub resource: Option<ResourceKey>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bound {
    Factory(FactoryId),
    Destination(Address),
}

/// What a client sends to or consumes from. A plain queue or topic is a member of nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Address {
    Member(MemberId),
    Distributed(DistributedId),
}

#[derive(Clone, Debug)]
pub struct Server {
    pub name: Rc<str>,
    /// For a dynamic server, its cluster. For a provider, the first resource that leads to it.
    pub resource: ResourceKey,
    pub scope: ScopeId,
    pub provider: Option<Provider>,
    /// A dynamic server that its cluster no longer has. It stays, shut down, for what its stores hold (HA-12).
    pub is_removed: bool,
    pub default_factories: bool,
    pub max_message_size: u64,
    pub system_properties: Rc<BTreeMap<String, String>>,
    pub old_release: bool,
    pub boot_ms: u64,
    pub default_store_write_ms: u64,
    pub default_store: StoreId,
    pub life_cycle: LifeCycle,
}

/// What moves as one: a server's fixed services, a migratable target, or one instance of a cluster-targeted store.
#[derive(Clone, Debug)]
pub struct Placement {
    pub name: Rc<str>,
    pub preferred: ServerId,
    pub candidates: Vec<ServerId>,
    pub mobility: Mobility,
    /// The instances that it places, in configuration order.
    pub jms_servers: Vec<JmsServerId>,
    /// Without default stores, which belong to servers.
    pub stores: Vec<StoreId>,
}

impl Placement {
    pub(super) fn new(name: Rc<str>, preferred: ServerId, candidates: Vec<ServerId>, mobility: Mobility) -> Self {
        Self { name, preferred, candidates, mobility, jms_servers: Vec::new(), stores: Vec::new() }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Mobility {
    Fixed,
    Migratable(TargetPolicy),
    ClusterTargeted(ClusterPolicy),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::EnumString)]
#[strum(serialize_all = "kebab-case")]
pub enum TargetPolicy {
    #[default]
    Manual,
    ExactlyOnce,
    FailureRecovery,
    ShutdownRecovery,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ClusterPolicy {
    /// The store whose instances count towards one `fail_over_limit`.
    pub store: Rc<str>,
    pub singleton: bool,
    pub moves_on_crash: bool,
    pub moves_on_shutdown: bool,
    /// None is never.
    pub failback_delay_ms: Option<u64>,
    pub boot_delay_ms: u64,
    pub stability_delay_ms: u64,
    pub fail_over_limit: Option<u64>,
    pub rebalances: bool,
}

/// One instance of a JMS server or SAF agent.
#[derive(Clone, Debug)]
pub struct JmsServer {
    pub name: Rc<str>,
    pub resource: ResourceKey,
    pub scope: ScopeId,
    pub placement: PlacementId,
    /// Its deployment failed, so it does not start (TGT-16).
    pub has_failed: bool,
    /// None is the host's default store.
    pub store: Option<Rc<str>>,
    /// The same through a rename of the store.
    pub store_identity: Option<Rc<str>>,
    /// None unless its store is enabled.
    pub store_instance: Option<StoreId>,
    pub store_write_ms: u64,
    pub store_enabled: bool,
    /// None follows the heap of its host (PAGE-2).
    pub buffer_bytes: Option<u64>,
    pub page_in_ms: u64,
    pub allows_downgrade: bool,
    pub expiration_scan_ms: u64,
    pub maximum_message_size: u64,
    pub thresholds: Option<Thresholds>,
    /// By `Operation`; None leaves it to the destination.
    pub paused_at_startup: [Option<bool>; 3],
    pub quota: QuotaId,
    pub members: Vec<MemberId>,
}

/// What can be paused (PAUSE-1 to PAUSE-3).
#[derive(Clone, Copy, Debug, PartialEq, Eq, enum_map::Enum, strum::IntoStaticStr, strum::VariantNames)]
#[strum(serialize_all = "lowercase")]
pub enum Operation {
    Production,
    Insertion,
    Consumption,
}

impl Operation {
    pub const ALL: [Self; 3] = [Self::Production, Self::Insertion, Self::Consumption];
    pub const NAMES: &[&str] = <Self as strum::VariantNames>::VARIANTS;

    pub fn name(self) -> &'static str {
        self.into()
    }
}

/// Messages, then bytes; each as (low, high).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Thresholds(pub [(u64, u64); 2]);

/// A physical destination.
#[derive(Clone, Debug)]
pub struct Member {
    /// As in reports: `jmsServer@destination` or a plain name, with `module!` in front only where two would clash.
    pub name: Rc<str>,
    pub resource: ResourceKey,
    pub jms_server: JmsServerId,
    pub distributed: Option<DistributedId>,
    /// Its destination failed to deploy, or is undeployed. It is there only for what it has stored, and does not start
    /// (TGT-16, APP-5).
    pub has_failed: bool,
    /// False for an imported topic, which waits like a queue.
    pub is_topic: bool,
    pub quota: QuotaId,
    pub error_member: Option<MemberId>,
    pub settings: DestinationSettings,
    pub imported: Option<Imported>,
}

#[derive(Clone, Debug)]
pub struct DestinationSettings {
    pub delivery_mode: Option<DeliveryMode>,
    pub priority: Option<u8>,
    pub time_to_live_ms: Option<u64>,
    pub time_to_deliver_ms: Option<u64>,
    pub redelivery_delay_ms: Option<u64>,
    pub redelivery_limit: Option<u64>,
    pub expiration_policy: ExpirationPolicy,
    pub expiration_log_fields: Vec<String>,
    /// None unless its messages go into the life-cycle log (LIFE-1).
    pub message_log_fields: Option<Vec<String>>,
    /// The lower of the destination's and the JMS server's (QUO-7).
    pub maximum_message_size: u64,
    /// The most messages in one subscription (QUO-9).
    pub subscription_limit: Option<u64>,
    pub thresholds: Option<Thresholds>,
    pub sort_keys: Rc<[SortKey]>,
    /// None leaves it to the factory (PROD-10).
    pub attach_sender: Option<bool>,
    pub default_unit_of_order: bool,
    pub assembles_work: bool,
    pub incomplete_work_ms: Option<u64>,
    /// By `Operation`.
    pub paused_at_startup: [bool; 3],
    /// Its template, and the attributes whose values it took from there.
    pub inherited: Option<(ResourceKey, Rc<[&'static str]>)>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::EnumString)]
#[strum(serialize_all = "Train-Case")]
pub enum ExpirationPolicy {
    #[default]
    Discard,
    Log,
    Redirect,
    AlwaysForward,
}

#[derive(Clone, Debug, PartialEq)]
pub struct SortKey {
    pub property: String,
    pub key_type: String,
    pub descending: bool,
}

/// How a SAF agent forwards one imported destination.
#[derive(Clone, Debug)]
pub struct Imported {
    pub group: Rc<str>,
    pub link: LinkId,
    pub remote_jndi_name: String,
    pub persistent_qos: Qos,
    pub non_persistent_qos: Qos,
    pub per_jvm: bool,
    pub retry_base_ms: u64,
    pub retry_maximum_ms: u64,
    pub retry_multiplier: f64,
    pub window: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::EnumString)]
#[strum(serialize_all = "Train-Case")]
pub enum Qos {
    #[default]
    ExactlyOnce,
    AtLeastOnce,
    AtMostOnce,
}

/// The way to the far end of a remote SAF context, a foreign server or a bridge destination. Unlisted, what an imported
/// destination has in place of one.
#[derive(Clone, Debug)]
pub struct Link {
    pub resource: ResourceKey,
    /// None when the far end is outside the domain, and so never answers.
    pub remote: Option<ScopeId>,
    pub latency_ms: u64,
}

/// A distributed destination, or an imported one with a member on each SAF agent.
#[derive(Clone, Debug)]
pub struct Distributed {
    pub resource: ResourceKey,
    pub is_topic: bool,
    pub has_failed: bool,
    /// In configuration order.
    pub members: Vec<WeightedMember>,
    pub random: bool,
    pub replicated: bool,
    pub path_service: bool,
    pub forward_delay_ms: Option<u64>,
    pub reset_delivery_count: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct WeightedMember {
    pub member: MemberId,
    pub weight: u32,
}

#[derive(Clone, Debug)]
pub struct Quota {
    /// The quota resource, or the JMS server whose pool this is.
    pub resource: ResourceKey,
    pub messages_maximum: u64,
    pub bytes_maximum: u64,
    pub fifo: bool,
}

#[derive(Clone, Debug)]
pub struct Factory {
    pub name: Rc<str>,
    /// None for the default factories.
    pub resource: Option<ResourceKey>,
    pub servers: IndexSet<ServerId>,
    /// It is also wherever these run.
    pub jms_servers: Vec<JmsServerId>,
    /// Set for a factory as a foreign server maps it: its connections go there (FGN-5).
    pub far_end: Option<FarEnd>,
    pub settings: FactorySettings,
}

#[derive(Clone, Debug, PartialEq)]
pub struct FactorySettings {
    pub load_balancing: bool,
    pub server_affinity: bool,
    pub per_jvm: bool,
    pub delivery_mode: DeliveryMode,
    pub priority: u8,
    pub time_to_live_ms: u64,
    pub time_to_deliver_ms: u64,
    pub redelivery_delay_ms: u64,
    pub send_timeout_ms: u64,
    pub compression_threshold: u64,
    pub unit_of_order: Option<Rc<str>>,
    pub client_id: Option<Rc<str>>,
    pub unrestricted: bool,
    pub sharable: bool,
    pub acknowledges_previous: bool,
    pub messages_maximum: u64,
    pub prefetch_queues: bool,
    pub prefetch_topics: bool,
    pub reconnect_policy: ReconnectPolicy,
    /// None is for ever.
    pub reconnect_blocking_ms: Option<u64>,
    pub flow_control: Option<FlowControl>,
    pub transaction_timeout_ms: u64,
    pub xa: bool,
    pub attach_user_id: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum ReconnectPolicy {
    None,
    #[default]
    Producer,
    All,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FlowControl {
    pub maximum: u64,
    pub minimum: u64,
    pub interval_ms: u64,
    pub steps: u64,
}
