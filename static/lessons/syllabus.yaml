format: 1
parts:
  - title: JMS basics
    noun: Lesson
    lessons:
      - key: queue-and-topic
        title: Queue and topic
        summary: One consumer for each message, or a copy for everyone.
      - key: building-a-module
        title: Building a module
        summary: JMS server, module, subdeployment and targeting, from nothing.
      - key: acknowledgement
        title: Acknowledgement
        summary: A message is not gone until the consumer says so.
      - key: transactions
        title: Transactions
        summary: Receive and send as one step, or not at all.
      - key: persistence
        title: Persistence
        summary: Reload the tab, and see what survives a power cut.
      - key: selectors
        title: Selectors
        summary: Filter by property, and meet the value that is neither true nor false.
      - key: durable-subscriptions
        title: Durable subscriptions
        summary: A subscription that keeps collecting while you are away.
      - key: shared-subscriptions
        title: Shared subscriptions
        summary: Two workers on one subscription, in JMS 1.1, the 2.0 draft and 2.0.
  - title: Delivery in WebLogic
    noun: Lesson
    lessons:
      - key: redelivery
        title: Redelivery and error destinations
        summary: What becomes of a message that always fails.
      - key: delay-and-expiry
        title: Time-to-deliver and expiry
        summary: Not before, and not after.
      - key: quotas
        title: Quotas and send timeout
        summary: A full queue either refuses a sender or slows it down.
      - key: unit-of-order
        title: Unit-of-order
        summary: Strict order where it matters, and parallel work everywhere else.
      - key: forward-and-compression
        title: Forward and compression
        summary: Two things that a WebLogic producer adds to JMS.
  - title: Clusters
    noun: Lesson
    lessons:
      - key: pinning
        title: Distributed queues and pinning
        summary: One name, several queues, and consumers that each read only one.
      - key: affinity
        title: Affinity and load balancing
        summary: Two switches on the connection factory decide where sends go.
      - key: per-jvm
        title: Per-JVM and failover
        summary: After a failover, one server has two members. Should it get twice the work?
      - key: distributed-topics
        title: Distributed topics and MDBs
        summary: Replicated or partitioned, and one copy for whom?
      - key: store-and-forward
        title: Store-and-forward
        summary: Keep sending while the far end is out of reach.
      - key: three-ways-across
        title: Three ways across
        summary: Store-and-forward, a bridge and a foreign server, through the same outage.
  - title: Under load
    noun: Lesson
    lessons:
      - key: ninety-percent-busy
        title: Ninety percent busy
        summary: The packer has time to spare. How long does an order wait?
      - key: one-queue-or-four
        title: One queue or four
        summary: Round-Robin, Random and one shared queue, on the same traffic.
      - key: one-slow-server
        title: One slow server
        summary: It is up, it answers, and it takes five times as long.
      - key: pipeline-and-tail
        title: The pipeline and the tail
        summary: Most orders start at once. What helps the slowest one in a hundred?
      - key: sizing-for-a-peak
        title: Sizing for a peak
        summary: Ten times the orders, on the day that a server is down.
  - title: When things fail
    noun: Lesson
    lessons:
      - key: the-disk-fills
        title: The disk fills
        summary: Nobody reads one queue. What becomes of the one beside it?
      - key: two-die-together
        title: Two that die together
        summary: A cluster of two loses one machine, and then both servers.
      - key: rolling-restart
        title: A rolling restart that fails no send
        summary: One server at a time is down, and the shop should never know.
      - key: make-it-green
        title: Make this matrix green
        summary: Rehearse every failure, and mend what the domain does not survive.
  - title: With Spring
    noun: Lesson
    lessons:
      - key: template-connects
        title: The template that connects for every send
        summary: One line of code, and what it opens and closes each time.
      - key: listener-throws
        title: The container that loses a message
        summary: The listener throws, and the error queue stays empty.
      - key: ten-on-one-member
        title: Ten consumers on one member
        summary: More threads, and two thirds of the orders still wait.
  - title: Puzzles
    noun: Puzzle
    lessons:
      - key: one-member-gets-all
        title: One member gets everything
        summary: The queue says Round-Robin, and half the cluster is idle.
      - key: unread-member
        title: The half that nobody reads
        summary: The consumer is idle, and five orders never arrive.
      - key: billed-twice
        title: Billed twice
        summary: Since the move to a cluster, every event is handled two times.
      - key: idle-beside-work
        title: Idle beside waiting work
        summary: One listener hangs, and the healthy one gets nothing.
      - key: stuck-at-sixteen
        title: Stuck at sixteen
        summary: A hundred slow messages, a pool of a thousand, and sixteen at work.
      - key: endless-loop
        title: The message that never leaves
        summary: One order, and a log that fills all night.
      - key: counts-do-not-add-up
        title: The counts do not add up
        summary: Six sent, two read, and the console says three and three.
      - key: priority-ignored
        title: Priority is ignored
        summary: The urgent job waits its turn like any other.
      - key: unit-without-a-home
        title: Some sends fail, others do not
        summary: One server is down, and only one customer notices.
      - key: client-id-in-use
        title: Client ID in use
        summary: The subscriber works, and the publisher cannot even connect.
      - key: gone-with-the-server
        title: Gone with the server
        summary: The cluster is up, and a hundred orders are out of reach.
      - key: selector-skips
        title: The selector that skips a match
        summary: The amount is 25.5, the selector asks for more than 10, and nothing comes.
      - key: missed-while-away
        title: Missed while away
        summary: Ten persistent stories, and the archive has four.
