//! The loop between a session, the screens of a run and the terminal.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use crate::app::AppError;
use crate::app::platform::ExitSignal;
use crate::app::redraw::{RedrawSchedule, ScreenChange};
use crate::app::session::ClientSession;
use crate::app::terminal::{Terminal, TerminalInput};
use crate::client::{ClientState, CloseReason, ProgramExit};
use crate::ui::{InputEvent, PlayScreen, PlayScreenOutput};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum PlayExitTarget {
    /// Back to wherever the player came from.
    Screen,
    /// On from training, to a real Descent.
    Descent,
    Program(ExitSignal),
}

impl From<PlayExitTarget> for ProgramExit {
    fn from(target: PlayExitTarget) -> Self {
        match target {
            PlayExitTarget::Screen | PlayExitTarget::Descent => Self::Quit,
            PlayExitTarget::Program(ExitSignal::Interrupt) => Self::Interrupt,
            PlayExitTarget::Program(ExitSignal::Hangup) => Self::Hangup,
            PlayExitTarget::Program(ExitSignal::Terminate) => Self::Terminate,
        }
    }
}

/// Something drawn around a run's screens that may take keys first, such as the tour's guide.
pub(super) trait PlayScreenWrapper {
    /// Returns the area that is left for the run.
    fn draw(&mut self, buffer: &mut Buffer) -> Rect {
        buffer.area
    }

    /// True if it took the event.
    fn handle(&mut self, _: &InputEvent) -> bool {
        false
    }

    fn watch(&mut self, _: &ClientState) {}

    /// Must be cancel-safe.
    async fn advance(&mut self) -> Result<(), AppError> {
        std::future::pending().await
    }
}

pub(super) struct NoPlayScreenWrapper;

impl PlayScreenWrapper for NoPlayScreenWrapper {}

/// Also ends when a first join fails, so that the menu or the shell can show the error.
pub(super) async fn run(
    session: &mut ClientSession,
    terminal: &mut Terminal,
    screen: impl Fn() -> PlayScreen,
    wrapper: &mut impl PlayScreenWrapper,
) -> Result<PlayExitTarget, AppError> {
    let (mut play, clock) = (screen(), session.clock());
    let mut redraw = RedrawSchedule::new(clock.now());
    loop {
        let (state, now) = (session.state(), clock.now());
        if session.state().has_failed_to_join() {
            return Ok(PlayExitTarget::Screen);
        }
        // After a hand-over the client steps away by itself.
        if session.ending() == Some(&CloseReason::SteppedAway) {
            return Ok(PlayExitTarget::Screen);
        }
        wrapper.watch(state);
        let due = redraw.due(|| play.is_animating(state, now));
        if due.is_some_and(|due| due <= now) {
            play.show_port(session.port());
            session.ssh_offer().into_iter().for_each(|offer| play.show_ssh_hint(offer));
            if terminal.has_true_colour() {
                play.allow_true_colour();
            }
            if play.rings_bell(state, now) {
                terminal.ring_bell();
            }
            terminal.set_mouse(play.wants_mouse(state));
            terminal.allow_suspend(!play.is_hosting_guests(state));
            terminal.draw(|buffer| {
                let area = wrapper.draw(buffer);
                play.draw(buffer, area, state, now);
            });
            redraw.drew(now, clock.now());
            // Lets the last key's command be sent.
            tokio::task::yield_now().await;
            continue;
        }
        let before = position(state);
        tokio::select! {
            () = session.advance() => {
                session.take_own_pages().into_iter().for_each(|pages| play.show_own_pages(pages));
                let step = (position(session.state()) != before).then_some(ScreenChange::Step);
                session.reports().iter().map(ScreenChange::of).chain(step).for_each(|it| redraw.note(it, clock.now()));
            }
            () = clock.until(due) => {}
            advanced = wrapper.advance() => advanced?,
            input = terminal.next() => {
                let event = match input {
                    TerminalInput::End(signal) => return Ok(PlayExitTarget::Program(signal)),
                    TerminalInput::Event(event) => event,
                };
                redraw.note(ScreenChange::Other, clock.now());
                if !play.is_typing() && wrapper.handle(&event) {
                    continue;
                }
                let is_interrupt = event.is_interrupt();
                for command in play.handle(event, session.state(), clock.now()) {
                    match command {
                        PlayScreenOutput::Intent(intent) => session.intend(intent),
                        PlayScreenOutput::Exit if is_interrupt => return Ok(PlayExitTarget::Program(ExitSignal::Interrupt)),
                        PlayScreenOutput::Exit => return Ok(PlayExitTarget::Screen),
                        PlayScreenOutput::StartDescent => return Ok(PlayExitTarget::Descent),
                        PlayScreenOutput::OpenPort => session.open_port(),
                        PlayScreenOutput::Go(choice) => {
                            session.go(choice);
                            play = screen();
                        }
                        PlayScreenOutput::JoinAnew => {
                            session.join_anew();
                            play = screen();
                        }
                    }
                }
            }
        }
    }
}

fn position(state: &ClientState) -> Option<crate::game::Pos> {
    state.seated.as_ref().map(|seated| seated.predicted)
}
