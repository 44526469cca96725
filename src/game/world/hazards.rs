//! Each look has a danger of its own: falling rock, surging water or erupting vents.

use super::World;
use super::strikes::Blow;
use crate::game::{Area, Dir, Look, Pos, Tile};

impl World {
    pub(super) fn loose_hazard(&mut self, near: Pos) {
        match self.terrain().look {
            Look::Timber => self.pepper(near, 2, 2, 32, Blow::Rockfall),
            Look::Furnace => self.pepper(near, 3, 1, 24, Blow::Eruption),
            Look::Flooded => {
                let Some(dir) = self.dice.pick(&Dir::STRAIGHT) else { return };
                let (dx, dy) = dir.offset();
                let reach = |through| {
                    near.ray(through, 9)
                        .take_while(|&pos| self.terrain().tile(pos) != Tile::Wall)
                        .last()
                        .unwrap_or(near)
                };
                let (from, to) = (reach(near.shifted(-dx, -dy)), reach(near.shifted(dx, dy)));
                self.mark(Area::Lane { from, to, half_width: 1 }, 28, Blow::Surge);
            }
        }
    }

    fn pepper(&mut self, near: Pos, count: u32, radius: u8, notice: u32, blow: Blow) {
        for nth in 0..count {
            let centre = self.dice.near(near, 3);
            if self.terrain().tile(centre).is_walkable() {
                self.mark(Area::Disc { centre, radius }, notice + 6 * nth, blow);
            }
        }
    }
}
