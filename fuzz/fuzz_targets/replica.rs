//! A replica and its list of voters: taken by a successor, whose player then carries on with it.
//!
//! An input is a list: the voters, the run, and then each entry's changes or another update.
#![no_main]

use emberline::protocol::*;
use emberline_fuzz::{Table, pack, replica, sow};
use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use rmpv::Value;

/// Past the count-in.
const TICKS: usize = 50;

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| { pack::mutate(data, size, max_size, seed) });

fuzz_target!(init: sow("replica", seeds), |data: &[u8]| {
    _ = take_over(data);
});

fn take_over(data: &[u8]) -> Option<()> {
    let Value::Array(parts) = pack::read(data)? else { return None };
    let [list, run, rest @ ..] = &parts[..] else { return None };
    let (list, point) = (decode(&pack::bytes_of(list)).ok()?, ReplicaPoint(1, 0));
    let mut updates = vec![ReplicaUpdate::Checkpoint { point, list, run: pack::bytes_of(run).into() }];
    let mut entries = 0_u8;
    for part in rest {
        let bytes = pack::bytes_of(part);
        updates.push(decode(&bytes).unwrap_or_else(|_| {
            entries = entries.wrapping_add(1);
            ReplicaUpdate::Entry(entries, bytes.into())
        }));
    }

    let mut table = Table::new(Vec::new());
    table.host = replica::attached_standby(RunId(run["id"].as_u64()?));
    updates.into_iter().for_each(|update| table.host.from_own_client(ToOwnHost::Replica(update), table.now));
    table.tick();
    table.now = table.now + CARRY_ON_AFTER;
    table.tick();
    table.host.from_own_client(ToOwnHost::Order(OwnHostOrder::CarryOn), table.now);
    table.host.probes().next()?;
    for _ in 0..TICKS {
        table.tick();
        table.play();
    }
    table.draw();
    Some(())
}

fn seeds() -> Vec<Vec<u8>> {
    let lists = replica::lists();
    let seed = |(stream, list): (Vec<ReplicaUpdate>, _)| {
        let parts = stream.iter().map(|update| match update {
            ReplicaUpdate::Checkpoint { run: bytes, .. } | ReplicaUpdate::Entry(_, bytes) => bytes.clone(),
            other => encode(other),
        });
        let parts = [encode(list)].into_iter().chain(parts).map(|bytes| pack::read(&bytes).unwrap());
        pack::write(&Value::Array(parts.collect()))
    };
    replica::streams().into_iter().zip(lists.iter().cycle()).map(seed).collect()
}
