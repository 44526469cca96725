//! `emberline bot`, read as a script would read it.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::process::Command;
use std::time::Instant;

use serde::Deserialize;
use serde_json::{Value, json};

use super::{Home, Process, assert_says, wait_for, wait_until};

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Line {
    Joined { seat: u8, resumed: bool },
    Watching { room: String },
    Link(Link),
    Event { seq: u64, tick: u32, text: String },
    Recap { away_ms: u64, lines: Vec<String> },
    Frame { tick: u32, hash: String },
    ReplayFrame { tick: u32, hash: String },
    ReplayEnd { missing: Option<Vec<String>> },
    Successors { seats: Vec<u8>, armed: bool },
    HostMoved { seat: u8, term: u32, undone_ms: u64 },
    MayCarryOn,
    View(Value),
    RecoveryCode { code: String },
    Waited { clock_ms: u64 },
    Error { reason: OrderError },
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(tag = "state", rename_all = "snake_case")]
pub enum Link {
    Live,
    Interrupted { cause: String },
    Reserved { seconds_left: u64, cause: String },
    Failed { reason: String, message: String },
    Closed { reason: String, message: String },
}

/// A test's order may come at a bad moment. One that cannot be read is the test's mistake, and fails it.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum OrderError {
    Offline,
    NoEffect,
}

/// Each wait reads on from where the last one stopped, so a series of waits checks an order.
pub struct Bot {
    pub process: Process,
    pub home: Home,
    lines: Vec<(Instant, Line)>,
    read: usize,
}

impl Bot {
    pub fn command(home: &Home, address: impl Display, name: &str) -> Command {
        home.command(&["bot", &address.to_string(), "--name", name, "--stdin", "--trace"])
    }

    pub fn run(home: &Home, command: Command) -> Self {
        Self { process: Process::start(command), home: home.clone(), lines: Vec::new(), read: 0 }
    }

    pub fn start(home: &Home, address: impl Display, name: &str, flags: &[&str]) -> Self {
        let mut command = Self::command(home, address, name);
        command.args(flags);
        Self::run(home, command)
    }

    /// A newcomer on a machine of its own, seated and playing to win.
    #[track_caller]
    pub fn playing(address: impl Display, name: &str) -> Self {
        let mut bot = Self::start(&Home::new(), address, name, &[]);
        bot.order(json!({"type": "play"}));
        bot.frame();
        bot.await_ticket();
        bot
    }

    /// The seat reaches the ticket in the background. Until then, a copy of it or a relaunch joins by its secret.
    #[track_caller]
    fn await_ticket(&self) {
        wait_until("the seat in a ticket", || {
            let tickets = self.home.tickets();
            tickets.is_empty() || tickets.iter().any(|text| text.contains("token"))
        });
    }

    /// Everything printed so far.
    pub fn lines(&mut self) -> &[(Instant, Line)] {
        let parse = |text: &str| serde_json::from_str(text).unwrap_or_else(|error| panic!("{error}: {text}"));
        self.lines.extend(self.process.out.after(self.lines.len()).iter().map(|(at, text)| (*at, parse(text))));
        &self.lines
    }

    pub fn count(&mut self, counts: impl Fn(&Line) -> bool) -> usize {
        self.lines().iter().filter(|(_, line)| counts(line)).count()
    }

    /// Makes the next wait ignore what has been printed so far.
    pub fn skip(&mut self) -> &mut Self {
        self.read = self.lines().len();
        self
    }

    /// When the line that ended the last wait was printed.
    pub fn read_at(&self) -> Instant {
        self.lines[self.read - 1].0
    }

    #[track_caller]
    pub fn next<T>(&mut self, what: &str, mut pick: impl FnMut(Line) -> Option<T>) -> T {
        let found = wait_for(what, || {
            let has_ended = self.process.out.has_ended();
            self.lines();
            let found = self.lines[self.read..].iter().find_map(|(_, line)| {
                self.read += 1;
                pick(line.clone())
            });
            (found.is_some() || has_ended).then_some(found)
        });
        let Some(found) = found else { panic!("the bot ended before {what}") };
        found
    }

    /// Its seat, and whether it had that seat before.
    #[track_caller]
    pub fn joined(&mut self) -> (u8, bool) {
        let seat = |line| if let Line::Joined { seat, resumed } = line { Some((seat, resumed)) } else { None };
        let joined = self.next("a seat", seat);
        self.await_ticket();
        joined
    }

    #[track_caller]
    pub fn link(&mut self, what: &str, is_it: impl Fn(&Link) -> bool) {
        self.next(what, |line| matches!(&line, Line::Link(link) if is_it(link)).then_some(()));
    }

    /// The seconds left and the cause, at the next step of the countdown.
    #[track_caller]
    pub fn countdown(&mut self) -> (u64, String) {
        self.next("the countdown", |line| match line {
            Line::Link(Link::Reserved { seconds_left, cause }) => Some((seconds_left, cause)),
            _ => None,
        })
    }

    #[track_caller]
    pub fn frame(&mut self) -> u32 {
        self.next("a frame", |line| if let Line::Frame { tick, .. } = line { Some(tick) } else { None })
    }

    /// Waits for half a second of new frames, and returns the last tick.
    #[track_caller]
    pub fn plays_on(&mut self) -> u32 {
        let first = self.skip().frame();
        self.next("more frames", |line| match line {
            Line::Frame { tick, .. } if tick >= first + 10 => Some(tick),
            _ => None,
        })
    }

    /// The first event that holds `words`, whenever it was told.
    #[track_caller]
    pub fn told(&mut self, words: &str) -> String {
        let read = std::mem::take(&mut self.read);
        let text = self.next(words, |line| match line {
            Line::Event { text, .. } if text.contains(words) => Some(text),
            _ => None,
        });
        self.read = read;
        text
    }

    #[track_caller]
    pub fn recap(&mut self) -> String {
        self.next("a recap", |line| if let Line::Recap { lines, .. } = line { Some(lines.join("\n")) } else { None })
    }

    pub fn order(&mut self, order: Value) {
        self.process.type_line(&order.to_string());
    }

    #[track_caller]
    pub fn view(&mut self) -> Value {
        self.skip().order(json!({"type": "view"}));
        self.next("a view", |line| if let Line::View(view) = line { Some(view) } else { None })
    }

    #[track_caller]
    pub fn recovery_code(&mut self) -> String {
        self.order(json!({"type": "recovery_code"}));
        self.next("the code", |line| if let Line::RecoveryCode { code } = line { Some(code) } else { None })
    }

    /// The steps that the world has taken. It stands still in a lobby and during a count-in.
    #[track_caller]
    pub fn world_clock(&mut self) -> u64 {
        self.view()["progress"]["now"].as_u64().unwrap()
    }

    #[track_caller]
    pub fn sees_the_world_move(&mut self) {
        let before = self.world_clock();
        wait_until("the world to move", || {
            self.frame();
            self.world_clock() > before
        });
    }

    /// It gives up by itself, for this reason, and says why on both streams. Returns the sentence.
    #[track_caller]
    pub fn fails(&mut self, expected: &str) -> String {
        let status = self.process.exit();
        let last = self.lines().last().map(|(_, line)| line.clone());
        let Some(Line::Link(Link::Failed { reason, message })) = last else { panic!("it ended with {last:?}") };
        assert_eq!((reason.as_str(), status), (expected, Some(1)));
        assert_says(&self.process.err.text(), &message);
        message
    }

    #[track_caller]
    pub fn closes(&mut self, expected: &str) -> String {
        let status = self.process.exit();
        let last = self.lines().last().map(|(_, line)| line.clone());
        let Some(Line::Link(Link::Closed { reason, message })) = last else { panic!("it ended with {last:?}") };
        assert_eq!((reason.as_str(), status), (expected, Some(0)));
        message
    }

    /// It is playing now, and never lost its link for long enough to see a countdown.
    #[track_caller]
    pub fn assert_undisturbed(&mut self) {
        self.plays_on();
        assert_eq!(self.count(|line| matches!(line, Line::Link(Link::Reserved { .. }) | Line::Recap { .. })), 0);
    }
}

/// Nobody's ticks went back, all held one view at each tick, and each was told the same events once and in order.
#[track_caller]
pub fn assert_one_story<'a>(bots: impl IntoIterator<Item = &'a mut Bot>) {
    let (mut views, mut events, mut compared) = (BTreeMap::new(), BTreeMap::new(), 0);
    for bot in bots {
        let (mut last_tick, mut last_seq) = (0, None);
        for (_, line) in bot.lines() {
            let earlier = match *line {
                Line::Frame { tick, .. } => {
                    assert!(tick >= last_tick, "tick {tick} came after {last_tick}");
                    last_tick = tick;
                    views.insert(tick, line.clone()).inspect(|_| compared += 1)
                }
                Line::Event { seq, .. } => {
                    assert!(last_seq.is_none_or(|last| seq == last + 1), "event {seq} came after {last_seq:?}");
                    last_seq = Some(seq);
                    events.insert(seq, line.clone())
                }
                _ => None,
            };
            assert_eq!(earlier.as_ref().unwrap_or(line), line);
        }
    }
    assert!(compared > 0 && !events.is_empty(), "there was nothing to compare");
}
