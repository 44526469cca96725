//! Which bot leaves the cart, and for what. Each works out the same division of labour from the view.

use serde::{Deserialize, Serialize};

use super::{Goal, enemies_within};
use crate::game::movement::Ground;
use crate::game::{
    Activity, Class, Control, EntityId, FixtureKind, GameTime, Hero, Lesson, Loot, Objective, Phase, Pickup, Pos,
    REACH, Terrain, View, seconds,
};

/// How long a teammate is given to bring the key or the coal.
const PATIENCE: u32 = seconds(25);
/// A player this near an item is taken to be going for it.
const CLAIM_RADIUS: u8 = 6;
const FORAGE_RADIUS: u8 = 15;
const FORAGE_STEPS: usize = 24;
const MOST_SHUNNED: usize = 12;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Errands {
    /// The objective, and since when.
    watched: (Option<Objective>, GameTime),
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
    view.heroes.iter().filter(|hero| hero.can_help())
}

/// A lever belongs to whoever stands at it, a player before a bot. The rest are dealt out in turn.
fn lever_for(view: &View, me: &Hero, count: usize) -> Option<Pos> {
    let levers = view.fixtures.iter().filter(|lever| matches!(lever.kind, FixtureKind::Lever { .. }));
    if hands(view).count() < count || view.cart.stalled {
        let up = levers.filter(|lever| lever.kind == FixtureKind::Lever { pulled: false });
        return up.map(|lever| lever.pos).next();
    }
    let mut free: Vec<_> = hands(view).collect();
    free.sort_by_key(|hero| turn(view, hero));
    let mut unmanned = Vec::new();
    for lever in levers {
        let at_it = free.iter().enumerate().filter(|(_, hero)| hero.pos.is_within(REACH, lever.pos));
        match at_it.min_by_key(|(_, hero)| hero.control == Control::Bot).map(|(place, _)| place) {
            Some(place) if free.remove(place).seat == me.seat => return Some(lever.pos),
            Some(_) => {}
            None => unmanned.push(lever.pos),
        }
    }
    unmanned.into_iter().zip(free).find(|(_, hero)| hero.seat == me.seat).map(|(lever, _)| lever)
}

/// Items are the fun part of looting, so a player near one has first call.
fn is_left_for_a_player(view: &View, me: &Hero, pickup: &Pickup) -> bool {
    let wants = |hero: &Hero| {
        hero.control == Control::Player
            && hero.has_room_for(pickup.loot)
            && hero.pos.is_within(CLAIM_RADIUS, pickup.pos)
    };
    matches!(pickup.loot, Loot::Item(_)) && me.control == Control::Bot && hands(view).any(wants)
}

impl Errands {
    /// This bot's part in the objective, if it has one.
    pub(super) fn duty(&mut self, view: &View, me: &Hero) -> Option<Goal> {
        let (now, objective) = (view.progress.now, view.progress.objective);
        if self.watched.0 != Some(objective) {
            self.watched = (Some(objective), now);
        }
        let fetch = |pos, radius| Goal::new(pos, radius, Activity::Fetching);
        let is_sent = || turn(view, me) <= hands(view).count() / 4 || view.cart.stalled;
        if objective == (Objective::Learn { lesson: Lesson::Walk }) {
            return Some(Goal::new(view.cart.pos, 0, Activity::Following));
        }
        // The first in turn may be a person, who has other ideas.
        let is_left_undone = me.control == Control::Player && self.watched.1.until(now) > PATIENCE;
        let waypoint = view.progress.waypoint?;
        match objective {
            Objective::FindKey if is_sent() => Some(fetch(waypoint, 1)),
            Objective::FetchCoal if turn(view, me) <= usize::from(is_left_undone) => Some(fetch(waypoint, 1)),
            Objective::BringKey { carrier } if carrier == me.seat => Some(fetch(waypoint, 2)),
            Objective::BringKey { .. } if turn(view, me) <= 1 => Some(fetch(self.idle_carrier(view)?.pos, 1)),
            Objective::PullLevers { of, .. } => lever_for(view, me, of.into()).map(|lever| fetch(lever, 1)),
            Objective::ClearRail if enemies_within(view, me.pos, 4).next().is_none() => {
                Some(Goal::new(waypoint, 2, Activity::Pushing))
            }
            _ => None,
        }
    }

    /// Whoever has the key that the gate needs, if they are not going to bring it.
    pub(super) fn idle_carrier<'v>(&self, view: &'v View) -> Option<&'v Hero> {
        let Objective::BringKey { carrier } = view.progress.objective else { return None };
        let has_dawdled = view.cart.stalled && self.watched.1.until(view.progress.now) > PATIENCE;
        view.hero(carrier).filter(|carrier| has_dawdled || !carrier.control.is_present())
    }

    /// Loot that is worth leaving the cart for while things are quiet.
    pub(super) fn forage(&mut self, view: &View, terrain: &Terrain, me: &Hero) -> Option<Goal> {
        let is_quiet = |pos, radius| enemies_within(view, pos, radius).nth(1).is_none();
        if view.progress.phase != Phase::Hauling || !is_quiet(view.cart.pos, 8) || !is_quiet(me.pos, 6) {
            return None;
        }
        let is_forager = turn(view, me) <= hands(view).count() / 6 && me.health_percent() >= 45;
        let radius = if is_forager { FORAGE_RADIUS } else { 5 };
        let is_wanted = |pickup: &&Pickup| {
            let radius = if Some(pickup.id) == self.fetching { radius + 8 } else { radius };
            (pickup.pos.is_within(radius, view.cart.pos) || is_forager && pickup.pos.is_within(5, me.pos))
                && me.has_room_for(pickup.loot)
                && pickup.loot != Loot::Key
                && !self.shunned.contains(&pickup.id)
                && !is_left_for_a_player(view, me, pickup)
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
