//! The inside of the `emberline` binary.
//!
//! The binary is the product. These modules are public only so that its tests and fuzzers can
//! reach them: they are internal, and change without notice.
#![doc(hidden)]

pub mod app;
pub mod net;
pub mod playtest;
pub mod store;
pub mod trace;

use emberline_core::toml_reader;
pub use emberline_core::{client, game, host, protocol, script, ssh_guest, ui};
