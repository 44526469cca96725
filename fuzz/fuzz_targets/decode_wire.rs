//! Bytes from a peer, decoded as a message either way, as a delta and as a snapshot.
#![no_main]

use std::collections::BTreeMap;

use emberline::protocol::*;
use emberline_fuzz::{Table, sow};
use libfuzzer_sys::fuzz_target;

fuzz_target!(init: sow("decode_wire", seeds), |data: &[u8]| {
    _ = ToHost::decode(data);
    _ = ToClient::decode(data);
    _ = EncodedSnapshot::read(Tick(1), data);
    let (base, delta) = data.split_at(data.len() / 2);
    _ = apply_delta(base, delta);
});

/// A message of each kind and rough length, and whole snapshots.
fn seeds() -> Vec<Vec<u8>> {
    let (mut messages, mut snapshots) = (BTreeMap::new(), Vec::new());
    Table::play_both_modes(3_000, |table| {
        for bytes in table.to_host.drain(..).chain(table.to_client.drain(..)) {
            messages.insert((bytes.iter().take(6).copied().collect::<Vec<_>>(), bytes.len() / 16), bytes);
        }
        let Some(Scene { view, roster, links, .. }) = table.client.state().seated.as_ref().map(|it| &it.scene) else {
            return;
        };
        let edits = EncodedSnapshot::new(view, roster, links, EventSeq(0)).edits_from(&Default::default());
        snapshots.push(apply_delta(&[], &edits).unwrap());
    });
    messages.into_values().chain(snapshots).collect()
}
