//! Whether a bot goes to a teammate who is down or pinned.

use serde::{Deserialize, Serialize};

use super::{Goal, enemies_within};
use crate::game::{Activity, Hero, Life, MAX_SEATS, View, seconds};

/// No bot goes farther than this from the cart to help.
const RESCUE_RADIUS: u8 = 20;
/// Anyone this near to the cart is always helped.
const WITH_THE_CREW: u8 = 9;
/// With this long left to bleed, a teammate is fetched even in the thick of a wave.
const LAST_CALL: u32 = seconds(12);
/// It leaves a stray who has more enemies than this standing over them.
const HOPELESS: usize = 5;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Rescuer {
    /// How often each seat had been downed when it last stood by the cart.
    downs_at_cart: [u16; MAX_SEATS as usize],
}

impl Rescuer {
    /// The nearest two go. A stray who falls again without having come back is left for the next checkpoint.
    pub(super) fn goal(&mut self, view: &View, me: &Hero) -> Option<Goal> {
        let is_by_cart = |hero: &Hero| hero.pos.is_within(WITH_THE_CREW, view.cart.pos);
        for hero in view.heroes.iter().filter(|hero| hero.can_act() && is_by_cart(hero)) {
            self.downs_at_cart[hero.seat.index()] = hero.tally.downs;
        }
        let is_besieged = enemies_within(view, view.cart.pos, WITH_THE_CREW).nth(3).is_some();
        let is_worth_it = |mate: &Hero| {
            let is_first_fall = mate.tally.downs.saturating_sub(self.downs_at_cart[mate.seat.index()]) <= 1;
            // Running through a wave only makes two to revive, so the downed wait while they can.
            let can_wait = matches!(mate.life, Life::Down { dies_at } if view.progress.now.until(dies_at) > LAST_CALL);
            is_by_cart(mate)
                || is_first_fall
                    && !(can_wait && is_besieged)
                    && enemies_within(view, mate.pos, 5).count() <= HOPELESS
                    && (mate.pos.is_within(RESCUE_RADIUS, view.cart.pos) || mate.pos.is_within(WITH_THE_CREW, me.pos))
        };
        let in_trouble = |mate: &&Hero| (mate.is_down() || mate.is_pinned()) && is_worth_it(mate);
        let mate = view.heroes.iter().filter(in_trouble).min_by_key(|mate| mate.pos.distance_squared(me.pos))?;
        let gap = |hero: &Hero| (hero.pos.distance_squared(mate.pos), hero.seat);
        // A player may not come, so they do not count as the help that is already on its way.
        let is_nearer = |hero: &&Hero| hero.can_act() && hero.control == me.control && gap(hero) < gap(me);
        (view.heroes.iter().filter(is_nearer).count() < 2).then_some(Goal::new(mate.pos, 1, Activity::Reviving))
    }
}
