//! The screens and the keys, on hand-built scenes that no change of the game's balance can disturb.

mod catalogue;
mod controls;
mod layouts;
mod menu;
mod mine;
mod scenes;
mod settings;
