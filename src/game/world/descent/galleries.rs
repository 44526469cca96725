//! Which galleries a seed leads to, and filling each one.

use strum::IntoEnumIterator;

use super::super::World;
use crate::game::{Gallery, GalleryReward, GameEventKind, Ground, Map, Pos, SeededRng, Twist};

pub const GALLERIES: u8 = 4;

pub fn first_gallery(seed: u64) -> Gallery {
    let ground = SeededRng::derived(seed, "first gallery", [0; 2]).draw(&mut Ground::iter().collect());
    Gallery { ground: ground.unwrap_or(Ground::Workings), twist: Twist::Quiet, reward: GalleryReward::Ore }
}

pub fn gallery_map(seed: u64, gallery: Gallery, index: u8) -> Map {
    let map_seed = SeededRng::derived(seed, "map", [index, gallery.ground as u8]).below(u32::MAX);
    Map::generate(map_seed.into(), gallery.ground, index.saturating_add(1))
}

impl World {
    /// A generator that depends only on the seed, the purpose and this gallery.
    pub(super) fn gallery_rng(&self, purpose: &str) -> SeededRng {
        let ground = self.view.mine().map_or(0, |mine| mine.gallery.ground as u8);
        SeededRng::derived(self.descent.seed, purpose, [self.map_index(), ground])
    }

    /// Two or three ways on, with no ground, twist or reward in common. None has the ground just left.
    pub(super) fn next_galleries(&self) -> Vec<Gallery> {
        let mut rng = self.gallery_rng("galleries");
        let here = self.view.mine().map(|mine| mine.gallery.ground);
        let mut grounds: Vec<_> = Ground::iter().filter(|&ground| Some(ground) != here).collect();
        let mut twists: Vec<_> = Twist::iter().filter(|&twist| twist != Twist::Quiet).collect();
        // A reward is paid at camp, and the last gallery has none. Its reward is paid on entering, where ore is no use.
        let is_last = self.map_index().saturating_add(2) >= self.view.progress.maps;
        let mut rewards: Vec<_> =
            GalleryReward::iter().filter(|&reward| !is_last || reward != GalleryReward::Ore).collect();
        let count = 2 + rng.share(1, 60);
        let mut next = || {
            Some(Gallery {
                ground: rng.draw(&mut grounds)?,
                twist: rng.draw(&mut twists)?,
                reward: rng.draw(&mut rewards)?,
            })
        };
        (0..count).filter_map(|_| next()).collect()
    }

    /// Closes the camp, and makes the map that the crew voted for. The map's index has been raised already.
    pub(in super::super) fn enter_chosen_gallery(&mut self) {
        let leader = self.view.progress.leader;
        let Some(mine) = self.mine_mut() else { return };
        if let Some(chosen) = mine.camp.take().and_then(|camp| camp.galleries.get(camp.favourite(leader)).copied()) {
            mine.gallery = chosen;
        }
        let gallery = mine.gallery;
        if self.descent.is_generated {
            self.maps.push(gallery_map(self.descent.seed, gallery, self.map_index()));
        }
        self.emit(GameEventKind::GalleryChosen { gallery });
        if self.is_last_map() {
            self.pay_reward(gallery.reward);
        }
    }

    /// Places this gallery's sites, oil and gas. Returns the map's places for items that became sites.
    pub(in super::super) fn lay_out_gallery(&mut self) -> Vec<Pos> {
        let Some(descent) = &mut self.view.descent else { return Vec::new() };
        descent.sites.clear();
        descent.patches.clear();
        self.lay_out_patches();
        self.lay_out_sites()
    }
}
