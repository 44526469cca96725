//! The loop between a session, the screens of a run and the terminal.

use std::time::Duration;

use crossterm::event::{Event, MouseEvent, MouseEventKind};
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use crate::app::Failure;
use crate::app::platform::Signal;
use crate::app::session::Session;
use crate::app::terminal::{Input, Terminal};
use crate::client::Situation;
use crate::ui::{Play, PlayCommand, is_interrupt};

/// A change is drawn at once, unless the last frame is younger than this.
const FRAME_GAP: Duration = Duration::from_millis(8);
/// A little over a tick, so that while views arrive it is they that set the pace.
const ANIMATION_GAP: Duration = Duration::from_millis(60);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Exit {
    /// Back to wherever the player came from.
    Screen,
    Program(Signal),
}

/// What shares the terminal with a run's screens.
pub(super) trait Surround {
    /// Returns the area that is left for the run.
    fn draw(&mut self, buffer: &mut Buffer) -> Rect {
        buffer.area
    }

    /// True if it took the event.
    fn handle(&mut self, _: &Event) -> bool {
        false
    }

    fn watch(&mut self, _: &Situation) {}

    /// Must be cancel-safe.
    async fn advance(&mut self) -> Result<(), Failure> {
        std::future::pending().await
    }
}

pub(super) struct Alone;

impl Surround for Alone {}

/// Also ends when a first join fails, which is told better where the player came from.
pub(super) async fn run(
    session: &mut Session,
    terminal: &mut Terminal,
    screen: impl Fn() -> Play,
    surround: &mut impl Surround,
) -> Result<Exit, Failure> {
    let (mut play, clock) = (screen(), session.clock());
    let (mut drawn, mut changed) = (clock.now(), true);
    loop {
        let (situation, now) = (session.situation(), clock.now());
        if situation.seated.is_none() && session.ending().is_some_and(|end| end.is_failure() && !end.can_join_anew()) {
            return Ok(Exit::Screen);
        }
        surround.watch(situation);
        let gap = if changed { Some(FRAME_GAP) } else { play.is_animating(situation, now).then_some(ANIMATION_GAP) };
        let due = gap.map(|gap| drawn + gap);
        if due.is_some_and(|due| due <= now) {
            terminal.set_mouse(play.wants_mouse(situation));
            terminal.draw(|buffer| {
                let area = surround.draw(buffer);
                play.draw(buffer, area, situation, now);
            });
            (drawn, changed) = (now, false);
            // Lets what the last key ordered reach the wire.
            tokio::task::yield_now().await;
            continue;
        }
        let before = position(situation);
        tokio::select! {
            () = session.advance() => changed |= !session.reports().is_empty() || position(session.situation()) != before,
            () = clock.until(due) => {}
            advanced = surround.advance() => advanced?,
            input = terminal.next() => {
                let event = match input {
                    Input::End(signal) => return Ok(Exit::Program(signal)),
                    Input::Event(Event::Mouse(MouseEvent { kind: MouseEventKind::Moved, .. })) => continue,
                    Input::Event(event) => event,
                };
                changed = true;
                if !play.is_typing() && surround.handle(&event) {
                    continue;
                }
                for command in play.handle(&event, session.situation(), clock.now()) {
                    match command {
                        PlayCommand::Intent(intent) => session.intend(intent),
                        PlayCommand::Exit if is_interrupt(&event) => return Ok(Exit::Program(Signal::Interrupt)),
                        PlayCommand::Exit => return Ok(Exit::Screen),
                        PlayCommand::JoinAnew => {
                            session.join_anew();
                            play = screen();
                        }
                    }
                }
            }
        }
    }
}

fn position(situation: &Situation) -> Option<crate::game::Pos> {
    situation.seated.as_ref().map(|seated| seated.predicted)
}
