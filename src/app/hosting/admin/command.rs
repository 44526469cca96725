//! `emberline admin`.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use tokio::time::{sleep, timeout};

use super::{ANSWER_WITHIN, AdminRequest, AdminResponse, RETRY_AFTER, receive, send, status};
use crate::app::hosting::HostArgs;
use crate::app::platform::connect_admin;
use crate::app::{AppError, print};
use crate::store::{SaveFile, UserFiles};

#[derive(clap::Args)]
pub struct AdminArgs {
    #[command(subcommand)]
    order: AdminRequest,
    /// The host's saves folder, if it was given one
    #[arg(long, global = true, value_name = "DIR")]
    saves: Option<PathBuf>,
    /// The host's config file, if that names the saves folder
    #[arg(long, global = true, value_name = "FILE")]
    config: Option<PathBuf>,
}

pub async fn administer(AdminArgs { order, saves, config }: AdminArgs) -> Result<(), AppError> {
    let mut options = HostArgs { config: config.clone(), ..HostArgs::default() };
    options.game.saves = saves;
    let named_saves = options.with_config()?.game.saves;
    let config_without_saves = config.filter(|_| named_saves.is_none());
    let saves = match named_saves {
        Some(saves) => saves,
        None => UserFiles::find()?.saves_dir(),
    };
    let exchange = async {
        let mut stream = connect_admin(&saves).await?;
        send(&mut stream, &order).await?;
        let answer = receive(&mut stream).await?;
        // So that a script may start the next host, or copy the save, at once.
        while matches!(order, AdminRequest::Stop { .. }) && SaveFile::are_in_use(&saves) {
            sleep(RETRY_AFTER).await;
        }
        Ok(answer)
    };
    let answer = timeout(ANSWER_WITHIN, exchange).await.unwrap_or_else(|late| Err(io::Error::from(late)));
    match answer.map_err(|error| unreached(&saves, config_without_saves.as_deref(), &error))? {
        AdminResponse::Done => print("Done.\n"),
        AdminResponse::Invite(invite) => print(format!("{invite}\n")),
        AdminResponse::Status(rooms) if matches!(order, AdminRequest::Status { json: true }) => {
            print(format!("{}\n", status::json(&rooms)))
        }
        AdminResponse::Status(rooms) => print(status::table(&rooms)),
        AdminResponse::Refused(cause) => Err(AppError::Failed(cause)),
    }
}

fn unreached(saves: &Path, config_without_saves: Option<&Path>, error: &io::Error) -> AppError {
    let saves = saves.display();
    AppError::Failed(match error.kind() {
        ErrorKind::NotFound | ErrorKind::ConnectionRefused => match config_without_saves {
            Some(config) => format!(
                "no host is running on {saves}, and {} does not name a saves folder; \
                 set `saves` in it to the folder that the host logs when it starts, or give --saves",
                config.display()
            ),
            None => {
                format!("no host is running on {saves}; give the --saves, --config or EMBERLINE_HOME that the host has")
            }
        },
        ErrorKind::PermissionDenied => format!("the host on {saves} is another user's; run this as that user"),
        ErrorKind::InvalidInput => format!("{saves} is too long a path for a socket; give the host a shorter --saves"),
        _ => format!("the host on {saves} did not answer ({error}); check its log, and that it is this release"),
    })
}
