//! How often bots win the campaign, by difficulty and crew.

use std::fmt;
use std::ops::RangeInclusive;

use serde::Serialize;
use strum::IntoEnumIterator;

use super::scripted_player::ScriptedPlayer;
use super::{FORMAT_VERSION, OnProgress, StudyTarget, advance, in_parallel, started_world};
use crate::game::{Class, Control, Difficulty, Map, Outcome, Phase, SeatId, TICKS_PER_SECOND};

/// A run is stuck when it neither ends nor moves the cart for this long.
const STUCK_SECONDS: u32 = 10 * 60;

/// The results of the balance study: a row for each crew and difficulty.
#[derive(Clone, Debug, Serialize)]
pub struct BalanceTable {
    pub version: u32,
    /// Each row plays seeds 1 to this.
    pub seeds: u32,
    pub rows: Vec<BalanceRow>,
    pub targets: Vec<StudyTarget>,
}

/// How the runs of one crew at one difficulty ended.
#[derive(Clone, Debug, Serialize)]
pub struct BalanceRow {
    pub crew: String,
    pub difficulty: Difficulty,
    pub won: u32,
    pub crew_fell: u32,
    pub cart_broke: u32,
    pub stuck_seeds: Vec<u32>,
    /// How many runs were lost on each map.
    pub lost_on_map: Vec<u32>,
    /// How long the won runs took, without the time at camp.
    pub win_seconds: Option<WinTimes>,
}

/// The shortest, median and longest of the won runs, in seconds.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct WinTimes {
    pub least: u32,
    pub median: u32,
    pub most: u32,
}

/// A crew and a difficulty to play, and how often they should win.
struct BalanceStudyCase {
    name: String,
    difficulty: Difficulty,
    crew: Vec<Option<Class>>,
    control: Control,
    /// Takes the first seat, and leads.
    leader: Option<ScriptedPlayer>,
    win_target: WinTarget,
}

/// How often a crew should win.
enum WinTarget {
    WinPercent(RangeInclusive<u32>),
    CanWin,
    NeverWins,
}

/// How one seeded run ended.
struct BalanceRun {
    seed: u32,
    /// `None` when stuck.
    outcome: Option<Outcome>,
    map: u8,
    seconds: u32,
}

fn cases() -> Vec<BalanceStudyCase> {
    let bots = |name: &str, difficulty, crew, win_target| BalanceStudyCase {
        name: name.into(),
        difficulty,
        crew,
        control: Control::Bot,
        leader: None,
        win_target,
    };
    let mut cases = vec![
        bots("4 bots", Difficulty::Easy, vec![None; 4], WinTarget::WinPercent(85..=100)),
        bots("4 bots", Difficulty::Normal, vec![None; 4], WinTarget::WinPercent(40..=75)),
        bots("4 bots", Difficulty::Hard, vec![None; 4], WinTarget::WinPercent(0..=30)),
        BalanceStudyCase {
            control: Control::Player,
            ..bots("4 idle", Difficulty::Easy, vec![None; 4], WinTarget::NeverWins)
        },
        bots("2 bots", Difficulty::Normal, vec![None; 2], WinTarget::CanWin),
        bots("8 bots", Difficulty::Normal, vec![None; 8], WinTarget::CanWin),
    ];
    let alone = |class| bots(&format!("1 {class}"), Difficulty::Normal, vec![Some(class)], WinTarget::CanWin);
    cases.extend(Class::iter().map(alone));
    for leader in [ScriptedPlayer::Novice, ScriptedPlayer::Rover, ScriptedPlayer::Idler] {
        for difficulty in [Difficulty::Easy, Difficulty::Normal] {
            let case = bots(&format!("3 bots + {leader}"), difficulty, vec![None; 4], WinTarget::CanWin);
            cases.push(BalanceStudyCase { leader: Some(leader), ..case });
        }
    }
    cases
}

fn play(case: &BalanceStudyCase, seed: u32) -> BalanceRun {
    let mut world = started_world(seed.into(), case.difficulty, Map::campaign(), &case.crew, case.control);
    let leader = SeatId::all().next().zip(case.leader);
    if let Some((seat, _)) = leader {
        world.set_control(seat, Control::Player);
        world.set_leader(Some(seat));
    }
    let (mut metres, mut moved_at) = (0, world.now());
    let outcome = loop {
        let input = leader.map(|(seat, player)| (seat, player.decide(&world, seat)));
        advance(&mut world, input.as_slice());
        world.take_events();
        if world.metres_hauled() != metres {
            (metres, moved_at) = (world.metres_hauled(), world.now());
        }
        match world.phase() {
            Phase::Ended(outcome) => break Some(outcome),
            _ if moved_at.until(world.now()) > STUCK_SECONDS * TICKS_PER_SECOND => break None,
            _ => {}
        }
    };
    BalanceRun { seed, outcome, map: world.map_index(), seconds: world.now().0 / TICKS_PER_SECOND }
}

pub fn balance_table(seeds: u32, on_progress: OnProgress) -> BalanceTable {
    let (cases, seeds) = (cases(), seeds.max(1));
    let jobs: Vec<_> = cases.iter().flat_map(|case| (1..=seeds).map(move |seed| (case, seed))).collect();
    let played = in_parallel(&jobs, on_progress, |&(case, seed)| play(case, seed));
    let rows: Vec<_> =
        cases.iter().zip(played.chunks(seeds as usize)).map(|(case, runs)| BalanceRow::new(case, runs)).collect();
    let mut targets: Vec<_> = cases.iter().zip(&rows).map(|(case, row)| case.win_target.check(row, seeds)).collect();
    let mut wins = rows.iter().filter_map(|row| row.win_seconds);
    targets.extend([
        StudyTarget::new("every won run lasts 15 to 25 minutes", wins.all(|s| s.least >= 15 * 60 && s.most <= 25 * 60)),
        StudyTarget::new("no run gets stuck", rows.iter().all(|row| row.stuck_seeds.is_empty())),
    ]);
    BalanceTable { version: FORMAT_VERSION, seeds, rows, targets }
}

impl BalanceTable {
    pub fn meets_targets(&self) -> bool {
        self.targets.iter().all(|target| target.met)
    }
}

impl BalanceRow {
    fn new(case: &BalanceStudyCase, runs: &[BalanceRun]) -> Self {
        let ended = |outcome| runs.iter().filter(move |run| run.outcome == outcome);
        let count = |outcome| ended(Some(outcome)).count() as u32;
        let mut seconds: Vec<_> = ended(Some(Outcome::Won)).map(|run| run.seconds).collect();
        seconds.sort_unstable();
        let lost = runs.iter().filter(|run| run.outcome.is_some_and(|outcome| outcome != Outcome::Won));
        Self {
            crew: case.name.clone(),
            difficulty: case.difficulty,
            won: count(Outcome::Won),
            crew_fell: count(Outcome::CrewFell),
            cart_broke: count(Outcome::CartBroke),
            stuck_seeds: ended(None).map(|run| run.seed).collect(),
            lost_on_map: (0..Map::campaign().len())
                .map(|map| lost.clone().filter(|run| usize::from(run.map) == map).count() as u32)
                .collect(),
            win_seconds: seconds.last().map(|&most| WinTimes {
                least: seconds[0],
                median: seconds[seconds.len() / 2],
                most,
            }),
        }
    }
}

impl WinTarget {
    fn check(&self, row: &BalanceRow, seeds: u32) -> StudyTarget {
        let (claim, met) = match self {
            Self::WinPercent(range) => {
                let won = 100 * u64::from(row.won);
                let [low, high] = [range.start(), range.end()].map(|&percent| u64::from(percent) * u64::from(seeds));
                (format!("wins {} to {}%", range.start(), range.end()), (low..=high).contains(&won))
            }
            Self::CanWin => ("can win".to_owned(), row.won > 0),
            Self::NeverWins => ("never wins".to_owned(), row.won == 0),
        };
        StudyTarget::new(format!("a crew of {} on {} {claim}", row.crew, row.difficulty), met)
    }
}

impl fmt::Display for BalanceTable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "The campaign, seeds 1 to {}\n", self.seeds)?;
        writeln!(f, "crew             level    won  fell  broke  stuck  lost on map  a win takes (median)")?;
        for row in &self.rows {
            let BalanceRow { crew, difficulty, won, crew_fell, cart_broke, lost_on_map, .. } = row;
            let clock = |seconds: u32| format!("{}:{:02}", seconds / 60, seconds % 60);
            let spread = |s: WinTimes| format!("{} to {} ({})", clock(s.least), clock(s.most), clock(s.median));
            let (stuck, takes) = (row.stuck_seeds.len(), row.win_seconds.map_or("-".to_owned(), spread));
            write!(f, "{crew:<17}{difficulty:<7}{won:>5}{crew_fell:>6}{cart_broke:>7}{stuck:>7}")?;
            let lost: Vec<_> = lost_on_map.iter().map(|runs| format!("{runs:>3}")).collect();
            writeln!(f, "  {}  {takes}", lost.join(" "))?;
        }
        self.targets.iter().try_for_each(|target| write!(f, "\n{target}"))
    }
}
