//! Everything that stands, lies or flies on the map, from the floor upward.

use super::effects::{Actor, Effects};
use super::gait::Gaits;
use super::light::Lighting;
use super::pictures::{self, Pose};
use super::sprites::{self, Sprite};
use super::stage::Stage;
use super::{cart, shots};
use crate::client::{MoveMode, SeatView};
use crate::game::{Dir, Effect, Enemy, EnemyKind, FixtureKind, Hero, Life, Pos, Telegraph, Tile, Whereabouts};
use crate::protocol::Moment;
use crate::ui::paint::{arrow, beat, share};
use crate::ui::theme::{DARKNESS, Ink, Rgb};

/// The last part of a warning, in steps, when it changes from "move" to "now".
const IMMINENT: u32 = 6;

pub fn is_afoot(hero: &Hero) -> bool {
    hero.whereabouts == Whereabouts::OnMap && hero.life != Life::Dead
}

pub fn draw_still(stage: &mut Stage, seated: &SeatView, lighting: &Lighting, now: Moment) {
    let view = &seated.scene.view;
    for warning in &view.warnings {
        mark_floor(stage, seated, warning);
    }
    let mut still = |pos, sprite: Sprite, faces_west| {
        let is_lit = lighting.is_lit(pos);
        let pose = Pose { faces_west, is_unlit: !is_lit, lifted: None };
        stage.sprite(pos, Sprite { solid: sprite.solid && is_lit, ..sprite }, pose);
    };
    for fixture in &view.fixtures {
        let flickers = fixture.kind == FixtureKind::Fire && (beat(now, 200) + i32::from(fixture.pos.x)) % 2 == 0;
        if let Some(mut sprite) = sprites::fixture(fixture.kind) {
            sprite.glyphs.rotate_left(flickers.into());
            still(fixture.pos, sprite, flickers);
        }
    }
    for pickup in &view.pickups {
        still(pickup.pos, sprites::loot(pickup.loot), false);
    }
}

/// What it takes to draw the things that move.
pub struct Cast<'a> {
    pub seated: &'a SeatView,
    pub effects: &'a Effects,
    pub gaits: &'a Gaits,
    pub now: Moment,
}

impl Cast<'_> {
    /// Enemies go over teammates and the player over all, so that a crowd hides the least important.
    pub fn draw(&self, stage: &mut Stage) {
        let view = &self.seated.scene.view;
        let on_map = view.heroes.iter().filter(|hero| hero.whereabouts == Whereabouts::OnMap);
        let (mine, mut others): (Vec<_>, Vec<_>) = on_map.partition(|hero| hero.seat == self.seated.seat);
        let mut enemies: Vec<_> = view.enemies.iter().collect();
        others.sort_by_key(|hero| hero.pos.y);
        enemies.sort_by_key(|enemy| (enemy.kind != EnemyKind::Boss, enemy.pos.y));
        let target = mine.first().and_then(|hero| hero.target);
        let shots = |stage: &mut Stage| view.shots.iter().for_each(|shot| shots::draw(stage, shot, view.progress.now));
        self.cart(stage);
        for enemy in &enemies {
            self.in_step(stage, Actor::Enemy(enemy.id), |stage| trappings(stage, enemy, target == Some(enemy.id)));
        }
        // A glyph would hide whom it strikes, but a few pixels do not.
        if !stage.has_pixels() {
            shots(stage);
        }
        others.iter().for_each(|hero| self.hero(stage, hero));
        // From afar one teammate would hide the whole cart.
        if !stage.is_near() && others.iter().any(|hero| hero.pos == view.cart.pos) {
            self.cart(stage);
        }
        enemies.iter().for_each(|enemy| self.enemy(stage, enemy));
        if stage.has_pixels() {
            shots(stage);
        }
        mine.iter().for_each(|hero| self.hero(stage, hero));
    }

    fn in_step(&self, stage: &mut Stage, actor: Actor, draw: impl FnOnce(&mut Stage)) {
        stage.lagging(self.gaits.lag(actor, stage.viewport.zoom, self.now), draw);
    }

    fn cart(&self, stage: &mut Stage) {
        let is_hit = self.effects.is_flashing(Actor::Cart, self.now);
        self.in_step(stage, Actor::Cart, |stage| cart::draw(stage, &self.seated.scene.view.cart, is_hit, self.now));
    }

    fn enemy(&self, stage: &mut Stage, enemy: &Enemy) {
        self.creature(stage, Actor::Enemy(enemy.id), enemy.pos, sprites::enemy(enemy.kind), enemy.effect);
    }

    fn hero(&self, stage: &mut Stage, hero: &Hero) {
        let (actor, is_mine) = (Actor::Hero(hero.seat), hero.seat == self.seated.seat);
        let pos = if is_mine { self.seated.predicted } else { hero.pos };
        let upright = sprites::hero(hero.seat, is_mine).pictured(pictures::hero(hero.class));
        let mut sprite = match hero.life {
            Life::Standing => upright,
            Life::Pinned { .. } => Sprite { ink: Ink::Violet, solid: true, ..upright },
            Life::Down { .. } => {
                Sprite { solid: is_mine || beat(self.now, 400) % 2 == 0, ..sprites::downed(hero.seat) }
            }
            Life::Dead => sprites::dead(hero.seat),
        };
        if let (true, Life::Standing, MoveMode::Heading(dir)) = (is_mine, hero.life, self.seated.course) {
            sprite.glyphs[1] = arrow(pos, pos.toward(dir));
        }
        self.creature(stage, actor, pos, sprite, hero.effects.first().map(|&(effect, _)| effect));
        if is_mine && stage.has_pixels() && hero.life != Life::Dead {
            self.in_step(stage, actor, |stage| {
                for pixel in [(0, -5), (1, -5), (2, -5), (3, -5), (1, -4), (2, -4)] {
                    stage.dot(pos, pixel, Rgb::hex(0xffffff), 100);
                }
            });
        }
    }

    fn creature(&self, stage: &mut Stage, actor: Actor, pos: Pos, mut sprite: Sprite, effect: Option<Effect>) {
        if self.effects.is_flashing(actor, self.now) {
            let ink = if matches!(actor, Actor::Hero(_)) { Ink::Danger } else { Ink::Text };
            sprite = Sprite { ink, solid: !sprite.solid || stage.glows(), ..sprite };
        }
        self.in_step(stage, actor, |stage| {
            stage.sprite(pos, sprite, self.gaits.pose(actor, self.now));
            match effect.map(|effect| effect_ink(effect).rgb()) {
                Some(aura) if stage.has_pixels() => {
                    let rise = beat(self.now, 150) % 4;
                    stage.dot(pos, (-2, 3 - rise), aura, 90);
                    stage.dot(pos, (5, 3 - (rise + 2) % 4), aura, 90);
                }
                Some(aura) if !sprite.solid => stage.tint(pos, aura, 30),
                _ => {}
            }
        });
    }
}

pub fn effect_ink(effect: Effect) -> Ink {
    match effect {
        Effect::Burning => Ink::Ember,
        Effect::Slowed => Ink::Violet,
        Effect::Shielded => Ink::Cold,
        Effect::Hasted => Ink::Good,
        Effect::Taunting => Ink::Gold,
    }
}

fn mark_floor(stage: &mut Stage, seated: &SeatView, warning: &Telegraph) {
    let now = seated.scene.view.progress.now;
    let ripeness = u32::from(share(warning.marked.until(now), warning.marked.until(warning.strikes), 4));
    let (glyphs, ink, tint) = match (warning.harm, now.until(warning.strikes)) {
        (None, _) => ("+ ", Ink::Cold, Rgb::hex(0x1f5f9f)),
        (Some(_), 0..=IMMINENT) => ("!!", if stage.glows() { Ink::Text } else { Ink::Danger }, Rgb::hex(0xf01e28)),
        (Some(_), _) => ("╱╱", Ink::Danger, Rgb::hex(0xa80f24)),
    };
    for pos in stage.viewport.tiles() {
        if warning.area.contains(pos) && seated.terrain.tile(pos) != Tile::Wall {
            stage.tint(pos, tint, 45 + 10 * ripeness);
            stage.fill(pos, glyphs, ink);
        }
    }
}

/// What is drawn round an enemy, and so under its neighbours.
fn trappings(stage: &mut Stage, enemy: &Enemy, is_target: bool) {
    let sprite = sprites::enemy(enemy.kind);
    let mut above = enemy.pos.toward(Dir::N);
    if enemy.kind == EnemyKind::Boss && !stage.has_pixels() {
        for dir in Dir::ALL {
            stage.tint(enemy.pos.toward(dir), Rgb::hex(0x4a0614), 80);
        }
        let (limbs, corner) =
            if stage.is_near() { (sprites::BOSS_NEAR, (-4, -2)) } else { (sprites::BOSS_FAR, (-2, -1)) };
        for (row, line) in (corner.1..).zip(limbs) {
            stage.write_at(enemy.pos, (corner.0, row), line, Ink::Danger);
        }
        above = above.toward(Dir::N);
    }
    let is_wounded_elite = sprite.solid && enemy.health_percent < 100;
    if is_wounded_elite && stage.has_pixels() {
        let left = i32::from(share(enemy.health_percent, 100_u8, 8));
        for x in 0..8 {
            let colour = if x < left { Ink::Danger.rgb() } else { DARKNESS };
            stage.dot(enemy.pos, (x - 2, 2 - sprite.picture.height()), colour, 100);
        }
    } else if is_wounded_elite {
        stage.write(above, -1, &"▂".repeat(share(enemy.health_percent, 100_u8, 4).into()), Ink::Danger);
    }
    if is_target {
        let gap = if stage.has_pixels() { sprite.picture.width() / 2 - 1 } else { 0 };
        stage.flank(enemy.pos, gap, ["[", "]"], Ink::Text);
    }
}
