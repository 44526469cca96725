//! Making up one schedule: a crew and its rules, overlapping troubles, and then a healed network.

use std::fmt::Write;

use strum::IntoEnumIterator;

use crate::game::{Difficulty, Mode, Peril, SeededRng};
use crate::playtest::scenario::VERSION;
use crate::protocol::{AbsencePolicy, AbsenceRules, ExpiryPolicy, RulesPreset, Secret, VOTES_OPEN_AFTER};

const NAMES: [&str; 4] = ["Ana", "Bo", "Cy", "Di"];
/// A machine with no seat of its own, for late joins, copied tickets and recovery codes.
pub(super) const SPARE: &str = "Eve";

/// Every fault ends, and then everyone must come to agree: first those still trying, then those who start again.
/// The first wait lets the last fault, and what it left in flight, be noticed.
const HEALING: &str = r#"  { who = "everyone", do = ["heal", "unlimit", "wake", { disk_full = false }, { disk_delay = "2ms" }, { sync_delay = "5ms" }, { syncs_fail = false }, "start_host"], optional = true },
  { after = "2s" },
  { who = "everyone", when = { settled = true }, within = "12s" },
  { who = CREW, do = "start", optional = true },
  { who = CREW, when = { settled = true }, within = "3s", expect = { not = { ending = "unreachable" } } },
  { who = CREW, do = "replay", optional = true },
  { who = "everyone", after = "1s", throughout = { not = { link = "interrupted" } } },
"#;

#[derive(Clone)]
pub(super) struct FaultSchedule {
    pub heading: String,
    /// Each with its time in milliseconds. A step that waits for something holds up those after it.
    pub faults: Vec<(u32, String)>,
    pub heals_at: u32,
    /// The steps that end every fault, and say what must then hold.
    pub healing: String,
    pub rules: [(&'static str, String); 4],
}

impl FaultSchedule {
    pub fn generate(seed: u64, number: u64, mode: Option<Mode>) -> Self {
        let drawn = Secret::derive("swarm schedule", &[&seed.to_le_bytes(), &number.to_le_bytes()]);
        let mut rng = SeededRng::new(u64::from_le_bytes(drawn.0));
        let crew = &NAMES[..one_of(&mut rng, [1, 2, 2, 2, 2, 3, 3, 3, 4])];
        let usual = AbsenceRules::from(one_of(&mut rng, RulesPreset::iter()));
        let absent = if rng.chance(40) { one_of(&mut rng, AbsencePolicy::iter()) } else { usual.absent };
        let on_expiry = if rng.chance(30) { one_of(&mut rng, ExpiryPolicy::iter()) } else { usual.on_expiry };
        let mode = mode.unwrap_or(one_of(&mut rng, Mode::iter()));
        let rules = [
            ("rules", usual.set.to_string()),
            ("absent", absent.to_string()),
            ("on_expiry", on_expiry.to_string()),
            ("mode", mode.to_string()),
        ];

        let mut heading = format!("version = {VERSION}\nabout = \"Schedule {number} of the swarm with seed {seed}\"\n");
        let mut set = |key: &str, value: String| heading += &format!("{key} = {value}\n");
        set("seed", rng.below(u32::MAX).to_string());
        rules.iter().for_each(|(key, value)| set(key, format!("{value:?}")));
        // A short grace brings deadlines within reach of a short schedule.
        if rng.chance(45) {
            set("grace", format!("\"{}s\"", rng.between(4, 12)));
        }
        set("difficulty", format!("\"{}\"", one_of(&mut rng, Difficulty::iter())));
        set("bots", one_of(&mut rng, [0, 0, 0, 1, 2]).to_string());
        if rng.chance(15) {
            set("seats", crew.len().to_string());
        }
        if mode == Mode::Descent && rng.chance(40) {
            set("peril", rng.between(1, Peril::HIGHEST.level().into()).to_string());
        }
        let begins_in_lobby = rng.chance(15);
        if begins_in_lobby {
            set("begins", "\"lobby\"".to_owned());
        }
        heading += "\nplayers = [\n";
        for name in crew.iter().chain(&[SPARE]) {
            let (plays, transport) =
                (one_of(&mut rng, ["bot", "bot", "idle"]), one_of(&mut rng, ["quic", "quic", "tcp"]));
            let late = if *name == SPARE { ", late = true" } else { "" };
            let rest = format!("transport = {transport:?}, attended = {}{late}", rng.chance(60));
            _ = writeln!(heading, "  {{ name = {name:?}, plays = {plays:?}, {rest} }},");
        }
        heading += "]\n";

        let span = rng.between(6_000, 20_000);
        let mut planner = FaultPlanner { rng, crew, at: 0, faults: Vec::new() };
        for _ in 0..planner.rng.between(3, 9) {
            planner.at = planner.rng.below(span);
            planner.add_trouble();
        }
        for _ in 0..planner.rng.below(4) {
            planner.at = planner.rng.below(span);
            planner.add_path_fault();
        }
        for _ in 0..planner.rng.between(1, 4) {
            planner.at = planner.rng.below(span);
            planner.add_twist();
        }
        for _ in 0..planner.rng.between(0, 2) {
            planner.at = planner.rng.below(span);
            planner.add_disk_fault();
        }
        if begins_in_lobby {
            planner.at = 0;
            planner.hold_lobby();
        }
        if planner.rng.chance(30) {
            planner.at = planner.rng.below(span);
            planner.add_party_twist();
        }
        for _ in 0..if mode == Mode::Descent { planner.rng.between(2, 5) } else { 0 } {
            planner.at = planner.rng.below(span);
            planner.add_descent_twist();
        }
        planner.ask_for_replays();
        let mut faults = planner.faults;
        faults.sort_by_key(|(at, _)| *at);
        let heals_at = faults.last().map_or(0, |(at, _)| *at) + planner.rng.below(500);
        Self { heading, faults, heals_at, healing: HEALING.replace("CREW", &format!("{crew:?}")), rules }
    }

    pub fn text(&self) -> String {
        let (mut text, mut clock) = (format!("{}\nsteps = [\n", self.heading), 0);
        for (at, fault) in &self.faults {
            let pause = format!("after = \"{}ms\"", at - std::mem::replace(&mut clock, *at));
            let waits_itself = fault.contains("when = ");
            let wait = if waits_itself { format!("{pause}, do = \"mark\" }},\n  {{ ") } else { format!("{pause}, ") };
            _ = writeln!(text, "  {{ {wait}{fault}, optional = true }},");
        }
        _ = writeln!(text, "  {{ after = \"{}ms\", do = \"mark\" }},", self.heals_at - clock);
        text + &self.healing + "]\n"
    }
}

pub(super) fn one_of<T: Copy>(rng: &mut SeededRng, choices: impl IntoIterator<Item = T>) -> T {
    rng.pick(&choices.into_iter().collect::<Vec<_>>()).expect("there is always a choice")
}

pub(super) struct FaultPlanner {
    pub rng: SeededRng,
    pub crew: &'static [&'static str],
    at: u32,
    faults: Vec<(u32, String)>,
}

impl FaultPlanner {
    pub fn someone(&mut self) -> &'static str {
        one_of(&mut self.rng, self.crew.iter().copied())
    }

    fn step(&mut self, step: String) -> &mut Self {
        self.faults.push((self.at, step));
        self
    }

    /// `action` is a bare word, or TOML.
    pub fn by(&mut self, who: &(impl std::fmt::Debug + ?Sized), action: &str) -> &mut Self {
        self.step(format!("who = {who:?}, do = {}", value(action)))
    }

    fn host(&mut self, action: &str) -> &mut Self {
        self.step(format!("do = {}", value(action)))
    }

    pub fn stage(&mut self, staging: &str) -> &mut Self {
        self.host(&format!("{{ stage = {} }}", value(staging)))
    }

    /// Most lengths lie around a threshold of the promise, where the races are.
    fn length(&mut self) -> u32 {
        let (least, most) =
            one_of(&mut self.rng, [(0, 400), (600, 900), (900, 2_700), (2_700, 3_300), (3_300, 13_000)]);
        self.rng.between(least, most)
    }

    pub fn later(&mut self) -> &mut Self {
        self.at += self.length();
        self
    }

    pub fn soon(&mut self) -> &mut Self {
        self.at += self.rng.below(300);
        self
    }

    fn add_trouble(&mut self) {
        let (who, crew) = (self.someone(), self.crew);
        let cut = one_of(&mut self.rng, ["cut", "cut", "cut_up", "cut_down"]);
        match self.rng.below(100) {
            0..24 => self.by(who, cut).later().by(who, "heal"),
            24..28 => self.by(crew, cut).later().by(crew, "heal"),
            28..38 => self.bad_network(who).later().later().by(who, "heal"),
            38..42 => self.by(who, "change_address"),
            42..45 => self.by(who, "reset"),
            45..54 => self.by(who, "kill").later().by(who, "start"),
            54..58 => self.by(who, "sleep").later().by(who, "wake"),
            58..65 => self.break_the_return(who, cut),
            65..68 => self.by(who, "step_away").later().by(who, "start"),
            68..70 => self.by(who, "leave").later().by(who, "start"),
            70..82 => self.restart_host(),
            82..84 => {
                let stall = self.length();
                self.host(&format!("{{ stall_host = \"{stall}ms\" }}"));
                // Nothing can heal a stall, so the schedule must outlast it.
                self.at += stall + 100;
                self.host("mark")
            }
            84..86 => self.host("{ disk_delay = \"120ms\" }").later().host("{ disk_delay = \"2ms\" }"),
            86..88 => self.host("{ disk_full = true }").later().host("{ disk_full = false }"),
            88..96 => self.use_spare(who),
            96..98 => self.by(who, cut).later().by(who, "{ extend = \"5s\" }").later().by(who, "heal"),
            98 => self.by(who, "kick"),
            _ => self.vote_on_absence(who),
        };
    }

    /// Faults of the host's disk and clock, and of a player's.
    fn add_disk_fault(&mut self) {
        let (who, crew) = (self.someone(), self.crew);
        match self.rng.below(100) {
            0..25 => self.by(who, "lose_power").later().by(who, "start"),
            25..45 => {
                // A power cut, on either side, in the middle of a first join.
                let moment = one_of(&mut self.rng, ["hello", "welcome", "events"]);
                let cut = one_of(&mut self.rng, ["power_cut", "lose_power"]);
                self.by(SPARE, "start");
                self.step(format!("who = {SPARE:?}, when = {{ arrived = {moment:?} }}, within = \"1s\", do = {cut:?}"));
                self.later().by(SPARE, "[\"start_host\", \"start\"]")
            }
            45..60 => {
                let delay = one_of(&mut self.rng, [80, 400, 1_500, 6_000]);
                self.host(&format!("{{ sync_delay = \"{delay}ms\" }}")).later().host("{ sync_delay = \"5ms\" }");
                // The last slow sync cannot be hurried, so the schedule must outlast it.
                self.at += delay;
                self.host("mark")
            }
            60..68 => self.host("{ syncs_fail = true }").later().host("{ syncs_fail = false }"),
            68..80 => {
                let end = one_of(&mut self.rng, ["crash_host", "stop_host"]);
                self.host("back_up").later().host(&format!("[{end:?}, \"restore_backup\"]")).soon().host("start_host")
            }
            80..88 => self.host("[\"crash_host\", \"damage_save\"]").later().host("start_host"),
            88..94 => self.host("[\"crash_host\", { clock_ahead = \"2400h\" }, \"start_host\"]"),
            _ => self.host("close_room").later().by(crew, "start"),
        };
    }

    /// Faults that decide how a client gets back: a narrow path, a blocked transport, or a host that is elsewhere.
    fn add_path_fault(&mut self) {
        let (who, crew) = (self.someone(), self.crew);
        match self.rng.below(100) {
            0..25 => self.narrow_path(who).later().later().by(who, "unlimit"),
            25..50 => self.narrow_path(who).later().by(who, "cut").later().by(who, "heal").later().by(who, "unlimit"),
            50..65 => self.by(who, "{ block_tcp = false, block_udp = true }"),
            65..75 => self.by(who, "{ block_udp = false }"),
            75..82 => self.by(who, "{ block_tcp = true, block_udp = false }"),
            82..88 => self.host("move_host"),
            88..94 => self.host("{ other_host = true }").host("move_host").later().host("{ other_host = false }"),
            _ => {
                // A stop that some do not hear of.
                let stop = one_of(&mut self.rng, ["stop_host", "close_host"]);
                self.by(crew, "{ network = { loss = 30 } }").by(who, "cut").soon().host(stop).later();
                self.by(crew, "[\"heal\", \"start_host\", \"start\"]")
            }
        };
    }

    fn narrow_path(&mut self, who: &str) -> &mut Self {
        let [up, down] = [(); 2].map(|()| one_of(&mut self.rng, [16, 24, 32, 64, 64, 256, 10_000]));
        let queue = one_of(&mut self.rng, [3_000, 10_000, 30_000]);
        self.by(who, &format!("{{ limit = {{ up_kbit = {up}, down_kbit = {down}, queue_bytes = {queue} }} }}"))
    }

    fn bad_network(&mut self, who: &str) -> &mut Self {
        let [delay, jitter, loss, duplicate, reorder] = [400, 200, 40, 20, 30].map(|most| self.rng.below(most));
        let quality = format!("delay = \"{delay}ms\", jitter = \"{jitter}ms\", loss = {loss}");
        self.by(who, &format!("{{ network = {{ {quality}, duplicate = {duplicate}, reorder = {reorder} }} }}"))
    }

    /// A second fault, in the middle of coming back from the first.
    fn break_the_return(&mut self, who: &str, cut: &str) -> &mut Self {
        let moment = ["sent = \"hello\"", "arrived = \"hello\"", "arrived = \"welcome\"", "arrived = \"snapshot\""];
        let (moment, blow) =
            (one_of(&mut self.rng, moment), one_of(&mut self.rng, [cut, cut, "kill", "reset", "crash_host"]));
        self.by(who, "[\"cut\", \"change_address\"]").later().by(who, "heal");
        self.step(format!("who = {who:?}, when = {{ {moment} }}, within = \"1500ms\", do = {blow:?}"));
        self.later().by(who, "[\"heal\", \"start\", \"start_host\"]")
    }

    fn restart_host(&mut self) -> &mut Self {
        let end = one_of(
            &mut self.rng,
            ["crash_host", "crash_host", "crash_host", "power_cut", "power_cut", "stop_host", "close_host"],
        );
        self.host(end).later().host("start_host");
        let crew = self.crew;
        if end == "close_host" { self.soon().by(crew, "start") } else { self }
    }

    fn use_spare(&mut self, owner: &str) -> &mut Self {
        let action = match self.rng.below(8) {
            0..3 => "start".to_owned(),
            3..5 => format!("[{{ copy_ticket_of = {owner:?} }}, \"start\"]"),
            5 => format!("[{{ forge_ticket_of = {owner:?} }}, \"start\"]"),
            _ => format!("{{ recover_seat_of = {owner:?} }}"),
        };
        self.by(SPARE, &action)
    }

    fn vote_on_absence(&mut self, who: &str) -> &mut Self {
        let (crew, motion) = (self.crew, one_of(&mut self.rng, ["stop_waiting", "hold"]));
        self.by(who, "cut").at += VOTES_OPEN_AFTER.as_millis() as u32 + 500;
        self.by(crew, &format!("{{ vote_for = {{ {motion} = {who:?} }} }}")).later().by(who, "heal")
    }

    /// Soon after some of the returns, so that later faults land in the middle of a replay.
    fn ask_for_replays(&mut self) {
        let is_return = |fault: &str| ["heal", "start", "wake"].iter().any(|word| fault.contains(word));
        let returns: Vec<_> = self.faults.iter().filter(|(_, fault)| is_return(fault)).map(|(at, _)| *at).collect();
        for at in returns {
            if self.rng.chance(50) {
                let crew = self.crew;
                self.at = at;
                self.soon().by(crew, "replay");
            }
        }
    }
}

fn value(word_or_toml: &str) -> String {
    if word_or_toml.starts_with(['{', '[']) { word_or_toml.to_owned() } else { format!("{word_or_toml:?}") }
}
