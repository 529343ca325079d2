//! The JMS rule book, one file a family. Selectors and the message object are tested in `jms`.

mod ack;
mod asynchronous;
mod connection;
mod dialect;
mod msg;
mod que;
mod sub;
mod tx;
