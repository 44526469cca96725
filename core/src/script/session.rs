//! What a bot does about each order and each report, whichever driver carries them.

use super::line::{OrderErrorReason, ScriptLine};
use super::obstacle::{NO_SEAT, OrderObstacle, obstacle};
use super::order::{OrderLine, ScriptOrder};
use super::view::view;
use crate::client::{BotPlayer, ClientReport, ClientState, Intent, SeatView};
use crate::protocol::{Moment, RateLimiter, TALK_RATE};

#[derive(Default)]
pub struct ScriptSession {
    /// The game's own bot, while it plays for the script.
    player: Option<BotPlayer>,
    prints_frames: bool,
    waits_until: Option<Moment>,
    /// It counts as the client's own limit does.
    talk: RateLimiter,
}

/// What the driver must do for an order.
pub enum ScriptEffect {
    Print(ScriptLine),
    Intend(Intent),
    Cut,
    Heal,
}

impl ScriptSession {
    pub fn playing(self, on: bool) -> Self {
        Self { player: on.then(BotPlayer::default), ..self }
    }

    pub fn with_frames(self, prints_frames: bool) -> Self {
        Self { prints_frames, ..self }
    }

    /// Orders are left unread until the bot is first seated, and during a `wait`.
    pub fn takes_orders(&self, state: &ClientState) -> bool {
        self.waits_until.is_none() && (state.seated.is_some() || state.may_carry_on())
    }

    pub fn waits_until(&self) -> Option<Moment> {
        self.waits_until
    }

    /// The answer to a `wait` whose time has come.
    pub fn end_wait(&mut self, now: Moment) -> Option<ScriptLine> {
        self.waits_until.take_if(|due| *due <= now).map(|_| ScriptLine::Waited { clock_ms: now.0.as_millis() })
    }

    /// Call it for each new view.
    pub fn play(&mut self, state: &ClientState) -> Vec<Intent> {
        self.player.as_mut().zip(state.seated.as_ref()).map_or_else(Vec::new, |(player, seated)| player.play(seated))
    }

    pub fn line_for(&self, report: &ClientReport, state: &ClientState, now: Moment) -> Option<ScriptLine> {
        (self.prints_frames || !matches!(report, ClientReport::Frame(_))).then(|| ScriptLine::of(report, state, now))?
    }

    pub fn handle_order(&mut self, line: OrderLine, state: &ClientState, now: Moment) -> Vec<ScriptEffect> {
        let error = |reason, message| ScriptEffect::Print(ScriptLine::Error { line: line.number, reason, message });
        let hindered = |obstacle: OrderObstacle| {
            let is_offline = obstacle == OrderObstacle::Offline;
            error(if is_offline { OrderErrorReason::Offline } else { OrderErrorReason::NoEffect }, obstacle.to_string())
        };
        let answer = |answer: fn(&SeatView) -> ScriptLine| {
            state.seated.as_ref().map_or(hindered(OrderObstacle::Offline), |seated| ScriptEffect::Print(answer(seated)))
        };
        vec![match line.order {
            Err(message) => error(OrderErrorReason::Unreadable, message),
            Ok(ScriptOrder::Intend(intent)) => match (self.obstacle(&intent, state, now), &intent) {
                (None, _) => ScriptEffect::Intend(intent),
                (Some(obstacle), Intent::OwnHost(_)) => hindered(obstacle),
                // The view is a round trip old and knows nothing of the orders since, so the host has the last word.
                (Some(obstacle), _) => return vec![hindered(obstacle), ScriptEffect::Intend(intent)],
            },
            Ok(ScriptOrder::Play(on)) => {
                self.player = on.then(BotPlayer::default);
                return Vec::new();
            }
            Ok(ScriptOrder::Wait(span)) => {
                self.waits_until = Some(now + span);
                return Vec::new();
            }
            Ok(ScriptOrder::View) => answer(|seated| ScriptLine::View(view(seated))),
            Ok(ScriptOrder::RecoveryCode) if state.watch.is_some() => hindered(OrderObstacle::NoEffect(NO_SEAT)),
            Ok(ScriptOrder::RecoveryCode) => answer(|it| ScriptLine::RecoveryCode { code: it.recovery_code.clone() }),
            Ok(ScriptOrder::Cut) => ScriptEffect::Cut,
            Ok(ScriptOrder::Heal) => ScriptEffect::Heal,
        }]
    }

    fn obstacle(&mut self, intent: &Intent, state: &ClientState, now: Moment) -> Option<OrderObstacle> {
        let found = obstacle(intent, state);
        let is_talk = matches!(intent, Intent::Ask(request) if request.is_talk());
        let is_too_soon = is_talk && found != Some(OrderObstacle::Offline) && !self.talk.allows(TALK_RATE, now);
        found.or(is_too_soon.then_some(OrderObstacle::NoEffect("that was too many lines, calls and votes at once")))
    }
}
