//! The screens and the keys, on hand-built scenes that no change of the game's balance can disturb.

mod attention;
mod busiest;
mod catalogue;
mod controls;
mod crew_on_map;
mod hall_scenes;
mod hud;
mod keyboards;
mod layouts;
mod map;
mod map_scenes;
mod menu;
mod mine;
mod minimap;
mod news;
mod reading;
mod replay;
mod rewards;
mod run_keys;
mod run_scenes;
mod scenes;
mod settings;
mod settings_file;
mod solo;
