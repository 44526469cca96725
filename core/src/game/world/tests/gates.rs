use super::*;
use crate::game::Class::*;

fn key_gate(crew: &[Class]) -> World {
    begin(vec![hall("S=======K===E", &[(2, 0, 'k'), (10, 0, '#'), (10, 10, '#')], "")], crew)
}

fn lever_gate(crew: &[Class]) -> World {
    begin(vec![hall("S=======L===E", &[(0, 0, 'l'), (0, 10, 'l')], "")], crew)
}

fn is_open(world: &World) -> bool {
    world.next_gate().is_none()
}

#[test]
fn a_gate_stops_feet_until_its_key_is_brought() {
    let mut world = key_gate(&[Warden]);
    assert_eq!(world.view.progress.objective, Objective::FindKey);
    assert_eq!(walk(world.terrain(), &world.view, Pos::new(9, 3), Dir::E), Pos::new(9, 3));
    world.put(1, 2, 1);
    world.wait(1);
    assert_eq!(world.view.progress.objective, Objective::BringKey { carrier: seat(1) });
    world.put(1, 8, 5);
    world.wait(1);
    assert!(is_open(&world) && !world.me(1).has_key);
    assert_eq!(walk(world.terrain(), &world.view, Pos::new(9, 3), Dir::E), Pos::new(10, 3));
    assert_eq!(world.ledger().keys, LootCounts { issued: 1, spent: 1, left_behind: 0, in_play: 0 });
}

#[test]
fn the_key_can_be_taken_from_someone_absent() {
    let mut world = key_gate(&[Warden, Scout]);
    world.set(StagedWorldChange::GiveKey { who: seat(2) });
    world.press(1, Action::Interact);
    assert!(world.me(2).has_key);
    world.set_control(seat(2), Control::Standing);
    world.press(1, Action::Interact);
    assert!(world.me(1).has_key && !world.me(2).has_key);
}

#[test]
fn a_bot_takes_the_key_from_an_idle_player_once_the_cart_has_stalled() {
    let mut world = key_gate(&[Warden, Scout]);
    world.set(StagedWorldChange::JumpToGate { kind: None });
    world.set(StagedWorldChange::GiveKey { who: seat(1) });
    world.put(1, 0, 10);
    world.set_control(seat(2), Control::Bot);
    world.wait(seconds(40));
    assert!(world.me(1).has_key);
    world.wait_for(15, is_open);
}

#[test]
fn a_bot_takes_the_lever_that_the_player_is_not_at() {
    for y in [0, 10] {
        let mut world = lever_gate(&[Warden, Scout]);
        world.put(1, 1, y);
        world.press(1, Action::Interact);
        world.set_control(seat(2), Control::Bot);
        world.wait_for(5, is_open);
    }
}

#[test]
fn the_key_stays_on_the_map_however_its_carrier_goes() {
    let exits: [fn(&mut World); 4] = [
        |world| assert!(world.withdraw(seat(2))),
        |world| world.retire(seat(2)),
        |world| world.remove_hero(seat(2)),
        |world| world.set(StagedWorldChange::Kill { who: seat(2) }),
    ];
    for exit in exits {
        let mut world = key_gate(&[Warden, Scout]);
        world.set(StagedWorldChange::GiveKey { who: seat(2) });
        exit(&mut world);
        assert!(world.view().pickups.iter().any(|pickup| pickup.loot == Loot::Key));
        assert!(world.ledger().is_balanced());
    }
}

fn pull_both_in_turn(world: &mut World) {
    for y in [0, 10] {
        world.put(1, 1, y);
        world.wait(seconds(4));
        world.press(1, Action::Interact);
    }
}

#[test]
fn a_crew_holds_levers_at_once_and_a_lone_player_pulls_them_in_turn() {
    let mut crew = lever_gate(&[Warden, Scout]);
    pull_both_in_turn(&mut crew);
    assert_eq!(crew.view.progress.objective, Objective::PullLevers { pulled: 1, of: 2 });
    crew.put(2, 1, 0);
    crew.press(2, Action::Interact);
    assert!(is_open(&crew));

    let mut alone = lever_gate(&[Warden]);
    pull_both_in_turn(&mut alone);
    assert!(is_open(&alone));
}

#[test]
fn levers_wait_for_no_absent_or_idle_teammate() {
    let mut absent = lever_gate(&[Warden, Scout]);
    absent.set_control(seat(2), Control::Autopilot);
    pull_both_in_turn(&mut absent);
    assert!(is_open(&absent));

    let mut idle = lever_gate(&[Warden, Scout]);
    idle.wait(seconds(60));
    pull_both_in_turn(&mut idle);
    assert!(is_open(&idle));
}
