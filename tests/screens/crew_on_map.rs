//! Every teammate is seen, and so is what happens to them.

use emberline::client::{EventLine, LineTone, SeatView};
use emberline::game::{Control, Dir, EntityId, GameEventKind, Life, Pos, follow_step, walk};
use emberline::protocol::{EventKind, EventSeq, Name, NamedSeat};
use emberline::ui::PlayerRole;

use crate::catalogue::*;
use crate::mine::Watcher;
use crate::scenes::*;

fn map_of(change: impl FnOnce(&mut SeatView)) -> String {
    Watcher::without_colour(fight_with(change)).small_map(0)
}

/// Tells Ana that Cy did `deed` for Bo, at the present tick.
fn tell_of(ana: &mut Watcher, deed: GameEventKind) {
    let named = |number, name| Some(NamedSeat { seat: seat(number), name: Name::new(name) });
    let mut line: EventLine = told(0, LineTone::Good, "");
    (line.event.what, line.event.who, line.event.other) = (EventKind::Game(deed), named(2, "Bo"), named(3, "Cy"));
    (line.event.seq, line.event.tick) = (EventSeq(9), ana.state.seated.as_ref().unwrap().scene.tick);
    ana.state.feed.push_back(line);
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
        assert!(places.iter().all(|place| place.steps_to(cart) == 1), "{places:?}");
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
    for glyphs in (1..=8).map(|number| format!("@{number}")).chain(["MM".to_owned()]) {
        assert!(map.contains(&glyphs), "no {glyphs} in\n{map}");
        assert!(near.find(&glyphs, 0).is_some(), "no {glyphs} from near");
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
fn wounds_add_up_over_a_teammate_and_the_cart() {
    let mut ana = Watcher::without_colour(fight());
    ana.small_map(0);
    for millis in [50, 100] {
        ana.next_tick(|seated| {
            seated.scene.view.heroes[2].health -= 7;
            seated.scene.view.cart.health -= 10;
        });
        ana.small_map(millis);
    }
    let map = ana.small_map(150);
    assert!(map.contains("-14") && map.contains("-20 cart"), "{map}");
    assert!(!ana.small_map(1000).contains("-14"));
}

#[test]
fn healing_names_the_tender() {
    let mut ana = Watcher::without_colour(fight());
    ana.small_map(0);
    ana.next_tick(|seated| {
        seated.scene.view.heroes[0].health += 12;
        seated.scene.view.heroes[2].ability_ready_at[0] = TIME + 320;
    });
    assert!(ana.small_map(50).contains("+12 from Cy"));
}

#[test]
fn a_rescue_names_the_rescuer_once() {
    for (deed, words) in [(GameEventKind::Revived, "Cy revived Bo"), (GameEventKind::Freed, "Cy freed Bo")] {
        let mut ana = Watcher::without_colour(fight());
        ana.small_map(0);
        ana.next_tick(|_| {});
        tell_of(&mut ana, deed);
        assert!(ana.small_map(50).contains(words));
        assert!(!ana.small_map(3000).contains(words));
    }
}

#[test]
fn what_happened_during_an_outage_is_not_shown_as_new() {
    let mut ana = Watcher::without_colour(fight());
    ana.small_map(0);
    ana.next_tick(|seated| seated.scene.tick.0 += 20);
    tell_of(&mut ana, GameEventKind::Revived);
    ana.next_tick(|seated| {
        seated.scene.view.heroes[0].health -= 30;
        seated.scene.view.cart.health -= 30;
    });
    let map = ana.small_map(1100);
    assert!(!map.contains("-30") && !map.contains("revived"), "{map}");
}

#[test]
fn the_map_and_the_crew_panel_both_flag_an_autopilot_in_danger() {
    type Change = fn(&mut SeatView);
    let dangers: [(Change, &str); 4] = [
        (|seated| seated.scene.view.heroes[1].health = 20, "auto: low health"),
        (|seated| seated.scene.view.heroes[1].pos = Pos::new(26, 7), "auto: targeted"),
        (|seated| seated.scene.view.enemies[2].pos = seated.scene.view.heroes[1].pos.toward(Dir::E), "auto: attacked"),
        (|seated| seated.scene.view.heroes[1].life = Life::Pinned { by: EntityId(1) }, "pinned"),
    ];
    for (change, words) in dangers {
        let text = Screen::Play(PlayerRole::Guest, fight_with(change), "").text(80, 24);
        assert_eq!(text.matches(words).count(), 2, "{text}");
    }
    let safe = map_of(|_| {});
    assert!(safe.contains("auto") && !safe.contains("auto:"), "{safe}");
    assert!(!map_of(|seated| seated.scene.view.heroes[2].health = 20).contains("low health"));
}

#[test]
fn labels_in_a_crowd_never_cover_or_touch_each_other() {
    let state = crate::run_scenes::changed(crowded(fight()), |seated| {
        for (hero, x) in seated.scene.view.heroes.iter_mut().skip(1).zip(20..) {
            (hero.control, hero.health, hero.pos) = (Control::Autopilot, 5, Pos::new(x, 10));
        }
    });
    let map = Watcher::without_colour(state).small_map(0);
    let whole = map.matches("auto: low health").count();
    assert!(whole >= 4 && !map.contains("healthauto"), "{map}");
    assert_eq!(["auto", "low", "health"].map(|word| map.matches(word).count()), [whole; 3], "{map}");
}
