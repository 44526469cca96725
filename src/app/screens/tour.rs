//! `emberline tour`: a run on a local host, in which the player's keys cut the link or kill the host.

use std::collections::VecDeque;
use std::time::Duration;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use tempfile::TempDir;
use tokio::sync::watch;
use tokio::task::JoinSet;

use super::LocalUser;
use super::play::{self, PlayExitTarget, PlayScreenWrapper};
use crate::app::AppError;
use crate::app::platform::Clock;
use crate::app::rig::{BotClient, HostProcess, session_setup, temporary_home};
use crate::app::session::{ClientSession, SuccessorWish};
use crate::app::terminal::Terminal;
use crate::client::{ClientState, JoinOptions, LinkState};
use crate::net::relay::{Relay, RelayFaults};
use crate::protocol::{Name, Tick, view_hash};
use crate::store::UserFiles;
use crate::trace::Ride;
use crate::ui::{InputEvent, PlayScreen, PlayerRole, SuccessorChoice, TourFault, TourFaultChange, TourGuide};

const TEAMMATES: [&str; 4] = ["Ana", "Bo", "Cy", "Di"];
const HOST_FLAGS: [&str; 12] = [
    "--mode",
    "descent",
    "--seats",
    "4",
    "--autostart",
    "4",
    "--difficulty",
    "normal",
    "--seed",
    "7",
    "--hand-over",
    "on",
];
/// Ticks for which a view waits for the other side's view of the same tick.
const VIEWS_KEPT: usize = 64;

#[derive(Clone, Copy)]
enum TourClient {
    Player,
    Teammate,
}

struct Tour {
    guide: TourGuide,
    clock: Clock,
    teammate: BotClient,
    unmatched: VecDeque<(Tick, u64)>,
    /// The last tick noted for each `TourClient`.
    noted: [Option<Tick>; 2],
    relay: Relay,
    host: HostProcess,
    /// Tells the other teammates to become successors. Earlier, a mere crash of the host would move the run.
    calls_successors: watch::Sender<bool>,
    /// The teammates' files. Last, so that it outlasts their hosts.
    homes: TempDir,
}

pub(super) async fn run(terminal: &mut Terminal, user: &LocalUser) -> Result<PlayExitTarget, AppError> {
    let host = HostProcess::start(HOST_FLAGS)?;
    let relay = Relay::start(host.addr())?;
    let mut session = ClientSession::start(session_setup(relay.addr(), user.options()))?;
    // The player joins first, so as to lead the crew.
    while session.state().seated.is_none() && session.ending().is_none() {
        session.advance().await;
    }
    let names: Vec<_> = TEAMMATES.into_iter().map(Name::new).filter(|name| *name != user.name()).take(3).collect();
    let join = |name: &Name| BotClient::join(host.addr(), JoinOptions::named(name.clone()));
    let (teammate, mut others) = (join(&names[0])?, JoinSet::new());
    let (calls_successors, homes) = (watch::Sender::new(false), temporary_home()?);
    for name in &names[1..] {
        let (mut bot, mut called, wish) = (join(name)?, calls_successors.subscribe(), wish_of(name, &homes));
        others.spawn(async move {
            tokio::select! {
                () = bot.play_for(Duration::MAX) => {}
                _ = called.changed() => bot.session.volunteer(wish),
            }
            bot.play_on().await;
        });
    }
    let (guide, clock) = (TourGuide::new(user.theme, names[0].clone()).with_keys(&user.settings.keys), session.clock());
    let mut tour = Tour {
        guide,
        clock,
        teammate,
        unmatched: VecDeque::new(),
        noted: [None; 2],
        relay,
        host,
        calls_successors,
        homes,
    };
    let screen = || PlayScreen::new(user.settings.clone(), user.theme, PlayerRole::Tour);
    let exit = play::run(&mut session, terminal, screen, &mut tour).await?;
    terminal.set_mouse(false);
    others.shutdown().await;
    match session.ending().filter(|ending| ending.is_failure()) {
        Some(ending) => Err(AppError::Failed(ending.sentence())),
        None => Ok(exit),
    }
}

fn wish_of(name: &Name, homes: &TempDir) -> SuccessorWish {
    SuccessorWish {
        choice: SuccessorChoice::On,
        home: UserFiles::at(&homes.path().join(&**name)),
        name: name.clone(),
        ssh: crate::app::ssh_guests::start,
    }
}

impl Tour {
    fn carry_out(&mut self) -> Result<(), AppError> {
        for change in self.guide.changes() {
            match change {
                TourFaultChange::Start(TourFault::ShortCut | TourFault::Cut | TourFault::LongCut) => {
                    self.relay.set(RelayFaults::cut())
                }
                TourFaultChange::Start(TourFault::Lag) => self.relay.set(RelayFaults {
                    delay: TourFault::LAG_ROUND_TRIP / 2,
                    jitter: Duration::from_millis(20),
                    loss_percent: TourFault::LAG_LOSS_PERCENT,
                    ..RelayFaults::default()
                }),
                TourFaultChange::Start(TourFault::Tunnels) => self.relay.set_ride(Some(Ride::through_tunnels())),
                TourFaultChange::End(TourFault::Tunnels) => self.relay.set_ride(None),
                TourFaultChange::Start(TourFault::NewAddress) => self.relay.roam(),
                TourFaultChange::Start(TourFault::HostCrash) => self.host.kill(),
                TourFaultChange::End(TourFault::HostCrash) => self.host.restart()?,
                TourFaultChange::Start(TourFault::HostLoss) => {
                    let name = self.teammate.session.options_to_join_anew().name;
                    self.teammate.session.volunteer(wish_of(&name, &self.homes));
                    self.calls_successors.send_replace(true);
                }
                TourFaultChange::End(TourFault::HostLoss) => self.host.kill(),
                TourFaultChange::End(_) => self.relay.set(RelayFaults::default()),
            }
        }
        Ok(())
    }

    /// Compares one side's view with the other's, if that has seen the same tick. True if the view is new.
    fn note(&mut self, side: TourClient, view: Option<(Tick, u64)>) -> bool {
        let Some((tick, hash)) = view.filter(|&(tick, _)| self.noted[side as usize].replace(tick) != Some(tick)) else {
            return false;
        };
        match self.unmatched.iter().position(|&(other, _)| other == tick).and_then(|at| self.unmatched.remove(at)) {
            Some((_, other)) => self.guide.compared_views(other == hash),
            None => {
                self.unmatched.truncate(VIEWS_KEPT);
                self.unmatched.push_front((tick, hash));
            }
        }
        true
    }
}

fn held_view(state: &ClientState) -> Option<(Tick, u64)> {
    let scene = &state.seated.as_ref()?.scene;
    Some((scene.tick, view_hash(&scene.view)))
}

impl PlayScreenWrapper for Tour {
    fn draw(&mut self, buffer: &mut Buffer) -> Rect {
        let teammate = &self.teammate.session;
        self.guide.draw(buffer, teammate.state(), teammate.clock().now(), self.clock.now())
    }

    fn handle(&mut self, event: &InputEvent) -> bool {
        self.guide.handle(event, self.clock.now())
    }

    fn watch(&mut self, state: &ClientState) {
        self.guide.watch(state, self.clock.now());
        if self.note(TourClient::Player, held_view(state)) {
            self.guide.saw_view(state.link == LinkState::Live, self.clock.now());
        }
    }

    async fn advance(&mut self) -> Result<(), AppError> {
        self.carry_out()?;
        tokio::select! {
            reports = self.teammate.advance() => if self.teammate.is_fresh(&reports) {
                self.note(TourClient::Teammate, held_view(self.teammate.session.state()));
            },
            () = self.clock.until(self.guide.wake_at()) => self.guide.advance(self.clock.now()),
        }
        self.carry_out()
    }
}
