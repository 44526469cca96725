//! What a script may tell a bot, one JSON object a line.

use std::io::{self, BufRead, Read};

use serde::Deserialize;
use tokio::sync::mpsc;

use crate::client::{Course, Intent};
use crate::game::{AbilitySlot, Action, Class, Dir, EntityId, Pos, SeatId, Spelt};
use crate::protocol::{Call, ChatLine, Motion, Request};

const MAX_LINE_BYTES: u64 = 4 << 10;

pub(super) struct Numbered {
    pub line: u64,
    pub command: Result<Command, String>,
}

#[derive(Debug, PartialEq)]
pub(super) enum Command {
    Intend(Intent),
    Play(bool),
    View,
    RecoveryCode,
}

/// The empty braces make serde refuse a stray field there too.
#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case", deny_unknown_fields)]
enum Order {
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
    Class { class: Spelt<Class> },
    Say { text: ChatLine },
    Call { call: Spelt<Call> },
    Ping { x: i16, y: i16 },
    Vote { motion: Proposal, seat: Option<SeatId>, yes: Option<bool> },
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
enum Proposal {
    StopWaiting,
    Hold,
    Kick,
    GiveUp,
}

/// Ends with standard input.
pub(super) fn read_stdin() -> mpsc::Receiver<Numbered> {
    let (sender, orders) = mpsc::channel(1);
    std::thread::spawn(move || read(io::stdin().lock(), |order| sender.blocking_send(order).is_ok()));
    orders
}

fn read(mut input: impl BufRead, mut deliver: impl FnMut(Numbered) -> bool) -> io::Result<()> {
    for line in 1.. {
        let mut bytes = Vec::new();
        let length = input.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut bytes)? as u64;
        let is_cut = length == MAX_LINE_BYTES && !bytes.ends_with(b"\n");
        let command = match str::from_utf8(&bytes).map(|text| text.trim_start_matches('\u{feff}').trim()) {
            _ if length == 0 => break,
            _ if is_cut => Err(format!("a line may be {MAX_LINE_BYTES} bytes at most")),
            Err(_) => Err("the line is not UTF-8".to_owned()),
            Ok("") => continue,
            Ok(text) => serde_json::from_str(text).map_err(not_an_order).and_then(command),
        };
        if !deliver(Numbered { line, command }) {
            break;
        }
        if is_cut {
            input.skip_until(b'\n')?;
        }
    }
    Ok(())
}

/// Leaves out serde's position, whose line is always 1.
fn not_an_order(error: serde_json::Error) -> String {
    if !error.is_data() {
        return r#"the line is not JSON; an order is one object, such as {"type":"view"}"#.to_owned();
    }
    let text = error.to_string();
    text.rsplit_once(" at line ").map_or(&*text, |(cause, _)| cause).to_owned()
}

fn command(order: Order) -> Result<Command, String> {
    let from_one = |name: &str, number: u8, last: u8| {
        (1..=last).contains(&number).then(|| number - 1).ok_or(format!("{name} must be from 1 to {last}"))
    };
    Ok(Command::Intend(match order {
        Order::Move { dir } => Intent::Steer(Course::Heading(dir)),
        Order::Step { dir } => Intent::Step(dir),
        Order::WalkTo { x, y } => Intent::Steer(Course::WalkTo(Pos::new(x, y))),
        Order::FollowCart {} => Intent::Steer(Course::FollowCart),
        Order::Stop {} => Intent::Steer(Course::Still),
        Order::Interact {} => Intent::Act(Action::Interact),
        Order::Ability { slot } => {
            let slot = if from_one("slot", slot, 2)? == 0 { AbilitySlot::First } else { AbilitySlot::Second };
            Intent::Act(Action::Ability(slot))
        }
        Order::Item { slot } => Intent::Act(Action::UseItem(from_one("slot", slot, 3)?)),
        Order::Upgrade { choice } => Intent::Act(Action::PickUpgrade(from_one("choice", choice, 3)?)),
        Order::Target { id } => Intent::Act(id.map_or(Action::NextTarget, Action::Target)),
        Order::Ready { on } => Intent::Ask(Request::Ready(on.unwrap_or(true))),
        Order::Class { class } => Intent::Ask(Request::Class(class.0)),
        Order::Say { text } => Intent::Ask(Request::Say(text)),
        Order::Call { call } => Intent::Ask(Request::Call(call.0)),
        Order::Ping { x, y } => Intent::Ask(Request::Ping(Pos::new(x, y))),
        Order::Vote { motion, seat, yes } => {
            let motion = match (motion, seat) {
                (Proposal::GiveUp, _) => Motion::GiveUp,
                (Proposal::StopWaiting, Some(seat)) => Motion::StopWaiting { seat },
                (Proposal::Hold, Some(seat)) => Motion::Hold { seat },
                (Proposal::Kick, Some(seat)) => Motion::Kick { seat },
                (_, None) => return Err("this motion needs the `seat` that it is about".to_owned()),
            };
            Intent::Ask(Request::Vote { motion, yes: yes.unwrap_or(true) })
        }
        Order::Autopilot { on } => Intent::Ask(Request::Autopilot(on.unwrap_or(true))),
        Order::Retry {} => Intent::RetryNow,
        Order::StepAway {} => Intent::StepAway,
        Order::Leave {} => Intent::Leave,
        Order::Play { on } => return Ok(Command::Play(on.unwrap_or(true))),
        Order::View {} => return Ok(Command::View),
        Order::RecoveryCode {} => return Ok(Command::RecoveryCode),
    }))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn commands(input: &[u8]) -> Vec<(u64, Result<Command, String>)> {
        let mut all = Vec::new();
        let deliver = |Numbered { line, command }| {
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
        assert_eq!(read, [(1, Ok(Command::Intend(step))), (3, Ok(Command::Intend(item)))]);
    }

    #[test]
    fn a_bad_line_is_refused_and_the_next_is_read() {
        let long = "x".repeat(10_000);
        for bad in
            [r#"{"type":"item","slot":0}"#, r#"{"type":"stop","now":1}"#, r#"{"type":"class","class":"elf"}"#, &long]
        {
            let read = commands(format!("{bad}\n{{\"type\":\"view\"}}\n").as_bytes());
            assert!(matches!(&read[..], [(1, Err(_)), (2, Ok(Command::View))]), "{read:?}");
        }
    }
}
