//! Attributes that decide what follows a failure: of a store, a server's memory, a server, a machine or a lease.

use super::{INT, LONG, MAX_TIME_MS};
use crate::domain::{Attribute as A, Kind, Type};
use crate::rule::Rule;

pub const RESTART_IN_PLACE: A = A::new("restartInPlace", Type::Flag,
    "Whether a failed store restarts on its own healthy server before it migrates. Unset, it is on if migration is. On a migratable target, the target's restartOnFailure counts instead.").rule(Rule::STO_5).restart_in_weblogic();
pub const RESTART_ON_FAILURE: A = A::flag(
    "restartOnFailure",
    false,
    "When a store on it fails, restarts all its services in place before they migrate.",
)
.rule(Rule::STO_7);
pub const SECONDS_BETWEEN_RESTARTS: A = A::number(
    "secondsBetweenRestarts",
    1,
    INT,
    "s",
    "The time from a failure to the first restart, and between restarts.",
)
.or(30)
.rule(Rule::STO_5)
.restart_in_weblogic();
pub const RESTART_ATTEMPTS: A = A::number(
    "numberOfRestartAttempts",
    -1,
    INT,
    "attempts",
    "How often a restart in place is tried. -1 never gives up.",
)
.or(6)
.rule(Rule::STO_5)
.restart_in_weblogic();
pub const MIGRATION_ATTEMPTS: A = A::number(
    "additionalMigrationAttempts",
    -1,
    INT,
    "rounds",
    "How many more times all candidates are tried once its services have failed on each. -1 never gives up.",
)
.or(2)
.rule(Rule::STO_8)
.restart_in_weblogic();
pub const MIGRATION_SLEEP: A =
    A::number("millisToSleepBetweenAttempts", 0, LONG, "ms", "The pause between two such rounds.")
        .or(300_000)
        .rule(Rule::STO_8)
        .restart_in_weblogic();
pub const CAPACITY: A = A::number("capacityBytes", 1, LONG, "bytes",
    "The size of its disk or tablespace, for each instance. A write that would pass it fails the store. Unset, there is no limit.").rule(Rule::STO_2);
pub const DEFAULT_STORE_CAPACITY: A = A::number(
    "defaultStoreCapacityBytes",
    1,
    LONG,
    "bytes",
    "The size of the default store's disk. A write that would pass it fails the server. Unset, there is no limit.",
)
.rule(Rule::STO_2);
pub const MAX_FILE_SIZE: A = A::number(
    "maxFileSize",
    1_048_576,
    2_139_095_040,
    "bytes",
    "The size of one file, after which a file store adds another. It does not limit the store, and is for export only.",
)
.or(1_342_177_280)
.rule(Rule::STO_2);
pub const FILE_LOCKING: A =
    A::flag("fileLockingEnabled", true, "A file store does not open while another instance has its files locked.")
        .rule(Rule::STO_10);
pub const LOCK_HOLD: A = A::number(
    "lockHoldMs",
    0,
    MAX_TIME_MS,
    "ms",
    "How long the file server keeps the lock of a server that crashed. An attempt to open the store fails meanwhile.",
)
.or(0)
.rule(Rule::STO_10);
pub const SHARED_DISK: A = A::flag(
    "sharedDisk",
    true,
    "Every machine reaches a file store's directory. Off, it starts empty on another machine, and its messages wait on the old one.",
)
.rule(Rule::WSM_6);
pub const DEFAULT_STORE_SHARED: A = A::flag(
    "defaultStoreSharedDisk",
    true,
    "Every machine reaches the default store. Off, it starts empty on another machine, and its messages wait on the old one.",
)
.rule(Rule::WSM_6);
pub const RECONNECT_PERIOD: A = A::number(
    "reconnectRetryPeriodMillis",
    0,
    300_000,
    "ms",
    "How long a JDBC store tries to get its database back before it fails. Writes wait meanwhile.",
)
.or(1000)
.rule(Rule::STO_4)
.restart_in_weblogic();
pub const RECONNECT_INTERVAL: A =
    A::number("reconnectRetryIntervalMillis", 1, 300_000, "ms", "The time between two of those attempts.")
        .or(200)
        .rule(Rule::STO_4)
        .restart_in_weblogic();

pub const MESSAGE_BUFFER: A = A::number("messageBufferSize", -1, LONG, "bytes",
    "Beyond this many bytes of bodies, it pages bodies to disk. -1 is a third of the heap, and at most 512 MB. It refuses no send.").or(-1).rule(Rule::PAGE_1);
pub const PAGING_DIRECTORY: A =
    A::text("pagingDirectory", "Where paged bodies go, for export only.").rule(Rule::PAGE_3).restart_in_weblogic();
pub const PAGE_IN_TIME: A =
    A::number("pageInMs", 0, MAX_TIME_MS, "ms", "How much longer the delivery of a paged message takes.")
        .or(0)
        .rule(Rule::PAGE_6);
pub const HEAP: A = A::number("heapBytes", 1, LONG, "bytes",
    "The memory that messages can take. Beyond it the server crashes. A paged message keeps its properties and 512 bytes there. Unset, there is no limit.").rule(Rule::PAGE_5);

pub const GRACEFUL_TIMEOUT: A = A::number(
    "gracefulShutdownTimeout",
    0,
    INT,
    "s",
    "How long a graceful shutdown waits for work in progress before it is forced. 0 waits for ever.",
)
.or(0)
.rule(Rule::STOP_4);
pub const LIFE_CYCLE_TIMEOUT: A = A::number(
    "serverLifeCycleTimeoutVal",
    0,
    INT,
    "s",
    "How long a forced shutdown may take, for export only: here it is instant.",
)
.or(30)
.rule(Rule::STOP_4);
pub const FAILURE_ACTION: A = A::choice(
    "failureAction",
    &["no-action", "force-shutdown", "admin-state"],
    "What the server does once it is FAILED, as after the loss of a store that cannot recover, or of its lease.",
)
.rule(Rule::STO_9);

pub const MACHINE: A =
    A::reference("machine", &[Kind::Machine], "The machine that it starts on. Unset, it has one of its own.")
        .rule(Rule::WSM_1)
        .restart_in_weblogic();
pub const NODE_MANAGER: A = A::flag("startedByNodeManager", false,
    "Node Manager watches the server, and restarts it after a crash if autoRestart is on. A server with autoMigrationEnabled always is.").rule(Rule::WSM_4);
pub const AUTO_RESTART: A =
    A::flag("autoRestart", true, "Node Manager restarts the server after a crash, if it started it.").rule(Rule::WSM_4);
pub const RESTART_DELAY: A = A::number(
    "restartDelaySeconds",
    0,
    INT,
    "s",
    "How long Node Manager waits before that. With autoMigrationEnabled, 0 is the lease time.",
)
.or(0)
.rule(Rule::WSM_4);
pub const RESTART_MAX: A =
    A::number("restartMax", 0, INT, "restarts", "The most restarts within the restart interval.")
        .or(2)
        .rule(Rule::WSM_4);
pub const RESTART_INTERVAL: A =
    A::number("restartIntervalSeconds", 1, INT, "s", "The time over which restarts are counted.")
        .or(3600)
        .rule(Rule::WSM_4);
pub const AUTO_MIGRATION: A = A::flag(
    "autoMigrationEnabled",
    false,
    "When its machine fails, the cluster restarts the whole server on another. It needs leasing and candidate machines.",
)
.rule(Rule::WSM_1)
.restart_in_weblogic();
pub const CANDIDATE_MACHINES: A = A::new(
    "candidateMachines",
    Type::References(&[Kind::Machine]),
    "The machines that it may move to, in order of preference. Unset, those of its cluster.",
)
.rule(Rule::WSM_3)
.restart_in_weblogic();
pub const CLUSTER_MACHINES: A = A::new(
    "candidateMachinesForMigratableServers",
    Type::References(&[Kind::Machine]),
    "The machines that whole servers may move to, in order of preference.",
)
.rule(Rule::WSM_3)
.restart_in_weblogic();
pub const AUTO_MIGRATION_ATTEMPTS: A = A::number(
    "additionalAutoMigrationAttempts",
    -1,
    INT,
    "rounds",
    "How many more times all machines are tried once none could start a server. -1 never gives up.",
)
.or(3)
.rule(Rule::WSM_3)
.restart_in_weblogic();
pub const AUTO_MIGRATION_SLEEP: A =
    A::number("millisToSleepBetweenAutoMigrationAttempts", 0, LONG, "ms", "The pause between two such rounds.")
        .or(180_000)
        .rule(Rule::WSM_3)
        .restart_in_weblogic();

pub const HEALTH_CHECK_INTERVAL: A = A::number(
    "healthCheckIntervalMillis",
    0,
    INT,
    "ms",
    "How often a server renews its lease. With 0 here and no grace period, failover is instant, as no real one is.",
)
.or(10_000)
.rule(Rule::LEASE_3)
.restart_in_weblogic();
pub const PERIODS_UNTIL_FENCING: A =
    A::number("healthCheckPeriodsUntilFencing", 1, INT, "periods", "How many of those intervals a lease lasts.")
        .or(6)
        .rule(Rule::LEASE_3)
        .restart_in_weblogic();
pub const FENCING_GRACE: A = A::number(
    "fencingGracePeriodMillis",
    0,
    INT,
    "ms",
    "How long the cluster waits after a lease has ended before it moves anything.",
)
.or(30_000)
.rule(Rule::LEASE_3)
.restart_in_weblogic();
pub const DEATH_DETECTOR: A = A::flag(
    "memberDeathDetectorEnabled",
    false,
    "A dead process on a machine that answers is noticed within one interval, as it is under consensus leasing.",
)
.rule(Rule::LEASE_3)
.restart_in_weblogic();
pub const IDLE_PERIODS: A = A::number(
    "idlePeriodsUntilTimeout",
    1,
    INT,
    "periods",
    "After this many silent periods of 10 s, a server drops the members beyond a partition from load balancing.",
)
.or(3)
.rule(Rule::LEASE_9)
.restart_in_weblogic();
