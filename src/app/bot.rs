//! `emberline bot`: a whole client with JSON lines in place of a screen.

use std::io;
use std::time::Duration;

use tokio::sync::mpsc;

use super::AppError;
use super::args::AddressParser;
use super::background_writer::{BackgroundWriter, BackgroundWriterError};
use super::guest_args::GuestArgs;
use super::output::print_error;
use super::platform::ExitSignals;
use super::session::ClientSession;
use crate::client::{ClientReport, CloseReason, Intent};
use crate::net::Address;
use crate::protocol::{Name, Seconds};
use crate::script::{OrderLine, OrderReader, ScriptEffect, ScriptLine, ScriptSession};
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
    script: ScriptSession,
    out: BackgroundWriter,
    /// Why printing has stopped.
    output_error: Option<BackgroundWriterError>,
}

pub async fn run(args: BotArgs) -> Result<(), AppError> {
    let home = UserFiles::find()?;
    let session_setup = args.guest.session_setup(args.address, home.clone(), Name::new("Bot"), None)?;
    let wish = args.guest.successor_wish(SuccessorChoice::Off, home, session_setup.options.name.clone());
    let mut signals = ExitSignals::listen()?;
    let script =
        ScriptSession::default().playing(!args.idle && !args.stdin && !args.guest.watch).with_frames(args.trace);
    let (mut session, out) = (ClientSession::start(session_setup)?, BackgroundWriter::start(io::stdout()));
    session.volunteer(wish);
    let mut bot = BotCommandSession { session, script, out, output_error: None };
    let mut requests = if args.stdin { read_stdin() } else { mpsc::channel(1).1 };
    let mut reading = args.stdin;
    let mut time_up = std::pin::pin!(tokio::time::sleep(args.seconds.unwrap_or(Duration::MAX)));
    let ending = loop {
        bot.follow_reports();
        if let Some(ending) = bot.session.ending() {
            break ending.clone();
        }
        let (takes_orders, clock) = (bot.script.takes_orders(bot.session.state()), bot.session.clock());
        tokio::select! {
            () = bot.session.advance() => {}
            request = requests.recv(), if reading && takes_orders => match request {
                Some(request) => bot.carry_out(request),
                None if args.seconds.is_some() => reading = false,
                None => bot.session.intend(Intent::StepAway),
            },
            () = clock.until(bot.script.waits_until()) => bot.end_wait(),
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

/// Ends with standard input.
fn read_stdin() -> mpsc::Receiver<OrderLine> {
    let (sender, orders) = mpsc::channel(1);
    std::thread::spawn(move || OrderReader::new(io::stdin().lock()).all(|line| sender.blocking_send(line).is_ok()));
    orders
}

impl BotCommandSession {
    fn follow_reports(&mut self) {
        for warning in self.session.warnings() {
            print_error(format!("warning: {warning}"));
        }
        let mut reports = self.session.reports();
        if reports.iter().any(|report| matches!(report, ClientReport::Frame(_))) {
            self.script.play(self.session.state()).into_iter().for_each(|intent| self.session.intend(intent));
            reports.extend(self.session.reports());
        }
        for report in reports {
            if let Some(line) = self.script.line_for(&report, self.session.state(), self.session.clock().now()) {
                self.print(&line);
            }
        }
    }

    fn carry_out(&mut self, line: OrderLine) {
        for effect in self.script.handle_order(line, self.session.state(), self.session.clock().now()) {
            match effect {
                ScriptEffect::Print(answer) => self.print(&answer),
                ScriptEffect::Intend(intent) => self.session.intend(intent),
                ScriptEffect::Cut => self.session.cut(),
                ScriptEffect::Heal => self.session.heal(),
            }
        }
    }

    fn end_wait(&mut self) {
        if let Some(line) = self.script.end_wait(self.session.clock().now()) {
            self.print(&line);
        }
    }

    /// After one lost line none is printed, so that what was printed has no gap.
    fn print(&mut self, line: &ScriptLine) {
        if self.output_error.is_none() {
            self.output_error = self.out.send(line.bytes()).err();
        }
    }
}
