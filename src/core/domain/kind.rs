//! The kinds of resource, with their names in a scenario file and in the WebLogic console.

use super::Attribute;
use super::catalog::{application, client, destination, environment, factory, foreign, module, saf};

/// A group of attributes, as on one tab of the console.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Section {
    pub title: &'static str,
    /// The child bean that holds these attributes in WebLogic's own files and REST API.
    pub bean: Option<&'static str>,
    pub attributes: &'static [&'static Attribute],
}

impl Section {
    pub const fn new(title: &'static str, attributes: &'static [&'static Attribute]) -> Self {
        Self { title, bean: None, attributes }
    }

    pub const fn bean(title: &'static str, bean: &'static str, attributes: &'static [&'static Attribute]) -> Self {
        Self { title, bean: Some(bean), attributes }
    }
}

/// Where a kind of resource lives, and what the simulator does with it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Category {
    /// In `config.xml`.
    Environment,
    /// In `config.xml`, and about a messaging bridge.
    Bridge,
    /// In a module, and neither of the next two.
    ModulePart,
    Destination,
    /// In a module, and about a foreign server.
    Foreign,
    Client,
}

macro_rules! kinds {
    (
        resources { $($resource:ident is $category:ident $resource_names:tt $resource_sections:path, $resource_help:literal;)* }
        clients { $($client:ident like $family:ident $client_names:tt $client_sections:path, $client_help:literal;)* }
    ) => {
        kinds! {
            $($resource $category $resource_names $resource_sections, $resource_help;)*
            $($client Client $client_names $client_sections, $client_help;)*
        }

        /// The kinds that connect to the broker: the simulated applications, and a bridge, which WebLogic runs as one.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum ClientKind { $($client,)* Bridge }

        impl ClientKind {
            pub fn kind(self) -> Kind {
                match self { $(Self::$client => Kind::$client,)* Self::Bridge => Kind::MessagingBridge }
            }

            /// The part of the report that lists it.
            fn family(self) -> Kind {
                match self { $(Self::$client => Kind::$family,)* Self::Bridge => Kind::MessagingBridge }
            }
        }

        impl Kind {
            pub const CLIENTS: &[Self] = &[$(Self::$client,)*];

            pub fn client(self) -> Option<ClientKind> {
                match self {
                    $(Self::$client => Some(ClientKind::$client),)*
                    $(Self::$resource)|* => (self == Self::MessagingBridge).then_some(ClientKind::Bridge),
                }
            }
        }
    };
    ($($kind:ident $category:ident [$key:literal $list:literal $label:literal $plural:literal] $sections:path, $help:literal;)*) => {
        /// In the order that files and the tree list them.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Kind { $($kind,)* }

        impl Kind {
            pub const ALL: &[Self] = &[$(Self::$kind,)*];

            /// Its name in a script command.
            pub const KEYS: &[&str] = &[$($key,)*];

            pub fn key(self) -> &'static str {
                Self::KEYS[self as usize]
            }

            /// The key under which a scenario file lists resources of this kind.
            pub fn list_key(self) -> &'static str {
                match self { $(Self::$kind => $list,)* }
            }

            pub fn label(self) -> &'static str {
                match self { $(Self::$kind => $label,)* }
            }

            pub fn plural(self) -> &'static str {
                match self { $(Self::$kind => $plural,)* }
            }

            pub fn help(self) -> &'static str {
                match self { $(Self::$kind => $help,)* }
            }

            pub fn sections(self) -> &'static [Section] {
                match self { $(Self::$kind => $sections,)* }
            }

            fn category(self) -> Category {
                match self { $(Self::$kind => Category::$category,)* }
            }
        }
    };
}

kinds! {
    resources {
        Domain is Environment ["domain" "domain" "Domain" "Domain"] environment::DOMAIN,
            "Everything that one administration server manages.";
        Machine is Environment ["machine" "machines" "Machine" "Machines"] environment::MACHINES,
            "A computer. Its servers fail together when it does, and whole servers migrate between machines.";
        Cluster is Environment ["cluster" "clusters" "Cluster" "Clusters"] environment::CLUSTERS,
            "Servers that share one JNDI tree and can take over each other's services.";
        Server is Environment ["server" "servers" "Server" "Servers"] environment::SERVERS,
            "One WebLogic Server JVM. It hosts JMS servers and clients' connections.";
        MigratableTarget is Environment ["migratableTarget" "migratableTargets" "Migratable Target" "Migratable Targets"] environment::MIGRATABLE_TARGETS,
            "Moves a JMS server and its store from one server of a cluster to another.";
        Store is Environment ["store" "stores" "Persistent Store" "Persistent Stores"] environment::STORES,
            "Keeps persistent messages and durable subscriptions through a crash.";
        JmsServer is Environment ["jmsServer" "jmsServers" "JMS Server" "JMS Servers"] environment::JMS_SERVERS,
            "Holds the destinations that are targeted to it. It runs on exactly one server at a time.";
        SafAgent is Environment ["safAgent" "safAgents" "SAF Agent" "Store-and-Forward Agents"] saf::AGENTS,
            "Stores messages for remote destinations, and forwards them when it can.";
        PathService is Environment ["pathService" "pathServices" "Path Service" "Path Services"] environment::PATH_SERVICES,
            "Remembers which member each unit-of-order was sent to.";
        MessagingBridge is Bridge ["messagingBridge" "messagingBridges" "Messaging Bridge" "Messaging Bridges"] foreign::BRIDGES,
            "Moves messages from one destination to another, of any provider, and waits while either is down.";
        BridgeDestination is Bridge ["bridgeDestination" "bridgeDestinations" "Bridge Destination" "Bridge Destinations"] foreign::BRIDGE_DESTINATIONS,
            "One end of a messaging bridge: a connection factory and a destination, here or at a URL.";
        Application is Environment ["application" "applications" "Application" "Applications"] application::APPLICATIONS,
            "Beans, other clients and JMS modules that are deployed and undeployed together.";
        Module is Environment ["module" "modules" "JMS Module" "JMS Modules"] module::MODULES,
            "A group of connection factories and destinations, deployed together.";
        Subdeployment is ModulePart ["subdeployment" "subdeployments" "Subdeployment" "Subdeployments"] module::SUBDEPLOYMENTS,
            "A named set of targets that resources of the module share.";
        ConnectionFactory is ModulePart ["connectionFactory" "connectionFactories" "Connection Factory" "Connection Factories"] factory::FACTORIES,
            "Makes connections, and gives them their load-balancing and delivery settings.";
        Queue is Destination ["queue" "queues" "Queue" "Queues"] destination::QUEUES,
            "Keeps each message for exactly one consumer, on one JMS server.";
        Topic is Destination ["topic" "topics" "Topic" "Topics"] destination::TOPICS,
            "Gives each subscription its own copy of each message, on one JMS server.";
        DistributedQueue is Destination ["distributedQueue" "distributedQueues" "Distributed Queue" "Distributed Queues"] destination::DISTRIBUTED_QUEUES,
            "One name for a queue on each of several JMS servers. A message goes to one member.";
        DistributedTopic is Destination ["distributedTopic" "distributedTopics" "Distributed Topic" "Distributed Topics"] destination::DISTRIBUTED_TOPICS,
            "One name for a topic on each of several JMS servers.";
        Template is ModulePart ["template" "templates" "Template" "Templates"] destination::TEMPLATES,
            "Settings that several destinations share.";
        Quota is ModulePart ["quota" "quotas" "Quota" "Quotas"] module::QUOTAS,
            "Limits the messages and bytes that destinations may hold.";
        DestinationKey is ModulePart ["destinationKey" "destinationKeys" "Destination Key" "Destination Keys"] module::DESTINATION_KEYS,
            "Sorts a destination's waiting messages by a header or property.";
        SafRemoteContext is ModulePart ["safRemoteContext" "safRemoteContexts" "Remote SAF Context" "Remote SAF Contexts"] saf::REMOTE_CONTEXTS,
            "The link to a remote cluster or server.";
        SafErrorHandling is ModulePart ["safErrorHandling" "safErrorHandlings" "SAF Error Handling" "SAF Error Handlings"] saf::ERROR_HANDLINGS,
            "What to do with messages that expire before they are forwarded.";
        SafImportedDestinations is ModulePart ["safImportedDestinations" "safImportedDestinations" "SAF Imported Destinations" "SAF Imported Destinations"] saf::GROUPS,
            "A group of remote destinations that are reached over one link.";
        SafQueue is Destination ["safQueue" "safQueues" "SAF Queue" "SAF Queues"] saf::DESTINATIONS,
            "A local stand-in for a remote queue. Sends succeed while the remote one is down.";
        SafTopic is Destination ["safTopic" "safTopics" "SAF Topic" "SAF Topics"] saf::DESTINATIONS,
            "A local stand-in for a remote topic. Sends succeed while the remote one is down.";
        ForeignServer is Foreign ["foreignServer" "foreignServers" "Foreign Server" "Foreign Servers"] foreign::SERVERS,
            "Gives local names to the destinations and factories of another domain or provider. It holds no messages.";
        ForeignDestination is Foreign ["foreignDestination" "foreignDestinations" "Foreign Destination" "Foreign Destinations"] foreign::DESTINATIONS,
            "A local name for a destination of a foreign server.";
        ForeignFactory is Foreign ["foreignConnectionFactory" "foreignConnectionFactories" "Foreign Connection Factory" "Foreign Connection Factories"] foreign::FACTORIES,
            "A local name for a connection factory of a foreign server.";
    }
    clients {
        Producer like Producer ["producer" "producers" "Producer" "Producers"] client::PRODUCERS,
            "A simulated application that sends messages.";
        Consumer like Consumer ["consumer" "consumers" "Consumer" "Consumers"] client::CONSUMERS,
            "A simulated application with a message listener.";
        Mdb like Consumer ["mdb" "mdbs" "Message-Driven Bean" "Message-Driven Beans"] client::MDBS,
            "Pools of listeners that the servers run and keep connected.";
    }
}

impl Kind {
    pub fn from_key(key: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|kind| kind.key() == key)
    }

    pub fn in_module(self) -> bool {
        match self.category() {
            Category::ModulePart | Category::Destination | Category::Foreign => true,
            Category::Environment | Category::Bridge | Category::Client => false,
        }
    }

    /// The parts of bridges and foreign servers. One that is incomplete does nothing, and stops nothing else.
    pub fn reaches_out(self) -> bool {
        matches!(self.category(), Category::Bridge | Category::Foreign)
    }

    pub fn is_client(self) -> bool {
        self.category() == Category::Client
    }

    pub fn is_destination(self) -> bool {
        self.category() == Category::Destination
    }

    /// The kinds of one family share a name space, because a target, a report or a runtime name could mean either.
    pub fn family(self) -> Self {
        if matches!(self, Self::Cluster | Self::MigratableTarget) {
            Self::Server
        } else if self == Self::SafAgent {
            Self::JmsServer
        } else if self.is_destination() {
            Self::Queue
        } else {
            self.client().map_or(self, ClientKind::family)
        }
    }

    pub fn attributes(self) -> impl Iterator<Item = &'static Attribute> {
        self.sections().iter().flat_map(|section| section.attributes.iter().copied())
    }

    /// Letter case is ignored, so WebLogic's `JNDIName` finds `jndiName`.
    pub fn attribute(self, name: &str) -> Option<&'static Attribute> {
        self.attributes().find(|attribute| attribute.name.eq_ignore_ascii_case(name))
    }

    /// The label as it stands in the middle of a sentence.
    pub fn noun(self) -> String {
        let word = |word: &str| if matches!(word, "JMS" | "SAF") { word.to_owned() } else { word.to_lowercase() };
        self.label().split(' ').map(word).collect::<Vec<_>>().join(" ")
    }
}
