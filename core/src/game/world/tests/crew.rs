use super::*;
use crate::game::Class::*;

#[test]
fn newcomers_get_the_class_that_the_crew_lacks() {
    let mut world = plain(&[Scout, Warden, Tender]);
    world.add_hero(seat(4), None);
    assert_eq!(world.me(4).class, Sapper);
    world.set_class(seat(4), Scout);
    assert_eq!(world.me(4).class, Sapper, "a class is fixed once the run starts");
}

#[test]
fn bunched_steps_are_taken_but_give_no_lasting_speed() {
    let mut world = plain(&[Warden]);
    world.put(1, 0, 0);
    world.wait(seconds(5));
    let mut run = |ticks| {
        (0..ticks).for_each(|_| world.step(&[(seat(1), Input { step: Some(Dir::E), action: None })]));
        (world.me(1).pos.x, world.can_step(seat(1)))
    };
    assert_eq!(run(3), (3, false));
    assert_eq!(run(seconds(8)).0, 3 + 8 * 5);
}

#[test]
fn only_a_player_obeys_a_keyboard() {
    let mut world = plain(&[Warden]);
    world.set_control(seat(1), Control::Standing);
    let before = world.me(1).clone();
    world.step(&[(seat(1), Input { step: Some(Dir::N), action: Some(Action::Ability(AbilitySlot::First)) })]);
    assert_eq!(*world.me(1), before);
}

#[test]
fn leaving_and_coming_back_restores_nothing() {
    let mut world = plain(&[Warden, Scout]);
    world.set_leader(Some(seat(1)));
    world.put(1, 30, 2);
    world.press(2, Action::Ability(AbilitySlot::Second));
    world.set(StagedWorldChange::SetHealth { who: seat(2), health: 7 });
    let before = world.me(2).clone();
    world.set_control(seat(2), Control::Autopilot);
    assert!(world.withdraw(seat(2)));
    world.wait(seconds(3));
    world.reenter(seat(2));
    world.set_control(seat(2), Control::Player);
    let after = world.me(2).clone();
    assert_eq!(after.pos.steps_to(world.me(1).pos), 1);
    assert_eq!(after, Hero { pos: after.pos, ..before });
}

#[test]
fn the_downed_and_the_pinned_cannot_withdraw() {
    let mut world = plain(&[Warden, Scout, Tender]);
    world.set(StagedWorldChange::Down { who: seat(1) });
    world.set(StagedWorldChange::Pin { who: seat(2) });
    assert!(!world.withdraw(seat(1)) && !world.withdraw(seat(2)));
}

#[test]
fn a_retired_heros_gear_goes_on_the_cart_for_anyone() {
    let mut world = plain(&[Warden, Scout]);
    world.retire(seat(2));
    assert_eq!(world.view.cart.stash, [Item::Bandage]);
    world.press(1, Action::Interact);
    assert_eq!(world.me(1).items, [Some(Item::Bandage), Some(Item::Bandage), None]);
    assert!(world.ledger().is_balanced());
}

#[test]
fn the_ledger_notices_a_copied_item_and_a_lost_one() {
    for slots in [[Some(Item::Bandage); 3], [None; 3]] {
        let mut world = plain(&[Warden]);
        world.view.heroes[0].items = slots;
        assert!(!world.ledger().is_balanced());
    }
}

#[test]
fn a_teammate_revives_with_one_tap_unless_they_walk_off() {
    for (walks_off, life_returns) in [(false, true), (true, false)] {
        let mut world = plain(&[Warden, Scout]);
        world.set(StagedWorldChange::Down { who: seat(2) });
        world.press(1, Action::Interact);
        if walks_off {
            world.put(1, 20, 0);
        }
        world.wait(seconds(3));
        assert_eq!(world.me(2).can_act(), life_returns);
    }
}

#[test]
fn the_downed_die_after_thirty_seconds_and_return_with_less_at_a_checkpoint() {
    let mut world = begin(vec![hall("S=========C====E", &[], "")], &[Warden, Scout]);
    world.put(2, 40, 0);
    world.set(StagedWorldChange::Down { who: seat(2) });
    world.wait(seconds(30) - 1);
    assert!(world.me(2).is_down());
    world.wait(1);
    assert_eq!(world.me(2).life, Life::Dead);
    world.set(StagedWorldChange::MoveCart { metres: 10 });
    let hero = world.me(2);
    assert_eq!((hero.life, hero.health, hero.items), (Life::Standing, hero.max_health / 2, [None; 3]));
    assert!(world.ledger().is_balanced());
}

#[test]
fn a_lone_player_gets_up_once_a_map() {
    let mut world = plain(&[Scout]);
    world.set(StagedWorldChange::Down { who: seat(1) });
    world.press(1, Action::Interact);
    world.wait(seconds(2));
    assert!(world.me(1).can_act());
    world.set(StagedWorldChange::Down { who: seat(1) });
    world.wait(1);
    assert_eq!(world.phase(), Phase::Ended(Outcome::CrewFell));
}

#[test]
fn staging_reads_from_toml_and_refuses_misspellings() {
    #[derive(Debug, serde::Deserialize)]
    struct Step {
        stage: StagedWorldChange<String>,
    }
    let read = |text: &str| toml::from_str::<Step>(&format!("stage = {text}")).map(|step| step.stage);
    let spawn = read("{ spawn = { enemy = 'Brute', near = 'Bo' } }").unwrap().seated(|_| Ok::<_, ()>(seat(2)));
    assert_eq!(
        spawn,
        Ok(StagedWorldChange::Spawn { enemy: CaseInsensitiveEnum(EnemyKind::Brute), near: seat(2), count: None })
    );
    assert_eq!(read("'calm'").unwrap(), StagedWorldChange::Calm);
    assert!(read("{ spawn = { enemy = 'brut', near = 'Bo' } }").is_err());
    assert!(read("{ spawn = { enemy = 'brute', near = 'Bo', cont = 2 } }").is_err());
    assert_eq!(plain(&[Warden]).stage(&StagedWorldChange::Down { who: seat(5) }), Err(StagingError::NoHero(seat(5))));
}
