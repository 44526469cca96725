//! What keys and the mouse ask for in a Descent.

use crossterm::event::{KeyModifiers, MouseEvent, MouseEventKind};
use emberline::client::{ClientState, LinkState, SeatView};
use emberline::game::{AbilitySlot, Action, Dir, Fitting, Outcome, Pos, Purchase, Throttle};
use emberline::protocol::PlayerRequest;
use emberline::ui::InputEvent;
use strum::IntoEnumIterator;

use crate::catalogue::keys;
use crate::controls::{Player, act, ask, heading};
use crate::run_scenes::*;
use crate::scenes::*;

/// Moves the mouse over the enemy that is Ana's target.
fn point_at_target(ana: &mut Player) {
    let shown = ana.sees();
    let found = (0..).zip(&shown).find_map(|(row, line)| Some((line[..line.find("[><]")?].chars().count(), row)));
    let (column, row) = found.map(|(bracket, row)| (bracket as u16 + 1, row)).unwrap();
    let moved = MouseEvent { kind: MouseEventKind::Moved, column, row, modifiers: KeyModifiers::NONE };
    assert_eq!(ana.send(InputEvent::Mouse(moved)), []);
}

#[test]
fn a_pick_takes_two_keys_and_never_stops_the_walk() {
    let mut ana = Player::guest(with_offer(deep_fight()));
    let expected = [heading(Dir::E), heading(Dir::N), act(Action::Dodge), act(Action::PickRelic(1))];
    assert_eq!(ana.types("diwx2"), expected);
    assert_eq!(ana.types("2"), [act(Action::UseItem(1))], "the digits are the items' again");
    assert_eq!(ana.types("ii1i\u{1b}1"), [Action::UseItem(0); 2].map(act), "the pick key and Esc both put it off");
    assert_eq!(Player::guest(deep_fight()).types("i1"), [act(Action::UseItem(0))]);
}

#[test]
fn a_pick_begun_before_an_outage_is_forgotten() {
    let mut ana = Player::guest(with_offer(deep_fight()));
    ana.types("i");
    ana.state.link = cut_off(1, LinkState::Interrupted).link;
    ana.sees();
    ana.state.link = LinkState::Live;
    assert_eq!(ana.types("1"), [act(Action::UseItem(0))]);
}

#[test]
fn a_digit_with_no_item_explains_how_to_pick() {
    let mut ana = Player::guest(with_offer(deep_fight()));
    ana.types("3");
    assert!(ana.sees()[23].contains("press I and then its number"));
}

#[test]
fn quick_presses_move_the_throttle_before_the_view_answers() {
    let mut ana = Player::guest(deep_fight());
    let set = |throttle| act(Action::SetThrottle(throttle));
    assert_eq!(ana.types("--="), [Throttle::Steady, Throttle::Banked, Throttle::Steady].map(set));
    let later = ana.play.handle(keys("-").next().unwrap(), &ana.state, NOW + secs(2));
    assert_eq!(later, [set(Throttle::Steady)], "the view still says stoked");
}

#[test]
fn the_throttle_says_why_it_is_out_of_reach() {
    let mut ana = Player::guest(changed(deep_fight(), |seated| seated.predicted = Pos::new(5, 7)));
    assert_eq!(ana.types("+"), []);
    assert!(ana.sees()[23].contains("near the cart"));
}

#[test]
fn abilities_go_to_the_mouse_only_while_it_is_in_use() {
    let mut ana = Player::guest(deep_fight());
    assert_eq!(ana.types("q"), [act(Action::Ability(AbilitySlot::First))]);
    point_at_target(&mut ana);
    assert_eq!(ana.types("r"), [act(Action::AimAbility(AbilitySlot::Second, Pos::new(28, 11)))]);
    let later = ana.play.handle(keys("q").next().unwrap(), &ana.state, NOW + secs(10));
    assert_eq!(later, [act(Action::Ability(AbilitySlot::First))]);
}

#[test]
fn enter_alone_gets_through_camp_and_spends_nothing() {
    let mut ana = Player::guest(camp());
    assert_eq!(ana.types("\n"), [act(Action::PickRelic(0))]);
    ana.state = changed(ana.state, |seated| build(seated).offer = None);
    assert_eq!(ana.types("\n"), [act(Action::VoteGallery(0))]);
    ana.state = changed(ana.state, |seated| mine(seated).camp.as_mut().unwrap().votes.push((seat(1), 0)));
    assert_eq!(ana.types("\n\n"), [ask(PlayerRequest::Ready(true))]);
}

#[test]
fn the_camps_cursor_stays_on_its_line_after_a_vote_or_a_purchase() {
    type Answer = fn(&mut SeatView);
    let cases: [(&str, Answer, &str); 4] = [
        ("↓↓↓↓", |seated| mine(seated).camp.as_mut().unwrap().votes.push((seat(1), 1)), "▶ Runaway"),
        ("↑↑↑↑↑↑", |seated| _ = mine(seated).camp.as_mut().unwrap().stock.remove(0), "▶ Plough       ✓ fitted"),
        ("↑↑↑", |seated| seated.scene.view.cart.segments = 3, "▶ Repair       ✓ mended"),
        ("↑↑", |seated| mine(seated).purse -= 10, "▶ Reroll"),
    ];
    for (typed, answer, line) in cases {
        let mut ana = Player::guest(camp());
        ana.types(typed);
        let place = ana.sees().iter().position(|line| line.contains('▶')).unwrap();
        assert_eq!(ana.types("\n").len(), 1);
        ana.state = changed(ana.state, answer);
        assert!(ana.sees()[place].contains(line), "{}", ana.sees().join("\n"));
    }
}

#[test]
fn chat_is_one_key_on_every_screen() {
    for state in [in_phase(emberline::game::Phase::Lobby), deep_fight(), camp(), ended(deep_fight(), Outcome::Won)] {
        for (typed, is_chat) in [("t", true), ("\n", false)] {
            let mut ana = Player::guest(state.clone());
            ana.types(typed);
            assert_eq!(ana.play.is_typing(), is_chat, "{typed:?}");
        }
    }
}

#[test]
fn the_camps_cursor_reaches_every_choice() {
    let after = |typed: &str| Player::guest(camp()).types(typed);
    let buy = |purchase| [act(Action::Buy(purchase))];
    assert_eq!(after("43"), [act(Action::PickRelic(2))]);
    assert_eq!(after("↓↓↓↓\n"), [act(Action::VoteGallery(1))]);
    assert_eq!(after("↑↑\n"), buy(Purchase::Reroll));
    assert_eq!(after("www\n"), buy(Purchase::Repair));
    assert_eq!(after("↑↑↑↑\n"), buy(Purchase::Fitting(Fitting::Hopper)));
}

#[test]
fn the_shop_refuses_what_is_too_dear_and_never_swaps_the_goods() {
    let mut ana = Player::guest(camp());
    assert_eq!(ana.types("↑↑↑↑↑\n"), []);
    assert!(ana.sees()[23].contains(&format!("costs {} ore, and the crew has 65", Fitting::BoilerGun.row().price)));
    ana.types("↑");
    ana.state = changed(ana.state, |seated| _ = mine(seated).camp.as_mut().unwrap().stock.remove(0));
    assert_eq!(ana.types("\n"), [], "a teammate bought the Plough");
}

#[test]
fn a_long_build_is_listed_a_page_at_a_time() {
    let mut ana = Player::guest(with_many_relics(deep_fight(), 24));
    ana.types("u");
    let mut read = ana.sees().concat();
    ana.types("u");
    read += &ana.sees().concat();
    assert!(emberline::game::Relic::iter().take(24).all(|relic| read.contains(&relic.line(1))), "{read}");
    ana.types("u");
    assert!(!ana.sees().concat().contains("Your build"));
}

#[test]
fn the_result_turns_to_each_players_build_after_the_link_has_closed() {
    let link = LinkState::Closed(emberline::client::CloseReason::RunEnded);
    let mut ana = Player::guest(ClientState { link, ..ended(deep_fight(), Outcome::Won) });
    assert_eq!(ana.types("→→→"), []);
    assert!(ana.sees().concat().contains(&emberline::game::Relic::RimePick.line(1)));
}
