use Class::*;

use super::*;

#[test]
fn stoking_buys_speed_and_light_with_coal() {
    let [banked, steady, stoked] = [Throttle::Banked, Throttle::Steady, Throttle::Stoked].map(|throttle| {
        let mut world = arena(&[Warden]);
        world.press(1, Action::SetThrottle(throttle));
        for _ in 0..seconds(15) {
            world.view.heroes[0].pos = world.view.cart.pos;
            world.step(&[]);
        }
        let cart = &world.view.cart;
        [cart.metres, cart.light.into(), (100 - cart.coal_percent).into()]
    });
    assert!((0..3).all(|of| banked[of] < steady[of] && steady[of] < stoked[of]), "{banked:?} {steady:?} {stoked:?}");
}

#[test]
fn noise_brings_the_next_wave_sooner() {
    let calm_for = |throttle| {
        let mut world = begin(vec![live_hall(&[])], &[Warden]);
        world.director.until = world.now() + seconds(30);
        world.force_throttle(throttle);
        world.wait(seconds(5));
        world.now().until(world.director.until)
    };
    assert!(
        calm_for(Throttle::Stoked) < calm_for(Throttle::Steady)
            && calm_for(Throttle::Steady) < calm_for(Throttle::Banked)
    );
}

#[test]
fn the_throttle_needs_a_hero_at_the_cart() {
    let mut world = arena(&[Warden]);
    world.put(1, 20, 5);
    world.press(1, Action::SetThrottle(Throttle::Stoked));
    assert_eq!(world.view.mine.throttle, Throttle::Steady);
    world.put(1, 6, 5);
    world.press(1, Action::SetThrottle(Throttle::Stoked));
    assert_eq!(world.view.mine.throttle, Throttle::Stoked);
}

#[test]
fn only_a_banked_fire_passes_gas() {
    for (throttle, explodes) in [(Throttle::Banked, false), (Throttle::Steady, true)] {
        let mut world = arena(&[Warden]);
        world.force_throttle(throttle);
        world.leave_patch(PatchKind::Gas, Pos::new(3, 6), None);
        world.wait(seconds(3));
        assert_eq!(world.view.cart.damage() > 0, explodes);
    }
}

#[test]
fn a_burning_enemy_lights_a_slick_that_lights_the_next() {
    let mut world = arena(&[Warden]);
    world.hold_fire();
    [20, 22].into_iter().for_each(|x| world.leave_patch(PatchKind::Oil, Pos::new(x, 5), None));
    let (torch, bystander) = (world.add_dummy(EnemyKind::Crawler, 19, 5), world.add_dummy(EnemyKind::Crawler, 23, 5));
    world.afflict(torch, EnemyStatus::Burning, None);
    world.wait_for(3, |world| world.enemies[bystander].burning.is_some());
}

#[test]
fn the_mine_wakes_with_time_and_enemies_grow() {
    let mut world = arena(&[Warden]);
    let early = world.add_enemy(EnemyKind::Brute, 40, 5);
    let early = world.enemies.remove(early).health;
    world.wait(seconds(151));
    assert!(world.event_kinds().contains(&GameEventKind::MineWoke { level: WakeLevel(1) }));
    let late = world.add_enemy(EnemyKind::Brute, 40, 5);
    assert!(world.enemies[late].health > early * 5 / 4);
}

#[test]
fn the_light_warms_those_who_are_left_in_peace() {
    let mut world = arena(&[Warden, Warden]);
    world.put(2, 30, 5);
    (1..=2).for_each(|number| world.set(StagedWorldChange::SetHealth { who: seat(number), health: 10 }));
    world.wait(seconds(5));
    assert!(world.me(1).health > 20 && world.me(2).health == 10);
}

#[test]
fn the_dead_help_from_the_cart_and_are_back_within_a_minute() {
    let mut world = arena(&[Warden, Scout]);
    world.hold_fire();
    world.set(StagedWorldChange::Down { who: seat(2) });
    let fell = world.now();
    world.wait_for(31, |world| world.view.is_wisp(world.me(2)));
    let index = world.add_dummy(EnemyKind::Crawler, 5, 3);
    world.press(2, Action::Ability(AbilitySlot::First));
    world.press(2, Action::SetThrottle(Throttle::Stoked));
    assert!(world.enemies[index].statuses(world.now()).has(EnemyStatus::Marked) && world.is_stoked());
    world.wait_for(30, |world| world.me(2).can_act());
    assert!(fell.until(world.now()) < seconds(60));
}

#[test]
fn an_aimed_ability_lands_where_it_was_aimed_or_as_near_as_it_can() {
    for (aim, lands) in [(Pos::new(9, 2), Pos::new(9, 2)), (Pos::new(i16::MAX, 5), Pos::new(15, 5))] {
        let mut world = arena(&[Sapper]);
        world.press(1, Action::AimAbility(AbilitySlot::First, aim));
        assert_eq!(world.view.warnings[0].area, AttackArea::Disc { centre: lands, radius: 2 });
    }
}

#[test]
fn a_waking_mine_speeds_the_cart() {
    let hauled = |level| {
        let mut world = arena(&[Class::Warden; 4]);
        world.set(StagedWorldChange::SetWake { level });
        (1..=4).for_each(|number| world.set_control(seat(number), Control::Bot));
        world.wait(seconds(15));
        world.metres_hauled()
    };
    assert!(hauled(8) > hauled(0) * 4 / 3);
}
