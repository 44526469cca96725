//! A replica's update, and a run as its checkpoint or a save holds it: decoded and checked, but not played.
#![no_main]

use std::sync::{Arc, LazyLock};

use emberline::protocol::*;
use emberline_fuzz::{replica, sow};
use libfuzzer_sys::fuzz_target;

static REAL: LazyLock<(Arc<VoterList>, RunId)> = LazyLock::new(replica::first_checkpoint);

fuzz_target!(init: { LazyLock::force(&REAL); sow("decode_replica", seeds) }, |data: &[u8]| {
    let (list, id) = REAL.clone();
    let as_run = |_| ReplicaUpdate::Checkpoint { point: ReplicaPoint(1, 0), list, run: data.to_vec().into() };
    let update = decode(data).unwrap_or_else(as_run);
    replica::attached_standby(id).from_own_client(ToOwnHost::Replica(update), Moment::default());
});

fn seeds() -> Vec<Vec<u8>> {
    let seed = |update: &ReplicaUpdate| match update {
        ReplicaUpdate::Checkpoint { run, .. } => run.to_vec(),
        other => encode(other).to_vec(),
    };
    replica::streams().iter().flatten().map(seed).collect()
}
