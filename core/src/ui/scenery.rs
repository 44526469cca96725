//! The picture behind the title: the burning cart in a timbered tunnel, two pixels to a cell.

use ratatui::layout::Rect;
use ratatui::style::Style;

use super::map::pictures::{SpritePixels, SpritePose};
use super::paint::{Canvas, TextRow, animation_frame, noise, row};
use super::theme::{ColourRole, DARKNESS, Rgb};
use crate::protocol::Moment;

/// Rim, body, rivets, coal and wheels.
const CART: [&str; 11] = [
    "     cc cccc  ccc     ",
    "   cccccccccccccccc   ",
    "rrrrrrrrrrrrrrrrrrrrrr",
    " bbbbbbbbbbbbbbbbbbbb ",
    " bvbbbbvbbbbbbvbbbbvb ",
    " bbbbbbbbbbbbbbbbbbbb ",
    "  bbbbbbbbbbbbbbbbbb  ",
    "  bbwwbbbbbbbbbbwwbb  ",
    "   wwww        wwww   ",
    "   wwww        wwww   ",
    "    ww          ww    ",
];
const PLAIN_CART: [&str; 6] = [
    "     (  ) (     ",
    "   ) (( ))) (   ",
    " ============== ",
    "  \\ .  .  .  /  ",
    "   \\________/   ",
    "    (O)  (O)    ",
];
const FLAME_HEIGHT: f32 = 13.0;
/// Pixels from the rail to the bottom of the picture.
const GROUND: i32 = 4;

/// One of the crew, standing by the cart.
pub struct CrewPortrait {
    pub picture: SpritePixels,
    pub role: ColourRole,
    pub pose: SpritePose,
    pub name: TextRow,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SceneryCartFire {
    Burning,
    Out,
}

/// A band for the top of a tall screen: the cart, with the crew on both sides of it.
pub fn draw_banner(canvas: &mut Canvas, area: Rect, fire: SceneryCartFire, crew: &[CrewPortrait], now: Moment) {
    draw(canvas, area, SceneryLayout { cart_column: area.width / 2, scale: 1, plain_until: 0 }, fire, now);
    if canvas.theme.has_pixels() {
        canvas.themed(canvas.theme.dark(), |canvas| draw_crew(canvas, area, crew));
    }
}

fn draw_crew(canvas: &mut Canvas, area: Rect, crew: &[CrewPortrait]) {
    const PITCH: i32 = 15;
    let (theme, middle) = (canvas.theme, area.width / 2);
    let rail = area.bottom().saturating_sub(GROUND as u16 / 2);
    for (place, portrait) in (0..).zip(crew) {
        let is_east = place % 2 == 1;
        let centre = i32::from(area.x + middle) + (21 + place / 2 * PITCH) * if is_east { 1 } else { -1 };
        let Some(left) = u16::try_from(centre - 7).ok().filter(|left| left + 14 <= area.right()) else { continue };
        let (picture, pose) = (portrait.picture, SpritePose { faces_west: is_east, ..portrait.pose });
        let top = rail.saturating_sub(picture.height() as u16);
        for cell in Rect::new(left + 1, top, 12, rail - top).positions() {
            let (x, y) = ((cell.x - left - 1) / 2, cell.y - top);
            if let Some(colour) = picture.pixel(x.into(), y.into(), portrait.role.rgb(), pose) {
                canvas.put(cell.x, cell.y, ' ', Style::new().bg(theme.colour(colour)));
            }
        }
        canvas.label(Rect::new(left, rail + 1, 14, 1), portrait.name.clone());
    }
}

#[derive(Clone, Copy)]
pub struct SceneryLayout {
    pub cart_column: u16,
    /// Cells to a pixel's width.
    pub scale: u16,
    /// Left of this column the wall is bare, for text to go on.
    pub plain_until: u16,
}

pub fn draw(canvas: &mut Canvas, area: Rect, layout: SceneryLayout, fire: SceneryCartFire, now: Moment) {
    let theme = canvas.theme;
    if !theme.has_pixels() {
        return draw_in_glyphs(canvas, area, layout.cart_column, fire);
    }
    let (scale, time) = (i32::from(layout.scale), animation_frame(now, 125));
    for cell in area.positions() {
        let column = cell.x - area.x;
        let x = (i32::from(column) - i32::from(layout.cart_column)).div_euclid(scale);
        let up = |half: i32| (2 * i32::from(area.bottom() - cell.y) - 1 - half) / scale - GROUND;
        let is_plain = column < layout.plain_until;
        let colour = |half| {
            let lit = subject(x, up(half), fire, time).unwrap_or_else(|| tunnel(x, up(half), is_plain));
            if fire == SceneryCartFire::Out { lit.faded() } else { lit }
        };
        let (upper, lower) = (theme.colour(colour(0)), theme.colour(colour(1)));
        canvas.put(cell.x, cell.y, if upper == lower { ' ' } else { '▀' }, Style::new().fg(upper).bg(lower));
    }
}

/// The cart and its fire. `x` runs from the cart's middle and `up` from the rail.
fn subject(x: i32, up: i32, fire: SceneryCartFire, time: i32) -> Option<Rgb> {
    let line = usize::try_from(CART.len() as i32 - 1 - up).ok().and_then(|line| CART.get(line));
    let part = line.zip(usize::try_from(x + 11).ok()).and_then(|(line, x)| line.as_bytes().get(x));
    let colour = match part {
        Some(b'r') => 0xd08a4a,
        Some(b'b') => [0x16131a, 0x1e1a22, 0x28222a, 0x342a30, 0x483432][(up - 3).clamp(0, 4) as usize],
        Some(b'v') => 0xa8703c,
        Some(b'w') => 0x6b5f5c,
        Some(b'c') if fire == SceneryCartFire::Out => 0x3a3438,
        Some(b'c') => [0x3a1208, 0xff7a1c, 0xb8340c][noise(x, up + time / 4) as usize % 3],
        _ if fire == SceneryCartFire::Out => {
            return (up > 10 && x.abs() < 4 && noise(x, up - time / 3).is_multiple_of(9))
                .then_some(ColourRole::Dim.rgb());
        }
        _ => return flame(x, up - 9, time),
    };
    Some(Rgb::hex(colour))
}

fn flame(x: i32, up: i32, time: i32) -> Option<Rgb> {
    if up < 0 || x.abs() > 10 {
        return None;
    }
    let lick = |x: i32| (noise(x, (up - time).div_euclid(3)) % 100) as f32 / 100.0;
    let body = 1.0 - ((x as f32 + 0.5) / 9.0).powi(2) - up as f32 / FLAME_HEIGHT;
    let heat = body + 0.5 * (0.5 * (lick(x) + lick(x + 1)) - 0.65);
    let is_spark = up < 19 && noise(x, up - time).is_multiple_of(53);
    let shades = [(0.72, 0xfff4c0), (0.52, 0xffd452), (0.3, 0xff9a2a), (0.12, 0xe4561a), (0.0, 0x9c2c12)];
    let shade = shades.into_iter().find(|&(least, _)| heat > least).map(|(_, colour)| colour);
    shade.or(is_spark.then_some(0xffb040)).map(Rgb::hex)
}

fn tunnel(x: i32, up: i32, is_plain: bool) -> Rgb {
    // The wall is one colour to a cell, so that text can lie on it.
    let coarse = if up < 0 { up } else { up | 1 };
    let distance = ((x * x) as f32 + ((coarse - 11) * (coarse - 11)) as f32 * 1.6).sqrt();
    let light = 1.0 / (1.0 + (distance / 17.0).powi(2));
    let surface = match up {
        -1 => return Rgb::hex(0x2a2c3a).toward(Rgb::hex(0xffd9a0), (light * 190.0) as u32),
        -2 if x.rem_euclid(6) < 3 => 0xf0a060,
        ..0 => 0x584840,
        _ if !is_plain && (x + 22).rem_euclid(42) < 2 => 0xe09858,
        _ if !is_plain && noise((x + coarse * 2).div_euclid(5), coarse).is_multiple_of(4) => 0x5c4a40,
        _ => 0x6c584a,
    };
    let Rgb(r, g, b) = Rgb::hex(surface).under([1.25 * light, 0.72 * light, 0.36 * light]);
    Rgb(r.saturating_add(DARKNESS.0), g.saturating_add(DARKNESS.1), b.saturating_add(DARKNESS.2))
}

fn draw_in_glyphs(canvas: &mut Canvas, area: Rect, cart_column: u16, fire: SceneryCartFire) {
    let rail = Rect { y: area.bottom().saturating_sub(2), height: 1, ..area }.intersection(area);
    canvas.row(rail, &row(ColourRole::Faint, "═╪".repeat(usize::from(area.width))));
    let top = rail.y.saturating_sub(PLAIN_CART.len() as u16);
    let place = Rect::new((area.x + cart_column).saturating_sub(8), top, 16, PLAIN_CART.len() as u16);
    let roles = [ColourRole::Gold, ColourRole::Ember].into_iter().chain(std::iter::repeat(ColourRole::Dim));
    let shows = |role| role == ColourRole::Dim || fire == SceneryCartFire::Burning;
    let rows: Vec<_> =
        roles.zip(PLAIN_CART).map(|(role, line)| row(role, if shows(role) { line } else { "" })).collect();
    canvas.rows(place.intersection(area), &rows);
}
