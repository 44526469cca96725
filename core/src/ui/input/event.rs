//! What the player did at the terminal.

use crossterm::event::{Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers, MouseEvent};

use super::Key;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum InputEvent {
    Key(KeyInput),
    Mouse(MouseEvent),
    Paste(String),
    /// The keyboard has gone to another window or to the shell, so releases will be missed.
    FocusLost,
    /// Nothing to act on, but the screen should be drawn again, as after a resize.
    Redraw,
    /// The terminal has answered that it can show any colour.
    HasTrueColour,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KeyPhase {
    /// The key came as plain text or a control byte. No release is promised, and an Esc may be a broken sequence.
    Typed,
    Press,
    Repeat,
    Release,
}

/// One key going down, repeating or coming up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KeyInput {
    /// The key in the player's layout, with Shift applied.
    pub code: KeyCode,
    /// The US layout's key that this one stands in for, such as W for Ц, if the terminal says so.
    pub alias: Option<char>,
    /// The same for a press and its release, even if Shift or the layout changed between them.
    pub physical: Key,
    /// What it adds to a line of text.
    pub text: Option<char>,
    pub ctrl: bool,
    pub phase: KeyPhase,
}

impl KeyInput {
    pub fn new(code: KeyCode, phase: KeyPhase) -> Self {
        Self { code, alias: None, physical: code.into(), text: code.as_char(), ctrl: false, phase }
    }

    pub fn with_ctrl(self, ctrl: bool) -> Self {
        Self { ctrl, text: self.text.filter(|_| !ctrl), ..self }
    }

    /// The key to match against shortcuts that cannot be rebound.
    pub fn shortcut(&self) -> Key {
        self.alias.map_or(self.code, KeyCode::Char).into()
    }

    pub fn is_ctrl(&self, letter: char) -> bool {
        self.ctrl && self.shortcut().0 == KeyCode::Char(letter)
    }
}

impl InputEvent {
    /// The key that this event presses or repeats.
    pub fn pressed(&self) -> Option<&KeyInput> {
        match self {
            Self::Key(key) if key.phase != KeyPhase::Release => Some(key),
            _ => None,
        }
    }

    /// The same, unless Ctrl is held with it.
    pub fn pressed_alone(&self) -> Option<&KeyInput> {
        self.pressed().filter(|key| !key.ctrl)
    }

    /// Ctrl-C, which a terminal in raw mode sends as a key.
    pub fn is_interrupt(&self) -> bool {
        self.is_ctrl_press('c')
    }

    /// Ctrl-Z.
    pub fn is_suspend(&self) -> bool {
        self.is_ctrl_press('z')
    }

    fn is_ctrl_press(&self, letter: char) -> bool {
        self.pressed().is_some_and(|key| key.phase != KeyPhase::Repeat && key.is_ctrl(letter))
    }
}

/// For the Windows console and for scenarios, which give events and not bytes.
impl From<&Event> for InputEvent {
    fn from(event: &Event) -> Self {
        match event {
            &Event::Key(KeyEvent { code, modifiers, kind, .. }) => {
                let phase = match kind {
                    KeyEventKind::Press => KeyPhase::Press,
                    KeyEventKind::Repeat => KeyPhase::Repeat,
                    KeyEventKind::Release => KeyPhase::Release,
                };
                // Ctrl with Alt is AltGr on Windows, which types a character.
                let ctrl = modifiers.contains(KeyModifiers::CONTROL) && !modifiers.contains(KeyModifiers::ALT);
                Self::Key(KeyInput::new(code, phase).with_ctrl(ctrl))
            }
            Event::Mouse(mouse) => Self::Mouse(*mouse),
            Event::Paste(text) => Self::Paste(text.clone()),
            Event::FocusLost => Self::FocusLost,
            Event::FocusGained | Event::Resize(..) => Self::Redraw,
        }
    }
}
