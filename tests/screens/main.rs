//! The screens and the keys, on hand-built scenes that no change of the game's balance can disturb.

mod catalogue;
mod controls;
mod crew_on_map;
mod descent_hud;
mod descent_keys;
mod descent_map;
mod descent_scenes;
mod keyboards;
mod layouts;
mod map_scenes;
mod menu;
mod mine;
mod minimap;
mod news;
mod replay;
mod scenes;
mod settings;
mod settings_file;
mod solo;
