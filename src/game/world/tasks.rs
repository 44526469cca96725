//! What the interact key starts, and how it is finished.

use super::World;
use super::cart::FIRE_PER_PERCENT;
use crate::game::{
    FixtureKind, GameEventKind, Interaction, Lesson, Phase, Pos, REACH, Task, Tile, Upgrade, interaction, seconds,
};

/// Work goes on a little past arm's length, so that a rolling cart or one stray step does not undo it.
const WORK_REACH: u8 = REACH + 1;
const REPAIR_HEALTH: u16 = 40;
const REPAIR_COAL_PERCENT: u32 = 4;

impl World {
    pub(super) fn interact(&mut self, h: usize) {
        let hero = &self.scene.heroes[h];
        let Some(doing) = interaction(&self.scene, hero.seat) else { return };
        let ticks = match doing {
            _ if hero.task.is_some_and(|task| task.doing == doing) => return,
            Interaction::Revive { .. } => seconds(3) / (1 + u32::from(hero.rank(Upgrade::Medic))),
            Interaction::SelfRevive => seconds(2),
            Interaction::ClearRubble => seconds(4),
            Interaction::Repair => seconds(3),
            _ => return self.finish(h, doing),
        };
        self.scene.heroes[h].task = Some(Task { doing, began: self.now(), done_at: self.now() + ticks });
    }

    pub(super) fn work(&mut self, h: usize) {
        let hero = &self.scene.heroes[h];
        let Some(task) = hero.task else { return };
        let is_near = |pos: Pos| hero.can_act() && hero.pos.is_within(WORK_REACH, pos);
        let can_go_on = match task.doing {
            Interaction::Revive { seat } => self.hero(seat).is_some_and(|mate| mate.is_down() && is_near(mate.pos)),
            Interaction::SelfRevive => hero.is_down(),
            Interaction::ClearRubble => self.rubble_by(hero.pos).is_some(),
            _ => is_near(self.scene.cart.pos),
        };
        if !can_go_on || self.now() >= task.done_at {
            self.scene.heroes[h].task = None;
            if can_go_on {
                self.finish(h, task.doing);
            }
        }
    }

    fn rubble_by(&self, pos: Pos) -> Option<Pos> {
        let heaps = self.scene.fixtures.iter().filter(|fixture| fixture.kind == FixtureKind::Rubble);
        heaps
            .map(|heap| heap.pos)
            .filter(|heap| heap.is_within(WORK_REACH, pos))
            .min_by_key(|h| h.distance_squared(pos))
    }

    fn finish(&mut self, h: usize, doing: Interaction) {
        match doing {
            Interaction::Revive { seat } => {
                if let Some(mate) = self.find(seat) {
                    self.revive(mate, Some(h));
                }
            }
            Interaction::SelfRevive => {
                let hero = &mut self.scene.heroes[h];
                hero.self_revives = hero.self_revives.saturating_sub(1);
                self.revive(h, None);
            }
            Interaction::TakeKey { from } => {
                self.scene.heroes[h].has_key = self.remove_key();
                self.report_of(h, GameEventKind::KeyTaken, Some(from));
            }
            Interaction::PullLever => self.pull_lever(h),
            Interaction::SwitchTrack if self.scene.cart.leaves_at.is_some() => self.switch_track(),
            Interaction::ClearRubble => {
                let Some(pos) = self.rubble_by(self.scene.heroes[h].pos) else { return };
                self.remove_rubble(pos);
                if self.terrain().tile(pos) == Tile::Rail {
                    self.report_of(h, GameEventKind::RailCleared, None);
                }
            }
            Interaction::TakeStash => {
                while self.scene.heroes[h].has_free_slot()
                    && let Some(item) = self.scene.cart.stash.pop()
                {
                    self.scene.heroes[h].pocket(item);
                    self.report_of(h, GameEventKind::ItemFound { item }, None);
                }
            }
            Interaction::StartExtraction if self.phase() == Phase::Hauling => {
                self.begin_extraction(Some(h));
            }
            Interaction::Repair if self.scene.cart.damage() > 0 => {
                self.scene.cart.mend(REPAIR_HEALTH * (1 + self.scene.heroes[h].rank(Upgrade::Shoulder)));
                self.haul.burn(REPAIR_COAL_PERCENT * FIRE_PER_PERCENT);
                self.practise(h, Lesson::Repair);
            }
            // Someone else got there first.
            Interaction::SwitchTrack | Interaction::StartExtraction | Interaction::Repair => {}
        }
    }

    pub(super) fn remove_rubble(&mut self, pos: Pos) {
        self.scene.fixtures.retain(|fixture| (fixture.kind, fixture.pos) != (FixtureKind::Rubble, pos));
        self.chart();
    }
}
