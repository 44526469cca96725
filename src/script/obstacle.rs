//! Why an order can do nothing.

use crate::client::{ClientState, Intent};
use crate::protocol::{OwnHostOrder, OwnHostStatus, PlayerRequest};

/// Why this run cannot take an order. A host of version 0.1 would drop the whole packet that held it.
pub(super) fn unavailable(intent: &Intent, state: &ClientState) -> Option<&'static str> {
    let scene = || state.seated.as_ref().map(|seated| &seated.scene);
    match intent {
        Intent::OwnHost(OwnHostOrder::CarryOn) if !state.may_carry_on() => {
            Some("carrying on needs a copy of the run and 10 s without its host, or a host that is cut off")
        }
        Intent::OwnHost(OwnHostOrder::HandOver) if state.heir().is_none() => {
            Some("only a host with a successor can hand the run over")
        }
        Intent::OwnHost(OwnHostOrder::Rejoin | OwnHostOrder::Stay)
            if !matches!(state.own_host, OwnHostStatus::HasRival(_)) =>
        {
            Some("no other copy of the run has been found")
        }
        Intent::Act(action) if action.needs_descent() && scene()?.view.descent.is_none() => {
            Some("this order is for the Descent, and the run is a campaign")
        }
        Intent::Ask(PlayerRequest::Set(_)) if scene()?.roster.lobby.is_none() => {
            Some("settings change only in the lobby, and not on a host of version 0.1")
        }
        _ => None,
    }
}
