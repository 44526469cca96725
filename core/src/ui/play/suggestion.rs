//! What the interact key does now. It stands in for the keys of the fire, the bandage and the pick when one of those
//! is what matters, so that a newcomer need not learn them.

use crate::client::SeatView;
use crate::game::{Hero, Interaction, Item, Lesson, Objective, Throttle, View, is_borer_charging, throttle_prompt};
use crate::ui::input::KeyAction;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Suggestion {
    Interact(Interaction),
    SetThrottle(Throttle),
    UseItem(u8, Item),
    PickRelic,
}

impl Suggestion {
    /// The most pressing thing that the player can do where they stand.
    pub fn of(seated: &SeatView, is_picking: bool) -> Option<Self> {
        let view = &seated.scene.view;
        let (hero, offered) = (view.hero(seated.seat)?, seated.interaction());
        let item = |wanted| {
            let (slot, _) = (0..).zip(hero.items).find(|&(_, item)| item == Some(wanted) && hero.can_act())?;
            Some(Self::UseItem(slot, wanted))
        };
        let is_learning = |lesson| view.progress.objective == Objective::Learn { lesson };
        let throttle = urgent_throttle(view).or(is_learning(Lesson::Throttle).then_some(Throttle::Stoked));
        let has_pick = |hero: &Hero| hero.build.offer.is_some() && !is_picking;
        // A fork comes unasked, and must not take the key from under a finger that is going for the pick.
        let can_wait = |doing| doing == Interaction::Repair || doing == Interaction::SwitchTrack && has_pick(hero);
        (offered.filter(|&doing| !can_wait(doing)).map(Self::Interact))
            .or_else(|| throttle.filter(|_| seated.can_throttle()).map(Self::SetThrottle))
            .or_else(|| item(Item::Bandage).filter(|_| hero.is_low_on_health()))
            .or_else(|| item(Item::Tonic).filter(|_| is_learning(Lesson::Item)))
            .or_else(|| {
                offered.filter(|&doing| doing == Interaction::Repair && is_repair_due(view)).map(Self::Interact)
            })
            .or_else(|| has_pick(hero).then_some(Self::PickRelic))
    }

    /// The interact key opens a pick unless it has something else to do.
    pub fn key_for_pick(seated: &SeatView) -> KeyAction {
        if Self::of(seated, false) == Some(Self::PickRelic) { KeyAction::Interact } else { KeyAction::Pick }
    }
}

/// The setting that a boss or the lack of coal calls for. Coal to spare can wait.
pub fn urgent_throttle(view: &View) -> Option<Throttle> {
    throttle_prompt(view).filter(|&throttle| throttle != Throttle::Stoked || is_borer_charging(view))
}

/// Light damage can be repaired too, but gets no prompt, since a repair uses coal.
fn is_repair_due(view: &View) -> bool {
    match view.progress.objective {
        Objective::Learn { lesson } => lesson == Lesson::Repair,
        Objective::FetchCoal | Objective::ClearRail => false,
        _ => view.cart.damage() >= view.cart.segment_health / 3,
    }
}
