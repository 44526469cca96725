//! The loop between a guest's client, the screens of a run and their terminal.
//!
//! While the terminal is out of touch, the client is simply not run. To it and to the host that is a laptop asleep:
//! the seat's countdown starts, and on waking the client discards what is stale and composes a recap.

use std::time::Duration;

use ratatui::buffer::Buffer;

use super::terminal::{SshInterruption, SshTerminal};
use crate::app::redraw::{RedrawSchedule, ScreenChange};
use crate::app::session::ClientSession;
use crate::client::{ClientReport, HallChoice, LinkState};
use crate::ui::{InputEvent, PlayScreen, PlayScreenOutput, SshHint};

/// How long the screen is left as it is for a fresh view to arrive, before it shows the client's own trouble.
const VIEW_WITHIN: Duration = Duration::from_secs(1);
/// The first frame asks the terminal about its colours. If ssh ended at once, the answer would be typed at the shell.
const ANSWER_WITHIN: Duration = Duration::from_millis(150);

pub(super) enum SshPlayExit {
    /// The client never got a seat.
    Failed,
    Quit,
    JoinAnew,
    Go(HallChoice),
}

/// `on_invite` is called whenever the room's invite may have changed.
pub(super) async fn run(
    session: &mut ClientSession,
    terminal: &mut SshTerminal,
    mut screen: PlayScreen,
    on_invite: impl Fn(&ClientSession),
    hint: impl Fn(&ClientSession) -> SshHint,
) -> Result<SshPlayExit, SshInterruption> {
    let clock = session.clock();
    let (mut redraw, mut was_in_touch, mut held_until) = (RedrawSchedule::new(clock.now()), false, None);
    let mut fallback = None;
    screen.show_ssh_hint(hint(session));
    loop {
        if std::mem::replace(&mut fallback, session.fallback_host()) != fallback {
            screen.show_ssh_hint(hint(session));
        }
        let (state, now, is_in_touch) = (session.state(), clock.now(), terminal.is_in_touch());
        if state.has_failed_to_join() {
            clock.until(Some(now + ANSWER_WITHIN)).await;
            return Ok(SshPlayExit::Failed);
        }
        if !std::mem::replace(&mut was_in_touch, is_in_touch) && is_in_touch {
            held_until = Some(now + VIEW_WITHIN);
        }
        let wanted = redraw.due(|| screen.is_animating(state, now));
        let wanted = wanted.map(|at| held_until.filter(|_| session.ending().is_none()).map_or(at, |held| held.max(at)));
        let due = wanted.zip(terminal.ready_in()).map(|(wanted, wait)| wanted.max(now + wait));
        if due.is_some_and(|due| due <= now) {
            if screen.rings_bell(state, now) {
                terminal.ring_bell();
            }
            let mouse = screen.wants_mouse(state);
            let render = |buffer: &mut Buffer| screen.draw(buffer, buffer.area, state, now);
            if state.watch.is_some() || state.hall.is_some() {
                terminal.draw_for_stranger(render);
            } else {
                terminal.draw(mouse, render);
            }
            redraw.drew(now, clock.now());
            continue;
        }
        tokio::select! {
            () = session.advance(), if is_in_touch => {
                session.take_own_pages().into_iter().for_each(|pages| screen.show_own_pages(pages));
                for report in session.reports() {
                    redraw.note(ScreenChange::of(&report), clock.now());
                    match report {
                        ClientReport::Frame(_) if session.state().link == LinkState::Live => held_until = None,
                        ClientReport::Hall => held_until = None,
                        ClientReport::Joined { .. } | ClientReport::InviteChanged => on_invite(session),
                        _ => {}
                    }
                }
            }
            () = clock.until(due) => {}
            event = terminal.next() => {
                let Some(event) = event? else { continue };
                redraw.note(ScreenChange::Other, clock.now());
                if event == InputEvent::HasTrueColour {
                    screen.allow_true_colour();
                }
                for output in screen.handle(event, session.state(), clock.now()) {
                    match output {
                        PlayScreenOutput::Intent(intent) => session.intend(intent),
                        PlayScreenOutput::Exit | PlayScreenOutput::StartDescent => return Ok(SshPlayExit::Quit),
                        PlayScreenOutput::OpenPort => {}
                        PlayScreenOutput::Go(choice) => return Ok(SshPlayExit::Go(choice)),
                        PlayScreenOutput::JoinAnew => return Ok(SshPlayExit::JoinAnew),
                    }
                }
            }
        }
    }
}
