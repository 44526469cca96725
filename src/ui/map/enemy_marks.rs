//! What an enemy's looks say of its state: statuses, a shield, its health and whether it is the target.

use super::sprites::{self, Pip, Sprite};
use super::tile_painter::{CellContent, TilePainter};
use crate::game::{Dir, Enemy, EnemyStatus, Guard, View};
use crate::protocol::Moment;
use crate::ui::paint::{animation_frame, share};
use crate::ui::theme::{ColourRole, DARKNESS, Rgb};

/// Its kind's sprite, in the colour of fire or frost while it has either, unless it is a boss. One that cannot be hit is dim.
pub fn sprite_of(view: &View, enemy: &Enemy, now: Moment) -> Sprite {
    let (sprite, has) = (sprites::enemy(enemy.kind), |status| enemy.statuses.has(status));
    let role = match (has(EnemyStatus::Burning), has(EnemyStatus::Chilled)) {
        _ if has(EnemyStatus::Burrowed) && enemy.kind.is_boss() => return sprites::GREAT_MOUND,
        _ if has(EnemyStatus::Burrowed) => return sprites::MOUND,
        _ if enemy.kind.row().guard == Guard::Shade && view.is_dark(enemy.pos) => ColourRole::Faint,
        _ if enemy.kind.is_boss() => sprite.role,
        (true, true) if animation_frame(now, 400) % 2 == 0 => ColourRole::Cold,
        (true, _) => ColourRole::Ember,
        (false, true) => ColourRole::Cold,
        (false, false) => sprite.role,
    };
    Sprite { role, ..sprite }
}

/// Drawn once every creature is, on the ground that they leave bare.
pub fn draw(painter: &mut TilePainter, enemy: &Enemy, sprite: Sprite, is_target: bool) {
    let (columns, rows) = painter.viewport.zoom.tile_size();
    // How far the sprite reaches beyond its tile, and the row over its head.
    let (overhang, above) = match sprite.body {
        Some(_) if !painter.is_near() => (3, -2),
        None if !painter.has_pixels() => (0, -1),
        _ => (sprite.picture.width() / 2 - 2, (2 - sprite.picture.height()).div_euclid(2)),
    };
    if let Some(facing) = enemy.facing {
        shield(painter, enemy, facing, (columns.into(), rows.into()), overhang, above);
    }
    if is_target {
        let gap = overhang + i32::from(enemy.facing.is_some_and(|dir| dir.offset().0 != 0));
        painter.flank_if_bare(enemy.pos, gap, ['[', ']'], ColourRole::Text);
    }
    let mut column = painter.middle().0;
    if !enemy.kind.is_common() && enemy.health_percent < 100 && enemy.facing.is_none_or(|dir| dir.offset().1 >= 0) {
        column = health_bar(painter, enemy, above);
    }
    for (column, pip) in (column..).zip(enemy.statuses.iter().filter_map(sprites::status)) {
        painter.pip(enemy.pos, (column, above), pip);
        painter.take(enemy.pos, (column, above), CellContent::Mark);
    }
}

/// Returns the column after it.
fn health_bar(painter: &mut TilePainter, enemy: &Enemy, row: i32) -> i32 {
    if painter.has_pixels() {
        let left = i32::from(share(enemy.health_percent, 100_u8, 8));
        for x in 0..8 {
            let colour = if x < left { ColourRole::Danger.rgb() } else { DARKNESS };
            painter.spark(enemy.pos, (x - 2, 2 * row), colour, 100);
            painter.take(enemy.pos, (x - 2, row), CellContent::Mark);
        }
        return 6;
    }
    let first = painter.middle().0 - 1;
    for column in 0..share(enemy.health_percent, 100_u8, 4) {
        painter.pip(enemy.pos, (first + i32::from(column), row), Pip('▂', ColourRole::Danger));
        painter.take(enemy.pos, (first + i32::from(column), row), CellContent::Mark);
    }
    first + 4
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
        ..0 => Some((-1 - overhang, '▐')),
        1.. => Some((columns + overhang, '▌')),
    };
    let face = match dy {
        0 => None,
        ..0 => Some((above, '▄')),
        1.. => Some((rows, '▀')),
    };
    let side = side.into_iter().flat_map(|(column, glyph)| (above + 1..rows).map(move |row| ((column, row), glyph)));
    let face = face
        .into_iter()
        .flat_map(|(row, glyph)| (-overhang..columns + overhang).map(move |column| ((column, row), glyph)));
    for (offset, glyph) in side.chain(face) {
        painter.pip(enemy.pos, offset, Pip(glyph, ColourRole::Text));
        painter.take(enemy.pos, offset, CellContent::Thing);
    }
}

/// The colour behind an enemy: a mark's, or its trait's.
pub fn halo(enemy: &Enemy) -> Option<Rgb> {
    let marked = enemy.statuses.has(EnemyStatus::Marked).then_some(ColourRole::Gold);
    marked.or(enemy.elite_trait.map(sprites::trait_colour)).map(ColourRole::rgb)
}
