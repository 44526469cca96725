use Control::{Autopilot, Bot, Player};

use super::*;

/// The job without enemies, for one player.
fn quiet(job: Job) -> World {
    let mut world = at_job(job, 3, &[Player]);
    world.director.switch_off();
    world.wait(1);
    world
}

fn news(world: &mut World) -> Vec<Incident> {
    let turn = |kind| if let GameEventKind::Incident { incident } = kind { Some(incident) } else { None };
    world.event_kinds().into_iter().filter_map(turn).collect()
}

#[test]
fn every_job_reaches_its_end_with_one_hero_with_eight_and_with_half_the_crew_absent() {
    for (job, seed) in Job::iter().zip(1..) {
        for crew in [&[Bot][..], &[Bot; 8], &[Autopilot, Bot], &[Bot, Autopilot, Bot, Autopilot]] {
            let mut world = at_job(job, seed, crew);
            // The absent pick no relics, so their crew could lose to the enemies.
            if crew.contains(&Autopilot) {
                world.director.switch_off();
            }
            world.wait_for(480, |world| world.is_at_end() || !world.phase().is_under_way());
            assert!(world.is_at_end() && world.ledger().is_balanced(), "{job}, {crew:?}");
            assert!(world.view.sites.iter().all(|site| !site.kind.is_needed()) && world.view.mine.hold.is_none());
        }
    }
}

#[test]
fn only_the_haul_has_a_gate() {
    for job in Job::iter() {
        assert_eq!(at_job(job, 1, &[Player]).next_gate().is_some(), job == Job::Haul, "{job}");
    }
}

#[test]
fn a_runaway_rolls_alone_and_crashes_unless_the_points_are_thrown() {
    let mut missed = quiet(Job::Runaway);
    assert_eq!(missed.view.progress.objective, Objective::Work { site: SiteKind::Points, left: 1 });
    let mut thrown = missed.clone();
    thrown.work_site(1, SiteKind::Points);
    [&mut missed, &mut thrown].into_iter().for_each(|world| world.wait_for(40, |world| world.view.cart.metres == 17));
    assert_eq!((news(&mut missed), missed.view.cart.damage() > 0), (vec![Incident::CartCrashed], true));
    assert_eq!((news(&mut thrown), thrown.view.cart.damage()), (vec![], 0));
}

#[test]
fn the_drill_needs_nobody_and_a_stoked_fire_hurries_it() {
    let takes = |throttle| {
        let mut world = quiet(Job::Siege);
        world.set_control(seat(1), Control::Standing);
        world.force_throttle(throttle);
        world.wait_for(70, |world| world.view.mine.hold.is_none());
        assert_eq!((news(&mut world), world.view.cart.metres), (vec![Incident::DrillBegan, Incident::BrokeThrough], 0));
        world.now().0 / TICKS_PER_SECOND
    };
    assert_eq!([takes(Throttle::Steady), takes(Throttle::Stoked)], [34, 25]);
}

#[test]
fn a_dead_fire_returns_with_the_last_beacon_or_in_the_end_by_itself() {
    let mut lit = quiet(Job::DeadFire);
    let mut left = lit.clone();
    assert_eq!((lit.view.cart.light, lit.sites_of(SiteKind::Beacon).count()), (3, 2));
    lit.work_site(1, SiteKind::Beacon);
    lit.wait(2);
    assert!(lit.view.mine.is_fire_dead());
    lit.work_site(1, SiteKind::Beacon);
    lit.wait(2);
    assert_eq!((lit.view.cart.light, news(&mut lit)), (7, vec![Incident::FireDied, Incident::FireRelit]));
    left.wait(seconds(69));
    assert!(left.view.mine.is_fire_dead() && left.view.cart.metres == 0);
    left.wait_for(2, |world| world.view.mine.hold.is_none());
}

#[test]
fn a_collapse_catches_a_cart_that_stands_and_a_prop_holds_it() {
    let mut world = quiet(Job::Collapse);
    world.work_site(1, SiteKind::Prop);
    let lead = world.view.mine.collapse;
    world.wait(seconds(13));
    assert!(lead.is_some() && world.view.mine.collapse >= lead);
    world.wait_for(90, |world| world.view.cart.damage() > 0);
    assert!(news(&mut world).contains(&Incident::RoofCaughtUp));
}

#[test]
fn a_collapse_does_not_catch_one_who_pushes_for_three_absent_players() {
    let mut world = at_job(Job::Collapse, 1, &[Bot, Autopilot, Autopilot, Autopilot]);
    world.director.switch_off();
    world.wait(seconds(120));
    assert!(world.view.cart.metres > 40 && !news(&mut world).contains(&Incident::RoofCaughtUp));
}

#[test]
fn a_run_is_offered_no_job_twice() {
    for seed in 0..10 {
        let mut world = descent_bots(seed);
        for _ in 0..3 {
            world.set(StagedWorldChange::JumpToCamp);
            let (done, offered) = (&world.view.mine.route, &world.view.mine.camp.as_ref().unwrap().galleries);
            assert!(offered.len() >= 2 && offered.iter().all(|way| done.iter().all(|visit| visit.job != way.job)));
            world.leave_camp();
        }
    }
}
