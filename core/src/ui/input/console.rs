//! The Windows console's events, made to mean what a terminal's do.

use crossterm::event::{Event, MouseButton, MouseEventKind};

use super::{InputEvent, Key, KeyInput, KeyPhase};

/// The console reports each repeat of a held key as one more press. This tells the two apart.
#[derive(Default)]
pub struct ConsoleDecoder {
    /// The last key to go down, until it comes up. A keyboard repeats no other.
    repeating: Option<Key>,
    /// Keys that went down before it.
    others: Vec<Key>,
}

/// More than a keyboard can hold down. It bounds the list on a console that reports no releases.
const MAX_KEYS_DOWN: usize = 16;

impl ConsoleDecoder {
    /// `None` for an event that the game has no use for.
    pub fn handle_event(&mut self, event: &Event) -> Option<InputEvent> {
        use MouseButton::{Left, Right};
        use MouseEventKind::{Down, Drag, Moved};
        match InputEvent::from(event) {
            InputEvent::Key(key) => Some(InputEvent::Key(KeyInput { phase: self.phase_of(&key), ..key })),
            InputEvent::Mouse(mouse) if !matches!(mouse.kind, Down(Left | Right) | Drag(Left) | Moved) => None,
            InputEvent::FocusLost => {
                *self = Self::default();
                Some(InputEvent::FocusLost)
            }
            _ if *event == Event::FocusGained => None,
            other => Some(other),
        }
    }

    fn phase_of(&mut self, key: &KeyInput) -> KeyPhase {
        let was_other = self.others.contains(&key.physical);
        self.others.retain(|&other| other != key.physical);
        if key.phase == KeyPhase::Release {
            // A key can come up under another name: `?` does as `/` if Shift was let go first.
            self.repeating.take_if(|_| !was_other);
            return KeyPhase::Release;
        }
        match self.repeating.replace(key.physical) {
            Some(last) if last == key.physical => KeyPhase::Repeat,
            last => {
                self.others.splice(..0, last);
                self.others.truncate(MAX_KEYS_DOWN);
                KeyPhase::Press
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use crossterm::event::{KeyCode, KeyEvent, KeyEventKind, KeyModifiers, MouseEvent};

    use super::*;
    use KeyPhase::{Press, Release, Repeat};

    /// `+a` is A going down or repeating, `-a` is A coming up, and `away` is the loss of focus.
    fn phases(script: &str) -> Vec<KeyPhase> {
        let event = |word: &str| {
            let kind = if word.starts_with('+') { KeyEventKind::Press } else { KeyEventKind::Release };
            let key = |c| Event::Key(KeyEvent::new_with_kind(KeyCode::Char(c), KeyModifiers::NONE, kind));
            word[1..].parse().map_or(Event::FocusLost, key)
        };
        let mut decoder = ConsoleDecoder::default();
        let decoded = script.split(' ').filter_map(|word| decoder.handle_event(&event(word)));
        decoded.filter_map(|event| if let InputEvent::Key(key) = event { Some(key.phase) } else { None }).collect()
    }

    #[test]
    fn a_held_key_is_pressed_once() {
        assert_eq!(phases("+m +m +M -m +m"), [Press, Repeat, Repeat, Release, Press]);
    }

    #[test]
    fn a_key_goes_on_repeating_when_an_earlier_one_comes_up() {
        assert_eq!(phases("+w +m +m -w +m"), [Press, Press, Repeat, Release, Repeat]);
    }

    #[test]
    fn a_release_that_was_missed_or_renamed_costs_no_press() {
        assert_eq!(phases("+? -/ +? -/ +?"), [Press, Release, Press, Release, Press]);
        assert_eq!(phases("+m away +m"), [Press, Press]);
        assert_eq!(phases("+m +w -w +m -m +m"), [Press, Press, Release, Press, Release, Press]);
    }

    #[test]
    fn the_mouse_moves_and_clicks_as_in_a_terminal() {
        use MouseEventKind::{Down, Drag, Moved, ScrollUp, Up};
        let (left, right) = (MouseButton::Left, MouseButton::Right);
        let used = [Moved, Down(left), Down(right), Drag(left)].map(|kind| (kind, true));
        for (kind, is_used) in used.into_iter().chain([(Up(left), false), (ScrollUp, false)]) {
            let mouse = MouseEvent { kind, column: 3, row: 4, modifiers: KeyModifiers::NONE };
            let decoded = ConsoleDecoder::default().handle_event(&Event::Mouse(mouse));
            assert_eq!(decoded, is_used.then_some(InputEvent::Mouse(mouse)));
        }
    }
}
