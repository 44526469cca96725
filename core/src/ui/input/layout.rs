//! Keyboard layouts other than the US one.
//!
//! A Latin letter always means itself, so on AZERTY or Dvorak "F follow" is the key marked F. Other scripts have no
//! such key, so their keys mean what is at the same place on a US keyboard. So does the row of digits, which on AZERTY
//! types `&é"'` without Shift.

use crossterm::event::KeyCode;

use super::{Key, KeyInput};

/// The script of the player's layout, judged by the last letter key that they pressed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum KeyboardScript {
    #[default]
    Unknown,
    Latin,
    Other,
}

impl KeyboardScript {
    /// Says what `input` stands for. Its key is `own` in the player's layout, and `us` on a US keyboard if that differs.
    pub(super) fn place(&mut self, input: KeyInput, own: char, us: Option<char>) -> KeyInput {
        const END_OF_LATIN: char = '\u{36f}';
        if own.is_ascii_alphabetic() {
            *self = Self::Latin;
        } else if own > END_OF_LATIN && us.is_some_and(|us| us.is_ascii_alphabetic()) {
            *self = Self::Other;
        }
        let Some(us) = us else { return input };
        let input = KeyInput { physical: Key(KeyCode::Char(us)), ..input };
        match self {
            Self::Latin if own.is_ascii() && !us.is_ascii_digit() => input,
            // The Hebrew layout has `/` where Q is, and that must not open the help.
            Self::Other if own.is_ascii() => KeyInput { code: KeyCode::Char(us), ..input },
            _ if input.code.as_char().is_some_and(|typed| typed.is_ascii_alphanumeric()) => input,
            _ => KeyInput { alias: Some(us), ..input },
        }
    }
}

/// What to tell a player whose key meant nothing, if their layout is the cause.
pub fn layout_advice(input: &KeyInput) -> Option<String> {
    // It does not quote the letter, which ASCII mode would draw as the help key.
    let is_foreign = input.shortcut().0.as_char().is_some_and(|typed| !typed.is_ascii());
    is_foreign.then(|| "Switch to an English keyboard layout: keys need its letters.".to_owned())
}
