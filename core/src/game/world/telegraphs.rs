//! Telegraphed attacks: an area is marked on the floor, and the attack lands there later.

use super::World;
use super::damage::Blow;
use super::state::{AttackKind, PendingAttack};
use crate::game::{AttackArea, Dir, Effect, EnemyKind, FixtureKind, Hero, Pos, SpecialMove, Telegraph, Tile, seconds};

/// No attack that can hurt the crew lands sooner than 0.8 s after it is marked.
pub const MIN_NOTICE: u32 = 16;

impl World {
    /// Marks `area` now, and lands the attack there `notice` ticks later.
    pub(super) fn telegraph(&mut self, area: AttackArea, notice: u32, attack: AttackKind) {
        let boss = self.boss().map_or(EnemyKind::Boss, |boss| boss.kind);
        let (id, marked, harm) = (self.new_id(), self.now(), attack.harm(boss));
        let notice = if harm.is_some() { notice.max(MIN_NOTICE) } else { notice };
        self.view.warnings.push(Telegraph { id, area, harm, marked, strikes: marked + notice });
        self.pending_attacks.push(PendingAttack { id, attack });
    }

    pub(super) fn land_due_attacks(&mut self) {
        let now = self.now();
        for PendingAttack { id, attack } in std::mem::take(&mut self.pending_attacks) {
            let Some(place) = self.view.warnings.iter().position(|warning| warning.id == id) else { continue };
            let attacker =
                attack.attacker().map(|by| self.enemies.iter().position(|enemy| enemy.id == by && enemy.is_alive()));
            if attacker == Some(None) {
                self.view.warnings.remove(place);
            } else if self.view.warnings[place].strikes <= now {
                let warning = self.view.warnings.remove(place);
                self.land_attack(attack, &warning, attacker.flatten());
            } else {
                self.pending_attacks.push(PendingAttack { id, attack });
            }
        }
    }

    fn land_attack(&mut self, attack: AttackKind, &Telegraph { area, harm, .. }: &Telegraph, attacker: Option<usize>) {
        if let (AttackKind::Bore { .. }, Some(enemy_index)) = (attack, attacker)
            && self.end_bore(enemy_index)
        {
            return;
        }
        let now = self.now();
        let is_caught = |hero: &Hero| match attack {
            AttackKind::Fatal { victim } => hero.seat == victim,
            _ => area.contains(hero.pos) && hero.build.dodges_until <= now,
        };
        let heroes = self.view.heroes.iter().enumerate();
        let caught: Vec<_> =
            heroes.filter(|(_, hero)| hero.can_act() && is_caught(hero)).map(|(hero_index, _)| hero_index).collect();
        let (to_hero, to_cart) = attack.damage();
        if let Some(harm) = harm {
            self.reward_close_calls(area);
            for &hero_index in &caught {
                match attack {
                    AttackKind::Spit | AttackKind::Surge => self.apply_effect(hero_index, Effect::Slowed, 30),
                    AttackKind::Eruption => self.apply_effect(hero_index, Effect::Burning, seconds(2)),
                    AttackKind::Fatal { .. } => self.knock_down(hero_index, harm),
                    _ => {}
                }
                let damage = self.hurt_hero_at(self.hero_damage_pace(), hero_index, to_hero, harm);
                self.tally.recent_marked = self.tally.recent_marked.saturating_add(damage);
            }
        }
        let hits_cart = area.contains(self.view.cart.pos);
        if let Some(harm) = harm.filter(|_| hits_cart && to_cart > 0) {
            self.hurt_cart_at(self.cart_damage_pace(), to_cart, harm);
        }
        match (attack, area, attacker) {
            (AttackKind::Charge { by, damage }, AttackArea::Disc { centre, radius }, _) => {
                self.hurt_enemies_within(centre, radius, Blow::by(by, damage.into()).blast());
            }
            (AttackKind::Rockfall, AttackArea::Disc { centre, radius }, _) => {
                self.hurt_enemies_within(centre, radius, Blow::by(None, 30))
            }
            (AttackKind::Gas, AttackArea::Disc { centre, radius }, _) => {
                self.hurt_enemies_within(centre, radius, Blow::by(None, 120).blast())
            }
            (AttackKind::Strike { kind, .. }, _, Some(enemy_index)) => {
                if let SpecialMove::Strike(strike) = kind.row().special {
                    self.after_strike(enemy_index, strike.then, area, &caught);
                }
            }
            (AttackKind::Eruption, AttackArea::Disc { centre, .. }, _) => self.start_fire(centre),
            (AttackKind::Surge, ..) => {
                self.cart_state.fuel.take_percent(u32::from(hits_cart) * 3);
                self.drench(area);
            }
            (AttackKind::Rush { .. }, AttackArea::Lane { to, .. }, Some(enemy_index)) => {
                self.enemies[enemy_index].crash_at(to, now);
            }
            (AttackKind::Butt { .. }, _, Some(enemy_index)) => self.end_butt(enemy_index),
            (AttackKind::Pounce { .. }, AttackArea::Disc { centre, .. }, Some(enemy_index)) => {
                self.enemies[enemy_index].pos = centre;
                if let Some(hero_index) = caught.into_iter().find(|&hero_index| self.view.heroes[hero_index].can_act())
                {
                    self.pin(enemy_index, hero_index);
                }
            }
            _ => {}
        }
    }

    fn start_fire(&mut self, centre: Pos) {
        for pos in Dir::STRAIGHT.map(|dir| centre.toward(dir)).into_iter().chain([centre]) {
            if self.terrain().tile(pos) == Tile::Floor {
                self.add_timed_fixture(FixtureKind::Fire, pos, seconds(5), None);
            }
        }
    }
}
