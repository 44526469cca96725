//! The few keys that a first win needs, how to read the mine, the other keys, and what a drop means.

use ratatui::layout::Rect;

use super::context::ScreenContext;
use super::hand_over;
use crate::game::{Class, EnemyStatus};
use crate::ui::input::KeyAction;
use crate::ui::map::{Zoom, legend, sprites};
use crate::ui::paint::{Canvas, TextRow, bold, centred, chip, cut_bottom, cut_top, key, labelled, row};
use crate::ui::theme::ColourRole;

type HelpPage = fn(&ScreenContext, u16) -> Vec<TextRow>;

const THE_MINE: &str = "The mine";

pub fn pages(cx: &ScreenContext) -> &'static [(&'static str, HelpPage)] {
    let all: &[(_, HelpPage)] = &[("Basics", basics), (THE_MINE, mine), ("More keys", more_keys), ("Your seat", seat)];
    // The last page is about connections.
    &all[..all.len() - usize::from(cx.is_solo())]
}

/// Only drawing finds out how far a page can scroll, so this keeps `scroll` within it.
pub fn draw(canvas: &mut Canvas, area: Rect, cx: &ScreenContext, page: usize, scroll: &mut usize, zoom: Zoom) {
    let height = if zoom == Zoom::Near { 30 } else { 23 };
    let mut inner = canvas.frame(centred(area, 80, height), ColourRole::Ember, bold(ColourRole::Ember, "Help"));
    let tabs = pages(cx).iter().enumerate().map(|(place, (name, _))| {
        if place == page { chip(ColourRole::Ember, name) } else { row(ColourRole::Dim, format!(" {name} ")) }
    });
    canvas.row(cut_top(&mut inner, 2), &tabs.reduce(|line, tab| line.gap(1).join(tab)).unwrap_or_default());
    let footer = cut_bottom(&mut inner, 1);
    let Some(&(name, rows)) = pages(cx).get(page) else { return };
    if name == THE_MINE {
        let class = cx.hero().map_or(Class::Warden, |hero| hero.class);
        legend::draw(canvas, &mut inner, &legend::essentials(cx.seated.seat, class), zoom);
        cut_top(&mut inner, 1);
    }
    let rows = TextRow::wrap_all(rows(cx, inner.width), inner.width);
    let hidden = rows.len().saturating_sub(inner.height.into());
    *scroll = hidden.min(*scroll);
    canvas.rows(inner, &rows[*scroll..]);
    let keys = [Some(key("←→", "page")), (hidden > 0).then(|| key("↑↓", "scroll")), Some(key("Esc", "close"))];
    canvas.row(footer, &TextRow::fitting(keys.into_iter().flatten(), footer.width));
}

fn entry(name: String, does: &str) -> TextRow {
    bold(ColourRole::Ember, format!("{name:<6}")).gap(1).then(ColourRole::Text, does).hanging(7)
}

fn names(commands: &[KeyAction], cx: &ScreenContext) -> String {
    commands.iter().map(|&each| cx.keys.name(each)).collect::<Vec<_>>().join(" ")
}

fn basics(cx: &ScreenContext, _: u16) -> Vec<TextRow> {
    let bound = |command, does: &str| entry(cx.keys.name(command), does);
    let goal = "Get the burning cart to the lift. It rolls while someone is beside it. You attack by yourself. The run is \
                lost if the cart breaks, or if nobody is left standing.";
    let mut rows = vec![
        row(ColourRole::Text, goal),
        TextRow::default(),
        entry(cx.keys.move_names(), &format!("Move. {} stops you.", cx.keys.name(KeyAction::Stop))),
        bound(KeyAction::Follow, "Follow the cart."),
        bound(KeyAction::Interact, "Do what the line under the mine offers: revive, open, repair, pick a relic."),
        bound(
            KeyAction::Dodge,
            "Dodge. Nothing hurts you while you roll. Roll off striped floor at the last moment, for double damage.",
        ),
    ];
    let abilities = cx.hero().into_iter().flat_map(|hero| KeyAction::ABILITIES.into_iter().zip(hero.class.abilities()));
    rows.extend(
        abilities.map(|(command, ability)| bound(command, &format!("{}. {}", ability.title(), ability.blurb()))),
    );
    rows.push(entry(names(&KeyAction::ITEMS, cx), "Use an item, or choose among three relics."));
    let items = cx.hero().into_iter().flat_map(|hero| hero.items).flatten();
    rows.extend(items.map(|item| labelled("", 7, row(ColourRole::Dim, format!("{}: {}", item.title(), item.blurb())))));
    rows
}

fn mine(_: &ScreenContext, _: u16) -> Vec<TextRow> {
    let mark = |sign: TextRow, text: &str| sign.fitted(3).then(ColourRole::Text, text).hanging(3);
    let sides = "You are white, the crew is blue, and enemies are red. The larger or more solid an enemy, the worse it \
                 is. Grey blocks are rock.";
    let mut rows = vec![
        row(ColourRole::Text, sides),
        mark(
            bold(sprites::THREAT.1, sprites::THREAT.0),
            "Over the most dangerous enemy (or ▲ under it), unless that is a boss.",
        ),
        mark(
            sprites::DANGER.row(),
            "Striped floor is about to be struck. Floor is safe if it has no stripes or flames, and no enemy next to it.",
        ),
        mark(row(ColourRole::Dim, "[]"), "Your target."),
    ];
    let statuses = [EnemyStatus::Burning, EnemyStatus::Chilled, EnemyStatus::Marked, EnemyStatus::Dazed];
    rows.extend(statuses.map(|it| mark(legend::status_mark(it), &format!("{}. {}", it.title(), it.blurb()))));
    rows
}

fn more_keys(cx: &ScreenContext, width: u16) -> Vec<TextRow> {
    let bound = |command, does| entry(cx.keys.name(command), does);
    let mut entries = vec![
        entry(names(&[KeyAction::Stoke, KeyAction::Bank], cx), "more or less fire"),
        bound(KeyAction::Pick, "pick a relic"),
        bound(KeyAction::Build, "your relics"),
        bound(KeyAction::Target, "next target"),
        bound(KeyAction::Map, "map"),
        bound(KeyAction::Zoom, "zoom, in a large window"),
        bound(KeyAction::Ping, "ping: the bots go there"),
        bound(KeyAction::Autopilot, "autopilot"),
        bound(KeyAction::Votes, if cx.is_solo() { "give up" } else { "pause, and other votes" }),
    ];
    let in_company = [
        bound(KeyAction::Chat, "chat"),
        bound(KeyAction::Calls, "quick calls"),
        bound(KeyAction::Recap, "what you missed"),
        bound(KeyAction::Replay, "replay it"),
    ];
    entries.extend(in_company.into_iter().filter(|_| !cx.is_solo()));
    let mouse = "Click to walk or to target, and right-click to ping. Abilities go to the mouse while you use it.";
    let lead = [row(ColourRole::Dim, "A first win needs none of these."), TextRow::default()];
    let grid = TextRow::flowing(entries.into_iter().map(|entry| entry.fitted(34)), width);
    lead.into_iter().chain(grid).chain([TextRow::default(), row(ColourRole::Dim, mouse)]).collect()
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
    let backup = hand_over::sentence(cx).map(|words| fact("Backup", row(ColourRole::Text, words)));
    let facts = facts.into_iter().chain(backup).flatten();
    let invite =
        cx.seated.invite.iter().flat_map(|it| [row(ColourRole::Dim, "Invite"), row(ColourRole::Cold, &it.text)]);
    let Some(router) = cx.port.sentence() else { return facts.chain(invite).collect() };
    // The invite may have changed in the fight, so it must show without scrolling.
    let router = labelled("Router", 8, row(ColourRole::Text, router));
    let ssh = cx.ssh.iter().flat_map(|hint| hint.brief_rows());
    [router].into_iter().chain(invite).chain(ssh).chain([TextRow::default()]).chain(facts).collect()
}
