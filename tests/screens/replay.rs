//! The recap's lead, and watching the replay.

use std::time::Duration;

use emberline::client::*;
use emberline::game::*;
use emberline::protocol::*;
use emberline::ui::PlayScreenOutput;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use crate::catalogue::lines;
use crate::controls::{Player, ask, heading};
use crate::scenes::*;

fn sees_after(player: &mut Player, millis: u64) -> String {
    let mut buffer = Buffer::empty(Rect::new(0, 0, 80, 24));
    let area = buffer.area;
    player.play.draw(&mut buffer, area, &player.state, NOW + Duration::from_millis(millis));
    lines(&buffer).join("\n")
}

/// Ana's health in the frame on show, which is 100 less its second.
fn second_shown(screen: &str) -> u16 {
    let (_, rest) = screen.split_once("You then ").unwrap_or_else(|| panic!("{screen}"));
    100 - rest.split_whitespace().find_map(|word| word.parse::<u16>().ok()).unwrap()
}

#[test]
fn a_replay_is_fetched_on_request_and_the_autopilot_keeps_the_character() {
    let mut ana = Player::guest(with_recap(fight()));
    let fetch = PlayScreenOutput::Intent(Intent::FetchReplay);
    assert_eq!(ana.types("⌫"), [fetch, ask(PlayerRequest::Autopilot(true))]);
    let waiting = sees_after(&mut ana, 60_000);
    assert!(waiting.contains("Fetching") && waiting.contains("LIVE"), "{waiting}");
    assert_eq!(ana.types("\u{1b}"), [ask(PlayerRequest::Autopilot(false))]);
    assert_eq!(Player::guest(fight()).types("⌫"), []);
}

#[test]
fn a_replay_plays_a_frame_a_tick_and_then_gives_way_to_the_game() {
    let mut ana = Player::guest(with_replay(fight()));
    ana.types("⌫");
    assert_eq!([0, 49, 50, 1_000].map(|millis| second_shown(&sees_after(&mut ana, millis))), [0, 0, 1, 20]);
    assert!(sees_after(&mut ana, 3_000).contains("the end") && !sees_after(&mut ana, 4_000).contains("REPLAY"));
}

#[test]
fn it_can_be_paused_stepped_and_taken_from_moment_to_moment() {
    let mut ana = Player::guest(with_replay(fight()));
    ana.types("⌫ ");
    assert_eq!(second_shown(&sees_after(&mut ana, 9_000)), 0);
    // The moments are 2, 11 and 17 s in, and a jump lands a second early.
    for (typed, second) in [(">", 1), (">", 10), ("..", 12), (",", 11), (">", 16), ("<", 10), ("<<<", 0), (">>>>>", 47)]
    {
        assert_eq!((ana.types(typed), second_shown(&sees_after(&mut ana, 0))), (Vec::new(), second), "after {typed}");
    }
    ana.types("<<");
    let screen = sees_after(&mut ana, 0);
    assert!(screen.contains("A Brute") && screen.contains("37 s ago"), "{screen}");
}

#[test]
fn any_move_ends_it_at_once_and_it_can_be_watched_again_at_camp() {
    let mut ana = Player::guest(with_replay(fight()));
    ana.types("⌫");
    assert_eq!(ana.types("d"), [heading(Dir::E)]);
    assert!(!sees_after(&mut ana, 0).contains("REPLAY"));
    let mut ana = Player::guest(with_replay(in_phase(Phase::Camp)));
    assert_eq!(ana.types("⌫"), []);
    assert!(sees_after(&mut ana, 0).contains("at camp"));
    assert_eq!(ana.types("1"), [], "a key must not pick what the replay hides");
}

#[test]
fn it_says_which_part_is_missing() {
    let mut state = with_replay(fight());
    let recap = state.recap.as_mut().unwrap();
    let lost: Vec<_> = recap.replay.frames.drain(..=30).map(|frame| frame.scene.tick).collect();
    recap.replay.missing.push(MissingPlay { ticks: lost[0]..=lost[30], cause: ReplayLoss::HostRestarted });
    let mut ana = Player::guest(state);
    ana.types("⌫");
    assert!(sees_after(&mut ana, 0).contains("The replay lacks its first 30 s: the host restarted."));
}

#[test]
fn the_lead_is_kept_current() {
    let mut ana = Player::guest(with_recap(fight()));
    let seated = ana.state.seated.as_mut().unwrap();
    let cy = &mut seated.scene.view.heroes[2];
    (cy.life, cy.pos) = (Life::Down { dies_at: TIME + 360 }, Pos::new(seated.predicted.x - 6, seated.predicted.y));
    assert!(sees_after(&mut ana, 0).contains("Cy is down, 6 m west. 18 s left."));
    ana.state.seated.as_mut().unwrap().scene.view.progress.now = TIME + 100;
    assert!(sees_after(&mut ana, 5_000).contains("Cy is down, 6 m west. 13 s left."));
}

#[test]
fn a_screen_too_short_for_every_fact_keeps_the_gravest() {
    let mut state = with_recap(fight());
    let fact = |gravity, text: String| RecapFact { gravity, text, sources: Vec::new(), moments: Vec::new() };
    let deaths = (1..=12)
        .map(|n| fact(Gravity::CrewDeath, format!("Death {n} was long and slow, and took a row to tell in full.")));
    let facts = &mut state.recap.as_mut().unwrap().facts;
    facts.extend(deaths);
    facts.sort_by_key(|fact| fact.gravity);
    let screen = sees_after(&mut Player::guest(state), 0);
    assert!(screen.contains("knocked you down") && screen.contains("Death 1 "), "{screen}");
    assert!(!screen.contains("Death 12") && !screen.contains("segment") && !screen.contains("rolled"), "{screen}");
}
