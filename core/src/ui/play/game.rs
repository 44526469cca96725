//! The game screen: the mine, with everything that must stay in sight around it.

use ratatui::layout::Rect;

use super::context::ScreenContext;
use super::tips::Tip;
use super::{crew, feed, hand_over, hud, messages, mine_gauges, offer, prompts, recap, relics, watching};
use crate::game::Control;
use crate::protocol::HANDBACK_WITHIN;
use crate::ui::map::{MapAppearance, MapRenderer, MinimapExtent, Zoom, legend};
use crate::ui::paint::{Canvas, TextRow, cut_bottom, cut_right, cut_top, inset, row};
use crate::ui::theme::ColourRole;

const SIDE_WIDTH: u16 = 40;
/// Steps at the start of a run in which the player's character is pointed out.
const INTRODUCTION: u32 = 60;

/// Whether the map, from near, would still show as many tiles as it does in the smallest terminal.
pub fn can_zoom(area: Rect) -> bool {
    area.width >= 144 && area.height >= 36
}

/// A large screen has a side panel. On any other the mine takes the whole width, and the crew a line above it.
pub fn draw(canvas: &mut Canvas, mut area: Rect, cx: &ScreenContext, map: &mut MapRenderer, tip: Option<Tip>) {
    let is_large = area.width >= 120 && area.height >= 35;
    let message_rows = if is_large || area.height < 23 { 2 } else { 3 };
    hud::draw_top_line(canvas, inset(cut_top(&mut area, 1), 1, 0), cx, &mut map.wayfinder);
    hud::draw_rail(canvas, inset(cut_top(&mut area, 1), 1, 0), cx, is_large);
    let next_host = if cx.roster().succession.is_none() { TextRow::default() } else { hand_over::in_brief(cx) };
    let aside = if is_large { TextRow::default() } else { next_host.join(watching::in_brief(cx)) };
    hud::draw_vitals(canvas, inset(cut_bottom(&mut area, 2), 1, 0), aside, cx);
    let mut has_offer_in_corner = false;
    if is_large {
        mine_gauges::draw(canvas, inset(cut_top(&mut area, 1), 1, 0), cx, &cx.view().mine);
        let mut side = inset(cut_right(&mut area, SIDE_WIDTH), 1, 0);
        has_offer_in_corner =
            !cx.is_watching() && offer::draw_in_corner(canvas, &mut side, cx.crew().count() as u16, cx);
        cut_bottom(&mut side, has_offer_in_corner.into());
        draw_side(canvas, side, cx, map);
    } else {
        let strip = crew::strip(cx, area.width.saturating_sub(2));
        canvas.rows(inset(cut_top(&mut area, strip.len() as u16), 1, 0), &strip);
    }
    let is_picking_below = cx.is_picking && !has_offer_in_corner;
    if is_picking_below {
        offer::draw_as_strip(canvas, &mut area, cx);
    }
    recap::draw(canvas, &mut area, cx);
    prompts::draw_notices(canvas, &mut area, cx);
    let least_rows = if is_picking_below || cx.recap.is_some() { 0 } else { message_rows };
    messages::draw(canvas, &mut area, least_rows, !is_large, cx, tip);
    map.draw(canvas, area, cx.seated, appearance(cx), cx.now);
    if cx.is_live() {
        prompts::draw_halt(canvas, area, cx);
    }
}

fn appearance(cx: &ScreenContext) -> MapAppearance {
    let is_driven = cx.hero().is_some_and(|hero| hero.control != Control::Player);
    let just_back =
        cx.state.recap.as_ref().is_some_and(|recap| {
            cx.now.since(recap.made) < if is_driven { HANDBACK_WITHIN } else { HANDBACK_WITHIN / 5 }
        });
    if cx.is_stale() {
        MapAppearance::Stale
    } else if just_back || cx.view().progress.now.0 < INTRODUCTION && !cx.is_watching() {
        MapAppearance::Spotlit
    } else {
        MapAppearance::Live
    }
}

fn draw_side(canvas: &mut Canvas, mut area: Rect, cx: &ScreenContext, map: &MapRenderer) {
    let shelf = relics::shelf(cx, area.width);
    let spare = area.height.saturating_sub(cx.crew().count() as u16);
    let shelf_rows = if shelf.is_empty() || spare < 2 { 0 } else { spare.min(shelf.len() as u16 + 1) };
    // A large crew gives up its second lines before the minimap and the legend give up their room.
    let kept = shelf_rows + (spare - shelf_rows).saturating_sub(1 + cx.absent().count() as u16).min(8);
    let mut for_crew = Rect { height: area.height - kept, ..area };
    crew::draw(canvas, &mut for_crew, cx);
    area = Rect { height: for_crew.height + kept, ..for_crew };
    if shelf_rows > 0 {
        cut_top(&mut area, 1);
        relics::draw_shelf(canvas, cut_top(&mut area, shelf_rows), &shelf, cx);
    }
    let heading = |canvas: &mut Canvas, area: &mut Rect, title: &str| {
        cut_top(area, 1);
        canvas.heading(cut_top(area, 1), row(ColourRole::Dim, title).cut(area.width));
    };
    let (terrain, spare) = (&cx.seated.terrain, (area.height / 5).max(3));
    if area.height >= 9 {
        heading(canvas, &mut area, &terrain.name);
        let rows = MinimapExtent::Nearby.rows(terrain, area.width, spare);
        map.draw_minimap(canvas, cut_top(&mut area, rows), MinimapExtent::Nearby, cx.seated);
    }
    let rows = match (map.zoom, area.height) {
        (Zoom::Near, 19..) => 10,
        (Zoom::Near, 11..) => 5,
        (_, height) => (height / 4).min(5),
    };
    if rows > 1 {
        heading(canvas, &mut area, "Nearby");
        legend::draw(canvas, &mut cut_top(&mut area, rows), &legend::nearby(cx.seated), map.zoom);
    }
    heading(canvas, &mut area, "Events");
    feed::draw(canvas, area, cx);
}
