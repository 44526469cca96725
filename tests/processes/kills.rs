//! SIGKILL for a host with four players, at random moments.

use std::thread::sleep;
use std::time::{Duration, Instant};

use rand_pcg::Pcg32;
use rand_pcg::rand_core::{Rng, SeedableRng};

use crate::rig::*;

#[test]
fn a_killed_host_loses_no_seat_tick_or_event() {
    kill_repeatedly(3);
}

#[test]
#[ignore = "takes about 12 minutes; EMBERLINE_KILLS sets the count"]
fn two_hundred_kills() {
    let kills = std::env::var("EMBERLINE_KILLS").map_or(200, |count| count.trim().parse().expect("a number of kills"));
    let mut waits = kill_repeatedly(kills);
    waits.sort();
    let percentile = |percent: usize| waits[(waits.len() - 1) * percent / 100];
    let (median, p95, worst) = (percentile(50), percentile(95), percentile(100));
    println!("{kills} kills lost no seat, tick or event.");
    println!("Listening to all four playing, {} times: median {median:?}, 95% {p95:?}, worst {worst:?}", waits.len());
    assert!(worst < Duration::from_secs(1));
}

/// For each restart that was not killed again at once, the time from listening until the last player had a fresh view.
fn kill_repeatedly(kills: u32) -> Vec<Duration> {
    let mut rng = Pcg32::seed_from_u64(kills.into());
    let mut pause = |most_ms: u32| sleep(Duration::from_micros((rng.next_u32() % (most_ms * 1_000)).into()));
    let mut host = Host::start(&["--autostart", "4"]);
    let mut crew = ["Ana", "Bo", "Cy", "Di"].map(|name| Bot::playing(host.addr(), name));
    let (mut waits, mut restarts) = (Vec::new(), 0);
    crew[0].sees_the_world_move();
    pause(2_000);
    for kill in 1..=kills {
        host.process.kill();
        pause(1_000);
        let started = Instant::now();
        host.start_again();
        // Of every eight kills, one comes while it starts or its players redial, and one during the count-in.
        if kill % 8 == 1 && kill < kills {
            pause(300);
            continue;
        }
        let listening = host.listening();
        let playing = (1..).zip(&mut crew).map(|(seat, bot)| resumes(bot, seat, started)).max().unwrap();
        waits.push(playing.saturating_duration_since(listening));
        restarts += 1;
        if kill % 8 != 2 {
            crew[0].sees_the_world_move();
        }
        pause(1_500);
    }
    host.expect_seats(&["connected"; 4]);
    for bot in &mut crew {
        bot.plays_on();
        let told = |words| move |line: &Line| matches!(line, Line::Event { text, .. } if text.contains(words));
        assert!(bot.count(told("Nothing was lost")) >= restarts);
        assert_eq!(bot.count(told("undone")), 0);
        assert_eq!(bot.count(|line| matches!(line, Line::Joined { resumed: false, .. })), 1);
    }
    assert_one_story(&mut crew);
    let ticks = crew[0].skip().frame();
    let events = crew[0].count(|line| matches!(line, Line::Event { .. }));
    println!("Compared {ticks} ticks, {} of them in play, and {events} events.", crew[0].world_clock());
    waits
}

/// The moment of the bot's first view from the host that began at `started`.
#[track_caller]
fn resumes(bot: &mut Bot, seat: u8, started: Instant) -> Instant {
    loop {
        assert_eq!(bot.joined(), (seat, true));
        if bot.read_at() > started {
            bot.frame();
            return bot.read_at();
        }
    }
}
