//! Faults of the product that have yet to be mended. Each has a scenario that is marked with its name.
//!
//! A known fault excuses nothing: the invariant is still broken, and the playtest still stops. The name is given only
//! where the checker finds that fault's own circumstances, so a new fault cannot pass for an old one.

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    serde::Serialize,
    strum::Display,
    strum::EnumIter,
    strum::EnumString,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum KnownFault {
    /// The run moved to a machine that the guest cannot reach, and the host that they can reach does not carry them.
    NewHostUnreachable,
    /// The run moved, and a guest by ssh cannot follow it.
    SshGuestLeftBehind,
    /// A host that was cut off gave out a seat, which the host that replaced it has never heard of.
    NewSeatLostInMove,
    /// A player counts from when they left a halted host, while its successor has long been counting their absence.
    CountdownOfFormerHost,
    /// No machine on a guest's ticket has the run any more, at the address that the ticket gives.
    GuestKnowsNoVoter,
    /// A host that lost play ended again while it asked its successors, and then resumed as if nothing was lost.
    LossForgottenWhileAsking,
    /// A host stays halted for voters that have left the run, until its player carries on.
    HaltedForDepartedVoters,
    /// Long after a move, the first host opens a new game and turns the run's players away.
    MovedRunSetAside,
}
