//! `emberline host --headless`.

use super::AppError;
use super::background_writer::BackgroundWriter;
use super::hosting::{HostArgs, HostHandle};
use super::log::LogGuard;
use super::platform::{Signal, Signals, raise_file_limit, user_name};
use crate::host::StopMode;
use crate::protocol::Name;
use crate::store::UserFiles;

pub async fn run(options: HostArgs, name: Option<Name>) -> Result<(), AppError> {
    let mut signals = Signals::listen()?;
    let _log = LogGuard::start(options.log_format.unwrap_or_default(), options.verbose);
    // The usual hook writes to standard error itself, which could hold up the other rooms.
    std::panic::set_hook(Box::new(|panic| tracing::error!(panic = panic.to_string(), "bug")));
    raise_file_limit();
    let setup = options.setup(&UserFiles::find()?, name.unwrap_or_else(user_name))?;
    let (saves, fingerprint) = (setup.saves.clone(), setup.host_key.fingerprint());
    let hosting = HostHandle::start(setup)?;
    let out = BackgroundWriter::start(std::io::stdout());
    if let (Some(address), Some(invite)) = (hosting.local_addr(), hosting.invite()) {
        tracing::info!(%address, %fingerprint, saves = %saves.display(), "listening");
        // The invite is a secret, so it stays out of the log.
        _ = out.send(format!("Listening on {address}\nInvite: {invite}\n").into_bytes());
    }
    let stop = tokio::select! {
        signal = signals.next() => if signal == Signal::Interrupt { StopMode::Close } else { StopMode::Restart },
        () = hosting.ended() => StopMode::Restart,
        () = stdin_closed(), if options.until_stdin_closes => StopMode::Close,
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
