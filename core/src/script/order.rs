//! The orders that a script may give a bot, one JSON object a line.

use std::io::{BufRead, Read};
use std::time::Duration;

use serde::Deserialize;

use crate::client::{Intent, MoveMode};
use crate::game::{
    AbilitySlot, Action, CartKind, CaseInsensitiveEnum, Class, Difficulty, Dir, EntityId, Fitting, Mode, Peril, Pos,
    Purchase, SeatId, Throttle, Weapon,
};
use crate::protocol::{ChatLine, OwnHostOrder, PlayerRequest, QuickChat, RunSetting, VoteTopic};

const MAX_LINE_BYTES: u64 = 4 << 10;
const LONGEST_WAIT_MS: u64 = 24 * 60 * 60 * 1_000;

pub struct OrderLine {
    /// From 1.
    pub number: u64,
    pub text: String,
    pub order: Result<ScriptOrder, String>,
}

#[derive(Debug, PartialEq)]
pub enum ScriptOrder {
    Intend(Intent),
    Play(bool),
    View,
    RecoveryCode,
    Wait(Duration),
    Cut,
    Heal,
}

/// The empty braces make serde refuse a stray field there too.
#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case", deny_unknown_fields)]
enum WrittenOrder {
    Move {
        dir: Dir,
    },
    Step {
        dir: Dir,
    },
    WalkTo {
        x: i16,
        y: i16,
    },
    FollowCart {},
    Stop {},
    Interact {},
    Ability {
        slot: u8,
        x: Option<i16>,
        y: Option<i16>,
    },
    Dodge {},
    Throttle {
        to: CaseInsensitiveEnum<Throttle>,
    },
    #[serde(alias = "upgrade")]
    Relic {
        choice: u8,
    },
    Gallery {
        choice: u8,
    },
    Buy {
        fitting: CaseInsensitiveEnum<Fitting>,
    },
    Repair {},
    Reroll {},
    Mode {
        mode: CaseInsensitiveEnum<Mode>,
    },
    Difficulty {
        difficulty: CaseInsensitiveEnum<Difficulty>,
    },
    Bots {
        count: u8,
    },
    Peril {
        level: u8,
    },
    Item {
        slot: u8,
    },
    Target {
        id: Option<EntityId>,
    },
    Ready {
        on: Option<bool>,
    },
    Class {
        class: CaseInsensitiveEnum<Class>,
    },
    Weapon {
        weapon: CaseInsensitiveEnum<Weapon>,
    },
    Cart {
        cart: CaseInsensitiveEnum<CartKind>,
    },
    Say {
        text: ChatLine,
    },
    Call {
        call: CaseInsensitiveEnum<QuickChat>,
    },
    Ping {
        x: i16,
        y: i16,
    },
    Vote {
        motion: WrittenMotion,
        seat: Option<SeatId>,
        yes: Option<bool>,
    },
    Autopilot {
        on: Option<bool>,
    },
    Play {
        on: Option<bool>,
    },
    Daily {
        on: Option<bool>,
    },
    Private {
        on: Option<bool>,
    },
    Watchers {
        on: Option<bool>,
    },
    WatchNext {},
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
    Wait {
        ms: u64,
    },
    Cut {},
    Heal {},
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum WrittenMotion {
    StopWaiting,
    Hold,
    Kick,
    GiveUp,
    Pause,
}

/// Reads orders until its input ends or fails. Blank lines are passed over.
pub struct OrderReader<R> {
    input: R,
    line: u64,
    /// The last line was too long, and the rest of it has not been read.
    is_within_line: bool,
}

impl<R: BufRead> OrderReader<R> {
    pub fn new(input: R) -> Self {
        Self { input, line: 0, is_within_line: false }
    }
}

impl<R: BufRead> Iterator for OrderReader<R> {
    type Item = OrderLine;

    fn next(&mut self) -> Option<OrderLine> {
        if self.is_within_line {
            self.input.skip_until(b'\n').ok()?;
        }
        loop {
            let mut bytes = Vec::new();
            let length = self.input.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut bytes).ok()? as u64;
            self.line += 1;
            self.is_within_line = length == MAX_LINE_BYTES && !bytes.ends_with(b"\n");
            let order = match str::from_utf8(&bytes).map(|text| text.trim_start_matches('\u{feff}').trim()) {
                _ if length == 0 => return None,
                _ if self.is_within_line => Err(format!("a line may be {MAX_LINE_BYTES} bytes at most")),
                Err(_) => Err("the line is not UTF-8".to_owned()),
                Ok("") => continue,
                Ok(text) => serde_json::from_str(text).map_err(describe_bad_line).and_then(interpret),
            };
            return Some(OrderLine {
                number: self.line,
                text: String::from_utf8_lossy(&bytes).trim().to_owned(),
                order,
            });
        }
    }
}

/// Leaves out serde's position, whose line is always 1.
fn describe_bad_line(error: serde_json::Error) -> String {
    if !error.is_data() {
        return r#"the line is not JSON; an order is one object, such as {"type":"view"}"#.to_owned();
    }
    let text = error.to_string();
    text.rsplit_once(" at line ").map_or(&*text, |(cause, _)| cause).to_owned()
}

fn interpret(written: WrittenOrder) -> Result<ScriptOrder, String> {
    let from_one = |name: &str, number: u8, last: u8| {
        (1..=last).contains(&number).then(|| number - 1).ok_or(format!("{name} must be from 1 to {last}"))
    };
    let set = |setting| Intent::Ask(PlayerRequest::Set(setting));
    Ok(ScriptOrder::Intend(match written {
        WrittenOrder::Daily { on } => set(RunSetting::Daily(on.unwrap_or(true))),
        WrittenOrder::Private { on } => set(RunSetting::Private(on.unwrap_or(true))),
        WrittenOrder::Watchers { on } => Intent::Ask(PlayerRequest::Watchers(on.unwrap_or(true))),
        WrittenOrder::WatchNext {} => Intent::WatchNext(Dir::E),
        WrittenOrder::Move { dir } => Intent::Steer(MoveMode::Heading(dir)),
        WrittenOrder::Step { dir } => Intent::Step(dir),
        WrittenOrder::WalkTo { x, y } => Intent::Steer(MoveMode::WalkTo(Pos::new(x, y))),
        WrittenOrder::FollowCart {} => Intent::Steer(MoveMode::FollowCart),
        WrittenOrder::Stop {} => Intent::Steer(MoveMode::Still),
        WrittenOrder::Interact {} => Intent::Act(Action::Interact),
        WrittenOrder::Ability { slot, x, y } => {
            let slot = if from_one("slot", slot, 2)? == 0 { AbilitySlot::First } else { AbilitySlot::Second };
            Intent::Act(match (x, y) {
                (None, None) => Action::Ability(slot),
                (Some(x), Some(y)) => Action::AimAbility(slot, Pos::new(x, y)),
                _ => return Err("aiming needs both `x` and `y`".to_owned()),
            })
        }
        WrittenOrder::Dodge {} => Intent::Act(Action::Dodge),
        WrittenOrder::Throttle { to } => Intent::Act(Action::SetThrottle(to.0)),
        WrittenOrder::Relic { choice } => Intent::Act(Action::PickRelic(from_one("choice", choice, 3)?)),
        WrittenOrder::Gallery { choice } => Intent::Act(Action::VoteGallery(from_one("choice", choice, 3)?)),
        WrittenOrder::Buy { fitting } => Intent::Act(Action::Buy(Purchase::Fitting(fitting.0))),
        WrittenOrder::Repair {} => Intent::Act(Action::Buy(Purchase::Repair)),
        WrittenOrder::Reroll {} => Intent::Act(Action::Buy(Purchase::Reroll)),
        WrittenOrder::Mode { mode } => set(RunSetting::Mode(mode.0)),
        WrittenOrder::Difficulty { difficulty } => set(RunSetting::Difficulty(difficulty.0)),
        WrittenOrder::Bots { count } => set(RunSetting::Bots(count)),
        WrittenOrder::Peril { level } if level <= Peril::HIGHEST.level() => set(RunSetting::Peril(level.into())),
        WrittenOrder::Peril { .. } => return Err(format!("level must be from 0 to {}", Peril::HIGHEST)),
        WrittenOrder::Item { slot } => Intent::Act(Action::UseItem(from_one("slot", slot, 3)?)),
        WrittenOrder::Target { id } => Intent::Act(id.map_or(Action::NextTarget, Action::Target)),
        WrittenOrder::Ready { on } => Intent::Ask(PlayerRequest::Ready(on.unwrap_or(true))),
        WrittenOrder::Class { class } => Intent::Ask(PlayerRequest::Class(class.0)),
        WrittenOrder::Weapon { weapon } => Intent::Ask(PlayerRequest::Weapon(weapon.0)),
        WrittenOrder::Cart { cart } => set(RunSetting::Cart(cart.0)),
        WrittenOrder::Say { text } => Intent::Ask(PlayerRequest::Say(text)),
        WrittenOrder::Call { call } => Intent::Ask(PlayerRequest::Call(call.0)),
        WrittenOrder::Ping { x, y } => Intent::Ask(PlayerRequest::Ping(Pos::new(x, y))),
        WrittenOrder::Vote { motion, seat, yes } => {
            let motion = match (motion, seat) {
                (WrittenMotion::GiveUp, _) => VoteTopic::GiveUp,
                (WrittenMotion::Pause, _) => VoteTopic::Pause,
                (WrittenMotion::StopWaiting, Some(seat)) => VoteTopic::StopWaiting { seat },
                (WrittenMotion::Hold, Some(seat)) => VoteTopic::Hold { seat },
                (WrittenMotion::Kick, Some(seat)) => VoteTopic::Kick { seat },
                (_, None) => return Err("this motion needs the `seat` that it is about".to_owned()),
            };
            Intent::Ask(PlayerRequest::Vote { motion, yes: yes.unwrap_or(true) })
        }
        WrittenOrder::Autopilot { on } => Intent::Ask(PlayerRequest::Autopilot(on.unwrap_or(true))),
        WrittenOrder::Replay {} => Intent::FetchReplay,
        WrittenOrder::CarryOn {} => Intent::OwnHost(OwnHostOrder::CarryOn),
        WrittenOrder::HandOver {} => Intent::OwnHost(OwnHostOrder::HandOver),
        WrittenOrder::Rejoin {} => Intent::OwnHost(OwnHostOrder::Rejoin),
        WrittenOrder::Stay {} => Intent::OwnHost(OwnHostOrder::Stay),
        WrittenOrder::Retry {} => Intent::RetryNow,
        WrittenOrder::StepAway {} => Intent::StepAway,
        WrittenOrder::Leave {} => Intent::Leave,
        WrittenOrder::Play { on } => return Ok(ScriptOrder::Play(on.unwrap_or(true))),
        WrittenOrder::View {} => return Ok(ScriptOrder::View),
        WrittenOrder::RecoveryCode {} => return Ok(ScriptOrder::RecoveryCode),
        WrittenOrder::Wait { ms: ms @ 1..=LONGEST_WAIT_MS } => return Ok(ScriptOrder::Wait(Duration::from_millis(ms))),
        WrittenOrder::Wait { .. } => return Err(format!("ms must be from 1 to {LONGEST_WAIT_MS}")),
        WrittenOrder::Cut {} => return Ok(ScriptOrder::Cut),
        WrittenOrder::Heal {} => return Ok(ScriptOrder::Heal),
    }))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn commands(input: &[u8]) -> Vec<(u64, Result<ScriptOrder, String>)> {
        OrderReader::new(input).map(|line| (line.number, line.order)).collect()
    }

    #[test]
    fn orders_are_read_as_scripts_write_them() {
        let read =
            commands("\u{feff}{\"type\":\"step\",\"dir\":\"ne\"}\r\n\r\n {\"type\":\"item\",\"slot\":3}".as_bytes());
        let (step, item) = (Intent::Step(Dir::NE), Intent::Act(Action::UseItem(2)));
        assert_eq!(read, [(1, Ok(ScriptOrder::Intend(step))), (3, Ok(ScriptOrder::Intend(item)))]);
    }

    #[test]
    fn choices_count_from_one() {
        let act = |action| Ok(ScriptOrder::Intend(Intent::Act(action)));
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
            assert!(matches!(&read[..], [(1, Err(_)), (2, Ok(ScriptOrder::View))]), "{read:?}");
        }
    }
}
