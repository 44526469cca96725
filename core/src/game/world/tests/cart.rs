use super::*;
use crate::game::Class::*;

fn metres_in_ten_seconds(mut world: World) -> u16 {
    for _ in 0..seconds(10) {
        let cart = world.view.cart.pos;
        world.view.heroes.iter_mut().filter(|hero| hero.pos.y < 9).for_each(|hero| hero.pos = cart);
        world.step(&[]);
    }
    world.metres_hauled()
}

#[test]
fn the_cart_rolls_only_for_someone_present_and_faster_for_more() {
    let crew = || plain(&[Warden, Scout, Sapper, Tender]);
    let with_pushers = |pushers: u8| {
        let mut world = crew();
        (pushers + 1..=4).for_each(|away| world.put(away, 40, 10));
        metres_in_ten_seconds(world)
    };
    assert_eq!(with_pushers(0), 0);
    assert!(0 < with_pushers(1) && with_pushers(1) < with_pushers(4));
    for control in [Control::Autopilot, Control::Standing] {
        let mut world = crew();
        (1..=4).for_each(|number| world.set_control(seat(number), control));
        assert_eq!(metres_in_ten_seconds(world), 0);
    }
}

#[test]
fn distance_reports_add_up_to_the_distance() {
    let mut world = bots(1, 2, vec![hall(LONG_RAIL, &[], "")]);
    world.wait(seconds(27));
    world.give_up();
    let reported = world
        .event_kinds()
        .into_iter()
        .map(|kind| if let GameEventKind::CartRolled { metres } = kind { metres } else { 0 });
    assert_eq!(reported.sum::<u16>(), world.metres_hauled());
    assert!(world.metres_hauled() > 10);
}

#[test]
fn low_coal_shrinks_the_light_and_sends_the_crew_for_more() {
    let mut world = begin(vec![hall(LONG_RAIL, &[(25, 0, 'c')], "")], &[Warden]);
    let bright = world.view.cart.light;
    world.wait_for(200, |world| world.view.progress.objective == Objective::FetchCoal);
    assert!(world.view.cart.light < bright);
    assert_eq!(world.view.progress.waypoint, Some(Pos::new(25, 0)));
    let low = world.view.cart.coal_percent;
    world.put(1, 25, 1);
    world.wait(1);
    world.set(StagedWorldChange::Place { who: seat(1), at: StagedHeroPlace::Cart });
    world.wait(1);
    assert!(world.view.cart.coal_percent > low + 10);
    let kinds = world.event_kinds();
    assert!(kinds.contains(&GameEventKind::CoalLow) && kinds.contains(&GameEventKind::CoalDelivered { lumps: 1 }));
}

#[test]
fn repairs_burn_coal_and_never_restore_a_broken_segment() {
    let mut world = begin(vec![hall("SR=E", &[(4, 4, '#')], "")], &[Warden]);
    world.put(1, 0, 5);
    world.set(StagedWorldChange::SetCartHealth { health: 390 });
    assert!(world.event_kinds().contains(&GameEventKind::SegmentBroke { left: 2 }));
    let mut untouched = world.clone();
    world.press(1, Action::Interact);
    world.wait(seconds(4));
    untouched.wait(seconds(4));
    assert_eq!((world.view.cart.health, world.view.cart.segments), (400, 2));
    assert!(world.view.cart.coal_percent + 2 < untouched.view.cart.coal_percent);
}

#[test]
fn rubble_stops_the_cart_until_it_is_cleared() {
    let mut world = begin(vec![hall("S=R=====E", &[], "")], &[Warden]);
    world.wait(seconds(5));
    assert_eq!((world.view.cart.metres, world.view.progress.objective), (1, Objective::ClearRail));
    world.put(1, 3, 4);
    world.press(1, Action::Interact);
    world.wait(seconds(6));
    assert!(world.view.cart.metres > 1 && world.event_kinds().contains(&GameEventKind::RailCleared));
}

#[test]
fn a_junction_waits_and_takes_the_track_that_the_points_are_set_to() {
    let bend = [(4, 6), (4, 7), (5, 7), (6, 7), (7, 7), (7, 6)].map(|(x, y)| (x, y, '='));
    for (presses, long_way, next) in [(0, false, (5, 5)), (1, true, (4, 6)), (2, false, (5, 5))] {
        let mut world = begin(vec![hall("S=J=====E", &bend, "")], &[Warden]);
        world.put(1, 3, 5);
        world.wait_for(5, |world| world.view.progress.objective == Objective::ChooseTrack);
        (0..presses).for_each(|_| world.press(1, Action::Interact));
        assert_eq!(world.view.cart.route_metres, if long_way { 12 } else { 8 });
        world.wait(seconds(7));
        assert_eq!(world.view.cart.metres, 2);
        world.wait_for(5, |world| world.view.cart.metres == 3);
        assert_eq!(world.view.cart.pos, next.into());
        assert!(world.event_kinds().contains(&GameEventKind::TrackChosen { long_way }));
    }
}
