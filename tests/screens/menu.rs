//! What the menu's keys choose.

use emberline::game::Difficulty;
use emberline::protocol::{Name, RulesPreset};
use emberline::ui::{HostChoices, InputEvent, JoinRequest, Menu, MenuChoice, MenuData, Settings};

use crate::catalogue::*;
use crate::scenes::CODE;

fn choices(facts: &MenuData, events: impl IntoIterator<Item = InputEvent>) -> Vec<MenuChoice> {
    let mut menu = Menu::new(Settings::default(), theme(&Settings::default()));
    events.into_iter().filter_map(|event| menu.handle(&event, facts)).collect()
}

#[test]
fn enter_returns_to_a_seat_or_else_plays_solo() {
    assert_eq!(choices(&facts(), keys("\n")), [MenuChoice::Return(0)]);
    assert_eq!(
        choices(&MenuData::default(), keys("\n→S")),
        [Difficulty::Normal, Difficulty::Hard].map(MenuChoice::Solo)
    );
}

#[test]
fn a_seat_in_use_is_offered_but_not_taken_by_enter() {
    let mut facts = facts();
    facts.seats[0].in_use = true;
    assert_eq!(choices(&facts, keys("\nr")), [MenuChoice::Solo(Difficulty::Normal), MenuChoice::Return(0)]);
}

#[test]
fn hosting_never_asks_for_more_bots_than_there_are_seats() {
    let options = HostChoices {
        difficulty: Difficulty::Hard,
        rules: RulesPreset::Strict,
        seats: 2,
        bots: 1,
        password: Some("a b".into()),
    };
    assert_eq!(choices(&facts(), keys("h→↓→↓↓←↑←←↓↓a b\n")), [MenuChoice::Host(options)]);
}

#[test]
fn joining_takes_a_listed_game_or_an_invite_copied_from_two_lines() {
    let join =
        |address: &str| [MenuChoice::Join(JoinRequest { address: address.into(), password: None, recovery: None })];
    assert_eq!(choices(&facts(), keys("j\n")), join("192.168.1.20"));
    let pasted = InputEvent::Paste("\u{feff} emberline://cave:7717/main#abc\r\ndef \n".to_owned());
    assert_eq!(
        choices(&facts(), keys("j").chain([pasted]).chain(keys("\n"))),
        join("emberline://cave:7717/main#abcdef")
    );
}

#[test]
fn a_password_is_masked_and_a_bad_code_is_explained() {
    let text = Screen::Menu("jcave\tsecret\t1 amber fox lanturn moss\n").text(80, 24);
    assert!(
        text.contains("Word 3 of the recovery code") && text.contains("••••••") && !text.contains("secret"),
        "{text}"
    );
    let request = JoinRequest { address: "cave".into(), password: Some("secret".into()), recovery: CODE.parse().ok() };
    assert!(request.recovery.is_some());
    assert_eq!(choices(&facts(), keys(&format!("jcave\tsecret\t{CODE}\n"))), [MenuChoice::Join(request)]);
}

#[test]
fn settings_are_saved_on_the_way_out() {
    let changed = Settings { name: Some(Name::new("Zoë")), light: true, ..Settings::default() };
    assert_eq!(choices(&facts(), keys("oZoë↓↓↓→\u{1b}")), [MenuChoice::Settings(changed)]);
}
