//! Deciding which rules of relics and fittings fire.
//!
//! A trigger is queued where it happens and answered later in the tick, so a chain of explosions needs no recursion.

use super::World;
use super::damage::Blow;
use super::rule_effects::RuleContext;
use super::state::{FIRINGS_PER_TICK, Firing, RuleSource};
use crate::game::{
    Ability, EnemyStatuses, Hero, Pos, Rule, RuleCondition, SeatId, ShotKind, Throttle, Trigger, seconds,
};

/// How near a death or a revive must be.
const NEAR: u8 = 9;
const FACING_RADIUS: u8 = 6;
const MINER_DAMAGE: u32 = 12;

impl World {
    pub(super) fn fire(&mut self, trigger: Trigger, owner: Option<SeatId>, pos: Pos, target: Option<usize>) {
        let listens =
            |hero: &Hero| hero.build.relics.iter().flat_map(|relic| relic.row().rules).any(|rule| rule.on == trigger);
        if owner.is_none_or(|seat| self.hero(seat).is_some_and(listens)) {
            let enemy = target.map(|enemy_index| &self.enemies[enemy_index]);
            let statuses = enemy.map(|enemy| enemy.statuses(self.now())).unwrap_or_default();
            self.triggers.push(Firing { trigger, owner, pos, target: enemy.map(|enemy| enemy.id), statuses });
        }
    }

    /// Fires a trigger for each hero who is near.
    pub(super) fn fire_near(&mut self, trigger: Trigger, pos: Pos, target: Option<usize>) {
        for hero_index in 0..self.view.heroes.len() {
            let hero = &self.view.heroes[hero_index];
            if hero.pos.is_within(NEAR, pos) {
                self.fire(trigger, Some(hero.seat), pos, target);
            }
        }
    }

    pub(super) fn count_hit(&mut self, seat: SeatId, enemy_index: usize) {
        let hits = &mut self.hero_states[seat.index()].hits;
        *hits = hits.wrapping_add(1);
        self.fire(Trigger::Hit, Some(seat), self.enemies[enemy_index].pos, Some(enemy_index));
    }

    pub(super) fn fire_death(&mut self, enemy_index: usize, killer: Option<SeatId>) {
        let pos = self.enemies[enemy_index].pos;
        self.fire_near(Trigger::Death, pos, Some(enemy_index));
        if killer.is_some() {
            self.fire(Trigger::Kill, killer, pos, Some(enemy_index));
        }
    }

    pub(super) fn fire_timers(&mut self) {
        let (now, cart) = (self.now(), self.view.cart.pos);
        self.triggers.forget_rested(now);
        self.fire(Trigger::Timer, None, cart, None);
        for hero_index in 0..self.view.heroes.len() {
            let Hero { seat, pos, .. } = self.view.heroes[hero_index];
            self.fire(Trigger::Timer, Some(seat), pos, None);
        }
        let miners = u32::from(self.view.mine.miners);
        if let Some(enemy_index) = (miners > 0).then(|| self.auto_target(cart, FACING_RADIUS)).flatten() {
            self.show_shot(ShotKind::Pellet, cart, self.enemies[enemy_index].pos, 3);
            self.hurt_enemy(enemy_index, Blow::by(None, miners * MINER_DAMAGE));
        }
    }

    /// Carries out the follow-up of an ability that was aimed at `lands`.
    pub(super) fn follow_up_ability(&mut self, hero_index: usize, ability: Ability, lands: Pos) {
        self.carry_out(ability.follow_up().1, self.own_context(hero_index, lands, None));
        self.fire(Trigger::Cast, Some(self.view.heroes[hero_index].seat), lands, None);
    }

    /// For the effects of a hero's own weapon, ability or close call at `pos`.
    pub(super) fn own_context(&self, hero_index: usize, pos: Pos, target: Option<usize>) -> RuleContext {
        let Hero { seat, pos: home, .. } = self.view.heroes[hero_index];
        let statuses = EnemyStatuses::default();
        let firing = Firing { trigger: Trigger::Cast, owner: Some(seat), pos, target: None, statuses };
        RuleContext { firing, source: RuleSource::Ability, rank: 1, hero_index: Some(hero_index), home, target }
    }

    pub(super) fn answer_firings(&mut self) {
        for _ in 0..FIRINGS_PER_TICK {
            let Some(firing) = self.triggers.pop() else { return };
            self.answer(firing);
        }
    }

    fn answer(&mut self, firing: Firing) {
        let hero_index = firing.owner.and_then(|seat| self.find_hero(seat));
        let (home, sources): (_, Vec<_>) = match hero_index.map(|index| &self.view.heroes[index]) {
            Some(hero) if hero.is_on_map() && hero.health > 0 => (
                hero.pos,
                hero.build.ranked().map(|(relic, rank)| (RuleSource::Relic(relic), rank, relic.row().rules)).collect(),
            ),
            None if firing.owner.is_none() => {
                let fittings = self
                    .view
                    .mine
                    .fittings
                    .iter()
                    .map(|&fitting| (RuleSource::Fitting(fitting), 1, fitting.row().rules));
                (self.view.cart.pos, fittings.collect())
            }
            _ => return,
        };
        let target = firing.target.and_then(|id| self.enemies.iter().position(|enemy| enemy.id == id));
        for (source, rank, rules) in sources {
            let context = RuleContext { firing, source, rank, hero_index, home, target };
            for rule in rules.iter().filter(|rule| rule.on == firing.trigger) {
                if self.may_fire(rule, context) && self.carry_out(rule.does, context) && rule.rest > 0 {
                    self.triggers.rest(firing.owner, source, self.now() + seconds(rule.rest.into()));
                }
            }
        }
    }

    fn may_fire(&self, rule: &Rule, context: RuleContext) -> bool {
        // An absent player's relics spend nothing of the crew's.
        let is_absent = context.hero_index.is_some_and(|index| !self.view.heroes[index].control.is_present());
        let is_withheld = is_absent && rule.does.iter().any(|effect| effect.spends());
        !is_withheld
            && !self.triggers.is_resting(context.firing.owner, context.source, self.now())
            && rule.when.iter().all(|&condition| self.holds(condition, context))
    }

    fn holds(&self, condition: RuleCondition, context: RuleContext) -> bool {
        let hero = context.hero_index.map(|hero_index| &self.view.heroes[hero_index]);
        let state = hero.map(|hero| &self.hero_states[hero.seat.index()]);
        let target = context.target.map(|enemy_index| &self.enemies[enemy_index]);
        match condition {
            RuleCondition::Nth(every) => state.is_some_and(|state| state.hits.is_multiple_of(every)),
            RuleCondition::Is(status) => context.firing.statuses.has(status),
            RuleCondition::Below(percent) => {
                target.is_some_and(|enemy| !enemy.kind.is_boss() && enemy.health_percent() < percent)
            }
            RuleCondition::Dark => hero.is_some_and(|hero| self.is_in_dark(hero)),
            RuleCondition::Lit => hero.is_none_or(|hero| !self.is_in_dark(hero)),
            RuleCondition::Fire(throttle) => {
                self.throttle() == throttle && (throttle == Throttle::Banked || !self.cart_state.fuel.is_out())
            }
            RuleCondition::Wounded(percent) => hero.is_some_and(|hero| hero.health_percent() < percent.into()),
            RuleCondition::Still => state.is_some_and(|state| state.step_at.until(self.now()) >= seconds(1) / 2),
            RuleCondition::Rolling => self.view.cart.rolling,
            RuleCondition::Facing(count) => {
                let near = self.view.enemies.iter().filter(|enemy| enemy.pos.is_within(FACING_RADIUS, context.home));
                near.count() >= count.into()
            }
        }
    }
}
