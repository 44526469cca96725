//! Votes: the one that is open, and the list of those that could be. That list also has mutes and the watchers.

use super::context::ScreenContext;
use super::run_screen::RunScreen;
use super::watching;
use crate::client::{Intent, SeatView};
use crate::game::SeatId;
use crate::protocol::{HOLD_ADDS, PlayerRequest, Presence, VOTES_OPEN_AFTER, VoteStatus, VoteTopic, spoken};
use crate::ui::input::KeyAction;
use crate::ui::paint::{Dialog, TextRow, bold, chip, choice, key, row, seconds};
use crate::ui::theme::ColourRole;

/// The oldest vote in which this player has a say and has not used it.
pub fn awaiting_me(seated: &SeatView) -> Option<&VoteStatus> {
    let me = seated.seat;
    let has_say =
        |vote: &&VoteStatus| vote.motion.subject() != Some(me) && !vote.yes.contains(&me) && !vote.no.contains(&me);
    seated.scene.roster.votes.iter().find(has_say)
}

pub fn notice(cx: &ScreenContext) -> Option<TextRow> {
    let mine = awaiting_me(cx.seated).filter(|_| !cx.is_watching());
    let vote = mine.or(cx.roster().votes.first())?;
    let tally = format!(" {} of {} yes, {}. ", vote.yes.len(), vote.needed, seconds(cx.time_until(vote.closes)));
    let line = chip(ColourRole::Violet, "Vote")
        .bold(ColourRole::Text, format!(" {}?", wording(vote.motion, cx)))
        .then(ColourRole::Dim, tally);
    Some(if mine.is_some() {
        line.join(cx.key(KeyAction::Yes, "yes")).gap(2).join(cx.key(KeyAction::No, "no"))
    } else {
        line
    })
}

/// At a fork, who has chosen which way.
pub fn fork_notice(cx: &ScreenContext) -> Option<TextRow> {
    let votes = Some(&cx.roster().fork).filter(|votes| !votes.is_empty())?;
    let side = |name: &str, way: bool| {
        let voters: Vec<_> =
            votes.iter().filter(|&&(_, long_way)| long_way == way).map(|&(seat, _)| cx.you_or_name(seat)).collect();
        let tally = match voters.len() {
            0 => format!("{name} 0"),
            count => format!("{name} {count} ({})", voters.join(", ")),
        };
        if way == cx.view().takes_long_way() {
            bold(ColourRole::Good, format!("✓ {tally}"))
        } else {
            row(ColourRole::Text, tally)
        }
    };
    Some(chip(ColourRole::Violet, "Fork").gap(1).join(side("Short", false)).gap(2).join(side("Long", true)))
}

fn wording(motion: VoteTopic, cx: &ScreenContext) -> String {
    match motion {
        VoteTopic::StopWaiting { seat } => format!("Stop waiting for {}", cx.name(seat)),
        VoteTopic::Hold { seat } => format!("Hold {}'s seat {} longer", cx.name(seat), spoken(HOLD_ADDS)),
        VoteTopic::Kick { seat } => format!("Remove {} (seat {seat})", cx.name(seat)),
        VoteTopic::GiveUp => "Give up the run".to_owned(),
        VoteTopic::Pause => "Pause the game".to_owned(),
    }
}

fn is_opener(cx: &ScreenContext) -> bool {
    cx.me().is_some_and(|member| member.opener)
}

/// The motions that the host would accept from this player, the mildest first.
fn motions(cx: &ScreenContext) -> Vec<VoteTopic> {
    let mut motions = Vec::new();
    if matches!(cx.screen(), RunScreen::End(_)) {
        return motions;
    }
    for (member, absence) in cx.absent() {
        if absence.is_open_to_votes(cx.seated.scene.tick, cx.roster().halt) {
            motions.extend(absence.deadline.map(|_| VoteTopic::Hold { seat: member.seat }));
            motions.extend(absence.awaited.then_some(VoteTopic::StopWaiting { seat: member.seat }));
        }
    }
    if matches!(cx.screen(), RunScreen::Game | RunScreen::Camp) {
        motions.extend((!cx.is_solo()).then_some(VoteTopic::Pause).into_iter().chain([VoteTopic::GiveUp]));
    }
    for member in cx.crew().filter(|member| member.seat != cx.seated.seat && member.presence != Presence::Bot) {
        let voters = cx.crew().filter(|voter| voter.seat != member.seat && voter.presence == Presence::Connected);
        motions.extend((is_opener(cx) || voters.count() >= 2).then_some(VoteTopic::Kick { seat: member.seat }));
    }
    motions
}

/// An entry of the dialog.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CrewAction {
    Vote(VoteTopic),
    Mute(SeatId),
    Watchers,
}

impl CrewAction {
    pub fn intent(self, cx: &ScreenContext) -> Intent {
        match self {
            Self::Vote(motion) => Intent::Ask(PlayerRequest::Vote { motion, yes: true }),
            Self::Mute(seat) => Intent::Mute(seat, !is_muted(seat, cx)),
            Self::Watchers => Intent::Ask(PlayerRequest::Watchers(cx.roster().bars_watchers)),
        }
    }

    fn wording(self, cx: &ScreenContext) -> String {
        match self {
            Self::Vote(motion) => wording(motion, cx),
            Self::Mute(seat) => format!("{} {}", if is_muted(seat, cx) { "Unmute" } else { "Mute" }, cx.name(seat)),
            Self::Watchers => format!("Turn watchers {}", if cx.roster().bars_watchers { "on" } else { "off" }),
        }
    }
}

fn is_muted(seat: SeatId, cx: &ScreenContext) -> bool {
    cx.roster().member(seat).is_some_and(|member| cx.state.muted.contains(&member.name))
}

pub fn possible(cx: &ScreenContext) -> Vec<CrewAction> {
    let others = cx.crew().filter(|member| member.seat != cx.seated.seat && member.presence != Presence::Bot);
    let own = others.map(|member| CrewAction::Mute(member.seat)).chain([CrewAction::Watchers]);
    let is_open = !cx.is_solo() && !matches!(cx.screen(), RunScreen::End(_));
    motions(cx).into_iter().map(CrewAction::Vote).chain(own.filter(|_| is_open)).collect()
}

/// Where the dialog's cursor starts.
pub fn first(cx: &ScreenContext) -> Option<CrewAction> {
    possible(cx).into_iter().next()
}

pub fn dialog(cx: &ScreenContext, chosen: Option<CrewAction>) -> Dialog {
    const MOST_SHOWN: usize = 9;
    if cx.is_solo() {
        return Dialog::new(ColourRole::Violet, "Give up?", 44)
            .body([row(ColourRole::Text, "The run ends as a loss.")])
            .keys([key("Enter", "give up"), key("Esc", "play on")]);
    }
    let motions = possible(cx);
    let place = motions.iter().position(|&motion| Some(motion) == chosen);
    let motion = if let Some(CrewAction::Vote(motion)) = place.and(chosen) { Some(motion) } else { None };
    let about = match motion {
        None if place.and(chosen) == Some(CrewAction::Watchers) => watching::who_watches(cx),
        None if place.is_some() => "Their chat and calls are hidden from you alone.".to_owned(),
        Some(VoteTopic::Hold { .. }) => "A majority decides.".to_owned(),
        Some(VoteTopic::StopWaiting { .. }) => "All must agree. They can still return until their deadline.".to_owned(),
        Some(VoteTopic::Kick { .. }) if is_opener(cx) => "You opened the room, so this happens at once.".to_owned(),
        Some(VoteTopic::Kick { .. }) => "All the others must agree.".to_owned(),
        Some(VoteTopic::GiveUp) => "The run ends as a loss.".to_owned(),
        Some(VoteTopic::Pause) => "A majority decides. No clock runs until the crew is ready again.".to_owned(),
        None => format!("Votes on an absent player open after {}.", spoken(VOTES_OPEN_AFTER)),
    };
    let shown = motions.iter().skip(place.unwrap_or(0).saturating_sub(MOST_SHOWN - 1)).take(MOST_SHOWN);
    Dialog::new(ColourRole::Violet, "The crew", 64)
        .body(motions.is_empty().then(|| row(ColourRole::Text, "There is nothing to vote on now.")))
        .body(shown.map(|&motion| choice(Some(motion) == chosen, motion.wording(cx))))
        .body([TextRow::default(), row(ColourRole::Dim, about)])
        .keys([
            key("↑↓", "choose"),
            key("Enter", if motion.is_none() && place.is_some() { "do it" } else { "propose" }),
            key("Esc", "close"),
        ])
}
