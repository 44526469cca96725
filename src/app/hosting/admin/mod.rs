//! Orders for a running host, and its answers: one JSON line each way on an owner-only local channel.

mod command;
mod server;
mod status;

use std::io;
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader};

pub use self::command::{AdminArgs, administer};
pub(super) use self::server::AdminServer;
use crate::game::SeatId;
use crate::host::RoomStatus;
use crate::net::Address;
use crate::protocol::RoomName;

const MAX_LINE_BYTES: u64 = 4 << 20;
const ANSWER_WITHIN: Duration = Duration::from_secs(10);
const RETRY_AFTER: Duration = Duration::from_millis(20);

#[derive(Clone, Debug, Serialize, Deserialize, clap::Subcommand)]
#[serde(rename_all = "snake_case")]
pub(super) enum AdminRequest {
    /// List the rooms and who sits in them
    Status {
        /// Print one JSON object
        #[arg(long)]
        json: bool,
    },
    /// Print a room's invite
    Invite {
        #[arg(long, default_value = "main", value_name = "NAME")]
        room: RoomName,
    },
    /// Remove a player from the run
    Kick {
        #[arg(value_parser = seat_number)]
        seat: SeatId,
        #[arg(long, default_value = "main", value_name = "NAME")]
        room: RoomName,
    },
    /// Hold an absent player's seat for longer
    Extend {
        #[arg(value_parser = seat_number)]
        seat: SeatId,
        #[arg(default_value_t = 120, value_parser = clap::value_parser!(u32).range(1..=86_400))]
        seconds: u32,
        #[arg(long, default_value = "main", value_name = "NAME")]
        room: RoomName,
    },
    /// Keep newcomers out of a room until its run ends
    Lock {
        #[arg(long, default_value = "main", value_name = "NAME")]
        room: RoomName,
    },
    /// Let newcomers in again
    Unlock {
        #[arg(long, default_value = "main", value_name = "NAME")]
        room: RoomName,
    },
    /// Save every run and stop the host
    Stop {
        /// Tell the players to wait for the host to come back
        #[arg(long)]
        restart: bool,
    },
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum AdminResponse {
    Done,
    Status(Vec<RoomStatus>),
    Invite(Address),
    Refused(String),
}

fn seat_number(text: &str) -> Result<SeatId, Box<dyn std::error::Error + Send + Sync>> {
    Ok(text.trim().parse::<u8>()?.try_into()?)
}

async fn send(stream: &mut (impl AsyncWrite + Unpin), message: &impl Serialize) -> io::Result<()> {
    stream.write_all((serde_json::to_string(message)? + "\n").as_bytes()).await
}

async fn receive<T: DeserializeOwned>(stream: &mut (impl AsyncRead + Unpin)) -> io::Result<T> {
    let mut line = String::new();
    BufReader::new(stream.take(MAX_LINE_BYTES)).read_line(&mut line).await?;
    Ok(serde_json::from_str(&line)?)
}
