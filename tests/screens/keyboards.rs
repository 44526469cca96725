//! Keys as terminals send them: in pieces, in other layouts, and with releases.

use std::time::Duration;

use crossterm::event::{KeyCode, MouseButton, MouseEventKind};
use emberline::client::{ClientState, Intent, LinkState, MoveMode};
use emberline::game::{AbilitySlot, Action, Dir};
use emberline::protocol::{ChatLine, Moment, Name, PlayerRequest};
use emberline::ui::*;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use crate::catalogue::*;
use crate::scenes::*;

const KITTY_ESC: &str = "\x1b[27u";
const STEP_AWAY: [PlayScreenOutput; 2] = [PlayScreenOutput::Intent(Intent::StepAway), PlayScreenOutput::Exit];

/// A player whose keys pass through the decoder.
struct Typist {
    decoder: InputDecoder,
    play: PlayScreen,
    state: ClientState,
    now: Moment,
}

impl Typist {
    fn with(settings: Settings, role: PlayerRole, state: ClientState) -> Self {
        let play = PlayScreen::new(settings.clone(), theme(&settings), role);
        Self { decoder: InputDecoder::default(), play, state, now: NOW }
    }

    fn new(state: ClientState) -> Self {
        Self::with(without_colour(), PlayerRole::Guest, state)
    }

    fn handle(&mut self, events: impl IntoIterator<Item = InputEvent>) -> Vec<PlayScreenOutput> {
        let mut all = Vec::new();
        for event in events {
            let commands = self.play.handle(event, &self.state, self.now);
            if let ([PlayScreenOutput::Intent(Intent::Steer(mode))], Some(seated)) =
                (&commands[..], &mut self.state.seated)
            {
                seated.course = *mode;
            }
            all.extend(commands);
        }
        all
    }

    fn sends(&mut self, bytes: &str) -> Vec<PlayScreenOutput> {
        let events = self.decoder.handle_bytes(bytes.as_bytes());
        self.handle(events)
    }

    fn waits(&mut self, millis: u64) -> Vec<PlayScreenOutput> {
        let wait = Duration::from_millis(millis);
        self.now = self.now + wait;
        let event =
            self.decoder.timeout().filter(|&timeout| timeout <= wait).and_then(|_| self.decoder.handle_silence());
        self.handle(event)
    }

    fn movement(&self) -> MoveMode {
        self.state.seated.as_ref().unwrap().course
    }

    fn sees(&mut self) -> String {
        let area = Rect::new(0, 0, 80, 24);
        let mut buffer = Buffer::empty(area);
        self.play.draw(&mut buffer, area, &self.state, self.now);
        lines(&buffer).join("\n")
    }
}

/// The kitty protocol's report of a key that types `own`, at the place of the US layout's `us`.
fn down(own: char, us: char) -> String {
    let base = if own == us { String::new() } else { format!("::{}", u32::from(us)) };
    format!("\x1b[{0}{base};;{0}u", u32::from(own))
}

fn up(own: char, us: char) -> String {
    let base = if own == us { String::new() } else { format!("::{}", u32::from(us)) };
    format!("\x1b[{}{base};1:3u", u32::from(own))
}

fn presses(own: &str, us: &str) -> String {
    own.chars().zip(us.chars()).map(|(own, us)| down(own, us)).collect()
}

fn decode(bytes: &str) -> Vec<InputEvent> {
    InputDecoder::default().handle_bytes(bytes.as_bytes())
}

fn heading(dir: Dir) -> PlayScreenOutput {
    PlayScreenOutput::Intent(Intent::Steer(MoveMode::Heading(dir)))
}

fn act(action: Action) -> PlayScreenOutput {
    PlayScreenOutput::Intent(Intent::Act(action))
}

#[test]
fn each_terminals_spelling_of_a_key_is_read() {
    for (code, spellings) in [
        (KeyCode::Up, &["\x1b[A", "\x1bOA", "\x1b[1;2A", "\x1b[1;129:2A", "\x1b[57419u"][..]),
        (KeyCode::F(1), &["\x1bOP", "\x1b[P", "\x1b[11~", "\x1b[[A"]),
        (KeyCode::F(12), &["\x1b[24~"]),
        (KeyCode::Home, &["\x1b[H", "\x1b[1~", "\x1b[7~"]),
        (KeyCode::Enter, &["\r", "\x1b[13u", "\x1b[57414u"]),
        (KeyCode::BackTab, &["\x1b[Z", "\x1b[9;2u"]),
        (KeyCode::Backspace, &["\x7f", "\x08", "\x1b[127u"]),
        (KeyCode::Char('?'), &["?", "\x1b?", "\x1b[47:63;2u", "\x1b[47;2;63u"]),
        (KeyCode::Char('1'), &["\x1b[57400;129;49u"]),
    ] {
        for bytes in spellings {
            assert!(matches!(&decode(bytes)[..], [InputEvent::Key(key)] if key.code == code), "{bytes:?}");
        }
    }
    let clicks = decode("\x1b[<0;300;5M\x1b[<0;300;5m\x1b[<64;1;1M\x1b[M\"!#\x1b[<35;9;7M");
    let clicks = clicks.iter().map(|event| match event {
        InputEvent::Mouse(mouse) => (mouse.kind, mouse.column, mouse.row),
        other => panic!("{other:?}"),
    });
    let [left, right] = [MouseButton::Left, MouseButton::Right].map(MouseEventKind::Down);
    assert_eq!(clicks.collect::<Vec<_>>(), [(left, 299, 4), (right, 0, 2), (MouseEventKind::Moved, 8, 6)]);
    // Shift on its own, Super-Q, an answer to a query, and focus gained.
    assert_eq!(decode("\x1b[57441;2u\x1b[113;9u\x1b[?31u\x1b[I"), []);
}

#[test]
fn input_cut_at_any_byte_means_the_same() {
    let bytes = "\x1b[Aц\x1bOP\x1b[200~a\x1b[Aц\x1b[201~\x1b[<0;3;5M\x1b[1094::119;;1094u\x1b[O";
    let whole = decode(bytes);
    assert_eq!((whole.len(), &whole[3]), (7, &InputEvent::Paste("a\x1b[Aц".into())));
    for size in 1..bytes.len() {
        let mut decoder = InputDecoder::default();
        let mut events = Vec::new();
        for piece in bytes.as_bytes().chunks(size) {
            events.extend(decoder.handle_bytes(piece));
            assert!(decoder.timeout().is_none_or(|wait| wait >= Duration::from_millis(100)));
        }
        assert_eq!(events, whole, "in pieces of {size}");
    }
}

#[test]
fn an_arrow_that_is_split_in_time_is_one_key_and_esc_still_works() {
    let mut ana = Typist::new(fight());
    assert_eq!([ana.sends("\x1b"), ana.waits(30), ana.sends("[A")].concat(), [heading(Dir::N)]);
    ana.sends("\x1b");
    ana.waits(100);
    assert_eq!(ana.sends("\r"), STEP_AWAY);
    let mut quick = Typist::new(fight());
    assert_eq!([quick.sends("\x1b"), quick.sends("\r")].concat(), STEP_AWAY);
}

fn reconnecting() -> Vec<ClientState> {
    let seated =
        [cut_off(1, LinkState::Interrupted), cut_off(9, LinkState::Reserved), cut_off(190, LinkState::Overdue)];
    let unseated = seated.clone().map(|state| ClientState { seated: None, ..state });
    let first = ClientState { link: LinkState::Connecting { attempts: 3 }, seated: None, ..fight() };
    seated.into_iter().chain(unseated).chain([first]).collect()
}

#[test]
fn no_single_byte_but_ctrl_c_ends_a_reconnect_however_often_it_comes() {
    for state in reconnecting() {
        for byte in (0..128).filter(|&byte| byte != 3).map(|byte: u8| char::from(byte).to_string()) {
            let mut ana = Typist::new(state.clone());
            for _ in 0..3 {
                let commands = [ana.sends(&byte), ana.waits(1_000)].concat();
                assert!(!commands.contains(&PlayScreenOutput::Exit), "{byte:?} at {:?}", state.link);
            }
        }
    }
}

#[test]
fn esc_asks_before_ending_a_reconnect_and_enter_confirms() {
    for state in reconnecting() {
        let mut ana = Typist::new(state);
        assert_eq!([ana.sends("\x1b"), ana.waits(100)].concat(), []);
        assert!(ana.sees().contains("Stop trying?") || ana.sees().contains("Quit?"));
        assert_eq!(ana.sends("\r"), STEP_AWAY);
    }
}

#[test]
fn the_question_goes_with_another_key_with_time_and_with_the_outage() {
    let withdrawals: [fn(&mut Typist); 3] = [
        |ana| drop(ana.sends("[A")),
        |ana| drop(ana.waits(5_000)),
        |ana| {
            ana.state = fight();
            ana.sees();
            ana.state = cut_off(9, LinkState::Reserved);
        },
    ];
    for withdraw in withdrawals {
        let mut ana = Typist::new(cut_off(9, LinkState::Reserved));
        ana.sends("\x1b");
        ana.waits(200);
        withdraw(&mut ana);
        assert!(!ana.sees().contains("Stop trying?"));
        assert_eq!(ana.sends("\r"), []);
    }
}

#[test]
fn an_esc_that_the_terminal_reports_as_a_key_asks_too() {
    let mut ana = Typist::new(cut_off(9, LinkState::Reserved));
    assert_eq!(ana.sends(KITTY_ESC), []);
    assert_eq!(ana.sends("\r"), STEP_AWAY);
}

#[test]
fn other_scripts_work_by_place() {
    let expected = [heading(Dir::E), heading(Dir::N), act(Action::Ability(AbilitySlot::First)), act(Action::Interact)];
    for (layout, own) in [("Russian", "вцйу"), ("Greek", "δς;ε"), ("Hebrew", "ג'/ק"), ("Thai", "กไๆำ")]
    {
        assert_eq!(Typist::new(fight()).sends(&presses(own, "dwqe")), expected, "{layout}");
    }
    assert_eq!(Typist::new(fight()).sends("\x1b[1089::99;5u"), STEP_AWAY);
    let leave = [PlayScreenOutput::Intent(Intent::Leave), PlayScreenOutput::Exit];
    assert_eq!(Typist::new(fight()).sends(&(KITTY_ESC.to_owned() + &down('ч', 'x'))), leave);
    let retry = Typist::new(cut_off(9, LinkState::Reserved)).sends(&down('к', 'r'));
    assert_eq!(retry, [PlayScreenOutput::Intent(Intent::RetryNow)]);
    assert!(decode("\x1b[1103::122;5u")[0].is_suspend());
}

#[test]
fn latin_letters_mean_themselves_and_the_digit_row_needs_no_shift() {
    let azerty = [heading(Dir::W), act(Action::UseItem(0)), act(Action::UseItem(1)), act(Action::UseItem(2))];
    assert_eq!(Typist::new(fight()).sends(&presses("a&é\"", "q123")), azerty);
    assert_eq!(Typist::new(fight()).sends(&presses("e,.'", "dweq")), [act(Action::Interact)], "Dvorak");
    assert!(decode("\x1b[99::105;5u")[0].is_interrupt() && !decode("\x1b[106::99;5u")[0].is_interrupt());

    let mut guide = TourGuide::new(Theme::default(), Name::new("Bo"));
    assert!(guide.handle(&decode(&down('è', '7'))[0], NOW));
    assert_eq!(guide.changes(), [TourFaultChange::Start(TourFault::Lag)]);
}

#[test]
fn a_binding_to_another_scripts_letter_wins_over_its_place() {
    for bytes in ["ц".to_owned(), down('ц', 'w')] {
        let mut ana = Typist::with(toml::from_str("[keys]\ninteract = 'ц'").unwrap(), PlayerRole::Guest, fight());
        assert_eq!(ana.sends(&bytes), [act(Action::Interact)]);
        assert!(!ana.sees().contains("keyboard layout"));
    }
}

#[test]
fn text_is_typed_in_the_players_own_script() {
    // Shift with п, a dead key that types nothing itself, and text from an input method.
    let kitty =
        format!("\x1b[1087:1055:103;2;1055u{}\x1b[94::91u\x1b[101;;234u\x1b[0;;23665:30000u", presses("ри", "hb"));
    for bytes in [kitty.as_str(), "Приê山田"] {
        let mut ana = Typist::new(fight());
        ana.sends(&format!("t{bytes}"));
        assert!(!ana.sees().contains("keyboard layout"));
        assert_eq!(
            ana.sends("\r"),
            [PlayScreenOutput::Intent(Intent::Ask(PlayerRequest::Say(ChatLine::new("Приê山田"))))]
        );
    }
}

#[test]
fn text_is_typed_on_a_kitty_that_reports_only_ascii_text() {
    // A space, п, Shift with п, п under Caps Lock, and Shift with 3.
    let mut ana = Typist::new(fight());
    ana.sends("tx\x1b[32;;32u\x1b[1087::103;u\x1b[1087:1055:103;2u\x1b[1087::103;65u\x1b[51:8470;2u");
    assert_eq!(ana.sends("\r"), [PlayScreenOutput::Intent(Intent::Ask(PlayerRequest::Say(ChatLine::new("x пПП№"))))]);
}

#[test]
fn the_menu_works_by_place_and_takes_a_cyrillic_name() {
    let bytes = format!("{}\x1b[1075::117;5u{}\r{}", presses("щя", "oz"), presses("аня", "fyz"), down('ы', 's'));
    let mut menu = Menu::new(Settings::default(), Theme::default());
    let choices: Vec<_> = decode(&bytes).iter().filter_map(|event| menu.handle(event, &facts())).collect();
    let named = Settings { name: Some(Name::new("аня")), ..Settings::default() };
    assert_eq!(choices, [MenuChoice::Settings(named), MenuChoice::Solo(emberline::ui::GameChoices::solo())]);
}

#[test]
fn the_layout_is_named_as_the_cause_where_the_terminal_gives_no_place() {
    const ADVICE: &str = "Switch to an English keyboard layout: keys need its letters.";
    assert!(Screen::Menu("ц").text(80, 24).contains(ADVICE));
    for state in reconnecting().into_iter().chain([fight()]) {
        let mut ana = Typist::new(state);
        assert_eq!(ana.sends("Ц"), []);
        assert!(ana.sees().contains(ADVICE));
        ana.waits(6_000);
        assert!(!ana.sees().contains(ADVICE));
    }
}

#[test]
fn a_host_is_told_why_ctrl_z_does_not_stop_the_game() {
    let mut ana = Typist::with(without_colour(), PlayerRole::Host, fight());
    assert!(ana.play.is_hosting_guests(&ana.state));
    assert_eq!(ana.sends("\x1a"), []);
    assert!(ana.sees().contains("would freeze the game for everyone"));
}

#[test]
fn a_letter_that_gets_no_release_is_a_heading_and_never_part_of_a_diagonal() {
    let mut ana = Typist::new(fight());
    ana.sends("\x1b[A\x1b[1;1:3A");
    assert_eq!(ana.sends("dw"), [heading(Dir::E), heading(Dir::N)]);
    ana.sends("\x1b[D\x1b[1;1:3D");
    assert_eq!(ana.movement(), MoveMode::Still);
}

#[test]
fn a_key_is_let_go_although_shift_the_layout_or_the_focus_changed() {
    let press = down('ц', 'w');
    for ending in [up('w', 'w'), "\x1b[1094:1062:119;2:3u".into(), "\x1b[1094::119;13:3u".into(), "\x1b[O".into()] {
        let mut ana = Typist::new(fight());
        assert_eq!(ana.sends(&press), [heading(Dir::N)]);
        ana.sends(&ending);
        assert_eq!(ana.movement(), MoveMode::Still, "{ending:?}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn the_character_is_still_whenever_no_key_is_down(steps in prop::collection::vec((0..12_usize, any::<bool>()), 1..40)) {
        let letters = [('w', 'w'), ('ф', 'a'), ('s', 's'), ('в', 'd'), ('k', 'k'), ('t', 't'), ('m', 'm'), ('/', '/')];
        let mut keys = letters.map(|(own, us)| (down(own, us), up(own, us))).to_vec();
        keys.extend(['A', 'C'].map(|arrow| (format!("\x1b[{arrow}"), format!("\x1b[1;1:3{arrow}"))));
        keys.push((KITTY_ESC.into(), "\x1b[27;1:3u".into()));
        let (mut ana, mut is_down) = (Typist::new(fight()), [false; 11]);
        for (key, repeats) in steps {
            match keys.get(key) {
                None => {
                    ana.sends("\x1b[O");
                    is_down.fill(false);
                }
                Some((press, release)) => {
                    is_down[key] = !is_down[key] || repeats;
                    ana.sends(if is_down[key] { press } else { release });
                }
            }
            prop_assert!(is_down.contains(&true) || ana.movement() == MoveMode::Still);
        }
    }

    #[test]
    fn after_any_bytes_and_a_pause_a_key_is_read(
        noise in prop::collection::vec(prop_oneof![any::<u8>(), prop::sample::select(&b"\x1b\x1b[[O0129;:<Mu~"[..])], 0..200),
    ) {
        let mut decoder = InputDecoder::default();
        noise.chunks(7).for_each(|piece| drop(decoder.handle_bytes(piece)));
        decoder.handle_silence();
        prop_assert_eq!(decoder.handle_bytes(b"w"), decode("w"));
    }
}

#[test]
fn only_a_terminal_that_kept_the_exact_colour_has_true_colour() {
    for answer in ["1$r0;48:2::1:2:3m", "1$r48;2;1;2;3m", "1$r0;48:2:1:2:3m"] {
        assert_eq!(decode(&format!("\x1bP{answer}\x1b\\")), [InputEvent::HasTrueColour], "{answer}");
    }
    for answer in ["1$r0;48;5;16m", "0$r", "1$r0m"] {
        assert_eq!(decode(&format!("\x1bP{answer}\x1b\\")), [], "{answer}");
    }
}
