//! `emberline host --headless`.

use std::convert::Infallible;
use std::ops::ControlFlow;
use std::sync::mpsc;

use super::AppError;
use super::background_writer::BackgroundWriter;
use super::host_args::HostArgs;
use super::hosting::{HostHandle, HostServer, HostShutdown, InProcessHostEndpoint};
use super::log::LogGuard;
use super::platform::{ExitSignal, ExitSignals, is_supervised, raise_file_limit, user_name};
use crate::host::HostStopMode;
use crate::protocol::{HostStopPlan, Name, PortState};
use crate::ssh_guest::{GuestShell, SshCommand};
use crate::store::UserFiles;

/// For a supervisor: the players were told to wait, so start the host again. `EX_TEMPFAIL` in sysexits.h.
const STATUS_RESTART: i32 = 75;
/// For a supervisor: the last save failed, but the host was stopped for good. `EX_IOERR` in sysexits.h.
const STATUS_CLOSED_UNSAVED: i32 = 74;

pub async fn run(options: HostArgs, name: Option<Name>) -> Result<(), AppError> {
    let (stopping, stop_plan) = mpsc::channel();
    let outcome = serve(HostArgs { is_headless: true, ..options }, name, stopping).await;
    match (stop_plan.try_recv(), outcome) {
        (Ok(plan), Ok(())) if plan.expects_restart && is_supervised() => std::process::exit(STATUS_RESTART),
        // The log has said that it was not saved.
        (Ok(plan), Err(_)) if !plan.expects_restart && is_supervised() => std::process::exit(STATUS_CLOSED_UNSAVED),
        (_, outcome) => outcome,
    }
}

/// `stopping` is told how the host stops, whether a signal or `admin stop` decided that.
async fn serve(flags: HostArgs, name: Option<Name>, stopping: mpsc::Sender<HostStopPlan>) -> Result<(), AppError> {
    let options = flags.clone().with_config()?;
    let mut signals = ExitSignals::listen()?;
    let _log = LogGuard::start(options.log_format.unwrap_or_default(), options.verbose);
    // The usual hook writes to standard error itself, which could hold up the other rooms.
    std::panic::set_hook(Box::new(|panic| tracing::error!(panic = panic.to_string(), "bug")));
    raise_file_limit();
    let home = UserFiles::find()?;
    let mut setup = options.setup(&home, name.unwrap_or_else(user_name))?;
    setup.reloader = Some(flags.reloader(options.clone(), home));
    let (saves, fingerprint) = (setup.saves.clone(), setup.host_key.fingerprint());
    let hosting = HostHandle::start_with(setup, async move |mut server: HostServer| {
        loop {
            if let ControlFlow::Break(shutdown) = server.step().await {
                if let HostShutdown::Orderly(plan) = shutdown {
                    _ = stopping.send(plan);
                }
                return server.shut_down(shutdown).await;
            }
        }
    })?;
    let out = BackgroundWriter::start(std::io::stdout());
    if let Some(address) = hosting.local_addr() {
        tracing::info!(%address, %fingerprint, saves = %saves.display(), "listening");
        _ = out.send(format!("Listening on {address}\n").into_bytes());
    }
    let stop = tokio::select! {
        biased;
        never = print_each_invite(hosting.local_endpoint(), &out) => match never {},
        signal = signals.next() => if signal == ExitSignal::Interrupt { HostStopMode::Close } else { HostStopMode::Restart },
        () = hosting.ended() => HostStopMode::Restart,
        () = stdin_closed(), if options.until_stdin_closes => HostStopMode::Close,
    };
    let stopped = hosting.stop(stop);
    _ = out.drain();
    stopped
}

/// The invite is a secret, so it stays out of the log.
async fn print_each_invite(endpoint: InProcessHostEndpoint, out: &BackgroundWriter) -> Infallible {
    let InProcessHostEndpoint { mut invite, mut port, ssh_fingerprint, .. } = endpoint;
    // A script takes the first invite, so that one waits for the router.
    _ = port.wait_for(|port| *port != PortState::Asking).await.is_ok();
    let (mut printed, mut said) = (None, None);
    loop {
        let state = *port.borrow_and_update();
        let router = state.sentence().filter(|_| said != Some(state));
        said = Some(state);
        let mut lines: Vec<_> = router.map(|words| format!("Router: {words}\n")).into_iter().collect();
        if let Some(new) = invite.borrow_and_update().clone().filter(|new| printed.as_ref() != Some(new)) {
            lines.push(format!("Invite: {new}\n"));
            if let Some(key) = ssh_fingerprint.get() {
                let command = SshCommand::to(&new.host, new.port);
                let [unix, windows] = [GuestShell::Unix, GuestShell::PowerShell].map(|it| command.redial_loop(it));
                lines.push(format!("By ssh: {unix}\nIn PowerShell: {windows}\n"));
                let inside = new.inside.map(|at| command.moved_to(at.into()).redial_loop(GuestShell::Unix));
                lines.extend(inside.map(|unix| format!("By ssh on this network: {unix}\n")));
                lines.push(format!("SSH key: {key}\n"));
            }
            printed = Some(new);
        }
        _ = out.send(lines.concat().into_bytes());
        let changed = tokio::select! {
            changed = invite.changed() => changed,
            changed = port.changed() => changed,
        };
        if changed.is_err() {
            return std::future::pending().await;
        }
    }
}

async fn stdin_closed() {
    let (open, closed) = tokio::sync::oneshot::channel::<()>();
    std::thread::spawn(move || {
        _ = std::io::copy(&mut std::io::stdin(), &mut std::io::sink());
        drop(open);
    });
    _ = closed.await;
}
