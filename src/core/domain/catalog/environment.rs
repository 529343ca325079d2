//! Attributes of the domain, its clusters and servers, and the services that run on them.

use super::{INT, LONG, MAX_TIME_MS, failure as f};
use crate::domain::{Attribute as A, Kind, Section, Type};
use crate::rule::Rule;

pub const NETWORK_DELAY: A = A::number(
    "networkDelayMs",
    0,
    MAX_TIME_MS,
    "ms",
    "How long a message takes from one JVM to another: client to server, or server to server.",
)
.or(0);

pub const MIGRATION_BASIS: A = A::choice("migrationBasis", &["database", "consensus", "none"],
    "Where the cluster keeps its leases. Automatic migration needs leasing; none stands for a cluster that has not set it up.").rule(Rule::HA_7).restart_in_weblogic();
pub const LEASING_DATA_SOURCE: A = A::text("dataSourceForAutomaticMigration",
    "The data source that holds the lease table. WebLogic's database leasing does not work without one, so an export needs it.").rule(Rule::HA_7).restart_in_weblogic();
pub const MAX_DYNAMIC_CLUSTER_SIZE: A = A::number(
    "maxDynamicClusterSize",
    0,
    INT,
    "servers",
    "The size up to which WebLogic's elastic scaling may grow the cluster, for export only.",
)
.or(8);
pub const DYNAMIC_CLUSTER_SIZE: A = A::number("dynamicClusterSize", 0, 800, "servers",
    "How many dynamic servers the cluster has beside its configured ones. Change it to grow or shrink the cluster while it runs.").or(0);
pub const SERVER_NAME_PREFIX: A = A::text(
    "serverNamePrefix",
    "Dynamic servers are called this, followed by their number. Unset, it is the cluster's name and a hyphen.",
)
.restart_in_weblogic();
pub const SERVER_NAME_STARTING_INDEX: A =
    A::number("serverNameStartingIndex", 0, INT, "", "The number of the first dynamic server.")
        .or(1)
        .restart_in_weblogic();
pub const SERVER_TEMPLATE: A = A::text(
    "serverTemplate",
    "The name of the dynamic servers' template, for export only. Unset, it is the cluster's name and -template.",
)
.restart_in_weblogic();

pub const CLUSTER: A = A::reference(
    "cluster",
    &[Kind::Cluster],
    "The cluster that this server belongs to. Without one it is a standalone server.",
);
pub const DEFAULT_FACTORIES_ENABLED: A = A::flag(
    "jmsDefaultConnectionFactoriesEnabled",
    true,
    "Offers weblogic.jms.ConnectionFactory, weblogic.jms.XAConnectionFactory and the default factory of message-driven beans on this server.",
)
.rule(Rule::TGT_10)
.for_new_connections();
pub const LEAST_MAX_MESSAGE_SIZE: i64 = 4096;
pub const MAX_MESSAGE_SIZE: A = A::number(
    "maxMessageSize",
    LEAST_MAX_MESSAGE_SIZE,
    INT,
    "bytes",
    "The most that a remote client can send to the server in one call, after compression.",
)
.or(10_000_000)
.rule(Rule::QUO_8);
pub const SYSTEM_PROPERTIES: A = A::new("systemProperties", Type::TextMap,
    "The JVM's -D options. weblogic.jms.ProducerLoadBalancingPolicy, alone or followed by .MODULENAME, overrides the policy of custom connection factories; weblogic.jms.saf.ExactlyOnceLoadBalancingPolicy does the same for imported destinations.").rule(Rule::LB_16).after_restart();
pub const OLD_RELEASE: A = A::flag(
    "oldRelease",
    false,
    "Treats the server as a release before 9.0, which knows neither unit-of-order nor compression.",
)
.rule(Rule::UOO_1)
.for_new_connections();
pub const BOOT_TIME: A = A::number("bootMs", 0, MAX_TIME_MS, "ms", "How long the server takes to start.").or(0);
pub const DEFAULT_STORE_WRITE_TIME: A = A::number(
    "defaultStoreWriteMs",
    0,
    MAX_TIME_MS,
    "ms",
    "How long a persistent send or a commit waits for this server's default store.",
)
.or(0);

pub const USER_PREFERRED_SERVER: A =
    A::reference("userPreferredServer", &[Kind::Server], "The clustered server on which the target's services start.")
        .rule(Rule::HA_4)
        .required();
pub const CANDIDATE_SERVERS: A = A::new(
    "constrainedCandidateServers",
    Type::References(&[Kind::Server]),
    "The servers that it may move to. Unset, every server of the cluster.",
)
.rule(Rule::HA_3)
.restart_in_weblogic();
pub const TARGET_MIGRATION_POLICY: A = A::choice("migrationPolicy", &["manual", "exactly-once", "failure-recovery", "shutdown-recovery"],
    "manual never moves by itself. exactly-once runs whenever some candidate is up. failure-recovery starts only on its preferred server and moves after a crash; shutdown-recovery also after a shutdown.").rule(Rule::HA_4).restart_in_weblogic();

pub const TARGET: A = A::reference(
    "target",
    &[Kind::Server, Kind::MigratableTarget, Kind::Cluster],
    "Where it runs: one server, one migratable target, or one cluster.",
)
.rule(Rule::TGT_1)
.restart_in_weblogic();
pub const STORE_TYPE: A = A::choice(
    "type",
    &["File", "JDBC"],
    "Whether the store is a folder of files or a database table, which it can lose for a moment without failing.",
)
.rule(Rule::TGT_3);
pub const DIRECTORY: A = A::text("directory", "The folder of a file store, for export only.").restart_in_weblogic();
pub const DATA_SOURCE: A = A::text("dataSource", "The data source of a JDBC store, for export only.");
pub const PREFIX_NAME: A = A::text("prefixName", "What a JDBC store's table name starts with, for export only.");
pub const WRITE_TIME: A =
    A::number("writeMs", 0, MAX_TIME_MS, "ms", "How long a persistent send or a commit waits for this store.").or(0);
pub const DISTRIBUTION_POLICY: A = A::choice("distributionPolicy", &["Distributed", "Singleton"],
    "When targeted to a cluster: one instance on each server, as distributed destinations need, or one in the whole cluster, as plain ones need.").rule(Rule::HA_5).restart_in_weblogic();
pub const STORE_MIGRATION_POLICY: A = A::choice("migrationPolicy", &["Off", "On-Failure", "Always"],
    "When targeted to a cluster: whether an instance moves to another server after a crash (On-Failure), also after a shutdown (Always), or never.").rule(Rule::HA_7).restart_in_weblogic();
pub const FAILBACK_DELAY: A = A::number(
    "failbackDelaySeconds",
    -1,
    LONG,
    "s",
    "How long after its preferred server is back an instance returns to it. -1 is at once, 0 is never.",
)
.or(-1)
.rule(Rule::HA_8)
.restart_in_weblogic();
pub const INITIAL_BOOT_DELAY: A = A::number(
    "initialBootDelaySeconds",
    0,
    LONG,
    "s",
    "With migration on, how long a freshly started server waits before it takes an instance.",
)
.or(60)
.rule(Rule::HA_9)
.restart_in_weblogic();
pub const STABILITY_DELAY: A = A::number(
    "partialClusterStabilityDelaySeconds",
    0,
    LONG,
    "s",
    "How long a partly started cluster waits before it starts the instances of the servers that are still down.",
)
.or(240)
.rule(Rule::HA_9)
.restart_in_weblogic();
pub const FAIL_OVER_LIMIT: A = A::number(
    "failOverLimit",
    -1,
    INT,
    "instances",
    "How many failed-over instances one server takes. -1 is any number.",
)
.or(-1)
.rule(Rule::HA_9)
.restart_in_weblogic();
pub const REBALANCE_ENABLED: A = A::flag("rebalanceEnabled", false,
    "With migration on, evens out the instances of a Distributed store once the cluster has been quiet for 20 s and one server has two more than another.").rule(Rule::HA_11).restart_in_weblogic();

pub const STORE: A = A::reference(
    "store",
    &[Kind::Store],
    "Where persistent messages and durable subscriptions are kept. Unset, the default store of the server.",
)
.rule(Rule::TGT_3)
.restart_in_weblogic();
pub const STORE_ENABLED: A =
    A::flag("storeEnabled", true, "Off, the JMS server has no store and refuses persistent messages.")
        .rule(Rule::TGT_4)
        .restart_in_weblogic();
pub const ALLOWS_DOWNGRADE: A = A::flag(
    "allowsPersistentDowngrade",
    false,
    "With no store, turns persistent messages non-persistent instead of refusing them.",
)
.rule(Rule::TGT_4);
pub const EXPIRATION_SCAN_INTERVAL: A = A::number(
    "expirationScanInterval",
    0,
    INT,
    "s",
    "How often the JMS server looks for expired messages. At 0 only delivery attempts find them.",
)
.or(30)
.rule(Rule::EXP_4);
pub const MESSAGES_MAXIMUM: A = A::number(
    "messagesMaximum",
    -1,
    LONG,
    "messages",
    "The most messages that destinations without a quota of their own may hold together. -1 is unlimited.",
)
.or(-1)
.rule(Rule::QUO_2);
pub const BYTES_MAXIMUM: A = A::number(
    "bytesMaximum",
    -1,
    LONG,
    "bytes",
    "The most bytes that destinations without a quota of their own may hold together. -1 is unlimited.",
)
.or(-1)
.rule(Rule::QUO_2);
pub const BLOCKING_SEND_POLICY: A = A::choice(
    "blockingSendPolicy",
    &["FIFO", "Preemptive"],
    "FIFO lets no send pass one that waits for quota. Preemptive lets any send that fits go ahead.",
)
.rule(Rule::QUO_5);
pub const MESSAGES_HIGH: A =
    A::number("messagesThresholdHigh", -1, LONG, "messages", "Above this many messages, flow control arms. -1 is off.")
        .or(-1)
        .rule(Rule::FLOW_1);
pub const MESSAGES_LOW: A =
    A::number("messagesThresholdLow", -1, LONG, "messages", "Below this many messages, flow control disarms.")
        .or(-1)
        .rule(Rule::FLOW_1);
pub const BYTES_HIGH: A =
    A::number("bytesThresholdHigh", -1, LONG, "bytes", "Above this many bytes, flow control arms. -1 is off.")
        .or(-1)
        .rule(Rule::FLOW_1);
pub const BYTES_LOW: A =
    A::number("bytesThresholdLow", -1, LONG, "bytes", "Below this many bytes, flow control disarms.")
        .or(-1)
        .rule(Rule::FLOW_1);

const fn paused_at_startup(name: &'static str, help: &'static str) -> A {
    A::choice(name, &["default", "true", "false"], help).rule(Rule::PAUSE_4).after_restart()
}
pub const PRODUCTION_PAUSED: A = paused_at_startup(
    "productionPausedAtStartup",
    "Starts with new sends refused. default leaves it to each destination.",
);
pub const INSERTION_PAUSED: A = paused_at_startup(
    "insertionPausedAtStartup",
    "Starts with sends refused and in-flight work hidden. default leaves it to each destination.",
);
pub const CONSUMPTION_PAUSED: A = paused_at_startup(
    "consumptionPausedAtStartup",
    "Starts with delivery stopped. default leaves it to each destination.",
);

pub const PATH_SERVICE_TARGET: A = A::reference(
    "target",
    &[Kind::Server, Kind::MigratableTarget, Kind::Cluster],
    "Where the cluster's path service runs. While it is down, sends that it routes fail, so Oracle recommends an exactly-once migratable target. On a cluster it needs a Singleton store with migration Always.",
)
.rule(Rule::UOO_8);
pub const PATH_SERVICE_STORE: A = A::reference(
    "store",
    &[Kind::Store],
    "The store that holds its routes, with the same target. Unset, the default store of the server.",
)
.restart_in_weblogic();

pub const DOMAIN: &[Section] = &[Section::new("Network", &[&NETWORK_DELAY])];
pub const CLUSTERS: &[Section] = &[
    Section::bean(
        "Dynamic servers",
        "dynamicServers",
        &[
            &DYNAMIC_CLUSTER_SIZE,
            &SERVER_NAME_PREFIX,
            &SERVER_NAME_STARTING_INDEX,
            &SERVER_TEMPLATE,
            &MAX_DYNAMIC_CLUSTER_SIZE,
        ],
    ),
    Section::new("Migration", &[&MIGRATION_BASIS, &LEASING_DATA_SOURCE]),
    Section::new(
        "Leases",
        &[
            &f::HEALTH_CHECK_INTERVAL,
            &f::PERIODS_UNTIL_FENCING,
            &f::FENCING_GRACE,
            &f::DEATH_DETECTOR,
            &f::IDLE_PERIODS,
        ],
    ),
    Section::new(
        "Whole-server migration",
        &[&f::CLUSTER_MACHINES, &f::AUTO_MIGRATION_ATTEMPTS, &f::AUTO_MIGRATION_SLEEP],
    ),
    Section::new("Start-up of dynamic servers", &[&SYSTEM_PROPERTIES]),
    Section::new("Protocols of dynamic servers", &[&MAX_MESSAGE_SIZE]),
    Section::new("Shutdown of dynamic servers", &[&f::GRACEFUL_TIMEOUT, &f::LIFE_CYCLE_TIMEOUT, &f::FAILURE_ACTION]),
    Section::new("Restart of dynamic servers", RESTART),
    Section::new("Simulation of dynamic servers", &[&f::HEAP, &f::NODE_MANAGER]),
];
const RESTART: &[&A] =
    &[&f::AUTO_RESTART, &f::RESTART_DELAY, &f::RESTART_MAX, &f::RESTART_INTERVAL, &f::AUTO_MIGRATION];
/// What a cluster holds for its dynamic servers, and WebLogic in their server template.
pub const OF_TEMPLATE: &[&A] = &[
    &MAX_MESSAGE_SIZE,
    &SYSTEM_PROPERTIES,
    &f::GRACEFUL_TIMEOUT,
    &f::LIFE_CYCLE_TIMEOUT,
    &f::FAILURE_ACTION,
    &f::AUTO_RESTART,
    &f::RESTART_DELAY,
    &f::RESTART_MAX,
    &f::RESTART_INTERVAL,
    &f::AUTO_MIGRATION,
];
pub const MACHINES: &[Section] = &[];
pub const SERVERS: &[Section] = &[
    Section::new("General", &[&CLUSTER, &DEFAULT_FACTORIES_ENABLED]),
    Section::new("Protocols", &[&MAX_MESSAGE_SIZE]),
    Section::bean("Start-up", "serverStart", &[&SYSTEM_PROPERTIES]),
    Section::new("Shutdown", &[&f::GRACEFUL_TIMEOUT, &f::LIFE_CYCLE_TIMEOUT]),
    Section::bean("Overload", "overloadProtection", &[&f::FAILURE_ACTION]),
    Section::new("Machine", &[&f::MACHINE, &f::CANDIDATE_MACHINES]),
    Section::new("Restart and migration", RESTART),
    Section::new(
        "Simulation",
        &[
            &BOOT_TIME,
            &f::HEAP,
            &f::NODE_MANAGER,
            &DEFAULT_STORE_WRITE_TIME,
            &f::DEFAULT_STORE_CAPACITY,
            &f::DEFAULT_STORE_SHARED,
            &OLD_RELEASE,
        ],
    ),
];
pub const MIGRATABLE_TARGETS: &[Section] = &[
    Section::new("General", &[&USER_PREFERRED_SERVER, &TARGET_MIGRATION_POLICY, &CANDIDATE_SERVERS]),
    Section::new(
        "Restart",
        &[
            &f::RESTART_ON_FAILURE,
            &f::SECONDS_BETWEEN_RESTARTS,
            &f::RESTART_ATTEMPTS,
            &f::MIGRATION_ATTEMPTS,
            &f::MIGRATION_SLEEP,
        ],
    ),
];
pub const STORES: &[Section] = &[
    Section::new("General", &[&TARGET, &STORE_TYPE, &WRITE_TIME, &f::CAPACITY]),
    Section::new(
        "High availability",
        &[
            &DISTRIBUTION_POLICY,
            &STORE_MIGRATION_POLICY,
            &FAILBACK_DELAY,
            &INITIAL_BOOT_DELAY,
            &STABILITY_DELAY,
            &FAIL_OVER_LIMIT,
            &REBALANCE_ENABLED,
        ],
    ),
    Section::new("Restart", &[&f::RESTART_IN_PLACE, &f::SECONDS_BETWEEN_RESTARTS, &f::RESTART_ATTEMPTS]),
    Section::new("Files", &[&f::SHARED_DISK, &f::FILE_LOCKING, &f::LOCK_HOLD, &f::MAX_FILE_SIZE]),
    Section::new("Database", &[&f::RECONNECT_PERIOD, &f::RECONNECT_INTERVAL]),
    Section::new("Location", &[&DIRECTORY, &DATA_SOURCE, &PREFIX_NAME]),
];
pub(super) const PAGING: Section =
    Section::new("Paging", &[&f::MESSAGE_BUFFER, &f::PAGE_IN_TIME, &f::PAGING_DIRECTORY]);
pub const JMS_SERVERS: &[Section] = &[
    Section::new("General", &[&TARGET, &STORE]),
    Section::new("Persistence and expiry", &[&STORE_ENABLED, &ALLOWS_DOWNGRADE, &EXPIRATION_SCAN_INTERVAL]),
    Section::new(
        "Quotas",
        &[&MESSAGES_MAXIMUM, &BYTES_MAXIMUM, &BLOCKING_SEND_POLICY, &super::destination::MAXIMUM_MESSAGE_SIZE],
    ),
    Section::new("Thresholds", &[&MESSAGES_HIGH, &MESSAGES_LOW, &BYTES_HIGH, &BYTES_LOW]),
    PAGING,
    Section::new("Paused at startup", &[&PRODUCTION_PAUSED, &INSERTION_PAUSED, &CONSUMPTION_PAUSED]),
];
pub const PATH_SERVICES: &[Section] = &[Section::new("General", &[&PATH_SERVICE_TARGET, &PATH_SERVICE_STORE])];
