//! What the one interact key does where a hero stands.

use super::{FixtureKind, Hero, Interaction, Objective, SeatId, View};

/// How far a hero reaches, and how near counts as beside the cart.
pub const REACH: u8 = 2;
/// A repair burns coal, so it is not offered below this: the rest is kept for light.
pub(super) const REPAIR_NEEDS_COAL_PERCENT: u8 = 10;

/// What the interact key would do for this seat: the most urgent of the things within reach.
pub fn interaction(view: &View, seat: SeatId) -> Option<Interaction> {
    let me = view.hero(seat).filter(|_| view.progress.phase.is_under_way())?;
    if !me.can_act() {
        return (me.is_down() && me.self_revives > 0).then_some(Interaction::SelfRevive);
    }
    let near = |pos| me.pos.is_within(REACH, pos);
    let mut teammates =
        view.heroes.iter().filter(|teammate| teammate.seat != seat && teammate.is_on_map() && near(teammate.pos));
    if let Some(teammate) = teammates
        .clone()
        .filter(|teammate| teammate.is_down())
        .min_by_key(|teammate| teammate.pos.distance_squared(me.pos))
    {
        return Some(Interaction::Revive { seat: teammate.seat });
    }
    if let Some(teammate) =
        teammates.find(|teammate| teammate.has_key && (view.cart.stalled || !teammate.control.is_present()))
    {
        return Some(Interaction::TakeKey { from: teammate.seat });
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
    // Anyone may act for a leader who is away or fallen.
    let leads = view.leader().is_none_or(|leader| leader.seat == me.seat || !leader.can_help());
    match view.progress.objective {
        Objective::ChooseTrack => Some(Interaction::SwitchTrack),
        Objective::StartExtraction if leads || cart.stalled => Some(Interaction::StartExtraction),
        _ if !cart.stash.is_empty() && me.has_free_slot() => Some(Interaction::TakeStash),
        _ if cart.damage() > 0 && cart.coal_percent >= REPAIR_NEEDS_COAL_PERCENT => Some(Interaction::Repair),
        _ => None,
    }
}
