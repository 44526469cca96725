//! Every screen: state in, a ratatui buffer out; terminal events in, intents out.

mod field;
mod keys;
mod map;
mod menu;
mod paint;
mod play;
mod scenery;
mod settings;
mod theme;
mod tour;

pub use keys::{Key, KeyBindings, is_interrupt};
pub use menu::{HostChoices, JoinRequest, LanGame, Menu, MenuChoice, MenuData, SavedRunOffer, SeatOffer};
pub use play::{PlayCommand, PlayScreen, PlayerRole, draw_crew_side};
pub use settings::{ColourMode, Movement, Settings};
pub use theme::Theme;
pub use tour::{TourChange, TourFault, TourGuide};

/// The smallest terminal in which every screen is whole.
const LEAST_SIZE: ratatui::layout::Size = ratatui::layout::Size::new(80, 24);
