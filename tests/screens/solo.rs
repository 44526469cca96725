//! A solo run says nothing of connections, and waits for its player.

use emberline::client::{ClientState, tell};
use emberline::game::{Class, Outcome};
use emberline::protocol::{CrewEventKind, Event, EventKind, Millis, PlayerRequest, Presence, VoteTopic};
use emberline::ui::{Menu, MenuChoice, PlayerRole, Settings};

use crate::catalogue::*;
use crate::controls::{Player, ask, heading};
use crate::run_scenes::*;
use crate::scenes::*;

/// Ana and three bots. She has joined, left and come back.
fn alone(state: ClientState) -> ClientState {
    let mut state = changed(state, |seated| {
        seated.scene.roster.members[1..].iter_mut().for_each(|member| member.presence = Presence::Bot);
    });
    let base = told(1, emberline::client::LineTone::Link, "").event;
    let arrivals = [CrewEventKind::Joined, CrewEventKind::Returned { away: Millis(9000) }];
    let lines = arrivals.map(|news| tell(&Event { what: EventKind::Crew(news), ..base.clone() }, Some(seat(1))));
    (state.story, state.feed) = (lines.to_vec(), lines.into());
    state
}

#[test]
fn no_screen_speaks_of_the_network() {
    let network = [" ms", "▂▃▅▇", "joined", "back after", "chat", "V pause", "Your seat"];
    let screens = [(deep_fight(), ""), (deep_fight(), "?"), (camp(), ""), (ended(deep_fight(), Outcome::Won), "←")];
    let read = |role| -> String {
        let text = |&(ref state, typed): &(ClientState, &'static str)| {
            Screen::Play(role, alone(state.clone()), typed).text(120, 40)
        };
        screens.iter().map(text).collect()
    };
    let (solo, guest) = (read(PlayerRole::Solo), read(PlayerRole::Guest));
    for words in network {
        assert!(guest.contains(words) && !solo.contains(words), "{words} in\n{solo}");
    }
}

#[test]
fn giving_up_is_a_question_that_pauses_the_game() {
    let mut ana = Player::new(PlayerRole::Solo, without_colour(), alone(deep_fight()));
    assert_eq!(ana.types("v"), [ask(PlayerRequest::Pause(true))]);
    assert!(ana.sees().concat().contains("Enter give up  Esc play on"));
    let give_up = PlayerRequest::Vote { motion: VoteTopic::GiveUp, yes: true };
    assert_eq!(ana.types("\n"), [give_up, PlayerRequest::Pause(false)].map(ask));
}

#[test]
fn enter_opens_no_chat() {
    let mut ana = Player::new(PlayerRole::Solo, without_colour(), alone(deep_fight()));
    assert_eq!(ana.types("\nd"), [heading(emberline::game::Dir::E)]);
}

#[test]
fn the_setup_chooses_a_class_and_remembers_it() {
    let (mut menu, facts) = (Menu::new(without_colour(), theme(&without_colour())), facts());
    let chosen: Vec<_> = keys("u↑→").filter_map(|key| menu.handle(&key, &facts)).collect();
    assert_eq!(chosen, [MenuChoice::Settings(Settings { class: Some(Class::Scout), ..without_colour() })]);
    assert!(Screen::Menu("u↑→").text(80, 24).contains("‹ Scout ›"));
}
