//! Everything that stands, lies or flies on the map, from the floor upward.

use super::effects::HitAnimations;
use super::light::Lighting;
use super::pictures::{self, SpritePose};
use super::placement::ActorId;
use super::sprites::{self, Sprite};
use super::steps::StepAnimations;
use super::tile_painter::{CellContent, TilePainter};
use super::{cart, shots};
use crate::client::{HeroDanger, MoveMode, SeatView};
use crate::game::{Dir, Effect, Enemy, EnemyKind, FixtureKind, Hero, Life, Pos, Telegraph, Tile, Whereabouts};
use crate::protocol::Moment;
use crate::ui::paint::{animation_frame, arrow, share};
use crate::ui::theme::{ColourRole, DARKNESS, Rgb};

/// The last part of a warning, in steps, when it changes from "move" to "now".
const IMMINENT: u32 = 6;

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

pub fn draw_still(painter: &mut TilePainter, seated: &SeatView, lighting: &Lighting, now: Moment) {
    let view = &seated.scene.view;
    for warning in &view.warnings {
        mark_floor(painter, seated, warning);
    }
    let mut still = |pos, sprite: Sprite, faces_west| {
        let is_lit = lighting.is_lit(pos);
        let pose = SpritePose { faces_west, is_unlit: !is_lit, lifted: None };
        painter.sprite(pos, Sprite { solid: sprite.solid && is_lit, ..sprite }, pose);
    };
    for fixture in &view.fixtures {
        let flickers =
            fixture.kind == FixtureKind::Fire && (animation_frame(now, 200) + i32::from(fixture.pos.x)) % 2 == 0;
        if let Some(mut sprite) = sprites::fixture(fixture.kind) {
            sprite.glyphs.rotate_left(flickers.into());
            still(fixture.pos, sprite, flickers);
        }
    }
    for pickup in &view.pickups {
        still(pickup.pos, sprites::loot(pickup.loot), false);
    }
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
        enemies.sort_by_key(|enemy| (enemy.kind != EnemyKind::Boss, enemy.pos.y));
        let target = mine.first().and_then(|hero| hero.target);
        let shots = |painter: &mut TilePainter| {
            view.shots.iter().for_each(|shot| shots::draw(painter, shot, view.progress.now))
        };
        self.cart(painter);
        for enemy in &enemies {
            self.in_step(painter, ActorId::Enemy(enemy.id), |painter| {
                draw_enemy_marks(painter, enemy, target == Some(enemy.id))
            });
        }
        // A glyph would hide whom it strikes, but a few pixels do not.
        if !painter.has_pixels() {
            shots(painter);
        }
        if !painter.is_near() && !mine.is_empty() && self.seated.predicted == view.cart.pos {
            cart::draw_halves(painter, &view.cart);
        }
        enemies.iter().for_each(|enemy| self.enemy(painter, enemy));
        if painter.has_pixels() {
            shots(painter);
            if is_playing(self.seated) {
                self.arrowhead(painter);
            }
        }
        others.iter().for_each(|hero| self.hero(painter, hero));
        mine.iter().for_each(|hero| self.hero(painter, hero));
    }

    fn in_step(&self, painter: &mut TilePainter, actor: ActorId, draw: impl FnOnce(&mut TilePainter)) {
        painter.lagging(self.steps.lag(actor, painter.viewport.zoom, self.now), draw);
    }

    fn cart(&self, painter: &mut TilePainter) {
        let is_hit = self.effects.is_flashing(ActorId::Cart, self.now);
        self.in_step(painter, ActorId::Cart, |painter| {
            cart::draw(painter, &self.seated.scene.view.cart, is_hit, self.now)
        });
    }

    fn enemy(&self, painter: &mut TilePainter, enemy: &Enemy) {
        self.creature(painter, ActorId::Enemy(enemy.id), enemy.pos, sprites::enemy(enemy.kind), enemy.effect);
    }

    fn hero(&self, painter: &mut TilePainter, hero: &Hero) {
        let (actor, is_mine) = (ActorId::Hero(hero.seat), hero.seat == self.seated.seat);
        let pos = self.steps.pos(actor).unwrap_or(hero.pos);
        let is_in_danger = HeroDanger::of_unattended(&self.seated.scene.view, hero).is_some();
        let upright = sprites::hero(hero.seat, is_mine).pictured(pictures::hero(hero.class));
        let mut sprite = match hero.life {
            Life::Standing if is_in_danger && animation_frame(self.now, 300) % 2 == 0 => {
                Sprite { role: ColourRole::Danger, solid: !is_mine, ..upright }
            }
            Life::Standing => upright,
            Life::Pinned { .. } => Sprite { role: ColourRole::Violet, solid: true, ..upright },
            Life::Down { .. } => {
                Sprite { solid: is_mine || animation_frame(self.now, 400) % 2 == 0, ..sprites::downed(hero.seat) }
            }
            Life::Dead => sprites::dead(hero.seat),
        };
        if let (true, Life::Standing, MoveMode::Heading(dir)) = (is_mine, hero.life, self.seated.course) {
            sprite.glyphs[1] = arrow(pos, pos.toward(dir));
        }
        self.creature(painter, actor, pos, sprite, hero.effects.first().map(|&(effect, _)| effect));
        painter.take_tile(pos, CellContent::Hero);
    }

    /// A white arrowhead over the player, drawn before their teammates so that it hides none.
    fn arrowhead(&self, painter: &mut TilePainter) {
        self.in_step(painter, ActorId::Hero(self.seated.seat), |painter| {
            for pixel in [(0, -5), (1, -5), (2, -5), (3, -5), (1, -4), (2, -4)] {
                painter.dot(self.seated.predicted, pixel, Rgb::hex(0xffffff), 100);
            }
        });
    }

    fn creature(
        &self,
        painter: &mut TilePainter,
        actor: ActorId,
        pos: Pos,
        mut sprite: Sprite,
        effect: Option<Effect>,
    ) {
        if self.effects.is_flashing(actor, self.now) {
            let role = if matches!(actor, ActorId::Hero(_)) { ColourRole::Danger } else { ColourRole::Text };
            sprite = Sprite { role, solid: !sprite.solid || painter.has_shades(), ..sprite };
        }
        self.in_step(painter, actor, |painter| {
            painter.sprite(pos, sprite, self.steps.pose(actor, self.now));
            match effect.map(|effect| effect_colour(effect).rgb()) {
                Some(aura) if painter.has_pixels() => {
                    let rise = animation_frame(self.now, 150) % 4;
                    painter.dot(pos, (-2, 3 - rise), aura, 90);
                    painter.dot(pos, (5, 3 - (rise + 2) % 4), aura, 90);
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

fn mark_floor(painter: &mut TilePainter, seated: &SeatView, warning: &Telegraph) {
    let now = seated.scene.view.progress.now;
    let ripeness = u32::from(share(warning.marked.until(now), warning.marked.until(warning.strikes), 4));
    let (glyphs, role, tint) = match (warning.harm, now.until(warning.strikes)) {
        (None, _) => ("+ ", ColourRole::Cold, Rgb::hex(0x1f5f9f)),
        (Some(_), 0..=IMMINENT) => {
            ("!!", if painter.has_shades() { ColourRole::Text } else { ColourRole::Danger }, Rgb::hex(0xf01e28))
        }
        (Some(_), _) => ("╱╱", ColourRole::Danger, Rgb::hex(0xa80f24)),
    };
    for pos in painter.viewport.tiles() {
        if warning.area.contains(pos) && seated.terrain.tile(pos) != Tile::Wall {
            painter.tint(pos, tint, 45 + 10 * ripeness);
            painter.fill(pos, glyphs, role);
            painter.take_tile(pos, CellContent::Telegraph);
        }
    }
}

/// What is drawn round an enemy, and so under its neighbours.
fn draw_enemy_marks(painter: &mut TilePainter, enemy: &Enemy, is_target: bool) {
    let sprite = sprites::enemy(enemy.kind);
    let mut above = enemy.pos.toward(Dir::N);
    if enemy.kind == EnemyKind::Boss && !painter.has_pixels() {
        for dir in Dir::ALL {
            painter.tint(enemy.pos.toward(dir), Rgb::hex(0x4a0614), 80);
        }
        let (limbs, corner) =
            if painter.is_near() { (sprites::BOSS_NEAR, (-4, -2)) } else { (sprites::BOSS_FAR, (-2, -1)) };
        for (row, line) in (corner.1..).zip(limbs) {
            painter.write_at(enemy.pos, (corner.0, row), line, ColourRole::Danger);
        }
        above = above.toward(Dir::N);
    }
    let is_wounded_elite = sprite.solid && enemy.health_percent < 100;
    if is_wounded_elite && painter.has_pixels() {
        let left = i32::from(share(enemy.health_percent, 100_u8, 8));
        for x in 0..8 {
            let colour = if x < left { ColourRole::Danger.rgb() } else { DARKNESS };
            painter.dot(enemy.pos, (x - 2, 2 - sprite.picture.height()), colour, 100);
        }
    } else if is_wounded_elite {
        painter.write(above, -1, &"▂".repeat(share(enemy.health_percent, 100_u8, 4).into()), ColourRole::Danger);
    }
    if is_target {
        let gap = if painter.has_pixels() { sprite.picture.width() / 2 - 1 } else { 0 };
        painter.flank(enemy.pos, gap, ["[", "]"], ColourRole::Text);
    }
}
