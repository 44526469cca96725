//! The Hollow King. It slams the floor; wounded, it also charges; near death, it sets the floor alight.

use super::World;
use super::foes::Foe;
use super::hunting::Prey;
use super::strikes::Blow;
use crate::game::movement::Ground;
use crate::game::{Area, EnemyKind, GameEventKind, Pos, seconds};

impl World {
    pub(super) fn boss(&self) -> Option<&Foe> {
        self.foes.iter().find(|foe| foe.kind == EnemyKind::Boss && foe.is_alive())
    }

    pub(super) fn boss_attack(&mut self, f: usize, prey: Prey, ground: &Ground) {
        let (now, boss) = (self.now(), &mut self.foes[f]);
        let (pos, phase) = (boss.pos, 3 - boss.health_percent().min(99) / 34);
        boss.special_at = now + (seconds(5) - 12 * u32::from(phase));
        if phase > boss.phase {
            boss.phase = phase;
            self.report(GameEventKind::BossPhase { phase });
            self.hatch(pos);
            return self.mark(Area::Disc { centre: pos, radius: 4 }, 32, Blow::Slam);
        }
        if phase >= 2 && pos != prey.pos && self.dice.chance(40) {
            self.rush(f, prey.pos, ground);
        } else {
            self.foes[f].acts_at = now + 24;
            self.mark(Area::Disc { centre: prey.pos, radius: 2 }, 24, Blow::Slam);
        }
        if phase == 3 {
            let standing: Vec<Pos> = self.scene.heroes.iter().filter(|hero| hero.can_act()).map(|h| h.pos).collect();
            for pos in standing {
                let centre = self.dice.near(pos, 2);
                self.mark(Area::Disc { centre, radius: 1 }, 34, Blow::Eruption);
            }
        }
    }
}
