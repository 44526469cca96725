//! Pointers to what matters, on the map or at its edge.

use super::actors::{focus, is_on_map};
use super::placement::ActorId;
use super::sprites;
use super::steps::StepAnimations;
use super::tile_painter::TilePainter;
use crate::client::{HeroDanger, SeatView};
use crate::game::{Control, Dir, Hero, Life, Pos, SeatId};
use crate::protocol::Moment;
use crate::ui::paint::{animation_frame, arrow, bearing, bold, solid};
use crate::ui::theme::ColourRole;

/// A pool of light round the player's character.
pub fn spotlight(painter: &mut TilePainter, seated: &SeatView, now: Moment) {
    let (here, colour) = (focus(seated), ColourRole::Seat(seated.seat).rgb());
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

/// A place that another screen wants the player to look at.
#[derive(Clone, Debug)]
pub struct MapPointer {
    pub pos: Pos,
    pub role: ColourRole,
    /// A word or two. Off screen, an arrow and the distance follow it.
    pub label: String,
}

/// Drawn over the creatures, the most urgent first, since each label takes the best room that is left.
pub struct MarkerPainter<'a> {
    pub seated: &'a SeatView,
    pub steps: &'a StepAnimations,
    pub now: Moment,
}

impl MarkerPainter<'_> {
    pub fn draw(&self, painter: &mut TilePainter, pointer: Option<&MapPointer>, spotlit: bool) {
        let (scene, here) = (&self.seated.scene, focus(self.seated));
        if spotlit {
            let above = if painter.has_pixels() { here.toward(Dir::N) } else { here };
            painter.tag(above.toward(Dir::N), &solid(ColourRole::Seat(self.seated.seat), "▼ YOU ▼"));
        }
        if let Some(pointer) = pointer {
            self.point(painter, pointer);
        }
        for hero in scene.view.heroes.iter().filter(|hero| is_on_map(hero)) {
            self.mark_hero(painter, hero);
        }
        if !painter.viewport.shows(scene.view.cart.pos) {
            self.point_off_screen(painter, scene.view.cart.pos, ColourRole::Ember, "cart");
        }
        match scene.view.progress.waypoint.filter(|&goal| goal != scene.view.cart.pos) {
            Some(goal) if !painter.viewport.shows(goal) => {
                self.point_off_screen(painter, goal, ColourRole::Gold, "goal")
            }
            Some(goal) if goal.steps_to(here) > 1 && animation_frame(self.now, 300) % 4 != 3 => {
                painter.tag(goal.toward(Dir::N), &bold(ColourRole::Gold, "▼▼"));
            }
            _ => {}
        }
        for ping in &scene.roster.pings {
            let name = self.name(ping.seat);
            let label = if painter.viewport.shows(ping.pos) { format!("{name}: here") } else { name.to_owned() };
            self.point(painter, &MapPointer { pos: ping.pos, role: ColourRole::Seat(ping.seat), label });
        }
    }

    fn name(&self, seat: SeatId) -> &str {
        self.seated.scene.roster.member(seat).map_or("", |member| &member.name)
    }

    fn point(&self, painter: &mut TilePainter, MapPointer { pos, role, label }: &MapPointer) {
        if !painter.viewport.shows(*pos) {
            return self.point_off_screen(painter, *pos, *role, label);
        }
        painter.flank_if_bare(*pos, animation_frame(self.now, 200) % 2, ["(", ")"], *role);
        painter.tag(pos.toward(Dir::N), &bold(*role, label));
    }

    fn point_off_screen(&self, painter: &mut TilePainter, pos: Pos, role: ColourRole, what: &str) {
        let here = focus(self.seated);
        painter.tag(at_edge(painter, here, pos), &bold(role, format!(" {what} {} ", bearing(here, pos))));
    }

    /// Says who needs help or is on autopilot, and where a teammate is who is off screen.
    fn mark_hero(&self, painter: &mut TilePainter, hero: &Hero) {
        let (view, here, name) = (&self.seated.scene.view, focus(self.seated), self.name(hero.seat));
        let pos = self.steps.pos(ActorId::Hero(hero.seat)).unwrap_or(hero.pos);
        let (above, danger) = (pos.toward(Dir::N), HeroDanger::of_unattended(view, hero));
        let plight = match hero.life {
            _ if hero.seat == self.seated.seat => None,
            Life::Down { dies_at } => {
                Some((ColourRole::Danger, format!("{} s", view.progress.now.seconds_until(dies_at))))
            }
            Life::Pinned { .. } => Some((ColourRole::Violet, "pinned".to_owned())),
            Life::Standing | Life::Dead => None,
        };
        match (painter.viewport.shows(pos), plight, danger) {
            (false, None, None) => {
                let marker = sprites::hero(hero.seat, false).row().bold(ColourRole::Seat(hero.seat), arrow(here, pos));
                painter.tag(at_edge(painter, here, pos), &marker);
            }
            (false, plight, _) => {
                let role = plight.map_or(ColourRole::Danger, |(role, _)| role);
                self.point_off_screen(painter, pos, role, &format!("help {name}"));
            }
            (true, Some((role, plight)), _) if pos.steps_to(here) > 2 => {
                painter.tag(above, &bold(role, format!("{name} {plight}")));
            }
            (true, _, Some(danger)) => painter.tag(above, &solid(ColourRole::Danger, format!("auto: {danger}"))),
            (true, None, None) if !hero.control.is_present() && hero.can_act() => {
                let word = if hero.control == Control::Autopilot { "auto" } else { "away" };
                painter.tag(above, &bold(ColourRole::Seat(hero.seat), word));
            }
            (true, ..) => {}
        }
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
