//! The ids of what comes and goes while a domain runs. Those of what is configured belong to the topology.

/// Tags connections with the application that opened them. The caller chooses the numbers, counting from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct AppId(pub u32);

slotmap::new_key_type! {
    pub struct ConnectionId;
    pub struct SessionId;
    pub struct ProducerId;
    pub struct ConsumerId;
    pub struct BacklogId;
}
