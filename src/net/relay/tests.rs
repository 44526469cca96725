//! The relay loses what a network loses. Each test asserts a least time, which a busy machine cannot break.

use std::time::Duration;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream, UdpSocket};
use tokio::time::{Instant, sleep, timeout};

use super::{Relay, RelayFaults};

async fn relayed_listener(faults: RelayFaults) -> (TcpListener, Relay) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let relay = Relay::start(listener.local_addr().unwrap()).unwrap();
    relay.set(faults);
    (listener, relay)
}

async fn relayed_connection() -> (TcpStream, Relay, TcpStream) {
    let (listener, relay) = relayed_listener(RelayFaults::default()).await;
    (TcpStream::connect(relay.addr()).await.unwrap(), relay, listener.accept().await.unwrap().0)
}

async fn until_sent_up(relay: &Relay, packets: u64) {
    let waiting = async {
        while relay.traffic().up.packets < packets {
            sleep(Duration::from_millis(1)).await;
        }
    };
    timeout(Duration::from_secs(30), waiting).await.unwrap();
}

#[tokio::test]
async fn a_connection_attempt_in_a_cut_waits_for_its_second_syn() {
    for faults in [RelayFaults::cut(), RelayFaults { cut_down: true, ..RelayFaults::default() }] {
        let ((listener, relay), began) = (relayed_listener(faults).await, Instant::now());
        let mut client = TcpStream::connect(relay.addr()).await.unwrap();
        client.write_u8(7).await.unwrap();
        until_sent_up(&relay, 1).await;
        relay.set(RelayFaults::default());
        assert_eq!(listener.accept().await.unwrap().0.read_u8().await.unwrap(), 7);
        assert!(began.elapsed() >= Duration::from_secs(1));
    }
}

#[tokio::test]
async fn an_attempt_given_up_in_a_cut_never_reaches_the_host() {
    let (listener, relay) = relayed_listener(RelayFaults::cut()).await;
    let mut client = TcpStream::connect(relay.addr()).await.unwrap();
    client.write_u8(7).await.unwrap();
    client.shutdown().await.unwrap();
    assert!(client.read_u8().await.is_err());
    relay.set(RelayFaults::default());
    assert!(timeout(Duration::from_millis(1_200), listener.accept()).await.is_err());
}

#[tokio::test]
async fn bytes_sent_in_a_cut_come_out_when_they_are_next_retransmitted() {
    let (mut client, relay, mut host) = relayed_connection().await;
    relay.set(RelayFaults::cut());
    let (began, before) = (Instant::now(), relay.traffic().up.packets);
    client.write_u8(7).await.unwrap();
    // It is lost at 0, 0.2 and 0.6 s.
    until_sent_up(&relay, before + 3).await;
    relay.set(RelayFaults::default());
    assert_eq!(host.read_u8().await.unwrap(), 7);
    assert!(began.elapsed() >= Duration::from_millis(1_400));
}

#[tokio::test]
async fn a_sender_that_gets_no_acknowledgements_stops() {
    let (mut client, relay, mut host) = relayed_connection().await;
    relay.set(RelayFaults { cut_down: true, ..RelayFaults::default() });
    for segment in 0..10 {
        client.write_u8(segment).await.unwrap();
        assert_eq!(host.read_u8().await.unwrap(), segment);
    }
    client.write_u8(10).await.unwrap();
    assert!(timeout(Duration::from_millis(100), host.read_u8()).await.is_err());
    relay.set(RelayFaults::default());
    assert_eq!(host.read_u8().await.unwrap(), 10);
}

#[tokio::test]
async fn a_datagram_sent_in_a_cut_is_lost_even_if_the_relay_was_too_busy_to_read_it() {
    let host = UdpSocket::bind("127.0.0.1:0").await.unwrap();
    let relay = Relay::start(host.local_addr().unwrap()).unwrap();
    let client = std::net::UdpSocket::bind("127.0.0.1:0").unwrap();
    relay.set(RelayFaults::cut());
    client.send_to(b"during", relay.addr()).unwrap();
    // The relay shares this thread.
    std::thread::sleep(Duration::from_millis(50));
    relay.set(RelayFaults::default());
    client.send_to(b"after", relay.addr()).unwrap();
    let mut packet = [0; 16];
    let length = host.recv(&mut packet).await.unwrap();
    assert_eq!(&packet[..length], b"after");
}
