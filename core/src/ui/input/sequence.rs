//! Splits a terminal's input into characters and escape sequences, without saying what they mean.

pub(super) const ESC: u8 = 0x1b;
/// Room for a key with a few dozen characters of composed text.
const MAX_SEQUENCE_BYTES: usize = 512;

#[derive(Debug)]
pub(super) enum TerminalInputToken<'a> {
    Char(char),
    /// `ESC [`, parameters and a final byte. `ESC O` and a final byte is given as the same, with no parameters.
    Csi(&'a str, u8),
    /// The Linux console's F1 to F5: `ESC [ [` and A to E.
    ConsoleFunctionKey(u8),
    /// A mouse report in the old form: the button, and the column and row from 1.
    LegacyMouse([u32; 3]),
    /// The text of a terminal's answer to a question about its settings: `ESC P`, this, and `ESC \`.
    Answer(&'a str),
    /// A sequence that was cut short or is too long.
    Broken,
}

/// The first token and its length in bytes, or `None` if it has not all arrived.
pub(super) fn first_token(bytes: &[u8]) -> Option<(TerminalInputToken<'_>, usize)> {
    Some(match *bytes {
        [] | [ESC] | [ESC, b'O'] | [ESC, b'[', b'['] => return None,
        [ESC, b'O', last @ 0x40..=0x7e, ..] => (TerminalInputToken::Csi("", last), 3),
        [ESC, b'[', b'[', last @ b'A'..=b'E', ..] => (TerminalInputToken::ConsoleFunctionKey(last - b'A' + 1), 4),
        [ESC, b'[', b'M', ref rest @ ..] => {
            (TerminalInputToken::LegacyMouse(rest.first_chunk()?.map(|byte| byte.saturating_sub(32).into())), 6)
        }
        [ESC, b'[', ref rest @ ..] => match rest.iter().position(|byte| !(0x20..0x40).contains(byte)) {
            None if rest.len() < MAX_SEQUENCE_BYTES => return None,
            None => (TerminalInputToken::Broken, bytes.len()),
            Some(end) if (0x40..=0x7e).contains(&rest[end]) => {
                (TerminalInputToken::Csi(str::from_utf8(&rest[..end]).unwrap_or_default(), rest[end]), end + 3)
            }
            Some(end) => (TerminalInputToken::Broken, end + 2),
        },
        [ESC, b'P'] | [ESC, b'P', b'0' | b'1'] => return None,
        [ESC, b'P', b'0' | b'1', b'$' | b'+', ref rest @ ..] => {
            match rest.windows(2).position(|end| end == b"\x1b\\") {
                None if rest.len() < MAX_SEQUENCE_BYTES => return None,
                None => (TerminalInputToken::Broken, bytes.len()),
                Some(end) => {
                    (TerminalInputToken::Answer(str::from_utf8(&bytes[2..4 + end]).unwrap_or_default()), end + 6)
                }
            }
        }
        [ESC, ESC, ..] => (TerminalInputToken::Char(ESC.into()), 1),
        // Alt with a key, which the game takes as that key.
        [ESC, ..] => (TerminalInputToken::Broken, 1),
        _ => {
            let head = &bytes[..bytes.len().min(4)];
            match head.utf8_chunks().next()?.valid().chars().next() {
                Some(c) => (TerminalInputToken::Char(c), c.len_utf8()),
                None => {
                    (TerminalInputToken::Char(char::REPLACEMENT_CHARACTER), str::from_utf8(head).err()?.error_len()?)
                }
            }
        }
    })
}
