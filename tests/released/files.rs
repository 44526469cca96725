//! Today's code opens the files that the released binary wrote. The host key among them guards nothing.

use std::fs;
use std::path::Path;

use emberline::client::{ClientReport, CodexEntry, Ticket};
use emberline::game::{Class, Difficulty, Mode, Outcome, Relic};
use emberline::host::{Host, HostConfig};
use emberline::net::{Address, HostKey};
use emberline::protocol::{CrewEventKind, EventKind, Name, RoomName, Secret};
use emberline::store::UserFiles;
use emberline::ui::{ColourMode, MovementStyle, Settings};
use tempfile::TempDir;

use crate::pair::{client_with, connect, host_on_saves};

/// What `emberline admin invite` printed.
const INVITE: &str = "emberline://127.0.0.1:27717/main#rjkqc7acvtix7jbqxl3ojsd2we5cyefdmyocw2mkek";
const RUN: u64 = 3_467_946_761_865_416_275;

pub fn sample(name: &str) -> Vec<u8> {
    fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/released/samples").join(name)).unwrap()
}

/// A folder with these compressed samples in it.
pub fn unpack(names: &[&str]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for name in names {
        let bytes = miniz_oxide::inflate::decompress_to_vec_zlib(&sample(&format!("{name}.zlib"))).unwrap();
        fs::write(folder.path().join(Path::new(name).file_name().unwrap()), bytes).unwrap();
    }
    folder
}

/// A copy, since reading may write.
fn home() -> (TempDir, UserFiles) {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("tickets")).unwrap();
    for name in ["settings.toml", "known_hosts.toml", "records.toml", "tickets/seat-p4kDcD.toml"] {
        fs::write(folder.path().join(name), sample(&format!("home/{name}"))).unwrap();
    }
    let files = UserFiles::at(folder.path());
    (folder, files)
}

pub fn ticket() -> Ticket {
    let (_folder, files) = home();
    let (mut tickets, unreadable) = files.tickets().list().unwrap();
    assert!(tickets.len() == 1 && unreadable.is_empty(), "{unreadable:?}");
    tickets.remove(0).ticket
}

fn invite() -> Address {
    INVITE.parse().unwrap()
}

#[test]
fn a_released_key_gives_the_same_fingerprint_and_invite() {
    let key = HostKey::from_pem(&String::from_utf8(sample("home/host_key.pem")).unwrap()).unwrap();
    let secret = Host::new(HostConfig::new(key.invite_key()), Secret([2; 32])).room_secret(&RoomName::default());
    let today = Address { fingerprint: Some(key.fingerprint()), secret: Some(secret), ..invite() };
    assert_eq!(today.to_string(), INVITE);
}

#[test]
fn released_settings_known_hosts_and_records_are_read() {
    let (_folder, files) = home();
    let Settings { name, class, colour, ascii, light, movement, mouse, .. } = files.settings().unwrap();
    assert_eq!((name, class, colour), (Some(Name::new("Ana")), Some(Class::Scout), ColourMode::TrueColor));
    assert_eq!((ascii, light, movement, mouse), (true, true, MovementStyle::Step, false));

    assert_eq!(files.known_host("127.0.0.1:27718").unwrap(), invite().fingerprint);

    let [record] = &files.records().unwrap()[..] else { panic!("there is one record") };
    assert_eq!((record.outcome, record.difficulty, record.class), (Outcome::GaveUp, Difficulty::Normal, Class::Sapper));
    assert_eq!((record.ended_unix, record.duration.0, record.maps_reached), (1_798_350_011, 26_950, 1));
    assert_eq!((record.crew.len(), record.tally.kills), (5, 7));
    assert_eq!((record.details.mode, files.codex().unwrap()), (Mode::Campaign, Default::default()));
}

#[test]
fn a_released_ticket_returns_to_a_killed_hosts_save_and_is_told_what_was_lost() {
    let ticket = ticket();
    assert_eq!((Some(ticket.fingerprint), &*ticket.holder.name), (invite().fingerprint, "Ana"));
    let seat = ticket.holder.seat.as_ref().unwrap();
    assert_eq!((seat.run.0, seat.number.number(), seat.told.seq.0, seat.allowance.0), (RUN, 1, 19, 180_000));

    let saves = unpack(&["runs.sqlite", "runs.sqlite-wal"]);
    let (mut host, mut client) = (host_on_saves(saves.path()), client_with(ticket));
    let tick = host.probes().find(|probe| probe.id().0 == RUN).unwrap().tick().0;
    // The released client was last shown tick 541. The journal holds at most 5 s, and today's rules cannot replay it.
    assert!((441..541).contains(&tick), "{tick}");

    let reports = connect(&mut host, &mut client);
    let restarted = EventKind::Crew(CrewEventKind::HostRestarted { whole: false, older_save: false });
    assert!(reports.iter().any(|it| matches!(it, ClientReport::Event(line) if line.event.what == restarted)));
    assert_eq!(client.state().seated.as_ref().unwrap().seat.number(), 1);
}

#[test]
fn the_settings_records_and_codex_of_release_0_2_are_read_and_survive_a_rewrite() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["settings.toml", "records.toml", "codex.toml"] {
        fs::write(folder.path().join(name), sample(&format!("0.2.0/{name}"))).unwrap();
    }
    let files = UserFiles::at(folder.path());
    let settings: Settings = files.settings().unwrap();
    assert_eq!((settings.class, settings.ascii), (Some(Class::Warden), false));

    let [record] = &files.records().unwrap()[..] else { panic!("there is one record") };
    let details = &record.details;
    assert_eq!((details.mode, details.seed.as_deref()), (Mode::Descent, Some("7")));
    assert_eq!(details.relics, [Relic::AlarmBell, Relic::HotBlood]);
    files.add_record(record.clone()).unwrap();
    assert_eq!(files.records().unwrap(), [record.clone(), record.clone()]);

    let (met, written) = (files.codex().unwrap().met, String::from_utf8(sample("0.2.0/codex.toml")).unwrap());
    assert!(met.contains(&CodexEntry::Relic(Relic::AlarmBell)) && met.len() == written.matches('.').count());
}
