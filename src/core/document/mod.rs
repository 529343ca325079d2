//! Files as text, and YAML, JSON and XML as trees that know their places. It knows nothing of JMS or WebLogic.

pub mod text;
pub mod write;
pub mod xml;
pub mod yaml;

pub use yaml::{MAX_FILE_BYTES, ReadError, too_large};
