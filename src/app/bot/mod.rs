//! `emberline bot`: a whole client with JSON lines in place of a screen.

mod input;
mod output;

use std::io;
use std::time::Duration;

use tokio::sync::mpsc;

use self::input::{BotStdinAction, BotStdinLine};
use self::output::BotJsonLine;
use super::AppError;
use super::args::AddressParser;
use super::background_writer::{BackgroundWriter, BackgroundWriterError};
use super::guest_args::GuestArgs;
use super::output::print_error;
use super::platform::ExitSignals;
use super::session::ClientSession;
use crate::client::{BotPlayer, ClientReport, CloseReason, Intent};
use crate::net::Address;
use crate::protocol::{Name, Seconds};
use crate::store::UserFiles;
use crate::ui::SuccessorChoice;

#[derive(clap::Args)]
pub struct BotArgs {
    /// A name, name:port, IP address or invite
    #[arg(value_parser = AddressParser)]
    address: Address,
    #[command(flatten)]
    guest: GuestArgs,
    /// Hold a seat and do nothing
    #[arg(long, conflicts_with = "stdin")]
    idle: bool,
    /// Do only what JSON lines on standard input say
    #[arg(long)]
    stdin: bool,
    /// Print the hash of each view
    #[arg(long)]
    trace: bool,
    /// Step away after this long
    #[arg(long, value_name = "N", value_parser = |text: &str| text.parse().map(|Seconds(span)| span))]
    seconds: Option<Duration>,
}

struct BotCommandSession {
    session: ClientSession,
    player: Option<BotPlayer>,
    out: BackgroundWriter,
    trace: bool,
    /// Why printing has stopped.
    output_error: Option<BackgroundWriterError>,
}

pub async fn run(args: BotArgs) -> Result<(), AppError> {
    let home = UserFiles::find()?;
    let session_setup = args.guest.session_setup(args.address, home.clone(), Name::new("Bot"), None)?;
    let wish = args.guest.successor_wish(SuccessorChoice::Off, home, session_setup.options.name.clone());
    let mut signals = ExitSignals::listen()?;
    let player = (!args.idle && !args.stdin).then(BotPlayer::default);
    let (mut session, out) = (ClientSession::start(session_setup)?, BackgroundWriter::start(io::stdout()));
    session.volunteer(wish);
    let mut bot = BotCommandSession { session, player, out, trace: args.trace, output_error: None };
    let mut requests = if args.stdin { input::read_stdin() } else { mpsc::channel(1).1 };
    let mut reading = args.stdin;
    let mut time_up = std::pin::pin!(tokio::time::sleep(args.seconds.unwrap_or(Duration::MAX)));
    let ending = loop {
        bot.follow_reports();
        if let Some(ending) = bot.session.ending() {
            break ending.clone();
        }
        let state = bot.session.state();
        let is_seated = state.seated.is_some() || state.may_carry_on();
        tokio::select! {
            () = bot.session.advance() => {}
            request = requests.recv(), if reading && is_seated => match request {
                Some(request) => bot.carry_out(request),
                None if args.seconds.is_some() => reading = false,
                None => bot.session.intend(Intent::StepAway),
            },
            () = &mut time_up => bot.session.intend(Intent::StepAway),
            _ = signals.next() => bot.session.intend(Intent::StepAway),
            () = async {}, if bot.output_error.is_some() => bot.session.intend(Intent::StepAway),
        }
    };
    let was_seated = bot.session.state().seated.is_some();
    bot.session.close().await;
    match (bot.output_error.map_or_else(|| bot.out.drain(), Err), ending) {
        (Err(BackgroundWriterError::Stalled), _) => {
            Err(AppError::failed("standard output was not being read, so lines were lost"))
        }
        (_, CloseReason::Cancelled) if !was_seated => {
            Err(AppError::failed("stopped before the host answered; check the address"))
        }
        (_, ending) if ending.is_failure() => Err(AppError::Failed(ending.sentence())),
        _ => Ok(()),
    }
}

impl BotCommandSession {
    fn follow_reports(&mut self) {
        for warning in self.session.warnings() {
            print_error(format!("warning: {warning}"));
        }
        let mut reports = self.session.reports();
        if let (Some(player), Some(seated)) = (&mut self.player, &self.session.state().seated)
            && reports.iter().any(|report| matches!(report, ClientReport::Frame(_)))
        {
            player.play(seated).into_iter().for_each(|intent| self.session.intend(intent));
            reports.extend(self.session.reports());
        }
        for report in reports {
            if (self.trace || !matches!(report, ClientReport::Frame(_)))
                && let Some(line) = BotJsonLine::of(&report, &self.session)
            {
                self.print(&line);
            }
        }
    }

    fn carry_out(&mut self, BotStdinLine { line, command }: BotStdinLine) {
        let seated = self.session.state().seated.as_ref();
        let answer = match command {
            Ok(BotStdinAction::Intend(intent)) => match input::unavailable(&intent, self.session.state()) {
                Some(why) => Some(BotJsonLine::Error { line, message: why.to_owned() }),
                None => return self.session.intend(intent),
            },
            Ok(BotStdinAction::Play(on)) => return self.player = on.then(BotPlayer::default),
            Ok(BotStdinAction::View) => seated.map(BotJsonLine::view),
            Ok(BotStdinAction::RecoveryCode) => {
                seated.map(|seated| BotJsonLine::RecoveryCode { code: seated.recovery_code.clone() })
            }
            Err(message) => Some(BotJsonLine::Error { line, message }),
        };
        if let Some(answer) = answer {
            self.print(&answer);
        }
    }

    /// After one lost line none is printed, so that what was printed has no gap.
    fn print(&mut self, line: &BotJsonLine) {
        if self.output_error.is_none() {
            self.output_error = self.out.send(line.bytes()).err();
        }
    }
}
