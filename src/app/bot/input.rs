//! The requests that a script may send a bot, one JSON object a line.

use std::io::{self, BufRead, Read};

use serde::Deserialize;
use tokio::sync::mpsc;

use crate::client::{Intent, MoveMode};
use crate::game::{AbilitySlot, Action, Class, Dir, EntityId, Keyword, Pos, SeatId};
use crate::protocol::{ChatLine, PlayerRequest, QuickChat, VoteTopic};

const MAX_LINE_BYTES: u64 = 4 << 10;

pub(super) struct NumberedAction {
    pub line: u64,
    pub command: Result<BotAction, String>,
}

#[derive(Debug, PartialEq)]
pub(super) enum BotAction {
    Intend(Intent),
    Play(bool),
    View,
    RecoveryCode,
}

/// The empty braces make serde refuse a stray field there too.
#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case", deny_unknown_fields)]
enum BotRequest {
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
    Class { class: Keyword<Class> },
    Say { text: ChatLine },
    Call { call: Keyword<QuickChat> },
    Ping { x: i16, y: i16 },
    Vote { motion: VoteWord, seat: Option<SeatId>, yes: Option<bool> },
    Autopilot { on: Option<bool> },
    Play { on: Option<bool> },
    Retry {},
    StepAway {},
    Leave {},
    View {},
    RecoveryCode {},
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum VoteWord {
    StopWaiting,
    Hold,
    Kick,
    GiveUp,
}

/// Ends with standard input.
pub(super) fn read_stdin() -> mpsc::Receiver<NumberedAction> {
    let (sender, requests) = mpsc::channel(1);
    std::thread::spawn(move || read(io::stdin().lock(), |request| sender.blocking_send(request).is_ok()));
    requests
}

fn read(mut input: impl BufRead, mut deliver: impl FnMut(NumberedAction) -> bool) -> io::Result<()> {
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
        if !deliver(NumberedAction { line, command }) {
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

fn command(request: BotRequest) -> Result<BotAction, String> {
    let from_one = |name: &str, number: u8, last: u8| {
        (1..=last).contains(&number).then(|| number - 1).ok_or(format!("{name} must be from 1 to {last}"))
    };
    Ok(BotAction::Intend(match request {
        BotRequest::Move { dir } => Intent::Steer(MoveMode::Heading(dir)),
        BotRequest::Step { dir } => Intent::Step(dir),
        BotRequest::WalkTo { x, y } => Intent::Steer(MoveMode::WalkTo(Pos::new(x, y))),
        BotRequest::FollowCart {} => Intent::Steer(MoveMode::FollowCart),
        BotRequest::Stop {} => Intent::Steer(MoveMode::Still),
        BotRequest::Interact {} => Intent::Act(Action::Interact),
        BotRequest::Ability { slot } => {
            let slot = if from_one("slot", slot, 2)? == 0 { AbilitySlot::First } else { AbilitySlot::Second };
            Intent::Act(Action::Ability(slot))
        }
        BotRequest::Item { slot } => Intent::Act(Action::UseItem(from_one("slot", slot, 3)?)),
        BotRequest::Upgrade { choice } => Intent::Act(Action::PickUpgrade(from_one("choice", choice, 3)?)),
        BotRequest::Target { id } => Intent::Act(id.map_or(Action::NextTarget, Action::Target)),
        BotRequest::Ready { on } => Intent::Ask(PlayerRequest::Ready(on.unwrap_or(true))),
        BotRequest::Class { class } => Intent::Ask(PlayerRequest::Class(class.0)),
        BotRequest::Say { text } => Intent::Ask(PlayerRequest::Say(text)),
        BotRequest::Call { call } => Intent::Ask(PlayerRequest::Call(call.0)),
        BotRequest::Ping { x, y } => Intent::Ask(PlayerRequest::Ping(Pos::new(x, y))),
        BotRequest::Vote { motion, seat, yes } => {
            let motion = match (motion, seat) {
                (VoteWord::GiveUp, _) => VoteTopic::GiveUp,
                (VoteWord::StopWaiting, Some(seat)) => VoteTopic::StopWaiting { seat },
                (VoteWord::Hold, Some(seat)) => VoteTopic::Hold { seat },
                (VoteWord::Kick, Some(seat)) => VoteTopic::Kick { seat },
                (_, None) => return Err("this motion needs the `seat` that it is about".to_owned()),
            };
            Intent::Ask(PlayerRequest::Vote { motion, yes: yes.unwrap_or(true) })
        }
        BotRequest::Autopilot { on } => Intent::Ask(PlayerRequest::Autopilot(on.unwrap_or(true))),
        BotRequest::Retry {} => Intent::RetryNow,
        BotRequest::StepAway {} => Intent::StepAway,
        BotRequest::Leave {} => Intent::Leave,
        BotRequest::Play { on } => return Ok(BotAction::Play(on.unwrap_or(true))),
        BotRequest::View {} => return Ok(BotAction::View),
        BotRequest::RecoveryCode {} => return Ok(BotAction::RecoveryCode),
    }))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn commands(input: &[u8]) -> Vec<(u64, Result<BotAction, String>)> {
        let mut all = Vec::new();
        let deliver = |NumberedAction { line, command }| {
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
        assert_eq!(read, [(1, Ok(BotAction::Intend(step))), (3, Ok(BotAction::Intend(item)))]);
    }

    #[test]
    fn a_bad_line_is_refused_and_the_next_is_read() {
        let long = "x".repeat(10_000);
        for bad in
            [r#"{"type":"item","slot":0}"#, r#"{"type":"stop","now":1}"#, r#"{"type":"class","class":"elf"}"#, &long]
        {
            let read = commands(format!("{bad}\n{{\"type\":\"view\"}}\n").as_bytes());
            assert!(matches!(&read[..], [(1, Err(_)), (2, Ok(BotAction::View))]), "{read:?}");
        }
    }
}
