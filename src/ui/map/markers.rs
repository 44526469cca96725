//! Pointers to what matters, on the map or at its edge.

use super::tile_painter::TilePainter;
use crate::client::SeatView;
use crate::game::{Dir, Life, Pos, Whereabouts};
use crate::protocol::{Moment, Presence};
use crate::ui::paint::{animation_frame, bearing, bold, solid};
use crate::ui::theme::ColourRole;

/// A pool of light round the player's character.
pub fn spotlight(painter: &mut TilePainter, seated: &SeatView, now: Moment) {
    let (here, colour) = (super::actors::focus(seated), ColourRole::Seat(seated.seat).rgb());
    let strength = if animation_frame(now, 300) % 2 == 0 { 30 } else { 16 };
    if !painter.has_pixels() {
        return Dir::ALL.into_iter().for_each(|dir| painter.tint(here.toward(dir), colour, strength));
    }
    for (x, y) in (-8..8).flat_map(|x| (-8..8).map(move |y| (x, y))) {
        match (2 * x + 1) * (2 * x + 1) + (2 * y + 1) * (2 * y + 1) {
            ..180 => painter.dot(here, (2 + x, 1 + y), colour, strength / 2),
            180..240 => painter.dot(here, (2 + x, 1 + y), colour, 2 * strength),
            _ => {}
        }
    }
}

/// Drawn over the creatures: each label finds a line on which it hides none.
pub fn draw(painter: &mut TilePainter, seated: &SeatView, spotlit: bool, now: Moment) {
    let (scene, here) = (&seated.scene, super::actors::focus(seated));
    let view = &scene.view;
    let name = |seat| scene.roster.member(seat).map_or("", |member| &*member.name);
    let point_to = |painter: &mut TilePainter, pos: Pos, role: ColourRole, what: &str| {
        painter.tag(at_edge(painter, here, pos), &bold(role, format!(" {what} {} ", bearing(here, pos))));
    };
    if spotlit {
        let above = if painter.has_pixels() { here.toward(Dir::N) } else { here };
        painter.tag(above.toward(Dir::N), &solid(ColourRole::Seat(seated.seat), "▼ YOU ▼"));
    }
    if !painter.viewport.shows(view.cart.pos) {
        point_to(painter, view.cart.pos, ColourRole::Ember, "cart");
    }
    match view.progress.waypoint.filter(|&goal| goal != view.cart.pos) {
        Some(goal) if !painter.viewport.shows(goal) => point_to(painter, goal, ColourRole::Gold, "goal"),
        Some(goal) if goal.steps_to(here) > 1 && animation_frame(now, 300) % 4 != 3 => {
            painter.tag(goal.toward(Dir::N), &bold(ColourRole::Gold, "▼▼"));
        }
        _ => {}
    }
    for hero in view.heroes.iter().filter(|hero| hero.seat != seated.seat && hero.whereabouts == Whereabouts::OnMap) {
        let is_away = scene.roster.member(hero.seat).is_some_and(|member| matches!(member.presence, Presence::Away(_)));
        let (role, plight) = match hero.life {
            Life::Down { dies_at } => (ColourRole::Danger, format!("{} s", view.progress.now.seconds_until(dies_at))),
            Life::Pinned { .. } => (ColourRole::Violet, "pinned".to_owned()),
            Life::Standing if is_away && painter.viewport.shows(hero.pos) => {
                painter.tag(hero.pos.toward(Dir::N), &bold(ColourRole::Seat(hero.seat), "away"));
                continue;
            }
            Life::Standing | Life::Dead => continue,
        };
        if !painter.viewport.shows(hero.pos) {
            point_to(painter, hero.pos, role, &format!("help {}", name(hero.seat)));
        } else if hero.pos.steps_to(here) > 2 {
            painter.tag(hero.pos.toward(Dir::N), &bold(role, format!("{} {plight}", name(hero.seat))));
        }
    }
    for ping in &scene.roster.pings {
        let role = ColourRole::Seat(ping.seat);
        if !painter.viewport.shows(ping.pos) {
            point_to(painter, ping.pos, role, name(ping.seat));
            continue;
        }
        let spread = animation_frame(now, 200) % 2;
        painter.flank(ping.pos, spread, ["(", ")"], role);
        painter.tag(ping.pos.toward(Dir::N), &bold(role, format!("{}: here", name(ping.seat))));
    }
}

/// The last tile on the way to `there` that is on screen and clear of the top and bottom lines.
fn at_edge(painter: &TilePainter, here: Pos, there: Pos) -> Pos {
    let steps = i32::from(here.steps_to(there)).max(1);
    let along = |from: i16, to: i16, step: i32| {
        (i64::from(from) + (i64::from(to) - i64::from(from)) * i64::from(step) / i64::from(steps)) as i16
    };
    let line = (0..=steps).map(|step| Pos::new(along(here.x, there.x, step), along(here.y, there.y, step)));
    let is_clear = |pos: &Pos| [Dir::N, Dir::S].into_iter().all(|dir| painter.viewport.shows(pos.toward(dir)));
    line.take_while(is_clear).last().unwrap_or(there)
}
