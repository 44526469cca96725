//! An enemy's state, how it comes and goes, and whether the crew can see it.

use serde::{Deserialize, Serialize};

use super::World;
use crate::game::stats::crew_percent;
use crate::game::{
    Effect, Enemy, EnemyKind, EntityId, GameEventKind, GameTime, Life, Pos, SeatId, line_of_sight, seconds,
};

/// More are not spawned, which bounds the cost of a step and the size of a view.
pub const MAX_FOES: usize = 120;
/// Eyes shine this far beyond the edge of a light.
const GLOOM: u8 = 3;
/// Damage that makes a Snatcher let go.
const GRIP: u32 = 30;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Foe {
    pub id: EntityId,
    pub kind: EnemyKind,
    pub pos: Pos,
    pub is_seen: bool,
    pub stance: Stance,
    pub acts_at: GameTime,
    pub bites_at: GameTime,
    pub special_at: GameTime,
    pub slowed_until: GameTime,
    /// Where it last saw a hero.
    pub trail: Option<Pos>,
    /// How many of its phases the boss has entered.
    pub phase: u8,
    health: u16,
    max_health: u16,
    burning: Option<(GameTime, SeatId)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Stance {
    Hunting,
    /// Takes double damage.
    Dazed {
        until: GameTime,
    },
    Dragging {
        victim: SeatId,
        grip: u32,
        since: GameTime,
    },
}

impl Foe {
    pub fn is_alive(&self) -> bool {
        self.health > 0
    }

    pub fn health_percent(&self) -> u8 {
        (u32::from(self.health) * 100).div_ceil(self.max_health.max(1).into()).min(100) as u8
    }

    pub fn victim(&self) -> Option<SeatId> {
        if let Stance::Dragging { victim, .. } = self.stance { Some(victim) } else { None }
    }

    fn is_dazed(&self, now: GameTime) -> bool {
        matches!(self.stance, Stance::Dazed { until } if now < until)
    }

    /// Says whether that broke its grip.
    pub fn suffer(&mut self, damage: u32, now: GameTime) -> bool {
        let damage = if self.is_dazed(now) { 2 * damage } else { damage };
        self.health = self.health.saturating_sub(u16::try_from(damage).unwrap_or(u16::MAX));
        let Stance::Dragging { grip, .. } = &mut self.stance else { return false };
        *grip = grip.saturating_sub(damage);
        *grip == 0
    }

    pub fn ignite(&mut self, until: GameTime, by: SeatId) {
        self.burning = Some((until, by));
    }

    pub fn let_go(&mut self, now: GameTime) {
        self.daze(now + seconds(1));
        self.special_at = now + seconds(6);
    }

    pub fn crash_at(&mut self, pos: Pos, now: GameTime) {
        self.pos = pos;
        self.daze(now + seconds(2));
    }

    fn daze(&mut self, until: GameTime) {
        (self.stance, self.acts_at) = (Stance::Dazed { until }, until);
    }

    fn effect(&self, now: GameTime) -> Option<Effect> {
        let is_slowed = now < self.slowed_until || self.is_dazed(now);
        self.burning.map(|_| Effect::Burning).or(is_slowed.then_some(Effect::Slowed))
    }
}

impl World {
    pub(super) fn spawn(&mut self, kind: EnemyKind, pos: Pos) -> Option<usize> {
        // A swarm never crowds out its leaders.
        let reserved = match kind {
            EnemyKind::Boss => 8,
            _ if kind.is_common() => 0,
            _ => 4,
        };
        if self.foes.len() >= MAX_FOES + reserved {
            return None;
        }
        // Varied health keeps one more point of damage from halving the blows that a whole swarm takes.
        let percent = if kind.is_common() {
            self.dice.between(70, 130)
        } else {
            self.director.temper(crew_percent(self.crew_size()))
        };
        let health = (kind.breed().health * percent / 100) as u16;
        let (id, now) = (self.new_id(), self.now());
        self.foes.push(Foe {
            id,
            kind,
            pos,
            is_seen: self.is_in_sight(pos),
            stance: Stance::Hunting,
            acts_at: now + self.dice.between(4, 16),
            bites_at: now,
            special_at: now + seconds(1),
            slowed_until: now,
            trail: None,
            phase: 1,
            health,
            max_health: health,
            burning: None,
        });
        if !kind.is_common() {
            self.report(GameEventKind::EliteAppeared { enemy: kind });
        }
        Some(self.foes.len() - 1)
    }

    pub(super) fn clear_enemies(&mut self) {
        for h in 0..self.scene.heroes.len() {
            self.unpin(h, None);
            self.scene.heroes[h].target = None;
        }
        self.foes.clear();
        self.strikes.clear();
        self.scene.warnings.clear();
        self.scene.shots.clear();
    }

    pub(super) fn pin(&mut self, f: usize, h: usize) {
        let (since, hero, foe) = (self.now(), &mut self.scene.heroes[h], &mut self.foes[f]);
        (hero.life, hero.task, hero.target) = (Life::Pinned { by: foe.id }, None, None);
        foe.stance = Stance::Dragging { victim: hero.seat, grip: GRIP, since };
        foe.acts_at = since + 10;
        self.report_of(h, GameEventKind::Pinned, None);
    }

    pub(super) fn burn_foes(&mut self) {
        let now = self.now();
        for f in 0..self.foes.len() {
            self.foes[f].burning.take_if(|(until, _)| *until < now);
            if let Some((_, by)) = self.foes[f].burning {
                self.wound(f, 7, Some(by));
            }
        }
    }

    pub(super) fn is_fire_smothered(&self) -> bool {
        self.foes.iter().any(|foe| foe.kind == EnemyKind::Snuffer && foe.pos.steps_to(self.scene.cart.pos) <= 1)
    }

    pub(super) fn is_in_sight(&self, pos: Pos) -> bool {
        let shines = |(at, radius): (Pos, u8)| {
            at.is_within(radius.saturating_add(GLOOM), pos) && line_of_sight(self.terrain(), at, pos)
        };
        self.scene.lights().any(shines)
    }

    pub(super) fn show_foes(&mut self) {
        let now = self.now();
        for f in 0..self.foes.len() {
            // Sight is the dearest thing in a step, so each enemy takes its turn.
            let foe = &self.foes[f];
            if foe.id.0 % 4 == now.0 % 4 {
                self.foes[f].is_seen = foe.kind == EnemyKind::Boss || self.is_in_sight(foe.pos);
            }
        }
        self.scene.enemies.clear();
        self.scene.enemies.extend(self.foes.iter().filter(|foe| foe.is_seen).map(|foe| Enemy {
            id: foe.id,
            kind: foe.kind,
            pos: foe.pos,
            health_percent: foe.health_percent(),
            effect: foe.effect(now),
        }));
        for hero in &mut self.scene.heroes {
            hero.target.take_if(|target| !self.scene.enemies.iter().any(|enemy| enemy.id == *target));
        }
    }
}
