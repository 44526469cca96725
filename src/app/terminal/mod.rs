//! The terminal: its modes, a thread that reads it and a thread that paints it.
//!
//! The game never waits for either, so a stalled terminal costs frames and nothing else.

mod codes;
mod painter;
mod remote;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;
mod window;

use std::io::{self, IsTerminal};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use crossterm::terminal;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use tokio::sync::mpsc;
use tokio::time::{Interval, MissedTickBehavior};

use self::painter::{PainterThread, render_frame};
pub use self::remote::RemoteScreen;
use self::system::WindowSignals;
use self::window::{WindowChange, window_area};
use super::AppError;
use super::output::print_error;
use super::platform::{ExitSignal, ExitSignals};
use crate::ui::{InputEvent, Settings, TerminalKind, Theme};

const MAX_EVENTS_WAITING: usize = 256;
/// No signal is sure to come when the terminal closes, or when a running job is brought to the foreground.
const CHECK_EVERY: Duration = Duration::from_millis(250);

pub enum TerminalInput {
    Event(InputEvent),
    /// A signal, or the terminal is gone.
    End(ExitSignal),
}

/// Puts the terminal back as it was when dropped, during a panic too.
pub struct Terminal {
    area: Rect,
    events: mpsc::Receiver<InputEvent>,
    signals: ExitSignals,
    window_signals: WindowSignals,
    check: Interval,
    painter: PainterThread,
    /// False while the shell has the terminal, after a stop or in the background.
    is_ours: bool,
    allows_suspend: bool,
    has_true_colour: bool,
    panics: Arc<Mutex<Vec<String>>>,
}

/// An environment variable. On Unix, a terminal that says nothing of itself is taken for the plainest kind.
fn variable(name: &str) -> Option<String> {
    let set = |name: &str| std::env::var(name).ok().filter(|value| !value.trim().is_empty());
    set(name).or_else(|| (cfg!(unix) && name == "TERM" && set("COLORTERM").is_none()).then(|| "vt100".to_owned()))
}

impl Terminal {
    pub fn require() -> Result<(), AppError> {
        if !is_open() {
            let advice = "this needs a terminal; without one, use `emberline host --headless` or `emberline bot`";
            Err(AppError::bad_input(advice))
        } else if TerminalKind::from_variables(variable) == TerminalKind::Dumb {
            let advice = "TERM says that this terminal cannot move its cursor; if it can, set TERM=xterm-256color";
            Err(AppError::bad_input(advice))
        } else {
            Ok(())
        }
    }

    pub fn theme(settings: &Settings) -> Theme {
        Theme::choose(settings, variable)
    }

    /// Call it once in a process, inside a tokio runtime.
    pub fn enter(mouse: bool) -> Result<Self, AppError> {
        Self::require()?;
        let (signals, window_signals) = (ExitSignals::listen()?, WindowSignals::listen()?);
        terminal::enable_raw_mode()?;
        let painter = PainterThread::start(TerminalKind::from_variables(variable));
        painter.set_mouse(mouse);
        painter.take_screen();

        let (sender, events) = mpsc::channel(MAX_EVENTS_WAITING);
        std::thread::spawn(move || system::read_input(|event| sender.blocking_send(event).is_ok()));

        // A room's panic is survived, so the hook must not restore the terminal. Its message waits for the drop.
        let panics = Arc::<Mutex<Vec<String>>>::default();
        let record = panics.clone();
        std::panic::set_hook(Box::new(move |panic| {
            record.lock().unwrap_or_else(PoisonError::into_inner).push(panic.to_string());
        }));

        let mut check = tokio::time::interval(CHECK_EVERY);
        check.set_missed_tick_behavior(MissedTickBehavior::Delay);
        let area = window_area();
        Ok(Self {
            area,
            events,
            signals,
            window_signals,
            check,
            painter,
            is_ours: true,
            allows_suspend: true,
            has_true_colour: false,
            panics,
        })
    }

    /// Cancel-safe. Draw again after any event.
    pub async fn next(&mut self) -> TerminalInput {
        loop {
            let change = tokio::select! {
                event = self.events.recv() => match event {
                    None => return TerminalInput::End(ExitSignal::Hangup),
                    Some(InputEvent::Redraw) => WindowChange::Resized,
                    Some(InputEvent::HasTrueColour) => {
                        self.has_true_colour = true;
                        return TerminalInput::Event(InputEvent::Redraw);
                    }
                    Some(event) if event.is_suspend() && self.allows_suspend => WindowChange::StopRequested,
                    Some(event) => return TerminalInput::Event(event),
                },
                signal = self.signals.next() => return TerminalInput::End(signal),
                change = self.window_signals.next() => change,
                _ = self.check.tick() => match (is_open(), self.is_ours) {
                    (false, _) => return TerminalInput::End(ExitSignal::Terminate),
                    (true, false) if system::is_in_foreground() => WindowChange::Continued,
                    _ => continue,
                },
            };
            match change {
                WindowChange::Resized => {
                    self.area = window_area();
                    self.painter.repaint();
                    return TerminalInput::Event(InputEvent::Redraw);
                }
                WindowChange::StopRequested if system::has_job_control() => {
                    self.give_back();
                    system::stop_job();
                }
                WindowChange::StopRequested => {}
                WindowChange::Continued => {
                    if system::is_in_foreground() {
                        self.take_again()
                    } else {
                        _ = self.give_back()
                    }
                    return TerminalInput::Event(InputEvent::FocusLost);
                }
            }
        }
    }

    /// False if the terminal is too stalled to take the last codes.
    fn give_back(&mut self) -> bool {
        let is_restored = self.painter.release_screen();
        // In the background the line's modes are the shell's, and setting them would stop this process.
        if std::mem::take(&mut self.is_ours) && system::is_in_foreground() {
            _ = terminal::disable_raw_mode();
        }
        is_restored
    }

    /// SIGSTOP gives no warning, so the shell may have changed any mode since they were set.
    fn take_again(&mut self) {
        // crossterm does nothing while it believes that the terminal is raw.
        _ = terminal::disable_raw_mode().and_then(|()| terminal::enable_raw_mode());
        (self.is_ours, self.area) = (true, window_area());
        self.painter.take_screen();
    }

    pub fn area(&self) -> Rect {
        self.area
    }

    /// Whether it has said so. That takes a round trip, so ask before each frame.
    pub fn has_true_colour(&self) -> bool {
        self.has_true_colour
    }

    pub fn ring_bell(&self) {
        self.painter.ring_bell();
    }

    pub fn set_mouse(&self, wanted: bool) {
        self.painter.set_mouse(wanted);
    }

    /// While it is not allowed, Ctrl-Z is an ordinary key.
    pub fn allow_suspend(&mut self, allowed: bool) {
        self.allows_suspend = allowed;
    }

    /// `render` must paint every cell, because the buffer may hold an earlier frame.
    pub fn draw(&self, render: impl FnOnce(&mut Buffer)) {
        self.painter.show(render_frame(self.painter.take_spare(), self.area, render));
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        let is_restored = self.give_back();
        if !std::thread::panicking() {
            drop(std::panic::take_hook());
        }
        for panic in self.panics.lock().unwrap_or_else(PoisonError::into_inner).iter().filter(|_| is_restored) {
            print_error(format!("emberline {panic}\nThis is a bug. Seats are kept: start again to return."));
        }
    }
}

fn is_open() -> bool {
    io::stdin().is_terminal() && io::stdout().is_terminal()
}
