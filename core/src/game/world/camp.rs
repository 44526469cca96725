//! The camp: the gallery's reward, the vote on the next, and the shop.

use strum::IntoEnumIterator;

use super::World;
use super::state::RelicPool;
use crate::game::{CampState, Fitting, GalleryReward, GameEventKind, Purchase, SeatId};

const REWARD_ORE: u32 = 90;
const REWARD_VIGOUR: u16 = 30;
const STOCK: usize = 3;

impl World {
    pub(super) fn open_camp(&mut self, ore: u32) {
        self.offer_relics(RelicPool::Plain);
        self.pay_reward(self.view.mine.gallery.reward);
        self.add_to_purse(ore);
        self.set_out_choices();
    }

    pub(super) fn set_out_choices(&mut self) {
        let (galleries, stock) = (self.next_galleries(), self.unfitted(STOCK));
        self.view.mine.camp = Some(CampState { galleries, votes: Vec::new(), stock });
    }

    fn add_to_purse(&mut self, ore: u32) {
        self.view.mine.purse = self.view.mine.purse.saturating_add(ore);
    }

    /// Some of the fittings that the cart lacks.
    fn unfitted(&self, count: usize) -> Vec<Fitting> {
        let is_fitted = |fitting: &Fitting| self.view.mine.fittings.contains(fitting);
        let (mut left, mut rng) =
            (Fitting::iter().filter(|fitting| !is_fitted(fitting)).collect(), self.gallery_rng("stock"));
        std::iter::from_fn(|| rng.draw(&mut left)).take(count).collect()
    }

    pub(super) fn pay_reward(&mut self, reward: GalleryReward) {
        match reward {
            GalleryReward::Relic => self.offer_relics(RelicPool::Plain),
            GalleryReward::Ore => self.add_to_purse(REWARD_ORE),
            GalleryReward::Fitting => {
                for fitting in self.unfitted(1) {
                    self.view.mine.fittings.push(fitting);
                    self.emit(GameEventKind::Fitted { fitting });
                }
            }
            GalleryReward::Vigour => {
                for hero in &mut self.view.heroes {
                    hero.build.vigour = hero.build.vigour.saturating_add(REWARD_VIGOUR);
                    hero.recompute_stats();
                    hero.heal(if hero.health > 0 { REWARD_VIGOUR } else { 0 });
                }
            }
        }
    }

    pub(super) fn vote_for_gallery(&mut self, seat: SeatId, choice: u8) {
        let camp = self.view.mine.camp.as_mut();
        if let Some(camp) = camp.filter(|camp| usize::from(choice) < camp.galleries.len()) {
            camp.votes.retain(|&(voter, _)| voter != seat);
            camp.votes.push((seat, choice));
        }
    }

    /// Does nothing unless [`View::can_buy`](crate::game::View::can_buy).
    pub(super) fn buy(&mut self, hero_index: usize, purchase: Purchase) {
        if !self.view.can_buy(&self.view.heroes[hero_index], purchase) {
            return;
        }
        let mine = &mut self.view.mine;
        mine.purse -= purchase.price();
        match purchase {
            Purchase::Fitting(fitting) => {
                mine.fittings.push(fitting);
                mine.camp.iter_mut().for_each(|camp| camp.stock.retain(|&stocked| stocked != fitting));
                self.emit_about(hero_index, GameEventKind::Fitted { fitting }, None);
            }
            Purchase::Repair => self.mend_segment(hero_index),
            Purchase::Reroll => self.draw_offer(hero_index),
        }
    }
}
