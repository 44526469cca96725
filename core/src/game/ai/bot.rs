//! A teammate that plays to win, with about a person's reflexes.

use serde::{Deserialize, Serialize};

use super::choices::{self, BotHabits};
use super::danger::{DangerMap, enemies_within};
use super::detours;
use super::errands::ErrandPlanner;
use super::goal::{MoveGoal, place_by_cart};
use super::navigator::Navigator;
use super::rescue::RescuePlanner;
use super::tactics;
use crate::game::{
    AbilitySlot, Action, Activity, BossWeakness, Dir, Enemy, EnemyStatus, Guard, Hero, Input, Interaction, Phase, Pos,
    SeatId, SpecialMove, Telegraph, Terrain, View, interaction,
};

/// The share of telegraphs that a bot never notices.
const MISSES_PERCENT: u32 = 20;
/// A guardian is left to come this near the cart, where there is light.
const GUARDIAN_MET_WITHIN: u8 = 8;
/// A wounded bot backs away no farther than this from the cart.
const BACKS_AWAY_WITHIN: u8 = 8;

/// The AI for a full teammate. It remembers its route and its errand, so keep one for each seat. It need not be
/// asked every tick: once for each step that its hero takes is enough.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Bot {
    #[serde(rename = "legs")]
    navigator: Navigator,
    errands: ErrandPlanner,
    rescuer: RescuePlanner,
    #[serde(default)]
    pub(in crate::game) habits: BotHabits,
}

impl Bot {
    pub fn decide(&mut self, view: &View, terrain: &Terrain, seat: SeatId) -> Input {
        view.hero(seat).map(|me| self.plan(view, terrain, me).0).unwrap_or_default()
    }

    pub(in crate::game) fn plan(&mut self, view: &View, terrain: &Terrain, me: &Hero) -> (Input, Option<Activity>) {
        let only = |action| (Input { step: None, action }, None);
        let choice = choices::choice(view, me, self.habits).filter(|_| !matches!(view.progress.phase, Phase::Ended(_)));
        if choice.is_some() {
            return only(choice);
        }
        if view.is_wisp(me) {
            let can_haunt = me.ability_ready_at[0] <= view.progress.now && !view.enemies.is_empty();
            return only(can_haunt.then_some(Action::Ability(AbilitySlot::First)));
        }
        let offered = interaction(view, me.seat).filter(|_| me.task.is_none());
        if !view.progress.phase.is_under_way() || !me.can_act() {
            return only((offered == Some(Interaction::SelfRevive)).then_some(Action::Interact));
        }
        let accepts = |&offered: &Interaction| match offered {
            Interaction::TakeKey { .. } => self.errands.stuck_key_carrier(view).is_some(),
            Interaction::ClearRubble if self.errands.leaves_rubble(view, me) => false,
            _ => tactics::accepts(view, me, offered),
        };
        let action = tactics::ability(view, me)
            .or_else(|| tactics::item(view, me))
            .or_else(|| offered.filter(accepts).map(|_| Action::Interact))
            .or_else(|| tactics::target(view, me));
        let danger = DangerMap::new(view, terrain, |warning| has_noticed(view, me, warning));
        let goal = self
            .rescuer
            .goal(view, me)
            .or_else(|| detours::rally_goal(view, me))
            .or_else(|| self.errands.objective_goal(view, me))
            .or_else(|| detours::site_goal(view, me, self.habits))
            .or_else(|| attack_goal(view, me))
            .or_else(|| self.errands.loot_goal(view, terrain, me))
            .unwrap_or_else(|| place_by_cart(view, &danger, me, Activity::Pushing));
        let is_crossing = self.navigator.is_following_path() && view.warnings.is_empty();
        let dodge = danger.escape(me.pos, goal.pos).filter(|_| !is_crossing).or_else(|| {
            let is_cornered = me.health_percent() < 50 && enemies_within(view, me.pos, 1).next().is_some();
            (is_cornered && me.task.is_none()).then(|| back_away(view, &danger, me.pos)).flatten()
        });
        let (step, activity) = match dodge {
            Some(_) => (dodge, Activity::Dodging),
            None => (self.navigator.step(&danger, me.pos, goal), goal.activity),
        };
        let roll = dodge.filter(|&dir| danger.calls_for_dodge(me, dir)).map(|_| Action::Dodge);
        (Input { step, action: roll.or(action) }, Some(activity))
    }
}

/// Reaction times run from 0.15 to 0.75 s, and differ for each warning and seat. Some warnings it misses.
fn has_noticed(view: &View, me: &Hero, warning: &Telegraph) -> bool {
    let scrambled = warning.id.0.wrapping_add(u32::from(me.seat.number()) << 16).wrapping_mul(0x9e37_79b9) >> 16;
    scrambled / 13 % 100 >= MISSES_PERCENT && warning.marked.until(view.progress.now) >= 3 + scrambled % 13
}

/// Goes after an enemy that is at the cart, that attacks from a distance, or that is the boss.
fn attack_goal(view: &View, me: &Hero) -> Option<MoveGoal> {
    let weapon = me.attack();
    if me.is_out_of_ammo() {
        return None;
    }
    let is_fit = me.health_percent() >= 35;
    let is_worth_it = |&&Enemy { id, kind, pos, statuses, .. }: &&Enemy| match kind.row().special {
        _ if statuses.has(EnemyStatus::Burrowed) => false,
        // The cart must be pushed into it.
        _ if kind.weakness() == Some(BossWeakness::Ram) && view.cart.metres < view.cart.route_metres => false,
        // These are waited for in the light.
        _ if matches!(kind.row().guard, Guard::Shade | Guard::Gloom) && view.is_dark(pos) => false,
        _ if view.is_guardian(id) => pos.is_within(GUARDIAN_MET_WITHIN, view.cart.pos) || view.cart.stalled,
        _ if kind.is_boss() => true,
        SpecialMove::Spit | SpecialMove::Mend | SpecialMove::Howl | SpecialMove::Steal => {
            is_fit && pos.is_within(10, view.cart.pos)
        }
        SpecialMove::Strike(strike) if strike.keeps_its_distance() => is_fit && pos.is_within(11, view.cart.pos),
        _ => pos.is_within(2, view.cart.pos),
    };
    let worthy = view.enemies.iter().filter(is_worth_it);
    let nearest =
        worthy.min_by_key(|enemy| (enemy.pos.steps_to(view.cart.pos) > 1, enemy.pos.distance_squared(me.pos)))?;
    Some(MoveGoal::new(nearest.pos, weapon.range, Activity::Fighting))
}

/// The step that most widens the gap to the nearest enemy, without leaving the cart.
fn back_away(view: &View, danger: &DangerMap, from: Pos) -> Option<Dir> {
    let gap = |pos: Pos| view.enemies.iter().map(|enemy| enemy.pos.distance_squared(pos)).min();
    let is_allowed = |&dir: &Dir| {
        let to = from.toward(dir);
        to.is_within(BACKS_AWAY_WITHIN, view.cart.pos) && danger.is_safe_step(from, dir)
    };
    let best = Dir::ALL.into_iter().filter(is_allowed).max_by_key(|&dir| gap(from.toward(dir)))?;
    (gap(from.toward(best)) > gap(from)).then_some(best)
}
