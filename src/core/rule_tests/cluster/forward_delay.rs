//! LB-19: a queue member without consumers hands its messages on.

use super::Plan;

fn forwarding(count: usize) -> Plan {
    Plan::cluster(count).set("distributedQueue q", "forwardDelay: 10")
}

#[test]
fn lb_19_the_delay_runs_from_the_first_message_without_a_consumer() {
    let mut run = forwarding(2).add("consumer c", "destination: jms1@q").start();
    run.until(3000).send(1, "destination: jms2@q").until(9000).send(1, "destination: jms2@q");
    assert_eq!(run.until(12_999).consumed("c"), 0);
    assert_eq!(run.until(13_000).consumed("c"), 2);
}

#[test]
fn lb_19_the_delay_runs_from_when_the_last_consumer_left() {
    let plan = forwarding(2).add("consumer c", "destination: jms1@q");
    let mut run = plan.add("consumer picky", "destination: jms2@q, selector: 'FALSE', stopMs: 20000").start();
    assert_eq!(run.send(2, "destination: jms2@q").until(29_999).held("q"), [0, 2]);
    assert_eq!(run.until(30_000).consumed("c"), 2);
}

#[test]
fn lb_19_messages_go_only_to_members_with_consumers_and_wait_for_one() {
    let mut run = forwarding(3).start();
    assert_eq!(run.send(4, "destination: jms1@q").until(60_000).held("q"), [4, 0, 0]);
    assert_eq!(run.add("consumer c", "destination: jms3@q").received("q"), [4, 0, 4]);
}

#[test]
fn lb_19_minus_one_never_forwards() {
    let mut run = Plan::cluster(2).add("consumer c", "destination: jms1@q").start();
    assert_eq!(run.send(2, "destination: jms2@q").until(86_400_000).held("q"), [0, 2]);
}

#[test]
fn lb_19_the_delivery_count_resets_unless_told_not_to() {
    for (reset, redelivered) in [(true, 0), (false, 1)] {
        let plan = forwarding(2).set("distributedQueue q", &format!("resetDeliveryCountOnForward: {reset}"));
        let mut run = plan
            .add("consumer c", "destination: jms1@q")
            .add("consumer slow", "destination: jms2@q, workMs: 99")
            .start();
        run.send(1, "destination: jms2@q").act("killClient, client: slow").until(10_000);
        assert_eq!((run.consumed("c"), run.consumer("c").redelivered), (1, redelivered));
    }
}

#[test]
fn lb_11_forwarding_skips_insertion_paused_members() {
    let mut run =
        forwarding(3).add("consumer a", "destination: jms1@q").add("consumer b", "destination: jms2@q").start();
    run.pause("insertion", "jms1@q").send(4, "destination: jms3@q").until(10_000);
    assert_eq!(run.received("q"), [0, 4, 4]);
}

#[test]
fn lb_19_a_unit_of_order_stays_on_its_member() {
    let mut run = forwarding(2).add("consumer c", "destination: jms1@q").start();
    run.send(2, "destination: jms2@q, unitOfOrder: K").send(3, "destination: jms2@q").until(60_000);
    assert_eq!((run.consumed("c"), run.held("q")), (3, vec![0, 2]));
}
