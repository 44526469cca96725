//! The terminal's window: its size, and what can happen to it.

use ratatui::layout::Rect;

/// Each cell is allocated, so a larger window is not filled.
const MAX_SIDE: u16 = 1_000;
/// No screen has more cells a side than this. Such a size is a placeholder, like 0.
const MAX_REAL_SIDE: u32 = 4_000;

#[cfg_attr(windows, allow(dead_code))]
pub(super) enum WindowChange {
    Resized,
    /// Ctrl-Z or SIGTSTP.
    StopRequested,
    /// The process runs again after a stop, in the foreground or not.
    Continued,
}

/// Serial lines and some containers report 0×0, which is taken as 80×24.
pub(super) fn window_area() -> Rect {
    let (columns, rows) = crossterm::terminal::size().unwrap_or_default();
    area_of(columns.into(), rows.into())
}

pub(super) fn area_of(columns: u32, rows: u32) -> Rect {
    let side =
        |cells: u32, usual| if (1..=MAX_REAL_SIDE).contains(&cells) { (cells as u16).min(MAX_SIDE) } else { usual };
    Rect::new(0, 0, side(columns, 80), side(rows, 24))
}
