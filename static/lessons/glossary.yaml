format: 1
terms:
  JMS: Java Message Service, the standard way for Java programs to hand each other work as messages. A [[producer]] sends one to a [[queue]] or a [[topic]] and goes on. A server keeps it until a [[consumer]] takes it, so neither has to wait for the other, or even run at the same time.
  Acknowledgement: A [[session]] telling the server that it has finished with a message. Only then is the message removed.
  Backlog: The messages that a destination holds, [[current]] and [[pending]]. It grows whenever they arrive faster than they are finished.
  Client ID: The name that a connection goes by. With a subscription's name it identifies a [[durable subscription]]. Normally only one connection may hold it at a time.
  Connection factory: What an application looks up in order to connect. Its settings, such as load balancing and timeouts, are fixed in each connection when that opens.
  Consumer: The part of an application that receives from a destination, by calling `receive()` or through a listener's `onMessage`.
  Current: The console's count of messages that could be delivered now. It does not include [[pending]] ones.
  Default targeting: A resource goes wherever its [[module]] goes, with no [[subdeployment]]. It is not allowed for a plain queue or topic.
  Destination key: A rule that sorts a destination's waiting messages by a header or [[property]]. Without one, they are first in, first out.
  Distributed queue: One JNDI name for a [[queue]] on each of several JMS servers. A message goes to one [[member]].
  Distributed topic: One JNDI name for a [[topic]] on each of several JMS servers. A replicated one copies each message to every [[member]], and a partitioned one does not.
  Drain: To pause production on a server's JMS servers, wait until they are empty, and only then shut it down. Other [[members|member]] take the new messages meanwhile.
  Durable subscription: A named [[subscription]] that goes on collecting while no consumer is connected, until it is deleted.
  Error destination: Where a message goes when it has used up its redeliveries or, with the policy Redirect, has expired.
  Foreign server: Local [[JNDI]] names for the destinations and connection factories of another server. It holds no messages.
  Forward delay: How long a [[member]] of a distributed queue with messages but no consumer waits before it hands them to members that have one. By default it never does.
  JMS server: WebLogic's container for queues and topics. It runs on one server at a time, and keeps persistent messages in its [[store]].
  JNDI: The directory in which applications look up connection factories and destinations by name, such as `jms/orders`.
  Latency: The time from a message's send until its [[acknowledgement]], which is its [[wait]] and the work on it. A message that is not finished has none yet.
  Lease: A server's right to run a service that can [[migrate|migration]]. It lasts only while the server keeps renewing it, in a database or with a majority of the cluster, so that no service ever runs twice.
  MDB: A message-driven bean. The server runs a pool of its instances as listeners, keeps them connected, and covers every [[member]] of a distributed queue.
  Member: One of the real queues or topics behind a distributed destination. Each has its own messages and its own consumers.
  Messaging bridge: A [[consumer]] of one destination that sends each message on to another, which may be any vendor's.
  Migration: Moving a [[JMS server]], with its store and destinations, to another server of the cluster, by hand or automatically.
  Module: A group of connection factories and destinations that is deployed as one, to servers or to a cluster.
  Pending: The console's count of messages that the server holds but cannot deliver now. They are with a consumer and unacknowledged, in an open [[transaction]], or waiting out a delay.
  Per-JVM: A policy that balances sends over at most one [[member]] on each server. The default, Per-Member, uses all running members.
  Percentile: The value that a given share of the measurements do not exceed. Half are within p50, the median, and 99 in 100 within p99. Those beyond are the tail.
  Persistent: The delivery mode of a message that is written to a [[store]], and so outlives a crash. It is the default.
  Pinning: Staying with one [[member]] of a distributed destination. A consumer always does; a producer does when load balancing is off.
  Pipeline: The messages that the server has pushed ahead to a listener's session, up to the factory's Messages Maximum. No other consumer can have them.
  Poison message: A message whose processing fails every time, so that it comes back until a redelivery limit stops it.
  Poisson arrivals: Sends at random moments, each independent of the last, as many separate customers make them. The mean rate holds, but there are bursts and lulls.
  Producer: The part of an application that sends messages to a destination.
  Property: A named, typed value that the sender puts on a message, beside its body. [[Selectors]] can read it.
  Queue: A destination that keeps each message until exactly one consumer has taken it.
  Quota: A limit on the messages or bytes that a destination may hold. A send that does not fit waits for its send timeout, and then fails.
  Rehearsal: Trying every failure that a domain allows, each at the moments when it hurts most, and counting what the clients suffer.
  Selector: A condition on headers and properties, such as `region = 'EU'`. A consumer gets only the messages for which it is true.
  Server affinity: A [[connection factory]] setting, on by default, that prefers the [[members]] on the server that hosts the client's connection.
  Session: One thread's conversation with the server, within a connection. It makes producers and consumers, and is what acknowledges, commits and rolls back.
  Shared subscription: A [[subscription]] with several consumers, each message going to one of them. JMS has had it since 2.0.
  Store: The files or database table in which a JMS server keeps persistent messages and durable subscriptions.
  Store-and-forward: Sending to a local agent, which keeps each message until it can pass it on to a remote destination. SAF for short.
  Subdeployment: A named set of targets within a [[module]], usually JMS servers. A resource that names it is deployed there.
  Subscription: A topic's list of messages for one subscriber. It gets a copy of each matching message that is published while it exists.
  Time-to-deliver: How long after its send a message stays hidden. JMS 2.0 calls it the delivery delay.
  Time-to-live: How long after its send a message expires. 0, the default, is never.
  Topic: A destination that gives each of its [[subscriptions]] a copy of each message.
  Transaction: Sends and receives that take effect together on commit, or not at all on rollback.
  Unit-of-order: A name on messages that makes WebLogic deliver them one at a time, in order, even to many consumers.
  Utilization: The share of its time that a consumer is at work, over all its instances or threads. The stage shows it for the last few seconds, and the goals of a lesson since time 0.
  Wait: The time from a message's send until work on it first starts. Time in a [[pipeline]] counts.
  Work manager: WebLogic's rules for how many threads a piece of work may have.
