//! What a run needs in order to move between machines, and what a move does to it.

use std::hash::Hasher;
use std::time::Duration;

use super::change::{HostMove, HostingPlace};
use super::state::Run;
use super::voter::VoterState;
use crate::game::{SeatId, TICKS_PER_SECOND};
use crate::host::config::HostConfig;
use crate::host::stored::RunSerial;
use crate::protocol::{
    BranchId, BranchOrigin, CrewEventKind, ELECT_AFTER, HaltReason, MAX_VOTERS, MOVE_COUNT_IN, MachineAddress, Name,
    Refusal, ReplicaProgress, RunId, Voter, VoterList, encode,
};

/// Two copies part a moment before their host stops. Up to this much is the play that any move may undo.
const PARTING_TAKES: Duration = ELECT_AFTER;

impl Run {
    /// False for a replica, and from the moment that a host learns of a later one.
    pub fn is_hosted_here(&self) -> bool {
        self.voter.as_ref().is_none_or(|voter| voter.is_host())
    }

    pub fn may_be_hosted_elsewhere(&self) -> bool {
        !self.is_over() && self.voter.as_ref().is_some_and(|voter| !voter.is_host() || voter.others().next().is_some())
    }

    pub fn is_home(&self, machine: Option<MachineAddress>) -> bool {
        self.voter.as_ref().zip(machine).is_some_and(|(voter, at)| voter.list().is_home(at))
    }

    pub fn ssh_seats(&self) -> impl Iterator<Item = SeatId> {
        self.owners().filter(|(_, owner)| owner.client.is_by_ssh()).map(|(seat, _)| seat)
    }

    pub fn name_of(&self, seat: SeatId) -> Option<Name> {
        self.seats.get(&seat).map(|held| held.name.clone())
    }

    pub fn was_last_hosted_here(&self) -> bool {
        self.voter.as_ref().is_some_and(|voter| voter.list().host.id == voter.id)
    }

    /// Gives a guest's host the rules for the room's next run.
    pub fn configure(&self, config: &mut HostConfig) {
        (config.rules, config.seats) = (self.rules, self.capacity);
    }

    /// The run as a successor gets it.
    pub fn replica(&self) -> Self {
        Self { voter: None, ..self.clone() }
    }

    pub fn replica_hash(&self) -> u64 {
        let mut hasher = fnv::FnvHasher::default();
        hasher.write(&encode(&(self.tick, self.log.last(), &self.world, self.roster())));
        hasher.finish()
    }

    pub fn progress(&self) -> ReplicaProgress {
        ReplicaProgress { restarts: self.log.restarts(), tick: self.tick }
    }

    pub fn set_serial(&mut self, serial: RunSerial) {
        self.serial = serial;
    }

    /// Whether this copy has play that the branch of `other` lacks.
    pub fn has_play_missing_from(&self, other: &VoterList) -> bool {
        let Some(own) = self.voter.as_ref().map(|voter| voter.list()).filter(|own| own.branch != other.branch) else {
            return false;
        };
        let parting = |child: &VoterList, parent| {
            child.origin.as_ref().filter(|_| child.is_offshoot_of(parent)).map(|origin| origin.at.0)
        };
        let since = parting(own, other).or(parting(other, own)).unwrap_or(0);
        u64::from(self.world.now().0.saturating_sub(since)) > PARTING_TAKES.as_secs() * u64::from(TICKS_PER_SECOND)
    }

    /// Whether this copy has seated a player of whom `other` has never heard.
    pub fn has_player_missing_from(&self, other: &Self) -> bool {
        let has_key = |key| other.owners().any(|(_, owner)| owner.identity.key == Some(key));
        self.owners()
            .any(|(_, it)| other.seat_of(it.token) == Err(Refusal::BadToken) && !it.identity.key.is_some_and(has_key))
    }

    /// The voter that hosts this copy by its player's choice, whatever the other machines do.
    pub fn branch_off(&self, branch: BranchId, own: Voter) -> Option<VoterState> {
        let voter = self.voter.as_ref()?;
        let others = voter.others().chain(voter.list().left_behind()).filter(|other| other.at.key != own.at.key);
        let left: Vec<_> = others.take(MAX_VOTERS).copied().collect();
        let origin =
            BranchOrigin { parent: voter.list().branch, at: self.world.now(), replaces_parent: left.is_empty(), left };
        Some(VoterState::found(own, branch, voter.term().next(), Some(origin), voter.list().home))
    }

    /// A run of its own. No ticket names it, so players get their characters by their keys or codes.
    pub fn into_separate(mut self, id: RunId) -> Self {
        self.owners_mut().for_each(|owner| owner.has_no_ticket = true);
        Self { id, voter: None, is_cut_off: false, place: HostingPlace::Fixed, ..self }
    }

    pub(super) fn move_host(&mut self, &HostMove { seat, term, whole, gather, nonce }: &HostMove) {
        self.log.begin_epoch(nonce);
        self.announce(CrewEventKind::HostMoved { term }, seat, None);
        self.is_cut_off = false;
        self.restart(whole, gather);
        // Any of the players may be unable to reach or find this host.
        SeatId::all().for_each(|seat| self.lift_deadline(seat));
        if let Some(HaltReason::CountIn { until }) = &mut self.halt {
            *until = self.tick + MOVE_COUNT_IN;
        }
    }

    pub(super) fn set_cut_off(&mut self, is_cut_off: bool) {
        self.is_cut_off = is_cut_off;
        if !is_cut_off && matches!(self.halt, None | Some(HaltReason::CountIn { .. })) {
            self.count_in();
        }
    }

    /// Ticks go on while the host is cut off, so that its players see why. No seat is charged for them.
    pub(super) fn hold_seat_clocks(&mut self) {
        for absence in self.owners_mut().filter_map(|owner| owner.away.as_mut()) {
            (absence.since, absence.deadline) = (absence.since.next(), absence.deadline.map(|tick| tick.next()));
        }
    }
}
