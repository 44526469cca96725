//! The cart and its fire, which sinks with the coal.

use super::pictures::SpritePose;
use super::sprites::{self, Sprite};
use super::tile_painter::{CellContent, TilePainter};
use crate::game::{Cart, Dir};
use crate::protocol::Moment;
use crate::ui::paint::{animation_frame, noise};
use crate::ui::theme::{ColourRole, Rgb};

/// Rim, body and wheels, two pixels to a cell. It overhangs its tile by two columns on each side.
const BODY: [&[u8; 8]; 4] = [b"rrrrrrrr", b"bvbbbbvb", b" bbbbbb ", b" ww  ww "];
/// From the heart of the fire outward.
const HEAT: [u32; 4] = [0xfff4c0, 0xffd452, 0xff9a2a, 0xe4561a];

pub fn draw(painter: &mut TilePainter, cart: &Cart, is_hit: bool, now: Moment) {
    let time = animation_frame(now, 150);
    if !painter.has_shades() || painter.is_ascii() {
        let role = if is_hit { ColourRole::Danger } else { ColourRole::Ember };
        return painter.sprite(
            cart.pos,
            Sprite { role, solid: painter.is_ascii(), ..sprites::CART },
            SpritePose::default(),
        );
    }
    let iron = |colour| if is_hit { ColourRole::Danger.rgb() } else { Rgb::hex(colour) };
    if painter.is_near() {
        let pixel = |x: i32, y: i32| match usize::try_from(y).map(|y| BODY[y][x as usize]) {
            Ok(b'r') => Some(iron(0xe0a060)),
            Ok(b'v') => Some(iron(0xa8703c)),
            Ok(b'b') => Some(iron(0x241c22)),
            Ok(b'w') => Some(iron(0xb8b0b0)),
            Ok(_) => None,
            Err(_) => flame(x, -1 - y, cart.coal_percent, time),
        };
        for (x, y) in (0..8).flat_map(|x| (-9..4).map(move |y| (x, y))) {
            if let Some(colour) = pixel(x, y) {
                painter.dot(cart.pos, (x - 2, y), colour, 100);
            }
            if y > -4 {
                painter.take(cart.pos, (x - 2, y.div_euclid(2)), CellContent::Thing);
            }
        }
        return;
    }
    for (column, glyph) in (0..).zip(sprites::CART.glyphs) {
        painter.paint(cart.pos, (column, 0), glyph, iron(0xff8a24), Rgb::hex(HEAT[0]));
        painter.take(cart.pos, (column, 0), CellContent::Thing);
    }
    let flames = if cart.is_low_on_coal() { ["▗ ", " ▖", "▗▖"] } else { ["▟▖", "▗▙", "▟▙"] };
    painter.write(cart.pos.toward(Dir::N), 0, flames[noise(time, 3) as usize % 3], ColourRole::Gold);
}

/// From afar the player hides the cart when they stand on it, so its two halves are drawn on either side of them.
pub fn draw_halves(painter: &mut TilePainter, cart: &Cart) {
    let halves = sprites::CART.glyphs.map(String::from);
    painter.flank(cart.pos, 0, [&halves[0], &halves[1]], ColourRole::Ember);
}

/// `x` counts from the left of the body and `up` from its rim.
fn flame(x: i32, up: i32, coal_percent: u8, time: i32) -> Option<Rgb> {
    let from_middle = (2 * x - 7).abs() / 2;
    let height = 1 + i32::from(coal_percent.min(100)) / 30 + (noise(x, time) % 3) as i32 - from_middle * 2 / 3;
    let depth = (height - up).min(4 - from_middle / 2);
    let spark = (from_middle < 3 && noise(x, up - time).is_multiple_of(23)).then_some(Rgb::hex(HEAT[2]));
    (depth > 0 && from_middle < 3).then(|| Rgb::hex(HEAT[4 - depth as usize])).or(spark)
}
