//! Rock, floor and rail, as the light finds them.

use super::light::{Lighting, Seen};
use super::shading::Shading;
use super::stage::Stage;
use crate::client::SeatView;
use crate::game::{Dir, Look, Pos, Terrain, Tile};
use crate::protocol::Moment;
use crate::ui::paint::{beat, noise};
use crate::ui::theme::{DARKNESS, Ink, Rgb};

/// A map's surfaces under white light.
struct Palette {
    floor: Rgb,
    rock: Rgb,
    /// Props, moss or slag, set into the walls here and there.
    trim: Rgb,
    litter: [char; 4],
}

impl Palette {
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

pub fn draw(stage: &mut Stage, seated: &SeatView, lighting: &Lighting, now: Moment) {
    let terrain = &*seated.terrain;
    if !stage.glows() {
        return stage.viewport.tiles().for_each(|pos| sketch(stage, terrain, pos, lighting.at(pos)));
    }
    let ground = Ground { terrain, palette: Palette::of(terrain.look), lighting, now };
    for pos in stage.viewport.tiles() {
        match terrain.tile(pos) {
            Tile::Wall if !is_exposed(terrain, pos) => {
                stage.viewport.spots().for_each(|spot| stage.paint(pos, spot, ' ', DARKNESS, DARKNESS));
            }
            Tile::Wall if stage.is_near() => ground.crag(stage, pos),
            Tile::Wall => ground.wall(stage, pos),
            tile => ground.floor(stage, pos, tile),
        }
    }
}

struct Ground<'a> {
    terrain: &'a Terrain,
    palette: Palette,
    lighting: &'a Lighting,
    now: Moment,
}

impl Ground<'_> {
    fn is_open(&self, pos: Pos, dir: Dir) -> bool {
        self.terrain.tile(pos.toward(dir)) != Tile::Wall
    }

    fn stone(&self, pos: Pos) -> Rgb {
        let is_trim = self.lighting.is_lit(pos) && noise(pos.x.into(), pos.y.into()).is_multiple_of(6);
        if is_trim { self.palette.trim } else { self.palette.rock }
    }

    /// A wall from afar: a lit top, and a darker face to the south.
    fn wall(&self, stage: &mut Stage, pos: Pos) {
        let seen = self.lighting.at(pos);
        let light = Shading::on_rock(seen);
        for spot @ (column, _) in stage.viewport.spots() {
            let grain = if self.lighting.is_lit(pos) { noise(2 * i32::from(pos.x) + column, pos.y.into()) } else { 6 };
            let top = self.stone(pos).toward(DARKNESS, grain % 3 * 7).under(light);
            let (glyph, shade) = match seen {
                // ASCII has no half blocks, and a stand-in would read as a thing on the map.
                _ if stage.is_ascii() => (' ', 0),
                Seen::Before | Seen::Now(_) if self.is_open(pos, Dir::S) => ('▄', 62),
                _ => (['▖', '▝', ' ', '▗', '▘', ' '][grain as usize / 3 % 6], 22),
            };
            stage.paint(pos, spot, glyph, top.toward(DARKNESS, shade), top);
        }
    }

    /// A wall from near: boulders that catch the light at the cave's edge and fade into the rock behind.
    fn crag(&self, stage: &mut Stage, pos: Pos) {
        let (shading, stone) = (Shading::of(self.terrain, self.lighting, pos), self.stone(pos));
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
        for spot @ (column, row) in stage.viewport.spots() {
            stage.paint(pos, spot, '▄', pixel(column, 2 * row + 1), pixel(column, 2 * row));
        }
    }

    fn floor(&self, stage: &mut Stage, pos: Pos, tile: Tile) {
        let (shading, seen) = (Shading::of(self.terrain, self.lighting, pos), self.lighting.at(pos));
        let (is_lit, palette) = (matches!(seen, Seen::Now(_)), &self.palette);
        let (columns, rows) = stage.viewport.zoom.tile_size();
        let track = if tile == Tile::Rail { rail(self.terrain, pos, stage.is_near()) } else { &[] };
        for spot @ (column, row) in stage.viewport.spots() {
            let grain = noise(4 * i32::from(pos.x) + column, 2 * i32::from(pos.y) + row);
            // Each cell keeps its own time, so few change in any one frame.
            let shimmer =
                |tenths| if is_lit { noise(beat(self.now, 100).wrapping_add(grain as i32) / tenths, 7) } else { grain };
            let (across, down) = ((column as f32 + 0.5) / f32::from(columns), (row as f32 + 0.5) / f32::from(rows));
            let light = shading.on_floor(across, down, 0.35 + (grain % 4) as f32 / 10.0);
            let floor = palette.floor.under(light);
            let (glyph, front, back) = match tile {
                Tile::Rail => {
                    let glyph = track[row as usize].chars().nth(column as usize).unwrap_or(' ');
                    (glyph, IRON.under(light).toward(IRON, 10), floor)
                }
                _ if seen == Seen::Never => (' ', floor, floor),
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
                    (if grain.is_multiple_of(3) { '*' } else { '^' }, bed.toward(Ink::Gold.rgb(), heat * 3 / 4), bed)
                }
                Tile::Chasm => {
                    let (lip, depth) = (floor.toward(DARKNESS, 55), Rgb::hex(0x020204));
                    let is_lip = row == 0 && self.terrain.tile(pos.toward(Dir::N)) != Tile::Chasm && !stage.is_ascii();
                    if is_lip { ('▄', depth, lip) } else { ([':', ' '][column as usize % 2], lip, depth) }
                }
            };
            stage.paint(pos, spot, glyph, front, back);
        }
    }
}

/// Without shades of colour, glyphs carry the light.
fn sketch(stage: &mut Stage, terrain: &Terrain, pos: Pos, seen: Seen) {
    let is_warm = matches!(seen, Seen::Now(glow) if glow.fire > 0.3);
    let is_lit = matches!(seen, Seen::Now(_));
    let lit = |ink| if is_lit { ink } else { Ink::Faint };
    let warmth = lit(if is_warm { Ink::Ember } else { Ink::Dim });
    match terrain.tile(pos) {
        Tile::Rail => {
            for (row, line) in (0..).zip(rail(terrain, pos, stage.is_near())) {
                stage.write_at(pos, (0, row), line, lit(Ink::Dim));
            }
        }
        _ if seen == Seen::Never => {}
        Tile::Wall if stage.is_ascii() => stage.fill(pos, if is_lit { "##" } else { "%%" }, warmth),
        Tile::Wall => stage.fill(pos, if is_lit { "▒▒" } else { "░░" }, warmth),
        Tile::Floor if is_lit => stage.write(pos, 0, "·", warmth),
        Tile::Floor => {}
        Tile::Water => stage.fill(pos, "~~", lit(Ink::Cold)),
        Tile::Embers => stage.fill(pos, "^^", lit(Ink::Danger)),
        Tile::Chasm => stage.fill(pos, "::", Ink::Faint),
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
