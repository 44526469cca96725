//! What a scenario cannot show: the host's writes, and the notation of its frames.

use std::net::Ipv4Addr;
use std::time::Duration;

use serde_json::{Value, json};

use super::{HashCost, Host, HostConfig, HostOutput, SaveOp, StopMode, StoredRun};
use crate::protocol::{
    DeltaEncoding, EncodedSnapshot, EventCursor, LinkId, Moment, Name, Peer, Refusal, RunId, SeatClaim, Secret, TICK,
    ToClient, Token, encode,
};

fn host() -> Host {
    Host::new(HostConfig { hash_cost: HashCost::TRIVIAL, ..HostConfig::new(Secret([1; 32])) }, Secret([2; 32]))
}

fn join(secret: u8) -> SeatClaim {
    SeatClaim::Join { secret: Secret([secret; 32]), name: Name::new("Ana"), class: None, invite: None, password: None }
}

/// Says hello, and runs a few ticks on a disk that keeps up.
fn greet(host: &mut Host, link: u64, claim: SeatClaim, encoding: Option<&str>) -> (Vec<ToClient>, Vec<SaveOp>) {
    #[derive(serde::Serialize)]
    struct Hello {
        #[serde(flatten)]
        rest: Value,
        claim: SeatClaim,
    }
    let mut rest = json!({"version": 1, "room": "main", "process": link, "beat": 1});
    encoding.into_iter().for_each(|encoding| rest["notation"] = encoding.into());
    let hello = std::collections::BTreeMap::from([("hello", Hello { rest, claim })]);
    let (mut now, mut heard, mut written) = (Moment(Duration::from_secs(link)), Vec::new(), Vec::new());
    host.opened(LinkId(link), Peer::Remote(Ipv4Addr::LOCALHOST.into()), now);
    host.received(LinkId(link), &encode(&hello), now);
    for _ in 0..5 {
        now = now + TICK;
        host.tick(now);
        for output in host.outputs() {
            match output {
                HostOutput::Send(to, _, bytes) if to == LinkId(link) => heard.push(ToClient::decode(&bytes).unwrap()),
                HostOutput::Save(batch, ops) => {
                    written.extend(ops);
                    host.saved(batch, true, now);
                }
                _ => {}
            }
        }
    }
    (heard, written)
}

fn ticket(heard: &[ToClient]) -> (RunId, Token) {
    let Some(ToClient::Welcome(welcome)) = heard.first() else { panic!("no welcome in {heard:?}") };
    (welcome.run, welcome.token)
}

#[test]
fn each_client_in_a_room_gets_a_notation_that_it_reads() {
    let mut host = host();
    for (link, asked, given) in [
        (1, None, DeltaEncoding::Plain),
        (2, Some("nudging"), DeltaEncoding::Nudging),
        (3, Some("later"), DeltaEncoding::Nudging),
    ] {
        let (heard, _) = greet(&mut host, link.into(), join(link), asked);
        assert!(matches!(&heard[0], ToClient::Welcome(welcome) if welcome.encoding == given), "{asked:?}");
        let frames = heard.iter().filter_map(|it| if let ToClient::Frame(frame) = it { Some(frame) } else { None });
        let frames: Vec<_> = frames.collect();
        // Nothing is acknowledged, so the first scene must stay the base of them all.
        assert!(frames.len() > 2 && frames.iter().zip(0..).skip(1).all(|(frame, age)| frame.base_age == Some(age)));
        let snapshot = given.apply(&[], &frames[0].edits).unwrap();
        let next = given.apply(&snapshot, &frames[1].edits).unwrap();
        let (scene, _) = EncodedSnapshot::read(frames[1].tick.unwrap(), &next).unwrap();
        assert_eq!(scene.roster.members.len(), usize::from(link));
    }
}

/// A host that has just started, and the ticket to a run that it closed before.
fn host_with_a_shelved_run() -> (Host, RunId, Token) {
    let mut earlier = host();
    let (run, token) = ticket(&greet(&mut earlier, 1, join(1), None).0);
    let HostOutput::Save(_, mut ops) =
        earlier.stop(StopMode::Close).into_iter().find(|it| matches!(it, HostOutput::Save(..))).unwrap()
    else {
        unreachable!()
    };
    let Some(SaveOp::Checkpoint { summary, bytes, .. }) = ops.pop() else { panic!("no checkpoint") };
    let (journal, idle) = Default::default();
    let mut host = host();
    host.restore(StoredRun { run, summary, checkpoint: bytes, journal, idle, tail_in_doubt: false }, Moment::default())
        .unwrap();
    (host, run, token)
}

#[test]
fn a_shelved_run_can_be_locked() {
    let (mut host, ..) = host_with_a_shelved_run();
    host.lock(&Default::default(), true, Moment::default()).unwrap();
    host.tick(Moment::default());
    assert_eq!(greet(&mut host, 2, join(2), None).0, [ToClient::refused(Refusal::Locked)]);
}

#[test]
fn a_wrong_token_leaves_a_shelved_run_as_it_was() {
    let (mut host, run, token) = host_with_a_shelved_run();
    let returning = |token| SeatClaim::Return { run, token, cursor: EventCursor::default(), terrain: None };

    let (heard, written) = greet(&mut host, 2, returning(Secret::derive("a guess", &[])), None);
    assert_eq!(heard, [ToClient::refused(Refusal::BadToken)]);
    assert!(written.is_empty() && host.is_idle());

    let (heard, written) = greet(&mut host, 3, returning(token), None);
    assert_eq!(ticket(&heard), (run, token));
    assert!(!written.is_empty());
}
