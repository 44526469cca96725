//! How enemies choose, chase and attack. They never look at who controls a hero.

use super::World;
use super::cart::FIRE_PER_PERCENT;
use super::foes::{Foe, Stance};
use super::strikes::{Blow, LEAST_NOTICE};
use crate::game::movement::{Ground, stride};
use crate::game::{Area, DamageSource, Dir, Effect, EnemyKind, Pos, SeatId, ShotKind, line_of_sight, seconds};

const SENSES: u8 = 13;
const SPIT_RANGE: u8 = 6;
const RUSH_TILES: u16 = 10;
const BITE_TICKS: u32 = 20;
/// A bite comes no sooner than this after a step, so running past an enemy is safe.
const BITE_WIND_UP: u32 = 5;
/// With nobody left to come to the rescue, a pinned hero wriggles free after this long.
const WRIGGLE: u32 = seconds(2);
/// Slower than a rescue, so that a teammate's drop frees nobody sooner.
const WRIGGLE_AMONG_THE_ABSENT: u32 = seconds(8);

/// A hero, or with none the cart.
#[derive(Clone, Copy)]
pub struct Prey {
    hero: Option<usize>,
    pub pos: Pos,
}

impl World {
    pub(super) fn move_foes(&mut self) {
        if self.every(10) {
            self.burn_foes();
        }
        let now = self.now();
        if self.foes.iter().all(|foe| now < foe.acts_at) {
            return;
        }
        let terrain = self.terrain().clone();
        let ground = Ground::new(&terrain, &self.scene.fixtures);
        for f in 0..self.foes.len() {
            let foe = &mut self.foes[f];
            if foe.is_alive() && foe.acts_at <= now {
                foe.acts_at = now + 4;
                match foe.stance {
                    Stance::Dragging { victim, since, .. } => self.drag(f, victim, since.until(now), &ground),
                    Stance::Hunting | Stance::Dazed { .. } => self.hunt(f, &ground),
                }
            }
        }
    }

    fn choose_prey(&self, foe: &Foe) -> Prey {
        let cart = Prey { hero: None, pos: self.scene.cart.pos };
        // One crawler in three is after the cart, and turns aside only for a hero in its way.
        let wants_cart = foe.kind == EnemyKind::Snuffer || foe.kind == EnemyKind::Crawler && foe.id.0.is_multiple_of(3);
        let wants_cart = wants_cart && self.field.steps(foe.pos).is_some_and(|steps| steps < 16);
        let mut best = None;
        for (h, hero) in self.scene.heroes.iter().enumerate() {
            if !hero.can_act() || !hero.pos.is_within(SENSES, foe.pos) {
                continue;
            }
            let taunts = hero.has_effect(Effect::Taunting);
            let nearness = match foe.kind {
                EnemyKind::Snatcher => u32::MAX - hero.pos.distance_squared(cart.pos),
                _ => hero.pos.distance_squared(foe.pos),
            };
            let rank = (!taunts, nearness, h);
            if (taunts || !wants_cart)
                && best.is_none_or(|best| rank < best)
                && line_of_sight(self.terrain(), foe.pos, hero.pos)
            {
                best = Some(rank);
            }
        }
        best.map_or(cart, |(.., h)| Prey { hero: Some(h), pos: self.scene.heroes[h].pos })
    }

    fn hunt(&mut self, f: usize, ground: &Ground) {
        let (now, prey) = (self.now(), self.choose_prey(&self.foes[f]));
        let foe = &mut self.foes[f];
        foe.trail = prey.hero.map(|_| prey.pos).or(foe.trail.filter(|&trail| trail.steps_to(foe.pos) > 1));
        let Foe { id, kind, pos, special_at, .. } = *foe;
        let within = |range| pos.is_within(range, prey.pos) && line_of_sight(self.terrain(), pos, prey.pos);
        let is_ready = special_at <= now;
        match kind {
            EnemyKind::Spitter if within(SPIT_RANGE) => {
                if is_ready {
                    self.foes[f].special_at = now + self.dice.between(seconds(3), seconds(4));
                    self.show_shot(ShotKind::Spit, pos, prey.pos, 18);
                    self.mark(Area::Disc { centre: prey.pos, radius: 1 }, 18, Blow::Spit);
                }
            }
            EnemyKind::Brute if is_ready && within(7) && pos != prey.pos => {
                self.foes[f].special_at = now + seconds(6);
                self.rush(f, prey.pos, ground);
            }
            EnemyKind::Snatcher if is_ready && prey.hero.is_some() && within(5) => {
                (self.foes[f].special_at, self.foes[f].acts_at) = (now + seconds(3), now + LEAST_NOTICE + 6);
                self.mark(Area::Disc { centre: prey.pos, radius: 1 }, LEAST_NOTICE, Blow::Pounce { by: id });
            }
            EnemyKind::Boss if is_ready && within(SENSES) => self.boss_attack(f, prey, ground),
            _ if pos.steps_to(prey.pos) <= 1 => self.bite(f, prey),
            _ => self.chase(f, prey, ground),
        }
    }

    pub(super) fn rush(&mut self, f: usize, through: Pos, ground: &Ground) {
        const NOTICE: u32 = 22;
        let Foe { id, kind, pos: from, .. } = self.foes[f];
        let to = from.ray(through, RUSH_TILES).take_while(|&pos| ground.is_open(pos)).last().unwrap_or(from);
        self.foes[f].acts_at = self.now() + NOTICE + 1;
        self.mark(Area::Lane { from, to, half_width: 1 }, NOTICE, Blow::Rush { by: id, kind });
    }

    fn bite(&mut self, f: usize, prey: Prey) {
        let (now, foe) = (self.now(), &mut self.foes[f]);
        if now < foe.bites_at {
            return;
        }
        foe.bites_at = now + BITE_TICKS;
        let (enemy, damage) = (foe.kind, foe.kind.breed().bite);
        match (enemy, prey.hero) {
            (EnemyKind::Snuffer, None) => self.haul.burn(2 * FIRE_PER_PERCENT),
            (_, Some(h)) => self.hurt_hero(h, damage, DamageSource::Enemy { enemy }),
            (_, None) => self.hurt_cart(damage * 5 / 6),
        }
    }

    fn chase(&mut self, f: usize, prey: Prey, ground: &Ground) {
        let Foe { pos, trail, .. } = self.foes[f];
        let is_by_cart = self.field.steps(pos).is_some_and(|steps| steps <= 4);
        let straight_at = trail.or(is_by_cart.then_some(prey.pos));
        let direct = straight_at.and_then(|goal| self.downhill(pos, ground, |at| Some(at.distance_squared(goal))));
        if direct.is_none() && prey.hero.is_none() {
            self.foes[f].trail = None;
        }
        // An enemy that is only queueing behind its own kind waits its turn.
        let is_queueing = prey.hero.is_some() && pos.steps_to(prey.pos) <= 2;
        let round = || self.downhill(pos, ground, |at| self.field.steps(at).map(u32::from)).filter(|_| !is_queueing);
        if let Some(dir) = direct.or_else(round) {
            self.stride_foe(f, dir, 0);
        }
    }

    /// The free neighbouring tile where `height` is least, if it is less than here.
    fn downhill(&self, from: Pos, ground: &Ground, height: impl Fn(Pos) -> Option<u32>) -> Option<Dir> {
        let (mut lowest, mut way) = (height(from)?, None);
        for dir in Dir::ALL {
            let to = from.toward(dir);
            if let Some(there) = height(to).filter(|&there| there < lowest)
                && ground.allows(from, dir)
                && !self.foes.iter().any(|other| other.pos == to)
            {
                (lowest, way) = (there, Some(dir));
            }
        }
        way
    }

    fn stride_foe(&mut self, f: usize, dir: Dir, burden: u8) {
        let (now, foe) = (self.now(), &self.foes[f]);
        let pace = (foe.kind.breed().step_ticks + burden) * if now < foe.slowed_until { 2 } else { 1 };
        let acts_at = now + stride(pace, self.terrain(), foe.pos, dir).into();
        let foe = &mut self.foes[f];
        (foe.pos, foe.acts_at) = (foe.pos.toward(dir), acts_at);
        foe.bites_at = foe.bites_at.max(now + BITE_WIND_UP);
    }

    fn drag(&mut self, f: usize, victim: SeatId, ticks_held: u32, ground: &Ground) {
        let Some(h) = self.find(victim) else { return };
        let mates = self.scene.heroes.iter().filter(|hero| hero.can_act());
        let wriggle = if mates.clone().next().is_none() { WRIGGLE } else { WRIGGLE_AMONG_THE_ABSENT };
        if ticks_held >= wriggle && !mates.clone().any(|mate| mate.control.is_present()) {
            return self.unpin(h, None);
        }
        let (pos, cart) = (self.foes[f].pos, self.scene.cart.pos);
        self.foes[f].acts_at = self.now() + 8;
        if let Some(dir) = self.downhill(pos, ground, |at| Some(u32::MAX - at.distance_squared(cart))) {
            self.stride_foe(f, dir, 4);
            self.scene.heroes[h].pos = pos;
        }
        self.hurt_hero(h, 3, DamageSource::Enemy { enemy: EnemyKind::Snatcher });
    }
}
