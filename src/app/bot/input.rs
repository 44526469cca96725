//! The requests that a script may send a bot, one JSON object a line.

use std::io::{self, BufRead, Read};

use serde::Deserialize;
use tokio::sync::mpsc;

use crate::client::{Intent, MoveMode};
use crate::game::{AbilitySlot, Action, CaseInsensitiveEnum, Class, Dir, EntityId, Pos, SeatId};
use crate::protocol::{ChatLine, PlayerRequest, QuickChat, VoteTopic};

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
    Ability { slot: u8 },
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

fn command(request: BotStdinRequest) -> Result<BotStdinAction, String> {
    let from_one = |name: &str, number: u8, last: u8| {
        (1..=last).contains(&number).then(|| number - 1).ok_or(format!("{name} must be from 1 to {last}"))
    };
    Ok(BotStdinAction::Intend(match request {
        BotStdinRequest::Move { dir } => Intent::Steer(MoveMode::Heading(dir)),
        BotStdinRequest::Step { dir } => Intent::Step(dir),
        BotStdinRequest::WalkTo { x, y } => Intent::Steer(MoveMode::WalkTo(Pos::new(x, y))),
        BotStdinRequest::FollowCart {} => Intent::Steer(MoveMode::FollowCart),
        BotStdinRequest::Stop {} => Intent::Steer(MoveMode::Still),
        BotStdinRequest::Interact {} => Intent::Act(Action::Interact),
        BotStdinRequest::Ability { slot } => {
            let slot = if from_one("slot", slot, 2)? == 0 { AbilitySlot::First } else { AbilitySlot::Second };
            Intent::Act(Action::Ability(slot))
        }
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
