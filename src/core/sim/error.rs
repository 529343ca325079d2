//! Why a command is refused, and why a scenario cannot run.

use std::rc::Rc;

use super::hands_on::CallError;
use crate::domain::Finding;
use crate::engine::MigrationError;
use crate::jms::{JmsError, SelectorError};
use crate::scenario::EditError;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum CommandError {
    #[error(
        "There is no {what} {name}.{}",
        nearest.as_ref().map(|name| format!(" The nearest is {name}.")).unwrap_or_default()
    )]
    NotFound { what: &'static str, name: Rc<str>, nearest: Option<Rc<str>> },
    #[error("Several modules have a {0}. Write it as module!{0}.")]
    AmbiguousDestination(Rc<str>),
    #[error("Several modules have a remote SAF context {0}. Name the module too.")]
    AmbiguousLink(Rc<str>),
    #[error("Name either a destination or a jmsServer.")]
    PauseTarget,
    #[error("Name either a server or a client.")]
    SlowTarget,
    #[error("No JMS server, SAF agent or path service uses the store {0}.")]
    UnusedStore(Rc<str>),
    #[error("A partition splits one cluster, and {0} is not in {1}.")]
    OutsideCluster(Rc<str>, Rc<str>),
    #[error("A rolling restart of {0} is still under way.")]
    StillRestarting(Rc<str>),
    #[error("Messages move to one member. Name it as jmsServer@destination.")]
    MoveTarget,
    #[error("A backlog lies on one member. Name it as jmsServer@destination.")]
    BacklogTarget,
    #[error("A backlog on a topic needs a subscription, and one on a queue has none.")]
    BacklogSubscription,
    #[error("The selector is not valid: {0}")]
    Selector(SelectorError),
    #[error("Its cluster no longer has this server. Raise dynamicClusterSize (HA-12).")]
    ServerRemoved,
    #[error("It has no durable subscription {0} with that client id.")]
    NoSubscription(Rc<str>),
    #[error("{0} has no connection now.")]
    NotConnected(Rc<str>),
    #[error("{0}")]
    Migration(MigrationError),
    /// The broker refuses.
    #[error("{}", .0.message)]
    Jms(JmsError),
    #[error(transparent)]
    Call(#[from] CallError),
    #[error(transparent)]
    Edit(#[from] EditError),
    /// Found only when a script is checked: a running one goes on, and waits for the error to be mended.
    #[error("After this edit the domain cannot run. {0}")]
    BreaksDomain(Box<Finding>),
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum RunError {
    /// The domain has blocking errors.
    #[error("{}", .0.first().map(ToString::to_string).unwrap_or_default())]
    Domain(Vec<Finding>),
    /// `step` is an index into the script.
    #[error("Step {} of the script is refused. {error}", step + 1)]
    Script { step: usize, error: CommandError },
    #[error("The scenario has no untilMs, and is still busy after an hour of simulated time. Set untilMs.")]
    Endless,
}
