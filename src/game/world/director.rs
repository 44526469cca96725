//! The pace of a run: a build-up, a short peak, and calm, cut short or drawn out by the crew's strain.

use serde::{Deserialize, Serialize};

use super::World;
use super::foes::{Foe, MAX_FOES};
use crate::game::stats::crew_percent;
use crate::game::{EnemyKind, GameEventKind, GameTime, Hero, Life, Phase, Pos, line_of_sight, seconds};

/// Recent damage for each member of the crew at which a build-up is called off.
const STRAIN_LIMIT: u32 = 45;
/// A cart that stands longer than this draws more and more of the mine to it.
const PATIENCE: u32 = seconds(120);
const WAVE: u32 = 28;
const PACK: u32 = 7;
const NEST: u32 = 9;
/// Enemies this far from everyone have lost the crew.
const LOST: u16 = 34;
/// Whoever is this near the cart is in its fights.
const ESCORT_RADIUS: u8 = 12;
const MERCY_FOR_A_FALL: u32 = 5;
pub const MERCY_FOR_A_SEGMENT: u32 = 8;
const MERCY_LOST_A_WAVE: u32 = 4;
const MOST_MERCY: u32 = 45;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Director {
    mood: Mood,
    until: GameTime,
    pack_at: GameTime,
    hazard_at: GameTime,
    /// Damage that the crew took lately.
    strain: u32,
    waves: u32,
    /// Percent off the number of enemies and the health of elites. Setbacks raise it, and each wave wears it down.
    mercy: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
enum Mood {
    #[default]
    Calm,
    BuildUp,
    Peak,
    /// Staged: no waves, nests or hazards.
    Off,
}

impl Director {
    pub fn is_off(&self) -> bool {
        self.mood == Mood::Off
    }

    pub fn switch_off(&mut self) {
        self.mood = Mood::Off;
    }

    pub fn begin_map(&mut self, now: GameTime) {
        if !self.is_off() {
            *self =
                Self { until: now + seconds(12), hazard_at: now + seconds(25), mercy: self.mercy, ..Self::default() };
        }
    }

    pub fn begin_last_stand(&mut self, now: GameTime) {
        self.pack_at = now + seconds(6);
    }

    /// Something loud: the calm ends soon.
    pub fn provoke(&mut self, now: GameTime) {
        if self.mood == Mood::Calm {
            self.until = self.until.min(now + seconds(4));
        }
    }

    /// The crew had a setback.
    pub fn relent(&mut self, percent: u32) {
        self.mercy = self.mercy.saturating_add(percent).min(MOST_MERCY);
    }

    pub fn temper(&self, percent: u32) -> u32 {
        percent * 100_u32.saturating_sub(self.mercy) / 100
    }

    pub fn feel(&mut self, damage: u32) {
        self.strain = self.strain.saturating_add(damage);
    }
}

impl World {
    pub(super) fn direct(&mut self) {
        if !self.every(seconds(1)) || self.director.is_off() || self.map().layout().threat == 0 {
            return;
        }
        let now = self.now();
        self.director.strain -= self.director.strain.div_ceil(10);
        self.dismiss_the_lost();
        if now >= self.director.hazard_at {
            self.director.hazard_at = now + self.dice.between(seconds(12), seconds(22));
            if let Some(pos) = self.pick_hero(|_, _| true) {
                self.loose_hazard(pos);
            }
        }
        if self.every(seconds(7)) {
            self.stalk();
        }
        if self.phase() == Phase::Extraction {
            self.pack_every(9);
        } else {
            self.swing_mood();
        }
    }

    /// A stray's fall earns less, or standing idle in the dark would be a way to help.
    pub(super) fn note_fall(&mut self, h: usize) {
        let is_escort = self.scene.heroes[h].pos.is_within(ESCORT_RADIUS, self.scene.cart.pos);
        self.director.relent(if is_escort { MERCY_FOR_A_FALL } else { MERCY_FOR_A_FALL / 2 });
    }

    fn swing_mood(&mut self) {
        let now = self.now();
        let is_due = now >= self.director.until;
        let is_strained = self.director.strain > STRAIN_LIMIT * self.crew_size() as u32;
        let is_fighting = self.scene.enemies.len() > 2;
        let (mood, low, high) = match self.director.mood {
            Mood::Calm if is_due => (Mood::BuildUp, 18, 28),
            Mood::BuildUp if is_strained => (Mood::Peak, 4, 6),
            Mood::BuildUp if is_due => {
                self.send_wave();
                (Mood::Peak, 6, 9)
            }
            Mood::BuildUp => return self.pack_every(6),
            Mood::Peak if is_due && !is_fighting || self.director.until.until(now) > seconds(10) => {
                (Mood::Calm, 30, 45)
            }
            _ => return,
        };
        (self.director.mood, self.director.until) = (mood, now + self.dice.between(seconds(low), seconds(high)));
    }

    /// How many come, where a crew of four on a usual map would meet `usual`.
    fn head_count(&mut self, usual: u32) -> u32 {
        let stalled = self.haul.moved_at.until(self.now()).saturating_sub(PATIENCE);
        let factors = [
            self.director.temper(self.strength_percent()),
            self.scene.progress.difficulty.numbers_percent(),
            if self.scene.cart.is_low_on_coal() { 125 } else { 100 },
            100 + (stalled / seconds(2)).min(400),
        ];
        let percent = factors.into_iter().fold(self.map().layout().threat, |percent, factor| percent * factor / 100);
        self.dice.share(usual, percent)
    }

    /// What the crew can take, against a fresh crew of four. The hurt, the dead and the far-flung count
    /// for less, but never so much less that being so pays. Withdrawing changes nothing.
    fn strength_percent(&self) -> u32 {
        let crew = self.scene.heroes.iter().filter(|hero| !hero.is_retired());
        let is_escort = |hero: &&Hero| {
            hero.life != Life::Dead && (!hero.is_on_map() || hero.pos.is_within(ESCORT_RADIUS, self.scene.cart.pos))
        };
        let escort = crew.filter(is_escort);
        let count = escort.clone().count();
        let wounds =
            escort.map(|hero| 100_u32.saturating_sub(hero.health_percent())).sum::<u32>() / count.max(1) as u32;
        let numbers = (crew_percent(self.crew_size()) + 4 * crew_percent(count)) / 5;
        numbers * (100 - wounds / 3) / 100
    }

    fn pack_every(&mut self, interval_seconds: u32) {
        if self.now() >= self.director.pack_at {
            self.director.pack_at = self.now() + seconds(interval_seconds);
            let count = self.head_count(PACK);
            if let Some(lair) = self.lair(None) {
                self.release(lair, count);
            }
        }
    }

    pub(super) fn send_wave(&mut self) {
        let from_behind = self.dice.chance(55);
        let Some(lair) = self.lair(Some(from_behind)) else { return };
        self.report(GameEventKind::WaveComing { from_behind: self.is_behind(lair) });
        let usual = self.dice.between(WAVE * 3 / 4, WAVE * 5 / 4);
        let count = self.head_count(usual);
        self.release(lair, count - count / 3);
        if let Some(flank) = self.lair(None) {
            self.release(flank, count / 3);
        }
        let map = self.map().clone();
        let elites = &map.layout().elites;
        // The first wave of a run is a plain one, and later maps sometimes send two.
        let is_first = self.map_index() == 0 && self.director.waves == 0;
        let leaders = if is_first { 0 } else { 1 + self.dice.share(1, 30 * u32::from(self.map_index().min(3))) };
        for nth in 0..leaders {
            let turn = self.director.waves.wrapping_add(nth) as usize;
            if let Some(turn) = turn.checked_rem(elites.len()) {
                self.spawn(elites[turn], lair);
            }
        }
        self.director.waves = self.director.waves.wrapping_add(1);
        self.director.mercy = self.director.mercy.saturating_sub(MERCY_LOST_A_WAVE);
    }

    pub(super) fn hatch(&mut self, nest: Pos) {
        let count = self.head_count(NEST).max(1);
        self.release(nest, count);
    }

    pub(super) fn ambush(&mut self, kinds: impl Iterator<Item = EnemyKind>) {
        if self.director.is_off() {
            return;
        }
        for kind in kinds.take(MAX_FOES) {
            if let Some(lair) = self.lair(Some(false)) {
                self.spawn(kind, lair);
            }
        }
    }

    fn release(&mut self, lair: Pos, count: u32) {
        for _ in 0..count {
            let kind = if self.dice.chance(16) { EnemyKind::Spitter } else { EnemyKind::Crawler };
            let scattered = self.dice.near(lair, 2);
            let is_joined = self.ground().beeline(lair, scattered).is_some();
            self.spawn(kind, if is_joined { scattered } else { lair });
        }
    }

    /// The dark sends a few after whoever is out in it.
    fn stalk(&mut self) {
        let Some(prey) = self.pick_hero(|world, pos| world.is_dark(pos)) else { return };
        for _ in 0..12 {
            let lair = self.dice.near(prey, 10);
            let ground = self.ground();
            if lair.steps_to(prey) >= 6 && ground.is_open(lair) && ground.beeline(lair, prey).is_some() {
                let count = self.head_count(2).min(3);
                return self.release(lair, count);
            }
        }
    }

    fn pick_hero(&mut self, wanted: impl Fn(&Self, Pos) -> bool) -> Option<Pos> {
        let standing = self.scene.heroes.iter().filter(|hero| hero.can_act()).map(|hero| hero.pos);
        let places: Vec<_> = standing.filter(|&pos| wanted(self, pos)).collect();
        self.dice.pick(&places)
    }

    fn is_behind(&self, pos: Pos) -> bool {
        let back = self.haul.route.get(usize::from(self.scene.cart.metres.saturating_sub(12)));
        let ahead = self.rail_ahead(12).or(self.haul.route.last().copied());
        back.map(|back| back.distance_squared(pos)) < ahead.map(|ahead| ahead.distance_squared(pos))
    }

    /// A place with a way to the cart: as near as can be found to out of sight, and on the wanted side.
    pub(super) fn lair(&mut self, behind: Option<bool>) -> Option<Pos> {
        let mut best = None;
        for _ in 0..120 {
            let pos = self.dice.near(self.scene.cart.pos, 20);
            let Some(steps) = self.field.steps(pos).filter(|&steps| steps <= 30) else { continue };
            let is_watched = |at: Pos| at.is_within(10, pos) && line_of_sight(self.terrain(), at, pos);
            let is_exposed = self.scene.heroes.iter().any(|hero| hero.can_act() && is_watched(hero.pos));
            let is_wrong_side = behind.is_some_and(|behind| behind != self.is_behind(pos));
            let faults = (is_exposed, 15_u8.saturating_sub(steps), is_wrong_side);
            if faults == (false, 0, false) {
                return Some(pos);
            }
            best = Some(best.map_or((faults, pos), |best| (faults, pos).min(best)));
        }
        best.map(|(_, pos)| pos)
    }

    fn dismiss_the_lost(&mut self) {
        let scene = &self.scene;
        let places = scene.heroes.iter().filter(|hero| hero.is_on_map()).map(|hero| hero.pos).chain([scene.cart.pos]);
        let is_near = |foe: &Foe| places.clone().any(|pos| pos.steps_to(foe.pos) < LOST);
        self.foes.retain(|foe| foe.kind == EnemyKind::Boss || is_near(foe));
    }
}
