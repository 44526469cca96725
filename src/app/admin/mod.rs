//! `emberline admin`.

mod backup;
mod lists;
mod status;

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use tokio::time::{sleep, timeout};

use crate::app::host_args::saves_in_config;
use crate::app::hosting::admin_message::{ANSWER_WITHIN, AdminRequest, AdminResponse, RETRY_AFTER, receive, send};
use crate::app::platform::connect_admin;
use crate::app::{AppError, print, print_error};
use crate::store::{HostKeyFile, HostRecords, SaveError, SaveFolder, UserFiles};

const LOCALS_NEED_NONE: &str = "A newcomer on the host's own network, or any on a public host, needs none unless the room is private or has had a password. `emberline admin lock` keeps every newcomer out.";
const RELOADED: &str = "Reloaded. Runs that have been opened keep their settings.\n";

#[derive(clap::Args)]
pub struct AdminArgs {
    #[command(subcommand)]
    order: AdminCommand,
    /// The host's saves folder, if it was given one
    #[arg(long, global = true, value_name = "DIR")]
    saves: Option<PathBuf>,
    /// The host's config file, if that names the saves folder
    #[arg(long, global = true, value_name = "FILE")]
    config: Option<PathBuf>,
}

#[derive(clap::Subcommand)]
enum AdminCommand {
    #[command(flatten)]
    ToHost(AdminRequest),
    /// List finished runs, latest first. The host need not be running
    Results {
        /// Print one JSON object
        #[arg(long)]
        json: bool,
        /// The most to list
        #[arg(long, value_name = "N", default_value_t = 100, value_parser = clap::value_parser!(u32).range(1..=100_000))]
        limit: u32,
    },
    /// Copy the host's key, save and results to a new folder, and verify the copy. Safe during play
    Backup { folder: PathBuf },
    /// Put a backup in place, while the host is stopped. What it replaces is kept
    Restore { folder: PathBuf },
    /// Keep what can be recovered of a save that the host refuses as damaged
    Repair,
}

/// The key is in the user's own folder. A service has another home than whoever gives the order, so where
/// the folder above the saves has or had a key, it is that one.
fn key_for(saves: &Path) -> Result<HostKeyFile, AppError> {
    let above = saves.parent().map(HostKeyFile::in_folder).filter(HostKeyFile::was_made);
    above.map_or_else(|| Ok(UserFiles::find()?.host_key()), Ok)
}

pub async fn run(AdminArgs { order, saves, config }: AdminArgs) -> Result<(), AppError> {
    let named_saves = saves.or(config.as_deref().map(saves_in_config).transpose()?.flatten());
    let config_without_saves = config.filter(|_| named_saves.is_none());
    let saves = match named_saves {
        // Otherwise a slip in the name would put the save there, and the key in the caller's own folder.
        Some(saves) if matches!(order, AdminCommand::Restore { .. }) && !saves.is_dir() => {
            return Err(AppError::bad_file(
                &saves,
                "is not a folder; check the name, or start the host once to make it",
            ));
        }
        Some(saves) => saves,
        None => UserFiles::find()?.saves_dir(),
    };
    let order = match order {
        AdminCommand::ToHost(order) => order,
        AdminCommand::Backup { folder } => return print(backup::back_up(&key_for(&saves)?, &saves, &folder)?),
        AdminCommand::Restore { folder } => return print(backup::restore(&key_for(&saves)?, &saves, &folder)?),
        AdminCommand::Results { .. } if !saves.is_dir() => return Err(SaveError::Missing(saves).into()),
        AdminCommand::Results { json, limit } => {
            let results = HostRecords::in_saves(&saves).latest_results(limit)?;
            return print(if json {
                format!("{}\n", lists::results_json(&results))
            } else {
                lists::results_table(&results)
            });
        }
        AdminCommand::Repair => return print(backup::repair(&saves)?),
    };
    let exchange = async {
        let mut stream = connect_admin(&saves).await?;
        send(&mut stream, &order).await?;
        let answer = receive(&mut stream).await?;
        // So that a script may start the next host, or copy the save, at once.
        while matches!(order, AdminRequest::Stop { .. }) && SaveFolder::at(&saves).is_in_use() {
            sleep(RETRY_AFTER).await;
        }
        Ok(answer)
    };
    let answer = timeout(ANSWER_WITHIN, exchange).await.unwrap_or_else(|late| Err(io::Error::from(late)));
    match answer.map_err(|error| unreached(&saves, config_without_saves.as_deref(), &error))? {
        AdminResponse::Done => print("Done.\n"),
        AdminResponse::Invite(invite) => {
            if let AdminRequest::Revoke { room } = order {
                print_error(format_args!("Earlier invites to room {room} are void. {LOCALS_NEED_NONE}"));
            }
            print(format!("{invite}\n"))
        }
        AdminResponse::Sanctions(list) => print(match order {
            AdminRequest::Bans { json: true } => format!("{}\n", lists::sanctions_json(&list)),
            AdminRequest::Bans { .. } => lists::sanctions_table(&list, ""),
            AdminRequest::Unban { .. } | AdminRequest::Unmute { .. } => lists::sanctions_table(&list, "Lifted the "),
            _ => lists::sanctions_table(&list, "Stored the "),
        }),
        AdminResponse::Reloaded { needs_restart } => print(match needs_restart.join(", ") {
            keys if keys.is_empty() => RELOADED.to_owned(),
            keys => format!("{RELOADED}These have changed too, and need a restart: {keys}.\n"),
        }),
        AdminResponse::Status(status) => match order {
            AdminRequest::Status { json: true } => print(format!("{}\n", status::json(&status))),
            _ => print(status::table(&status)),
        },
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
