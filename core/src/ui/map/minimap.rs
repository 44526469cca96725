//! The map in small: the ground and the rail seen so far, the crew and the goal.

use ratatui::layout::{Position, Rect};
use ratatui::style::{Modifier, Style};

use super::actors::{focus, is_on_map};
use super::light::{Lighting, Visibility};
use super::sprites;
use crate::client::SeatView;
use crate::game::{Pos, Terrain, Tile};
use crate::ui::paint::{Canvas, centred};
use crate::ui::theme::{ColourRole, DARKNESS, Rgb};

/// With more tiles than this to half a cell, passages run together.
const COARSEST_SCALE: u16 = 4;

pub const RALLY_MARK: char = '×';

/// How much of the map to show.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MinimapExtent {
    /// All that has been seen, however small that makes it.
    Whole,
    /// As much round the player as fits at a scale that can be read.
    Nearby,
}

impl MinimapExtent {
    /// Tiles to half a cell.
    fn scale(self, terrain: &Terrain, columns: u16, rows: u16) -> u16 {
        let across = terrain.width().div_ceil(columns.max(1));
        let fitting = across.max(terrain.height().div_ceil(rows.max(1).saturating_mul(2))).max(1);
        if self == Self::Whole { fitting } else { fitting.min(COARSEST_SCALE) }
    }

    /// The rows that the minimap takes within these bounds.
    pub fn rows(self, terrain: &Terrain, columns: u16, most_rows: u16) -> u16 {
        terrain.height().div_ceil(self.scale(terrain, columns, most_rows)).div_ceil(2).min(most_rows)
    }
}

/// What half a cell shows. The greatest among its tiles wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum MinimapPixel {
    /// Rock, or ground that nobody has seen.
    Blank,
    Seen,
    Lit,
    Rail,
}

impl MinimapPixel {
    fn of(tile: Tile, seen: Visibility) -> Self {
        match (tile, seen) {
            (Tile::Wall, _) | (_, Visibility::Never) => Self::Blank,
            (Tile::Rail, _) => Self::Rail,
            (_, Visibility::Before) => Self::Seen,
            (_, Visibility::Now(_)) => Self::Lit,
        }
    }

    fn rgb(self) -> Rgb {
        match self {
            Self::Blank => DARKNESS,
            Self::Seen => Rgb::hex(0x2b3550),
            Self::Lit => Rgb::hex(0x9a5a22),
            Self::Rail => Rgb::hex(0x6f6c72),
        }
    }
}

/// Which tiles fall on which cells.
struct MinimapWindow {
    area: Rect,
    scale: i32,
    /// The cell at the top left, counted from the map's first.
    corner: (i32, i32),
}

impl MinimapWindow {
    fn new(area: Rect, extent: MinimapExtent, terrain: &Terrain, lighting: &Lighting, mut focus: Pos) -> Self {
        let mut scale = extent.scale(terrain, area.width, area.height);
        if let Some((least, most)) =
            (extent == MinimapExtent::Whole && scale > 1).then(|| lighting.seen_bounds()).flatten()
        {
            // Two cells are spare, since the bounds need not start at a cell's edge.
            let fitting = |from: i16, to: i16, halves: u16| (from.abs_diff(to) + 1).div_ceil(halves.max(1));
            let across = fitting(least.x, most.x, area.width.saturating_sub(2));
            scale = scale.min(across.max(fitting(least.y, most.y, area.height.saturating_sub(2).saturating_mul(2))));
            focus = Pos::new(least.x.midpoint(most.x), least.y.midpoint(most.y));
        }
        let (columns, rows) = (terrain.width().div_ceil(scale), terrain.height().div_ceil(scale).div_ceil(2));
        let (area, scale) = (centred(area, columns.min(area.width), rows.min(area.height)), i32::from(scale));
        let first = |focus: i32, shown: u16, whole: u16| {
            (focus - i32::from(shown / 2)).clamp(0, whole.saturating_sub(shown).into())
        };
        let (x, y) = (i32::from(focus.x) / scale, i32::from(focus.y) / scale / 2);
        Self { area, scale, corner: (first(x, area.width, columns), first(y, area.height, rows)) }
    }

    /// What a cell's upper half, 0, or its lower half, 1, shows.
    fn pixel(&self, cell: Position, half: i32, terrain: &Terrain, lighting: &Lighting) -> MinimapPixel {
        let span = |at: i32| (at * self.scale..(at + 1) * self.scale).map_while(|tile| i16::try_from(tile).ok());
        let across = span(self.corner.0 + i32::from(cell.x - self.area.x));
        let mut pixel = MinimapPixel::Blank;
        for y in span(2 * (self.corner.1 + i32::from(cell.y - self.area.y)) + half) {
            // Most tiles are rock, whose light need not be looked up.
            for pos in across.clone().map(|x| Pos::new(x, y)).filter(|&pos| terrain.tile(pos) != Tile::Wall) {
                pixel = pixel.max(MinimapPixel::of(terrain.tile(pos), lighting.at(pos)));
            }
        }
        pixel
    }

    /// A tile's column and row, counted from the window's top left.
    fn offset(&self, pos: Pos) -> (i32, i32) {
        (i32::from(pos.x) / self.scale - self.corner.0, i32::from(pos.y) / self.scale / 2 - self.corner.1)
    }

    fn holds(&self, pos: Pos) -> bool {
        let (x, y) = self.offset(pos);
        (0..self.area.width.into()).contains(&x) && (0..self.area.height.into()).contains(&y)
    }

    /// A mark that lies beyond the window is put on its edge.
    fn mark(&self, canvas: &mut Canvas, pos: Pos, glyph: char, style: Style) {
        let within = |at: i32, size: u16| at.min(i32::from(size) - 1).max(0) as u16;
        let (x, y) = self.offset(pos);
        let (x, y) = (within(x, self.area.width), within(y, self.area.height));
        if !self.area.is_empty() {
            canvas.put(self.area.x + x, self.area.y + y, glyph, style);
        }
    }
}

pub fn draw(canvas: &mut Canvas, area: Rect, extent: MinimapExtent, seated: &SeatView, lighting: &Lighting) {
    let (terrain, view, theme) = (&*seated.terrain, &seated.scene.view, canvas.theme);
    let window = MinimapWindow::new(area, extent, terrain, lighting, focus(seated));
    canvas.clear(area);
    for cell in area.positions() {
        let [upper, lower] = match window.area.contains(cell) {
            true => [0, 1].map(|half| window.pixel(cell, half, terrain, lighting)),
            false => [MinimapPixel::Blank; 2],
        };
        let (glyph, style) = match upper.max(lower) {
            _ if theme.has_pixels() => {
                let style = Style::new().fg(theme.colour(upper.rgb())).bg(theme.colour(lower.rgb()));
                (if upper == lower { ' ' } else { '▀' }, style)
            }
            MinimapPixel::Blank => continue,
            MinimapPixel::Seen => ('░', theme.style(ColourRole::Faint)),
            MinimapPixel::Lit => ('░', theme.style(ColourRole::Ember)),
            MinimapPixel::Rail => ('═', theme.style(ColourRole::Dim)),
        };
        canvas.put(cell.x, cell.y, glyph, style);
    }
    let bold = |role| theme.style(role).bg(theme.background()).add_modifier(Modifier::BOLD);
    for site in view.sites.iter().filter(|site| !site.is_used && window.holds(site.pos)) {
        window.mark(canvas, site.pos, sprites::SITE_MARK, bold(sprites::site(site.kind).role));
    }
    if let Some((rally, _)) = view.mine.rally {
        window.mark(canvas, rally, RALLY_MARK, bold(ColourRole::Cold));
    }
    for hero in view.heroes.iter().filter(|hero| is_on_map(hero)) {
        window.mark(canvas, hero.pos, sprites::hero(hero.seat, false).glyphs[1], bold(ColourRole::Crew));
    }
    if let Some(goal) =
        view.progress.waypoint.filter(|&goal| view.sites.iter().all(|site| site.pos != goal) || !window.holds(goal))
    {
        window.mark(canvas, goal, '◆', bold(ColourRole::Gold));
    }
    window.mark(canvas, view.cart.pos, '■', bold(ColourRole::Ember));
    window.mark(canvas, focus(seated), '@', theme.chip(ColourRole::You));
}
