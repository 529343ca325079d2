//! Where each resource and attribute stands in WebLogic's own files, and what it is called there.
//!
//! Import, export and the REST form all read this one table. It lists beans and attributes in the order of real XML
//! files. Names derive from the catalog's, and groups from `Section::bean`; only the exceptions are spelled out.

use std::sync::LazyLock;

use super::{destination as d, environment as e, factory as f, failure as x, foreign, module as m, saf};
use crate::domain::{Attribute, Kind, Resource, Type};

/// What holds the beans of one type.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Home {
    /// The domain, in WDT's section of this name.
    Topology,
    Resources,
    /// A module's entry in config.xml.
    Module,
    /// A module's descriptor.
    Descriptor,
    /// The bean that this attribute names.
    Parent(&'static Attribute),
}

#[derive(Debug)]
pub struct Bean {
    pub kind: Kind,
    /// As in WDT's folders and WLST's `create` methods.
    pub name: &'static str,
    pub home: Home,
    pub fields: Vec<Field>,
}

#[derive(Debug)]
pub struct Field {
    pub attribute: &'static Attribute,
    /// As in WLST's `set` methods.
    pub name: String,
    /// The child bean that holds it.
    pub group: Option<String>,
}

type AttributeList = &'static [&'static Attribute];

const TARGETING: AttributeList = &[&m::SUBDEPLOYMENT, &m::DEFAULT_TARGETING];
const NAMES: AttributeList = &[&m::JNDI_NAME, &m::LOCAL_JNDI_NAME];
#[rustfmt::skip]
const DELIVERY: AttributeList = &[
    &d::DESTINATION_KEYS,
    &d::BYTES_HIGH, &d::BYTES_LOW, &d::MESSAGES_HIGH, &d::MESSAGES_LOW,
    &d::DELIVERY_MODE, &d::TIME_TO_DELIVER, &d::TIME_TO_LIVE, &d::PRIORITY, &d::REDELIVERY_DELAY,
    &d::ERROR_DESTINATION, &d::REDELIVERY_LIMIT, &d::EXPIRATION_POLICY, &d::EXPIRATION_LOGGING,
    &d::MESSAGE_LOGGING, &d::MESSAGE_LOGGING_FORMAT,
    &d::ATTACH_SENDER, &d::PRODUCTION_PAUSED, &d::INSERTION_PAUSED, &d::CONSUMPTION_PAUSED,
    &d::MAXIMUM_MESSAGE_SIZE, &d::QUOTA,
];
const UNITS: AttributeList = &[&d::DEFAULT_UNIT_OF_ORDER, &d::UNIT_OF_WORK_POLICY, &d::INCOMPLETE_WORK_EXPIRATION];
const SUBSCRIPTIONS: AttributeList = &[&d::MESSAGES_LIMIT_OVERRIDE];
const BALANCING: AttributeList = &[&d::LOAD_BALANCING_POLICY, &d::UNIT_OF_ORDER_ROUTING];
const FORWARDING: AttributeList = &[&d::FORWARD_DELAY, &d::RESET_DELIVERY_COUNT];
#[rustfmt::skip]
const FACTORY: AttributeList = &[
    &f::DELIVERY_MODE, &f::TIME_TO_DELIVER, &f::TIME_TO_LIVE, &f::PRIORITY, &f::REDELIVERY_DELAY, &f::SEND_TIMEOUT,
    &f::COMPRESSION_THRESHOLD, &f::UNIT_OF_ORDER,
    &f::CLIENT_ID, &f::CLIENT_ID_POLICY, &f::SHARING_POLICY, &f::ACKNOWLEDGE_POLICY, &f::MESSAGES_MAXIMUM,
    &f::PREFETCH_MODE,
    &f::RECONNECT_POLICY, &f::RECONNECT_BLOCKING,
    &f::TRANSACTION_TIMEOUT, &f::XA_ENABLED,
    &f::FLOW_MINIMUM, &f::FLOW_MAXIMUM, &f::FLOW_INTERVAL, &f::FLOW_STEPS, &f::FLOW_CONTROL_ENABLED,
    &f::LOAD_BALANCING_ENABLED, &f::SERVER_AFFINITY_ENABLED, &f::PRODUCER_POLICY,
    &f::ATTACH_USER_ID,
];
#[rustfmt::skip]
const JMS_SERVER: AttributeList = &[
    &e::TARGET, &e::STORE, &e::STORE_ENABLED, &e::ALLOWS_DOWNGRADE,
    &e::BYTES_MAXIMUM, &e::BYTES_HIGH, &e::BYTES_LOW, &e::MESSAGES_MAXIMUM, &e::MESSAGES_HIGH, &e::MESSAGES_LOW,
    &x::MESSAGE_BUFFER, &x::PAGING_DIRECTORY,
    &e::EXPIRATION_SCAN_INTERVAL, &d::MAXIMUM_MESSAGE_SIZE, &e::BLOCKING_SEND_POLICY,
    &e::PRODUCTION_PAUSED, &e::INSERTION_PAUSED, &e::CONSUMPTION_PAUSED,
];
#[rustfmt::skip]
const STORE: AttributeList = &[
    &e::DISTRIBUTION_POLICY, &e::STORE_MIGRATION_POLICY, &x::RESTART_IN_PLACE, &x::SECONDS_BETWEEN_RESTARTS,
    &x::RESTART_ATTEMPTS, &e::INITIAL_BOOT_DELAY,
    &e::STABILITY_DELAY, &e::FAILBACK_DELAY, &e::FAIL_OVER_LIMIT, &e::REBALANCE_ENABLED, &e::TARGET,
];
#[rustfmt::skip]
const SERVER: AttributeList = &[
    &e::MAX_MESSAGE_SIZE, &x::MACHINE, &e::CLUSTER, &e::DEFAULT_FACTORIES_ENABLED, &e::SYSTEM_PROPERTIES,
    &x::AUTO_RESTART, &x::RESTART_INTERVAL, &x::RESTART_MAX, &x::RESTART_DELAY, &x::LIFE_CYCLE_TIMEOUT,
    &x::GRACEFUL_TIMEOUT, &x::AUTO_MIGRATION, &x::CANDIDATE_MACHINES, &x::FAILURE_ACTION,
];
#[rustfmt::skip]
const MIGRATABLE_TARGET: AttributeList = &[
    &e::USER_PREFERRED_SERVER, &x::MIGRATION_ATTEMPTS, &x::MIGRATION_SLEEP, &e::CANDIDATE_SERVERS,
    &e::TARGET_MIGRATION_POLICY, &x::RESTART_ON_FAILURE, &x::SECONDS_BETWEEN_RESTARTS, &x::RESTART_ATTEMPTS,
];
#[rustfmt::skip]
const CLUSTER: AttributeList = &[
    &x::IDLE_PERIODS, &x::CLUSTER_MACHINES, &e::LEASING_DATA_SOURCE, &x::HEALTH_CHECK_INTERVAL,
    &x::PERIODS_UNTIL_FENCING, &x::FENCING_GRACE, &x::AUTO_MIGRATION_ATTEMPTS, &x::AUTO_MIGRATION_SLEEP,
    &e::MIGRATION_BASIS, &x::DEATH_DETECTOR,
    &e::SERVER_TEMPLATE, &e::SERVER_NAME_PREFIX, &e::SERVER_NAME_STARTING_INDEX, &e::DYNAMIC_CLUSTER_SIZE,
    &e::MAX_DYNAMIC_CLUSTER_SIZE,
];
#[rustfmt::skip]
const SAF_AGENT: AttributeList = &[
    &e::TARGET,
    &e::BYTES_MAXIMUM, &e::BYTES_HIGH, &e::BYTES_LOW, &e::MESSAGES_MAXIMUM, &e::MESSAGES_HIGH, &e::MESSAGES_LOW,
    &e::STORE,
    &x::MESSAGE_BUFFER, &x::PAGING_DIRECTORY,
    &saf::RETRY_DELAY_BASE, &saf::RETRY_DELAY_MAXIMUM, &saf::RETRY_DELAY_MULTIPLIER, &saf::WINDOW_SIZE,
    &saf::SERVICE_TYPE,
];
#[rustfmt::skip]
const SAF_DELIVERY: AttributeList = &[
    &saf::TIME_TO_LIVE_DEFAULT, &saf::USE_TIME_TO_LIVE_DEFAULT, &saf::UNIT_OF_ORDER_ROUTING,
    &d::MESSAGE_LOGGING, &d::MESSAGE_LOGGING_FORMAT,
];
#[rustfmt::skip]
const SAF_DESTINATION: AttributeList =
    &[&saf::REMOTE_JNDI_NAME, &saf::LOCAL_JNDI_NAME, &saf::PERSISTENT_QOS, &saf::NON_PERSISTENT_QOS, &saf::ERROR_HANDLING];
#[rustfmt::skip]
const BRIDGE: AttributeList = &[
    &foreign::BRIDGE_TARGETS, &foreign::DISTRIBUTION_POLICY, &foreign::MIGRATION_POLICY,
    &foreign::SOURCE, &foreign::TARGET, &foreign::SELECTOR, &foreign::QUALITY, &foreign::DEGRADATION,
    &foreign::DURABILITY, &foreign::RECONNECT_MINIMUM, &foreign::RECONNECT_INCREASE, &foreign::RECONNECT_MAXIMUM,
    &foreign::IDLE_TIME, &foreign::TRANSACTION_TIMEOUT, &foreign::BATCH_SIZE, &foreign::BATCH_INTERVAL, &foreign::ASYNC,
    &foreign::STARTED, &foreign::PRESERVE,
];
#[rustfmt::skip]
const BRIDGE_DESTINATION: AttributeList = &[
    &foreign::ADAPTER, &foreign::FACTORY_NAME, &foreign::END_CONTEXT_FACTORY, &foreign::END_URL,
    &foreign::DESTINATION_NAME, &foreign::DESTINATION_TYPE,
];
const FOREIGN_LINK: AttributeList = &[&foreign::LOCAL_NAME, &foreign::REMOTE_NAME];

#[rustfmt::skip]
const TABLE: &[(Kind, &str, Home, &[AttributeList])] = &[
    (Kind::Server, "Server", Home::Topology, &[SERVER]),
    (Kind::Cluster, "Cluster", Home::Topology, &[CLUSTER]),
    (Kind::Machine, "Machine", Home::Topology, &[]),
    (Kind::JmsServer, "JMSServer", Home::Resources, &[JMS_SERVER]),
    (Kind::MigratableTarget, "MigratableTarget", Home::Topology, &[MIGRATABLE_TARGET]),
    (Kind::PathService, "PathService", Home::Resources, &[&[&e::PATH_SERVICE_TARGET, &e::PATH_SERVICE_STORE]]),
    (Kind::MessagingBridge, "MessagingBridge", Home::Resources, &[BRIDGE]),
    (Kind::BridgeDestination, "JMSBridgeDestination", Home::Resources, &[BRIDGE_DESTINATION]),
    (Kind::Store, "FileStore", Home::Resources, &[&[&e::DIRECTORY, &x::MAX_FILE_SIZE, &x::FILE_LOCKING], STORE]),
    (Kind::Store, "JDBCStore", Home::Resources, &[&[&e::PREFIX_NAME, &e::DATA_SOURCE, &x::RECONNECT_PERIOD, &x::RECONNECT_INTERVAL], STORE]),
    (Kind::Module, "JMSSystemResource", Home::Resources, &[&[&m::TARGETS]]),
    (Kind::SafAgent, "SAFAgent", Home::Resources, &[SAF_AGENT]),
    (Kind::Subdeployment, "SubDeployment", Home::Module, &[&[&m::SUBDEPLOYMENT_TARGETS]]),
    (Kind::Quota, "Quota", Home::Descriptor, &[&[&m::BYTES_MAXIMUM, &m::MESSAGES_MAXIMUM, &m::QUOTA_POLICY, &m::SHARED]]),
    (Kind::Template, "Template", Home::Descriptor, &[DELIVERY, UNITS, SUBSCRIPTIONS]),
    (Kind::DestinationKey, "DestinationKey", Home::Descriptor, &[&[&m::KEY_PROPERTY, &m::KEY_TYPE, &m::SORT_ORDER]]),
    (Kind::ConnectionFactory, "ConnectionFactory", Home::Descriptor, &[TARGETING, NAMES, FACTORY]),
    (Kind::ForeignServer, "ForeignServer", Home::Descriptor, &[TARGETING, &[&foreign::CONTEXT_FACTORY, &foreign::CONNECTION_URL, &foreign::JNDI_PROPERTIES]]),
    (Kind::ForeignDestination, "ForeignDestination", Home::Parent(&foreign::FOREIGN_SERVER), &[FOREIGN_LINK]),
    (Kind::ForeignFactory, "ForeignConnectionFactory", Home::Parent(&foreign::FOREIGN_SERVER), &[FOREIGN_LINK]),
    (Kind::Queue, "Queue", Home::Descriptor, &[TARGETING, &[&d::TEMPLATE], DELIVERY, NAMES, UNITS]),
    (Kind::Topic, "Topic", Home::Descriptor, &[TARGETING, &[&d::TEMPLATE], DELIVERY, NAMES, UNITS, SUBSCRIPTIONS]),
    (Kind::DistributedQueue, "DistributedQueue", Home::Descriptor, &[NAMES, BALANCING, &[&d::QUEUE_MEMBERS], FORWARDING]),
    (Kind::DistributedTopic, "DistributedTopic", Home::Descriptor, &[NAMES, BALANCING, &[&d::TOPIC_MEMBERS]]),
    (Kind::DistributedQueue, "UniformDistributedQueue", Home::Descriptor, &[TARGETING, &[&d::TEMPLATE], DELIVERY, NAMES, UNITS, BALANCING, FORWARDING]),
    (Kind::DistributedTopic, "UniformDistributedTopic", Home::Descriptor, &[TARGETING, &[&d::TEMPLATE], DELIVERY, NAMES, UNITS, SUBSCRIPTIONS, BALANCING, &[&d::FORWARDING_POLICY]]),
    (Kind::SafImportedDestinations, "SAFImportedDestinations", Home::Descriptor, &[TARGETING, &[&saf::JNDI_PREFIX, &saf::REMOTE_CONTEXT, &saf::ERROR_HANDLING], SAF_DELIVERY, &[&saf::EXACTLY_ONCE_POLICY]]),
    (Kind::SafQueue, "SAFQueue", Home::Parent(&saf::IMPORTED_DESTINATIONS), &[SAF_DESTINATION, SAF_DELIVERY]),
    (Kind::SafTopic, "SAFTopic", Home::Parent(&saf::IMPORTED_DESTINATIONS), &[SAF_DESTINATION, SAF_DELIVERY]),
    (Kind::SafRemoteContext, "SAFRemoteContext", Home::Descriptor, &[&[&saf::LOGIN_URL]]),
    (Kind::SafErrorHandling, "SAFErrorHandling", Home::Descriptor, &[&[&saf::ERROR_POLICY, &saf::ERROR_DESTINATION]]),
];

/// WDT spells these its own way, and minds the letter case.
const WDT_SPELLINGS: &[&str] =
    &["RemoteJndiName", "ConnectionFactoryJndiName", "QosDegradationAllowed", "SafErrorDestination"];

pub static BEANS: LazyLock<Vec<Bean>> = LazyLock::new(|| {
    let bean = |&(kind, name, home, attributes): &(Kind, &'static str, Home, &[AttributeList])| {
        let fields = attributes.iter().copied().flatten().map(|attribute| Field::of(kind, attribute)).collect();
        Bean { kind, name, home, fields }
    };
    TABLE.iter().map(bean).collect()
});

impl Bean {
    /// None for the domain itself and for clients.
    pub fn of(Resource { key, attributes }: &Resource) -> Option<&'static Self> {
        let is_weighted = !attributes.names(&d::QUEUE_MEMBERS).is_empty();
        BEANS.iter().filter(|bean| bean.kind == key.kind).find(|bean| match key.kind {
            Kind::Store => bean.is_jdbc_store() == attributes.is(&e::STORE_TYPE, "JDBC"),
            _ => bean.is_weighted() == is_weighted,
        })
    }

    pub fn is_jdbc_store(&self) -> bool {
        self.name == "JDBCStore"
    }

    pub fn is_weighted(&self) -> bool {
        self.name.starts_with("Distributed")
    }

    pub fn has(&self, attribute: &Attribute) -> bool {
        self.fields.iter().any(|field| field.attribute.name == attribute.name)
    }

    /// Whether `bean`s stand inside this one.
    pub fn holds(&self, bean: &Self) -> bool {
        match bean.home {
            Home::Module => self.kind == Kind::Module,
            Home::Parent(attribute) => matches!(attribute.ty, Type::Reference(&[parent]) if parent == self.kind),
            _ => false,
        }
    }

    /// The field that a key means, in the spelling of any form.
    pub fn field(&self, key: &str) -> Option<&Field> {
        self.fields.iter().find(|field| same_word(key, &field.name) || same_word(key, field.singular()))
    }

    pub fn has_group(&self, key: &str) -> bool {
        self.fields.iter().any(|field| field.group.as_ref().is_some_and(|group| same_word(key, group)))
    }
}

impl Field {
    fn of(kind: Kind, attribute: &'static Attribute) -> Self {
        let name = match (attribute.name, kind) {
            ("subdeployment", _) => "SubDeploymentName".to_owned(),
            ("target", _) => "Targets".to_owned(),
            ("store", Kind::JmsServer | Kind::PathService) => "PersistentStore".to_owned(),
            ("systemProperties", _) => "Arguments".to_owned(),
            ("members", _) => capitalized(kind.key()) + "Members",
            (name, _) => capitalized(name),
        };
        let holds =
            |section: &&crate::domain::Section| section.attributes.iter().any(|held| held.name == attribute.name);
        let group = kind.sections().iter().find(holds).and_then(|section| section.bean).map(capitalized);
        Self { attribute, name, group }
    }

    /// Files name a list after one of its items.
    pub fn singular(&self) -> &str {
        match (self.name.as_str(), self.attribute.ty) {
            ("Targets", _) => "Target",
            ("JNDIProperties", _) => "JNDIProperty",
            (name, Type::References(_) | Type::Weights(_)) => name.trim_end_matches('s'),
            (name, _) => name,
        }
    }
}

fn capitalized(name: &str) -> String {
    let acronym = ["jndi", "jms", "saf", "xa", "qos"].into_iter().find(|acronym| name.starts_with(acronym));
    let (head, rest) = name.split_at(acronym.map_or(1, str::len));
    head.to_ascii_uppercase() + rest
}

/// `jndi-name`, `JNDIName` and `jndiName` are one word.
pub fn same_word(one: &str, other: &str) -> bool {
    fn letters(word: &str) -> impl Iterator<Item = u8> {
        word.bytes().filter(|byte| !matches!(byte, b'-' | b' ')).map(|byte| byte.to_ascii_lowercase())
    }
    letters(one).eq(letters(other))
}

/// `AttachJMSXUserId` is `attach-jmsx-user-id`.
pub fn xml_name(name: &str) -> String {
    if name == "LoginURL" {
        return "loginURL".to_owned();
    }
    let (letters, mut spelled) = (name.as_bytes(), String::new());
    for (at, letter) in letters.iter().enumerate() {
        let beside_small =
            || letters[at - 1].is_ascii_lowercase() || letters.get(at + 1).is_some_and(u8::is_ascii_lowercase);
        if at > 0 && letter.is_ascii_uppercase() && beside_small() {
            spelled.push('-');
        }
        spelled.push(letter.to_ascii_lowercase().into());
    }
    spelled
}

pub fn wdt_name(name: &str) -> &str {
    WDT_SPELLINGS.iter().find(|spelling| spelling.eq_ignore_ascii_case(name)).copied().unwrap_or(name)
}

/// Java's rule: the first letter becomes small, unless the second is a capital too.
pub fn rest_name(name: &str) -> String {
    if name.as_bytes()[1].is_ascii_uppercase() { name.to_owned() } else { name[..1].to_ascii_lowercase() + &name[1..] }
}
