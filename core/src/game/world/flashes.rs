//! Showing rules at work, within a budget that keeps frames small.

use super::World;
use crate::game::{Control, EntityId, FLASH_TICKS, Flash, FlashLook, Pos, SeatId};

/// With this many flashes showing, only a player's are added, and with twice as many none.
const CROWDED: usize = 3;

impl World {
    /// A flash of no relic or fitting, over a disc.
    pub(super) fn flash(&mut self, look: FlashLook, pos: Pos, radius: u8, seat: Option<SeatId>) {
        self.show_flash(Flash { seat, ..self.new_flash(look, pos, radius) });
    }

    /// The flash gets its id when it is shown.
    pub(super) fn new_flash(&self, look: FlashLook, pos: Pos, radius: u8) -> Flash {
        let (id, began) = (EntityId(0), self.now());
        Flash { id, look, began, pos, radius, reaches: Vec::new(), seat: None, relic: None, fitting: None }
    }

    pub(super) fn show_flash(&mut self, flash: Flash) {
        let is_bots = flash.seat.and_then(|seat| self.hero(seat)).is_some_and(|hero| hero.control != Control::Player);
        let is_routine = flash.relic.is_some_and(|relic| relic.parts().is_none())
            || flash.fitting.is_some()
            || flash.look == FlashLook::Block;
        let room = if is_routine && (is_bots || flash.seat.is_none()) { CROWDED } else { 2 * CROWDED };
        let cause = |flash: &Flash| (flash.look, flash.seat, flash.relic, flash.fitting);
        let shown = &self.view.flashes;
        if shown.len() < room && shown.iter().all(|other| cause(other) != cause(&flash)) {
            let id = self.new_id();
            self.view.flashes.push(Flash { id, ..flash });
        }
    }

    pub(super) fn fade_flashes(&mut self) {
        let now = self.now();
        self.view.flashes.retain(|flash| flash.began.until(now) < FLASH_TICKS);
    }
}
