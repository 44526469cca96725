//! Lets visitors in, answers them, and shows watchers their room.

use std::time::Duration;

use super::known_player::KnownPlayer;
use super::output::HostNotice;
use super::pass::HallPass;
use super::sender::SenderToClient;
use super::state::{Host, MESSAGE_RATE};
use super::visitors::{Visitor, VisitorPlace};
use crate::protocol::{
    Audience, Frame, HALL_ASKED_EVERY, Hello, Lane, LinkId, Moment, Rate, RateLimiter, Refusal, RunId, ToClient,
    ToHost, VISIT_LAPSES, WatchWelcome,
};

/// Past this the one who came first is closed, and their client dials again.
const MAX_IN_HALL: usize = 256;
const MAX_IN_HALL_A_SOURCE: usize = 16;
const NAMES_SHOWN: usize = 3;
const HALL_RATE: Rate = Rate { burst: 3, one_every: Duration::from_millis(HALL_ASKED_EVERY.as_millis() as u64 / 2) };

impl Host {
    pub(super) fn enter_hall(&mut self, link: LinkId, player: KnownPlayer, pass: HallPass, hello: &Hello, now: Moment) {
        let in_hall = || self.visitors.0.iter().filter(|(_, it)| it.watched().is_none() && it.process != hello.process);
        let neighbours =
            || in_hall().filter(|(_, it)| player.source().is_some() && it.player.source() == player.source());
        let ousted = match (neighbours().count(), in_hall().count()) {
            (MAX_IN_HALL_A_SOURCE.., _) => neighbours().next(),
            (_, MAX_IN_HALL..) => in_hall().next(),
            _ => None,
        };
        ousted.map(|(&link, _)| link).into_iter().for_each(|ousted| self.close_visitor(ousted));
        let hall = ToClient::Hall(self.hall_for(&pass, &player).into());
        self.add_visitor(link, player, VisitorPlace::Hall { pass, asks: RateLimiter::default() }, hello, &hall, now);
    }

    pub(super) fn begin_watch(&mut self, link: LinkId, player: KnownPlayer, run: RunId, hello: &Hello, now: Moment) {
        let Some(room) = self.runs.room(run) else { return self.out.close(link) };
        let (name, after) = (room.run().room.clone(), room.last_shown_event());
        if !self.visitors.0.values().any(|it| it.watched() == Some(run) && it.is_same_as(&player, hello)) {
            self.out.notice(HostNotice::Watching { room: name.clone(), player: player.clone() });
        }
        self.sanctions.note_entry(&name, player.clone());
        let welcome = ToClient::Watching(WatchWelcome { room: name, after, has_hall: self.config.has_hall() });
        let sender = SenderToClient::for_watcher(link, after, now).into();
        self.add_visitor(link, player, VisitorPlace::Watching { run, sender }, hello, &welcome, now);
    }

    /// Of two hellos from one process, the later wins.
    fn add_visitor(
        &mut self,
        link: LinkId,
        player: KnownPlayer,
        place: VisitorPlace,
        hello: &Hello,
        answer: &ToClient,
        now: Moment,
    ) {
        let is_watcher = matches!(place, VisitorPlace::Watching { .. });
        let is_replaced = |it: &Visitor| {
            it.process == hello.process || is_watcher && it.watched().is_some() && it.is_same_as(&player, hello)
        };
        match self.visitors.0.iter().find(|(_, it)| is_replaced(it)) {
            Some((_, it)) if it.process == hello.process && it.hello > hello.seq => return self.out.close(link),
            Some((&earlier, it)) if it.process == hello.process => self.close_visitor(earlier),
            Some((&earlier, _)) => self.refuse_visitor(earlier, Refusal::TakenOver),
            None => {}
        }
        let (process, is_by_ssh, messages) = (hello.process, hello.client.is_by_ssh(), RateLimiter::default());
        let visitor =
            Visitor { player, process, is_by_ssh, hello: hello.seq, heard: (hello.seq, now), messages, place };
        self.visitors.0.insert(link, visitor);
        self.out.send(link, Lane::Reliable, answer);
    }

    /// Nothing that a visitor sends reaches a run.
    pub(super) fn hear_visitor(&mut self, link: LinkId, bytes: &[u8], now: Moment) {
        let Some(visitor) = self.visitors.0.get_mut(&link) else { return };
        let message = ToHost::decode(bytes).ok().filter(|_| visitor.messages.allows(MESSAGE_RATE, now));
        match (message, &mut visitor.place) {
            (None | Some(ToHost::Bye(_)), _) => self.close_visitor(link),
            (Some(ToHost::Input(packet)), VisitorPlace::Watching { sender, .. }) if packet.seq > visitor.heard.0 => {
                visitor.heard = (packet.seq, now);
                sender.acknowledge(&packet, now);
            }
            (Some(ToHost::AskHall {}), VisitorPlace::Hall { pass, asks }) => {
                visitor.heard.1 = now;
                if asks.allows(HALL_RATE, now) {
                    let (pass, player) = (pass.clone(), visitor.player.clone());
                    self.out.send(link, Lane::Reliable, &ToClient::Hall(self.hall_for(&pass, &player).into()));
                }
            }
            _ => {}
        }
    }

    /// Closes these visitors' links. Their clients dial again, and are judged by what holds now.
    pub(super) fn recheck_visitors(&mut self, is_in_doubt: impl Fn(&Visitor) -> bool) {
        self.visitors.0.extract_if(.., |_, visitor| is_in_doubt(visitor)).for_each(|(link, _)| self.out.close(link));
    }

    fn close_visitor(&mut self, link: LinkId) {
        self.visitors.0.remove(&link);
        self.out.close(link);
    }

    fn refuse_visitor(&mut self, link: LinkId, refusal: Refusal) {
        self.visitors.0.remove(&link);
        self.out.refuse(link, refusal, None);
    }

    /// Lets go of the silent, and tells each room who is watching it.
    pub(super) fn count_watchers(&mut self, now: Moment) {
        self.recheck_visitors(|visitor| now.since(visitor.heard.1) >= VISIT_LAPSES);
        self.runs.rooms_mut().for_each(|room| room.audience = None);
        for visitor in self.visitors.0.values().filter(|visitor| visitor.is_there(now)) {
            let Some(room) = visitor.watched().and_then(|run| self.runs.room_mut(run)) else { continue };
            let has_free_seat = room.audience.is_none() && room.run().seat_for_newcomer(None).is_ok();
            let audience = room.audience.get_or_insert_with(|| Audience { has_free_seat, ..Audience::default() });
            audience.count += 1;
            audience.names.extend((audience.names.len() < NAMES_SHOWN).then(|| visitor.player.name.clone()));
        }
    }

    /// Call it after the players have been shown the tick, so that theirs are the first frames to leave.
    pub(super) fn feed_watchers(&mut self, now: Moment) {
        let Self { visitors, runs, out, .. } = self;
        visitors.0.retain(|&link, Visitor { place, heard, .. }| {
            let VisitorPlace::Watching { run, sender } = place else { return true };
            match runs.room_mut(*run) {
                Some(room) if room.run().bars_watchers => out.refuse(link, Refusal::WatchersOff, None),
                Some(room) => {
                    let header = Frame { echo: heard.0, held: now.since(heard.1).into(), ..Frame::default() };
                    room.show_to_watcher(sender, header, now, out);
                    return true;
                }
                None => out.close(link),
            }
            false
        });
    }
}
