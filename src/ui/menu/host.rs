//! The choices for a new hosted game.

use strum::{EnumIter, IntoEnumIterator};

use super::HostChoices;
use super::form::{FormKey, VALUE_WIDTH, WIDTH, about, form_key, line, selector, typed};
use crate::game::{Difficulty, MAX_SEATS};
use crate::protocol::{AbsenceRules, RulesPreset};
use crate::ui::input::{InputEvent, cycled};
use crate::ui::paint::{Dialog, TextRow, key};
use crate::ui::text_field::TextField;
use crate::ui::theme::ColourRole;

#[derive(Clone, Copy, PartialEq, Eq, EnumIter)]
enum HostFormItem {
    Difficulty,
    Rules,
    Seats,
    Bots,
    Password,
}

pub struct HostForm {
    focus: HostFormItem,
    options: HostChoices,
    password: TextField,
}

impl Default for HostForm {
    fn default() -> Self {
        let options =
            HostChoices { difficulty: Difficulty::Normal, rules: RulesPreset::Coop, seats: 4, bots: 0, password: None };
        Self { focus: HostFormItem::Difficulty, options, password: TextField::new(128) }
    }
}

impl HostForm {
    pub fn handle(&mut self, event: &InputEvent) -> Option<HostChoices> {
        let options = &mut self.options;
        match (form_key(event), self.focus) {
            (Some(FormKey::Confirm), _) => return Some(HostChoices { password: self.password.filled(), ..*options }),
            (Some(FormKey::Move(dir)), focus) => self.focus = cycled(HostFormItem::iter(), focus, dir),
            (_, HostFormItem::Password) => self.password.edit(event),
            (None, _) => {}
            (Some(FormKey::Change(dir)), HostFormItem::Difficulty) => {
                options.difficulty = cycled(Difficulty::iter(), options.difficulty, dir);
            }
            (Some(FormKey::Change(dir)), HostFormItem::Rules) => {
                options.rules = cycled(RulesPreset::iter(), options.rules, dir)
            }
            (Some(FormKey::Change(dir)), HostFormItem::Seats) => {
                options.seats = cycled(1..=MAX_SEATS, options.seats, dir)
            }
            (Some(FormKey::Change(dir)), HostFormItem::Bots) => {
                options.bots = cycled(0..options.seats, options.bots, dir)
            }
        }
        options.bots = options.bots.min(options.seats - 1);
        None
    }

    pub fn dialog(&self) -> Dialog {
        let HostChoices { difficulty, rules, seats, bots, .. } = self.options;
        let rows = HostFormItem::iter().map(|each| {
            let focused = each == self.focus;
            match each {
                HostFormItem::Difficulty => line("Difficulty", focused, selector(difficulty, focused)),
                HostFormItem::Rules => line("Drop rules", focused, selector(rules, focused)),
                HostFormItem::Seats => line("Seats", focused, selector(seats, focused)),
                HostFormItem::Bots => line("Bots", focused, selector(bots, focused)),
                HostFormItem::Password => {
                    let masked = self.password.masked_row(VALUE_WIDTH - 2, focused);
                    line("Password", focused, typed(masked, self.password.text().is_empty(), "none"))
                }
            }
        });
        let hint = match self.focus {
            HostFormItem::Difficulty => "The mine also scales to the size of the crew.".to_owned(),
            HostFormItem::Rules => AbsenceRules::from(rules).sentence(),
            HostFormItem::Seats => "Yours included. Friends can drop in mid-run.".to_owned(),
            HostFormItem::Bots => "Bots fill seats and play to win.".to_owned(),
            HostFormItem::Password => {
                "Without one, your own network can join freely, and anyone else needs the invite.".to_owned()
            }
        };
        Dialog::new(ColourRole::Ember, "Host a game", WIDTH)
            .body([TextRow::default()])
            .body(rows)
            .body(about(hint))
            .keys([key("Enter", "open the room"), key("↑↓", "choose"), key("←→", "change"), key("Esc", "back")])
    }
}
