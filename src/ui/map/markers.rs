//! Pointers to what matters, on the map or at its edge.

use super::stage::Stage;
use crate::client::SeatView;
use crate::game::{Dir, Life, Pos, Whereabouts};
use crate::protocol::{Moment, Presence};
use crate::ui::paint::{bearing, beat, bold, solid};
use crate::ui::theme::Ink;

/// A pool of light round the player's character.
pub fn spotlight(stage: &mut Stage, seated: &SeatView, now: Moment) {
    let (here, colour) = (super::focus(seated), Ink::Seat(seated.seat).rgb());
    let strength = if beat(now, 300) % 2 == 0 { 30 } else { 16 };
    if !stage.has_pixels() {
        return Dir::ALL.into_iter().for_each(|dir| stage.tint(here.toward(dir), colour, strength));
    }
    for (x, y) in (-8..8).flat_map(|x| (-8..8).map(move |y| (x, y))) {
        match (2 * x + 1) * (2 * x + 1) + (2 * y + 1) * (2 * y + 1) {
            ..180 => stage.dot(here, (2 + x, 1 + y), colour, strength / 2),
            180..240 => stage.dot(here, (2 + x, 1 + y), colour, 2 * strength),
            _ => {}
        }
    }
}

/// Drawn over the creatures: each label finds a line on which it hides none.
pub fn draw(stage: &mut Stage, seated: &SeatView, spotlit: bool, now: Moment) {
    let (scene, here) = (&seated.scene, super::focus(seated));
    let view = &scene.view;
    let name = |seat| scene.roster.member(seat).map_or("", |member| &*member.name);
    let point_to = |stage: &mut Stage, pos: Pos, ink: Ink, what: &str| {
        stage.tag(at_edge(stage, here, pos), &bold(ink, format!(" {what} {} ", bearing(here, pos))));
    };
    if spotlit {
        let above = if stage.has_pixels() { here.toward(Dir::N) } else { here };
        stage.tag(above.toward(Dir::N), &solid(Ink::Seat(seated.seat), "▼ YOU ▼"));
    }
    if !stage.viewport.shows(view.cart.pos) {
        point_to(stage, view.cart.pos, Ink::Ember, "cart");
    }
    match view.progress.waypoint.filter(|&goal| goal != view.cart.pos) {
        Some(goal) if !stage.viewport.shows(goal) => point_to(stage, goal, Ink::Gold, "goal"),
        Some(goal) if goal.steps_to(here) > 1 && beat(now, 300) % 4 != 3 => {
            stage.tag(goal.toward(Dir::N), &bold(Ink::Gold, "▼▼"));
        }
        _ => {}
    }
    for hero in view.heroes.iter().filter(|hero| hero.seat != seated.seat && hero.whereabouts == Whereabouts::OnMap) {
        let is_away = scene.roster.member(hero.seat).is_some_and(|member| matches!(member.presence, Presence::Away(_)));
        let (ink, plight) = match hero.life {
            Life::Down { dies_at } => (Ink::Danger, format!("{} s", view.progress.now.seconds_until(dies_at))),
            Life::Pinned { .. } => (Ink::Violet, "pinned".to_owned()),
            Life::Standing if is_away && stage.viewport.shows(hero.pos) => {
                stage.tag(hero.pos.toward(Dir::N), &bold(Ink::Seat(hero.seat), "away"));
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
