//! A map's signs, and the lessons for which the cart waits.

use super::World;
use super::state::Fuel;
use crate::game::cart::LOW_COAL_PERCENT;
use crate::game::{Control, Enemy, EnemyStatus, GameEventKind, Item, Lesson, Loot, Objective, Pos, seconds};

/// A lesson that nobody does ends after this long, so that no map can stop a crew for ever.
const LESSON_LASTS: u32 = seconds(45);
/// The damage that the repair lesson gives the cart.
const LESSON_CART_DAMAGE: u16 = 40;

impl World {
    pub(super) fn lesson(&self) -> Option<Lesson> {
        self.lesson_state.lesson.map(|(lesson, _)| lesson)
    }

    /// Reads the signs that the cart has reached, as far as the next lesson.
    pub(super) fn read_signs(&mut self) {
        let map = self.map().clone();
        while self.lesson().is_none()
            && let Some(sign) = map.layout().signs.get(self.lesson_state.signs_read)
            && (sign.metres <= self.view.cart.metres || self.is_at_end())
        {
            self.lesson_state.signs_read += 1;
            self.emit(GameEventKind::Hint { text: sign.text.0.clone() });
            self.spawn_ambush(sign.ambush.iter().map(|kind| kind.0));
            if let Some(lesson) = sign.lesson.filter(|_| self.has_player() && !self.director.is_off()) {
                self.begin_lesson(lesson.0);
            }
        }
    }

    fn has_player(&self) -> bool {
        self.view.heroes.iter().any(|hero| hero.is_on_map() && hero.control == Control::Player)
    }

    /// Arranges whatever the lesson needs.
    fn begin_lesson(&mut self, lesson: Lesson) {
        self.lesson_state.lesson = Some((lesson, self.now() + LESSON_LASTS));
        match lesson {
            Lesson::Coal => {
                self.cart_state.fuel = Fuel::from_percent(self.view.cart.coal_percent.min(LOW_COAL_PERCENT - 10))
            }
            Lesson::Repair => {
                let cart = &mut self.view.cart;
                cart.health = cart.health.min(cart.max_health().saturating_sub(LESSON_CART_DAMAGE));
                self.cart_state.fuel = Fuel::from_percent(cart.coal_percent.max(LOW_COAL_PERCENT + 10));
            }
            // A Tonic is the only item that can be used at any time.
            Lesson::Item => {
                for hero in self.view.heroes.iter_mut().filter(|hero| hero.can_act() && hero.has_free_slot()) {
                    hero.add_item(Item::Tonic);
                    self.ledger.issue(Loot::Item(Item::Tonic));
                }
            }
            Lesson::Status => {
                let now = self.now();
                self.view.heroes.iter_mut().for_each(|hero| hero.ability_ready_at = [now; 2]);
            }
            Lesson::Walk | Lesson::Fight | Lesson::Ability | Lesson::Dodge | Lesson::Throttle => {}
            Lesson::Site | Lesson::Relic => {}
        }
    }

    /// Completes the current lesson if it is `done`. Only a player can complete one, except those on coal and repairs.
    pub(super) fn complete_lesson(&mut self, hero_index: usize, done: Lesson) {
        let counts =
            self.view.heroes[hero_index].control == Control::Player || matches!(done, Lesson::Coal | Lesson::Repair);
        if counts && self.lesson() == Some(done) {
            self.lesson_state.lesson = Some((done, self.now()));
        }
    }

    pub(super) fn update_lesson(&mut self) {
        let Some((lesson, until)) = self.lesson_state.lesson else { return };
        let has_nothing_to_do = match lesson {
            Lesson::Fight => self.enemies.is_empty(),
            Lesson::Status => {
                let has_status = |enemy: &Enemy| enemy.statuses.iter().any(|status| status != EnemyStatus::Dazed);
                self.enemies.is_empty() || self.view.enemies.iter().any(has_status)
            }
            Lesson::Site => self.view.sites.iter().all(|site| site.is_used),
            Lesson::Relic => !self.view.heroes.iter().any(|hero| hero.is_chooser() && hero.build.offer.is_some()),
            _ => false,
        };
        if self.now() >= until || !self.has_player() || has_nothing_to_do {
            self.end_lesson();
        }
    }

    pub(super) fn end_lesson(&mut self) {
        if self.lesson_state.lesson.take().is_some() {
            self.cart_state.moved_at = self.now();
            self.read_signs();
        }
    }

    pub(super) fn lesson_objective(&mut self, lesson: Lesson) -> (Objective, Option<Pos>) {
        let cart = self.view.cart.pos;
        let waypoint = match lesson {
            Lesson::Coal => return (Objective::FetchCoal, self.wanted_coal().or(Some(cart))),
            Lesson::Repair | Lesson::Throttle => Some(cart),
            Lesson::Site => self.view.sites.iter().find(|site| !site.is_used).map(|site| site.pos),
            Lesson::Fight | Lesson::Status => {
                self.view.enemies.iter().map(|enemy| enemy.pos).min_by_key(|pos| pos.steps_to(cart))
            }
            Lesson::Walk | Lesson::Ability | Lesson::Item | Lesson::Dodge | Lesson::Relic => None,
        };
        (Objective::Learn { lesson }, waypoint)
    }
}
