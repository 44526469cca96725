//! The moments of the game that a schedule stages, for its faults to land in.

use strum::IntoEnumIterator;

use super::planner::{FaultPlanner, SPARE, WATCHER, one_of};
use crate::game::{CartKind, Difficulty, EnemyKind, Job, Mode, Relic, SiteKind, Throttle};

impl FaultPlanner {
    /// Something in the game that a drop could land in the middle of.
    pub fn add_twist(&mut self) {
        let (who, crew) = (self.someone(), self.crew);
        match self.rng.below(100) {
            0..16 => {
                let (enemy, count) =
                    one_of(&mut self.rng, [("crawler", 6), ("spitter", 3), ("brute", 1), ("snuffer", 1)]);
                self.stage(&format!("{{ spawn = {{ enemy = {enemy:?}, near = {who:?}, count = {count} }} }}"))
            }
            16..22 => self.stage("wave"),
            22..44 => {
                let plight = one_of(&mut self.rng, ["down", "down", "kill", "pin", "killing_blow", "give_key"]);
                self.stage(&format!("{{ {plight} = {{ who = {who:?} }} }}"))
            }
            44..49 => self.stage(&format!("{{ set_health = {{ who = {who:?}, health = 15 }} }}")),
            49..55 => self.stage("jump_to_gate"),
            55..60 => self.stage("{ move_cart = { metres = 60 } }"),
            60..72 => self.stage("jump_to_camp"),
            72..75 => self.stage("jump_to_lift"),
            75..82 => self.stage("jump_to_extraction"),
            82..86 => {
                let outcome = one_of(&mut self.rng, ["won", "won", "cart_broke"]);
                self.stage(&format!("{{ end = {{ outcome = {outcome:?} }} }}"))
            }
            86..88 => self.by(crew, "{ vote_for = \"give_up\" }"),
            88..90 => self.by(crew, &format!("{{ vote_for = {{ kick = {who:?} }} }}")),
            90..92 => self.by(who, "{ say = \"Over here.\" }"),
            92..94 => self.by(crew, "{ vote_for = \"pause\" }").later().by(crew, "ready"),
            _ => {
                let keys = ["w", "a", "s", "d", "e", "q", "r", "1", "f", "p", "g", "b", "tab", "space", "enter"];
                let mashed: Vec<_> = (0..6).map(|_| one_of(&mut self.rng, keys)).collect();
                self.by(who, &format!("{{ press = {:?} }}", mashed.join(" ")))
            }
        };
    }

    pub fn add_descent_twist(&mut self) {
        let (who, crew) = (self.someone(), self.crew);
        let (choice, job) = (self.rng.between(1, 3), one_of(&mut self.rng, Job::iter()));
        match self.rng.below(100) {
            0..15 => self.stage("offer_relic").later().by(who, &format!("{{ pick_relic = {choice} }}")),
            15..30 => (0..6).fold(self, |planner, _| {
                let relic = one_of(&mut planner.rng, Relic::iter());
                planner.stage(&format!("{{ give_relic = {{ who = {who:?}, relic = \"{relic}\" }} }}"))
            }),
            30..45 => {
                let site = one_of(&mut self.rng, SiteKind::iter());
                self.stage(&format!("{{ jump_to_site = {{ who = {who:?}, site = \"{site}\" }} }}"));
                self.soon()
                    .by(who, "{ plays = \"idle\", press = \"e\" }")
                    .later()
                    .later()
                    .by(who, "{ plays = \"bot\" }")
            }
            45..53 => {
                let throttle = one_of(&mut self.rng, Throttle::iter());
                self.by(who, &format!("{{ throttle = \"{throttle}\" }}"))
            }
            53..58 => self.by(crew, "dodge").soon().by(who, "ping"),
            58..70 => {
                let purchase =
                    one_of(&mut self.rng, ["\"repair\"", "\"reroll\"", "{ fitting = 1 }", "{ fitting = 2 }"]);
                self.stage("jump_to_camp").soon().by(who, &format!("{{ vote_gallery = {choice} }}"));
                self.soon().by(crew, &format!("{{ buy = {purchase} }}"))
            }
            70..79 => self.stage(&format!("{{ set_job = {{ job = \"{job}\" }} }}")),
            79..81 => self.stage("jump_to_boss"),
            81..88 => {
                let boss = one_of(&mut self.rng, EnemyKind::iter().filter(|enemy| enemy.is_boss()));
                self.stage(&format!("{{ fight_boss = {{ enemy = \"{boss}\" }} }}"))
            }
            88..91 => self.stage(&format!("{{ set_wake = {{ level = {} }} }}", 3 * choice)),
            _ => {
                let enemy = one_of(&mut self.rng, EnemyKind::iter().filter(|enemy| !enemy.is_boss()));
                self.stage(&format!("{{ spawn = {{ enemy = \"{enemy}\", near = {who:?}, count = {choice} }} }}"))
            }
        };
    }

    /// A late joiner's briefing, or a result and the next run's lobby.
    pub fn add_party_twist(&mut self) {
        let crew = self.crew;
        if self.rng.chance(50) {
            self.by(SPARE, "[{ plays = \"scripted\" }, \"start\"]").later().by(SPARE, "{ press = \"3\" }");
            self.later().by(SPARE, "[\"ready\", { plays = \"bot\" }]");
        } else {
            crew.iter().for_each(|who| _ = self.stage(&format!("{{ kill = {{ who = {who:?} }} }}")));
            // Bots may still be standing.
            self.later().stage("{ end = { outcome = \"cart_broke\" } }").later();
            for who in crew {
                self.later().by(who, "{ plays = \"scripted\", press = \"enter\" }");
            }
            self.hold_lobby();
        }
    }

    /// Someone watches, and then loses their network or their welcome.
    pub fn add_watcher(&mut self) {
        let (who, watch) = (self.someone(), "{ run = \"emberline join --watch\" }");
        self.by(WATCHER, watch).later().by(WATCHER, "{ press = \"right e v t right\" }").later();
        match self.rng.below(5) {
            0 => self.by(WATCHER, "cut").later().by(WATCHER, "heal"),
            1 => self.by(WATCHER, "change_address"),
            2 => self.by(WATCHER, "kill").later().by(WATCHER, watch),
            3 => self
                .by(who, "{ allow_watchers = false }")
                .later()
                .by(who, "{ allow_watchers = true }")
                .soon()
                .by(WATCHER, watch),
            _ => self,
        };
    }

    pub fn add_sanction(&mut self) {
        let who = self.someone();
        match self.rng.below(6) {
            0 => self.by(who, "{ ban = true }").later().by(who, "start").later().by(who, "{ ban = false }"),
            1 => self.by(who, "{ mute = true }").soon().by(who, "{ say = \"Anyone?\" }"),
            _ => self,
        };
    }

    /// Everyone asks for other settings, of whom one may, and then they play.
    pub fn hold_lobby(&mut self) {
        let crew = self.crew;
        self.by(crew, "{ plays = \"scripted\" }");
        for _ in 0..self.rng.between(1, 4) {
            let setting = match self.rng.below(6) {
                0 => format!("mode = \"{}\"", one_of(&mut self.rng, Mode::iter())),
                1 => format!("difficulty = \"{}\"", one_of(&mut self.rng, Difficulty::iter())),
                2 => format!("bots = {}", self.rng.below(9)),
                3 => format!("cart = \"{}\"", one_of(&mut self.rng, CartKind::iter())),
                4 => format!("daily = {}", self.rng.chance(70)),
                _ => format!("peril = {}", self.rng.below(7)),
            };
            self.soon().soon().by(crew, &format!("{{ set = {{ {setting} }} }}"));
        }
        let who = self.someone();
        self.soon().by(who, "{ press = \"tab\" }").later().by(crew, "{ plays = \"bot\" }");
    }
}
