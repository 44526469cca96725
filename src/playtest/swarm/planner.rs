//! Placing a schedule's steps in time.

use crate::game::SeededRng;

/// A machine with no seat of its own, for late joins, copied tickets and recovery codes.
pub(super) const SPARE: &str = "Eve";
/// A machine that only ever watches.
pub(super) const WATCHER: &str = "Wes";

pub(super) fn one_of<T: Copy>(rng: &mut SeededRng, choices: impl IntoIterator<Item = T>) -> T {
    rng.pick(&choices.into_iter().collect::<Vec<_>>()).expect("there is always a choice")
}

pub(super) struct FaultPlanner {
    pub rng: SeededRng,
    pub crew: &'static [&'static str],
    pub hand_over: bool,
    pub is_headless: bool,
    pub by_ssh: Vec<&'static str>,
    /// Those who can reach no host but the first.
    pub tied_to_first_host: Vec<&'static str>,
    /// Machines that never come back.
    pub dead: Vec<&'static str>,
    /// The steps that end them.
    pub deaths: Vec<String>,
    /// Whether the run may need a player's choice before it goes on.
    pub may_need_choice: bool,
    pub at: u32,
    pub faults: Vec<(u32, String)>,
}

impl FaultPlanner {
    pub fn new(rng: SeededRng, crew: &'static [&'static str], hand_over: bool) -> Self {
        let (by_ssh, tied_to_first_host, dead, deaths, faults) = Default::default();
        Self {
            rng,
            crew,
            hand_over,
            is_headless: true,
            by_ssh,
            tied_to_first_host,
            dead,
            deaths,
            may_need_choice: false,
            at: 0,
            faults,
        }
    }

    /// Adds between `least` and `most` of something, each at any time within `span`.
    pub fn scatter(&mut self, (least, most): (u32, u32), span: u32, add: fn(&mut Self)) {
        for _ in 0..self.rng.between(least, most) {
            self.at = self.rng.below(span);
            add(self);
        }
    }

    pub fn someone(&mut self) -> &'static str {
        one_of(&mut self.rng, self.crew.iter().copied())
    }

    pub fn step(&mut self, step: String) -> &mut Self {
        self.faults.push((self.at, step));
        self
    }

    /// `action` is a bare word, or TOML.
    pub fn by(&mut self, who: &(impl std::fmt::Debug + ?Sized), action: &str) -> &mut Self {
        self.step(format!("who = {who:?}, do = {}", value(action)))
    }

    pub fn host(&mut self, action: &str) -> &mut Self {
        self.step(format!("do = {}", value(action)))
    }

    pub fn stage(&mut self, staging: &str) -> &mut Self {
        self.host(&format!("{{ stage = {} }}", value(staging)))
    }

    /// The crew starts again, and so does whoever hears of the closing only after that.
    pub fn start_after_closing(&mut self) -> &mut Self {
        let crew = self.crew;
        self.by(crew, "start");
        self.faults.push((self.at + 3_000, format!("who = {crew:?}, do = \"start\"")));
        self
    }

    /// Most lengths lie around a threshold of the promise, where the races are.
    pub fn length(&mut self) -> u32 {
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
}

fn value(word_or_toml: &str) -> String {
    if word_or_toml.starts_with(['{', '[']) { word_or_toml.to_owned() } else { format!("{word_or_toml:?}") }
}
