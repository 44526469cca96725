//! `emberline host --headless`.

use super::Failure;
use super::hosting::{HostOptions, Hosting};
use super::log::Log;
use super::platform::{Signal, Signals, raise_file_limit, user_name};
use super::spool::Spool;
use crate::host::Stop;
use crate::protocol::Name;
use crate::store::Home;

pub async fn run(options: HostOptions, name: Option<Name>) -> Result<(), Failure> {
    let mut signals = Signals::listen()?;
    let _log = Log::start(options.log_format.unwrap_or_default(), options.verbose);
    // The usual hook writes to standard error itself, which could hold up the other rooms.
    std::panic::set_hook(Box::new(|panic| tracing::error!(panic = panic.to_string(), "bug")));
    raise_file_limit();
    let plan = options.plan(&Home::find()?, name.unwrap_or_else(user_name))?;
    let (saves, fingerprint) = (plan.saves.clone(), plan.identity.fingerprint());
    let hosting = Hosting::start(plan)?;
    let out = Spool::start(std::io::stdout());
    if let (Some(address), Some(invite)) = (hosting.local_addr(), hosting.invite()) {
        tracing::info!(%address, %fingerprint, saves = %saves.display(), "listening");
        // The invite is a secret, so it stays out of the log.
        _ = out.send(format!("Listening on {address}\nInvite: {invite}\n").into_bytes());
    }
    let stop = tokio::select! {
        signal = signals.next() => if signal == Signal::Interrupt { Stop::Close } else { Stop::Restart },
        () = hosting.ended() => Stop::Restart,
        () = stdin_closed(), if options.until_stdin_closes => Stop::Close,
    };
    let stopped = hosting.stop(stop);
    _ = out.drain();
    stopped
}

async fn stdin_closed() {
    let (open, closed) = tokio::sync::oneshot::channel::<()>();
    std::thread::spawn(move || {
        _ = std::io::copy(&mut std::io::stdin(), &mut std::io::sink());
        drop(open);
    });
    _ = closed.await;
}
