//! "A cluster of N servers with a distributed queue" as one edit.

use super::EditError;
use crate::domain::catalog::{environment, factory, module};
use crate::domain::{Attributes, Kind, Model, ResourceKey};
use crate::scenario::command::argument::SERVER_COUNT;

impl Model {
    pub(super) fn add_cluster(&mut self, cluster: &str, servers: u64, queue: &str) -> Result<(), EditError> {
        SERVER_COUNT.normalize(&servers.into()).map_err(EditError::Value)?;
        self.check_name(Kind::Cluster, None, cluster)?;
        let unset = Attributes::default;
        self.put(ResourceKey::new(Kind::Cluster, cluster), unset());

        let mut jms_servers = Vec::new();
        for _ in 0..servers {
            let server = self.put_free(Kind::Server, "ms1", unset().with(&environment::CLUSTER, cluster));
            let on_server = unset().with(&environment::TARGET, server.as_str());
            let number = server.trim_start_matches("ms");
            let store = self.put_free(Kind::Store, &format!("store{number}"), on_server.clone());
            let with_store = on_server.with(&environment::STORE, store);
            jms_servers.push(self.put_free(Kind::JmsServer, &format!("jms{number}"), with_store));
        }

        let home = self.put_free(Kind::Module, &format!("{cluster}-module"), unset().with(&module::TARGETS, [cluster]));
        self.check_name(Kind::DistributedQueue, Some(&home), queue)?;
        let subdeployment = "jms-servers";
        self.put(
            ResourceKey::in_module(Kind::Subdeployment, &home, subdeployment),
            unset().with(&module::SUBDEPLOYMENT_TARGETS, jms_servers),
        );
        let mut jndi_names = self.jndi_names();
        let mut bound = |name: &str| unset().with(&module::JNDI_NAME, jndi_names.claim(&format!("jms/{name}")));
        self.put(
            ResourceKey::in_module(Kind::DistributedQueue, &home, queue),
            bound(queue).with(&module::SUBDEPLOYMENT, subdeployment),
        );
        // With affinity, WebLogic's default, a first producer would feed one member only (LB-8).
        self.put(
            ResourceKey::in_module(Kind::ConnectionFactory, &home, "factory"),
            bound("factory").with(&factory::SERVER_AFFINITY_ENABLED, false),
        );
        Ok(())
    }

    fn put_free(&mut self, kind: Kind, stem: &str, attributes: Attributes) -> String {
        let name = self.free_name(kind, None, stem);
        self.put(ResourceKey::new(kind, &name), attributes);
        name
    }
}
