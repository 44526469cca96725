//! The small marks round an enemy: one status, a shield, an elite's health, the target and the greatest threat.

use super::sprites::{self, Pip, Sprite};
use super::tile_painter::{CellContent, TilePainter};
use crate::game::{Dir, Enemy, EnemyRank, EnemyStatus};
use crate::ui::paint::share;
use crate::ui::theme::{ColourRole, DARKNESS};

/// Only the first that an enemy has is shown. Those that ask something of the player come first.
const STATUSES: [EnemyStatus; 5] =
    [EnemyStatus::Laden, EnemyStatus::Dazed, EnemyStatus::Marked, EnemyStatus::Chilled, EnemyStatus::Burning];

pub fn sprite_of(enemy: &Enemy) -> Sprite {
    match enemy.statuses.has(EnemyStatus::Burrowed) {
        true if enemy.kind.is_boss() => sprites::GREAT_MOUND,
        true => sprites::MOUND,
        false => sprites::enemy(enemy.kind),
    }
}

#[derive(Clone, Copy)]
pub struct EnemyMarks {
    pub is_target: bool,
    pub is_threat: bool,
}

impl EnemyMarks {
    /// Drawn once every creature is, on the ground that they leave bare.
    pub fn draw(self, painter: &mut TilePainter, enemy: &Enemy) {
        let (sprite, (columns, rows)) = (sprite_of(enemy), painter.viewport.zoom.tile_size());
        // How far the sprite reaches beyond its tile, and the row over its head.
        let (overhang, above) = match sprite.body {
            Some(_) if !painter.is_near() => (3, -2),
            None if !painter.has_pixels() => (0, -1),
            _ => (sprite.picture.width() / 2 - 2, (2 - sprite.picture.height()).div_euclid(2)),
        };
        let middle = painter.middle().0;
        let has_bar = enemy.kind.rank() == EnemyRank::Elite && painter.has_pixels();
        if has_bar {
            health_bar(painter, enemy, above);
        }
        let over = above - i32::from(has_bar);
        if self.is_threat && !enemy.kind.is_boss() && !painter.badge(enemy.pos, (middle, over), sprites::THREAT) {
            painter.badge(enemy.pos, (middle, rows.into()), Pip('▲', sprites::THREAT.1));
        }
        if let Some(pip) = STATUSES.into_iter().find(|&status| enemy.statuses.has(status)).and_then(sprites::status) {
            painter.pip(enemy.pos, (middle + 1, over), pip);
            painter.take(enemy.pos, (middle + 1, over), CellContent::Mark);
        }
        if let Some(facing) = enemy.facing {
            shield(painter, enemy, facing, (columns.into(), rows.into()), overhang, above);
        }
        if self.is_target {
            let gap = overhang + i32::from(enemy.facing.is_some_and(|dir| dir.offset().0 != 0));
            painter.flank_if_bare(enemy.pos, gap, ['[', ']'], ColourRole::Dim);
        }
    }
}

fn health_bar(painter: &mut TilePainter, enemy: &Enemy, row: i32) {
    let left = i32::from(share(enemy.health_percent, 100_u8, 8));
    for x in 0..8 {
        painter.spark(enemy.pos, (x - 2, 2 * row), if x < left { ColourRole::Foe.rgb() } else { DARKNESS }, 100);
        painter.take(enemy.pos, (x - 2, row), CellContent::Mark);
    }
}

/// A plate on each side that it faces: two, for a diagonal.
fn shield(
    painter: &mut TilePainter,
    enemy: &Enemy,
    facing: Dir,
    (columns, rows): (i32, i32),
    overhang: i32,
    above: i32,
) {
    let (dx, dy) = facing.offset();
    let side = match dx {
        0 => None,
        ..0 => Some((-1 - overhang, '▕')),
        1.. => Some((columns + overhang, '▏')),
    };
    let face = match dy {
        0 => None,
        ..0 => Some((above, '▁')),
        1.. => Some((rows, '▔')),
    };
    let side = side.into_iter().flat_map(|(column, glyph)| (above + 1..rows).map(move |row| ((column, row), glyph)));
    let face = face
        .into_iter()
        .flat_map(|(row, glyph)| (-overhang..columns + overhang).map(move |column| ((column, row), glyph)));
    for (offset, glyph) in side.chain(face) {
        painter.pip(enemy.pos, offset, Pip(glyph, ColourRole::Dim));
        painter.take(enemy.pos, offset, CellContent::Thing);
    }
}
