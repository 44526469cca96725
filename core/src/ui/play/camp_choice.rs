//! What can be chosen at camp, and where the cursor goes.

use crate::client::{Intent, SeatView};
use crate::game::{Action, CampState, Dir, Purchase};
use crate::protocol::PlayerRequest;
use crate::ui::input::cycled;

/// One line of the camp's list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CampChoice {
    Relic(u8),
    Gallery(u8),
    Buy(Purchase),
    Ready,
}

/// The camp's lines and its cursor. Neither moves when something is bought or voted for.
#[derive(Debug, Default)]
pub struct CampList {
    /// All that has been on sale at this camp. What is sold keeps its line.
    goods: Vec<Purchase>,
    /// The map that this camp follows, since an outage can reach from one camp to the next.
    map: u8,
    cursor: Option<CampChoice>,
}

fn camp(seated: &SeatView) -> Option<&CampState> {
    seated.scene.view.mine.camp.as_ref()
}

fn has_offer(seated: &SeatView) -> bool {
    seated.scene.view.hero(seated.seat).is_some_and(|hero| hero.build.offer.is_some())
}

/// What this player could buy now, given the ore.
pub fn on_sale(seated: &SeatView) -> Vec<Purchase> {
    let Some(camp) = camp(seated) else { return Vec::new() };
    let fittings = camp.stock.iter().map(|&fitting| Purchase::Fitting(fitting));
    let repair = (seated.scene.view.cart.segments < 3).then_some(Purchase::Repair);
    fittings.chain(repair).chain(has_offer(seated).then_some(Purchase::Reroll)).collect()
}

/// The place of the gallery that this player has voted for.
pub fn own_vote(seated: &SeatView) -> Option<u8> {
    camp(seated)?.votes.iter().find(|&&(voter, _)| voter == seated.seat).map(|&(_, place)| place)
}

impl CampList {
    pub fn note_goods(&mut self, seated: &SeatView) {
        let map = seated.scene.view.progress.map;
        if map != self.map {
            *self = Self { map, ..Self::default() };
        }
        for purchase in on_sale(seated) {
            if !self.goods.contains(&purchase) {
                self.goods.push(purchase);
            }
        }
    }

    pub fn goods(&self) -> &[Purchase] {
        &self.goods
    }

    /// From the top of the screen to the bottom.
    pub fn choices(&self, seated: &SeatView) -> Vec<CampChoice> {
        let relics = (0..3).filter(|_| has_offer(seated)).map(CampChoice::Relic);
        let galleries = (0..=u8::MAX).take(camp(seated).map_or(0, |camp| camp.galleries.len()));
        let goods = self.goods.iter().map(|&purchase| CampChoice::Buy(purchase));
        relics.chain(galleries.map(CampChoice::Gallery)).chain(goods).chain([CampChoice::Ready]).collect()
    }

    /// Until it is moved, the cursor is on the first thing left to decide. That is never a purchase, so pressing
    /// Enter again and again spends none of the crew's ore.
    pub fn cursor(&self, seated: &SeatView) -> CampChoice {
        let choices = self.choices(seated);
        let wanted =
            [self.cursor, Some(CampChoice::Relic(0)), Some(CampChoice::Gallery(own_vote(seated).unwrap_or(0)))];
        wanted.into_iter().flatten().find(|choice| choices.contains(choice)).unwrap_or(CampChoice::Ready)
    }

    pub fn step(&mut self, dir: Dir, seated: &SeatView) {
        self.cursor = Some(cycled(self.choices(seated), self.cursor(seated), dir));
    }

    /// What Enter asks of the host, or why it cannot be done. On a vote already cast, it skips the shop.
    pub fn take(&mut self, seated: &SeatView) -> Result<Option<Intent>, String> {
        let scene = &seated.scene;
        let purse = scene.view.mine.purse;
        Ok(Some(match self.cursor(seated) {
            CampChoice::Relic(place) => Intent::Act(Action::PickRelic(place)),
            CampChoice::Gallery(place) if own_vote(seated) == Some(place) => {
                self.cursor = Some(CampChoice::Ready);
                return Ok(None);
            }
            CampChoice::Gallery(place) => Intent::Act(Action::VoteGallery(place)),
            CampChoice::Buy(purchase) if !on_sale(seated).contains(&purchase) => return Ok(None),
            CampChoice::Buy(purchase) if purchase.price() > purse => {
                return Err(format!("That costs {} ore, and the crew has {purse}.", purchase.price()));
            }
            CampChoice::Buy(purchase) => Intent::Act(Action::Buy(purchase)),
            CampChoice::Ready => {
                let is_ready = scene.roster.member(seated.seat).is_some_and(|member| member.ready);
                Intent::Ask(PlayerRequest::Ready(!is_ready))
            }
        }))
    }
}
