//! What the screens say about SSH: how friends join by it, and what a guest must know before they drop.

use std::time::Duration;

use crate::client::{ClientState, SeatView};
use crate::protocol::Moment;
use crate::ui::paint::{TextRow, chip, labelled, row};
use crate::ui::theme::ColourRole;

const LABEL_WIDTH: u16 = 7;
/// Time to write a recovery code down.
const CODE_SHOWS_FOR: Duration = Duration::from_secs(30);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SshHint {
    /// For the hosting player.
    Offer { command: String, fingerprint: String },
    /// For a player whose screen is drawn over SSH. `redial` is a shell loop.
    Guest { redial: String, has_key: bool },
}

impl SshHint {
    /// For a lobby or a briefing.
    pub(super) fn rows(&self, seated: &SeatView, width: u16) -> Vec<TextRow> {
        let fact = |label, text: &str| labelled(label, LABEL_WIDTH, row(ColourRole::Text, text));
        let shell = |command| shell_lines(command, width).into_iter().map(|line| row(ColourRole::Cold, line));
        match self {
            Self::Offer { command, fingerprint } => {
                let offer =
                    fact("By ssh", "Key ").then(ColourRole::Dim, fingerprint).then(ColourRole::Text, ". Friends run:");
                [offer].into_iter().chain(shell(command)).collect()
            }
            Self::Guest { has_key: false, .. } => vec![
                fact(
                    "Drops",
                    "If you drop, this screen freezes. You have no SSH key, so to return you need this code: ",
                )
                .bold(ColourRole::Gold, &seated.recovery_code),
            ],
            Self::Guest { redial, .. } => {
                let warning = fact("Drops", "If you drop, this screen freezes. This command redials by itself:");
                // Their key opens the seat only on this host.
                let code = seated.scene.roster.succession.as_ref().map(|_| {
                    fact("", "If the run moves, you need this code: ").bold(ColourRole::Gold, &seated.recovery_code)
                });
                [warning].into_iter().chain(shell(redial)).chain(code).collect()
            }
        }
    }

    /// A return by recovery code voids that code, so a keyless guest is shown the new one as their client starts.
    pub(super) fn code_reminder(&self, state: &ClientState, now: Moment) -> Option<TextRow> {
        let is_due = matches!(self, Self::Guest { has_key: false, .. }) && now.0 < CODE_SHOWS_FOR;
        let seated = state.seated.as_ref().filter(|_| is_due && state.recap.is_some())?;
        Some(chip(ColourRole::Gold, format!("Note your new recovery code: {}", seated.recovery_code)))
    }
}

/// Breaks a loop only where a shell would read the two lines as the same command.
fn shell_lines(command: &str, width: u16) -> Vec<String> {
    let fits = |text: &str| text.chars().count() <= width.into();
    match command.split_once("; ").filter(|_| !fits(command)) {
        Some((dial, rest)) if fits(dial) => vec![dial.to_owned(), rest.to_owned()],
        Some((dial, rest)) if let Some((options, host)) = dial.rsplit_once(' ') => {
            vec![format!("{options} \\"), format!("{host}; {rest}")]
        }
        _ => vec![command.to_owned()],
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_loop_that_is_too_wide_is_still_one_command() {
        let lines = |width| shell_lines("until ssh ana@cave; do sleep 1; done", width);
        assert_eq!(lines(36), ["until ssh ana@cave; do sleep 1; done"]);
        assert_eq!(lines(35), ["until ssh ana@cave", "do sleep 1; done"]);
        assert_eq!(lines(17), ["until ssh \\", "ana@cave; do sleep 1; done"]);
    }
}
