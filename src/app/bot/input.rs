//! The requests that a script may send a bot, one JSON object a line.

use std::io::{self, BufRead, Read};

use serde::Deserialize;
use tokio::sync::mpsc;

use crate::client::{ClientState, Intent, MoveMode};
use crate::game::{
    AbilitySlot, Action, CaseInsensitiveEnum, Class, Difficulty, Dir, EntityId, Fitting, Mode, Peril, Pos, Purchase,
    SeatId, Throttle,
};
use crate::protocol::{ChatLine, OwnHostOrder, OwnHostStatus, PlayerRequest, QuickChat, RunSetting, VoteTopic};

const MAX_LINE_BYTES: u64 = 4 << 10;

pub(super) struct BotStdinLine {
    pub line: u64,
    pub command: Result<BotStdinAction, String>,
}

#[derive(Debug, PartialEq)]
pub(super) enum BotStdinAction {
    Intend(Intent),
    Play(bool),
    View,
    RecoveryCode,
}

/// The empty braces make serde refuse a stray field there too.
#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case", deny_unknown_fields)]
enum BotStdinRequest {
    Move { dir: Dir },
    Step { dir: Dir },
    WalkTo { x: i16, y: i16 },
    FollowCart {},
    Stop {},
    Interact {},
    Ability { slot: u8, x: Option<i16>, y: Option<i16> },
    Dodge {},
    Throttle { to: CaseInsensitiveEnum<Throttle> },
    Relic { choice: u8 },
    Gallery { choice: u8 },
    Buy { fitting: CaseInsensitiveEnum<Fitting> },
    Repair {},
    Reroll {},
    Mode { mode: CaseInsensitiveEnum<Mode> },
    Difficulty { difficulty: CaseInsensitiveEnum<Difficulty> },
    Bots { count: u8 },
    Peril { level: u8 },
    Item { slot: u8 },
    Upgrade { choice: u8 },
    Target { id: Option<EntityId> },
    Ready { on: Option<bool> },
    Class { class: CaseInsensitiveEnum<Class> },
    Say { text: ChatLine },
    Call { call: CaseInsensitiveEnum<QuickChat> },
    Ping { x: i16, y: i16 },
    Vote { motion: BotVoteTopic, seat: Option<SeatId>, yes: Option<bool> },
    Autopilot { on: Option<bool> },
    Play { on: Option<bool> },
    Replay {},
    CarryOn {},
    HandOver {},
    Rejoin {},
    Stay {},
    Retry {},
    StepAway {},
    Leave {},
    View {},
    RecoveryCode {},
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum BotVoteTopic {
    StopWaiting,
    Hold,
    Kick,
    GiveUp,
}

/// Ends with standard input.
pub(super) fn read_stdin() -> mpsc::Receiver<BotStdinLine> {
    let (sender, requests) = mpsc::channel(1);
    std::thread::spawn(move || read(io::stdin().lock(), |request| sender.blocking_send(request).is_ok()));
    requests
}

fn read(mut input: impl BufRead, mut deliver: impl FnMut(BotStdinLine) -> bool) -> io::Result<()> {
    for line in 1.. {
        let mut bytes = Vec::new();
        let length = input.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut bytes)? as u64;
        let is_cut = length == MAX_LINE_BYTES && !bytes.ends_with(b"\n");
        let command = match str::from_utf8(&bytes).map(|text| text.trim_start_matches('\u{feff}').trim()) {
            _ if length == 0 => break,
            _ if is_cut => Err(format!("a line may be {MAX_LINE_BYTES} bytes at most")),
            Err(_) => Err("the line is not UTF-8".to_owned()),
            Ok("") => continue,
            Ok(text) => serde_json::from_str(text).map_err(describe_bad_line).and_then(command),
        };
        if !deliver(BotStdinLine { line, command }) {
            break;
        }
        if is_cut {
            input.skip_until(b'\n')?;
        }
    }
    Ok(())
}

/// Leaves out serde's position, whose line is always 1.
fn describe_bad_line(error: serde_json::Error) -> String {
    if !error.is_data() {
        return r#"the line is not JSON; an order is one object, such as {"type":"view"}"#.to_owned();
    }
    let text = error.to_string();
    text.rsplit_once(" at line ").map_or(&*text, |(cause, _)| cause).to_owned()
}

/// Why this run cannot take an order. A host of version 0.1 would drop the whole packet that held it.
pub(super) fn unavailable(intent: &Intent, state: &ClientState) -> Option<&'static str> {
    let scene = || state.seated.as_ref().map(|seated| &seated.scene);
    match intent {
        Intent::OwnHost(OwnHostOrder::CarryOn) if !state.may_carry_on() => {
            Some("carrying on needs a copy of the run and 10 s without its host, or a host that is cut off")
        }
        Intent::OwnHost(OwnHostOrder::HandOver) if state.heir().is_none() => {
            Some("only a host with a successor can hand the run over")
        }
        Intent::OwnHost(OwnHostOrder::Rejoin | OwnHostOrder::Stay)
            if !matches!(state.own_host, OwnHostStatus::HasRival(_)) =>
        {
            Some("no other copy of the run has been found")
        }
        Intent::Act(action) if action.needs_descent() && scene()?.view.descent.is_none() => {
            Some("this order is for the Descent, and the run is a campaign")
        }
        Intent::Ask(PlayerRequest::Set(_)) if scene()?.roster.lobby.is_none() => {
            Some("settings change only in the lobby, and not on a host of version 0.1")
        }
        _ => None,
    }
}

fn command(request: BotStdinRequest) -> Result<BotStdinAction, String> {
    let from_one = |name: &str, number: u8, last: u8| {
        (1..=last).contains(&number).then(|| number - 1).ok_or(format!("{name} must be from 1 to {last}"))
    };
    let set = |setting| Intent::Ask(PlayerRequest::Set(setting));
    Ok(BotStdinAction::Intend(match request {
        BotStdinRequest::Move { dir } => Intent::Steer(MoveMode::Heading(dir)),
        BotStdinRequest::Step { dir } => Intent::Step(dir),
        BotStdinRequest::WalkTo { x, y } => Intent::Steer(MoveMode::WalkTo(Pos::new(x, y))),
        BotStdinRequest::FollowCart {} => Intent::Steer(MoveMode::FollowCart),
        BotStdinRequest::Stop {} => Intent::Steer(MoveMode::Still),
        BotStdinRequest::Interact {} => Intent::Act(Action::Interact),
        BotStdinRequest::Ability { slot, x, y } => {
            let slot = if from_one("slot", slot, 2)? == 0 { AbilitySlot::First } else { AbilitySlot::Second };
            Intent::Act(match (x, y) {
                (None, None) => Action::Ability(slot),
                (Some(x), Some(y)) => Action::AimAbility(slot, Pos::new(x, y)),
                _ => return Err("aiming needs both `x` and `y`".to_owned()),
            })
        }
        BotStdinRequest::Dodge {} => Intent::Act(Action::Dodge),
        BotStdinRequest::Throttle { to } => Intent::Act(Action::SetThrottle(to.0)),
        BotStdinRequest::Relic { choice } => Intent::Act(Action::PickRelic(from_one("choice", choice, 3)?)),
        BotStdinRequest::Gallery { choice } => Intent::Act(Action::VoteGallery(from_one("choice", choice, 3)?)),
        BotStdinRequest::Buy { fitting } => Intent::Act(Action::Buy(Purchase::Fitting(fitting.0))),
        BotStdinRequest::Repair {} => Intent::Act(Action::Buy(Purchase::Repair)),
        BotStdinRequest::Reroll {} => Intent::Act(Action::Buy(Purchase::Reroll)),
        BotStdinRequest::Mode { mode } => set(RunSetting::Mode(mode.0)),
        BotStdinRequest::Difficulty { difficulty } => set(RunSetting::Difficulty(difficulty.0)),
        BotStdinRequest::Bots { count } => set(RunSetting::Bots(count)),
        BotStdinRequest::Peril { level } if level <= Peril::HIGHEST.level() => set(RunSetting::Peril(level.into())),
        BotStdinRequest::Peril { .. } => return Err(format!("level must be from 0 to {}", Peril::HIGHEST)),
        BotStdinRequest::Item { slot } => Intent::Act(Action::UseItem(from_one("slot", slot, 3)?)),
        BotStdinRequest::Upgrade { choice } => Intent::Act(Action::PickUpgrade(from_one("choice", choice, 3)?)),
        BotStdinRequest::Target { id } => Intent::Act(id.map_or(Action::NextTarget, Action::Target)),
        BotStdinRequest::Ready { on } => Intent::Ask(PlayerRequest::Ready(on.unwrap_or(true))),
        BotStdinRequest::Class { class } => Intent::Ask(PlayerRequest::Class(class.0)),
        BotStdinRequest::Say { text } => Intent::Ask(PlayerRequest::Say(text)),
        BotStdinRequest::Call { call } => Intent::Ask(PlayerRequest::Call(call.0)),
        BotStdinRequest::Ping { x, y } => Intent::Ask(PlayerRequest::Ping(Pos::new(x, y))),
        BotStdinRequest::Vote { motion, seat, yes } => {
            let motion = match (motion, seat) {
                (BotVoteTopic::GiveUp, _) => VoteTopic::GiveUp,
                (BotVoteTopic::StopWaiting, Some(seat)) => VoteTopic::StopWaiting { seat },
                (BotVoteTopic::Hold, Some(seat)) => VoteTopic::Hold { seat },
                (BotVoteTopic::Kick, Some(seat)) => VoteTopic::Kick { seat },
                (_, None) => return Err("this motion needs the `seat` that it is about".to_owned()),
            };
            Intent::Ask(PlayerRequest::Vote { motion, yes: yes.unwrap_or(true) })
        }
        BotStdinRequest::Autopilot { on } => Intent::Ask(PlayerRequest::Autopilot(on.unwrap_or(true))),
        BotStdinRequest::Replay {} => Intent::FetchReplay,
        BotStdinRequest::CarryOn {} => Intent::OwnHost(OwnHostOrder::CarryOn),
        BotStdinRequest::HandOver {} => Intent::OwnHost(OwnHostOrder::HandOver),
        BotStdinRequest::Rejoin {} => Intent::OwnHost(OwnHostOrder::Rejoin),
        BotStdinRequest::Stay {} => Intent::OwnHost(OwnHostOrder::Stay),
        BotStdinRequest::Retry {} => Intent::RetryNow,
        BotStdinRequest::StepAway {} => Intent::StepAway,
        BotStdinRequest::Leave {} => Intent::Leave,
        BotStdinRequest::Play { on } => return Ok(BotStdinAction::Play(on.unwrap_or(true))),
        BotStdinRequest::View {} => return Ok(BotStdinAction::View),
        BotStdinRequest::RecoveryCode {} => return Ok(BotStdinAction::RecoveryCode),
    }))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn commands(input: &[u8]) -> Vec<(u64, Result<BotStdinAction, String>)> {
        let mut all = Vec::new();
        let deliver = |BotStdinLine { line, command }| {
            all.push((line, command));
            true
        };
        read(input, deliver).unwrap();
        all
    }

    #[test]
    fn orders_are_read_as_scripts_write_them() {
        let read =
            commands("\u{feff}{\"type\":\"step\",\"dir\":\"ne\"}\r\n\r\n {\"type\":\"item\",\"slot\":3}".as_bytes());
        let (step, item) = (Intent::Step(Dir::NE), Intent::Act(Action::UseItem(2)));
        assert_eq!(read, [(1, Ok(BotStdinAction::Intend(step))), (3, Ok(BotStdinAction::Intend(item)))]);
    }

    #[test]
    fn the_descents_orders_count_from_one() {
        let act = |action| Ok(BotStdinAction::Intend(Intent::Act(action)));
        for (line, action) in [
            (r#"{"type":"ability","slot":2,"x":4,"y":5}"#, Action::AimAbility(AbilitySlot::Second, Pos::new(4, 5))),
            (r#"{"type":"throttle","to":"stoked"}"#, Action::SetThrottle(Throttle::Stoked)),
            (r#"{"type":"relic","choice":3}"#, Action::PickRelic(2)),
            (r#"{"type":"gallery","choice":1}"#, Action::VoteGallery(0)),
            (r#"{"type":"reroll"}"#, Action::Buy(Purchase::Reroll)),
        ] {
            assert_eq!(commands(line.as_bytes()), [(1, act(action))]);
        }
        for bad in [r#"{"type":"ability","slot":1,"x":4}"#, r#"{"type":"peril","level":7}"#] {
            assert!(commands(bad.as_bytes())[0].1.is_err(), "{bad}");
        }
    }

    #[test]
    fn a_bad_line_is_refused_and_the_next_is_read() {
        let long = "x".repeat(10_000);
        for bad in
            [r#"{"type":"item","slot":0}"#, r#"{"type":"stop","now":1}"#, r#"{"type":"class","class":"elf"}"#, &long]
        {
            let read = commands(format!("{bad}\n{{\"type\":\"view\"}}\n").as_bytes());
            assert!(matches!(&read[..], [(1, Err(_)), (2, Ok(BotStdinAction::View))]), "{read:?}");
        }
    }
}
