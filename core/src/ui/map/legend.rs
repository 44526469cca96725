//! What the things in the mine are, drawn as the mine draws them: for the help, and for those nearby.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use ratatui::layout::Rect;
use ratatui::style::Style;

use super::actors::focus;
use super::minimap::RALLY_MARK;
use super::pictures::{self, SpritePose};
use super::sprites::{self, Pip, Sprite};
use super::{Zoom, cart};
use crate::client::SeatView;
use crate::game::{Class, EnemyKind, EnemyStatus, Item, Loot, Pos, SeatId, SiteKind};
use crate::ui::paint::{Canvas, TextRow, bold, capitalised, cut_top, key, row};
use crate::ui::theme::{ColourRole, DARKNESS};

const NEAR: u16 = 13;
/// A picture and its name take this many columns and rows. A boss does not fit, and has its name over the mine.
const CARD: (u16, u16) = (12, 5);

/// A thing and its name.
pub struct LegendEntry(Sprite, String);

impl LegendEntry {
    fn new(sprite: Sprite, name: impl Into<String>) -> Self {
        Self(sprite, name.into())
    }

    fn row(&self) -> TextRow {
        self.0.row().gap(1).then(ColourRole::Text, &self.1)
    }

    fn draw_card(&self, canvas: &mut Canvas, card: Rect) {
        let (Sprite { picture, role, .. }, theme) = (self.0, canvas.theme);
        let (left, top) = (i32::from(card.width) / 2 - picture.width() / 2, 8 - picture.height());
        for cell in (Rect { height: 4, width: card.width - 1, ..card }).positions() {
            let (x, y) = (i32::from(cell.x - card.x) - left, 2 * i32::from(cell.y - card.y) - top);
            let pixel = |y| picture.pixel(x, y, role.rgb(), SpritePose::default());
            let [upper, lower] = [y, y + 1].map(|y| theme.colour(pixel(y).unwrap_or(DARKNESS)));
            canvas.put(cell.x, cell.y, if upper == lower { ' ' } else { '▄' }, Style::new().fg(lower).bg(upper));
        }
        let name = row(ColourRole::Text, &self.1).cut(card.width - 1).centred();
        canvas.row(Rect { y: card.y + 4, width: card.width - 1, ..card }, &name);
    }
}

/// Draws as many entries as fit at the top of `area`, and shrinks it by the lines used.
pub fn draw(canvas: &mut Canvas, area: &mut Rect, entries: &[LegendEntry], zoom: Zoom) {
    if zoom == Zoom::Far || !canvas.theme.has_pixels() || area.width < CARD.0 || area.height < CARD.1 {
        return canvas.flow(area, TextRow::flowing(entries.iter().map(LegendEntry::row), area.width));
    }
    let pictured: Vec<_> = entries.iter().filter(|entry| (1..=8).contains(&entry.0.picture.height())).collect();
    for line in pictured.chunks((area.width / CARD.0).into()).take((area.height / CARD.1).into()) {
        let strip = cut_top(area, CARD.1);
        for (entry, place) in line.iter().zip(0..) {
            entry.draw_card(canvas, Rect { x: strip.x + place * CARD.0, width: CARD.0, ..strip });
        }
    }
}

/// All that a newcomer needs to tell apart. The rest is named as it comes near.
pub fn essentials(seat: SeatId, class: Class) -> Vec<LegendEntry> {
    let other = SeatId::all().find(|&other| other != seat).unwrap_or(seat);
    let hero = |seat, is_mine| Sprite { picture: pictures::hero(class), solid: true, ..sprites::hero(seat, is_mine) };
    vec![
        LegendEntry::new(hero(seat, true), "you"),
        LegendEntry::new(hero(other, false), "teammate"),
        LegendEntry::new(sprites::downed(other, false), "fallen"),
        LegendEntry::new(Sprite { picture: cart::PICTURE, ..sprites::CART }, "the cart"),
        LegendEntry::new(sprites::enemy(EnemyKind::Crawler), "weak enemy"),
        LegendEntry::new(sprites::enemy(EnemyKind::Brute), "elite enemy"),
        LegendEntry::new(sprites::loot(Loot::Coal), "coal"),
        LegendEntry::new(sprites::loot(Loot::Ore), "ore"),
        LegendEntry::new(sprites::loot(Loot::Item(Item::Bandage)), "an item"),
        LegendEntry::new(sprites::site(SiteKind::Cache), "a detour"),
    ]
}

pub fn status_mark(status: EnemyStatus) -> TextRow {
    sprites::status(status).map_or_else(|| sprites::MOUND.row(), |Pip(glyph, role)| bold(role, glyph))
}

/// The marks on the minimap.
pub fn minimap() -> [TextRow; 5] {
    [key("@", "you"), key("■", "cart"), key("◆", "goal"), key(sprites::SITE_MARK, "site"), key(RALLY_MARK, "rally")]
}

/// What is near the player, with the most pressing first, since a small screen has room for only a few.
pub fn nearby(seated: &SeatView) -> Vec<LegendEntry> {
    let (view, here) = (&seated.scene.view, focus(seated));
    let is_near = |pos: Pos| pos.steps_to(here) <= NEAR;
    let kinds: BTreeMap<_, _> =
        view.enemies.iter().map(|enemy| ((Reverse(enemy.kind.rank()), enemy.kind.title()), enemy.kind)).collect();
    let sites = view.sites.iter().filter(|site| !site.is_used && is_near(site.pos));
    let fixtures =
        view.fixtures.iter().filter(|fixture| is_near(fixture.pos)).filter_map(|fixture| {
            Some((sprites::fixture_name(fixture.kind).to_owned(), sprites::fixture(fixture.kind)?))
        });
    let loot = view.pickups.iter().filter(|pickup| is_near(pickup.pos));
    let patches = view.patches.iter().filter(|patch| is_near(patch.pos));
    let things: BTreeMap<_, _> = fixtures
        .chain(loot.map(|pickup| (sprites::loot_name(pickup.loot), sprites::loot(pickup.loot))))
        .chain(patches.map(|patch| (patch.kind.title().to_owned(), sprites::patch(patch.kind))))
        .collect();
    let fittings = view.mine.fittings.iter().filter(|_| is_near(view.cart.pos));
    (kinds.into_values().map(|kind| LegendEntry::new(sprites::enemy(kind), kind.title())))
        .chain(sites.map(|site| LegendEntry::new(sprites::site(site.kind), site.kind.title())))
        .chain(things.into_iter().map(|(name, sprite)| LegendEntry::new(sprite, capitalised(name))))
        .chain(fittings.map(|&fitting| LegendEntry::new(sprites::fitting(fitting), fitting.title())))
        .collect()
}
