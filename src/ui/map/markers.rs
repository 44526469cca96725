//! Pointers to what matters, on the map or at its edge.

use std::collections::BTreeMap;

use super::actors::{focus, is_on_map};
use super::placement::ActorId;
use super::sounds::HeardEnemies;
use super::sprites::{self, Sprite};
use super::steps::StepAnimations;
use super::tile_painter::TilePainter;
use crate::client::{HeroDanger, SeatView};
use crate::game::{Control, Dir, Enemy, EnemyKind, EnemyRank, Hero, Interaction, Life, Pos, REACH, SeatId};
use crate::protocol::Moment;
use crate::ui::paint::{TextRow, animation_frame, arrow, bearing, bold, meter, row, solid};
use crate::ui::theme::ColourRole;

/// A site further off than this has been passed by, and is left to the minimap.
const SITE_RANGE: u8 = 24;
/// Kinds of special enemy off screen that get a marker at the edge.
const MOST_LURKING: usize = 3;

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
    pub heard: &'a HeardEnemies,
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
            self.mark_work(painter, hero);
        }
        for (kind, pos) in self.heard.unseen(&scene.view, self.now) {
            self.mark_sound(painter, kind, pos);
        }
        if !painter.viewport.is_in_sight(scene.view.cart.pos) {
            self.point_off_screen(painter, scene.view.cart.pos, ColourRole::Ember, "cart");
        }
        if let Some(goal) = scene.view.progress.waypoint.filter(|&goal| goal != scene.view.cart.pos) {
            self.mark_goal(painter, goal);
        }
        for ping in &scene.roster.pings {
            let name = self.name(ping.seat);
            let label = if painter.viewport.is_in_sight(ping.pos) { format!("{name}: here") } else { name.to_owned() };
            self.point(painter, &MapPointer { pos: ping.pos, role: ColourRole::Seat(ping.seat), label });
        }
    }

    /// Traits, special enemies off screen, sites and the bots' rally point, in the room that the captions leave.
    pub fn draw_names(&self, painter: &mut TilePainter) {
        let (view, here) = (&self.seated.scene.view, focus(self.seated));
        for (enemy, elite_trait) in view.enemies.iter().filter_map(|enemy| Some((enemy, enemy.elite_trait?))) {
            let name = bold(sprites::trait_colour(elite_trait), elite_trait.title());
            painter.tag_if_room(enemy.pos.toward(Dir::N).toward(Dir::N), &name);
        }
        let is_lurking = |enemy: &&Enemy| {
            !enemy.kind.is_common()
                && !painter.viewport.is_in_sight(enemy.pos)
                && view.progress.waypoint != Some(enemy.pos)
        };
        let lurking: BTreeMap<_, _> =
            view.enemies.iter().filter(is_lurking).map(|enemy| (enemy.kind, enemy.pos)).collect();
        for (kind, pos) in lurking.into_iter().take(MOST_LURKING) {
            painter.tag_if_room(at_edge(painter, here, pos), &edge_marker(sprites::enemy(kind), here, pos));
        }
        for site in view.sites.iter().filter(|site| !site.is_used && site.pos.is_within(SITE_RANGE, here)) {
            let sprite = sprites::site(site.kind);
            if !painter.viewport.is_in_sight(site.pos) && view.progress.waypoint != Some(site.pos) {
                painter.tag_if_room(at_edge(painter, here, site.pos), &edge_marker(sprite, here, site.pos));
            } else if painter.viewport.is_in_sight(site.pos) && !site.pos.is_within(REACH, here) {
                painter.tag_if_room(site.pos.toward(Dir::N), &row(sprite.role, site.kind.title()));
            }
        }
        if let Some((pos, _)) = view.mine.rally {
            painter.bracket(pos, 0, ['{', '}'], ColourRole::Cold);
            painter.tag_if_room(pos.toward(Dir::N), &row(ColourRole::Cold, "rally"));
        }
    }

    /// A site or an enemy is named at the edge, and needs no pointer once it is on screen.
    fn mark_goal(&self, painter: &mut TilePainter, goal: Pos) {
        let view = &self.seated.scene.view;
        let site = view.sites.iter().find(|site| site.pos == goal).map(|site| site.kind.title());
        let enemy = view.enemies.iter().find(|enemy| enemy.pos == goal && enemy.kind.rank() >= EnemyRank::Elite);
        let name = site.or(enemy.map(|enemy| enemy.kind.title()));
        if !painter.viewport.is_in_sight(goal) {
            self.point_off_screen(painter, goal, ColourRole::Gold, name.unwrap_or("goal"));
        } else if name.is_none() && goal.steps_to(focus(self.seated)) > 1 && animation_frame(self.now, 300) % 4 != 3 {
            painter.tag(goal.toward(Dir::N), &bold(ColourRole::Gold, "▼▼"));
        }
    }

    /// A meter over the site that a hero is working, or the teammate whom they are reviving.
    fn mark_work(&self, painter: &mut TilePainter, worker: &Hero) {
        let view = &self.seated.scene.view;
        let place = |hero: &Hero| match hero.task?.doing {
            Interaction::Revive { seat } => self.steps.pos(ActorId::Hero(seat)),
            Interaction::WorkSite { site: kind } => {
                let sites = view.sites.iter().filter(|site| site.kind == kind && !site.is_used);
                sites.map(|site| site.pos).min_by_key(|pos| pos.distance_squared(hero.pos))
            }
            _ => None,
        };
        let Some((task, pos)) = worker.task.zip(place(worker)).filter(|&(_, pos)| painter.viewport.is_in_sight(pos))
        else {
            return;
        };
        // Two who work together share one meter.
        if !view.heroes.iter().any(|other| other.seat < worker.seat && place(other) == Some(pos)) {
            let (done, whole) = (task.began.until(view.progress.now), task.began.until(task.done_at));
            painter.tag(pos.toward(Dir::N), &meter(ColourRole::Good, done, whole, 6));
        }
    }

    fn mark_sound(&self, painter: &mut TilePainter, kind: EnemyKind, pos: Pos) {
        let (here, role) = (focus(self.seated), sprites::enemy(kind).role);
        let (open, close) = if animation_frame(self.now, 300) % 2 == 0 { (" (", ") ") } else { ("((", "))") };
        let words = format!("{open}{}{close}", kind.row().cue);
        if painter.viewport.is_in_sight(pos) {
            painter.tag(pos, &bold(role, words));
        } else {
            painter.tag(at_edge(painter, here, pos), &bold(role, format!("{words}{}", arrow(here, pos))));
        }
    }

    fn name(&self, seat: SeatId) -> &str {
        self.seated.scene.roster.member(seat).map_or("", |member| &member.name)
    }

    fn point(&self, painter: &mut TilePainter, MapPointer { pos, role, label }: &MapPointer) {
        if !painter.viewport.is_in_sight(*pos) {
            return self.point_off_screen(painter, *pos, *role, label);
        }
        painter.bracket(*pos, animation_frame(self.now, 200) % 2, ['(', ')'], *role);
        painter.tag(pos.toward(Dir::N), &bold(*role, label));
    }

    fn point_off_screen(&self, painter: &mut TilePainter, pos: Pos, role: ColourRole, what: &str) {
        let here = focus(self.seated);
        painter.tag(at_edge(painter, here, pos), &bold(role, format!("{what} {}", bearing(here, pos))));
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
        match (hero.seat == self.seated.seat || painter.viewport.is_in_sight(pos), plight, danger) {
            (false, None, None) => {
                painter.tag(at_edge(painter, here, pos), &edge_marker(sprites::hero(hero.seat, false), here, pos));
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

/// A thing's glyphs and the way to it. They are never a block, which would be taken for the thing itself.
fn edge_marker(sprite: Sprite, here: Pos, there: Pos) -> TextRow {
    bold(sprite.role, String::from_iter(sprite.glyphs.into_iter().chain([arrow(here, there)])))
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
