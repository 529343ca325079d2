//! What the person has picked, on the stage or in the tree, and the inspector shows.

use jms_sandbox_core::domain::{JmsServerId, MemberId, ResourceKey, ServerId, Topology};
use jms_sandbox_core::jms::{Message, MessageId};

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Selection {
    #[default]
    None,
    /// Anything that is configured, clients and links included.
    Resource(ResourceKey),
    Server(ServerId),
    /// One instance of a JMS server or SAF agent.
    JmsServer(JmsServerId),
    Member(MemberId),
    /// As it was when picked, with the member that held it or that it was bound for.
    Message(Message, Option<MemberId>),
    /// A message that may be long gone.
    Numbered(MessageId),
}

impl Selection {
    pub fn message(&self) -> Option<MessageId> {
        match self {
            Self::Message(message, _) => Some(message.id),
            Self::Numbered(id) => Some(*id),
            _ => None,
        }
    }

    /// The configuration behind it. For a dynamic server that is its cluster.
    pub fn resource<'a>(&'a self, topology: &'a Topology) -> Option<&'a ResourceKey> {
        match *self {
            Self::Resource(ref key) => Some(key),
            Self::Server(id) if topology.servers.contains(id) => Some(&topology.servers[id].resource),
            Self::JmsServer(id) if topology.jms_servers.contains(id) => Some(&topology.jms_servers[id].resource),
            Self::Member(id) if topology.members.contains(id) => Some(&topology.members[id].resource),
            _ => None,
        }
    }
}
