//! The game screen: the mine, with everything that must stay in sight around it.

use ratatui::layout::Rect;

use super::context::ScreenContext;
use super::{crew, feed, hud, prompts, recap, surroundings};
use crate::game::Control;
use crate::protocol::HANDBACK_WITHIN;
use crate::ui::LEAST_SIZE;
use crate::ui::map::{MapAppearance, MapRenderer, MinimapExtent};
use crate::ui::paint::{Canvas, cut_bottom, cut_left, cut_right, cut_top, inset, row};
use crate::ui::theme::ColourRole;

/// Steps at the start of a run in which the player's character is pointed out.
const INTRODUCTION: u32 = 60;

/// Whether the map, from near, would still show as many tiles as it does in the smallest terminal.
pub fn can_zoom(area: Rect) -> bool {
    area.width >= 144 && area.height >= 36
}

pub fn draw(canvas: &mut Canvas, mut area: Rect, cx: &ScreenContext, map: &mut MapRenderer) {
    let is_large = area.width >= 120 && area.height >= 35;
    hud::draw_objective(canvas, inset(cut_top(&mut area, 1), 1, 0), cx);
    hud::draw_rail(canvas, inset(cut_top(&mut area, 1), 1, 0), cx);
    hud::draw_vitals(canvas, inset(cut_bottom(&mut area, 2), 1, 0), cx);
    let side_width = match area.width {
        _ if is_large => 40,
        100.. => 32,
        width if width >= LEAST_SIZE.width => 28,
        _ => 0,
    };
    if is_large {
        draw_side(canvas, cut_right(&mut area, side_width), cx, map, true);
        recap::draw(canvas, &mut area, cx);
        prompts::draw_notices(canvas, &mut area, cx);
    } else {
        if cx.recap.is_none() {
            let lines = (area.height / 6).max(2);
            feed::draw(canvas, inset(cut_bottom(&mut area, lines), 1, 0), cx);
        }
        recap::draw(canvas, &mut area, cx);
        prompts::draw_notices(canvas, &mut area, cx);
        draw_side(canvas, cut_right(&mut area, side_width), cx, map, false);
    }
    map.draw(canvas, area, cx.seated, appearance(cx), cx.now);
    if cx.is_live() {
        prompts::draw_over_map(canvas, area, cx);
    }
}

fn appearance(cx: &ScreenContext) -> MapAppearance {
    let is_driven = cx.hero().is_some_and(|hero| hero.control != Control::Player);
    let just_back =
        cx.state.recap.as_ref().is_some_and(|recap| {
            cx.now.since(recap.made) < if is_driven { HANDBACK_WITHIN } else { HANDBACK_WITHIN / 5 }
        });
    if !cx.is_live() {
        MapAppearance::Stale
    } else if just_back || cx.view().progress.now.0 < INTRODUCTION {
        MapAppearance::Spotlit
    } else {
        MapAppearance::Live
    }
}

fn draw_side(canvas: &mut Canvas, mut area: Rect, cx: &ScreenContext, map: &MapRenderer, with_feed: bool) {
    cut_left(&mut area, 1);
    cut_right(&mut area, 1);
    if area.is_empty() {
        return;
    }
    // A large crew gives up its second lines before the minimap and the legend give up their room.
    let kept = if area.height >= 15 { 6 } else { 0 };
    let mut for_crew = Rect { height: area.height - kept, ..area };
    crew::draw(canvas, &mut for_crew, cx);
    area = Rect { height: for_crew.height + kept, ..for_crew };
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
