//! What it costs when a player is absent for a minute. Each absence begins in a fight, and is played three times
//! from the same world: with a bot as the player who stayed, with the autopilot, and with the hero left standing.

use std::fmt;

use serde::Serialize;
use strum::IntoEnumIterator;

use super::{FORMAT_VERSION, OnProgress, StudyTarget, advance, in_parallel, started_world};
use crate::game::{
    Control, Difficulty, GameEventKind, Job, Mode, Outcome, Phase, SeatId, TICKS_PER_SECOND, World, WorldSetup,
};

const ABSENCE_TICKS: u32 = 60 * TICKS_PER_SECOND;
/// A hero is in a fight with an enemy this near.
const FIGHT_RADIUS: u8 = 3;
/// About how many absences one run yields.
const PER_RUN: usize = 12;
const TICKS_APART: u32 = 80 * TICKS_PER_SECOND;

/// The results of many absences, under each of the three kinds of control.
#[derive(Clone, Debug, Serialize)]
pub struct AbsenceStudy {
    pub version: u32,
    pub mode: Mode,
    pub absences: u32,
    pub present: AbsenceTotals,
    pub autopilot: AbsenceTotals,
    pub standing: AbsenceTotals,
    pub jobs: Vec<JobAbsences>,
    pub targets: Vec<StudyTarget>,
}

/// The absences that began in one job, and how many of them downed the autopilot.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct JobAbsences {
    pub job: Job,
    pub absences: u64,
    pub downed: u64,
}

/// What happened under one kind of control, summed over absences.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct AbsenceTotals {
    /// Absences in which the hero was downed.
    pub downed: u64,
    pub items_used: u64,
    /// Relics picked, sites worked, purchases and changes of the throttle.
    pub choices_made: u64,
    pub crew_downs: u64,
    pub crew_kills: u64,
    pub metres: u64,
    pub runs_lost: u64,
}

impl std::iter::Sum for AbsenceTotals {
    fn sum<I: Iterator<Item = Self>>(results: I) -> Self {
        results.fold(Self::default(), |a, b| Self {
            downed: a.downed + b.downed,
            items_used: a.items_used + b.items_used,
            choices_made: a.choices_made + b.choices_made,
            crew_downs: a.crew_downs + b.crew_downs,
            crew_kills: a.crew_kills + b.crew_kills,
            metres: a.metres + b.metres,
            runs_lost: a.runs_lost + b.runs_lost,
        })
    }
}

fn play_absence(mut world: World, seat: SeatId, control: Control) -> AbsenceTotals {
    let kills = |world: &World| world.view().heroes.iter().map(|hero| u64::from(hero.tally.kills)).sum::<u64>();
    let (kills_before, metres_before) = (kills(&world), world.metres_hauled());
    world.set_control(seat, control);
    (0..ABSENCE_TICKS).for_each(|_| advance(&mut world));
    let events = world.take_events();
    let downs = events.iter().filter(|event| matches!(event.deed, GameEventKind::Downed { .. }));
    let used =
        events.iter().filter(|event| event.who == Some(seat) && matches!(event.deed, GameEventKind::ItemUsed { .. }));
    AbsenceTotals {
        downed: downs.clone().any(|event| event.who == Some(seat)).into(),
        items_used: used.count() as u64,
        choices_made: events.iter().filter(|event| event.who == Some(seat) && is_choice(&event.deed)).count() as u64,
        crew_downs: downs.count() as u64,
        crew_kills: kills(&world) - kills_before,
        metres: (world.metres_hauled() - metres_before).into(),
        runs_lost: matches!(world.phase(), Phase::Ended(outcome) if outcome != Outcome::Won).into(),
    }
}

fn is_choice(deed: &GameEventKind) -> bool {
    use GameEventKind::{Fitted, RelicPicked, SegmentMended, SiteWorked, ThrottleSet};
    matches!(deed, RelicPicked { .. } | SiteWorked { .. } | ThrottleSet { .. } | Fitted { .. } | SegmentMended { .. })
}

/// The absences of one run, with the seats taking turns.
fn absences_in(mode: Mode, seed: u64) -> Vec<(Job, [AbsenceTotals; 3])> {
    let mut world = started_world(WorldSetup::new(mode, seed, Difficulty::Normal), &[None; 4], Control::Bot);
    let seats: Vec<_> = SeatId::all().take(4).collect();
    let mut found = Vec::new();
    let mut due = world.now() + (seed % 8 * u64::from(TICKS_APART) / 8) as u32;
    while world.phase().is_under_way() {
        advance(&mut world);
        world.take_events();
        let seat = seats[(found.len() + seed as usize) % seats.len()];
        if world.now() >= due && is_fighting(&world, seat) {
            let controls = [Control::Bot, Control::Autopilot, Control::Standing];
            let totals = controls.map(|control| play_absence(world.clone(), seat, control));
            found.push((world.as_view().mine.gallery.job, totals));
            due = world.now() + TICKS_APART;
        }
    }
    found
}

fn is_fighting(world: &World, seat: SeatId) -> bool {
    let hero = world.hero(seat).filter(|hero| hero.can_act() && hero.target.is_some());
    hero.is_some_and(|hero| world.view().enemies.iter().any(|enemy| enemy.pos.is_within(FIGHT_RADIUS, hero.pos)))
}

pub fn absence_study(mode: Mode, absences: u32, on_progress: OnProgress) -> AbsenceStudy {
    let wanted = absences.max(1) as usize;
    let (mut results, mut next_seed) = (Vec::new(), 1);
    while results.len() < wanted {
        let (done, missing) = (results.len() as u64, wanted - results.len());
        let seeds: Vec<u64> = (next_seed..).take(missing.div_ceil(PER_RUN)).collect();
        next_seed += seeds.len() as u64;
        let on_run = |runs, of_runs| on_progress(done + missing as u64 * runs / (of_runs + 1), wanted as u64);
        results.extend(in_parallel(&seeds, &on_run, |&seed| absences_in(mode, seed)).into_iter().flatten());
    }
    on_progress(wanted as u64, wanted as u64);
    results.truncate(wanted);
    let [present, autopilot, standing]: [AbsenceTotals; 3] =
        [0, 1, 2].map(|control| results.iter().map(|(_, by_control)| by_control[control]).sum());
    let in_job = |job| {
        let downs =
            results.iter().filter(|&&(began_in, _)| began_in == job).map(|(_, [_, autopilot, _])| autopilot.downed);
        JobAbsences { job, absences: downs.clone().count() as u64, downed: downs.sum() }
    };
    let jobs: Vec<_> = Job::iter().map(in_job).collect();
    let is_no_gain = autopilot.metres <= present.metres && autopilot.crew_downs >= present.crew_downs;
    let targets = vec![
        StudyTarget::new("the autopilot is downed in at most 5% of absences", 20 * autopilot.downed <= wanted as u64),
        StudyTarget::new("and so in every job", jobs.iter().all(|job| 20 * job.downed <= job.absences)),
        StudyTarget::new(
            "and at most a quarter as often as a hero left standing",
            4 * autopilot.downed <= standing.downed,
        ),
        StudyTarget::new("it uses no item", autopilot.items_used == 0),
        StudyTarget::new("it makes no choice", autopilot.choices_made == 0),
        StudyTarget::new("the crew hauls no farther, and falls no less, for the absence", is_no_gain),
    ];
    AbsenceStudy { version: FORMAT_VERSION, mode, absences: wanted as u32, present, autopilot, standing, jobs, targets }
}

impl AbsenceStudy {
    pub fn meets_targets(&self) -> bool {
        self.targets.iter().all(|target| target.met)
    }
}

impl fmt::Display for AbsenceStudy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{} absences of 60 s, begun in a fight; four bots on normal\n", self.absences)?;
        writeln!(f, "hero is         downed  items used  crew downs  crew kills  metres  runs lost")?;
        for (name, totals) in [("present", self.present), ("on autopilot", self.autopilot), ("standing", self.standing)]
        {
            let AbsenceTotals { downed, items_used, crew_downs, crew_kills, metres, runs_lost, .. } = totals;
            let percent = 100.0 * downed as f64 / f64::from(self.absences);
            writeln!(
                f,
                "{name:<14}{percent:>7.1}%{items_used:>12}{crew_downs:>12}{crew_kills:>12}{metres:>8}{runs_lost:>11}"
            )?;
        }
        writeln!(f, "\njob        absences  autopilot downed")?;
        for JobAbsences { job, absences, downed } in &self.jobs {
            writeln!(f, "{:<10}{absences:>9}{downed:>18}", job.title())?;
        }
        self.targets.iter().try_for_each(|target| write!(f, "\n{target}"))
    }
}
