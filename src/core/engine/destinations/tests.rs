use super::*;
use crate::engine::fixture::{self, member, message};
use crate::engine::journal::{Fate, ReturnCause};
use crate::jms::DeliveryMode::{NonPersistent, Persistent};

/// With these attributes on the queue q.
fn started(attributes: &str) -> (Destinations, Env, MemberId) {
    let mut env = fixture::env(attributes);
    let (destinations, queue) = (fixture::destinations(&mut env), member(&env, "q"));
    (destinations, env, queue)
}

impl Destinations {
    /// To each backlog of the member.
    fn send(&mut self, env: &mut Env, id: MemberId, message: Message) {
        let entry = self.admit(env, id, message);
        for backlog in self[id].backlogs().to_vec() {
            assert!(self.add(env, backlog, entry.clone(), 0, |_, _, _| false).is_none());
        }
    }

    fn borrow(&mut self, env: &mut Env, id: BacklogId) -> BacklogEntry {
        self.lend_next(env, id, None, 1).ok().flatten().unwrap()
    }

    /// Current and pending.
    fn counts(&self, id: MemberId) -> (u64, u64) {
        (self[id].statistics.current.messages, self[id].statistics.pending.messages)
    }
}

#[test]
fn quo_01_a_lent_message_is_pending_and_holds_its_quota_until_it_ends() {
    let (mut destinations, mut env, id) = started("quota: two");
    (0..2).for_each(|_| destinations.send(&mut env, id, message(Persistent)));
    let queue = destinations[id].queue();
    let lent = destinations.borrow(&mut env, queue);
    assert_eq!((destinations.counts(id), destinations.has_room_for(&env.topology, id, 1)), ((1, 1), false));
    destinations.finish(&mut env, queue, &lent, Fate::Acknowledged(None));
    assert_eq!((destinations.counts(id), destinations.has_room_for(&env.topology, id, 1)), ((1, 0), true));
}

#[test]
fn quo_01_a_topic_message_counts_once_and_is_pending_only_when_every_copy_is() {
    let (mut destinations, mut env, _) = started("");
    let id = member(&env, "t");
    let subscription = Subscription {
        identity: SubscriptionIdentity { name: None, client_id: None, unrestricted: false },
        durable: false,
        shared: false,
        sharable: false,
        selector: None,
        no_local: false,
        originals_only: false,
        connection: None,
        since: 0,
    };
    let backlogs = [(); 2].map(|()| destinations.add_subscription(&mut env, id, subscription.clone()));
    destinations.send(&mut env, id, message(Persistent));
    let counts = backlogs.map(|backlog| {
        destinations.borrow(&mut env, backlog);
        destinations.counts(id)
    });
    assert_eq!(counts, [(1, 0), (0, 1)]);
}

#[test]
fn ha_01_a_stop_leaves_exactly_what_the_store_holds() {
    let (mut destinations, mut env, id) = started("");
    [Persistent, NonPersistent].into_iter().for_each(|mode| destinations.send(&mut env, id, message(mode)));
    destinations.stop(&mut env, id);
    assert_eq!((destinations.copies_held(), env.stores.copies(), destinations[id].lost()), (1, 1, 1));
}

#[test]
fn red_05_a_copy_that_comes_back_once_too_often_leaves_for_the_error_destination() {
    let (mut destinations, mut env, id) = started("redeliveryLimit: 1, errorDestination: dead");
    destinations.send(&mut env, id, message(Persistent));
    let (queue, how) =
        (destinations[id].queue(), Return { app: None, cause: ReturnCause::Rollback, delay_ms: 0, delay_by: None });
    let moves = [(); 2].map(|()| {
        let mut lent = destinations.borrow(&mut env, queue);
        destinations.count_delivery(&mut env, queue, crate::engine::AppId(0), &mut lent);
        destinations.put_back(&mut env, queue, lent, how).map(|moved| (moved.to, moved.message.delivery_count))
    });
    assert_eq!(moves, [None, Some((member(&env, "dead"), 0))]);
}

#[test]
fn prod_03_a_destination_overrides_only_the_headers_that_it_sets() {
    let (destinations, _, id) = started("priority: 9, timeToLive: 50");
    let sent = Message { priority: 2, expiration_ms: 7000, delivery_time_ms: 1005, ..message(NonPersistent) };
    let mut overridden = sent.clone();
    destinations[id].override_headers(&mut overridden, 1000);
    assert_eq!(overridden, Message { priority: 9, expiration_ms: 1050, ..sent });
}

#[test]
fn dt_01_waking_a_member_of_an_idle_replicated_topic_looks_at_its_own_forwarders_only() {
    use crate::engine::clock::FollowUp;

    let jms_servers: Vec<_> = (0..30).map(|n| format!("{{name: j{n}, target: s}}")).collect();
    let module = "{name: m, targets: [s], distributedTopics: [{name: t, jndiName: t}]}";
    let text =
        format!("domain: {{servers: [{{name: s}}], jmsServers: [{}], modules: [{module}]}}", jms_servers.join(", "));
    let mut env = fixture::env("");
    env.topology = Topology::resolve(&crate::scenario::Scenario::parse(&text).unwrap().model).into();
    let mut destinations = fixture::destinations(&mut env);
    let dispatch_all = |destinations: &mut Destinations, env: &mut Env| {
        let follow_ups = std::iter::from_fn(|| env.clock.next_follow_up());
        follow_ups
            .filter(|next| matches!(*next, FollowUp::Dispatch(id) if destinations.begin_dispatch(id).is_some()))
            .count()
    };
    dispatch_all(&mut destinations, &mut env);
    let member = fixture::member(&env, "j7@t");
    destinations.wake(&mut env, member);
    assert_eq!(dispatch_all(&mut destinations, &mut env), 29);
}
