//! The part of Emberline that does no input or output.
//!
//! It is a crate of its own so that it compiles beside the network's libraries, and not after them.
#![doc(hidden)]

pub mod client;
pub mod game;
pub mod host;
pub mod protocol;
pub mod script;
pub mod ssh_guest;
pub mod toml_reader;
pub mod ui;
