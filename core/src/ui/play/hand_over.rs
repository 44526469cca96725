//! What players are told of who would host next, of a host that is cut off, and of a second copy of their run.

use std::time::Duration;

use crossterm::event::KeyCode;

use super::context::ScreenContext;
use super::run_screen::RunScreen;
use crate::client::{ClientState, LinkState, Outage, OutageCause, capitalised};
use crate::game::SeatId;
use crate::protocol::{
    CARRY_ON_AFTER, HaltReason, OwnHostOrder, OwnHostStatus, RivalHost, SUCCESSOR_PORT, SuccessionStatus, spoken,
};
use crate::ui::input::{KeyAction, KeyInput};
use crate::ui::paint::{TextRow, chip, key, row, seconds};
use crate::ui::theme::ColourRole;

const CARRY_ON_KEY: char = 'c';
const FAILURE_SHOWS_FOR: Duration = Duration::from_secs(10);

/// What would become of the run if its host died now.
enum HostOutlook<'a> {
    Off,
    Automatic(&'a str),
    /// One guest cannot tell a dead host from a dead link, nor can several that do not reach each other.
    ByChoice(&'a str),
    PortShut(&'a str),
    TooLarge,
    NoOffer,
}

fn outlook<'a>(cx: &ScreenContext<'a>) -> HostOutlook<'a> {
    let Some(SuccessionStatus { successors, armed, unreached, is_too_large, .. }) = &cx.roster().succession else {
        return HostOutlook::Off;
    };
    let name = |&seat: &SeatId| cx.name(seat);
    match (successors.first().map(name), unreached.first().map(name)) {
        _ if *is_too_large => HostOutlook::TooLarge,
        (Some(next), _) if *armed => HostOutlook::Automatic(next),
        (_, Some(shut)) => HostOutlook::PortShut(shut),
        (Some(next), _) => HostOutlook::ByChoice(next),
        (None, None) => HostOutlook::NoOffer,
    }
}

/// A few words for the crew's heading.
pub fn in_brief(cx: &ScreenContext) -> TextRow {
    let words = match outlook(cx) {
        _ if cx.is_solo() || matches!(cx.screen(), RunScreen::End(_)) => return TextRow::default(),
        HostOutlook::Off => "hand-over is off".to_owned(),
        HostOutlook::Automatic(next) => format!("next host: {next}"),
        HostOutlook::ByChoice(next) => format!("{next} can carry on"),
        HostOutlook::PortShut(guest) => format!("{guest}'s port is shut"),
        HostOutlook::TooLarge | HostOutlook::NoOffer => "no spare host".to_owned(),
    };
    row(ColourRole::Faint, " · ").then(ColourRole::Dim, words)
}

/// For the lobby and the help. `None` if hand-over is off, which the crew's heading says.
pub fn sentence(cx: &ScreenContext) -> Option<String> {
    Some(match outlook(cx) {
        HostOutlook::Off => return None,
        HostOutlook::Automatic(next) if let Some(names) = left_behind(cx) => {
            format!("If the host goes, the game moves to {next}'s computer. {names} cannot reach it.")
        }
        HostOutlook::Automatic(next) => format!("If the host goes, the game moves to {next}'s computer by itself."),
        HostOutlook::ByChoice(next) => {
            format!("If the host goes, {next} can press C to take the game over.")
        }
        HostOutlook::TooLarge => "This run has grown too large to move to another computer.".to_owned(),
        HostOutlook::PortShut(guest) => {
            format!("{guest} cannot take over: a firewall may be blocking port {SUCCESSOR_PORT}.")
        }
        HostOutlook::NoOffer => "No guest's computer has offered to take over if the host goes.".to_owned(),
    })
}

fn names(seats: &[SeatId], cx: &ScreenContext) -> Option<String> {
    listed(&seats.iter().map(|&seat| cx.name(seat)).collect::<Vec<_>>())
}

fn listed(names: &[&str]) -> Option<String> {
    let (last, others) = names.split_last()?;
    Some(if others.is_empty() { (*last).to_owned() } else { format!("{} and {last}", others.join(", ")) })
}

fn left_behind(cx: &ScreenContext) -> Option<String> {
    names(&cx.roster().succession.as_ref()?.left_behind, cx)
}

/// For the quit dialog: who would not simply follow the game to its next host.
pub fn who_cannot_follow(cx: &ScreenContext) -> impl Iterator<Item = TextRow> {
    let by_ssh = cx.roster().succession.as_ref().and_then(|status| names(&status.by_ssh, cx));
    let by_ssh =
        by_ssh.map(|names| format!("{names} will be given a new ssh command, which may work only on this network."));
    let stranded =
        left_behind(cx).map(|names| format!("{names} cannot reach that computer, and must wait until you are back."));
    let expected: Vec<_> = cx.roster().lobby.iter().flat_map(|lobby| &lobby.expected).map(|it| &*it.name).collect();
    let reading = listed(&expected)
        .map(|names| format!("{names}, expected from the last run, can follow only if they can reach that computer."));
    stranded.into_iter().chain(by_ssh).chain(reading).map(|words| row(ColourRole::Gold, words))
}

/// For the countdown, when nothing shows whether it is the link or the host that has failed.
pub fn if_host_is_gone(outage: &Outage, cx: &ScreenContext) -> Option<String> {
    if matches!(outage.cause, OutageCause::HostCannotHearUs | OutageCause::HostRestarting | OutageCause::NewHostSilent)
    {
        return None;
    }
    let successors = cx.roster().succession.as_ref().map_or(&[][..], |status| &status.successors);
    let wait = CARRY_ON_AFTER.saturating_sub(cx.now.since(outage.since));
    Some(match (cx.state.own_host, outlook(cx), successors.first()) {
        _ if cx.state.may_carry_on() => "It may be. If it is not, both copies are kept, and you choose.".to_owned(),
        (_, HostOutlook::Automatic(_), _) if !wait.is_zero() => {
            "Then most of the crew together pick a new one, and you follow.".to_owned()
        }
        (OwnHostStatus::Standby { .. }, ..) if wait.is_zero() => "It may be. The crew is picking a new one.".to_owned(),
        (OwnHostStatus::Standby { .. }, ..) => {
            format!("It may be. In {} you can carry on from this computer.", seconds(wait))
        }
        (.., Some(&next)) => format!("It may be. {} has a copy, and if they carry on you follow.", cx.name(next)),
        (.., None) => "It may be. Then nothing moves, and the run waits in its save.".to_owned(),
    })
}

pub fn carry_on_key(state: &ClientState) -> Option<TextRow> {
    let does = if state.link == LinkState::Live { "Play on anyway" } else { "Carry on from this computer" };
    state.may_carry_on().then(|| key(CARRY_ON_KEY.to_ascii_uppercase(), does))
}

/// It shows on every screen of the run.
pub fn notice(cx: &ScreenContext) -> Option<TextRow> {
    if let Some(RivalHost { seat }) = cx.state.rival() {
        let other = seat.map_or("The first host".to_owned(), |seat| format!("{}'s computer", cx.name(seat)));
        let words = format!(" {other} has this run too. Go back to it? The one here is kept. ");
        let keys = cx.key(KeyAction::Yes, "go back").gap(2).join(cx.key(KeyAction::No, "stay here"));
        return Some(chip(ColourRole::Gold, "Two copies").then(ColourRole::Gold, words).join(keys));
    }
    if let Some((_, cause)) = cx.state.failed_hand_over.as_ref().filter(|(at, _)| cx.now.since(*at) < FAILURE_SHOWS_FOR)
    {
        return Some(
            chip(ColourRole::Danger, "Not handed over").then(ColourRole::Text, format!(" {}.", capitalised(cause))),
        );
    }
    if let (Some(age), RunScreen::Lobby, None) = (cx.taken_over_run, cx.screen(), cx.roster().halt) {
        let words = format!(
            " A run that you took over was saved {} ago. To pick it up, quit and start `emberline`.",
            spoken(age)
        );
        return Some(chip(ColourRole::Gold, "New game").then(ColourRole::Gold, words));
    }
    let who = if cx.state.own_host.is_hosting() { "This computer" } else { "The host" };
    let words =
        format!(" {who} cannot hear most of the crew, who may pick a new host. Play waits, so the run stays one. ");
    let halted = chip(ColourRole::Danger, "Cut off").then(ColourRole::Text, words);
    (cx.is_live() && cx.roster().halt == Some(HaltReason::CutOff))
        .then(|| halted.join(carry_on_key(cx.state).unwrap_or_default()))
}

/// `action` is what the key is bound to.
pub fn order_for(key: &KeyInput, action: Option<KeyAction>, state: &ClientState) -> Option<OwnHostOrder> {
    match (state.rival(), action) {
        _ if state.may_carry_on() && key.shortcut().0 == KeyCode::Char(CARRY_ON_KEY) => Some(OwnHostOrder::CarryOn),
        (Some(_), Some(KeyAction::Yes)) => Some(OwnHostOrder::Rejoin),
        (Some(_), Some(KeyAction::No)) => Some(OwnHostOrder::Stay),
        _ => None,
    }
}
