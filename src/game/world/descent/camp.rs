//! A Descent's camp: the gallery's reward, the vote on the next, and the shop.

use super::super::World;
use super::super::state::RelicPool;
use crate::game::{CampState, Fitting, GalleryReward, GameEventKind, Purchase, SeatId};

const REWARD_ORE: u32 = 90;
const REWARD_VIGOUR: u16 = 30;
const STOCK: usize = 3;

impl World {
    pub(in super::super) fn open_camp(&mut self, ore: u32) {
        let Some(reward) = self.view.mine().map(|mine| mine.gallery.reward) else { return };
        self.offer_relics(RelicPool::Plain);
        self.pay_reward(reward);
        let camp = CampState { galleries: self.next_galleries(), votes: Vec::new(), stock: self.unfitted(STOCK) };
        if let Some(mine) = self.mine_mut() {
            (mine.purse, mine.camp) = (mine.purse.saturating_add(ore), Some(camp));
        }
    }

    /// Some of the fittings that the cart lacks.
    fn unfitted(&self, count: usize) -> Vec<Fitting> {
        let is_fitted = |fitting: &Fitting| self.view.mine().is_some_and(|mine| mine.fittings.contains(fitting));
        let (mut left, mut rng) =
            (Fitting::all().filter(|fitting| !is_fitted(fitting)).collect(), self.gallery_rng("stock"));
        std::iter::from_fn(|| rng.draw(&mut left)).take(count).collect()
    }

    pub(super) fn pay_reward(&mut self, reward: GalleryReward) {
        match reward {
            GalleryReward::Relic => self.offer_relics(RelicPool::Plain),
            GalleryReward::Ore => {
                self.mine_mut().into_iter().for_each(|mine| mine.purse = mine.purse.saturating_add(REWARD_ORE))
            }
            GalleryReward::Fitting => {
                for fitting in self.unfitted(1) {
                    self.mine_mut().into_iter().for_each(|mine| mine.fittings.push(fitting));
                    self.emit(GameEventKind::Fitted { fitting });
                }
            }
            GalleryReward::Vigour => {
                self.descent.vigour = self.descent.vigour.saturating_add(REWARD_VIGOUR);
                for hero in &mut self.view.heroes {
                    hero.build.vigour = self.descent.vigour;
                    hero.recompute_stats();
                    hero.heal(if hero.health > 0 { REWARD_VIGOUR } else { 0 });
                }
            }
        }
    }

    pub(in super::super) fn vote_for_gallery(&mut self, seat: SeatId, choice: u8) {
        let camp = self.mine_mut().and_then(|mine| mine.camp.as_mut());
        if let Some(camp) = camp.filter(|camp| usize::from(choice) < camp.galleries.len()) {
            camp.votes.retain(|&(voter, _)| voter != seat);
            camp.votes.push((seat, choice));
        }
    }

    /// Does nothing unless [`View::can_buy`](crate::game::View::can_buy).
    pub(in super::super) fn buy(&mut self, hero_index: usize, purchase: Purchase) {
        if !self.view.can_buy(&self.view.heroes[hero_index], purchase) {
            return;
        }
        let Some(mine) = self.mine_mut() else { return };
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
