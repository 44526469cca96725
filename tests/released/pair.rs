//! Today's host and client, linked directly, on a virtual clock and a disk that keeps up.

use std::path::Path;
use std::time::Duration;

use emberline::client::{Client, ClientOutput, ClientReport, JoinMode, JoinOptions, Ticket};
use emberline::host::{HashCost, Host, HostConfig, HostOutput, ResumePolicy, SaveIntegrity};
use emberline::protocol::{Moment, Peer, Secret, TICK};
use emberline::store::SaveDatabase;

pub fn new_host() -> Host {
    Host::new(HostConfig { hash_cost: HashCost::TRIVIAL, ..HostConfig::new(Secret([1; 32])) }, Secret([2; 32]))
}

/// A host that starts on `folder` a moment after the last one there has ended.
pub fn host_on_saves(folder: &Path) -> Host {
    let mut contents = SaveDatabase::open(folder).unwrap().contents;
    // The sample's date is long past, and before this machine started.
    for stored in &mut contents.runs {
        stored.age = Duration::ZERO;
        if stored.integrity == SaveIntegrity::PredatesBoot {
            stored.integrity = SaveIntegrity::Intact;
        }
    }
    let mut host = new_host();
    host.restore(contents, ResumePolicy::All, Moment::default());
    host
}

pub fn client_with(ticket: Ticket) -> Client {
    let options = JoinOptions::named(ticket.holder.name.clone());
    Client::new(
        JoinOptions { start: JoinMode::Ticket(ticket.holder.into()), ..options },
        Secret([3; 32]),
        Moment::default(),
    )
}

/// Runs both for half a second, and returns what the client reported.
pub fn connect(host: &mut Host, client: &mut Client) -> Vec<ClientReport> {
    let mut reports = Vec::new();
    for now in (1..=10).map(|ticks| Moment::default() + TICK * ticks) {
        host.tick(now);
        client.advance(now);
        loop {
            let (from_host, from_client) = (host.outputs(), client.outputs());
            if from_host.is_empty() && from_client.is_empty() {
                break;
            }
            for output in from_host {
                match output {
                    HostOutput::Send(link, _, bytes) => client.received(link, &bytes, now),
                    HostOutput::Save(batch, _) => host.saved(batch, Ok(()), now),
                    HostOutput::Sync(batch) => host.synced(batch, Ok(()), now),
                    HostOutput::Hash(job) => host.hashed(job.run(), now),
                    _ => {}
                }
            }
            for output in from_client {
                match output {
                    ClientOutput::Dial(link, _) => {
                        host.opened(link, Peer::Local, now);
                        client.opened(link, now);
                    }
                    ClientOutput::Send(link, _, bytes) => host.received(link, &bytes, now),
                    ClientOutput::Report(report) => reports.push(report),
                    _ => {}
                }
            }
        }
    }
    reports
}
