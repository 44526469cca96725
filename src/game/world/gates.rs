//! Gates open in the order that the cart meets them. Only the next one has its key or levers out,
//! so a key can never be spent on the wrong lock.

use serde::{Deserialize, Serialize};

use super::World;
use super::dormant::Thing;
use crate::game::map::Gate;
use crate::game::{EntityId, Fixture, FixtureKind, GameEventKind, GameTime, GateLock, Hero, Loot, REACH, seconds};

const KEY_REACH: u8 = 3;
/// How long a lever stays down after its holder walks off.
const LEVER_SPRING: u32 = seconds(3);

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Gateway {
    next: usize,
    /// Levers that are down, and when each springs back.
    held: Vec<(EntityId, GameTime)>,
}

impl World {
    pub(super) fn next_gate(&self) -> Option<&Gate> {
        self.map().layout().gates.get(self.gateway.next)
    }

    pub(super) fn arm_gate(&mut self, next: usize) {
        self.gateway = Gateway { next, held: Vec::new() };
        let Some((lock, openers)) = self.next_gate().map(|gate| (gate.lock, gate.openers.clone())) else { return };
        match lock {
            GateLock::Key => {
                if let Some(pos) = self.dice.pick(&openers) {
                    self.ledger.issue(Loot::Key);
                    self.lay(Loot::Key, pos);
                }
            }
            GateLock::Levers => {
                for pos in openers {
                    let id = self.new_id();
                    self.scene.fixtures.push(Fixture { id, kind: FixtureKind::Lever { pulled: false }, pos });
                }
            }
        }
    }

    pub(super) fn pull_lever(&mut self, h: usize) {
        let (pos, springs_at) = (self.scene.heroes[h].pos, self.now() + LEVER_SPRING);
        let is_up = |fixture: &&mut Fixture| fixture.kind == FixtureKind::Lever { pulled: false };
        if let Some(lever) = self.scene.fixtures.iter_mut().filter(is_up).find(|lever| lever.pos.is_within(REACH, pos))
        {
            lever.kind = FixtureKind::Lever { pulled: true };
            self.gateway.held.push((lever.id, springs_at));
        }
    }

    pub(super) fn work_gate(&mut self) {
        let Some((lock, pos, levers)) = self.next_gate().map(|gate| (gate.lock, gate.pos, gate.openers.len())) else {
            return;
        };
        if lock == GateLock::Key {
            let unlocks = |hero: &Hero| hero.has_key && hero.can_act() && hero.pos.is_within(KEY_REACH, pos);
            if let Some(h) = self.scene.heroes.iter().position(unlocks) {
                self.open_gate(Some(h));
            }
        } else if self.gateway.held.len() >= levers {
            self.open_gate(None);
        } else if !self.gateway.held.is_empty() {
            self.spring_levers(levers);
        }
    }

    fn spring_levers(&mut self, levers: usize) {
        let now = self.now();
        let hands = self.scene.heroes.iter().filter(|hero| hero.can_help());
        let stay_down = hands.clone().count() < levers || self.scene.cart.stalled;
        self.gateway.held.retain_mut(|(id, springs_at)| {
            let Some(lever) = self.scene.fixtures.iter_mut().find(|lever| lever.id == *id) else { return false };
            if stay_down || hands.clone().any(|hero| hero.pos.is_within(REACH, lever.pos)) {
                *springs_at = now + LEVER_SPRING;
            }
            lever.kind = FixtureKind::Lever { pulled: now < *springs_at };
            now < *springs_at
        });
    }

    pub(super) fn open_gate(&mut self, opener: Option<usize>) {
        let Some((lock, pos, bars)) = self.next_gate().map(|gate| (gate.lock, gate.pos, gate.bars.clone())) else {
            return;
        };
        let far_bars = self.dormant.take(pos, 8, |thing| matches!(thing, Thing::Fixture(_)));
        self.wake(far_bars);
        self.scene.fixtures.retain(|fixture| !matches!(fixture.kind, FixtureKind::Lever { .. }));
        for bar in self.scene.fixtures.iter_mut().filter(|fixture| bars.contains(&fixture.pos)) {
            if let FixtureKind::Gate { open, .. } = &mut bar.kind {
                *open = true;
            }
        }
        if self.remove_key() {
            self.ledger.spend(Loot::Key);
        }
        match opener {
            Some(h) => self.report_of(h, GameEventKind::GateOpened { lock }, None),
            None => self.report(GameEventKind::GateOpened { lock }),
        }
        self.arm_gate(self.gateway.next + 1);
        self.chart();
        // The noise carries.
        self.director.provoke(self.now());
    }

    /// Takes the key from wherever it is, and says whether there was one.
    pub(super) fn remove_key(&mut self) -> bool {
        let on_floor = self.scene.pickups.extract_if(.., |pickup| pickup.loot == Loot::Key).count() > 0;
        self.scene.heroes.iter_mut().any(|hero| std::mem::take(&mut hero.has_key)) || on_floor
    }
}
