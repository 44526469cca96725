//! Following a run from host to host, and passing messages between that host and the one in this process.
//!
//! A list is believed only on a link to a key that the last one named. So every key that sees the token is vouched
//! for, in a chain that begins with the host which issued it.

use std::sync::Arc;
use std::time::Duration;

use super::{Client, ClientOutput, ClientReport, CloseReason, Intent};
use crate::protocol::{
    CARRY_ON_AFTER, FIRST_CONTACT_WITHIN, Fingerprint, FromOwnHost, HaltReason, LEASE, LinkId, MachineAddress, Moment,
    OwnHostOrder, Refusal, StandbyReport, SuccessionStatus, ToClient, ToHost, ToOwnHost, VoterList,
};

/// Just before the successors can have elected anyone, so that the question is waiting when they do.
const SEARCH_AFTER: Duration = LEASE;

impl Client {
    pub(super) fn voters(&self) -> Option<&Arc<VoterList>> {
        self.holder.seat.as_ref()?.voters.as_ref()
    }

    /// The machine that hosts the run, once a list has named one.
    pub fn host_address(&self) -> Option<MachineAddress> {
        self.voters().map(|list| list.host.at)
    }

    pub fn from_own_host(&mut self, message: FromOwnHost, now: Moment) {
        match message {
            FromOwnHost::Report(ack @ StandbyReport::Ack(..)) => self.unsent_ack = Some(ack),
            FromOwnHost::Report(report) => self.send(&ToHost::Standby(report)),
            FromOwnHost::TookOver(list) => {
                if self.host_address().is_some_and(|host| host.key != list.host.at.key) {
                    self.follow(list, true, now);
                }
            }
            FromOwnHost::Status(status) => {
                if std::mem::replace(&mut self.state.own_host, status) != status {
                    self.out.push(ClientOutput::Report(ClientReport::OwnHost(status)));
                }
            }
        }
        self.advance(now);
    }

    /// For a host that has just been started in this process.
    pub fn introduce_own_host(&mut self) {
        let list = self.voters().filter(|_| self.attached_link.is_some() && self.attached_link == self.race.bound());
        self.attach_own_host(list.cloned());
    }

    /// With `list`, this client has a new link to its host.
    pub(super) fn attach_own_host(&mut self, list: Option<Arc<VoterList>>) {
        let attach = self.holder.seat.as_ref().map(|seat| ToOwnHost::Attach { run: seat.run, seat: seat.number, list });
        self.out.extend(attach.map(ClientOutput::ToOwnHost));
    }

    pub(super) fn order_own_host(&mut self, order: OwnHostOrder, now: Moment) {
        if order == OwnHostOrder::HandOver && self.state.own_host.is_hosting() {
            self.leaves_after_move = self.host_address().map(|here| (here, now + CARRY_ON_AFTER));
        }
        self.out.push(ClientOutput::ToOwnHost(ToOwnHost::Order(order)));
    }

    pub(super) fn take_voters(&mut self, link: LinkId, list: Arc<VoterList>) {
        let Some(seat) = self.holder.seat.as_mut().filter(|_| list.is_within_limits()) else { return };
        seat.voters = Some(list.clone());
        if self.attached_link.replace(link) != Some(link) {
            self.attach_own_host(Some(list));
        }
    }

    /// The machine that was dialled as the host is not.
    pub(super) fn take_redirect(&mut self, list: Option<Arc<VoterList>>, now: Moment) {
        self.host_is_moving |= self.race.bound().is_none() && self.is_live();
        list.into_iter().for_each(|list| self.follow(list, true, now));
    }

    pub(super) fn take_search_answer(&mut self, link: LinkId, bytes: &[u8], now: Moment) {
        let Some(called) = self.finder.calls.answered(link) else { return };
        let has_waited = self.finder.has_searched_long(now);
        match ToClient::decode(bytes) {
            Ok(ToClient::Moved(Some(list))) => self.follow(list, has_waited, now),
            // The run went to a machine that is not there, and the host that the player asked for has a new game.
            Ok(ToClient::Refused { refusal: Refusal::UnknownRun, .. })
                if has_waited && Some(called) == self.named_host() =>
            {
                self.end(CloseReason::Refused(Refusal::SetAside));
            }
            _ => {}
        }
    }

    fn named_host(&self) -> Option<Fingerprint> {
        self.options.named_host.filter(|_| self.state.seated.is_none())
    }

    fn follow(&mut self, list: Arc<VoterList>, accepts_other_branch: bool, now: Moment) {
        let is_news = self.voters().is_none_or(|known| match known.branch == list.branch {
            true => list.version.term > known.version.term,
            false => accepts_other_branch,
        });
        let Some(seat) = self.holder.seat.as_mut().filter(|_| is_news && list.is_within_limits()) else { return };
        seat.voters = Some(list);
        self.host_is_moving = true;
        self.finder.stop();
        self.forget_dial_failures();
        self.race.start_over(now, &mut self.out);
    }

    /// A host that lacks the run may have lost it to a successor, which takes a moment to find.
    pub(super) fn may_have_moved(&self, refusal: &Refusal, now: Moment) -> bool {
        matches!(refusal, Refusal::UnknownRun | Refusal::SetAside)
            && self.voters().is_some_and(|list| !list.successors.is_empty())
            && now.since(self.link_monitor.last()) < FIRST_CONTACT_WITHIN
    }

    pub(super) fn watch_for_move(&mut self, now: Moment) {
        let roster = self.state.seated.as_ref().map(|seated| &seated.scene.roster);
        let named = self.named_host();
        let is_in_doubt = self.host_is_moving
            || roster.is_none_or(|roster| roster.halt == Some(HaltReason::CutOff))
            || now.since(self.link_monitor.last()) >= SEARCH_AFTER;
        match self.holder.seat.as_ref().and_then(|seat| Some((seat.run, seat.voters.as_ref()?))) {
            Some((run, list)) if is_in_doubt => self.finder.search(run, list, named, now),
            _ => self.finder.stop(),
        }
        self.leaves_after_move.take_if(|(_, deadline)| now >= *deadline);
        let host = self.host_address().filter(|_| self.is_live());
        if self.leaves_after_move.take_if(|(left, _)| host.is_some_and(|host| host.key != left.key)).is_some() {
            self.intend(Intent::StepAway, now);
        }
    }

    pub(super) fn report_successors(&mut self) {
        let status = self.state.seated.as_ref().and_then(|seated| seated.scene.roster.succession.as_ref());
        let (seats, armed) =
            status.map_or((&[][..], false), |SuccessionStatus { successors, armed, .. }| (successors, *armed));
        if (seats, armed) != (&self.told_successors.0, self.told_successors.1) {
            self.told_successors = (seats.to_vec(), armed);
            self.out.push(ClientOutput::Report(ClientReport::Successors { seats: seats.to_vec(), armed }));
        }
    }
}
