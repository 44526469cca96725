//! The code that reclaims a seat from another machine.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::{Secret, Token};
use crate::game::SeatId;

/// 256 words, one for each value of a byte. Their order is part of the protocol.
const WORDS: &str = include_str!("recovery_words.txt");

/// A seat number and four words, which a player can type to get their seat back without its token.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct RecoveryCode {
    pub seat: SeatId,
    pub words: Secret<4>,
}

/// Why typed text is not a recovery code.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum BadRecoveryCode {
    #[error("a recovery code is a seat number and four words, like \"2 amber fox lantern moss\"")]
    Shape,
    #[error("word {0} of the recovery code is not one that Emberline uses: check its spelling")]
    Word(usize),
}

impl RecoveryCode {
    /// The code is derived from the token, so the host never sends it, and a new token makes the old code useless.
    pub fn of(seat: SeatId, token: &Token) -> Self {
        Self { seat, words: Secret::derive("recovery code", &[&token.0]) }
    }

    pub fn reveal(&self) -> String {
        let words = self.words.0.iter().filter_map(|&byte| WORDS.split_whitespace().nth(byte.into()));
        words.fold(self.seat.to_string(), |code, word| code + " " + word)
    }
}

impl FromStr for RecoveryCode {
    type Err = BadRecoveryCode;

    fn from_str(text: &str) -> Result<Self, BadRecoveryCode> {
        let parts: Vec<&str> = text.split(|c: char| !c.is_alphanumeric()).filter(|part| !part.is_empty()).collect();
        let [seat, words @ ..]: [&str; 5] = parts.try_into().map_err(|_| BadRecoveryCode::Shape)?;
        let seat = seat.parse::<u8>().ok().and_then(|number| number.try_into().ok()).ok_or(BadRecoveryCode::Shape)?;
        let mut bytes = [0; 4];
        for (place, (byte, word)) in bytes.iter_mut().zip(words).enumerate() {
            let found = (0..=u8::MAX).zip(WORDS.split_whitespace()).find(|(_, known)| known.eq_ignore_ascii_case(word));
            *byte = found.ok_or(BadRecoveryCode::Word(place + 1))?.0;
        }
        Ok(Self { seat, words: Secret(bytes) })
    }
}

impl fmt::Debug for RecoveryCode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "<recovery code of seat {}>", self.seat)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn every_byte_has_its_own_word() {
        assert_eq!(WORDS.split_whitespace().count(), 256);
        assert_eq!(WORDS.split_whitespace().collect::<BTreeSet<_>>().len(), 256);
    }

    #[test]
    fn a_code_survives_being_typed_loosely() {
        let code = RecoveryCode::of(2.try_into().unwrap(), &Secret([7; 32]));
        let typed = format!("\u{feff} {}\r\n", code.reveal().to_uppercase().replace(' ', " - "));
        assert_eq!(typed.parse(), Ok(code));
        assert_eq!("2 amber fox lanturn moss".parse::<RecoveryCode>(), Err(BadRecoveryCode::Word(3)));
        assert_eq!("amber fox".parse::<RecoveryCode>(), Err(BadRecoveryCode::Shape));
    }
}
