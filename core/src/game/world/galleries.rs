//! Which galleries a seed leads to, and what sets the present one apart.

use strum::IntoEnumIterator;

use super::World;
use crate::game::{Gallery, GalleryReward, GameEventKind, Ground, Job, Map, PerilRule, SeededRng, Twist, TwistRow};

pub const GALLERIES: u8 = 4;

/// `written` is the run's first map, unless that is to be generated.
pub fn first_gallery(seed: u64, written: Option<&Map>) -> Gallery {
    let drawn = || SeededRng::derived(seed, "first gallery", [0; 2]).draw(&mut Ground::iter().collect());
    let ground = written.map(|map| map.terrain().look.ground()).or_else(drawn);
    let job =
        SeededRng::derived(seed, "first job", [0; 2]).draw(&mut Job::iter().collect()).filter(|_| written.is_none());
    Gallery {
        job: job.unwrap_or_default(),
        ground: ground.unwrap_or(Ground::Workings),
        twist: Twist::Quiet,
        reward: GalleryReward::Ore,
    }
}

pub fn gallery_map(seed: u64, gallery: Gallery, index: u8) -> Map {
    let map_seed = SeededRng::derived(seed, "map", [index, gallery.ground as u8]).below(u32::MAX);
    Map::generate(map_seed.into(), gallery.ground, index.saturating_add(1))
}

impl World {
    /// A generator that depends only on the seed, the purpose and this gallery.
    pub(super) fn gallery_rng(&self, purpose: &str) -> SeededRng {
        SeededRng::derived(self.seed, purpose, [self.map_index(), self.view.mine.gallery.ground as u8])
    }

    /// Two or three ways on, with no job, twist or reward in common. If the next map is a written one, they all lead to
    /// it. Otherwise each has a ground of its own, which is not the one just left.
    pub(super) fn next_galleries(&self) -> Vec<Gallery> {
        let mut rng = self.gallery_rng("galleries");
        let written = self.maps.get(usize::from(self.map_index()) + 1).map(|map| map.terrain().look.ground());
        let mut grounds: Vec<_> = Ground::iter().filter(|&ground| ground != self.view.mine.gallery.ground).collect();
        let mut twists: Vec<_> = Twist::iter().filter(|&twist| twist != Twist::Quiet).collect();
        // A reward is paid at camp, and the last gallery has none. Its reward is paid on entering, where ore is no use.
        let is_last = self.map_index().saturating_add(2) >= self.view.progress.maps;
        let mut rewards: Vec<_> =
            GalleryReward::iter().filter(|&reward| !is_last || reward != GalleryReward::Ore).collect();
        let count = 2 + rng.share(1, 60);
        let mut jobs = self.next_jobs().into_iter();
        let mut next = || {
            Some(Gallery {
                job: jobs.next()?,
                ground: written.or_else(|| rng.draw(&mut grounds))?,
                twist: rng.draw(&mut twists)?,
                reward: rng.draw(&mut rewards)?,
            })
        };
        (0..count).filter_map(|_| next()).collect()
    }

    /// The jobs to offer, in order. A run repeats none while others are left. A written map is first offered as it
    /// was written, with its gates. A mine that is calmed or teaches has only the haul.
    fn next_jobs(&self) -> Vec<Job> {
        let written = self.maps.get(usize::from(self.map_index()) + 1);
        if self.director.is_off() || written.is_some_and(|map| map.layout().threat == 0) {
            return vec![Job::Haul; 3];
        }
        let mut jobs = self.gallery_rng("jobs").shuffled(Job::iter());
        let is_done = |job: Job| self.view.mine.route.iter().any(|visit| visit.job == job);
        jobs.sort_by_key(|&job| (written.is_none() || job != Job::Haul, is_done(job)));
        jobs.truncate(jobs.iter().filter(|&&job| written.is_some() || !is_done(job)).count().max(2));
        jobs
    }

    /// Closes the camp, and makes the map that the crew voted for. The map's index has been raised already.
    pub(super) fn enter_chosen_gallery(&mut self) {
        let leader = self.view.progress.leader;
        let mine = &mut self.view.mine;
        if let Some(chosen) = mine.camp.take().and_then(|camp| camp.galleries.get(camp.favourite(leader)).copied()) {
            mine.gallery = chosen;
        }
        let gallery = mine.gallery;
        if self.maps.len() <= self.map_index().into() {
            self.maps.push(gallery_map(self.seed, gallery, self.map_index()));
        }
        self.emit(GameEventKind::GalleryChosen { gallery });
        if self.is_last_map() {
            self.pay_reward(gallery.reward);
        }
    }

    /// A map with no threat teaches, and cannot be lost.
    pub(super) fn is_training(&self) -> bool {
        self.map().layout().threat == 0
    }

    pub(super) fn twist(&self) -> &'static TwistRow {
        self.view.mine.gallery.twist.row()
    }

    pub(super) fn has_peril(&self, rule: PerilRule) -> bool {
        self.view.mine.peril.has(rule)
    }
}
