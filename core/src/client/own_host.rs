//! The client's side of its dealings with the host in its own process, which holds a copy of the run or plays it.

use std::time::Duration;

use super::{ClientOutput, TicketSeat};
use crate::protocol::{
    CARRY_ON_AFTER, LEASE, LinkId, MachineAddress, Moment, ReplicaUpdate, StandbyReport, ToHost, ToOwnHost,
};

const PLAY_TOLD_EVERY: Duration = Duration::from_millis(500);

#[derive(Default)]
pub(super) struct OwnHostRelay {
    /// The link to the run's host of which the own host has been told.
    attached_link: Option<LinkId>,
    /// The own host's latest acknowledgement waits to share a packet with the next input.
    unsent_ack: Option<StandbyReport>,
    parting: Option<PartingMove>,
    has_told_end: bool,
    /// When the own host was last given a sign that the run's host plays.
    told_of_play: Moment,
}

/// The player is handing the game over in order to quit.
struct PartingMove {
    from: MachineAddress,
    gives_up_at: Moment,
    /// When they leave, once they have a link to the new host.
    leaves_at: Option<Moment>,
}

impl OwnHostRelay {
    /// Tells the own host which seat its player has, and who hosts the run if the `bound` link has said so.
    pub fn introduce(&self, seat: &TicketSeat, bound: Option<LinkId>, out: &mut Vec<ClientOutput>) {
        let list = seat.voters.clone().filter(|_| bound.is_some() && bound == self.attached_link);
        out.push(ClientOutput::ToOwnHost(ToOwnHost::Attach { run: seat.run, seat: seat.number, list }));
    }

    /// The seat's list of voters has just come on `link`. The own host is told once for each link.
    pub fn attach(&mut self, link: LinkId, seat: &TicketSeat, out: &mut Vec<ClientOutput>) {
        if self.attached_link.replace(link) != Some(link) {
            self.introduce(seat, Some(link), out);
        }
    }

    pub fn pass_update(&mut self, update: ReplicaUpdate, now: Moment, out: &mut Vec<ClientOutput>) {
        self.told_of_play = now;
        out.push(ClientOutput::ToOwnHost(ToOwnHost::Replica(update)));
    }

    /// A copy that is not being fed would otherwise call for an election, over a path that may be full already.
    pub fn tell_of_play(&mut self, link: Option<LinkId>, now: Moment, out: &mut Vec<ClientOutput>) {
        if link.is_some() && link == self.attached_link && now.since(self.told_of_play) >= PLAY_TOLD_EVERY {
            self.told_of_play = now;
            out.push(ClientOutput::ToOwnHost(ToOwnHost::HostPlays));
        }
    }

    /// The player is being shown the run's result.
    pub fn tell_end(&mut self, seat: &TicketSeat, out: &mut Vec<ClientOutput>) {
        if let Some(list) = seat.voters.as_ref().filter(|_| !std::mem::replace(&mut self.has_told_end, true)) {
            out.push(ClientOutput::ToOwnHost(ToOwnHost::Ended(list.clone())));
        }
    }

    /// The message that passes a report on to the run's host now. An acknowledgement is kept for `take_ack` instead.
    pub fn pass_on(&mut self, report: StandbyReport) -> Option<ToHost> {
        if let StandbyReport::Ack(..) = report {
            self.unsent_ack = Some(report);
            self.parting.iter_mut().for_each(|parting| parting.leaves_at = Some(Moment::default()));
            return None;
        }
        Some(ToHost::Standby(report))
    }

    pub fn take_ack(&mut self) -> Option<ToHost> {
        self.unsent_ack.take().map(ToHost::Standby)
    }

    /// The player is handing the run on from `here`, in order to quit.
    pub fn leave_after_move(&mut self, here: Option<MachineAddress>, now: Moment) {
        self.parting = here.map(|from| PartingMove { from, gives_up_at: now + CARRY_ON_AFTER, leaves_at: None });
    }

    /// Whether that player should now step away, given the host to which they have a live link.
    ///
    /// Their copy must first follow that host, or it could not resign. The host might then lack a majority.
    pub fn take_due_leave(&mut self, host: Option<MachineAddress>, now: Moment) -> bool {
        let is_due = |parting: &mut PartingMove| {
            host.is_some_and(|host| host.key != parting.from.key)
                && now >= *parting.leaves_at.get_or_insert(now + LEASE)
        };
        self.parting.take_if(is_due).is_some()
    }

    /// Whether the hand-over has just run out of time.
    pub fn take_overdue_move(&mut self, now: Moment) -> bool {
        self.parting.take_if(|parting| now >= parting.gives_up_at.max(parting.leaves_at.unwrap_or_default())).is_some()
    }
}
