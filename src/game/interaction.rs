//! What the one interact key does where a hero stands.

use super::{FixtureKind, Hero, Interaction, Objective, SeatId, View};

/// How far a hero reaches, and how near counts as beside the cart.
pub const REACH: u8 = 2;
/// A repair burns coal, and the last of the fire is kept for light.
pub(super) const REPAIR_NEEDS_COAL_PERCENT: u8 = 10;

/// The most urgent thing within reach.
pub fn interaction(view: &View, seat: SeatId) -> Option<Interaction> {
    let me = view.hero(seat).filter(|_| view.progress.phase.is_under_way())?;
    if !me.can_act() {
        return (me.is_down() && me.self_revives > 0).then_some(Interaction::SelfRevive);
    }
    let near = |pos| me.pos.is_within(REACH, pos);
    let mut mates = view.heroes.iter().filter(|mate| mate.seat != seat && mate.is_on_map() && near(mate.pos));
    if let Some(mate) = mates.clone().filter(|mate| mate.is_down()).min_by_key(|mate| mate.pos.distance_squared(me.pos))
    {
        return Some(Interaction::Revive { seat: mate.seat });
    }
    if let Some(mate) = mates.find(|mate| mate.has_key && (view.cart.stalled || !mate.control.is_present())) {
        return Some(Interaction::TakeKey { from: mate.seat });
    }
    let at_fixture = view.fixtures.iter().filter(|fixture| near(fixture.pos)).find_map(|fixture| match fixture.kind {
        FixtureKind::Lever { pulled: false } => Some(Interaction::PullLever),
        FixtureKind::Rubble => Some(Interaction::ClearRubble),
        _ => None,
    });
    at_fixture.or_else(|| near(view.cart.pos).then(|| at_cart(view, me)).flatten())
}

fn at_cart(view: &View, me: &Hero) -> Option<Interaction> {
    let cart = &view.cart;
    // A leader who is away, fallen or idle must not hold the crew up.
    let leads = view.leader().is_none_or(|leader| leader.seat == me.seat || !leader.can_help());
    match view.progress.objective {
        Objective::ChooseTrack => Some(Interaction::SwitchTrack),
        Objective::StartExtraction if leads || cart.stalled => Some(Interaction::StartExtraction),
        _ if !cart.stash.is_empty() && me.has_free_slot() => Some(Interaction::TakeStash),
        _ if cart.damage() > 0 && cart.coal_percent >= REPAIR_NEEDS_COAL_PERCENT => Some(Interaction::Repair),
        _ => None,
    }
}
