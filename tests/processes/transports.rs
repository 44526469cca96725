//! One seat over UDP, TCP and IPv6.

use std::net::{Ipv6Addr, UdpSocket};

use emberline::net::relay::RelayFaults;

use crate::rig::*;

#[test]
fn a_seat_begins_on_tcp_and_moves_to_udp_and_back() {
    let (only_tcp, only_udp) = (
        RelayFaults { block_udp: true, ..RelayFaults::default() },
        RelayFaults { block_tcp: true, ..RelayFaults::default() },
    );
    let host = Host::start(&["--autostart", "2", "--verbose"]);
    let (mut ana, relay) = (Bot::playing(host.addr(), "Ana"), relay(host.addr()));
    relay.set(only_tcp);
    let mut bo = Bot::playing(relay.addr(), "Bo");
    host.process.err.find("transport=tcp");
    for faults in [only_udp, only_tcp] {
        bo.plays_on();
        relay.set(faults);
        assert_eq!(bo.joined(), (2, true));
    }
    bo.plays_on();
    host.expect_seats(&["connected", "connected"]);
    assert_one_story([&mut ana, &mut bo]);
}

#[test]
fn a_game_is_hosted_joined_and_resumed_on_ipv6() {
    if UdpSocket::bind((Ipv6Addr::LOCALHOST, 0)).is_err() {
        return eprintln!("skipped: this machine has no IPv6 loopback");
    }
    let mut host = Host::start_on(Port::claim_on(Ipv6Addr::LOCALHOST.into()), &[]);
    assert_says(&host.invite(), "emberline://[::1]:");
    let (mut ana, mut bo) = (Bot::playing(host.addr(), "Ana"), Bot::playing(host.invite(), "Bo"));
    host.start_again();
    assert_eq!((ana.joined(), bo.joined()), ((1, true), (2, true)));
    bo.plays_on();
    assert_one_story([&mut ana, &mut bo]);
}
