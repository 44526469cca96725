//! Where an AI wants to go.

use super::danger::DangerMap;
use crate::game::{Activity, Dir, Hero, Pos, REACH, View};

/// Where an AI wants its hero to be, and the activity that the crew panel shows meanwhile.
#[derive(Clone, Copy)]
pub struct MoveGoal {
    pub pos: Pos,
    /// How near is near enough.
    pub radius: u8,
    pub activity: Activity,
}

impl MoveGoal {
    pub fn new(pos: Pos, radius: u8, activity: Activity) -> Self {
        Self { pos, radius, activity }
    }
}

/// Each seat has its own place by the cart, so that the crew does not hide it, or each other.
pub fn place_by_cart(view: &View, danger: &DangerMap, me: &Hero, activity: Activity) -> MoveGoal {
    const PLACES: [Dir; 8] = [Dir::NW, Dir::SE, Dir::NE, Dir::SW, Dir::N, Dir::S, Dir::W, Dir::E];
    let mut places = PLACES.iter().cycle().skip(me.seat.index()).take(PLACES.len());
    let place = places.find(|&&dir| danger.is_safe_step(view.cart.pos, dir));
    place.map_or(MoveGoal::new(view.cart.pos, REACH, activity), |&dir| {
        MoveGoal::new(view.cart.pos.toward(dir), 0, activity)
    })
}
