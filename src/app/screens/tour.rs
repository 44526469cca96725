//! `emberline tour`: a run on a local host, with the player's link and the host's life in the player's hands.

use std::collections::VecDeque;
use std::time::Duration;

use crossterm::event::Event;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use tokio::task::JoinSet;

use super::User;
use super::play::{self, Exit, Surround};
use crate::app::Failure;
use crate::app::platform::Clock;
use crate::app::rig::{HostProcess, Mate, visit};
use crate::app::session::Session;
use crate::app::terminal::Terminal;
use crate::client::{LinkState, Options, Situation};
use crate::net::relay::{Faults, Relay};
use crate::protocol::{Name, Tick, view_hash};
use crate::ui::{Change, Fault, Guide, Play, Role};

const TEAMMATES: [&str; 4] = ["Ana", "Bo", "Cy", "Di"];
const HOST_FLAGS: [&str; 8] = ["--seats", "4", "--autostart", "4", "--difficulty", "normal", "--seed", "7"];
/// Ticks for which a view waits for the other side's view of the same tick.
const VIEWS_KEPT: usize = 64;

#[derive(Clone, Copy)]
enum Side {
    Player,
    Witness,
}

struct Tour {
    guide: Guide,
    clock: Clock,
    witness: Mate,
    unmatched: VecDeque<(Tick, u64)>,
    /// The last tick noted for each `Side`.
    noted: [Option<Tick>; 2],
    relay: Relay,
    host: HostProcess,
}

pub(super) async fn run(terminal: &mut Terminal, user: &User) -> Result<Exit, Failure> {
    let host = HostProcess::start(HOST_FLAGS)?;
    let relay = Relay::start(host.addr())?;
    let mut session = Session::start(visit(relay.addr(), user.options()))?;
    // The player joins first, so as to lead the crew.
    while session.situation().seated.is_none() && session.ending().is_none() {
        session.advance().await;
    }
    let names: Vec<_> = TEAMMATES.into_iter().map(Name::new).filter(|name| *name != user.name()).take(3).collect();
    let join = |name: &Name| Mate::join(host.addr(), Options::named(name.clone()));
    let (witness, mut others) = (join(&names[0])?, JoinSet::new());
    for name in &names[1..] {
        others.spawn(join(name)?.play_on());
    }
    let (guide, clock) = (Guide::new(user.theme, names[0].clone()), session.clock());
    let mut tour = Tour { guide, clock, witness, unmatched: VecDeque::new(), noted: [None; 2], relay, host };
    let screen = || Play::new(user.settings.clone(), user.theme, Role::Tour).compact();
    let exit = play::run(&mut session, terminal, screen, &mut tour).await?;
    terminal.set_mouse(false);
    match session.ending().filter(|ending| ending.is_failure()) {
        Some(ending) => Err(Failure::Failed(ending.sentence())),
        None => Ok(exit),
    }
}

impl Tour {
    fn carry_out(&mut self) -> Result<(), Failure> {
        for change in self.guide.changes() {
            match change {
                Change::Cause(Fault::ShortCut | Fault::Cut | Fault::LongCut) => self.relay.set(Faults::cut()),
                Change::Cause(Fault::Lag) => self.relay.set(Faults {
                    delay: Fault::LAG_ROUND_TRIP / 2,
                    jitter: Duration::from_millis(20),
                    loss_percent: Fault::LAG_LOSS_PERCENT,
                    ..Faults::default()
                }),
                Change::Cause(Fault::NewAddress) => self.relay.roam(),
                Change::Cause(Fault::HostCrash) => self.host.kill(),
                Change::Mend(Fault::HostCrash) => self.host.restart()?,
                Change::Mend(_) => self.relay.set(Faults::default()),
            }
        }
        Ok(())
    }

    /// Compares one side's view with the other's, if that has seen the same tick. True if the view is new.
    fn note(&mut self, side: Side, view: Option<(Tick, u64)>) -> bool {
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

fn live_view(situation: &Situation) -> Option<(Tick, u64)> {
    let scene = &situation.seated.as_ref().filter(|_| situation.link == LinkState::Live)?.scene;
    Some((scene.tick, view_hash(&scene.view)))
}

impl Surround for Tour {
    fn draw(&mut self, buffer: &mut Buffer) -> Rect {
        let witness = &self.witness.session;
        self.guide.draw(buffer, witness.situation(), witness.clock().now(), self.clock.now())
    }

    fn handle(&mut self, event: &Event) -> bool {
        self.guide.handle(event, self.clock.now())
    }

    fn watch(&mut self, situation: &Situation) {
        if self.note(Side::Player, live_view(situation)) {
            self.guide.saw_view(self.clock.now());
        }
    }

    async fn advance(&mut self) -> Result<(), Failure> {
        self.carry_out()?;
        tokio::select! {
            reports = self.witness.advance() => if self.witness.is_fresh(&reports) {
                self.note(Side::Witness, live_view(self.witness.session.situation()));
            },
            () = self.clock.until(self.guide.wake_at()) => self.guide.advance(self.clock.now()),
        }
        self.carry_out()
    }
}
