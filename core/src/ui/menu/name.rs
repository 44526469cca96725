//! Asks for a name, before a player's first game with others.

use super::form::{FormKey, VALUE_WIDTH, form_key, typed};
use crate::protocol::Name;
use crate::ui::input::InputEvent;
use crate::ui::paint::{Dialog, TextRow, key, row};
use crate::ui::text_field::TextField;
use crate::ui::theme::ColourRole;

pub struct NameForm(TextField);

impl Default for NameForm {
    fn default() -> Self {
        Self(TextField::new(Name::COLUMNS))
    }
}

impl NameForm {
    /// The name, once it is confirmed. With nothing typed it is `usual`.
    pub fn handle(&mut self, event: &InputEvent, usual: &str) -> Option<Name> {
        self.0.edit(event);
        let name = Some(Name::new(self.0.text())).filter(|name| !name.is_empty());
        (form_key(event) == Some(FormKey::Confirm)).then(|| name.unwrap_or_else(|| Name::new(usual)))
    }

    pub fn dialog(&self, usual: &str) -> Dialog {
        let name = typed(self.0.row(VALUE_WIDTH, true), self.0.text().is_empty(), usual);
        let note = row(ColourRole::Dim, "You can change it in the settings.");
        Dialog::new(ColourRole::Ember, "What should the crew call you?", 48)
            .body([TextRow::default(), name, TextRow::default(), note])
            .keys([key("Enter", "go on"), key("Esc", "back")])
    }
}
