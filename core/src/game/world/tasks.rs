//! Carrying out the interact key's actions, at once or as a timed task.

use super::World;
use crate::game::{
    FixtureKind, GameEventKind, Interaction, InteractionProgress, Lesson, Phase, Pos, REACH, Stat, Tile, interaction,
    seconds,
};

/// A task continues one tile beyond the reach that starts it, so a rolling cart or one stray step does not cancel it.
pub const WORK_REACH: u8 = REACH + 1;
const REPAIR_HEALTH: u16 = 40;
const REPAIR_COAL_PERCENT: u32 = 4;

impl World {
    pub(super) fn interact(&mut self, hero_index: usize) {
        let hero = &self.view.heroes[hero_index];
        let Some(doing) = interaction(&self.view, hero.seat) else { return };
        let ticks = match doing {
            _ if hero.task.is_some_and(|task| task.doing == doing) => return,
            Interaction::Revive { .. } => seconds(3) * 100 / (100 + u32::from(hero.points(Stat::RevivePercent))),
            Interaction::SelfRevive => seconds(2),
            Interaction::ClearRubble => seconds(4),
            Interaction::Repair => seconds(3),
            Interaction::WorkSite { site } => {
                self.begin_site(hero_index);
                self.work_ticks(site)
            }
            _ => return self.finish_interaction(hero_index, doing),
        };
        self.view.heroes[hero_index].task =
            Some(InteractionProgress { doing, began: self.now(), done_at: self.now() + ticks });
    }

    pub(super) fn update_task(&mut self, hero_index: usize) {
        let hero = &self.view.heroes[hero_index];
        let Some(task) = hero.task else { return };
        let is_near = |pos: Pos| hero.can_act() && hero.pos.is_within(WORK_REACH, pos);
        let can_go_on = match task.doing {
            Interaction::Revive { seat } => {
                self.hero(seat).is_some_and(|teammate| teammate.is_down() && is_near(teammate.pos))
            }
            Interaction::SelfRevive => hero.is_down(),
            Interaction::ClearRubble => self.rubble_by(hero.pos).is_some(),
            Interaction::WorkSite { .. } => hero.can_act() && self.site_by(hero.pos).is_some(),
            _ => is_near(self.view.cart.pos),
        };
        if !can_go_on || self.now() >= task.done_at {
            self.view.heroes[hero_index].task = None;
            if can_go_on {
                self.finish_interaction(hero_index, task.doing);
            }
        }
    }

    fn rubble_by(&self, pos: Pos) -> Option<Pos> {
        let heaps = self.view.fixtures.iter().filter(|fixture| fixture.kind == FixtureKind::Rubble);
        heaps
            .map(|heap| heap.pos)
            .filter(|heap| heap.is_within(WORK_REACH, pos))
            .min_by_key(|heap| heap.distance_squared(pos))
    }

    fn finish_interaction(&mut self, hero_index: usize, doing: Interaction) {
        match doing {
            Interaction::Revive { seat } => {
                if let Some(teammate_index) = self.find_hero(seat) {
                    self.revive(teammate_index, Some(hero_index));
                }
            }
            Interaction::SelfRevive => {
                let hero = &mut self.view.heroes[hero_index];
                hero.self_revives = hero.self_revives.saturating_sub(1);
                self.revive(hero_index, None);
            }
            Interaction::TakeKey { from } => {
                self.view.heroes[hero_index].has_key = self.remove_key();
                self.emit_about(hero_index, GameEventKind::KeyTaken, Some(from));
            }
            Interaction::PullLever => self.pull_lever(hero_index),
            Interaction::SwitchTrack if self.view.cart.leaves_at.is_some() => self.choose_track(hero_index),
            Interaction::WorkSite { .. } => self.finish_site(hero_index),
            Interaction::ClearRubble => {
                let Some(pos) = self.rubble_by(self.view.heroes[hero_index].pos) else { return };
                self.remove_rubble(pos);
                if self.terrain().tile(pos) == Tile::Rail {
                    self.emit_about(hero_index, GameEventKind::RailCleared, None);
                }
            }
            Interaction::TakeStash => {
                while self.view.heroes[hero_index].has_free_slot()
                    && let Some(item) = self.view.cart.stash.pop()
                {
                    self.view.heroes[hero_index].add_item(item);
                    self.emit_about(hero_index, GameEventKind::ItemFound { item }, None);
                }
            }
            Interaction::StartExtraction if self.phase() == Phase::Hauling => {
                self.begin_extraction(Some(hero_index));
            }
            Interaction::Repair if self.view.cart.damage() > 0 => {
                self.view
                    .cart
                    .repair(REPAIR_HEALTH * (1 + self.view.heroes[hero_index].points(Stat::Strength).min(100)));
                self.cart_state.fuel.take_percent(REPAIR_COAL_PERCENT);
                self.complete_lesson(hero_index, Lesson::Repair);
            }
            // Someone else got there first.
            Interaction::SwitchTrack | Interaction::StartExtraction | Interaction::Repair => {}
        }
    }

    pub(super) fn remove_rubble(&mut self, pos: Pos) {
        self.view.fixtures.retain(|fixture| (fixture.kind, fixture.pos) != (FixtureKind::Rubble, pos));
        self.update_cart_distances();
    }
}
