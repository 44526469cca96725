//! Someone with OpenSSH and nothing else.

use std::net::SocketAddr;
use std::process::Command;

use portable_pty::CommandBuilder;

use super::{Home, Process, Pty};

/// Their `ssh` reads only the config in their own folder, and uses no agent.
pub struct SshUser {
    pub home: Home,
}

impl SshUser {
    pub fn new() -> Self {
        Self::with_key("ed25519")
    }

    pub fn with_key(kind: &str) -> Self {
        let user = Self::configured("IdentitiesOnly yes");
        let mut keygen = Command::new("ssh-keygen");
        keygen.args(["-q", "-t", kind, "-N", "", "-f"]).arg(user.home.path("key"));
        assert!(keygen.status().expect("these tests need OpenSSH's client").success());
        user
    }

    pub fn without_key() -> Self {
        Self::configured("PubkeyAuthentication no")
    }

    fn configured(line: &str) -> Self {
        let home = Home::new();
        let (key, known) = (home.path("key"), home.path("known_hosts"));
        let files = format!("IdentityFile {key:?}\nUserKnownHostsFile {known:?}\nGlobalKnownHostsFile none");
        home.write("config", &format!("{line}\n{files}\nIdentityAgent none\nStrictHostKeyChecking accept-new\n"));
        Self { home }
    }

    pub fn config(&self) -> String {
        self.home.path("config").display().to_string()
    }

    /// Of the key that `ssh` was shown by the host.
    pub fn known_fingerprint(&self) -> String {
        let listed = Command::new("ssh-keygen").arg("-lf").arg(self.home.path("known_hosts")).output().unwrap();
        String::from_utf8(listed.stdout).unwrap().split(' ').nth(1).unwrap().to_owned()
    }

    fn args(&self, host: SocketAddr, name: &str, rest: &[&str]) -> Vec<String> {
        let (port, destination) = (host.port().to_string(), format!("{name}@{}", host.ip()));
        ["-F", &self.config(), "-p", &port, &destination].iter().chain(rest).map(ToString::to_string).collect()
    }

    pub fn in_terminal(&self, program: &str) -> CommandBuilder {
        let mut command = Pty::command(program, &self.home, &[]);
        command.env("PATH", std::env::var_os("PATH").unwrap());
        command
    }

    /// `rest` is more options, and then any command.
    pub fn command(&self, host: SocketAddr, name: &str, rest: &[&str]) -> CommandBuilder {
        let mut command = self.in_terminal("ssh");
        command.args(self.args(host, name, rest));
        command
    }

    pub fn join(&self, host: SocketAddr, name: &str) -> Pty {
        Pty::start(self.command(host, name, &[]))
    }

    pub fn without_terminal(&self, host: SocketAddr, rest: &[&str]) -> Process {
        let mut command = Command::new("ssh");
        command.args(self.args(host, "eve", rest));
        Process::start(command)
    }
}
