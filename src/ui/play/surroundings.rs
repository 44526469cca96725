//! A legend of just the things nearby, so that the map explains itself.

use std::collections::BTreeMap;

use ratatui::layout::Rect;

use super::context::ScreenContext;
use crate::game::Pos;
use crate::ui::map::sprites::{self, Sprite};
use crate::ui::paint::{Canvas, TextRow, capitalised, cut_top, row};
use crate::ui::theme::ColourRole;

const NEAR: u16 = 13;

pub fn draw(canvas: &mut Canvas, mut area: Rect, cx: &ScreenContext) {
    if area.height < 2 {
        return;
    }
    canvas.heading(cut_top(&mut area, 1), row(ColourRole::Dim, "Nearby"));
    let view = cx.view();
    let is_near = |pos: Pos| pos.steps_to(cx.seated.predicted) <= NEAR;
    let entry = |sprite: Sprite, name: &str| sprite.row().gap(1).then(ColourRole::Text, capitalised(name));
    let danger = view.warnings.iter().any(|warning| warning.harm.is_some());
    let enemies: BTreeMap<_, _> = view.enemies.iter().map(|enemy| (enemy.kind.title(), enemy.kind)).collect();
    let fixtures =
        view.fixtures.iter().filter(|fixture| is_near(fixture.pos)).filter_map(|fixture| {
            Some((sprites::fixture_name(fixture.kind).to_owned(), sprites::fixture(fixture.kind)?))
        });
    let loot = view.pickups.iter().filter(|pickup| is_near(pickup.pos));
    let things: BTreeMap<_, _> =
        fixtures.chain(loot.map(|pickup| (sprites::loot_name(pickup.loot), sprites::loot(pickup.loot)))).collect();
    let entries = (danger.then(|| entry(sprites::DANGER, "Step off!")).into_iter())
        .chain(enemies.into_iter().map(|(name, kind)| entry(sprites::enemy(kind), name)))
        .chain(is_near(view.cart.pos).then(|| entry(sprites::CART, "cart")))
        .chain(things.into_iter().map(|(name, sprite)| entry(sprite, &name)));
    canvas.rows(area, &TextRow::flowing(entries, area.width));
}
