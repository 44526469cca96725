//! The commands with which a step can start a player's program: those that the screens print.

use serde::Deserialize;

use super::values::ScenarioPlayerName;

const EXPECTED: &str = "expected \"emberline\", \"emberline host\" with any of --ssh and --new, \"emberline join --watch\", \
                        \"emberline join\", \"ssh\" or \"until ssh\"; each of the last three may end with a player's name";

/// A name stands for the address of that player's host. Without one, it is the address that this player last used.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub enum StartCommand {
    /// `emberline`, and the menu's first entry.
    Menu,
    Host {
        is_new: bool,
        answers_ssh: bool,
    },
    Join(Option<ScenarioPlayerName>),
    /// `emberline join --watch`, at the address that this player last used.
    Watch,
    Ssh {
        at: Option<ScenarioPlayerName>,
        redials: bool,
    },
}

impl TryFrom<String> for StartCommand {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, &'static str> {
        let text = text.to_lowercase();
        let name = |words: &[&str]| (!words.is_empty()).then(|| words.join(" ").into());
        Ok(match &text.split_whitespace().collect::<Vec<_>>()[..] {
            ["emberline"] => Self::Menu,
            ["emberline", "host", flags @ ..] if flags.iter().all(|flag| ["--new", "--ssh"].contains(flag)) => {
                Self::Host { is_new: flags.contains(&"--new"), answers_ssh: flags.contains(&"--ssh") }
            }
            ["emberline", "join", "--watch"] => Self::Watch,
            ["emberline", "join", host @ ..] => Self::Join(name(host)),
            ["ssh", host @ ..] => Self::Ssh { at: name(host), redials: false },
            ["until", "ssh", host @ ..] => Self::Ssh { at: name(host), redials: true },
            _ => return Err(EXPECTED),
        })
    }
}
