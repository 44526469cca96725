//! What an SSH guest, who has no menu, is asked before they get a seat.

use crossterm::event::KeyCode;
use ratatui::buffer::Buffer;

use super::paint::{Canvas, Dialog, TextRow, key, row};
use super::text_field::TextField;
use super::theme::ColourRole;
use super::{InputEvent, LEAST_SIZE, Theme};
use crate::protocol::Name;

const WIDTH: u16 = 74;

/// An invite or a recovery code answers any of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AdmissionQuestion {
    Invite,
    Password,
    RecoveryCode,
}

pub enum AdmissionAnswer {
    Text(String),
    Quit,
}

pub struct AdmissionPrompt {
    /// What was wrong with the last answer.
    notice: Option<String>,
    question: AdmissionQuestion,
    name: Name,
    theme: Theme,
    field: TextField,
}

impl AdmissionPrompt {
    pub fn new(question: AdmissionQuestion, name: Name, theme: Theme) -> Self {
        Self { notice: None, question, name, theme, field: TextField::new(512) }
    }

    /// Says what was wrong with an answer. The field is emptied, or a paste would be added to that answer.
    pub fn reject(&mut self, notice: String) {
        *self = Self { notice: Some(notice), ..Self::new(self.question, self.name.clone(), self.theme) };
    }

    pub fn handle(&mut self, event: &InputEvent) -> Option<AdmissionAnswer> {
        match event.pressed().map(|key| key.code) {
            Some(KeyCode::Enter) => return Some(AdmissionAnswer::Text(self.field.text().to_owned())),
            Some(KeyCode::Esc) => return Some(AdmissionAnswer::Quit),
            _ if event.is_interrupt() => return Some(AdmissionAnswer::Quit),
            _ => self.field.edit(event),
        }
        None
    }

    pub fn draw(&self, buffer: &mut Buffer) {
        const RETURNING: &str = "If you have a seat here already, type its recovery code.";
        let (title, request, aside) = match self.question {
            AdmissionQuestion::Invite => (
                "Invite needed",
                "This room admits only by invite. Paste the host's emberline:// line.".to_owned(),
                RETURNING,
            ),
            AdmissionQuestion::Password => {
                ("Password needed", "Type the host's password, or paste an invite.".to_owned(), RETURNING)
            }
            AdmissionQuestion::RecoveryCode => (
                "Returning?",
                format!("To get {}'s seat back, type its recovery code: a number and four words.", self.name),
                "To join as a new player, leave this empty.",
            ),
        };
        let is_secret = self.question == AdmissionQuestion::Password;
        let typed = if is_secret { self.field.masked_row(WIDTH - 6, true) } else { self.field.row(WIDTH - 6, true) };
        let dialog = Dialog::new(ColourRole::Ember, format!("Emberline: {title}"), WIDTH)
            .body([TextRow::default(), row(ColourRole::Text, request), row(ColourRole::Dim, aside)])
            .body([TextRow::default(), row(ColourRole::Ember, "> ").join(typed), TextRow::default()])
            .body(self.notice.iter().map(|notice| row(ColourRole::Danger, notice)))
            .keys([key("Enter", "join"), key("Ctrl-U", "clear"), key("Esc", "quit")]);
        Canvas::paint(buffer, buffer.area, self.theme, LEAST_SIZE, |canvas, area| dialog.draw(canvas, area));
    }
}
