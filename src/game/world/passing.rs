//! Fixtures that act for a while and then burn out.

use serde::{Deserialize, Serialize};

use super::World;
use crate::game::{EntityId, Fixture, FixtureKind, GameTime, Pos, SeatId, ShotKind};

/// A turret, a flare or a fire.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Passing {
    pub id: EntityId,
    until: GameTime,
    owner: Option<SeatId>,
}

impl World {
    pub(super) fn set_down(&mut self, kind: FixtureKind, pos: Pos, ticks: u32, owner: Option<SeatId>) {
        let id = self.new_id();
        self.scene.fixtures.push(Fixture { id, kind, pos });
        self.passing.push(Passing { id, until: self.now() + ticks, owner });
    }

    pub(super) fn run_passing(&mut self) {
        if !self.every(10) {
            return;
        }
        let now = self.now();
        for Passing { id, until, owner } in self.passing.clone() {
            let Some(place) = self.scene.fixtures.iter().position(|fixture| fixture.id == id) else { continue };
            let Fixture { kind, pos, .. } = self.scene.fixtures[place];
            match kind {
                _ if until <= now => _ = self.scene.fixtures.remove(place),
                FixtureKind::Flare { light } => {
                    self.foes_within(pos, light).into_iter().for_each(|f| self.foes[f].slowed_until = now + 15);
                }
                FixtureKind::Turret => {
                    if let Some(f) = self.most_pressing(pos, 7) {
                        self.show_shot(ShotKind::Pellet, pos, self.foes[f].pos, 3);
                        self.wound(f, 9, owner);
                    }
                }
                _ => {}
            }
        }
        self.passing.retain(|passing| passing.until > now);
    }
}
