//! Entities far from the crew. They are neither simulated nor shown, so a tick costs the same on any map.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::game::{Fixture, Pickup, Pos};

const CELL: i16 = 16;

/// A pickup, fixture or nest that is too far from the crew to be simulated or shown.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum InactiveEntity {
    Pickup(Pickup),
    Fixture(Fixture),
    Nest(Pos),
}

impl InactiveEntity {
    fn pickup(&self) -> Option<&Pickup> {
        if let Self::Pickup(pickup) = self { Some(pickup) } else { None }
    }

    fn pos(&self) -> Pos {
        match *self {
            Self::Pickup(Pickup { pos, .. }) | Self::Fixture(Fixture { pos, .. }) | Self::Nest(pos) => pos,
        }
    }
}

/// The entities far from the crew, indexed by square cells so that finding those near a tile is cheap.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct InactiveEntities(BTreeMap<Pos, Vec<InactiveEntity>>);

fn cell_of(pos: Pos) -> Pos {
    Pos::new(pos.x.div_euclid(CELL), pos.y.div_euclid(CELL))
}

/// The ranges of cells that cover a square, one for each column.
fn columns(centre: Pos, reach: u16) -> impl Iterator<Item = std::ops::RangeInclusive<Pos>> {
    let reach = reach as i16;
    let (low, high) = (cell_of(centre.shifted(-reach, -reach)), cell_of(centre.shifted(reach, reach)));
    (low.x..=high.x).map(move |x| Pos::new(x, low.y)..=Pos::new(x, high.y))
}

impl InactiveEntities {
    pub fn put(&mut self, entity: InactiveEntity) {
        self.0.entry(cell_of(entity.pos())).or_default().push(entity);
    }

    pub fn pickups(&self) -> impl Iterator<Item = &Pickup> {
        self.0.values().flatten().filter_map(InactiveEntity::pickup)
    }

    pub fn pickups_near(&self, centre: Pos, reach: u16) -> impl Iterator<Item = &Pickup> {
        let entities = columns(centre, reach).flat_map(|cells| self.0.range(cells)).flat_map(|(_, entities)| entities);
        entities.filter_map(InactiveEntity::pickup)
    }

    /// Removes and returns the wanted entities within `reach` steps of `centre`.
    pub fn take(&mut self, centre: Pos, reach: u16, wanted: impl Fn(&InactiveEntity) -> bool) -> Vec<InactiveEntity> {
        let mut taken = Vec::new();
        for cells in columns(centre, reach) {
            for (_, entities) in self.0.range_mut(cells) {
                taken
                    .extend(entities.extract_if(.., |entity| entity.pos().steps_to(centre) <= reach && wanted(entity)));
            }
        }
        taken
    }
}
