//! Findings about a bean.

use super::check_xa;
use super::placement::{self, DistributionMode, PoolLoad};
use crate::domain::catalog::client as attr;
use crate::domain::{Address, Severity};
use crate::rule::Rule;
use crate::sim::client::check::{ClientChecker, MAX_LISTENERS};
use crate::sim::client::work_time;

/// Of all beans together. A short file can ask for a pool on every server for every member.
const MAX_POOLS: u64 = 10_000;

pub(super) fn check(checker: &mut ClientChecker) {
    pool_limits(checker);
    work_time::check(checker);
    transaction(checker);
    compatibility_mode(checker);
    lookup(checker);
}

fn lookup(checker: &mut ClientChecker) {
    let values = checker.attributes;
    if let Err(error) = placement::check_provider(values) {
        let way_out = "Set remote to the cluster or server that the URL leads to, or clear the URL.";
        return checker.report(Severity::Warning, &attr::REMOTE, error.rule, error.message, way_out);
    }
    let is_topic = checker.destination().map(|address| checker.topology.is_topic(address));
    if values.has(&attr::DESTINATION_TYPE) && is_topic == Some(values.is(&attr::DESTINATION_TYPE, "Queue")) {
        let message = "Its destination is not of its destinationType. The simulator goes by the destination.";
        checker.report(Severity::Warning, &attr::DESTINATION_TYPE, Rule::EJB_1, message, "Change one of them.");
    }
}

fn pool_limits(checker: &mut ClientChecker) {
    let PoolLoad { pools, listeners } = PoolLoad::of(checker.topology, checker.attributes);
    let total = PoolLoad { pools: checker.pool_load.pools + pools, listeners: checker.pool_load.listeners + listeners };
    if total.pools <= MAX_POOLS && total.listeners <= MAX_LISTENERS {
        return *checker.pool_load = total;
    }
    let message = format!(
        "It would open {pools} pools with {listeners} listeners. The simulator's limit, for all beans together, is {MAX_POOLS} pools and {MAX_LISTENERS} listeners."
    );
    let way_out = "Simulate fewer servers, use LocalOnly, or lower maxThreads.";
    checker.report(Severity::Error, &attr::MDB_TARGETS, Rule::None, message, way_out);
}

fn transaction(checker: &mut ClientChecker) {
    let (topology, values) = (checker.topology, checker.attributes);
    if values.amount(&attr::MAX_MESSAGES_IN_TRANSACTION) > 1 && !values.flag(&attr::CONTAINER_TRANSACTION) {
        let message = "Without a container transaction, maxMessagesInTransaction has no effect.";
        let way_out = "Turn containerTransaction on, or leave this unset.";
        checker.report(Severity::Warning, &attr::MAX_MESSAGES_IN_TRANSACTION, Rule::EJB_5, message, way_out);
    }
    let servers = placement::servers(topology, values).into_iter();
    let mut factories = servers.filter_map(|server| placement::factory(topology, values, server));
    if let Some(error) = factories.find_map(|factory| check_xa(values, factory).err()) {
        let way_out = "Turn on the factory's xaConnectionFactoryEnabled, or leave the bean's factory unset.";
        checker.report(Severity::Warning, &attr::MDB_FACTORY, error.rule, error.message, way_out);
    }
}

fn compatibility_mode(checker: &mut ClientChecker) {
    let values = checker.attributes;
    let Some(Address::Distributed(id)) =
        checker.destination().filter(|_| placement::distribution_mode(values) == DistributionMode::Compatibility)
    else {
        return;
    };
    let destination = &checker.topology.distributed[id];
    let way_out = "Choose One-Copy-Per-Application or One-Copy-Per-Server.";
    if destination.is_topic && !destination.replicated {
        let message =
            "Compatibility mode does not support a partitioned distributed topic, so the bean will not connect.";
        checker.report(Severity::Warning, &attr::DISTRIBUTION_MODE, Rule::MDB_5, message, way_out);
    } else if destination.is_topic && values.is(&attr::DESTINATION_CONNECTION, "EveryMember") {
        checker.report(
            Severity::Warning,
            &attr::DESTINATION_CONNECTION,
            Rule::MDB_5,
            "Compatibility mode ignores distributedDestinationConnection.",
            way_out,
        );
    }
}
