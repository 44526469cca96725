//! `emberline bot`: a whole client with JSON lines in place of a screen.

mod lines;
mod orders;

use std::io::{self, Write};
use std::time::Duration;

use tokio::sync::mpsc;

use self::lines::Line;
use self::orders::{Command, Numbered};
use super::Failure;
use super::cli::{AddressParser, GuestOptions};
use super::platform::Signals;
use super::session::Session;
use super::spool::{Spool, SpoolError};
use crate::client::{BotPlayer, Ending, Intent, Report};
use crate::net::Address;
use crate::protocol::Name;
use crate::store::Home;

#[derive(clap::Args)]
pub struct BotArgs {
    /// A name, name:port, IP address or invite
    #[arg(value_parser = AddressParser)]
    address: Address,
    #[command(flatten)]
    guest: GuestOptions,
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
    #[arg(long, value_name = "N", value_parser = seconds)]
    seconds: Option<Duration>,
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let span = text.trim().parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    span.ok_or("expected a number of seconds, such as 30 or 0.5")
}

struct Bot {
    session: Session,
    player: Option<BotPlayer>,
    out: Spool,
    trace: bool,
    /// Why printing has stopped.
    mute: Option<SpoolError>,
}

pub async fn run(args: BotArgs) -> Result<(), Failure> {
    let visit = args.guest.visit(args.address, Home::find()?, Name::new("Bot"), None)?;
    let mut signals = Signals::listen()?;
    let player = (!args.idle && !args.stdin).then(BotPlayer::default);
    let (session, out) = (Session::start(visit)?, Spool::start(io::stdout()));
    let mut bot = Bot { session, player, out, trace: args.trace, mute: None };
    let mut orders = if args.stdin { orders::read_stdin() } else { mpsc::channel(1).1 };
    let mut reading = args.stdin;
    let mut time_up = std::pin::pin!(tokio::time::sleep(args.seconds.unwrap_or(Duration::MAX)));
    let ending = loop {
        bot.follow_reports();
        if let Some(ending) = bot.session.ending() {
            break ending.clone();
        }
        let is_seated = bot.session.situation().seated.is_some();
        tokio::select! {
            () = bot.session.advance() => {}
            order = orders.recv(), if reading && is_seated => match order {
                Some(order) => bot.obey(order),
                None if args.seconds.is_some() => reading = false,
                None => bot.session.intend(Intent::StepAway),
            },
            () = &mut time_up => bot.session.intend(Intent::StepAway),
            _ = signals.next() => bot.session.intend(Intent::StepAway),
            () = async {}, if bot.mute.is_some() => bot.session.intend(Intent::StepAway),
        }
    };
    let was_seated = bot.session.situation().seated.is_some();
    bot.session.close().await;
    match (bot.mute.map_or_else(|| bot.out.drain(), Err), ending) {
        (Err(SpoolError::Stalled), _) => Err(Failure::failed("standard output was not being read, so lines were lost")),
        (_, Ending::Cancelled) if !was_seated => {
            Err(Failure::failed("stopped before the host answered; check the address"))
        }
        (_, ending) if ending.is_failure() => Err(Failure::Failed(ending.sentence())),
        _ => Ok(()),
    }
}

impl Bot {
    fn follow_reports(&mut self) {
        for warning in self.session.warnings() {
            _ = writeln!(io::stderr(), "warning: {warning}");
        }
        let mut reports = self.session.reports();
        if let (Some(player), Some(seated)) = (&mut self.player, &self.session.situation().seated)
            && reports.iter().any(|report| matches!(report, Report::Frame(_)))
        {
            player.play(seated).into_iter().for_each(|intent| self.session.intend(intent));
            reports.extend(self.session.reports());
        }
        for report in reports {
            if (self.trace || !matches!(report, Report::Frame(_)))
                && let Some(line) = Line::of(&report, &self.session)
            {
                self.print(&line);
            }
        }
    }

    fn obey(&mut self, Numbered { line, command }: Numbered) {
        let seated = self.session.situation().seated.as_ref();
        let answer = match command {
            Ok(Command::Intend(intent)) => return self.session.intend(intent),
            Ok(Command::Play(on)) => return self.player = on.then(BotPlayer::default),
            Ok(Command::View) => seated.map(Line::view),
            Ok(Command::RecoveryCode) => seated.map(|seated| Line::RecoveryCode { code: seated.recovery_code.clone() }),
            Err(message) => Some(Line::Error { line, message }),
        };
        if let Some(answer) = answer {
            self.print(&answer);
        }
    }

    /// After one lost line none is printed, so that what was printed has no gap.
    fn print(&mut self, line: &Line) {
        if self.mute.is_none() {
            self.mute = self.out.send(line.bytes()).err();
        }
    }
}
