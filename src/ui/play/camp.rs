//! Between maps: ore is banked, and each player picks an upgrade.

use ratatui::layout::Rect;

use super::context::ScreenContext;
use super::lobby;
use crate::client::Intent;
use crate::game::{Action, Hero};
use crate::ui::input::{Key, digit};
use crate::ui::paint::{Canvas, Dialog, TextRow, bold, chip, columns, cut_bottom, cut_top, key, row};
use crate::ui::theme::ColourRole;

pub fn pick(key: Key, hero: &Hero) -> Option<Intent> {
    let offer = hero.offers.first()?;
    let place = digit(key).filter(|&place| place < offer.len())?;
    Some(Intent::Act(Action::PickUpgrade(place as u8)))
}

pub fn draw(canvas: &mut Canvas, area: Rect, cx: &ScreenContext) {
    let mut area = lobby::page(canvas, area, cx, "Camp");
    let Some(hero) = cx.hero() else { return };
    let progress = &cx.view().progress;
    let gap = u16::from(area.height >= 18);
    let next = match hero.offers.first() {
        Some(_) => chip(ColourRole::Gold, "1 2 3").bold(ColourRole::Gold, " picks an upgrade for the rest of the run"),
        None => lobby::call_to_action(cx, "go deeper"),
    };
    canvas.row(cut_bottom(&mut area, 1), &next.centred());
    cut_top(&mut area, gap);
    let banked =
        row(ColourRole::Text, "The crew has banked ").bold(ColourRole::Gold, format!("{} ore", progress.ore_banked));
    canvas.flow(&mut area, [banked.then(ColourRole::Text, format!(". Your share of {} is safe.", hero.tally.share))]);
    cut_top(&mut area, gap);
    match hero.offers.first() {
        Some(offer) if area.width >= 76 => {
            for ((upgrade, number), card) in offer.iter().zip(1..).zip(columns(cut_top(&mut area, 5), 3)) {
                let title = chip(ColourRole::Gold, number).gap(1).bold(ColourRole::Gold, upgrade.title());
                let mut inner = canvas.frame(card, ColourRole::Gold, title);
                canvas.flow(&mut inner, [row(ColourRole::Text, upgrade.blurb())]);
            }
        }
        _ => canvas.flow(&mut area, offer_rows(hero)),
    }
    canvas.flow(&mut area, owned(hero));
    lobby::draw_crew_and_feed(canvas, area, cx);
}

fn offer_rows(hero: &Hero) -> impl Iterator<Item = TextRow> {
    hero.offers.first().into_iter().flatten().zip(1..).map(|(upgrade, number)| {
        chip(ColourRole::Gold, number)
            .gap(1)
            .bold(ColourRole::Text, upgrade.title())
            .gap(1)
            .then(ColourRole::Dim, upgrade.blurb())
            .hanging(4)
    })
}

fn owned(hero: &Hero) -> impl Iterator<Item = TextRow> {
    hero.upgrades
        .iter()
        .map(|upgrade| bold(ColourRole::Good, format!("✓ {} ", upgrade.title())).then(ColourRole::Dim, upgrade.blurb()))
}

/// For a player who missed the camp, and picks in the mine.
pub fn dialog(cx: &ScreenContext) -> Dialog {
    let rows: Vec<TextRow> = cx.hero().into_iter().flat_map(|hero| offer_rows(hero).chain(owned(hero))).collect();
    Dialog::new(ColourRole::Gold, "Upgrades", 68)
        .body(rows.is_empty().then(|| row(ColourRole::Text, "None yet. You pick one at each camp.")))
        .body(rows)
        .keys([key("Esc", "close")])
}
