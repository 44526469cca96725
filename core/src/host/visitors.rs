//! Links that were let in and have no seat: watchers, and those in the hall. A run knows nothing of them.

use std::collections::BTreeMap;

use super::known_player::KnownPlayer;
use super::pass::HallPass;
use super::sender::SenderToClient;
use crate::protocol::{
    Hello, INTERRUPTED_AFTER, LinkId, Moment, PacketSeq, ProcessId, RESERVED_AFTER, RateLimiter, RunId,
};

const MAX_WATCHERS: usize = 1_024;
const MAX_WATCHERS_A_ROOM: usize = 256;
const MAX_WATCHERS_A_SOURCE: usize = 32;
/// The host also draws their screens.
const MAX_WATCHERS_BY_SSH: usize = 32;

pub(super) struct Visitor {
    pub player: KnownPlayer,
    pub process: ProcessId,
    pub is_by_ssh: bool,
    pub hello: PacketSeq,
    /// The newest packet, and when it came.
    pub heard: (PacketSeq, Moment),
    pub messages: RateLimiter,
    pub place: VisitorPlace,
}

pub(super) enum VisitorPlace {
    Hall { pass: HallPass, asks: RateLimiter },
    Watching { run: RunId, sender: Box<SenderToClient> },
}

impl Visitor {
    pub fn watched(&self) -> Option<RunId> {
        if let VisitorPlace::Watching { run, .. } = self.place { Some(run) } else { None }
    }

    pub fn is_there(&self, now: Moment) -> bool {
        now.since(self.heard.1) < RESERVED_AFTER
    }

    /// A guest by ssh gets a new client with each connection, so they are known by their key and name.
    pub fn is_same_as(&self, player: &KnownPlayer, hello: &Hello) -> bool {
        let is_same_login = player.key.is_some() && self.player.key == player.key && self.player.name == player.name;
        self.process == hello.process || self.is_by_ssh && hello.client.is_by_ssh() && is_same_login
    }
}

/// Links are numbered as they open, so the first here came first.
#[derive(Default)]
pub(super) struct Visitors(pub BTreeMap<LinkId, Visitor>);

impl Visitors {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn links(&self) -> impl Iterator<Item = LinkId> {
        self.0.keys().copied()
    }

    /// A watcher by ssh is kept until they lapse, so that their redial finds the watch.
    pub fn link_closed(&mut self, link: LinkId) {
        self.0.extract_if(link..=link, |_, it| !it.is_by_ssh || it.watched().is_none()).for_each(drop);
    }

    pub fn has(&self, link: LinkId) -> bool {
        self.0.contains_key(&link)
    }

    pub fn by_ssh(&self, now: Moment) -> usize {
        self.0.values().filter(|visitor| visitor.is_by_ssh && visitor.is_there(now)).count()
    }

    pub fn watching(&self, run: RunId) -> impl Iterator<Item = &KnownPlayer> {
        self.0.values().filter(move |visitor| visitor.watched() == Some(run)).map(|visitor| &visitor.player)
    }

    /// What a guest by ssh was watching when their last connection fell silent.
    pub fn interrupted_watch(&self, player: &KnownPlayer, hello: &Hello, now: Moment) -> Option<RunId> {
        let is_silent = |visitor: &Visitor| now.since(visitor.heard.1) >= INTERRUPTED_AFTER;
        self.0
            .values()
            .filter(|it| it.is_by_ssh && it.is_same_as(player, hello) && is_silent(it))
            .find_map(Visitor::watched)
    }

    pub fn has_room_to_watch(&self, run: RunId, player: &KnownPlayer, hello: &Hello) -> bool {
        let others = || self.0.values().filter(|it| it.watched().is_some() && !it.is_same_as(player, hello));
        let source = player.source();
        others().count() < MAX_WATCHERS
            && others().filter(|it| it.watched() == Some(run)).count() < MAX_WATCHERS_A_ROOM
            && others().filter(|it| source.is_some() && it.player.source() == source).count() < MAX_WATCHERS_A_SOURCE
            && others().filter(|it| it.is_by_ssh && hello.client.is_by_ssh()).count() < MAX_WATCHERS_BY_SSH
    }
}
