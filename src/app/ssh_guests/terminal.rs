//! A guest's terminal, over a connection that may be slow or silent.

use std::collections::VecDeque;
use std::time::Duration;

use bytes::Bytes;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use tokio::sync::watch;

use crate::app::platform::Clock;
use crate::app::terminal::RemoteScreen;
use crate::net::ssh::{SshChannel, SshEvent, SshLogin, SshWindowSize};
use crate::protocol::{IDLE_TIMEOUT, Moment, Rate, RateLimiter, TICK};
use crate::ssh_guest::{SshFarewell, SshLinkMonitor, SshServiceEnd, SshWayBack};
use crate::ui::{InputDecoder, InputEvent, Settings, TerminalKind, Theme};

/// Half a tick, so that each view is drawn as it comes and a key need not wait for the next.
const FRAME_GAP: Duration = TICK.checked_div(2).unwrap();
/// It is the host that pays for each cell, so a larger window is not filled.
const MAX_AREA: Rect = Rect::new(0, 0, 320, 100);
const STRANGER_AREA: Rect = Rect::new(0, 0, 120, 40);
const STRANGER_FRAME_GAP: Duration = Duration::from_millis(100);
/// After a frame that took long to draw, the next waits this many times as long. Guests share their threads.
const REST_PER_DRAW: u32 = 4;
/// Far more than hands and a mouse make. The rest is dropped.
const INPUT_RATE: Rate = Rate { burst: 2_000, one_every: Duration::from_millis(2) };
/// SSH does not pass `COLORTERM` on unless told to, and these names do not say that they have many colours.
const COLOURFUL_TERMINALS: [&str; 5] = ["alacritty", "foot", "wezterm", "xterm-ghostty", "xterm-kitty"];

/// The terminal that a guest says they have.
pub(super) struct SshTerminalSpec {
    kind: TerminalKind,
    theme: Theme,
    settings: Settings,
    size: SshWindowSize,
}

impl SshTerminalSpec {
    pub fn of(login: &SshLogin) -> Result<Self, SshFarewell> {
        let Some(size) = login.size else {
            return Err(SshFarewell::bad_usage("Emberline needs a terminal. Run ssh in one, and add -t."));
        };
        let variable = |name: &str| match login.variables.get(name).map(|value| value.trim()) {
            Some("") if name == "TERM" => Some("vt100".to_owned()),
            Some(term) if name == "TERM" && COLOURFUL_TERMINALS.contains(&term) => Some("xterm-256color".to_owned()),
            value => value.map(str::to_owned),
        };
        match TerminalKind::from_variables(variable) {
            TerminalKind::Dumb => Err(SshFarewell::bad_usage(
                "TERM says that your terminal cannot move its cursor. If it can, put TERM=xterm-256color before ssh.",
            )),
            kind => {
                let is_off = |value: String| value.eq_ignore_ascii_case("off");
                let settings =
                    Settings { bell: !variable("EMBERLINE_BELL").is_some_and(is_off), ..Settings::default() };
                Ok(Self { kind, theme: Theme::choose(&settings, variable), settings, size })
            }
        }
    }
}

pub(super) struct SshTerminal {
    pub theme: Theme,
    pub settings: Settings,
    channel: SshChannel,
    stop: watch::Receiver<SshServiceEnd>,
    clock: Clock,
    monitor: SshLinkMonitor,
    screen: RemoteScreen,
    /// The rest of a frame that the connection had no room for.
    unsent: Bytes,
    next_frame: Moment,
    decoder: InputDecoder,
    last_input: Moment,
    events: VecDeque<InputEvent>,
    input_limit: RateLimiter,
}

/// Why a terminal can no longer be used.
pub(super) enum SshInterruption {
    ConnectionLost,
    HostStopped(SshServiceEnd),
}

impl SshInterruption {
    pub fn farewell(self, way_back: &SshWayBack) -> SshFarewell {
        match self {
            Self::ConnectionLost => SshFarewell::connection_lost(),
            Self::HostStopped(end) => SshFarewell::host_stopped(end, way_back),
        }
    }
}

impl SshTerminal {
    pub fn new(spec: SshTerminalSpec, channel: SshChannel, stop: watch::Receiver<SshServiceEnd>) -> Self {
        let (SshTerminalSpec { kind, theme, settings, size }, clock) = (spec, Clock::start());
        let (monitor, screen) = (SshLinkMonitor::new(clock.now()), RemoteScreen::new(kind, size.columns, size.rows));
        let (unsent, next_frame, decoder, last_input, events, input_limit) = Default::default();
        Self {
            theme,
            settings,
            channel,
            stop,
            clock,
            monitor,
            screen,
            unsent,
            next_frame,
            decoder,
            last_input,
            events,
            input_limit,
        }
    }

    pub fn is_in_touch(&self) -> bool {
        self.monitor.is_in_touch()
    }

    /// How long until it takes a frame. `None` while it has yet to catch up with the last ones.
    pub fn ready_in(&self) -> Option<Duration> {
        let now = self.clock.now();
        (self.unsent.is_empty() && self.monitor.has_room_for_frame(now)).then(|| self.next_frame.since(now))
    }

    pub fn ring_bell(&mut self) {
        self.screen.ring_bell();
    }

    /// Call it only when `ready_in` is zero.
    pub fn draw(&mut self, mouse: bool, render: impl FnOnce(&mut Buffer)) {
        self.draw_within(MAX_AREA, FRAME_GAP, mouse, render);
    }

    /// The same, for someone who has no seat, and so may cost the guests' threads little.
    pub fn draw_for_stranger(&mut self, render: impl FnOnce(&mut Buffer)) {
        self.draw_within(STRANGER_AREA, STRANGER_FRAME_GAP, false, render);
    }

    fn draw_within(&mut self, most: Rect, gap: Duration, mouse: bool, render: impl FnOnce(&mut Buffer)) {
        let began = self.clock.now();
        self.unsent = self.screen.draw(most, mouse, render).into();
        self.next_frame = began + gap.max(self.clock.now().since(began) * REST_PER_DRAW);
        self.send();
    }

    fn send(&mut self) {
        let now = self.clock.now();
        while !self.unsent.is_empty() && self.monitor.has_room_for_chunk() {
            let chunk = self.unsent.split_to(self.unsent.len().min(SshLinkMonitor::CHUNK_BYTES));
            self.monitor.pinged(chunk.len(), now);
            self.channel.send(chunk);
            self.channel.ping();
        }
        if self.monitor.ping_at().is_some_and(|due| due <= now) {
            self.monitor.pinged(0, now);
            self.channel.ping();
        }
    }

    /// Waits for input, or with `None` for anything else that may change `ready_in` or `is_in_touch`. Cancel-safe.
    pub async fn next(&mut self) -> Result<Option<InputEvent>, SshInterruption> {
        if self.events.is_empty() {
            self.receive().await?;
        }
        let event = self.events.pop_front();
        if event == Some(InputEvent::HasTrueColour) {
            self.theme = self.theme.with_true_colour(&self.settings);
        }
        Ok(event)
    }

    async fn receive(&mut self) -> Result<(), SshInterruption> {
        let sequence_ends = self.decoder.timeout().map(|wait| self.last_input + wait);
        let gives_up = self.monitor.heard() + IDLE_TIMEOUT;
        let wake = [self.monitor.wake_at(), sequence_ends].into_iter().flatten().fold(gives_up, Moment::min);
        let event = tokio::select! {
            biased;
            _ = self.stop.changed() => return Err(SshInterruption::HostStopped(*self.stop.borrow())),
            event = self.channel.next() => Some(event.ok_or(SshInterruption::ConnectionLost)?),
            () = self.clock.until(Some(wake)) => None,
        };
        let now = self.clock.now();
        self.monitor.advance(now);
        match event {
            _ if now >= gives_up => return Err(SshInterruption::ConnectionLost),
            Some(SshEvent::Pong) => self.monitor.answered(now),
            Some(SshEvent::Resized(SshWindowSize { columns, rows })) => {
                self.screen.resize(columns, rows);
                self.events.push_back(InputEvent::Redraw);
            }
            Some(SshEvent::Input(bytes)) => {
                let events = self.decoder.handle_bytes(&bytes);
                self.last_input = now;
                self.accept(events, now);
            }
            None if sequence_ends.is_some_and(|due| due <= now) => {
                let event = self.decoder.handle_silence();
                self.accept(event, now);
            }
            None => {}
        }
        self.send();
        Ok(())
    }

    /// What was typed at a frozen screen is dropped, with any sequence that it left unfinished.
    fn accept(&mut self, events: impl IntoIterator<Item = InputEvent>, now: Moment) {
        if self.is_in_touch() {
            self.events.extend(events.into_iter().take_while(|_| self.input_limit.allows(INPUT_RATE, now)));
        } else {
            self.decoder.handle_silence();
        }
    }

    /// Puts the terminal back as it was, and ends the connection.
    pub async fn close(mut self, SshFarewell { status, text }: SshFarewell) {
        let last_words = format!("{text}\n").replace('\n', "\r\n");
        self.channel.send([&self.unsent[..], &self.screen.release(), last_words.as_bytes()].concat().into());
        self.channel.exit(status).await;
    }
}
