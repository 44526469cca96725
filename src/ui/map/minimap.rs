//! The whole map in small: the rail, the ground seen so far, the crew and the goal.

use ratatui::layout::Rect;
use ratatui::style::{Modifier, Style};

use super::actors::{focus, is_on_map};
use super::light::{Lighting, Visibility};
use super::sprites;
use crate::client::SeatView;
use crate::game::{Pos, Terrain, Tile};
use crate::ui::paint::{Canvas, centred};
use crate::ui::theme::{ColourRole, DARKNESS, Rgb};

/// What half a cell shows. The greatest among its tiles wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum MinimapPixel {
    Rock,
    Unseen,
    Seen,
    Lit,
    Rail,
}

impl MinimapPixel {
    fn rgb(self) -> Rgb {
        match self {
            Self::Rock => DARKNESS,
            Self::Unseen => Rgb::hex(0x15161f),
            Self::Seen => Rgb::hex(0x2b3550),
            Self::Lit => Rgb::hex(0x9a5a22),
            Self::Rail => Rgb::hex(0x6f6c72),
        }
    }
}

/// Tiles to half a cell, so that the map fits.
fn scale(terrain: &Terrain, columns: u16, rows: u16) -> u16 {
    terrain.width().div_ceil(columns.max(1)).max(terrain.height().div_ceil(rows.max(1).saturating_mul(2))).max(1)
}

/// The rows that the minimap takes within these bounds.
pub fn rows_for(terrain: &Terrain, columns: u16, most_rows: u16) -> u16 {
    terrain.height().div_ceil(scale(terrain, columns, most_rows)).div_ceil(2)
}

pub fn draw(canvas: &mut Canvas, area: Rect, seated: &SeatView, lighting: &Lighting) {
    let (terrain, view, theme) = (&*seated.terrain, &seated.scene.view, canvas.theme);
    let scale = scale(terrain, area.width, area.height);
    canvas.clear(area);
    let minimap = centred(area, terrain.width().div_ceil(scale), rows_for(terrain, area.width, area.height));
    let pixel = |x: u16, y: u16| {
        let span = |at: u16| {
            (0..scale).filter_map(move |step| i16::try_from(u32::from(at) * u32::from(scale) + u32::from(step)).ok())
        };
        let tiles = span(y).flat_map(|y| span(x).map(move |x| Pos::new(x, y)));
        let pixels = tiles.map(|pos| match terrain.tile(pos) {
            Tile::Wall => MinimapPixel::Rock,
            Tile::Rail => MinimapPixel::Rail,
            _ => match lighting.at(pos) {
                Visibility::Never => MinimapPixel::Unseen,
                Visibility::Before => MinimapPixel::Seen,
                Visibility::Now(_) => MinimapPixel::Lit,
            },
        });
        pixels.max().unwrap_or(MinimapPixel::Rock)
    };
    for cell in area.positions() {
        let (x, y) = (cell.x.wrapping_sub(minimap.x), cell.y.wrapping_sub(minimap.y));
        let (upper, lower) = if minimap.contains(cell) {
            (pixel(x, 2 * y), pixel(x, 2 * y + 1))
        } else {
            (MinimapPixel::Rock, MinimapPixel::Rock)
        };
        let (glyph, style) = match upper.max(lower) {
            _ if theme.has_pixels() => {
                let style = Style::new().fg(theme.colour(upper.rgb())).bg(theme.colour(lower.rgb()));
                (if upper == lower { ' ' } else { '▀' }, style)
            }
            MinimapPixel::Rock | MinimapPixel::Unseen => continue,
            MinimapPixel::Seen => ('░', theme.style(ColourRole::Faint)),
            MinimapPixel::Lit => ('░', theme.style(ColourRole::Ember)),
            MinimapPixel::Rail => ('═', theme.style(ColourRole::Dim)),
        };
        canvas.put(cell.x, cell.y, glyph, style);
    }
    let mut mark = |pos: Pos, glyph: char, style: Style| {
        let (Ok(x), Ok(y)) = (u16::try_from(pos.x), u16::try_from(pos.y)) else { return };
        if x / scale < minimap.width && y / scale / 2 < minimap.height {
            canvas.put(minimap.x + x / scale, minimap.y + y / scale / 2, glyph, style);
        }
    };
    let bold = |role| theme.style(role).bg(theme.background()).add_modifier(Modifier::BOLD);
    for hero in view.heroes.iter().filter(|hero| is_on_map(hero)) {
        mark(hero.pos, sprites::hero(hero.seat, false).glyphs[1], bold(ColourRole::Seat(hero.seat)));
    }
    if let Some(goal) = view.progress.waypoint {
        mark(goal, '◆', bold(ColourRole::Gold));
    }
    mark(view.cart.pos, '■', bold(ColourRole::Ember));
    mark(focus(seated), '@', theme.chip(ColourRole::Seat(seated.seat)));
}
