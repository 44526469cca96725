//! Making up one schedule: a crew and its machines, overlapping troubles, and then a healed world.

use std::fmt::Write;
use std::time::Duration;

use strum::IntoEnumIterator;

use super::planner::{FaultPlanner, SPARE, WATCHER, one_of};
use crate::game::{Difficulty, Mode, Peril, SeededRng};
use crate::playtest::scenario::VERSION;
use crate::protocol::{AbsencePolicy, AbsenceRules, ExpiryPolicy, RulesPreset, Secret};

const NAMES: [&str; 5] = ["Ana", "Bo", "Cy", "Di", "Fay"];
const MENDS: &str = r#"["heal", "unlimit", "wake", { fail_disk = false }, { block_port = false }, { disk_delay = "2ms" }, { sync_delay = "5ms" }, { syncs_fail = false }]"#;
/// What a slow link has queued is still part of its fault.
const QUEUES_DRAIN: &str = r#"who = "everyone", when = { queue_ms = 0 }, within = "60s""#;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SwarmKind {
    OneHost,
    /// The run can move between machines.
    HandOver,
}

#[derive(Clone)]
pub(super) struct FaultSchedule {
    heading: String,
    /// Each with its time in milliseconds. A step that waits for something holds up those after it.
    pub faults: Vec<(u32, String)>,
    /// The faults from which a machine never comes back.
    pub deaths: Vec<String>,
    heals_at: u32,
    /// The steps that end every fault, and say what must then hold.
    healing: String,
    healing_without_hand_over: Option<String>,
    /// The time in which every machine is off.
    pub night_ms: u32,
    /// What was drawn, each under its heading.
    pub traits: Vec<(&'static str, String)>,
}

impl FaultSchedule {
    pub fn generate(kind: SwarmKind, mode: Option<Mode>, seed: u64, number: u64) -> Self {
        let (hand_over, drawn) = (kind == SwarmKind::HandOver, [kind as u64, seed, number].map(u64::to_le_bytes));
        let mut rng = SeededRng::new(u64::from_le_bytes(Secret::derive("swarm schedule", &[drawn.as_flattened()]).0));
        let sizes = if hand_over { [2, 2, 3, 3, 3, 4, 4, 4, 5] } else { [1, 2, 2, 2, 2, 3, 3, 3, 4] };
        let crew = &NAMES[..one_of(&mut rng, sizes)];
        let swarm = if hand_over { "hand-over swarm" } else { "swarm" };
        let heading = format!("version = {VERSION}\nabout = \"Schedule {number} of the {swarm} with seed {seed}\"\n");
        let (faults, deaths, healing, healing_without_hand_over, traits) = Default::default();
        let mut schedule =
            Self { heading, faults, deaths, heals_at: 0, healing, healing_without_hand_over, night_ms: 0, traits };
        let mut planner = FaultPlanner::new(rng, crew, hand_over);
        schedule.draw_rules(&mut planner, mode);
        schedule.draw_machines(&mut planner);
        schedule.night_ms = planner.plan();
        schedule.healing = healing_steps(&planner);
        let needs_a_host = |step: &str| ["settled", "orphaned", "carry_on"].iter().any(|word| step.contains(word));
        let without_waits = schedule.healing.lines().filter(|step| !needs_a_host(step));
        schedule.healing_without_hand_over = hand_over.then(|| without_waits.map(|step| format!("{step}\n")).collect());
        (schedule.faults, schedule.deaths) = (planner.faults, planner.deaths);
        schedule.heals_at =
            schedule.faults.last().map_or(0, |(at, _)| *at) + planner.rng.below(if hand_over { 3_000 } else { 500 });
        schedule
    }

    fn set(&mut self, key: &str, value: impl std::fmt::Debug) {
        _ = writeln!(self.heading, "{key} = {value:?}");
    }

    fn set_trait(&mut self, key: &'static str, value: impl ToString) {
        self.set(key, value.to_string());
        self.traits.push((key, value.to_string()));
    }

    fn draw_rules(&mut self, planner: &mut FaultPlanner, mode: Option<Mode>) {
        let rng = &mut planner.rng;
        let usual = AbsenceRules::from(one_of(rng, RulesPreset::iter()));
        self.set("seed", rng.below(u32::MAX));
        self.set_trait("rules", usual.set);
        self.set_trait("absent", if rng.chance(40) { one_of(rng, AbsencePolicy::iter()) } else { usual.absent });
        self.set_trait("on_expiry", if rng.chance(30) { one_of(rng, ExpiryPolicy::iter()) } else { usual.on_expiry });
        let drawn = if rng.chance(80) { Mode::Descent } else { Mode::Campaign };
        self.set_trait("mode", mode.unwrap_or(drawn));
        // A short grace brings deadlines within reach of a short schedule.
        if rng.chance(45) {
            self.set("grace", format!("{}s", rng.between(4, if planner.hand_over { 18 } else { 12 })));
        }
        self.set("difficulty", one_of(rng, Difficulty::iter()).to_string());
        self.set("bots", one_of(rng, [0, 0, 0, 1, 2]));
        if rng.chance(30) {
            self.set("peril", rng.between(1, Peril::HIGHEST.level().into()));
        }
        let calm_share = if planner.hand_over { 40 } else { 0 };
        let begins = if rng.chance(15) {
            "lobby"
        } else if rng.chance(calm_share) {
            "calm"
        } else {
            "run"
        };
        self.set_trait("begins", begins);
        if begins == "lobby" {
            planner.hold_lobby();
        }
    }

    fn draw_machines(&mut self, planner: &mut FaultPlanner) {
        let (rng, crew, hand_over) = (&mut planner.rng, planner.crew, planner.hand_over);
        planner.is_headless = rng.chance(if hand_over { 10 } else { 75 });
        // A hosting player who has lost their seat cannot open a full room again.
        if planner.is_headless && rng.chance(20) {
            self.set("seats", crew.len());
        }
        self.set("hand_over", hand_over);
        self.set("headless", planner.is_headless);
        self.traits.push(("first_host", if planner.is_headless { "headless" } else { "a_player" }.to_owned()));
        self.traits.push(("machines", crew.len().to_string()));
        self.heading += "\nplayers = [\n";
        for (place, &name) in crew.iter().chain(&[SPARE]).enumerate() {
            // The first players can always host, so that most runs have somewhere to go.
            let may_be_odd = name != SPARE && place >= if hand_over { 2 } else { usize::from(!planner.is_headless) };
            let (machine, keys) = match if may_be_odd { rng.below(100) } else { 100 } {
                0..10 => ("ssh", r#", machine = "ssh""#),
                10..20 if hand_over => ("guest", r#", machine = "guest""#),
                20..31 if hand_over && planner.is_headless => ("far", r#", machine = "guest", reaches = []"#),
                20..28 if hand_over => ("far", r#", machine = "guest", reaches = ["Ana"]"#),
                28..31 if hand_over => ("far", r#", reaches = ["Ana"]"#),
                _ if name == SPARE => ("usual", ", late = true"),
                _ => ("usual", ""),
            };
            planner.by_ssh.extend((machine == "ssh").then_some(name));
            planner.tied_to_first_host.extend(["ssh", "far"].contains(&machine).then_some(name));
            self.traits.push(("machine", machine.to_owned()));
            let plays = if rng.chance(if hand_over { 40 } else { 67 }) { "bot" } else { "idle" };
            let transport = if rng.chance(if hand_over { 10 } else { 33 }) { "tcp" } else { "quic" };
            let rest = format!("transport = {transport:?}, attended = {}{keys}", rng.chance(60));
            _ = writeln!(self.heading, "  {{ name = {name:?}, plays = {plays:?}, {rest} }},");
        }
        _ = writeln!(self.heading, "  {{ name = {WATCHER:?}, machine = \"guest\", late = true }},\n]");
        self.traits.sort();
        self.traits.dedup();
    }

    pub fn night(&self) -> Duration {
        Duration::from_millis(self.night_ms.into())
    }

    pub fn text(&self) -> String {
        self.text_with(&self.heading, &self.healing)
    }

    /// The same faults with hand-over off, if it is on. The host may stay dead, so only the invariants are demanded.
    pub fn text_without_hand_over(&self) -> Option<String> {
        let healing = self.healing_without_hand_over.as_ref()?;
        let heading = self.heading.replace("hand_over = true", "hand_over = false");
        let end = "  { who = \"everyone\", after = \"10min\", expect = { not = { ending = \"garbled\" } } },\n";
        Some(self.text_with(&heading, &(healing.clone() + end)))
    }

    fn text_with(&self, heading: &str, healing: &str) -> String {
        let (mut text, mut clock) = (format!("{heading}\nsteps = [\n"), 0);
        for (at, fault) in &self.faults {
            let pause = format!("after = \"{}ms\"", at - std::mem::replace(&mut clock, *at));
            let waits_itself = fault.contains("when = ");
            let wait = if waits_itself { format!("{pause}, do = \"mark\" }},\n  {{ ") } else { format!("{pause}, ") };
            _ = writeln!(text, "  {{ {wait}{fault}, optional = true }},");
        }
        _ = writeln!(text, "  {{ after = \"{}ms\", do = \"mark\" }},", self.heals_at - clock);
        text + healing + "]\n"
    }
}

/// A step that starts a player's program if it has stopped in this way.
fn start_again(who: &str, ending: &str) -> String {
    format!("who = {who:?}, when = {{ ending = {ending:?} }}, within = \"1ms\", do = \"start\", optional = true")
}

/// Every fault ends, and then everyone must come to agree: first those still trying, then those who start again.
fn healing_steps(planner: &FaultPlanner) -> String {
    let mut steps = String::new();
    let mut step = |keys: String| _ = writeln!(steps, "  {{ {keys} }},");
    let has_first_host = planner.is_headless || !planner.dead.contains(&planner.crew[0]);
    let can_return =
        |name: &&str| !planner.dead.contains(name) && (has_first_host || !planner.tied_to_first_host.contains(name));
    let crew: Vec<_> = planner.crew.iter().copied().filter(can_return).collect();
    let all: Vec<_> = crew.iter().copied().chain([SPARE]).collect();
    step(format!("who = \"everyone\", do = {MENDS}, optional = true"));
    if planner.hand_over {
        step("who = \"everyone\", do = [{ block_udp = false }, { block_tcp = false }], optional = true".to_owned());
        step(QUEUES_DRAIN.to_owned());
        // A host that is closing may take this long.
        step(format!(
            "who = {all:?}, after = \"2100ms\", do = {}, optional = true",
            if planner.is_headless { "\"start_host\"" } else { "\"mark\"" }
        ));
        if !crew.is_empty() {
            step(format!("who = {crew:?}, do = \"start\", optional = true"));
        }
        // The spare player may have been hosting when the host was stopped.
        step(start_again(SPARE, "stepped_away"));
        step("after = \"2s\"".to_owned());
        // A host whose player has no seat opens the run only to close it again.
        for name in &crew {
            step(start_again(name, "host_closed"));
        }
        // With every machine back, nobody may have to press anything, unless the last host has no cause to open the run.
        step("when = { orphaned = false }, within = \"12s\", optional = true".to_owned());
        for name in &all {
            let choice = "when = { orphaned = true }, within = \"1ms\", do = \"carry_on\", optional = true";
            step(format!("who = {name:?}, {choice}"));
        }
        // A later fault may have started a machine that was to stay dead.
        for name in all.iter().chain(&planner.dead).filter(|_| planner.may_need_choice) {
            step(format!("who = {all:?}, when = {{ settled = true }}, within = \"12s\", optional = true"));
            step(format!("who = {name:?}, do = \"carry_on\", optional = true"));
        }
        // A newcomer is not let in to choose, so with every seated player dead it falls to the host's owner.
        if planner.may_need_choice && crew.is_empty() {
            step("do = \"carry_on_host\", optional = true".to_owned());
        }
        step(format!("who = {all:?}, when = {{ settled = true }}, within = \"25s\""));
    } else {
        // Otherwise two machines may have no transport in common.
        if !planner.is_headless || !planner.by_ssh.is_empty() {
            step("who = \"everyone\", do = { block_tcp = false }".to_owned());
        }
        step("do = \"start_host\", optional = true".to_owned());
        step(QUEUES_DRAIN.to_owned());
        // This lets the last fault, and what it left in flight, be noticed.
        step("after = \"2s\"".to_owned());
        step(format!("who = {all:?}, when = {{ settled = true }}, within = \"12s\""));
        step(format!("who = {crew:?}, do = \"start\", optional = true"));
        step(format!(
            "who = {crew:?}, when = {{ settled = true }}, within = \"3s\", expect = {{ not = {{ ending = \"unreachable\" }} }}"
        ));
        step(format!("who = {WATCHER:?}, when = {{ not = {{ link = \"interrupted\" }} }}, within = \"12s\""));
        step(format!("who = {crew:?}, do = \"replay\", optional = true"));
        step("who = \"everyone\", after = \"1s\", throughout = { not = { link = \"interrupted\" } }".to_owned());
    }
    steps
}
