//! What can be chosen at a Descent's camp, and where the cursor goes.

use crate::client::{Intent, SeatView};
use crate::game::{Action, Dir, Purchase};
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

impl CampChoice {
    /// From the top of the screen to the bottom.
    pub fn all(seated: &SeatView) -> Vec<Self> {
        let view = &seated.scene.view;
        let has_offer = view.hero(seated.seat).is_some_and(|hero| hero.build.offer.is_some());
        let mut choices: Vec<Self> = (0..3).filter(|_| has_offer).map(Self::Relic).collect();
        if let Some(camp) = view.mine().and_then(|mine| mine.camp.as_ref()) {
            choices.extend((0..=u8::MAX).take(camp.galleries.len()).map(Self::Gallery));
            choices.extend(camp.stock.iter().map(|&fitting| Self::Buy(Purchase::Fitting(fitting))));
            choices.extend((view.cart.segments < 3).then_some(Self::Buy(Purchase::Repair)));
            choices.extend(has_offer.then_some(Self::Buy(Purchase::Reroll)));
        }
        choices.push(Self::Ready);
        choices
    }
}

/// Holds the choice and not its place, so a teammate's purchase never moves the cursor to another thing for sale.
#[derive(Clone, Copy, Debug, Default)]
pub struct CampCursor(Option<CampChoice>);

impl CampCursor {
    /// Until it is moved, the cursor is on the first thing left to decide. That is never a purchase, so pressing
    /// Enter again and again spends none of the crew's ore.
    pub fn choice(self, seated: &SeatView) -> CampChoice {
        let choices = CampChoice::all(seated);
        let camp = seated.scene.view.mine().and_then(|mine| mine.camp.as_ref());
        let has_voted = camp.is_some_and(|camp| camp.votes.iter().any(|&(voter, _)| voter == seated.seat));
        let wanted = [self.0, Some(CampChoice::Relic(0)), (!has_voted).then_some(CampChoice::Gallery(0))];
        wanted.into_iter().flatten().find(|choice| choices.contains(choice)).unwrap_or(CampChoice::Ready)
    }

    pub fn step(&mut self, dir: Dir, seated: &SeatView) {
        self.0 = Some(cycled(CampChoice::all(seated), self.choice(seated), dir));
    }

    /// What taking `choice` asks of the host, or why it cannot be taken.
    pub fn take(&mut self, choice: CampChoice, seated: &SeatView) -> Result<Intent, String> {
        let scene = &seated.scene;
        let purse = scene.view.mine().map_or(0, |mine| mine.purse);
        let (intent, next) = match choice {
            CampChoice::Relic(place) => (Intent::Act(Action::PickRelic(place)), None),
            // The cursor moves on at once: while the vote is on its way, another Enter would replace it.
            CampChoice::Gallery(place) => (Intent::Act(Action::VoteGallery(place)), Some(CampChoice::Ready)),
            CampChoice::Buy(purchase) if purchase.price() > purse => {
                return Err(format!("That costs {} ore, and the crew has {purse}.", purchase.price()));
            }
            CampChoice::Buy(Purchase::Reroll) => (Intent::Act(Action::Buy(Purchase::Reroll)), None),
            CampChoice::Buy(purchase) => (Intent::Act(Action::Buy(purchase)), Some(choice)),
            CampChoice::Ready => {
                let is_ready = scene.roster.member(seated.seat).is_some_and(|member| member.ready);
                (Intent::Ask(PlayerRequest::Ready(!is_ready)), Some(choice))
            }
        };
        self.0 = next;
        Ok(intent)
    }
}
