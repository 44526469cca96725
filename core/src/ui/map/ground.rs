//! Draws rock, floor and rail under the present light.

use super::ground_cache::GroundCache;
use super::light::{Lighting, Visibility};
use super::shading::TileShading;
use super::tile_painter::{ShadedCell, TilePainter};
use crate::client::SeatView;
use crate::game::{Dir, Look, Pos, Terrain, Tile};
use crate::protocol::Moment;
use crate::ui::paint::{animation_frame, noise};
use crate::ui::theme::{ColourRole, DARKNESS, Rgb};

/// A map's surfaces under white light.
struct TerrainPalette {
    floor: Rgb,
    rock: Rgb,
    litter: [char; 4],
}

impl TerrainPalette {
    fn of(look: Look) -> Self {
        let (floor, rock, litter) = match look {
            Look::Timber => (0x68584a, 0xa8acb8, ['.', ',', '·', '\'']),
            Look::Flooded => (0x525c78, 0x9cb4b8, ['.', '"', '·', ',']),
            Look::Furnace => (0x664442, 0xaca4b4, ['.', '`', '·', ':']),
        };
        Self { floor: Rgb::hex(floor), rock: Rgb::hex(rock), litter }
    }
}

const IRON: Rgb = Rgb::hex(0xc0b8b0);
const WATER: Rgb = Rgb::hex(0x1c4880);
const FOAM: Rgb = Rgb::hex(0x5c8cb0);
/// In 256 colours firelit floor is grey, with a dot on each tile in one of these, from the edge of the light inward.
const FIRELIT_DOTS: [u32; 3] = [0xaf5f00, 0xd75f00, 0xff8700];

pub fn draw(painter: &mut TilePainter, cache: &mut GroundCache, seated: &SeatView, lighting: &Lighting, now: Moment) {
    let terrain = &*seated.terrain;
    if !painter.has_shades() {
        return painter.viewport.tiles().for_each(|pos| draw_in_glyphs(painter, terrain, pos, lighting.at(pos)));
    }
    let ground = TerrainPainter { terrain, palette: TerrainPalette::of(terrain.look), lighting, now };
    cache.prepare(painter);
    for pos in painter.viewport.tiles() {
        let tile = terrain.tile(pos);
        let shimmers = matches!(tile, Tile::Water | Tile::Embers) && lighting.is_lit(pos);
        let cells = cache.tile(pos, lighting, shimmers, |cells| match tile {
            Tile::Wall if !is_exposed(terrain, pos) => cells.fill(painter.shade(' ', DARKNESS, DARKNESS)),
            Tile::Wall if painter.is_near() => ground.crag(painter, pos, cells),
            Tile::Wall => ground.wall(painter, pos, cells),
            tile => ground.floor(painter, pos, tile, cells),
        });
        painter.copy_tile(pos, cells);
    }
}

struct TerrainPainter<'a> {
    terrain: &'a Terrain,
    palette: TerrainPalette,
    lighting: &'a Lighting,
    now: Moment,
}

impl TerrainPainter<'_> {
    fn is_open(&self, pos: Pos, dir: Dir) -> bool {
        self.terrain.tile(pos.toward(dir)) != Tile::Wall
    }

    /// A wall from afar: a lit top, and a darker face to the south.
    fn wall(&self, painter: &TilePainter, pos: Pos, cells: &mut [ShadedCell]) {
        let seen = self.lighting.at(pos);
        let light = TileShading::on_rock(seen);
        for ((column, _), cell) in painter.viewport.cell_offsets().zip(cells) {
            let grain = if self.lighting.is_lit(pos) { noise(2 * i32::from(pos.x) + column, pos.y.into()) } else { 6 };
            let top = self.palette.rock.toward(DARKNESS, grain % 3 * 7).under(light);
            let (glyph, shade) = match seen {
                // ASCII has no half blocks, and a stand-in would read as a thing on the map.
                _ if painter.is_ascii() => (' ', 0),
                Visibility::Before | Visibility::Now(_) if self.is_open(pos, Dir::S) => ('▄', 40),
                _ => (['▖', '▝', ' ', '▗', '▘', ' '][grain as usize / 3 % 6], 22),
            };
            *cell = painter.shade(glyph, top.toward(DARKNESS, shade), top);
        }
    }

    /// A wall from near: boulders, with a darker face to the south.
    fn crag(&self, painter: &TilePainter, pos: Pos, cells: &mut [ShadedCell]) {
        let (light, is_lit) = (TileShading::on_rock(self.lighting.at(pos)), self.lighting.is_lit(pos));
        let [north, east, south, west] = [Dir::N, Dir::E, Dir::S, Dir::W].map(|dir| self.is_open(pos, dir));
        let pixel = |x: i32, y: i32| {
            let is_corner = ((x == 0 && west) || (x == 3 && east)) && ((y == 0 && north) || (y == 3 && south));
            let (map_x, map_y) = (4 * i32::from(pos.x) + x, 4 * i32::from(pos.y) + y);
            let boulder = if is_lit { noise((map_x + (map_y & 2)) / 3, map_y / 2) % 3 * 11 } else { 12 };
            let face = if south { [0, 0, 22, 42][y as usize] } else { 0 };
            self.palette.rock.toward(DARKNESS, if is_corner { 70 } else { boulder + face }).under(light)
        };
        for ((column, row), cell) in painter.viewport.cell_offsets().zip(cells) {
            *cell = painter.shade('▄', pixel(column, 2 * row + 1), pixel(column, 2 * row));
        }
    }

    fn floor(&self, painter: &TilePainter, pos: Pos, tile: Tile, cells: &mut [ShadedCell]) {
        let (shading, seen) = (TileShading::of(self.terrain, self.lighting, pos), self.lighting.at(pos));
        let (is_lit, palette) = (matches!(seen, Visibility::Now(_)), &self.palette);
        let (columns, rows) = painter.viewport.zoom.tile_size();
        let track = if tile == Tile::Rail { rail(self.terrain, pos, painter.is_near()) } else { &[] };
        for ((column, row), cell) in painter.viewport.cell_offsets().zip(cells) {
            let grain = noise(4 * i32::from(pos.x) + column, 2 * i32::from(pos.y) + row);
            // Each cell keeps its own time, so few change in any one frame.
            let shimmer = |tenths| {
                if is_lit {
                    noise(animation_frame(self.now, 100).wrapping_add(grain as i32) / tenths, 7)
                } else {
                    grain
                }
            };
            let (across, down) = ((column as f32 + 0.5) / f32::from(columns), (row as f32 + 0.5) / f32::from(rows));
            let light = shading.on_floor(across, down, 0.35 + (grain % 4) as f32 / 10.0);
            let floor = palette.floor.under(light);
            // The 256 colours have no dark brown.
            let floor = if painter.is_indexed() { floor.grey().toward(DARKNESS.grey(), 30) } else { floor };
            let (glyph, front, back) = match tile {
                Tile::Rail => {
                    let glyph = track[row as usize].chars().nth(column as usize).unwrap_or(' ');
                    let iron = IRON.under(light).toward(IRON, 10);
                    (glyph, if painter.is_indexed() { iron.grey() } else { iron }, floor)
                }
                _ if seen == Visibility::Never => (' ', floor, floor),
                Tile::Floor if painter.is_indexed() => {
                    let fire = (shading.fire() * 3.0).ceil() as usize;
                    match fire.checked_sub(1).filter(|_| (column, row) == painter.middle()) {
                        Some(heat) => ('·', Rgb::hex(FIRELIT_DOTS[heat.min(2)]), floor),
                        None => (' ', floor, floor),
                    }
                }
                Tile::Floor if grain.is_multiple_of(if rows == 1 { 17 } else { 29 }) => {
                    (palette.litter[grain as usize / 29 % 4], palette.rock.under(light).toward(floor, 35), floor)
                }
                Tile::Floor | Tile::Wall => (' ', floor, floor),
                Tile::Water => {
                    let water = WATER.under(light).toward(WATER, if is_lit { 22 } else { 8 });
                    let ripple = ['~', ' ', '≈', ' ', ' ', ' '][shimmer(12) as usize % (2 + 2 * usize::from(rows))];
                    (ripple, water.toward(FOAM, if is_lit { 55 } else { 18 }), water)
                }
                Tile::Embers => {
                    let heat = if is_lit { 62 + shimmer(6) % 3 * 14 } else { 26 };
                    let bed = DARKNESS.toward(Rgb::hex(0x8c3c08), heat);
                    (if grain.is_multiple_of(3) { '*' } else { '^' }, bed.toward(ColourRole::Ember.rgb(), heat), bed)
                }
                Tile::Chasm => {
                    let (lip, depth) = (floor.toward(DARKNESS, 55), Rgb::hex(0x020204));
                    let is_lip =
                        row == 0 && self.terrain.tile(pos.toward(Dir::N)) != Tile::Chasm && !painter.is_ascii();
                    if is_lip { ('▄', depth, lip) } else { ([':', ' '][column as usize % 2], lip, depth) }
                }
            };
            *cell = painter.shade(glyph, front, back);
        }
    }
}

/// Without shades of colour, glyphs carry the light.
fn draw_in_glyphs(painter: &mut TilePainter, terrain: &Terrain, pos: Pos, seen: Visibility) {
    let is_warm = matches!(seen, Visibility::Now(glow) if glow.fire > 0.3);
    let is_lit = matches!(seen, Visibility::Now(_));
    let lit = |role| if is_lit { role } else { ColourRole::Faint };
    let warmth = lit(if is_warm { ColourRole::Ember } else { ColourRole::Dim });
    match terrain.tile(pos) {
        Tile::Rail => {
            for (row, line) in (0..).zip(rail(terrain, pos, painter.is_near())) {
                painter.write_at(pos, (0, row), line, lit(ColourRole::Dim));
            }
        }
        _ if seen == Visibility::Never => {}
        Tile::Wall if painter.is_ascii() => painter.fill(pos, if is_lit { "##" } else { "%%" }, lit(ColourRole::Dim)),
        Tile::Wall => painter.fill(pos, if is_lit { "▒▒" } else { "░░" }, lit(ColourRole::Dim)),
        Tile::Floor if is_lit => painter.write(pos, 0, "·", warmth),
        Tile::Floor => {}
        Tile::Water => painter.fill(pos, "~~", lit(ColourRole::Dim)),
        Tile::Embers => painter.fill(pos, "^^", lit(ColourRole::Ember)),
        Tile::Chasm => painter.fill(pos, "::", ColourRole::Faint),
    }
}

fn is_exposed(terrain: &Terrain, pos: Pos) -> bool {
    Dir::ALL.into_iter().any(|dir| terrain.tile(pos.toward(dir)) != Tile::Wall)
}

/// A rail tile's rows.
fn rail(terrain: &Terrain, pos: Pos, is_near: bool) -> &'static [&'static str] {
    let runs = [Dir::N, Dir::E, Dir::S, Dir::W].map(|dir| terrain.tile(pos.toward(dir)) == Tile::Rail);
    let (far, near): (&[&str], &[&str]) = match runs {
        [false, _, false, _] => (&["═╪"], &["━┯━┯", "━┷━┷"]),
        [_, false, _, false] => (&["├┤"], &["┠──┨", "┠──┨"]),
        [false, true, true, false] => (&["╔╦"], &["┏━━┯", "┠──┏"]),
        [false, false, true, true] => (&["╦╗"], &["━┯━┓", "┓──┨"]),
        [true, true, false, false] => (&["╚╩"], &["┠──┗", "┗━━┷"]),
        [true, false, false, true] => (&["╩╝"], &["┛──┨", "━┷━┛"]),
        _ => (&["╬╬"], &["╋━━╋", "╋━━╋"]),
    };
    if is_near { near } else { far }
}
