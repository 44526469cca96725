//! What the one interact key does where a hero stands.

use super::{
    Control, EntityId, FixtureKind, Hero, Interaction, Life, MineState, Objective, Pos, Purchase, SeatId, Site, View,
};

/// How far a hero reaches, and how near counts as beside the cart.
pub const REACH: u8 = 2;
/// A repair burns coal, so it is not offered below this: the rest is kept for light.
pub(super) const REPAIR_NEEDS_COAL_PERCENT: u8 = 10;

/// What the interact key would do for this seat: the most urgent of the things within reach.
pub fn interaction(view: &View, seat: SeatId) -> Option<Interaction> {
    interaction_at(view, seat, view.hero(seat)?.pos)
}

/// The same from `pos`, to which a player's steps are about to bring them.
pub fn interaction_at(view: &View, seat: SeatId, pos: Pos) -> Option<Interaction> {
    let me = &Hero { pos, ..view.hero(seat).filter(|_| view.progress.phase.is_under_way())?.clone() };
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
    let at_site = || {
        let site = view.sites.iter().find(|site| !site.is_used && near(site.pos) && view.has_hands_for(site))?;
        Some(Interaction::WorkSite { site: site.kind })
    };
    at_fixture.or_else(at_site).or_else(|| near(view.cart.pos).then(|| at_cart(view, me)).flatten())
}

impl View {
    /// Whether enough of the crew stand by a site to work it. A crew that has too few needs all that it has.
    pub fn has_hands_for(&self, site: &Site) -> bool {
        let helpers = self.heroes.iter().filter(|hero| hero.can_help());
        let wanted = usize::from(site.kind.row().hands).min(helpers.clone().count());
        helpers.filter(|hero| hero.pos.is_within(2 * REACH, site.pos)).count() >= wanted
    }

    /// Whether this hero can work the fire: from beside the cart, or as a wisp.
    pub fn can_throttle(&self, hero: &Hero) -> bool {
        let is_at_cart = hero.can_act() && hero.pos.is_within(2 * REACH, self.cart.pos);
        self.progress.phase.is_under_way() && (is_at_cart || self.is_wisp(hero))
    }

    /// Whether the crew is at camp, the purse holds the price, and the purchase would do something.
    pub fn can_buy(&self, hero: &Hero, purchase: Purchase) -> bool {
        let MineState { purse, camp: Some(camp), .. } = &self.mine else { return false };
        let is_for_sale = match purchase {
            Purchase::Fitting(fitting) => camp.stock.contains(&fitting),
            Purchase::Repair => self.cart.has_broken_segment(),
            Purchase::Reroll => hero.build.offer.is_some(),
        };
        is_for_sale && purchase.price() <= *purse
    }

    /// Whether this is a bot that leaves keys, levers and a job's sites to a player who could see to them.
    pub(super) fn waits_for_players(&self, hero: &Hero) -> bool {
        let has_player = || self.heroes.iter().any(|other| other.is_chooser() && other.can_act());
        hero.control == Control::Bot && !self.cart.stalled && has_player()
    }

    pub(super) fn is_guardian(&self, enemy: EntityId) -> bool {
        self.mine.guardian.is_some_and(|(guardian, _)| guardian == enemy)
    }

    /// Whether this hero is dead, and so rides the cart.
    pub fn is_wisp(&self, hero: &Hero) -> bool {
        hero.is_on_map() && hero.life == Life::Dead
    }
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
