//! The cart, its wagons and its fire, which sinks with the coal and follows the throttle.

use std::ops::Range;

use super::pictures::{SpritePixels, SpritePose};
use super::route::CartRoute;
use super::sprites::{self, Pip, Sprite};
use super::tile_painter::{CellContent, TilePainter};
use crate::game::{Cart, Throttle, View};
use crate::protocol::Moment;
use crate::ui::paint::{animation_frame, noise};
use crate::ui::theme::{ColourRole, Rgb};

/// Rim, body and wheels. In the mine its fire is drawn apart, since it moves.
const BODY: SpritePixels = SpritePixels::new(&["llllll", "idiidi", "iiiiii", " m  m "]);
pub const PICTURE: SpritePixels =
    SpritePixels::new(&["  og  ", " ogwo ", "ogwwgo", "llllll", "idiidi", "iiiiii", " m  m "]);
/// From the heart of the fire outward.
const HEAT: [u32; 4] = [0xfff4c0, 0xffd452, 0xff9a2a, 0xe4701a];
const BANKED_HEAT: u32 = 0xc05010;
const ASH: u32 = 0x4a4648;
/// The pixels of flame that are drawn with the cart, over any creature. The rest go behind.
const LOW_FLAME: i32 = 2;

/// The fire above the cart. Draw it before the creatures.
pub fn draw_fire(painter: &mut TilePainter, view: &View, now: Moment) {
    let time = animation_frame(now, 150);
    if painter.has_pixels() {
        draw_flame_pixels(painter, view, LOW_FLAME..10, time);
    } else {
        draw_flames(painter, &view.cart, view.mine.throttle, time);
    }
}

fn draw_flame_pixels(painter: &mut TilePainter, view: &View, heights: Range<i32>, time: i32) {
    for (x, up) in (0..6).flat_map(|x| heights.clone().map(move |up| (x, up))) {
        if let Some(colour) = flame(x + 1, up, view.cart.coal_percent, view.mine.throttle, time) {
            painter.dot(view.cart.pos, (x - 1, -1 - up), colour, 100);
        }
    }
}

/// Draw it after the creatures, so that none hides it.
pub fn draw(painter: &mut TilePainter, view: &View, is_hit: bool, now: Moment) {
    let (cart, pose) = (&view.cart, SpritePose { is_hit, ..SpritePose::default() });
    if painter.has_pixels() {
        painter.sprite(cart.pos, Sprite { picture: BODY, ..sprites::CART }, pose);
        draw_flame_pixels(painter, view, 0..LOW_FLAME, animation_frame(now, 150));
        (-1..5).for_each(|column| painter.take(cart.pos, (column, -1), CellContent::Thing));
    } else if painter.has_shades() && !painter.is_ascii() {
        let heart = match view.mine.throttle {
            _ if cart.coal_percent == 0 => ASH,
            Throttle::Banked => BANKED_HEAT,
            Throttle::Steady | Throttle::Stoked => HEAT[0],
        };
        for (column, glyph) in (0..).zip(sprites::CART.glyphs) {
            painter.paint(cart.pos, (column, 0), glyph, pose.shade(Rgb::hex(0xff8a24)), Rgb::hex(heart));
            painter.take(cart.pos, (column, 0), CellContent::Thing);
        }
    } else {
        painter.sprite(cart.pos, Sprite { solid: painter.is_ascii(), ..sprites::CART }, pose);
    }
}

/// The fire in glyphs: a bed of embers, one line of flames, or two lines and sparks.
fn draw_flames(painter: &mut TilePainter, cart: &Cart, throttle: Throttle, time: i32) {
    let frames: [&[&str]; 3] = match throttle {
        _ if cart.coal_percent == 0 => return,
        Throttle::Banked => [&[" ▁▁"]; 3],
        Throttle::Steady if cart.is_low_on_coal() => [&[" ▗"], &["  ▖"], &[" ▗▖"]],
        Throttle::Steady => [&[" ▟▖"], &[" ▗▙"], &[" ▟▙"]],
        Throttle::Stoked => [&["▗██▖", " ▟▖'", "*"], &[" ██▙", "'▗▙", "  *"], &["▟██", " ▟▙", " ' *"]],
    };
    let left = painter.middle().0 - 1;
    for (up, line) in (1..).zip(frames[noise(time, 3) as usize % 3]) {
        let role = if throttle == Throttle::Banked || up > 1 { ColourRole::Ember } else { ColourRole::Gold };
        for (column, glyph) in (left..).zip(line.chars()).filter(|&(_, glyph)| glyph != ' ') {
            painter.pip(cart.pos, (column, -up), Pip(glyph, role));
        }
    }
}

/// From afar the player hides the cart when they stand on it, so its two halves are drawn on either side of them.
pub fn draw_halves(painter: &mut TilePainter, cart: &Cart) {
    let halves = sprites::CART.glyphs.map(String::from);
    painter.flank(cart.pos, 0, [&halves[0], &halves[1]], ColourRole::Ember);
}

/// One wagon for each fitting and each miner, on the rail behind the cart. They are dim, to stay out of the fight.
pub fn draw_wagons(painter: &mut TilePainter, view: &View, route: &CartRoute) {
    let fittings = view.mine.fittings.iter().copied().map(sprites::fitting);
    let wagons = fittings.chain(std::iter::repeat_n(sprites::MINER, view.mine.miners.into()));
    // In pixels the cart overhangs the tile behind it.
    let places = route.tiles().skip(1 + usize::from(painter.has_pixels()));
    for (pos, wagon) in places.zip(wagons) {
        painter.sprite(pos, wagon, SpritePose { is_unlit: true, ..SpritePose::default() });
    }
}

/// `x` counts from the left of the body and `up` from its rim.
fn flame(x: i32, up: i32, coal_percent: u8, throttle: Throttle, time: i32) -> Option<Rgb> {
    let from_middle = (2 * x - 7).abs() / 2;
    let (lift, spark_odds) = match throttle {
        _ if coal_percent == 0 => return (up == 0 && from_middle < 2).then_some(Rgb::hex(ASH)),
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
