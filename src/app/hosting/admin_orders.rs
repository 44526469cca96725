//! What a running host does with each order.

use std::time::Duration;

use super::admin_message::{AdminRequest, AdminResponse, HostStatus};
use crate::host::SanctionKind::{Ban, Mute};
use crate::host::{AdminError, Host};
use crate::net::Address;
use crate::protocol::{Moment, RoomName, RunId};

pub(super) fn host_status(host: &Host, now: Moment) -> HostStatus {
    HostStatus {
        release: env!("CARGO_PKG_VERSION").to_owned(),
        not_saving: host.save_trouble(),
        rooms: host.status(),
        closed_runs: host.closed_runs(now),
        ssh_guests: host.ssh_guests(now),
    }
}

/// `invite` gives a room's present invite, or `None` if the host listens on no port.
pub(super) fn obey(
    host: &mut Host,
    order: AdminRequest,
    invite: impl Fn(&Host, &RoomName) -> Option<Address>,
    now: Moment,
) -> AdminResponse {
    let refused = |cause: &str| AdminResponse::Refused(cause.to_owned());
    let answer_with_invite = |host: &Host, room| {
        invite(host, room).map_or_else(|| refused("this is a solo run, which nobody can join"), AdminResponse::Invite)
    };
    let sanctions = |changed: Result<_, AdminError>, list: &str| {
        changed
            .map_or_else(|error| refused(&format!("{error}; see `emberline admin {list}`")), AdminResponse::Sanctions)
    };
    let done = match &order {
        AdminRequest::Status { .. } => return AdminResponse::Status(host_status(host, now)),
        AdminRequest::Invite { room, .. } | AdminRequest::Revoke { room }
            if host.config().rooms <= 1 && *room != RoomName::default() =>
        {
            return refused("this host has only the room main; start it with --rooms for more");
        }
        AdminRequest::Invite { room, private: false, listed: false } => return answer_with_invite(host, room),
        AdminRequest::Invite { room, private, .. } => match host.set_private(room, *private, now) {
            Ok(()) => return answer_with_invite(host, room),
            error => error,
        },
        AdminRequest::Ban(args) => return sanctions(host.sanction(Ban, &args.target()).map(|it| vec![it]), "status"),
        AdminRequest::Mute(args) => return sanctions(host.sanction(Mute, &args.target()).map(|it| vec![it]), "status"),
        AdminRequest::Unban { who } => return sanctions(host.lift_sanction(Ban, who), "bans"),
        AdminRequest::Unmute { who } => return sanctions(host.lift_sanction(Mute, who), "bans"),
        AdminRequest::Bans { .. } => return AdminResponse::Sanctions(host.sanctions().to_vec()),
        AdminRequest::Reload => return refused("this host was not started with `emberline host`, so it has no config"),
        AdminRequest::Revoke { room } => {
            host.revoke_invite(room);
            return answer_with_invite(host, room);
        }
        AdminRequest::Kick { seat, room } => host.kick(room, *seat, now),
        AdminRequest::Extend { seat, seconds, room } => {
            host.extend(room, *seat, Duration::from_secs((*seconds).into()), now)
        }
        AdminRequest::Lock { room } => host.lock(room, true, now),
        AdminRequest::Unlock { room } => host.lock(room, false, now),
        AdminRequest::Say { text, room } => host.say(room.as_ref(), text),
        AdminRequest::Close { run: Some(run), .. } => host.drop_run(RunId(*run)),
        AdminRequest::Close { room, drop: true, .. } => host.run_in(room).and_then(|run| host.drop_run(run)),
        AdminRequest::Close { room, .. } => host.close_room(room, now),
        AdminRequest::HandOver { seat, room } => host.hand_over(room, *seat, now).map(drop),
        AdminRequest::CarryOn { room } => host.carry_on(room, now),
        // The admin server sends the stop itself, once its caller has the answer.
        AdminRequest::Stop { .. } => Ok(()),
    };
    match done {
        Ok(()) => AdminResponse::Done,
        Err(error @ AdminError::NoRun(_)) if host.config().rooms > 1 => {
            refused(&format!("{error}; see `emberline admin status`, and name the room with --room"))
        }
        Err(error) => refused(&format!("{error}; see `emberline admin status`")),
    }
}
