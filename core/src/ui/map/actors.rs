//! The heroes, the enemies and the cart.

use super::effects::HitAnimations;
use super::enemy_marks::{self, EnemyMarks};
use super::pictures::{self, SpritePose};
use super::placement::ActorId;
use super::sprites::{self, Sprite};
use super::steps::StepAnimations;
use super::tile_painter::TilePainter;
use super::{cart, shots};
use crate::client::{MoveMode, SeatView, greatest_threat};
use crate::game::{Enemy, EnemyRank, Guard, Hero, Life, Pos, Whereabouts};
use crate::protocol::Moment;
use crate::ui::paint::arrow;
use crate::ui::theme::{ColourRole, Rgb};

/// Behind the glyphs of an enemy that is more than common and less than an elite.
const SPECIAL_GROUND: Rgb = Rgb::hex(0x5f0008);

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
    /// What must never be covered comes last: the cart, the fallen and the player.
    pub fn draw(&self, painter: &mut TilePainter) {
        let view = &self.seated.scene.view;
        let mut heroes: Vec<_> = view.heroes.iter().filter(|hero| hero.is_on_map()).collect();
        let is_mine = |hero: &Hero| hero.seat == self.seated.seat;
        heroes.sort_by_key(|hero| (is_mine(hero), hero.is_down(), hero.pos.y));
        let (teammates, foremost) = heroes.split_at(heroes.partition_point(|hero| !is_mine(hero) && !hero.is_down()));
        let placed = |enemy: &Enemy| Enemy {
            pos: self.steps.pos(ActorId::Enemy(enemy.id)).unwrap_or(enemy.pos),
            ..enemy.clone()
        };
        let mut enemies: Vec<_> = view.enemies.iter().map(placed).collect();
        // A boss is large enough to be seen behind the rest. Of the others, the more dangerous are in front.
        enemies.sort_by_key(|enemy| (!enemy.kind.is_boss(), enemy.kind.rank(), enemy.pos.y));

        self.in_step(painter, ActorId::Cart, |painter| cart::draw_fire(painter, view, self.now));
        enemies.iter().for_each(|enemy| self.enemy(painter, enemy));
        teammates.iter().for_each(|hero| self.hero(painter, hero, TilePainter::sprite));
        // Pictures overlap in a huddle, and each number must still show.
        teammates.iter().for_each(|hero| self.hero(painter, hero, TilePainter::number));
        if painter.has_pixels() && is_playing(self.seated) {
            self.arrowhead(painter);
        }
        let is_hit = self.effects.is_flashing(ActorId::Cart, self.now);
        self.in_step(painter, ActorId::Cart, |painter| cart::draw(painter, view, is_hit, self.now));
        if !painter.has_pixels() && is_playing(self.seated) && self.seated.predicted == view.cart.pos {
            cart::draw_halves(painter, &view.cart);
        }
        foremost.iter().for_each(|hero| self.hero(painter, hero, TilePainter::sprite));

        let target = view.hero(self.seated.seat).and_then(|hero| hero.target);
        let in_sight = view.enemies.iter().filter(|enemy| painter.viewport.shows(enemy.pos));
        let threat = greatest_threat(in_sight, focus(self.seated)).map(|enemy| enemy.id);
        for enemy in enemies.iter().rev() {
            let marks = EnemyMarks { is_target: target == Some(enemy.id), is_threat: threat == Some(enemy.id) };
            painter.keep_words_from(enemy.pos);
            self.in_step(painter, ActorId::Enemy(enemy.id), |painter| marks.draw(painter, enemy));
        }
        view.shots.iter().for_each(|shot| shots::draw(painter, shot, view.progress.now));
    }

    fn in_step<'c, 'b>(
        &self,
        painter: &mut TilePainter<'c, 'b>,
        actor: ActorId,
        draw: impl FnOnce(&mut TilePainter<'c, 'b>),
    ) {
        let zoom = painter.viewport.zoom;
        // Figures in glyphs keep to their tiles, and need not lean.
        let shift = if painter.has_pixels() { StepAnimations::shift } else { StepAnimations::lag };
        painter.lagging(shift(self.steps, actor, zoom, self.now), draw);
    }

    fn pose(&self, actor: ActorId) -> SpritePose {
        SpritePose { is_hit: self.effects.is_flashing(actor, self.now), ..self.steps.pose(actor, self.now) }
    }

    fn enemy(&self, painter: &mut TilePainter, enemy: &Enemy) {
        let (actor, sprite) = (ActorId::Enemy(enemy.id), enemy_marks::sprite_of(enemy));
        let is_unlit = enemy.kind.row().guard == Guard::Shade && self.seated.scene.view.is_dark(enemy.pos);
        self.in_step(painter, actor, |painter| {
            painter.sprite(enemy.pos, sprite, SpritePose { is_unlit, ..self.pose(actor) });
            if enemy.kind.rank() == EnemyRank::Special && !painter.is_near() {
                painter.tint(enemy.pos, SPECIAL_GROUND, 100);
            }
        });
    }

    fn hero<'c, 'b>(
        &self,
        painter: &mut TilePainter<'c, 'b>,
        hero: &Hero,
        draw: fn(&mut TilePainter<'c, 'b>, Pos, Sprite, SpritePose),
    ) {
        let (actor, is_mine) = (ActorId::Hero(hero.seat), hero.seat == self.seated.seat);
        let pos = self.steps.pos(actor).unwrap_or(hero.pos);
        let mut sprite = match hero.life {
            Life::Standing | Life::Pinned { .. } => {
                Sprite { picture: pictures::hero(hero.class), ..sprites::hero(hero.seat, is_mine) }
            }
            Life::Down { .. } => sprites::downed(hero.seat, is_mine),
            Life::Dead => sprites::wisp(hero.seat, is_mine),
        };
        sprite.solid |= painter.has_shades() && hero.life != Life::Dead;
        if let (true, Life::Standing, MoveMode::Heading(dir)) = (is_mine, hero.life, self.seated.course) {
            sprite.glyphs[1] = arrow(pos, pos.toward(dir));
        }
        self.in_step(painter, actor, |painter| draw(painter, pos, sprite, self.pose(actor)));
    }

    /// A white arrowhead over the player.
    fn arrowhead(&self, painter: &mut TilePainter) {
        self.in_step(painter, ActorId::Hero(self.seated.seat), |painter| {
            for pixel in [(0, -5), (1, -5), (2, -5), (3, -5), (1, -4), (2, -4)] {
                painter.spark(self.seated.predicted, pixel, ColourRole::You.rgb(), 100);
            }
        });
    }
}
