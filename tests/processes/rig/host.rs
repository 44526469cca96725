//! A headless host that can be started again on the same port and saves.

use std::net::SocketAddr;
use std::time::Instant;

use serde_json::Value;

use super::{Home, Port, Process, wait_until};

pub struct Host {
    pub process: Process,
    pub home: Home,
    pub port: Port,
    flags: Vec<String>,
}

impl Host {
    #[track_caller]
    pub fn start(flags: &[&str]) -> Self {
        Self::start_on(Port::claim(), flags)
    }

    #[track_caller]
    pub fn start_on(port: Port, flags: &[&str]) -> Self {
        let (home, bind) = (Home::new(), port.addr.to_string());
        let usual = ["host", "--headless", "--bind", &bind, "--seed", "1", "--difficulty", "easy"];
        let flags = [&usual, flags].concat();
        let process = Process::start(home.command(&flags));
        let host = Self { process, home, port, flags: flags.into_iter().map(String::from).collect() };
        host.listening();
        host
    }

    /// Does not wait for it to listen.
    pub fn start_again(&mut self) {
        self.process.kill();
        let mut command = self.home.command(&[]);
        command.args(&self.flags);
        self.process = Process::start(command);
    }

    #[track_caller]
    pub fn listening(&self) -> Instant {
        self.process.out.find("Listening on ").0
    }

    pub fn addr(&self) -> SocketAddr {
        self.port.addr
    }

    pub fn invite(&self) -> String {
        self.process.out.find("Invite: ").1
    }

    #[track_caller]
    pub fn admin(&self, order: &[&str]) -> String {
        let mut admin = Process::start(self.home.command(&[&["admin"], order].concat()));
        assert_eq!(admin.exit(), Some(0), "{order:?}");
        admin.out.text()
    }

    /// Of the first room.
    #[track_caller]
    pub fn status(&self) -> Value {
        serde_json::from_str::<Value>(&self.admin(&["status", "--json"])).unwrap()["rooms"][0].take()
    }

    #[track_caller]
    pub fn expect_seats(&self, states: &[&str]) {
        wait_until(&format!("seats that are {states:?}"), || {
            let status = self.status();
            status["seats"].as_array().is_some_and(|seats| seats.iter().map(|seat| &seat["state"]).eq(states))
        });
    }
}
