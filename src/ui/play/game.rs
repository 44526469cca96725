//! The game screen: the mine, with everything that must stay in sight around it.

use ratatui::layout::Rect;

use super::context::ScreenContext;
use super::tips::Tip;
use super::{crew, feed, hud, mine_gauges, offer, prompts, recap, relics, surroundings};
use crate::game::Control;
use crate::protocol::HANDBACK_WITHIN;
use crate::ui::LEAST_SIZE;
use crate::ui::map::{MapAppearance, MapRenderer, MinimapExtent};
use crate::ui::paint::{Canvas, cut_bottom, cut_right, cut_top, inset, row};
use crate::ui::theme::ColourRole;

/// Steps at the start of a run in which the player's character is pointed out.
const INTRODUCTION: u32 = 60;

/// Whether the map, from near, would still show as many tiles as it does in the smallest terminal.
pub fn can_zoom(area: Rect) -> bool {
    area.width >= 144 && area.height >= 36
}

pub fn draw(canvas: &mut Canvas, mut area: Rect, cx: &ScreenContext, map: &mut MapRenderer, tip: Option<Tip>) {
    let is_large = area.width >= 120 && area.height >= 35;
    hud::draw_objective(canvas, inset(cut_top(&mut area, 1), 1, 0), cx, &mut map.wayfinder);
    hud::draw_rail(canvas, inset(cut_top(&mut area, 1), 1, 0), cx);
    mine_gauges::draw(canvas, inset(cut_top(&mut area, 1), 1, 0), cx, &cx.view().mine);
    hud::draw_vitals(canvas, inset(cut_bottom(&mut area, 2), 1, 0), cx);
    let side_width = match area.width {
        _ if is_large => 40,
        100.. => 32,
        width if width >= LEAST_SIZE.width => 28,
        _ => 0,
    };
    // The side panel also holds relics and a pick, so it runs down beside the feed. A recap needs the whole width.
    let is_side_tall = is_large || cx.recap.is_none();
    let mut has_offer_in_corner = false;
    if is_side_tall {
        let mut side = inset(cut_right(&mut area, side_width), 1, 0);
        has_offer_in_corner = offer::draw_in_corner(canvas, &mut side, cx.crew().count() as u16, cx);
        cut_bottom(&mut side, (is_large && has_offer_in_corner).into());
        draw_side(canvas, side, cx, map, is_large);
    }
    if cx.is_picking && !has_offer_in_corner {
        offer::draw_as_strip(canvas, &mut area, cx);
    } else if !is_large && cx.recap.is_none() {
        let lines = (area.height / 6).max(2);
        feed::draw(canvas, inset(cut_bottom(&mut area, lines), 1, 0), cx);
    }
    recap::draw(canvas, &mut area, cx);
    prompts::draw_notices(canvas, &mut area, cx);
    if !is_side_tall {
        let side = inset(cut_right(&mut area, side_width), 1, 0);
        draw_side(canvas, side, cx, map, false);
    }
    let lines = prompts::over_map(area, cx, tip);
    map.keep_labels_within(lines.uncovered);
    map.draw(canvas, area, cx.seated, appearance(cx), cx.now);
    lines.draw(canvas);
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
    } else if just_back || cx.view().progress.now.0 < INTRODUCTION {
        MapAppearance::Spotlit
    } else {
        MapAppearance::Live
    }
}

fn draw_side(canvas: &mut Canvas, mut area: Rect, cx: &ScreenContext, map: &MapRenderer, with_feed: bool) {
    if area.is_empty() {
        return;
    }
    let shelf = relics::shelf(cx, area.width);
    let spare = area.height.saturating_sub(cx.crew().count() as u16);
    let shelf_rows = if shelf.is_empty() || spare < 2 { 0 } else { spare.min(shelf.len() as u16 + 1) };
    // A large crew gives up its second lines before the minimap and the legend give up their room.
    let for_maps =
        if area.height >= 15 { (spare - shelf_rows).saturating_sub(1 + cx.absent().count() as u16).min(8) } else { 0 };
    let kept = shelf_rows + for_maps;
    let mut for_crew = Rect { height: area.height - kept, ..area };
    crew::draw(canvas, &mut for_crew, cx);
    area = Rect { height: for_crew.height + kept, ..for_crew };
    if shelf_rows > 0 {
        cut_top(&mut area, with_feed.into());
        relics::draw_shelf(canvas, cut_top(&mut area, shelf_rows), &shelf, cx);
    }
    // The legend keeps a heading and two lines.
    let spare = if with_feed { area.height / 4 } else { area.height.saturating_sub(4).min(6) };
    if spare >= 2 {
        cut_top(&mut area, with_feed.into());
        let terrain = &cx.seated.terrain;
        canvas.heading(cut_top(&mut area, 1), row(ColourRole::Dim, &terrain.name).cut(area.width));
        let rows = MinimapExtent::Nearby.rows(terrain, area.width, spare);
        map.draw_minimap(canvas, cut_top(&mut area, rows), MinimapExtent::Nearby, cx.seated);
    }
    cut_top(&mut area, with_feed.into());
    let rows = if with_feed { (area.height / 3).min(8) } else { area.height };
    surroundings::draw(canvas, cut_top(&mut area, rows), cx);
    if with_feed {
        cut_top(&mut area, 1);
        canvas.heading(cut_top(&mut area, 1), row(ColourRole::Dim, "Events"));
        feed::draw(canvas, area, cx);
    }
}
