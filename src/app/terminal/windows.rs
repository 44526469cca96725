//! Input on Windows, where the console gives events and there is no job control.

use std::io;

use crossterm::event;

use super::window::WindowChange;
use crate::ui::{ConsoleDecoder, InputEvent};

pub(super) struct WindowSignals;

impl WindowSignals {
    pub fn listen() -> io::Result<Self> {
        Ok(Self)
    }

    /// A resize comes as input.
    pub async fn next(&mut self) -> WindowChange {
        std::future::pending().await
    }
}

pub(super) fn is_in_foreground() -> bool {
    true
}

pub(super) fn has_job_control() -> bool {
    false
}

pub(super) fn stop_job() {}

/// Ends when the console closes, or when `deliver` returns false.
pub(super) fn read_input(mut deliver: impl FnMut(InputEvent) -> bool) {
    let mut decoder = ConsoleDecoder::default();
    while let Ok(event) = event::read() {
        if !decoder.handle_event(&event).into_iter().all(&mut deliver) {
            return;
        }
    }
}
