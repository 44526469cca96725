//! The two minds that can drive a hero. Both see only what the crew sees, and answer as a keyboard would.

mod autopilot;
mod bot;
mod errands;
mod legs;
mod tactics;

pub use self::autopilot::Autopilot;
pub use self::bot::Bot;
use super::{Activity, Enemy, Pos, View};

/// Somewhere to be, and why.
#[derive(Clone, Copy)]
struct Goal {
    pos: Pos,
    /// How near is near enough.
    radius: u8,
    activity: Activity,
}

impl Goal {
    fn new(pos: Pos, radius: u8, activity: Activity) -> Self {
        Self { pos, radius, activity }
    }
}

fn enemies_within(view: &View, centre: Pos, radius: u8) -> impl Iterator<Item = &Enemy> {
    view.enemies.iter().filter(move |enemy| enemy.pos.is_within(radius, centre))
}
