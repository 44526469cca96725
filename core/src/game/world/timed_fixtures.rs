//! Turrets, flares and fires: fixtures that act for a while and then disappear.

use super::World;
use super::damage::Blow;
use super::state::TimedFixture;
use crate::game::{Fixture, FixtureKind, Pos, SeatId, ShotKind};

impl World {
    pub(super) fn add_timed_fixture(&mut self, kind: FixtureKind, pos: Pos, ticks: u32, owner: Option<SeatId>) {
        let id = self.new_id();
        self.view.fixtures.push(Fixture { id, kind, pos });
        self.timed_fixtures.push(TimedFixture { id, until: self.now() + ticks, owner });
    }

    pub(super) fn update_timed_fixtures(&mut self) {
        if !self.every(10) {
            return;
        }
        let now = self.now();
        for TimedFixture { id, until, owner } in self.timed_fixtures.clone() {
            let Some(place) = self.view.fixtures.iter().position(|fixture| fixture.id == id) else { continue };
            let Fixture { kind, pos, .. } = self.view.fixtures[place];
            match kind {
                _ if until <= now => _ = self.view.fixtures.remove(place),
                FixtureKind::Flare { light } => {
                    self.enemies_within(pos, light)
                        .into_iter()
                        .for_each(|enemy_index| self.enemies[enemy_index].slowed_until = now + 15);
                }
                FixtureKind::Turret => {
                    if let Some(enemy_index) = self.auto_target(pos, 7) {
                        self.show_shot(ShotKind::Pellet, pos, self.enemies[enemy_index].pos, 3);
                        self.hurt_enemy(enemy_index, Blow::by(owner, 22));
                    }
                }
                _ => {}
            }
        }
        self.timed_fixtures.retain(|timed| timed.until > now);
    }
}
