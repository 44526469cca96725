//! serde for MessagePack, in the form that `rmp-serde` gives it with named fields.
//!
//! That crate can read any type from any form, such as a struct from an array or from raw bytes, and the compiler
//! makes a copy of each type's code for each form. Those copies were a third of all that it had to optimise here.
//! This module reads a type only in the form in which it is written. Its tests compare the two.

mod reader;
#[cfg(test)]
mod tests;
mod writer;

pub use self::reader::{MessagePackError, MessagePackReader};
pub use self::writer::MessagePackWriter;
