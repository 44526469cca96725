use super::*;
use crate::game::Class::*;
use crate::game::world::state::AttackKind;

fn on_autopilot(mut world: World) -> World {
    world.set_control(seat(1), Control::Autopilot);
    world
}

/// The autopilot's hero is the leader, is hurt, and has items and picks waiting, from the start to the lift.
#[test]
fn the_autopilot_spends_and_decides_nothing() {
    let mut world = on_autopilot(bots(2, 4, Map::campaign()));
    world.set_leader(Some(seat(1)));
    world.set(StagedWorldChange::Give { who: seat(1), item: CaseInsensitiveEnum(Item::Firebomb) });
    world.set(StagedWorldChange::SetHealth { who: seat(1), health: 30 });
    world.wait(seconds(90));
    world.set(StagedWorldChange::JumpToCamp);
    world.wait(5);
    world.leave_camp();
    world.set(StagedWorldChange::JumpToLift);
    (2..=4).for_each(|number| world.set_control(seat(number), Control::Standing));
    world.wait(seconds(10));
    assert_eq!(world.view.progress.objective, Objective::StartExtraction);
    assert!(world.me(1).build.relics.is_empty() && world.me(1).build.owed >= 2);
    let is_forbidden =
        |kind: &GameEventKind| matches!(kind, GameEventKind::ItemUsed { .. } | GameEventKind::RailCleared);
    assert!(!world.take_events().iter().any(|event| event.who == Some(seat(1)) && is_forbidden(&event.deed)));
}

#[test]
fn the_autopilot_touches_no_lever_points_or_repair_within_its_reach() {
    let bend = [(3, 6), (3, 7), (4, 7), (5, 7), (6, 7), (6, 6)].map(|(x, y)| (x, y, '='));
    let worlds = [
        (begin(vec![hall("S=L==E", &[(1, 4, 'l')], "")], &[Warden]), Interaction::PullLever),
        (begin(vec![hall("SJ=====E", &bend, "")], &[Warden]), Interaction::SwitchTrack),
        (plain(&[Warden]), Interaction::Repair),
    ];
    for (mut world, offered) in worlds {
        world.set(StagedWorldChange::MoveCart { metres: (offered == Interaction::SwitchTrack).into() });
        world.set(StagedWorldChange::SetCartHealth { health: 500 });
        let (mut world, before) = (on_autopilot(world.clone()), world.view());
        world.wait(seconds(6));
        assert_eq!(interaction(&world.view, seat(1)), Some(offered));
        assert_eq!((&world.view.fixtures, world.view.cart.health), (&before.fixtures, 500));
    }
}

#[test]
fn the_autopilot_walks_back_to_the_cart_round_embers() {
    let embers: Vec<_> = (0..9).map(|y| (20, y, '^')).collect();
    let mut world = on_autopilot(begin(vec![hall("S====E", &embers, "")], &[Scout]));
    world.put(1, 30, 2);
    world.wait(seconds(1));
    assert_eq!(world.me(1).activity, Some(Activity::Following));
    world.wait_for(10, |world| world.me(1).pos.is_within(REACH, world.view.cart.pos));
    assert_eq!(world.me(1).last_hurt, None);
}

#[test]
fn the_autopilot_steps_off_marked_floor() {
    let mut world = on_autopilot(plain(&[Scout]));
    world.wait(seconds(1));
    world.telegraph(AttackArea::Disc { centre: world.me(1).pos, radius: 2 }, 24, AttackKind::Slam);
    world.wait(seconds(2));
    assert_eq!(world.me(1).last_hurt, None);
}

#[test]
fn the_autopilot_revives_only_near_the_cart_and_out_of_a_fight() {
    for (x, is_guarded, revives) in [(7, false, true), (7, true, false), (30, false, false)] {
        let mut world = on_autopilot(plain(&[Warden, Scout]));
        world.put(2, x, 5);
        world.set(StagedWorldChange::Down { who: seat(2) });
        if is_guarded {
            let enemy_index = world.add_enemy(EnemyKind::Brute, 9, 5);
            world.enemies[enemy_index].acts_at = GameTime(u32::MAX);
        }
        world.wait(seconds(8));
        assert_eq!(world.me(2).can_act(), revives);
    }
}

#[test]
fn a_bot_plays_through_the_controls_from_a_late_view() {
    let mut world = begin(vec![Map::built_in("training").unwrap()], &[Sapper]);
    let (mut bot, mut seen) = (Bot::default(), world.view());
    while world.phase().is_under_way() && world.now().0 < seconds(240) {
        let input = bot.decide(&seen, world.terrain(), seat(1));
        seen = world.view();
        world.step(&[(seat(1), input)]);
    }
    assert_eq!(world.phase(), Phase::Ended(Outcome::Won));
}

#[test]
fn a_bot_takes_the_key_from_a_teammate_left_standing() {
    let mut world = begin(vec![hall("S=======K===E", &[(2, 0, 'k')], "")], &[Warden, Scout]);
    world.set(StagedWorldChange::GiveKey { who: seat(1) });
    world.put(1, 0, 10);
    world.set_control(seat(1), Control::Standing);
    world.set_control(seat(2), Control::Bot);
    world.wait_for(20, |world| world.next_gate().is_none());
}

#[test]
fn bots_fetch_a_fallen_stray_once_but_do_not_abandon_the_cart_for_them() {
    let mut world = begin(vec![hall("S=E", &[], "")], &[Warden, Scout]);
    world.set_leader(Some(seat(1)));
    world.set_control(seat(2), Control::Bot);
    let mut is_revived_at = |x| {
        world.view.heroes[0].build.falls = 0;
        world.put(1, x, 5);
        world.wait(seconds(1));
        world.set(StagedWorldChange::Down { who: seat(1) });
        world.wait(seconds(8));
        let is_revived = world.me(1).can_act();
        world.stage(&StagedWorldChange::Revive { who: seat(1), by: None }).ok();
        is_revived
    };
    assert_eq!([19, 19, 6, 50].map(&mut is_revived_at), [true, false, true, false]);
}

#[test]
fn a_bot_leaves_an_item_for_a_player_who_is_near_it() {
    for (x, is_left) in [(8, true), (40, false)] {
        let mut world = begin(vec![hall("S=E", &[], "")], &[Warden, Scout]);
        world.drop_loot(Loot::Item(Item::Tonic), Pos::new(4, 3));
        world.set_leader(Some(seat(1)));
        world.put(1, x, 1);
        world.set_control(seat(2), Control::Bot);
        world.wait(seconds(10));
        assert_eq!(world.view.pickups.len() == 1, is_left);
    }
}

/// A bot that plays through a client decides from whatever view its host sends.
#[test]
fn a_bot_at_a_junction_copes_with_any_map_number() {
    let world = plain(&[Warden]);
    let mut view = world.view();
    (view.progress.map, view.progress.objective) = (u8::MAX, Objective::ChooseTrack);
    assert_eq!(interaction(&view, seat(1)), Some(Interaction::SwitchTrack));
    assert_ne!(Bot::default().decide(&view, world.terrain(), seat(1)).action, Some(Action::Interact));
}
