//! The last line of the screen: the keys that matter there.

use ratatui::layout::Rect;

use super::context::ScreenContext;
use super::following::CartFollowing;
use super::replay::{Reel, ReelSource};
use super::run_screen::RunScreen;
use super::suggestion::Suggestion;
use super::{link, lobby_settings};
use crate::client::{CloseReason, LinkState};
use crate::protocol::HaltReason;
use crate::ui::input::KeyAction;
use crate::ui::paint::{Canvas, TextRow, bold, chip, inset, key, row};
use crate::ui::theme::ColourRole;

/// The map is offered for a goal that is more steps away than this.
const FAR_GOAL: u16 = 12;

pub fn draw(canvas: &mut Canvas, area: Rect, cx: &ScreenContext) {
    if link::has_dialog(cx.state) {
        return;
    }
    let area = inset(area, 1, 0);
    let again = if cx.leads_to_descent() { "start a Descent" } else { "play again" };
    // A recap on show names the key for its replay, and needs the key for its list near the front.
    let list = cx.recap.map(|_| cx.key(KeyAction::Recap, "full list"));
    let missed =
        cx.state.recap.as_ref().filter(|_| list.is_none()).map(|_| cx.key(KeyAction::Recap, "what you missed"));
    let is_gap = |reel: &Reel| reel.source == ReelSource::Gap;
    let watch =
        Reel::on_offer(cx).filter(is_gap).filter(|_| list.is_none()).map(|_| cx.key(KeyAction::Replay, "replay"));
    let missed = missed.into_iter().chain(watch);
    let pages = || key("←→", if area.width < 70 { "more" } else { "each player, and the story" });
    if let LinkState::Closed(ending) = &cx.state.link {
        let keys = [
            key("Enter", if *ending == CloseReason::RunEnded { again } else { "join anew" }),
            pages(),
            key("Esc", if cx.state.returns_to_hall() { "hall" } else { "close" }),
        ];
        return canvas.row(area, &TextRow::fitting(keys.into_iter().chain(list).chain(missed), area.width));
    }
    let ready = |does| key("Enter", if cx.is_ready() { "not ready" } else { does });
    let mut keys = match cx.screen() {
        RunScreen::Lobby if cx.roster().halt == Some(HaltReason::Gathering) => vec![ready("ready")],
        RunScreen::Lobby => [ready("ready")].into_iter().chain(lobby_settings::keys(cx)).collect(),
        RunScreen::Briefing(briefing) => {
            let class = briefing.may_choose_class.then(|| key("←→", "class"));
            [key("Enter", "go in")].into_iter().chain(class).collect()
        }
        RunScreen::Camp => {
            vec![key("↑↓", "move"), key("Enter", "choose"), cx.key(KeyAction::Build, "your build")]
        }
        RunScreen::End(_) => vec![ready(again), pages()],
        RunScreen::Game => game_keys(cx, area.width),
    };
    keys.extend((!cx.is_solo()).then(|| cx.key(KeyAction::Chat, "chat")));
    keys.splice(1..1, list);
    keys.extend(missed);
    keys.extend(match cx.screen() {
        RunScreen::End(_) => None,
        _ if cx.is_solo() => None,
        RunScreen::Game | RunScreen::Camp if cx.absent().next().is_none() => Some(cx.key(KeyAction::Votes, "pause")),
        _ => Some(cx.key(KeyAction::Votes, "votes")),
    });
    let escape = match cx.screen() {
        _ if cx.recap.is_some() || cx.is_picking => "close",
        RunScreen::Game if cx.is_solo() => "pause",
        _ => "quit",
    };
    let always = cx.key(KeyAction::Help, "help").gap(2).join(key("Esc", escape));
    let keys = TextRow::fitting(keys, area.width.saturating_sub(always.width() + 2));
    canvas.row(area, &keys.spread(always, area.width));
}

/// The abilities and items have their own line, and the prompt names any other key when it matters.
fn game_keys(cx: &ScreenContext, width: u16) -> Vec<TextRow> {
    let (follow, following) = if width < 70 { ("follow", "Following") } else { ("follow cart", "Following cart") };
    let follow = match cx.following {
        CartFollowing::On => bold(ColourRole::Good, following),
        CartFollowing::EndedByOutage if cx.is_live() => {
            chip(ColourRole::Gold, cx.keys.name(KeyAction::Follow)).bold(ColourRole::Gold, format!(" {follow} again"))
        }
        CartFollowing::EndedByOutage | CartFollowing::Off => cx.key(KeyAction::Follow, follow),
    };
    let gold = |keys: &str, does: &str| chip(ColourRole::Gold, keys).bold(ColourRole::Gold, does);
    let has_offer = cx.hero().is_some_and(|hero| hero.build.offer.is_some());
    let relic = match Suggestion::key_for_pick(cx.seated) {
        _ if cx.is_picking => Some(gold("1 2 3", " take that relic")),
        KeyAction::Pick if has_offer => Some(gold(&cx.keys.name(KeyAction::Pick), " pick a relic")),
        _ => None,
    };
    let has_room_for_moves = match cx.following {
        CartFollowing::Off => true,
        CartFollowing::EndedByOutage if cx.recap.is_some() => false,
        CartFollowing::On | CartFollowing::EndedByOutage => width >= 70 || relic.is_none(),
    };
    let has_errand = cx.view().progress.waypoint.is_some_and(|goal| goal.steps_to(cx.seated.predicted) > FAR_GOAL);
    let keys = [
        relic,
        has_room_for_moves.then(|| key(cx.keys.move_names(), "move")),
        Some(follow),
        (cx.following != CartFollowing::On).then(|| cx.key(KeyAction::Stop, "stop")),
        has_errand.then(|| cx.key(KeyAction::Map, "map")),
    ];
    keys.into_iter().flatten().collect()
}

/// The last line while a dialog covers the fight.
pub fn beneath_overlay(cx: &ScreenContext) -> TextRow {
    match cx.hero().filter(|_| cx.screen() == RunScreen::Game && cx.roster().halt.is_none()) {
        Some(hero) => row(ColourRole::Dim, format!("The game goes on. Health {} of {}.", hero.health, hero.max_health)),
        None if cx.roster().halt == Some(HaltReason::Resting) => row(ColourRole::Dim, "Paused."),
        None => TextRow::default(),
    }
}
