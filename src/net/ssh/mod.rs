//! SSH on the game's TCP port. It carries one terminal a connection, and nothing else.

mod channel;
mod handler;
mod login;
mod server;

pub use channel::{SshChannel, SshEvent};
pub use login::{OtherKeyCheck, SshLogin, SshWindowSize};
pub use server::{SshServer, SshSocket, ssh_fingerprint};
