//! What the screens of a run ask of the program.

use crate::client::{HallChoice, Intent};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PlayScreenOutput {
    Intent(Intent),
    /// Close the screen. Any goodbye comes before this, as an intent.
    Exit,
    /// Drop the ticket and join the same room as a newcomer.
    JoinAnew,
    /// Go elsewhere on the same host. Any goodbye comes before this.
    Go(HallChoice),
    /// Ask the router to forward the port of the host in this process.
    OpenPort,
    /// Close this training run, and start a solo Descent.
    StartDescent,
}

pub fn exit_after(goodbye: Intent) -> Vec<PlayScreenOutput> {
    vec![PlayScreenOutput::Intent(goodbye), PlayScreenOutput::Exit]
}
