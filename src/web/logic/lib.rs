//! The page's logic that needs no browser. It cannot name one either: natively, this package links none.

pub mod builder;
pub mod captions;
pub mod connection;
#[cfg(test)]
mod fixture;
pub mod format;
pub mod frame;
pub mod lab;
pub mod log;
#[cfg(test)]
mod model_page;
pub mod numbers;
pub mod player;
pub mod readers;
pub mod rehearsal;
pub mod saver;
pub mod schedule;
pub mod selection;
pub mod series_rows;
pub mod stage;
pub mod subject;
pub mod tree;
pub mod workspace;
