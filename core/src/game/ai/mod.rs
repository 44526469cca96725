//! The two AIs that can control a hero. Both read only the crew's view, and produce the same input as a keyboard.

mod autopilot;
mod bot;
mod choices;
mod danger;
mod detours;
mod errands;
mod goal;
mod navigator;
mod rescue;
mod tactics;

pub use self::autopilot::Autopilot;
pub use self::bot::Bot;
pub use self::choices::BotHabits;
pub use self::goal::follow_step;
