//! `emberline rooms`.

use std::fmt::Write;
use std::path::PathBuf;

use serde_json::json;

use super::args::AddressParser;
use super::guest_args::GuestArgs;
use super::session::ClientSession;
use super::{AppError, print};
use crate::client::Intent;
use crate::net::Address;
use crate::protocol::{Hall, HelloPurpose, ListedRoom, Name};
use crate::script::phase_word;
use crate::store::UserFiles;

const LIST_VERSION: u32 = 1;

#[derive(clap::Args)]
pub struct RoomsArgs {
    /// A name, name:port, IP address or invite
    #[arg(value_parser = AddressParser)]
    address: Address,
    /// Read the host's password from this file
    #[arg(long, value_name = "FILE")]
    password_file: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub async fn run(RoomsArgs { address, password_file, json }: RoomsArgs) -> Result<(), AppError> {
    let guest = GuestArgs { password_file, new: true, ..GuestArgs::default() };
    let mut setup = guest.session_setup(address, UserFiles::find()?, Name::new(""), None)?;
    setup.options.purpose = HelloPurpose::Browse;
    let mut session = ClientSession::start(setup)?;
    let hall = loop {
        match (&session.state().hall, session.ending()) {
            (Some(hall), _) => break hall.clone(),
            (None, Some(ending)) => return Err(AppError::Failed(ending.sentence())),
            (None, None) => session.advance().await,
        }
    };
    session.intend(Intent::StepAway);
    session.close().await;
    print(if json { format!("{}\n", as_json(&hall)) } else { table(&hall) })
}

/// Shaped here, so that a change to the protocol cannot change what scripts read.
fn as_json(hall: &Hall) -> serde_json::Value {
    let room = |listed: &ListedRoom| {
        json!({
            "room": listed.room, "phase": phase_word(listed.phase), "players": listed.crew.len(),
            "capacity": listed.capacity, "crew": listed.crew, "gallery": listed.gallery, "daily": listed.is_daily,
            "locked": listed.is_locked, "watchers": listed.watchers,
        })
    };
    json!({ "version": LIST_VERSION, "rooms": hall.rooms.iter().map(room).collect::<Vec<_>>() })
}

fn table(hall: &Hall) -> String {
    let mut text = String::from(if hall.rooms.is_empty() { "No room is open.\n" } else { "" });
    for listed @ ListedRoom { room, phase, gallery, galleries, crew, capacity, .. } in &hall.rooms {
        let marks = [(listed.is_daily, ", daily"), (listed.is_locked, ", locked")];
        let marks: String = marks.into_iter().filter_map(|(holds, mark)| holds.then_some(mark)).collect();
        let (players, names) = (crew.len(), crew.iter().map(|name| &**name).collect::<Vec<_>>().join(", "));
        let phase = phase_word(*phase);
        _ = writeln!(
            text,
            "{room}: {phase}, gallery {gallery} of {galleries}{marks}; {players} of {capacity} seats: {names}"
        );
    }
    text
}
