//! A real host, a real client and its screen, joined by a perfect network on a virtual clock.

use crossterm::event::{Event, KeyCode};
use emberline::client::{self, Client, Intent, JoinOptions};
use emberline::game::{Bot, Difficulty, Map, Mode};
use emberline::host::{self, HashCost, Host, HostConfig, SaveOp, SeedChoice};
use emberline::protocol::{
    Fingerprint, HelloPurpose, LinkId, MachineAddress, Moment, Name, Peer, PlayerRequest, Secret, TICK, ToOwnHost,
};
use emberline::ui::{PlayScreen, PlayerRole, Settings, Theme};
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

pub struct Table {
    pub host: Host,
    pub client: Client,
    /// The client's latest.
    pub link: LinkId,
    /// How the host sees the client. Only a remote one can be a successor.
    pub peer: Peer,
    pub now: Moment,
    pub to_host: Vec<Vec<u8>>,
    pub to_client: Vec<Vec<u8>>,
    pub saves: Vec<SaveOp>,
    /// The host on the client's own machine, if the client is a successor.
    pub standby: Option<Host>,
    pub to_standby: Vec<ToOwnHost>,
    play: PlayScreen,
    bot: Bot,
}

impl Table {
    /// Nobody has dialled until the first `tick`, so a save can be restored first. With no maps, it plays a Descent.
    pub fn new(maps: Vec<Map>) -> Self {
        let (now, settings) = (Moment::default(), Settings::default());
        let theme = Theme::choose(&settings, |name| (name == "COLORTERM").then(|| "truecolor".to_owned()));
        Self {
            host: machine(1, config(maps)),
            client: Client::new(JoinOptions::named(Name::new("Ana")), Secret([3; 32]), now),
            link: LinkId(0),
            peer: Peer::Local,
            now,
            to_host: Vec::new(),
            to_client: Vec::new(),
            saves: Vec::new(),
            standby: None,
            to_standby: Vec::new(),
            play: PlayScreen::new(settings, theme, PlayerRole::Guest),
            bot: Bot::default(),
        }
    }

    pub fn tick(&mut self) {
        self.now = self.now + TICK;
        self.host.tick(self.now);
        self.standby.iter_mut().for_each(|standby| standby.tick(self.now));
        self.client.advance(self.now);
        self.deliver();
    }

    /// Puts a client with no seat in the player's place.
    pub fn visit(&mut self, purpose: HelloPurpose) {
        self.host.closed(self.link);
        let options = JoinOptions { purpose, ..JoinOptions::named(Name::new("Wes")) };
        self.client = Client::new(options, Secret([4; 32]), self.now);
        (0..3).for_each(|_| self.tick());
    }

    /// The client does what a bot would with its view.
    pub fn play(&mut self) {
        let Some(seated) = &self.client.state().seated else { return };
        let input = self.bot.decide(&seated.scene.view, &seated.terrain, seated.seat);
        let is_ready = seated.scene.roster.member(seated.seat).is_some_and(|member| member.ready);
        let ready = (!is_ready).then_some(Intent::Ask(PlayerRequest::Ready(true)));
        for intent in [input.step.map(Intent::Step), input.action.map(Intent::Act), ready].into_iter().flatten() {
            self.client.intend(intent, self.now);
        }
    }

    pub fn deliver(&mut self) {
        loop {
            let (from_client, from_host) = (self.client.outputs(), self.host.outputs());
            let from_standby = self.standby.as_mut().map(Host::outputs).unwrap_or_default();
            if from_client.is_empty() && from_host.is_empty() && from_standby.is_empty() {
                return;
            }
            from_standby.into_iter().for_each(|output| self.obey_standby(output));
            from_client.into_iter().for_each(|output| self.obey_client(output));
            from_host.into_iter().for_each(|output| self.obey_host(output));
        }
    }

    fn obey_client(&mut self, output: client::ClientOutput) {
        match output {
            client::ClientOutput::Dial(link, _) => {
                self.link = link;
                self.host.opened(link, self.peer, self.now);
                self.client.opened(link, self.now);
            }
            client::ClientOutput::Send(link, _, bytes) => {
                self.host.received(link, &bytes, self.now);
                self.to_host.push(bytes.into());
            }
            client::ClientOutput::Close(link) => self.host.closed(link),
            client::ClientOutput::ToOwnHost(message) => {
                if let Some(standby) = &mut self.standby {
                    standby.from_own_client(message.clone(), self.now);
                    self.to_standby.push(message);
                }
            }
            _ => {}
        }
    }

    fn obey_standby(&mut self, output: host::HostOutput) {
        let Some(standby) = &mut self.standby else { return };
        match output {
            host::HostOutput::Save(batch, _) => standby.saved(batch, Ok(()), self.now),
            host::HostOutput::Sync(batch) => standby.synced(batch, Ok(()), self.now),
            host::HostOutput::ToOwnClient(message) => self.client.from_own_host(message, self.now),
            _ => {}
        }
    }

    fn obey_host(&mut self, output: host::HostOutput) {
        match output {
            host::HostOutput::Send(link, _, bytes) => {
                self.client.received(link, &bytes, self.now);
                self.to_client.push(bytes.into());
            }
            host::HostOutput::Close(link) => self.client.closed(link, self.now),
            host::HostOutput::Save(batch, ops) => {
                self.saves.extend(ops);
                self.host.saved(batch, Ok(()), self.now);
            }
            host::HostOutput::Sync(batch) => self.host.synced(batch, Ok(()), self.now),
            host::HostOutput::Hash(job) => self.host.hashed(job.run(), self.now),
            host::HostOutput::Notice(_) | host::HostOutput::Dial { .. } | host::HostOutput::ToOwnClient(_) => {}
        }
    }

    pub fn press(&mut self, key: char) {
        for command in self.play.handle(&Event::Key(KeyCode::Char(key).into()), self.client.state(), self.now) {
            if let emberline::ui::PlayScreenOutput::Intent(intent) = command {
                self.client.intend(intent, self.now);
            }
        }
    }

    /// Draws the screen, on which no control character may appear.
    pub fn draw(&mut self) {
        let area = Rect::new(0, 0, 100, 26);
        let mut buffer = Buffer::empty(area);
        self.play.draw(&mut buffer, area, self.client.state(), self.now);
        let unsafe_cell = buffer.content.iter().find(|cell| cell.symbol().contains(char::is_control));
        assert_eq!(unsafe_cell, None);
    }

    /// Plays the campaign and a Descent, and calls `sample` at each change of phase and every `period` ticks.
    pub fn play_both_modes(period: u32, mut sample: impl FnMut(&mut Self)) {
        for maps in [Map::campaign(), Vec::new()] {
            Self::new(maps).play_run(period, &mut sample);
        }
    }

    pub fn play_run(self, period: u32, sample: &mut impl FnMut(&mut Self)) {
        const HALF_AN_HOUR: u32 = 36_000;
        let (mut table, mut last_phase) = (self, None);
        for tick in 1..HALF_AN_HOUR {
            table.play();
            table.tick();
            let phase = table.client.state().seated.as_ref().map(|seated| seated.scene.view.progress.phase);
            if std::mem::replace(&mut last_phase, phase) != phase || tick % period == 0 {
                sample(&mut table);
            }
            if table.client.wake_at().is_none() {
                return;
            }
        }
    }
}

fn config(maps: Vec<Map>) -> HostConfig {
    HostConfig {
        mode: if maps.is_empty() { Mode::Descent } else { Mode::Campaign },
        maps,
        bots: 3,
        seed: Some(SeedChoice::Number(1)),
        autostart: Some(1),
        rooms: 2,
        difficulty: Difficulty::Easy,
        hash_cost: HashCost::TRIVIAL,
        hand_over: true,
        ..HostConfig::new(Secret([1; 32]))
    }
}

fn machine(number: u8, config: HostConfig) -> Host {
    let mut host = Host::new(config, Secret([number + 1; 32]));
    host.set_address(MachineAddress { key: Fingerprint([number; 16]), socket: ([10, 0, 0, number], 7717).into() });
    host
}

/// The host on a successor's machine, with no copy yet.
pub fn new_standby() -> Host {
    machine(2, HostConfig { is_guest: true, ..config(Vec::new()) })
}
