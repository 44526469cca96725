//! What bots leave to a player.

use Control::{Bot, Player};

use super::*;

fn with_bots(job: Job) -> World {
    let mut world = at_job(job, 2, &[Player, Bot, Bot, Bot]);
    world.director.switch_off();
    world
}

#[test]
fn bots_open_a_gate_for_a_player_only_once_the_cart_has_stalled() {
    let mut world = with_bots(Job::Haul);
    world.set(StagedWorldChange::JumpToGate { kind: None });
    world.wait(seconds(44));
    assert!(world.gate_state.next == 0 && world.view.heroes.iter().all(|hero| !hero.has_key));
    world.wait_for(60, |world| world.gate_state.next == 1);
}

#[test]
fn bots_light_all_the_beacons_but_the_players() {
    let mut world = with_bots(Job::DeadFire);
    world.wait(seconds(30));
    assert_eq!(world.view.progress.objective, Objective::Work { site: SiteKind::Beacon, left: 1 });
}

#[test]
fn bots_throw_the_points_only_for_a_player_who_is_away() {
    let damage_with = |control| {
        let mut world = with_bots(Job::Runaway);
        world.set_control(seat(1), control);
        world.wait_for(40, |world| world.view.cart.metres == 17);
        world.view.cart.damage()
    };
    assert!(damage_with(Player) > 0 && damage_with(Control::Autopilot) == 0);
}

#[test]
fn bots_revive_a_player_twice_a_gallery_and_an_absent_one_always() {
    let ends = |control| {
        let mut world = with_bots(Job::Siege);
        world.set_control(seat(1), control);
        [(); 3].map(|()| {
            world.set(StagedWorldChange::Down { who: seat(1) });
            world.wait_for(11, |world| !world.me(1).is_down());
            world.me(1).life
        })
    };
    assert_eq!(ends(Player), [Life::Standing, Life::Standing, Life::Dead]);
    assert_eq!(ends(Control::Autopilot), [Life::Standing; 3]);
}

#[test]
fn dropping_after_a_third_fall_gains_no_revive_and_returning_after_one_on_autopilot_loses_none() {
    let is_revived = |fell_as, then| {
        let mut world = with_bots(Job::Siege);
        world.view.heroes[0].build.falls = 3;
        world.set_control(seat(1), fell_as);
        world.set(StagedWorldChange::Down { who: seat(1) });
        world.set_control(seat(1), then);
        world.wait_for(11, |world| !world.me(1).is_down());
        world.me(1).can_act()
    };
    assert!(!is_revived(Player, Control::Autopilot) && is_revived(Control::Autopilot, Player));
}

#[test]
fn bots_ease_a_stoked_fire_before_its_coal_is_gone() {
    let eased_at = |stoker| {
        let mut world = with_bots(Job::Haul);
        world.set(StagedWorldChange::SetCoal { percent: 35 });
        (world.view.mine.throttle, world.view.mine.stoker) = (Throttle::Stoked, Some(seat(stoker)));
        world.view.pickups.clear();
        world.inactive = Default::default();
        world.wait_for(60, |world| world.throttle() == Throttle::Steady);
        world.view.cart.coal_percent
    };
    assert_eq!([eased_at(2), eased_at(1)], [29, 9]);
}
