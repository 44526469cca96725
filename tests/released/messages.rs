//! Today's code reads the bytes that the released client and host sent each other.

use std::collections::BTreeMap;

use data_encoding::HEXLOWER;
use emberline::game::{AbilitySlot, Action, Class, Dir, EntityId, Input, Pos};
use emberline::protocol::*;

use crate::decoder::inflate;
use crate::reader::Reader;
use crate::value::assert_same_meaning;

const FROM_CLIENT: &str = include_str!("samples/from_client.txt");
const FROM_HOST: &str = include_str!("samples/from_host.txt");

/// Each message, and the view hash that follows a frame.
fn samples(text: &str) -> impl Iterator<Item = (Vec<u8>, Option<u64>)> {
    text.lines().filter(|line| !line.starts_with('#')).map(|line| {
        let mut words = line.split_whitespace();
        let bytes = HEXLOWER.decode(words.next().unwrap().as_bytes()).unwrap();
        (bytes, words.next().map(|hash| u64::from_str_radix(hash, 16).unwrap()))
    })
}

fn from_client() -> impl Iterator<Item = ToHost> {
    samples(FROM_CLIENT).map(|(bytes, _)| ToHost::decode(&bytes).unwrap())
}

#[test]
fn nothing_that_the_released_client_says_is_lost() {
    for (bytes, _) in samples(FROM_CLIENT) {
        assert_same_meaning(&bytes, &encode(&ToHost::decode(&bytes).unwrap()));
    }
}

#[test]
fn the_released_clients_claims_mean_what_they_meant() {
    let claim = |message| {
        let ToHost::Hello(hello) = message else { return None };
        assert_eq!((hello.room, hello.encoding), (RoomName::default(), DeltaEncoding::Nudging));
        Some(match hello.claim {
            SeatClaim::Join { name, class, invite, password, .. } => {
                format!("{name} joins: {class:?}, {}, {:?}", invite.is_some(), password.as_ref().map(Password::reveal))
            }
            SeatClaim::Return { cursor, terrain, .. } => format!("returns after {} with {terrain:?}", cursor.seq.0),
            SeatClaim::Recover { code, .. } => code.reveal(),
        })
    };
    let expected = [
        "Di joins: None, false, None",
        "Ana joins: Some(Scout), false, Some(\"lantern\")",
        "Bo joins: None, true, None",
        "returns after 6 with None",
        "5 shovel cradle jasper orchard",
        "returns after 33 with Some(0)",
    ];
    assert_eq!(from_client().filter_map(claim).collect::<Vec<_>>(), expected);
}

#[test]
fn the_released_clients_requests_and_commands_mean_what_they_meant() {
    let (mut requests, mut inputs, mut others) = (Vec::new(), Vec::new(), Vec::new());
    for message in from_client() {
        match message {
            ToHost::Hello(_) => {}
            ToHost::Ask { request, .. } => requests.push(request),
            ToHost::Input(packet) => inputs.extend(packet.commands.iter().map(|command| command.input)),
            other => others.push(other),
        }
    }
    let (seat, vote) = (2.try_into().unwrap(), |motion, yes| PlayerRequest::Vote { motion, yes });
    let expected = [
        PlayerRequest::Class(Class::Sapper),
        PlayerRequest::Ready(true),
        PlayerRequest::Say(ChatLine::new("Mind the gap")),
        PlayerRequest::Call(QuickChat::ToTheCart),
        PlayerRequest::Ping(Pos::new(12, 30)),
        vote(VoteTopic::Kick { seat }, false),
        vote(VoteTopic::Hold { seat }, true),
        vote(VoteTopic::StopWaiting { seat }, true),
        PlayerRequest::Autopilot(true),
        vote(VoteTopic::GiveUp, true),
    ];
    assert_eq!(requests, expected);

    let actions = [
        Action::Interact,
        Action::Ability(AbilitySlot::Second),
        Action::UseItem(2),
        Action::PickUpgrade(1),
        Action::NextTarget,
        Action::Target(EntityId(5)),
        Action::Ability(AbilitySlot::First),
    ];
    assert_eq!(inputs[0], Input { step: Some(Dir::NE), action: None });
    assert_eq!(inputs[1..], actions.map(|action| Input { step: None, action: Some(action) }));

    let chart = |from| ToHost::AskChart { from: Tick(from) };
    assert_eq!(others, [ToHost::Bye(ByeReason::StepAway), chart(143), chart(238), ToHost::Bye(ByeReason::Leave)]);
}

#[test]
fn the_released_hosts_messages_give_the_views_that_its_own_client_had() {
    let (mut encoding, mut scenes, mut compared) = (DeltaEncoding::Plain, BTreeMap::<u32, Vec<u8>>::new(), 0);
    for (bytes, hash) in samples(FROM_HOST) {
        let message = ToClient::decode(&bytes).unwrap();
        let unpacked =
            if let Ok(ToClient::Packed(packed)) = decode(&bytes) { inflate(&packed).unwrap() } else { bytes };
        assert_same_meaning(&unpacked, &encode(&message));
        match message {
            ToClient::Welcome(welcome) => encoding = welcome.encoding,
            ToClient::Frame(Frame { tick: Some(tick), base_age, edits, .. }) => {
                let bytes = encoding.apply(base_age.map_or(&[], |age| &scenes[&(tick.0 - age)]), &edits).unwrap();
                let (scene, last_event) = EncodedSnapshot::read(tick, &bytes).unwrap();
                let again = EncodedSnapshot::new(&scene.view, &scene.roster, &scene.links, last_event);
                let again = encoding.apply(&[], &again.edits_from(&EncodedSnapshot::default(), encoding)).unwrap();
                assert_same_meaning(&bytes, &again);
                assert!(hash.is_none_or(|hash| hash == view_hash(&scene.view)), "the views differ at {tick:?}");
                compared += usize::from(hash.is_some());
                scenes.insert(tick.0, bytes);
            }
            _ => {}
        }
    }
    assert_eq!(compared, 102);
}

/// This checks the tests' own decoder against the real release.
#[test]
fn the_frozen_decoder_gets_the_hashes_that_the_released_binary_printed() {
    let mut reader = Reader::default();
    for (bytes, hash) in samples(FROM_HOST) {
        reader.read(&bytes);
        assert!(hash.is_none_or(|hash| hash == reader.view.hash()), "the views differ at {:?}", reader.tick);
    }
    assert!(reader.deltas >= 100 && reader.strip.is_some() && reader.was_told_of_restart);
}
