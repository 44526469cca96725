use std::hash::Hasher;

use super::runs::play;
use super::*;
use crate::game::rng::SeededRng;

fn save(value: &impl serde::Serialize) -> Vec<u8> {
    rmp_serde::to_vec_named(value).unwrap()
}

/// When this fails on purpose after a release, raise `RULES_VERSION` with the hashes: saved inputs no longer replay.
#[test]
fn the_seed_catalogue_is_unchanged() {
    let hashes = [bots(1, 1, Map::campaign()), bots(3, 8, Map::campaign()), descent_bots(2)].map(|mut world| {
        let mut hasher = fnv::FnvHasher::default();
        for _ in 0..25 {
            let told = play(&mut world, seconds(60));
            hasher.write(&save(&(world.view(), told)));
        }
        format!("{:016x}", hasher.finish())
    });
    assert_eq!((RULES_VERSION, hashes.join(" ").as_str()), (5, "54cef2d9d0df30f9 ef60770a074d5a52 b0e6a34154f4fa47"));
}

#[test]
fn a_damaged_save_is_refused_or_steps_without_a_panic() {
    let map = hall("S===K======L====C====E", &[(2, 0, 'k'), (9, 0, 'l'), (9, 9, 'l'), (6, 2, 'i')], "");
    let mut world = bots(1, 4, vec![map.clone()]);
    EnemyKind::iter().for_each(|kind| _ = world.add_enemy(kind, 4, 8));
    world.wait(seconds(2));
    step_damaged_copies(save(&world));

    let mut world = started(
        WorldSetup { maps: vec![map], ..WorldSetup::new(Mode::Descent, 1, Difficulty::Hard) },
        &[Class::Tender; 2],
    );
    Relic::iter().enumerate().for_each(|(nth, relic)| world.give_relic(nth % 2, relic));
    (1..=2).for_each(|number| world.set_control(seat(number), Control::Bot));
    EnemyKind::iter().for_each(|kind| _ = world.add_enemy(kind, 9, 8));
    world.wait(seconds(1));
    step_damaged_copies(save(&world));
}

fn step_damaged_copies(bytes: Vec<u8>) {
    let (mut rng, mut accepted) = (SeededRng::new(1), 0);
    // Skip the distance map: it is most of the bytes, and any value is valid there.
    let is_small_number = |at: &usize| bytes[*at] < 0x30 && bytes[*at - 1] != 0xff;
    let numbers: Vec<_> = (1..bytes.len()).filter(is_small_number).filter(|&at| bytes[at] != b'.').collect();
    let extremes: [&[u8]; 7] = [
        &[0],
        &[0x7f],
        &[0xcc, 0xff],
        &[0xcd, 0xff, 0xff],
        &[0xce, 0xff, 0xff, 0xff, 0xff],
        &[0xd1, 0x80, 0],
        &[0xd1, 0x7f, 0xff],
    ];
    for _ in 0..2000 {
        let (at, mut damaged) = (rng.pick(&numbers).unwrap(), bytes.clone());
        damaged.splice(at..=at, rng.pick(&extremes).unwrap().iter().copied());
        if let Some(mut world) = rmp_serde::from_slice(&damaged).ok().filter(World::is_sound) {
            accepted += 1;
            world.wait(seconds(3));
            world.ledger();
            world.report();
        }
    }
    assert!(accepted > 100, "only {accepted} were stepped");
}

/// Whatever the host and the players do, in any order.
#[test]
fn random_meddling_keeps_the_world_sound_and_the_books_balanced() {
    for seed in 0..24 {
        let descent = || started(WorldSetup::new(Mode::Descent, seed, Difficulty::Easy), &[Class::Warden; 3]);
        let mut world = if seed < 12 { bots(seed, 3, Map::campaign()) } else { descent() };
        let mut rng = SeededRng::new(seed);
        for _ in 0..600 {
            let who = seat(rng.between(1, 5) as u8);
            random_change(&mut world, &mut rng, who);
            for _ in 0..rng.below(20) {
                let actions = [
                    Action::Interact,
                    Action::Ability(AbilitySlot::First),
                    Action::UseItem(0),
                    Action::Dodge,
                    Action::AimAbility(AbilitySlot::Second, rng.near(world.view.cart.pos, 200)),
                    Action::SetThrottle(Throttle::Stoked),
                    Action::PickRelic(1),
                    Action::VoteGallery(2),
                    Action::Buy(Purchase::Reroll),
                ];
                world.step(&[(who, Input { step: rng.pick(&Dir::ALL), action: rng.pick(&actions) })]);
            }
            assert!(world.is_sound() && world.ledger().is_balanced(), "seed {seed}: {:?}", world.ledger());
            let view = world.view();
            assert!(view.enemies.is_sorted_by(|a, b| a.id < b.id) && view.pickups.is_sorted_by(|a, b| a.id < b.id));
            assert!(view.fixtures.is_sorted_by(|a, b| a.id < b.id) && view.warnings.is_sorted_by(|a, b| a.id < b.id));
            for hero in &view.heroes {
                let holders =
                    world.enemies.iter().filter(|enemy| enemy.victim() == Some(hero.seat)).map(|enemy| enemy.id);
                assert!(holders.eq(if let Life::Pinned { by } = hero.life { Some(by) } else { None }), "seed {seed}");
                assert_eq!(hero.health == 0, matches!(hero.life, Life::Down { .. } | Life::Dead), "seed {seed}");
            }
        }
    }
}

fn random_change(world: &mut World, rng: &mut SeededRng, who: SeatId) {
    let stagings = [
        StagedWorldChange::GiveKey { who },
        StagedWorldChange::Give { who, item: CaseInsensitiveEnum(Item::Tonic) },
        StagedWorldChange::Pin { who },
        StagedWorldChange::Down { who },
        StagedWorldChange::Revive { who, by: None },
        StagedWorldChange::Revive { who, by: None },
        StagedWorldChange::Place { who, at: StagedHeroPlace::Dark },
        StagedWorldChange::MoveCart { metres: 15 },
        StagedWorldChange::ClearEnemies,
        StagedWorldChange::OfferRelic,
        StagedWorldChange::JumpToSite { who, site: CaseInsensitiveEnum(SiteKind::Shrine) },
    ];
    match rng.below(16) {
        0 => world.add_hero(who, None),
        1 => _ = world.withdraw(who),
        2 if who != seat(1) => world.retire(who),
        3 | 4 => world.reenter(who),
        5 => world.leave_camp(),
        6 if who != seat(1) => world.remove_hero(who),
        7..=9 => world.set_control(who, rng.pick(&Control::iter().collect::<Vec<_>>()).unwrap()),
        _ => _ = world.stage(&stagings[rng.below(stagings.len() as u32) as usize]),
    }
}
