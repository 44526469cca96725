//! Pointers to what matters, on the map or at its edge.

use super::stage::Stage;
use crate::client::Seated;
use crate::game::{Dir, Life, Pos, TICKS_PER_SECOND, Whereabouts};
use crate::protocol::{Moment, Presence};
use crate::ui::paint::{bearing, beat, bold, solid};
use crate::ui::theme::Ink;

pub fn draw(stage: &mut Stage, seated: &Seated, spotlit: bool, now: Moment) {
    let (scene, here) = (&seated.scene, super::focus(seated));
    let view = &scene.view;
    let name = |seat| scene.roster.member(seat).map_or("", |member| &*member.name);
    let point_to = |stage: &mut Stage, pos: Pos, ink: Ink, what: &str| {
        stage.tag(at_edge(stage, here, pos), &bold(ink, format!(" {what} {} ", bearing(here, pos))));
    };
    if !stage.viewport.shows(view.cart.pos) {
        point_to(stage, view.cart.pos, Ink::Ember, "cart");
    }
    match view.progress.waypoint.filter(|&goal| goal != view.cart.pos) {
        Some(goal) if !stage.viewport.shows(goal) => point_to(stage, goal, Ink::Gold, "goal"),
        Some(goal) if goal.steps_to(here) > 1 && beat(now, 300) % 4 != 3 => {
            stage.write(goal.toward(Dir::N), 0, "▼▼", Ink::Gold);
        }
        _ => {}
    }
    for hero in view.heroes.iter().filter(|hero| hero.seat != seated.seat && hero.whereabouts == Whereabouts::OnMap) {
        let is_away = scene.roster.member(hero.seat).is_some_and(|member| matches!(member.presence, Presence::Away(_)));
        let (ink, plight) = match hero.life {
            Life::Down { dies_at } => {
                (Ink::Danger, format!("{} s", view.progress.now.until(dies_at) / TICKS_PER_SECOND))
            }
            Life::Pinned { .. } => (Ink::Violet, "pinned".to_owned()),
            Life::Standing if is_away && stage.viewport.shows(hero.pos) => {
                stage.write(hero.pos.toward(Dir::N), 0, "zz", Ink::Seat(hero.seat));
                continue;
            }
            Life::Standing | Life::Dead => continue,
        };
        if !stage.viewport.shows(hero.pos) {
            point_to(stage, hero.pos, ink, &format!("help {}", name(hero.seat)));
        } else if hero.pos.steps_to(here) > 2 {
            stage.tag(hero.pos.toward(Dir::N), &bold(ink, format!("{} {plight}", name(hero.seat))));
        }
    }
    for ping in &scene.roster.pings {
        let ink = Ink::Seat(ping.seat);
        if !stage.viewport.shows(ping.pos) {
            point_to(stage, ping.pos, ink, name(ping.seat));
            continue;
        }
        let spread = beat(now, 200) % 2;
        stage.flank(ping.pos, spread, ["(", ")"], ink);
        stage.tag(ping.pos.toward(Dir::N), &bold(ink, format!("{}: here", name(ping.seat))));
    }
    if spotlit && view.hero(seated.seat).is_some_and(super::actors::is_afoot) {
        let ink = Ink::Seat(seated.seat);
        for dir in Dir::ALL {
            stage.tint(here.toward(dir), ink.rgb(), if beat(now, 300) % 2 == 0 { 30 } else { 16 });
        }
        stage.write(here.toward(Dir::N), 0, "▼▼", ink);
        stage.tag(here.toward(Dir::N).toward(Dir::N), &solid(ink, "YOU!"));
    }
}

/// The last tile on the way to `there` that is on screen and clear of the top and bottom lines.
fn at_edge(stage: &Stage, here: Pos, there: Pos) -> Pos {
    let steps = i32::from(here.steps_to(there)).max(1);
    let along = |from: i16, to: i16, step: i32| {
        (i64::from(from) + (i64::from(to) - i64::from(from)) * i64::from(step) / i64::from(steps)) as i16
    };
    let line = (0..=steps).map(|step| Pos::new(along(here.x, there.x, step), along(here.y, there.y, step)));
    let is_clear = |pos: &Pos| [Dir::N, Dir::S].into_iter().all(|dir| stage.viewport.shows(pos.toward(dir)));
    line.take_while(is_clear).last().unwrap_or(there)
}
