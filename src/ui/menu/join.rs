//! Joining: a game found nearby, or an address, with a password or a recovery code if needed.

use crossterm::event::Event;

use super::form::{Nudge, VALUE_WIDTH, WIDTH, about, line, nudge, typed};
use super::{JoinRequest, LanGame, MenuData};
use crate::protocol::{BadRecoveryCode, RecoveryCode};
use crate::ui::field::Field;
use crate::ui::keys::{pressed, turned};
use crate::ui::paint::{Dialog, Row, capitalised, choice, key, row};
use crate::ui::theme::Ink;

const MOST_GAMES_SHOWN: usize = 6;

#[derive(Clone, PartialEq, Eq)]
enum Line {
    /// By address, since games come and go under the cursor.
    Game(String),
    Address,
    Password,
    Code,
}

pub struct JoinForm {
    /// `None` until a key is pressed, so that the cursor can go to the first game found.
    focus: Option<Line>,
    address: Field,
    password: Field,
    code: Field,
}

impl Default for JoinForm {
    fn default() -> Self {
        Self { focus: None, address: Field::new(512), password: Field::new(128), code: Field::new(80) }
    }
}

fn lines(facts: &MenuData) -> Vec<Line> {
    let games = facts.lan_games.iter().map(|game| Line::Game(game.address.clone()));
    games.chain([Line::Address, Line::Password, Line::Code]).collect()
}

impl JoinForm {
    pub fn asking_password(address: &str) -> Self {
        let mut form = Self { focus: Some(Line::Password), ..Self::default() };
        form.address.insert(address);
        form
    }

    fn focus(&self, facts: &MenuData) -> Line {
        let mut lines = lines(facts).into_iter();
        lines.find(|line| self.focus.as_ref().is_none_or(|focus| focus == line)).unwrap_or(Line::Address)
    }

    pub fn handle(&mut self, event: &Event, facts: &MenuData) -> Option<Result<JoinRequest, String>> {
        let focus = self.focus(facts);
        match (nudge(event), &focus) {
            (Some(Nudge::Confirm), _) => return Some(self.request(focus)),
            (Some(Nudge::Move(dir)), _) => {
                let lines = lines(facts);
                let place = lines.iter().position(|line| *line == focus).unwrap_or(0);
                self.focus = lines.get(turned(place, lines.len(), dir)).cloned();
            }
            (Some(Nudge::Change(_)), _) => {}
            (None, Line::Password) => self.password.edit(event),
            (None, Line::Code) => self.code.edit(event),
            (None, _) if pressed(event).is_some() || matches!(event, Event::Paste(_)) => {
                self.focus = Some(Line::Address);
                self.address.edit(event);
            }
            (None, _) => {}
        }
        None
    }

    fn request(&self, focus: Line) -> Result<JoinRequest, String> {
        let address = match focus {
            Line::Game(address) => address,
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

    pub fn dialog(&self, facts: &MenuData) -> Dialog {
        let focus = self.focus(facts);
        let is_chosen = |game: &LanGame| matches!(&focus, Line::Game(address) if *address == game.address);
        let place = facts.lan_games.iter().position(is_chosen).unwrap_or(0);
        let games = facts.lan_games.iter().skip(place.saturating_sub(MOST_GAMES_SHOWN - 1)).take(MOST_GAMES_SHOWN);
        let searching = facts.lan_trouble.as_deref().unwrap_or("  Looking. None found yet.");
        let field = |label, each: Line, field: &Field, if_empty| {
            let (focused, width) = (focus == each, VALUE_WIDTH - 2);
            let text =
                if each == Line::Password { field.masked_row(width, focused) } else { field.row(width, focused) };
            line(label, focused, typed(text, field.text().is_empty(), if_empty))
        };
        let hint = match focus {
            Line::Game(_) => "Enter joins this game. Or just type or paste an address.",
            Line::Address => "A name, an IP address, or the emberline:// invite from the host's lobby.",
            Line::Password => "Only if the host set one and you have no invite.",
            Line::Code => "Gets your seat back from another machine: its number and four words.",
        };
        Dialog::new(Ink::Ember, "Join a game", WIDTH)
            .body([Row::default(), row(Ink::Dim, "On your network")])
            .body(facts.lan_games.is_empty().then(|| row(Ink::Dim, searching)))
            .body(games.map(|game| game_line(game, is_chosen(game))))
            .body([
                Row::default(),
                field("Address", Line::Address, &self.address, "type or paste"),
                field("Password", Line::Password, &self.password, "optional"),
                field("Recovery code", Line::Code, &self.code, "optional"),
            ])
            .body(about(hint))
            .keys([key("Enter", "join"), key("↑↓", "choose"), key("Ctrl-U", "clear"), key("Esc", "back")])
    }
}

fn game_line(game: &LanGame, is_chosen: bool) -> Row {
    let place = game.address.trim_start_matches("emberline://").split('#').next().unwrap_or_default();
    let state = match game.compatible {
        true => row(Ink::Text, format!("{} of {} players, {}", game.players, game.seats, game.rules)),
        false => row(Ink::Danger, "another version"),
    };
    choice(is_chosen, &game.name).fitted(20).join(state.fitted(24)).then(Ink::Dim, place).cut(WIDTH - 4)
}
