//! Temporary queues and topics (QUE-4, QUE-5).

use std::rc::Rc;

use super::member::Member;
use super::{AppId, ConnectionId, Engine, Loss, SessionId};
use crate::domain::{self, Address, DestinationSettings, JmsServerId, Kind, MemberId, ResourceKey};
use crate::jms::{Exception, JmsResult};
use crate::rule::Rule;

/// No JNDI name begins like this.
const PREFIX: &str = "temporary:";

impl Engine {
    /// It lives on a JMS server of the connection's server if there is one, else on any in the cluster.
    pub fn create_temporary(&mut self, session: SessionId, is_topic: bool) -> JmsResult<Address> {
        let connection = self.usable_session(session)?.connection;
        let server = self.connections[connection].server;
        let scope = self.topology.servers[server].scope;
        let hosts = self.topology.jms_servers.iter().filter(|(id, host)| {
            host.scope == scope && host.resource.kind == Kind::JmsServer && self.jms_server_view(*id).running
        });
        let Some((jms_server, quota)) =
            hosts.min_by_key(|&(id, _)| self.jms_server_view(id).host != server).map(|(id, host)| (id, host.quota))
        else {
            return Err(Exception::Jms
                .because(Rule::QUE_4, "No JMS server is running that could hold a temporary destination."));
        };
        let kind = if is_topic { Kind::Topic } else { Kind::Queue };
        let name: Rc<str> = format!("{PREFIX}{}-{}", kind.key(), self.next_serial()).into();
        let spec = Rc::new(domain::Member {
            name: name.clone(),
            resource: ResourceKey::in_module(kind, "", &name),
            jms_server,
            distributed: None,
            has_failed: false,
            is_topic,
            quota,
            error_member: None,
            settings: DestinationSettings::defaults(),
            imported: None,
        });
        let id = Rc::make_mut(&mut self.topology).members.put_unlisted(&name, spec.clone());
        self.members.grow(self.topology.members.id_count(), |_| Member::new(spec.clone(), server));
        self.members[id].temporary = Some(connection);
        self.connections[connection].temporaries.push(id);
        self.create_member(id);
        self.start_member(id);
        Ok(Address::Member(id))
    }

    pub fn delete_temporary(&mut self, address: Address) -> JmsResult<()> {
        self.check_address(address)?;
        match address {
            Address::Member(id) if self.members[id].temporary.is_some() => {
                if self.members[id].statistics.consumers > 0 {
                    return Err(
                        Exception::Jms.because(Rule::QUE_5, "The temporary destination still has an open consumer.")
                    );
                }
                self.destroy_member(id, Loss::TemporaryDestinationEnded);
                Ok(())
            }
            _ => Err(Exception::InvalidDestination
                .because(Rule::QUE_5, "Only a temporary destination can be deleted by a client.")),
        }
    }

    pub(super) fn delete_temporaries_of(&mut self, connection: ConnectionId) {
        for id in std::mem::take(&mut self.connections[connection].temporaries) {
            self.destroy_member(id, Loss::TemporaryDestinationEnded);
        }
    }

    /// Their specs are in `topology().members`, unlisted.
    pub fn temporary_destinations(&self) -> Vec<(MemberId, AppId)> {
        let all = self
            .connections
            .values()
            .flat_map(|connection| connection.temporaries.iter().map(|&id| (id, connection.app)));
        all.filter(|&(id, _)| self.members[id].exists).collect()
    }

    /// They are not among the JMS server's configured members.
    pub(super) fn temporaries_on(&self, jms_server: JmsServerId) -> Vec<MemberId> {
        let all = self.temporary_destinations().into_iter().map(|(id, _)| id);
        all.filter(|&id| self.members[id].spec.jms_server == jms_server).collect()
    }

    /// None when it is not the name of a temporary destination at all.
    pub(super) fn temporary_named(&self, name: &str) -> Option<JmsResult<Address>> {
        name.starts_with(PREFIX).then(|| {
            let id = self.topology.members.find_unlisted(name).filter(|&id| self.members[id].exists);
            id.map(Address::Member)
                .ok_or_else(|| Exception::InvalidDestination.because(Rule::QUE_5, format!("{name} no longer exists.")))
        })
    }
}
