//! A run on screen, from joining to leaving: the client session, and the host too if it is in this process.

use std::path::PathBuf;
use std::time::Duration;

use super::LocalUser;
use super::play::{self, NoPlayScreenWrapper, PlayExitTarget};
use crate::app::AppError;
use crate::app::host_args::GameArgs;
use crate::app::hosting::{HostHandle, HostSetup, ListenOn};
use crate::app::platform::ExitSignal;
use crate::app::session::{ClientSession, SessionDestination, SessionSetup, TicketChoice};
use crate::app::terminal::Terminal;
use crate::client::{CloseReason, HostLocation, Intent, MovedRun, ProgramExit};
use crate::host::ResumePolicy;
use crate::protocol::{Refusal, RunId};
use crate::store::{SaveDatabase, UserFiles};
use crate::ui::{PlayScreen, PlayerRole};

pub(super) struct PlaySession {
    session: ClientSession,
    hosting: Option<HostHandle>,
    /// Where the run is saved, if neither the menu nor a plain `emberline host` would look there.
    other_saves: Option<PathBuf>,
    /// It is among a guest's copies, which only the menu opens.
    is_kept_copy: bool,
    /// The age of a run that this computer took over, if this session is a new game in its place.
    taken_over_run: Option<Duration>,
}

/// How a play session ended.
pub(super) struct PlayOutcome {
    pub exit: PlayExitTarget,
    pub ending: CloseReason,
    pub was_seated: bool,
    pub run: Option<RunId>,
    role: PlayerRole,
    first_host: HostLocation,
    /// Those that a resumed host needs to be reached as this one was.
    host_flags: String,
    whereabouts: RunWhereabouts,
    other_saves: Option<PathBuf>,
}

/// Where the run was when its player left, against where it began.
#[derive(PartialEq, Eq)]
enum RunWhereabouts {
    Unmoved,
    KeptCopy,
    MovedAway,
    /// Its hosting player had no seat, so it was handed on if that could be done.
    Released,
    /// To this guest, who stopped it.
    StoppedHere,
    /// It had moved before, and its new host did not answer.
    NotFound(MovedRun),
}

/// The age of the latest unfinished run that this computer hosted as a guest, if that was within a week.
fn taken_over_run(home: &UserFiles) -> Option<Duration> {
    const MENTIONED_FOR: Duration = Duration::from_secs(7 * 24 * 60 * 60);
    let runs = SaveDatabase::peek(&home.guest_saves_dir()).ok()?;
    let hosted = runs.iter().filter(|run| !run.summary.finished && !run.summary.is_replica);
    hosted.map(|run| run.idle()).min().filter(|&age| age < MENTIONED_FOR)
}

impl PlaySession {
    pub fn join(mut session_setup: SessionSetup, user: &LocalUser) -> Result<Self, AppError> {
        let names_no_room =
            matches!(&session_setup.destination, SessionDestination::Remote(address) if address.room.is_none());
        (session_setup.options.attended, session_setup.options.prefers_hall) = (true, names_no_room);
        let mut session = ClientSession::start(session_setup)?;
        session.volunteer(user.flags.successor_wish(user.settings.successor, user.home.clone(), user.name()));
        Ok(Self { session, hosting: None, other_saves: None, is_kept_copy: false, taken_over_run: None })
    }

    /// The hosting player returns to their own seat in a resumed run.
    pub fn host(mut setup: HostSetup, user: &LocalUser) -> Result<Self, AppError> {
        setup.config.has_player = true;
        let usual = if setup.listen == ListenOn::Nowhere { user.home.solo_saves_dir() } else { user.home.saves_dir() };
        let other_saves = (![usual, user.home.guest_saves_dir()].contains(&setup.saves)).then(|| setup.saves.clone());
        let is_kept_copy = setup.config.is_guest;
        let would_resume = setup.resume == ResumePolicy::All && setup.saves == user.home.saves_dir();
        let hosting = HostHandle::start(setup)?;
        let taken_over_run =
            (would_resume && hosting.resumed().is_none()).then(|| taken_over_run(&user.home)).flatten();
        let endpoint = hosting.local_endpoint();
        let session = ClientSession::start(SessionSetup {
            destination: SessionDestination::Local(endpoint),
            options: user.options(),
            ticket: TicketChoice::own(&user.home, hosting.resumed(), &user.name())?,
            home: Some(user.home.clone()),
        })?;
        Ok(Self { session, hosting: Some(hosting), other_saves, is_kept_copy, taken_over_run })
    }

    /// Plays until the player leaves, which from training may be by way of a first Descent.
    pub async fn play(self, terminal: &mut Terminal, user: &mut LocalUser) -> Result<PlayOutcome, AppError> {
        let outcome = self.play_here(terminal, user).await?;
        if outcome.exit != PlayExitTarget::Descent {
            return Ok(outcome);
        }
        Self::host(GameArgs::default().solo_setup(&user.home)?, user)?.play_here(terminal, user).await
    }

    async fn play_here(self, terminal: &mut Terminal, user: &mut LocalUser) -> Result<PlayOutcome, AppError> {
        let Self { mut session, hosting, other_saves, is_kept_copy, taken_over_run } = self;
        let role = match &hosting {
            None => PlayerRole::Guest,
            Some(hosting) if hosting.local_addr().is_some() => PlayerRole::Host,
            Some(_) => PlayerRole::Solo,
        };
        user.exit_messages.extend(hosting.iter().flat_map(HostHandle::warnings).map(|it| format!("Warning: {it}")));
        let warning = hosting.as_ref().and_then(|hosting| hosting.warnings().first());
        let screen = || {
            let screen = PlayScreen::new(user.settings.clone(), user.theme, role);
            screen.mentioning_run(taken_over_run).warning_of(warning.cloned())
        };
        let host_ended = async {
            match &hosting {
                Some(hosting) => hosting.ended().await,
                None => std::future::pending().await,
            }
        };
        let mut alone = NoPlayScreenWrapper;
        let exit = tokio::select! {
            exit = play::run(&mut session, terminal, screen, &mut alone) => exit?,
            () = host_ended => PlayExitTarget::Program(ExitSignal::Terminate),
        };
        terminal.set_mouse(false);
        let (cause, has_no_seat) = (ProgramExit::from(exit), session.state().hosts_without_seat());
        let stop_plan = cause.stop_plan(hosting.is_none(), Some(session.state()));
        session.intend(Intent::StepAway);
        let ending = session.ending().cloned().unwrap_or(CloseReason::Cancelled);
        let was_seated = session.state().seated.is_some() || session.state().hall.is_some();
        let flags = [session.ssh_offer().map(|_| " --ssh"), session.port().is_asked_for().then_some(" --open-port")];
        let host_flags = flags.into_iter().flatten().collect();
        let (run, first_host) = (session.run(), session.state().first_host);
        user.exit_messages.extend(session.daily_lines().into_iter().flatten());
        user.exit_messages.extend(session.warnings().iter().map(|warning| format!("Warning: {warning}")));
        let role = if hosting.is_some() { role.given(session.state().own_host) } else { role };
        let moved_run = session.state().moved_run.clone().filter(|_| !was_seated);
        let whereabouts = match (&hosting, session.state().own_host.is_hosting()) {
            (Some(_), false) if let Some(moved) = moved_run => RunWhereabouts::NotFound(moved),
            _ if has_no_seat => RunWhereabouts::Released,
            (None, true) if exit == PlayExitTarget::Screen => RunWhereabouts::StoppedHere,
            (Some(_), _) if role == PlayerRole::Guest => RunWhereabouts::MovedAway,
            _ if is_kept_copy => RunWhereabouts::KeptCopy,
            _ => RunWhereabouts::Unmoved,
        };
        for host in session.disconnect().await.into_iter().chain(hosting) {
            host.stop(stop_plan)?;
        }
        Ok(PlayOutcome { exit, ending, was_seated, run, role, first_host, host_flags, whereabouts, other_saves })
    }
}

impl PlayOutcome {
    /// For when the program ends here.
    pub fn conclude(self, user: &mut LocalUser) -> Result<(), AppError> {
        let flags = &self.host_flags;
        user.exit_messages.push(match (self.role, &self.ending, self.other_saves) {
            (PlayerRole::Host, CloseReason::Refused(Refusal::Moved { to }), _) => {
                return Err(AppError::failed(format!(
                    "the saved run has moved to {to}, and this computer has no ticket for it; \
                     join there unless you were removed from it, or add --new"
                )));
            }
            (_, CloseReason::Cancelled | CloseReason::Unreachable(_), _)
                if let RunWhereabouts::NotFound(moved) = &self.whereabouts =>
            {
                format!(
                    "{} It did not answer. Once it is open there, `emberline host` returns to your seat. \
                 `emberline host --new` begins another game.",
                    moved.sentence()
                )
            }
            (_, ending, _) if ending.is_failure() => {
                return Err(AppError::Failed(ending.sentence_for(self.first_host)));
            }
            (_, CloseReason::StoppedWatching(_), _) if self.whereabouts == RunWhereabouts::Released => {
                "The run is saved, and goes on at another computer if one could take it over.".to_owned()
            }
            (_, CloseReason::SteppedAway, _) if self.whereabouts == RunWhereabouts::StoppedHere => {
                "The run is saved on this computer. To reopen it, start `emberline` and return to your seat.".to_owned()
            }
            (_, CloseReason::SteppedAway, saves) if self.whereabouts == RunWhereabouts::MovedAway => {
                let saves = saves.map(|saves| format!(" --saves {}", saves.display())).unwrap_or_default();
                format!("The game goes on without you, and your seat is held. `emberline host{saves}` returns to it.")
            }
            (PlayerRole::Guest | PlayerRole::Tour, ending, _) | (_, ending @ CloseReason::RunEnded, _) => {
                ending.sentence()
            }
            (_, _, Some(saves)) => {
                format!("The run is saved. `emberline host{flags} --saves {}` resumes it.", saves.display())
            }
            (PlayerRole::Host, _, None) if self.whereabouts != RunWhereabouts::KeptCopy => {
                format!("The run is saved. `emberline host{flags}` resumes it.")
            }
            (PlayerRole::Host | PlayerRole::Solo, _, None) => {
                "The run is saved. Start `emberline` to pick it up.".to_owned()
            }
        });
        Ok(())
    }
}
