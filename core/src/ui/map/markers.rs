//! Pointers to what matters, on the map or at its edge.

use std::collections::BTreeMap;

use super::actors::{focus, is_on_map};
use super::placement::ActorId;
use super::sounds::HeardEnemies;
use super::sprites;
use super::steps::StepAnimations;
use super::tile_painter::TilePainter;
use crate::client::SeatView;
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
    let (here, colour) = (focus(seated), ColourRole::You.rgb());
    let strength = if animation_frame(now, 300) % 2 == 0 { 22 } else { 12 };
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
            painter.sign(above.toward(Dir::N), &solid(ColourRole::You, "▼ YOU ▼"));
        }
        if let Some(pointer) = pointer {
            self.point(painter, pointer);
        }
        for hero in scene.view.heroes.iter().filter(|hero| is_on_map(hero)) {
            self.mark_hero(painter, hero);
            self.mark_work(painter, hero);
        }
        if !painter.viewport.shows(scene.view.cart.pos) {
            self.point_off_screen(painter, scene.view.cart.pos, ColourRole::Ember, "cart");
        }
        if let Some(goal) = scene.view.progress.waypoint.filter(|&goal| goal != scene.view.cart.pos) {
            self.mark_goal(painter, goal);
        }
        for ping in &scene.roster.pings {
            let name = self.name(ping.seat);
            let label = if painter.viewport.shows(ping.pos) { format!("{name}: here") } else { name.to_owned() };
            self.point(painter, &MapPointer { pos: ping.pos, role: ColourRole::Crew, label });
        }
        for (kind, pos) in self.heard.unseen(&scene.view, self.now) {
            self.mark_sound(painter, kind, pos);
        }
        self.mark_places(painter);
    }

    /// Special enemies off screen, sites and the bots' rally point.
    fn mark_places(&self, painter: &mut TilePainter) {
        let (view, here) = (&self.seated.scene.view, focus(self.seated));
        let is_lurking = |enemy: &&Enemy| {
            !enemy.kind.is_common() && !painter.viewport.shows(enemy.pos) && view.progress.waypoint != Some(enemy.pos)
        };
        let lurking: BTreeMap<_, _> =
            view.enemies.iter().filter(is_lurking).map(|enemy| (enemy.kind, enemy.pos)).collect();
        for (kind, pos) in lurking.into_iter().take(MOST_LURKING) {
            painter.sign(
                at_edge(painter, here, pos),
                &edge_marker(sprites::enemy(kind).glyphs, ColourRole::Foe, here, pos),
            );
        }
        for site in view.sites.iter().filter(|site| !site.is_used && site.pos.is_within(SITE_RANGE, here)) {
            let sprite = sprites::site(site.kind);
            if !painter.viewport.shows(site.pos) && view.progress.waypoint != Some(site.pos) {
                let marker = edge_marker(sprite.glyphs, sprite.role, here, site.pos);
                painter.sign(at_edge(painter, here, site.pos), &marker);
            } else if painter.viewport.shows(site.pos) && !site.pos.is_within(REACH, here) {
                painter.tag(
                    site.pos.toward(Dir::N),
                    &row(sprite.role, format!("{} {}", sprites::SITE_MARK, site.kind.title())),
                );
            }
        }
        if let Some((pos, _)) = view.mine.rally {
            painter.bracket(pos, 0, ['{', '}'], ColourRole::Crew);
        }
    }

    /// A site or an enemy is named at the edge, and needs no pointer once it is on screen.
    fn mark_goal(&self, painter: &mut TilePainter, goal: Pos) {
        let view = &self.seated.scene.view;
        let site = view.sites.iter().find(|site| site.pos == goal).map(|site| site.kind.title());
        let enemy = view.enemies.iter().find(|enemy| enemy.pos == goal && enemy.kind.rank() >= EnemyRank::Elite);
        let name = site.or(enemy.map(|enemy| enemy.kind.title()));
        let is_enemy = view.enemies.iter().any(|enemy| enemy.pos == goal);
        if !painter.viewport.shows(goal) {
            self.point_off_screen(painter, goal, ColourRole::Gold, name.unwrap_or("goal"));
        } else if name.is_none() && !is_enemy && goal.steps_to(focus(self.seated)) > 1 {
            painter.tag(goal.toward(Dir::N), &bold(ColourRole::Gold, "Go here"));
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
        let Some((task, pos)) = worker.task.zip(place(worker)).filter(|&(_, pos)| painter.viewport.shows(pos)) else {
            return;
        };
        // Two who work together share one meter.
        if !view.heroes.iter().any(|other| other.seat < worker.seat && place(other) == Some(pos)) {
            let (done, whole) = (task.began.until(view.progress.now), task.began.until(task.done_at));
            painter.sign(pos.toward(Dir::N), &meter(ColourRole::Good, done, whole, 6));
        }
    }

    fn mark_sound(&self, painter: &mut TilePainter, kind: EnemyKind, pos: Pos) {
        let (here, role) = (focus(self.seated), sprites::enemy(kind).role);
        let words = format!("(({}))", kind.row().cue);
        if painter.viewport.shows(pos) {
            painter.tag(pos, &bold(role, words));
        } else {
            painter.tag(at_edge(painter, here, pos), &bold(role, format!("{words}{}", arrow(here, pos))));
        }
    }

    fn name(&self, seat: SeatId) -> &str {
        self.seated.scene.roster.member(seat).map_or("", |member| &member.name)
    }

    fn point(&self, painter: &mut TilePainter, MapPointer { pos, role, label }: &MapPointer) {
        if !painter.viewport.shows(*pos) {
            return self.point_off_screen(painter, *pos, *role, label);
        }
        painter.bracket(*pos, animation_frame(self.now, 200) % 2, ['(', ')'], *role);
        painter.tag(pos.toward(Dir::N), &bold(*role, label));
    }

    fn point_off_screen(&self, painter: &mut TilePainter, pos: Pos, role: ColourRole, what: &str) {
        let here = focus(self.seated);
        let edge = at_edge(painter, here, pos);
        if !painter.tag(edge, &bold(role, format!("{what} {}", bearing(here, pos)))) {
            painter.sign(edge, &bold(role, arrow(here, pos)));
        }
    }

    /// Says how long a fallen teammate has, who is on autopilot, and where a teammate is who is off screen.
    fn mark_hero(&self, painter: &mut TilePainter, hero: &Hero) {
        let (now, here) = (self.seated.scene.view.progress.now, focus(self.seated));
        let pos = self.steps.pos(ActorId::Hero(hero.seat)).unwrap_or(hero.pos);
        let (above, is_mine) = (pos.toward(Dir::N), hero.seat == self.seated.seat);
        match hero.life {
            _ if !is_mine && !painter.viewport.shows(pos) => {
                let sprite = if hero.is_down() { sprites::downed } else { sprites::hero }(hero.seat, false);
                painter.edge_sign(at_edge(painter, here, pos), &edge_marker(sprite.glyphs, sprite.role, here, pos));
            }
            Life::Down { dies_at } if !is_mine => {
                painter.sign(above, &bold(ColourRole::Crew, format!("{} s", now.seconds_until(dies_at))));
            }
            Life::Standing if !hero.control.is_present() => {
                let word = if hero.control == Control::Autopilot { "auto" } else { "away" };
                painter.tag(above, &bold(ColourRole::Crew, word));
            }
            _ => {}
        }
    }
}

/// A thing's glyphs and the way to it. They are never a block, which would be taken for the thing itself.
fn edge_marker(glyphs: [char; 2], role: ColourRole, here: Pos, there: Pos) -> TextRow {
    bold(role, String::from_iter(glyphs.into_iter().chain([arrow(here, there)])))
}

/// The last tile on the way to `there` that is on screen.
fn at_edge(painter: &TilePainter, here: Pos, there: Pos) -> Pos {
    let steps = i32::from(here.steps_to(there)).max(1);
    let along = |from: i16, to: i16, step: i32| {
        (i64::from(from) + (i64::from(to) - i64::from(from)) * i64::from(step) / i64::from(steps)) as i16
    };
    let line = (0..=steps).map(|step| Pos::new(along(here.x, there.x, step), along(here.y, there.y, step)));
    line.take_while(|&pos| painter.viewport.shows(pos)).last().unwrap_or(there)
}
