//! A player's running client, with its screen and the bot that may play it.

use std::collections::BTreeMap;
use std::time::Duration;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use super::tickets::SimDestination;
use crate::client::{BotPlayer, Client, ClientOutput, ClientReport, Intent, LinkState, Outage, SeatView};
use crate::game::{Control, GameTime, Phase, Pos, walk};
use crate::playtest::scenario::{LinkWord, PlayStyle};
use crate::protocol::{CommandSeq, Fingerprint, HaltReason, MachineAddress, Moment, PlayerRequest, Tick, ToHost};
use crate::ui::{PlayScreen, PlayerRole, Settings, Theme};

/// Every screen must be whole at this size.
const SCREEN: Rect = Rect::new(0, 0, 80, 24);
/// How often an idle player asks again to be counted as ready.
const IDLE_ASKS_EVERY_TICKS: u32 = 10;

#[derive(Clone, Copy, Default)]
pub struct SimClientCounts {
    /// By QUIC.
    pub dials: u64,
    pub tcp_dials: u64,
    pub welcomes: u64,
    pub recaps: u64,
    pub moves: u64,
    pub replay_frames: u64,
    /// Requests for a replay that were answered to the end.
    pub replays: u64,
    pub steps: u64,
    pub corrections: u64,
}

pub struct SimClientProcess {
    pub client: Client,
    pub screen: PlayScreen,
    bot: BotPlayer,
    /// Each process has a clock of its own, which starts at zero.
    pub born: Duration,
    pub wake_at: Option<Duration>,
    /// When the world's clock last went on, on its screen.
    pub world_moved: Option<Duration>,
    pub(super) destination: SimDestination,
    /// Where searches of the local network have found keys.
    pub(super) found: BTreeMap<Fingerprint, MachineAddress>,
    world_clock: Option<GameTime>,
    /// Reports for the player's program. None are kept until it first asks.
    tapped: Option<Vec<ClientReport>>,
    pub(super) was_welcomed: bool,
    pub(super) has_handed_over: bool,
    pub(super) last_link: LinkWord,
    predicted: Option<Pos>,
    last_step: CommandSeq,
}

impl SimClientProcess {
    pub fn new(
        client: Client,
        destination: SimDestination,
        role: PlayerRole,
        watched_in: Option<Theme>,
        now: Duration,
    ) -> Self {
        let screen = PlayScreen::new(Settings::default(), watched_in.unwrap_or_default(), role);
        Self {
            client,
            screen,
            bot: BotPlayer::default(),
            born: now,
            wake_at: None,
            world_moved: None,
            destination,
            found: BTreeMap::new(),
            world_clock: None,
            tapped: None,
            was_welcomed: false,
            has_handed_over: false,
            last_link: LinkWord::Connecting,
            predicted: None,
            last_step: CommandSeq::default(),
        }
    }

    pub fn moment(&self, now: Duration) -> Moment {
        Moment(now - self.born)
    }

    pub(super) fn note_world_clock(&mut self, now: Duration) {
        let clock = self.client.state().seated.as_ref().map(|seated| seated.scene.view.progress.now);
        let before = std::mem::replace(&mut self.world_clock, clock);
        if before.zip(clock).is_some_and(|(before, clock)| clock.0.wrapping_sub(before.0) == 1) {
            self.world_moved = Some(now);
        }
    }

    pub fn tap(&mut self, report: &ClientReport) {
        self.tapped.iter_mut().for_each(|reports| reports.push(report.clone()));
    }

    pub fn take_tapped(&mut self) -> Vec<ClientReport> {
        self.tapped.replace(Vec::new()).unwrap_or_default()
    }

    pub fn outage(&self) -> Option<Outage> {
        match self.client.state().link {
            LinkState::Interrupted(outage) | LinkState::Reserved(outage) | LinkState::Overdue(outage) => Some(outage),
            _ => None,
        }
    }

    /// Tells one view from the next, even of the same tick.
    pub(super) fn held_view(&self) -> Option<(Tick, Moment)> {
        self.client.state().seated.as_ref().map(|seated| (seated.scene.tick, seated.sent))
    }

    pub fn draw(&mut self, buffer: &mut Buffer, area: Rect, now: Duration) {
        let moment = self.moment(now);
        self.screen.draw(buffer, area, self.client.state(), moment);
    }

    pub fn screen_text(&mut self, now: Duration) -> String {
        let mut buffer = Buffer::empty(SCREEN);
        self.draw(&mut buffer, SCREEN, now);
        let rows = buffer.content.chunks(SCREEN.width.into());
        let text = |cells: &[ratatui::buffer::Cell]| cells.iter().map(|cell| cell.symbol()).collect::<String>();
        rows.map(|cells| text(cells).trim_end().to_owned() + "\n").collect()
    }

    /// The character moved on its player's screen either by a step just taken, or by a correction.
    pub(super) fn count_movement(&mut self, outputs: &[ClientOutput], counts: &mut SimClientCounts) {
        let Some(SeatView { seat, scene, terrain, predicted, .. }) = &self.client.state().seated else { return };
        let is_driving = scene.view.hero(*seat).is_some_and(|hero| hero.control == Control::Player);
        let Some(before) = self.predicted.replace(*predicted).filter(|before| before != predicted && is_driving) else {
            return;
        };
        let newest_command = outputs.iter().rev().find_map(|output| match output {
            ClientOutput::Send(_, _, bytes) => match ToHost::decode(bytes) {
                Ok(ToHost::Input(input_packet)) => input_packet.commands.last().copied(),
                _ => None,
            },
            _ => None,
        });
        let step =
            newest_command.filter(|command| std::mem::replace(&mut self.last_step, command.number) < command.number);
        let step = step.and_then(|command| command.input.step);
        counts.steps += u64::from(step.is_some());
        counts.corrections += u64::from(step.is_none_or(|dir| walk(terrain, &scene.view, before, dir) != *predicted));
    }

    pub fn play(&mut self, style: PlayStyle) -> Vec<Intent> {
        let Some(seated @ SeatView { seat, scene, .. }) = &self.client.state().seated else { return Vec::new() };
        match style {
            PlayStyle::Bot => self.bot.play(seated),
            PlayStyle::Idle if scene.tick.0.is_multiple_of(IDLE_ASKS_EVERY_TICKS) => {
                let is_awaited = matches!(scene.view.progress.phase, Phase::Lobby | Phase::Camp)
                    || scene.roster.halt == Some(HaltReason::Gathering)
                    || scene.roster.member(*seat).is_some_and(|me| me.briefing.is_some());
                let is_unready = is_awaited && scene.roster.member(*seat).is_some_and(|me| !me.ready);
                is_unready.then_some(Intent::Ask(PlayerRequest::Ready(true))).into_iter().collect()
            }
            PlayStyle::Idle | PlayStyle::Scripted => Vec::new(),
        }
    }
}
