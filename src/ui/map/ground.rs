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
            Look::Timber => (0x68584a, 0xb4b4b8, 0xc99a6b, ['.', ',', '·', '\'']),
            Look::Flooded => (0x44625f, 0x8cbcd0, 0x74c49a, ['.', '"', '·', ',']),
            Look::Furnace => (0x664442, 0xa08ca0, 0xe0704c, ['.', '`', '·', ':']),
        };
        Self { floor: Rgb::hex(floor), rock: Rgb::hex(rock), trim: Rgb::hex(trim), litter }
    }
}

const IRON: Rgb = Rgb::hex(0xe8e0d8);
const WATER: Rgb = Rgb::hex(0x2c6ce0);
const FOAM: Rgb = Rgb::hex(0x86c5f2);

fn strengths(seen: Seen) -> [f32; 3] {
    match seen {
        Seen::Never => [0.105, 0.12, 0.175],
        Seen::Before => [0.2, 0.28, 0.48],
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
    let tile = terrain.tile(pos);
    // Rock faces the fire, so it catches more light than the floor and stands out from it.
    let light = strengths(match seen {
        Seen::Now(Glow { fire, lamp }) if tile == Tile::Wall => {
            Seen::Now(Glow { fire: fire.sqrt(), lamp: lamp.sqrt() })
        }
        _ => seen,
    });
    let is_lit = matches!(seen, Seen::Now(_));
    let buried = tile == Tile::Wall && !is_exposed(terrain, pos);
    let last_row = i32::from(stage.is_near());
    for spot @ (column, row) in stage.viewport.spots() {
        if buried {
            stage.pixel(pos, spot, ' ', DARKNESS, DARKNESS);
            continue;
        }
        let grain = noise(4 * i32::from(pos.x) + column, 2 * i32::from(pos.y) + row);
        // Each cell keeps its own time, so few change in any one frame.
        let shimmer =
            |tenths| if is_lit { noise(beat(now, 100).wrapping_add(grain as i32) / tenths, 7) } else { grain };
        let rough = |surface: Rgb, most: u32| surface.toward(DARKNESS, if is_lit { grain % 3 * most / 2 } else { 0 });
        let floor = rough(palette.floor, 5).under(light);
        let track = || rail(terrain, pos, last_row > 0)[row as usize].chars().nth(column as usize).unwrap_or(' ');
        let (glyph, front, back) = match tile {
            Tile::Wall => {
                let is_trim = is_lit && noise(pos.x.into(), pos.y.into()).is_multiple_of(6);
                let top = rough(if is_trim { palette.trim } else { palette.rock }, 14).under(light);
                let shows_face =
                    seen != Seen::Never && row == last_row && terrain.tile(pos.toward(Dir::S)) != Tile::Wall;
                match (shows_face, is_lit) {
                    (true, _) => ('▄', top.toward(DARKNESS, 62), top),
                    (false, true) => {
                        (['▖', '▝', ' ', '▗', '▘', ' '][grain as usize / 3 % 6], top.toward(DARKNESS, 22), top)
                    }
                    (false, false) => (' ', top, top),
                }
            }
            Tile::Rail if seen == Seen::Never => (track(), Rgb::hex(0x282b3a), DARKNESS),
            _ if seen == Seen::Never => (' ', DARKNESS, DARKNESS),
            Tile::Rail => (track(), IRON.under(light).toward(IRON, 8), floor),
            Tile::Floor if grain.is_multiple_of(17) => {
                (palette.litter[grain as usize / 17 % 4], palette.rock.under(light).toward(floor, 35), floor)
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
                let is_lip = row == 0 && terrain.tile(pos.toward(Dir::N)) != Tile::Chasm;
                let glyph = if is_lip { '▀' } else { [':', ' '][column as usize % 2] };
                (glyph, floor.toward(DARKNESS, 55), Rgb::hex(0x020204))
            }
        };
        // ASCII has no half blocks, and a stand-in would read as a thing on the map.
        let glyph = if stage.is_ascii() && (tile == Tile::Wall || glyph == '▀') { ' ' } else { glyph };
        stage.pixel(pos, spot, glyph, front, back);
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
        Tile::Wall => stage.fill(pos, if is_lit { "▓▓" } else { "▒▒" }, warmth),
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
