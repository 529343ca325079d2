//! One step of the run on its way from the `Player`, through the `Saver`, to the screen.

use std::rc::Rc;

use jms_sandbox_core::engine::Event;
use jms_sandbox_core::sim::Simulation;

pub(crate) struct Frame {
    /// A clone of the live run.
    pub run: Rc<Simulation>,
    /// Since the frame before.
    pub events: Vec<Event>,
    pub cause: FrameCause,
}

/// Where several fall into one frame, the greatest counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum FrameCause {
    Time,
    /// Stored and rendered without delay.
    Person,
    /// The run went to another moment of its history.
    Jump,
    /// A restart, or another workspace: earlier events and ids mean nothing now.
    NewHistory,
}
