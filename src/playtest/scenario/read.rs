//! From a file's text to a [`Scenario`], or to the line that is wrong.

use std::time::Duration;

use serde::Deserialize;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::values::LONGEST;
use super::{
    MachineKind, PlayerSpec, Scenario, ScenarioPlayerName, ScenarioStart, ScenarioStep, StepAction, StepCheck,
    StepWait, TimeSpan,
};
use crate::game::{CaseInsensitiveEnum, Difficulty, MAX_SEATS, Map, Mode, Peril, is_printable};
use crate::protocol::{AbsencePolicy, AbsenceRules, ExpiryPolicy, RulesPreset, Seconds};
use crate::toml_reader::{TomlError, from_toml_table};

pub const VERSION: i64 = 1;
pub const MAX_SCENARIO_BYTES: usize = 256 * 1024;
/// After repeats are written out.
const MAX_STEPS: usize = 10_000;
const MAX_PLAYERS: usize = 16;
const DEFAULT_WITHIN: TimeSpan = TimeSpan(Duration::from_secs(30));
const EVERYONE: &str = "everyone";

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {problem}")]
pub struct ScenarioError {
    pub line: usize,
    pub problem: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ScenarioFile {
    #[serde(rename = "version")]
    _version: i64,
    about: String,
    #[serde(default)]
    seed: u64,
    mode: Option<CaseInsensitiveEnum<Mode>>,
    peril: Option<Spanned<u8>>,
    #[serde(default, alias = "map")]
    maps: Vec<Spanned<String>>,
    difficulty: Option<CaseInsensitiveEnum<Difficulty>>,
    #[serde(default, deserialize_with = "crate::game::keyword")]
    rules: RulesPreset,
    grace: Option<Spanned<Seconds>>,
    absent: Option<CaseInsensitiveEnum<AbsencePolicy>>,
    #[serde(alias = "on-expiry")]
    on_expiry: Option<CaseInsensitiveEnum<ExpiryPolicy>>,
    seats: Option<Spanned<u8>>,
    bots: Option<Spanned<u8>>,
    rooms: Option<Spanned<u8>>,
    password: Option<String>,
    #[serde(default, deserialize_with = "crate::game::keyword")]
    begins: ScenarioStart,
    #[serde(default, alias = "hand-over")]
    hand_over: bool,
    headless: Option<bool>,
    players: Spanned<Vec<PlayerSpec>>,
    steps: Spanned<Vec<Spanned<RawScenarioStep>>>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct RawScenarioStep {
    at: Option<TimeSpan>,
    after: Option<TimeSpan>,
    when: Vec<StepCheck>,
    within: Option<TimeSpan>,
    throughout: Vec<StepCheck>,
    who: Vec<ScenarioPlayerName>,
    #[serde(rename = "do")]
    actions: Vec<StepAction>,
    expect: Vec<StepCheck>,
    optional: bool,
    repeat: Option<usize>,
    steps: Vec<Spanned<RawScenarioStep>>,
}

struct ScenarioSourceText<'a>(&'a str);

impl ScenarioSourceText<'_> {
    fn line(&self, byte: usize) -> usize {
        1 + self.0.bytes().take(byte).filter(|&byte| byte == b'\n').count()
    }

    fn error_at(&self, byte: usize, problem: impl AsRef<str>) -> ScenarioError {
        ScenarioError { line: self.line(byte), problem: printable(problem.as_ref()) }
    }

    fn syntax_error(&self, error: &TomlError) -> ScenarioError {
        self.error_at(error.span().map_or(0, |span| span.start), error.message())
    }

    fn count(&self, number: Option<Spanned<u8>>, allowed: std::ops::Range<u8>) -> Result<Option<u8>, ScenarioError> {
        match number {
            Some(number) if !allowed.contains(number.get_ref()) => {
                Err(self.error_at(number.span().start, format!("expected {} to {}", allowed.start, allowed.end - 1)))
            }
            number => Ok(number.map(Spanned::into_inner)),
        }
    }
}

fn printable(text: &str) -> String {
    let words = text.split_whitespace().collect::<Vec<_>>().join(" ");
    words.chars().map(|c| if is_printable(c) { c } else { '?' }).take(1_200).collect()
}

impl Scenario {
    /// `find_map` is asked for any map that is not built in.
    pub fn read(text: &str, find_map: impl Fn(&str) -> Result<Map, String>) -> Result<Self, ScenarioError> {
        let source = ScenarioSourceText(text.trim_start_matches('\u{feff}'));
        if text.len() > MAX_SCENARIO_BYTES {
            return Err(source.error_at(0, format!("a scenario is at most {} KiB", MAX_SCENARIO_BYTES / 1024)));
        }
        let mut root = DeTable::parse(source.0).map_err(|error| source.syntax_error(&error.into()))?;
        normalise(root.get_mut(), "", &source)?;
        // The version goes first: a later format's new keys are not spelling mistakes.
        if let Some(version) = root.get_ref().get("version")
            && version.get_ref().as_integer().is_none_or(|number| number.as_str().parse() != Ok(VERSION))
        {
            let problem = format!("this release reads only version {VERSION}, written without quotes");
            return Err(source.error_at(version.span().start, problem));
        }
        let file: ScenarioFile = from_toml_table(root).map_err(|error| source.syntax_error(&error))?;

        let map = |name: &Spanned<String>| match Map::built_in(name.get_ref()) {
            Some(map) => Ok(map),
            None => find_map(name.get_ref().trim()).map_err(|problem| source.error_at(name.span().start, problem)),
        };
        let maps: Vec<_> = file.maps.iter().map(map).collect::<Result<_, _>>()?;
        if let Some(grace) = file.grace.as_ref().filter(|grace| grace.get_ref().0 > LONGEST) {
            return Err(source.error_at(grace.span().start, "`grace` is at most a year"));
        }
        let is_headless = file.headless.unwrap_or(!file.hand_over);
        let usual = AbsenceRules::from(file.rules);
        let mut scenario = Self {
            about: printable(&file.about),
            seed: file.seed,
            mode: file.mode.map_or(Mode::Campaign, |chosen| chosen.0),
            peril: source.count(file.peril, 0..Peril::HIGHEST.level() + 1)?.unwrap_or(0).into(),
            maps,
            difficulty: file.difficulty.map_or(Difficulty::Normal, |chosen| chosen.0),
            rules: AbsenceRules {
                grace: file.grace.map_or(usual.grace, |grace| grace.get_ref().0.into()),
                absent: file.absent.map_or(usual.absent, |chosen| chosen.0),
                on_expiry: file.on_expiry.map_or(usual.on_expiry, |chosen| chosen.0),
                ..usual
            },
            seats: source.count(file.seats, 1..MAX_SEATS + 1)?.unwrap_or(MAX_SEATS),
            bots: source.count(file.bots, 0..MAX_SEATS)?.unwrap_or(0),
            rooms: source.count(file.rooms, 1..101)?.unwrap_or(1),
            password: file.password,
            begins: file.begins,
            hand_over: file.hand_over,
            is_headless,
            reads_screens: false,
            players: checked_players(file.players, is_headless, &source)?,
            steps: Vec::new(),
            traces: Default::default(),
            program_folder: None,
        };
        let steps_begin = file.steps.span().start;
        scenario.steps = scenario.expand_repeats(file.steps.into_inner(), &source)?;
        scenario.reads_screens = scenario.steps.iter().flat_map(ScenarioStep::checks).any(StepCheck::reads_screen);
        let asks = |step: &ScenarioStep| {
            matches!(step.wait, StepWait::When { .. }) && !step.optional
                || !step.expect.is_empty()
                || !step.throughout.is_empty()
        };
        if !scenario.steps.iter().any(asks) {
            return Err(source.error_at(steps_begin, "no step has an `expect`, a `when` or a `throughout`"));
        }
        Ok(scenario)
    }

    fn expand_repeats(
        &self,
        written: Vec<Spanned<RawScenarioStep>>,
        source: &ScenarioSourceText,
    ) -> Result<Vec<ScenarioStep>, ScenarioError> {
        let mut steps = Vec::new();
        for step in written {
            let (span, mut step) = (step.span(), step.into_inner());
            let (times, inner) = (step.repeat.take(), std::mem::take(&mut step.steps));
            let round = match times {
                None if inner.is_empty() => {
                    let text = printable(source.0.get(span.clone()).unwrap_or_default());
                    let step = self.step(step, source.line(span.start), text);
                    vec![step.map_err(|problem| source.error_at(span.start, problem))?]
                }
                Some(1..) if !inner.is_empty() && step.is_empty() && step.who.is_empty() && !step.optional => {
                    self.expand_repeats(inner, source)?
                }
                _ => {
                    return Err(
                        source.error_at(span.start, "a block has `repeat`, of 1 or more, `steps` and no other key")
                    );
                }
            };
            let more = round.len().saturating_mul(times.unwrap_or(1));
            if more > MAX_STEPS - steps.len() {
                return Err(source.error_at(span.start, format!("a scenario has at most {MAX_STEPS} steps")));
            }
            steps.extend(round.into_iter().cycle().take(more));
        }
        Ok(steps)
    }

    fn step(&self, written: RawScenarioStep, line: usize, text: String) -> Result<ScenarioStep, String> {
        if written.is_empty() {
            return Err("this step does nothing".to_owned());
        }
        let RawScenarioStep { at, after, when, within, throughout, mut who, actions, expect, optional, .. } = written;
        if who.iter().any(|player| player.is(EVERYONE)) {
            who = self.players.iter().map(|spec| ScenarioPlayerName(spec.name().clone())).collect();
        }
        let mut named = actions.iter().flat_map(StepAction::mentions).chain(who.iter().cloned());
        if let Some(ScenarioPlayerName(stranger)) = named.find(|player| self.place_of(&player.0).is_none()) {
            return Err(format!("no player is called {:?}", &*stranger));
        }
        let mut checks = when.iter().chain(&throughout).chain(&expect);
        if who.is_empty() && (actions.iter().any(StepAction::needs_player) || checks.any(StepCheck::needs_player)) {
            return Err("this step needs a `who`".to_owned());
        }
        if optional && !expect.is_empty() {
            return Err("an `optional` step may be passed over, so it cannot have an `expect`".to_owned());
        }
        let wait = match (at, after, when.is_empty(), within) {
            (None, None, true, None) if !throughout.is_empty() => {
                return Err("`throughout` needs an `at`, an `after` or a `when` to last until".to_owned());
            }
            (Some(time), None, true, None) => StepWait::At(time),
            (None, pause, true, None) => StepWait::After(pause.unwrap_or_default()),
            (None, None, false, _) => StepWait::When { checks: when, within: within.unwrap_or(DEFAULT_WITHIN) },
            _ => return Err("a step has one of `at`, `after` and `when`, and `within` goes with `when`".to_owned()),
        };
        Ok(ScenarioStep { line, text, who, wait, throughout, actions, expect, optional })
    }
}

impl RawScenarioStep {
    fn is_empty(&self) -> bool {
        let has_no_time = self.at.or(self.after).or(self.within).is_none();
        has_no_time
            && self.actions.is_empty()
            && [&self.when, &self.throughout, &self.expect].iter().all(|c| c.is_empty())
    }
}

fn checked_players(
    players: Spanned<Vec<PlayerSpec>>,
    is_headless: bool,
    source: &ScenarioSourceText,
) -> Result<Vec<PlayerSpec>, ScenarioError> {
    if !(1..=MAX_PLAYERS).contains(&players.get_ref().len()) {
        return Err(source.error_at(players.span().start, format!("a scenario has 1 to {MAX_PLAYERS} players")));
    }
    let players = players.into_inner();
    for (place, spec) in players.iter().enumerate() {
        let name = ScenarioPlayerName(spec.name().clone());
        if name.0.is_empty() || name.is(EVERYONE) || players[..place].iter().any(|other| name.is(other.name())) {
            return Err(source.error_at(spec.name.span().start, "each player needs a name of their own"));
        }
        if place == 0 && !is_headless && spec.machine == MachineKind::Ssh {
            return Err(source.error_at(spec.name.span().start, "the first player hosts, and so cannot play by ssh"));
        }
        if let Some(reached) = &spec.reaches
            && let Some(stranger) = reached.get_ref().iter().find(|it| players.iter().all(|other| !it.is(other.name())))
        {
            return Err(source.error_at(reached.span().start, format!("no player is called {:?}", &*stranger.0)));
        }
    }
    Ok(players)
}

/// Puts keys in lower case, and gives the shorthands the one shape that the types expect.
fn normalise(table: &mut DeTable, parent: &str, source: &ScenarioSourceText) -> Result<(), ScenarioError> {
    for (mut key, mut value) in std::mem::take(table) {
        *key.get_mut() = key.get_ref().trim().to_lowercase().into();
        let (name, span) = (key.get_ref().as_ref(), value.span());
        descend(&mut value, name, source)?;
        let list = match name {
            "map" | "maps" if parent.is_empty() => Some(each(value.clone())),
            "who" if parent == "steps" => Some(each(value.clone())),
            "events" if value.get_ref().as_table().is_some_and(|kinds| kinds.is_empty()) => {
                Some(Vec::new().into_iter())
            }
            "do" | "when" | "throughout" | "expect" | "not" => {
                Some(each(value.clone()).flat_map(entries).collect::<Vec<_>>().into_iter())
            }
            _ => None,
        };
        if let Some(list) = list {
            if list.len() == 0 {
                return Err(source.error_at(span.start, format!("`{name}` is empty")));
            }
            value = Spanned::new(span, DeValue::Array(list.collect()));
        }
        let at = key.span().start;
        if table.insert(key, value).is_some() {
            return Err(source.error_at(at, "this key is given twice"));
        }
    }
    Ok(())
}

fn descend(value: &mut Spanned<DeValue>, key: &str, source: &ScenarioSourceText) -> Result<(), ScenarioError> {
    let names_a_variant = matches!(key, "do" | "stage" | "at" | "vote_for" | "vote_against" | "buy" | "kind");
    let span = value.span();
    match value.get_mut() {
        // Its one field is optional, so it may be written as a word.
        DeValue::String(word) if key == "stage" && word.trim().eq_ignore_ascii_case("jump_to_gate") => {
            let no_fields = Spanned::new(span.clone(), DeValue::Table(DeTable::new()));
            *value.get_mut() =
                DeValue::Table([(Spanned::new(span, "jump_to_gate".into()), no_fields)].into_iter().collect());
        }
        DeValue::String(word) if names_a_variant => *word = word.trim().to_lowercase().into(),
        DeValue::Table(table) => normalise(table, key, source)?,
        DeValue::Array(items) => items.iter_mut().try_for_each(|item| descend(item, key, source))?,
        _ => {}
    }
    Ok(())
}

/// One value stands for a list of one.
fn each(value: Spanned<DeValue>) -> std::vec::IntoIter<Spanned<DeValue>> {
    let items = match value.get_ref() {
        DeValue::Array(items) => items.to_vec(),
        _ => vec![value],
    };
    items.into_iter()
}

/// A table as one table for each key, in the order written. Some keys stand for one entry for each of their values.
fn entries(value: Spanned<DeValue>) -> Vec<Spanned<DeValue>> {
    let DeValue::Table(table) = value.get_ref() else { return vec![value] };
    let mut entries = Vec::new();
    for (key, value) in table {
        let is_plural = matches!(
            key.get_ref().as_ref(),
            "screen" | "told" | "recap" | "unchanged" | "event" | "stage" | "split_from" | "deaf_to"
        );
        let values = if is_plural { each(value.clone()).collect() } else { Vec::new() };
        for value in if values.is_empty() { vec![value.clone()] } else { values } {
            entries.push(Spanned::new(key.span(), DeValue::Table([(key.clone(), value)].into_iter().collect())));
        }
    }
    entries.sort_by_key(|entry| entry.span().start);
    entries
}
