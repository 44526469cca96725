//! Finding the host, trusting it, and saying why not.

use std::sync::Arc;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};

use super::*;

#[tokio::test]
async fn a_name_is_resolved_and_the_key_reported() {
    let host_key = HostKey::generate();
    let (listener, _host) = listen(&host_key);
    let address = Address { host: "localhost".into(), ..listener.local_addr().into() };
    let (_dialer, mut client) = dial(address, Transport::Quic, None);
    let LinkEvent::Opened { id, fingerprint, .. } = client.next().await else { panic!("no link") };
    assert_eq!((id, fingerprint), (LinkId(1), Some(host_key.fingerprint())));
}

#[tokio::test]
async fn another_key_stops_the_handshake() {
    for transport in [Transport::Quic, Transport::Tcp] {
        let host_key = HostKey::generate();
        let (listener, mut host) = listen(&host_key);
        let (_dialer, mut client) = dial(listener.local_addr(), transport, Some(Fingerprint::of(b"the old key")));
        assert_eq!(client.failed().await, DialError::KeyChanged { found: host_key.fingerprint() });
        assert!(host.0.try_recv().is_err());
    }
}

#[tokio::test]
async fn showing_the_right_public_key_is_not_enough() {
    let (real, mut impostor) = (HostKey::generate(), HostKey::generate());
    impostor.key = Arc::new(rustls::sign::CertifiedKey::new(real.key.cert.clone(), impostor.key.key.clone()));
    let (listener, _host) = listen(&impostor);
    let (_dialer, mut client) = dial(listener.local_addr(), Transport::Quic, Some(real.fingerprint()));
    assert_eq!(client.failed().await, DialError::NotEmberline);
}

#[tokio::test]
async fn a_discovered_address_finds_a_host_whose_old_one_is_taken() {
    let host_key = HostKey::generate();
    let ((moved, _host), (usurper, _other)) = (listen(&host_key), listen(&HostKey::generate()));
    let (mut dialer, mut client) = dial(usurper.local_addr(), Transport::Quic, Some(host_key.fingerprint()));
    dialer.also_try(vec![moved.local_addr()]);
    let LinkEvent::Opened { fingerprint, .. } = client.next().await else { panic!("no link") };
    assert_eq!(fingerprint, Some(host_key.fingerprint()));
}

#[tokio::test]
async fn a_closed_port_and_another_service_are_told_apart() {
    let (_udp, closed) = socket::bind_both(loopback()).unwrap();
    let (_first, mut to_closed) = dial(closed.local_addr().unwrap(), Transport::Tcp, None);
    drop(closed);
    let web = TcpListener::bind(loopback()).await.unwrap();
    let (_second, mut to_web) = dial(web.local_addr().unwrap(), Transport::Tcp, None);
    let (mut stream, _) = web.accept().await.unwrap();
    stream.write_all(b"HTTP/1.1 400 Bad Request\r\n\r\n").await.unwrap();
    assert_eq!((to_closed.failed().await, to_web.failed().await), (DialError::Refused, DialError::NotEmberline));
}

#[tokio::test]
async fn a_cancelled_attempt_is_never_heard_of() {
    let (listener, _host) = listen(&HostKey::generate());
    let (mut dialer, mut client) = dial(listener.local_addr(), Transport::Quic, None);
    dialer.cancel(LinkId(1));
    dialer.dial(LinkId(2), Transport::Quic);
    assert!(matches!(client.next().await, LinkEvent::Opened { id: LinkId(2), .. }));
    assert!(matches!(client.next().await, LinkEvent::Closed { id: LinkId(2) }));
}

#[tokio::test]
async fn a_busy_port_is_named() {
    let host_key = HostKey::generate();
    let (listener, _host) = listen(&host_key);
    let error = Listener::bind(listener.local_addr(), &host_key, inbox().0).err().unwrap();
    assert!(error.to_string().starts_with(&format!("port {} is already in use", listener.local_addr().port())));
}

#[tokio::test]
async fn a_player_gets_in_past_hanging_handshakes_which_are_then_dropped() {
    let (listener, mut host) = listen(&HostKey::generate());
    let mut hanging = Vec::new();
    for _ in 0..limits::RETRY_FROM + 16 {
        hanging.push(TcpStream::connect(listener.local_addr()).await.unwrap());
    }
    let (_dialer, mut client) = dial(listener.local_addr(), Transport::Quic, None);
    let _links = (client.opened().await, host.opened().await);
    for mut stream in hanging {
        assert_eq!(tokio::time::timeout(PATIENCE, stream.read(&mut [0])).await.unwrap().unwrap(), 0);
    }
}

#[tokio::test]
async fn an_unanswered_quic_dial_costs_one_packet() {
    let silent = tokio::net::UdpSocket::bind(loopback()).await.unwrap();
    let (dialer, mut client) = dial(silent.local_addr().unwrap(), Transport::Quic, None);
    assert_eq!(client.failed().await, DialError::NoAnswer);
    dialer.close().await;
    silent.readable().await.unwrap();
    assert_eq!(std::iter::from_fn(|| silent.try_recv(&mut [0; 1_500]).ok()).collect::<Vec<_>>(), [1_200]);
}
