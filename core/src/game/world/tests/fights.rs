use super::*;
use crate::game::AbilitySlot::{First, Second};
use crate::game::Class::*;
use crate::game::EnemyKind::*;
use crate::game::world::state::DamagePace;

/// The health that a blow takes, where 20 is what it takes from an unshielded hero in the light.
fn damage_taken(mut world: World) -> u32 {
    let plain = world.damage_percent();
    let unlimited = DamagePace { burst: 100, percent_a_second: 100 };
    (world.hurt_hero_at(unlimited, 0, 100, DamageSource::Hazard) * 20 + plain / 2) / plain
}

#[test]
fn the_dark_hurts_more_unless_a_flare_or_a_lamp_answers_it() {
    let mut world = plain(&[Scout]);
    world.view.progress.now = GameTime(seconds(80));
    assert_eq!(damage_taken(world.clone()), 20);
    world.put(1, 40, 5);
    assert_eq!(damage_taken(world.clone()), 30);
    let mut with_lamp = world.clone();
    with_lamp.give(1, Relic::Lamp);
    assert_eq!(damage_taken(with_lamp), 20);
    world.press(1, Action::Ability(Second));
    assert_eq!(damage_taken(world), 20);
}

#[test]
fn enemies_in_the_dark_are_not_in_the_view() {
    let mut world = plain(&[Warden]);
    world.add_enemy(Crawler, 50, 5);
    world.add_enemy(Spitter, 9, 5);
    world.wait(4);
    assert_eq!(world.view().enemies.iter().map(|enemy| enemy.kind).collect::<Vec<_>>(), [Spitter]);
}

#[test]
fn every_class_kills_by_itself_and_kills_are_told_under_the_right_control() {
    for class in [Warden, Scout, Sapper, Tender] {
        let mut world = plain(&[class]);
        world.add_enemy(Crawler, 6, 4);
        world.wait_for(4, |world| world.enemies.is_empty());
        world.set_control(seat(1), Control::Autopilot);
        assert!(
            world.event_kinds().contains(&GameEventKind::Slew { enemy: Crawler, count: 1, by: Control::Player }),
            "{class}"
        );
    }
}

#[test]
fn ammunition_is_spent_away_from_the_cart_and_refilled_beside_it() {
    let mut world = plain(&[Scout]);
    world.put(1, 30, 5);
    world.add_enemy(Crawler, 34, 5);
    world.wait(seconds(5));
    assert!(world.me(1).ammo < world.me(1).max_ammo);
    world.set(StagedWorldChange::Place { who: seat(1), at: StagedHeroPlace::Cart });
    world.wait_for(3, |world| world.me(1).ammo == world.me(1).max_ammo);
}

#[test]
fn a_chosen_target_outranks_the_nearest() {
    let mut world = plain(&[Scout, Warden, Warden, Warden]);
    let [near, far] =
        [(6, 4), (9, 4)].map(|(x, y)| world.add_enemy(Brute, x, y)).map(|enemy_index| world.enemies[enemy_index].id);
    world.wait(2);
    assert_eq!(world.me(1).target, Some(near));
    world.press(1, Action::NextTarget);
    world.wait(2);
    assert_eq!(world.me(1).target, Some(far));

    for (control, target) in [(Control::Autopilot, near), (Control::Player, far)] {
        world.set_control(world.me(1).seat, control);
        world.wait(2);
        assert_eq!(world.me(1).target, Some(target), "{control:?}");
    }
}

#[test]
fn abilities_do_what_they_say_and_then_cool_down() {
    let after = |class, slot| {
        let mut world = plain(&[class, Warden]);
        world.view.progress.now = GameTime(seconds(120));
        world.set(StagedWorldChange::SetHealth { who: seat(2), health: 10 });
        world.press(1, Action::Ability(slot));
        let ready_at = world.me(1).ability_ready_at[slot.index()];
        world.press(1, Action::Ability(slot));
        assert!(world.now() < ready_at && world.me(1).ability_ready_at[slot.index()] == ready_at);
        world
    };
    let has = |world: World, kind| world.view.fixtures.iter().any(|fixture| fixture.kind == kind);
    assert_eq!(damage_taken(after(Warden, First)), 5);
    assert!(after(Warden, Second).me(1).has_effect(Effect::Taunting));
    assert_eq!(after(Scout, First).me(1).pos, plain(&[Scout]).me(1).pos.shifted(5, 0));
    assert!(has(after(Scout, Second), FixtureKind::Flare { light: 6 }));
    assert!(matches!(after(Sapper, First).view.warnings[..], [Telegraph { harm: None, .. }]));
    assert!(has(after(Sapper, Second), FixtureKind::Turret));
    assert!(after(Tender, First).me(2).health > 10);
    assert_eq!(after(Tender, Second).me(2).step_ticks, 3);
}

#[test]
fn an_item_is_spent_only_when_it_does_something() {
    let mut world = plain(&[Tender]);
    for item in [Item::Firebomb, Item::Patch] {
        world.set(StagedWorldChange::Give { who: seat(1), item: CaseInsensitiveEnum(item) });
    }
    let use_all = |world: &mut World| (0..=3).for_each(|slot| world.press(1, Action::UseItem(slot)));
    use_all(&mut world);
    assert!(world.me(1).items.iter().all(Option::is_some));
    world.set(StagedWorldChange::SetHealth { who: seat(1), health: 10 });
    world.set(StagedWorldChange::SetCartHealth { health: 500 });
    world.add_enemy(Brute, 7, 5);
    use_all(&mut world);
    assert_eq!((world.me(1).items, world.me(1).health, world.view.cart.health), ([None; 3], 60, 600));
    assert!(world.view.enemies[0].statuses.has(EnemyStatus::Burning));
    assert!(world.ledger().is_balanced());
}

#[test]
fn embers_burn_and_water_puts_it_out() {
    let mut world = begin(vec![hall(LONG_RAIL, &[(20, 0, '^'), (30, 0, '~')], "")], &[Warden]);
    world.put(1, 20, 0);
    world.wait(seconds(1));
    assert!(matches!(world.me(1).last_hurt, Some((DamageSource::Fire, _))));
    world.put(1, 30, 0);
    world.wait(1);
    assert!(!world.me(1).has_effect(Effect::Burning));
}

#[test]
fn marked_attacks_hit_whoever_stays_and_miss_whoever_steps_aside() {
    for (kind, steps_aside) in [Spitter, Brute, Snatcher].into_iter().flat_map(|kind| [(kind, false), (kind, true)]) {
        let mut world = plain(&[Warden, Warden, Warden, Warden]);
        world.put(1, 30, 5);
        let enemy_index = world.add_enemy(kind, 35, 5);
        world.enemies[enemy_index].special_at = world.now();
        world.wait_for(2, |world| !world.view.warnings.is_empty());
        if steps_aside {
            world.put(1, 30, 8);
        }
        world.wait_for(2, |world| world.view.warnings.is_empty());
        assert_eq!(
            world.me(1).last_hurt.map(|(harm, _)| harm),
            (!steps_aside).then_some(DamageSource::Enemy { enemy: kind })
        );
    }
}

#[test]
fn a_snatcher_drags_until_a_teammate_hurts_or_taunts_it() {
    let mut world = plain(&[Scout, Tender, Warden]);
    world.put(2, 20, 5);
    world.set(StagedWorldChange::Pin { who: seat(2) });
    world.wait(seconds(3));
    assert!(matches!(world.me(2).life, Life::Pinned { .. }) && world.me(2).pos.x > 22);
    for rescuer in [1, 3] {
        let (mut world, pos) = (world.clone(), world.me(2).pos);
        world.put(rescuer, pos.x - 4, pos.y);
        world.press(3, Action::Ability(Second));
        world.wait_for(3, |world| world.me(2).can_act());
        let freed = GameEvent { deed: GameEventKind::Freed, who: Some(seat(2)), other: Some(seat(rescuer)) };
        assert!(world.take_events().contains(&freed));
    }
}

#[test]
fn a_lone_hero_wriggles_free() {
    let mut world = plain(&[Scout]);
    world.set(StagedWorldChange::Pin { who: seat(1) });
    world.wait_for(3, |world| world.me(1).can_act());
}

#[test]
fn the_pinned_do_not_wait_for_an_absent_teammate() {
    for (control, is_free) in [(Control::Player, false), (Control::Standing, true)] {
        let mut world = plain(&[Warden, Warden]);
        world.put(2, 55, 0);
        world.set_control(seat(2), control);
        world.set(StagedWorldChange::Pin { who: seat(1) });
        world.wait(seconds(7));
        assert!(!world.me(1).can_act());
        world.wait(seconds(2));
        assert_eq!(world.me(1).can_act(), is_free);
    }
}

#[test]
fn a_full_mine_still_has_room_for_an_elite_and_the_boss() {
    let mut world = plain(&[Warden]);
    for kind in [EnemyKind::Crawler, EnemyKind::Brute, EnemyKind::Boss] {
        assert!(world.spawn(kind, Pos::new(50, 0)).is_some());
        while world.spawn(kind, Pos::new(50, 0)).is_some() {}
    }
    assert!(world.is_sound());
}

#[test]
fn a_snuffer_walks_past_the_crew_to_eat_the_fire() {
    let mut world = plain(&[Warden, Warden, Warden, Warden]);
    (1..=4).for_each(|number| world.put(number, 12, 0));
    let mut undisturbed = world.clone();
    world.add_enemy(Snuffer, 12, 4);
    world.wait(seconds(10));
    undisturbed.wait(seconds(10));
    assert!(world.view.cart.coal_percent + 10 < undisturbed.view.cart.coal_percent);
    assert!(world.view.cart.light < undisturbed.view.cart.light);
}

#[test]
fn a_staged_killing_blow_lands_even_on_the_autopilot() {
    let mut world = plain(&[Warden, Scout]);
    world.set(StagedWorldChange::KillingBlow { who: seat(2) });
    world.set_control(seat(2), Control::Autopilot);
    world.wait(seconds(1));
    assert!(world.me(2).is_down() && world.me(1).can_act());
}
