//! A map's signs, and the lessons for which the cart waits.

use serde::{Deserialize, Serialize};

use super::World;
use super::cart::LOW_COAL_PERCENT;
use crate::game::{Control, GameEventKind, GameTime, Item, Lesson, Loot, Objective, Pos, seconds};

/// A lesson that nobody takes up is dropped, so that no map can hold a crew for good.
const LESSON_LASTS: u32 = seconds(45);
const DENT: u16 = 40;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Schooling {
    signs_read: usize,
    /// What the cart waits for, and until when.
    lesson: Option<(Lesson, GameTime)>,
}

impl World {
    pub(super) fn lesson(&self) -> Option<Lesson> {
        self.schooling.lesson.map(|(lesson, _)| lesson)
    }

    /// Reads the signs that the cart has reached, as far as the next lesson.
    pub(super) fn read_signs(&mut self) {
        let map = self.map().clone();
        while self.lesson().is_none()
            && let Some(sign) = map.layout().signs.get(self.schooling.signs_read)
            && (sign.metres <= self.scene.cart.metres || self.is_at_end())
        {
            self.schooling.signs_read += 1;
            self.report(GameEventKind::Hint { text: sign.text.0.clone() });
            self.ambush(sign.ambush.iter().map(|kind| kind.0));
            if let Some(lesson) = sign.lesson.filter(|_| self.has_pupil() && !self.director.is_off()) {
                self.begin_lesson(lesson.0);
            }
        }
    }

    fn has_pupil(&self) -> bool {
        self.scene.heroes.iter().any(|hero| hero.is_on_map() && hero.control == Control::Player)
    }

    /// Arranges whatever the lesson needs.
    fn begin_lesson(&mut self, lesson: Lesson) {
        self.schooling.lesson = Some((lesson, self.now() + LESSON_LASTS));
        match lesson {
            Lesson::Coal => self.haul.set_coal(self.scene.cart.coal_percent.min(LOW_COAL_PERCENT - 10)),
            Lesson::Repair => {
                let cart = &mut self.scene.cart;
                cart.health = cart.health.min(cart.max_health().saturating_sub(DENT));
                self.haul.set_coal(cart.coal_percent.max(LOW_COAL_PERCENT + 10));
            }
            // The one item that can be used at any time.
            Lesson::Item => {
                for hero in self.scene.heroes.iter_mut().filter(|hero| hero.can_act() && hero.has_free_slot()) {
                    hero.pocket(Item::Tonic);
                    self.ledger.issue(Loot::Item(Item::Tonic));
                }
            }
            Lesson::Walk | Lesson::Fight | Lesson::Ability => {}
        }
    }

    /// Notes what a hero just did. A bot may fetch the coal or mend the cart, but it presses no key for a player.
    pub(super) fn practise(&mut self, h: usize, done: Lesson) {
        let counts = self.scene.heroes[h].control == Control::Player || matches!(done, Lesson::Coal | Lesson::Repair);
        if counts && self.lesson() == Some(done) {
            self.schooling.lesson = Some((done, self.now()));
        }
    }

    pub(super) fn teach(&mut self) {
        let Some((lesson, until)) = self.schooling.lesson else { return };
        if self.now() >= until || !self.has_pupil() || lesson == Lesson::Fight && self.foes.is_empty() {
            self.end_lesson();
        }
    }

    pub(super) fn end_lesson(&mut self) {
        if self.schooling.lesson.take().is_some() {
            self.haul.moved_at = self.now();
            self.read_signs();
        }
    }

    pub(super) fn lesson_objective(&mut self, lesson: Lesson) -> (Objective, Option<Pos>) {
        let cart = self.scene.cart.pos;
        let waypoint = match lesson {
            Lesson::Coal => return (Objective::FetchCoal, self.wanted_coal().or(Some(cart))),
            Lesson::Repair => Some(cart),
            Lesson::Fight => self.scene.enemies.iter().map(|enemy| enemy.pos).min_by_key(|pos| pos.steps_to(cart)),
            Lesson::Walk | Lesson::Ability | Lesson::Item => None,
        };
        (Objective::Learn { lesson }, waypoint)
    }
}
