//! The terminal: its modes, a thread that reads it and a thread that paints it.
//!
//! The game never waits for either, so a stalled terminal costs frames and nothing else.

use std::io::{self, BufWriter, IsTerminal, Write};
use std::sync::{Arc, Mutex, PoisonError, mpsc};
use std::time::Duration;

use crossterm::event::{self, Event};
use crossterm::terminal::{self, BeginSynchronizedUpdate, Clear, ClearType, EndSynchronizedUpdate};
use crossterm::{cursor, queue, style};
use ratatui::backend::{Backend, CrosstermBackend};
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use tokio::time::{Interval, MissedTickBehavior};

use super::AppError;
use super::platform::{Signal, Signals};

const MAX_EVENTS_WAITING: usize = 256;
/// crossterm spins on a closed terminal without reporting it, and SIGHUP does not always come.
const CHECK_OPEN_EVERY: Duration = Duration::from_millis(250);
const RESTORE_WITHIN: Duration = Duration::from_secs(1);
/// A terminal may report any size, and each cell is allocated.
const MAX_SIDE: u16 = 1_000;

pub enum TerminalInput {
    Event(Event),
    /// A signal, or the terminal is gone.
    End(Signal),
}

/// Puts the terminal back as it was when dropped, during a panic too.
pub struct Terminal {
    area: Rect,
    events: tokio::sync::mpsc::Receiver<Event>,
    signals: Signals,
    open_check: Interval,
    pending_frame: Arc<Mutex<PendingFrame>>,
    /// Dropping it tells the painter to restore the screen and end.
    wake_painter: Option<mpsc::SyncSender<()>>,
    painter_ended: mpsc::Receiver<()>,
    panics: Arc<Mutex<Vec<String>>>,
}

/// What the painter has yet to do. A newer frame replaces one that it has not reached.
#[derive(Default)]
struct PendingFrame {
    frame: Option<Buffer>,
    /// The screen no longer shows the last frame.
    spoiled: bool,
    mouse: bool,
}

fn lock<T>(mutex: &Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Terminal {
    pub fn require() -> Result<(), AppError> {
        let advice = "this needs a terminal; without one, use `emberline host --headless` or `emberline bot`";
        if is_open() { Ok(()) } else { Err(AppError::bad_input(advice)) }
    }

    /// Call it once in a process, inside a tokio runtime.
    pub fn enter(mouse: bool) -> Result<Self, AppError> {
        Self::require()?;
        let signals = Signals::listen()?;
        let (columns, rows) = terminal::size()?;
        terminal::enable_raw_mode()?;
        // The theme honours NO_COLOR itself, and a setting may overrule it.
        style::force_color_output(true);

        let pending_frame = Arc::new(Mutex::new(PendingFrame { mouse, ..PendingFrame::default() }));
        let ((wake_painter, woken), (alive, painter_ended)) = (mpsc::sync_channel(1), mpsc::channel());
        let work = pending_frame.clone();
        std::thread::spawn(move || {
            let mut out = BufWriter::with_capacity(64 << 10, io::stdout());
            _ = paint(&mut out, &work, &woken);
            _ = restore(&mut out);
            drop(alive);
        });

        let (sender, events) = tokio::sync::mpsc::channel(MAX_EVENTS_WAITING);
        std::thread::spawn(move || while event::read().is_ok_and(|event| sender.blocking_send(event).is_ok()) {});

        // A room's panic is survived, so the hook must not restore the terminal. Its words wait for the drop.
        let panics = Arc::<Mutex<Vec<String>>>::default();
        let record = panics.clone();
        std::panic::set_hook(Box::new(move |panic| lock(&record).push(panic.to_string())));

        let mut open_check = tokio::time::interval(CHECK_OPEN_EVERY);
        open_check.set_missed_tick_behavior(MissedTickBehavior::Delay);
        let area = area_of(columns, rows);
        Ok(Self {
            area,
            events,
            signals,
            open_check,
            pending_frame,
            wake_painter: Some(wake_painter),
            painter_ended,
            panics,
        })
    }

    /// Cancel-safe.
    pub async fn next(&mut self) -> TerminalInput {
        let event = loop {
            tokio::select! {
                event = self.events.recv() => break event,
                signal = self.signals.next() => return TerminalInput::End(signal),
                _ = self.open_check.tick() => if !is_open() { break None },
            }
        };
        if let Some(Event::Resize(columns, rows)) = event {
            // On Windows the event holds the size of the scrollback buffer, and one more each way.
            let window = if cfg!(windows) { terminal::size().ok() } else { None };
            let (columns, rows) = window.unwrap_or((columns, rows));
            self.area = area_of(columns, rows);
            lock(&self.pending_frame).spoiled = true;
        }
        event.map_or(TerminalInput::End(Signal::Terminate), TerminalInput::Event)
    }

    pub fn area(&self) -> Rect {
        self.area
    }

    pub fn set_mouse(&self, wanted: bool) {
        lock(&self.pending_frame).mouse = wanted;
    }

    pub fn draw(&self, render: impl FnOnce(&mut Buffer)) {
        let mut frame = Buffer::empty(self.area);
        render(&mut frame);
        lock(&self.pending_frame).frame = Some(frame);
        if let Some(wake) = &self.wake_painter {
            _ = wake.try_send(());
        }
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        self.wake_painter = None;
        let stalled = self.painter_ended.recv_timeout(RESTORE_WITHIN) == Err(mpsc::RecvTimeoutError::Timeout);
        _ = terminal::disable_raw_mode();
        if !std::thread::panicking() {
            drop(std::panic::take_hook());
        }
        for panic in lock(&self.panics).iter().filter(|_| !stalled) {
            _ = writeln!(io::stderr(), "emberline {panic}\nThis is a bug. Seats are kept: start again to return.");
        }
    }
}

fn is_open() -> bool {
    io::stdin().is_terminal() && io::stdout().is_terminal()
}

fn area_of(columns: u16, rows: u16) -> Rect {
    Rect::new(0, 0, columns.min(MAX_SIDE), rows.min(MAX_SIDE))
}

fn paint(out: &mut impl Write, pending_frame: &Mutex<PendingFrame>, woken: &mpsc::Receiver<()>) -> io::Result<()> {
    queue!(out, terminal::EnterAlternateScreen, cursor::Hide, terminal::DisableLineWrap, event::EnableFocusChange)?;
    // Terminals that lack these ignore them. Windows reports releases unasked, and crossterm cannot ask it.
    #[cfg(unix)]
    {
        use event::KeyboardEnhancementFlags as Flags;
        let flags = Flags::DISAMBIGUATE_ESCAPE_CODES | Flags::REPORT_EVENT_TYPES | Flags::REPORT_ALTERNATE_KEYS;
        queue!(out, event::PushKeyboardEnhancementFlags(flags), event::EnableBracketedPaste)?;
    }
    let (mut shown, mut mouse_on) = (Buffer::default(), false);
    while woken.recv().is_ok() {
        let (frame, spoiled, mouse) = {
            let mut pending_frame = lock(pending_frame);
            let Some(frame) = pending_frame.frame.take() else { continue };
            (frame, std::mem::take(&mut pending_frame.spoiled), pending_frame.mouse)
        };
        match (std::mem::replace(&mut mouse_on, mouse), mouse) {
            (false, true) => queue!(out, event::EnableMouseCapture)?,
            (true, false) => queue!(out, event::DisableMouseCapture)?,
            _ => {}
        }
        if spoiled || frame.area != shown.area {
            shown = Buffer::empty(frame.area);
            queue!(out, Clear(ClearType::All))?;
        }
        let changes = shown.diff(&frame);
        if !changes.is_empty() {
            queue!(out, BeginSynchronizedUpdate)?;
            CrosstermBackend::new(&mut *out).draw(changes.into_iter())?;
            queue!(out, EndSynchronizedUpdate)?;
        }
        out.flush()?;
        shown = frame;
    }
    Ok(())
}

fn restore(out: &mut impl Write) -> io::Result<()> {
    #[cfg(unix)]
    queue!(out, event::PopKeyboardEnhancementFlags, event::DisableBracketedPaste)?;
    // On Windows this fails when the mouse was never on.
    _ = queue!(out, event::DisableMouseCapture);
    queue!(out, event::DisableFocusChange, style::ResetColor, terminal::EnableLineWrap)?;
    queue!(out, terminal::LeaveAlternateScreen, cursor::Show)?;
    out.flush()
}
