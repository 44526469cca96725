//! What a player sees of their own connection when it is slow or out.

use std::fmt::Display;
use std::time::Duration;

use ratatui::layout::Rect;

use super::context::ScreenContext;
use super::hand_over;
use super::role::PlayerRole;
use super::run_screen::RunScreen;
use crate::client::{ClientState, CloseReason, LinkState, MovedRun, Outage, OutageCause};
use crate::game::Hero;
use crate::protocol::{
    AbsencePolicy, DIAL_AFTER_DEADLINE_EVERY, ExpiryPolicy, Moment, OwnHostStatus, Presence, Refusal, WaitReason,
};
use crate::ui::input::KeyAction;
use crate::ui::paint::{
    Canvas, Dialog, TextRow, animation_frame, big, big_halved, bold, chip, counted, cut_right, key, labelled, pips,
    row, seconds,
};
use crate::ui::theme::ColourRole;

/// The whole of the smallest terminal, so that no scraps of words show at its sides.
const WIDTH: u16 = 80;
const LABEL: u16 = 12;

/// Whether a connection dialog, such as the countdown, is up and takes the keys.
pub fn has_dialog(state: &ClientState) -> bool {
    let shows_result = matches!(RunScreen::shown(state), Some(RunScreen::End(_)));
    match state.link {
        LinkState::Live | LinkState::Interrupted(_) => false,
        // The picture still moves, and stays in sight.
        LinkState::Reserved(outage) => !outage.sees_play || state.may_carry_on(),
        LinkState::Closed(CloseReason::RunEnded) => !shows_result,
        _ => true,
    }
}

/// For a player who started a host, and found that its run had moved.
pub fn offers_new_game(state: &ClientState, role: PlayerRole) -> bool {
    role == PlayerRole::Host && state.seated.is_none() && state.moved_run.is_some()
}

pub fn draw_unseated(
    canvas: &mut Canvas,
    area: Rect,
    state: &ClientState,
    role: PlayerRole,
    is_cancelling: bool,
    now: Moment,
) {
    let dialog = match &state.link {
        LinkState::Closed(ending) => closed(ending, state),
        _ if let Some(moved) = &state.moved_run => {
            elsewhere(moved, state, None, now).keys(offers_new_game(state, role).then(|| key("N", "new game")))
        }
        LinkState::Overdue(outage) => overdue(outage, None, now),
        LinkState::Interrupted(outage) | LinkState::Reserved(outage) => {
            let held = format!("Your seat is held for at least {} more.", seconds(outage.time_left(now)));
            connecting(outage.attempts, now)
                .body([row(ColourRole::Text, outage.cause.sentence()), row(ColourRole::Text, held)])
        }
        LinkState::Connecting { attempts } => {
            let carrying_on = "C opens your own copy of the run. If the others are playing theirs, you choose later.";
            let advice = state.wait.map(WaitReason::sentence).or(state.may_carry_on().then_some(carrying_on));
            connecting(*attempts, now).body(advice.map(|words| row(ColourRole::Dim, words)))
        }
        LinkState::Live => connecting(1, now),
    };
    with_question(dialog, state, is_cancelling).draw(canvas, area);
}

pub fn draw(canvas: &mut Canvas, area: Rect, cx: &ScreenContext, is_cancelling: bool) {
    let dialog = match &cx.state.link {
        LinkState::Live | LinkState::Interrupted(_) => return sign(canvas, area, cx),
        LinkState::Reserved(outage) if !has_dialog(cx.state) => return banner(canvas, area, outage, cx),
        _ if !has_dialog(cx.state) => return,
        LinkState::Connecting { attempts } => connecting(*attempts, cx.now),
        LinkState::Reserved(_) | LinkState::Overdue(_) if let Some(moved) = &cx.state.moved_run => {
            elsewhere(moved, cx.state, Some(cx), cx.now)
        }
        LinkState::Overdue(outage) => overdue(outage, Some(cx), cx.now),
        LinkState::Closed(ending) => closed(ending, cx.state),
        LinkState::Reserved(outage) => {
            let left = outage.time_left(cx.now).as_secs().to_string();
            let lettering = if canvas.theme.ascii { Vec::new() } else { big_halved(&left) };
            let mut sizes = [big(&left), lettering].into_iter().map(|digits| reserved(outage, cx, digits));
            sizes.find(|dialog| dialog.fits(area)).unwrap_or_else(|| reserved(outage, cx, Vec::new()))
        }
    };
    with_question(dialog, cx.state, is_cancelling).draw(canvas, area);
}

/// The question takes the place of the dialog's keys, so the countdown stays in sight.
fn with_question(dialog: Dialog, state: &ClientState, is_cancelling: bool) -> Dialog {
    if !is_cancelling || matches!(state.link, LinkState::Closed(_)) {
        return dialog.keys(hand_over::carry_on_key(state));
    }
    dialog.without_keys().keys([
        chip(ColourRole::Danger, "Stop trying?"),
        key("Enter", "stop"),
        key("Esc", "keep trying"),
    ])
}

/// One line, for when something that the player opened covers the banner or the countdown.
pub fn reminder(cx: &ScreenContext) -> Option<TextRow> {
    Some(match &cx.state.link {
        LinkState::Interrupted(_) => bold(ColourRole::Gold, "Connection interrupted."),
        LinkState::Reserved(_) | LinkState::Overdue(_) if cx.state.moved_run.is_some() => {
            bold(ColourRole::Gold, "Seat reserved.")
        }
        LinkState::Reserved(outage) => {
            bold(ColourRole::Danger, format!("Seat reserved: {} left.", seconds(outage.time_left(cx.now))))
        }
        LinkState::Overdue(_) => bold(ColourRole::Danger, "Recovery failed. Still trying."),
        _ => return None,
    })
}

fn age(cx: &ScreenContext) -> Option<String> {
    cx.is_stale().then(|| format!("Picture {:.1} s old", cx.seated.age(cx.now).as_secs_f32()))
}

fn trouble(outage: &Outage) -> &'static str {
    match outage.cause {
        OutageCause::HostCannotHearUs => "The host cannot hear you",
        OutageCause::HostRestarting => "The host is restarting",
        OutageCause::HostMoving => "The game is moving",
        OutageCause::HostStopped => "The host has stopped",
        OutageCause::NothingHeard | OutageCause::PortClosed | OutageCause::OtherKey | OutageCause::NewHostSilent => {
            "Connection interrupted"
        }
    }
}

/// A hiccup gets a few words in a corner.
fn sign(canvas: &mut Canvas, area: Rect, cx: &ScreenContext) {
    let words: Vec<_> = cx.outage().map(|outage| trouble(&outage).to_owned()).into_iter().chain(age(cx)).collect();
    if !words.is_empty() {
        let sign = chip(ColourRole::Gold, words.join(". ")).cut(area.width);
        let place = cut_right(&mut Rect { height: area.height.min(1), ..area }, sign.width());
        canvas.clear(place);
        canvas.row(place, &sign);
    }
}

/// The countdown of a player who still sees the game.
fn banner(canvas: &mut Canvas, area: Rect, outage: &Outage, cx: &ScreenContext) {
    let held = if cx.state.moved_run.is_some() { "you".to_owned() } else { seconds(outage.time_left(cx.now)) };
    let title = format!(" {}. Seat held for {held}.", trouble(outage));
    let detail = format!(" {}", age(cx).unwrap_or_else(|| meanwhile(cx).to_owned()));
    let title = row(ColourRole::Gold, title).spread(TextRow::default(), area.width).on(ColourRole::Gold);
    let top = Rect { height: area.height.min(2), ..area };
    canvas.clear(top);
    canvas.rows(top, &[title, row(ColourRole::Gold, detail).cut(area.width)]);
}

fn dots(now: Moment) -> &'static str {
    ["   ", ".  ", ".. ", "..."][animation_frame(now, 250) as usize % 4]
}

fn fact(label: &str, text: impl Display) -> TextRow {
    labelled(label, LABEL, row(ColourRole::Text, text))
}

fn retry_keys(cancel: &str) -> [TextRow; 2] {
    [key("R", "retry now"), key("Esc", cancel)]
}

fn connecting(attempts: u32, now: Moment) -> Dialog {
    let calling = row(ColourRole::Text, format!("Calling the host{}", dots(now)));
    let tried = if attempts > 1 { counted(attempts, "attempt") } else { String::new() };
    Dialog::new(ColourRole::Ember, "Connecting", 56)
        .body([calling.gap(2).then(ColourRole::Dim, tried)])
        .keys(retry_keys("cancel"))
}

fn reserved(outage: &Outage, cx: &ScreenContext, digits: Vec<String>) -> Dialog {
    let left = outage.time_left(cx.now);
    let role = if left < Duration::from_secs(20) { ColourRole::Danger } else { ColourRole::Gold };
    let code = cx.code_shown.then(|| labelled("Code", LABEL, bold(ColourRole::Gold, &cx.seated.recovery_code)));
    let tried =
        format!("{} in {}{}", counted(outage.attempts, "attempt"), seconds(cx.now.since(outage.since)), dots(cx.now));
    Dialog::new(role, "Seat reserved", WIDTH)
        .body([TextRow::default()])
        .body(digits.into_iter().map(|line| row(role, line).centred()))
        .body([
            TextRow::default(),
            bold(role, format!("Your seat is held for {} more.", seconds(left))).centred(),
            pips(role, left.as_secs(), outage.deadline.since(outage.since).as_secs(), 36).centred(),
            row(ColourRole::Dim, outage.cause.sentence()).centred(),
            TextRow::default(),
            fact("Meanwhile", meanwhile(cx)),
            fact("Kept", cx.hero().map_or_else(|| "Your seat.".to_owned(), kept)),
            fact("At risk", format!("At zero, {} and you lose the run's bonus.", fate(cx))),
        ])
        .body(hand_over::if_host_is_gone(outage, cx).map(|words| fact("Host gone?", words)))
        .body([fact("Redialling", tried)])
        .body(code)
        .keys(retry_keys("cancel (seat stays held)"))
        .keys([cx.key(KeyAction::Code, if cx.code_shown { "hide code" } else { "recovery code" })])
}

/// In place of the countdown, since no seat has a deadline while the run is away from its first host.
fn elsewhere(moved: &MovedRun, state: &ClientState, cx: Option<&ScreenContext>, now: Moment) -> Dialog {
    let way_back = match state.own_host {
        OwnHostStatus::Standby { may_carry_on: true } if moved.at.is_some() => {
            "If they are not playing, you can carry on from your copy. It lacks what they played without you."
        }
        OwnHostStatus::Standby { .. } if moved.at.is_some() => {
            "If they are not playing, you can carry on from your copy after 10 s. It lacks what they played without you."
        }
        _ => "This computer may have no way to it. You are then back as soon as the first host is.",
    };
    Dialog::new(ColourRole::Gold, "Seat reserved", WIDTH)
        .body([
            row(ColourRole::Text, moved.sentence()),
            bold(ColourRole::Gold, "Your seat has no deadline while the game is there."),
            TextRow::default(),
            fact("Now", format!("Calling {}{}", moved.computer(), dots(now))),
            fact("No answer?", way_back),
        ])
        .body(cx.and_then(ScreenContext::hero).map(|hero| fact("Kept", kept(hero))))
        .body(cx.map(|cx| labelled("Code", LABEL, cx.recovery_code())))
        .keys(retry_keys("cancel (seat stays held)"))
}

fn meanwhile(cx: &ScreenContext) -> &'static str {
    let rules = cx.roster().rules;
    let is_alone = cx.crew().all(|member| member.seat == cx.seated.seat || member.presence != Presence::Connected);
    match rules.absent {
        _ if is_alone && rules.waits_when_empty() => "With no other player connected, the run waits for you.",
        _ if cx.screen() != RunScreen::Game => "Your character is safe here, but the crew may set off.",
        AbsencePolicy::Autopilot => "The autopilot keeps you by the crew and spends nothing.",
        AbsencePolicy::Stand => "Your character stands still and can be hurt.",
        AbsencePolicy::Withdraw => "After a few seconds of autopilot you leave the map.",
        AbsencePolicy::Pause => "The game is paused for everyone.",
    }
}

fn kept(hero: &Hero) -> String {
    let mut things = vec![format!("Your {}", hero.class.title())];
    let items = hero.items.iter().flatten().count() as u64;
    things.extend((items > 0).then(|| counted(items, "item")));
    things.extend((!hero.build.relics.is_empty()).then(|| counted(hero.build.relics.len() as u64, "relic")));
    format!("{} and {} banked ore.", things.join(", "), hero.tally.share)
}

fn fate(cx: &ScreenContext) -> &'static str {
    match cx.roster().rules.on_expiry {
        ExpiryPolicy::Keep => "a bot takes over",
        ExpiryPolicy::Retire => "your character retires",
    }
}

fn overdue(outage: &Outage, cx: Option<&ScreenContext>, now: Moment) -> Dialog {
    let lost = cx.map_or("you lose your character", fate);
    let every = seconds(DIAL_AFTER_DEADLINE_EVERY);
    Dialog::new(ColourRole::Danger, "Recovery failed", WIDTH)
        .body([
            bold(ColourRole::Danger, "The countdown ran out without contact."),
            row(ColourRole::Text, "Only the host can release a seat, so yours may still be there."),
            TextRow::default(),
            fact("Cause", outage.cause.sentence()),
            fact("Kept", "Your ticket, and the ore that you banked."),
            fact("Lost", format!("If the seat has expired, {lost} and the run's bonus is gone.")),
            fact("Now", format!("Trying every {every}: {} so far{}", counted(outage.attempts, "attempt"), dots(now))),
        ])
        .body(cx.map(|cx| labelled("Code", LABEL, cx.recovery_code())))
        .keys(retry_keys("stop trying (ticket is kept)"))
}

fn closed(ending: &CloseReason, state: &ClientState) -> Dialog {
    let was_seated = state.seated.is_some();
    let title = match ending {
        CloseReason::SteppedAway => "Stepped away",
        CloseReason::Left | CloseReason::Refused(Refusal::Left) => "You left",
        CloseReason::RunEnded => "The run is over",
        CloseReason::Cancelled => "Cancelled",
        CloseReason::StoppedWatching(_) => "Goodbye",
        CloseReason::Unreachable(_) => "No answer",
        CloseReason::HostKeyChanged(_) => "This is not the host you know",
        CloseReason::Refused(Refusal::HostClosed) => "Game closed",
        CloseReason::Refused(Refusal::TakenOver) => "Seat taken over",
        CloseReason::Refused(Refusal::Kicked) => "Removed from the run",
        CloseReason::Refused(
            Refusal::Expired { .. } | Refusal::BadToken | Refusal::UnknownRun | Refusal::BadRecoveryCode,
        ) => "Recovery failed",
        CloseReason::Refused(_) | CloseReason::Garbled if was_seated => "Disconnected",
        CloseReason::Refused(_) | CloseReason::Garbled => "Could not join",
    };
    let may_be_needed = state.hosts_without_seat() && *ending != CloseReason::Refused(Refusal::HostClosed);
    Dialog::new(if ending.is_failure() { ColourRole::Danger } else { ColourRole::Ember }, title, 64)
        .body(ending.sentence_for(state.first_host).lines().map(|line| row(ColourRole::Text, line)))
        .body(may_be_needed.then(|| row(ColourRole::Text, "Leave this open: the others may need your host.")))
        .body(
            may_be_needed
                .then(|| row(ColourRole::Text, "Closing it hands the game on, if another computer can take it.")),
        )
        .keys(ending.can_join_anew().then(|| key("Enter", "join anew")))
        .keys([key("Esc", if state.returns_to_hall() { "back to the hall" } else { "close" })])
}
