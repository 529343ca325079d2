//! PAGE: bodies go to disk, and headers fill the heap.

use super::{Plan, Run};
use crate::engine::{EventKind, Loss, PagingStatistics};

const BODY: &str = "bodyBytes: 1000";

fn buffered(jms_server: &str) -> Plan {
    Plan::cluster(1).set("jmsServer jms1", &format!("messageBufferSize: 3000, {jms_server}"))
}

fn paging(run: &Run) -> PagingStatistics {
    run.simulation.engine().paging_statistics(run.simulation.topology().jms_servers.ids()[0])
}

/// Each as its message's number and the time.
fn deliveries(run: &mut Run) -> Vec<(u64, u64)> {
    let delivery = |event: crate::engine::Event| match event.kind {
        EventKind::Delivered { copy, .. } => Some((copy.message.id.0, event.at_ms)),
        _ => None,
    };
    run.simulation.take_events().into_iter().filter_map(delivery).collect()
}

#[test]
fn page_01_bodies_beyond_the_buffer_go_to_disk() {
    let mut run = buffered("").start();
    assert_eq!([3, 2].map(|count| paging(run.send(count, BODY)).paged.messages), [0, 2]);
}

#[test]
fn page_02_the_automatic_buffer_is_a_third_of_the_heap_and_at_most_512_mb() {
    let buffer = |heap: &str| paging(&Plan::cluster(1).set("server ms1", heap).start()).buffer_bytes;
    assert_eq!(["", "heapBytes: 9000", "heapBytes: 9000000000"].map(buffer), [536_870_912, 3000, 536_870_912]);
    assert!(buffered("").start().log("BEA-282003")[0].contains("3000 bytes"));
}

#[test]
fn page_03_a_paged_non_persistent_message_is_still_lost_in_a_crash() {
    let mut run = buffered("").start();
    assert_eq!(paging(run.send(5, &format!("{BODY}, deliveryMode: Non-Persistent"))).paged.messages, 2);
    assert_eq!((run.crash("ms1").lost(Loss::NotPersistent), paging(&run).paged.messages), (5, 0));
}

#[test]
fn page_04_headers_fill_the_heap_in_spite_of_paging() {
    let mut run =
        buffered("").set("jmsServer jms1", "messageBufferSize: 0").set("server ms1", "heapBytes: 5120").start();
    assert_eq!(
        (run.send(10, BODY).states(), run.simulation.report().servers["ms1"].memory_bytes),
        (vec!["running"], 5120)
    );
    assert_eq!((run.send(1, BODY).states(), run.log("OutOfMemoryError").len()), (vec!["crashed"], 1));
    assert!(run.words("ms1").contains("outgrew its heap"));
}

#[test]
fn page_05_a_full_buffer_refuses_nothing_and_paged_bodies_count_towards_the_quota() {
    assert_eq!(buffered("").start().send(50, BODY).sent_and_failed("p1"), (50, 0));
    assert_eq!(buffered("bytesMaximum: 8000").start().send(10, BODY).wait(100).sent_and_failed("p1"), (8, 2));
}

#[test]
fn page_05_a_backlog_that_outgrew_the_heap_crashes_the_server_again_at_its_start() {
    let mut run = buffered("").set("server ms1", "heapBytes: 6000").start();
    assert_eq!(run.send(9, BODY).wait(10).boot("ms1").states(), ["crashed"]);
    assert_eq!(run.set("server ms1", "heapBytes: 60000").boot("ms1").states(), ["running"]);
}

#[test]
fn page_06_a_paged_message_takes_longer_and_the_order_stays() {
    for receiving in ["Listener", "Receive"] {
        let mut run = buffered("pageInMs: 20").start();
        run.send(5, BODY).add("consumer c", &format!("receiveWith: {receiving}")).until(5).send(1, BODY).until(100);
        assert_eq!(deliveries(&mut run), [(1, 0), (2, 0), (3, 0), (4, 20), (5, 40), (6, 40)], "{receiving}");
    }
}

#[test]
fn page_06_under_a_sort_key_the_bodies_furthest_from_delivery_go_out() {
    let plan = buffered("pageInMs: 20").add("destinationKey m!newest", "sortOrder: Descending");
    let mut run = plan.set("distributedQueue q", "destinationKeys: [newest]").start();
    run.send(5, BODY).add("consumer c", "").until(100);
    assert_eq!(deliveries(&mut run), [(5, 0), (4, 0), (3, 0), (2, 20), (1, 40)]);
}

#[test]
fn page_07_the_totals_count_from_the_start_of_the_jms_server() {
    let counts =
        |run: &mut Run| [paging(run).pageable, paging(run).paged_out, paging(run).paged_in].map(|it| it.messages);
    let mut run = buffered("").start();
    assert_eq!(counts(run.send(5, BODY)), [3, 2, 0]);
    assert_eq!(counts(run.add("consumer c", "")), [0, 2, 2]);
    assert_eq!(counts(run.crash("ms1").boot("ms1")), [0, 0, 0]);
}
