//! Keeps an absent player's hero alive, and decides nothing for them.
//!
//! The only actions it ever takes are to dodge and to revive. It cannot move the cart either: only players and bots push.

use serde::{Deserialize, Serialize};

use super::danger::{DangerMap, enemies_within};
use super::goal::{MoveGoal, place_by_cart};
use super::navigator::Navigator;
use crate::game::{Action, Activity, Dir, Hero, Input, Interaction, Pos, Terrain, View, interaction};

/// How far from the cart the autopilot will go, to revive someone or to back away.
const MAX_CART_DISTANCE: u8 = 8;
/// The autopilot reacts no faster than an attentive player, so disconnecting does not help anyone dodge.
const REACTION_TICKS: u32 = 6;
const RETREAT_BELOW_PERCENT: u32 = 70;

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
        // The Descent's crowds hit too hard to wait until they have hurt.
        let is_mobbed = enemies_within(view, me.pos, 2).nth(2).is_some();
        let is_pressed = enemies_within(view, me.pos, 2).next().is_some();
        if is_pressed
            && (me.health_percent() < RETREAT_BELOW_PERCENT || view.descent.is_some() && is_mobbed)
            && let Some(dir) = back_away(view, &danger, me.pos)
        {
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
        let step = self.navigator.step(&danger, me.pos, place_by_cart(view, &danger, me, Activity::Following));
        let activity = match step {
            _ if enemies_within(view, me.pos, 4).next().is_some() => Activity::Fighting,
            None if !view.cart.rolling => Activity::Holding,
            _ => Activity::Following,
        };
        walk(step, activity)
    }
}

/// The step that most widens the gap to the nearest enemy, without leaving the cart.
pub(super) fn back_away(view: &View, danger: &DangerMap, from: Pos) -> Option<Dir> {
    let gap = |pos: Pos| view.enemies.iter().map(|enemy| enemy.pos.distance_squared(pos)).min();
    let is_allowed = |&dir: &Dir| {
        let to = from.toward(dir);
        to.is_within(MAX_CART_DISTANCE, view.cart.pos) && danger.is_safe_step(from, dir)
    };
    let best = Dir::ALL.into_iter().filter(is_allowed).max_by_key(|&dir| gap(from.toward(dir)))?;
    (gap(from.toward(best)) > gap(from)).then_some(best)
}
