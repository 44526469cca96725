//! The rules that only the Descent has. In the campaign every function here does nothing, or returns "as usual".

mod camp;
mod dodge;
mod effects;
mod flashes;
mod galleries;
mod patches;
mod picks;
mod rules;
mod scaling;
mod sites;
mod throttle;
mod waves;
mod wisp;

pub use self::galleries::{GALLERIES, first_gallery, gallery_map};
use super::World;
use crate::game::{MineState, PerilRule, Pos, SeatId, Twist, TwistRow, seconds};

/// How long the bots stay where a player has sent them.
const RALLY_LASTS: u32 = seconds(12);

impl World {
    /// Sends the bots to a tile, and has them work the site there. A ping at the cart calls them back.
    pub fn ping(&mut self, pos: Pos) {
        let is_away = self.walk_grid().is_open(pos) && !pos.is_within(2, self.view.cart.pos);
        let rally = is_away.then_some((pos, self.now() + RALLY_LASTS));
        if let Some(mine) = self.mine_mut() {
            mine.rally = rally;
        }
    }

    /// Says whether a seat's client is too old to show the Descent's choices. If so, the world picks its relics, and
    /// bots do not leave the crew's choices to it.
    pub fn set_assisted(&mut self, seat: SeatId, is_assisted: bool) {
        if let Some(hero_index) = self.find_hero(seat).filter(|_| self.view.descent.is_some()) {
            self.view.heroes[hero_index].build.is_assisted = is_assisted;
        }
    }

    pub(super) fn update_descent(&mut self) {
        let now = self.now();
        let Some(mine) = self.mine_mut() else { return };
        mine.rally.take_if(|&mut (_, until)| until <= now);
        self.update_wake();
        self.update_wisps();
        if self.every(10) {
            self.update_sites();
            self.update_patches();
            self.update_traits();
            self.warm_crew();
            self.fire_timers();
        }
        self.update_noise();
        self.answer_firings();
        self.fade_flashes();
        self.update_guardian();
    }

    pub(super) fn end_descent_fight(&mut self) {
        self.descent.firings.clear();
        self.reset_throttle();
        if let Some(descent) = &mut self.view.descent {
            (descent.mine.guardian, descent.mine.rally, descent.mine.camp) = (None, None, None);
            descent.flashes.clear();
            descent.patches.retain(|patch| patch.until.is_none());
        }
    }

    /// A Descent on a map with no threat teaches, and cannot be lost.
    pub(super) fn is_training(&self) -> bool {
        self.view.descent.is_some() && self.map().layout().threat == 0
    }

    pub(super) fn twist(&self) -> &'static TwistRow {
        self.view.mine().map_or(Twist::Quiet, |mine| mine.gallery.twist).row()
    }

    pub(super) fn has_peril(&self, rule: PerilRule) -> bool {
        self.view.mine().is_some_and(|mine| mine.peril.has(rule))
    }

    fn mine_mut(&mut self) -> Option<&mut MineState> {
        self.view.descent.as_mut().map(|descent| &mut descent.mine)
    }
}
