//! Which bot leaves the cart, and for what. Bots do not talk: each derives the same assignment from the view.

use serde::{Deserialize, Serialize};

use super::choices::makes_choices;
use super::danger::enemies_within;
use super::goal::MoveGoal;
use crate::game::movement::WalkGrid;
use crate::game::{
    Activity, Class, Control, EntityId, FixtureKind, GameTime, Hero, Lesson, Loot, Objective, Phase, Pickup, Pos,
    REACH, Terrain, View, is_running_late, seconds,
};

/// How long a teammate is given to bring the key or the coal.
const TEAMMATE_TIMEOUT: u32 = seconds(25);
const PLAYERS_FIRST: u32 = seconds(12);
/// A player this near an item is taken to be going for it.
const CLAIM_RADIUS: u8 = 6;
const LOOT_RADIUS: u8 = 15;
const LOOT_STEPS: usize = 24;
const MAX_IGNORED: usize = 12;

/// Chooses a bot's errand away from the cart: a key, a lever, coal or loot.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ErrandPlanner {
    /// The current objective, and when this bot first saw it.
    #[serde(rename = "watched")]
    objective_since: (Option<Objective>, GameTime),
    fetching: Option<EntityId>,
    /// Loot that is ignored because the path to it proved too long.
    #[serde(rename = "shunned")]
    ignored: Vec<EntityId>,
}

/// This hero's place in the queue for errands, from 0. Bots come before players, who may not run one.
pub fn errand_rank(view: &View, me: &Hero) -> usize {
    let order = |hero: &Hero| (hero.control != Control::Bot, hero.class != Class::Scout, hero.seat);
    helpers(view).filter(|hero| order(hero) < order(me)).count()
}

fn helpers(view: &View) -> impl Iterator<Item = &Hero> {
    view.heroes.iter().filter(|hero| hero.can_help())
}

/// The lever that this hero should pull. Each goes to whoever stands at it, a player before a bot, and the rest
/// are assigned by [`errand_rank`].
fn lever_for(view: &View, me: &Hero, count: usize) -> Option<Pos> {
    let levers = view.fixtures.iter().filter(|lever| matches!(lever.kind, FixtureKind::Lever { .. }));
    if helpers(view).count() < count || view.cart.stalled {
        let up = levers.filter(|lever| lever.kind == FixtureKind::Lever { pulled: false });
        return up.map(|lever| lever.pos).next();
    }
    let mut free: Vec<_> = helpers(view).collect();
    free.sort_by_key(|hero| errand_rank(view, hero));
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

/// The site that this hero should work for the job or the boss. The one that the objective points to is left to a
/// player.
pub fn site_for(view: &View, me: &Hero) -> Option<Pos> {
    let needed = view.sites.iter().filter(|site| !site.is_used && site.kind.is_needed()).map(|site| site.pos);
    let mut free: Vec<_> = helpers(view).filter(|hero| hero.control == me.control).collect();
    for site in needed.filter(|&site| !view.waits_for_players(me) || view.progress.waypoint != Some(site)) {
        let nearest = (0..free.len()).min_by_key(|&place| free[place].pos.distance_squared(site))?;
        if free.remove(nearest).seat == me.seat {
            return Some(site);
        }
    }
    None
}

/// Bots leave an item for a player who is near it, since finding items is part of the fun.
fn is_left_for_a_player(view: &View, me: &Hero, pickup: &Pickup) -> bool {
    let wants = |hero: &Hero| {
        hero.control == Control::Player
            && hero.has_room_for(pickup.loot)
            && hero.pos.is_within(CLAIM_RADIUS, pickup.pos)
    };
    matches!(pickup.loot, Loot::Item(_)) && me.control == Control::Bot && helpers(view).any(wants)
}

impl ErrandPlanner {
    /// This bot's part in the objective, if it has one.
    pub(super) fn objective_goal(&mut self, view: &View, me: &Hero) -> Option<MoveGoal> {
        let (now, objective) = (view.progress.now, view.progress.objective);
        if self.objective_since.0 != Some(objective) {
            self.objective_since = (Some(objective), now);
        }
        let fetch = |pos, radius| MoveGoal::new(pos, radius, Activity::Fetching);
        let is_sent = || errand_rank(view, me) <= helpers(view).count() / 4 || view.cart.stalled;
        if objective == (Objective::Learn { lesson: Lesson::Walk }) {
            return Some(MoveGoal::new(view.cart.pos, 0, Activity::Following));
        }
        // A bot that plays through a client may be ranked behind a person. It stops waiting for them after a while.
        let is_left_undone = me.control == Control::Player && self.objective_since.1.until(now) > TEAMMATE_TIMEOUT;
        let waypoint = view.progress.waypoint?;
        // The players get the first chance at an errand.
        let is_left_to_players = !makes_choices(view, me) && self.objective_since.1.until(now) <= PLAYERS_FIRST;
        match objective {
            Objective::FindKey | Objective::PullLevers { pulled: 0, .. } if view.waits_for_players(me) => None,
            Objective::FetchCoal if is_left_to_players => None,
            Objective::Work { .. } => site_for(view, me).map(|site| fetch(site, 1)),
            Objective::FindKey if is_sent() => Some(fetch(waypoint, 1)),
            Objective::FetchCoal if errand_rank(view, me) <= usize::from(is_left_undone) => Some(fetch(waypoint, 1)),
            Objective::BringKey { carrier } if carrier == me.seat => Some(fetch(waypoint, 2)),
            Objective::BringKey { .. } if errand_rank(view, me) <= 1 => {
                Some(fetch(self.stuck_key_carrier(view)?.pos, 1))
            }
            Objective::PullLevers { of, .. } => lever_for(view, me, of.into()).map(|lever| fetch(lever, 1)),
            Objective::ClearRail if self.leaves_rubble(view, me) => None,
            Objective::ClearRail
                if view.mine.collapse.is_some() || enemies_within(view, me.pos, 4).next().is_none() =>
            {
                Some(MoveGoal::new(waypoint, 2, Activity::Pushing))
            }
            _ => None,
        }
    }

    pub(super) fn leaves_rubble(&self, view: &View, me: &Hero) -> bool {
        view.waits_for_players(me) && self.objective_since.1.until(view.progress.now) <= PLAYERS_FIRST / 2
    }

    /// Whoever has the key that the gate needs, if they are not going to bring it.
    pub(super) fn stuck_key_carrier<'v>(&self, view: &'v View) -> Option<&'v Hero> {
        let Objective::BringKey { carrier } = view.progress.objective else { return None };
        let is_overdue = view.cart.stalled && self.objective_since.1.until(view.progress.now) > TEAMMATE_TIMEOUT;
        view.hero(carrier).filter(|carrier| is_overdue || !carrier.control.is_present())
    }

    /// Loot that is worth leaving the cart for while things are quiet.
    pub(super) fn loot_goal(&mut self, view: &View, terrain: &Terrain, me: &Hero) -> Option<MoveGoal> {
        let is_quiet = |pos, radius| enemies_within(view, pos, radius).nth(1).is_none();
        if view.progress.phase != Phase::Hauling || !is_quiet(view.cart.pos, 8) || !is_quiet(me.pos, 6) {
            return None;
        }
        let is_looter = errand_rank(view, me) <= helpers(view).count() / 6 && me.health_percent() >= 45;
        // A bot leaves the treasure to the players, and passes it by when the crew is late.
        let wants_only_coal = !makes_choices(view, me) || is_running_late(view);
        let is_passed_over =
            |pickup: &Pickup| wants_only_coal && pickup.loot != Loot::Coal && !pickup.pos.is_within(3, me.pos);
        let radius = if is_looter { LOOT_RADIUS } else { 5 };
        let is_wanted = |pickup: &&Pickup| {
            let radius = if Some(pickup.id) == self.fetching { radius + 8 } else { radius };
            (pickup.pos.is_within(radius, view.cart.pos) || is_looter && pickup.pos.is_within(5, me.pos))
                && me.has_room_for(pickup.loot)
                && pickup.loot != Loot::Key
                && !is_passed_over(pickup)
                && !self.ignored.contains(&pickup.id)
                && !is_left_for_a_player(view, me, pickup)
        };
        let wanted = view.pickups.iter().filter(is_wanted);
        let pickup =
            wanted.min_by_key(|pickup| (Some(pickup.id) != self.fetching, pickup.pos.distance_squared(me.pos)))?;
        if self.fetching != Some(pickup.id) {
            let route = WalkGrid::new(terrain, &view.fixtures).route_within(me.pos, pickup.pos, 1, 300);
            if route.is_none_or(|route| route.len() > LOOT_STEPS) {
                self.ignored.insert(0, pickup.id);
                self.ignored.truncate(MAX_IGNORED);
                return None;
            }
            self.fetching = Some(pickup.id);
        }
        Some(MoveGoal::new(pickup.pos, 1, Activity::Fetching))
    }
}
