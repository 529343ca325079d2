//! JMS Sandbox: a deterministic JMS engine with WebLogic-style clustering.
//!
//! An independent simulator, not Oracle's product.

pub use jms_sandbox_core::scenario::Example;

/// The built-in scenarios. The first is what a first visit opens.
pub const EXAMPLES: &[Example] = jms_sandbox_core::examples!("../static/examples/");
