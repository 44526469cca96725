//! The pick that waits beside the fight. The digits are the items' keys, so a key must first lend them to it.

use ratatui::layout::Rect;

use super::context::ScreenContext;
use super::relics;
use super::suggestion::Suggestion;
use crate::game::Relic;
use crate::ui::paint::{Canvas, TextRow, bold, chip, cut_bottom, cut_top, inset, row};
use crate::ui::theme::ColourRole;

/// Draws at the bottom of the side panel and shrinks it, leaving `kept` lines. False if there is no room or no offer.
pub fn draw_in_corner(canvas: &mut Canvas, side: &mut Rect, kept: u16, cx: &ScreenContext) -> bool {
    let Some((build, offer)) = cx.hero().and_then(|hero| Some((&hero.build, hero.build.offer?))) else { return false };
    let room = usize::from(side.height.saturating_sub(kept));
    let mut layouts = [true, false].into_iter().map(|is_roomy| cards(offer, is_roomy, side.width, cx));
    let Some(rows) = layouts.find(|rows| rows.len() < room) else { return false };
    let mut corner = cut_bottom(side, rows.len() as u16 + 1);
    canvas.heading(cut_top(&mut corner, 1), relics::offer_heading(build));
    canvas.rows(corner, &rows);
    true
}

/// Without room, a combo is only a plus sign after the title.
fn cards(offer: [Relic; 3], is_roomy: bool, width: u16, cx: &ScreenContext) -> Vec<TextRow> {
    let card = |(relic, number)| {
        let combo = relics::combo(relic, cx, width);
        let mark = if combo.is_some() && !is_roomy { " +" } else { "" };
        let title = name(relic, number, cx).bold(ColourRole::Good, mark).cut(width);
        [title]
            .into_iter()
            .chain(row(ColourRole::Text, line(relic, cx)).wrapped(width))
            .chain(combo.filter(|_| is_roomy))
    };
    offer.into_iter().zip(1..).flat_map(card).collect()
}

/// For a screen with no room in its corner: it takes lines from the map, so it shows only once it is asked for.
pub fn draw_as_strip(canvas: &mut Canvas, area: &mut Rect, cx: &ScreenContext) {
    let Some(offer) = cx.hero().and_then(|hero| hero.build.offer) else { return };
    let lines = offer.into_iter().zip(1..).map(|(relic, number)| {
        let line = name(relic, number, cx).gap(1).then(ColourRole::Text, line(relic, cx));
        let combo = relics::combo(relic, cx, area.width.saturating_sub(line.width() + 3).max(1));
        line.gap(1).join(combo.unwrap_or_default()).trimmed().hanging(4)
    });
    let rows = TextRow::wrap_all(lines, area.width.saturating_sub(2));
    canvas.rows(inset(cut_bottom(area, rows.len() as u16), 1, 0), &rows);
}

/// The keys that take it, and its title.
fn name(relic: Relic, number: u8, cx: &ScreenContext) -> TextRow {
    let keys = if cx.is_picking {
        chip(ColourRole::Gold, number)
    } else {
        bold(ColourRole::Ember, format!("{} {number}", cx.keys.name(Suggestion::key_for_pick(cx.seated))))
    };
    keys.gap(1).join(relics::title(relic, relics::rank_on_offer(relic, cx)))
}

fn line(relic: Relic, cx: &ScreenContext) -> String {
    relic.offer_line(relics::rank_on_offer(relic, cx))
}
