//! Where an AI wants to go, and where a player who follows the cart does.

use super::danger::{DangerMap, enemies_within};
use crate::game::{Activity, Control, Dir, Hero, Pos, REACH, SeatId, Terrain, View, route_step};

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
    let place = places_by_cart(view, danger, me).next();
    place.map_or(MoveGoal::new(view.cart.pos, REACH, activity), |place| MoveGoal::new(place, 0, activity))
}

/// From its own place a short weapon does not reach the cart's far side, so its bearer steps up to what bites there.
pub fn guard_cart(view: &View, me: &Hero) -> Option<MoveGoal> {
    let biters = enemies_within(view, view.cart.pos, 1).filter(|enemy| enemy.kind.is_common());
    let (nearest, range) = (biters.min_by_key(|enemy| enemy.pos.distance_squared(me.pos))?, me.attack().range);
    (range <= REACH + 1).then(|| MoveGoal::new(nearest.pos, range, Activity::Fighting))
}

/// The safe tiles within reach of the cart, in the order in which this hero prefers them. Where there is room the
/// crew stands two tiles out, and otherwise closes up.
fn places_by_cart(view: &View, danger: &DangerMap, me: &Hero) -> impl Iterator<Item = Pos> {
    const OUTER: [(i16, i16); 8] = [(-1, -2), (1, 2), (2, -1), (-2, 1), (1, -2), (-1, 2), (-2, -1), (2, 1)];
    const INNER: [(i16, i16); 8] = [(-1, -1), (1, 1), (1, -1), (-1, 1), (0, -1), (0, 1), (-1, 0), (1, 0)];
    let (cart, own) = (view.cart.pos, me.seat.index());
    let places = (own..own + OUTER.len()).flat_map(|turn| [OUTER[turn % OUTER.len()], INNER[turn % INNER.len()]]);
    places
        .map(move |(dx, dy)| cart.shifted(dx, dy))
        .filter(move |&place| danger.grid.straight_step(cart, place).is_some() && !danger.is_marked(place))
}

/// The next step of a player at `from` who follows the cart, or `None` once they are in their place.
///
/// Where walls take some places away, players leave the AIs theirs and share out the rest in the order of their seats.
/// Following dodges no telegraph: that is left to the player.
pub fn follow_step(terrain: &Terrain, view: &View, seat: SeatId, from: Pos) -> Option<Dir> {
    if let Some(MoveGoal { pos, radius, .. }) = guard_cart(view, view.hero(seat)?) {
        return route_step(terrain, view, from, pos).filter(|_| !from.is_within(radius, pos));
    }
    let danger = DangerMap::new(view, terrain, |_| false);
    let (players, ais): (Vec<_>, Vec<_>) =
        view.heroes.iter().filter(|hero| hero.can_act()).partition(|hero| hero.control == Control::Player);
    let ais = ais.into_iter().filter(|hero| hero.seat != seat);
    let mut taken: Vec<_> = ais.filter_map(|hero| places_by_cart(view, &danger, hero).next()).collect();
    let free_place = |hero, taken: &[Pos]| places_by_cart(view, &danger, hero).find(|place| !taken.contains(place));
    for earlier in players.into_iter().filter(|hero| hero.seat < seat) {
        taken.extend(free_place(earlier, &taken));
    }
    match free_place(view.hero(seat)?, &taken) {
        Some(place) => route_step(terrain, view, from, place),
        None if from.is_within(REACH, view.cart.pos) => None,
        None => route_step(terrain, view, from, view.cart.pos),
    }
}
