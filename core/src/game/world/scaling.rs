//! The wake meter, and how enemies grow with it, with the crew and with the difficulty. Who controls a hero
//! never counts.

use super::World;
use super::state::{DamagePace, WakeMeter};
use crate::game::{Difficulty, EnemyKind, EnemyRank, GameEventKind, Stat, WakeLevel, seconds};

/// From the last named level, damage, enemies' health and the cart's speed also grow, so that no run drags on. They
/// begin at these percents a minute.
const MERCILESS_FROM: WakeLevel = WakeLevel(8);
const MERCILESS_DAMAGE: u32 = 100;
const MERCILESS_HEALTH: u32 = 12;
const MERCILESS_DRAUGHT: u32 = 55;
const MERCILESS_DOUBLES: u32 = seconds(60);
/// The limit, in percent, on the cart's speed and on that growth of health.
const MOST_MERCILESS: u32 = 500;
/// From then on the meter makes up what hush stones took, or they could put off the merciless end for minutes.
const HUSH_ENDS: u32 = seconds(22 * 60);
/// A lone hero's cart stands unguarded through every detour, so it takes less damage.
const LONE_CART_DAMAGE_PERCENT: u32 = 44;
const CART_DAMAGE_PERCENT: u32 = 73;
const BOSS_PERCENT: u32 = 68;
/// After this long a guardian takes more damage with each second, so that no fight drags on.
const TIRES_AFTER: u32 = seconds(45);
const TIRING_PER_SECOND: u32 = 4;
/// The cart's speed in a sleeping mine.
const STILL_AIR_PERCENT: u32 = 73;
/// What each level adds, in percent.
const DRAUGHT_PER_LEVEL: u32 = 9;
const DAMAGE_PER_LEVEL: u32 = 8;
const COUNT_PER_LEVEL: u32 = 16;
/// A run opens with few enemies that hardly hurt, so that a new crew can find its keys, and then ramps up.
const GENTLE_TICKS: u32 = seconds(60);
const RAMP_TICKS: u32 = seconds(65);

/// How enemies suit a crew of one size, in percent of what a crew of four meets.
#[derive(Clone, Copy)]
struct CrewScale {
    /// A lone hero meets a crowd too, so that a build has something to work on.
    count: u32,
    /// Of common and special enemies.
    lesser_health: u32,
    big_health: u32,
    damage: u32,
    /// Health added by each level of the meter. Relics feed each other across a crew, so a larger one grows faster.
    health_per_level: u32,
}

/// The fields of [`CrewScale`] in order, for crews of one to eight.
const BY_CREW: [[u32; 5]; 8] = [
    [44, 29, 10, 34, 31],
    [58, 57, 34, 60, 44],
    [80, 80, 64, 84, 53],
    [100, 100, 100, 100, 60],
    [116, 118, 138, 108, 65],
    [130, 138, 180, 116, 70],
    [142, 160, 226, 124, 75],
    [152, 210, 275, 132, 80],
];

/// Percents by gallery: enemies' health, and their damage.
const BY_GALLERY: [[u32; 2]; 4] = [[350, 180], [815, 212], [1250, 253], [1900, 300]];

fn product(percents: impl IntoIterator<Item = u32>) -> u32 {
    (percents.into_iter().fold(1000, |product: u32, percent| product.saturating_mul(percent) / 100) / 10).min(10_000)
}

impl World {
    pub(super) fn update_wake(&mut self) {
        let catches_up = self.now().0 > HUSH_ENDS && self.wake.ticks_past(WakeLevel(0)) < self.now().0 - 1;
        self.wake.advance(if self.is_training() { 0 } else { 1 + u32::from(catches_up) });
        if !self.every(seconds(1)) {
            return;
        }
        let wake = self.wake().shown();
        if std::mem::replace(&mut self.view.mine.wake, wake).level < wake.level {
            self.emit(GameEventKind::MineWoke { level: wake.level });
        }
    }

    fn wake(&self) -> WakeMeter {
        self.wake.under(self.view.mine.peril)
    }

    pub(super) fn is_opening(&self) -> bool {
        self.now().0 < GENTLE_TICKS
    }

    /// `least` for the first part of the opening, then rising to 100.
    fn opening_percent(&self, least: u32) -> u32 {
        least + (100 - least) * self.now().0.saturating_sub(GENTLE_TICKS).min(RAMP_TICKS) / RAMP_TICKS
    }

    fn by_crew(&self) -> CrewScale {
        let row = BY_CREW[self.crew_size().clamp(1, BY_CREW.len()) - 1];
        let [count, lesser_health, big_health, damage, health_per_level] = row;
        CrewScale { count, lesser_health, big_health, damage, health_per_level }
    }

    /// The cart's speed, before the throttle. A waking mine's draught fans the fire, so a slow run ends in a rush.
    pub(super) fn pace_percent(&self) -> u32 {
        product([STILL_AIR_PERCENT, self.wake().percent(DRAUGHT_PER_LEVEL), self.merciless_percent(MERCILESS_DRAUGHT)])
            .min(MOST_MERCILESS)
    }

    /// Scales all damage to the guardian.
    pub(super) fn tiredness_percent(&self) -> u32 {
        100 + (self.guardian_came + TIRES_AFTER).until(self.now()) / seconds(1) * TIRING_PER_SECOND
    }

    fn by_gallery(&self) -> [u32; 2] {
        // A run of three ends as hard as one of four.
        let skips = usize::from(self.is_last_map() && self.map_index() == 2);
        BY_GALLERY[(usize::from(self.map_index()) + skips).min(BY_GALLERY.len() - 1)]
    }

    pub(super) fn enemy_count_percent(&self) -> u32 {
        let fed = 100 + self.sites.feeding_waves().min(100);
        let opening = self.opening_percent(45);
        product([
            self.by_crew().count,
            self.wake().percent(COUNT_PER_LEVEL),
            self.twist().enemy_count,
            fed,
            opening,
            self.director.eased(100),
        ])
    }

    pub(super) fn enemy_health_percent(&self, kind: EnemyKind) -> u32 {
        let CrewScale { lesser_health: lesser, big_health: big, health_per_level, .. } = self.by_crew();
        let by_rank = match kind.rank() {
            // Most relics work on crowds, so a boss grows less than a crowd does.
            EnemyRank::Boss => big * BOSS_PERCENT / 100,
            EnemyRank::Elite => big,
            EnemyRank::Common | EnemyRank::Special => lesser * self.twist().enemy_health / 100,
        };
        let by_difficulty = self.view.progress.difficulty.enemy_health_percent();
        // It comes on top of the product's limit, which the last gallery reaches by itself.
        let merciless = self.merciless_percent(MERCILESS_HEALTH).min(MOST_MERCILESS);
        product([by_rank, by_difficulty, self.by_gallery()[0], self.wake().percent(health_per_level)]) * merciless / 100
    }

    fn merciless_percent(&self, per_minute: u32) -> u32 {
        let past = self.wake().ticks_past(MERCILESS_FROM);
        // The rate itself rises, or a strong crew could outlast it.
        100 + past * per_minute / seconds(60) * (MERCILESS_DOUBLES + past) / MERCILESS_DOUBLES
    }

    /// From full health, a hero lasts at least 13 s on easy, 5 s on normal and 3 s on hard, until the mine is merciless.
    pub(super) fn hero_damage_pace(&self) -> DamagePace {
        let (burst, percent_a_second) = match self.view.progress.difficulty {
            Difficulty::Easy => (35, 5),
            Difficulty::Normal => (46, 12),
            Difficulty::Hard => (52, 16),
        };
        DamagePace { burst, percent_a_second: product([percent_a_second, self.merciless_percent(MERCILESS_DAMAGE)]) }
    }

    /// The same for each segment of the cart, which goes a little faster.
    pub(super) fn cart_damage_pace(&self) -> DamagePace {
        let pace = self.hero_damage_pace();
        DamagePace { percent_a_second: pace.percent_a_second * 3 / 2, ..pace }
    }

    /// Scales all damage to the crew and the cart.
    pub(super) fn damage_percent(&self) -> u32 {
        let opening = self.opening_percent(5);
        let by_difficulty = self.view.progress.difficulty.damage_percent();
        // Setbacks ease the blows less than the numbers, so that falling is never a tactic.
        let eased = (100 + 2 * self.director.eased(100)) / 3;
        product([
            self.by_crew().damage,
            by_difficulty,
            self.by_gallery()[1],
            self.wake().percent(DAMAGE_PER_LEVEL),
            opening,
            self.merciless_percent(MERCILESS_DAMAGE),
            eased,
        ])
    }

    /// Scales all damage to the cart.
    pub(super) fn cart_damage_percent(&self) -> u32 {
        let by_crew = if self.crew_size() == 1 { LONE_CART_DAMAGE_PERCENT } else { CART_DAMAGE_PERCENT };
        self.damage_percent().saturating_mul(self.cart_percent(Stat::DamageTakenPercent)) / 100 * by_crew / 100
    }

    /// 100, with what the cart's fittings add to a percent.
    pub(super) fn cart_percent(&self, stat: Stat) -> u32 {
        (100 + self.view.mine.bonus(stat)).clamp(10, 400) as u32
    }
}
