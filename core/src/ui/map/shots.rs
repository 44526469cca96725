//! Projectiles and melee swings, on bare ground only.

use super::tile_painter::TilePainter;
use crate::game::{GameTime, Pos, Shot, ShotKind};
use crate::ui::paint::arrow;
use crate::ui::theme::{ColourRole, Rgb};

/// The glyphs of one tile of a line.
pub fn streak(from: Pos, to: Pos) -> &'static str {
    match arrow(from, to) {
        '↑' | '↓' => "│",
        '↗' | '↙' => "╱",
        '↖' | '↘' => "╲",
        _ => "──",
    }
}

pub fn draw(painter: &mut TilePainter, shot: &Shot, now: GameTime) {
    let (pos, glyphs, role) = match shot.kind {
        ShotKind::Swing => (shot.to, "╲╱", ColourRole::Dim),
        ShotKind::Bolt => (shot.pos_at(now), streak(shot.from, shot.to), ColourRole::Dim),
        ShotKind::Pellet => (shot.pos_at(now), ":·", ColourRole::Dim),
        ShotKind::Spark => (shot.pos_at(now), "•", ColourRole::Dim),
        ShotKind::Spit => (shot.pos_at(now), "•", ColourRole::Foe),
        ShotKind::Flame => (shot.pos_at(now), "^^", ColourRole::Ember),
        ShotKind::Frost => (shot.pos_at(now), "**", ColourRole::Cold),
        ShotKind::Lightning => (shot.pos_at(now), streak(shot.from, shot.to), ColourRole::Violet),
        ShotKind::Shell => (shot.pos_at(now), "o", ColourRole::Gold),
    };
    if painter.has_pixels() { trace(painter, shot, now, role.rgb()) } else { painter.pips(pos, glyphs, role) }
}

/// Each kind has its own shape, in pixels ahead of its place, pixels to its side, and strength.
fn shape(kind: ShotKind) -> &'static [(i8, i8, u32)] {
    match kind {
        ShotKind::Swing => {
            &[(-2, -3, 40), (-1, -2, 70), (0, -1, 100), (0, 0, 100), (0, 1, 100), (-1, 2, 70), (-2, 3, 40)]
        }
        ShotKind::Bolt => &[(-5, 0, 15), (-4, 0, 30), (-3, 0, 50), (-2, 0, 80), (-1, 0, 100), (0, 0, 100)],
        ShotKind::Pellet => &[(-2, -2, 90), (0, 0, 100), (-1, 2, 90), (-3, 0, 40)],
        ShotKind::Spark => &[(-4, 1, 30), (-2, -1, 50), (-1, 0, 80), (0, 0, 100)],
        ShotKind::Spit => &[(-4, 0, 30), (-2, 0, 50), (-1, 0, 100), (-1, 1, 100), (0, 0, 100), (0, 1, 100)],
        ShotKind::Flame => &[
            (-6, 0, 30),
            (-5, 1, 40),
            (-4, -1, 60),
            (-3, 0, 80),
            (-2, 1, 90),
            (-1, -1, 100),
            (-1, 0, 100),
            (0, 0, 100),
        ],
        ShotKind::Frost => &[(-3, 0, 50), (-1, -2, 80), (-1, 2, 80), (-1, 0, 100), (1, 0, 100)],
        ShotKind::Lightning => {
            &[(-6, 0, 60), (-5, 1, 70), (-4, 1, 80), (-3, 0, 90), (-2, -1, 100), (-1, -1, 100), (0, 0, 100)]
        }
        ShotKind::Shell => &[(-5, 0, 25), (-3, 0, 45), (-1, 0, 100), (-1, 1, 100), (0, 0, 100), (0, 1, 100)],
    }
}

fn trace(painter: &mut TilePainter, shot: &Shot, now: GameTime, colour: Rgb) {
    let pixels = |from: i16, to: i16| 4.0 * (f32::from(to) - f32::from(from));
    let (dx, dy) = (pixels(shot.from.x, shot.to.x), pixels(shot.from.y, shot.to.y));
    let length = dx.hypot(dy).max(1.0);
    let flown = (shot.fired.until(now) as f32 / shot.fired.until(shot.lands).max(1) as f32).min(1.0);
    let reach = length * if shot.kind == ShotKind::Swing { 1.0 } else { flown };
    for &(ahead, aside, strength) in shape(shot.kind) {
        let (ahead, aside) = ((reach + f32::from(ahead)) / length, f32::from(aside) / length);
        let (x, y) = (2.0 + dx * ahead - dy * aside, 1.0 + dy * ahead + dx * aside);
        painter.spark(shot.from, (x.round() as i32, y.round() as i32), colour, strength);
    }
}
