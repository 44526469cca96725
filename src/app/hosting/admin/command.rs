//! `emberline admin`.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use tokio::time::{sleep, timeout};

use super::{ANSWER_WITHIN, Answer, Order, RETRY_AFTER, receive, send, status};
use crate::app::hosting::HostOptions;
use crate::app::platform::connect_admin;
use crate::app::{Failure, print};
use crate::store::{Home, Saves};

#[derive(clap::Args)]
pub struct AdminArgs {
    #[command(subcommand)]
    order: Order,
    /// The host's saves folder, if it was given one
    #[arg(long, global = true, value_name = "DIR")]
    saves: Option<PathBuf>,
    /// The host's config file, if that names the saves folder
    #[arg(long, global = true, value_name = "FILE")]
    config: Option<PathBuf>,
}

pub async fn administer(AdminArgs { order, saves, config }: AdminArgs) -> Result<(), Failure> {
    let mut options = HostOptions { config, ..HostOptions::default() };
    options.game.saves = saves;
    let saves = match options.with_config()?.game.saves {
        Some(saves) => saves,
        None => Home::find()?.saves_dir(),
    };
    let exchange = async {
        let mut stream = connect_admin(&saves).await?;
        send(&mut stream, &order).await?;
        let answer = receive(&mut stream).await?;
        // So that a script may start the next host, or copy the save, at once.
        while matches!(order, Order::Stop { .. }) && Saves::are_in_use(&saves) {
            sleep(RETRY_AFTER).await;
        }
        Ok(answer)
    };
    let answer = timeout(ANSWER_WITHIN, exchange).await.unwrap_or_else(|late| Err(io::Error::from(late)));
    match answer.map_err(|error| unreached(&saves, &error))? {
        Answer::Done => print("Done.\n"),
        Answer::Invite(invite) => print(format!("{invite}\n")),
        Answer::Status(rooms) if matches!(order, Order::Status { json: true }) => {
            print(format!("{}\n", status::json(&rooms)))
        }
        Answer::Status(rooms) => print(status::table(&rooms)),
        Answer::Refused(cause) => Err(Failure::Failed(cause)),
    }
}

fn unreached(saves: &Path, error: &io::Error) -> Failure {
    let saves = saves.display();
    Failure::Failed(match error.kind() {
        ErrorKind::NotFound | ErrorKind::ConnectionRefused => {
            format!("no host is running on {saves}; give the --saves, --config or EMBERLINE_HOME that the host has")
        }
        ErrorKind::PermissionDenied => format!("the host on {saves} is another user's; run this as that user"),
        ErrorKind::InvalidInput => format!("{saves} is too long a path for a socket; give the host a shorter --saves"),
        _ => format!("the host on {saves} did not answer ({error}); check its log, and that it is this release"),
    })
}
