//! Every teammate is seen.

use emberline::client::SeatView;
use emberline::game::{Control, Dir, EntityId, Life, Pos, REACH, follow_step, walk};
use emberline::ui::PlayerRole;
use ratatui::layout::Rect;

use crate::catalogue::*;
use crate::mine::Watcher;
use crate::scenes::*;

fn map_of(change: impl FnOnce(&mut SeatView)) -> String {
    Watcher::without_colour(fight_with(change)).small_map(0)
}

#[test]
fn followers_each_take_their_own_place_by_the_cart() {
    // In the open, and then where rock takes one of the eight places.
    for (cart, followers) in [(Pos::new(24, 9), 8), (Pos::new(18, 10), 7)] {
        let SeatView { terrain, scene, .. } = crowded(fight()).seated.unwrap();
        let mut view = scene.view;
        view.cart.pos = cart;
        view.heroes.truncate(followers);
        view.heroes.iter_mut().for_each(|hero| (hero.control, hero.pos) = (Control::Player, Pos::new(22, 8)));
        let arrive = |hero: &emberline::game::Hero| {
            let step = |&at: &Pos| Some(walk(&terrain, &view, at, follow_step(&terrain, &view, hero.seat, at)?));
            std::iter::successors(Some(hero.pos), step).take(30).last().unwrap()
        };
        let places: std::collections::BTreeSet<_> = view.heroes.iter().map(arrive).collect();
        assert_eq!(places.len(), followers);
        assert!(places.iter().all(|place| place.is_within(REACH, cart) && *place != cart), "{places:?}");
    }
}

#[test]
fn a_whole_crew_and_an_enemy_on_the_carts_tile_are_all_seen() {
    let mut state = crowded(fight());
    let seated = state.seated.as_mut().unwrap();
    let view = &mut seated.scene.view;
    view.heroes.iter_mut().for_each(|hero| hero.pos = view.cart.pos);
    (view.enemies[0].pos, seated.predicted) = (view.cart.pos, view.cart.pos);
    let map = Watcher::without_colour(state.clone()).small_map(0);
    let mut near = Watcher::new(state);
    let (x, y) = near.find("@1", 0).unwrap();
    let frame = near.frame_of(Rect::new(0, 0, 160, 48), 0);
    let pile: String = Rect::new(x - 12, y - 5, 26, 13).positions().map(|cell| frame[cell].symbol()).collect();
    assert!(map.contains("MM"), "{map}");
    for number in 1..=8 {
        assert!(map.contains(&format!("@{number}")), "no @{number} in\n{map}");
        assert!(pile.contains(&number.to_string()), "no {number} from near: {pile}");
    }
}

#[test]
fn the_cart_shows_on_both_sides_of_a_player_who_stands_on_it() {
    assert!(map_of(|seated| seated.predicted = seated.scene.view.cart.pos).contains("▙@1▟"));
}

#[test]
fn a_teammate_off_screen_is_marked_at_the_edge() {
    let map = map_of(|seated| seated.scene.view.heroes[2].pos = Pos::new(50, 11));
    assert!(map.lines().any(|line| line.ends_with("@3→")), "{map}");
}

#[test]
fn the_crew_line_flags_an_autopilot_in_danger() {
    type Change = fn(&mut SeatView);
    let dangers: [(Change, &str); 4] = [
        (|seated| seated.scene.view.heroes[1].health = 20, "auto: low health"),
        (|seated| seated.scene.view.heroes[1].pos = Pos::new(26, 7), "auto: targeted"),
        (|seated| seated.scene.view.enemies[2].pos = seated.scene.view.heroes[1].pos.toward(Dir::E), "auto: attacked"),
        (|seated| seated.scene.view.heroes[1].life = Life::Pinned { by: EntityId(1) }, "auto: pinned"),
    ];
    for (change, words) in dangers {
        let text = Screen::Play(PlayerRole::Guest, fight_with(change), "").text(100, 24);
        assert!(text.lines().nth(2).unwrap().contains(words), "{text}");
    }
    let safe = map_of(|_| {});
    assert!(safe.contains("auto") && !safe.contains("auto:"), "{safe}");
    assert!(!map_of(|seated| seated.scene.view.heroes[2].health = 20).contains("low health"));
}
