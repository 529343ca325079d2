//! Files as text, and YAML and JSON as trees that know their places.

pub mod text;
pub mod yaml;

pub use yaml::{MAX_FILE_BYTES, ReadError, too_large};
