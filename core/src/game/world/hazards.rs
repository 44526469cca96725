//! Each map theme has its own hazard: rockfalls, surges of water or eruptions.

use super::World;
use super::state::AttackKind;
use crate::game::{AttackArea, Dir, Look, Pos, Tile, TwistHazard};

impl World {
    pub(super) fn start_hazard(&mut self, near: Pos) {
        let look = match self.twist().hazard {
            Some(TwistHazard::Surge) => Look::Flooded,
            Some(TwistHazard::Rockfall) => Look::Timber,
            None => self.terrain().look,
        };
        match look {
            Look::Timber => self.scatter_attacks(near, 2, 2, 32, AttackKind::Rockfall),
            Look::Furnace => self.scatter_attacks(near, 3, 1, 24, AttackKind::Eruption),
            Look::Flooded => {
                let Some(dir) = self.rng.pick(&Dir::STRAIGHT) else { return };
                let (dx, dy) = dir.offset();
                let reach = |through| {
                    near.ray(through, 9)
                        .take_while(|&pos| self.terrain().tile(pos) != Tile::Wall)
                        .last()
                        .unwrap_or(near)
                };
                let (from, to) = (reach(near.shifted(-dx, -dy)), reach(near.shifted(dx, dy)));
                self.telegraph(AttackArea::Lane { from, to, half_width: 1 }, 28, AttackKind::Surge);
            }
        }
    }

    pub(super) fn scatter_attacks(&mut self, near: Pos, count: u32, radius: u8, notice: u32, attack: AttackKind) {
        for nth in 0..count {
            let centre = self.rng.near(near, 3);
            if self.terrain().tile(centre).is_walkable() {
                self.telegraph(AttackArea::Disc { centre, radius }, notice + 6 * nth, attack);
            }
        }
    }
}
