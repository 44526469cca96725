//! When a bot uses an ability, an item or the interact key.

use super::danger::enemies_within;
use super::detours::works_site;
use super::errands::errand_rank;
use super::rescue::revives;
use crate::game::{
    Ability, AbilitySlot, Action, Control, Enemy, Hero, Interaction, Item, Lesson, Objective, REACH, SpecialMove, View,
};

/// With less ore than this on the cart, a bot takes the long way at a fork.
const POOR_BELOW_ORE: u32 = 30;

/// How dangerous these enemies are. An elite counts as four common ones.
fn threat<'a>(enemies: impl Iterator<Item = &'a Enemy>) -> usize {
    enemies.map(|enemy| if enemy.kind.is_common() { 1 } else { 4 }).sum()
}

fn threat_at_target(view: &View, me: &Hero, radius: u8) -> usize {
    let target = view.enemies.iter().find(|enemy| Some(enemy.id) == me.target);
    target.map_or(0, |target| threat(enemies_within(view, target.pos, radius)))
}

/// The world takes a bot that plays through a client for a player, so such a bot must do the lessons.
fn is_learning(view: &View, me: &Hero, lesson: Lesson) -> bool {
    me.control == Control::Player && view.progress.objective == Objective::Learn { lesson }
}

pub fn ability(view: &View, me: &Hero) -> Option<Action> {
    let around = |radius| threat(enemies_within(view, me.pos, radius));
    let teammates = |radius| {
        view.heroes.iter().filter(move |teammate| teammate.is_on_map() && teammate.pos.is_within(radius, me.pos))
    };
    let is_shot_at =
        || enemies_within(view, me.pos, 7).any(|enemy| enemy.kind.hangs_back() && !enemy.pos.is_within(2, me.pos));
    let is_useful = |ability| match ability {
        _ if is_learning(view, me, Lesson::Ability) => true,
        // Every ability also hurts or weakens enemies.
        Ability::Heal | Ability::Taunt | Ability::Haste if around(4) >= 4 => true,
        Ability::Taunt if is_shot_at() => true,
        Ability::Shield => around(2) >= 3,
        Ability::Taunt => {
            teammates(8).any(|teammate| teammate.is_pinned()) || around(6) >= 5 && me.health_percent() > 50
        }
        Ability::Dash => around(1) >= 2,
        Ability::Flare => threat_at_target(view, me, 5) >= 3,
        Ability::Charge => threat_at_target(view, me, 2) >= 3,
        Ability::Turret | Ability::Haste => around(8) >= 4,
        Ability::Heal => teammates(5).any(|teammate| teammate.can_act() && teammate.health_percent() < 80),
    };
    let slots = [AbilitySlot::First, AbilitySlot::Second].into_iter();
    let mut ready = slots.filter(|slot| me.ability_ready_at[slot.index()] <= view.progress.now);
    ready.find(|slot| is_useful(me.class.abilities()[slot.index()])).map(Action::Ability)
}

pub fn item(view: &View, me: &Hero) -> Option<Action> {
    let cart = &view.cart;
    let is_useful = |item| match item {
        Item::Bandage => me.health_percent() < 40,
        Item::Firebomb => threat_at_target(view, me, 3) >= 6,
        Item::Tonic => threat(enemies_within(view, me.pos, 6)) >= 7 || is_learning(view, me, Lesson::Item),
        Item::Patch => cart.damage() >= 110 && me.pos.is_within(REACH, cart.pos),
    };
    me.items.iter().position(|slot| slot.is_some_and(is_useful)).map(|slot| Action::UseItem(slot as u8))
}

/// Whether to do what the interact key offers.
pub fn accepts(view: &View, me: &Hero, offered: Interaction) -> bool {
    let is_quiet = |radius| enemies_within(view, me.pos, radius).next().is_none();
    // The crew's choices are a player's to make, while one is there.
    let decides = || match view.leader() {
        Some(leader) if leader.can_help() => leader.seat == me.seat,
        _ => errand_rank(view, me) == 0 || me.control == Control::Player,
    };
    match offered {
        Interaction::Revive { seat } => {
            enemies_within(view, me.pos, 1).count() < 3
                && view.hero(seat).is_some_and(|fallen| revives(view, me, fallen))
        }
        Interaction::SelfRevive | Interaction::TakeStash | Interaction::TakeKey { .. } => true,
        Interaction::WorkSite { .. } => works_site(view, me),
        Interaction::PullLever => {
            matches!(view.progress.objective, Objective::PullLevers { pulled, .. } if pulled > 0 || !view.waits_for_players(me))
        }
        Interaction::ClearRubble => {
            (is_quiet(3) || view.mine.collapse.is_some()) && view.progress.objective == Objective::ClearRail
        }
        Interaction::Repair => {
            let is_being_done =
                view.heroes.iter().any(|teammate| teammate.task.is_some_and(|task| task.doing == offered));
            is_quiet(5) && !is_being_done && view.cart.damage() >= 40
        }
        Interaction::SwitchTrack => {
            let is_worn = me.health_percent() < 60 || view.cart.segments < 3;
            let has_camp_ahead = view.progress.map.saturating_add(1) < view.progress.maps;
            let is_poor = has_camp_ahead && view.cart.ore < POOR_BELOW_ORE;
            decides() && (is_worn || is_poor) && !view.takes_long_way()
        }
        Interaction::StartExtraction => {
            let is_awaited = |teammate: &Hero| {
                teammate.is_down() || teammate.can_act() && !teammate.pos.is_within(10, view.cart.pos)
            };
            // The last gallery is never quiet, and waiting only wakes the mine.
            view.cart.stalled || !view.heroes.iter().any(is_awaited)
        }
    }
}

/// The most urgent enemy in sight that the automatic choice would pass over for a nearer one.
pub fn target(view: &View, me: &Hero) -> Option<Action> {
    let is_urgent =
        |enemy: &&Enemy| matches!(enemy.kind.row().special, SpecialMove::Mend | SpecialMove::Howl | SpecialMove::Steal);
    let mut urgent = enemies_within(view, me.pos, me.attack().range).filter(is_urgent);
    let is_on_one = urgent.clone().any(|enemy| Some(enemy.id) == me.target);
    urgent.next().filter(|_| !is_on_one).map(|enemy| Action::Target(enemy.id))
}
