//! Files as text, and YAML, JSON and XML as trees that know their places. It knows nothing of JMS or WebLogic.

mod error;
mod node;
pub mod text;
pub mod write;
pub mod xml;
mod yaml;

pub use error::{ReadError, TextOrigin, TextPlace, excerpt, too_large};
pub use node::{MapEntry, Node, NodeContent};

/// Also the most that aliases may expand to.
pub const MAX_FILE_BYTES: usize = 16 << 20;
pub const MAX_DEPTH: usize = 64;
/// Of a key in a map, such as the name of a message property.
pub const MAX_KEY_CHARS: usize = 1000;
