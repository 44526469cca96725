//! The settings page. Each change shows at once.

use crossterm::event::Event;
use strum::{EnumIter, IntoEnumIterator};

use super::MenuData;
use super::form::{Nudge, VALUE_WIDTH, WIDTH, about, dial, line, nudge, typed};
use crate::game::Class;
use crate::protocol::Name;
use crate::ui::field::Field;
use crate::ui::keys::cycled;
use crate::ui::paint::{Dialog, Row, key, row};
use crate::ui::theme::Ink;
use crate::ui::{ColourMode, Movement, Settings};

#[derive(Clone, Copy, PartialEq, Eq, EnumIter)]
enum Line {
    Name,
    Class,
    Colour,
    Theme,
    Symbols,
    Movement,
    Mouse,
}

pub struct SettingsForm {
    focus: Line,
    name: Field,
}

impl SettingsForm {
    pub fn new(settings: &Settings) -> Self {
        let mut name = Field::new(Name::COLUMNS);
        name.insert(settings.name.as_deref().unwrap_or_default());
        Self { focus: Line::Name, name }
    }

    pub fn handle(&mut self, event: &Event, settings: &mut Settings) {
        match (nudge(event), self.focus) {
            (Some(Nudge::Move(dir)), focus) => self.focus = cycled(Line::iter(), focus, dir),
            (_, Line::Name) => {
                self.name.edit(event);
                settings.name = Some(Name::new(self.name.text())).filter(|name| !name.is_empty());
            }
            (None | Some(Nudge::Confirm), _) => {}
            (Some(Nudge::Change(dir)), Line::Class) => {
                settings.class = cycled([None].into_iter().chain(Class::iter().map(Some)), settings.class, dir);
            }
            (Some(Nudge::Change(dir)), Line::Colour) => {
                settings.colour = cycled(ColourMode::iter(), settings.colour, dir)
            }
            (Some(Nudge::Change(dir)), Line::Movement) => {
                settings.movement = cycled(Movement::iter(), settings.movement, dir);
            }
            (_, Line::Theme) => settings.light = !settings.light,
            (_, Line::Symbols) => settings.ascii = !settings.ascii,
            (_, Line::Mouse) => settings.mouse = !settings.mouse,
        }
    }

    pub fn dialog(&self, settings: &Settings, facts: &MenuData) -> Dialog {
        let rows = Line::iter().map(|each| {
            let focused = each == self.focus;
            let turning = |label, value: &str| line(label, focused, dial(value, focused));
            match each {
                Line::Name => {
                    let name = self.name.row(VALUE_WIDTH, focused);
                    line("Name", focused, typed(name, self.name.text().is_empty(), &facts.default_name))
                }
                Line::Class => turning("Class", settings.class.map_or("any", Class::title)),
                Line::Colour => turning("Colours", &settings.colour.to_string()),
                Line::Theme => turning("Theme", if settings.light { "light" } else { "dark" }),
                Line::Symbols => turning("Symbols", if settings.ascii { "ASCII only" } else { "all" }),
                Line::Movement => turning("Movement", &settings.movement.to_string()),
                Line::Mouse => turning("Mouse", if settings.mouse { "on" } else { "off" }),
            }
        });
        let hint = match (self.focus, settings.movement) {
            (Line::Name, _) => "What the crew calls you.",
            (Line::Class, _) => "What you start as. You can still change it in the lobby.",
            (Line::Colour, _) => "Auto follows your terminal. Truecolor looks best, if it has it.",
            (Line::Theme, _) => "For panels and text. The mine is always dark.",
            (Line::Symbols, _) => "ASCII only is for fonts that lack blocks and lines.",
            (Line::Movement, Movement::Heading) => {
                "A key sets you walking until you stop. If your terminal reports key releases, you hold keys instead."
            }
            (Line::Movement, Movement::Step) => "Each press moves you one tile.",
            (Line::Mouse, _) => "Click to walk or to aim, right-click to ping.",
        };
        Dialog::new(Ink::Ember, "Settings", WIDTH)
            .body([Row::default()])
            .body(rows)
            .body(about(hint))
            .body([row(Ink::Dim, "Rebind keys in ").then(Ink::Cold, &facts.settings_path)])
            .keys([key("↑↓", "choose"), key("←→", "change"), key("Esc", "save and go back")])
    }
}
