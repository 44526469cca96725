//! Orders for a running host, and its answers: one JSON line each way on an owner-only local channel.

use std::io;
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader};
use unicode_width::UnicodeWidthStr;

use crate::game::SeatId;
use crate::host::{ClosedRunStatus, RoomStatus, Sanction, SanctionTarget};
use crate::net::Address;
use crate::protocol::{ChatLine, RoomName};

const MAX_LINE_BYTES: u64 = 4 << 20;
pub const ANSWER_WITHIN: Duration = Duration::from_secs(10);
pub const RETRY_AFTER: Duration = Duration::from_millis(20);

#[derive(Clone, Debug, Serialize, Deserialize, clap::Subcommand)]
#[serde(rename_all = "snake_case")]
pub enum AdminRequest {
    /// Show whether the host is saving, its rooms and players, and its closed runs
    Status {
        /// Print one JSON object
        #[arg(long)]
        json: bool,
    },
    /// Print a room's invite
    Invite {
        #[arg(long, default_value = "main", value_name = "NAME")]
        room: RoomName,
        /// Unlist the room from now on, and let nothing but this invite open it
        #[arg(long, conflicts_with = "listed")]
        private: bool,
        /// Undo --private
        #[arg(long)]
        listed: bool,
    },
    /// Void a room's invite, and print its new one. Tickets still work
    Revoke {
        #[arg(long, default_value = "main", value_name = "NAME")]
        room: RoomName,
    },
    /// Remove a player, and keep their key out of this run. `ban` keeps their address out too
    Kick {
        #[arg(value_parser = seat_number)]
        seat: SeatId,
        #[arg(long, default_value = "main", value_name = "NAME")]
        room: RoomName,
    },
    /// Remove a player or a watcher, and keep their key and their address out of this host
    Ban(SanctionArgs),
    /// Lift a ban
    Unban {
        /// A name, key or address, as `bans` shows it
        who: String,
    },
    /// Drop a player's chat and calls, in every room
    Mute(SanctionArgs),
    /// Lift a mute
    Unmute {
        /// A name, key or address, as `bans` shows it
        who: String,
    },
    /// List the bans and the mutes
    Bans {
        /// Print one JSON object
        #[arg(long)]
        json: bool,
    },
    /// Read the config and the password again, with nobody dropped
    Reload,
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
    /// Put a line in the players' chat
    Say {
        #[arg(value_parser = chat_line)]
        text: ChatLine,
        /// [default: every room]
        #[arg(long, value_name = "NAME")]
        room: Option<RoomName>,
    },
    /// Send a room's players away and free its slot. The run is kept, and their tickets open it again
    Close {
        #[arg(long, default_value = "main", value_name = "NAME")]
        room: RoomName,
        /// Delete the run for good
        #[arg(long)]
        drop: bool,
        /// The run to delete, by its number in `status`, in place of the room's
        #[arg(long, value_name = "NUMBER", requires = "drop", conflicts_with = "room")]
        run: Option<u64>,
    },
    /// Move a room's run to a guest's computer, and stop hosting it
    HandOver {
        /// [default: the first successor]
        #[arg(value_parser = seat_number)]
        seat: Option<SeatId>,
        #[arg(long, default_value = "main", value_name = "NAME")]
        room: RoomName,
    },
    /// Play a run on that has halted for want of its successors. They may be playing it too
    CarryOn {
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

#[derive(Clone, Debug, Serialize, Deserialize, clap::Args)]
pub struct SanctionArgs {
    /// A seat's number, a name or a key, as `status` shows it
    #[arg(value_name = "SEAT|NAME")]
    who: String,
    /// [default: main for a seat, and every room for a name]
    #[arg(long, value_name = "NAME")]
    room: Option<RoomName>,
}

impl SanctionArgs {
    pub fn target(&self) -> SanctionTarget {
        match seat_number(&self.who) {
            Ok(seat) => SanctionTarget::Seat(self.room.clone().unwrap_or_default(), seat),
            Err(_) => SanctionTarget::Named(self.room.clone(), self.who.clone()),
        }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AdminResponse {
    Done,
    /// Those that were given, lifted or asked for.
    Sanctions(Vec<Sanction>),
    Reloaded {
        needs_restart: Vec<String>,
    },
    Status(HostStatus),
    Invite(Address),
    Refused(String),
}

/// Everything that `admin status` and the metrics show.
#[derive(Default, Serialize, Deserialize)]
pub struct HostStatus {
    pub release: String,
    /// Why the host is not saving, while it is not.
    pub not_saving: Option<String>,
    pub rooms: Vec<RoomStatus>,
    pub closed_runs: Vec<ClosedRunStatus>,
    pub ssh_guests: usize,
}

fn chat_line(text: &str) -> Result<ChatLine, String> {
    let line = ChatLine::new(text);
    let fits = !line.is_empty() && text.trim().width() <= ChatLine::COLUMNS;
    fits.then_some(line).ok_or(format!("a line has 1 to {} columns", ChatLine::COLUMNS))
}

fn seat_number(text: &str) -> Result<SeatId, Box<dyn std::error::Error + Send + Sync>> {
    Ok(text.trim().parse::<u8>().or(Err("give the seat's number, as `status` shows it"))?.try_into()?)
}

pub async fn send(stream: &mut (impl AsyncWrite + Unpin), message: &impl Serialize) -> io::Result<()> {
    stream.write_all((serde_json::to_string(message)? + "\n").as_bytes()).await
}

pub async fn receive<T: DeserializeOwned>(stream: &mut (impl AsyncRead + Unpin)) -> io::Result<T> {
    let mut line = String::new();
    BufReader::new(stream.take(MAX_LINE_BYTES)).read_line(&mut line).await?;
    Ok(serde_json::from_str(&line)?)
}
