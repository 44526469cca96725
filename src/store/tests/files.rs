//! Tickets, known hosts, the codex, settings and the host key.

use std::collections::BTreeMap;
use std::fs;

use tempfile::{TempDir, tempdir};

use crate::client::{Codex, CodexEntry, Ticket, TicketBody, TicketWriteUrgency};
use crate::game::{EnemyKind, SiteKind};
use crate::protocol::{Fingerprint, Name, RoomName, Secret};
use crate::store::*;

fn home() -> (TempDir, UserFiles) {
    let folder = tempdir().unwrap();
    let home = UserFiles::at(&folder.path().join("home"));
    (folder, home)
}

fn ticket(secret: u8) -> Ticket {
    let holder =
        TicketBody { room: RoomName::default(), name: Name::new("Bo"), secret: Secret([secret; 32]), seat: None };
    Ticket {
        version: Ticket::VERSION,
        address: "box".into(),
        fingerprint: Fingerprint::of(b"key"),
        stray: false,
        holder,
    }
}

fn listed(tickets: &TicketStore) -> Vec<ListedTicket> {
    tickets.list().unwrap().0
}

#[test]
fn a_ticket_is_locked_while_in_use_and_keeps_its_last_update() {
    let (_folder, home) = home();
    let tickets = home.tickets();
    let mut held = tickets.create(ticket(1), TicketWriteUrgency::Blocking).unwrap();
    let seen = listed(&tickets).remove(0);
    assert!(seen.in_use && tickets.claim(&seen).unwrap().is_none());

    for n in 0..500 {
        held.update(
            Ticket { holder: TicketBody { name: Name::new(&format!("Bo {n}")), ..ticket(1).holder }, ..ticket(1) },
            TicketWriteUrgency::Lazy,
        );
    }
    drop(held);
    let again = tickets.claim(&seen).unwrap().unwrap();
    assert_eq!(&*again.ticket().holder.name, "Bo 499");
    again.discard();
    assert!(listed(&tickets).is_empty() && tickets.claim(&seen).unwrap().is_none());
}

#[test]
fn a_takeover_leaves_one_ticket_for_the_seat() {
    let (folder, home) = home();
    let tickets = home.tickets();
    let loser = tickets.create(ticket(1), TicketWriteUrgency::Blocking).unwrap();
    let winner = tickets.take_over(&listed(&tickets)[0]).unwrap();
    assert_eq!(winner.ticket(), loser.ticket());
    drop(loser);
    assert!(matches!(&listed(&tickets)[..], [only] if only.in_use));
    // The winner's ticket, spare and lock, and the folder's lock.
    assert_eq!(fs::read_dir(folder.path().join("home/tickets")).unwrap().count(), 4);
}

#[test]
fn a_bad_ticket_is_named_and_hides_no_other() {
    let (folder, home) = home();
    drop(home.tickets().create(ticket(1), TicketWriteUrgency::Blocking).unwrap());
    fs::write(folder.path().join("home/tickets/later.toml"), "version = 9\n").unwrap();
    let (good, bad) = home.tickets().list().unwrap();
    assert_eq!(good.len(), 1);
    assert!(
        bad[0].to_string().ends_with("later.toml: is version 9 and this release reads version 1; update Emberline")
    );
}

#[cfg(unix)]
#[test]
fn secrets_are_for_their_owner_only() {
    use std::os::unix::fs::PermissionsExt;
    let (folder, home) = home();
    home.host_key().read_or_make(|| "key".into()).unwrap();
    let _held = home.tickets().create(ticket(1), TicketWriteUrgency::Blocking).unwrap();
    let tickets = folder.path().join("home/tickets");
    let files = fs::read_dir(&tickets).unwrap().map(|entry| entry.unwrap().path());
    for path in files.chain([tickets, home.host_key().path]) {
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o077, 0, "{path:?}");
    }
}

#[test]
fn the_host_key_is_made_once_and_never_replaced_in_silence() {
    let (_folder, home) = home();
    let (file, read) = (home.host_key(), |new: &str| home.host_key().read_or_make(|| new.into()).map(|key| key.pem));
    assert_eq!((read("first").unwrap(), read("second").unwrap()), ("first".into(), "first".into()));
    fs::remove_file(&file.path).unwrap();
    assert!(read("third").unwrap_err().to_string().contains("delete host_key.made"));
    fs::remove_file(file.path.with_extension("made")).unwrap();
    assert_eq!(read("fourth").unwrap(), "fourth");
}

#[test]
fn what_a_power_cut_leaves_of_a_small_file_does_no_harm() {
    let (folder, home) = home();
    drop(home.tickets().create(ticket(1), TicketWriteUrgency::Blocking).unwrap());
    let mut tickets = fs::read_dir(folder.path().join("home/tickets")).unwrap().map(|entry| entry.unwrap().path());
    let path = tickets.find(|path| path.extension().is_some_and(|it| it == "toml")).unwrap();
    let whole = fs::read(&path).unwrap();
    for remains in [&[][..], &[0; 300], &whole[..whole.len() / 2]] {
        fs::write(&path, remains).unwrap();
        assert_eq!(home.tickets().claim(&listed(&home.tickets())[0]).unwrap().unwrap().ticket(), &ticket(1));
    }
    for remains in [&[][..], &[0; 300]] {
        fs::write(folder.path().join("home/records.toml"), remains).unwrap();
        assert!(home.records().unwrap().is_empty());
    }
}

#[test]
fn a_ticket_is_not_deleted_for_its_age() {
    let (folder, home) = home();
    drop(home.tickets().create(ticket(1), TicketWriteUrgency::Blocking).unwrap());
    for entry in fs::read_dir(folder.path().join("home/tickets")).unwrap().flatten() {
        fs::File::options().write(true).open(entry.path()).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    }
    assert_eq!(listed(&home.tickets()).len(), 1);
}

#[test]
fn known_hosts_are_remembered_and_a_broken_list_is_not_overwritten() {
    let (_folder, home) = home();
    let key = Fingerprint::of(b"key");
    assert_eq!(home.known_host("box:7717").unwrap(), None);
    home.remember_host("box:7717", key).unwrap();
    assert_eq!((home.known_host("box:7717").unwrap(), home.known_host("box:1").unwrap()), (Some(key), None));

    fs::write(home.known_hosts_path(), "version = 1\noops").unwrap();
    assert!(home.remember_host("box:1", key).unwrap_err().to_string().contains("known_hosts.toml: line 2"));
    assert_eq!(fs::read_to_string(home.known_hosts_path()).unwrap(), "version = 1\noops");
}

#[test]
fn settings_are_read_as_editors_save_them() {
    type Settings = BTreeMap<String, u32>;
    let (_folder, home) = home();
    assert_eq!(home.settings::<Settings>().unwrap(), Settings::new());
    let settings = Settings::from([("speed".into(), 3)]);
    home.save_settings(&Settings::new(), &settings).unwrap();
    assert_eq!(home.settings::<Settings>().unwrap(), settings);
    fs::write(home.settings_path(), "\u{feff}  speed = 3 \r\n").unwrap();
    assert_eq!(home.settings::<Settings>().unwrap(), settings);
    fs::write(home.settings_path(), "#".repeat(2 << 20)).unwrap();
    assert!(matches!(home.settings::<Settings>().unwrap_err().problem, FileProblem::TooLarge));
}

#[test]
fn the_codex_only_grows_and_keeps_what_a_newer_version_wrote() {
    let folder = tempdir().unwrap();
    let (home, path) = (UserFiles::at(folder.path()), folder.path().join("codex.toml"));
    home.add_to_codex(&Codex::default()).unwrap();
    assert!(!path.exists() && home.codex().unwrap() == Codex::default());

    fs::write(&path, "version = 1\nperil_won = 2\nmet = ['enemy.brute', 'relic.from_the_future']").unwrap();
    let seen = Codex { met: [CodexEntry::Site(SiteKind::Shrine)].into(), peril_won: Some(1.into()) };
    home.add_to_codex(&seen).unwrap();
    let met = [CodexEntry::Enemy(EnemyKind::Brute), CodexEntry::Site(SiteKind::Shrine)].into();
    assert_eq!(home.codex().unwrap(), Codex { met, peril_won: Some(2.into()) });
    let text = fs::read_to_string(&path).unwrap();
    assert!(text.contains("relic.from_the_future"), "{text}");

    fs::write(&path, "met = 7").unwrap();
    assert!(home.add_to_codex(&seen).is_err() && fs::read_to_string(&path).unwrap() == "met = 7");
}

#[test]
fn a_zeroed_file_is_reported_and_an_empty_one_is_not() {
    let (_folder, home) = home();
    home.remember_host("cave:7717", Fingerprint([1; 16])).unwrap();
    for (text, is_error) in [("\0\0\0", true), ("", false)] {
        [home.known_hosts_path(), home.settings_path()].iter().for_each(|path| fs::write(path, text).unwrap());
        assert_eq!(home.known_host("cave:7717").is_err(), is_error);
        assert_eq!(home.settings::<BTreeMap<String, String>>().is_err(), is_error);
    }
}
