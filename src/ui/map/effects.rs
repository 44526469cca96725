//! Flashes, bursts and rising numbers, found by comparing one view with the next.

use std::collections::VecDeque;
use std::time::Duration;

use super::light::Lighting;
use super::sprites;
use super::stage::Stage;
use crate::client::SeatView;
use crate::game::{Area, DamageSource, Dir, EntityId, Pos, SeatId, View};
use crate::protocol::{Moment, Tick};
use crate::ui::paint::{bold, noise};
use crate::ui::theme::{Ink, Rgb};

/// Views further apart than this are not compared: a returner is not shown old blows as new.
const LONGEST_GAP: Duration = Duration::from_millis(500);
const MOST_STAINS: usize = 80;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Actor {
    Enemy(EntityId),
    Hero(SeatId),
    Cart,
}

#[derive(Clone, Debug)]
enum Cue {
    Flash(Actor),
    Rising(Pos, String, Ink),
    Burst(Pos, Ink),
    Blast(Area),
    /// The edge of the map reddens when the player is hurt.
    Wince,
}

impl Cue {
    fn lasts(&self) -> Duration {
        Duration::from_millis(match self {
            Self::Flash(_) => 110,
            Self::Blast(_) | Self::Wince => 180,
            Self::Burst(..) => 260,
            Self::Rising(..) => 800,
        })
    }
}

#[derive(Default)]
pub struct Effects {
    last: Option<(Tick, View)>,
    cues: Vec<(Moment, Cue)>,
    /// Where enemies fell.
    stains: VecDeque<Pos>,
}

impl Effects {
    pub fn observe(&mut self, seated: &SeatView, lighting: &Lighting, now: Moment) {
        self.cues.retain(|(began, cue)| now.since(*began) < cue.lasts());
        let (tick, view) = (seated.scene.tick, &seated.scene.view);
        if self.last.as_ref().is_some_and(|last| last.0 == tick) {
            return;
        }
        let Some((before, old)) = self.last.replace((tick, view.clone())) else { return };
        if tick > before && tick.since(before) <= LONGEST_GAP {
            let mut cues = self.enemy_cues(&old, view, lighting);
            cues.extend(crew_cues(&old, view, seated.seat));
            // Only the latest words rise, or they would cover one another.
            let is_rising = |cue: &Cue| matches!(cue, Cue::Rising(..));
            if cues.iter().any(is_rising) {
                self.cues.retain(|(_, cue)| !is_rising(cue));
            }
            self.cues.extend(cues.into_iter().map(|cue| (now, cue)));
        }
    }

    fn enemy_cues(&mut self, old: &View, new: &View, lighting: &Lighting) -> Vec<Cue> {
        let mut cues = Vec::new();
        for was in &old.enemies {
            match new.enemies.binary_search_by_key(&was.id, |enemy| enemy.id).map(|place| &new.enemies[place]) {
                Ok(is) if is.health_percent < was.health_percent => cues.push(Cue::Flash(Actor::Enemy(is.id))),
                // One that vanishes at the edge of the light may only have stepped out of it.
                Err(_) if Dir::ALL.into_iter().all(|dir| lighting.is_lit(was.pos.toward(dir))) => {
                    cues.push(Cue::Burst(was.pos, sprites::enemy(was.kind).ink));
                    self.stains.truncate(MOST_STAINS);
                    self.stains.push_front(was.pos);
                }
                Ok(_) | Err(_) => {}
            }
        }
        let landed = old.warnings.iter().filter(|warning| {
            warning.strikes <= new.progress.now && !new.warnings.iter().any(|still| still.id == warning.id)
        });
        cues.extend(landed.map(|warning| Cue::Blast(warning.area)));
        cues
    }

    fn running(&self, now: Moment) -> impl Iterator<Item = &Cue> {
        self.cues.iter().filter(move |(began, cue)| now.since(*began) < cue.lasts()).map(|(_, cue)| cue)
    }

    pub fn is_running(&self, now: Moment) -> bool {
        self.running(now).next().is_some()
    }

    pub fn is_flashing(&self, actor: Actor, now: Moment) -> bool {
        self.running(now).any(|cue| matches!(cue, Cue::Flash(what) if *what == actor))
    }

    pub fn draw_stains(&self, stage: &mut Stage, lighting: &Lighting) {
        for &pos in self.stains.iter().filter(|&&pos| lighting.is_lit(pos)) {
            if stage.has_pixels() {
                for grain in (0..3).map(|drop| noise(i32::from(pos.x) * 3 + drop, pos.y.into()) as i32) {
                    stage.dot(pos, (grain % 4, grain / 4 % 4), Rgb::hex(0x2c0c0c), 30);
                }
            } else {
                stage.tint(pos, Rgb::hex(0x1c1410), 16);
            }
        }
    }

    pub fn draw(&self, stage: &mut Stage, now: Moment) {
        for (began, cue) in &self.cues {
            let is_late = now.since(*began) > cue.lasts() / 2;
            match cue {
                Cue::Flash(_) => {}
                Cue::Rising(pos, text, ink) => {
                    let above = Pos::new(pos.x, pos.y.saturating_sub(1 + i16::from(is_late)));
                    stage.tag(above, &bold(*ink, text));
                }
                Cue::Burst(pos, ink) if stage.has_pixels() => {
                    let age = now.since(*began).div_duration_f32(cue.lasts());
                    for (dx, dy) in Dir::ALL.map(Dir::offset) {
                        let speed = 3.0 + (noise((pos.x ^ dx).into(), (pos.y ^ dy).into()) % 4) as f32;
                        let flung = |sign: i16| (2.0 + f32::from(sign) * (1.0 + speed * age)) as i32;
                        stage.dot(*pos, (flung(dx), flung(dy)), ink.rgb(), if is_late { 55 } else { 100 });
                    }
                }
                Cue::Burst(pos, _) if is_late => stage.write(*pos, 0, "··", Ink::Gold),
                Cue::Burst(pos, _) => {
                    stage.tint(*pos, Ink::Gold.rgb(), 45);
                    stage.write(*pos, 0, "**", Ink::Text);
                }
                Cue::Blast(area) => {
                    for pos in stage.viewport.tiles().filter(|&pos| area.contains(pos)) {
                        stage.tint(pos, Rgb::hex(0xffe2b0), if is_late { 25 } else { 55 });
                    }
                }
                Cue::Wince => {
                    let viewport = stage.viewport;
                    let is_edge = |pos: &Pos| {
                        [Dir::N, Dir::E, Dir::S, Dir::W].iter().any(|&dir| !viewport.shows(pos.toward(dir)))
                    };
                    for pos in viewport.tiles().filter(is_edge) {
                        stage.tint(pos, Rgb::hex(0xc01424), 35);
                    }
                }
            }
        }
    }
}

fn crew_cues(old: &View, new: &View, me: SeatId) -> Vec<Cue> {
    let mut cues = Vec::new();
    for (was, is) in new.heroes.iter().filter_map(|is| Some((old.hero(is.seat)?, is))) {
        let change = i32::from(is.health) - i32::from(was.health);
        if change < 0 {
            cues.push(Cue::Flash(Actor::Hero(is.seat)));
        }
        if is.seat != me {
            continue;
        }
        let mut rise = |text, ink| cues.push(Cue::Rising(is.pos, text, ink));
        match change {
            ..0 => {
                rise(format!("{change}{}", is.last_hurt.map(|(harm, _)| cause(harm)).unwrap_or_default()), Ink::Danger)
            }
            // A trickle of healing would bury the map in numbers.
            4.. => rise(format!("+{change}"), Ink::Good),
            _ if is.coal > was.coal => rise("+coal".to_owned(), Ink::Text),
            _ if is.tally.ore > was.tally.ore => rise(format!("+{} ore", is.tally.ore - was.tally.ore), Ink::Gold),
            _ => {}
        }
        cues.extend((change < 0).then_some(Cue::Wince));
    }
    cues.extend((new.cart.health < old.cart.health).then_some(Cue::Flash(Actor::Cart)));
    cues
}

fn cause(harm: DamageSource) -> String {
    match harm {
        DamageSource::Enemy { enemy } => format!(" {}", enemy.title()),
        DamageSource::Fire => " fire".to_owned(),
        DamageSource::Rockfall => " rock".to_owned(),
        DamageSource::Hazard => String::new(),
    }
}
