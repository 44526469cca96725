//! The inside of the `emberline` binary.
//!
//! The binary is the product. These modules are public only so that its tests and fuzzers can
//! reach them: they are internal, and change without notice.
#![doc(hidden)]

pub mod app;
pub mod client;
pub mod game;
pub mod host;
pub mod net;
pub mod playtest;
pub mod protocol;
pub mod script;
pub mod ssh_guest;
pub mod store;
mod toml_reader;
pub mod ui;
