//! The commands that a guest types.

use crate::net::Address;

/// Stands in for a name that is unknown, or that a shell would not take as one plain word.
const ANY_NAME: &str = "NAME";

/// For a friend who has yet to choose a name.
pub fn ssh_command(host: &Address) -> String {
    ssh_redial_loop(host, ANY_NAME)
}

/// Gives a silent connection up after about 3 s, and dials again until the player quits.
pub fn ssh_redial_loop(host: &Address, user: &str) -> String {
    let is_plain = user.starts_with(char::is_alphanumeric)
        && user.len() <= 64
        && user.chars().all(|c| c.is_alphanumeric() || "._-".contains(c));
    let (user, Address { host, port, .. }) = (if is_plain { user } else { ANY_NAME }, host);
    format!("until ssh -oServerAliveInterval=1 -oConnectTimeout=2 -p{port} {user}@{host}; do sleep 1; done")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_plain_name_goes_into_a_command() {
        let host = "[2001:db8::5]:9".parse().unwrap();
        assert!(ssh_command(&host).contains(" -p9 NAME@2001:db8::5; "));
        assert!(ssh_redial_loop(&host, "zoë.b").contains(" -p9 zoë.b@2001:db8::5; "));
        for user in ["", "a b", "a;b", "-v", "\x1b[2J"] {
            assert!(ssh_redial_loop(&host, user).contains(" NAME@"), "{user:?}");
        }
    }
}
