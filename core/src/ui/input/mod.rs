//! From a terminal's bytes to keys, and from keys to the actions that they are bound to.

mod bindings;
mod console;
mod decoder;
mod event;
mod key;
mod layout;
mod lists;
mod sequence;

pub use bindings::{KeyAction, KeyBindings};
pub use console::ConsoleDecoder;
pub use decoder::{InputDecoder, TRUE_COLOUR_QUESTION};
pub use event::{InputEvent, KeyInput, KeyPhase};
pub use key::Key;
pub use layout::layout_advice;
pub use lists::{cycled, digit, turned};
