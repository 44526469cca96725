//! What keys and clicks ask for during a run.

use crossterm::event::{KeyCode, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use emberline::client::{ClientState, CloseReason, Intent, LinkState, MoveMode};
use emberline::game::{AbilitySlot, Action, Class, Dir, EntityId, Outcome, Phase, Pos};
use emberline::protocol::{ChatLine, PlayerRequest, Presence, QuickChat, Refusal, VoteTopic};
use emberline::ui::{
    InputEvent, KeyInput, KeyPhase, MovementStyle, PlayScreen, PlayScreenOutput, PlayerRole, Settings,
};
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use crate::catalogue::*;
use crate::scenes::*;

pub struct Player {
    pub play: PlayScreen,
    pub state: ClientState,
}

impl Player {
    pub fn new(role: PlayerRole, settings: Settings, state: ClientState) -> Self {
        Self { play: PlayScreen::new(settings.clone(), theme(&settings), role), state }
    }

    pub fn guest(state: ClientState) -> Self {
        Self::new(PlayerRole::Guest, without_colour(), state)
    }

    /// Follows a change of course, as the client does.
    pub fn send(&mut self, event: InputEvent) -> Vec<PlayScreenOutput> {
        let commands = self.play.handle(event, &self.state, NOW);
        if let ([PlayScreenOutput::Intent(Intent::Steer(course))], Some(seated)) =
            (&commands[..], &mut self.state.seated)
        {
            seated.course = *course;
        }
        commands
    }

    pub fn types(&mut self, typed: &str) -> Vec<PlayScreenOutput> {
        keys(typed).flat_map(|key| self.send(key)).collect()
    }

    fn releases(&mut self, key: char) -> Vec<PlayScreenOutput> {
        self.send(InputEvent::Key(KeyInput::new(KeyCode::Char(key), KeyPhase::Release)))
    }

    fn interrupts(&mut self) -> Vec<PlayScreenOutput> {
        self.send(InputEvent::Key(KeyInput::new(KeyCode::Char('c'), KeyPhase::Typed).with_ctrl(true)))
    }

    pub fn right_clicks(&mut self, column: u16, row: u16) -> Vec<PlayScreenOutput> {
        let kind = MouseEventKind::Down(MouseButton::Right);
        self.send(InputEvent::Mouse(MouseEvent { kind, column, row, modifiers: KeyModifiers::NONE }))
    }

    pub fn sees(&mut self) -> Vec<String> {
        let area = Rect::new(0, 0, 80, 24);
        let mut buffer = Buffer::empty(area);
        self.play.draw(&mut buffer, area, &self.state, NOW);
        lines(&buffer)
    }
}

pub fn heading(dir: Dir) -> PlayScreenOutput {
    PlayScreenOutput::Intent(Intent::Steer(MoveMode::Heading(dir)))
}

pub fn act(action: Action) -> PlayScreenOutput {
    PlayScreenOutput::Intent(Intent::Act(action))
}

pub fn ask(request: PlayerRequest) -> PlayScreenOutput {
    PlayScreenOutput::Intent(Intent::Ask(request))
}

const STOP: PlayScreenOutput = PlayScreenOutput::Intent(Intent::Steer(MoveMode::Still));
const STEP_AWAY: [PlayScreenOutput; 2] = [PlayScreenOutput::Intent(Intent::StepAway), PlayScreenOutput::Exit];

#[test]
fn three_sets_of_keys_steer_alike_whatever_caps_lock_says() {
    for typed in ["wdsa", "WDSA", "kljh", "KLJH", "↑→↓←"] {
        assert_eq!(Player::guest(fight()).types(typed), [Dir::N, Dir::E, Dir::S, Dir::W].map(heading), "{typed}");
    }
}

#[test]
fn space_or_the_opposite_key_stops() {
    assert_eq!(Player::guest(fight()).types("d daa"), [heading(Dir::E), STOP, heading(Dir::E), STOP, heading(Dir::W)]);
}

#[test]
fn once_a_release_is_seen_keys_are_held_and_combine() {
    let mut ana = Player::guest(fight());
    ana.types("d");
    assert_eq!(ana.releases('d'), [STOP]);
    assert_eq!(ana.types("dwa"), [Dir::E, Dir::NE, Dir::NW].map(heading));
    assert_eq!(ana.releases('A'), [heading(Dir::NE)]);
    assert_eq!(ana.send(InputEvent::FocusLost), [STOP]);
    ana.types("df");
    assert_eq!(ana.releases('d'), [], "letting go of a key must not end following the cart");
}

#[test]
fn a_key_held_through_an_outage_is_forgotten() {
    let mut ana = Player::guest(fight());
    ana.releases('x');
    ana.types("w");
    ana.state = cut_off(1, LinkState::Interrupted);
    assert_eq!(ana.types("asdqre123fgpyc\n\t"), []);
    ana.state = fight();
    assert_eq!(ana.types("d"), [heading(Dir::E)]);
}

#[test]
fn a_return_says_that_following_has_ended_until_the_player_steers() {
    let back_after = |typed| {
        let mut ana = Player::guest(fight());
        ana.types(typed);
        for state in [ana.state.clone(), cut_off(1, LinkState::Interrupted), fight()] {
            ana.state = state;
            ana.sees();
        }
        ana
    };
    assert!(back_after("f ").sees()[23].contains("F follow cart  "));
    for (typed, then) in [("", "F  follow cart again"), ("f", "Following cart"), (" ", "F follow cart  ")] {
        let mut ana = back_after("f");
        ana.types(typed);
        assert!(ana.sees()[23].contains(then), "after {typed:?}");
    }
}

#[test]
fn the_step_setting_moves_one_tile_a_press() {
    let mut ana =
        Player::new(PlayerRole::Guest, Settings { movement: MovementStyle::Step, ..Settings::default() }, fight());
    assert_eq!(ana.types("da"), [Dir::E, Dir::W].map(|dir| PlayScreenOutput::Intent(Intent::Step(dir))));
}

#[test]
fn each_action_has_its_key() {
    let abilities = [AbilitySlot::First, AbilitySlot::Second].map(Action::Ability);
    let actions =
        [Action::Interact, abilities[0], abilities[1], Action::UseItem(0), Action::UseItem(2), Action::NextTarget];
    assert_eq!(Player::guest(fight()).types("eQr13\t"), actions.map(act));
    let requests = [
        PlayerRequest::Ping(Pos::new(28, 11)),
        PlayerRequest::Autopilot(true),
        PlayerRequest::Call(QuickChat::ToTheCart),
    ];
    assert_eq!(Player::guest(fight()).types("gpc2"), requests.map(ask));
}

#[test]
fn a_rebound_key_works_and_is_the_one_shown() {
    let settings: Settings = toml::from_str("colour = 'none'\n[keys]\nfollow = 'x'").unwrap();
    let mut ana = Player::new(PlayerRole::Guest, settings, fight());
    assert!(ana.sees()[23].contains("X follow cart"));
    assert_eq!(ana.types("fx"), [PlayScreenOutput::Intent(Intent::Steer(MoveMode::FollowCart))]);
}

#[test]
fn chat_stops_the_walk_takes_the_keys_and_outlasts_a_drop() {
    let mut ana = Player::guest(fight());
    assert_eq!(ana.types("dtWait, q"), [heading(Dir::E), STOP]);
    ana.state = cut_off(9, LinkState::Reserved);
    assert_eq!(ana.types("\n"), []);
    ana.state = fight();
    assert_eq!(ana.types("\n"), [ask(PlayerRequest::Say(ChatLine::new("Wait, q")))]);
}

#[test]
fn the_recap_takes_no_keys_and_can_be_reopened() {
    let mut ana = Player::guest(with_recap(fight()));
    assert_eq!(ana.types("d1"), [heading(Dir::E), act(Action::UseItem(0))]);
    assert!(ana.sees().concat().contains("While you were gone"));
    ana.types("\u{1b}");
    assert!(!ana.sees().concat().contains("While you were gone"));
    ana.types("b→→→→");
    assert!(ana.sees().concat().contains("Event number 30."));
}

#[test]
fn a_code_shown_earlier_is_hidden_at_the_next_drop() {
    let dropped = || cut_off(9, LinkState::Reserved);
    for (earlier, typed) in [(in_phase(Phase::Lobby), "o"), (dropped(), "o"), (fight(), "mo")] {
        let mut ana = Player::guest(earlier);
        ana.types(typed);
        ana.state = fight();
        ana.sees();
        ana.state = dropped();
        let shown = ana.sees().concat();
        assert!(shown.contains("Seat reserved") && !shown.contains(CODE), "after {typed:?}");
    }
}

#[test]
fn quitting_asks_and_only_leaving_gives_the_seat_up() {
    assert_eq!(Player::guest(fight()).types("\u{1b}\u{1b}"), []);
    assert_eq!(Player::guest(fight()).types("\u{1b}\n"), STEP_AWAY);
    assert_eq!(
        Player::guest(fight()).types("\u{1b}X"),
        [PlayScreenOutput::Intent(Intent::Leave), PlayScreenOutput::Exit]
    );
    assert_eq!(Player::guest(fight()).interrupts(), STEP_AWAY);
}

#[test]
fn a_host_with_guests_is_warned_before_ctrl_c_stops_the_game() {
    let mut ana = Player::new(PlayerRole::Host, without_colour(), fight());
    assert_eq!(ana.interrupts(), []);
    assert!(ana.sees().concat().contains("stops the game for everyone"));
    assert_eq!(ana.interrupts(), STEP_AWAY);
}

#[test]
fn a_host_with_guests_is_warned_before_leaving_the_result_closes_the_room() {
    let result = ClientState { link: LinkState::Closed(CloseReason::RunEnded), ..in_phase(Phase::Ended(Outcome::Won)) };
    let host = || Player::new(PlayerRole::Host, without_colour(), result.clone());
    let mut ana = host();
    assert_eq!(ana.types("\u{1b}"), []);
    assert!(ana.sees().concat().contains("closes the room for everyone"));
    assert_eq!(ana.types("\u{1b}\n"), [PlayScreenOutput::JoinAnew]);
    assert_eq!(host().types("\u{1b}\n"), STEP_AWAY);
    assert_eq!(host().interrupts(), []);
    assert_eq!(Player::guest(result).types("\u{1b}"), [PlayScreenOutput::Exit]);
}

#[test]
fn without_a_host_a_player_can_retry_cancel_or_join_anew() {
    let mut ana = Player::guest(cut_off(9, LinkState::Reserved));
    assert_eq!(ana.types("wqe1\n R"), [PlayScreenOutput::Intent(Intent::RetryNow)]);
    assert_eq!(ana.types("\u{1b}\n"), STEP_AWAY);
    ana.state.link = LinkState::Closed(CloseReason::Refused(Refusal::BadToken));
    assert_eq!(ana.types("\n"), [PlayScreenOutput::JoinAnew]);
    ana.state.link = LinkState::Closed(CloseReason::Refused(Refusal::Kicked));
    assert_eq!(ana.types("\n"), [PlayScreenOutput::Exit]);
}

#[test]
fn votes_are_cast_on_any_screen_and_never_on_a_motion_that_moved() {
    let hold = VoteTopic::Hold { seat: seat(2) };
    assert_eq!(Player::guest(voting()).types("n"), [ask(PlayerRequest::Vote { motion: hold, yes: false })]);
    assert_eq!(Player::guest(fight()).types("v\n"), [ask(PlayerRequest::Vote { motion: hold, yes: true })]);
    let mut ana = Player::guest(fight());
    ana.types("v");
    ana.state = fight_with(|seated| seated.scene.roster.members[1].presence = Presence::Connected);
    assert_eq!(ana.types("\n"), [], "the first line is now Give up");
}

#[test]
fn lobby_camp_and_result_have_their_own_keys() {
    let requests =
        [PlayerRequest::Class(Class::Sapper), PlayerRequest::Class(Class::Tender), PlayerRequest::Ready(true)];
    assert_eq!(Player::guest(in_phase(Phase::Lobby)).types("→4\n"), requests.map(ask));
    assert_eq!(Player::guest(crate::run_scenes::camp()).types("42"), [act(Action::PickRelic(1))]);
    assert_eq!(Player::guest(in_phase(Phase::Ended(Outcome::Won))).types(" \n"), [ask(PlayerRequest::Ready(true))]);
}

#[test]
fn a_key_meant_for_the_fight_picks_no_relic() {
    let mut ana = Player::guest(fight());
    ana.sees();
    ana.state = crate::run_scenes::camp();
    assert_eq!(ana.types("1"), []);
    let later = ana.play.handle(keys("1").next().unwrap(), &ana.state, NOW + secs(1));
    assert_eq!(later, [act(Action::PickRelic(0))]);
}

#[test]
fn a_click_lands_on_the_tile_that_was_drawn_there() {
    let mut ana = Player::guest(fight());
    let shown = ana.sees();
    let found =
        (0..).zip(&shown).find_map(|(row, line)| Some((line[..line.find("[><]")?].chars().count() as u16, row)));
    let (bracket, row) = found.unwrap();
    let mut click = |button, column| {
        ana.send(InputEvent::Mouse(MouseEvent {
            kind: MouseEventKind::Down(button),
            column,
            row,
            modifiers: KeyModifiers::NONE,
        }))
    };
    assert_eq!(click(MouseButton::Left, bracket + 2), [act(Action::Target(EntityId(3)))]);
    assert_eq!(
        click(MouseButton::Left, bracket),
        [PlayScreenOutput::Intent(Intent::Steer(MoveMode::WalkTo(Pos::new(27, 11))))]
    );
    assert_eq!(click(MouseButton::Right, bracket), [ask(PlayerRequest::Ping(Pos::new(27, 11)))]);
    assert_eq!(click(MouseButton::Left, 80), []);
}
