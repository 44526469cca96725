use Class::*;

use super::*;

fn at_site(kind: SiteKind, crew: &[Class]) -> World {
    let mut world = arena(crew);
    world.set(StagedWorldChange::JumpToSite { who: seat(1), site: CaseInsensitiveEnum(kind) });
    world
}

fn work(world: &mut World) {
    world.press(1, Action::Interact);
    world.wait_for(10, |world| world.me(1).task.is_none());
}

#[test]
fn each_site_gives_what_its_row_says_once() {
    assert!(SiteKind::iter().count() >= 8);
    for kind in SiteKind::iter() {
        let mut world = at_site(kind, &[Warden]);
        world.set(StagedWorldChange::SetHealth { who: seat(1), health: 100 });
        world.set(StagedWorldChange::SetCoal { percent: 20 });
        world.set(StagedWorldChange::SetCartHealth { health: 300 });
        world.set(StagedWorldChange::SetWake { level: 1 });
        work(&mut world);
        let (me, cart) = (world.me(1), &world.view.cart);
        for &gift in kind.row().gives {
            let is_given = match gift {
                SiteEffect::Relics => me.build.owed == 1,
                SiteEffect::CursedRelics => {
                    me.build.offer.unwrap().iter().filter(|relic| relic.row().origin == RelicOrigin::Cursed).count()
                        == 2
                }
                SiteEffect::Ore(ore) => cart.ore == ore,
                SiteEffect::HoldRoof(_) => world.job.propped_until > world.now(),
                SiteEffect::FillFire => cart.coal_percent == 100,
                SiteEffect::HealCrew => me.health == me.max_health,
                SiteEffect::MendCart => cart.health == 600,
                SiteEffect::Miner => world.view.mine.miners == 1,
                SiteEffect::Hush(_) => world.wake.ticks_past(WakeLevel(0)) < seconds(130),
                SiteEffect::Blood(_) => me.health == 50,
                SiteEffect::Defenders | SiteEffect::Elite => false,
            };
            assert!(is_given, "{kind}: {gift:?}");
        }
        assert_eq!(interaction(&world.view, seat(1)), None, "{kind}");
    }
}

#[test]
fn loud_work_brings_enemies_and_a_nest_feeds_the_waves() {
    let mut world = at_site(SiteKind::Nest, &[Warden; 4]);
    world.director.phase = Default::default();
    world.director.until = GameTime(u32::MAX);
    let fed = world.enemy_count_percent();
    world.press(1, Action::Interact);
    assert!(world.enemies.len() >= 4);
    world.set(StagedWorldChange::Calm);
    work(&mut world);
    assert!(world.enemy_count_percent() < fed);
}

#[test]
fn a_vault_needs_two_and_is_slow_while_one_is_away() {
    let mut world = at_site(SiteKind::Vault, &[Warden, Scout]);
    let (vault, mut alone) = (Some(Interaction::WorkSite { site: SiteKind::Vault }), world.clone());
    assert_eq!(interaction(&world.view, seat(1)), None);
    world.set(StagedWorldChange::Place { who: seat(2), at: StagedHeroPlace::Beside(seat(1)) });
    alone.set_control(seat(2), Control::Autopilot);
    assert_eq!([interaction(&world.view, seat(1)), interaction(&alone.view, seat(1))], [vault; 2]);
    let takes = |world: &mut World| {
        world.press(1, Action::Interact);
        world.me(1).task.map(|task| task.began.until(task.done_at))
    };
    assert_eq!([takes(&mut world), takes(&mut alone)], [5, 20].map(|time| Some(seconds(time))));
}

#[test]
fn a_drop_cancels_a_bargain_and_the_autopilot_takes_none() {
    let mut world = at_site(SiteKind::Shrine, &[Warden]);
    world.press(1, Action::Interact);
    world.set_control(seat(1), Control::Autopilot);
    world.wait(seconds(10));
    assert!(world.view.sites.iter().all(|site| !site.is_used));
}

#[test]
fn bots_leave_sites_and_the_throttle_to_a_player_and_go_where_one_pings() {
    let mut world = arena(&[Warden, Scout, Sapper]);
    (2..=3).for_each(|number| world.set_control(seat(number), Control::Bot));
    let mut unled = world.clone();
    unled.set_control(seat(1), Control::Bot);
    let is_worked = |world: &World| world.view.sites.iter().any(|site| site.is_used);
    unled.wait_for(45, is_worked);
    world.wait_for(60, |world| world.view.cart.pos.x >= 32);
    assert!(!is_worked(&world) && world.view.mine.stoker.is_none() && unled.view.mine.stoker.is_some());
    world.ping(Pos::new(30, 2));
    world.wait_for(12, is_worked);
}

#[test]
fn a_late_crew_is_pointed_to_relics_and_not_to_ore() {
    let is_suggested = |kind, level| {
        let mut world = at_site(kind, &[Warden]);
        world.set(StagedWorldChange::SetWake { level });
        let site = world.sites.iter().find(|site| site.kind == kind).unwrap();
        world.set(StagedWorldChange::MoveCart { metres: site.pos.x as u16 - 4 });
        world.wait(seconds(1));
        world.suggested_site().is_some_and(|site| site.kind == kind)
    };
    assert!(is_suggested(SiteKind::Seam, 0) && !is_suggested(SiteKind::Seam, 3) && is_suggested(SiteKind::Lair, 3));
}

#[test]
fn a_site_is_nowhere_in_the_view_until_it_is_glimpsed() {
    let mut world = arena(&[Warden]);
    let far = Pos::new(30, 1);
    let shows = |view: &View| {
        let places = view.fixtures.iter().map(|it| it.pos).chain(view.sites.iter().map(|it| it.pos));
        (places.filter(|&pos| pos == far).count(), view.lights().any(|(pos, _)| pos == far))
    };
    world.wait(seconds(2));
    assert_eq!(shows(&world.view), (0, false));
    world.put(1, 25, 1);
    world.wait(seconds(1));
    assert_eq!(shows(&world.view), (1, true));
}

#[test]
fn a_run_has_one_cache_even_if_two_sites_share_a_turn_off() {
    let world = begin(vec![live_hall(&[(20, 1, 'i'), (20, 8, 'i')])], &[Warden]);
    assert!(world.sites.iter().filter(|site| site.kind == SiteKind::Cache).map(|site| site.pos).eq([Pos::new(20, 8)]));
}
