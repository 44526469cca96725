//! The crews of the balance study, and playing one run with one of them.

use std::ops::RangeInclusive;

use strum::IntoEnumIterator;

use super::scripted_player::ScriptedPlayer;
use super::{advance_with, started_world};
use crate::game::{
    BotHabits, Class, Control, Deeds, Difficulty, GalleryVisit, Mode, Outcome, Phase, Relic, SeatId, TICKS_PER_SECOND,
    Throttle, Weapon, World, WorldSetup,
};

/// A run is stuck when it neither ends nor moves the cart for this long.
const STUCK_SECONDS: u32 = 10 * 60;

pub const BOTS: &str = "4 bots";
pub const IDLER: &str = "3 bots + idler";
pub const DODGER: &str = "3 bots + dodger";
pub const ALL_OPEN: &str = "4 bots, all deeds done";
pub const NOVICE: &str = "3 bots + novice";
pub const RANDOM_PICKS: &str = "4 bots, random picks";
pub const NO_DETOURS: &str = "4 bots, no detours";

/// A crew and a difficulty to play, and how often they should win.
pub struct BalanceStudyCase {
    pub name: String,
    pub difficulty: Difficulty,
    pub crew: Vec<Option<Class>>,
    pub control: Control,
    pub habits: BotHabits,
    /// Takes the first seat, and leads.
    pub leader: Option<ScriptedPlayer>,
    /// The first seat's.
    pub weapon: Option<Weapon>,
    pub deeds: Deeds,
    pub win_target: Option<WinTarget>,
}

/// How often a crew should win.
pub enum WinTarget {
    WinPercent(RangeInclusive<u32>),
    CanWin,
    NeverWins,
}

/// How one seeded run ended.
pub struct BalanceRun {
    pub seed: u32,
    /// `None` when stuck.
    pub outcome: Option<Outcome>,
    pub map: u8,
    pub seconds: u32,
    /// Each hero's relics.
    pub builds: Vec<Vec<Relic>>,
    pub route: Vec<GalleryVisit>,
    /// When the first seat took each of its relics.
    pub pick_seconds: Vec<u32>,
    /// How long no hero had an enemy to aim at.
    pub calm_seconds: u32,
}

impl BalanceStudyCase {
    fn bots(
        name: impl Into<String>,
        difficulty: Difficulty,
        count: usize,
        win_target: impl Into<Option<WinTarget>>,
    ) -> Self {
        let (name, crew, win_target) = (name.into(), vec![None; count], win_target.into());
        let (habits, leader, weapon, deeds) = Default::default();
        Self { name, difficulty, crew, control: Control::Bot, habits, leader, weapon, deeds, win_target }
    }

    fn led_by(leader: ScriptedPlayer, difficulty: Difficulty, win_target: WinTarget) -> Self {
        Self { leader: Some(leader), ..Self::bots(format!("3 bots + {leader}"), difficulty, 4, win_target) }
    }

    fn novice_with(weapon: Weapon) -> Self {
        let novice = Self::led_by(ScriptedPlayer::Novice, Difficulty::Normal, WinTarget::CanWin);
        let crew = vec![Some(weapon.row().class), None, None, None];
        Self { name: format!("{NOVICE}, {weapon}"), crew, weapon: Some(weapon), ..novice }
    }

    fn with_habits(name: impl Into<String>, habits: BotHabits) -> Self {
        Self { habits, ..Self::bots(name, Difficulty::Normal, 4, None) }
    }

    fn alone(class: Class) -> Self {
        Self { crew: vec![Some(class)], ..Self::bots(format!("1 {class}"), Difficulty::Normal, 1, WinTarget::CanWin) }
    }

    pub fn all(mode: Mode) -> Vec<Self> {
        use Difficulty::{Easy, Hard, Normal};
        use ScriptedPlayer::{Dodger, Follower, Idler, Novice};
        use WinTarget::{CanWin, NeverWins, WinPercent};
        let (normal, hard) = if mode == Mode::Campaign { (40..=75, 0..=30) } else { (45..=70, 0..=25) };
        let mut cases = vec![
            Self::bots(BOTS, Easy, 4, WinPercent(85..=100)),
            Self::bots(BOTS, Normal, 4, WinPercent(normal)),
            Self::bots(BOTS, Hard, 4, WinPercent(hard)),
            Self { control: Control::Player, ..Self::bots("4 idle", Easy, 4, NeverWins) },
            Self::bots("2 bots", Normal, 2, CanWin),
            Self::bots("8 bots", Normal, 8, CanWin),
        ];
        cases.extend(Class::iter().map(Self::alone));
        let usual = BotHabits::default();
        cases.extend([
            Self::led_by(Novice, Easy, WinPercent(70..=100)),
            Self::led_by(Novice, Normal, if mode == Mode::Campaign { CanWin } else { WinPercent(25..=45) }),
            Self::led_by(Dodger, Normal, CanWin),
            Self::led_by(Follower, Normal, WinPercent(0..=5)),
            Self::led_by(Idler, Easy, WinPercent(0..=30)),
            Self::led_by(Idler, Normal, WinPercent(0..=5)),
            Self::with_habits(RANDOM_PICKS, BotHabits { picks_at_random: true, ..usual }),
            Self::with_habits(NO_DETOURS, BotHabits { skips_detours: true, ..usual }),
            Self { deeds: Deeds::all(), ..Self::bots(ALL_OPEN, Normal, 4, None) },
        ]);
        cases.extend(Weapon::iter().filter(|_| mode == Mode::Descent).map(Self::novice_with));
        let fixed = |throttle| {
            Self::with_habits(
                format!("4 bots, always {throttle}"),
                BotHabits { fixed_throttle: Some(throttle), ..usual },
            )
        };
        cases.extend(Throttle::iter().map(fixed));
        cases
    }

    /// The world at the end of the run, and how that went.
    pub fn play(&self, mode: Mode, seed: u32) -> (World, BalanceRun) {
        let setup = WorldSetup::new(mode, seed.into(), self.difficulty);
        let mut world = started_world(setup, &self.crew, self.control);
        SeatId::all().for_each(|seat| world.set_habits(seat, self.habits));
        world.add_deeds(self.deeds);
        let leader = SeatId::all().next().zip(self.leader);
        if let Some((seat, _)) = leader {
            world.set_weapon(seat, self.weapon.unwrap_or(world.as_view().heroes[0].class.first_weapon()));
            world.set_control(seat, Control::Player);
            world.set_leader(Some(seat));
        }
        let (mut metres, mut moved_at) = (0, world.now());
        let (mut pick_seconds, mut calm_ticks) = (Vec::new(), 0);
        let outcome = loop {
            advance_with(&mut world, leader);
            world.take_events();
            let heroes = &world.as_view().heroes;
            pick_seconds.resize(heroes[0].build.relics.len(), world.now().0 / TICKS_PER_SECOND);
            calm_ticks += u32::from(heroes.iter().all(|hero| hero.target.is_none()));
            if world.metres_hauled() != metres {
                (metres, moved_at) = (world.metres_hauled(), world.now());
            }
            match world.phase() {
                Phase::Ended(outcome) => break Some(outcome),
                _ if moved_at.until(world.now()) > STUCK_SECONDS * TICKS_PER_SECOND => break None,
                _ => {}
            }
        };
        let builds = world.as_view().heroes.iter().map(|hero| hero.build.relics.clone()).collect();
        let (map, route) = (world.map_index(), world.as_view().mine.route.clone());
        let [seconds, calm_seconds] = [world.now().0, calm_ticks].map(|ticks| ticks / TICKS_PER_SECOND);
        let run = BalanceRun { seed, outcome, map, seconds, builds, route, pick_seconds, calm_seconds };
        (world, run)
    }
}
