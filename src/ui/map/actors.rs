//! The heroes, the enemies and the cart.

use super::effects::HitAnimations;
use super::pictures;
use super::placement::ActorId;
use super::sprites::{self, Sprite};
use super::steps::StepAnimations;
use super::tile_painter::{CellContent, TilePainter};
use super::{cart, enemy_marks, shots};
use crate::client::{HeroDanger, MoveMode, SeatView};
use crate::game::{Effect, Enemy, Hero, Life, Pos, Whereabouts};
use crate::protocol::Moment;
use crate::ui::paint::{animation_frame, arrow};
use crate::ui::theme::{ColourRole, Rgb};

pub fn is_on_map(hero: &Hero) -> bool {
    hero.whereabouts == Whereabouts::OnMap && hero.life != Life::Dead
}

pub fn is_playing(seated: &SeatView) -> bool {
    seated.scene.view.hero(seated.seat).is_some_and(is_on_map)
}

/// The player's character, or the cart while they have none on the map.
pub fn focus(seated: &SeatView) -> Pos {
    if is_playing(seated) { seated.predicted } else { seated.scene.view.cart.pos }
}

/// Draws heroes, enemies and the cart.
pub struct ActorPainter<'a> {
    pub seated: &'a SeatView,
    pub effects: &'a HitAnimations,
    pub steps: &'a StepAnimations,
    pub now: Moment,
}

impl ActorPainter<'_> {
    /// Heroes go over enemies and the player over all, so that a large enemy hides none of the crew.
    pub fn draw(&self, painter: &mut TilePainter) {
        let view = &self.seated.scene.view;
        let on_map = view.heroes.iter().filter(|hero| hero.whereabouts == Whereabouts::OnMap);
        let (mine, mut others): (Vec<_>, Vec<_>) = on_map.partition(|hero| hero.seat == self.seated.seat);
        let placed = |enemy: &Enemy| Enemy {
            pos: self.steps.pos(ActorId::Enemy(enemy.id)).unwrap_or(enemy.pos),
            ..enemy.clone()
        };
        let mut enemies: Vec<_> = view.enemies.iter().map(placed).collect();
        others.sort_by_key(|hero| hero.pos.y);
        enemies.sort_by_key(|enemy| (!enemy.kind.is_boss(), enemy.pos.y));
        let target = mine.first().and_then(|hero| hero.target);
        let shots = |painter: &mut TilePainter| {
            view.shots.iter().for_each(|shot| shots::draw(painter, shot, view.progress.now))
        };
        // A glyph would hide whom it strikes, but a few pixels do not.
        if !painter.has_pixels() {
            shots(painter);
        }
        let (bosses, lesser) = enemies.split_at(enemies.partition_point(|enemy| enemy.kind.is_boss()));
        bosses.iter().for_each(|boss| self.enemy(painter, boss));
        self.cart(painter);
        if !painter.is_near() && is_playing(self.seated) && self.seated.predicted == view.cart.pos {
            cart::draw_halves(painter, &view.cart);
        }
        lesser.iter().for_each(|enemy| self.enemy(painter, enemy));
        if painter.has_pixels() {
            shots(painter);
            if is_playing(self.seated) {
                self.arrowhead(painter);
            }
        }
        others.iter().chain(&mine).for_each(|hero| self.hero(painter, hero));
        for enemy in &enemies {
            let sprite = enemy_marks::sprite_of(view, enemy, self.now);
            self.in_step(painter, ActorId::Enemy(enemy.id), |painter| {
                enemy_marks::draw(painter, enemy, sprite, target == Some(enemy.id))
            });
        }
        others.iter().chain(&mine).for_each(|hero| self.barrier(painter, hero));
    }

    fn in_step(&self, painter: &mut TilePainter, actor: ActorId, draw: impl FnOnce(&mut TilePainter)) {
        painter.lagging(self.steps.lag(actor, painter.viewport.zoom, self.now), draw);
    }

    fn cart(&self, painter: &mut TilePainter) {
        let is_hit = self.effects.is_flashing(ActorId::Cart, self.now);
        self.in_step(painter, ActorId::Cart, |painter| cart::draw(painter, &self.seated.scene.view, is_hit, self.now));
    }

    fn enemy(&self, painter: &mut TilePainter, enemy: &Enemy) {
        let view = &self.seated.scene.view;
        let sprite = enemy_marks::sprite_of(view, enemy, self.now);
        self.creature(painter, ActorId::Enemy(enemy.id), enemy.pos, sprite, enemy_marks::halo(enemy));
    }

    fn hero(&self, painter: &mut TilePainter, hero: &Hero) {
        let (view, actor) = (&self.seated.scene.view, ActorId::Hero(hero.seat));
        let (pos, is_mine) = (self.steps.pos(actor).unwrap_or(hero.pos), hero.seat == self.seated.seat);
        let is_in_danger = HeroDanger::of_unattended(view, hero).is_some();
        let upright = Sprite { picture: pictures::hero(hero.class), ..sprites::hero(hero.seat, is_mine) };
        let mut sprite = match hero.life {
            Life::Standing if view.progress.now < hero.build.dodges_until => {
                Sprite { role: ColourRole::Text, solid: !is_mine || painter.has_shades(), ..upright }
            }
            Life::Standing if is_in_danger && animation_frame(self.now, 300) % 2 == 0 => {
                Sprite { role: ColourRole::Danger, solid: !is_mine, ..upright }
            }
            Life::Standing => upright,
            Life::Pinned { .. } => Sprite { role: ColourRole::Violet, solid: true, ..upright },
            Life::Down { .. } => {
                Sprite { solid: is_mine || animation_frame(self.now, 400) % 2 == 0, ..sprites::downed(hero.seat) }
            }
            Life::Dead if view.is_wisp(hero) => Sprite { solid: is_mine, ..sprites::wisp(hero.seat) },
            Life::Dead => sprites::dead(hero.seat),
        };
        if let (true, Life::Standing, MoveMode::Heading(dir)) = (is_mine, hero.life, self.seated.course) {
            sprite.glyphs[1] = arrow(pos, pos.toward(dir));
        }
        self.creature(
            painter,
            actor,
            pos,
            sprite,
            hero.effects.first().map(|&(effect, _)| effect_colour(effect).rgb()),
        );
        painter.take_tile(pos, CellContent::Hero);
    }

    fn barrier(&self, painter: &mut TilePainter, hero: &Hero) {
        let actor = ActorId::Hero(hero.seat);
        let Some(pos) = self.steps.pos(actor).filter(|_| hero.build.barrier > 0 && hero.can_act()) else { return };
        self.in_step(painter, actor, |painter| {
            if !painter.has_pixels() {
                return painter.flank_if_bare(pos, 0, ['(', ')'], ColourRole::Cold);
            }
            for (x, y) in [(-2, -3), (-3, -2), (-3, -1), (-3, 0), (-3, 1), (-3, 2), (-2, 3)] {
                painter.spark(pos, (x, y), ColourRole::Cold.rgb(), 85);
                painter.spark(pos, (3 - x, y), ColourRole::Cold.rgb(), 85);
            }
        });
    }

    /// A white arrowhead over the player, drawn before their teammates so that it hides none.
    fn arrowhead(&self, painter: &mut TilePainter) {
        self.in_step(painter, ActorId::Hero(self.seated.seat), |painter| {
            for pixel in [(0, -5), (1, -5), (2, -5), (3, -5), (1, -4), (2, -4)] {
                painter.dot(self.seated.predicted, pixel, Rgb::hex(0xffffff), 100);
            }
        });
    }

    fn creature(&self, painter: &mut TilePainter, actor: ActorId, pos: Pos, mut sprite: Sprite, aura: Option<Rgb>) {
        if self.effects.is_flashing(actor, self.now) {
            let solid = !sprite.solid || painter.has_shades();
            sprite = match actor {
                ActorId::Hero(_) => Sprite { role: ColourRole::Danger, solid, ..sprite },
                // The whole crew hits a boss, which would be white for most of the fight.
                _ if sprite.body.is_some() => Sprite { solid: false, ..sprite },
                _ => Sprite { role: ColourRole::Text, solid, ..sprite },
            };
        }
        self.in_step(painter, actor, |painter| {
            painter.sprite(pos, sprite, self.steps.pose(actor, self.now));
            match aura {
                Some(aura) if painter.has_pixels() => {
                    let rise = animation_frame(self.now, 150) % 4;
                    painter.spark(pos, (-2, 3 - rise), aura, 90);
                    painter.spark(pos, (5, 3 - (rise + 2) % 4), aura, 90);
                }
                Some(aura) if !sprite.solid => painter.tint(pos, aura, 30),
                _ => {}
            }
        });
    }
}

pub fn effect_colour(effect: Effect) -> ColourRole {
    match effect {
        Effect::Burning => ColourRole::Ember,
        Effect::Slowed => ColourRole::Violet,
        Effect::Shielded => ColourRole::Cold,
        Effect::Hasted => ColourRole::Good,
        Effect::Taunting => ColourRole::Gold,
    }
}
