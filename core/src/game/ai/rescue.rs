//! Whether a bot goes to a teammate who is down or pinned.

use serde::{Deserialize, Serialize};

use super::danger::enemies_within;
use super::goal::MoveGoal;
use crate::game::{Activity, Control, Hero, Life, MAX_SEATS, View, seconds};

/// No bot goes farther than this from the cart to help.
const RESCUE_RADIUS: u8 = 20;
/// Anyone this near to the cart is always helped.
const NEAR_CART: u8 = 9;
/// A downed teammate with this little time left is helped even during a wave.
const URGENT_WITHIN: u32 = seconds(12);
/// A teammate far from the cart is not revived if more enemies than this are near them.
const MAX_ENEMIES_AT_RESCUE: usize = 5;
/// A player who is near has until this much time is left to make a revive.
const PLAYERS_UNTIL: u32 = seconds(25);

/// Whether a revive is this hero's to make. A bot gives a player the first chance, and does not keep reviving one.
pub fn revives(view: &View, me: &Hero, fallen: &Hero) -> bool {
    let is_fresh = matches!(fallen.life, Life::Down { dies_at } if view.progress.now.until(dies_at) > PLAYERS_UNTIL);
    let is_near = |hero: &Hero| hero.is_chooser() && hero.can_act() && hero.pos.is_within(6, fallen.pos);
    me.control != Control::Bot || !(fallen.build.is_left_down || is_fresh && view.heroes.iter().any(is_near))
}

/// Decides which downed or pinned teammate a bot goes to, if any.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct RescuePlanner {
    /// How often each seat had been downed when it last stood by the cart.
    downs_at_cart: [u16; MAX_SEATS as usize],
}

impl RescuePlanner {
    /// The two nearest bots go. A hero who falls twice without returning to the cart is left until the next checkpoint.
    pub(super) fn goal(&mut self, view: &View, me: &Hero) -> Option<MoveGoal> {
        let is_by_cart = |hero: &Hero| hero.pos.is_within(NEAR_CART, view.cart.pos);
        for hero in view.heroes.iter().filter(|hero| hero.can_act() && is_by_cart(hero)) {
            self.downs_at_cart[hero.seat.index()] = hero.tally.downs;
        }
        let is_besieged = enemies_within(view, view.cart.pos, NEAR_CART).nth(3).is_some();
        let is_worth_it = |teammate: &Hero| {
            let is_first_fall = teammate.tally.downs.saturating_sub(self.downs_at_cart[teammate.seat.index()]) <= 1;
            // A rescuer who runs through a wave is likely to fall too, so the downed wait while they can.
            let can_wait =
                matches!(teammate.life, Life::Down { dies_at } if view.progress.now.until(dies_at) > URGENT_WITHIN);
            let is_safe =
                !(can_wait && is_besieged) && enemies_within(view, teammate.pos, 5).count() <= MAX_ENEMIES_AT_RESCUE;
            let is_in_reach =
                teammate.pos.is_within(RESCUE_RADIUS, view.cart.pos) || teammate.pos.is_within(NEAR_CART, me.pos);
            // One hit frees the pinned, so that is always worth the risk.
            is_by_cart(teammate) || is_in_reach && (teammate.is_pinned() || is_first_fall && is_safe)
        };
        let in_trouble = |teammate: &&Hero| {
            (teammate.is_down() && revives(view, me, teammate) || teammate.is_pinned()) && is_worth_it(teammate)
        };
        let teammate =
            view.heroes.iter().filter(in_trouble).min_by_key(|teammate| teammate.pos.distance_squared(me.pos))?;
        let gap = |hero: &Hero| (hero.pos.distance_squared(teammate.pos), hero.seat);
        // A player may not come, so they do not count as the help that is already on its way.
        let is_nearer = |hero: &&Hero| hero.can_act() && hero.control == me.control && gap(hero) < gap(me);
        (view.heroes.iter().filter(is_nearer).count() < 2).then_some(MoveGoal::new(teammate.pos, 1, Activity::Reviving))
    }
}
