//! What a successor is really sent, for seeds, and a successor that waits for it.

use std::sync::Arc;

use emberline::game::SeatId;
use emberline::host::Host;
use emberline::protocol::{BranchId, BranchOrigin, Moment, ReplicaUpdate, RunId, ToOwnHost, Voter, VoterId, VoterList};

use crate::{Table, new_standby};

/// For each mode, at a few points of a run: a checkpoint, and the updates of the next second.
pub fn streams() -> Vec<Vec<ReplicaUpdate>> {
    let mut streams = Vec::new();
    Table::play_both_modes(6_000, |table| {
        table.standby = Some(new_standby());
        table.client.introduce_own_host();
        for _ in 0..20 {
            table.play();
            table.tick();
        }
        table.standby = None;
        let updates = table.to_standby.drain(..).filter_map(|message| match message {
            ToOwnHost::Replica(update) => Some(update),
            _ => None,
        });
        streams.push(updates.skip_while(|update| !matches!(update, ReplicaUpdate::Checkpoint { .. })).collect());
    });
    streams.retain(|stream: &Vec<_>| !stream.is_empty());
    assert!(!streams.is_empty(), "the host sent no replica");
    streams
}

/// The host's own list, with successors, and in the middle of a change of voters on another branch.
pub fn lists() -> Vec<Arc<VoterList>> {
    let ReplicaUpdate::Checkpoint { list: alone, .. } = streams().remove(0).remove(0) else { unreachable!() };
    let others: Vec<_> = SeatId::all()
        .take(3)
        .map(|seat| Voter { id: VoterId(seat.number().into()), seat: Some(seat), ..alone.host })
        .collect();
    let listed = VoterList { successors: others.clone(), ..(*alone).clone() };
    let origin = Some(BranchOrigin { parent: alone.branch, at: Default::default(), left: others.clone() });
    let joint = VoterList { branch: BranchId(7), previous: others, origin, ..listed.clone() };
    vec![alone, listed.into(), joint.into()]
}

/// A standby whose player sits in `run`, and which has no copy of it yet.
pub fn attached_standby(run: RunId) -> Host {
    let (mut standby, seat) = (new_standby(), SeatId::all().next().unwrap());
    standby.from_own_client(ToOwnHost::Attach { run, seat, list: None }, Moment::default());
    standby
}
