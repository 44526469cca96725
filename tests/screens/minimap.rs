//! The minimap and the whole map show what has been discovered, and no more.

use emberline::client::{ClientState, SeatView};
use emberline::game::Pos;
use emberline::ui::PlayerRole;

use crate::catalogue::*;
use crate::scenes::*;

/// The crew alone with the cart, on the first straight of the rail, which starts at (4, 9).
fn rolled(metres: u16) -> ClientState {
    fight_with(|seated: &mut SeatView| {
        let (view, pos) = (&mut seated.scene.view, Pos::new(4 + metres as i16, 9));
        (view.cart.pos, view.cart.metres, view.cart.light, view.progress.waypoint) = (pos, metres, 3, None);
        view.heroes.iter_mut().for_each(|hero| hero.pos = pos);
        seated.predicted = pos;
    })
}

/// The tiles of rail that the whole map shows west and east of the player.
fn rail_shown(state: ClientState) -> (usize, usize) {
    let text = Screen::Play(PlayerRole::Guest, state, "m").text(80, 24);
    let inside = text.lines().filter_map(|line| line.split('│').nth(1)).filter(|line| !line.contains("close"));
    let rows: Vec<Vec<char>> = inside.map(|line| line.chars().collect()).collect();
    let player = rows.iter().find_map(|row| row.iter().position(|&c| c == '@')).expect(&text);
    let rails = rows.iter().flat_map(|row| (0..row.len()).filter(|&column| row[column] == '═'));
    let (west, east): (Vec<_>, Vec<_>) = rails.partition(|&column| column < player);
    (west.len(), east.len())
}

#[test]
fn the_rail_ahead_is_known_only_as_far_as_the_light() {
    assert_eq!(rail_shown(rolled(0)), (0, 3));
}

#[test]
fn a_client_that_starts_in_mid_run_sees_the_way_that_the_cart_has_come() {
    let (behind, ahead) = rail_shown(rolled(20));
    assert!(behind == 20 && ahead <= 6, "{behind} behind and {ahead} ahead");
}

#[test]
fn the_minimap_stays_in_the_side_panel_with_any_crew() {
    for players in 1..=8 {
        let mut state = crowded(fight());
        state.seated.as_mut().unwrap().scene.roster.members.truncate(players);
        let text = Screen::Play(PlayerRole::Guest, state, "").text(120, 36);
        assert!(text.contains("The Test Drift") && text.contains("@■"), "{players} players:\n{text}");
    }
}
