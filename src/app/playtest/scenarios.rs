//! Playing scenario files, each with one seed or many, and reporting the results.

use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::files::NamedScenario;
use super::junit::{JunitCase, JunitFile, JunitResult};
use super::output::{REPORT_VERSION, print_json, progress_bar, verdict};
use crate::app::{AppError, print};
use crate::playtest::{Scenario, ScenarioFailure, ScenarioRunner, TimelineEntry, in_parallel, timeline_text};

/// Of the seeds with which one scenario fails, this many are explained with their timelines.
const FAILURES_EXPLAINED: usize = 3;
/// Runs whose timelines are held in memory at once.
const ROUND: usize = 200;
const SEEDS_LISTED: usize = 50;

pub struct ScenarioOptions {
    /// How many seeds to play each scenario with, if they are swept.
    pub seeds: Option<u32>,
    pub timeline: bool,
    pub json: bool,
}

/// One scenario, played with one seed.
struct PlayedSeed {
    seed: u64,
    failure: Option<ScenarioFailure>,
    /// That of a run that passed, if it was asked for.
    timeline: Option<Vec<TimelineEntry>>,
    played: Duration,
    took: Duration,
}

struct PlayedScenario<'a> {
    file: String,
    about: &'a str,
    is_sweep: bool,
    runs: Vec<PlayedSeed>,
}

pub fn play_all(
    scenarios: &[NamedScenario],
    options: &ScenarioOptions,
    junit: Option<JunitFile>,
) -> Result<(), AppError> {
    let (bar, began) = (progress_bar(), Instant::now());
    let count = scenarios.len() as u64 * u64::from(options.seeds.unwrap_or(1));
    bar.set_length(count);
    let mut results = Vec::new();
    for NamedScenario { file, scenario } in scenarios {
        let (file, is_sweep) = (file.display().to_string(), options.seeds.is_some());
        let runs = sweep(scenario, options, &|| bar.inc(1));
        let played = PlayedScenario { file, about: &scenario.about, is_sweep, runs };
        if !options.json {
            bar.suspend(|| print(played.text()))?;
        }
        results.push(played);
    }
    bar.finish_and_clear();
    let took = began.elapsed();
    let failed = results.iter().flat_map(PlayedScenario::failures).count() as u64;
    if options.json {
        let (took_ms, runs) = (took.as_millis() as u64, Vec::from_iter(results.iter().flat_map(PlayedScenario::json)));
        print_json(&json!({ "version": REPORT_VERSION, "failed": failed, "took_ms": took_ms, "scenarios": runs }))?;
    } else {
        print(format!("{} of {count} passed in {:.1} s\n", count - failed, took.as_secs_f64()))?;
    }
    if let Some(junit) = junit {
        junit.write(&Vec::from_iter(results.iter().flat_map(PlayedScenario::junit_cases)))?;
    }
    verdict(failed, count, if options.seeds.is_some() { "runs" } else { "scenarios" })
}

fn sweep(scenario: &Scenario, options: &ScenarioOptions, on_done: &(dyn Fn() + Sync)) -> Vec<PlayedSeed> {
    let seeds: Vec<_> = (0..options.seeds.unwrap_or(1)).map(|more| scenario.seed.wrapping_add(more.into())).collect();
    let (mut runs, mut failed) = (Vec::new(), 0);
    for round in seeds.chunks(ROUND) {
        for mut run in in_parallel(round, &|_, _| on_done(), |&seed| play(scenario, seed, options.timeline)) {
            failed += usize::from(run.failure.is_some());
            if let Some(failure) = run.failure.as_mut().filter(|_| failed > FAILURES_EXPLAINED) {
                failure.timeline = Vec::new();
            }
            runs.push(run);
        }
    }
    runs
}

fn play(scenario: &Scenario, seed: u64, with_timeline: bool) -> PlayedSeed {
    let (scenario, began) = (Scenario { seed, ..scenario.clone() }, Instant::now());
    let runner = ScenarioRunner::new(&scenario);
    let outcome = if with_timeline { runner.with_whole_timeline() } else { runner }.play_to_end();
    let timeline = (with_timeline && outcome.failure.is_none()).then_some(outcome.timeline);
    PlayedSeed { seed, failure: outcome.failure, timeline, played: outcome.played, took: began.elapsed() }
}

impl PlayedScenario<'_> {
    fn failures(&self) -> impl Iterator<Item = (u64, &ScenarioFailure)> {
        self.runs.iter().filter_map(|run| Some((run.seed, run.failure.as_ref()?)))
    }

    fn text(&self) -> String {
        let Self { file, about, runs, .. } = self;
        let failed = self.failures().count();
        let verdict = if failed > 0 { "FAILED" } else { "ok" };
        let mut text = format!("{verdict:<8}{file}: {about}\n");
        if self.is_sweep && failed > 0 {
            let seeds: Vec<_> = self.failures().take(SEEDS_LISTED).map(|(seed, _)| seed.to_string()).collect();
            let (seeds, more) = (seeds.join(", "), if failed > SEEDS_LISTED { " and more" } else { "" });
            text += &format!("  {failed} of {} seeds failed: {seeds}{more}. Play one again with --seed.\n", runs.len());
        }
        for (seed, failure) in self.failures().take(FAILURES_EXPLAINED) {
            text += &if self.is_sweep { format!("  seed      {seed}\n{failure}\n") } else { format!("{failure}\n") };
        }
        text.extend(runs.iter().filter_map(|run| run.timeline.as_deref()).map(timeline_text));
        text
    }

    fn json(&self) -> impl Iterator<Item = Value> {
        self.runs.iter().map(|PlayedSeed { seed, failure, timeline, played, .. }| {
            let mut run = json!({
                "file": self.file, "about": self.about, "seed": seed, "passed": failure.is_none(),
                "played_ms": played.as_millis() as u64, "failure": failure,
            });
            timeline.iter().for_each(|timeline| run["timeline"] = json!(timeline));
            run
        })
    }

    fn junit_cases(&self) -> impl Iterator<Item = JunitCase> {
        self.runs.iter().map(|run| JunitCase {
            class: self.file.clone(),
            name: if self.is_sweep { format!("{} (seed {})", self.about, run.seed) } else { self.about.to_owned() },
            took: run.took,
            result: match &run.failure {
                Some(failure) => JunitResult::Failed { message: summary(failure), details: failure.to_string() },
                None => JunitResult::Passed,
            },
            output: run.timeline.as_deref().map(timeline_text).unwrap_or_default(),
        })
    }
}

fn summary(failure: &ScenarioFailure) -> String {
    let found = if failure.actual.contains('\n') { "other text" } else { &failure.actual };
    format!("expected {}; found {found}", failure.expected)
}
