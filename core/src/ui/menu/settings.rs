//! The settings page. Each change shows at once.

use strum::{EnumIter, IntoEnumIterator};

use super::MenuData;
use super::form::{FormKey, VALUE_WIDTH, WIDTH, about, form_key, line, selector, typed};
use crate::game::Class;
use crate::protocol::Name;
use crate::ui::input::{InputEvent, cycled};
use crate::ui::paint::{Dialog, TextRow, key, row};
use crate::ui::text_field::TextField;
use crate::ui::theme::ColourRole;
use crate::ui::{ColourMode, MovementStyle, Settings, SuccessorChoice};

#[derive(Clone, Copy, PartialEq, Eq, EnumIter)]
enum SettingsFormItem {
    Name,
    Class,
    Colour,
    Theme,
    Symbols,
    Movement,
    Mouse,
    Bell,
    Successor,
}

pub struct SettingsForm {
    focus: SettingsFormItem,
    name: TextField,
}

impl SettingsForm {
    pub fn new(settings: &Settings) -> Self {
        let mut name = TextField::new(Name::COLUMNS);
        name.insert(settings.name.as_deref().unwrap_or_default());
        Self { focus: SettingsFormItem::Name, name }
    }

    pub fn handle(&mut self, event: &InputEvent, settings: &mut Settings) {
        match (form_key(event), self.focus) {
            (Some(FormKey::Move(dir)), focus) => self.focus = cycled(SettingsFormItem::iter(), focus, dir),
            (_, SettingsFormItem::Name) => {
                self.name.edit(event);
                settings.name = Some(Name::new(self.name.text())).filter(|name| !name.is_empty());
            }
            (None | Some(FormKey::Confirm), _) => {}
            (Some(FormKey::Change(dir)), SettingsFormItem::Class) => {
                settings.class = cycled([None].into_iter().chain(Class::iter().map(Some)), settings.class, dir);
            }
            (Some(FormKey::Change(dir)), SettingsFormItem::Colour) => {
                settings.colour = cycled(ColourMode::iter(), settings.colour, dir)
            }
            (Some(FormKey::Change(dir)), SettingsFormItem::Movement) => {
                settings.movement = cycled(MovementStyle::iter(), settings.movement, dir);
            }
            (Some(FormKey::Change(dir)), SettingsFormItem::Successor) => {
                settings.successor = cycled(SuccessorChoice::iter(), settings.successor, dir);
            }
            (_, SettingsFormItem::Theme) => settings.light = !settings.light,
            (_, SettingsFormItem::Symbols) => settings.ascii = !settings.ascii,
            (_, SettingsFormItem::Mouse) => settings.mouse = !settings.mouse,
            (_, SettingsFormItem::Bell) => settings.bell = !settings.bell,
        }
    }

    pub fn dialog(&self, settings: &Settings, data: &MenuData) -> Dialog {
        let rows = SettingsFormItem::iter().map(|each| {
            let focused = each == self.focus;
            let turning = |label, value: &str| line(label, focused, selector(value, focused));
            match each {
                SettingsFormItem::Name => {
                    let name = self.name.row(VALUE_WIDTH, focused);
                    line("Name", focused, typed(name, self.name.text().is_empty(), &data.default_name))
                }
                SettingsFormItem::Class => turning("Class", settings.class.map_or("any", Class::title)),
                SettingsFormItem::Colour => turning("Colours", &settings.colour.to_string()),
                SettingsFormItem::Theme => turning("Theme", if settings.light { "light" } else { "dark" }),
                SettingsFormItem::Symbols => turning("Symbols", if settings.ascii { "ASCII only" } else { "all" }),
                SettingsFormItem::Movement => turning("Movement", &settings.movement.to_string()),
                SettingsFormItem::Mouse => turning("Mouse", if settings.mouse { "on" } else { "off" }),
                SettingsFormItem::Bell => turning("Bell", if settings.bell { "on" } else { "off" }),
                SettingsFormItem::Successor => turning(
                    "Take over",
                    match settings.successor {
                        SuccessorChoice::Local => "on this network",
                        SuccessorChoice::On => "anywhere",
                        SuccessorChoice::Off => "never",
                    },
                ),
            }
        });
        let hint = match (self.focus, settings.movement) {
            (SettingsFormItem::Name, _) => "What the crew calls you.",
            (SettingsFormItem::Class, _) => "What you play as. With friends, you can change it in the lobby.",
            (SettingsFormItem::Colour, _) => "Auto follows your terminal. Truecolor looks best, if it has it.",
            (SettingsFormItem::Theme, _) => "For panels and text. The mine is always dark.",
            (SettingsFormItem::Symbols, _) => "ASCII only is for fonts that lack blocks and lines.",
            (SettingsFormItem::Movement, MovementStyle::Heading) => {
                "A key sets you walking until you stop. If your terminal reports key releases, you hold keys instead."
            }
            (SettingsFormItem::Movement, MovementStyle::Step) => "Each press moves you one tile.",
            (SettingsFormItem::Mouse, _) => "Click to walk or to aim, right-click to ping.",
            (SettingsFormItem::Bell, _) => {
                "Rings when a friend joins, play starts, your link is back, or you are down."
            }
            (SettingsFormItem::Successor, _) => {
                "If a host goes, the game can move here. This opens a port, and shows the crew your address."
            }
        };
        Dialog::new(ColourRole::Ember, "Settings", WIDTH)
            .body([TextRow::default()])
            .body(rows)
            .body(about(hint))
            .body([row(ColourRole::Dim, "Rebind keys in ").then(ColourRole::Cold, &data.settings_path)])
            .keys([key("↑↓", "choose"), key("←→", "change"), key("Esc", "save and go back")])
    }
}
