//! Hits, deaths and blasts, found by comparing one view with the next.

use std::time::Duration;

use super::light::Lighting;
use super::placement::ActorId;
use super::tile_painter::TilePainter;
use crate::client::SeatView;
use crate::game::{AttackArea, Dir, Pos, SeatId, View};
use crate::protocol::Moment;
use crate::ui::paint::noise;
use crate::ui::theme::{ColourRole, Rgb};

#[derive(Clone, Debug)]
enum AnimationKind {
    Flash(ActorId),
    Burst(Pos),
    Blast(AttackArea),
    /// The edge of the map reddens when the player is hurt.
    Wince,
}

impl AnimationKind {
    fn lasts(&self) -> Duration {
        Duration::from_millis(match self {
            Self::Flash(_) => 110,
            Self::Blast(_) | Self::Wince => 180,
            Self::Burst(..) => 260,
        })
    }
}

#[derive(Default)]
pub struct HitAnimations {
    animations: Vec<(Moment, AnimationKind)>,
}

impl HitAnimations {
    pub fn compare(&mut self, old: &View, seated: &SeatView, lighting: &Lighting, now: Moment) {
        let new = &seated.scene.view;
        let mut animations = self.enemy_cues(old, new, lighting);
        animations.extend(crew_animations(old, new, seated.seat));
        self.animations.retain(|(began, animation)| now.since(*began) < animation.lasts());
        self.animations.extend(animations.into_iter().map(|animation| (now, animation)));
    }

    fn enemy_cues(&self, old: &View, new: &View, lighting: &Lighting) -> Vec<AnimationKind> {
        let mut animations = Vec::new();
        for was in &old.enemies {
            match new.enemies.binary_search_by_key(&was.id, |enemy| enemy.id).map(|place| &new.enemies[place]) {
                Ok(is) if is.health_percent < was.health_percent => {
                    animations.push(AnimationKind::Flash(ActorId::Enemy(is.id)))
                }
                // One that vanishes at the edge of the light may only have stepped out of it.
                Err(_) if Dir::ALL.into_iter().all(|dir| lighting.is_lit(was.pos.toward(dir))) => {
                    animations.push(AnimationKind::Burst(was.pos));
                }
                Ok(_) | Err(_) => {}
            }
        }
        let landed = old.warnings.iter().filter(|warning| {
            warning.strikes <= new.progress.now && !new.warnings.iter().any(|still| still.id == warning.id)
        });
        animations.extend(landed.map(|warning| AnimationKind::Blast(warning.area)));
        animations
    }

    fn running(&self, now: Moment) -> impl Iterator<Item = &AnimationKind> {
        self.animations
            .iter()
            .filter(move |(began, animation)| now.since(*began) < animation.lasts())
            .map(|(_, animation)| animation)
    }

    pub fn is_running(&self, now: Moment) -> bool {
        self.running(now).next().is_some()
    }

    pub fn is_flashing(&self, actor: ActorId, now: Moment) -> bool {
        self.running(now).any(|animation| matches!(animation, AnimationKind::Flash(what) if *what == actor))
    }

    pub fn draw(&self, painter: &mut TilePainter, now: Moment) {
        for (began, animation) in self.animations.iter().filter(|(began, kind)| now.since(*began) < kind.lasts()) {
            let is_late = now.since(*began) > animation.lasts() / 2;
            match animation {
                AnimationKind::Flash(_) => {}
                AnimationKind::Burst(pos) if painter.has_pixels() => {
                    let age = now.since(*began).div_duration_f32(animation.lasts());
                    for (dx, dy) in Dir::ALL.map(Dir::offset) {
                        let speed = 3.0 + (noise((pos.x ^ dx).into(), (pos.y ^ dy).into()) % 4) as f32;
                        let flung = |sign: i16| (2.0 + f32::from(sign) * (1.0 + speed * age)) as i32;
                        painter.spark(
                            *pos,
                            (flung(dx), flung(dy)),
                            ColourRole::Dim.rgb(),
                            if is_late { 40 } else { 70 },
                        );
                    }
                }
                AnimationKind::Burst(pos) => painter.pips(*pos, if is_late { "··" } else { "::" }, ColourRole::Dim),
                AnimationKind::Blast(area) => {
                    for pos in painter.viewport.tiles().filter(|&pos| area.contains(pos)) {
                        painter.glow(pos, Rgb::hex(0xffe2b0), if is_late { 12 } else { 28 });
                    }
                }
                AnimationKind::Wince => {
                    let viewport = painter.viewport;
                    let is_edge = |pos: &Pos| {
                        [Dir::N, Dir::E, Dir::S, Dir::W].iter().any(|&dir| !viewport.shows(pos.toward(dir)))
                    };
                    for pos in viewport.tiles().filter(is_edge) {
                        painter.glow(pos, Rgb::hex(0xc01424), 35);
                    }
                }
            }
        }
    }
}

fn crew_animations(old: &View, new: &View, me: SeatId) -> Vec<AnimationKind> {
    let mut animations = Vec::new();
    for (was, is) in new.heroes.iter().filter_map(|is| Some((old.hero(is.seat)?, is))) {
        if is.health < was.health {
            animations.push(AnimationKind::Flash(ActorId::Hero(is.seat)));
            animations.extend((is.seat == me).then_some(AnimationKind::Wince));
        }
    }
    animations.extend((new.cart.health < old.cart.health).then_some(AnimationKind::Flash(ActorId::Cart)));
    animations
}
