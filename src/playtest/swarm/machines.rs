//! Troubles of whole machines: deaths, splits, the players' choices about a run that can move, and a night.

use super::planner::{FaultPlanner, SPARE, WATCHER, one_of};
use crate::protocol::CARRY_ON_AFTER;

const EVERYONE: &str = "everyone";

impl FaultPlanner {
    pub fn add_machine_troubles(&mut self) {
        // Some strike while the first lists are still being agreed.
        let mut at = self.rng.between(0, 4_000);
        for _ in 0..self.rng.between(1, 4) {
            self.at = at;
            self.add_machine_trouble();
            // The next comes during a hand-over's few ticks, during an election, or after it.
            let (least, most) =
                one_of(&mut self.rng, [(0, 300), (0, 300), (1_800, 2_600), (300, 6_000), (9_800, 10_800)]);
            at += self.rng.between(least, most);
        }
        // Among the others, a fork is seldom left alone for long enough to end in a choice.
        if self.rng.chance(15) {
            self.at = self.faults.iter().map(|(at, _)| *at).max().unwrap_or(0) + 2_000;
            let who = self.crew[1];
            self.fork(who);
        }
    }

    /// The earlier in the crew, the likelier to be hosting by now.
    fn likely_host(&mut self) -> &'static str {
        let count = self.crew.len() as u32;
        self.crew[self.rng.below(count).min(self.rng.below(count)) as usize]
    }

    fn after_outage(&mut self) -> &mut Self {
        let (least, most) = one_of(&mut self.rng, [(100, 1_500), (1_500, 3_000), (3_000, 7_000), (9_500, 14_000)]);
        self.at += self.rng.between(least, most);
        self
    }

    fn add_machine_trouble(&mut self) {
        let (who, other) = (self.likely_host(), self.someone());
        let death = one_of(&mut self.rng, ["kill", "kill", "lose_power"]);
        let cut = one_of(&mut self.rng, ["cut", "cut", "cut_up", "cut_down"]);
        match self.rng.below(20) {
            0..3 => {
                self.dead.push(who);
                self.may_need_choice = true;
                self.by(who, death);
                self.deaths.extend(self.faults.last().map(|(_, step)| step.clone()));
                self
            }
            3..6 => self.by(who, death).after_outage().by(who, "start"),
            6..9 => self.by(who, cut).after_outage().by(who, "heal"),
            9 | 10 => self.split(),
            11 => self.by(who, &format!("{{ deaf_to = {other:?} }}")).after_outage().by(who, "heal"),
            12 => self.by(who, "sleep").after_outage().by(who, "wake"),
            13 | 14 => self.by(EVERYONE, "hand_over"),
            15 => {
                let exit = one_of(&mut self.rng, ["step_away", "hang_up"]);
                self.by(who, exit).after_outage().start_somehow(who)
            }
            16 | 17 => {
                let fault = one_of(&mut self.rng, ["fail_disk", "fail_disk", "block_port"]);
                self.by(who, &format!("{{ {fault} = true }}")).after_outage().by(who, &format!("{{ {fault} = false }}"))
            }
            _ => self.fork(other),
        };
    }

    fn split(&mut self) -> &mut Self {
        let (ours, theirs): (Vec<&str>, Vec<&str>) = self.crew.iter().partition(|_| self.rng.chance(50));
        if ours.is_empty() || theirs.is_empty() {
            return self;
        }
        let kind = one_of(&mut self.rng, ["split_from", "split_from", "deaf_to"]);
        self.by(&ours, &format!("{{ {kind} = {theirs:?} }}")).after_outage().by(EVERYONE, "heal")
    }

    /// A player plays on alone for long enough to have something to lose, and then meets the others again.
    fn fork(&mut self, who: &'static str) -> &mut Self {
        let is_offered_at_once = who == self.crew[0] && self.crew.len() > 2 && !self.is_headless;
        let (choice, chooser) =
            (one_of(&mut self.rng, ["rejoin", "rejoin", "stay"]), one_of(&mut self.rng, [who, EVERYONE]));
        self.may_need_choice = true;
        self.by(who, "cut").at += if is_offered_at_once { 2_000 } else { CARRY_ON_AFTER.as_millis() as u32 + 500 };
        self.by(chooser, "carry_on").at += self.rng.between(3_000, 9_000);
        self.by(who, "heal").at += 2_000;
        // The two copies may take a while to meet.
        self.by(EVERYONE, choice).at += 2_000;
        self.by(EVERYONE, choice)
    }

    /// By one of the commands that this player's screens have given them.
    fn start_somehow(&mut self, who: &str) -> &mut Self {
        let host = if self.by_ssh.is_empty() { "emberline host" } else { "emberline host --ssh" };
        let commands = match who {
            _ if self.by_ssh.contains(&who) => ["until ssh"; 2],
            _ if who == self.crew[0] && !self.is_headless => ["emberline", host],
            _ => ["emberline", "emberline join"],
        };
        let command = one_of(&mut self.rng, commands);
        self.by(who, &format!("{{ run = {command:?} }}"))
    }

    /// After all else, the evening ends in any order and the next begins in any order. Returns the time between.
    pub fn add_night(&mut self) -> u32 {
        self.at = self.faults.last().map_or(0, |(at, _)| *at);
        // The spare player stays away the next day, and may have been the last host.
        self.may_need_choice |= self.faults.iter().any(|(_, step)| step.contains(SPARE));
        let mut players: Vec<_> = self.crew.iter().copied().chain([SPARE]).collect();
        self.shuffle(&mut players);
        for who in &players {
            let end = one_of(&mut self.rng, ["shut_down", "shut_down", "[\"step_away\", \"shut_down\"]", "lose_power"]);
            self.later().by(who, end);
        }
        self.by(WATCHER, "shut_down");
        if self.is_headless {
            let stop = one_of(&mut self.rng, ["stop_host", "close_host"]);
            self.later().host(stop);
        }
        let night = one_of(&mut self.rng, [20, 600]) * 60_000;
        self.at += night;
        if self.is_headless {
            self.host("start_host");
        }
        players.retain(|who| *who != SPARE && !self.dead.contains(who));
        self.shuffle(&mut players);
        players.iter().for_each(|who| _ = self.later().start_somehow(who));
        night
    }

    fn shuffle(&mut self, players: &mut [&str]) {
        (1..players.len()).for_each(|place| players.swap(place, self.rng.below(place as u32 + 1) as usize));
    }
}
