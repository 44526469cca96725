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
    /// Props, moss or slag, set into the walls here and there.
    trim: Rgb,
    litter: [char; 4],
}

impl TerrainPalette {
    fn of(look: Look) -> Self {
        let (floor, rock, trim, litter) = match look {
            Look::Timber => (0x68584a, 0xb4b4b8, 0xc99a6b, ['.', ',', '·', '\'']),
            Look::Flooded => (0x525c78, 0x98b4dc, 0x74c49a, ['.', '"', '·', ',']),
            Look::Furnace => (0x664442, 0xa08ca0, 0xe0704c, ['.', '`', '·', ':']),
        };
        Self { floor: Rgb::hex(floor), rock: Rgb::hex(rock), trim: Rgb::hex(trim), litter }
    }
}

const IRON: Rgb = Rgb::hex(0xe8e0d8);
const WATER: Rgb = Rgb::hex(0x2c6ce0);
const FOAM: Rgb = Rgb::hex(0x86c5f2);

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

    fn stone(&self, pos: Pos) -> Rgb {
        let is_trim = self.lighting.is_lit(pos) && noise(pos.x.into(), pos.y.into()).is_multiple_of(6);
        if is_trim { self.palette.trim } else { self.palette.rock }
    }

    /// A wall from afar: a lit top, and a darker face to the south.
    fn wall(&self, painter: &TilePainter, pos: Pos, cells: &mut [ShadedCell]) {
        let seen = self.lighting.at(pos);
        let light = TileShading::on_rock(seen);
        for ((column, _), cell) in painter.viewport.cell_offsets().zip(cells) {
            let grain = if self.lighting.is_lit(pos) { noise(2 * i32::from(pos.x) + column, pos.y.into()) } else { 6 };
            let top = self.stone(pos).toward(DARKNESS, grain % 3 * 7).under(light);
            let (glyph, shade) = match seen {
                // ASCII has no half blocks, and a stand-in would read as a thing on the map.
                _ if painter.is_ascii() => (' ', 0),
                Visibility::Before | Visibility::Now(_) if self.is_open(pos, Dir::S) => ('▄', 62),
                _ => (['▖', '▝', ' ', '▗', '▘', ' '][grain as usize / 3 % 6], 22),
            };
            *cell = painter.shade(glyph, top.toward(DARKNESS, shade), top);
        }
    }

    /// A wall from near: boulders that catch the light at the cave's edge and fade into the rock behind.
    fn crag(&self, painter: &TilePainter, pos: Pos, cells: &mut [ShadedCell]) {
        let (shading, stone) = (TileShading::of(self.terrain, self.lighting, pos), self.stone(pos));
        let [north, east, south, west] = [Dir::N, Dir::E, Dir::S, Dir::W].map(|dir| self.is_open(pos, dir));
        let is_lit = self.lighting.is_lit(pos);
        let pixel = |x: i32, y: i32| {
            let (across, down) = ((x as f32 + 0.5) / 4.0, (y as f32 + 0.5) / 4.0);
            if ((x == 0 && west) || (x == 3 && east)) && ((y == 0 && north) || (y == 3 && south)) {
                return self.palette.floor.under(shading.on_floor(across, down, 0.5));
            }
            let (map_x, map_y) = (4 * i32::from(pos.x) + x, 4 * i32::from(pos.y) + y);
            let boulder = if is_lit { noise((map_x + (map_y & 2)) / 3, map_y / 2) % 4 * 9 } else { 12 };
            let face = if south { [0, 0, 28, 58][y as usize] } else { 0 };
            stone.toward(DARKNESS, boulder + face).under(shading.on_crag(across, down))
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
            let (glyph, front, back) = match tile {
                Tile::Rail => {
                    let glyph = track[row as usize].chars().nth(column as usize).unwrap_or(' ');
                    (glyph, IRON.under(light).toward(IRON, 10), floor)
                }
                _ if seen == Visibility::Never => (' ', floor, floor),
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
                    let bed = DARKNESS.toward(Rgb::hex(0xb82a08), heat);
                    (
                        if grain.is_multiple_of(3) { '*' } else { '^' },
                        bed.toward(ColourRole::Gold.rgb(), heat * 3 / 4),
                        bed,
                    )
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
        Tile::Wall if painter.is_ascii() => painter.fill(pos, if is_lit { "##" } else { "%%" }, warmth),
        Tile::Wall => painter.fill(pos, if is_lit { "▒▒" } else { "░░" }, warmth),
        Tile::Floor if is_lit => painter.write(pos, 0, "·", warmth),
        Tile::Floor => {}
        Tile::Water => painter.fill(pos, "~~", lit(ColourRole::Cold)),
        Tile::Embers => painter.fill(pos, "^^", lit(ColourRole::Danger)),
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
