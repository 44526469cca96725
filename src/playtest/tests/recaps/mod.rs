//! Holds recaps against the world. Players drop in the middle of fights, and the screen that each comes back to is
//! read as text, at 80×24. Nothing here uses the recap's code or the event log.

mod reading;
mod truth;

use std::collections::BTreeMap;
use std::time::Duration;

use self::truth::{GapTruth, WorldSample};
use crate::game::{Mode, Phase, SeatId, SeededRng, StagedWorldChange};
use crate::playtest::scenario::{PlayStyle, ScenarioPlayerName, StepAction};
use crate::playtest::sim::Sim;
use crate::playtest::{Scenario, ScenarioRunner};
use crate::protocol::{TICK, Tick};

const NAMES: [&str; 4] = ["Ana", "Bo", "Cy", "Di"];
/// After this long without a fight, a wave is sent.
const LONGEST_CALM: Duration = Duration::from_secs(6);
const ABSENCES_A_RUN: u32 = 8;
/// The absence of a run during which its [`rarity`] is staged.
const RARITY_IN_ABSENCE: u32 = 4;
/// A process that is killed knows only to about a second what it had shown.
const TICKET_LAGS: Duration = Duration::from_millis(1_100);

#[derive(Default)]
struct RecapTally {
    absences: u32,
    /// How often each kind of thing had to be told.
    owed: BTreeMap<&'static str, u32>,
    faults: Vec<String>,
}

struct StudiedAbsence {
    player: usize,
    last_seen: Tick,
    is_killed: bool,
    /// `None` once the player is on their way back.
    ends: Option<Duration>,
    recaps_before: u64,
}

/// Runs begin at different depths, so that few are needed to meet the bosses.
fn scenario(mode: Mode, seed: u64) -> Scenario {
    let difficulty = ["hard", "normal", "hard", "easy", "normal", "hard", "normal"][seed as usize % 7];
    let players = NAMES.map(|name| format!("{{ name = {name:?}, plays = \"bot\" }}")).join(", ");
    let skip = r#"{ after = "1s", do = { stage = "jump_to_camp" } }, { after = "1s", do = "mark" }, { when = { phase = "hauling" }, within = "20s" },"#;
    let skips = skip.repeat(seed as usize % if mode == Mode::Descent { 4 } else { 3 });
    let lift = if seed % 5 < 2 { r#"{ after = "1s", do = { stage = "jump_to_lift" }, optional = true },"# } else { "" };
    let text = format!(
        "version = 1\nabout = \"Absences in fights\"\nmode = \"{mode}\"\nseed = {seed}\ndifficulty = {difficulty:?}\n\
         players = [{players}]\nsteps = [{skips} {lift} {{ after = \"12min\", expect = {{ characters = 4 }} }}]"
    );
    Scenario::read(&text, |name| Err(name.to_owned())).unwrap()
}

fn act(sim: &mut Sim, player: usize, action: StepAction) {
    assert!(sim.act(&action, Some(player)).is_ok(), "{} could not act", NAMES[player]);
}

/// What fights seldom bring by themselves. A boss that waits at the end of the map comes by the game's own rules.
fn rarity(seed: u64, away: &[StudiedAbsence]) -> Option<StagedWorldChange<ScenarioPlayerName>> {
    let present = (0..NAMES.len()).find(|&player| away.iter().all(|absence| absence.player != player));
    match seed % 15 {
        2 | 7 | 12 => Some(StagedWorldChange::MoveCart { metres: u16::MAX }),
        3 => Some(StagedWorldChange::Kill { who: NAMES[present?].to_owned().into() }),
        _ => None,
    }
}

fn study_run(mode: Mode, seed: u64, tally: &mut RecapTally) {
    let scenario = scenario(mode, seed);
    let (mut runner, mut rng) = (ScenarioRunner::new(&scenario), SeededRng::new(seed));
    let (mut samples, mut away) = (BTreeMap::new(), Vec::<StudiedAbsence>::new());
    let (mut begun, mut next_drop, mut calm_since) = (0, Duration::ZERO, Duration::ZERO);
    let mut rarity_due = None;
    loop {
        let now = runner.sim().now + TICK / 2;
        if let Some(result) = runner.play_until(now) {
            return result.unwrap_or_else(|failure| panic!("{mode} {seed}: {failure}"));
        }
        let has_begun = runner.step().is_some_and(|step| step.text.contains("characters"));
        let sim = runner.sim();
        let Some(run) = sim.machines[sim.hosting_machine()].host().and_then(|host| host.probes().next()) else {
            continue;
        };
        let present = samples.entry(run.tick()).or_insert_with(|| WorldSample::of(run.world()));
        let is_over = matches!(present.view.progress.phase, Phase::Ended(_));
        if away.is_empty() && (is_over || begun == ABSENCES_A_RUN) {
            return;
        }
        let has_fight = present.has_fight();
        if has_fight || !has_begun {
            calm_since = now;
        } else if now - calm_since > LONGEST_CALM && begun < ABSENCES_A_RUN {
            (calm_since, _) = (now, sim.act(&StepAction::Stage(StagedWorldChange::Wave), None));
        }
        let player = rng.below(4) as usize;
        let is_free = away.len() < 2 + seed as usize % 2 && away.iter().all(|absence| absence.player != player);
        if has_begun && is_free && begun < ABSENCES_A_RUN && now >= next_drop && has_fight {
            let is_killed = rng.chance(20);
            let lasts = Duration::from_secs(rng.between(4, if begun % 4 == 3 { 90 } else { 30 }).into());
            let (last_seen, recaps_before) =
                (sim.machines[player].seated().unwrap().scene.tick, sim.machines[player].counts.recaps);
            act(sim, player, if is_killed { StepAction::Kill } else { StepAction::Cut });
            sim.machines[player].style = PlayStyle::Scripted;
            // Bots seldom fall, so some fights are made worse.
            if rng.chance(40) {
                _ = sim.act(&StepAction::Stage(StagedWorldChange::Wave), None);
            }
            if begun + 1 == RARITY_IN_ABSENCE {
                rarity_due = Some(now + Duration::from_secs(2));
            }
            away.push(StudiedAbsence { player, last_seen, is_killed, ends: Some(now + lasts), recaps_before });
            (begun, next_drop) = (begun + 1, now + Duration::from_secs(4));
        }
        if let Some(change) = rarity_due.take_if(|due| *due <= now).and_then(|_| rarity(seed, &away)) {
            _ = sim.act(&StepAction::Stage(change), None);
        }
        away.retain_mut(|absence| {
            let machine = &sim.machines[absence.player];
            if machine.counts.recaps > absence.recaps_before {
                judge(sim, absence, &samples, tally)
                    .into_iter()
                    .for_each(|fault| tally.faults.push(format!("{mode} {seed}: {fault}")));
                sim.machines[absence.player].style = PlayStyle::Bot;
                next_drop = now + Duration::from_secs(4);
                return false;
            }
            // A frame that was on its way when the link was cut is still shown.
            if let Some(seated) = machine.seated().filter(|_| absence.ends.is_some()) {
                absence.last_seen = seated.scene.tick;
            }
            if absence.ends.take_if(|ends| *ends <= now).is_some() {
                act(sim, absence.player, if absence.is_killed { StepAction::Start } else { StepAction::Heal });
            }
            true
        });
    }
}

/// What is wrong with the screen that a player has just come back to, if anything.
fn judge(
    sim: &mut Sim,
    absence: &StudiedAbsence,
    samples: &BTreeMap<Tick, WorldSample>,
    tally: &mut RecapTally,
) -> Option<String> {
    let now = sim.now;
    let process = sim.machines[absence.player].process.as_mut().unwrap();
    let seated = process.client.state().seated.as_ref().unwrap();
    let (me, present): (SeatId, _) = (seated.seat, seated.scene.tick);
    // The screen is read within a tick of the recap, so the story may end one view before it.
    let slack = if absence.is_killed { TICKET_LAGS } else { Duration::ZERO };
    let surely = GapTruth::of(samples.range(absence.last_seen + slack.min(3 * TICK)..present).map(|(_, it)| it), me);
    let possibly = GapTruth::of(samples.range(absence.last_seen - slack..=present).map(|(_, it)| it), me);
    let screen = process.screen_text(now);
    let found = reading::read(&screen, me, &surely, &possibly, &samples[&present].view);
    tally.absences += 1;
    found.owed.into_iter().for_each(|kind| *tally.owed.entry(kind).or_default() += 1);
    (!found.faults.is_empty()).then(|| format!("{}\n{screen}", found.faults.join("\n")))
}

/// Half of them in each mode.
fn study(absences: u32) {
    let mut owed = BTreeMap::<_, u32>::new();
    for mode in [Mode::Campaign, Mode::Descent] {
        let mut tally = RecapTally::default();
        for seed in 1..=u64::from(absences) {
            if tally.absences < absences / 2 {
                study_run(mode, seed, &mut tally);
            }
        }
        println!("{mode}: {} absences, {} at fault. To be told: {:?}", tally.absences, tally.faults.len(), tally.owed);
        assert!(tally.faults.is_empty(), "{}", tally.faults.join("\n"));
        assert!(tally.absences >= absences / 2);
        tally.owed.into_iter().for_each(|(kind, count)| *owed.entry(kind).or_default() += count);
    }
    assert!(owed.len() >= if absences >= 1_000 { reading::KINDS } else { 4 }, "too little happened: {owed:?}");
}

#[test]
fn recaps_miss_nothing_grave_and_say_nothing_false() {
    study(30);
}

#[test]
#[ignore = "takes minutes"]
fn a_thousand_recaps() {
    study(1_000);
}
