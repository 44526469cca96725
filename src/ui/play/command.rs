//! What the screens of a run ask of the program.

use crate::client::Intent;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PlayCommand {
    Intent(Intent),
    /// Close the screen. Any goodbye comes before this, as an intent.
    Exit,
    /// Drop the ticket and join the same room as a newcomer.
    JoinAnew,
}

pub fn exit_after(goodbye: Intent) -> Vec<PlayCommand> {
    vec![PlayCommand::Intent(goodbye), PlayCommand::Exit]
}
