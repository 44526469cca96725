//! Real hosts and sessions in one process, on loopback.

use std::path::Path;
use std::time::Duration;

use clap::Parser;
use tempfile::{TempDir, tempdir};

use super::AppError;
use super::cli::Cli;
use super::host_args::HostArgs;
use super::hosting::{HostHandle, HostSetup, ListenOn, ResumePolicy};
use super::session::{ClientSession, SessionDestination, SessionSetup, TicketChoice};
use crate::client::{ClientReport, CloseReason, Intent, JoinOptions, LinkState};
use crate::game::{Mode, StagedWorldChange, World};
use crate::host::{HashCost, HostStopMode};
use crate::net::{Address, HostKey};
use crate::protocol::{AbsencePolicy, Name, PlayerRequest, Refusal, RoomName, RulesPreset, VoteTopic};
use crate::store::UserFiles;

const PATIENCE: Duration = Duration::from_secs(60);

/// A host, and a plan that starts it again on the same port.
fn host(folder: &TempDir) -> (HostHandle, HostSetup, Address) {
    let mut setup = HostSetup::new(HostKey::generate(), folder.path().join("saves"));
    (setup.listen, setup.config.hash_cost) = (ListenOn::At(([127, 0, 0, 1], 0).into()), HashCost::TRIVIAL);
    setup.config.autostart = Some(1);
    let hosting = HostHandle::start(setup.clone()).unwrap();
    let bound = hosting.local_addr().unwrap();
    (hosting, HostSetup { listen: ListenOn::At(bound), ..setup }, bound.into())
}

fn guest(folder: &TempDir, address: &Address) -> ClientSession {
    named_guest("Bo", folder, address)
}

fn named_guest(name: &str, folder: &TempDir, address: &Address) -> ClientSession {
    session_setup(folder, SessionDestination::Remote(address.clone()), name, TicketChoice::Any)
}

fn session_setup(folder: &TempDir, destination: SessionDestination, name: &str, ticket: TicketChoice) -> ClientSession {
    let (options, home) = (JoinOptions::named(Name::new(name)), Some(UserFiles::at(folder.path())));
    ClientSession::start(SessionSetup { destination, options, ticket, home }).unwrap()
}

async fn until<T>(session: &mut ClientSession, mut find: impl FnMut(ClientReport) -> Option<T>) -> T {
    let search = async {
        loop {
            session.advance().await;
            if let Some(found) = session.reports().into_iter().find_map(&mut find) {
                break found;
            }
        }
    };
    tokio::time::timeout(PATIENCE, search).await.expect("the report came")
}

/// The seat's number, and whether it was resumed.
async fn joined(session: &mut ClientSession) -> (u8, bool) {
    let seat = |report| {
        if let ClientReport::Joined { seat, resumed } = report { Some((seat.number(), resumed)) } else { None }
    };
    until(session, seat).await
}

async fn ending(session: &mut ClientSession) -> CloseReason {
    until(
        session,
        |report| if let ClientReport::Link(LinkState::Closed(ending)) = report { Some(ending) } else { None },
    )
    .await
}

async fn tick_from(session: &mut ClientSession, least: u32) -> u32 {
    let tick = |report| if let ClientReport::Frame(tick) = report { Some(tick.0) } else { None };
    until(session, |report| tick(report).filter(|&tick| tick >= least)).await
}

#[tokio::test]
async fn a_killed_host_takes_its_player_back() {
    let folder = tempdir().unwrap();
    let (hosting, setup, address) = host(&folder);
    let mut session = guest(&folder, &address);
    assert_eq!(joined(&mut session).await, (1, false));
    let seen = tick_from(&mut session, 10).await;
    hosting.kill();
    let _again = HostHandle::start(setup).unwrap();
    assert_eq!(joined(&mut session).await, (1, true));
    assert!(tick_from(&mut session, 0).await >= seen);
}

#[tokio::test]
async fn a_new_invite_takes_the_seat_from_a_window_at_the_old_address_unless_another_name_is_given() {
    let folder = tempdir().unwrap();
    let (_hosting, _, address) = host(&folder);
    let old = Address { inside: address.endpoint().parse().ok(), ..address };
    let mut first = named_guest("Bo", &folder, &old);
    tick_from(&mut first, 1).await;
    let new = || SessionDestination::Remote(Address { host: "localhost".into(), ..old.clone() });
    let mut other = session_setup(&folder, new(), "Cy", TicketChoice::ForName);
    assert_eq!(joined(&mut other).await, (2, false));
    assert_eq!(joined(&mut session_setup(&folder, new(), "Miner", TicketChoice::Any)).await, (1, true));
}

#[tokio::test]
async fn a_ticket_follows_its_host_to_an_address_never_seen_before() {
    let folder = tempdir().unwrap();
    let (hosting, setup, address) = host(&folder);
    let mut first = guest(&folder, &address);
    tick_from(&mut first, 1).await;
    assert_eq!(joined(&mut guest(&tempdir().unwrap(), &address)).await, (2, false));
    first.intend(Intent::StepAway);
    first.close().await;
    hosting.stop(HostStopMode::Restart).unwrap();

    let moved = HostHandle::start(HostSetup { listen: ListenOn::At(([127, 0, 0, 1], 0).into()), ..setup }).unwrap();
    assert_eq!(joined(&mut guest(&folder, &moved.local_addr().unwrap().into())).await, (1, true));
}

#[tokio::test]
async fn another_key_is_refused_until_an_invite_vouches_for_it() {
    let folder = tempdir().unwrap();
    let (hosting, setup, address) = host(&folder);
    joined(&mut guest(&folder, &address)).await;
    hosting.kill();

    let other = HostSetup { listen: setup.listen, ..HostSetup::new(HostKey::generate(), folder.path().join("other")) };
    let other = HostHandle::start(other).unwrap();
    assert!(matches!(ending(&mut guest(&folder, &address)).await, CloseReason::HostKeyChanged(_)));
    assert_eq!(joined(&mut guest(&folder, other.invite().unwrap())).await, (1, false));
    assert_eq!(UserFiles::at(folder.path()).tickets().list().unwrap().0.len(), 2);
}

#[tokio::test]
async fn a_fresh_start_leaves_the_saved_run_for_later() {
    let folder = tempdir().unwrap();
    let (hosting, setup, address) = host(&folder);
    let mut session = guest(&folder, &address);
    tick_from(&mut session, 1).await;
    let stopping = std::thread::spawn(|| hosting.stop(HostStopMode::Close));
    assert_eq!(ending(&mut session).await, CloseReason::Refused(Refusal::HostClosed));
    session.close().await;
    stopping.join().unwrap().unwrap();

    let fresh = HostHandle::start(HostSetup { resume: ResumePolicy::Nothing, ..setup.clone() }).unwrap();
    let tickets = UserFiles::at(folder.path()).tickets();
    let earlier = tickets.list().unwrap().0.remove(0);
    let mut insisting = session_setup(
        &folder,
        SessionDestination::Remote(address.clone()),
        "Bo",
        TicketChoice::This(tickets.take_over(&earlier).unwrap().into()),
    );
    assert_eq!(ending(&mut insisting).await, CloseReason::Refused(Refusal::SetAside));
    drop(insisting);
    assert_eq!(joined(&mut guest(&tempdir().unwrap(), &address)).await, (1, false));
    assert_eq!(joined(&mut guest(&folder, &address)).await, (2, false));
    drop(fresh);

    // The newer ticket is tried first, and kept too.
    let _again =
        HostHandle::start(HostSetup { resume: ResumePolicy::Only(earlier.ticket.run().unwrap()), ..setup }).unwrap();
    assert_eq!(joined(&mut guest(&folder, &address)).await, (1, true));
    assert_eq!(tickets.list().unwrap().0.len(), 2);
}

#[tokio::test]
async fn a_host_with_the_same_key_and_other_saves_costs_no_ticket() {
    let folder = tempdir().unwrap();
    let (hosting, setup, address) = host(&folder);
    let mut session = guest(&folder, &address);
    tick_from(&mut session, 1).await;
    hosting.kill();
    drop(session);

    let other = HostHandle::start(HostSetup { saves: folder.path().join("other"), ..setup.clone() }).unwrap();
    assert_eq!(ending(&mut guest(&folder, &address)).await, CloseReason::Refused(Refusal::UnknownRun));
    assert_eq!(joined(&mut guest(&folder, &address)).await, (1, false));
    drop(other);

    let _again = HostHandle::start(setup).unwrap();
    assert_eq!(joined(&mut guest(&folder, &address)).await, (1, true));
    let (tickets, _) = UserFiles::at(folder.path()).tickets().list().unwrap();
    assert_eq!((tickets.len(), tickets.iter().filter(|listed| listed.ticket.stray).count()), (2, 1));
}

#[tokio::test]
async fn newcomers_join_a_rooms_latest_run_at_every_start() {
    let folder = tempdir().unwrap();
    let (mut hosting, setup, address) = host(&folder);
    for _ in 0..4 {
        joined(&mut guest(&tempdir().unwrap(), &address)).await;
        drop(hosting);
        hosting = HostHandle::start(HostSetup { resume: ResumePolicy::Nothing, ..setup.clone() }).unwrap();
    }
    joined(&mut guest(&folder, &address)).await;
    let latest = UserFiles::at(folder.path()).tickets().list().unwrap().0[0].ticket.run();
    for seat in 2..=4 {
        drop(hosting);
        hosting = HostHandle::start(setup.clone()).unwrap();
        assert_eq!(hosting.resumed(), latest);
        assert_eq!(joined(&mut guest(&tempdir().unwrap(), &address)).await, (seat, false));
    }
}

#[tokio::test]
async fn a_hosting_players_ticket_works_over_the_network_and_a_solo_ticket_is_left_alone() {
    let folder = tempdir().unwrap();
    let (hosting, setup, address) = host(&folder);
    let solo =
        HostHandle::start(HostSetup { saves: folder.path().join("solo"), listen: ListenOn::Nowhere, ..setup }).unwrap();
    for hosting in [&hosting, &solo] {
        let mut own =
            session_setup(&folder, SessionDestination::Local(hosting.local_endpoint()), "Ana", TicketChoice::None);
        tick_from(&mut own, 5).await;
    }
    assert_eq!(joined(&mut named_guest("Bo", &folder, &address)).await, (2, false));
    assert_eq!(joined(&mut named_guest("Ana", &folder, &address)).await, (1, true));
    assert_eq!(UserFiles::at(folder.path()).tickets().list().unwrap().0.len(), 3);
}

#[tokio::test]
async fn a_solo_run_that_is_picked_up_does_not_say_that_a_host_restarted() {
    let folder = tempdir().unwrap();
    let mut setup = HostSetup::new(HostKey::generate(), folder.path().join("solo"));
    (setup.listen, setup.config.hash_cost, setup.config.autostart) = (ListenOn::Nowhere, HashCost::TRIVIAL, Some(1));
    let play = |hosting: &HostHandle| {
        let ticket = TicketChoice::own(&UserFiles::at(folder.path()), hosting.resumed(), &Name::new("Ana")).unwrap();
        session_setup(&folder, SessionDestination::Local(hosting.local_endpoint()), "Ana", ticket)
    };
    let hosting = HostHandle::start(setup.clone()).unwrap();
    let mut first = play(&hosting);
    tick_from(&mut first, 5).await;
    first.intend(Intent::StepAway);
    first.close().await;
    hosting.stop(HostStopMode::Close).unwrap();

    let hosting = HostHandle::start(setup).unwrap();
    let mut again = play(&hosting);
    let recap =
        until(&mut again, |report| if let ClientReport::Recap(recap) = report { Some(recap) } else { None }).await;
    let events = recap.events.iter().chain(&again.state().feed).map(|told| &*told.text);
    let said = events.chain(recap.lines.iter().map(|line| &*line.text)).collect::<Vec<_>>().join(" ");
    assert!(
        said.contains("The run goes on from its save.") && !said.contains("host") && !said.contains("restart"),
        "{said}"
    );
}

async fn admin(saves: &Path, order: &[&str]) -> Result<(), AppError> {
    let words = ["emberline", "admin", "--saves", saves.to_str().unwrap()];
    super::run(Cli::parse_from(words.iter().chain(order)).command).await
}

#[tokio::test]
async fn admin_reaches_a_host_and_on_linux_one_too_deep_for_a_socket_address() {
    let depth = if cfg!(target_os = "linux") { 40 } else { 1 };
    let folder = tempfile::Builder::new().prefix(&"deep".repeat(depth)).tempdir().unwrap();
    let (_hosting, setup, address) = host(&folder);
    let mut session = guest(&folder, &address);
    joined(&mut session).await;
    admin(&setup.saves, &["lock"]).await.unwrap();
    assert_eq!(ending(&mut guest(&tempdir().unwrap(), &address)).await, CloseReason::Refused(Refusal::Locked));
    assert!(admin(&setup.saves, &["kick", "2"]).await.unwrap_err().to_string().contains("seat 2 has no player"));
    admin(&setup.saves, &["kick", "1"]).await.unwrap();
    assert_eq!(ending(&mut session).await, CloseReason::Refused(Refusal::Kicked));
    admin(&setup.saves, &["stop"]).await.unwrap();
    assert!(admin(&setup.saves, &["status"]).await.unwrap_err().to_string().contains("no host is running"));
}

#[tokio::test]
async fn a_finished_run_is_recorded_and_its_ticket_goes() {
    let folder = tempdir().unwrap();
    let (_hosting, _, address) = host(&folder);
    let mut session = guest(&folder, &address);
    tick_from(&mut session, 5).await;
    session.intend(Intent::Ask(PlayerRequest::Vote { motion: VoteTopic::GiveUp, yes: true }));
    assert_eq!(ending(&mut session).await, CloseReason::RunEnded);
    let home = UserFiles::at(folder.path());
    assert!(matches!(&home.records().unwrap()[..], [run] if run.crew == [Name::new("Bo")]));
    assert!(home.tickets().list().unwrap().0.is_empty());

    session.join_anew();
    assert_eq!(joined(&mut session).await, (1, false));
}

/// A released format's sample is never written again: it is what shows that old saves still open.
#[tokio::test]
#[ignore = "writes the sample of a new save format"]
async fn write_the_sample_save() {
    let folder = tempdir().unwrap();
    let (_, mut setup, address) = host(&folder);
    (setup.config.mode, setup.config.peril, setup.config.bots) = (Mode::Descent, 1.into(), 2);
    // So that the sample has relics, picks that wait, a fight, and a gallery that was generated at a camp.
    let go_deeper = |world: &mut World| {
        use StagedWorldChange::{JumpToCamp, OfferRelic, Wave};
        [OfferRelic, OfferRelic, JumpToCamp].iter().for_each(|change| world.stage(change).unwrap());
        world.leave_camp();
        world.stage(&Wave).unwrap();
    };
    let hosting = HostHandle::start_with(setup.clone(), async move |mut server| {
        let room = RoomName::default();
        while server.step().await.is_continue() {
            let host = server.host_mut();
            if host.world(&room).is_some_and(|world| world.now().0 > 0 && world.map_index() == 0) {
                host.stage(&room, go_deeper);
            }
        }
        Ok(())
    });
    let hosting = hosting.unwrap();
    let mut ana = named_guest("Ana", &folder, &address);
    joined(&mut ana).await;
    let mut bo = guest(&folder, &address);
    tokio::join!(tick_from(&mut ana, 130), tick_from(&mut bo, 130));
    hosting.kill();
    let save = rusqlite::Connection::open(setup.saves.join("runs.sqlite")).unwrap();
    let format: u32 = save.query_one("PRAGMA user_version", [], |row| row.get(0)).unwrap();
    let sample = format!("{}/saves/format-{format}.sqlite", env!("CARGO_MANIFEST_DIR"));
    save.execute("VACUUM INTO ?", [sample]).expect("this format has no sample yet");
    let entries: i64 = save.query_one("SELECT count(*) FROM journal", [], |row| row.get(0)).unwrap();
    assert!(entries > 0, "the host was killed just after a checkpoint; run this again");
}

fn configured(text: &str, flags: HostArgs) -> Result<HostSetup, String> {
    let folder = tempdir().unwrap();
    let path = folder.path().join("host.toml");
    std::fs::write(&path, text).unwrap();
    std::fs::write(folder.path().join("password"), "\u{feff}lantern\r\n").unwrap();
    let options = HostArgs { config: Some(path), ..flags }.with_config();
    options
        .and_then(|options| options.setup(&UserFiles::at(folder.path()), Name::new("Ana")))
        .map_err(|why| why.to_string())
}

#[test]
fn the_packaged_config_is_read_and_a_flag_wins_over_it() {
    let text = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/packaging/host.toml")).unwrap();
    let setup = configured(&text, HostArgs { rules: Some(RulesPreset::Raid), ..HostArgs::default() }).unwrap();
    assert_eq!((setup.config.rooms, setup.config.rules.absent), (20, AbsencePolicy::Withdraw));
    assert!(setup.config.password.is_some() && setup.announce_as.is_none());
}

#[test]
fn a_slip_in_a_config_is_named() {
    for (text, complaint) in [
        ("\nrules = \"strikt\"", "line 2: unknown name \"strikt\""),
        ("pasword_file = \"password\"", "line 1: unknown field `pasword_file`"),
        ("seats = 2\nautostart = 3", "autostart must be from 1 to 2, not 3"),
        ("seats = \"4\"", "expected a whole number in range, without quotes"),
        ("version = 2\nlater_key = true", "is version 2"),
    ] {
        let error = configured(text, HostArgs::default()).err().unwrap();
        assert!(error.contains(complaint), "{error}");
    }
}

#[test]
fn the_mode_is_the_descent_unless_a_map_or_the_config_says_otherwise() {
    let chosen = |text| configured(text, HostArgs::default()).map(|it| (it.config.mode, it.config.peril.level()));
    assert_eq!(chosen("version = 1"), Ok((Mode::Descent, 0)));
    assert_eq!(chosen("map = 'sump'\nperil = 1"), Ok((Mode::Campaign, 1)));
    assert_eq!(chosen("mode = 'Campaign'\nseed = 7"), Ok((Mode::Campaign, 0)));
    assert_eq!(chosen("map = 'sump'\nmode = 'descent'\nperil = 6\nseed = 'daily'"), Ok((Mode::Descent, 6)));
    for (text, complaint) in [
        ("peril = 7", "peril must be from 0 to 6, not 7"),
        ("seed = -1", "line 1: expected a whole number from 0 up, or \"daily\""),
    ] {
        assert!(chosen(text).is_err_and(|error| error.contains(complaint)), "{:?}", chosen(text));
    }
}
