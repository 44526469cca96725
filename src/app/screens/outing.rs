//! One sitting at a run: a session, and the host too if it is in this process.

use std::path::PathBuf;

use super::User;
use super::play::{self, Alone, Exit};
use crate::app::Failure;
use crate::app::hosting::{HostPlan, Hosting, Listen};
use crate::app::platform::Signal;
use crate::app::session::{Destination, Session, TicketChoice, Visit};
use crate::app::terminal::Terminal;
use crate::client::{Ending, Intent};
use crate::host::Stop;
use crate::store::ListedTicket;
use crate::ui::{Play, Role};

pub(super) struct Outing {
    session: Session,
    hosting: Option<Hosting>,
    /// Where the run is saved, if neither the menu nor a plain `emberline host` would look there.
    other_saves: Option<PathBuf>,
}

/// How an outing ended.
pub(super) struct Left {
    pub exit: Exit,
    pub ending: Ending,
    pub was_seated: bool,
    role: Role,
    other_saves: Option<PathBuf>,
}

impl Outing {
    pub fn join(visit: Visit) -> Result<Self, Failure> {
        Ok(Self { session: Session::start(visit)?, hosting: None, other_saves: None })
    }

    /// The hosting player returns to their own seat in a resumed run.
    pub fn host(plan: HostPlan, user: &User) -> Result<Self, Failure> {
        let usual = if plan.listen == Listen::Nowhere { user.home.solo_saves_dir() } else { user.home.saves_dir() };
        let other_saves = (plan.saves != usual).then(|| plan.saves.clone());
        let hosting = Hosting::start(plan)?;
        let (door, tickets) = (hosting.local_door(), user.home.tickets());
        // A ticket with an address is from a time when the run had a headless host, or is a second window's.
        let is_mine = |ListedTicket { ticket, in_use, .. }: &ListedTicket| {
            hosting.resumed().is_some_and(|run| ticket.run() == Some(run))
                && (ticket.address.is_empty() || !in_use && ticket.holder.name == user.name())
        };
        let mine = tickets.list()?.0.into_iter().filter(is_mine).min_by_key(|listed| !listed.ticket.address.is_empty());
        let held = mine.map(|listed| tickets.take_over(&listed)).transpose()?;
        let session = Session::start(Visit {
            destination: Destination::Local(door, hosting.invite().cloned()),
            options: user.options(),
            ticket: held.map_or(TicketChoice::None, |held| TicketChoice::This(held.into())),
            home: Some(user.home.clone()),
        })?;
        Ok(Self { session, hosting: Some(hosting), other_saves })
    }

    pub async fn play(self, terminal: &mut Terminal, user: &mut User) -> Result<Left, Failure> {
        let Self { mut session, hosting, other_saves } = self;
        let role = match &hosting {
            None => Role::Guest,
            Some(hosting) if hosting.local_addr().is_some() => Role::Host,
            Some(_) => Role::Solo,
        };
        let screen = || Play::new(user.settings.clone(), user.theme, role);
        let host_ended = async {
            match &hosting {
                Some(hosting) => hosting.ended().await,
                None => std::future::pending().await,
            }
        };
        let mut alone = Alone;
        let exit = tokio::select! {
            exit = play::run(&mut session, terminal, screen, &mut alone) => exit?,
            () = host_ended => Exit::Program(Signal::Terminate),
        };
        terminal.set_mouse(false);
        session.intend(Intent::StepAway);
        let ending = session.ending().cloned().unwrap_or(Ending::Cancelled);
        let was_seated = session.situation().seated.is_some();
        user.last_words.extend(session.warnings().iter().map(|warning| format!("Warning: {warning}")));
        session.close().await;
        let stop = if exit == Exit::Program(Signal::Terminate) { Stop::Restart } else { Stop::Close };
        hosting.map_or(Ok(()), |hosting| hosting.stop(stop))?;
        Ok(Left { exit, ending, was_seated, role, other_saves })
    }
}

impl Left {
    /// For when the program ends here.
    pub fn conclude(self, user: &mut User) -> Result<(), Failure> {
        user.last_words.push(match (self.role, &self.ending, self.other_saves) {
            (_, ending, _) if ending.is_failure() => return Err(Failure::Failed(ending.sentence())),
            (Role::Guest | Role::Tour, ending, _) | (_, ending @ Ending::RunEnded, _) => ending.sentence(),
            (_, _, Some(saves)) => {
                format!("The run is saved. `emberline host --saves {}` resumes it.", saves.display())
            }
            (Role::Host, _, None) => "The run is saved. `emberline host` resumes it.".to_owned(),
            (Role::Solo, _, None) => "The run is saved. Start `emberline` to pick it up.".to_owned(),
        });
        Ok(())
    }
}
