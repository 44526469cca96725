//! Finding out, from the machines and the network alone, who is out of their run although nothing is in their way.

use std::time::Duration;

use super::routes::SimHop;
use super::world::Sim;
use crate::client::LinkState;
use crate::playtest::checker::{OpenWayBack, Verdict};
use crate::playtest::known_fault::KnownFault;
use crate::protocol::{RunId, Transport};

const SURVEY_EVERY: Duration = Duration::from_millis(100);

impl Sim<'_> {
    pub(super) fn survey(&mut self) -> Verdict {
        if self.now < self.next_survey {
            return Ok(());
        }
        self.next_survey = self.now + SURVEY_EVERY;
        (0..self.scenario.players.len()).try_for_each(|player| {
            let verdict = self.checker.note_way_back(player, self.open_way_back(player), self.now);
            verdict.map_err(|violation| violation.of(self.name_of(player)))
        })
    }

    fn open_way_back(&self, player: usize) -> Option<OpenWayBack> {
        let machine = &self.machines[player];
        let ((run, seat), home) = machine.seat.zip(machine.seated_by)?;
        let is_in = machine.state().is_some_and(|state| state.link == LinkState::Live)
            && machine.visit.as_ref().is_none_or(|visit| visit.held.is_none());
        let wants_seat = match &machine.ssh {
            // Without the loop, `ssh` waits for TCP, which may back off for as long as the cut lasted.
            Some(ssh) => ssh.redials && ssh.to.socket.ip() == self.network.routes.ip(home),
            None => machine.tickets.history().is_some_and(|history| history.run == run),
        };
        if is_in || !wants_seat || !machine.is_trying() || machine.asleep.is_some() {
            return None;
        }
        let playing = self.checker.runs.get(&run)?.live().filter(|epoch| !epoch.present.is_cut_off());
        let ways = playing.map(|epoch| epoch.save.machine).filter_map(|host| {
            let known = match self.is_clear_to_host(player, host) {
                _ if machine.ssh.is_some() && host != home => Some(KnownFault::SshGuestLeftBehind),
                true if self.was_sent_out_of_reach(player) => Some(KnownFault::NewHostUnreachable),
                true => {
                    return Some(
                        (host != home && !self.knows_a_holder(player, run)).then_some(KnownFault::GuestKnowsNoVoter),
                    );
                }
                false => Some(KnownFault::NewHostUnreachable),
            };
            (self.is_clear_to_host(player, home) && self.is_clear_to_host(home, host)).then_some(known)
        });
        ways.min().map(|known| OpenWayBack { run, seat, known })
    }

    /// Whether a machine could dial another and have an answer from its host.
    fn is_clear_to_host(&self, from: usize, to: usize) -> bool {
        let (it, hop) = (&self.machines[to], SimHop { from, to });
        let is_running = it.asleep.is_none() && it.host.as_ref().is_some_and(|host| host.stall.is_none());
        let is_clear = |transport| self.network.routes.is_clear(hop, transport, self.now);
        is_running && (is_clear(Transport::Tcp) || self.machines[from].ssh.is_none() && is_clear(Transport::Quic))
    }

    /// Whether the player's ticket names a host to which their machine has no route at all.
    fn was_sent_out_of_reach(&self, player: usize) -> bool {
        let list = self.machines[player].tickets.holder().and_then(|it| it.seat.as_ref()?.voters.as_ref());
        let named = list.and_then(|list| self.network.routes.machine_at(list.host.at.socket));
        named.is_some_and(|to| self.network.routes.nodes[to].is_apart_from[player])
    }

    /// Whether the player's ticket has the present address of any machine that has the run.
    fn knows_a_holder(&self, player: usize, run: RunId) -> bool {
        let (routes, seat) =
            (&self.network.routes, self.machines[player].tickets.holder().and_then(|it| it.seat.as_ref()));
        let listed = seat.into_iter().flat_map(|seat| &seat.voters).flat_map(|list| list.electorate());
        let listening = listed.map(|voter| voter.at.socket).filter(|&socket| routes.listener_at(socket).is_some());
        listening.filter_map(|socket| routes.machine_at(socket)).any(|machine| self.has_run(machine, run))
    }

    /// Whether a halted host is waiting for a voter that runs on no machine.
    pub fn is_halted_for_departed_voter(&self) -> bool {
        let hosts = || self.machines.iter().filter_map(|machine| machine.host());
        let is_running =
            |id| hosts().flat_map(|it| it.probes().chain(it.standby_probes())).any(|it| it.voter_id() == Some(id));
        let is_halted = |run| self.checker.runs.get(&run).is_some_and(|it| it.live().any(|it| it.present.is_cut_off()));
        let mut lists =
            hosts().flat_map(|host| host.probes()).filter(|it| is_halted(it.id())).filter_map(|it| it.voters());
        lists.any(|list| list.electorate().any(|voter| !is_running(voter.id)))
    }

    /// Whether any running machine has the run.
    pub fn is_anywhere(&self, run: RunId) -> bool {
        (0..self.machines.len()).any(|machine| self.has_run(machine, run))
    }

    /// As its host or as a copy.
    fn has_run(&self, machine: usize, run: RunId) -> bool {
        let host = self.machines[machine].host();
        host.is_some_and(|host| host.probes().chain(host.standby_probes()).any(|probe| probe.id() == run))
    }
}
