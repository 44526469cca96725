//! What a screen may read from the client, and what it may ask of it.

use std::collections::VecDeque;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use super::event_line::EventLine;
use super::feats::Feats;
use super::options::{HostLocation, JoinOptions};
use super::play_clock::PlayClock;
use super::recap_content::Recap;
use crate::game::{Action, Dir, Hero, Interaction, Phase, Pos, SeatId, Terrain, interaction_at};
use crate::protocol::{
    CrewEventKind, Event, EventKind, Hall, HaltReason, HelloPurpose, Moment, Name, OwnHostOrder, OwnHostStatus,
    PlayerRequest, Refusal, RivalHost, RoomName, Scene, WaitReason, spoken,
};

/// Everything that a screen shows.
#[derive(Clone, Debug)]
pub struct ClientState {
    pub link: LinkState,
    /// `None` until the first view arrives.
    pub seated: Option<SeatView>,
    /// The latest events worth a line, oldest first.
    pub feed: VecDeque<EventLine>,
    /// The latest recap. It stays until the next replaces it, so that it can be reopened.
    pub recap: Option<Recap>,
    /// The main events of the run that this client saw, for the end screen.
    pub story: Vec<EventLine>,
    /// The clock gives each line of the story its time of play.
    pub play_clock: PlayClock,
    pub own_host: OwnHostStatus,
    /// Where the host that this client began with runs.
    pub first_host: HostLocation,
    /// Set while the run is known to be away from its first host.
    pub moved_run: Option<MovedRun>,
    /// Why a newcomer has no seat yet, if a host has said.
    pub wait: Option<WaitReason>,
    /// When this player last failed to hand the run over, and why.
    pub failed_hand_over: Option<(Moment, String)>,
    /// The player's totals before this run. `None` where no records are kept, as for a guest by ssh.
    pub feats: Option<Feats>,
    pub name: Name,
    /// Set while the player is in the hall.
    pub hall: Option<Hall>,
    /// Whether the player goes to the hall when they are done here.
    pub has_hall: bool,
    /// The player came to watch, so that is what choosing a room does.
    pub prefers_watching: bool,
    /// Set for a watcher. Their `seated` is the view of the player whom they follow.
    pub watch: Option<Watch>,
    /// Players whose chat and calls this player does not want.
    pub muted: Vec<Name>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Watch {
    pub room: RoomName,
    /// They asked for a seat, and the room was full.
    pub awaits_seat: bool,
    /// When a view last had a later tick.
    pub moved_at: Moment,
}

/// Where a run has gone.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct MovedRun {
    /// `None` if its last host only said that it had stopped.
    pub at: Option<SocketAddr>,
    pub player: Option<Name>,
    pub ago: Option<Duration>,
}

impl MovedRun {
    pub fn computer(&self) -> String {
        self.player.as_ref().map_or("another computer".to_owned(), |name| format!("{name}'s computer"))
    }

    pub fn sentence(&self) -> String {
        let ago = self.ago.map(|ago| format!(", {} ago", spoken(ago))).unwrap_or_default();
        let at = self.at.map(|at| format!(", at {at}")).unwrap_or_default();
        format!("The game moved to {}{at}{ago}.", self.computer())
    }
}

impl ClientState {
    pub(super) fn connecting(options: &JoinOptions) -> Self {
        let (seated, feed, recap, story, play_clock, own_host) = Default::default();
        let (link, (moved_run, wait, failed_hand_over)) = (LinkState::Connecting { attempts: 0 }, Default::default());
        let JoinOptions { feats, name, muted, came_by_hall, purpose, prefers_watching, .. } = options.clone();
        let (hall, watch, has_hall) = (None, None, came_by_hall && purpose != HelloPurpose::Browse);
        Self {
            link,
            seated,
            feed,
            recap,
            story,
            play_clock,
            own_host,
            first_host: options.host,
            moved_run,
            wait,
            failed_hand_over,
            feats,
            name,
            hall,
            has_hall,
            prefers_watching,
            watch,
            muted,
        }
    }

    /// Whether the client has stopped, and its player should be taken to the hall.
    pub fn returns_to_hall(&self) -> bool {
        self.has_hall && matches!(&self.link, LinkState::Closed(end) if end.leaves_host_open())
    }

    pub(super) fn has_muted(&self, event: &Event) -> bool {
        matches!(event.what, EventKind::Crew(CrewEventKind::Said { .. } | CrewEventKind::Called { .. }))
            && event.who.as_ref().is_some_and(|who| self.muted.contains(&who.name))
    }

    /// Whether the hosting player has no seat. The program must stay open, since the others play on its host.
    pub fn hosts_without_seat(&self) -> bool {
        // A run that is away comes home when a guest needs it there.
        let may_come_home = self.seated.is_some() && matches!(self.own_host, OwnHostStatus::Standby { .. });
        self.first_host == HostLocation::Here
            && match &self.link {
                LinkState::Closed(CloseReason::Refused(Refusal::HostClosed)) => may_come_home,
                LinkState::Closed(CloseReason::Refused(refusal)) => {
                    refusal.sends_away() || matches!(refusal, Refusal::Full { .. } | Refusal::Locked)
                }
                _ => self.watch.is_some(),
            }
    }

    /// Whether a player who now joins anew does so at the host that they named, and not where their run went.
    pub fn gives_up_on_run(&self) -> bool {
        match &self.link {
            LinkState::Closed(CloseReason::Cancelled | CloseReason::Refused(Refusal::SetAside)) => true,
            // The host that they named may have kept the copy that has their seat.
            LinkState::Closed(CloseReason::Refused(Refusal::SeatNotSaved)) => self.seated.is_none(),
            _ => false,
        }
    }

    /// Whether the first join failed in a way that leaves the screens nothing to offer.
    pub fn has_failed_to_join(&self) -> bool {
        self.seated.is_none()
            && !self.returns_to_hall()
            && !self.hosts_without_seat()
            && matches!(&self.link, LinkState::Closed(end) if end.is_failure() && !end.can_join_anew())
    }

    /// Whether this player may have the run go on without a majority: from their copy, or on a host that is cut off.
    pub fn may_carry_on(&self) -> bool {
        let is_halted = self.seated.as_ref().is_some_and(|seated| seated.scene.roster.halt == Some(HaltReason::CutOff));
        match (&self.link, self.own_host) {
            (LinkState::Closed(_), _) => false,
            (LinkState::Live, _) => is_halted,
            (_, own_host) => own_host == OwnHostStatus::Standby { may_carry_on: true },
        }
    }

    /// The machine that plays another copy of the run, if this player is asked which to keep.
    pub fn rival(&self) -> Option<RivalHost> {
        match self.own_host {
            OwnHostStatus::HasRival(seat) => Some(RivalHost { seat }),
            _ => self.seated.as_ref().filter(|_| self.link == LinkState::Live)?.scene.roster.succession.as_ref()?.rival,
        }
    }

    /// The successor that would get the run, if this player hosts it and quits.
    pub fn heir(&self) -> Option<SeatId> {
        let roster =
            &self.seated.as_ref().filter(|_| self.link == LinkState::Live && self.own_host.is_hosting())?.scene.roster;
        roster.succession.as_ref().filter(|_| roster.halt != Some(HaltReason::CutOff))?.heir
    }
}

/// The run as this player last saw it.
#[derive(Clone, Debug)]
pub struct SeatView {
    pub seat: SeatId,
    pub scene: Scene,
    pub terrain: Arc<Terrain>,
    /// The host sent `scene` then or later.
    pub sent: Moment,
    /// Where your character is once the host has played your latest steps.
    pub predicted: Pos,
    pub course: MoveMode,
    /// The seat's number and four words. Show it only on request.
    pub recovery_code: String,
    /// The room's invite, when the host shares one.
    pub invite: Option<ShownInvite>,
}

impl SeatView {
    pub(super) fn has_ended(&self) -> bool {
        matches!(self.scene.view.progress.phase, Phase::Ended(_))
    }

    /// The picture is no older than this.
    pub fn age(&self, now: Moment) -> Duration {
        now.since(self.sent)
    }

    /// What the interact key would do where your character is about to be.
    pub fn interaction(&self) -> Option<Interaction> {
        interaction_at(&self.scene.view, self.seat, self.predicted)
    }

    /// Whether the fire is in reach of where your character is about to be.
    pub fn can_throttle(&self) -> bool {
        let view = &self.scene.view;
        view.hero(self.seat).is_some_and(|hero| view.can_throttle(&Hero { pos: self.predicted, ..hero.clone() }))
    }
}

/// How the character keeps moving between key presses.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum MoveMode {
    #[default]
    Still,
    Heading(Dir),
    FollowCart,
    WalkTo(Pos),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LinkState {
    /// This process has not reached the host yet.
    Connecting {
        attempts: u32,
    },
    Live,
    Interrupted(Outage),
    Reserved(Outage),
    /// The countdown ran out without contact. Only the host can say that the seat is gone.
    Overdue(Outage),
    /// No more attempts will be made.
    Closed(CloseReason),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Outage {
    pub cause: OutageCause,
    /// The last moment at which host and client heard each other.
    pub since: Moment,
    /// The seat is held at least until then.
    pub deadline: Moment,
    pub attempts: u32,
    /// The picture is recent enough to be worth more than the countdown's dialog.
    pub sees_play: bool,
}

impl Outage {
    pub fn time_left(&self, now: Moment) -> Duration {
        self.deadline.since(now)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr, strum::VariantNames)]
#[strum(serialize_all = "snake_case")]
pub enum OutageCause {
    NothingHeard,
    HostCannotHearUs,
    HostRestarting,
    /// Scripts are promised three causes, so this one and those below go by the nearest of those.
    #[strum(serialize = "nothing_heard")]
    PortClosed,
    #[strum(serialize = "nothing_heard")]
    OtherKey,
    #[strum(serialize = "host_restarting")]
    HostMoving,
    #[strum(serialize = "host_restarting")]
    HostStopped,
    #[strum(serialize = "host_restarting")]
    NewHostSilent,
}

impl OutageCause {
    pub fn sentence(self) -> &'static str {
        match self {
            Self::NothingHeard => "Nothing is arriving from the host.",
            Self::HostCannotHearUs => "You can hear the host, but it cannot hear you.",
            Self::PortClosed => "The host's address answers, but no game is running there.",
            Self::OtherKey => "A host with another key is at that address. Still looking for yours.",
            Self::HostMoving => "The game is moving to another computer. Seat clocks stop meanwhile.",
            Self::NewHostSilent => "The game has left its host, and its new one does not answer.",
            Self::HostStopped => "The host has stopped, and has yet to start again. Seat clocks stop meanwhile.",
            Self::HostRestarting => "The host is restarting. Seat clocks stop while it is down.",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, strum::IntoStaticStr, strum::VariantNames)]
#[strum(serialize_all = "snake_case")]
pub enum CloseReason {
    SteppedAway,
    /// The player stopped the attempts to connect.
    Cancelled,
    Left,
    /// The last scene holds the result.
    RunEnded,
    /// Holds why a watch, or a visit to the hall, is over.
    StoppedWatching(&'static str),
    /// The first contact failed, for the cause given.
    Unreachable(String),
    /// Another key answered at the host's address. Holds what to do about it.
    HostKeyChanged(String),
    /// The host sent something that this release cannot read.
    Garbled,
    Refused(Refusal),
}

impl CloseReason {
    /// The `reason` that scripts see.
    pub fn code(&self) -> &'static str {
        match self {
            Self::Refused(refusal) => refusal.into(),
            other => other.into(),
        }
    }

    pub fn sentence(&self) -> String {
        match self {
            Self::SteppedAway => "You stepped away. Your seat is held: start Emberline again to return.".to_owned(),
            Self::Cancelled => {
                "You stopped trying to reach the host. A seat that you had is held until any deadline.".to_owned()
            }
            Self::Garbled => "The host's messages make no sense here. Check that both run the same release.".to_owned(),
            Self::Left => Refusal::Left.sentence(),
            Self::RunEnded => "The run is over.".to_owned(),
            Self::StoppedWatching(why) => (*why).to_owned(),
            Self::Unreachable(cause) | Self::HostKeyChanged(cause) => cause.clone(),
            Self::Refused(refusal) => refusal.sentence(),
        }
    }

    /// A kick cannot keep anyone off their own host.
    pub fn sentence_for(&self, first_host: HostLocation) -> String {
        match (self, first_host) {
            (Self::Refused(Refusal::Kicked), HostLocation::Here) => "You were removed from this run.".to_owned(),
            (Self::Refused(Refusal::Locked), HostLocation::Here) => {
                "You have no seat in this run, and it is locked. `emberline admin unlock` lets newcomers in.".to_owned()
            }
            _ => self.sentence(),
        }
    }

    /// Whether the player failed to get, or get back, a seat.
    pub fn is_failure(&self) -> bool {
        !matches!(
            self,
            Self::SteppedAway
                | Self::Cancelled
                | Self::Left
                | Self::RunEnded
                | Self::StoppedWatching(_)
                | Self::Refused(Refusal::HostClosed | Refusal::Left)
        )
    }

    /// Whether it ends only the player's part in one room, so that they could still enter another.
    fn leaves_host_open(&self) -> bool {
        use Refusal::*;
        self.can_join_anew()
            || matches!(
                self,
                Self::Refused(
                    Full { .. }
                        | Locked
                        | Kicked
                        | Left
                        | InviteNeeded
                        | NoSuchRoom
                        | TooManyRooms
                        | TooManyOwnRooms
                        | NobodyPlaying
                        | WatchersOff
                        | TooManyWatchers
                )
            )
    }

    /// Whether the host lacks the ticket's run or seat. The ticket is kept, since a backup may bring it back.
    pub fn makes_ticket_stray(&self) -> bool {
        matches!(self, Self::Refused(Refusal::UnknownRun | Refusal::RunDamaged | Refusal::SeatNotSaved))
    }

    /// Whether joining the same room as a newcomer is worth offering.
    pub fn can_join_anew(&self) -> bool {
        matches!(
            self,
            Self::RunEnded
                | Self::Refused(
                    Refusal::Expired { .. }
                        | Refusal::BadToken
                        | Refusal::SeatNotSaved
                        | Refusal::UnknownRun
                        | Refusal::RunDamaged
                        | Refusal::SetAside
                )
        )
    }
}

/// What a player, or a script, asks for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Intent {
    Steer(MoveMode),
    /// One tile, then still.
    Step(Dir),
    Act(Action),
    Ask(PlayerRequest),
    /// Fetch the replay of the latest gap.
    FetchReplay,
    RetryNow,
    /// A watcher follows the next player, or the one before.
    WatchNext(Dir),
    /// Hides a player's chat and calls, or shows them again.
    Mute(SeatId, bool),
    /// After a hand-over, the client steps away by itself.
    OwnHost(OwnHostOrder),
    /// Stop, and keep the seat.
    StepAway,
    /// Stop, and release the seat.
    Leave,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ShownInvite {
    pub text: String,
    pub reach: InviteReach,
}

/// From where an invite's address can be reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InviteReach {
    ThisComputer,
    ThisNetwork,
    /// A public address or name. A firewall may still be in the way.
    Internet,
    /// The router forwards the port, and the invite has the inside address too.
    Everywhere,
}
