//! What each job does along the rail. Every stop ends by itself or by any one hero's work, so no absence can stall one.

use super::World;
use super::damage::Blow;
use super::state::{AttackKind, DamagePace, JobProgress};
use crate::game::{
    AttackArea, CartHold, DamageSource, EnemyStatus, Fixture, FixtureKind, FlashLook, Incident, Job, JobStage, Phase,
    SiteKind, seconds,
};

/// No stage begins this near the end of the rail, where the boss waits.
const LAST_METRES: u16 = 22;
const POINTS_AHEAD: u8 = 15;
const CRASH_DAMAGE: u32 = 30;
const DERAILED_FOR: u32 = seconds(5);
/// 34 s with a steady fire.
const DRILL_WORK: u32 = seconds(34) * 110;
const FIRE_CATCHES_AFTER: u32 = seconds(70);
const RELIT_COAL_PERCENT: u32 = 25;
/// In millimetres: the collapse is never farther behind than the first, and reaches the cart at the second.
const LONGEST_LEAD: u32 = 11_000;
const CAUGHT_WITHIN: u32 = 2_000;
/// The collapse's speed, in percent of the cart's best with a steady fire, with one, two, and more present.
/// The absent cannot push, and a small crew's cart stands for every errand.
const COLLAPSE_PERCENT: [u32; 3] = [24, 50, 78];

impl World {
    /// Begins a job where the cart stands.
    pub(super) fn begin_job(&mut self, job: Job) {
        self.end_job();
        self.view.mine.gallery.job = job;
        self.view.mine.route.last_mut().into_iter().for_each(|visit| visit.job = job);
        let next_stage = self.view.cart.metres.saturating_add(job.row().stages.map_or(0, |(_, first, _)| first));
        self.job = JobProgress { next_stage, lead: LONGEST_LEAD, ..JobProgress::default() };
        self.lay_out_gates();
    }

    /// Frees the cart, and clears the job's sites away.
    pub(super) fn end_job(&mut self) {
        (self.view.mine.hold, self.view.mine.collapse) = (None, None);
        self.remove_sites(|site| site.kind.is_passing() && site.kind != SiteKind::Geode);
    }

    pub(super) fn update_job(&mut self) {
        let Some((stage, _, between)) = self.view.mine.gallery.job.row().stages else { return };
        if self.phase() != Phase::Hauling || self.is_at_end() || self.guardian().is_some() {
            return;
        }
        let (now, cart) = (self.now(), &self.view.cart);
        match self.view.mine.hold {
            Some(CartHold::Drilling { .. }) => self.drill(),
            Some(CartHold::FireDead { .. }) if self.sites_of(SiteKind::Beacon).next().is_none() => self.relight(),
            Some(CartHold::FireDead { until }) if until <= now => {
                self.end_job();
                self.emit_incident(Incident::FireRelit);
            }
            Some(CartHold::Derailed { until }) if until <= now => self.view.mine.hold = None,
            Some(_) => {}
            None if cart.metres >= self.job.points_at && self.sites_of(SiteKind::Points).next().is_some() => {
                self.crash()
            }
            None if cart.metres >= self.job.next_stage && cart.route_metres - cart.metres > LAST_METRES => {
                self.job.next_stage = cart.metres.saturating_add(between);
                self.begin_stage(stage);
            }
            None => {}
        }
        if stage == JobStage::Rockfall {
            self.advance_collapse();
        }
    }

    fn begin_stage(&mut self, stage: JobStage) {
        match stage {
            JobStage::Points => {
                self.job.points_at = self.view.cart.metres.saturating_add(POINTS_AHEAD.into());
                self.place_site(SiteKind::Points, POINTS_AHEAD, 3);
            }
            JobStage::Drill => {
                (self.view.mine.hold, self.job.drilled) = (Some(CartHold::Drilling { percent: 0 }), 0);
                self.emit_incident(Incident::DrillBegan);
                self.place_site(SiteKind::Breach, 0, 8);
                if !self.is_opening() {
                    self.director.bring_wave_forward(self.now());
                }
            }
            JobStage::Beacons => {
                self.view.mine.hold = Some(CartHold::FireDead { until: self.now() + FIRE_CATCHES_AFTER });
                self.emit_incident(Incident::FireDied);
                (0..self.sites_for_crew()).for_each(|_| _ = self.place_site(SiteKind::Beacon, 0, 12));
            }
            JobStage::Rockfall => {
                let is_clear = |pos: &_| self.view.fixtures.iter().all(|fixture| fixture.pos != *pos);
                if let Some(pos) = self.rail_ahead(8).filter(is_clear) {
                    let id = self.new_id();
                    self.view.fixtures.push(Fixture { id, kind: FixtureKind::Rubble, pos });
                    self.update_cart_distances();
                    self.emit_incident(Incident::RubbleFell);
                }
                self.remove_sites(|site| site.kind == SiteKind::Prop);
                self.place_site(SiteKind::Prop, 5, 4);
            }
        }
    }

    fn crash(&mut self) {
        self.remove_sites(|site| site.kind == SiteKind::Points);
        self.view.mine.hold = Some(CartHold::Derailed { until: self.now() + DERAILED_FOR });
        self.emit_incident(Incident::CartCrashed);
        self.flash(FlashLook::Blast, self.view.cart.pos, 2, None);
        let pace = DamagePace { burst: 50, ..self.cart_damage_pace() };
        self.hurt_cart_at(pace, CRASH_DAMAGE, DamageSource::Crash);
        self.director.bring_wave_forward(self.now());
    }

    /// The drill runs on the fire alone.
    fn drill(&mut self) {
        self.job.drilled = self.job.drilled.saturating_add(self.fire_speed_percent());
        self.cart_state.moved_at = self.now();
        if self.job.drilled >= DRILL_WORK {
            self.end_job();
            self.flash(FlashLook::Blast, self.view.cart.pos, 3, None);
            return self.emit_incident(Incident::BrokeThrough);
        }
        self.view.mine.hold = Some(CartHold::Drilling { percent: (self.job.drilled * 100 / DRILL_WORK) as u8 });
        let breach = self.sites_of(SiteKind::Breach).next();
        if let Some(breach) = breach.filter(|_| self.every(seconds(4)) && !self.director.is_off() && !self.is_opening())
        {
            let count = self.spawn_count(3).max(1);
            self.spawn_group(breach.pos, count);
        }
    }

    /// Beacons bring the fire back in a blast.
    fn relight(&mut self) {
        self.end_job();
        self.cart_state.fuel.add_percent(RELIT_COAL_PERCENT);
        let cart = self.view.cart.pos;
        for enemy_index in self.enemies_within(cart, 8) {
            self.afflict(enemy_index, EnemyStatus::Burning, None);
            self.hurt_enemy(enemy_index, Blow::by(None, self.enemies[enemy_index].max_health / 3));
        }
        self.flash(FlashLook::Fire, cart, 8, None);
        self.emit_incident(Incident::FireRelit);
    }

    fn advance_collapse(&mut self) {
        let present = self.view.heroes.iter().filter(|hero| hero.is_on_map() && hero.control.is_present()).count();
        let is_propped = self.now() < self.job.propped_until;
        let percent = COLLAPSE_PERCENT[present.clamp(1, COLLAPSE_PERCENT.len()) - 1];
        let falls = if is_propped { 0 } else { self.steady_speed() * percent / 100 };
        let was_caught = self.job.lead <= CAUGHT_WITHIN;
        self.job.lead = self.job.lead.saturating_add(self.cart_speed()).saturating_sub(falls).min(LONGEST_LEAD);
        let (behind, is_caught) = ((self.job.lead / 1000) as u8, self.job.lead <= CAUGHT_WITHIN);
        self.view.mine.collapse = Some(behind);
        if is_caught && !was_caught {
            self.emit_incident(Incident::RoofCaughtUp);
        }
        let front = self.view.cart.metres.checked_sub(behind.into());
        if let Some(&centre) = front.and_then(|front| self.cart_state.route.get(usize::from(front)))
            && self.every(seconds(2))
            && !is_propped
        {
            self.telegraph(AttackArea::Disc { centre, radius: 2 }, 30, AttackKind::Rockfall);
            // The crew has to step off the stripes, and needs a moment to get the cart rolling again.
            self.job.propped_until = self.now() + if is_caught { seconds(4) } else { 0 };
        }
    }
}
