//! The line of gauges on a large screen: the throttle, the wake meter and the gallery.

use ratatui::layout::Rect;

use super::context::ScreenContext;
use crate::game::{MineState, Throttle, Twist, Wake};
use crate::ui::input::KeyAction;
use crate::ui::paint::{Canvas, TextRow, bold, chip, pips, row};
use crate::ui::theme::ColourRole;

pub fn draw(canvas: &mut Canvas, area: Rect, cx: &ScreenContext, mine: &MineState) {
    let setter =
        mine.stoker.map(|seat| row(ColourRole::Dim, " by ").then(ColourRole::Seat(seat), cx.you_or_name(seat)));
    // A fixed width keeps the meter still when the setter changes.
    let fire = throttle(mine.throttle, cx).join(setter.unwrap_or_default()).fitted(29);
    let meter = pips(wake_colour(mine.wake), mine.wake.percent, 100_u8, 10);
    let gauges = fire.then(ColourRole::Dim, "  Mine ").join(meter).gap(1).join(wake_title(mine.wake));

    let (ground, twist) = (mine.gallery.ground, mine.gallery.twist);
    let twist_line = |with_blurb: bool| {
        let blurb = if with_blurb { format!(": {}", twist.blurb()) } else { String::new() };
        (twist != Twist::Quiet).then(|| bold(ColourRole::Violet, twist.title()).then(ColourRole::Dim, blurb))
    };
    let place = [
        twist_line(area.width >= 130),
        Some(row(ColourRole::Dim, ground.title())),
        (mine.peril.level() > 0).then(|| row(ColourRole::Danger, format!("Peril {}", mine.peril))),
    ];
    let place = TextRow::fitting(place.into_iter().flatten(), area.width.saturating_sub(gauges.width() + 2));
    canvas.row(area, &gauges.spread(place, area.width));
}

/// The keys stand either side of the setting, and are faint where they would do nothing.
fn throttle(throttle: Throttle, cx: &ScreenContext) -> TextRow {
    let key = |command, setting: Throttle| {
        let name = cx.keys.name(command);
        if cx.seated.can_throttle() && setting != throttle {
            bold(ColourRole::Ember, name)
        } else {
            row(ColourRole::Faint, name)
        }
    };
    let setting = match throttle {
        Throttle::Banked => chip(ColourRole::Cold, throttle.title()),
        Throttle::Steady => row(ColourRole::Text, format!(" {} ", throttle.title())),
        Throttle::Stoked => chip(ColourRole::Ember, throttle.title()),
    };
    row(ColourRole::Dim, "Fire ")
        .join(key(KeyAction::Bank, throttle.down()))
        .join(setting)
        .join(key(KeyAction::Stoke, throttle.up()))
}

fn wake_colour(wake: Wake) -> ColourRole {
    match wake.level.0 {
        0..=1 => ColourRole::Cold,
        2..=4 => ColourRole::Gold,
        _ => ColourRole::Danger,
    }
}

pub fn wake_title(wake: Wake) -> TextRow {
    bold(wake_colour(wake), wake.level.title())
}
