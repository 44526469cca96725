//! Why an order can do nothing, as far as the latest view shows.
//!
//! An order that asks for what already holds, such as `stop` while standing, has no obstacle.

use crate::client::{ClientState, Intent, LinkState, MoveMode, SeatView};
use crate::game::{
    Action, Hero, Interaction, Item, MineState, Phase, Purchase, REACH, TICKS_PER_SECOND, View, interaction, route_step,
};
use crate::protocol::{HaltReason, OwnHostOrder, PlayerRequest, Presence, RunSetting, Scene, VoteTopic};

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum OrderObstacle {
    #[error("the link is down, so the order was dropped")]
    Offline,
    #[error("{0}")]
    NoEffect(&'static str),
}

pub const NO_SEAT: &str = "a watcher has no seat";

type Hindrance = Result<(), &'static str>;

fn require(holds: bool, otherwise: &'static str) -> Hindrance {
    if holds { Ok(()) } else { Err(otherwise) }
}

pub fn obstacle(intent: &Intent, state: &ClientState) -> Option<OrderObstacle> {
    let is_live = state.link == LinkState::Live;
    let hindrance = match (intent, state.seated.as_ref().filter(|_| is_live)) {
        (Intent::RetryNow, _) => require(!is_live, "the link is live"),
        (Intent::WatchNext(_), _) => require(state.watch.is_some(), "only a watcher follows other players"),
        (Intent::StepAway | Intent::Leave, _) => Ok(()),
        _ if state.watch.is_some() => Err(NO_SEAT),
        (Intent::OwnHost(order), _) => own_host(order, state),
        (Intent::FetchReplay | Intent::Mute(..) | Intent::Steer(MoveMode::Still), _) => Ok(()),
        (_, None) => return Some(OrderObstacle::Offline),
        (&Intent::Steer(MoveMode::WalkTo(goal)), Some(seated @ SeatView { scene, terrain, predicted, .. })) => {
            let has_way = || goal == *predicted || route_step(terrain, &scene.view, *predicted, goal).is_some();
            standing(seated).and_then(|_| require(has_way(), "no way leads to that tile"))
        }
        (Intent::Steer(_) | Intent::Step(_), Some(seated)) => standing(seated).map(drop),
        (&Intent::Act(action), Some(seated)) => act(action, seated),
        (Intent::Ask(request), Some(seated)) => ask(request, seated),
    };
    hindrance.err().map(OrderObstacle::NoEffect)
}

/// What the order `interact` would do, from where the player's steps so far lead.
pub fn offered_interaction(SeatView { seat, scene, predicted, .. }: &SeatView) -> Option<Interaction> {
    let mut view = scene.view.clone();
    view.heroes.iter_mut().filter(|hero| hero.seat == *seat).for_each(|hero| hero.pos = *predicted);
    interaction(&view, *seat)
}

fn own_host(order: &OwnHostOrder, state: &ClientState) -> Hindrance {
    match order {
        OwnHostOrder::CarryOn => require(
            state.may_carry_on(),
            "carrying on needs a copy of the run and 10 s without its host, or a host that is cut off",
        ),
        OwnHostOrder::HandOver => require(state.heir().is_some(), "only a host with a successor can hand the run over"),
        OwnHostOrder::Rejoin | OwnHostOrder::Stay => {
            require(state.rival().is_some(), "no other copy of the run has been found")
        }
    }
}

fn hero(seated: &SeatView) -> Result<&Hero, &'static str> {
    seated.scene.view.hero(seated.seat).ok_or("your hero has not entered the run")
}

fn under_way(seated: &SeatView) -> Result<&Hero, &'static str> {
    require(seated.scene.view.progress.phase.is_under_way(), "this order is for hauling and the extraction")?;
    hero(seated)
}

fn standing(seated: &SeatView) -> Result<&Hero, &'static str> {
    under_way(seated).and_then(|me| require(me.can_act(), "your hero is not standing").map(|()| me))
}

fn act(action: Action, seated: &SeatView) -> Hindrance {
    let Scene { view, roster, links, .. } = &seated.scene;
    require(roster.halt.is_none(), "the world is halted")?;
    // The host plays the order a round trip and a tick after it made this view, and the view may be a tick old.
    let round_trip = links.seats.iter().find(|link| link.seat == seated.seat).map_or(0, |link| link.round_trip.0);
    let played_by = view.progress.now + round_trip.saturating_mul(TICKS_PER_SECOND).div_ceil(1_000) + 2;
    match action {
        Action::Interact => require(offered_interaction(seated).is_some(), "there is nothing here to interact with"),
        Action::Ability(slot) | Action::AimAbility(slot, _) => {
            let me = under_way(seated).ok().filter(|me| view.is_wisp(me)).map_or_else(|| standing(seated), Ok)?;
            require(me.ability_ready_at[slot.index()] <= played_by, "that ability is not ready")
        }
        Action::Dodge => require(standing(seated)?.build.dodge_ready_at <= played_by, "the dodge is not ready"),
        Action::UseItem(slot) => use_item(standing(seated)?, slot, seated),
        Action::NextTarget => standing(seated).and(require(!view.enemies.is_empty(), "no enemy is in view")),
        Action::Target(id) => {
            standing(seated).and(require(view.enemies.iter().any(|it| it.id == id), "no enemy in view has that id"))
        }
        Action::SetThrottle(_) => under_way(seated)
            .and(require(seated.can_throttle(), "the throttle is worked from within 4 tiles of the cart")),
        Action::PickRelic(_) => require(hero(seated)?.build.offer.is_some(), "no offer is waiting"),
        Action::VoteGallery(choice) => {
            let camp = view.mine.camp.as_ref().ok_or("this order is for a camp")?;
            require(usize::from(choice) < camp.galleries.len(), "this camp offers no gallery with that number")
        }
        Action::Buy(purchase) => buy(purchase, hero(seated)?, view),
    }
}

fn use_item(me: &Hero, slot: u8, SeatView { scene: Scene { view, .. }, predicted, .. }: &SeatView) -> Hindrance {
    match me.items.get(usize::from(slot)).copied().flatten().ok_or("that slot is empty")? {
        Item::Bandage => require(me.health < me.max_health, "your hero is unhurt"),
        Item::Firebomb => require(me.target.is_some(), "your hero has no target"),
        Item::Patch => require(
            view.cart.damage() > 0 && predicted.is_within(REACH + 1, view.cart.pos),
            "a patch is used beside a damaged cart",
        ),
        Item::Tonic => Ok(()),
    }
}

fn buy(purchase: Purchase, me: &Hero, view: &View) -> Hindrance {
    let MineState { purse, camp: Some(_), .. } = &view.mine else { return Err("this order is for a camp") };
    require(purchase.price() <= *purse, "the purse does not hold the price")?;
    require(
        view.can_buy(me, purchase),
        match purchase {
            Purchase::Fitting(_) => "this camp does not sell that fitting",
            Purchase::Repair => "no segment of the cart is broken",
            Purchase::Reroll => "no offer is waiting",
        },
    )
}

fn ask(request: &PlayerRequest, seated @ SeatView { seat, scene, .. }: &SeatView) -> Hindrance {
    let (phase, briefing) = (scene.view.progress.phase, scene.roster.member(*seat).and_then(|me| me.briefing.as_ref()));
    match request {
        PlayerRequest::Ready(_) => require(
            matches!(phase, Phase::Lobby | Phase::Camp)
                || briefing.is_some()
                || scene.roster.halt == Some(HaltReason::Gathering),
            "the crew is not waiting for anyone to get ready",
        ),
        PlayerRequest::Class(_) => require(
            phase == Phase::Lobby || briefing.is_some_and(|briefing| briefing.may_choose_class),
            "a class is chosen in the lobby",
        ),
        PlayerRequest::Weapon(weapon) => {
            let in_lobby = scene.view.hero(*seat).filter(|_| phase == Phase::Lobby).map(|hero| hero.class);
            let class = briefing.filter(|it| it.may_choose_class).map(|it| it.class).or(in_lobby);
            require(
                class.ok_or("a weapon is chosen in the lobby")? == weapon.row().class,
                "that weapon is another class's",
            )
        }
        &PlayerRequest::Set(setting) => {
            let lobby = scene.roster.lobby.as_ref().ok_or("settings change only in the lobby")?;
            require(lobby.chooser == Some(*seat), "only the lobby's chooser changes settings")?;
            require(lobby.is_open(setting.into()), "the host, or the daily mine, has fixed that setting")?;
            let is_full = lobby.settings.bots >= lobby.max_bots;
            require(!matches!(setting, RunSetting::Bots(count) if is_full && count > lobby.max_bots), "no seat is free")
        }
        &PlayerRequest::Vote { motion, yes } => vote(motion, yes, seated),
        PlayerRequest::Say(text) => require(!text.is_empty(), "the text is empty"),
        PlayerRequest::Call(_)
        | PlayerRequest::Ping(_)
        | PlayerRequest::Autopilot(_)
        | PlayerRequest::Pause(_)
        | PlayerRequest::Watchers(_) => Ok(()),
    }
}

fn vote(motion: VoteTopic, yes: bool, SeatView { seat: me, scene, .. }: &SeatView) -> Hindrance {
    let phase = scene.view.progress.phase;
    require(!matches!(phase, Phase::Ended(_)), "the run is over")?;
    require(motion.subject() != Some(*me), "nobody votes on their own seat")?;
    match (motion, motion.subject().and_then(|seat| scene.roster.member(seat)).map(|member| member.presence)) {
        (VoteTopic::GiveUp, _) => require(phase != Phase::Lobby, "the run has not begun")?,
        (VoteTopic::Pause, _) => {
            require(phase != Phase::Lobby, "the run has not begun")?;
            require(scene.roster.halt != Some(HaltReason::Gathering), "the run is paused already")?;
        }
        (_, None | Some(Presence::Bot | Presence::Vacant)) => return Err("no player holds that seat"),
        (VoteTopic::Kick { .. }, _) => {}
        (VoteTopic::Hold { .. }, Some(Presence::Away(away))) if away.deadline.is_none() => {
            return Err("that seat has no deadline");
        }
        (_, Some(Presence::Away(away))) if away.is_open_to_votes(scene.tick, scene.roster.halt) => {
            require(
                away.awaited || matches!(motion, VoteTopic::Hold { .. }),
                "the crew is not waiting for that player",
            )?;
        }
        _ => return Err("this vote is about a player whose countdown has run for 20 s"),
    }
    match scene.roster.votes.iter().find(|open| open.motion == motion) {
        Some(open) => require(!open.yes.contains(me) && !open.no.contains(me), "you have voted already"),
        None => require(yes, "no such vote is open"),
    }
}
