//! The last line of the screen: the keys that matter there.

use ratatui::layout::Rect;

use super::context::{Context, Screen};
use super::following::Following;
use super::link;
use crate::client::{CloseReason, LinkState};
use crate::protocol::HaltReason;
use crate::ui::keys::KeyAction;
use crate::ui::paint::{Canvas, Row, bold, chip, inset, key, row};
use crate::ui::theme::Ink;

pub fn draw(canvas: &mut Canvas, area: Rect, cx: &Context) {
    if link::has_dialog(cx.state) {
        return;
    }
    let area = inset(area, 1, 0);
    let missed = cx.state.recap.as_ref().map(|_| cx.key(KeyAction::Recap, "what you missed"));
    if let LinkState::Closed(ending) = &cx.state.link {
        let keys = [
            key("Enter", if *ending == CloseReason::RunEnded { "play again" } else { "join anew" }),
            key("Esc", "close"),
        ];
        return canvas.row(area, &Row::fitting(keys.into_iter().chain(missed), area.width));
    }
    let ready = |does| key("Enter", if cx.is_ready() { "not ready" } else { does });
    let chat = cx.key(KeyAction::Chat, "chat");
    let mut keys = match cx.screen() {
        Screen::Lobby if cx.roster().halt == Some(HaltReason::Gathering) => vec![ready("ready"), chat],
        Screen::Lobby => vec![ready("ready"), key("←→", "class"), chat],
        Screen::Camp => vec![ready("ready"), chat],
        Screen::End(_) => vec![ready("play again"), chat],
        Screen::Game => game_keys(cx, area.width),
    };
    keys.extend(missed);
    keys.extend((!matches!(cx.screen(), Screen::End(_))).then(|| cx.key(KeyAction::Votes, "votes")));
    let always =
        cx.key(KeyAction::Help, "help").gap(2).join(key("Esc", if cx.recap.is_some() { "close" } else { "quit" }));
    let keys = Row::fitting(keys, area.width.saturating_sub(always.width() + 2));
    canvas.row(area, &keys.spread(always, area.width));
}

fn game_keys(cx: &Context, width: u16) -> Vec<Row> {
    let has_offer = cx.hero().is_some_and(|hero| !hero.offers.is_empty());
    let (follow, following) = if width < 70 { ("follow", "Following") } else { ("follow cart", "Following cart") };
    let follow = match cx.following {
        Following::On => bold(Ink::Good, following),
        Following::EndedByOutage if cx.is_live() => {
            chip(Ink::Gold, cx.keys.name(KeyAction::Follow)).bold(Ink::Gold, format!(" {follow} again"))
        }
        Following::EndedByOutage | Following::Off => cx.key(KeyAction::Follow, follow),
    };
    let keys = [
        has_offer.then(|| chip(Ink::Gold, cx.keys.name(KeyAction::Upgrades)).bold(Ink::Gold, " pick an upgrade")),
        Some(key(cx.keys.move_names(), "move")),
        Some(follow),
        Some(cx.key(KeyAction::Stop, "stop")),
        Some(cx.key(KeyAction::Target, "target")),
        Some(cx.key(KeyAction::Map, "map")),
        (width >= 142).then(|| cx.key(KeyAction::Zoom, "zoom")),
        Some(key("Enter", "chat")),
        Some(cx.key(KeyAction::Calls, "call")),
        Some(cx.key(KeyAction::Ping, "ping")),
        Some(cx.key(KeyAction::Autopilot, "autopilot")),
    ];
    keys.into_iter().flatten().collect()
}

/// The last line while a dialog covers the fight.
pub fn beneath_overlay(cx: &Context) -> Row {
    match cx.hero().filter(|_| cx.screen() == Screen::Game && cx.roster().halt.is_none()) {
        Some(hero) => row(Ink::Dim, format!("The game goes on. Health {} of {}.", hero.health, hero.max_health)),
        None if cx.roster().halt == Some(HaltReason::Resting) => row(Ink::Dim, "Paused."),
        None => Row::default(),
    }
}
