//! A terminal's bytes as events: xterm's keys and mouse, bracketed paste, and the kitty keyboard protocol.
//!
//! crossterm's parser will not do. It drops the base-layout key and the text from kitty's reports, and it takes an ESC
//! that ends a read for the Esc key, although over a network the rest of an arrow key may be on its way.

use std::time::Duration;

use crossterm::event::{KeyCode, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};

use super::layout::KeyboardScript;
use super::sequence::{ESC, TerminalInputToken, first_token};
use super::{InputEvent, KeyInput, KeyPhase};

/// How long an ESC waits for the rest of a sequence before it counts as the Esc key.
const ESC_WAIT: Duration = Duration::from_millis(100);
/// How long anything else that is unfinished waits before it is dropped.
const SEQUENCE_WAIT: Duration = Duration::from_secs(1);
const PASTE_WAIT: Duration = Duration::from_secs(5);
const PASTE_END: &[u8] = b"\x1b[201~";
/// More than any field holds. The rest of a paste is dropped.
const MAX_PASTE_BYTES: usize = 16 << 10;

const SHIFT: u32 = 1;
const CTRL: u32 = 4;
const CAPS_LOCK: u32 = 64;
/// Super, Hyper and Meta, whose shortcuts belong to the desktop.
const DESKTOP_MODIFIERS: u32 = 8 | 16 | 32;
/// Accents that, when they come without text, wait to join the next letter.
const DEAD_KEYS: &str = "^`~'\"´¨";

/// Sets a background that no palette has, asks what the colours now are (DECRQSS), and resets them.
pub const TRUE_COLOUR_QUESTION: &str = "\x1b[48;2;1;2;3m\x1bP$qm\x1b\\\x1b[0m";

#[derive(Default)]
pub struct InputDecoder {
    /// The start of a character or a sequence.
    unfinished: Vec<u8>,
    paste: Option<Vec<u8>>,
    script: KeyboardScript,
    /// Whether the terminal has ever sent a key's text with the key.
    reports_text: bool,
}

impl InputDecoder {
    /// How long to wait for more bytes before calling [`Self::handle_silence`]. `None` when nothing is unfinished.
    pub fn timeout(&self) -> Option<Duration> {
        match self.unfinished[..] {
            _ if self.paste.is_some() => Some(PASTE_WAIT),
            [] => None,
            // A terminal that reports text also sends the Esc key as a sequence.
            [ESC] if !self.reports_text => Some(ESC_WAIT),
            _ => Some(SEQUENCE_WAIT),
        }
    }

    pub fn handle_silence(&mut self) -> Option<InputEvent> {
        let unfinished = std::mem::take(&mut self.unfinished);
        self.finish_paste().or_else(|| (unfinished == [ESC]).then(|| typed(ESC.into())))
    }

    pub fn handle_bytes(&mut self, bytes: &[u8]) -> Vec<InputEvent> {
        let mut events = Vec::new();
        // Alt with a key comes in one piece, so this was Esc and then another key.
        if self.paste.is_none()
            && self.unfinished == [ESC]
            && !matches!(bytes, [] | [b'P'] | [b'[' | b'O', ..] | [b'P', b'0' | b'1', ..])
        {
            events.extend(self.handle_silence());
        }
        let all = [&std::mem::take(&mut self.unfinished), bytes].concat();
        let mut rest = &all[..];
        loop {
            if let Some(paste) = &mut self.paste {
                let end = rest.windows(PASTE_END.len()).position(|window| window == PASTE_END);
                let pasted;
                (pasted, rest) = rest.split_at(end.unwrap_or(rest.len().saturating_sub(PASTE_END.len())));
                paste.extend(pasted.iter().take(MAX_PASTE_BYTES - paste.len()));
                let Some(after) = rest.strip_prefix(PASTE_END) else { break };
                rest = after;
                events.extend(self.finish_paste());
            }
            let Some((token, length)) = first_token(rest) else { break };
            rest = &rest[length..];
            match token {
                TerminalInputToken::Char(c) => events.push(typed(c)),
                TerminalInputToken::Csi("200", b'~') => self.paste = Some(Vec::new()),
                TerminalInputToken::Csi("", b'O') => events.push(InputEvent::FocusLost),
                TerminalInputToken::Csi(parameters, last) => match parameters.strip_prefix('<') {
                    Some(report) => events.extend(sgr_mouse(report, last)),
                    None => events.extend(self.keys(parameters, last).into_iter().flatten().map(InputEvent::Key)),
                },
                TerminalInputToken::ConsoleFunctionKey(number) => {
                    events.push(InputEvent::Key(KeyInput::new(KeyCode::F(number), KeyPhase::Typed)));
                }
                TerminalInputToken::LegacyMouse(report) => events.extend(mouse(report)),
                TerminalInputToken::Answer(text) => {
                    events.extend(kept_colour(text).then_some(InputEvent::HasTrueColour))
                }
                TerminalInputToken::Broken => {}
            }
        }
        self.unfinished = rest.to_vec();
        events
    }

    fn finish_paste(&mut self) -> Option<InputEvent> {
        self.paste.take().map(|bytes| InputEvent::Paste(String::from_utf8_lossy(&bytes).into_owned()))
    }

    /// Reads `key:shifted:base ; modifiers:phase ; text`, in which any part may be missing.
    fn keys(&mut self, parameters: &str, last: u8) -> Option<Vec<KeyInput>> {
        let field = |place| parameters.split(';').nth(place).unwrap_or_default().split(':');
        let number = |place, part| field(place).nth(part)?.parse::<u32>().ok();
        let character = |part| number(0, part).and_then(char::from_u32);
        let modifiers = number(1, 0).unwrap_or(1).saturating_sub(1);
        let phase = match number(1, 1) {
            Some(2) => KeyPhase::Repeat,
            Some(3) => KeyPhase::Release,
            _ => KeyPhase::Press,
        };
        if modifiers & DESKTOP_MODIFIERS != 0 && phase != KeyPhase::Release {
            return None;
        }
        let mut text = field(2).filter_map(|code| char::from_u32(code.parse().ok()?));
        let code = match (last, number(0, 0)) {
            (b'u', Some(9)) if modifiers & SHIFT != 0 && phase != KeyPhase::Release => KeyCode::BackTab,
            // Text from an input method, which no one key typed.
            (b'u', Some(0)) => return Some(text.map(|c| KeyInput::new(KeyCode::Char(c), KeyPhase::Typed)).collect()),
            (b'u', number) => kitty_key(number?)?,
            (b'~', number) => numbered_key(number?)?,
            _ => lettered_key(last)?,
        };
        let mut input = KeyInput::new(code, phase);
        if let KeyCode::Char(own) = code {
            let first = text.next();
            self.reports_text |= first.is_some();
            // kitty 0.26 leaves the text out unless it is ASCII, so it must be worked out from the key.
            let is_capital = (modifiers & SHIFT != 0) != (modifiers & CAPS_LOCK != 0);
            let cased = if is_capital { own.to_uppercase().next() } else { None };
            let typed = first.or(character(1).filter(|_| is_capital || !own.is_alphabetic())).or(cased).unwrap_or(own);
            let is_dead_key = self.reports_text && first.is_none() && DEAD_KEYS.contains(typed);
            (input.code, input.text) = (KeyCode::Char(typed), Some(typed).filter(|_| !is_dead_key));
            input = self.script.place(input, own, character(2).filter(char::is_ascii_graphic));
        }
        let more = text.map(|c| KeyInput::new(KeyCode::Char(c), KeyPhase::Typed));
        Some([input.with_ctrl(modifiers & CTRL != 0)].into_iter().chain(more).collect())
    }
}

/// Whether an answer to [`TRUE_COLOUR_QUESTION`] has its colour exactly. A terminal with a palette answers with the
/// nearest that it has, or says that it did not understand.
fn kept_colour(answer: &str) -> bool {
    answer.contains("$r") && answer.replace(';', ":").replace("::", ":").contains(":1:2:3")
}

fn typed(c: char) -> InputEvent {
    let key = |code| KeyInput::new(code, KeyPhase::Typed);
    InputEvent::Key(match c {
        '\r' => key(KeyCode::Enter),
        '\t' => key(KeyCode::Tab),
        '\x1b' => key(KeyCode::Esc),
        '\x7f' | '\x08' => key(KeyCode::Backspace),
        '\0'..='\x1f' => key(KeyCode::Char((c as u8 | 0x60).into())).with_ctrl(true),
        _ => key(KeyCode::Char(c)),
    })
}

/// `None` for a key that the game has no use for, such as Shift on its own.
fn kitty_key(number: u32) -> Option<KeyCode> {
    use KeyCode::{
        Backspace, Char, Delete, Down, End, Enter, Esc, Home, Insert, Left, PageDown, PageUp, Right, Tab, Up,
    };
    const KEYPAD_CHARACTERS: u32 = 57_399;
    const KEYPAD_ARROWS: u32 = 57_417;
    const PRIVATE_USE: std::ops::RangeInclusive<u32> = 0xe000..=0xf8ff;
    match number {
        9 => Some(Tab),
        13 | 57_414 => Some(Enter),
        27 => Some(Esc),
        127 => Some(Backspace),
        KEYPAD_CHARACTERS..KEYPAD_ARROWS => {
            "0123456789./*-+\r=,".chars().nth((number - KEYPAD_CHARACTERS) as usize).map(Char)
        }
        _ if PRIVATE_USE.contains(&number) => [Left, Right, Up, Down, PageUp, PageDown, Home, End, Insert, Delete]
            .get(number.checked_sub(KEYPAD_ARROWS)? as usize)
            .copied(),
        _ => char::from_u32(number).filter(|c| !c.is_control()).map(Char),
    }
}

/// `CSI number ~`.
fn numbered_key(number: u32) -> Option<KeyCode> {
    Some(match u8::try_from(number).ok()? {
        1 | 7 => KeyCode::Home,
        2 => KeyCode::Insert,
        3 => KeyCode::Delete,
        4 | 8 => KeyCode::End,
        5 => KeyCode::PageUp,
        6 => KeyCode::PageDown,
        number @ 11..=15 => KeyCode::F(number - 10),
        number @ 17..=21 => KeyCode::F(number - 11),
        number @ 23..=24 => KeyCode::F(number - 12),
        _ => return None,
    })
}

/// `CSI letter` or `SS3 letter`.
fn lettered_key(letter: u8) -> Option<KeyCode> {
    Some(match letter {
        b'A' => KeyCode::Up,
        b'B' => KeyCode::Down,
        b'C' => KeyCode::Right,
        b'D' => KeyCode::Left,
        b'F' => KeyCode::End,
        b'H' => KeyCode::Home,
        b'P'..=b'S' => KeyCode::F(letter - b'P' + 1),
        b'Z' => KeyCode::BackTab,
        _ => return None,
    })
}

/// `button;column;row`, ended by `M` for a press, a drag or a move.
fn sgr_mouse(report: &str, last: u8) -> Option<InputEvent> {
    let mut numbers = report.split(';').map(|number| number.parse().ok());
    mouse([numbers.next()??, numbers.next()??, numbers.next()??]).filter(|_| last == b'M')
}

/// Only the clicks, drags and moves that the game uses.
fn mouse([button, column, row]: [u32; 3]) -> Option<InputEvent> {
    const MODIFIER_BITS: u32 = 4 | 8 | 16;
    let kind = match button & !MODIFIER_BITS {
        0 => MouseEventKind::Down(MouseButton::Left),
        2 => MouseEventKind::Down(MouseButton::Right),
        32 => MouseEventKind::Drag(MouseButton::Left),
        35 => MouseEventKind::Moved,
        _ => return None,
    };
    let from_zero = |number: u32| u16::try_from(number.checked_sub(1)?).ok();
    let (column, row) = (from_zero(column)?, from_zero(row)?);
    Some(InputEvent::Mouse(MouseEvent { kind, column, row, modifiers: KeyModifiers::NONE }))
}
