//! Clients that misbehave are cut off, while the crew plays on and returners get in.

use std::io::{ErrorKind, Read, Write};
use std::net::{SocketAddr, TcpStream, UdpSocket};

use bytes::Bytes;
use emberline::net::LinkEvent;
use emberline::protocol::*;
use rand_pcg::Pcg32;
use rand_pcg::rand_core::{Rng, SeedableRng};

use crate::rig::*;

/// A host with Ana in play, and another left in peace that shows how many ticks this machine allows.
struct Siege {
    host: Host,
    ana: Bot,
    control: (Host, Bot),
    first_ticks: (u32, u32),
}

impl Siege {
    fn begin() -> Self {
        Self::begin_with(&["--autostart", "1"])
    }

    fn begin_with(flags: &[&str]) -> Self {
        let (host, peaceful) = (Host::start(flags), Host::start(flags));
        let (mut ana, mut bo) = (Bot::playing(host.addr(), "Ana"), Bot::playing(peaceful.addr(), "Bo"));
        let first_ticks = (ana.skip().frame(), bo.skip().frame());
        Self { host, ana, control: (peaceful, bo), first_ticks }
    }

    #[track_caller]
    fn assert_ticks_kept_up(mut self) {
        self.ana.assert_undisturbed();
        let besieged = self.ana.skip().frame() - self.first_ticks.0;
        let peaceful = self.control.1.skip().frame() - self.first_ticks.1;
        assert!(besieged + 10 >= peaceful * 3 / 4, "{besieged} ticks under siege, and {peaceful} in peace");
    }
}

fn noise(length: usize) -> Vec<u8> {
    let mut bytes = vec![0; length];
    Pcg32::seed_from_u64(length as u64).fill_bytes(&mut bytes);
    bytes
}

fn hello(number: u8, password: Option<Password>) -> Bytes {
    let (secret, process) = (Secret([number; 32]), ProcessId(number.into()));
    let claim =
        SeatClaim::Join { secret, name: Name::new("Eve"), class: None, invite: None, password, last_token: None };
    let hello = Hello {
        purpose: Default::default(),
        prefers_hall: false,
        player: None,
        is_new_player: false,
        ousts: None,
        is_redial: false,
        version: VERSION,
        room: RoomName::default(),
        process,
        seq: PacketSeq(1),
        claim,
        client: Default::default(),
    };
    encode(&ToHost::Hello(Box::new(hello)))
}

#[track_caller]
fn assert_hung_up_on(mut stream: TcpStream) {
    stream.set_nonblocking(true).unwrap();
    wait_until("the host to hang up", || match stream.read(&mut [0; 1024]) {
        Ok(length) => length == 0,
        Err(error) => error.kind() != ErrorKind::WouldBlock,
    });
}

#[test]
fn garbage_and_huge_messages_are_refused() {
    let siege = Siege::begin();
    let (addr, udp) = (siege.host.addr(), UdpSocket::bind("127.0.0.1:0").unwrap());
    for length in (0..1_500).step_by(3) {
        udp.send_to(&noise(length), addr).unwrap();
    }
    for bytes in [noise(5_000), b"GET / HTTP/1.1\r\n\r\n".to_vec()] {
        let mut tcp = TcpStream::connect(addr).unwrap();
        tcp.write_all(&bytes).unwrap();
        assert_hung_up_on(tcp);
    }
    let garbled = ToClient::refused(Refusal::Garbled).encode();
    for is_seated in [false, true] {
        let (mut peer, link) = RawPeer::dial(addr);
        if is_seated {
            link.send(Lane::Reliable, hello(1, None));
        }
        link.send(Lane::Reliable, noise(300).into());
        assert_eq!(peer.last_words().last(), Some(&garbled));
    }
    let (mut peer, link) = RawPeer::dial(addr);
    link.send(Lane::Reliable, [&hello(2, None)[..], &[0; MAX_TO_CLIENT]].concat().into());
    assert_eq!(peer.last_words(), Vec::<Bytes>::new(), "a hello past the limit was answered");
    siege.host.process.err.find("garbled");
    siege.assert_ticks_kept_up();
}

#[test]
fn idle_and_half_open_ssh_connections_delay_no_player() {
    let (siege, user) = (Siege::begin_with(&["--autostart", "1", "--ssh"]), SshUser::new());
    let addr = siege.host.addr();
    let mut bo = user.join(addr, "bo");
    bo.shows("Joining a run");
    let logged_in: Vec<_> = (0..20).map(|_| user.without_terminal(addr, &["-N", "-v"])).collect();
    let beginnings: [&[u8]; 3] = [b"SSH-", b"SSH-2.0-Idle\r\n", b"SSH-2.0-Idle\r\n\0\0\x04\x04\x08\x14"];
    let half_open = beginnings.iter().cycle().take(180).map(|bytes| {
        let (mut tcp, mut greeting) = (TcpStream::connect(addr).unwrap(), [0; 4]);
        tcp.write_all(bytes).and_then(|()| tcp.read_exact(&mut greeting)).unwrap();
        assert_eq!(&greeting, b"SSH-");
        tcp
    });
    let _half_open: Vec<_> = half_open.collect();
    logged_in.iter().for_each(|ssh| _ = ssh.err.find("Authenticated to"));
    let (mut cy, mut di) = (Bot::playing(addr, "Cy"), user.join(addr, "di"));
    di.shows("Joining a run");
    bo.shows("di joined");
    cy.assert_undisturbed();
    assert!(!siege.host.process.err.text().contains("dropped"));
    siege.assert_ticks_kept_up();
}

#[test]
fn hanging_handshakes_are_dropped_and_keep_no_returner_out() {
    let siege = Siege::begin();
    let (addr, mut bo) = (siege.host.addr(), Bot::playing(siege.host.addr(), "Bo"));
    let hanging: Vec<_> = (0..100).map(|_| TcpStream::connect(addr).unwrap()).collect();
    let mute: Vec<_> = (0..10).map(|_| RawPeer::dial(addr)).collect();
    bo.process.kill();
    assert_eq!(Bot::start(&bo.home, addr, "Bo", &[]).joined(), (2, true));
    hanging.into_iter().for_each(assert_hung_up_on);
    for (mut peer, _link) in mute {
        assert_eq!(peer.last_words(), Vec::<Bytes>::new());
    }
    siege.assert_ticks_kept_up();
}

#[test]
fn a_client_that_talks_without_end_and_one_that_never_reads_hold_up_nobody() {
    let mut siege = Siege::begin();
    // On TCP, what is not read backs up into the host.
    let (_deaf, deaf_link) = RawPeer::dial_by(Transport::Tcp, siege.host.addr());
    let (mut loud, loud_link) = RawPeer::dial(siege.host.addr());
    deaf_link.send(Lane::Reliable, hello(1, None));
    loud_link.send(Lane::Reliable, hello(2, None));
    // A datagram that overtook its hello would be refused as garbage.
    let is_join = |line: &Line| matches!(line, Line::Event { text, .. } if text.ends_with("joined."));
    wait_until("both to join", || siege.ana.count(is_join) == 3);

    let say = encode(&ToHost::Ask { request: PlayerRequest::Say(ChatLine::new("spam")), tick: Tick(u32::MAX) });
    for seq in 2..80 {
        // Acknowledging nothing asks for a whole snapshot each time.
        let input_packet = encode(&ToHost::Input(InputPacket { seq: PacketSeq(seq), ..Default::default() }));
        deaf_link.send(Lane::Reliable, input_packet.clone());
        deaf_link.send(Lane::Reliable, encode(&ToHost::AskChart { from: Tick(0) }));
        loud_link.send(Lane::Lossy, input_packet);
        (0..300).for_each(|_| loud_link.send(Lane::Reliable, say.clone()));
        siege.ana.skip().frame();
    }
    // This returns only once the host has closed the link.
    loud.last_words();
    let spam = siege.ana.count(|line| matches!(line, Line::Event { text, .. } if text.ends_with("spam")));
    assert!((1..100).contains(&spam), "{spam} of 23,400 lines were passed on");
    siege.assert_ticks_kept_up();
}

#[test]
fn the_inputs_that_tcp_delivers_at_once_after_an_outage_are_not_a_flood() {
    let host = Host::start(&[]);
    let (mut peer, link) = RawPeer::dial_by(Transport::Tcp, host.addr());
    link.send(Lane::Reliable, hello(1, None));
    // This is as many as a client sends, at its fastest, before its link times out.
    for seq in 2..(IDLE_TIMEOUT.as_millis() / 60) as u32 {
        let input = InputPacket { seq: PacketSeq(seq), ..Default::default() };
        link.send(Lane::Reliable, encode(&ToHost::Input(input)));
    }
    link.send(Lane::Reliable, encode(&ToHost::AskChart { from: Tick(0) }));
    wait_until("the answer to the last message", || match peer.event() {
        LinkEvent::Received { bytes, .. } => matches!(ToClient::decode(&bytes), Ok(ToClient::Chart(_))),
        other => panic!("the link ended with {other:?}"),
    });
}

fn guess_wrong(host: SocketAddr) -> Refusal {
    let (mut peer, link) = RawPeer::dial(host);
    link.send(Lane::Reliable, hello(1, Some(Password::new("open barley"))));
    match ToClient::decode(&peer.last_words()[0]).unwrap() {
        ToClient::Refused { refusal, .. } => refusal,
        other => panic!("a wrong password was answered with {other:?}"),
    }
}

#[test]
fn a_returner_gets_in_while_guessers_at_the_same_address_are_shut_out() {
    let files = Home::new();
    let host = Host::start(&["--password-file", &files.write("password", "open sesame")]);
    let mut ana = Bot::playing(host.invite(), "Ana");
    ana.process.kill();
    assert_eq!(guess_wrong(host.addr()), Refusal::WrongPassword);
    let is_shut_out = || (0..40).any(|_| guess_wrong(host.addr()) == Refusal::TooManyAttempts);
    assert!(is_shut_out());
    assert_eq!(Bot::start(&ana.home, host.addr(), "Ana", &[]).joined(), (1, true));
    assert!(is_shut_out());
}
