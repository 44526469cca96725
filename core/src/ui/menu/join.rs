//! Joining: a game found nearby, or an address, with a password or a recovery code if needed.

use super::form::{FormKey, VALUE_WIDTH, WIDTH, about, form_key, line, typed};
use super::{JoinRequest, LanGame, MenuData};
use crate::protocol::{BadRecoveryCode, RecoveryCode};
use crate::ui::input::{InputEvent, turned};
use crate::ui::paint::{Dialog, TextRow, capitalised, choice, key, row};
use crate::ui::text_field::TextField;
use crate::ui::theme::ColourRole;

const MOST_GAMES_SHOWN: usize = 6;

#[derive(Clone, PartialEq, Eq)]
enum JoinFormItem {
    /// By address, since games come and go under the cursor.
    Game(String),
    Address,
    Password,
    Code,
}

pub struct JoinForm {
    /// `None` until a key is pressed, so that the cursor can go to the first game found.
    focus: Option<JoinFormItem>,
    address: TextField,
    password: TextField,
    code: TextField,
}

impl Default for JoinForm {
    fn default() -> Self {
        Self { focus: None, address: TextField::new(512), password: TextField::new(128), code: TextField::new(80) }
    }
}

fn lines(data: &MenuData) -> Vec<JoinFormItem> {
    let games = data.lan_games.iter().map(|game| JoinFormItem::Game(game.address.clone()));
    games.chain([JoinFormItem::Address, JoinFormItem::Password, JoinFormItem::Code]).collect()
}

impl JoinForm {
    pub fn asking_password(address: &str) -> Self {
        let mut form = Self { focus: Some(JoinFormItem::Password), ..Self::default() };
        form.address.insert(address);
        form
    }

    fn focus(&self, data: &MenuData) -> JoinFormItem {
        let mut lines = lines(data).into_iter();
        lines.find(|line| self.focus.as_ref().is_none_or(|focus| focus == line)).unwrap_or(JoinFormItem::Address)
    }

    pub fn handle(&mut self, event: &InputEvent, data: &MenuData) -> Option<Result<JoinRequest, String>> {
        let focus = self.focus(data);
        match (form_key(event), &focus) {
            (Some(FormKey::Confirm), _) => return Some(self.request(focus)),
            (Some(FormKey::Move(dir)), _) => {
                let lines = lines(data);
                let place = lines.iter().position(|line| *line == focus).unwrap_or(0);
                self.focus = lines.get(turned(place, lines.len(), dir)).cloned();
            }
            (Some(FormKey::Change(_)), _) => {}
            (None, JoinFormItem::Password) => self.password.edit(event),
            (None, JoinFormItem::Code) => self.code.edit(event),
            (None, _) if event.pressed().is_some() || matches!(event, InputEvent::Paste(_)) => {
                self.focus = Some(JoinFormItem::Address);
                self.address.edit(event);
            }
            (None, _) => {}
        }
        None
    }

    fn request(&self, focus: JoinFormItem) -> Result<JoinRequest, String> {
        let address = match focus {
            JoinFormItem::Game(address) => address,
            // An invite copied from two lines of a screen has a break in it.
            _ => self.address.text().replace(' ', ""),
        };
        if address.is_empty() {
            return Err("Type the host's address, paste an invite, or choose a game from the list.".to_owned());
        }
        let recovery: Option<Result<RecoveryCode, BadRecoveryCode>> = self.code.filled().map(|code| code.parse());
        let recovery = recovery.transpose().map_err(|error| format!("{}.", capitalised(error)))?;
        Ok(JoinRequest { address, password: self.password.filled(), recovery })
    }

    pub fn dialog(&self, data: &MenuData) -> Dialog {
        let focus = self.focus(data);
        let is_chosen = |game: &LanGame| matches!(&focus, JoinFormItem::Game(address) if *address == game.address);
        let place = data.lan_games.iter().position(is_chosen).unwrap_or(0);
        let games = data.lan_games.iter().skip(place.saturating_sub(MOST_GAMES_SHOWN - 1)).take(MOST_GAMES_SHOWN);
        let searching = data.lan_trouble.as_deref().unwrap_or("  Looking. None found yet.");
        let field = |label, each: JoinFormItem, field: &TextField, if_empty| {
            let (focused, width) = (focus == each, VALUE_WIDTH - 2);
            let text = if each == JoinFormItem::Password {
                field.masked_row(width, focused)
            } else {
                field.row(width, focused)
            };
            line(label, focused, typed(text, field.text().is_empty(), if_empty))
        };
        let hint = match focus {
            JoinFormItem::Game(_) => "Enter joins this game. Or just type or paste an address.",
            JoinFormItem::Address => "A name, an IP address, or the emberline:// invite from the host's lobby.",
            JoinFormItem::Password => "Only if the host set one and you have no invite.",
            JoinFormItem::Code => "Gets your seat back from another machine: its number and four words.",
        };
        Dialog::new(ColourRole::Ember, "Join a game", WIDTH)
            .body([TextRow::default(), row(ColourRole::Dim, "On your network")])
            .body(data.lan_games.is_empty().then(|| row(ColourRole::Dim, searching)))
            .body(games.map(|game| game_line(game, is_chosen(game))))
            .body([
                TextRow::default(),
                field("Address", JoinFormItem::Address, &self.address, "type or paste"),
                field("Password", JoinFormItem::Password, &self.password, "optional"),
                field("Recovery code", JoinFormItem::Code, &self.code, "optional"),
            ])
            .body(about(hint))
            .keys([key("Enter", "join"), key("↑↓", "choose"), key("Ctrl-U", "clear"), key("Esc", "back")])
    }
}

fn game_line(game: &LanGame, is_chosen: bool) -> TextRow {
    let place = game.address.trim_start_matches("emberline://").split('#').next().unwrap_or_default();
    let state = match game.compatible {
        true => row(ColourRole::Text, format!("{} of {} players, {}", game.players, game.seats, game.rules)),
        false => row(ColourRole::Danger, "another version"),
    };
    choice(is_chosen, &game.name).fitted(20).join(state.fitted(24)).then(ColourRole::Dim, place).cut(WIDTH - 4)
}
