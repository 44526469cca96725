//! The reconnect tour's guide: which fault is on, what came of the last, and what to try next.

use std::collections::BTreeSet;
use std::time::Duration;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use strum::{EnumCount, EnumIter, IntoEnumIterator};

use super::input::{InputEvent, KeyAction};
use super::paint::{Canvas, TextRow, bold, cut_left, cut_right, cut_top, inset, key, row};
use super::play::{draw_teammate_pane, replay_on_offer};
use super::theme::ColourRole;
use super::{KeyBindings, Theme};

/// The guide, a run, and a teammate's pane beside it.
const LEAST_TOUR_SIZE: ratatui::layout::Size = ratatui::layout::Size::new(80, 24);
use crate::client::{ClientState, LinkState, Replay};
use crate::protocol::{Moment, Name};

/// Ends a fault early. Like the faults' keys, it is one that the game leaves free.
const END_KEY: char = '0';

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, EnumIter, EnumCount)]
pub enum TourFault {
    ShortCut,
    Cut,
    LongCut,
    Lag,
    NewAddress,
    HostCrash,
    Tunnels,
    /// It cannot be mended, and leaves no cable to pull, so it ends the tour.
    HostLoss,
}

impl TourFault {
    pub const LAG_ROUND_TRIP: Duration = Duration::from_millis(200);
    pub const LAG_LOSS_PERCENT: u8 = 10;

    pub fn lasts(self) -> Duration {
        Duration::from_secs(match self {
            Self::ShortCut | Self::NewAddress => 3,
            Self::Cut => 12,
            Self::LongCut => 45,
            Self::Lag => 10,
            Self::HostCrash => 5,
            Self::Tunnels => 40,
            Self::HostLoss => 0,
        })
    }

    fn key(self) -> char {
        match self {
            Self::Tunnels => '%',
            Self::HostLoss => '!',
            _ => char::from(b'4' + self as u8),
        }
    }

    fn label(self, is_brief: bool) -> String {
        match self {
            Self::ShortCut if is_brief => "blip".to_owned(),
            Self::Cut if is_brief => "cut".to_owned(),
            Self::LongCut if is_brief => "long cut".to_owned(),
            Self::HostLoss if is_brief => "kill".to_owned(),
            Self::ShortCut | Self::Cut | Self::LongCut => format!("cut {} s", self.lasts().as_secs()),
            Self::Lag => "lag".to_owned(),
            Self::NewAddress => "roam".to_owned(),
            Self::HostCrash => "crash".to_owned(),
            Self::Tunnels => "tunnels".to_owned(),
            Self::HostLoss => "kill host".to_owned(),
        }
    }

    fn offer(self) -> String {
        match self {
            Self::ShortCut | Self::Cut | Self::LongCut => format!("pull your cable for {} s", self.lasts().as_secs()),
            Self::Lag => "add lag and loss".to_owned(),
            Self::NewAddress => "switch networks".to_owned(),
            Self::HostCrash => "crash the host".to_owned(),
            Self::Tunnels => "ride through tunnels on a mobile network".to_owned(),
            Self::HostLoss => "kill the host for good".to_owned(),
        }
    }

    fn happening(self) -> String {
        match self {
            Self::ShortCut => {
                "Your cable is out. The autopilot stands in, and hands back with no key pressed.".into()
            }
            Self::Cut => "Your cable is out. Compare your countdown with the one that your crew sees.".into(),
            Self::LongCut => {
                "Your cable is out. The autopilot has your character, and you can watch its story later.".into()
            }
            Self::Lag => format!(
                "A round trip takes {} ms and {}% of packets are lost. Move about: your steps still show at once.",
                Self::LAG_ROUND_TRIP.as_millis(),
                Self::LAG_LOSS_PERCENT
            ),
            Self::NewAddress => "Your packets now come from another address. Keep playing.".into(),
            Self::HostCrash => {
                "The host's process was killed, with no warning. It will start again from its save.".into()
            }
            Self::Tunnels => {
                "Your link stalls and trickles, as a phone's does on a train. Press F: only the long tunnel ends following."
                    .into()
            }
            Self::HostLoss => {
                "Your teammates each take a copy of the run. Then the host is killed, and never comes back.".into()
            }
        }
    }
}

/// A fault for the program to start or to end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TourFaultChange {
    Start(TourFault),
    End(TourFault),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum TourState {
    Welcome,
    Under {
        fault: TourFault,
        until: Moment,
    },
    Recovering {
        fault: TourFault,
        since: Moment,
    },
    /// The host is to be killed for good. `killed` is set once its successors are ready.
    LosingHost {
        killed: Option<Moment>,
    },
    Done {
        fault: TourFault,
        took: Duration,
        longest_gap: Duration,
    },
}

pub struct TourGuide {
    theme: Theme,
    teammate: Name,
    state: TourState,
    tried: BTreeSet<TourFault>,
    last_view: Moment,
    longest_gap: Duration,
    /// Ticks on which the player's view was compared with the teammate's, and those on which they differed.
    compared: u32,
    differed: u32,
    changes: Vec<TourFaultChange>,
    replay_key: String,
    /// Whether the latest gap has a replay that the player has not asked for.
    has_unseen_replay: bool,
}

impl TourGuide {
    /// `teammate` is the teammate whose screen is shown beside the player's.
    pub fn new(theme: Theme, teammate: Name) -> Self {
        Self {
            theme,
            teammate,
            state: TourState::Welcome,
            tried: BTreeSet::new(),
            last_view: Moment::default(),
            longest_gap: Duration::ZERO,
            compared: 0,
            differed: 0,
            changes: Vec::new(),
            replay_key: KeyBindings::default().name(KeyAction::Replay),
            has_unseen_replay: false,
        }
    }

    pub fn with_keys(self, keys: &KeyBindings) -> Self {
        Self { replay_key: keys.name(KeyAction::Replay), ..self }
    }

    /// Takes in the player's own state, to know when to point to the replay and when the host can be spared.
    pub fn watch(&mut self, state: &ClientState, now: Moment) {
        let live = state.seated.as_ref().filter(|_| state.link == LinkState::Live);
        match (self.state, live.and_then(|seated| seated.scene.roster.succession.as_ref())) {
            (TourState::LosingHost { killed: None }, Some(status)) if status.armed => {
                self.state = TourState::LosingHost { killed: Some(now) };
                self.changes.push(TourFaultChange::End(TourFault::HostLoss));
            }
            // The first host had no seat.
            (TourState::LosingHost { killed: Some(since) }, Some(status)) if status.host.is_some() => {
                self.state = TourState::Recovering { fault: TourFault::HostLoss, since };
            }
            _ => {}
        }
        self.has_unseen_replay = replay_on_offer(state).is_some_and(|recap| recap.replay == Replay::default());
    }

    pub fn changes(&mut self) -> Vec<TourFaultChange> {
        std::mem::take(&mut self.changes)
    }

    /// True if the key was the tour's.
    pub fn handle(&mut self, event: &InputEvent, now: Moment) -> bool {
        let Some(typed) = event.pressed_alone().and_then(|key| key.shortcut().0.as_char()) else {
            return false;
        };
        match TourFault::iter().find(|fault| fault.key() == typed) {
            Some(_) if self.is_host_lost() => {}
            Some(TourFault::HostLoss) => {
                self.end_fault(now);
                self.state = TourState::LosingHost { killed: None };
                self.changes.push(TourFaultChange::Start(TourFault::HostLoss));
            }
            // A held key repeats.
            Some(asked) if matches!(self.state, TourState::Under { fault, .. } if fault == asked) => {}
            Some(fault) => {
                self.end_fault(now);
                (self.state, self.longest_gap) =
                    (TourState::Under { fault, until: now + fault.lasts() }, Duration::ZERO);
                self.changes.push(TourFaultChange::Start(fault));
            }
            None if typed == END_KEY => self.end_fault(now),
            None => return false,
        }
        true
    }

    fn is_host_lost(&self) -> bool {
        matches!(self.state, TourState::LosingHost { .. }) || self.tried.contains(&TourFault::HostLoss)
    }

    pub fn wake_at(&self) -> Option<Moment> {
        if let TourState::Under { until, .. } = self.state { Some(until) } else { None }
    }

    pub fn advance(&mut self, now: Moment) {
        if self.wake_at().is_some_and(|until| until <= now) {
            self.end_fault(now);
        }
    }

    fn end_fault(&mut self, now: Moment) {
        if let TourState::Under { fault, .. } = self.state {
            self.state = TourState::Recovering { fault, since: now };
            self.changes.push(TourFaultChange::End(fault));
        }
    }

    /// The player has just been shown a new view.
    pub fn saw_view(&mut self, is_live: bool, now: Moment) {
        self.longest_gap = self.longest_gap.max(now.since(std::mem::replace(&mut self.last_view, now)));
        if is_live && let TourState::Recovering { fault, since } = self.state {
            self.state = TourState::Done { fault, took: now.since(since), longest_gap: self.longest_gap };
            self.tried.insert(fault);
        }
    }

    pub fn compared_views(&mut self, are_equal: bool) {
        self.compared += 1;
        self.differed += u32::from(!are_equal);
    }

    /// Draws the guide and the teammate's side, and returns the area that is left for the player's own screen.
    pub fn draw(&self, buffer: &mut Buffer, teammate: &ClientState, teammate_now: Moment, now: Moment) -> Rect {
        let (mut yours, mut theirs) = (Rect::ZERO, Rect::ZERO);
        Canvas::paint(buffer, buffer.area, self.theme, LEAST_TOUR_SIZE, |canvas, mut area| {
            let mut top = inset(cut_top(&mut area, 4), 1, 0);
            canvas.row(cut_top(&mut top, 1), &self.keys(area.width - 2));
            canvas.flow(&mut top, self.story(now));
            let side_width = (area.width / 3).clamp(30, 52).min(area.width - 50);
            theirs = cut_right(&mut area, side_width);
            let border = cut_left(&mut theirs, 2);
            canvas.rows(border, &vec![row(ColourRole::Faint, "│"); border.height.into()]);
            canvas.heading(cut_top(&mut theirs, 1), bold(ColourRole::Cold, format!("What {} sees", self.teammate)));
            let progress = format!("Reconnect tour, {} of {}: what you see", self.tried.len(), TourFault::COUNT);
            canvas.heading(cut_top(&mut area, 1), bold(ColourRole::Ember, progress));
            yours = area;
        });
        draw_teammate_pane(buffer, theirs, self.theme, teammate, teammate_now);
        yours
    }

    fn keys(&self, width: u16) -> TextRow {
        let each = |is_brief: bool| {
            TourFault::iter().map(move |fault| {
                let key = key(fault.key(), fault.label(is_brief));
                if self.tried.contains(&fault) { key.then(ColourRole::Good, "✓") } else { key }
            })
        };
        TextRow::fitting(each(TextRow::fitting(each(false), u16::MAX).width() > width), width)
    }

    fn story(&self, now: Moment) -> [TextRow; 2] {
        match self.state {
            TourState::Welcome => [
                row(
                    ColourRole::Text,
                    "This is a real game with a real host, and the keys above really break it. You are @1: move with the arrows, or press F to follow the cart.",
                ),
                self.next(),
            ],
            TourState::Under { fault, until } => {
                let left = until.since(now).as_millis().div_ceil(1000);
                let wait = bold(ColourRole::Gold, format!("{left} s to go.")).gap(2).join(key(END_KEY, "end it now"));
                [row(ColourRole::Text, fault.happening()), wait]
            }
            TourState::LosingHost { .. } => {
                [row(ColourRole::Text, TourFault::HostLoss.happening()), TextRow::default()]
            }
            TourState::Recovering { .. } => {
                [row(ColourRole::Text, "Mended. Your client is finding its way back."), TextRow::default()]
            }
            TourState::Done { fault, took, longest_gap } => {
                let (took, gap) = (took.as_secs_f32(), longest_gap.as_secs_f32());
                let result = match fault {
                    TourFault::Lag | TourFault::NewAddress | TourFault::Tunnels => {
                        format!("The longest wait for a new picture was {gap:.2} s.")
                    }
                    TourFault::HostCrash => format!("You were back {took:.2} s after the host was started again."),
                    TourFault::HostLoss => format!("A teammate was hosting you {took:.2} s after the kill."),
                    _ => format!("You were back {took:.2} s after the cable went in."),
                };
                [bold(ColourRole::Good, result).gap(1).join(self.agreement()), self.next()]
            }
        }
    }

    fn agreement(&self) -> TextRow {
        let Self { teammate, compared, differed, .. } = self;
        match differed {
            0 => row(
                ColourRole::Text,
                format!("Your view has matched {teammate}'s on all {compared} ticks that you both saw."),
            ),
            _ => row(
                ColourRole::Danger,
                format!("Your view differed from {teammate}'s on {differed} ticks. That is a bug."),
            ),
        }
    }

    fn next(&self) -> TextRow {
        let is_after_cut = matches!(self.state, TourState::Done { fault: TourFault::Cut | TourFault::LongCut, .. });
        match TourFault::iter().find(|fault| !self.tried.contains(fault)) {
            _ if self.is_host_lost() => bold(ColourRole::Gold, "That ends the tour. Play on, or press Esc to leave."),
            _ if is_after_cut && self.has_unseen_replay => {
                bold(ColourRole::Gold, format!("Press {} to watch what you missed.", self.replay_key))
            }
            Some(fault) => bold(ColourRole::Gold, format!("Press {} to {}.", fault.key(), fault.offer())),
            None => TextRow::default(),
        }
    }
}

#[cfg(test)]
mod tests {
    use crossterm::event::KeyCode;

    use super::*;
    use crate::ui::{KeyInput, KeyPhase, Settings};

    fn guide() -> TourGuide {
        TourGuide::new(Theme::choose(&Settings::default(), |_| None), Name::new("Ana"))
    }

    fn at(millis: u64) -> Moment {
        Moment(Duration::from_millis(millis))
    }

    fn press(guide: &mut TourGuide, typed: char, now: Moment) -> bool {
        guide.handle(&InputEvent::Key(KeyInput::new(KeyCode::Char(typed), KeyPhase::Typed)), now)
    }

    #[test]
    fn a_cut_ends_by_itself_and_counts_once_the_player_is_back() {
        let mut guide = guide();
        assert!(press(&mut guide, '5', at(0)) && press(&mut guide, '5', at(30)));
        guide.advance(at(11_999));
        assert_eq!(guide.changes(), [TourFaultChange::Start(TourFault::Cut)]);
        guide.advance(at(12_000));
        assert_eq!((guide.changes(), guide.tried.len()), (vec![TourFaultChange::End(TourFault::Cut)], 0));
        guide.saw_view(true, at(12_040));
        assert!(matches!(guide.state, TourState::Done { took, .. } if took.as_millis() == 40));
        assert!(guide.tried.contains(&TourFault::Cut));
    }

    #[test]
    fn a_new_fault_mends_the_one_before_and_item_keys_stay_the_games() {
        let mut guide = guide();
        assert!(press(&mut guide, '9', at(0)) && press(&mut guide, '7', at(1)) && !press(&mut guide, '3', at(2)));
        let crash = TourFault::HostCrash;
        assert_eq!(
            guide.changes(),
            [TourFaultChange::Start(crash), TourFaultChange::End(crash), TourFaultChange::Start(TourFault::Lag)]
        );
    }
}
