//! Attributes of applications, and those by which modules and clients belong to one.

use crate::domain::{Attribute as A, Kind, Section};
use crate::rule::Rule;

pub const DEPLOYED: A = A::flag(
    "deployed",
    true,
    "Off, its clients stop and the names of its modules are unbound. Persistent messages wait until it is deployed again.",
)
.rule(Rule::APP_5);
pub const OF_MODULE: A = A::reference(
    "application",
    &[Kind::Application],
    "The application that owns the module. Unset, it is a system module. An export leaves application modules out.",
)
.rule(Rule::APP_1);
pub const PACKAGED: A = A::flag("packaged", true,
    "For an application module. On, it is packed in its application, whose clients reach its resources as module#resource; those without a JNDI name are private. Off, it is deployed on its own.").rule(Rule::APP_3);
pub const OF_CLIENT: A = A::reference(
    "application",
    &[Kind::Application],
    "The application that it is part of. It reaches that one's private resources, and stops while that is undeployed.",
)
.rule(Rule::APP_3);

pub const APPLICATIONS: &[Section] = &[Section::new("General", &[&DEPLOYED])];
pub const MODULE: Section = Section::new("Application", &[&OF_MODULE, &PACKAGED]);
pub const CLIENT: Section = Section::new("Application", &[&OF_CLIENT]);
