//! Keeps an absent player's hero alive, and decides nothing for them.
//!
//! The only actions it ever takes are to dodge and to revive. It cannot move the cart either: only players and bots push.

use serde::{Deserialize, Serialize};

use super::danger::{DangerMap, enemies_within};
use super::goal::{MoveGoal, guard_cart, place_by_cart};
use super::navigator::Navigator;
use crate::game::{Action, Activity, Dir, Hero, Input, Interaction, Pos, Terrain, View, interaction};

/// How far from the cart the autopilot will go to revive someone.
const MAX_CART_DISTANCE: u8 = 8;
/// The autopilot reacts no faster than an attentive player, so disconnecting does not help anyone dodge.
const REACTION_TICKS: u32 = 6;
const RETREAT_BELOW_PERCENT: u32 = 70;

/// What an enemy adds to a tile's [`threat`], by the steps between them.
const THREAT_BY_STEPS: [u32; 6] = [50, 50, 18, 9, 5, 3];
/// The autopilot runs from this much threat, and from less once it is wounded.
const FLEE_FROM: u32 = 50;
const FLEE_FROM_WOUNDED: u32 = 18;
const LOOK_AHEAD: usize = 4;
/// What a step in the dark, and a step that cannot be taken, add to the threat of a run.
const DARK_COST: u32 = 10;
const WALL_COST: u32 = 20;

/// The AI for an absent player's hero: it follows the cart, dodges and revives.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Autopilot {
    #[serde(rename = "legs")]
    navigator: Navigator,
}

impl Autopilot {
    pub fn plan(&mut self, view: &View, terrain: &Terrain, me: &Hero) -> (Input, Option<Activity>) {
        if !view.progress.phase.is_under_way() || !me.can_act() {
            return (Input::default(), None);
        }
        let danger = DangerMap::new(view, terrain, |warning| warning.marked.until(view.progress.now) >= REACTION_TICKS);
        let walk = |step, activity| (Input { step, action: None }, Some(activity));
        let evade = |dir| {
            let action = danger.calls_for_dodge(me, dir).then_some(Action::Dodge);
            (Input { step: Some(dir), action }, Some(Activity::Dodging))
        };
        let is_crossing = self.navigator.is_following_path() && view.warnings.is_empty();
        if let Some(dir) = danger.escape(me.pos, view.cart.pos).filter(|_| !is_crossing) {
            return evade(dir);
        }
        if let Some(dir) = flee(view, &danger, me) {
            return evade(dir);
        }
        let is_safe = |teammate: &&Hero| {
            teammate.pos.is_within(MAX_CART_DISTANCE, view.cart.pos)
                && enemies_within(view, teammate.pos, 4).next().is_none()
        };
        if let Some(teammate) = view.heroes.iter().filter(|teammate| teammate.is_down()).find(is_safe) {
            let can_start =
                me.task.is_none() && interaction(view, me.seat) == Some(Interaction::Revive { seat: teammate.seat });
            let step = self.navigator.step(&danger, me.pos, MoveGoal::new(teammate.pos, 1, Activity::Reviving));
            return (Input { step, action: can_start.then_some(Action::Interact) }, Some(Activity::Reviving));
        }
        let guard = guard_cart(view, me).filter(|_| me.health_percent() >= RETREAT_BELOW_PERCENT);
        let goal = guard.unwrap_or_else(|| place_by_cart(view, &danger, me, Activity::Following));
        let step = self.navigator.step(&danger, me.pos, goal);
        let activity = match step {
            _ if enemies_within(view, me.pos, 4).next().is_some() => Activity::Fighting,
            None if !view.cart.rolling => Activity::Holding,
            _ => Activity::Following,
        };
        walk(step, activity)
    }
}

/// How hard enemies press on a tile.
fn threat(view: &View, pos: Pos) -> u32 {
    view.enemies.iter().filter_map(|enemy| THREAT_BY_STEPS.get(usize::from(enemy.pos.steps_to(pos)))).sum()
}

/// The first step of the straight run that meets the least threat. Crowds hit too hard to wait until they
/// have hurt, and would corner a hero who only backed away.
fn flee(view: &View, danger: &DangerMap, me: &Hero) -> Option<Dir> {
    let limit = if me.health_percent() < RETREAT_BELOW_PERCENT { FLEE_FROM_WOUNDED } else { FLEE_FROM };
    if threat(view, me.pos) < limit {
        return None;
    }
    let cost = |&dir: &Dir| {
        let (mut at, mut total) = (me.pos, 0);
        for _ in 0..LOOK_AHEAD {
            if danger.is_safe_step(at, dir) {
                at = at.toward(dir);
            } else {
                total += WALL_COST;
            }
            total += threat(view, at) + if view.is_dark(at) { DARK_COST } else { 0 };
        }
        // A diagonal step is slow enough for a chaser to bite.
        total * if dir.is_diagonal() { 3 } else { 2 }
    };
    Dir::ALL.into_iter().filter(|&dir| danger.is_safe_step(me.pos, dir)).min_by_key(cost)
}
