//! The old connection through cuts, roaming and a restart of the host.

use tokio::time::{Instant, sleep};

use super::*;
use crate::protocol::{MAX_DATAGRAM, TICK};

impl Rig {
    fn send_both_ways(&self, lane: Lane, bytes: impl Into<Bytes>) {
        let bytes = bytes.into();
        self.to_host.send(lane, bytes.clone());
        self.to_client.send(lane, bytes);
    }

    async fn both_receive(&mut self, wanted: &str) {
        for inbox in [&mut self.host, &mut self.client] {
            while inbox.received().await.expect("the link closed") != wanted {}
        }
    }

    /// Plays on, the two sides half a tick apart, discarding what arrives.
    async fn play(&mut self, ticks: u32) {
        let mut clock = tokio::time::interval(TICK / 2);
        for _ in 0..ticks {
            for link in [&self.to_host, &self.to_client] {
                clock.tick().await;
                link.send(Lane::Lossy, vec![0; 100].into());
            }
            while self.host.0.try_recv().is_ok() || self.client.0.try_recv().is_ok() {}
        }
    }
}

#[tokio::test]
async fn a_cut_holds_nothing_back() {
    let mut rig = Rig::new(Transport::Quic).await;
    rig.play(4).await;
    rig.relay.set(RelayFaults::cut());
    rig.send_both_ways(Lane::Reliable, "said in the dark");
    // Three minutes' worth of the largest datagrams. Each must go out, since a sender that stops is slow to start.
    let before = rig.relay.traffic();
    for sent in 1..=3_600 {
        rig.send_both_ways(Lane::Lossy, vec![0; MAX_DATAGRAM]);
        let (least, began) = (sent * MAX_DATAGRAM as u64, Instant::now());
        while rig.relay.traffic().down.bytes < before.down.bytes + least
            || rig.relay.traffic().up.bytes < before.up.bytes + least
        {
            assert!(began.elapsed() < PATIENCE, "stalled after {sent} datagrams");
            tokio::task::yield_now().await;
        }
    }
    rig.relay.set(RelayFaults::default());
    rig.send_both_ways(Lane::Lossy, "fresh");
    for inbox in [&mut rig.host, &mut rig.client] {
        let mut missing = vec!["fresh", "said in the dark"];
        while !missing.is_empty() {
            let bytes = inbox.received().await.unwrap();
            missing.retain(|&text| bytes != text);
        }
    }
}

#[tokio::test]
async fn a_new_source_port_goes_unnoticed() {
    let mut rig = Rig::new(Transport::Quic).await;
    for _ in 0..8 {
        rig.play(2).await;
        rig.relay.roam();
        rig.send_both_ways(Lane::Reliable, "still here");
        rig.both_receive("still here").await;
    }
}

#[tokio::test]
async fn the_reliable_lane_keeps_its_order_on_a_bad_network() {
    let mut rig = Rig::new(Transport::Quic).await;
    let delay = Duration::from_millis(10);
    rig.relay.set(RelayFaults { delay, jitter: 2 * delay, loss_percent: 30, ..RelayFaults::default() });
    (0..50).for_each(|n| rig.to_client.send(Lane::Reliable, vec![n; 500].into()));
    for n in 0..50 {
        assert_eq!(rig.client.received().await.unwrap(), vec![n; 500]);
    }
}

#[tokio::test]
async fn a_cut_of_tcp_is_silent_and_loses_nothing() {
    let mut rig = Rig::new(Transport::Tcp).await;
    rig.relay.set(RelayFaults::cut());
    rig.send_both_ways(Lane::Reliable, "held");
    sleep(4 * TICK).await;
    assert!(rig.host.0.is_empty() && rig.client.0.is_empty());
    rig.relay.set(RelayFaults::default());
    rig.both_receive("held").await;
}

#[tokio::test]
async fn a_restarted_host_resets_the_connections_of_the_killed_one() {
    let host_key = HostKey::generate();
    let doomed = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap();
    let (listener, mut host) = {
        let _inside = doomed.enter();
        listen(&host_key)
    };
    let addr = listener.local_addr();
    let relay = Relay::start(addr).unwrap();
    let (_dialer, mut client) = dial(relay.addr(), Transport::Quic, None);
    let (to_host, to_client) = (client.opened().await, host.opened().await);
    relay.set(RelayFaults::cut());
    tokio::task::spawn_blocking(|| drop((doomed, listener, to_client))).await.unwrap();

    let (events, _host) = inbox();
    let _restarted = Listener::bind(addr, &host_key, events).unwrap();
    sleep(TICK).await;
    relay.set(RelayFaults::default());
    to_host.send(Lane::Reliable, "anyone there?".into());
    assert_eq!(client.received().await, None);
}
