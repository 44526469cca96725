//! A guest that writes as release 0.1.0 does, and reads with its decoder.

use emberline::host::{HashCost, HostConfig, SeedChoice};
use emberline::protocol::{LinkId, Secret};
use serde::Serialize;
use serde_bytes::Bytes;
use serde_json::{Value as Json, json};

use crate::decoder::{Cursor, Notation, encode};
use crate::host_driver::HostDriver;
use crate::reader::Reader;
use crate::value::Value;

pub const LOOPBACK: [u8; 4] = [127, 0, 0, 1];

pub fn host_config() -> HostConfig {
    HostConfig { hash_cost: HashCost::TRIVIAL, seed: Some(SeedChoice::Number(1)), ..HostConfig::new(Secret([1; 32])) }
}

pub struct Guest {
    pub reader: Reader,
    pub notation: Notation,
    pub room: &'static str,
    pub address: [u8; 4],
    /// The guest's packets are lost, though the host's still arrive.
    pub is_silent: bool,
    /// Stands for the guest's process and its secret.
    id: u8,
    link: Option<LinkId>,
    packets: u32,
    commands: u32,
}

impl Guest {
    pub fn new(id: u8) -> Self {
        let (reader, notation, room, address) = (Reader::default(), Notation::Nudging, "main", LOOPBACK);
        Self { reader, notation, room, address, is_silent: false, id, link: None, packets: 0, commands: 0 }
    }

    pub fn join(&mut self, host: &mut HostDriver, password: Option<&str>) {
        let name = format!("Guest {}", self.id);
        let claim = json!({"join": {"name": name, "class": null, "invite": null, "password": password}});
        self.hello(host, Value::of(&claim).with(&["join", "secret"], &Bytes::new(&[self.id; 32])));
    }

    pub fn return_to(&mut self, host: &mut HostDriver, run: u64, token: &[u8; 32], cursor: &Cursor) {
        let terrain = self.reader.terrain.as_ref().map(|(map, _)| map);
        let claim = json!({"return": {"run": run, "cursor": cursor, "terrain": terrain}});
        self.hello(host, Value::of(&claim).with(&["return", "token"], &Bytes::new(token)));
    }

    /// Returns on a new connection, with the guest's own ticket.
    pub fn redial(&mut self, host: &mut HostDriver) {
        let welcome = self.reader.welcome.clone().unwrap();
        let cursor = Cursor { seq: self.reader.events.last().map_or(0, |event| event.seq), ..welcome.cursor };
        self.return_to(host, welcome.run, &welcome.token, &cursor);
    }

    pub fn recover(&mut self, host: &mut HostDriver, seat: u8, words: [u8; 4]) {
        let claim = Value::of(&json!({"recover": {"code": {"seat": seat}}}));
        let claim = claim.with(&["recover", "code", "words"], &Bytes::new(&words));
        self.hello(host, claim.with(&["recover", "secret"], &Bytes::new(&[self.id; 32])));
    }

    fn hello(&mut self, host: &mut HostDriver, claim: Value) {
        self.packets += 1;
        let (room, process, beat, notation) = (self.room, self.id, self.packets, &self.notation);
        let hello =
            json!({"hello": {"version": 1, "room": room, "process": process, "beat": beat, "notation": notation}});
        self.connect(host, &Value::of(&hello).with(&["hello", "claim"], &claim));
    }

    pub fn connect(&mut self, host: &mut HostDriver, first_message: &impl Serialize) {
        (self.link, self.is_silent, self.reader.tick) = (Some(host.open(self.address)), false, None);
        self.send(host, first_message);
    }

    pub fn send(&self, host: &mut HostDriver, message: &impl Serialize) {
        host.deliver(self.link.unwrap(), &encode(message));
    }

    pub fn ask(&self, host: &mut HostDriver, request: Json) {
        self.send(host, &json!({"ask": {"request": request, "tick": self.reader.tick}}));
    }

    pub fn command(&mut self, host: &mut HostDriver, input: Json) {
        self.commands += 1;
        self.send_input(host, json!([{"n": self.commands, "t": self.reader.tick, "i": input}]));
    }

    fn send_input(&mut self, host: &mut HostDriver, commands: Json) {
        self.packets += 1;
        self.send(host, &json!({"p": {"b": self.packets, "a": self.reader.tick, "d": 0, "r": 0, "o": commands}}));
    }

    /// Reads what has arrived, compares each view with the host's own, and acknowledges the newest.
    pub fn exchange(&mut self, host: &mut HostDriver) {
        for bytes in self.link.map(|link| host.take_sent(link)).unwrap_or_default() {
            if let Some(tick) = self.reader.read(&bytes) {
                let run = self.reader.welcome.as_ref().unwrap().run;
                assert_eq!(self.reader.view.hash(), host.hashes[&(run, tick)], "the views differ at tick {tick}");
            }
        }
        if self.reader.tick.is_some() && !self.is_silent {
            self.send_input(host, json!([]));
        }
    }

    /// Runs the host until this guest has a view or a refusal.
    pub fn await_answer(&mut self, host: &mut HostDriver) {
        let is_answered = (0..100).any(|_| {
            host.tick();
            self.exchange(host);
            self.reader.tick.is_some() || self.reader.refusal.is_some()
        });
        assert!(is_answered, "the host did not answer");
    }
}
