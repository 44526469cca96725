//! Moving entities into the view as the crew nears them, and out of it once they are far behind.

use super::World;
use super::state::{DistanceMap, InactiveEntity};
use crate::game::{FixtureKind, Loot, Pos, line_of_sight, seconds};

/// Loot appears at this distance, even behind a wall, to tempt players away from the cart.
const LOOT_DISTANCE: u16 = 12;
/// A nest spawns its enemies when it is in sight at this distance.
const NEST_DISTANCE: u8 = 9;
/// Fixtures appear a little beyond the distance map's radius, so that it includes every barrier.
const FIXTURE_DISTANCE: u16 = DistanceMap::RADIUS as u16 + 4;
const DEACTIVATE_DISTANCE: u16 = 64;

impl World {
    pub(super) fn update_activation(&mut self) {
        if self.every(5) {
            self.activate_loot();
        }
        if self.every(seconds(1)) {
            self.activate_fixtures();
        }
        if self.every(seconds(5)) {
            self.deactivate_distant();
        }
        if self.cart_distances.centre().steps_to(self.view.cart.pos) > 1 {
            self.update_cart_distances();
        }
    }

    /// Call this whenever a barrier is added or removed.
    pub(super) fn update_cart_distances(&mut self) {
        self.cart_distances = DistanceMap::around(self.view.cart.pos, self.terrain(), &self.view.fixtures);
    }

    /// The positions that entities are activated around: the cart, and each hero who can act.
    fn activation_centres(&self) -> Vec<Pos> {
        let heroes = self.view.heroes.iter().filter(|hero| hero.can_act()).map(|hero| hero.pos);
        heroes.chain([self.view.cart.pos]).collect()
    }

    fn activate_loot(&mut self) {
        let (terrain, is_calmed) = (self.terrain().clone(), self.director.is_off());
        for centre in self.activation_centres() {
            let found = self.inactive.take(centre, LOOT_DISTANCE, |entity| match *entity {
                InactiveEntity::Pickup(_) => true,
                InactiveEntity::Nest(pos) => {
                    !is_calmed && pos.is_within(NEST_DISTANCE, centre) && line_of_sight(&terrain, pos, centre)
                }
                InactiveEntity::Fixture(_) => false,
            });
            self.activate(found);
        }
    }

    pub(super) fn activate_fixtures(&mut self) {
        for centre in self.activation_centres() {
            let found =
                self.inactive.take(centre, FIXTURE_DISTANCE, |entity| matches!(entity, InactiveEntity::Fixture(_)));
            self.activate(found);
        }
    }

    pub(super) fn activate(&mut self, entities: Vec<InactiveEntity>) {
        for entity in entities {
            match entity {
                InactiveEntity::Pickup(pickup) => {
                    let place = self.view.pickups.partition_point(|other| other.id < pickup.id);
                    self.view.pickups.insert(place, pickup);
                }
                InactiveEntity::Fixture(fixture) => {
                    let place = self.view.fixtures.partition_point(|other| other.id < fixture.id);
                    self.view.fixtures.insert(place, fixture);
                }
                InactiveEntity::Nest(pos) => self.spawn_nest(pos),
            }
        }
    }

    fn deactivate_distant(&mut self) {
        let centres = self.activation_centres();
        let is_far = |pos: Pos| centres.iter().all(|centre| centre.steps_to(pos) > DEACTIVATE_DISTANCE);
        // The key and the levers are objectives, and stay in sight. Flares and the like burn out by themselves.
        for pickup in self.view.pickups.extract_if(.., |pickup| pickup.loot != Loot::Key && is_far(pickup.pos)) {
            self.inactive.put(InactiveEntity::Pickup(pickup));
        }
        let is_scenery = |kind| {
            use FixtureKind::{Checkpoint, Gate, Rubble, Switch};
            matches!(kind, Gate { .. } | Switch { .. } | Rubble | Checkpoint { .. })
        };
        for fixture in self.view.fixtures.extract_if(.., |fixture| is_scenery(fixture.kind) && is_far(fixture.pos)) {
            self.inactive.put(InactiveEntity::Fixture(fixture));
        }
    }
}
