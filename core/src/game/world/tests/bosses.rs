use std::collections::BTreeSet;

use super::*;

fn against(boss: EnemyKind, crew: &[Control]) -> World {
    let mut world = at_job(Job::Haul, 4, crew);
    world.set(StagedWorldChange::FightBoss { enemy: CaseInsensitiveEnum(boss) });
    world
}

/// One player who cannot be hurt and does no damage, and no other enemy.
fn duel(boss: EnemyKind) -> World {
    let mut world = against(boss, &[Control::Player]);
    world.director.switch_off();
    world.enemies.retain(|enemy| enemy.kind == boss);
    world.hold_fire();
    world.view.heroes[0].build.dodges_until = GameTime(u32::MAX);
    world
}

fn staggers(world: &mut World) -> usize {
    world.event_kinds().iter().filter(|kind| matches!(kind, GameEventKind::BossStaggered { .. })).count()
}

#[test]
fn seven_bosses_have_a_weakness_each_and_fall_to_bots_after_three_phases() {
    let bosses: Vec<_> = EnemyKind::iter().filter(|kind| kind.is_boss()).collect();
    let weaknesses: BTreeSet<_> = bosses.iter().map(|boss| boss.weakness().unwrap() as u8).collect();
    assert_eq!((bosses.len(), weaknesses.len()), (7, 7));
    for boss in bosses {
        let mut world = against(boss, &[Control::Bot; 4]);
        world.wait_for(180, |world| world.phase() != Phase::Hauling);
        let told = world.event_kinds();
        assert!(world.phase() == Phase::Camp && told.contains(&GameEventKind::BossPhase { phase: 3 }), "{boss}");
        assert_eq!((world.view.mine.route[0].boss, world.me(1).tally.bosses), (Some(boss), 1));
    }
}

#[test]
fn a_run_meets_four_different_bosses() {
    for seed in 0..8 {
        let mut world = descent_bots(seed);
        let met = (0..4).map(|gallery| {
            world.view.progress.map = gallery;
            world.guardian_kind()
        });
        assert_eq!(met.collect::<BTreeSet<_>>().len(), 4);
    }
}

#[test]
fn the_ox_butts_the_cart_back_and_reels_when_it_is_pushed_into_it() {
    let mut world = duel(EnemyKind::IronOx);
    let end = world.view.cart.pos;
    world.wait_for(30, |world| !world.is_at_end());
    assert_eq!((world.enemies[0].pos, world.view.cart.route_metres - world.view.cart.metres), (end, 6));
    while !world.is_at_end() {
        world.set(StagedWorldChange::Place { who: seat(1), at: StagedHeroPlace::Cart });
        world.wait(1);
    }
    assert!(staggers(&mut world) == 1 && world.enemies[0].is_dazed(world.now()) && world.enemies.len() == 1);
}

#[test]
fn the_hulks_crust_cracks_on_the_frost_that_the_objective_points_to() {
    let mut world = duel(EnemyKind::SlagHulk);
    world.wait_for(30, |world| world.view.patches.iter().any(|patch| patch.kind == PatchKind::Frost));
    let lost = |world: &mut World| {
        let before = world.enemies[0].health;
        world.hurt_enemy(0, Blow::by(None, 100));
        before - world.enemies[0].health
    };
    world.enemies[0].slowed_until = world.now();
    let through_crust = lost(&mut world);
    world.enemies[0].pos = world.view.progress.waypoint.unwrap();
    world.update_patches();
    assert_eq!([through_crust, lost(&mut world)], [33, 100]);
}

#[test]
fn the_grub_mother_stays_under_until_her_eggs_are_smashed_or_hatch() {
    let mut smashed = duel(EnemyKind::GrubMother);
    smashed.enemies[0].health /= 2;
    smashed.wait_for(30, |world| world.enemies[0].is_burrowed);
    let mut hatched = smashed.clone();
    (0..2).for_each(|_| smashed.work_site(1, SiteKind::Egg));
    smashed.wait(10);
    assert_eq!((smashed.enemies[0].is_burrowed, staggers(&mut smashed), smashed.enemies.len()), (false, 1, 1));
    hatched.wait_for(19, |world| !world.enemies[0].is_burrowed);
    assert!(staggers(&mut hatched) == 0 && hatched.enemies.len() > 1 && hatched.sites_of(SiteKind::Egg).count() == 0);
}

#[test]
fn the_gluttons_spilt_coal_burns_it_when_it_is_brought_back() {
    let mut world = duel(EnemyKind::CoalGlutton);
    world.wait_for(30, |world| {
        world.view.cart.coal_percent < 86 && world.view.progress.objective == Objective::FetchCoal
    });
    let lump = world.view.progress.waypoint.unwrap();
    world.put(1, lump.x, lump.y);
    world.wait(1);
    world.set(StagedWorldChange::Place { who: seat(1), at: StagedHeroPlace::Cart });
    world.wait(1);
    assert!(staggers(&mut world) == 1 && world.enemies[0].health_percent() < 98);
}
