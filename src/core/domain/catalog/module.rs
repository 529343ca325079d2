//! Attributes of modules and subdeployments, those that all their resources share, and quotas and destination keys.

use super::LONG;
use crate::domain::{Attribute as A, Kind, Section, Type};
use crate::rule::Rule;

pub const TARGETS: A = A::new(
    "targets",
    Type::References(&[Kind::Cluster, Kind::Server]),
    "The clusters or servers that the module is deployed to. Default-targeted resources go to all of them.",
)
.rule(Rule::TGT_5);
pub const SUBDEPLOYMENT_TARGETS: A = A::new(
    "targets",
    Type::References(&[Kind::JmsServer, Kind::SafAgent, Kind::Server, Kind::Cluster]),
    "Where the resources of this subdeployment go. They must lie within the module's targets.",
)
.rule(Rule::TGT_5);

pub const JNDI_NAME: A =
    A::text("jndiName", "The name that clients look up, from any server of the cluster.").rule(Rule::TGT_11);
pub const LOCAL_JNDI_NAME: A =
    A::text("localJNDIName", "A name that can be looked up only on the server that hosts the resource.")
        .rule(Rule::TGT_11);
pub const SUBDEPLOYMENT: A = A::reference("subdeployment", &[Kind::Subdeployment],
    "Advanced targeting: the resource goes to this subdeployment's targets. A plain queue or topic needs one that names exactly one JMS server.").rule(Rule::TGT_6).restart_in_weblogic();
pub const DEFAULT_TARGETING: A = A::new(
    "defaultTargetingEnabled",
    Type::Flag,
    "Default targeting: the resource goes wherever its module goes. It cannot have a subdeployment as well. Unset, it is on unless a subdeployment is named. For distributed destinations, topics above all, Oracle advises a subdeployment of JMS servers instead.",
)
.rule(Rule::TGT_6)
.restart_in_weblogic();

pub const MESSAGES_MAXIMUM: A = A::number(
    "messagesMaximum",
    -1,
    LONG,
    "messages",
    "The most messages, pending ones included. 0 admits nothing; -1 is unlimited.",
)
.or(LONG)
.rule(Rule::QUO_1);
pub const BYTES_MAXIMUM: A = A::number(
    "bytesMaximum",
    -1,
    LONG,
    "bytes",
    "The most bytes, pending ones included. 0 admits nothing; -1 is unlimited.",
)
.or(LONG)
.rule(Rule::QUO_1);
pub const QUOTA_POLICY: A = A::choice(
    "policy",
    &["FIFO", "Preemptive"],
    "FIFO lets no send pass one that waits. Preemptive lets any send that fits go ahead, so large messages can starve.",
)
.rule(Rule::QUO_5);
pub const SHARED: A = A::flag(
    "shared",
    true,
    "On, the destinations on one JMS server draw on one pool. Off, each has its own copy of the limits.",
)
.rule(Rule::QUO_3)
.restart_in_weblogic();

pub const KEY_PROPERTY: A = A::text("property",
    "A message property, or one of JMSMessageID, JMSTimestamp, JMSCorrelationID, JMSPriority, JMSExpiration, JMSType, JMSRedelivered, JMSDeliveryTime, JMS_BEA_Size and JMS_BEA_UnitOfOrder.").or_text("JMSMessageID").rule(Rule::SORT_3).after_restart();
pub const KEY_TYPE: A = A::choice(
    "keyType",
    &["String", "Boolean", "Byte", "Short", "Int", "Long", "Float", "Double"],
    "The type that the property is read as. Headers ignore it.",
)
.rule(Rule::SORT_3)
.after_restart();
pub const SORT_ORDER: A = A::choice(
    "sortOrder",
    &["Ascending", "Descending"],
    "Descending on JMSPriority puts urgent messages first; on JMSMessageID it gives last in, first out.",
)
.rule(Rule::SORT_1)
.after_restart();

pub const NAMING: Section = Section::new("General", &[&JNDI_NAME, &LOCAL_JNDI_NAME]);
pub const TARGETING: Section = Section::new("Targeting", &[&DEFAULT_TARGETING, &SUBDEPLOYMENT]);

pub const MODULES: &[Section] = &[Section::new("Targeting", &[&TARGETS]), super::application::MODULE];
pub const SUBDEPLOYMENTS: &[Section] = &[Section::new("Targeting", &[&SUBDEPLOYMENT_TARGETS])];
pub const QUOTAS: &[Section] = &[Section::new("General", &[&MESSAGES_MAXIMUM, &BYTES_MAXIMUM, &QUOTA_POLICY, &SHARED])];
pub const DESTINATION_KEYS: &[Section] = &[Section::new("General", &[&KEY_PROPERTY, &KEY_TYPE, &SORT_ORDER])];
