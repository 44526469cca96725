//! The rules that keep a fight readable, and leave time to act in it.

use super::*;
use crate::game::Class::*;

#[test]
fn a_pack_that_chases_one_hero_keeps_a_tile_between_its_members() {
    let mut world = arena(&[Warden]);
    world.hold_fire();
    world.put(1, 30, 5);
    (0..10).for_each(|n| _ = world.add_enemy(EnemyKind::Crawler, 36 + n % 3, 3 + n / 3));
    world.wait(seconds(4));
    let places: Vec<_> = world.enemies.iter().map(|enemy| enemy.pos).collect();
    let touching = places.iter().filter(|&&one| places.iter().filter(|other| other.steps_to(one) <= 1).count() > 1);
    assert_eq!(touching.count(), 0, "{places:?}");
    assert!(world.me(1).health < world.me(1).max_health);
}

#[test]
fn a_wave_comes_from_several_sides_and_stays_small_enough_to_count() {
    let mut world = bots(1, 4, vec![live_hall(&[])]);
    world.view.progress.now = GameTime(seconds(120));
    world.set(StagedWorldChange::MoveCart { metres: 25 });
    (0..5).for_each(|_| world.set(StagedWorldChange::Wave));
    let common: Vec<_> = world.enemies.iter().filter(|enemy| enemy.kind.is_common()).map(|enemy| enemy.pos.x).collect();
    let cart = world.view.cart.pos.x;
    assert!(common.iter().any(|&x| x < cart) && common.iter().any(|&x| x > cart), "{common:?}");
    assert!(common.len() <= 14, "{common:?}");
}

#[test]
fn however_hard_the_blows_a_whole_hero_has_seconds_to_act() {
    for (difficulty, least) in [(Difficulty::Easy, 12), (Difficulty::Normal, 4), (Difficulty::Hard, 2)] {
        let mut world = started(WorldSetup::on_maps(vec![live_hall(&[])], 1, difficulty), &[Scout, Scout]);
        world.set(StagedWorldChange::Calm);
        let stood = (0..seconds(30)).take_while(|_| {
            world.hurt_hero_at(world.hero_damage_pace(), 0, 999, DamageSource::Hazard);
            world.step(&[]);
            world.me(1).can_act()
        });
        let stood = stood.count() as u32;
        assert!((seconds(least)..seconds(least + 2)).contains(&stood), "{stood} ticks on {difficulty}");
    }
}

#[test]
fn a_straight_walk_slides_round_a_corner_and_stops_at_a_wall() {
    let rock = [(20, 2, '#'), (20, 7, '#'), (20, 8, '#'), (20, 9, '#')];
    let world = begin(vec![hall(LONG_RAIL, &rock, "")], &[Scout]);
    let walked = |from| (0..4).fold(from, |at, _| walk(world.terrain(), &world.view, at, Dir::E));
    assert_eq!(walked(Pos::new(19, 2)).x, 22);
    assert_eq!(walked(Pos::new(19, 8)), Pos::new(19, 8));
}

#[test]
fn different_losses_get_different_advice() {
    fn fall(world: &mut World) {
        for hero in 0..2 {
            world.view.heroes[hero].health = 1;
            world.hurt_hero(hero, 20, DamageSource::Enemy { enemy: EnemyKind::Crawler });
        }
    }
    fn wreck(world: &mut World) {
        while world.phase().is_under_way() {
            world.hurt_cart(999, DamageSource::Rockfall);
            world.wait(seconds(1));
        }
    }
    let first_advice = |places: [i16; 2], end: fn(&mut World)| {
        let mut world = arena(&[Scout; 2]);
        (1..).zip(places).for_each(|(number, x)| world.put(number, x, 5));
        end(&mut world);
        world.wait(1);
        world.report().advice[0]
    };
    assert_eq!(first_advice([30, 31], fall), Advice::StayInTheLight);
    assert_eq!(first_advice([5, 6], fall), Advice::UseBandage);
    assert_eq!(first_advice([30, 31], wreck), Advice::GuardTheCart);
    assert_eq!(first_advice([6, 7], wreck), Advice::RepairTheCart);
}

#[test]
fn a_warden_who_follows_the_cart_steps_up_to_what_bites_its_far_side() {
    let mut world = arena(&[Warden]);
    world.set(StagedWorldChange::MoveCart { metres: 10 });
    let cart = world.view.cart.pos;
    world.put(1, cart.x - 1, cart.y - 2);
    world.add_dummy(EnemyKind::Crawler, cart.x + 1, cart.y + 1);
    world.update_view();
    let (terrain, view) = (world.terrain(), &world.view);
    let step = |&at: &Pos| Some(walk(terrain, view, at, follow_step(terrain, view, seat(1), at)?));
    let stands = std::iter::successors(Some(world.me(1).pos), step).take(9).last().unwrap();
    assert!(stands.is_within(world.me(1).attack().range, world.enemies[0].pos), "{stands:?}");
}

#[test]
fn bites_do_not_shield_a_hero_from_a_marked_attack() {
    let mut world = arena(&[Scout, Scout]);
    let harm = DamageSource::Enemy { enemy: EnemyKind::Crawler };
    assert!(world.hurt_hero(0, 999, harm) > 0 && world.hurt_hero(0, 999, harm) == 0);
    assert!(world.hurt_hero_at(world.hero_damage_pace(), 0, 999, harm) > u32::from(world.me(1).max_health) / 8);
}
