//! Crude models of people, to show how the bots and the maps cope with them. They know only the view.

use crate::game::{
    AbilitySlot, Action, Dir, Enemy, Hero, Input, Interaction, Lesson, Objective, Phase, Pos, Purchase, SeatId,
    TICKS_PER_SECOND, Throttle, View, World, follow_step, interaction, route_step, throttle_prompt,
};

/// The stripes change [`DODGE_TICKS`](crate::game::DODGE_TICKS) before a blow. After a quarter of a second to react and
/// 150 ms of lag, a key reaches the host with this many ticks left.
const KEY_ARRIVES_WITH: u32 = 4;
/// The dodger misses one cue in this many.
const MISSES_ONE_IN: u32 = 4;

/// A simple script that imitates one kind of human player.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum ScriptedPlayer {
    /// Touches no key.
    Idler,
    /// Has the novice's keys, and never leaves the cart.
    Follower,
    /// Does what the objective and the prompt say, one key a second, and never dodges.
    Novice,
    /// A novice who also dodges at the last moment, and aims at the greatest threat.
    Dodger,
}

impl ScriptedPlayer {
    pub fn decide(self, world: &World, seat: SeatId) -> Input {
        let (now, view) = (world.now().0, world.as_view());
        let Some(me) = world.hero(seat).filter(|_| self != Self::Idler) else { return Input::default() };
        if self == Self::Dodger && dodges(view, me) {
            return Input { step: None, action: Some(Action::Dodge) };
        }
        let presses = now.is_multiple_of(TICKS_PER_SECOND) || world.phase() == Phase::Camp;
        if !presses && !now.is_multiple_of(4) {
            return Input::default();
        }
        let goal = destination(view, me);
        let step = match self {
            _ if me.task.is_some() => None,
            Self::Follower => follow_step(world.terrain(), view, seat, me.pos),
            _ => route_step(world.terrain(), view, me.pos, goal).filter(|_| me.pos.steps_to(goal) > 1),
        };
        let aim = || target(view, me).filter(|_| self == Self::Dodger);
        Input { step, action: presses.then(|| novice_action(view, me).or_else(aim)).flatten() }
    }
}

fn dodges(view: &View, me: &Hero) -> bool {
    let mut over_me = view.warnings.iter().filter(|warning| warning.harm.is_some() && warning.area.contains(me.pos));
    over_me.any(|warning| {
        view.progress.now.until(warning.strikes) == KEY_ARRIVES_WITH && !warning.id.0.is_multiple_of(MISSES_ONE_IN)
    })
}

fn target(view: &View, me: &Hero) -> Option<Action> {
    let near = view.enemies.iter().filter(|enemy| enemy.pos.is_within(me.weapon().row().range, me.pos));
    let Enemy { id, kind, .. } = *near.max_by_key(|enemy| enemy.kind.rank())?;
    (!kind.is_common() && me.target != Some(id)).then_some(Action::Target(id))
}

fn destination(view: &View, me: &Hero) -> Pos {
    if view.progress.objective == (Objective::Learn { lesson: Lesson::Walk }) {
        return view.cart.pos.toward(Dir::SE).toward(Dir::SE);
    }
    if throttle_prompt(view).is_some() && view.progress.objective == Objective::SlayBoss {
        return view.cart.pos;
    }
    let fallen = view.heroes.iter().filter(|bot| bot.is_down()).map(|bot| bot.pos);
    fallen.min_by_key(|pos| pos.steps_to(me.pos)).or(view.progress.waypoint).unwrap_or(view.cart.pos)
}

fn first_affordable(view: &View, me: &Hero) -> Option<Purchase> {
    let stock = view.mine.camp.as_ref()?.stock.iter().copied().map(Purchase::Fitting);
    stock.chain([Purchase::Repair]).find(|&purchase| view.can_buy(me, purchase))
}

fn novice_action(view: &View, me: &Hero) -> Option<Action> {
    let now = view.progress.now;
    let is_asked = |lesson| view.progress.objective == Objective::Learn { lesson };
    let is_fighting = view.enemies.iter().any(|enemy| enemy.pos.is_within(3, me.pos));
    let ready =
        [AbilitySlot::First, AbilitySlot::Second].into_iter().find(|slot| me.ability_ready_at[slot.index()] <= now);
    match interaction(view, me.seat) {
        _ if me.build.offer.is_some() => Some(Action::PickRelic(0)),
        _ if let Some(purchase) = first_affordable(view, me) => Some(Action::Buy(purchase)),
        _ if let Some(throttle) = throttle_prompt(view).filter(|_| view.can_throttle(me)) => {
            Some(Action::SetThrottle(throttle))
        }
        _ if is_asked(Lesson::Throttle) => Some(Action::SetThrottle(Throttle::Stoked)),
        _ if is_asked(Lesson::Dodge) => Some(Action::Dodge),
        _ if is_asked(Lesson::Item) || me.can_act() && me.health < me.max_health / 4 => {
            Some(Action::UseItem((now.0 / TICKS_PER_SECOND % 3) as u8))
        }
        Some(offered) if !matches!(offered, Interaction::Repair | Interaction::SwitchTrack) => Some(Action::Interact),
        _ if is_asked(Lesson::Repair) => Some(Action::Interact),
        _ => ready.filter(|_| is_fighting || is_asked(Lesson::Ability)).map(Action::Ability),
    }
}
