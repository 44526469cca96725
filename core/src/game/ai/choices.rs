//! A bot's choices: relics, the throttle, the shop and the next gallery.

use serde::{Deserialize, Serialize};

use super::danger::enemies_within;
use crate::game::{
    Action, BossWeakness, Control, Fitting, Gallery, GalleryReward, Hero, Objective, PatchKind, Phase, Purchase, Relic,
    SeededRng, SharedState, Throttle, View, is_borer_charging, throttle_prompt,
};

const LAST_COAL_PERCENT: u8 = 10;

/// Ways in which a bot is made to play worse: to measure what a choice is worth, or to spare a player's picks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct BotHabits {
    pub picks_at_random: bool,
    /// It works only the sites that are beside the rail.
    pub skips_detours: bool,
    pub fixed_throttle: Option<Throttle>,
    /// It stands in for a player who may yet return, and takes no relic.
    #[serde(default)]
    pub leaves_picks: bool,
}

/// Whether this bot makes the crew's choices. They are the players' to make while one is there, and a bot that plays
/// through a client counts as a player.
pub fn makes_choices(view: &View, me: &Hero) -> bool {
    // Camp waits for a player who is away, and so do its vote and its purse.
    let is_awaited =
        |hero: &Hero| view.progress.phase == Phase::Camp && !hero.control.is_present() && !hero.is_retired();
    me.control == Control::Player || !view.heroes.iter().any(|hero| hero.is_chooser() || is_awaited(hero))
}

/// The same for choices that one hero should make for all, so that several bots do not undo each other's.
fn makes_shared_choices(view: &View, me: &Hero) -> bool {
    makes_choices(view, me)
        && (me.control != Control::Player || view.leader().is_none_or(|leader| leader.seat == me.seat))
}

/// The choice with the most worth, given what this hero and the crew can already bring about.
fn best_relic(view: &View, me: &Hero, offer: &[Relic; 3]) -> u8 {
    let supply = |state: SharedState| {
        let of = |hero: &Hero| {
            let abilities = hero.class.abilities().into_iter().flat_map(|ability| ability.follow_up().1);
            let by_abilities = abilities.filter(|effect| effect.makes() == Some(state)).count();
            by_abilities + 2 * hero.build.ranked().filter(|(relic, _)| relic.makes().any(|made| made == state)).count()
        };
        let of_crew: usize = view.heroes.iter().map(of).sum();
        if state == SharedState::Dark { 2 + 3 * of(me) } else { of(me) + of_crew }
    };
    let worth = |relic: Relic| {
        let readiness = relic.needs().map(supply).min().map_or(6, |supply| 1 + supply.min(7));
        let fed = me.build.relics.iter().filter(|&&held| relic.feeds(held)).count();
        let pairs =
            relic.fuses_with().is_some_and(|(other, _)| me.build.rank(other) > 0 && me.build.fusion().is_none());
        let fuses = relic.parts().is_some();
        usize::from(relic.row().worth) * readiness + 4 * fed.min(2) + 18 * usize::from(pairs) + 40 * usize::from(fuses)
    };
    (0..3).max_by_key(|&choice| worth(offer[usize::from(choice)])).unwrap_or(0)
}

/// The pick, vote, purchase or change of throttle that is due, if any.
pub fn choice(view: &View, me: &Hero, habits: BotHabits) -> Option<Action> {
    let mine = &view.mine;
    let mut rng = SeededRng::derived(view.progress.now.0.into(), "bot", [me.seat.number(), me.build.owed]);
    if let Some(offer) = me.build.offer.as_ref().filter(|_| !habits.leaves_picks) {
        return Some(Action::PickRelic(if habits.picks_at_random {
            rng.below(3) as u8
        } else {
            best_relic(view, me, offer)
        }));
    }
    if !makes_shared_choices(view, me) {
        return throttle_for_players(view, me).map(Action::SetThrottle);
    }
    let Some(camp) = &mine.camp else {
        let wanted = habits.fixed_throttle.or_else(|| throttle(view));
        return wanted.filter(|&wanted| wanted != mine.throttle && view.can_throttle(me)).map(Action::SetThrottle);
    };
    if camp.votes.iter().all(|&(voter, _)| voter != me.seat) {
        let best = (0..).zip(&camp.galleries).max_by_key(|(_, gallery)| gallery_worth(gallery));
        return best.map(|(choice, _)| Action::VoteGallery(choice));
    }
    let dearest = camp.stock.iter().copied().filter(|&fitting| view.can_buy(me, Purchase::Fitting(fitting)));
    let fitting = dearest.max_by_key(|fitting: &Fitting| fitting.row().price).map(Purchase::Fitting);
    Some(Purchase::Repair).filter(|&repair| view.can_buy(me, repair)).or(fitting).map(Action::Buy)
}

/// What a bot does to a fire that is the players' to set. It answers a boss while no player can. It eases a fire that
/// no present player stoked once the coal is low, and any other before it goes out.
fn throttle_for_players(view: &View, me: &Hero) -> Option<Throttle> {
    let by_player = view.mine.stoker.and_then(|seat| view.hero(seat)).is_some_and(Hero::is_chooser);
    let is_due = |wanted: &Throttle| match wanted {
        Throttle::Steady => !by_player || view.cart.coal_percent < LAST_COAL_PERCENT,
        _ => view.mine.guardian.is_some() && !view.heroes.iter().any(|hero| hero.is_chooser() && hero.can_act()),
    };
    throttle_prompt(view).filter(is_due).filter(|_| view.can_throttle(me))
}

fn gallery_worth(gallery: &Gallery) -> u8 {
    match gallery.reward {
        GalleryReward::Relic => 3,
        GalleryReward::Vigour => 2,
        GalleryReward::Ore => 1,
        GalleryReward::Fitting => 0,
    }
}

/// Stokes while there is coal to spare and the cart can use it, and banks while it stands in peace or passes gas.
/// The bands overlap, so that the setting does not flicker.
fn throttle(view: &View) -> Option<Throttle> {
    let cart = &view.cart;
    let present = view.mine.throttle;
    if let Some(prompted) = throttle_prompt(view).filter(|_| view.mine.guardian.is_some()) {
        return Some(prompted);
    }
    match view.mine.boss_weakness() {
        Some(BossWeakness::BankedFire) => return None,
        Some(_) if is_borer_charging(view) => return None,
        Some(_) => return Some(Throttle::Steady),
        None => {}
    }
    let is_gas_near = view.patches.iter().any(|patch| patch.kind == PatchKind::Gas && patch.pos.is_within(3, cart.pos));
    let is_calm = enemies_within(view, cart.pos, if present == Throttle::Banked { 7 } else { 14 }).next().is_none();
    let is_held_up = !cart.rolling && !matches!(view.progress.objective, Objective::Haul | Objective::Visit { .. });
    // Coal is kept back for the guardian.
    let reserve = if cart.route_metres.saturating_sub(cart.metres) < 30 { 20 } else { 0 };
    let has_spare_coal = cart.coal_percent >= reserve + if present == Throttle::Stoked { 30 } else { 50 };
    Some(if is_gas_near || is_calm && is_held_up {
        Throttle::Banked
    } else if has_spare_coal
        && !is_held_up
        && !view.mine.is_running_away()
        && (present == Throttle::Stoked || cart.rolling)
    {
        Throttle::Stoked
    } else {
        Throttle::Steady
    })
}
