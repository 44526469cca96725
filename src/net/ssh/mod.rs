//! SSH on the game's TCP port. It carries one terminal a connection, and nothing else.

mod channel;
mod command;
mod handler;
mod login;
mod server;

pub use channel::{SshChannel, SshEvent};
pub use command::{ssh_command, ssh_redial_loop};
pub use login::{SshLogin, SshWindowSize};
pub use server::{SshServer, SshSocket, ssh_fingerprint};
