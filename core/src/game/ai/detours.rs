//! Which bots leave the cart for a site, or for the place that a player pinged.

use super::choices::{BotHabits, makes_choices};
use super::danger::enemies_within;
use super::errands::{errand_rank, site_for};
use super::goal::MoveGoal;
use crate::game::{Activity, Control, Hero, Objective, Pos, Site, SiteEffect, View};

/// A site this near the cart is no detour.
const BESIDE_THE_RAIL: u8 = 4;
/// A player this near the suggested site is taken to be going there.
const ESCORT_RADIUS: u8 = 10;
/// A ping this near a site means the site.
const PINGED_WITHIN: u8 = 3;

fn rally(view: &View) -> Option<Pos> {
    view.mine.rally.map(|(pos, _)| pos)
}

/// Whether this hero is in the party that leaves the cart: two of them, or one where the crew is short of hands.
fn is_in_party(view: &View, me: &Hero) -> bool {
    let alike = view.heroes.iter().filter(|hero| hero.can_help() && hero.control == me.control);
    let needs_two = matches!(view.progress.objective, Objective::Visit { site } if site.row().hands > 1);
    let party = if me.control == Control::Player
        || view.heroes.iter().filter(|hero| hero.can_help()).count() > 3
        || needs_two
    {
        2
    } else {
        1
    };
    alike.filter(|hero| errand_rank(view, hero) < errand_rank(view, me)).count() < party
}

/// Where a player has sent the bots.
pub fn rally_goal(view: &View, me: &Hero) -> Option<MoveGoal> {
    let pos = rally(view).filter(|_| me.control == Control::Bot && is_in_party(view, me))?;
    let site = view.sites.iter().find(|site| !site.is_used && site.pos.is_within(PINGED_WITHIN, pos));
    Some(MoveGoal::new(site.map_or(pos, |site| site.pos), 1, Activity::Fetching))
}

/// The suggested site, for a bot that chooses to go there or escorts a player who does.
pub fn site_goal(view: &View, me: &Hero, habits: BotHabits) -> Option<MoveGoal> {
    let pos = view.progress.waypoint.filter(|_| matches!(view.progress.objective, Objective::Visit { .. }))?;
    let is_detour = !pos.is_within(BESIDE_THE_RAIL, view.cart.pos);
    if !is_in_party(view, me) || habits.skips_detours && is_detour {
        return None;
    }
    let is_on_the_way =
        |hero: &Hero| hero.pos.is_within(ESCORT_RADIUS, pos) && !hero.pos.is_within(BESIDE_THE_RAIL, view.cart.pos);
    let goes = if makes_choices(view, me) {
        let is_besieged = enemies_within(view, view.cart.pos, 7).nth(4).is_some();
        me.health_percent() >= 35 && (!is_besieged || me.pos.is_within(5, pos))
    } else {
        view.heroes.iter().any(|hero| hero.is_chooser() && hero.can_act() && is_on_the_way(hero))
    };
    goes.then_some(MoveGoal::new(pos, 1, Activity::Fetching))
}

/// Whether to work the site in reach. A bot works one for the players only if they pinged it.
pub fn works_site(view: &View, me: &Hero) -> bool {
    let is_mine = |site: &&Site| !site.is_used && site.pos.is_within(PINGED_WITHIN, me.pos);
    let Some(site) = view.sites.iter().find(is_mine) else { return false };
    if site.kind.is_needed() && site_for(view, me) == Some(site.pos) {
        return true;
    }
    let is_pinged = rally(view).is_some_and(|pos| pos.is_within(PINGED_WITHIN, site.pos));
    let is_chosen = makes_choices(view, me) && view.progress.waypoint == Some(site.pos);
    let can_pay =
        me.health_percent() >= 50 || !site.kind.row().gives.iter().any(|gift| matches!(gift, SiteEffect::Blood(_)));
    let is_taken = view.heroes.iter().any(|hero| hero.task.is_some() && hero.pos.is_within(PINGED_WITHIN, site.pos));
    (is_pinged || is_chosen) && can_pay && !is_taken && enemies_within(view, me.pos, 2).nth(1).is_none()
}
