//! What the screens say about SSH: how friends join by it, and what a guest must know before they drop.

use std::time::Duration;

use crate::client::{ClientState, SeatView};
use crate::game::Phase;
use crate::protocol::Moment;
use crate::ui::paint::{TextRow, chip, labelled, row};
use crate::ui::theme::ColourRole;

const LABEL_WIDTH: u16 = 7;
/// Time to write a recovery code down.
const CODE_SHOWS_FOR: Duration = Duration::from_secs(30);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SshHint {
    /// For the hosting player. `command` is a loop for Unix, and `plain` works in any shell. `inside` is for this
    /// network, if those are for beyond the router.
    Offer { command: String, plain: String, inside: Option<String>, fingerprint: String },
    /// For a player whose screen is drawn over SSH. `redial` is a shell loop, and `fallback` the command for the machine
    /// that has the run if this host goes.
    Guest { redial: String, fallback: Option<String>, has_key: bool },
}

impl SshHint {
    /// For a lobby or a briefing.
    pub(super) fn rows(&self, seated: &SeatView, width: u16) -> Vec<TextRow> {
        let fact = |label, text: &str| labelled(label, LABEL_WIDTH, row(ColourRole::Text, text));
        let shell = |command| shell_lines(command, width).into_iter().map(|line| row(ColourRole::Cold, line));
        match self {
            Self::Offer { command, plain, inside, fingerprint } => {
                let offer =
                    fact("By ssh", "Key ").then(ColourRole::Dim, fingerprint).then(ColourRole::Text, ". Friends run:");
                let mut rows: Vec<_> = [offer].into_iter().chain(shell(command)).collect();
                rows.push(row(ColourRole::Text, "On Windows: ").then(ColourRole::Cold, plain));
                rows.extend(
                    inside
                        .iter()
                        .map(|_| row(ColourRole::Dim, "Far friends are asked for the invite, so send that too.")),
                );
                rows.extend(
                    inside.iter().map(|it| row(ColourRole::Text, "On this network: ").then(ColourRole::Cold, it)),
                );
                rows
            }
            Self::Guest { redial, fallback, has_key } => {
                let mut rows = vec![match has_key {
                    true => fact("Drops", "If you drop, this screen freezes. This command redials by itself:"),
                    false => fact(
                        "Drops",
                        "If you drop, this screen freezes. You have no SSH key, so to return you need this code: ",
                    )
                    .bold(ColourRole::Gold, &seated.recovery_code),
                }];
                rows.extend(shell(redial).filter(|_| *has_key));
                rows.extend(
                    fallback.iter().map(|it| fact("", "If the host goes for good: ").then(ColourRole::Cold, it)),
                );
                rows
            }
        }
    }

    /// For a lobby that has no room for [`Self::rows`].
    pub(super) fn brief_rows(&self) -> Vec<TextRow> {
        let Self::Offer { plain, inside, .. } = self else { return Vec::new() };
        let inside = inside.iter().map(|it| row(ColourRole::Text, "  or here  ").then(ColourRole::Cold, it));
        vec![labelled("By ssh", LABEL_WIDTH, inside.fold(row(ColourRole::Cold, plain), TextRow::join))]
    }

    /// A keyless guest is shown their code as their client starts, since a return by code voids the last one.
    pub(super) fn code_reminder(&self, state: &ClientState, now: Moment) -> Option<TextRow> {
        let is_due = matches!(self, Self::Guest { has_key: false, .. }) && now.0 < CODE_SHOWS_FOR;
        let seated = state.seated.as_ref().filter(|_| is_due)?;
        let words = match seated.scene.view.progress.phase {
            _ if state.recap.is_some() => "Note your new recovery code",
            // The lobby and the briefing say it at more length.
            Phase::Lobby => return None,
            _ if seated.scene.roster.member(seated.seat)?.briefing.is_some() => return None,
            _ => "No SSH key: to return, you need this code",
        };
        Some(chip(ColourRole::Gold, format!("{words}: {}", seated.recovery_code)))
    }
}

/// Breaks a loop only where a shell would read the two lines as the same command.
fn shell_lines(command: &str, width: u16) -> Vec<String> {
    let fits = |text: &str| text.chars().count() <= width.into();
    match command.split_once("; ").filter(|_| !fits(command)) {
        Some((dial, rest)) if fits(dial) => vec![dial.to_owned(), rest.to_owned()],
        Some((dial, rest)) if let Some((options, host)) = dial.rsplit_once(' ') => {
            let goes_on = if command.starts_with("sh ") { '\\' } else { '`' };
            vec![format!("{options} {goes_on}"), format!("{host}; {rest}")]
        }
        _ => vec![command.to_owned()],
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_loop_that_is_too_wide_is_still_one_command() {
        let lines = |width| shell_lines("sh -c 'until ssh ana@cave; do sleep 1; done'", width);
        assert_eq!(lines(44), ["sh -c 'until ssh ana@cave; do sleep 1; done'"]);
        assert_eq!(lines(43), ["sh -c 'until ssh ana@cave", "do sleep 1; done'"]);
        assert_eq!(lines(24), ["sh -c 'until ssh \\", "ana@cave; do sleep 1; done'"]);
    }
}
