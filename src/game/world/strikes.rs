//! Blows that are marked on the floor before they land.

use serde::{Deserialize, Serialize};

use super::World;
use super::cart::FIRE_PER_PERCENT;
use crate::game::{
    Area, DamageSource, Dir, Effect, EnemyKind, EntityId, FixtureKind, Hero, Pos, SeatId, Telegraph, Tile, seconds,
};

/// No harmful blow lands sooner than 0.8 s after it is marked.
pub const LEAST_NOTICE: u32 = 16;

/// The hidden half of a [`Telegraph`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Strike {
    id: EntityId,
    blow: Blow,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Blow {
    /// A Sapper's.
    Charge {
        by: SeatId,
        damage: u16,
    },
    Spit,
    /// The attacker ends up at the far end of the lane.
    Rush {
        by: EntityId,
        kind: EnemyKind,
    },
    Pounce {
        by: EntityId,
    },
    Slam,
    Rockfall,
    Surge,
    Eruption,
    /// Staged: it cannot be dodged.
    Fatal {
        victim: SeatId,
    },
}

impl Blow {
    fn harm(self) -> Option<DamageSource> {
        let enemy = match self {
            Self::Charge { .. } => return None,
            Self::Rockfall => return Some(DamageSource::Rockfall),
            Self::Surge => return Some(DamageSource::Hazard),
            Self::Eruption => return Some(DamageSource::Fire),
            Self::Spit => EnemyKind::Spitter,
            Self::Rush { kind, .. } => kind,
            Self::Pounce { .. } => EnemyKind::Snatcher,
            Self::Slam => EnemyKind::Boss,
            Self::Fatal { .. } => EnemyKind::Brute,
        };
        Some(DamageSource::Enemy { enemy })
    }

    /// To a hero, and to the cart.
    fn damage(self) -> (u32, u32) {
        match self {
            Self::Charge { .. } | Self::Fatal { .. } => (0, 0),
            Self::Spit => (15, 4),
            Self::Rush { .. } => (50, 25),
            Self::Pounce { .. } => (8, 0),
            Self::Slam => (42, 8),
            Self::Rockfall => (24, 10),
            Self::Surge => (14, 0),
            Self::Eruption => (14, 0),
        }
    }

    /// The enemy whose death calls the blow off.
    fn attacker(self) -> Option<EntityId> {
        match self {
            Self::Rush { by, .. } | Self::Pounce { by } => Some(by),
            _ => None,
        }
    }
}

impl World {
    pub(super) fn mark(&mut self, area: Area, notice: u32, blow: Blow) {
        let (id, marked, harm) = (self.new_id(), self.now(), blow.harm());
        let notice = if harm.is_some() { notice.max(LEAST_NOTICE) } else { notice };
        self.scene.warnings.push(Telegraph { id, area, harm, marked, strikes: marked + notice });
        self.strikes.push(Strike { id, blow });
    }

    pub(super) fn land_strikes(&mut self) {
        let now = self.now();
        for Strike { id, blow } in std::mem::take(&mut self.strikes) {
            let Some(place) = self.scene.warnings.iter().position(|warning| warning.id == id) else { continue };
            let attacker = blow.attacker().map(|by| self.foes.iter().position(|foe| foe.id == by && foe.is_alive()));
            if attacker == Some(None) {
                self.scene.warnings.remove(place);
            } else if self.scene.warnings[place].strikes <= now {
                let area = self.scene.warnings.remove(place).area;
                self.land(blow, area, attacker.flatten());
            } else {
                self.strikes.push(Strike { id, blow });
            }
        }
    }

    fn land(&mut self, blow: Blow, area: Area, attacker: Option<usize>) {
        let is_caught = |hero: &Hero| match blow {
            Blow::Fatal { victim } => hero.seat == victim,
            _ => area.contains(hero.pos),
        };
        let heroes = self.scene.heroes.iter().enumerate();
        let caught: Vec<_> = heroes.filter(|(_, hero)| hero.can_act() && is_caught(hero)).map(|(h, _)| h).collect();
        let (to_hero, to_cart) = blow.damage();
        if let Some(harm) = blow.harm() {
            for &h in &caught {
                match blow {
                    Blow::Spit | Blow::Surge => self.affect(h, Effect::Slowed, 30),
                    Blow::Eruption => self.affect(h, Effect::Burning, seconds(2)),
                    Blow::Fatal { .. } => self.knock_down(h, harm),
                    _ => {}
                }
                self.hurt_hero(h, to_hero, harm);
            }
        }
        let hits_cart = area.contains(self.scene.cart.pos);
        if hits_cart && to_cart > 0 {
            self.hurt_cart(to_cart);
        }
        match (blow, area, attacker) {
            (Blow::Charge { by, damage }, Area::Disc { centre, radius }, _) => {
                self.blast(centre, radius, damage.into(), Some(by));
            }
            (Blow::Rockfall, Area::Disc { centre, radius }, _) => self.blast(centre, radius, 30, None),
            (Blow::Eruption, Area::Disc { centre, .. }, _) => self.kindle(centre),
            (Blow::Surge, ..) if hits_cart => self.haul.burn(3 * FIRE_PER_PERCENT),
            (Blow::Rush { .. }, Area::Lane { to, .. }, Some(f)) => {
                let now = self.now();
                self.foes[f].crash_at(to, now);
            }
            (Blow::Pounce { .. }, Area::Disc { centre, .. }, Some(f)) => {
                self.foes[f].pos = centre;
                if let Some(h) = caught.into_iter().find(|&h| self.scene.heroes[h].can_act()) {
                    self.pin(f, h);
                }
            }
            _ => {}
        }
    }

    fn kindle(&mut self, centre: Pos) {
        for pos in Dir::STRAIGHT.map(|dir| centre.toward(dir)).into_iter().chain([centre]) {
            if self.terrain().tile(pos) == Tile::Floor {
                self.set_down(FixtureKind::Fire, pos, seconds(5), None);
            }
        }
    }
}
