//! Relics, fittings, abilities and enemies seen at work: rings, beams and puffs.
//!
//! They are drawn only on bare ground, so they never hide the fight or a telegraph.

use super::shots::streak;
use super::sprites::{self, Pip};
use super::tile_painter::TilePainter;
use crate::client::SeatView;
use crate::game::{Dir, FLASH_TICKS, Flash, FlashLook, Pos, Terrain, Tile};
use crate::ui::paint::noise;
use crate::ui::theme::Rgb;

/// More at once would bury the fight. These also bound the work that a host can ask for.
const MOST_FLASHES: usize = 4;
const MOST_BEAMS: usize = 12;
const LONGEST_REACH: u8 = 14;

/// A ring reaches its full size in this many ticks, and then fades.
const SPREAD_TICKS: u32 = 4;

pub fn draw(painter: &mut TilePainter, seated: &SeatView) {
    let view = &seated.scene.view;
    // A teammate's relics fire all the time, and ask nothing of this player. A fusion is there to be seen.
    let matters =
        |flash: &&Flash| flash.relic.is_none_or(|relic| relic.parts().is_some()) || flash.seat == Some(seated.seat);
    for flash in view.flashes.iter().rev().filter(matters).take(MOST_FLASHES) {
        let age = flash.began.until(view.progress.now);
        if age >= FLASH_TICKS {
            continue;
        }
        let frame = FlashFrame { flash, age, pip: sprites::flash(flash.look), terrain: &seated.terrain };
        for &end in flash.reaches.iter().take(MOST_BEAMS) {
            frame.beam(painter, end);
        }
        if flash.radius > 0 {
            frame.ring(painter);
        } else if flash.reaches.is_empty() {
            frame.puff(painter, flash.pos);
        }
    }
}

/// One flash at one moment of its life.
struct FlashFrame<'a> {
    flash: &'a Flash,
    age: u32,
    pip: Pip,
    terrain: &'a Terrain,
}

impl FlashFrame<'_> {
    fn colour(&self) -> Rgb {
        self.pip.1.rgb()
    }

    /// `percent` at first, and less as it fades. It falls in three steps, so that few cells change.
    fn fading(&self, percent: u32) -> u32 {
        percent * (3 - 3 * self.age / FLASH_TICKS) / 3
    }

    fn is_late(&self) -> bool {
        self.age >= FLASH_TICKS * 2 / 3
    }

    fn ring(&self, painter: &mut TilePainter) {
        let (centre, full) = (self.flash.pos, u32::from(self.flash.radius.min(LONGEST_REACH)));
        let radius = (full * (self.age + 1)).div_ceil(SPREAD_TICKS).min(full) as u8;
        let is_blast = self.flash.look == FlashLook::Blast;
        if painter.has_pixels() {
            let rim = 4 * i32::from(radius) + 1;
            for (inset, percent) in [(0, 50), (1, 25)].into_iter().take(1 + usize::from(is_blast)) {
                self.circle(painter, (rim - inset) as f32, self.fading(percent));
            }
            return;
        }
        for pos in painter.viewport.disc(centre, radius).filter(|&pos| self.terrain.tile(pos) != Tile::Wall) {
            let is_rim = !centre.is_within(radius - 1, pos);
            // A wide ring is hollow: filling it would repaint most of the screen.
            if is_rim || is_blast && full <= 3 {
                painter.glow(pos, self.colour(), self.fading(18));
            }
            if is_rim
                && !painter.has_shades()
                && (!self.is_late() || noise(pos.x.into(), pos.y.into()).is_multiple_of(3))
            {
                let (column, row) = painter.middle();
                painter.pip(pos, (column + i32::from(pos.x > centre.x), row), self.pip);
            }
        }
    }

    fn circle(&self, painter: &mut TilePainter, pixels: f32, percent: u32) {
        let dots = (pixels * 6.0) as u32;
        for turn in (0..dots).map(|dot| dot as f32 / dots as f32 * std::f32::consts::TAU) {
            let (x, y) = (2.0 + pixels * turn.cos(), 2.0 + pixels * turn.sin());
            painter.spark(self.flash.pos, (x.floor() as i32, y.floor() as i32), self.colour(), percent);
        }
    }

    /// An arc is jagged, and any other beam straight.
    fn beam(&self, painter: &mut TilePainter, end: Pos) {
        let (start, steps) = (self.flash.pos, self.flash.pos.steps_to(end));
        if steps > u16::from(LONGEST_REACH) {
            return;
        }
        if painter.has_pixels() {
            let (dx, dy, dots) = (i32::from(end.x - start.x), i32::from(end.y - start.y), 4 * i32::from(steps));
            for dot in 0..dots {
                let kink = noise(dot / 2, (self.age / 3).wrapping_add(self.flash.id.0).cast_signed()) as i32 % 3 - 1;
                let kink = if self.flash.look == FlashLook::Arc { kink } else { 0 };
                let (x, y) = (2 + 4 * dx * dot / dots, 1 + 4 * dy * dot / dots);
                let pixel = if dx.abs() > dy.abs() { (x, y + kink) } else { (x + kink, y) };
                painter.spark(start, pixel, self.colour(), self.fading(70));
            }
        } else if !self.is_late() {
            for pos in start.ray(end, steps.saturating_sub(1)) {
                painter.glow(pos, self.colour(), self.fading(25));
                painter.pips(pos, streak(start, end), self.pip.1);
            }
        }
        self.puff(painter, end);
    }

    /// Sparks that fly from one tile.
    fn puff(&self, painter: &mut TilePainter, pos: Pos) {
        if painter.has_pixels() {
            let flown = 4 + self.age as i32 / 3;
            for (dx, dy) in Dir::ALL.map(Dir::offset) {
                let reach = if dx != 0 && dy != 0 { flown - 1 } else { flown };
                painter.spark(
                    pos,
                    (2 + i32::from(dx) * reach, 1 + i32::from(dy) * reach),
                    self.colour(),
                    self.fading(55),
                );
            }
            return;
        }
        for side in [Dir::W, Dir::E].map(|dir| pos.toward(dir)).into_iter().filter(|_| !self.is_late()) {
            if painter.has_shades() {
                painter.glow(side, self.colour(), self.fading(22));
            } else {
                painter.pip(side, painter.middle(), self.pip);
            }
        }
    }
}
