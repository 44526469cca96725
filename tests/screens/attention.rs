//! What asks for the player's attention: the top line, the interact key, the bell, and a loss.

use emberline::client::{ClientState, SeatView};
use emberline::game::*;
use emberline::protocol::Presence;
use emberline::ui::{PlayerRole, Settings};

use crate::controls::{Player, act};
use crate::map_scenes::*;
use crate::run_scenes::*;
use crate::scenes::*;

fn top_line(state: ClientState) -> String {
    Player::guest(state).sees().remove(0)
}

#[test]
fn the_top_line_says_the_most_urgent_thing() {
    let beside_cart = |kind| Enemy::new(EntityId(1), kind, Pos::new(25, 9), 100);
    let mut state = quiet_mine(|seated| seated.scene.view.cart.health = 200);
    assert!(top_line(state.clone()).contains("Stay by the cart"));
    type Change<'a> = &'a dyn Fn(&mut SeatView);
    let worse: [(Change, &str); 5] = [
        (&|seated| seated.scene.view.enemies = vec![beside_cart(EnemyKind::Brute)], "Brute!"),
        (&|seated| seated.scene.view.heroes[0].health = 10, "You have only 10 health"),
        (&|seated| seated.scene.view.heroes[2].life = Life::Down { dies_at: TIME + 200 }, "Cy is down"),
        (&|seated| seated.scene.view.cart.health = 130, "The cart is breaking! A Brute is on it."),
        (&|seated| seated.scene.view.heroes[0].life = Life::Down { dies_at: TIME + 200 }, "You are down"),
    ];
    for (change, words) in worse {
        state = changed(state, change);
        assert!(top_line(state.clone()).contains(words), "{}", top_line(state));
    }
    let mut broken = quiet_mine(|_| {});
    broken.feed.push_back(happened(1, GameEventKind::SegmentBroke { left: 2 }));
    assert!(top_line(broken).contains("The cart lost a segment!"));
}

#[test]
fn the_interact_key_bandages_and_opens_a_pick_when_that_is_what_matters() {
    let hurt = quiet_mine(|seated| seated.scene.view.heroes[0].health = 10);
    assert_eq!(Player::guest(hurt.clone()).types("e"), Player::guest(hurt).types("1"));
    let whole = changed(with_offer(deep_fight()), |seated| seated.scene.view.cart.health = 200);
    let picked = Player::guest(whole.clone()).types("e2");
    assert!(picked.len() == 1 && picked == Player::guest(whole).types("i2"), "{picked:?}");

    let dented = changed(with_offer(deep_fight()), |seated| seated.scene.view.cart.health = 195);
    assert_eq!(Player::guest(dented).types("ee"), [], "a second press closes the pick, and repairs nothing");

    // With something else to do it does that, and the screen names the pick's own key.
    let mut ana = Player::guest(with_offer(deep_fight()));
    assert!(ana.sees()[23].contains("I  pick a relic"));
    assert_eq!(ana.types("e"), [act(Action::Interact)]);
}

#[test]
fn the_bell_rings_once_for_a_join_a_start_a_return_and_a_fall() {
    let three = fight_with(|seated| seated.scene.roster.members[3].presence = Presence::Connected);
    let down = fight_with(|seated| seated.scene.view.heroes[0].life = Life::Down { dies_at: TIME + 200 });
    let cases = [
        (fight(), three.clone(), true),
        (in_phase(Phase::Lobby), fight(), true),
        (fight(), with_recap(fight()), true),
        (fight(), down.clone(), true),
        (three, fight(), false),
        (down, fight(), false),
    ];
    for (place, (before, after, rings)) in cases.into_iter().enumerate() {
        for bell in [true, false] {
            let mut ana = Player::new(PlayerRole::Guest, Settings { bell, ..Settings::default() }, fight());
            let heard =
                [(&before, 0), (&after, 5), (&after, 10)].map(|(it, at)| ana.play.rings_bell(it, NOW + secs(at)));
            assert_eq!(heard, [false, rings && bell, false], "case {place}");
        }
    }
}

#[test]
fn a_loss_offers_its_last_15_seconds() {
    let after = |outcome| {
        let mut ana = Player::guest(fight());
        for second in 0..40 {
            ana.state = fight_with(|seated| {
                seated.scene.tick.0 += second * TICKS_PER_SECOND;
                seated.scene.view.progress.now = TIME + second * TICKS_PER_SECOND;
                seated.scene.view.heroes[0].health = 100 - second as u16;
            });
            ana.sees();
        }
        ana.state = ended(ana.state, outcome);
        let result = ana.sees().join("\n");
        ana.types("⌫");
        (result, ana.sees().join("\n"))
    };
    let (result, replay) = after(Outcome::CrewFell);
    assert!(result.contains("Backspace") && result.contains("last 15 s"), "{result}");
    assert!(replay.contains("REPLAY") && replay.contains(" 76"), "{replay}");
    let (result, replay) = after(Outcome::Won);
    assert!(!result.contains("Backspace") && !replay.contains("REPLAY"), "{result}");
}

#[test]
fn the_interact_key_acts_where_the_player_sees_themselves() {
    let state = quiet_mine(|seated| {
        let view = view_of(seated);
        (view.heroes[0].health, view.heroes[0].pos) = (10, Pos::new(10, 7));
        (view.heroes[2].life, view.heroes[2].pos) = (Life::Down { dies_at: TIME + 200 }, Pos::new(14, 7));
        seated.predicted = Pos::new(13, 7);
    });
    assert_eq!(Player::guest(state).types("e"), [act(Action::Interact)]);
}
