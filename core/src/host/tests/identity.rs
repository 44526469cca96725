//! Players who are known by a key: kicks that last, and seats whose tickets are gone.

use super::*;
use crate::game::SeatId;

const HOST: MachineAddress = MachineAddress {
    key: Fingerprint([1; 16]),
    socket: std::net::SocketAddr::new(std::net::IpAddr::V4(Ipv4Addr::LOCALHOST), 1),
};

impl TestHost {
    /// A newcomer named Ana, from the address that ends in `from`.
    fn join_as(&mut self, key: Option<u8>, from: u8) -> Result<SeatId, Refusal> {
        self.host.set_address(HOST);
        self.player = key.and_then(|key| PlayerProof::sign(&Secret([key; 32]), HOST.key));
        let secret = (self.last_link.0 + self.save.runs.len() as u64 * 50) as u8;
        let link = self.hello_from(Ipv4Addr::new(10, 0, 0, from), "main", join(secret));
        self.answer(link).map(|welcome| welcome.seat)
    }
}

#[test]
fn a_kick_holds_a_key_anywhere_and_an_address_only_against_those_with_no_key() {
    let mut host = TestHost::new(config());
    host.join_as(Some(1), 1).unwrap();
    let kicked = host.join_as(Some(2), 2).unwrap();
    host.host.kick(&room("main"), kicked, host.now).unwrap();
    let mut host = TestHost::on(host.stop(HostStopMode::Restart), config(), ResumePolicy::All);
    assert_eq!([host.join_as(Some(2), 9), host.join_as(None, 2)], [Err(Refusal::Kicked), Err(Refusal::Kicked)]);
    assert!(host.join_as(Some(3), 2).is_ok(), "a housemate");
    assert!(host.join_as(None, 9).is_ok());
}

#[test]
fn after_a_restart_a_key_and_a_name_open_their_seat_and_the_name_alone_does_not() {
    let mut host = TestHost::new(config());
    let own = host.join_as(Some(1), 1).unwrap();
    assert_ne!(host.join_as(Some(1), 1), Ok(own), "a second window is a second player");
    let mut host = TestHost::on(host.stop(HostStopMode::Restart), config(), ResumePolicy::All);
    for key in [None, Some(2)] {
        assert_ne!(host.join_as(key, 1).unwrap(), own);
    }
    assert_eq!(host.join_as(Some(1), 7), Ok(own));
}

#[test]
fn a_revocation_counts_as_stored_only_once_it_is_synced() {
    let mut host = TestHost::new(config());
    host.syncs = None;
    host.host.revoke_invite(&room("main"));
    host.tick(5);
    assert!(!host.host.is_state_stored());
    host.syncs = Some(Ok(()));
    host.tick(1);
    assert!(host.host.is_state_stored());
}

#[test]
fn a_resumed_run_answers_ssh_only_if_it_did_before() {
    for (ssh, answers) in [(SshPolicy::Off, false), (SshPolicy::On, true)] {
        let mut host = TestHost::new(HostConfig { ssh, ..config() });
        host.join_as(Some(1), 1).unwrap();
        let again = HostConfig { ssh: SshPolicy::AsBefore, ..config() };
        assert_eq!(TestHost::on(host.stop(HostStopMode::Close), again, ResumePolicy::All).host.answers_ssh(), answers);
    }
}
