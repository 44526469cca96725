//! Which machines the holder of a token has reason to trust with it.

use std::collections::BTreeSet;

use super::invariant::{Invariant, Verdict};
use crate::protocol::{Fingerprint, HostProof, ProofSecret, ToClient, Token, VoterList};

#[derive(Clone, Default)]
pub struct VouchedKeys {
    /// The keys that a trusted one has listed, and those among them that it named as host.
    listed: BTreeSet<Fingerprint>,
    hosts: BTreeSet<Fingerprint>,
}

/// Those are nearly all of the traffic, and hold no list for a client.
fn is_frame_or_entry(bytes: &[u8]) -> bool {
    matches!(bytes, [_, 0xa1, b'f' | b'r', ..])
}

impl VouchedKeys {
    pub(super) fn trust_issuer(&mut self, key: Fingerprint) {
        self.listed.insert(key);
        self.hosts.insert(key);
    }

    pub(super) fn hear(&mut self, from: Fingerprint, bytes: &[u8]) {
        if !is_frame_or_entry(bytes)
            && self.listed.contains(&from)
            && let Ok(ToClient::Voters(list) | ToClient::Moved(Some(list))) = ToClient::decode(bytes)
        {
            self.take(&list);
        }
    }

    /// A machine that no list names must show that it holds the run.
    pub(super) fn hear_stranger(&mut self, from: Fingerprint, bytes: &[u8], secret: ProofSecret) {
        if !is_frame_or_entry(bytes)
            && let Ok(ToClient::Found { list, proof }) = ToClient::decode(bytes)
            && proof == HostProof::new(secret, from)
        {
            self.take(&list);
        }
    }

    /// The list comes from a trusted key, or from the host in the client's own process.
    pub fn take(&mut self, list: &VoterList) {
        self.listed.extend(list.electorate().map(|voter| voter.at.key));
        self.listed.extend(list.home.map(|home| home.key));
        self.hosts.insert(list.host.at.key);
    }

    pub(super) fn check_sent(&self, token: &Token, to: Fingerprint, bytes: &[u8]) -> Verdict {
        let is_allowed = self.hosts.contains(&to) || bytes.windows(token.0.len()).all(|window| window != token.0);
        Invariant::TokenVouchedFor.demand(is_allowed, || format!("a token went to the key {to}"))
    }
}
