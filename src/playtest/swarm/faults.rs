//! The faults that any game can have: of a network, a player's machine, the host and its disk.

use super::planner::{FaultPlanner, SPARE, one_of};
use crate::protocol::VOTES_OPEN_AFTER;

impl FaultPlanner {
    /// Fills the schedule, and returns how long its night is.
    pub fn plan(&mut self) -> u32 {
        let span = self.rng.between(6_000, 20_000);
        // A hand-over schedule has fewer of these, so that its machines have the time to agree on a list.
        let [troubles, paths, disks] = if self.hand_over { [(0, 2), (0, 1), (0, 1)] } else { [(3, 9), (0, 3), (0, 2)] };
        self.scatter(troubles, span, Self::add_trouble);
        self.scatter(paths, span, Self::add_path_fault);
        self.scatter(disks, span, Self::add_disk_fault);
        self.scatter((1, 4), span, Self::add_twist);
        self.scatter((1, 4), span, Self::add_descent_twist);
        let parties = u32::from(self.rng.chance(if self.hand_over { 15 } else { 30 }));
        self.scatter((parties, parties), span, Self::add_party_twist);
        self.scatter((0, 1), span, Self::add_watcher);
        self.scatter((0, 1), span, Self::add_sanction);
        if self.hand_over {
            self.add_machine_troubles();
        }
        self.ask_for_replays();
        self.faults.sort_by_key(|(at, _)| *at);
        if self.rng.chance(10) { self.add_night() } else { 0 }
    }

    pub fn add_trouble(&mut self) {
        let (who, crew) = (self.someone(), self.crew);
        let cut = one_of(&mut self.rng, ["cut", "cut", "cut_up", "cut_down"]);
        match self.rng.below(100) {
            0..24 => self.by(who, cut).later().by(who, "heal"),
            24..28 => self.by(crew, cut).later().by(crew, "heal"),
            28..38 => self.bad_network(who).later().later().by(who, "heal"),
            38..42 => self.by(who, self.new_address(who)),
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
    pub fn add_disk_fault(&mut self) {
        let who = self.someone();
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
            _ => self.host("close_room").later().start_after_closing(),
        };
    }

    /// Faults that decide how a client gets back: a narrow path, a blocked transport, or a host that is elsewhere.
    pub fn add_path_fault(&mut self) {
        let (who, crew) = (self.someone(), self.crew);
        match self.rng.below(100) {
            0..12 => self.narrow_path(who).later().later().by(who, "unlimit"),
            12..24 => self.stall(who),
            // What a stall has kept comes through at a trickle.
            24..36 => self.narrow_path(who).stall(who).later().stall(who).later().by(who, "unlimit"),
            36..50 => self.narrow_path(who).later().by(who, "cut").later().by(who, "heal").later().by(who, "unlimit"),
            50..65 => self.by(who, "{ block_tcp = false, block_udp = true }"),
            65..75 => self.by(who, "{ block_udp = false }"),
            // Nothing tells a guest by ssh where to go instead.
            75..94 if !self.by_ssh.is_empty() => self.by(who, "reset"),
            75..82 => self.by(who, "{ block_tcp = true, block_udp = false }"),
            82..88 => self.host("move_host"),
            88..94 => self.host("{ other_host = true }").host("move_host").later().host("{ other_host = false }"),
            _ => {
                // A stop that some do not hear of.
                let stop = one_of(&mut self.rng, ["stop_host", "close_host"]);
                self.by(crew, "{ network = { loss = 30 } }").by(who, "cut").soon().host(stop).later();
                self.by(crew, "[\"heal\", \"start_host\", \"start\"]");
                // A host with successors takes longer to close, so its guests may hear of that only now.
                if self.hand_over && stop == "close_host" { self.start_after_closing() } else { self }
            }
        };
    }

    fn stall(&mut self, who: &str) -> &mut Self {
        let (kind, span) = (one_of(&mut self.rng, ["stall", "stall", "stall_up", "stall_down"]), self.length());
        self.by(who, &format!("{{ {kind} = \"{span}ms\" }}")).at += span;
        self.host("mark")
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
        self.by(who, &format!("[\"cut\", {:?}]", self.new_address(who))).later().by(who, "heal");
        self.step(format!("who = {who:?}, when = {{ {moment} }}, within = \"1500ms\", do = {blow:?}"));
        self.later().by(who, "[\"heal\", \"start\", \"start_host\"]")
    }

    /// A host keeps its address while guests by ssh depend on it.
    fn new_address(&self, who: &str) -> &'static str {
        if !self.is_headless && who == self.crew[0] && !self.by_ssh.is_empty() { "reset" } else { "change_address" }
    }

    fn restart_host(&mut self) -> &mut Self {
        let end = one_of(
            &mut self.rng,
            ["crash_host", "crash_host", "crash_host", "power_cut", "power_cut", "stop_host", "close_host"],
        );
        self.host(end).later().host("start_host");
        if end == "close_host" { self.soon().start_after_closing() } else { self }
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
    pub fn ask_for_replays(&mut self) {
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
