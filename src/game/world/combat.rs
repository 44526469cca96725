//! The crew's automatic attacks, and what becomes of what they hit.

use super::World;
use super::foes::Foe;
use crate::game::{
    Class, Control, Effect, EnemyKind, GameEventKind, Hero, Item, Loot, Pos, SeatId, Shot, ShotKind, line_of_sight,
};

/// Targets are marked, and abilities aimed, this far off.
pub const AIM_RANGE: u8 = 9;
/// The autopilot holds its fire until a thing is this close, unless it has hold of a teammate.
const AUTOPILOT_RANGE: u8 = 4;

impl World {
    pub(super) fn attack(&mut self) {
        let now = self.now();
        self.scene.shots.retain(|shot| shot.lands >= now);
        for h in 0..self.scene.heroes.len() {
            let hero = &self.scene.heroes[h];
            let is_ready = self.bodies[hero.seat.index()].attack_at <= now && hero.task.is_none();
            if !hero.can_act() || !self.every(2) {
                continue;
            }
            let target = self.aim(h);
            self.scene.heroes[h].target = target.map(|f| self.foes[f].id);
            if is_ready && let Some(f) = target {
                self.use_weapon(h, f);
            }
        }
    }

    fn can_hit(&self, from: Pos, range: u8, foe: &Foe) -> bool {
        from.is_within(range, foe.pos) && foe.is_seen && foe.is_alive() && line_of_sight(self.terrain(), from, foe.pos)
    }

    /// The chosen target if it is in sight, and otherwise the most pressing one.
    pub(super) fn aim(&self, h: usize) -> Option<usize> {
        let hero = &self.scene.heroes[h];
        let chosen = self.bodies[hero.seat.index()].chosen.and_then(|id| self.foes.iter().position(|foe| foe.id == id));
        let chosen = chosen.filter(|&f| self.can_hit(hero.pos, AIM_RANGE, &self.foes[f]));
        chosen
            .or_else(|| self.most_pressing(hero.pos, hero.weapon().range))
            .or_else(|| self.most_pressing(hero.pos, AIM_RANGE))
    }

    pub(super) fn most_pressing(&self, from: Pos, range: u8) -> Option<usize> {
        let mut best = None;
        for (f, foe) in self.foes.iter().enumerate() {
            let is_urgent = foe.victim().is_some() || foe.kind == EnemyKind::Snuffer;
            let rank = (!is_urgent, from.distance_squared(foe.pos), f);
            if best.is_none_or(|best| rank < best) && self.can_hit(from, range, foe) {
                best = Some(rank);
            }
        }
        best.map(|(.., f)| f)
    }

    pub(super) fn next_target(&mut self, h: usize) {
        let Hero { pos, target, seat, .. } = self.scene.heroes[h];
        let mut in_sight = self.foes.iter().filter(|foe| self.can_hit(pos, AIM_RANGE, foe)).map(|foe| foe.id);
        let next = in_sight.clone().find(|&id| Some(id) > target).or_else(|| in_sight.next());
        (self.bodies[seat.index()].chosen, self.scene.heroes[h].target) = (next, next);
    }

    fn use_weapon(&mut self, h: usize, marked: usize) {
        let hero = &self.scene.heroes[h];
        let (weapon, from, seat) = (hero.weapon(), hero.pos, hero.seat);
        let holds_fire = hero.control == Control::Autopilot && self.foes[marked].victim().is_none();
        let range = if holds_fire { weapon.range.min(AUTOPILOT_RANGE) } else { weapon.range };
        let in_range = Some(marked).filter(|&f| from.is_within(range, self.foes[f].pos));
        let Some(f) = in_range.or_else(|| self.most_pressing(from, range)) else { return };
        let (to, damage) = (self.foes[f].pos, hero.sharpened(weapon.damage));
        let ticks = if hero.has_effect(Effect::Hasted) { weapon.ticks * 2 / 3 } else { weapon.ticks };
        match (hero.class, weapon.shot) {
            (Class::Warden, _) => self.blast(from, weapon.range, damage, Some(seat)),
            (_, ShotKind::Pellet) => self.blast(to, 1, damage, Some(seat)),
            _ => self.wound(f, damage, Some(seat)),
        }
        self.bodies[seat.index()].attack_at = self.now() + ticks;
        self.scene.heroes[h].ammo = self.scene.heroes[h].ammo.saturating_sub(1);
        self.show_shot(weapon.shot, from, to, 2 + u32::from(from.steps_to(to)) / 3);
    }

    pub(super) fn show_shot(&mut self, kind: ShotKind, from: Pos, to: Pos, ticks: u32) {
        let (id, fired) = (self.new_id(), self.now());
        self.scene.shots.push(Shot { id, kind, from, to, fired, lands: fired + ticks });
    }

    pub(super) fn foes_within(&self, centre: Pos, radius: u8) -> Vec<usize> {
        let is_caught = |pos| centre.is_within(radius, pos) && line_of_sight(self.terrain(), centre, pos);
        (0..self.foes.len()).filter(|&f| is_caught(self.foes[f].pos)).collect()
    }

    pub(super) fn blast(&mut self, centre: Pos, radius: u8, damage: u32, by: Option<SeatId>) {
        self.foes_within(centre, radius).into_iter().for_each(|f| self.wound(f, damage, by));
    }

    pub(super) fn wound(&mut self, f: usize, damage: u32, by: Option<SeatId>) {
        let now = self.now();
        let foe = &mut self.foes[f];
        if !foe.is_alive() {
            return;
        }
        let grip_broke = foe.suffer(damage, now);
        let (kind, pos, is_dead) = (foe.kind, foe.pos, !foe.is_alive());
        if let Some(victim) = foe.victim().filter(|_| grip_broke || is_dead)
            && let Some(h) = self.find(victim)
        {
            self.unpin(h, by.filter(|&by| by != victim));
        }
        if is_dead {
            self.leave_remains(kind, pos);
            if let Some(h) = by.and_then(|seat| self.find(seat)) {
                self.count_kill(h, kind);
            }
        }
    }

    fn leave_remains(&mut self, kind: EnemyKind, pos: Pos) {
        let is_hurting = self.scene.heroes.iter().any(|hero| hero.can_act() && hero.health_percent() < 40);
        let loot = match kind {
            EnemyKind::Snuffer => Loot::Coal,
            EnemyKind::Brute | EnemyKind::Snatcher if self.dice.chance(50) => Loot::Item(self.random_item()),
            EnemyKind::Spitter if is_hurting && self.dice.chance(15) => Loot::Item(Item::Bandage),
            _ => return,
        };
        self.ledger.issue(loot);
        self.lay(loot, pos);
    }

    fn count_kill(&mut self, h: usize, kind: EnemyKind) {
        let hero = &mut self.scene.heroes[h];
        hero.tally.kills = hero.tally.kills.saturating_add(1);
        let kills = &mut self.bodies[hero.seat.index()].unreported_kills;
        match kills.iter_mut().find(|(counted, _)| *counted == kind) {
            Some((_, count)) => *count = count.saturating_add(1),
            None => kills.push((kind, 1)),
        }
        if !kind.is_common() {
            self.report_kills(h);
        }
    }

    pub(super) fn report_kills(&mut self, h: usize) {
        let Hero { seat, control: by, .. } = self.scene.heroes[h];
        for (enemy, count) in std::mem::take(&mut self.bodies[seat.index()].unreported_kills) {
            self.report_of(h, GameEventKind::Slew { enemy, count, by }, None);
        }
    }
}
