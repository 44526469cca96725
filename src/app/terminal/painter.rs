//! The thread that writes to the terminal.

use std::io::{self, BufWriter, Write};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};
use std::time::Duration;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use super::codes::EscapeCodeWriter;
use crate::ui::TerminalKind;

const RELEASE_WITHIN: Duration = Duration::from_secs(1);

pub(super) struct PainterThread {
    pending: Arc<Mutex<PendingPaint>>,
    wake: mpsc::SyncSender<()>,
    spares: mpsc::Receiver<Buffer>,
}

/// What the thread has yet to do. A newer frame replaces one that it has not reached.
#[derive(Default)]
pub(super) struct PendingPaint {
    pub frame: Option<Buffer>,
    /// The screen no longer shows the last frame.
    pub repaint: bool,
    pub mouse: bool,
    pub bell: bool,
    pub wants_screen: bool,
    /// The modes must be set again, even if they were set before.
    pub retake: bool,
    /// Dropped once everything above has been written.
    pub on_written: Option<mpsc::Sender<()>>,
}

/// Renders a frame into `spare` if that has the right size. `render` must paint every cell, since an earlier frame
/// may still be there.
pub(super) fn render_frame(spare: Option<Buffer>, area: Rect, render: impl FnOnce(&mut Buffer)) -> Buffer {
    let mut frame = spare.filter(|spare| spare.area == area).unwrap_or_else(|| Buffer::empty(area));
    render(&mut frame);
    frame
}

fn lock(pending: &Mutex<PendingPaint>) -> MutexGuard<'_, PendingPaint> {
    pending.lock().unwrap_or_else(PoisonError::into_inner)
}

impl PainterThread {
    pub fn start(kind: TerminalKind) -> Self {
        let (pending, (wake, woken)) = (Arc::<Mutex<PendingPaint>>::default(), mpsc::sync_channel(1));
        let (work, (give_back, spares)) = (pending.clone(), mpsc::sync_channel(1));
        std::thread::spawn(move || {
            let mut screen =
                PaintedScreen::new(EscapeCodeWriter::new(BufWriter::with_capacity(64 << 10, io::stdout()), kind));
            while woken.recv().is_ok() {
                let job = {
                    let mut pending = lock(&work);
                    let (mouse, wants_screen) = (pending.mouse, pending.wants_screen);
                    std::mem::replace(&mut *pending, PendingPaint { mouse, wants_screen, ..PendingPaint::default() })
                };
                // A closed terminal is noticed by the reading side.
                _ = screen.update(job);
                screen.spare.take().into_iter().for_each(|spare| _ = give_back.try_send(spare));
            }
        });
        Self { pending, wake, spares }
    }

    pub fn take_spare(&self) -> Option<Buffer> {
        self.spares.try_recv().ok()
    }

    fn ask(&self, change: impl FnOnce(&mut PendingPaint)) {
        change(&mut lock(&self.pending));
        _ = self.wake.try_send(());
    }

    pub fn take_screen(&self) {
        self.ask(|pending| (pending.wants_screen, pending.retake) = (true, true));
    }

    /// Waits a little for the terminal's modes to be put back. False if it is stalled.
    pub fn release_screen(&self) -> bool {
        let (on_written, written) = mpsc::channel();
        self.ask(|pending| (pending.wants_screen, pending.on_written) = (false, Some(on_written)));
        written.recv_timeout(RELEASE_WITHIN) != Err(mpsc::RecvTimeoutError::Timeout)
    }

    pub fn show(&self, frame: Buffer) {
        self.ask(|pending| pending.frame = Some(frame));
    }

    /// Takes effect with the next frame.
    pub fn repaint(&self) {
        lock(&self.pending).repaint = true;
    }

    /// Takes effect with the next frame.
    pub fn ring_bell(&self) {
        lock(&self.pending).bell = true;
    }

    /// Takes effect with the next frame.
    pub fn set_mouse(&self, wanted: bool) {
        lock(&self.pending).mouse = wanted;
    }
}

/// What the terminal shows now.
pub(super) struct PaintedScreen<W> {
    pub codes: EscapeCodeWriter<W>,
    /// `None` while the screen is the shell's.
    shown: Option<Buffer>,
    /// The frame before, whose memory the next can use.
    pub spare: Option<Buffer>,
    mouse: bool,
}

impl<W: Write> PaintedScreen<W> {
    pub fn new(codes: EscapeCodeWriter<W>) -> Self {
        Self { codes, shown: None, spare: None, mouse: false }
    }

    pub fn update(&mut self, job: PendingPaint) -> io::Result<()> {
        if self.shown.take_if(|_| job.retake || !job.wants_screen).is_some() {
            self.mouse = false;
            self.codes.leave()?;
        }
        if job.wants_screen {
            if self.shown.is_none() {
                self.codes.enter()?;
            }
            let shown = self.shown.get_or_insert_default();
            if job.repaint {
                *shown = Buffer::default();
            }
            if std::mem::replace(&mut self.mouse, job.mouse) != job.mouse {
                self.codes.set_mouse(job.mouse)?;
            }
            if let Some(frame) = job.frame {
                if frame.area != shown.area {
                    *shown = Buffer::empty(frame.area);
                    self.codes.clear()?;
                }
                self.codes.draw(&shown.diff(&frame))?;
                self.spare = Some(std::mem::replace(shown, frame));
            }
        }
        if job.bell {
            self.codes.ring_bell()?;
        }
        self.codes.flush()
    }
}
