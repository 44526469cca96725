//! Watching play again: a gap beside the live game, or the end of a lost run.

mod playback;
mod reel;
mod screen;

use crossterm::event::KeyCode;

pub use self::playback::ReplayPlayback;
pub use self::reel::{Reel, ReelSource};
pub use self::screen::{draw, keys};
use super::run_screen::RunScreen;
use crate::client::{Intent, SeatView};
use crate::game::Control;
use crate::protocol::{Moment, PlayerRequest};
use crate::ui::input::{KeyAction, KeyInput, KeyPhase};

/// What an open replay does with a key.
pub enum ReplayReply {
    /// It stays open, and the key is for the screen beneath.
    Pass,
    Stay,
    Close(Option<Intent>),
    /// The player is playing again, so it closes and the key is for the game.
    Yield,
}

/// Opens the replay, with what must be asked of the host for it.
pub fn open(reel: &Reel, seated: &SeatView, now: Moment) -> (ReplayPlayback, Vec<Intent>) {
    let is_ready = seated.scene.roster.member(seated.seat).is_some_and(|me| me.ready);
    let screen = RunScreen::of(seated);
    // The crew may leave camp at any moment with a player who is ready.
    let needs_autopilot = screen == RunScreen::Game || screen == RunScreen::Camp && is_ready;
    let was_driving = seated.scene.view.hero(seated.seat).is_some_and(|hero| hero.control == Control::Player);
    let autopilot = needs_autopilot.then_some(Intent::Ask(PlayerRequest::Autopilot(true)));
    let fetch = (!reel.replay.is_complete).then_some(Intent::FetchReplay);
    (ReplayPlayback::new(reel, needs_autopilot && was_driving, now), fetch.into_iter().chain(autopilot).collect())
}

impl ReplayPlayback {
    pub fn press(&mut self, key: &KeyInput, action: Option<KeyAction>, reel: &Reel, now: Moment) -> ReplayReply {
        use KeyAction::{Calls, Chat, Help, No, Recap, Replay, Votes, Yes, Zoom};
        let is_repeat = key.phase == KeyPhase::Repeat;
        match (key.shortcut().0, action) {
            (_, Some(action)) if action.dir().is_some() => return ReplayReply::Yield,
            (KeyCode::Char(','), _) => self.step(-1, reel),
            (KeyCode::Char('.'), _) => self.step(1, reel),
            _ if is_repeat => {}
            (KeyCode::Esc, _) | (_, Some(Replay)) => {
                return ReplayReply::Close(self.gives_back.then_some(Intent::Ask(PlayerRequest::Autopilot(false))));
            }
            (KeyCode::Char(' '), _) => self.toggle_pause(now),
            (KeyCode::Char('<') | KeyCode::PageUp, _) => self.jump_back(reel, now),
            (KeyCode::Char('>') | KeyCode::PageDown, _) => self.jump_on(reel, now),
            (_, Some(Calls | Chat | Help | No | Recap | Votes | Yes | Zoom)) => return ReplayReply::Pass,
            (_, Some(_)) => return ReplayReply::Yield,
            (_, None) => {}
        }
        ReplayReply::Stay
    }
}
