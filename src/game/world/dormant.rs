//! What lies far from the crew. It is neither stepped nor shown, so a step costs the same on any map.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::World;
use super::field::{self, Field};
use crate::game::{Fixture, FixtureKind, Loot, Pickup, Pos, line_of_sight, seconds};

const CELL: i16 = 16;
/// Loot glints this far off, even round a corner: it is the lure into the dark.
const GLINT: u16 = 12;
const NEST_WAKES: u8 = 9;
/// A little past the field, so that it knows every barrier in its window.
const FIXTURES_KNOWN: u16 = field::RADIUS as u16 + 4;
const FORGOTTEN: u16 = 64;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Thing {
    Pickup(Pickup),
    Fixture(Fixture),
    Nest(Pos),
}

impl Thing {
    fn pickup(&self) -> Option<&Pickup> {
        if let Self::Pickup(pickup) = self { Some(pickup) } else { None }
    }

    fn pos(&self) -> Pos {
        match *self {
            Self::Pickup(Pickup { pos, .. }) | Self::Fixture(Fixture { pos, .. }) | Self::Nest(pos) => pos,
        }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Dormant(BTreeMap<Pos, Vec<Thing>>);

fn cell_of(pos: Pos) -> Pos {
    Pos::new(pos.x.div_euclid(CELL), pos.y.div_euclid(CELL))
}

/// The ranges of cells that cover a square, one for each column.
fn columns(centre: Pos, reach: u16) -> impl Iterator<Item = std::ops::RangeInclusive<Pos>> {
    let reach = reach as i16;
    let (low, high) = (cell_of(centre.shifted(-reach, -reach)), cell_of(centre.shifted(reach, reach)));
    (low.x..=high.x).map(move |x| Pos::new(x, low.y)..=Pos::new(x, high.y))
}

impl Dormant {
    pub fn put(&mut self, thing: Thing) {
        self.0.entry(cell_of(thing.pos())).or_default().push(thing);
    }

    pub fn pickups(&self) -> impl Iterator<Item = &Pickup> {
        self.0.values().flatten().filter_map(Thing::pickup)
    }

    pub fn pickups_near(&self, centre: Pos, reach: u16) -> impl Iterator<Item = &Pickup> {
        let things = columns(centre, reach).flat_map(|cells| self.0.range(cells)).flat_map(|(_, things)| things);
        things.filter_map(Thing::pickup)
    }

    pub fn take(&mut self, centre: Pos, reach: u16, wanted: impl Fn(&Thing) -> bool) -> Vec<Thing> {
        let mut taken = Vec::new();
        for cells in columns(centre, reach) {
            for (_, things) in self.0.range_mut(cells) {
                taken.extend(things.extract_if(.., |thing| thing.pos().steps_to(centre) <= reach && wanted(thing)));
            }
        }
        taken
    }
}

impl World {
    pub(super) fn survey(&mut self) {
        if self.every(5) {
            self.discover_loot();
        }
        if self.every(seconds(1)) {
            self.discover_fixtures();
        }
        if self.every(seconds(5)) {
            self.forget_the_distant();
        }
        if self.field.centre().steps_to(self.scene.cart.pos) > 1 {
            self.chart();
        }
    }

    /// Called whenever a barrier comes or goes.
    pub(super) fn chart(&mut self) {
        self.field = Field::around(self.scene.cart.pos, self.terrain(), &self.scene.fixtures);
    }

    fn lookouts(&self) -> Vec<Pos> {
        let heroes = self.scene.heroes.iter().filter(|hero| hero.can_act()).map(|hero| hero.pos);
        heroes.chain([self.scene.cart.pos]).collect()
    }

    fn discover_loot(&mut self) {
        let (terrain, is_calmed) = (self.terrain().clone(), self.director.is_off());
        for lookout in self.lookouts() {
            let found = self.dormant.take(lookout, GLINT, |thing| match *thing {
                Thing::Pickup(_) => true,
                Thing::Nest(pos) => {
                    !is_calmed && pos.is_within(NEST_WAKES, lookout) && line_of_sight(&terrain, pos, lookout)
                }
                Thing::Fixture(_) => false,
            });
            self.wake(found);
        }
    }

    pub(super) fn discover_fixtures(&mut self) {
        for lookout in self.lookouts() {
            let found = self.dormant.take(lookout, FIXTURES_KNOWN, |thing| matches!(thing, Thing::Fixture(_)));
            self.wake(found);
        }
    }

    pub(super) fn wake(&mut self, things: Vec<Thing>) {
        for thing in things {
            match thing {
                Thing::Pickup(pickup) => {
                    let place = self.scene.pickups.partition_point(|other| other.id < pickup.id);
                    self.scene.pickups.insert(place, pickup);
                }
                Thing::Fixture(fixture) => {
                    let place = self.scene.fixtures.partition_point(|other| other.id < fixture.id);
                    self.scene.fixtures.insert(place, fixture);
                }
                Thing::Nest(pos) => self.hatch(pos),
            }
        }
    }

    fn forget_the_distant(&mut self) {
        let lookouts = self.lookouts();
        let is_far = |pos: Pos| lookouts.iter().all(|lookout| lookout.steps_to(pos) > FORGOTTEN);
        // The key and the levers are objectives, and stay in sight. Flares and the like burn out by themselves.
        for pickup in self.scene.pickups.extract_if(.., |pickup| pickup.loot != Loot::Key && is_far(pickup.pos)) {
            self.dormant.put(Thing::Pickup(pickup));
        }
        let is_scenery = |kind| {
            use FixtureKind::{Checkpoint, Gate, Rubble, Switch};
            matches!(kind, Gate { .. } | Switch { .. } | Rubble | Checkpoint { .. })
        };
        for fixture in self.scene.fixtures.extract_if(.., |fixture| is_scenery(fixture.kind) && is_far(fixture.pos)) {
            self.dormant.put(Thing::Fixture(fixture));
        }
    }
}
