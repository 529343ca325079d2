//! What the load lab works out before it draws: traffic curves, pasted traffic, and what to study.

pub mod pasted;
pub mod settings;
pub mod study;
pub mod task;
pub mod traffic;
pub mod typed;
