//! The invite, whom it works for, and what the host's router has said.

use crossterm::event::KeyCode;

use super::context::ScreenContext;
use crate::client::InviteReach;
use crate::protocol::PortState;
use crate::ui::paint::{TextRow, chip, labelled, row};
use crate::ui::theme::ColourRole;

/// No key of a fight, so that the port is never opened by a slip.
pub const OPEN_PORT_KEY: KeyCode = KeyCode::F(2);
const LABEL_WIDTH: u16 = 7;

/// The invite has lines to itself, so that selecting it picks up nothing else.
pub fn rows(cx: &ScreenContext, width: u16) -> Vec<TextRow> {
    let Some(invite) = &cx.seated.invite else { return Vec::new() };
    let is_private = cx.roster().lobby.as_ref().is_some_and(|lobby| lobby.settings.private);
    let whom = match invite.reach {
        InviteReach::ThisComputer => "It works only on this computer.",
        InviteReach::ThisNetwork if cx.port == PortState::NotAsked => "For this network. F2 lets far friends use it.",
        InviteReach::ThisNetwork => "For friends on this network only.",
        InviteReach::Internet => "For friends anywhere, if its port is open.",
        InviteReach::Everywhere => "For friends here, or anywhere.",
    };
    let words = format!("{whom} {}", if is_private { "The room needs it:" } else { "Paste it into Join:" });
    let words = if words.len() + usize::from(LABEL_WIDTH) <= width.into() { &words } else { whom };
    let router = match cx.port {
        PortState::Open { has_moved: false, .. } => None,
        state => state.sentence().map(|words| labelled("Router", LABEL_WIDTH, row(ColourRole::Gold, words))),
    };
    let lines = [labelled("Invite", LABEL_WIDTH, row(ColourRole::Text, words)), row(ColourRole::Cold, &invite.text)];
    router.into_iter().chain(lines).collect()
}

/// Shown while someone is away, who may be dialling the old address.
pub fn notice(cx: &ScreenContext) -> Option<TextRow> {
    let is_due = matches!(cx.port, PortState::Open { has_moved: true, .. }) && cx.absent().next().is_some();
    let words = " Your address changed. The new invite is in Help, under Your seat.";
    is_due.then(|| chip(ColourRole::Gold, "Invite").then(ColourRole::Gold, words))
}
