//! Rock, floor and rail, as the light finds them.

use super::light::{Glow, Lighting, Seen};
use super::stage::Stage;
use crate::client::Seated;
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
            Look::Timber => (0x7c6a58, 0xd9c3a5, 0xc98a4b, ['.', ',', '·', '\'']),
            Look::Flooded => (0x55746f, 0x9cc4c0, 0x74c48a, ['.', '"', '·', ',']),
            Look::Furnace => (0x77524e, 0xb9918f, 0xf0703c, ['.', '`', '·', ':']),
        };
        Self { floor: Rgb::hex(floor), rock: Rgb::hex(rock), trim: Rgb::hex(trim), litter }
    }
}

const IRON: Rgb = Rgb::hex(0xe8e0d8);
const WATER: Rgb = Rgb::hex(0x2c6ce0);
const FOAM: Rgb = Rgb::hex(0x86c5f2);

fn strengths(seen: Seen) -> [f32; 3] {
    match seen {
        Seen::Never => [0.075, 0.085, 0.135],
        Seen::Before => [0.15, 0.21, 0.39],
        // Firelight reddens as it fails.
        Seen::Now(Glow { fire, lamp }) => {
            let lamp = lamp * (1.0 - fire);
            [
                0.19 + 1.12 * fire + 0.58 * lamp,
                0.18 + fire * (0.42 + 0.36 * fire) + 0.54 * lamp,
                0.26 + 0.2 * fire * fire + 0.4 * lamp,
            ]
        }
    }
}

pub fn draw(stage: &mut Stage, seated: &Seated, lighting: &Lighting, now: Moment) {
    let (terrain, cart) = (&*seated.terrain, seated.scene.view.cart.pos);
    let palette = Palette::of(terrain.look);
    for pos in stage.viewport.tiles() {
        let mut seen = lighting.at(pos);
        if !stage.glows() {
            sketch(stage, terrain, pos, seen);
            continue;
        }
        // Only the tiles next to the fire flicker, which keeps a still frame nearly free to send.
        if let Seen::Now(glow) = &mut seen
            && pos.distance_squared(cart) <= 5
        {
            glow.fire *= 0.96 + 0.035 * (noise(beat(now, 150), 1) % 4) as f32;
        }
        paint(stage, terrain, &palette, pos, seen, now);
    }
}

fn paint(stage: &mut Stage, terrain: &Terrain, palette: &Palette, pos: Pos, seen: Seen, now: Moment) {
    let (tile, light) = (terrain.tile(pos), strengths(seen));
    let is_lit = matches!(seen, Seen::Now(_));
    let buried = tile == Tile::Wall && !is_exposed(terrain, pos);
    for column in 0..2 {
        let grain = noise(2 * i32::from(pos.x) + column, pos.y.into());
        // Each cell keeps its own time, so few change in any one frame.
        let shimmer =
            |millis| if is_lit { noise(beat(now, 100).wrapping_add(grain as i32) / millis, 7) } else { grain };
        let rough = |surface: Rgb, most: u32| surface.toward(DARKNESS, if is_lit { grain % 3 * most / 2 } else { 0 });
        let floor = rough(palette.floor, 6).under(light);
        let (glyph, front, back) = match tile {
            _ if buried => (' ', DARKNESS, DARKNESS),
            Tile::Wall => {
                let is_trim = is_lit && noise(pos.x.into(), pos.y.into()).is_multiple_of(6);
                let top = rough(if is_trim { palette.trim } else { palette.rock }, 14).under(light);
                let shows_face = seen != Seen::Never && terrain.tile(pos.toward(Dir::S)) != Tile::Wall;
                (if shows_face { '▄' } else { ' ' }, top.toward(DARKNESS, 72), top)
            }
            Tile::Rail if seen == Seen::Never => (rail(terrain, pos)[column as usize], Rgb::hex(0x20222e), DARKNESS),
            _ if seen == Seen::Never => (' ', DARKNESS, DARKNESS),
            Tile::Rail => (rail(terrain, pos)[column as usize], IRON.under(light).toward(IRON, 8), floor),
            Tile::Floor if grain.is_multiple_of(11) => {
                (palette.litter[grain as usize / 11 % 4], palette.rock.under(light).toward(floor, 35), floor)
            }
            Tile::Floor => (' ', floor, floor),
            Tile::Water => {
                let water = WATER.under(light).toward(WATER, if is_lit { 22 } else { 6 });
                (
                    ['~', ' ', '≈', ' '][shimmer(12) as usize % 4],
                    water.toward(FOAM, if is_lit { 55 } else { 18 }),
                    water,
                )
            }
            Tile::Embers => {
                let heat = if is_lit { 62 + shimmer(6) % 3 * 14 } else { 26 };
                let bed = DARKNESS.toward(Rgb::hex(0xb82a08), heat);
                (if grain.is_multiple_of(3) { '*' } else { '^' }, bed.toward(Ink::Gold.rgb(), heat * 3 / 4), bed)
            }
            Tile::Chasm => {
                let is_lip = terrain.tile(pos.toward(Dir::N)) != Tile::Chasm;
                let glyph = if is_lip { '▀' } else { [':', ' '][column as usize] };
                (glyph, floor.toward(DARKNESS, 55), Rgb::hex(0x020204))
            }
        };
        // ASCII has no half blocks, and a stand-in would read as a thing on the map.
        let glyph = if stage.is_ascii() && matches!(glyph, '▄' | '▀') { ' ' } else { glyph };
        stage.pixel(pos, column, glyph, front, back);
    }
}

/// Without shades of colour, glyphs carry the light.
fn sketch(stage: &mut Stage, terrain: &Terrain, pos: Pos, seen: Seen) {
    let is_warm = matches!(seen, Seen::Now(glow) if glow.fire > 0.3);
    let is_lit = matches!(seen, Seen::Now(_));
    let lit = |ink| if is_lit { ink } else { Ink::Faint };
    let warmth = lit(if is_warm { Ink::Ember } else { Ink::Dim });
    match terrain.tile(pos) {
        Tile::Rail => stage.write(pos, 0, &String::from_iter(rail(terrain, pos)), lit(Ink::Dim)),
        _ if seen == Seen::Never => {}
        Tile::Wall => stage.write(pos, 0, if is_lit { "▓▓" } else { "▒▒" }, warmth),
        Tile::Floor if is_lit => stage.write(pos, 0, "·", warmth),
        Tile::Floor => {}
        Tile::Water => stage.write(pos, 0, "~~", lit(Ink::Cold)),
        Tile::Embers => stage.write(pos, 0, "^^", lit(Ink::Danger)),
        Tile::Chasm => stage.write(pos, 0, "::", Ink::Faint),
    }
}

fn is_exposed(terrain: &Terrain, pos: Pos) -> bool {
    Dir::ALL.into_iter().any(|dir| terrain.tile(pos.toward(dir)) != Tile::Wall)
}

fn rail(terrain: &Terrain, pos: Pos) -> [char; 2] {
    let runs = |dirs: [Dir; 2]| dirs.into_iter().any(|dir| terrain.tile(pos.toward(dir)) == Tile::Rail);
    match (runs([Dir::E, Dir::W]), runs([Dir::N, Dir::S])) {
        (true, true) => ['╬', '╬'],
        (false, true) => ['├', '┤'],
        (_, false) => ['═', '╪'],
    }
}
