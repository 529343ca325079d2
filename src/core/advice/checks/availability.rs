//! Mistakes that show only when a server fails, or the cluster changes size.

use std::collections::BTreeSet;

use serde_json::json;

use super::balancing::sent_through;
use super::migration::{cluster, leasing, new_key, shared_folder};
use super::setting;
use crate::advice::review::Review;
use crate::advice::{Check, Harm, Trial};
use crate::domain::catalog::{client, destination, environment, factory, module};
use crate::domain::{
    ClusterPolicy, Kind, MemberId, Mobility, Placement, Resource, ResourceKey, Severity, TargetPolicy,
};
use crate::jms::DeliveryMode;
use crate::plural::counted;
use crate::rule::Rule;
use crate::scenario::Edit;

pub(super) fn cluster_policy(review: &Review, member: MemberId) -> Option<&ClusterPolicy> {
    if let Mobility::ClusterTargeted(policy) = &review.placement(member).mobility { Some(policy) } else { None }
}

fn members<'a>(review: &'a Review, jms_server: &'a Resource) -> impl Iterator<Item = MemberId> {
    review.instances(jms_server).flat_map(|instance| &instance.members).copied()
}

/// Whether persistent messages can lie in its store.
fn is_stored(review: &Review, member: MemberId) -> bool {
    review.jms_server(member).store_enabled
        && review.topology.members[member].settings.delivery_mode != Some(DeliveryMode::NonPersistent)
}

/// Ten persistent messages wait on a member when its server crashes.
fn crash(review: &Review, member: MemberId, watch: &str) -> Option<Trial> {
    let sends = json!({ "count": 10, "everyMs": 200, "startMs": 10, "deliveryMode": "Persistent" });
    Some(Trial::holding(review, member, watch)?.producer("sender", sends).crash_at(4000, review.home(member)))
}

fn strand(review: &Review, members: impl Iterator<Item = MemberId>) -> Option<Trial> {
    let watch =
        "Ten persistent messages wait when their server crashes. The rest of the cluster runs, and cannot reach them.";
    members.filter(|&member| is_stored(review, member)).find_map(|member| crash(review, member, watch))
}

/// Whether a run has shown that a crash of its server leaves it down.
fn stays_down(review: &Review, member: MemberId) -> bool {
    review.crashes.leaves_down(&review.jms_server(member).resource) && review.has_known_host(member)
}

/// Whether all of its members stay down with one server.
fn is_closed_by_a_crash(review: &Review, member: MemberId) -> bool {
    let (topology, home) = (&review.topology, review.placement(member).preferred);
    let goes_too = |id| review.placement(id).preferred == home && stays_down(review, id);
    let family = topology.members[member].distributed.map(|id| &topology.distributed[id].members);
    goes_too(member) && family.into_iter().flatten().all(|it| goes_too(it.member))
}

/// What the run has shown of these members, which share a server.
fn outcome(review: &Review, members: &[MemberId], until: &str) -> Option<String> {
    let stored = members.iter().filter(|&&id| is_stored(review, id) && stays_down(review, id));
    let home = review.home(*stored.clone().next()?);
    let here: Vec<_> = stored.filter(|&&id| review.home(id) == home).collect();
    let closed = match here.iter().filter(|&&&id| is_closed_by_a_crash(review, id)).count() {
        0 => String::new(),
        _ if here.len() == 1 => " It refuses every send meanwhile.".to_owned(),
        1 => " One of them refuses every send meanwhile.".to_owned(),
        count => format!(" {count} of them refuse every send meanwhile."),
    };
    let destinations = counted(here.len() as u64, "destination");
    Some(format!(
        "When {home} crashes, the persistent messages of {destinations} are stranded there until {until}.{closed}"
    ))
}

/// The edits that have another server take over this member's JMS server.
fn let_migrate(review: &Review, member: MemberId) -> Option<Vec<Edit>> {
    let (model, placement) = (review.model(), review.placement(member));
    let jms_server = model.get(&review.jms_server(member).resource)?;
    let store = match jms_server.attributes.text(&environment::STORE) {
        Some(name) => model.get(&ResourceKey::new(Kind::Store, name))?.key.clone(),
        None => new_key(review, Kind::Store, "store1"),
    };
    let mut stores = BTreeSet::from([store.clone()]);
    let mut commands = match (&placement.mobility, model.get(&store)) {
        (Mobility::Fixed, _) => model.make_migratable(&jms_server.key, Some("failure-recovery"))?,
        (Mobility::Migratable(policy), _) => {
            // All that is on the target moves with it.
            let hosted =
                placement.jms_servers.iter().filter_map(|&id| review.topology.jms_servers[id].store.as_deref());
            stores = hosted.map(|name| ResourceKey::new(Kind::Store, name)).collect();
            let target = ResourceKey::new(Kind::MigratableTarget, &placement.name);
            match (policy, placement.candidates.len()) {
                (TargetPolicy::Manual, 2..) => {
                    vec![Edit::set(&target, json!({ "migrationPolicy": "failure-recovery" }))]
                }
                (_, 2..) => return None,
                (_, _) => {
                    let values = json!({ "migrationPolicy": "failure-recovery", "constrainedCandidateServers": null });
                    vec![Edit::set(&target, values)]
                }
            }
        }
        (Mobility::ClusterTargeted(policy), Some(_)) => {
            let limit = policy.fail_over_limit.filter(|&limit| limit > 0);
            vec![Edit::set(&store, json!({ "migrationPolicy": "On-Failure", "failOverLimit": limit }))]
        }
        (Mobility::ClusterTargeted(_), None) => vec![
            Edit::add(&store, json!({ "target": review.scope(member).name, "migrationPolicy": "On-Failure" })),
            Edit::set(&jms_server.key, json!({ "store": store.name })),
        ],
    };
    commands.extend(stores.iter().filter_map(|store| shared_folder(review, store)).chain(leasing(review, member)));
    Some(commands)
}

/// The member that a crash takes this destination down with. A member of a weighted one is judged with that.
fn only_home(review: &Review, destination: &Resource) -> Option<MemberId> {
    let member = *review.members(destination).first()?;
    let is_whole = review.distributed(destination).is_some() || review.topology.members[member].distributed.is_none();
    (is_whole && is_closed_by_a_crash(review, member)).then_some(member)
}

pub(super) const CRASH_REFUSES_SENDS: Check = Check {
    code: "crash-refuses-sends",
    harm: Harm::Refuses,
    headline: [
        "destination",
        "refuses every send when one server crashes",
        "refuse every send when one server crashes",
    ],
    title: "One crash stops all sends",
    severity: Severity::Warning,
    rule: Rule::HA_1,
    way_out: "Let its JMS server migrate, or give it members on more servers.",
    find: |review, destination| {
        let member = only_home(review, destination)?;
        let (home, host) = (review.home(member), &review.jms_server(member).name);
        let cause = format!(
            "It is only on {host}. When {home} crashes, no other server takes that over, and every send fails."
        );
        Some((&module::SUBDEPLOYMENT, cause))
    },
    show: |review, destination| {
        let member = only_home(review, destination)?;
        let home = review.placement(member).preferred;
        let other = review.scope(member).servers.iter().find(|&&id| id != home)?;
        let watch = "The only server of this destination crashes. The rest of the cluster runs, and every send fails.";
        let sends = json!({ "server": review.server_name(*other), "count": 10, "everyMs": 500, "startMs": 4000 });
        Some(Trial::on(review, destination, watch)?.producer("sender", sends).crash_at(2000, review.home(member)))
    },
    fix: |review, destination| let_migrate(review, only_home(review, destination)?),
};

/// Whether a person could move it, and nothing else does.
fn is_manual(placement: &Placement) -> bool {
    placement.mobility == Mobility::Migratable(TargetPolicy::Manual) && placement.candidates.len() > 1
}

pub(super) const STORE_CANNOT_MIGRATE: Check = Check {
    code: "store-cannot-migrate",
    harm: Harm::Stalls,
    headline: ["JMS server", "cannot migrate", "cannot migrate"],
    title: "A store cannot migrate",
    severity: Severity::Warning,
    rule: Rule::HA_1,
    way_out: "Give it a store that other servers can reach, and a migration policy or an automatic migratable target. The cluster needs leasing.",
    find: |review, jms_server| {
        let tied: Vec<_> = members(review, jms_server).filter(|&id| !is_manual(review.placement(id))).collect();
        Some((&environment::STORE, outcome(review, &tied, "it is back")?))
    },
    show: |review, jms_server| strand(review, members(review, jms_server)),
    fix: |review, jms_server| let_migrate(review, members(review, jms_server).next()?),
};

/// The members on a migratable target that moves only by hand.
fn manual_members(review: &Review, target: &Resource) -> Vec<MemberId> {
    let placements = &review.topology.placements;
    let placement = placements
        .find(&target.key.name)
        .filter(|&id| target.key.kind == Kind::MigratableTarget && is_manual(&placements[id]));
    let hosted = placement.into_iter().flat_map(|id| &placements[id].jms_servers);
    hosted.flat_map(|&id| &review.topology.jms_servers[id].members).copied().collect()
}

pub(super) const MANUAL_MIGRATION: Check = Check {
    code: "manual-migration",
    harm: Harm::Stalls,
    headline: ["migratable target", "waits for a person to migrate it", "wait for a person to migrate them"],
    title: "Migration waits for a person",
    severity: Severity::Info,
    rule: Rule::HA_4,
    way_out: "Choose failure-recovery or exactly-once.",
    find: |review, target| {
        let cause = outcome(review, &manual_members(review, target), "someone migrates it")?;
        Some((&environment::TARGET_MIGRATION_POLICY, cause))
    },
    show: |review, target| strand(review, manual_members(review, target).into_iter()),
    fix: |review, target| let_migrate(review, *manual_members(review, target).first()?),
};

pub(super) const PERSISTENCE_OFF: Check = Check {
    code: "persistence-off",
    harm: Harm::Loses,
    headline: ["resource", "does not store persistent messages", "do not store persistent messages"],
    title: "Persistent messages are not stored",
    severity: Severity::Warning,
    rule: Rule::PROD_1,
    way_out: "Let the producer's delivery mode stand, unless these messages may be lost.",
    find: |review, resource| {
        if review.settings(resource).is_some_and(|settings| settings.delivery_mode == Some(DeliveryMode::NonPersistent))
        {
            let cause = "It overrides the delivery mode, so a crash loses messages that were sent as persistent.";
            return Some((&destination::DELIVERY_MODE, cause.to_owned()));
        }
        review.instances(resource).find(|instance| !instance.store_enabled && instance.allows_downgrade)?;
        Some((
            &environment::STORE_ENABLED,
            "It has no store and downgrades persistent messages, so a crash loses them.".to_owned(),
        ))
    },
    show: |review, resource| {
        let watch = "Ten messages are sent as persistent. Their server crashes and starts again, and they are gone.";
        // Where both the destination and its JMS server are at fault, one fix is not enough.
        let own = review.own_members(resource).iter().copied().filter(|&id| review.jms_server(id).store_enabled);
        let is_overridden =
            |id: MemberId| review.topology.members[id].settings.delivery_mode == Some(DeliveryMode::NonPersistent);
        let mut members = own.chain(members(review, resource).filter(|&id| !is_overridden(id)));
        members.find_map(|member| Some(crash(review, member, watch)?.start_at(7000, review.home(member))))
    },
    fix: |review, resource| {
        if resource.key.kind == Kind::JmsServer {
            return setting(resource, json!({ "storeEnabled": true }));
        }
        let inherits = review
            .template(resource)
            .is_some_and(|from| from.attributes.is(&destination::DELIVERY_MODE, "Non-Persistent"));
        setting(resource, json!({ "deliveryMode": inherits.then_some("No-Delivery") }))
    },
};

pub(super) const HASH_UNIT_OF_ORDER: Check = Check {
    code: "hash-unit-of-order",
    harm: Harm::Stalls,
    headline: ["destination", "routes units-of-order by hash", "route units-of-order by hash"],
    title: "Resizing breaks units-of-order",
    severity: Severity::Warning,
    rule: Rule::UOO_6,
    way_out: "Route units-of-order by path service.",
    find: |review, destination| {
        let member = review.distributed(destination).filter(|spec| !spec.path_service)?.members.first()?.member;
        // A failed message moves within its JMS server, so nothing is routed to an error destination.
        cluster_policy(review, member)
            .filter(|_| review.has_known_host(member) && !review.is_error_destination(destination))?;
        let orders = |producer: &Resource| {
            producer.attributes.has(&client::UNIT_OF_ORDER)
                || review
                    .factory_of(producer)
                    .is_some_and(|id| review.topology.factories[id].settings.unit_of_order.is_some())
        };
        // Applications set units in code, so without known producers a dynamic cluster is reason enough.
        let is_dynamic = cluster(review, member)?.attributes.amount(&environment::DYNAMIC_CLUSTER_SIZE) > 0;
        let cause = "It gains and loses members with its cluster. Hash routing then sends a unit-of-order to another member, past its older messages.";
        (is_dynamic || review.producers(destination).any(orders))
            .then(|| (&destination::UNIT_OF_ORDER_ROUTING, cause.to_owned()))
    },
    show: |review, destination| {
        let cluster = cluster(review, *review.members(destination).first()?)?;
        let growth = match cluster.attributes.amount(&environment::DYNAMIC_CLUSTER_SIZE) {
            0 => {
                let server = ResourceKey::new(Kind::Server, &review.model().free_name(Kind::Server, None, "added"));
                Edit::add(&server, json!({ "cluster": cluster.key.name }))
            }
            size => Edit::set(&cluster.key, json!({ "dynamicClusterSize": size + 1 })),
        };
        let watch = "Eight units-of-order wait. After 5 s the cluster grows, and later messages of a unit land away from its earlier ones.";
        let sends = json!({ "count": 48, "everyMs": 200, "unitOfOrder": "A,B,C,D,E,F,G,H" });
        let trial = Trial::on(review, destination, watch)?.producer("sender", sends).edit_at(5000, growth);
        Some(if destination.key.kind == Kind::DistributedTopic { trial.stuck_bean(&cluster.key.name) } else { trial })
    },
    fix: |review, destination| {
        let member = *review.members(destination).first()?;
        let mut commands = setting(destination, json!({ "unitOfOrderRouting": "PathService" }))?;
        if review.scope(member).path_service.is_none() {
            // A dynamic server cannot be a target, so it goes to the cluster, where it needs a store of this kind.
            let (store, cluster) = (new_key(review, Kind::Store, "paths-store"), &review.scope(member).name);
            commands.extend([
                Edit::add(
                    &store,
                    json!({ "target": cluster, "distributionPolicy": "Singleton", "migrationPolicy": "Always" }),
                ),
                Edit::add(
                    &new_key(review, Kind::PathService, "paths"),
                    json!({ "target": cluster, "store": store.name }),
                ),
            ]);
            commands.extend(shared_folder(review, &store).into_iter().chain(leasing(review, member)));
        }
        Some(commands)
    },
};

pub(in crate::advice) fn fails_over(review: &Review, destination: &Resource) -> bool {
    review.members(destination).first().is_some_and(|&member| {
        let servers = &review.scope(member).servers;
        // LB-16: the property decides, whatever the factory says.
        let mut properties = servers.iter().flat_map(|&id| review.topology.servers[id].system_properties.keys());
        cluster_policy(review, member).is_some()
            && review.crashes.fails_over(&review.jms_server(member).resource)
            && servers.len() > 2
            && review.has_known_host(member)
            && !properties.any(|name| name.starts_with("weblogic.jms.ProducerLoadBalancingPolicy"))
    })
}

/// A destination whose members fail over, and over which this factory spreads its sends member by member.
fn doubled_destination<'a>(review: &'a Review, factory: &Resource) -> Option<&'a Resource> {
    let settings = &review.topology.factories[review.factory(factory)?].settings;
    if settings.per_jvm || settings.server_affinity || !settings.load_balancing {
        return None;
    }
    sent_through(review, factory, &review.balanced.failing_over, |_| true)
}

pub(super) const FAILOVER_DOUBLES_LOAD: Check = Check {
    code: "failover-doubles-load",
    harm: Harm::Skews,
    headline: [
        "connection factory",
        "doubles one server's load after a failover",
        "double one server's load after a failover",
    ],
    title: "A failover doubles one server's load",
    severity: Severity::Info,
    rule: Rule::LB_12,
    way_out: "Choose the Per-JVM producer load-balancing policy.",
    find: |review, factory| {
        let cause = format!(
            "A failed-over member of {} keeps its share, so the server that takes it gets twice the messages.",
            doubled_destination(review, factory)?.key.name
        );
        Some((&factory::PRODUCER_POLICY, cause))
    },
    show: |review, factory| {
        let destination = doubled_destination(review, factory)?;
        let watch = "A server crashes and its member fails over. The server that takes it gets two shares.";
        let trial = Trial::on(review, destination, watch)?.through(review, factory, destination)?;
        let trial = trial.producer("sender", json!({ "count": 60, "everyMs": 150, "startMs": 3000 }));
        Some(trial.crash_at(1000, review.homes(destination).last()?))
    },
    fix: |_, factory| setting(factory, json!({ "producerLoadBalancingPolicy": "Per-JVM" })),
};
