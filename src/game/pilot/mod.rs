//! The two minds that can drive a hero. Both see only what the crew sees, and answer as a keyboard would.

mod autopilot;
mod bot;
mod errands;
mod legs;
mod rescue;
mod tactics;

pub use self::autopilot::Autopilot;
pub use self::bot::Bot;
use self::legs::Perils;
use super::{Activity, Dir, Enemy, Hero, Pos, REACH, View};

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

/// Each seat has its own place by the cart, so that the crew does not hide it, or each other.
fn post(view: &View, perils: &Perils, me: &Hero, activity: Activity) -> Goal {
    const PLACES: [Dir; 8] = [Dir::NW, Dir::SE, Dir::NE, Dir::SW, Dir::N, Dir::S, Dir::W, Dir::E];
    let mut places = PLACES.iter().cycle().skip(me.seat.index()).take(PLACES.len());
    let place = places.find(|&&dir| perils.is_safe_step(view.cart.pos, dir));
    place.map_or(Goal::new(view.cart.pos, REACH, activity), |&dir| Goal::new(view.cart.pos.toward(dir), 0, activity))
}

fn enemies_within(view: &View, centre: Pos, radius: u8) -> impl Iterator<Item = &Enemy> {
    view.enemies.iter().filter(move |enemy| enemy.pos.is_within(radius, centre))
}
