//! What a successor is really sent, for seeds, and a successor that waits for it.

use std::net::Ipv4Addr;
use std::sync::Arc;

use emberline::game::{Map, SeatId};
use emberline::host::Host;
use emberline::protocol::{
    BranchId, BranchOrigin, Moment, Peer, ReplicaUpdate, RunId, ToOwnHost, Voter, VoterId, VoterList,
};

use crate::{Table, new_standby, pack};

fn remote_table(maps: Vec<Map>) -> Table {
    let mut table = Table::new(maps);
    table.peer = Peer::Remote(Ipv4Addr::LOCALHOST.into());
    (0..5).for_each(|_| table.tick());
    table
}

/// A checkpoint, and the updates of the next second.
fn stream(table: &mut Table) -> Vec<ReplicaUpdate> {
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
    updates.skip_while(|update| !matches!(update, ReplicaUpdate::Checkpoint { .. })).collect()
}

/// For each mode, at a few points of a run.
pub fn streams() -> Vec<Vec<ReplicaUpdate>> {
    let mut streams = Vec::new();
    for maps in [Map::campaign(), Vec::new()] {
        remote_table(maps).play_run(6_000, &mut |table| streams.push(stream(table)));
    }
    streams.retain(|stream| !stream.is_empty());
    streams
}

/// The list and the run in a host's first checkpoint. Every table's run has that id.
pub fn first_checkpoint() -> (Arc<VoterList>, RunId) {
    let Some(ReplicaUpdate::Checkpoint { list, run, .. }) = stream(&mut remote_table(Vec::new())).into_iter().next()
    else {
        panic!("the host sent no replica")
    };
    (list, RunId(pack::read(&run).unwrap()["id"].as_u64().unwrap()))
}

/// The host's own list, with successors, and in the middle of a change of voters on another branch.
pub fn lists() -> Vec<Arc<VoterList>> {
    let (alone, _) = first_checkpoint();
    let others: Vec<_> = SeatId::all()
        .take(3)
        .map(|seat| Voter { id: VoterId(seat.number().into()), seat: Some(seat), ..alone.host })
        .collect();
    let listed = VoterList { successors: others.clone(), ..(*alone).clone() };
    let origin = Some(BranchOrigin {
        parent: alone.branch,
        at: Default::default(),
        left: others.clone(),
        replaces_parent: false,
    });
    let joint = VoterList { branch: BranchId(7), previous: others, origin, ..listed.clone() };
    vec![alone, listed.into(), joint.into()]
}

/// A standby whose player sits in `run`, and which has no copy of it yet.
pub fn attached_standby(run: RunId) -> Host {
    let (mut standby, seat) = (new_standby(), SeatId::all().next().unwrap());
    standby.from_own_client(ToOwnHost::Attach { run, seat, list: None }, Moment::default());
    standby
}
