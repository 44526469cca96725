//! The same fight deeper into a run, and its camp and result.

use emberline::client::{ClientState, SeatView};
use emberline::game::*;
use strum::IntoEnumIterator;

use crate::scenes::*;

pub const OFFER: [Relic; 3] = [Relic::PowderKeg, Relic::IceHammer, Relic::BloodPact];

pub fn mine(seated: &mut SeatView) -> &mut MineState {
    &mut seated.scene.view.mine
}

pub fn build(seated: &mut SeatView) -> &mut Build {
    &mut seated.scene.view.heroes[0].build
}

pub fn changed(mut state: ClientState, change: impl FnOnce(&mut SeatView)) -> ClientState {
    change(state.seated.as_mut().unwrap());
    state
}

/// Ana holds a relic that burns, and Cy one that chills.
pub fn deep_fight() -> ClientState {
    let gallery =
        Gallery { job: Job::Haul, ground: Ground::Sump, twist: Twist::BlackDamp, reward: GalleryReward::Relic };
    let mine = MineState {
        wake: Wake { level: WakeLevel(2), percent: 40 },
        throttle: Throttle::Stoked,
        stoker: Some(seat(3)),
        purse: 65,
        fittings: vec![Fitting::Bell],
        ..MineState::new(Peril::default(), CartKind::default(), gallery)
    };
    fight_with(|seated| {
        let view = &mut seated.scene.view;
        view.mine = mine;
        view.progress.maps = 4;
        view.heroes[0].build.relics = vec![Relic::Tinderbox, Relic::WarDrum, Relic::CopperWire];
        view.heroes[0].build.barrier = 14;
        view.heroes[2].build.relics = vec![Relic::RimePick];
    })
}

pub fn with_offer(state: ClientState) -> ClientState {
    changed(state, |seated| (build(seated).offer, build(seated).owed) = (Some(OFFER), 2))
}

pub fn with_many_relics(state: ClientState, count: usize) -> ClientState {
    changed(state, |seated| build(seated).relics = Relic::iter().take(count).collect())
}

pub fn camp() -> ClientState {
    let galleries = vec![
        Gallery { job: Job::Siege, ground: Ground::Workings, twist: Twist::BlackDamp, reward: GalleryReward::Vigour },
        Gallery {
            job: Job::Runaway,
            ground: Ground::Chasms,
            twist: Twist::BrittleRoof,
            reward: GalleryReward::Fitting,
        },
        Gallery { job: Job::DeadFire, ground: Ground::Warrens, twist: Twist::Swarm, reward: GalleryReward::Ore },
    ];
    let stock = vec![Fitting::Plough, Fitting::BoilerGun, Fitting::Hopper];
    changed(with_offer(deep_fight()), |seated| {
        seated.scene.view.progress.phase = Phase::Camp;
        seated.scene.roster.members[2].ready = true;
        mine(seated).camp = Some(CampState { galleries, votes: vec![(seat(2), 1), (seat(3), 1)], stock });
    })
}

/// Adds the host's report to a run that has ended.
pub fn ended(state: ClientState, outcome: Outcome) -> ClientState {
    let leaper = DamageSource::Enemy { enemy: EnemyKind::Leaper };
    let part = |hero: &Hero| {
        let relics = hero.build.relics.iter().filter(|&&relic| relic != Relic::WarDrum);
        let relics = relics.zip(1..).map(|(&relic, rank)| (DamageOrigin::Relic { relic }, 3000 / rank));
        HeroReport {
            seat: hero.seat,
            dealt: [(DamageOrigin::Weapon, 4500)].into_iter().chain(relics).collect(),
            taken: vec![(leaper, 310), (DamageSource::Gas, 45)],
            healed: if hero.class == Class::Tender { 1234 } else { 0 },
            rescues: hero.seat.number().into(),
        }
    };
    changed(state, |seated| {
        let is_lost = outcome != Outcome::Won;
        seated.scene.view.progress.phase = Phase::Ended(outcome);
        seated.scene.roster.report = Some(RunReport {
            last_damage: vec![(DamageSource::Enemy { enemy: EnemyKind::Leaper }, 62), (DamageSource::Fire, 30)],
            marked_percent: 62,
            dark_percent: 62,
            cause: is_lost.then_some(leaper),
            advice: if is_lost { vec![Advice::StayInTheLight, Advice::SpendOre] } else { Vec::new() },
            heroes: seated.scene.view.heroes.iter().map(part).collect(),
            score: seated.scene.view.score_parts(),
        });
    })
}
