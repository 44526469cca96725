//! Which bot leaves the cart, and for what. Each works out the same division of labour from the view.

use serde::{Deserialize, Serialize};

use super::{Goal, enemies_within};
use crate::game::movement::Ground;
use crate::game::{
    Activity, Class, Control, EntityId, FixtureKind, GameTime, Hero, Loot, Objective, Phase, Pickup, Pos, Terrain,
    View, seconds,
};

/// When the cart has stood this long, a bot stops counting on the others.
const PATIENCE: u32 = seconds(30);
const FORAGE_RADIUS: u8 = 15;
const FORAGE_STEPS: usize = 24;
const MOST_SHUNNED: usize = 12;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Errands {
    /// Where the cart was last seen to arrive, and when.
    cart: (Pos, GameTime),
    fetching: Option<EntityId>,
    /// Loot that proved to be a long way round.
    shunned: Vec<EntityId>,
}

/// How many would be sent before this hero. Bots go before players, who have minds of their own.
pub fn turn(view: &View, me: &Hero) -> usize {
    let order = |hero: &Hero| (hero.control != Control::Bot, hero.class != Class::Scout, hero.seat);
    hands(view).filter(|hero| order(hero) < order(me)).count()
}

fn hands(view: &View) -> impl Iterator<Item = &Hero> {
    view.heroes.iter().filter(|hero| hero.can_act() && hero.control.is_present())
}

impl Errands {
    /// This bot's part in the objective, if it has one.
    pub(super) fn duty(&mut self, view: &View, me: &Hero) -> Option<Goal> {
        let now = view.progress.now;
        if self.cart.0 != view.cart.pos {
            self.cart = (view.cart.pos, now);
        }
        let waited = self.cart.1.until(now);
        let fetch = |pos, radius| Goal::new(pos, radius, Activity::Fetching);
        let is_sent = || turn(view, me) <= hands(view).count() / 4 || waited > PATIENCE;
        let waypoint = view.progress.waypoint?;
        match view.progress.objective {
            Objective::FindKey if is_sent() => Some(fetch(waypoint, 1)),
            Objective::FetchCoal if turn(view, me) == 0 => Some(fetch(waypoint, 1)),
            Objective::BringKey { carrier } if carrier == me.seat => Some(fetch(waypoint, 2)),
            Objective::BringKey { carrier } => {
                let carrier = view.hero(carrier).filter(|carrier| !carrier.control.is_present() && is_sent())?;
                Some(fetch(carrier.pos, 1))
            }
            Objective::PullLevers { of, .. } => {
                let mut levers = view.fixtures.iter().filter(|lever| matches!(lever.kind, FixtureKind::Lever { .. }));
                let lever = if hands(view).count() < of.into() || waited > 2 * PATIENCE {
                    let up = levers.filter(|lever| lever.kind == FixtureKind::Lever { pulled: false });
                    up.min_by_key(|lever| lever.id)
                } else {
                    levers.nth(turn(view, me))
                };
                lever.map(|lever| fetch(lever.pos, 1))
            }
            Objective::ClearRail if enemies_within(view, me.pos, 4).next().is_none() => {
                Some(Goal::new(waypoint, 2, Activity::Pushing))
            }
            _ => None,
        }
    }

    /// Loot that is worth leaving the cart for while things are quiet.
    pub(super) fn forage(&mut self, view: &View, terrain: &Terrain, me: &Hero) -> Option<Goal> {
        if view.progress.phase != Phase::Hauling || enemies_within(view, view.cart.pos, 8).nth(1).is_some() {
            return None;
        }
        let is_forager = turn(view, me) <= hands(view).count() / 6 && me.health_percent() >= 45;
        let radius = if is_forager { FORAGE_RADIUS } else { 5 };
        let is_wanted = |pickup: &&Pickup| {
            let radius = if Some(pickup.id) == self.fetching { radius + 8 } else { radius };
            (pickup.pos.is_within(radius, view.cart.pos) || is_forager && pickup.pos.is_within(5, me.pos))
                && me.has_room_for(pickup.loot)
                && (pickup.loot != Loot::Key || is_forager)
                && !self.shunned.contains(&pickup.id)
        };
        let wanted = view.pickups.iter().filter(is_wanted);
        let pickup =
            wanted.min_by_key(|pickup| (Some(pickup.id) != self.fetching, pickup.pos.distance_squared(me.pos)))?;
        if self.fetching != Some(pickup.id) {
            let route = Ground::new(terrain, &view.fixtures).route_within(me.pos, pickup.pos, 1, 300);
            if route.is_none_or(|route| route.len() > FORAGE_STEPS) {
                self.shunned.insert(0, pickup.id);
                self.shunned.truncate(MOST_SHUNNED);
                return None;
            }
            self.fetching = Some(pickup.id);
        }
        Some(Goal::new(pickup.pos, 1, Activity::Fetching))
    }
}
