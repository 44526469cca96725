//! Reading what an SSH guest gives as their command, or types when the screen asks.

use crate::net::{Address, AddressError};
use crate::protocol::{BadRecoveryCode, Fingerprint, HelloPurpose, RecoveryCode};
use crate::ssh_guest::SshPass;

const NOT_A_PASS: &str = "That is neither an invite, which starts with emberline://, nor a recovery code.";

const COMMANDS: &str =
    "The command may be an invite, a recovery code, `hall`, `room NAME`, or `watch` with a room's name or invite.";

pub(super) fn read_command(text: &str, host: Fingerprint) -> Result<Vec<SshPass>, String> {
    let (word, rest) = text.trim().split_once(char::is_whitespace).unwrap_or((text.trim(), ""));
    let room = || rest.parse().map(Some).map_err(|error| format!("Bad room: {error}."));
    Ok(match word.to_lowercase().as_str() {
        "hall" if rest.is_empty() => vec![SshPass::Place(None, HelloPurpose::Browse)],
        "room" => vec![SshPass::Place(room()?, HelloPurpose::Play)],
        "watch" if rest.is_empty() => vec![SshPass::Place(None, HelloPurpose::Watch)],
        "watch" if rest.contains('#') => vec![SshPass::Place(None, HelloPurpose::Watch), read_pass(rest.trim(), host)?],
        "watch" => vec![SshPass::Place(room()?, HelloPurpose::Watch)],
        _ => {
            vec![read_pass(text, host).map_err(|error| if error == NOT_A_PASS { COMMANDS.to_owned() } else { error })?]
        }
    })
}

/// The error never repeats the text, which may be a secret.
pub(super) fn read_pass(text: &str, host: Fingerprint) -> Result<SshPass, String> {
    if text.contains("://") || text.contains('#') {
        // An invite copied from two lines of a screen has a break in it.
        let invite: Address = text.replace(' ', "").parse().map_err(|error| match error {
            // Its own words offer a bare address, which is no use here.
            AddressError::Scheme => NOT_A_PASS.to_owned(),
            error => format!("Bad invite: {error}."),
        })?;
        if invite.fingerprint.is_some_and(|key| key != host) {
            return Err("That invite is for another host.".to_owned());
        }
        return Ok(SshPass::Invite { room: invite.room.unwrap_or_default(), secret: invite.secret });
    }
    text.parse::<RecoveryCode>().map(SshPass::Code).map_err(|error| match error {
        BadRecoveryCode::Shape => NOT_A_PASS.to_owned(),
        error => format!("Bad code: {error}."),
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::protocol::Secret;

    fn invite(host: &[u8]) -> String {
        let (fingerprint, secret) = (Some(Fingerprint::of(host)), Some(Secret([7; 10])));
        Address { fingerprint, secret, .."cave/friday".parse().unwrap() }.to_string()
    }

    #[test]
    fn only_an_invite_to_this_host_or_a_recovery_code_is_taken() {
        let read = |text: &str| read_pass(text, Fingerprint::of(b"host"));
        for text in ["bash", "ls -l /", "scp -t .", "http://cave", "2 amber fox lanturn moss", &invite(b"other")] {
            assert!(read(text).is_err_and(|error| !error.contains(text)), "{text}");
        }
        let Ok(SshPass::Invite { room, secret }) = read(&invite(b"host").replace('#', " #")) else { panic!() };
        assert_eq!((room, secret), ("friday".parse().unwrap(), Some(Secret([7; 10]))));
        assert!(matches!(read("2 amber fox lantern moss"), Ok(SshPass::Code(_))));
    }
}
