//! Real hosts and sessions in one process, on loopback.

use std::path::Path;
use std::time::Duration;

use clap::Parser;
use tempfile::{TempDir, tempdir};

use super::Failure;
use super::cli::Cli;
use super::hosting::{HostOptions, HostPlan, Hosting, Listen, Resume};
use super::session::{Destination, Session, TicketChoice, Visit};
use crate::client::{Ending, Intent, LinkState, Options, Report};
use crate::host::{HashCost, Stop};
use crate::net::{Address, Identity};
use crate::protocol::{AbsencePolicy, Motion, Name, Refusal, Request, RuleSet};
use crate::store::Home;

const PATIENCE: Duration = Duration::from_secs(60);

/// A host, and a plan that starts it again on the same port.
fn host(folder: &TempDir) -> (Hosting, HostPlan, Address) {
    let mut plan = HostPlan::new(Identity::generate(), folder.path().join("saves"));
    (plan.listen, plan.config.hash_cost) = (Listen::At(([127, 0, 0, 1], 0).into()), HashCost::TRIVIAL);
    plan.config.autostart = Some(1);
    let hosting = Hosting::start(plan.clone()).unwrap();
    let bound = hosting.local_addr().unwrap();
    (hosting, HostPlan { listen: Listen::At(bound), ..plan }, bound.into())
}

fn guest(folder: &TempDir, address: &Address) -> Session {
    named_guest("Bo", folder, address)
}

fn named_guest(name: &str, folder: &TempDir, address: &Address) -> Session {
    visit(folder, Destination::Remote(address.clone()), name, TicketChoice::Any)
}

fn visit(folder: &TempDir, destination: Destination, name: &str, ticket: TicketChoice) -> Session {
    let (options, home) = (Options::named(Name::new(name)), Some(Home::at(folder.path())));
    Session::start(Visit { destination, options, ticket, home }).unwrap()
}

async fn until<T>(session: &mut Session, mut find: impl FnMut(Report) -> Option<T>) -> T {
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
async fn joined(session: &mut Session) -> (u8, bool) {
    let seat =
        |report| if let Report::Joined { seat, resumed } = report { Some((seat.number(), resumed)) } else { None };
    until(session, seat).await
}

async fn ending(session: &mut Session) -> Ending {
    until(session, |report| if let Report::Link(LinkState::Closed(ending)) = report { Some(ending) } else { None })
        .await
}

async fn tick_from(session: &mut Session, least: u32) -> u32 {
    let tick = |report| if let Report::Frame(tick) = report { Some(tick.0) } else { None };
    until(session, |report| tick(report).filter(|&tick| tick >= least)).await
}

#[tokio::test]
async fn a_killed_host_takes_its_player_back() {
    let folder = tempdir().unwrap();
    let (hosting, plan, address) = host(&folder);
    let mut session = guest(&folder, &address);
    assert_eq!(joined(&mut session).await, (1, false));
    let seen = tick_from(&mut session, 10).await;
    hosting.kill();
    let _again = Hosting::start(plan).unwrap();
    assert_eq!(joined(&mut session).await, (1, true));
    assert!(tick_from(&mut session, 0).await >= seen);
}

#[tokio::test]
async fn a_ticket_follows_its_host_to_an_address_never_seen_before() {
    let folder = tempdir().unwrap();
    let (hosting, plan, address) = host(&folder);
    let mut first = guest(&folder, &address);
    tick_from(&mut first, 1).await;
    assert_eq!(joined(&mut guest(&tempdir().unwrap(), &address)).await, (2, false));
    first.intend(Intent::StepAway);
    first.close().await;
    hosting.stop(Stop::Restart).unwrap();

    let moved = Hosting::start(HostPlan { listen: Listen::At(([127, 0, 0, 1], 0).into()), ..plan }).unwrap();
    assert_eq!(joined(&mut guest(&folder, &moved.local_addr().unwrap().into())).await, (1, true));
}

#[tokio::test]
async fn another_key_is_refused_until_an_invite_vouches_for_it() {
    let folder = tempdir().unwrap();
    let (hosting, plan, address) = host(&folder);
    joined(&mut guest(&folder, &address)).await;
    hosting.kill();

    let other = HostPlan { listen: plan.listen, ..HostPlan::new(Identity::generate(), folder.path().join("other")) };
    let other = Hosting::start(other).unwrap();
    assert!(matches!(ending(&mut guest(&folder, &address)).await, Ending::HostKeyChanged(_)));
    assert_eq!(joined(&mut guest(&folder, other.invite().unwrap())).await, (1, false));
    assert_eq!(Home::at(folder.path()).tickets().list().unwrap().0.len(), 2);
}

#[tokio::test]
async fn a_fresh_start_leaves_the_saved_run_for_later() {
    let folder = tempdir().unwrap();
    let (hosting, plan, address) = host(&folder);
    let mut session = guest(&folder, &address);
    tick_from(&mut session, 1).await;
    let stopping = std::thread::spawn(|| hosting.stop(Stop::Close));
    assert_eq!(ending(&mut session).await, Ending::Refused(Refusal::HostClosed));
    session.close().await;
    stopping.join().unwrap().unwrap();

    let fresh = Hosting::start(HostPlan { resume: Resume::Nothing, ..plan.clone() }).unwrap();
    let tickets = Home::at(folder.path()).tickets();
    let earlier = tickets.list().unwrap().0.remove(0);
    let mut insisting = visit(
        &folder,
        Destination::Remote(address.clone()),
        "Bo",
        TicketChoice::This(tickets.take_over(&earlier).unwrap().into()),
    );
    assert_eq!(ending(&mut insisting).await, Ending::Refused(Refusal::SetAside));
    drop(insisting);
    assert_eq!(joined(&mut guest(&tempdir().unwrap(), &address)).await, (1, false));
    assert_eq!(joined(&mut guest(&folder, &address)).await, (2, false));
    drop(fresh);

    // The newer ticket is tried first, and kept too.
    let _again = Hosting::start(HostPlan { resume: Resume::Only(earlier.ticket.run().unwrap()), ..plan }).unwrap();
    assert_eq!(joined(&mut guest(&folder, &address)).await, (1, true));
    assert_eq!(tickets.list().unwrap().0.len(), 2);
}

#[tokio::test]
async fn a_host_with_the_same_key_and_other_saves_costs_no_ticket() {
    let folder = tempdir().unwrap();
    let (hosting, plan, address) = host(&folder);
    let mut session = guest(&folder, &address);
    tick_from(&mut session, 1).await;
    hosting.kill();
    drop(session);

    let other = Hosting::start(HostPlan { saves: folder.path().join("other"), ..plan.clone() }).unwrap();
    assert_eq!(ending(&mut guest(&folder, &address)).await, Ending::Refused(Refusal::UnknownRun));
    assert_eq!(joined(&mut guest(&folder, &address)).await, (1, false));
    drop(other);

    let _again = Hosting::start(plan).unwrap();
    assert_eq!(joined(&mut guest(&folder, &address)).await, (1, true));
    let (tickets, _) = Home::at(folder.path()).tickets().list().unwrap();
    assert_eq!((tickets.len(), tickets.iter().filter(|listed| listed.ticket.stray).count()), (2, 1));
}

#[tokio::test]
async fn newcomers_join_a_rooms_latest_run_at_every_start() {
    let folder = tempdir().unwrap();
    let (mut hosting, plan, address) = host(&folder);
    for _ in 0..4 {
        joined(&mut guest(&tempdir().unwrap(), &address)).await;
        drop(hosting);
        hosting = Hosting::start(HostPlan { resume: Resume::Nothing, ..plan.clone() }).unwrap();
    }
    joined(&mut guest(&folder, &address)).await;
    let latest = Home::at(folder.path()).tickets().list().unwrap().0[0].ticket.run();
    for seat in 2..=4 {
        drop(hosting);
        hosting = Hosting::start(plan.clone()).unwrap();
        assert_eq!(hosting.resumed(), latest);
        assert_eq!(joined(&mut guest(&tempdir().unwrap(), &address)).await, (seat, false));
    }
}

#[tokio::test]
async fn a_hosting_players_ticket_works_over_the_network_and_a_solo_ticket_is_left_alone() {
    let folder = tempdir().unwrap();
    let (hosting, plan, address) = host(&folder);
    let solo = Hosting::start(HostPlan { saves: folder.path().join("solo"), listen: Listen::Nowhere, ..plan }).unwrap();
    for hosting in [&hosting, &solo] {
        let mut own = visit(&folder, Destination::Local(hosting.local_door(), None), "Ana", TicketChoice::None);
        tick_from(&mut own, 5).await;
    }
    assert_eq!(joined(&mut named_guest("Bo", &folder, &address)).await, (2, false));
    assert_eq!(joined(&mut named_guest("Ana", &folder, &address)).await, (1, true));
    assert_eq!(Home::at(folder.path()).tickets().list().unwrap().0.len(), 3);
}

async fn admin(saves: &Path, order: &[&str]) -> Result<(), Failure> {
    let words = ["emberline", "admin", "--saves", saves.to_str().unwrap()];
    super::run(Cli::parse_from(words.iter().chain(order)).command).await
}

#[tokio::test]
async fn admin_reaches_a_host_and_on_linux_one_too_deep_for_a_socket_address() {
    let depth = if cfg!(target_os = "linux") { 40 } else { 1 };
    let folder = tempfile::Builder::new().prefix(&"deep".repeat(depth)).tempdir().unwrap();
    let (_hosting, plan, address) = host(&folder);
    let mut session = guest(&folder, &address);
    joined(&mut session).await;
    admin(&plan.saves, &["lock"]).await.unwrap();
    assert_eq!(ending(&mut guest(&tempdir().unwrap(), &address)).await, Ending::Refused(Refusal::Locked));
    assert!(admin(&plan.saves, &["kick", "2"]).await.unwrap_err().to_string().contains("seat 2 has no player"));
    admin(&plan.saves, &["kick", "1"]).await.unwrap();
    assert_eq!(ending(&mut session).await, Ending::Refused(Refusal::Kicked));
    admin(&plan.saves, &["stop"]).await.unwrap();
    assert!(admin(&plan.saves, &["status"]).await.unwrap_err().to_string().contains("no host is running"));
}

#[tokio::test]
async fn a_finished_run_is_recorded_and_its_ticket_goes() {
    let folder = tempdir().unwrap();
    let (_hosting, _, address) = host(&folder);
    let mut session = guest(&folder, &address);
    tick_from(&mut session, 5).await;
    session.intend(Intent::Ask(Request::Vote { motion: Motion::GiveUp, yes: true }));
    assert_eq!(ending(&mut session).await, Ending::RunEnded);
    let home = Home::at(folder.path());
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
    let (hosting, plan, address) = host(&folder);
    let mut ana = named_guest("Ana", &folder, &address);
    joined(&mut ana).await;
    let mut bo = guest(&folder, &address);
    tokio::join!(tick_from(&mut ana, 130), tick_from(&mut bo, 130));
    hosting.kill();
    let save = rusqlite::Connection::open(plan.saves.join("runs.sqlite")).unwrap();
    let format: u32 = save.query_one("PRAGMA user_version", [], |row| row.get(0)).unwrap();
    let sample = format!("{}/saves/format-{format}.sqlite", env!("CARGO_MANIFEST_DIR"));
    save.execute("VACUUM INTO ?", [sample]).expect("this format has no sample yet");
    let entries: i64 = save.query_one("SELECT count(*) FROM journal", [], |row| row.get(0)).unwrap();
    assert!(entries > 0, "the host was killed just after a checkpoint; run this again");
}

fn configured(text: &str, flags: HostOptions) -> Result<HostPlan, String> {
    let folder = tempdir().unwrap();
    let path = folder.path().join("host.toml");
    std::fs::write(&path, text).unwrap();
    std::fs::write(folder.path().join("password"), "\u{feff}lantern\r\n").unwrap();
    let options = HostOptions { config: Some(path), ..flags }.with_config();
    options.and_then(|options| options.plan(&Home::at(folder.path()), Name::new("Ana"))).map_err(|why| why.to_string())
}

#[test]
fn the_packaged_config_is_read_and_a_flag_wins_over_it() {
    let text = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/packaging/host.toml")).unwrap();
    let plan = configured(&text, HostOptions { rules: Some(RuleSet::Raid), ..HostOptions::default() }).unwrap();
    assert_eq!((plan.config.rooms, plan.config.rules.absent), (20, AbsencePolicy::Withdraw));
    assert!(plan.config.password.is_some() && plan.announce_as.is_none());
}

#[test]
fn a_slip_in_a_config_is_named() {
    for (text, complaint) in [
        ("\nrules = \"strikt\"", "line 2: unknown name \"strikt\""),
        ("pasword_file = \"password\"", "line 1: unknown field `pasword_file`"),
        ("seats = 2\nautostart = 3", "autostart must be from 1 to 2, not 3"),
        ("grace = \"45\"", "expected a whole number in range, without quotes"),
        ("version = 2\nlater_key = true", "is version 2"),
    ] {
        let error = configured(text, HostOptions::default()).err().unwrap();
        assert!(error.contains(complaint), "{error}");
    }
}
