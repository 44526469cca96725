//! The game's bot in a client's seat, where its commands take a round trip to show.

use super::{Intent, MoveMode, SeatView};
use crate::game::{Bot, Input, Phase};
use crate::protocol::{HaltReason, PlayerRequest, TICK, Tick};

/// Beyond the round trip, how long an action gets to show before it is asked for again.
const SETTLES_IN_TICKS: u32 = 3;

#[derive(Default)]
pub struct BotPlayer {
    bot: Bot,
    last_asked: Option<Tick>,
}

impl BotPlayer {
    /// Call it for each new view.
    pub fn play(&mut self, SeatView { seat, scene, terrain, predicted, .. }: &SeatView) -> Vec<Intent> {
        let mut view = scene.view.clone();
        view.heroes.iter_mut().filter(|hero| hero.seat == *seat).for_each(|hero| hero.pos = *predicted);
        let is_briefed = scene.roster.member(*seat).is_some_and(|member| member.briefing.is_some());
        // The host would drop any action now, and the bot would ask for it again and again instead of getting ready.
        let is_held = is_briefed || scene.roster.halt == Some(HaltReason::Gathering);
        let input = if is_held { Input::default() } else { self.bot.decide(&view, terrain, *seat) };

        let is_awaited = is_held || matches!(view.progress.phase, Phase::Lobby | Phase::Camp);
        let is_unready = is_awaited && scene.roster.member(*seat).is_some_and(|member| !member.ready);
        let link = scene.links.seats.iter().find(|link| link.seat == *seat);
        let settling = TICK * SETTLES_IN_TICKS + link.map(|link| link.round_trip.duration()).unwrap_or_default();
        let may_ask = self.last_asked.is_none_or(|asked| !(asked..asked + settling).contains(&scene.tick));
        // The bot gets ready once it has no action left, so at camp it has first picked, voted and bought.
        let action = input.action.map(Intent::Act).or(is_unready.then_some(Intent::Ask(PlayerRequest::Ready(true))));
        let action = action.filter(|_| may_ask).inspect(|_| self.last_asked = Some(scene.tick));

        [input.step.map_or(Intent::Steer(MoveMode::Still), Intent::Step)].into_iter().chain(action).collect()
    }
}
