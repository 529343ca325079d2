//! What the stage works out without drawing: how much is in view, where everything stands, and what moves.

pub mod camera;
pub mod comings;
pub mod detail;
pub mod layout;
pub mod lens;
pub mod meter;
pub mod names;
pub mod shape;
pub mod sketch;
pub mod survey;
#[cfg(test)]
mod tests;
pub mod token;
pub mod traffic;
pub mod trouble;
