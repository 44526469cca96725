//! The escape codes that each kind of terminal is sent.
//!
//! Cells are not drawn through crossterm, because it writes even the sixteen named colours as 256-colour codes.

use std::io::{self, Write};

use ratatui::buffer::Cell;
use ratatui::style::{Color, Modifier};

use crate::ui::TRUE_COLOUR_QUESTION;
use crate::ui::TerminalKind::{self, LinuxConsole, Screen, Vt100, Xterm};

const CLEAR: &str = "\x1b[2J";
const RESET_STYLE: &str = "\x1b[0m";

/// The code that sets a mode, the code that resets it, and the terminals that have it.
type TerminalMode = (&'static str, &'static str, &'static [TerminalKind]);

/// Set in this order, and reset in the opposite one. Each screen has its own stack of keyboard flags.
const MODES: &[TerminalMode] = &[
    // The alternate screen. Without one, the game's last picture is wiped.
    ("\x1b[?1049h", "\x1b[?1049l", &[Xterm, Screen]),
    ("", "\x1b[2J\x1b[H", &[LinuxConsole, Vt100]),
    // No cursor, and no wrapping at the last column.
    ("\x1b[?25l", "\x1b[?25h", &[Xterm, Screen, LinuxConsole]),
    ("\x1b[?7l", "\x1b[?7h", &[Xterm, Screen, LinuxConsole, Vt100]),
];
/// What the terminal is asked to send: reports of focus, bracketed paste, and whether it has true colour.
const INPUT_MODES: &[TerminalMode] = &[
    ("\x1b[?1004h", "\x1b[?1004l", &[Xterm]),
    ("\x1b[?2004h", "\x1b[?2004l", &[Xterm, Screen]),
    // A terminal that prints the question has it wiped by the first frame.
    (TRUE_COLOUR_QUESTION, "", &[Xterm]),
];
/// All five flags of the kitty keyboard protocol: with fewer, a letter comes without its place on the keyboard.
const KITTY_KEYBOARD: TerminalMode = ("\x1b[>31u", "\x1b[<1u", &[Xterm]);
/// Clicks, drags and moves, in the form that has no limit on the column.
const MOUSE: TerminalMode =
    ("\x1b[?1000h\x1b[?1002h\x1b[?1003h\x1b[?1006h", "\x1b[?1006l\x1b[?1003l\x1b[?1002l\x1b[?1000l", &[Xterm, Screen]);
/// Shows a frame all at once.
const SYNCHRONISED: TerminalMode = ("\x1b[?2026h", "\x1b[?2026l", &[Xterm]);

const NAMED_COLOURS: [Color; 16] = {
    use Color::*;
    [
        Black,
        Red,
        Green,
        Yellow,
        Blue,
        Magenta,
        Cyan,
        Gray,
        DarkGray,
        LightRed,
        LightGreen,
        LightYellow,
        LightBlue,
        LightMagenta,
        LightCyan,
        White,
    ]
};

pub(super) struct EscapeCodeWriter<W> {
    pub out: W,
    kind: TerminalKind,
    is_remote: bool,
}

impl<W: Write> EscapeCodeWriter<W> {
    pub fn new(out: W, kind: TerminalKind) -> Self {
        // This is what makes a Windows console read escape codes.
        #[cfg(windows)]
        crossterm::ansi_support::supports_ansi();
        Self { out, kind, is_remote: false }
    }

    pub fn remote(out: W, kind: TerminalKind) -> Self {
        Self { out, kind, is_remote: true }
    }

    fn set(&mut self, &(set, reset, kinds): &TerminalMode, on: bool) -> io::Result<()> {
        if kinds.contains(&self.kind) { self.out.write_all(if on { set } else { reset }.as_bytes()) } else { Ok(()) }
    }

    fn modes(&self) -> impl DoubleEndedIterator<Item = &'static TerminalMode> + use<W> {
        // The Windows console reports input in its own way.
        let input = if cfg!(unix) || self.is_remote { INPUT_MODES } else { &[] };
        // A dropped connection would leave it on, and then neither ssh's `~.` nor the shell could be typed to.
        let keyboard = (cfg!(unix) && !self.is_remote).then_some(&KITTY_KEYBOARD);
        MODES.iter().chain(input).chain(keyboard)
    }

    pub fn enter(&mut self) -> io::Result<()> {
        self.modes().try_for_each(|mode| self.set(mode, true))
    }

    pub fn leave(&mut self) -> io::Result<()> {
        // On Windows this fails when the mouse was never on.
        _ = self.set_mouse(false);
        self.out.write_all(RESET_STYLE.as_bytes())?;
        self.modes().rev().try_for_each(|mode| self.set(mode, false))
    }

    pub fn set_mouse(&mut self, on: bool) -> io::Result<()> {
        #[cfg(windows)]
        if !self.is_remote {
            use crossterm::event::{DisableMouseCapture, EnableMouseCapture};
            return if on {
                crossterm::queue!(self.out, EnableMouseCapture)
            } else {
                crossterm::queue!(self.out, DisableMouseCapture)
            };
        }
        self.set(&MOUSE, on)
    }

    pub fn clear(&mut self) -> io::Result<()> {
        self.out.write_all(CLEAR.as_bytes())
    }

    pub fn ring_bell(&mut self) -> io::Result<()> {
        self.out.write_all(b"\x07")
    }

    pub fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }

    pub fn draw(&mut self, changes: &[(u16, u16, &Cell)]) -> io::Result<()> {
        if changes.is_empty() {
            return Ok(());
        }
        self.set(&SYNCHRONISED, true)?;
        let (mut cursor, mut style) = (None, (Modifier::empty(), Color::Reset, Color::Reset));
        for &(x, y, cell) in changes {
            if cursor.replace((x + 1, y)) != Some((x, y)) {
                let mut code = ControlSequence::default();
                code.add(&[y + 1, x + 1]);
                code.write(b'H', &mut self.out)?;
            }
            let mut wanted = self.style_of(cell);
            // A plain blank shows no foreground, so it need not be changed for one.
            if cell.symbol() == " " && wanted.0.is_empty() && style.0.is_empty() {
                wanted.1 = style.1;
            }
            self.restyle(std::mem::replace(&mut style, wanted), wanted)?;
            self.out.write_all(cell.symbol().as_bytes())?;
        }
        self.out.write_all(RESET_STYLE.as_bytes())?;
        self.set(&SYNCHRONISED, false)
    }

    /// The cell's attributes, foreground and background, within what this terminal has.
    fn style_of(&self, cell: &Cell) -> (Modifier, Color, Color) {
        let attributes = if self.kind == Vt100 { cell.modifier - Modifier::DIM } else { cell.modifier };
        if self.kind == Xterm {
            return (attributes, cell.fg, cell.bg);
        }
        // With eight colours, bold makes a foreground bright, and no background is.
        let dark = |colour| NAMED_COLOURS[8..].iter().position(|&bright| bright == colour).map(|at| NAMED_COLOURS[at]);
        let background = if cell.bg == Color::DarkGray { Color::Gray } else { dark(cell.bg).unwrap_or(cell.bg) };
        match dark(cell.fg) {
            // Where bold only thickens, bold black on black would not show.
            Some(Color::Black) if background == Color::Black => (attributes | Modifier::DIM, Color::Gray, background),
            Some(foreground) => (attributes | Modifier::BOLD, foreground, background),
            None => (attributes, cell.fg, background),
        }
    }

    fn restyle(&mut self, mut from: (Modifier, Color, Color), to: (Modifier, Color, Color)) -> io::Result<()> {
        if from == to {
            return Ok(());
        }
        let mut code = ControlSequence::default();
        // A VT100 can only turn every attribute off at once.
        if !to.0.contains(from.0) {
            code.add(&[0]);
            from = (Modifier::empty(), Color::Reset, Color::Reset);
        }
        let attributes = [(Modifier::BOLD, 1), (Modifier::DIM, 2), (Modifier::UNDERLINED, 4), (Modifier::REVERSED, 7)];
        for (_, number) in attributes.into_iter().filter(|&(attribute, _)| (to.0 - from.0).contains(attribute)) {
            code.add(&[number]);
        }
        for (base, old, new) in [(30, from.1, to.1), (40, from.2, to.2)] {
            match new {
                _ if new == old => {}
                Color::Rgb(r, g, b) => code.add(&[base + 8, 2, r.into(), g.into(), b.into()]),
                Color::Indexed(index) => code.add(&[base + 8, 5, index.into()]),
                _ => match (0..).zip(NAMED_COLOURS).find(|&(_, named)| named == new) {
                    Some((index @ ..8, _)) => code.add(&[base + index]),
                    Some((index, _)) => code.add(&[base + 60 + index - 8]),
                    None => code.add(&[base + 9]),
                },
            }
        }
        code.write(b'm', &mut self.out)
    }
}

/// The numbers of one code. A frame has thousands, which `write!` is slow to format.
#[derive(Default)]
struct ControlSequence {
    /// Room for a reset, four attributes and two exact colours.
    numbers: [u16; 15],
    count: usize,
}

impl ControlSequence {
    fn add(&mut self, numbers: &[u16]) {
        self.numbers[self.count..][..numbers.len()].copy_from_slice(numbers);
        self.count += numbers.len();
    }

    /// Writes nothing if there are no numbers.
    fn write(&self, last: u8, out: &mut impl Write) -> io::Result<()> {
        let Some((first, rest)) = self.numbers[..self.count].split_first() else { return Ok(()) };
        let mut digits = itoa::Buffer::new();
        out.write_all(b"\x1b[")?;
        out.write_all(digits.format(*first).as_bytes())?;
        for &number in rest {
            out.write_all(b";")?;
            out.write_all(digits.format(number).as_bytes())?;
        }
        out.write_all(&[last])
    }
}
