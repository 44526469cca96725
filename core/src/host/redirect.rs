//! What a host tells the clients of a run that it does not host, or that they have lost.

use std::sync::Arc;

use super::peer_links::is_news;
use super::state::Host;
use super::succession::Standby;
use crate::protocol::{
    Hello, Lane, LinkId, ListVersion, LocateKind, LocateRequest, Moment, Peer, Refusal, RunId, SeatClaim, ToClient,
    Voter, VoterList, WaitReason,
};

/// What a hello gets from a machine that has only a copy of its run.
enum Redirection {
    Follow(Arc<VoterList>),
    /// It is judged here, so that this host's own invite and password work. If it passes, the run is asked back.
    Judge,
    Refuse(Refusal),
    Wait(WaitReason),
    /// The client dials again, by when this machine may be the host or know who is.
    Redial,
}

impl Host {
    /// Turns away a hello for a run of which this machine has only a copy. False if it is for any other.
    pub(super) fn redirect(&mut self, link: LinkId, peer: Peer, hello: &Hello, now: Moment) -> bool {
        let run = match &hello.claim {
            SeatClaim::Return { run, .. } => Some(*run),
            SeatClaim::Join { .. } | SeatClaim::Recover { .. } => self.current_run(&hello.room),
        };
        let Some(standby) = run.and_then(|run| self.runs.standby(run)) else {
            // A guest's copy that was put away says nothing of the run, which the client will find by its list.
            let is_copy =
                run.and_then(|run| self.runs.dormant().get(run)).is_some_and(|it| it.stored.summary.is_replica);
            let is_closed = (self.is_mere_guest() || self.config.is_guest && is_copy)
                && run.is_none_or(|run| self.runs.access(run).is_err());
            // Its player has just quit a run that goes on elsewhere. A new one would tomorrow be opened in its place.
            let is_quitting = self.own_player.has_quit_elsewhere && self.last_seen_host.is_some();
            let is_closed = is_closed || is_quitting && run.is_none() && peer != Peer::Local;
            return is_closed.then(|| self.out.close(link)).is_some();
        };
        match self.redirection(standby, peer, hello, now) {
            Redirection::Follow(list) => self.out.send_and_close(link, &ToClient::Moved(Some(list))),
            Redirection::Judge => return false,
            Redirection::Refuse(refusal) => self.refuse(link, peer, refusal),
            Redirection::Wait(reason) => self.out.send_and_close(link, &ToClient::Wait(reason)),
            Redirection::Redial => self.out.close(link),
        }
        true
    }

    fn redirection(&self, standby: &Standby, peer: Peer, hello: &Hello, now: Moment) -> Redirection {
        let Some(list) = standby.whereabouts().cloned() else { return Redirection::Redial };
        let (access, is_local) = (standby.run.access(), self.invites.is_local(peer) && standby.run.privacy.is_listed());
        let recalls = standby.run.is_home(self.address) && !standby.recall.was_given_away;
        // A refusal would end the program of a hosting player who has no seat, and strand whoever reaches only them.
        let stays_open = peer == Peer::Local && standby.run.is_home(self.address);
        match &hello.claim {
            // A copy that is behind may not know the token.
            SeatClaim::Return { token, .. } if is_local || access.token_key.issued(token) => Redirection::Follow(list),
            SeatClaim::Return { token, .. } if access.seat_of(token).is_ok() => Redirection::Follow(list),
            SeatClaim::Return { .. } => Redirection::Redial,
            _ if !hello.purpose.wants_seat() && !is_local => Redirection::Refuse(Refusal::NobodyPlaying),
            _ if !hello.purpose.wants_seat() => Redirection::Refuse(Refusal::Moved { to: list.host.at.socket }),
            SeatClaim::Join { .. } | SeatClaim::Recover { .. } if recalls && peer != Peer::Local => Redirection::Judge,
            SeatClaim::Join { last_token, .. } if access.expects(last_token.as_ref()) => {
                match hello.client.is_installed {
                    true => Redirection::Follow(list),
                    false => Redirection::Refuse(Refusal::Moved { to: list.host.at.socket }),
                }
            }
            _ if stays_open && standby.is_needed(self.address, now) => Redirection::Wait(WaitReason::RunElsewhere),
            _ if stays_open && standby.recall.is_listening(now) => Redirection::Wait(WaitReason::Listening),
            _ if is_local => Redirection::Refuse(Refusal::Moved { to: list.host.at.socket }),
            _ => Redirection::Redial,
        }
    }

    pub(super) fn locate(&mut self, link: LinkId, request: LocateRequest, now: Moment) {
        let run = request.run;
        if request.kind == LocateKind::NextRun {
            let answer = self.next_run_after(run, now);
            answer.iter().for_each(|answer| self.out.send(link, Lane::Reliable, answer));
            return self.out.close(link);
        }
        let dormant = self.runs.dormant().get(run).filter(|it| it.access.is_ok() && !it.stored.summary.finished);
        if dormant.is_some_and(|dormant| dormant.stored.summary.is_replica) {
            _ = self.wake(run, now);
        }
        let is_unpacked = self.runs.standby(run).is_some() || self.runs.room(run).is_some_and(|it| it.is_leading());
        if !is_unpacked {
            let news = self.result_for(&request).map(|list| ToClient::Moved(Some(list)));
            let is_unknown = news.is_none() && self.runs.access(run).is_err();
            let answer = news.or(is_unknown.then(|| ToClient::refused(Refusal::UnknownRun)));
            answer.iter().for_each(|answer| self.out.send(link, Lane::Reliable, answer));
            self.out.close(link);
        } else if self.peers.add_seeker(link, request, now) {
            self.peers.exchange(&mut self.runs, self.address, now, &mut self.out);
        } else {
            self.out.close(link);
        }
    }

    /// Where a client gets the result of a finished run: at its last host, or here if it may reach no other machine.
    fn result_for(&self, request: &LocateRequest) -> Option<Arc<VoterList>> {
        let is_over = self.runs.summary(request.run)?.finished && !matches!(request.kind, LocateKind::Stranger(_));
        let (list, at) = (self.runs.access(request.run).ok()?.voters.filter(|_| is_over)?, self.address?);
        if is_news(&list, request) {
            return Some(list);
        }
        let version = ListVersion { term: request.term.next(), serial: 0 };
        let here = || VoterList { version, host: Voter { at, ..list.host }, ..VoterList::clone(&list) }.into();
        let is_only_way = list.branch == request.branch && (list.is_home(at) || request.kind == LocateKind::LastHost);
        (is_only_way || list.replaces(request.branch)).then(here)
    }

    /// Where the crew of a finished run is now.
    fn next_run_after(&self, finished: RunId, now: Moment) -> Option<ToClient> {
        // This machine's copy may have missed the end.
        let next = self.current_run(&self.runs.summary(finished)?.room).filter(|&next| next != finished)?;
        let list = match (self.runs.room(next), self.runs.standby(next)) {
            (Some(room), _) => room.voters(),
            (_, Some(standby)) if standby.hears_host(now) => standby.whereabouts(),
            (_, standby) => return standby.map(|_| ToClient::Wait(WaitReason::HostSilent)),
        };
        Some(ToClient::Moved(Some(list?.clone())))
    }
}
