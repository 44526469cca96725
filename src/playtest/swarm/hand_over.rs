//! Making up a schedule for several machines: deaths, splits and the players' choices, and then a healed network.

use std::fmt::Write;

use super::schedule::{FaultSchedule, one_of};
use crate::game::{Mode, SeededRng};
use crate::playtest::scenario::VERSION;
use crate::protocol::{CARRY_ON_AFTER, RulesPreset, Secret};

const NAMES: [&str; 5] = ["Ana", "Bo", "Cy", "Di", "Eve"];
const MENDS: &str = r#"["heal", "wake", { fail_disk = false }, { block_port = false }, { block_udp = false }]"#;

struct HandOverPlan {
    rng: SeededRng,
    crew: &'static [&'static str],
    faults: Vec<(u32, String)>,
    /// Machines that never come back.
    dead: Vec<&'static str>,
    /// Whether the run may need a player's choice before it goes on.
    may_need_choice: bool,
}

pub(super) fn generate(seed: u64, number: u64, mode: Option<Mode>) -> FaultSchedule {
    let drawn = Secret::derive("hand-over schedule", &[&seed.to_le_bytes(), &number.to_le_bytes()]);
    let mut rng = SeededRng::new(u64::from_le_bytes(drawn.0));
    let crew = &NAMES[..one_of(&mut rng, [2, 2, 3, 3, 3, 3, 4, 4, 4, 5])];
    let mode = mode.unwrap_or(one_of(&mut rng, [Mode::Campaign, Mode::Campaign, Mode::Campaign, Mode::Descent]));
    let rules = one_of(&mut rng, [RulesPreset::Coop, RulesPreset::Coop, RulesPreset::Strict, RulesPreset::Raid]);
    let begins = one_of(&mut rng, ["calm", "calm", "calm", "calm", "run", "lobby"]);
    let mut heading = format!(
        "version = {VERSION}\nabout = \"Schedule {number} of the hand-over swarm with seed {seed}\"\nhand_over = true\n\
         seed = {}\nmode = \"{mode}\"\nrules = \"{rules}\"\nbegins = \"{begins}\"\nplayers = [",
        rng.below(1_000_000)
    );
    for (place, name) in crew.iter().enumerate() {
        let machine = if place > 1 && rng.chance(15) { "guest" } else { "successor" };
        let plays = if rng.chance(15) { "bot" } else { "idle" };
        _ = write!(heading, "{{ name = \"{name}\", plays = \"{plays}\", machine = \"{machine}\" }}, ");
    }
    let mut plan = HandOverPlan { rng, crew, faults: Vec::new(), dead: Vec::new(), may_need_choice: false };
    // Some troubles strike while the first lists are still being agreed.
    let mut at = plan.rng.between(0, 2_500);
    for _ in 0..plan.rng.between(1, 5) {
        plan.add_trouble(at);
        // The next comes during a hand-over's few ticks, during an election, or after it.
        let (least, most) = one_of(&mut plan.rng, [(0, 300), (0, 300), (1_800, 2_600), (300, 4_000)]);
        at += plan.rng.between(least, most);
    }
    plan.faults.sort_by_key(|&(at, _)| at);
    let heals_at = plan.faults.last().map_or(0, |(at, _)| *at) + plan.rng.between(100, 3_000);
    let rules = [
        ("mode", mode.to_string()),
        ("rules", rules.to_string()),
        ("begins", begins.to_owned()),
        ("machines", crew.len().to_string()),
    ];
    FaultSchedule { heading: heading + "]", healing: plan.healing(), faults: plan.faults, heals_at, rules }
}

impl HandOverPlan {
    /// The earlier in the crew, the likelier to be hosting by now.
    fn someone(&mut self) -> &'static str {
        let count = self.crew.len() as u32;
        self.crew[self.rng.below(count).min(self.rng.below(count)) as usize]
    }

    fn add(&mut self, at: u32, who: &str, action: &str) {
        let who = if who.starts_with('[') { who.to_owned() } else { format!("{who:?}") };
        self.faults.push((at, format!("who = {who}, do = {action}")));
    }

    fn add_trouble(&mut self, at: u32) {
        let (who, other) = (self.someone(), one_of(&mut self.rng, self.crew.iter().copied()));
        let (least, most) = one_of(&mut self.rng, [(100, 1_500), (1_500, 3_000), (3_000, 7_000)]);
        let end = at + self.rng.between(least, most);
        let death = one_of(&mut self.rng, ["\"kill\"", "\"kill\"", "\"lose_power\""]);
        let (begins, ends) = match self.rng.below(20) {
            0..3 => {
                self.dead.push(who);
                self.may_need_choice = true;
                return self.add(at, who, death);
            }
            3..6 => (death.to_owned(), "\"start\""),
            6..9 => (format!("{:?}", one_of(&mut self.rng, ["cut", "cut", "cut_up", "cut_down"])), "\"heal\""),
            9 | 10 => return self.add_split(at, end),
            11 => (format!("{{ deaf_to = {other:?} }}"), "\"heal\""),
            12 => ("\"sleep\"".to_owned(), "\"wake\""),
            13 | 14 => return self.add(at, "everyone", "\"hand_over\""),
            15 => ("\"step_away\"".to_owned(), "\"start\""),
            16 => {
                let (delay, loss) = (self.rng.between(5, 250), self.rng.below(25));
                (format!("{{ network = {{ delay = \"{delay}ms\", jitter = \"30ms\", loss = {loss} }} }}"), "\"heal\"")
            }
            17 => (format!("{{ {} = true }}", one_of(&mut self.rng, ["fail_disk", "block_port", "block_udp"])), MENDS),
            _ => return self.add_fork(at, who),
        };
        self.add(at, who, &begins);
        self.add(end, who, ends);
    }

    fn add_split(&mut self, at: u32, end: u32) {
        let (ours, theirs): (Vec<&str>, Vec<&str>) = self.crew.iter().partition(|_| self.rng.chance(50));
        if !ours.is_empty() && !theirs.is_empty() {
            let kind = one_of(&mut self.rng, ["split_from", "split_from", "deaf_to"]);
            self.add(at, &format!("{ours:?}"), &format!("{{ {kind} = {theirs:?} }}"));
            self.add(end, "everyone", "\"heal\"");
        }
    }

    /// A player plays on alone for long enough to have something to lose, and then meets the others again.
    fn add_fork(&mut self, at: u32, who: &'static str) {
        let waits =
            if who == self.crew[0] && self.crew.len() > 2 { 2_000 } else { CARRY_ON_AFTER.as_millis() as u32 + 500 };
        let heals = at + waits + self.rng.between(500, 8_000);
        let (choice, chooser) =
            (one_of(&mut self.rng, ["\"rejoin\"", "\"rejoin\"", "\"stay\""]), one_of(&mut self.rng, [who, "everyone"]));
        self.add(at, who, "\"cut\"");
        self.add(at + waits, chooser, "\"carry_on\"");
        self.add(heals, who, "\"heal\"");
        self.add(heals + 2_000, "everyone", choice);
        self.may_need_choice = true;
    }

    /// With every machine back, nobody may have to press anything.
    fn healing(&self) -> String {
        let alive: Vec<_> = self.crew.iter().filter(|name| !self.dead.contains(name)).collect();
        let mut steps = format!("  {{ who = \"everyone\", do = {MENDS}, optional = true }},\n");
        if !alive.is_empty() {
            _ = writeln!(steps, "  {{ who = {alive:?}, do = \"start\", optional = true }},");
        }
        steps += "  { after = \"1s\" },\n";
        let settles = |within, more| {
            format!("  {{ who = \"everyone\", when = {{ settled = true }}, within = \"{within}\"{more} }},\n")
        };
        for name in self.crew.iter().filter(|_| self.may_need_choice) {
            steps += &settles("12s", ", optional = true");
            _ = writeln!(steps, "  {{ who = {name:?}, do = \"carry_on\", optional = true }},");
        }
        steps + &settles("20s", "")
    }
}
