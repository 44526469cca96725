//! Every reason for which a host turns a client away for good.

use std::net::SocketAddr;

use serde::{Deserialize, Serialize, Serializer};

use super::{ExpiryPolicy, Millis, spoken};

/// The variant's name in snake case is the `reason` code that scripts see.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr, strum::VariantNames)]
#[serde(rename_all = "snake_case", tag = "kind")]
#[strum(serialize_all = "snake_case")]
pub enum Refusal {
    Version {
        host: u16,
    },
    PasswordNeeded,
    WrongPassword,
    InviteNeeded,
    NoSuchRoom,
    TooManyRooms,
    TooManyOwnRooms,
    Banned,
    NobodyPlaying,
    WatchersOff,
    TooManyWatchers,
    Locked,
    Full {
        opens_in: Option<Millis>,
    },
    BadToken,
    /// The token was issued in this run, which has since gone back to a save or a copy that does not have it.
    SeatNotSaved,
    /// The run was pruned, or is in the saves of another host that shares this one's key.
    UnknownRun,
    /// The ticket's run is saved, and the host was started without it.
    SetAside,
    /// The run's save could not be read.
    RunDamaged,
    BadRecoveryCode,
    TooManyAttempts,
    Expired {
        /// `None` if the run had not begun.
        character: Option<ExpiryPolicy>,
        ore_kept: u32,
    },
    Kicked,
    Left,
    TakenOver,
    HostClosed,
    RoomFailed,
    /// The run has another host, which this one cannot ask to seat a newcomer.
    Moved {
        #[serde(serialize_with = "as_text")]
        to: SocketAddr,
    },
    Garbled,
}

/// Inside a tagged enum, serde reads an address only as text, whatever the format.
fn as_text<S: Serializer>(address: &SocketAddr, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(address)
}

impl Refusal {
    /// Whether someone else ended the player's part in a run that may go on.
    pub fn sends_away(&self) -> bool {
        matches!(self, Self::Kicked | Self::Banned | Self::TakenOver | Self::HostClosed)
    }

    /// The cause and the next step.
    pub fn sentence(&self) -> String {
        let fixed = match self {
            Self::Version { host } => {
                let ours = super::VERSION;
                let step = if *host > ours { "Update your Emberline" } else { "Ask the host to update Emberline" };
                return format!(
                    "The host speaks protocol {host} and you speak {ours}. {step}, then try again. Any ticket is kept."
                );
            }
            Self::Full { opens_in: Some(wait) } => {
                let wait = spoken(wait.duration());
                return format!("The room is full. A seat held for an absent player may open in {wait}.");
            }
            Self::Moved { to } => {
                return format!(
                    "The run has moved to {to}. Join there, with --recover and your recovery code if you had a seat."
                );
            }
            Self::Expired { character: None, .. } => {
                "Your seat expired before you got back. The run had not begun, so nothing is lost. You can join anew."
            }
            Self::Expired { character: Some(character), ore_kept } => {
                let fate = match character {
                    ExpiryPolicy::Keep => "A bot plays your character now",
                    ExpiryPolicy::Retire => "Your character retired and its gear is on the cart",
                };
                return format!(
                    "Your seat expired before you got back. {fate}. You keep your {ore_kept} banked ore \
                     but lose the run's bonus. You can join anew."
                );
            }
            Self::Full { opens_in: None } => "The room is full. Try again when someone has left.",
            Self::PasswordNeeded => {
                "This needs the host's password, or an invite to the room. One that was revoked no longer works."
            }
            Self::WrongPassword => "That password is wrong. Ask the host for it, or for an invite.",
            Self::InviteNeeded => "This room admits only by invite. Ask the host for its emberline:// line.",
            Self::NoSuchRoom => "The host has no room of that name. Check the name, or ask for an invite.",
            Self::TooManyRooms => "The host has no space for another room. Join an open one, or try later.",
            Self::TooManyOwnRooms => {
                "Your address has opened as many rooms as this host allows for now. Join an open one, or try later."
            }
            Self::Banned => "You, or someone at your address, are banned from this host. Ask whoever runs it.",
            Self::NobodyPlaying => "Nobody is playing in that room now, so there is nothing to watch.",
            Self::WatchersOff => "This crew has turned watchers off.",
            Self::TooManyWatchers => "The host has as many watchers as it allows. Try again later.",
            Self::Locked => "The room is locked to newcomers. Ask the host to unlock it.",
            Self::BadToken => "The host does not know this ticket: it fits no seat in its run. You can join anew.",
            Self::SeatNotSaved => {
                "The run went back to a save or a copy that does not have your seat. If you joined in another copy, \
                 its host still has that one. You can join anew."
            }
            Self::RunDamaged => {
                "The host's save of your run is damaged. Your ticket is kept in case a backup is restored. You can join anew."
            }
            Self::UnknownRun => {
                "This host does not have your run: it was deleted, was never saved, or is in other saves. You can join anew."
            }
            Self::SetAside => {
                "The host has put your run aside for another. Your ticket is kept for when it is picked up. You can join anew."
            }
            Self::BadRecoveryCode => {
                "That recovery code fits no seat in this room. Check the number and the four words."
            }
            Self::TooManyAttempts => "Too many attempts from your address. Wait a minute, then try again.",
            Self::Kicked => "You were removed from this run, and cannot join it again.",
            Self::Left => "You left this run, and your seat was released.",
            Self::TakenOver => "Your seat was taken over from another window or machine, so this one has stopped.",
            Self::HostClosed => {
                "The host closed the game. The run is saved, and your ticket returns you to your seat when it reopens."
            }
            Self::RoomFailed => {
                "The room stopped on a fault in the host. Keep your ticket: the run resumes when the host restarts."
            }
            Self::Garbled => "The host could not understand this client. Check that both run the same release.",
        };
        fixed.to_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::protocol::ToClient;

    #[test]
    fn a_refusal_arrives_with_its_details() {
        let moved = ["10.0.0.2:7718", "[fe80::1]:7718"].map(|to| Refusal::Moved { to: to.parse().unwrap() });
        let expired = Refusal::Expired { character: Some(ExpiryPolicy::Keep), ore_kept: 3 };
        let others = [Refusal::Version { host: 2 }, Refusal::Full { opens_in: Some(Millis(9)) }, expired];
        for message in moved.into_iter().chain(others).map(ToClient::refused) {
            assert_eq!(ToClient::decode(&message.encode()).unwrap(), message);
        }
    }
}
