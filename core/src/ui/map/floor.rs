//! What lies on the floor and what stands still: patches, telegraphs, fixtures, sites and loot.

use super::light::{Lighting, Visibility};
use super::pictures::SpritePose;
use super::sprites::{self, Pip, Sprite};
use super::tile_painter::{CellContent, TilePainter};
use crate::client::SeatView;
use crate::game::{DODGE_TICKS, Dir, FixtureKind, PATCH_RADIUS, Patch, PatchKind, Pos, Site, Telegraph};
use crate::protocol::Moment;
use crate::ui::paint::{animation_frame, noise};
use crate::ui::theme::{ColourRole, Rgb};

pub struct FloorPainter<'a> {
    pub seated: &'a SeatView,
    pub lighting: &'a Lighting,
    pub now: Moment,
}

impl FloorPainter<'_> {
    pub fn draw_patches(&self, painter: &mut TilePainter) {
        for patch in &self.seated.scene.view.patches {
            for pos in painter.viewport.disc(patch.pos, PATCH_RADIUS) {
                if self.seated.terrain.tile(pos).is_walkable() && self.lighting.at(pos) != Visibility::Never {
                    self.patch_tile(painter, patch, pos);
                }
            }
        }
    }

    fn patch_tile(&self, painter: &mut TilePainter, patch: &Patch, pos: Pos) {
        let (Sprite { glyphs, role, .. }, is_lit) = (sprites::patch(patch.kind), self.lighting.is_lit(pos));
        let (tint, percent) = match patch.kind {
            PatchKind::Oil => (0x140c24, 70),
            PatchKind::Gas => (0x4c7c28, 45),
            PatchKind::Fire => (0xd86410, 22),
            PatchKind::Frost => (0x8c9cac, 22),
        };
        let (tint, percent) = (Rgb::hex(tint), if is_lit { percent } else { percent / 2 });
        let stirs = is_lit && matches!(patch.kind, PatchKind::Gas | PatchKind::Fire);
        let drift = if stirs { animation_frame(self.now, 400) } else { 0 };
        if painter.has_pixels() {
            // A mottled pool with a ragged edge, counted in half pixels from the patch's middle.
            let from_middle = |at: i16, middle: i16, pixel: i32| 8 * i32::from(at - middle) + 2 * pixel - 3;
            for (x, y) in (0..4).flat_map(|x| (0..4).map(move |y| (x, y))) {
                let (dx, dy) = (from_middle(pos.x, patch.pos.x, x), from_middle(pos.y, patch.pos.y, y));
                let grain = noise(dx + i32::from(patch.pos.x), dy / 2 + drift);
                if dx * dx + dy * dy < 130 + (grain % 70) as i32 {
                    painter.dot(pos, (x, y), tint, percent + grain / 70 % 3 * 6);
                }
            }
        } else {
            painter.tint(pos, tint, percent);
        }
        // Where the tint shows the patch's extent, fewer glyphs leave the fight on it easier to read.
        if !painter.has_shades() || !painter.has_pixels() && pos == patch.pos {
            painter.write(pos, 0, &String::from_iter(glyphs), if is_lit { role } else { ColourRole::Faint });
        }
    }

    pub fn draw_things(&self, painter: &mut TilePainter) {
        let view = &self.seated.scene.view;
        for warning in &view.warnings {
            self.telegraph(painter, warning);
        }
        for fixture in &view.fixtures {
            let flickers = fixture.kind == FixtureKind::Fire
                && (animation_frame(self.now, 200) + i32::from(fixture.pos.x)) % 2 == 0;
            if let Some(mut sprite) = sprites::fixture(fixture.kind) {
                sprite.glyphs.rotate_left(flickers.into());
                self.still(painter, fixture.pos, sprite, flickers);
            }
        }
        for site in &view.sites {
            self.site(painter, site);
        }
        for pickup in &view.pickups {
            self.still(painter, pickup.pos, sprites::loot(pickup.loot), false);
        }
    }

    fn still(&self, painter: &mut TilePainter, pos: Pos, sprite: Sprite, faces_west: bool) {
        let is_lit = self.lighting.is_lit(pos);
        let pose = SpritePose { faces_west, is_unlit: !is_lit, ..SpritePose::default() };
        painter.sprite(pos, Sprite { solid: sprite.solid && is_lit, ..sprite }, pose);
    }

    /// One that waits to be worked shines even in the dark, and a glint goes round it.
    fn site(&self, painter: &mut TilePainter, site: &Site) {
        if site.is_used {
            let pose = SpritePose { is_unlit: true, ..SpritePose::default() };
            return painter.sprite(site.pos, sprites::used_site(site.kind), pose);
        }
        let sprite = sprites::site(site.kind);
        painter.sprite(site.pos, sprite, SpritePose::default());
        let turn = animation_frame(self.now, 350) as usize;
        let corner = site.pos.toward([Dir::NW, Dir::SE, Dir::NE, Dir::SW][turn / 2 % 4]);
        painter.pip(corner, painter.middle(), Pip(['+', '·'][turn % 2], sprite.role));
    }

    fn telegraph(&self, painter: &mut TilePainter, warning: &Telegraph) {
        let now = self.seated.scene.view.progress.now;
        let is_imminent = now.until(warning.strikes) <= DODGE_TICKS;
        let is_marked = |&pos: &Pos| warning.area.contains(pos) && self.seated.terrain.tile(pos).is_walkable();
        for pos in painter.viewport.tiles().filter(is_marked) {
            match warning.harm {
                // The crew's own charges are nothing to step off.
                None if painter.has_shades() => painter.glow(pos, ColourRole::Crew.rgb(), 12),
                None => painter.pips(pos, "+", ColourRole::Crew),
                Some(_) => stripe(painter, pos, is_imminent),
            }
        }
    }
}

/// Yellow and black stripes, which nothing else has. The two colours change places once a dodge would be a close call.
fn stripe(painter: &mut TilePainter, pos: Pos, is_imminent: bool) {
    let Sprite { glyphs, role, .. } = sprites::DANGER;
    if painter.has_shades() {
        let (dull, black) = (Rgb::hex(0xd7af00), Rgb::hex(0x1c1c14));
        let (front, back) = if is_imminent { (black, dull) } else { (role.rgb(), black) };
        painter.viewport.cell_offsets().for_each(|offset| painter.paint(pos, offset, glyphs[0], front, back));
    } else {
        painter.fill(pos, &String::from_iter(glyphs), role);
    }
    painter.take_tile(pos, CellContent::Telegraph);
}
