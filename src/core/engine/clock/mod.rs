//! What happens next.

mod queue;

pub use queue::EventQueue;
