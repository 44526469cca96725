//! The keys, the rules of the mine, its symbols and what a drop means.

use ratatui::layout::Rect;
use strum::IntoEnumIterator;

use super::context::ScreenContext;
use crate::game::{EnemyRank, EnemyStatus, Item};
use crate::ui::input::KeyAction;
use crate::ui::map::legend;
use crate::ui::paint::{Canvas, TextRow, bold, centred, chip, cut_bottom, cut_top, key, labelled, row};
use crate::ui::theme::ColourRole;

type HelpPage = fn(&ScreenContext, u16) -> Vec<TextRow>;

pub fn pages(cx: &ScreenContext) -> &'static [(&'static str, HelpPage)] {
    let all: &[(_, HelpPage)] = &[
        ("Keys", keys),
        ("The run", run),
        ("Relics", relics),
        ("Symbols", symbols),
        ("Enemies", enemies),
        ("Elites", elites),
        ("Sites", sites),
        ("Your seat", seat),
    ];
    // The last page is about connections.
    &all[..all.len() - usize::from(cx.is_solo())]
}

pub fn draw(canvas: &mut Canvas, area: Rect, cx: &ScreenContext, page: usize) {
    let mut inner = canvas.frame(centred(area, 80, 23), ColourRole::Ember, bold(ColourRole::Ember, "Help"));
    let tabs = pages(cx).iter().enumerate().map(|(place, (name, _))| {
        if place == page { chip(ColourRole::Ember, name) } else { row(ColourRole::Dim, format!(" {name} ")) }
    });
    canvas.row(cut_top(&mut inner, 2), &tabs.reduce(|line, tab| line.gap(1).join(tab)).unwrap_or_default());
    canvas.row(cut_bottom(&mut inner, 1), &key("←→", "more").gap(2).join(key("Esc", "close")));
    let rows = pages(cx).get(page).map(|(_, rows)| rows(cx, inner.width)).unwrap_or_default();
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
        bound(KeyAction::Dodge, "dodge"),
        bound(KeyAction::Pick, "then 1 2 3: take a relic"),
        bound(KeyAction::Stoke, "stoke the fire"),
        bound(KeyAction::Bank, "bank the fire"),
        bound(KeyAction::Target, "next target"),
        bound(KeyAction::Map, "map"),
        bound(KeyAction::Zoom, "zoom, in a large window"),
        bound(KeyAction::Ping, "ping: the bots go there"),
        bound(KeyAction::Votes, if cx.is_solo() { "give up" } else { "call a vote" }),
        bound(KeyAction::Autopilot, "autopilot"),
        bound(KeyAction::Build, "your build"),
        bound(KeyAction::Recap, "what you missed"),
        bound(KeyAction::Replay, "replay it"),
    ];
    let in_company = [
        bound(KeyAction::Chat, "chat"),
        bound(KeyAction::Calls, "quick calls"),
        entry(several(&[KeyAction::Yes, KeyAction::No]), "vote yes, no"),
    ];
    let mut entries = Vec::from(entries);
    entries.extend(in_company.into_iter().filter(|_| !cx.is_solo()).chain([entry("Esc".to_owned(), "quit")]));
    let mut rows = grid(entries, 23, width.min(64));
    let mouse = "You attack by yourself. Abilities go to your target, or to the mouse while you are using it. Click to walk or to target, right-click to ping.";
    let abilities = cx.hero().into_iter().flat_map(|hero| KeyAction::ABILITIES.into_iter().zip(hero.class.abilities()));
    rows.extend([TextRow::default(), row(ColourRole::Dim, mouse), TextRow::default()]);
    rows.extend(abilities.map(|(command, ability)| {
        bound(command, ability.title()).gap(1).then(ColourRole::Dim, ability.blurb()).hanging(7)
    }));
    rows
}

fn fact(label: &str, text: &str) -> TextRow {
    labelled(label, 9, row(ColourRole::Text, text))
}

fn items() -> impl Iterator<Item = TextRow> {
    Item::iter().map(|item| fact(item.title(), item.blurb()))
}

fn run(_: &ScreenContext, _: u16) -> Vec<TextRow> {
    let facts = [
        (
            "Goal",
            "Get the cart through each gallery to the lift. It rolls while someone is beside it, and refills your ammunition.",
        ),
        (
            "Fire",
            "Stoke it for speed and light, at the price of coal and noise. Bank it to creep in the dark. Anyone near the cart can.",
        ),
        ("Coal", "Walk over it and bring it back, or the light shrinks and the dark bites harder."),
        ("Mine", "It wakes with time, and enemies grow with it."),
        ("Sites", "They lie off the rail, and say what they cost and give. A detour must be worth its seconds."),
        ("Danger", "Hatched floor is about to be struck. Step off it, or dodge."),
        (
            "Down",
            "A teammate can revive you. If nobody does, you ride the cart as a wisp, chilling enemies, until you return.",
        ),
        ("Camp", "Vote for the next gallery, and spend the crew's ore on the cart."),
        ("Losing", "The run ends when nobody stands, or the cart's three segments have all broken."),
    ];
    facts.into_iter().map(|(label, text)| fact(label, text)).collect()
}

fn relics(cx: &ScreenContext, _: u16) -> Vec<TextRow> {
    let (pick, build) = (cx.keys.name(KeyAction::Pick), cx.keys.name(KeyAction::Build));
    let facts = [
        fact(
            "Picks",
            &format!(
                "A pick waits in the corner for as long as you like. Press {pick} and then 1, 2 or 3. {build} lists what your relics do."
            ),
        ),
        fact(
            "Combos",
            "Some relics put enemies in a state, and others feed on it, whoever holds them. A + marks a pick that does either for the crew.",
        ),
        fact("Barrier", "Damage comes off it before your health."),
        TextRow::default(),
    ];
    let states = [EnemyStatus::Burning, EnemyStatus::Chilled, EnemyStatus::Marked, EnemyStatus::Dazed];
    let states = states.map(|state| fact(state.title(), state.blurb()));
    facts.into_iter().chain(states).chain([TextRow::default()]).chain(items()).collect()
}

fn symbols(cx: &ScreenContext, width: u16) -> Vec<TextRow> {
    let mut rows = grid(legend::things(cx.seated.seat), 15, width.min(74));
    rows.push(TextRow::default());
    rows.extend(grid(legend::enemy_signs(), 15, width.min(74)));
    rows
}

fn enemies(_: &ScreenContext, _: u16) -> Vec<TextRow> {
    legend::enemies(..EnemyRank::Elite)
}

fn elites(_: &ScreenContext, _: u16) -> Vec<TextRow> {
    let traits = [TextRow::default(), row(ColourRole::Dim, "An elite has one of these traits, named over its head.")];
    legend::enemies(EnemyRank::Elite..).into_iter().chain(traits).chain(legend::traits()).collect()
}

fn sites(_: &ScreenContext, _: u16) -> Vec<TextRow> {
    legend::sites().chain([TextRow::default()]).chain(legend::patches()).collect()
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
