//! The choices for a new hosted game.

use strum::IntoEnumIterator;

use super::data::{GameChoices, HostChoices, MenuData};
use super::form::{FormKey, VALUE_WIDTH, WIDTH, about, form_key, line, selector, typed};
use super::game::GameFormItem;
use crate::game::MAX_SEATS;
use crate::protocol::{AbsenceRules, RulesPreset};
use crate::ui::input::{InputEvent, cycled};
use crate::ui::paint::{Dialog, TextRow, key};
use crate::ui::text_field::TextField;
use crate::ui::theme::ColourRole;

#[derive(Clone, Copy, PartialEq, Eq)]
enum HostFormItem {
    Game(GameFormItem),
    Seats,
    Rules,
    Password,
    Ssh,
    OpenPort,
}

impl HostFormItem {
    fn all() -> impl Iterator<Item = Self> {
        GameFormItem::iter().map(Self::Game).chain([
            Self::Seats,
            Self::Rules,
            Self::Password,
            Self::Ssh,
            Self::OpenPort,
        ])
    }
}

pub struct HostForm {
    focus: HostFormItem,
    options: HostChoices,
    password: TextField,
}

impl Default for HostForm {
    fn default() -> Self {
        let game = GameChoices { bots: 0, ..GameChoices::solo() };
        let options =
            HostChoices { game, rules: RulesPreset::Coop, seats: 4, password: None, ssh: true, open_port: false };
        Self { focus: HostFormItem::Game(GameFormItem::Game), options, password: TextField::new(128) }
    }
}

impl HostForm {
    pub fn handle(&mut self, event: &InputEvent, data: &MenuData) -> Option<HostChoices> {
        let options = &mut self.options;
        match (form_key(event), self.focus) {
            (Some(FormKey::Confirm), _) => return Some(HostChoices { password: self.password.filled(), ..*options }),
            (Some(FormKey::Move(dir)), focus) => self.focus = cycled(HostFormItem::all(), focus, dir),
            (_, HostFormItem::Password) => self.password.edit(event),
            (None, _) => {}
            (Some(FormKey::Change(dir)), HostFormItem::Game(item)) => {
                item.change(&mut options.game, dir, options.seats, data)
            }
            (Some(FormKey::Change(dir)), HostFormItem::Rules) => {
                options.rules = cycled(RulesPreset::iter(), options.rules, dir)
            }
            (Some(FormKey::Change(_)), HostFormItem::Ssh) => options.ssh = !options.ssh,
            (Some(FormKey::Change(_)), HostFormItem::OpenPort) => options.open_port = !options.open_port,
            (Some(FormKey::Change(dir)), HostFormItem::Seats) => {
                options.seats = cycled(1..=MAX_SEATS, options.seats, dir)
            }
        }
        options.game.bots = options.game.bots.min(options.seats - 1);
        None
    }

    pub fn dialog(&self, data: &MenuData) -> Dialog {
        let HostChoices { game, rules, seats, ssh, open_port, .. } = self.options;
        let rows = HostFormItem::all().map(|each| {
            let focused = each == self.focus;
            match each {
                HostFormItem::Game(item) => item.line(game, focused, data),
                HostFormItem::Seats => line("Seats", focused, selector(seats, focused)),
                HostFormItem::Rules => line("Drop rules", focused, selector(rules, focused)),
                HostFormItem::Ssh => line("Guests by ssh", focused, selector(if ssh { "on" } else { "off" }, focused)),
                HostFormItem::OpenPort => line(
                    "Friends from",
                    focused,
                    selector(if open_port { "anywhere" } else { "this network" }, focused),
                ),
                HostFormItem::Password => {
                    let masked = self.password.masked_row(VALUE_WIDTH - 2, focused);
                    line("Password", focused, typed(masked, self.password.text().is_empty(), "none"))
                }
            }
        });
        let hint = match self.focus {
            HostFormItem::Game(item) => item.hint(game, data),
            HostFormItem::Seats => "Yours included. Friends can drop in mid-run.".to_owned(),
            HostFormItem::Rules => AbsenceRules::from(rules).sentence(),
            HostFormItem::Ssh => "Friends play with nothing installed. They get the game, and no shell.".to_owned(),
            HostFormItem::OpenPort => {
                "Anywhere asks your router to open the game's port. Outsiders need the invite.".to_owned()
            }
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
