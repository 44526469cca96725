//! `emberline admin`, and the host's end of it: one JSON line each way on an owner-only local channel.

use std::fmt::Write as _;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::sync::{mpsc, oneshot};
use tokio::task::AbortHandle;
use tokio::time::{sleep, timeout};
use tracing::info;
use unicode_width::UnicodeWidthStr;

use super::HostOptions;
use super::server::Command;
use crate::app::platform::{AdminListener, connect_admin};
use crate::app::words::{phase_word, presence_word};
use crate::app::{Failure, print};
use crate::game::SeatId;
use crate::host::{RoomStatus, SeatStatus, Stop};
use crate::net::Address;
use crate::protocol::{Presence, RoomName, spoken};
use crate::store::{Home, Saves};

const STATUS_VERSION: u32 = 1;
const MAX_LINE_BYTES: u64 = 4 << 20;
const ANSWER_WITHIN: Duration = Duration::from_secs(10);
const RETRY_AFTER: Duration = Duration::from_millis(20);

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

#[derive(Clone, Debug, Serialize, Deserialize, clap::Subcommand)]
#[serde(rename_all = "snake_case")]
pub(super) enum Order {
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
pub(super) enum Answer {
    Done,
    Status(Vec<RoomStatus>),
    Invite(Address),
    Refused(String),
}

impl Order {
    fn log(&self) {
        match self {
            Self::Status { .. } => {}
            Self::Invite { room } => info!(order = "invite", %room, "admin"),
            Self::Kick { seat, room } => info!(order = "kick", %room, seat = seat.number(), "admin"),
            Self::Extend { seat, seconds, room } => {
                info!(order = "extend", %room, seat = seat.number(), seconds, "admin")
            }
            Self::Lock { room } => info!(order = "lock", %room, "admin"),
            Self::Unlock { room } => info!(order = "unlock", %room, "admin"),
            Self::Stop { restart } => info!(order = "stop", restart, "admin"),
        }
    }
}

fn seat_number(text: &str) -> Result<SeatId, Box<dyn std::error::Error + Send + Sync>> {
    Ok(text.trim().parse::<u8>()?.try_into()?)
}

/// Takes orders until dropped.
pub(super) struct Desk(AbortHandle);

impl Desk {
    pub fn open(saves: &Path, commands: mpsc::Sender<Command>) -> io::Result<Self> {
        let mut listener = AdminListener::bind(saves)?;
        let task = tokio::spawn(async move {
            loop {
                match listener.accept().await {
                    Ok(stream) => _ = tokio::spawn(timeout(ANSWER_WITHIN, take_order(stream, commands.clone()))),
                    Err(_) => sleep(RETRY_AFTER).await,
                }
            }
        });
        Ok(Self(task.abort_handle()))
    }
}

impl Drop for Desk {
    fn drop(&mut self) {
        self.0.abort();
    }
}

async fn take_order(
    mut stream: impl AsyncRead + AsyncWrite + Unpin,
    commands: mpsc::Sender<Command>,
) -> io::Result<()> {
    let order: Order = receive(&mut stream).await?;
    let (reply, answer) = oneshot::channel();
    _ = commands.send(Command::Admin(order.clone(), reply)).await;
    let answer = answer.await.map_err(io::Error::other)?;
    if !matches!(answer, Answer::Refused(_)) {
        order.log();
    }
    send(&mut stream, &answer).await?;
    if let Order::Stop { restart } = order {
        _ = commands.send(Command::Stop(if restart { Stop::Restart } else { Stop::Close })).await;
    }
    Ok(())
}

async fn send(stream: &mut (impl AsyncWrite + Unpin), message: &impl Serialize) -> io::Result<()> {
    stream.write_all((serde_json::to_string(message)? + "\n").as_bytes()).await
}

async fn receive<T: DeserializeOwned>(stream: &mut (impl AsyncRead + Unpin)) -> io::Result<T> {
    let mut line = String::new();
    BufReader::new(stream.take(MAX_LINE_BYTES)).read_line(&mut line).await?;
    Ok(serde_json::from_str(&line)?)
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
        Answer::Status(rooms) if matches!(order, Order::Status { json: true }) => print(format!("{}\n", json(&rooms))),
        Answer::Status(rooms) => print(table(&rooms)),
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

/// The seat's state in a word, and its countdown if one is running.
fn standing(room: &RoomStatus, seat: &SeatStatus) -> (&'static str, Option<Duration>) {
    let left = if let Presence::Away(absence) = seat.presence { absence.time_left(room.tick) } else { None };
    (presence_word(seat.presence), left)
}

/// Shaped here, so that a change to the host's types cannot change what scripts read.
fn json(rooms: &[RoomStatus]) -> serde_json::Value {
    let room = |room: &RoomStatus| {
        let seats = room.seats.iter().map(|seat| {
            let (state, left) = standing(room, seat);
            let seconds_left = left.map(|left| left.as_secs());
            serde_json::json!({ "seat": seat.seat, "name": seat.name, "state": state, "seconds_left": seconds_left })
        });
        serde_json::json!({
            "room": room.room,
            "phase": phase_word(room.phase),
            "tick": room.tick,
            "rules": room.rules.set,
            "capacity": room.capacity,
            "locked": room.locked,
            "seats": seats.collect::<Vec<_>>(),
        })
    };
    serde_json::json!({ "version": STATUS_VERSION, "rooms": rooms.iter().map(room).collect::<Vec<_>>() })
}

fn table(rooms: &[RoomStatus]) -> String {
    let mut text = String::from(if rooms.is_empty() { "The host is up, and nobody is playing.\n" } else { "" });
    for room in rooms {
        let (phase, lock) = (phase_word(room.phase), if room.locked { ", locked" } else { "" });
        _ = writeln!(text, "{}: {phase}, {} rules, {} seats{lock}", room.room, room.rules.set, room.capacity);
        for seat in &room.seats {
            let (state, left) = standing(room, seat);
            let left = left.map(|left| format!(", {} left", spoken(left))).unwrap_or_default();
            let gap = " ".repeat(16_usize.saturating_sub(seat.name.width()));
            _ = writeln!(text, "  {}  {}{gap}{state}{left}", seat.seat, seat.name);
        }
    }
    text
}
