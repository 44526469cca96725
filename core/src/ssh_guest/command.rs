//! The commands that a guest types.

use std::net::SocketAddr;

/// Stands in for a name that is unknown, or that a shell would not take as one plain word.
const ANY_NAME: &str = "NAME";

/// No loop means the same to PowerShell and to the shells of Unix.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum GuestShell {
    /// Any that can start `sh`, fish included.
    #[default]
    Unix,
    PowerShell,
}

impl GuestShell {
    /// By the version line of the guest's client.
    pub fn of(client: &[u8]) -> Self {
        if client.starts_with(b"SSH-2.0-OpenSSH_for_Windows") { Self::PowerShell } else { Self::Unix }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SshCommand {
    user: String,
    host: String,
    port: u16,
}

impl SshCommand {
    /// For a friend who has yet to choose a name.
    pub fn to(host: &str, port: u16) -> Self {
        Self { user: ANY_NAME.to_owned(), host: host.to_owned(), port }
    }

    pub fn as_user(self, user: &str) -> Self {
        let is_plain = user.starts_with(char::is_alphanumeric)
            && user.len() <= 64
            && user.chars().all(|c| c.is_alphanumeric() || "._- ".contains(c));
        Self { user: if is_plain { user } else { ANY_NAME }.to_owned(), ..self }
    }

    pub fn moved_to(&self, host: SocketAddr) -> Self {
        Self { user: self.user.clone(), host: host.ip().to_string(), port: host.port() }
    }

    /// Connects once, in any shell.
    pub fn plain(&self) -> String {
        format!("ssh -p{} {}", self.port, self.destination())
    }

    /// Every shell reads double quotes alike.
    fn destination(&self) -> String {
        let quote = if self.user.contains(' ') { "\"" } else { "" };
        format!("{quote}{}@{}{quote}", self.user, self.host)
    }

    /// Gives a silent connection up after about 3 s, and dials again until the player quits.
    pub fn redial_loop(&self, shell: GuestShell) -> String {
        let ssh = format!("ssh -oServerAliveInterval=1 -oConnectTimeout=2 -p{} {}", self.port, self.destination());
        match shell {
            GuestShell::Unix => format!("sh -c 'until {ssh}; do sleep 1; done'"),
            GuestShell::PowerShell => format!("do {{ {ssh}; $again = $LASTEXITCODE; sleep 1 }} while ($again)"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_plain_name_goes_into_a_command() {
        let command = |user| SshCommand::to("2001:db8::5", 9).as_user(user).plain();
        assert_eq!(command("zoë.b"), "ssh -p9 zoë.b@2001:db8::5");
        assert_eq!(command("Jo Ann"), "ssh -p9 \"Jo Ann@2001:db8::5\"");
        for user in ["", "a\"b", "a;b", "a'b", "-v", "\x1b[2J"] {
            assert_eq!(command(user), "ssh -p9 NAME@2001:db8::5", "{user:?}");
        }
    }

    #[test]
    fn a_guest_on_windows_gets_a_loop_for_powershell() {
        let starts = |client| SshCommand::to("cave", 9).redial_loop(GuestShell::of(client))[..5].to_owned();
        assert_eq!([starts(b"SSH-2.0-OpenSSH_for_Windows_9.5"), starts(b"SSH-2.0-OpenSSH_9.2p1")], ["do { ", "sh -c"]);
    }
}
