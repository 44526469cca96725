//! One SSH connection, from its login to its farewell.

use std::net::SocketAddr;
use std::time::Duration;

use tokio::sync::watch;

use super::pass::{read_command, read_pass};
use super::play::{self, SshPlayExit};
use super::terminal::{SshTerminal, SshTerminalSpec};
use crate::app::hosting::{InProcessHostEndpoint, SshHostAccess};
use crate::app::platform::entropy;
use crate::app::session::{ClientSession, PlayerRecords, SessionDestination, SessionSetup, TicketChoice};
use crate::client::{CloseReason, JoinOptions};
use crate::host::LocalNetwork;
use crate::net::Address;
use crate::net::ssh::{SshChannel, SshLogin};
use crate::ssh_guest::{GuestShell, SshCommand, SshFarewell, SshGuestClaims, SshWayBack};
use crate::ui::{AdmissionAnswer, AdmissionPrompt, AdmissionQuestion, PlayScreen, PlayerRole, SshHint};

const ANSWER_WITHIN: Duration = Duration::from_secs(5 * 60);

struct SshVisit {
    host: SshHostAccess,
    /// Without a seat.
    way_back: SshWayBack,
    claims: SshGuestClaims,
    terminal: SshTerminal,
}

pub(super) async fn serve(login: SshLogin, channel: SshChannel, host: SshHostAccess) {
    tracing::debug!(peer = ?host.endpoint.origin.peer(), has_key = login.key.is_some(), "ssh login");
    let mut claims = SshGuestClaims::new(&login.user, login.key, host.guest_key, entropy());
    let command = if login.command.trim().is_empty() {
        Ok(())
    } else {
        read_command(&login.command, host.endpoint.fingerprint)
            .map(|passes| passes.into_iter().for_each(|pass| claims.show(pass)))
    };
    let command = command.map_err(|error| SshFarewell::bad_usage(format!("{error} This host offers only the game.")));
    match command.and_then(|()| SshTerminalSpec::of(&login)) {
        Ok(spec) => {
            let terminal = SshTerminal::new(spec, channel, host.stop.clone());
            let invite = host.endpoint.invite.borrow().clone();
            // A router may not loop its own network back.
            let is_inside = LocalNetwork::default().contains(host.endpoint.origin.peer());
            let inside =
                invite.as_ref().and_then(|it| it.inside).filter(|_| is_inside).map(|at| SocketAddr::V4(at).into());
            let (name, port) = inside.or(invite).map(|Address { host, port, .. }| (host, port)).unwrap_or_default();
            let (command, shell) = (SshCommand::to(&name, port).as_user(&login.user), GuestShell::of(&login.client));
            let way_back = SshWayBack { command, shell, has_seat: false, code: None, moved_to: None };
            let mut visit = SshVisit { host, way_back, claims, terminal };
            let Err(farewell) = visit.run().await;
            visit.terminal.close(farewell).await;
        }
        Err(SshFarewell { status, text }) => {
            channel.send_error(format!("{text}\r\n").into());
            channel.exit(status).await;
        }
    }
}

impl SshVisit {
    async fn run(&mut self) -> Result<std::convert::Infallible, SshFarewell> {
        loop {
            let found = self.host.search_seat(self.claims.search.clone()).await;
            let found = found.ok_or_else(|| SshFarewell::host_stopped(*self.host.stop.borrow(), &self.way_back))?;
            if self.claims.should_ask_for_code(&found) {
                self.ask(AdmissionQuestion::RecoveryCode, None).await?;
            } else {
                self.play(self.claims.join_options(found)).await?;
            }
        }
    }

    async fn ask(&mut self, question: AdmissionQuestion, notice: Option<String>) -> Result<(), SshFarewell> {
        let mut prompt = AdmissionPrompt::new(question, self.claims.search.name.clone(), self.terminal.theme);
        notice.into_iter().for_each(|notice| prompt.reject(notice));
        let answered = async {
            let mut changed = true;
            loop {
                let due = self.terminal.ready_in().filter(|_| changed);
                let event = tokio::select! {
                    () = tokio::time::sleep(due.unwrap_or_default()), if due.is_some() => {
                        self.terminal.draw_for_stranger(|buffer| prompt.draw(buffer));
                        changed = false;
                        continue;
                    }
                    event = self.terminal.next() => event.map_err(|cause| cause.farewell(&self.way_back))?,
                };
                changed |= event.is_some();
                match event.and_then(|event| prompt.handle(&event)) {
                    Some(AdmissionAnswer::Quit) => return Err(SshFarewell::quit("You did not join.")),
                    Some(AdmissionAnswer::Text(text)) => {
                        match self.claims.answer(question, &text, read_pass(&text, self.host.endpoint.fingerprint)) {
                            Ok(()) => return Ok(()),
                            Err(error) => prompt.reject(error),
                        }
                    }
                    None => {}
                }
            }
        };
        let answered = tokio::time::timeout(ANSWER_WITHIN, answered).await;
        answered.unwrap_or_else(|_| Err(SshFarewell::quit("Nothing was entered for five minutes.")))
    }

    /// Returns if there is reason to say hello again.
    async fn play(&mut self, options: JoinOptions) -> Result<(), SshFarewell> {
        // The host's own invite is to the default room, which this guest may have no right to.
        let (own_invite, invite) = watch::channel(None);
        let address = self.host.endpoint.invite.borrow().clone();
        let on_invite = |session: &ClientSession| {
            let JoinOptions { room, invite: secret, .. } = session.options_to_join_anew();
            own_invite.send_replace(address.clone().map(|host| Address { room: Some(room), secret, ..host }));
        };
        let destination = SessionDestination::Local(InProcessHostEndpoint { invite, ..self.host.endpoint.clone() });
        let setup = SessionSetup { destination, options, ticket: TicketChoice::None, home: None };
        let records = self.claims.key().map(|key| PlayerRecords::OnHost(self.host.records.clone(), key));
        let mut session = ClientSession::start_with_records(setup, records).map_err(SshFarewell::refused)?;
        let screen = PlayScreen::new(self.terminal.settings.clone(), self.terminal.theme, PlayerRole::Guest);
        let (SshWayBack { command, shell, .. }, has_key) = (&self.way_back, self.claims.has_key);
        let hint = |session: &ClientSession| {
            let fallback = session.fallback_host().map(|host| command.moved_to(host).plain());
            SshHint::Guest { redial: command.redial_loop(*shell), fallback, has_key }
        };

        let exit = play::run(&mut session, &mut self.terminal, screen, on_invite, hint).await;
        let anew = session.options_to_join_anew();
        session.warnings().into_iter().for_each(|cause| tracing::warn!(cause, "a guest's records failed"));
        let has_seat = session.state().watch.is_none() && session.state().hall.is_none();
        let seated = session.state().seated.as_ref().filter(|_| has_seat && !has_key);
        let code = seated.map(|seated| (anew.room.clone(), seated.recovery_code.clone()));
        let way_back = SshWayBack { has_seat, code, moved_to: session.moved_host(), ..self.way_back.clone() };
        let exit = exit.map_err(|cause| cause.farewell(&way_back))?;
        let ending = session.ending().cloned().unwrap_or(CloseReason::Cancelled);
        session.close().await;
        match (exit, &ending) {
            (SshPlayExit::JoinAnew, _) if let Some(host) = way_back.moved_to => {
                return Err(SshFarewell::crew_is_at(host, &way_back));
            }
            (SshPlayExit::JoinAnew, _) => self.claims.join_anew(anew),
            (SshPlayExit::Go(choice), _) => self.claims.go(anew.going(choice)),
            (SshPlayExit::Quit, _) => return Err(SshFarewell::after(&ending, &way_back)),
            (SshPlayExit::Failed, CloseReason::Refused(refusal))
                if let Some((question, notice)) = self.claims.question_after(refusal) =>
            {
                self.ask(question, notice).await?;
            }
            (SshPlayExit::Failed, _) => return Err(SshFarewell::after_failure(&ending, &way_back)),
        }
        Ok(())
    }
}
