//! A run that moves between real processes.

use serde_json::json;

use crate::rig::{Bot, Home, Host, Line, Port, Process, Pty, assert_says, wait_until};

const NAMES: [&str; 3] = ["Ana", "Bo", "Cy"];

/// A host and `N` successors, in a run that is under way. On a busy machine a voter can be dropped for a moment,
/// so each test waits for the list that it needs.
fn crew<const N: usize>() -> (Host, [Bot; N]) {
    let host = Host::start(&["--hand-over", "on", "--autostart", &N.to_string()]);
    let mut bots = std::array::from_fn(|place| {
        let mut bot = Bot::start(&Home::new(), host.addr(), NAMES[place], &["--successor", "on"]);
        bot.joined();
        bot
    });
    bots[0].sees_the_world_move();
    wait_until("every successor", || {
        let status = host.status()["hand_over"].take();
        status["successors"].as_array().is_some_and(|seats| seats.len() == N) && status["armed"] == (N > 1)
    });
    (host, bots)
}

/// The new host's seat, and how much was undone.
#[track_caller]
fn moved(bot: &mut Bot) -> (u8, u64) {
    bot.next(
        "a move",
        |line| if let Line::HostMoved { seat, undone_ms, .. } = line { Some((seat, undone_ms)) } else { None },
    )
}

#[test]
fn three_guests_play_on_without_their_host_and_one_returns_by_its_ticket() {
    let (mut host, mut bots) = crew::<3>();
    host.process.kill();
    let hosts = bots.each_mut().map(|bot| moved(bot).0);
    assert_eq!(hosts, [hosts[0]; 3]);
    bots.iter_mut().for_each(Bot::sees_the_world_move);
    assert!(bots[2].count(|line| matches!(line, Line::Successors { seats, armed: true } if seats.len() == 3)) > 0);

    let guest = usize::from(hosts[0]) % 3;
    bots[guest].process.kill();
    let mut again = Bot::start(&bots[guest].home, host.addr(), NAMES[guest], &[]);
    assert_eq!(again.joined(), (guest as u8 + 1, true));
}

#[test]
fn an_ordered_hand_over_undoes_nothing_and_the_old_host_sends_newcomers_on() {
    let (host, mut bots) = crew::<2>();
    let mut refused = Process::start(host.home.command(&["admin", "hand-over", "5"]));
    assert_eq!(refused.exit(), Some(1));
    assert_says(&refused.err.text(), "seat 5 is not ready");

    host.admin(&["hand-over", "2"]);
    assert_eq!(bots.each_mut().map(moved), [(2, 0); 2]);
    bots[0].sees_the_world_move();
    let told = Bot::start(&Home::new(), host.addr(), "Di", &[]).fails("moved");
    let address = told.split(' ').find(|word| word.contains(':')).unwrap().trim_end_matches('.');
    assert_eq!(Bot::start(&Home::new(), address, "Di", &[]).joined(), (3, false));
}

#[test]
fn a_lone_guest_carries_on_by_its_own_order_and_resumes_from_its_own_disk() {
    let (mut host, [mut ana]) = crew::<1>();
    host.process.kill();
    ana.next("the offer", |line| (line == Line::MayCarryOn).then_some(()));
    assert_eq!(ana.count(|line| matches!(line, Line::HostMoved { .. })), 0);
    ana.order(json!({"type": "carry_on"}));
    assert_eq!(moved(&mut ana).0, 1);
    ana.sees_the_world_move();

    let played = ana.world_clock();
    ana.process.kill();
    let port = Port::claim();
    let mut new_game = Pty::emberline(&ana.home, &["host", "--bind", &port.addr.to_string()]);
    new_game.shows("A run that you took over was saved");
    assert_eq!(new_game.close().exit(), 0);

    let mut again = Bot::start(&ana.home, host.addr(), "Ana", &["--successor", "on"]);
    assert_eq!(again.joined(), (1, true));
    assert!(again.world_clock() >= played);
}

#[test]
fn a_ticket_for_a_run_that_moved_away_does_not_keep_its_holder_from_the_old_hosts_new_game() {
    let (mut host, [mut ana, mut bo]) = crew::<2>();
    host.admin(&["hand-over", "1"]);
    moved(&mut bo);
    wait_until("the new host in the ticket", || bo.home.tickets().iter().any(|text| text.contains("term = 2")));
    [&mut bo.process, &mut ana.process, &mut host.process].into_iter().for_each(Process::kill);
    std::fs::remove_dir_all(host.home.path("saves")).unwrap();
    host.start_again();
    host.listening();
    assert_eq!(Bot::start(&bo.home, host.addr(), "Bo", &[]).joined(), (1, false));
}
