//! The event loop: what is due next, and which process each arrival is for.

use std::time::Duration;

use super::handshake::SimLinkEnd;
use super::machine::SimArrival;
use super::network::SimDialler;
use super::world::Sim;
use crate::playtest::checker::Verdict;

#[derive(Clone, Copy)]
enum SimNextActor {
    Network,
    Host(usize),
    Client(usize),
    SshCommand(usize),
    SshVisit(usize),
}

impl Sim<'_> {
    /// Does the next thing that is due before `limit`, or else moves the clock there.
    pub fn advance(&mut self, limit: Duration) -> Verdict {
        self.traffic.clear();
        let Some((at, due)) = self.next_actor().filter(|(at, _)| *at < limit) else {
            self.now = limit;
            return Ok(());
        };
        self.now = self.now.max(at);
        match due {
            SimNextActor::Host(machine) => self.wake_host(machine)?,
            SimNextActor::Client(player) => self.with_client(player, None, |client, moment| client.advance(moment))?,
            SimNextActor::SshCommand(player) => self.wake_ssh_command(player),
            SimNextActor::SshVisit(player) => self.run_ssh_visit(player)?,
            SimNextActor::Network => {
                if let Some(delivery) = self.network.advance(self.now) {
                    self.deliver(delivery.dial.hop_to(delivery.to).to, SimArrival::Link(delivery))?;
                }
            }
        }
        self.pass_within_processes()?;
        self.survey()
    }

    fn next_actor(&self) -> Option<(Duration, SimNextActor)> {
        let mut next = self.network.next_at().zip(Some(SimNextActor::Network));
        let mut offer = |at: Option<Duration>, actor| {
            next = at.filter(|&at| next.is_none_or(|(soonest, _)| at < soonest)).zip(Some(actor)).or(next);
        };
        for (place, machine) in self.machines.iter().enumerate() {
            if machine.asleep.is_none() {
                offer(machine.host_due(), SimNextActor::Host(place));
                offer(machine.ssh.as_ref().and_then(|ssh| ssh.due()), SimNextActor::SshCommand(place));
            }
            if self.machines[self.place_of_client(place)].asleep.is_none() {
                offer(machine.visit.as_ref().map(|visit| visit.due()), SimNextActor::SshVisit(place));
                let client =
                    machine.process.as_ref().filter(|_| machine.visit.as_ref().is_none_or(|it| it.held.is_none()));
                offer(client.and_then(|process| process.wake_at), SimNextActor::Client(place));
            }
        }
        next
    }

    pub(super) fn pass_within_processes(&mut self) -> Verdict {
        while let Some((machine, arrival)) = self.within_processes.pop_front() {
            self.deliver(machine, arrival)?;
        }
        Ok(())
    }

    pub(super) fn deliver(&mut self, machine: usize, arrival: SimArrival) -> Verdict {
        if let Some(pause) = &mut self.machines[machine].asleep {
            pause.arrived.push(arrival);
            return Ok(());
        }
        match arrival {
            SimArrival::Link(delivery) => match (delivery.dial.by, delivery.to) {
                (SimDialler::Client(player), SimLinkEnd::Client) => self.deliver_to_client(player, delivery),
                (SimDialler::Ssh(player), SimLinkEnd::Client) => {
                    self.deliver_to_ssh_command(player, delivery);
                    Ok(())
                }
                (SimDialler::Ssh(player), SimLinkEnd::Host) => self.deliver_to_ssh_visit(player, delivery),
                _ => self.deliver_to_host(machine, SimArrival::Link(delivery)),
            },
            SimArrival::ToOwnHost(_) => self.deliver_to_host(machine, arrival),
            SimArrival::ToOwnClient(message) => self.deliver_from_own_host(machine, message),
        }
    }
}
