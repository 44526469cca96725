//! Every screen. It draws the client's state into a ratatui buffer, and turns the terminal's input into intents.

mod admission_prompt;
mod hall;
mod input;
mod map;
mod menu;
mod paint;
mod play;
mod scenery;
mod setting_value;
mod settings;
mod terminal_kind;
mod text_field;
mod theme;
mod tour;

pub use admission_prompt::{AdmissionAnswer, AdmissionPrompt, AdmissionQuestion};
pub use input::{
    ConsoleDecoder, InputDecoder, InputEvent, Key, KeyBindings, KeyInput, KeyPhase, TRUE_COLOUR_QUESTION, layout_advice,
};
pub use menu::{
    GameChoices, HostChoices, JoinRequest, LanGame, Menu, MenuChoice, MenuData, MenuGame, MenuSavedRunEntry,
    MenuSeatEntry,
};
pub use play::{PlayScreen, PlayScreenOutput, PlayerRole, SshHint, draw_teammate_pane};
pub use settings::{ColourMode, MovementStyle, Settings, SuccessorChoice};
pub use terminal_kind::TerminalKind;
pub use theme::Theme;
pub use tour::{TourFault, TourFaultChange, TourGuide};

/// The smallest terminal in which every screen is whole.
const LEAST_SIZE: ratatui::layout::Size = ratatui::layout::Size::new(50, 19);
