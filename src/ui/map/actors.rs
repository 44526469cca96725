//! Everything that stands, lies or flies on the map, from the floor upward.

use super::effects::{Effects, Struck};
use super::light::{Lighting, Seen};
use super::sprites::{self, Sprite};
use super::stage::Stage;
use crate::client::{Course, Seated};
use crate::game::{
    Dir, Effect, Enemy, EnemyKind, FixtureKind, GameTime, Hero, Life, Shot, ShotKind, Tile, Warning, Whereabouts,
};
use crate::protocol::Moment;
use crate::ui::paint::{arrow, beat, share};
use crate::ui::theme::{Ink, Rgb};

/// The last part of a warning, in steps, when it changes from "move" to "now".
const IMMINENT: u32 = 6;

pub fn is_afoot(hero: &Hero) -> bool {
    hero.whereabouts == Whereabouts::OnMap && hero.life != Life::Dead
}

pub fn draw_still(stage: &mut Stage, seated: &Seated, lighting: &Lighting, now: Moment) {
    let view = &seated.scene.view;
    for warning in &view.warnings {
        mark_floor(stage, seated, warning);
    }
    let mut still = |pos, sprite: Sprite| match lighting.at(pos) {
        Seen::Now(_) => stage.sprite(pos, sprite),
        Seen::Before | Seen::Never => stage.sprite(pos, Sprite { solid: false, ..sprite }),
    };
    for fixture in &view.fixtures {
        let flickers = fixture.kind == FixtureKind::Fire && (beat(now, 200) + i32::from(fixture.pos.x)) % 2 == 0;
        if let Some(mut sprite) = sprites::fixture(fixture.kind) {
            sprite.glyphs.rotate_left(flickers.into());
            still(fixture.pos, sprite);
        }
    }
    for pickup in &view.pickups {
        still(pickup.pos, sprites::loot(pickup.loot));
    }
}

pub fn draw_moving(stage: &mut Stage, seated: &Seated, effects: &Effects, now: Moment) {
    let view = &seated.scene.view;
    let (mine, others): (Vec<_>, Vec<_>) = view
        .heroes
        .iter()
        .filter(|hero| hero.whereabouts == Whereabouts::OnMap)
        .partition(|hero| hero.seat == seated.seat);
    let target = mine.first().and_then(|hero| view.enemies.iter().find(|enemy| Some(enemy.id) == hero.target));
    let cart = |stage: &mut Stage| super::cart::draw(stage, &view.cart, effects.is_flashing(Struck::Cart, now), now);
    cart(stage);
    for enemy in &view.enemies {
        trappings(stage, enemy, target.is_some_and(|target| target.id == enemy.id));
    }
    for shot in &view.shots {
        fly(stage, shot, view.progress.now);
    }
    // From afar one teammate would hide the whole cart.
    let others_cover_cart = others.iter().any(|hero| hero.pos == view.cart.pos);
    for hero in others {
        draw_hero(stage, seated, hero, effects, now);
    }
    if !stage.is_near() && others_cover_cart {
        cart(stage);
    }
    for enemy in &view.enemies {
        let mut sprite = sprites::enemy(enemy.kind);
        if effects.is_flashing(Struck::Enemy(enemy.id), now) {
            sprite = Sprite { ink: Ink::Text, solid: !sprite.solid || stage.glows(), ..sprite };
        }
        stage.sprite(enemy.pos, sprite);
        if let Some(effect) = enemy.effect.filter(|_| !sprite.solid) {
            stage.tint(enemy.pos, effect_ink(effect).rgb(), 30);
        }
    }
    for hero in mine {
        draw_hero(stage, seated, hero, effects, now);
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

fn mark_floor(stage: &mut Stage, seated: &Seated, warning: &Warning) {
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
    let mut above = enemy.pos.toward(Dir::N);
    if enemy.kind == EnemyKind::Boss {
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
    if sprites::enemy(enemy.kind).solid && enemy.health_percent < 100 {
        let bar = "▂".repeat(share(enemy.health_percent, 100_u8, 4).into());
        stage.write(above, -1, &bar, Ink::Danger);
    }
    if is_target {
        stage.flank(enemy.pos, 0, ["[", "]"], Ink::Text);
    }
}

fn fly(stage: &mut Stage, shot: &Shot, now: GameTime) {
    let streak = match arrow(shot.from, shot.to) {
        '↑' | '↓' => "│",
        '↗' | '↙' => "╱",
        '↖' | '↘' => "╲",
        _ => "──",
    };
    let (pos, glyphs, ink) = match shot.kind {
        ShotKind::Swing => (shot.to, "╲╱", Ink::Text),
        ShotKind::Bolt => (shot.pos_at(now), streak, Ink::Text),
        ShotKind::Pellet => (shot.pos_at(now), ":·", Ink::Gold),
        ShotKind::Spark => (shot.pos_at(now), "*", Ink::Gold),
        ShotKind::Spit => (shot.pos_at(now), "●", Ink::Good),
    };
    if shot.kind != ShotKind::Swing {
        stage.tint(shot.pos_at(GameTime(now.0.saturating_sub(1)).max(shot.fired)), ink.rgb(), 12);
    }
    stage.tint(pos, ink.rgb(), 22);
    stage.write(pos, 0, glyphs, ink);
}

fn draw_hero(stage: &mut Stage, seated: &Seated, hero: &Hero, effects: &Effects, now: Moment) {
    let is_mine = hero.seat == seated.seat;
    let pos = if is_mine { seated.predicted } else { hero.pos };
    let mut sprite = match hero.life {
        Life::Standing => sprites::hero(hero.seat, is_mine),
        Life::Pinned { .. } => Sprite { ink: Ink::Violet, solid: true, ..sprites::hero(hero.seat, is_mine) },
        Life::Down { .. } => Sprite { solid: is_mine || beat(now, 400) % 2 == 0, ..sprites::downed(hero.seat) },
        Life::Dead => sprites::dead(hero.seat),
    };
    if let (true, Life::Standing, Course::Heading(dir)) = (is_mine, hero.life, seated.course) {
        sprite.glyphs[1] = arrow(pos, pos.toward(dir));
    }
    if effects.is_flashing(Struck::Hero(hero.seat), now) {
        sprite = Sprite { ink: Ink::Danger, solid: !sprite.solid || stage.glows(), ..sprite };
    }
    stage.sprite(pos, sprite);
    if let Some(&(effect, _)) = hero.effects.first().filter(|_| !sprite.solid) {
        stage.tint(pos, effect_ink(effect).rgb(), 30);
    }
}
