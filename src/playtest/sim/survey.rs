//! Finding out, from the machines and the network alone, who is out of their run although nothing is in their way.

use std::time::Duration;

use super::routes::SimHop;
use super::world::Sim;
use crate::client::LinkState;
use crate::playtest::checker::{OpenWayBack, Verdict};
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
        let home = machine.ssh.as_ref().and_then(|ssh| self.network.routes.machine_at(ssh.to.socket)).unwrap_or(home);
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
        let history = self.checker.runs.get(&run)?;
        // A host whose run ended as it was replaced has a result that nobody looks for.
        let is_current = |save| history.leading().save == save && history.last_played().present.is_over();
        let playing = history
            .live()
            .filter(|epoch| !epoch.present.is_over() || is_current(epoch.save))
            .filter(|epoch| !epoch.present.is_cut_off());
        let playing: Vec<_> = playing.collect();
        // A slow way to the player's own copy is no cause to leave it for another.
        let own = machine.tickets.holder().and_then(|it| Some(it.seat.as_ref()?.voters.as_ref()?.branch));
        let has_own_host = playing.iter().any(|it| Some(it.branch) == own && self.is_open(player, it.save.machine));
        let playing = playing.iter().filter(|epoch| !has_own_host || Some(epoch.branch) == own);
        // A guest by ssh reaches the run only through the machine that their command names.
        let has_way = playing.map(|epoch| epoch.save.machine).any(|host| {
            machine.ssh.is_none() && self.is_clear_to_host(player, host)
                || self.is_clear_to_host(player, home) && self.is_clear_to_host(home, host)
        });
        has_way.then_some(OpenWayBack { run, seat })
    }

    fn is_open(&self, from: usize, to: usize) -> bool {
        let hop = SimHop { from, to };
        [hop, hop.back()].into_iter().all(|hop| self.network.routes.is_open(hop, Transport::Quic))
    }

    /// Whether a machine could dial another and have an answer from its host.
    fn is_clear_to_host(&self, from: usize, to: usize) -> bool {
        let (it, hop) = (&self.machines[to], SimHop { from, to });
        let is_running = it.asleep.is_none() && it.host.as_ref().is_some_and(|host| host.stall.is_none());
        let is_clear = |transport| self.network.routes.is_clear(hop, transport, self.now);
        is_running && (is_clear(Transport::Tcp) || self.machines[from].ssh.is_none() && is_clear(Transport::Quic))
    }

    /// With hand-over a run can outlive its host, but not the last machine that has it. A forged ticket is sure to
    /// lead only to its issuer.
    pub fn has_nowhere_to_go(&self, player: usize) -> bool {
        let machine = &self.machines[player];
        let forged = machine.tickets.current.as_ref().filter(|it| it.history.is_none());
        match forged.and_then(|it| it.ticket.run().zip(self.network.routes.machine_at(it.issuer.address.socket))) {
            Some((run, issuer)) => !self.has_run(issuer, run),
            None => {
                // A copied ticket may have seated nobody here yet.
                let sought = machine.tickets.history().map(|it| it.run).or(machine.seat.map(|(run, _)| run));
                sought.is_some_and(|run| !self.is_anywhere(run, player))
            }
        }
    }

    /// Whether the run has a host, or a running machine to which the player has a route has a copy. One from before
    /// the run's end does not count once it is over.
    fn is_anywhere(&self, run: RunId, player: usize) -> bool {
        let Some(history) = self.checker.runs.get(&run) else { return false };
        let has_copy = |it| self.has_run(it, run) && !self.network.routes.nodes[it].is_apart_from[player];
        history.live().next().is_some() || history.ending().is_none() && (0..self.machines.len()).any(has_copy)
    }

    /// Whether the newest run, or one that a player is trying for, lies unopened on the machine of a player who has no
    /// seat in it to come back for. A host that missed the run's end has not opened it. A backup of a finished run has no
    /// voters left to hear, so it counts too.
    pub fn is_orphaned(&self) -> bool {
        let trying = self.machines.iter().filter(|it| it.is_trying());
        let sought = trying.filter_map(|it| Some(it.tickets.history()?.run));
        sought.chain(self.checker.newest_run()).any(|run| {
            let Some(history) = self.checker.runs.get(&run) else { return false };
            let last = history.ending().unwrap_or(history.leading());
            let (hosting, is_players) = (last.save.machine, last.save.machine < self.scenario.players.len());
            is_players && !self.has_run(hosting, run) && !self.machines[hosting].tickets.has_seat_in(run)
                || history.is_revived()
        })
    }

    /// As its host or as a copy.
    fn has_run(&self, machine: usize, run: RunId) -> bool {
        let host = self.machines[machine].host();
        host.is_some_and(|host| host.probes().chain(host.standby_probes()).any(|probe| probe.id() == run))
    }
}
