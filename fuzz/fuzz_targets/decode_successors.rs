//! A list of voters, as a peer sends it and as a ticket stores it.
#![no_main]

use emberline::protocol::{VoterList, decode, encode};
use emberline::store::parse_toml;
use emberline_fuzz::{replica, sow};
use libfuzzer_sys::fuzz_target;

fuzz_target!(init: sow("decode_successors", seeds), |data: &[u8]| {
    let from_text = || parse_toml(str::from_utf8(data).ok()?).ok();
    let Some(list) = decode(data).ok().or_else(from_text).filter(VoterList::is_within_limits) else { return };
    assert_eq!(decode::<VoterList>(&encode(&list)).unwrap(), list);
    // A list that could not be written or read again would cost its player the ticket.
    assert_eq!(parse_toml::<VoterList>(&toml::to_string(&list).unwrap()).unwrap(), list);
    let everyone = list.electorate().map(|voter| voter.id).collect();
    assert!(list.is_majority(&everyone) && !list.is_blocking(&Default::default()));
});

fn seeds() -> Vec<Vec<u8>> {
    replica::lists().iter().flat_map(|list| [encode(list).to_vec(), toml::to_string(list).unwrap().into()]).collect()
}
