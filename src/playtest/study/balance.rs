//! How often bots win, by mode, difficulty and crew.

use std::fmt;

use serde::Serialize;
use strum::IntoEnumIterator;

use super::balance_run::{
    ALL_OPEN, BOTS, BalanceRun, BalanceStudyCase, DODGER, IDLER, NO_DETOURS, NOVICE, RANDOM_PICKS, WinTarget,
};
use super::pace::RunPace;
use super::{FORMAT_VERSION, OnProgress, StudyTarget, in_parallel};
use crate::game::{Difficulty, Mode, Outcome, Relic, World, WorldSetup};

/// The results of the balance study: a row for each crew and difficulty.
#[derive(Clone, Debug, Serialize)]
pub struct BalanceTable {
    pub version: u32,
    pub mode: Mode,
    pub first_seed: u32,
    /// How many runs each row plays.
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
    #[serde(skip_serializing_if = "Option::is_none")]
    pub commonest_relic: Option<CommonestRelic>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub commonest_fusion: Option<CommonestRelic>,
    pub pace: RunPace,
}

/// The shortest, median and longest of the won runs, in seconds.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct WinTimes {
    pub least: u32,
    pub median: u32,
    pub most: u32,
}

/// The relic that is in the most winning builds, where a build is one hero's relics.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct CommonestRelic {
    pub relic: Relic,
    pub builds: u32,
    pub of: u32,
    /// The number of picks in a winning build, rounded.
    pub mean_build_size: u32,
}

/// Plays `seeds` runs with each crew, from `first_seed`.
pub fn balance_table(mode: Mode, first_seed: u32, seeds: u32, on_progress: OnProgress) -> BalanceTable {
    let (cases, seeds) = (BalanceStudyCase::all(mode), seeds.max(1));
    let jobs: Vec<_> =
        cases.iter().flat_map(|case| (0..seeds).map(move |nth| (case, first_seed.wrapping_add(nth)))).collect();
    let played = in_parallel(&jobs, on_progress, |&(case, seed)| case.play(mode, seed).1);
    let maps = World::new(WorldSetup::new(mode, 0, Difficulty::Normal)).view().progress.maps;
    let rows: Vec<_> =
        cases.iter().zip(played.chunks(seeds as usize)).map(|(case, runs)| BalanceRow::new(case, runs, maps)).collect();
    let checks = cases.iter().zip(&rows).filter_map(|(case, row)| Some(case.win_target.as_ref()?.check(row, seeds)));
    let mut targets: Vec<_> = checks.collect();
    let mut wins = rows.iter().filter_map(|row| row.win_seconds);
    targets.extend(comparisons(&cases, &rows, seeds));
    targets.extend([
        StudyTarget::new("every won run lasts 15 to 25 minutes", wins.all(|s| s.least >= 15 * 60 && s.most <= 25 * 60)),
        StudyTarget::new("no run gets stuck", rows.iter().all(|row| row.stuck_seeds.is_empty())),
    ]);
    BalanceTable { version: FORMAT_VERSION, mode, first_seed, seeds, rows, targets }
}

/// The claims that compare rows: playing matters, and choosing matters.
fn comparisons(cases: &[BalanceStudyCase], rows: &[BalanceRow], seeds: u32) -> Vec<StudyTarget> {
    let row = |crew: &str| rows.iter().find(|row| row.crew == crew && row.difficulty == Difficulty::Normal);
    let won = |crew| row(crew).map_or(0, |row| row.won);
    let leads_by = |points: u32, more: u32, less: u32| {
        100 * u64::from(more) >= 100 * u64::from(less) + u64::from(points) * u64::from(seeds)
    };
    let wins_where = |wanted: fn(&BalanceStudyCase) -> bool| {
        cases.iter().zip(rows).filter(move |(case, _)| wanted(case)).map(|(_, row)| row.won)
    };
    let spread = |wanted| wins_where(wanted).max().unwrap_or(0) - wins_where(wanted).min().unwrap_or(0);
    let fusions =
        rows.iter().filter(|row| [BOTS, ALL_OPEN, NOVICE].contains(&&*row.crew)).filter_map(|row| row.commonest_fusion);
    let lost = row(BOTS).map_or(&[][..], |row| &row.lost_on_map);
    let commonest = row(BOTS).and_then(|row| row.commonest_relic);
    [
        ("on normal, the novice wins at least 20 points more than the idler", leads_by(20, won(NOVICE), won(IDLER))),
        ("a novice who also dodges and aims wins at least 20 points more", leads_by(20, won(DODGER), won(NOVICE))),
        ("deeds give 4 bots at most 10 points more", !leads_by(11, won(ALL_OPEN), won(BOTS))),
        ("no fusion is in more than a third of the winning builds", fusions.clone().all(|it| 3 * it.builds <= it.of)),
        ("the novice's weapons are within 20 points of each other", 5 * spread(|case| case.weapon.is_some()) <= seeds),
        ("random picks cost at least 15 points", leads_by(15, won(BOTS), won(RANDOM_PICKS))),
        ("taking no detours costs at least 15 points", leads_by(15, won(BOTS), won(NO_DETOURS))),
        (
            "no fixed throttle beats using it",
            wins_where(|case| case.habits.fixed_throttle.is_some()).all(|fixed| fixed <= won(BOTS)),
        ),
        (
            "no relic is in more than half of the winning builds of 4 bots on normal",
            commonest.is_some_and(|commonest| 2 * commonest.builds <= commonest.of),
        ),
        (
            "each gallery takes at least a tenth of the runs that 4 bots lose on normal",
            lost.iter().all(|&here| 10 * here >= lost.iter().sum()),
        ),
        ("the classes alone are within 20 points of each other", 5 * spread(|case| case.crew.len() == 1) <= seeds),
    ]
    .into_iter()
    .map(|(claim, met)| StudyTarget::new(claim, met))
    .chain(row(NOVICE).into_iter().flat_map(|row| row.pace.targets()))
    .collect()
}

impl CommonestRelic {
    fn among(runs: &[BalanceRun], counts: fn(&Relic) -> bool) -> Option<Self> {
        let won = runs.iter().filter(|run| run.outcome == Some(Outcome::Won));
        let all = won.flat_map(|run| &run.builds);
        let holders = |relic| (all.clone().filter(|build| build.contains(&relic)).count() as u32, relic);
        let (builds, relic) = Relic::iter().filter(counts).map(holders).max().filter(|&(builds, _)| builds > 0)?;
        let of = all.clone().count() as u32;
        Some(Self { relic, builds, of, mean_build_size: (all.flatten().count() as u32 + of / 2) / of })
    }
}

impl BalanceTable {
    pub fn meets_targets(&self) -> bool {
        self.targets.iter().all(|target| target.met)
    }
}

impl BalanceRow {
    fn new(case: &BalanceStudyCase, runs: &[BalanceRun], maps: u8) -> Self {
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
            lost_on_map: (0..maps).map(|map| lost.clone().filter(|run| run.map == map).count() as u32).collect(),
            win_seconds: seconds.last().map(|&most| WinTimes {
                least: seconds[0],
                median: seconds[seconds.len() / 2],
                most,
            }),
            commonest_relic: CommonestRelic::among(runs, |_| true),
            commonest_fusion: CommonestRelic::among(runs, |relic| relic.parts().is_some()),
            pace: RunPace::of(runs, maps),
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
        let (title, last) = (
            if self.mode == Mode::Campaign { "The campaign" } else { self.mode.title() },
            self.first_seed.wrapping_add(self.seeds - 1),
        );
        writeln!(f, "{title}, seeds {} to {last}\n", self.first_seed)?;
        let width = self.rows.iter().map(|row| row.crew.len() + 2).max().unwrap_or(0);
        let lost_width = self.rows.first().map_or(0, |row| 4 * row.lost_on_map.len());
        writeln!(
            f,
            "{:<width$}level    won  fell  broke  stuck  {:<lost_width$} a win takes (median)",
            "crew", "lost on map"
        )?;
        for row in &self.rows {
            let BalanceRow { crew, difficulty, won, crew_fell, cart_broke, lost_on_map, .. } = row;
            let clock = |seconds: u32| format!("{}:{:02}", seconds / 60, seconds % 60);
            let spread = |s: WinTimes| format!("{} to {} ({})", clock(s.least), clock(s.most), clock(s.median));
            let (stuck, takes) = (row.stuck_seeds.len(), row.win_seconds.map_or("-".to_owned(), spread));
            write!(f, "{crew:<width$}{difficulty:<7}{won:>5}{crew_fell:>6}{cart_broke:>7}{stuck:>7}")?;
            let lost: Vec<_> = lost_on_map.iter().map(|runs| format!("{runs:>3}")).collect();
            writeln!(f, "  {}  {takes}", lost.join(" "))?;
        }
        self.targets.iter().try_for_each(|target| write!(f, "\n{target}"))
    }
}
