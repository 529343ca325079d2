//! The order of elements, which WebLogic's schemas fix. A new one must find its place among those that are not modelled.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use crate::domain::catalog::module;
use crate::domain::catalog::weblogic::{BEANS, Bean, Field, Home, xml_name};

/// Within these parents, after this element, come these. For descriptors that is the 10.3.1 schema's order, and for
/// config.xml that of published files.
#[rustfmt::skip]
const BETWEEN: &[(&str, &str, &str)] = &[
    ("domain", "id", "domain-version security-configuration jta deployment-configuration log console-enabled \
        console-context-path console-extension-directory server server-template cluster production-mode-enabled \
        embedded-ldap administration-port-enabled exalogic-optimizations-enabled config-backup-enabled \
        configuration-version configuration-audit-type cluster-constraints-enabled app-deployment library machine \
        jms-server migratable-target jmx self-tuning"),
    ("domain", "jms-bridge-destination", "startup-class mail-session"),
    ("domain", "jms-system-resource", "admin-server-name administration-protocol wldf-system-resource \
        jdbc-system-resource saf-agent admin-console internal-apps-deploy-on-demand-enabled guardian-enabled"),
    ("server", "id", "jms-thread-pool-size max-message-size complete-message-timeout ssl log machine listen-port cluster \
        web-server listen-address network-access-point administration-port xml-registry xml-entity-cache java-compiler \
        tunneling-enabled jms-default-connection-factories-enabled server-start jta-migratable-target \
        default-file-store startup-mode graceful-shutdown-timeout ignore-sessions-during-shutdown \
        server-diagnostic-config weblogic-plugin-enabled"),
    ("server-start", "id", "class-path"),
    ("cluster", "id", "cluster-address multicast-address multicast-ttl cluster-messaging-mode idle-periods-until-timeout \
        candidate-machines-for-migratable-server data-source-for-automatic-migration auto-migration-table-name \
        migration-basis database-less-leasing-basis jta-cluster"),
    ("dynamic-servers", "server-template", "maximum-dynamic-server-count calculated-listen-ports calculated-machine-names"),
    ("jms-server", "allows-persistent-downgrade",
        "hosting-temporary-destinations temporary-template-resource temporary-template-name"),
    ("jms-server", "messages-threshold-low", "message-buffer-size paging-directory paging-file-locking-enabled paging-block-size"),
    ("migratable-target", "constrained-candidate-server", "cluster"),
    ("file-store", "directory", "synchronous-write-policy cache-directory"),
    ("jms-system-resource", "sub-deployment", "descriptor-file-name"),

    ("weblogic-jms", "name", "version"),
    (DESTINATIONS, "local-jndi-name", "jms-create-destination-identifier"),
    (DESTINATIONS, "default-unit-of-order", "saf-export-policy messaging-performance-preference"),
    ("template", "saf-export-policy", "multicast group-params"),
    ("topic", "incomplete-work-expiration-time", "multicast"),
    ("uniform-distributed-topic", "unit-of-order-routing", "multicast"),
    ("distributed-queue distributed-topic", "unit-of-order-routing", "saf-export-policy"),
    ("distributed-queue-member distributed-topic-member", "id", "weight physical-destination-name"),
    ("client-params", "subscription-sharing-policy",
        "acknowledge-policy allow-close-in-onMessage messages-maximum multicast-overrun-policy"),
    ("client-params", "reconnect-blocking-millis", "total-reconnect-period-millis"),
    ("transaction-params", "id", "transaction-timeout"),
    ("flow-control-params", "flow-control-enabled", "one-way-send-mode one-way-send-window-size"),
    ("foreign-connection-factory", "remote-jndi-name", "username password-encrypted"),
    ("foreign-server", "connection-url", "jndi-properties-credential-encrypted"),
    ("jndi-property", "id", "key value"),
    ("saf-imported-destinations saf-queue saf-topic", "saf-error-handling",
        "time-to-live-default use-saf-time-to-live-default unit-of-order-routing message-logging-params"),
    ("saf-remote-context", "saf-login-context", "compression-threshold reply-to-saf-remote-context-name"),
    ("saf-login-context", "loginURL", "username password-encrypted"),
    ("saf-error-handling", "policy", "log-format"),
];
const DESTINATIONS: &str = "template queue topic uniform-distributed-queue uniform-distributed-topic";

static ORDERS: LazyLock<BTreeMap<String, Vec<String>>> = LazyLock::new(|| {
    let mut orders = BTreeMap::<String, Vec<String>>::new();
    let first = || ["name", "notes", "id"].map(str::to_owned).to_vec();
    let mut add = |parent: &str, child: &str| {
        let (order, child) = (orders.entry(xml_name(parent)).or_insert_with(first), xml_name(child));
        if !order.contains(&child) {
            order.push(child);
        }
    };
    for bean in BEANS.iter() {
        match bean.home {
            Home::Topology | Home::Resources => add("domain", bean.name),
            Home::Descriptor => add("weblogic-jms", bean.name),
            Home::Module | Home::Parent(_) => {}
        }
        let (targeting, rest) = bean.fields.split_at(bean.fields.iter().take_while(is_targeting).count());
        targeting.iter().for_each(|field| add(bean.name, field.singular()));
        BEANS.iter().filter(|child: &&Bean| bean.holds(child)).for_each(|child| add(bean.name, child.name));
        for field in rest {
            add(bean.name, field.group.as_deref().unwrap_or(field.singular()));
            field.group.iter().for_each(|group| add(group, field.singular()));
        }
    }
    for &(parents, anchor, between) in BETWEEN {
        for parent in parents.split(' ') {
            let order = orders.entry(parent.to_owned()).or_insert_with(first);
            let Some(mut at) = order.iter().position(|tag| tag == anchor) else { continue };
            for tag in between.split(' ') {
                at = order.iter().position(|known| known == tag).unwrap_or_else(|| {
                    order.insert(at + 1, tag.to_owned());
                    at + 1
                });
            }
        }
    }
    orders
});

fn is_targeting(field: &&Field) -> bool {
    [module::SUBDEPLOYMENT.name, module::DEFAULT_TARGETING.name, module::TARGETS.name].contains(&field.attribute.name)
}

/// Where an element stands among its siblings. None if that is not known.
pub(super) fn rank(parent: &str, tag: &str) -> Option<usize> {
    let parent = if parent == "server-template" { "server" } else { parent };
    ORDERS.get(parent)?.iter().position(|known| known == tag)
}
