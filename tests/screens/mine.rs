//! How the mine is painted from one frame to the next.

use std::time::Duration;

use emberline::client::{ClientState, LineTone, SeatView};
use emberline::game::{Dir, Life, Pos};
use emberline::ui::{PlayScreen, PlayerRole, Settings};
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use crate::catalogue::*;
use crate::scenes::*;

/// Columns of a 160×48 screen that hold the map.
const MAP_WIDTH: u16 = 120;

pub struct Watcher {
    play: PlayScreen,
    pub state: ClientState,
}

impl Watcher {
    pub fn new(state: ClientState) -> Self {
        Self::with(Settings::default(), state)
    }

    pub fn next_tick(&mut self, change: impl FnOnce(&mut SeatView)) {
        let seated = self.state.seated.as_mut().unwrap();
        seated.scene.tick.0 += 1;
        change(seated);
    }

    pub fn without_colour(state: ClientState) -> Self {
        Self::with(without_colour(), state)
    }

    pub fn with(settings: Settings, state: ClientState) -> Self {
        Self { play: PlayScreen::new(settings.clone(), theme(&settings), PlayerRole::Guest), state }
    }

    /// The part of an 80×24 screen that holds the map.
    pub fn small_map(&mut self, millis: u64) -> String {
        let lines = lines(&self.frame_of(Rect::new(0, 0, 80, 24), millis));
        let top = 3;
        lines[top..18].iter().flat_map(|line| line.chars().chain(['\n'])).collect()
    }

    fn frame(&mut self, millis: u64) -> Buffer {
        self.frame_of(Rect::new(0, 0, 160, 48), millis)
    }

    pub fn frame_of(&mut self, area: Rect, millis: u64) -> Buffer {
        self.state.seated.as_mut().unwrap().sent = NOW + Duration::from_millis(millis);
        let mut buffer = Buffer::empty(area);
        self.play.draw(&mut buffer, area, &self.state, NOW + Duration::from_millis(millis));
        buffer
    }

    /// The first cell of `text` on the map.
    pub fn find(&mut self, text: &str, millis: u64) -> Option<(u16, u16)> {
        let frame = self.frame(millis);
        let shows = |&(x, y): &(u16, u16)| (x..).zip(text.chars()).all(|(x, c)| frame[(x, y)].symbol().starts_with(c));
        (2..45).flat_map(|y| (0..MAP_WIDTH).map(move |x| (x, y))).find(shows)
    }
}

#[test]
fn a_step_shows_at_once_and_then_glides_to_its_tile() {
    let mut ana = Watcher::new(fight());
    let (x, y) = ana.find("@1", 0).unwrap();
    ana.next_tick(|seated| seated.predicted = seated.predicted.toward(Dir::E));
    let path = [0, 50, 100, 150, 400].map(|millis| ana.find("@1", millis).unwrap());
    assert_eq!(path, [1, 2, 3, 4, 4].map(|cells| (x + cells, y)));
}

#[test]
fn the_cause_of_a_wound_stays_until_it_has_healed() {
    let later_with = |health| {
        let state = fight_with(|seated| {
            seated.scene.view.progress.now = TIME + 200;
            seated.scene.view.heroes[0].health = health;
        });
        Screen::Play(PlayerRole::Guest, state, "").text(80, 24)
    };
    assert!(later_with(88).contains("Last hurt by a Brute"));
    assert!(!later_with(100).contains("by a Brute"));
}

#[test]
fn a_still_scene_costs_the_terminal_few_cells() {
    let mut ana = Watcher::new(fight());
    let (before, after) = (ana.frame(0), ana.frame(150));
    let changed = before.diff(&after).len();
    assert!((1..150).contains(&changed), "{changed} cells changed");
}

#[test]
fn a_label_hides_no_enemy_and_no_enemy_hides_a_label() {
    let text = Screen::Play(PlayerRole::Guest, fight(), "").text(80, 24);
    assert!(text.contains("goal ↗ 21 m") && text.lines().any(|line| line.contains("╱MM")), "{text}");
}

#[test]
fn the_prompt_names_the_way_out_of_trouble() {
    let text = |change: fn(&mut SeatView)| Screen::Play(PlayerRole::Guest, fight_with(change), "").text(80, 24);
    assert!(text(|seated| seated.predicted = Pos::new(23, 7)).contains("Move!"));
    assert!(text(|seated| seated.scene.view.heroes[0].health = 20).contains("E  Use your bandage"));
    assert!(text(|seated| seated.scene.view.heroes[0].coal = 99).contains("Take the coal to the cart"));
}

#[test]
fn the_map_and_the_crew_panel_give_a_downed_teammate_the_same_time() {
    let state = fight_with(|seated| seated.scene.view.heroes[3].life = Life::Down { dies_at: TIME + 190 });
    let text = Screen::Play(PlayerRole::Guest, state, "").text(120, 36);
    assert!(text.matches("10 s").count() == 3 && text.contains("10 s to live"), "{text}");
}

#[test]
fn the_feed_folds_a_repeated_line() {
    let mut state = fight();
    state.feed.extend([2, 1, 0].map(|ago| told(ago, LineTone::Good, "Cy cleared the rail.")));
    assert!(Screen::Play(PlayerRole::Guest, state, "").text(120, 36).contains("+ Cy cleared the rail. ×3"));
}
