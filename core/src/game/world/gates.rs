//! Gates open in the order that the cart meets them. Only the next one has its key or levers out,
//! so a key can never be spent on the wrong lock.

use super::World;
use super::state::{GateState, InactiveEntity};
use crate::game::map::GateLayout;
use crate::game::{Fixture, FixtureKind, GameEventKind, GateLock, Hero, Loot, REACH, seconds};

const KEY_REACH: u8 = 3;
/// How long a lever stays down after its holder walks off.
const LEVER_SPRING: u32 = seconds(3);

impl World {
    pub(super) fn next_gate(&self) -> Option<&GateLayout> {
        self.map().layout().gates.get(self.gate_state.next)
    }

    /// Shuts the gates ahead of the cart if the job has gates, and takes all away if it has none.
    pub(super) fn lay_out_gates(&mut self) {
        let is_gear = |kind| matches!(kind, FixtureKind::Gate { .. } | FixtureKind::Lever { .. });
        let map = self.map().clone();
        let gates = &map.layout().gates;
        for gate in gates {
            self.inactive.take(gate.pos, 8, |it| matches!(it, InactiveEntity::Fixture(it) if is_gear(it.kind)));
        }
        self.view.fixtures.retain(|fixture| !is_gear(fixture.kind));
        if self.remove_key() {
            self.ledger.record(Loot::Key, |counts| &mut counts.left_behind);
        }
        let behind = &self.cart_state.route[..=usize::from(self.view.cart.metres)];
        let is_shut = |gate: &GateLayout| self.view.mine.gallery.job.row().has_gates && !behind.contains(&gate.pos);
        let first = gates.iter().position(is_shut).unwrap_or(gates.len());
        for gate in &gates[first..] {
            gate.bars.iter().for_each(|&bar| self.add_fixture(FixtureKind::Gate { lock: gate.lock, open: false }, bar));
        }
        self.prepare_gate(first);
    }

    /// Makes gate number `next` the one to open, and puts out its key or levers.
    fn prepare_gate(&mut self, next: usize) {
        self.gate_state = GateState { next, held: Vec::new() };
        let Some((lock, openers)) = self.next_gate().map(|gate| (gate.lock, gate.openers.clone())) else { return };
        match lock {
            GateLock::Key => {
                if let Some(pos) = self.rng.pick(&openers) {
                    self.ledger.issue(Loot::Key);
                    self.drop_loot(Loot::Key, pos);
                }
            }
            GateLock::Levers => {
                for pos in openers {
                    let id = self.new_id();
                    self.view.fixtures.push(Fixture { id, kind: FixtureKind::Lever { pulled: false }, pos });
                }
            }
        }
    }

    pub(super) fn pull_lever(&mut self, hero_index: usize) {
        let (pos, springs_at) = (self.view.heroes[hero_index].pos, self.now() + LEVER_SPRING);
        let is_up = |fixture: &&mut Fixture| fixture.kind == FixtureKind::Lever { pulled: false };
        if let Some(lever) = self.view.fixtures.iter_mut().filter(is_up).find(|lever| lever.pos.is_within(REACH, pos)) {
            lever.kind = FixtureKind::Lever { pulled: true };
            self.gate_state.held.push((lever.id, springs_at));
        }
    }

    pub(super) fn update_gate(&mut self) {
        let Some((lock, pos, levers)) = self.next_gate().map(|gate| (gate.lock, gate.pos, gate.openers.len())) else {
            return;
        };
        if lock == GateLock::Key {
            let unlocks = |hero: &Hero| hero.has_key && hero.can_act() && hero.pos.is_within(KEY_REACH, pos);
            if let Some(hero_index) = self.view.heroes.iter().position(unlocks) {
                self.open_gate(Some(hero_index));
            }
        } else if self.gate_state.held.len() >= levers {
            self.open_gate(None);
        } else if !self.gate_state.held.is_empty() {
            self.spring_levers(levers);
        }
    }

    fn spring_levers(&mut self, levers: usize) {
        let now = self.now();
        let helpers = self.view.heroes.iter().filter(|hero| hero.can_help());
        let stay_down = helpers.clone().count() < levers || self.view.cart.stalled;
        self.gate_state.held.retain_mut(|(id, springs_at)| {
            let Some(lever) = self.view.fixtures.iter_mut().find(|lever| lever.id == *id) else { return false };
            if stay_down || helpers.clone().any(|hero| hero.pos.is_within(REACH, lever.pos)) {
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
        let far_bars = self.inactive.take(pos, 8, |entity| matches!(entity, InactiveEntity::Fixture(_)));
        self.activate(far_bars);
        self.view.fixtures.retain(|fixture| !matches!(fixture.kind, FixtureKind::Lever { .. }));
        for bar in self.view.fixtures.iter_mut().filter(|fixture| bars.contains(&fixture.pos)) {
            if let FixtureKind::Gate { open, .. } = &mut bar.kind {
                *open = true;
            }
        }
        if self.remove_key() {
            self.ledger.spend(Loot::Key);
        }
        match opener {
            Some(hero_index) => self.emit_about(hero_index, GameEventKind::GateOpened { lock }, None),
            None => self.emit(GameEventKind::GateOpened { lock }),
        }
        self.prepare_gate(self.gate_state.next + 1);
        self.update_cart_distances();
        // Opening a gate brings the next wave forward.
        self.director.end_calm_soon(self.now());
    }

    /// Takes the key from wherever it is, and says whether there was one.
    pub(super) fn remove_key(&mut self) -> bool {
        let on_floor = self.view.pickups.extract_if(.., |pickup| pickup.loot == Loot::Key).count() > 0;
        self.view.heroes.iter_mut().any(|hero| std::mem::take(&mut hero.has_key)) || on_floor
    }
}
