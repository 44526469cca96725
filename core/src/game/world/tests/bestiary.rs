use super::*;
use Class::*;
use EnemyKind::*;

/// A Warden in the light who does not fight back, and one enemy.
fn facing(kind: EnemyKind, x: i16) -> World {
    let mut world = arena(&[Warden]);
    world.hold_fire();
    world.add_enemy(kind, x, 5);
    world
}

fn lost_to(world: &World, enemy: EnemyKind) -> u32 {
    let taken = world.damage_taken(seat(1)).iter().filter(|(harm, _)| *harm == DamageSource::Enemy { enemy });
    taken.map(|&(_, amount)| amount).sum()
}

#[test]
fn every_enemy_has_an_answer_and_unless_common_a_cue() {
    assert!(EnemyKind::iter().filter(|kind| !kind.is_boss()).count() >= 14);
    for kind in EnemyKind::iter() {
        assert!(!kind.answer().is_empty() && kind.row().cue.is_empty() == kind.is_common(), "{kind}");
    }
}

#[test]
fn an_enemy_is_read_back_as_it_was_sent() {
    let mut world = facing(Shieldback, 8);
    world.afflict(0, EnemyStatus::Marked, None);
    world.update_view();
    let enemy = &world.view.enemies[0];
    assert_eq!(&rmp_serde::from_slice::<Enemy>(&rmp_serde::to_vec_named(enemy).unwrap()).unwrap(), enemy);
}

#[test]
fn each_striker_hurts_a_hero_who_stands_still_and_misses_one_who_dodges() {
    for kind in [Bloater, Leaper, Lancer, Weaver, Broodmother] {
        let mut world = facing(kind, 10);
        world
            .wait_for(10, |world| world.view.warnings.first().is_some_and(|mark| world.now().until(mark.strikes) <= 4));
        let (mut dodging, before) = (world.clone(), lost_to(&world, kind));
        dodging.press(1, Action::Dodge);
        [&mut world, &mut dodging].into_iter().for_each(|world| world.wait(5));
        assert!(lost_to(&world, kind) > before && lost_to(&dodging, kind) == before, "{kind}");
    }
}

#[test]
fn a_shield_stops_shots_from_the_front_only() {
    let mut world = arena(&[Scout]);
    let index = world.add_dummy(Shieldback, 8, 5);
    let mut lost = |blow| {
        world.enemies[index].health = 1000;
        world.hurt_enemy(index, blow);
        1000 - world.enemies[index].health
    };
    let shot = |x| Blow::weapon(seat(1), 10, Pos::new(x, 5));
    assert_eq!([lost(shot(5)), lost(shot(11)), lost(shot(5).blast())], [0, 10, 10]);
}

#[test]
fn a_hide_halves_the_automatic_attack_until_it_is_marked() {
    let mut world = arena(&[Scout]);
    let (index, shot) = (world.add_dummy(Brute, 8, 5), Blow::weapon(seat(1), 100, Pos::new(6, 5)));
    world.hurt_enemy(index, shot);
    assert_eq!(world.enemies[index].health, 950);
    world.afflict(index, EnemyStatus::Marked, None);
    world.hurt_enemy(index, shot);
    assert_eq!(world.enemies[index].health, 817);
}

#[test]
fn a_slinger_passes_a_hero_over_and_hits_the_cart_from_afar() {
    let mut world = facing(Slinger, 12);
    world.wait_for(10, |world| world.view.cart.damage() > 0);
    assert!(!world.enemies[0].pos.is_within(2, world.view.cart.pos));
    assert_eq!(lost_to(&world, Slinger), 0);
}

#[test]
fn a_burrower_cannot_be_hit_until_it_comes_up_under_the_cart() {
    let mut world = facing(Burrower, 12);
    world.hurt_enemy(0, Blow::by(None, 9999));
    world.wait_for(10, |world| world.view.cart.damage() > 0);
    assert_eq!(world.enemies[0].pos, world.view.cart.pos);
    world.hurt_enemy(0, Blow::by(None, 9999));
    assert!(!world.enemies[0].is_alive());
}

#[test]
fn a_mender_heals_others_and_a_howler_calls_them() {
    let mut world = facing(Mender, 10);
    let index = world.add_dummy(Crawler, 11, 5);
    world.enemies[index].health = 1;
    world.wait_for(5, |world| world.enemies[index].health > 1);
    facing(Howler, 10).wait_for(5, |world| world.enemies.len() > 1);
}

#[test]
fn a_pilferer_runs_off_with_coal_and_drops_more() {
    let mut world = facing(Pilferer, 8);
    world.wait_for(5, |world| world.enemies[0].stolen > 0);
    assert!(world.view.cart.coal_percent <= 80);
    world.wait_for(5, |world| world.enemies[0].pos.steps_to(world.view.cart.pos) >= 4);
    world.hurt_enemy(0, Blow::by(None, 9999));
    assert_eq!(world.view.pickups.iter().filter(|pickup| pickup.loot == Loot::Coal).count(), 2);
}

#[test]
fn a_shade_is_safe_in_the_dark_and_burns_in_the_light() {
    let mut world = arena(&[Warden]);
    world.hold_fire();
    let index = world.add_dummy(Shade, 11, 5);
    world.hurt_enemy(index, Blow::by(None, 500));
    world.wait(seconds(1));
    assert_eq!(world.enemies[index].health, 1000);
    world.force_throttle(Throttle::Stoked);
    world.wait_for(12, |world| world.enemies.is_empty());
}

#[test]
fn a_broodmother_bursts_into_crawlers() {
    let mut world = facing(Broodmother, 12);
    world.hurt_enemy(0, Blow::by(None, 99_999));
    world.wait(1);
    assert!(world.enemies.len() >= 2 && world.enemies.iter().all(|enemy| enemy.kind == Crawler));
}

fn against_guardian(kind: EnemyKind) -> World {
    let mut world = facing(kind, 8);
    world.view.mine.guardian = Some((world.enemies[0].id, kind));
    world.view.heroes[0].build.dodges_until = GameTime(u32::MAX);
    world
}

#[test]
fn stoking_as_the_borer_charges_scalds_it_and_spares_the_cart() {
    let mut world = against_guardian(RailBorer);
    world.wait_for(20, |world| throttle_prompt(&world.view) == Some(Throttle::Stoked));
    world.view.cart.repair(u16::MAX);
    let mut ignored = world.clone();
    world.press(1, Action::SetThrottle(Throttle::Stoked));
    [&mut world, &mut ignored].into_iter().for_each(|world| world.wait_for(5, |world| !is_borer_charging(&world.view)));
    assert!(world.enemies[0].health < ignored.enemies[0].health && world.view.cart.health > ignored.view.cart.health);
    assert_eq!(world.view.mine.throttle, Throttle::Steady);
}

#[test]
fn the_queen_heals_unless_the_fire_is_banked() {
    let wound_after = |throttle| {
        let mut world = against_guardian(MothQueen);
        world.force_throttle(throttle);
        world.enemies[0].health -= 100;
        world.wait(seconds(10));
        world.enemies[0].max_health - world.enemies[0].health
    };
    assert!(wound_after(Throttle::Steady) < 100 && wound_after(Throttle::Banked) == 100);
    assert_eq!(throttle_prompt(&against_guardian(MothQueen).view), Some(Throttle::Banked));
}

#[test]
fn the_king_shrugs_off_blows_in_the_dark() {
    let lost_at = |x| {
        let mut world = arena(&[Warden]);
        let index = world.add_dummy(Boss, x, 5);
        world.hurt_enemy(index, Blow::by(None, 100));
        1000 - world.enemies[index].health
    };
    assert_eq!([lost_at(8), lost_at(20)], [100, 25]);
}

#[test]
fn each_trait_does_what_it_says() {
    let with = |elite_trait| {
        let mut world = facing(Snuffer, 30);
        (world.enemies[0].elite_trait, world.enemies[0].health) = (elite_trait, 10);
        world.wait(seconds(3));
        world
    };
    assert!(with(Some(EliteTrait::Swift)).enemies[0].pos.x < with(None).enemies[0].pos.x);
    assert!(with(Some(EliteTrait::Mending)).enemies[0].health > 10);
    assert!(with(Some(EliteTrait::Molten)).view.fixtures.iter().any(|fixture| fixture.kind == FixtureKind::Fire));
    let mut volatile = with(Some(EliteTrait::Volatile));
    volatile.hurt_enemy(0, Blow::by(None, 99));
    assert_eq!(volatile.view.warnings.len(), 1);
}

#[test]
fn a_guardian_tires_and_other_enemies_do_not() {
    let mut world = arena(&[Class::Warden]);
    world.send_guardian(EnemyKind::Boss);
    world.enemies[0].kind = EnemyKind::Brute;
    let other = world.add_dummy(EnemyKind::Brute, 30, 5);
    let mut losses_after = |time| {
        world.view.progress.now = world.guardian_came + seconds(time);
        [0, other].map(|index| {
            world.enemies[index].health = 1000;
            world.hurt_enemy(index, Blow::by(None, 100));
            1000 - world.enemies[index].health
        })
    };
    assert_eq!([losses_after(45), losses_after(70)], [[100, 100], [200, 100]]);
}

#[test]
fn a_taunt_pulls_in_those_that_hang_back() {
    let mut world = arena(&[Class::Warden]);
    let dummies = [EnemyKind::Spitter, EnemyKind::Crawler].map(|kind| world.add_dummy(kind, 13, 5));
    world.press(1, Action::Ability(AbilitySlot::Second));
    assert_eq!(dummies.map(|index| world.enemies[index].pos.x), [7, 13]);
}
