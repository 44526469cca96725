//! Which rooms a newcomer may enter, as a player or a watcher. The hall lists just those.

use super::pass::{HallPass, HostPass};
use super::run::RoomPrivacy;
use super::slow_hash::SlowHash;
use super::state::Host;
use super::visitors::VisitorPlace;
use crate::protocol::{Lane, Peer, RoomName, RoomSecret, ToClient};

/// What a machine tells its local network.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LanPresence {
    Game,
    /// It has only a copy of a game. The run's other machines can find it at a new address, and no list shows it.
    KeyOnly,
}

impl Host {
    /// `proved` is the hash that their guess has been found to match.
    pub(super) fn pass_of(&self, peer: Peer, proved: Option<&SlowHash>) -> Option<HostPass> {
        match &self.config.password {
            _ if peer == Peer::Local => Some(HostPass::Owner),
            Some(hash) => (proved == Some(hash)).then_some(HostPass::Password),
            None => (self.config.is_public || self.invites.is_local(peer)).then_some(HostPass::Open),
        }
    }

    /// `needs_invite` is whether the room's run was played with a password.
    pub(super) fn opens(&self, pass: HostPass, room: &RoomName, needs_invite: bool) -> bool {
        // A guest's machine is open to neighbours only for the run that moved to it.
        let is_shut = needs_invite || self.requires_invite(room) || self.config.is_guest && !self.has_moved_here(room);
        match pass {
            HostPass::Owner => true,
            _ if !self.privacy_of(room).is_listed() => false,
            HostPass::Password => true,
            HostPass::Open => !is_shut,
        }
    }

    /// Whether the room's later runs stay closed, because an earlier one had a password. `--public` says otherwise.
    pub(super) fn requires_invite(&self, room: &RoomName) -> bool {
        self.invites.is_required(room) && !self.config.is_public
    }

    pub(super) fn has_moved_here(&self, room: &RoomName) -> bool {
        self.config.is_guest && self.runs.latest(room).is_some()
    }

    /// A crew's choice outlasts their run, so that nobody can take their room between two runs.
    pub(super) fn privacy_of(&self, room: &RoomName) -> RoomPrivacy {
        let of_latest = self.runs.latest(room).and_then(|run| self.runs.privacy(run));
        match of_latest.unwrap_or_default() {
            _ if self.invites.is_private(room) => RoomPrivacy::ByHost,
            RoomPrivacy::ByHost if self.current_run(room).is_none() && !self.config.is_guest => RoomPrivacy::Listed,
            privacy => privacy,
        }
    }

    pub fn is_private(&self, room: &RoomName) -> bool {
        !self.privacy_of(room).is_listed()
    }

    /// `None` if this machine keeps off the local network altogether.
    pub fn lan_presence(&self) -> Option<LanPresence> {
        match self.runs.rooms().next() {
            _ if self.is_private(&RoomName::default()) && !self.config.has_hall() => None,
            None if self.runs.has_standbys() => {
                self.runs.standbys().any(|it| it.run.privacy.is_listed()).then_some(LanPresence::KeyOnly)
            }
            None if self.is_mere_guest() => None,
            _ => Some(LanPresence::Game),
        }
    }

    /// What an invite to this room carries.
    pub fn room_secret(&self, room: &RoomName) -> RoomSecret {
        self.invites.secret(room, self.privacy_of(room))
    }

    /// The room's invite has changed. Its players are sent the new one, and its watchers must show theirs again.
    pub(super) fn renew_invite(&mut self, name: &RoomName) {
        if let Some(room) = self.runs.latest(name).and_then(|run| self.runs.room(run)) {
            // The players of a finished run have no right to the invite of a room that has turned private since.
            let message = ToClient::Invite(self.invites.secret(name, room.run().privacy));
            room.owners_links().for_each(|link| self.out.send(link, Lane::Reliable, &message));
        }
        let runs = self.runs.rooms_where(|room| room.run().room == *name);
        self.recheck_visitors(|visitor| match &visitor.place {
            VisitorPlace::Hall { pass, .. } => matches!(pass, HallPass::Invite(room) if room == name),
            VisitorPlace::Watching { run, .. } => runs.contains(run),
        });
    }
}
