//! Calls: links that carry one question and its answer. One that is dialled by both transports uses the first.

use std::time::Duration;

use bytes::Bytes;

use super::call_pacer::CallPacer;
use super::{LinkId, MachineAddress, Moment, Transport};

/// Above the numbers of every other kind of link.
const FIRST_LINK: u64 = 1 << 48;

pub enum CallOutput {
    Dial(LinkId, MachineAddress, Transport),
    Send(LinkId, Bytes),
    Close(LinkId),
}

struct PendingCall<T> {
    purpose: T,
    links: Vec<LinkId>,
    paced: Option<PacedDial>,
    /// `None` once it is sent.
    question: Option<Bytes>,
    until: Moment,
}

/// What the pacer is told if the call opens.
struct PacedDial {
    to: MachineAddress,
    began: Moment,
    quic: Option<LinkId>,
}

/// The calls under way. One that fails is just forgotten: callers try again by the clock.
pub struct CallSet<T> {
    calls: Vec<PendingCall<T>>,
    dialled: u64,
    pacer: CallPacer,
    out: Vec<CallOutput>,
}

impl<T> Default for CallSet<T> {
    fn default() -> Self {
        Self { calls: Vec::new(), dialled: 0, pacer: CallPacer::default(), out: Vec::new() }
    }
}

impl LinkId {
    pub fn is_call(self) -> bool {
        self.0 >= FIRST_LINK
    }
}

impl<T> CallSet<T> {
    /// A set whose links have other numbers than those of a default one, so that one client can have both.
    pub fn second() -> Self {
        Self { dialled: FIRST_LINK, ..Self::default() }
    }

    /// Starts a call that is made once, or seldom.
    pub fn start(&mut self, to: MachineAddress, question: Bytes, purpose: T, lives: Duration, now: Moment) {
        let links = vec![self.dial(to, Transport::Quic), self.dial(to, Transport::Tcp)];
        self.calls.push(PendingCall { purpose, links, paced: None, question: Some(question), until: now + lives });
    }

    /// Starts a call that is repeated for as long as an outage lasts, and so must not fill a thin path.
    pub fn start_paced(&mut self, to: MachineAddress, question: Bytes, purpose: T, lives: Duration, now: Moment) {
        let quic = self.pacer.allows_quic(to.key, now).then(|| self.dial(to, Transport::Quic));
        let links = quic.into_iter().chain([self.dial(to, Transport::Tcp)]).collect();
        let paced = Some(PacedDial { to, began: now, quic });
        self.calls.push(PendingCall { purpose, links, paced, question: Some(question), until: now + lives });
    }

    fn dial(&mut self, to: MachineAddress, transport: Transport) -> LinkId {
        self.dialled += 1;
        let link = LinkId(FIRST_LINK + self.dialled);
        self.out.push(CallOutput::Dial(link, to, transport));
        link
    }

    pub fn purposes(&self) -> impl Iterator<Item = &T> {
        self.calls.iter().map(|call| &call.purpose)
    }

    pub fn purpose_of(&self, link: LinkId) -> Option<&T> {
        self.calls.iter().find(|call| call.links.contains(&link)).map(|call| &call.purpose)
    }

    pub fn opened(&mut self, link: LinkId, now: Moment) {
        let Some(call) = self.calls.iter_mut().find(|call| call.links.contains(&link)) else {
            return self.out.push(CallOutput::Close(link));
        };
        if let Some(PacedDial { to, began, quic }) = call.paced.take() {
            self.pacer.opened(to.key, if quic == Some(link) { Transport::Quic } else { Transport::Tcp }, began, now);
        }
        self.out.extend(call.links.extract_if(.., |other| *other != link).map(CallOutput::Close));
        self.out.extend(call.question.take().map(|question| CallOutput::Send(link, question)));
        if self.pacer.allows_quic_to_all(now) {
            self.add_quic_dials(now);
        }
    }

    /// For the calls that still wait on TCP alone.
    fn add_quic_dials(&mut self, now: Moment) {
        let mut calls = std::mem::take(&mut self.calls);
        for call in &mut calls {
            if let Some(paced) = call.paced.as_mut().filter(|paced| paced.quic.is_none()) {
                (paced.quic, paced.began) = (Some(self.dial(paced.to, Transport::Quic)), now);
                call.links.extend(paced.quic);
            }
        }
        self.calls = calls;
    }

    /// A link closed, or its dial failed.
    pub fn closed(&mut self, link: LinkId) {
        self.calls.retain_mut(|call| {
            call.links.retain(|other| *other != link);
            !call.links.is_empty()
        });
    }

    /// Ends the call on whose link an answer came.
    pub fn answered(&mut self, link: LinkId) -> Option<T> {
        self.keep_link(link).inspect(|_| self.out.push(CallOutput::Close(link)))
    }

    /// Ends a call, and leaves its link open for the caller.
    pub fn keep_link(&mut self, link: LinkId) -> Option<T> {
        let place = self.calls.iter().position(|call| call.links.contains(&link))?;
        Some(self.calls.remove(place).purpose)
    }

    pub fn expire(&mut self, now: Moment) {
        let late = self.calls.extract_if(.., |call| now >= call.until);
        self.out.extend(late.flat_map(|call| call.links).map(CallOutput::Close));
    }

    pub fn close_all(&mut self) {
        self.expire(Moment(Duration::MAX));
    }

    pub fn outputs(&mut self) -> Vec<CallOutput> {
        std::mem::take(&mut self.out)
    }
}
