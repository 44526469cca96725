//! What a bot does about each order and each report, whichever driver carries them.

use super::line::ScriptLine;
use super::obstacle::unavailable;
use super::order::{OrderLine, ScriptOrder};
use super::view::view;
use crate::client::{BotPlayer, ClientReport, ClientState, Intent};
use crate::protocol::Moment;

#[derive(Default)]
pub struct ScriptSession {
    /// The game's own bot, while it plays for the script.
    player: Option<BotPlayer>,
    prints_frames: bool,
    waits_until: Option<Moment>,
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

    pub fn handle_order(&mut self, line: OrderLine, state: &ClientState, now: Moment) -> Option<ScriptEffect> {
        let error = |message| Some(ScriptEffect::Print(ScriptLine::Error { line: line.number, message }));
        let seated = state.seated.as_ref();
        match line.order {
            Err(message) => error(message),
            Ok(ScriptOrder::Intend(intent)) => match unavailable(&intent, state) {
                Some(why) => error(why.to_owned()),
                None => Some(ScriptEffect::Intend(intent)),
            },
            Ok(ScriptOrder::Play(on)) => {
                self.player = on.then(BotPlayer::default);
                None
            }
            Ok(ScriptOrder::Wait(span)) => {
                self.waits_until = Some(now + span);
                None
            }
            Ok(ScriptOrder::View) => Some(ScriptEffect::Print(ScriptLine::View(view(seated?)))),
            Ok(ScriptOrder::RecoveryCode) => {
                Some(ScriptEffect::Print(ScriptLine::RecoveryCode { code: seated?.recovery_code.clone() }))
            }
            Ok(ScriptOrder::Cut) => Some(ScriptEffect::Cut),
            Ok(ScriptOrder::Heal) => Some(ScriptEffect::Heal),
        }
    }
}
