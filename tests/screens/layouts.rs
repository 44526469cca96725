//! What is on each screen, at every size and in every colour mode.

use emberline::client::{LineTone, LinkState};
use emberline::game::{Map, Outcome, Phase, Pos};
use emberline::protocol::{HaltReason, Millis, Name};
use emberline::ui::{ColourMode, PlayerRole, Settings};
use ratatui::style::Color;

use crate::catalogue::*;
use crate::scenes::*;

fn guest(state: emberline::client::ClientState, typed: &'static str) -> Screen {
    Screen::Play(PlayerRole::Guest, state, typed)
}

#[test]
fn layouts_hold_in_the_usual_terminal() {
    for (name, screen) in screens() {
        let (width, height) = match screen {
            Screen::CrewSide(_) => (27, 21),
            _ => (80, 24),
        };
        insta::assert_snapshot!(name, screen.text(width, height));
    }
}

#[test]
fn layouts_hold_on_a_phone() {
    let each = screens().into_iter().filter(|(_, screen)| !matches!(screen, Screen::CrewSide(_)));
    let texts: Vec<_> = each.map(|(name, screen)| format!("[{name}]\n{}", screen.text(50, 20))).collect();
    insta::assert_snapshot!("phone", texts.join("\n"));
}

#[test]
fn layouts_hold_in_a_large_terminal() {
    let differ = ["title", "lobby", "game", "recap", "camp", "won", "pick"];
    for (name, screen) in screens().into_iter().filter(|(name, _)| differ.contains(name)) {
        insta::assert_snapshot!(format!("large_{name}"), screen.text(160, 48));
    }
}

#[test]
fn every_screen_survives_every_size_and_asks_for_room_when_it_needs_it() {
    let widths = [0, 1, 2, 3, 7, 26, 49, 50, 51, 79, 80, 81, 100, 120, 145, 301];
    let heights = [0, 1, 2, 5, 18, 19, 23, 24, 35, 41, 90];
    for (name, screen) in screens() {
        for (width, height) in widths.into_iter().flat_map(|width| heights.map(|height| (width, height))) {
            let text = lines(&screen.draw(&Settings::default(), width, height)).concat();
            let is_short = match screen {
                Screen::CrewSide(_) => false,
                _ => width < 50 || height < 19,
            };
            if width >= 49 && height >= 2 {
                assert_eq!(text.contains("more room"), is_short, "{name} at {width}×{height}");
            }
        }
    }
}

#[test]
fn each_colour_mode_keeps_to_its_own_colours() {
    let allows = |mode, colour| match colour {
        Color::Reset => true,
        Color::Rgb(..) => mode == ColourMode::TrueColor,
        Color::Indexed(_) => mode == ColourMode::Indexed,
        _ => mode == ColourMode::Basic,
    };
    for colour in [ColourMode::TrueColor, ColourMode::Indexed, ColourMode::Basic, ColourMode::None] {
        for (name, screen) in screens() {
            let buffer = screen.draw(&Settings { colour, ..Settings::default() }, 80, 24);
            let stray = buffer.content.iter().find(|cell| !allows(colour, cell.fg) || !allows(colour, cell.bg));
            assert_eq!(stray, None, "{name} in {colour}");
        }
    }
}

#[test]
fn ascii_mode_has_a_stand_in_for_every_symbol() {
    for colour in [ColourMode::TrueColor, ColourMode::None] {
        for (name, screen) in screens() {
            let text =
                |ascii| lines(&screen.draw(&Settings { colour, ascii, ..Settings::default() }, 130, 48)).concat();
            let (plain, full) = (text(true), text(false));
            assert!(plain.is_ascii(), "{name}");
            if !name.ends_with("crowded") {
                assert_eq!(plain.matches('?').count(), full.matches('?').count(), "{name} in {colour}");
            }
        }
    }
}

#[test]
fn borders_hold_over_and_around_wide_names() {
    for typed in ["v", "?", "m", "c", "\u{1b}"] {
        for (phase, width) in [Phase::Hauling, Phase::Lobby].into_iter().flat_map(|phase| [(phase, 80), (phase, 83)]) {
            let state = fight_with(|seated| seated.scene.view.progress.phase = phase);
            let buffer = guest(crowded(state), typed).draw(&without_colour(), width, 24);
            let shown = lines(&buffer);
            // Counted in the text as a terminal would show it, where a wide character hides the next cell.
            let count = |symbol: &str| shown.iter().map(|line| line.matches(symbol).count()).sum::<usize>();
            for symbol in ["│", "╭", "╮", "╰", "╯"] {
                let drawn = buffer.content.iter().filter(|cell| cell.symbol() == symbol).count();
                assert_eq!(count(symbol), drawn, "{symbol} after {typed:?}:\n{}", shown.join("\n"));
            }
        }
    }
}

#[test]
fn text_from_a_host_cannot_steer_the_terminal() {
    let mut state = fight_with(|seated| {
        std::sync::Arc::make_mut(&mut seated.terrain).name = "\u{1b}]0;pwned\u{7}".to_owned();
        seated.invite.as_mut().unwrap().text = "\u{9b}2J\u{202e}".to_owned();
    });
    state.feed.push_back(told(0, LineTone::Hint, "\u{1b}[31mred\r\n"));
    for typed in ["", "m", "?←"] {
        let text = lines(&guest(state.clone(), typed).draw(&Settings::default(), 160, 48)).concat();
        assert!(text.contains("pwned") && text.chars().all(emberline::game::is_printable));
    }
}

#[test]
fn extreme_numbers_from_a_host_do_not_stop_the_screen() {
    for (edge, size) in [(i16::MIN, u16::MAX), (i16::MAX, 0)] {
        let state = fight_with(|seated| {
            let (far, view) = (Pos::new(edge, edge), &mut seated.scene.view);
            (view.progress.waypoint, view.progress.map, view.progress.ore_banked) = (Some(far), u8::MAX, u32::MAX);
            (view.cart.metres, view.cart.route_metres, view.cart.segment_health) = (u16::MAX, size, size);
            (view.cart.pos, view.cart.light, view.cart.segments, view.cart.coal_percent) = (far, 255, 255, 255);
            (view.heroes[0].health, view.heroes[0].max_health, view.heroes[1].pos) = (u16::MAX, size, far);
            (view.enemies[0].pos, view.shots[0].to) = (far, far);
            seated.predicted = Pos::new(edge, !edge);
        });
        for (typed, width) in [("", 80), ("", 160), ("m", 80)] {
            assert!(guest(state.clone(), typed).text(width, 48).contains("Coal"));
        }
    }
}

#[test]
fn the_recovery_code_shows_only_on_request() {
    for (name, screen) in screens().into_iter().filter(|(name, _)| *name != "help_seat") {
        assert!(!screen.text(160, 48).contains(CODE), "{name}");
    }
    for state in [in_phase(Phase::Lobby), cut_off(9, LinkState::Reserved), cut_off(190, LinkState::Overdue)] {
        assert!(guest(state.clone(), "o").text(80, 24).contains(CODE));
        assert!(!guest(state, "oo").text(80, 24).contains(CODE));
    }
    assert!(!guest(fight(), "?←o\u{1b}?←").text(80, 24).contains(CODE));
}

#[test]
fn a_link_bar_shortens_with_the_silence_and_then_counts_down() {
    let line_of_cy = |change: fn(&mut emberline::client::SeatView)| {
        let text = Screen::CrewSide(fight_with(change)).text(27, 12);
        text.lines().find(|line| line.contains("@3 Cy")).unwrap().to_owned()
    };
    assert!(line_of_cy(|_| {}).ends_with("▂▃▅▇ 148 ms"));
    assert!(line_of_cy(|seated| seated.scene.links.seats[1].quiet = Millis(500)).ends_with("▂▃▅· 148 ms"));
    assert!(line_of_cy(|seated| seated.scene.roster.members[2].presence = away(1)).ends_with("▂▃··  quiet"));
    assert!(line_of_cy(|seated| seated.scene.roster.members[2].presence = away(3)).ends_with("▂×××  177 s"));
}

#[test]
fn a_pause_names_everyone_it_waits_for() {
    let state = fight_with(|seated| {
        let roster = &mut seated.scene.roster;
        roster.halt = Some(HaltReason::Paused);
        (roster.members[2].name, roster.members[2].presence) = (Name::new("Cyrus"), away(5));
    });
    let text = guest(state, "").text(80, 24);
    assert!(text.contains("Waiting for Bo: 155 s left") && text.contains("Waiting for Cyrus: 175 s left"), "{text}");
}

#[test]
fn the_recap_and_its_full_list_both_end_with_the_present() {
    for typed in ["", "b"] {
        let since_hurt = with_recap(fight_with(|seated| seated.scene.view.heroes[0].health = 41));
        let text = guest(since_hurt, typed).text(80, 24);
        assert!(text.contains("Now: you have 41 of 100") && !text.contains("you have 88"), "{text}");
    }
}

#[test]
fn finishing_the_training_points_to_a_full_run() {
    let points_on = |map, outcome| {
        let mut state = in_phase(Phase::Ended(outcome));
        state.seated.as_mut().unwrap().terrain = Map::built_in(map).unwrap().terrain().clone();
        Screen::Play(PlayerRole::Solo, state, "").text(80, 24).contains("choose Play solo in the menu.")
    };
    assert!(points_on("training", Outcome::Won));
    assert!(!points_on("training", Outcome::GaveUp) && !points_on("furnace", Outcome::Won));
}

#[test]
fn a_narrow_lobby_lists_a_crew_of_four() {
    let text = guest(in_phase(Phase::Lobby), "").text(50, 20);
    assert!(["@1 Ana", "@2 Bo", "@3 Cy", "@4 Flint"].iter().all(|name| text.contains(name)), "{text}");
}
