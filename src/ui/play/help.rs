//! The keys, the rules of the mine, its symbols and what a drop means.

use ratatui::layout::Rect;
use strum::IntoEnumIterator;

use super::context::ScreenContext;
use crate::game::{EnemyKind, FixtureKind, GateLock, Item, Loot};
use crate::ui::input::KeyAction;
use crate::ui::map::sprites::{self, Sprite};
use crate::ui::paint::{Canvas, TextRow, bold, centred, chip, cut_bottom, cut_top, key, labelled, row};
use crate::ui::theme::ColourRole;

type HelpPage = fn(&ScreenContext, u16) -> Vec<TextRow>;

pub const PAGES: [(&str, HelpPage); 4] = [("Keys", keys), ("The run", run), ("Symbols", symbols), ("Your seat", seat)];

pub fn draw(canvas: &mut Canvas, area: Rect, cx: &ScreenContext, page: usize) {
    let mut inner = canvas.frame(centred(area, 80, 23), ColourRole::Ember, bold(ColourRole::Ember, "Help"));
    let tabs = PAGES.iter().enumerate().map(|(place, (name, _))| {
        if place == page { chip(ColourRole::Ember, name) } else { row(ColourRole::Dim, format!(" {name} ")) }
    });
    canvas.row(cut_top(&mut inner, 2), &TextRow::fitting(tabs, inner.width));
    canvas.row(cut_bottom(&mut inner, 1), &key("←→", "more").gap(2).join(key("Esc", "close")));
    let rows = PAGES.get(page).map(|(_, rows)| rows(cx, inner.width)).unwrap_or_default();
    canvas.flow(&mut inner, rows);
}

/// Entries side by side, as many to a line as have `least` columns each.
fn grid(entries: impl IntoIterator<Item = TextRow>, least: u16, width: u16) -> Vec<TextRow> {
    let across = (width / least).max(1);
    TextRow::flowing(entries.into_iter().map(|entry| entry.fitted(((width + 2) / across).saturating_sub(2))), width)
}

fn keys(cx: &ScreenContext, width: u16) -> Vec<TextRow> {
    let entry =
        |name: String, does: &str| bold(ColourRole::Ember, format!("{name:<6}")).gap(1).then(ColourRole::Text, does);
    let bound = |command, does| entry(cx.keys.name(command), does);
    let several =
        |commands: &[KeyAction]| commands.iter().map(|&each| cx.keys.name(each)).collect::<Vec<_>>().join(" ");
    let entries = [
        entry(cx.keys.move_names(), "set a heading"),
        bound(KeyAction::Stop, "stop"),
        bound(KeyAction::Follow, "follow the cart"),
        bound(KeyAction::Interact, "revive, use, mend"),
        entry(several(&KeyAction::ABILITIES), "abilities"),
        entry(several(&KeyAction::ITEMS), "items"),
        bound(KeyAction::Target, "next target"),
        bound(KeyAction::Map, "map"),
        bound(KeyAction::Zoom, "zoom, in a large window"),
        bound(KeyAction::Chat, "chat"),
        bound(KeyAction::Calls, "quick calls"),
        bound(KeyAction::Ping, "ping"),
        bound(KeyAction::Votes, "call a vote"),
        bound(KeyAction::Autopilot, "autopilot"),
        bound(KeyAction::Upgrades, "upgrades"),
        bound(KeyAction::Recap, "what you missed"),
        entry(several(&[KeyAction::Yes, KeyAction::No]), "vote yes, no"),
        entry("Esc".to_owned(), "quit"),
    ];
    let mut rows = grid(entries, 23, width.min(64));
    let abilities = cx.hero().into_iter().flat_map(|hero| KeyAction::ABILITIES.into_iter().zip(hero.class.abilities()));
    rows.extend([
        TextRow::default(),
        row(
            ColourRole::Dim,
            "You attack by yourself: your job is where to stand. Click to walk or to aim, right-click to ping.",
        ),
        TextRow::default(),
    ]);
    rows.extend(abilities.map(|(command, ability)| {
        bound(command, ability.title()).gap(1).then(ColourRole::Dim, ability.blurb()).hanging(7)
    }));
    rows
}

fn run(_: &ScreenContext, _: u16) -> Vec<TextRow> {
    let fact = |label, text: &str| labelled(label, 9, row(ColourRole::Text, text));
    let item = |item: Item| labelled(item.title(), 9, row(ColourRole::Text, item.blurb()));
    let facts = [
        fact("Goal", "Get the cart to the lift. It rolls while someone is beside it."),
        fact(
            "Coal",
            "The fire burns it. Walk over coal and bring it back, or the light shrinks and the dark bites harder.",
        ),
        fact("Ammo", "Refills beside the cart."),
        fact("Danger", "Hatched floor is about to be struck. Step off it."),
        fact(
            "Down",
            "At zero health a teammate has 30 s to revive you. After that you are out until the next checkpoint.",
        ),
        fact("Losing", "The run ends when nobody stands, or the cart's three segments have all broken."),
        TextRow::default(),
    ];
    facts.into_iter().chain(Item::iter().map(item)).collect()
}

fn symbols(cx: &ScreenContext, width: u16) -> Vec<TextRow> {
    let entry = |sprite: Sprite, name: &str| sprite.row().gap(1).then(ColourRole::Text, name);
    let seat = cx.seated.seat;
    let crew = [
        entry(sprites::hero(seat, true), "you"),
        entry(sprites::downed(seat), "downed"),
        entry(sprites::CART, "the cart"),
        entry(sprites::DANGER, "about to hit"),
        entry(Sprite::line(['~', '~'], ColourRole::Cold), "water: slow"),
        entry(Sprite::line(['^', '^'], ColourRole::Danger), "embers: burn"),
        entry(Sprite::line([':', ':'], ColourRole::Dim), "chasm"),
    ];
    let loot = [Loot::Coal, Loot::Ore, Loot::Key].into_iter().chain(Item::iter().map(Loot::Item));
    let fixtures = [
        FixtureKind::Gate { lock: GateLock::Key, open: false },
        FixtureKind::Gate { lock: GateLock::Levers, open: false },
        FixtureKind::Lever { pulled: false },
        FixtureKind::Switch { long_way: false },
        FixtureKind::Switch { long_way: true },
        FixtureKind::Rubble,
        FixtureKind::Checkpoint { passed: false },
        FixtureKind::Lift,
        FixtureKind::Turret,
        FixtureKind::Flare { light: 0 },
        FixtureKind::Fire,
    ];
    let fixtures =
        fixtures.into_iter().filter_map(|kind| Some(entry(sprites::fixture(kind)?, sprites::fixture_name(kind))));
    let things = crew.into_iter().chain(loot.map(|loot| entry(sprites::loot(loot), &sprites::loot_name(loot))));
    let mut rows = grid(things.chain(fixtures), 15, width.min(74));
    rows.push(TextRow::default());
    rows.extend(EnemyKind::in_campaign().map(|kind| {
        entry(sprites::enemy(kind), kind.title()).fitted(15).then(ColourRole::Dim, kind.blurb()).cut(width)
    }));
    rows
}

fn seat(cx: &ScreenContext, _: u16) -> Vec<TextRow> {
    let fact = |label, text: TextRow| [labelled(label, 8, text), TextRow::default()];
    let bars = "The bar by each name shows how lately the host heard that player. A countdown beside it is the time they have to return.";
    let facts = [
        fact("Rules", row(ColourRole::Text, cx.roster().rules.sentence())),
        fact(
            "Return",
            row(ColourRole::Text, "Emberline redials by itself. If it was closed, start it again and press Enter."),
        ),
        fact("Crew", row(ColourRole::Text, bars)),
        fact("Code", cx.recovery_code()),
    ];
    let invite =
        cx.seated.invite.iter().flat_map(|invite| [row(ColourRole::Dim, "Invite"), row(ColourRole::Cold, invite)]);
    facts.into_iter().flatten().chain(invite).collect()
}
