//! Bytes from a peer, fed to a host and a client that are in play.
//!
//! An input is a list of `[route, message]` pairs. Any other input goes down every route as it is.
#![no_main]

use std::collections::BTreeMap;
use std::net::Ipv4Addr;
use std::time::Duration;

use emberline::client::{Intent, MoveMode};
use emberline::game::{Map, Pos, SeatId};
use emberline::protocol::*;
use emberline_fuzz::{Table, pack, sow};
use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use rmpv::Value;

const MAX_STEPS: usize = 8;

#[derive(Clone, Copy)]
enum Route {
    FromPlayer,
    FromStranger,
    FromHost,
    /// The message is an encoded scene, which the client gets as a fresh snapshot.
    Scene,
    /// The message's last byte is a key.
    Key,
    /// The message's last byte is how many tenths of a second both sides sleep.
    Sleep,
    /// The client starts again with no seat. The message's last byte says whether it watches or is in the hall.
    Visit,
}

const ROUTES: [Route; 7] =
    [Route::FromPlayer, Route::FromStranger, Route::FromHost, Route::Scene, Route::Key, Route::Sleep, Route::Visit];

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| { pack::mutate(data, size, max_size, seed) });

fuzz_target!(init: sow("wire", seeds), |data: &[u8]| {
    let steps = steps(data).unwrap_or_else(|| ROUTES.iter().map(|&route| (route, data.to_vec())).collect());
    let mut table = seated();
    for (number, (route, bytes)) in (0..).zip(steps) {
        send(&mut table, number, route, &bytes);
    }
    table.play();
    table.tick();
    table.draw();
});

fn seated() -> Table {
    let mut table = Table::new(Map::campaign());
    (0..3).for_each(|_| table.tick());
    assert!(table.client.state().seated.is_some());
    table
}

fn steps(data: &[u8]) -> Option<Vec<(Route, Vec<u8>)>> {
    let step = |step: &Value| Some((ROUTES[step[0].as_u64()? as usize % ROUTES.len()], pack::bytes_of(&step[1])));
    Some(pack::read(data)?.as_array()?.iter().filter_map(step).take(MAX_STEPS).collect())
}

fn send(table: &mut Table, number: u32, route: Route, bytes: &[u8]) {
    let last_byte = bytes.last().copied().unwrap_or(0);
    match route {
        Route::FromPlayer => table.host.received(table.link, bytes, table.now),
        Route::FromStranger => {
            let link = LinkId(u64::MAX - u64::from(number));
            table.host.opened(link, Peer::Remote(Ipv4Addr::LOCALHOST.into()), table.now);
            table.host.received(link, bytes, table.now);
        }
        Route::FromHost => table.client.received(table.link, bytes, table.now),
        Route::Scene => show(table, Tick(100_000 + number), bytes),
        Route::Key => table.press(last_byte.into()),
        Route::Sleep => {
            table.now = table.now + Duration::from_millis(100) * last_byte.into();
            table.tick();
        }
        Route::Visit => table.visit(if last_byte % 2 == 0 { HelloPurpose::Watch } else { HelloPurpose::Browse }),
    }
    table.deliver();
}

fn show(table: &mut Table, tick: Tick, snapshot: &[u8]) {
    let Some(echo) = table.to_host.iter().rev().find_map(|bytes| match ToHost::decode(bytes) {
        Ok(ToHost::Input(input_packet)) => Some(input_packet.seq),
        _ => None,
    }) else {
        return;
    };
    // A splice that drops nothing and inserts the snapshot: its length is a varint of three bytes.
    let length = snapshot.len();
    let edits = [&[26, 0, length as u8 | 0x80, (length >> 7) as u8 | 0x80, (length >> 14) as u8], snapshot].concat();
    let (held, played) = Default::default();
    let frame = Frame { echo, held, played, tick: Some(tick), edits: edits.into(), ..Frame::default() };
    table.client.received(table.link, &encode(&ToClient::Frame(frame)), table.now);
    for course in [MoveMode::FollowCart, MoveMode::WalkTo(Pos::new(5, 5))] {
        table.client.intend(Intent::Steer(course), table.now);
    }
    table.draw();
}

fn seeds() -> Vec<Vec<u8>> {
    let step = |route: Route, bytes: &[u8]| Value::Array(vec![(route as u8).into(), pack::read(bytes).unwrap()]);
    let mut seeds = Vec::new();

    let opening = seated();
    seeds.push(vec![step(Route::FromStranger, &opening.to_host[0]), step(Route::Sleep, &[40])]);
    seeds.extend(opening.to_host.iter().map(|bytes| vec![step(Route::FromPlayer, bytes)]));
    seeds.extend(opening.to_client.iter().map(|bytes| vec![step(Route::FromHost, bytes)]));
    let Ok(ToClient::Welcome(welcome)) = ToClient::decode(&opening.to_client[0]) else { panic!("no welcome") };
    let (Welcome { run, seat, token, cursor, .. }, secret) = (welcome, Secret([9; 32]));
    let terrain = opening.client.state().seated.as_ref().map(|seated| TerrainId::of(0, &seated.terrain));
    let holder = TokenHolder { name: Name::new("Bo"), class: None, invite: None, recovered_by: None };
    for claim in [
        SeatClaim::Return { run, token, cursor, terrain, epoch_ends: vec![cursor], holder: holder.clone() },
        SeatClaim::Return { run, token, cursor, terrain, epoch_ends: Vec::new(), holder },
        SeatClaim::Recover { secret, code: RecoveryCode::of(seat, &token) },
        SeatClaim::Join { secret, name: Name::new("Bo"), class: None, invite: None, password: None, last_token: None },
    ] {
        let room = RoomName::default();
        let hello = Hello {
            version: VERSION,
            room,
            process: ProcessId(1),
            seq: PacketSeq(1),
            claim,
            client: ClientTraits { attended: true, is_installed: true, deeds: Default::default() },
            player: None,
            is_new_player: false,
            ousts: None,
            is_redial: false,
            purpose: HelloPurpose::Play,
            prefers_hall: false,
        };
        seeds.push(vec![step(Route::FromStranger, &encode(&ToHost::Hello(Box::new(hello))))]);
    }
    let asks = [
        PlayerRequest::Say(ChatLine::new("Hello 世界")),
        PlayerRequest::Call(QuickChat::Help),
        PlayerRequest::Ping(Pos::new(5, 5)),
        PlayerRequest::Autopilot(true),
        PlayerRequest::Set(RunSetting::Bots(7)),
        PlayerRequest::Set(RunSetting::Daily(true)),
        PlayerRequest::Set(RunSetting::Private(true)),
        PlayerRequest::Watchers(false),
        PlayerRequest::Vote { motion: VoteTopic::GiveUp, yes: true },
        PlayerRequest::Vote { motion: VoteTopic::Kick { seat: SeatId::all().last().unwrap() }, yes: true },
    ];
    let asks = asks.into_iter().map(|request| ToHost::Ask { request, tick: Tick(3) });
    let messages = asks.chain([ToHost::AskChart { from: Tick(1) }, ToHost::Bye(ByeReason::Leave)]);
    seeds.extend(messages.map(|message| vec![step(Route::FromPlayer, &encode(&message))]));
    let refusal = ToClient::refused(Refusal::Full { opens_in: Some(Millis(9)) });
    let last_words = [refusal, ToClient::Restarting {}, ToClient::AskAgain { holder: ProcessId(1) }];
    seeds.extend(last_words.map(|message| vec![step(Route::FromHost, &encode(&message))]));

    for (place, keys) in [(0, "dw"), (1, "bw")] {
        let mut table = seated();
        (table.to_host, table.to_client) = Default::default();
        send(&mut table, 0, Route::Visit, &[place]);
        (0..45).for_each(|_| table.tick());
        let from_host = table.to_client.iter().map(|bytes| step(Route::FromHost, bytes));
        let from_visitor = table.to_host.iter().take(3).map(|bytes| step(Route::FromPlayer, bytes));
        seeds.push(vec![step(Route::FromStranger, &table.to_host[0])]);
        seeds.extend(from_host.take(6).chain(from_visitor).map(|message| {
            let keys = keys.bytes().map(|key| step(Route::Key, &[key]));
            [step(Route::Visit, &[place]), message].into_iter().chain(keys).collect()
        }));
    }

    let mut keys = "mvuh?cl".bytes().cycle();
    let mut kinds = BTreeMap::new();
    Table::play_both_modes(900, |table| {
        let Some(seated) = &table.client.state().seated else { return };
        let Scene { view, roster, links, .. } = &seated.scene;
        let edits = EncodedSnapshot::new(view, roster, links, EventSeq(0)).edits_from(&EncodedSnapshot::default());
        let scene = step(Route::Scene, &apply_delta(&[], &edits).unwrap());
        let terrain = encode(&ToClient::Terrain { map: view.progress.map, terrain: seated.terrain.clone() });
        let key = step(Route::Key, &[keys.next().unwrap()]);
        seeds.push(vec![step(Route::FromHost, &terrain), scene.clone(), key, scene]);
        let longest = table.to_host.drain(..).max_by_key(Vec::len);
        seeds.extend(longest.map(|bytes| vec![step(Route::FromPlayer, &bytes)]));
        for bytes in table.to_client.drain(..) {
            let Ok(ToClient::Events(events)) = ToClient::decode(&bytes) else { continue };
            for event in events {
                let shape: String = format!("{:?}", event.what).chars().filter(char::is_ascii_alphabetic).collect();
                kinds.insert(shape.chars().take(16).collect::<String>(), event);
            }
        }
    });
    // One event of each kind, told live and then missed, so that it reaches the feed and the recap.
    for event in kinds.into_values() {
        let events = (1..12).map(|seq| Event { seq: EventSeq(seq), ..event.clone() }).collect();
        let events = step(Route::FromHost, &encode(&ToClient::Events(events)));
        seeds.push(vec![events.clone()]);
        seeds.push(vec![step(Route::Sleep, &[40]), events, step(Route::Sleep, &[1]), step(Route::Sleep, &[1])]);
    }
    seeds.into_iter().map(|steps| pack::write(&Value::Array(steps))).collect()
}
