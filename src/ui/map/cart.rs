//! The cart, its wagons and its fire, which sinks with the coal and follows the throttle.

use super::pictures::SpritePose;
use super::route::CartRoute;
use super::sprites::{self, Pip, Sprite};
use super::tile_painter::{CellContent, TilePainter};
use crate::game::{Cart, Throttle, View};
use crate::protocol::Moment;
use crate::ui::paint::{animation_frame, noise};
use crate::ui::theme::{ColourRole, Rgb};

/// Rim, body and wheels, two pixels to a cell. It overhangs its tile by two columns on each side.
const BODY: [&[u8; 8]; 4] = [b"rrrrrrrr", b"bvbbbbvb", b" bbbbbb ", b" ww  ww "];
/// From the heart of the fire outward.
const HEAT: [u32; 4] = [0xfff4c0, 0xffd452, 0xff9a2a, 0xe4561a];
const BANKED_HEAT: u32 = 0x9c2410;

pub fn draw(painter: &mut TilePainter, view: &View, is_hit: bool, now: Moment) {
    let (cart, time) = (&view.cart, animation_frame(now, 150));
    let throttle = view.mine.throttle;
    let iron = |colour| if is_hit { ColourRole::Danger.rgb() } else { Rgb::hex(colour) };
    if painter.has_pixels() {
        let pixel = |x: i32, y: i32| match usize::try_from(y).map(|y| BODY[y][x as usize]) {
            Ok(b'r') => Some(iron(0xe0a060)),
            Ok(b'v') => Some(iron(0xa8703c)),
            Ok(b'b') => Some(iron(0x241c22)),
            Ok(b'w') => Some(iron(0xb8b0b0)),
            Ok(_) => None,
            Err(_) => flame(x, -1 - y, cart.coal_percent, throttle, time),
        };
        for (x, y) in (0..8).flat_map(|x| (-12..4).map(move |y| (x, y))) {
            if let Some(colour) = pixel(x, y) {
                painter.dot(cart.pos, (x - 2, y), colour, 100);
            }
            if y > -4 {
                painter.take(cart.pos, (x - 2, y.div_euclid(2)), CellContent::Thing);
            }
        }
        return;
    }
    let is_painted = painter.has_shades() && !painter.is_ascii();
    if is_painted {
        let (rim, heart) = if throttle == Throttle::Banked { (0xe07820, BANKED_HEAT) } else { (0xff8a24, HEAT[0]) };
        for (column, glyph) in (0..).zip(sprites::CART.glyphs) {
            painter.paint(cart.pos, (column, 0), glyph, iron(rim), Rgb::hex(heart));
            painter.take(cart.pos, (column, 0), CellContent::Thing);
        }
    } else {
        let role = if is_hit { ColourRole::Danger } else { ColourRole::Ember };
        painter.sprite(cart.pos, Sprite { role, solid: painter.is_ascii(), ..sprites::CART }, SpritePose::default());
    }
    draw_flames(painter, cart, throttle, time);
}

/// The fire in glyphs: a bed of embers, one line of flames, or two lines and sparks.
fn draw_flames(painter: &mut TilePainter, cart: &Cart, throttle: Throttle, time: i32) {
    let frames: [&[&str]; 3] = match throttle {
        Throttle::Banked => [&[" ▁▁"]; 3],
        Throttle::Steady if cart.is_low_on_coal() => [&[" ▗"], &["  ▖"], &[" ▗▖"]],
        Throttle::Steady => [&[" ▟▖"], &[" ▗▙"], &[" ▟▙"]],
        Throttle::Stoked => [&["▗██▖", " ▟▖'", "*"], &[" ██▙", "'▗▙", "  *"], &["▟██", " ▟▙", " ' *"]],
    };
    let left = painter.middle().0 - 1;
    for (up, line) in (1..).zip(frames[noise(time, 3) as usize % 3]) {
        let role = if throttle == Throttle::Banked || up > 1 { ColourRole::Ember } else { ColourRole::Gold };
        for (column, glyph) in (left..).zip(line.chars()).filter(|&(_, glyph)| glyph != ' ') {
            // The fire's state matters more than a wagon that is just behind it.
            if up == 1 && !painter.is_telegraph(cart.pos, (column, -up)) {
                painter.write_at(cart.pos, (column, -up), &glyph.to_string(), role);
            } else {
                painter.pip(cart.pos, (column, -up), Pip(glyph, role));
            }
        }
    }
}

/// From afar the player hides the cart when they stand on it, so its two halves are drawn on either side of them.
pub fn draw_halves(painter: &mut TilePainter, cart: &Cart) {
    let halves = sprites::CART.glyphs.map(String::from);
    painter.flank(cart.pos, 0, [&halves[0], &halves[1]], ColourRole::Ember);
}

/// One wagon for each fitting and each miner, on the rail behind the cart. A fitting at work lights up.
pub fn draw_wagons(painter: &mut TilePainter, view: &View, route: &CartRoute) {
    let fittings = view.mine.fittings.iter().map(|&fitting| {
        let (sprite, is_working) =
            (sprites::fitting(fitting), view.flashes.iter().any(|flash| flash.fitting == Some(fitting)));
        if is_working { Sprite { role: ColourRole::Gold, solid: true, ..sprite } } else { sprite }
    });
    let wagons = fittings.chain(std::iter::repeat_n(sprites::MINER, view.mine.miners.into()));
    // In pixels the cart overhangs the tile behind it.
    let places = route.tiles().skip(1 + usize::from(painter.has_pixels()));
    for (pos, wagon) in places.zip(wagons) {
        painter.sprite(pos, wagon, SpritePose::default());
    }
}

/// `x` counts from the left of the body and `up` from its rim.
fn flame(x: i32, up: i32, coal_percent: u8, throttle: Throttle, time: i32) -> Option<Rgb> {
    let from_middle = (2 * x - 7).abs() / 2;
    let (lift, spark_odds) = match throttle {
        Throttle::Banked => {
            let heat = if noise(x, time / 3).is_multiple_of(3) { HEAT[3] } else { BANKED_HEAT };
            return (up == 0 && from_middle < 3).then_some(Rgb::hex(heat));
        }
        Throttle::Steady => (1, 23),
        Throttle::Stoked => (5, 7),
    };
    let height =
        lift + i32::from(coal_percent.min(100)) / 30 + (noise(x, time) % 3) as i32 - from_middle * (1 + lift) / 3;
    let depth = (height - up).min(4 - from_middle / 2);
    let is_spark = from_middle < 3 && up < 8 + lift && noise(x, up - time).is_multiple_of(spark_odds);
    (depth > 0 && from_middle < 3).then(|| Rgb::hex(HEAT[4 - depth as usize])).or(is_spark.then_some(Rgb::hex(HEAT[2])))
}
