//! The choices for a new hosted game.

use crossterm::event::Event;
use strum::{EnumIter, IntoEnumIterator};

use super::HostChoices;
use super::form::{Nudge, VALUE_WIDTH, WIDTH, about, dial, line, nudge, typed};
use crate::game::{Difficulty, MAX_SEATS};
use crate::protocol::{AbsenceRules, RulesPreset};
use crate::ui::field::Field;
use crate::ui::keys::cycled;
use crate::ui::paint::{Dialog, Row, key};
use crate::ui::theme::Ink;

#[derive(Clone, Copy, PartialEq, Eq, EnumIter)]
enum Line {
    Difficulty,
    Rules,
    Seats,
    Bots,
    Password,
}

pub struct HostForm {
    focus: Line,
    options: HostChoices,
    password: Field,
}

impl Default for HostForm {
    fn default() -> Self {
        let options =
            HostChoices { difficulty: Difficulty::Normal, rules: RulesPreset::Coop, seats: 4, bots: 0, password: None };
        Self { focus: Line::Difficulty, options, password: Field::new(128) }
    }
}

impl HostForm {
    pub fn handle(&mut self, event: &Event) -> Option<HostChoices> {
        let options = &mut self.options;
        match (nudge(event), self.focus) {
            (Some(Nudge::Confirm), _) => return Some(HostChoices { password: self.password.filled(), ..*options }),
            (Some(Nudge::Move(dir)), focus) => self.focus = cycled(Line::iter(), focus, dir),
            (_, Line::Password) => self.password.edit(event),
            (None, _) => {}
            (Some(Nudge::Change(dir)), Line::Difficulty) => {
                options.difficulty = cycled(Difficulty::iter(), options.difficulty, dir);
            }
            (Some(Nudge::Change(dir)), Line::Rules) => options.rules = cycled(RulesPreset::iter(), options.rules, dir),
            (Some(Nudge::Change(dir)), Line::Seats) => options.seats = cycled(1..=MAX_SEATS, options.seats, dir),
            (Some(Nudge::Change(dir)), Line::Bots) => options.bots = cycled(0..options.seats, options.bots, dir),
        }
        options.bots = options.bots.min(options.seats - 1);
        None
    }

    pub fn dialog(&self) -> Dialog {
        let HostChoices { difficulty, rules, seats, bots, .. } = self.options;
        let rows = Line::iter().map(|each| {
            let focused = each == self.focus;
            match each {
                Line::Difficulty => line("Difficulty", focused, dial(difficulty, focused)),
                Line::Rules => line("Drop rules", focused, dial(rules, focused)),
                Line::Seats => line("Seats", focused, dial(seats, focused)),
                Line::Bots => line("Bots", focused, dial(bots, focused)),
                Line::Password => {
                    let masked = self.password.masked_row(VALUE_WIDTH - 2, focused);
                    line("Password", focused, typed(masked, self.password.text().is_empty(), "none"))
                }
            }
        });
        let hint = match self.focus {
            Line::Difficulty => "The mine also scales to the size of the crew.".to_owned(),
            Line::Rules => AbsenceRules::from(rules).sentence(),
            Line::Seats => "Yours included. Friends can drop in mid-run.".to_owned(),
            Line::Bots => "Bots fill seats and play to win.".to_owned(),
            Line::Password => {
                "Without one, your own network can join freely, and anyone else needs the invite.".to_owned()
            }
        };
        Dialog::new(Ink::Ember, "Host a game", WIDTH).body([Row::default()]).body(rows).body(about(hint)).keys([
            key("Enter", "open the room"),
            key("↑↓", "choose"),
            key("←→", "change"),
            key("Esc", "back"),
        ])
    }
}
