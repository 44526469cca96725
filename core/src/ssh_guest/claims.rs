//! Who an SSH guest is, and what they have shown to get in: as their command, or when the screen asked.

use crate::client::{JoinMode, JoinOptions, PlayerCredential, TicketBody, TicketSeat};
use crate::host::{Namesake, SeatSearch, SeatSearchResult};
use crate::protocol::{
    HelloPurpose, Name, Password, PlayerKey, RecoveryCode, Refusal, RoomName, RoomSecret, Secret, SshKeyLogin,
};
use crate::ui::AdmissionQuestion;

/// What a guest can show to get in, apart from a password.
pub enum SshPass {
    Invite {
        room: RoomName,
        secret: Option<RoomSecret>,
    },
    Code(RecoveryCode),
    /// No pass, only where they want to go. Without a room, the hall or else the default room.
    Place(Option<RoomName>, HelloPurpose),
}

pub struct SshGuestClaims {
    pub search: SeatSearch,
    pub has_key: bool,
    options: JoinOptions,
    /// The room in which the guest has been asked for a recovery code.
    asked_in: Option<RoomName>,
}

impl SshGuestClaims {
    /// A key and a name are one player. Without a key, `entropy` makes a player for this connection alone.
    pub fn new(user: &str, key: Option<[u8; 32]>, guest_key: Secret<32>, entropy: [u8; 32]) -> Self {
        let identity =
            Secret::derive("ssh guest", &[&guest_key.0, &key.unwrap_or(entropy), user.to_lowercase().as_bytes()]);
        let name = Name::new(user);
        let options =
            JoinOptions { attended: true, is_installed: false, prefers_hall: true, ..JoinOptions::named(name.clone()) };
        let login = key.map(|key| SshKeyLogin::new(&key, user));
        let search =
            SeatSearch { identity, login, name, room: None, invite: None, wants_seat: true, joins_anew: false };
        Self { search, has_key: key.is_some(), options, asked_in: None }
    }

    pub fn show(&mut self, pass: SshPass) {
        match pass {
            SshPass::Invite { room, secret } => {
                (self.search.room, self.search.invite) = (Some(room), secret);
                (self.options.invite, self.options.prefers_hall) = (secret, false);
                if self.options.purpose == HelloPurpose::Browse {
                    (self.options.purpose, self.search.wants_seat) = (HelloPurpose::Play, true);
                }
            }
            SshPass::Place(room, purpose) => {
                (self.options.purpose, self.options.prefers_hall) = (purpose, room.is_none());
                self.options.prefers_watching = purpose == HelloPurpose::Watch;
                (self.search.room, self.search.wants_seat) = (room, purpose.wants_seat());
            }
            SshPass::Code(code) => self.options.start = JoinMode::Recover(code),
        }
    }

    /// `pass` is the text read as one, or why it is none.
    pub fn answer(
        &mut self,
        question: AdmissionQuestion,
        text: &str,
        pass: Result<SshPass, String>,
    ) -> Result<(), String> {
        match (question, pass) {
            (AdmissionQuestion::RecoveryCode, _) if text.is_empty() => {}
            (AdmissionQuestion::Password, Err(_)) if !text.is_empty() => {
                self.options.password = Some(Password::new(text))
            }
            (_, pass) => self.show(pass?),
        }
        Ok(())
    }

    /// Whether a newcomer may be a returning player whom no key identifies. It is true once for a room.
    pub fn should_ask_for_code(&mut self, found: &SeatSearchResult) -> bool {
        let SeatSearchResult::NotHeld { namesake: Some(namesake), .. } = found else { return false };
        let room = self.search.room.clone().unwrap_or_default();
        // A keyless player's old connection may not have been missed yet.
        (*namesake == Namesake::Away || !self.has_key)
            && matches!(self.options.start, JoinMode::Fresh)
            && self.asked_in.replace(room.clone()) != Some(room)
    }

    /// What to ask after a refusal that an answer could lift, and what was wrong with the last answer.
    pub fn question_after(&mut self, refusal: &Refusal) -> Option<(AdmissionQuestion, Option<String>)> {
        let void_invite = self.options.invite.map(|_| "That invite does not work. Ask for a new one.".to_owned());
        let asked = match refusal {
            Refusal::InviteNeeded => (AdmissionQuestion::Invite, void_invite),
            Refusal::PasswordNeeded => (AdmissionQuestion::Password, void_invite),
            Refusal::WrongPassword => (AdmissionQuestion::Password, Some(refusal.sentence())),
            Refusal::BadRecoveryCode => (AdmissionQuestion::RecoveryCode, Some(refusal.sentence())),
            _ => return None,
        };
        if asked.0 == AdmissionQuestion::RecoveryCode {
            (self.options.start, self.asked_in) = (JoinMode::Fresh, Some(self.search.room.clone().unwrap_or_default()));
        } else {
            self.options.password = None;
        }
        Some(asked)
    }

    /// `options` are those that the last client gave for it.
    pub fn join_anew(&mut self, options: JoinOptions) {
        (self.search.room, self.search.joins_anew) = (Some(options.room.clone()), true);
        (self.search.invite, self.search.wants_seat) = (options.invite, options.purpose.wants_seat());
        (self.asked_in, self.options) = (Some(options.room.clone()), JoinOptions { last_run: None, ..options });
    }

    /// The same for a room that the guest chose, where a seat may be waiting for their recovery code.
    pub fn go(&mut self, options: JoinOptions) {
        self.join_anew(options);
        self.asked_in = None;
    }

    pub fn key(&self) -> Option<PlayerKey> {
        self.search.login.map(|login| login.key)
    }

    /// A seat that the key holds comes before a recovery code, so a command with a used code still works.
    pub fn join_options(&self, found: SeatSearchResult) -> JoinOptions {
        let options = self.options.clone();
        match found {
            SeatSearchResult::Held { room, run, seat, token, seen, epoch_ends } => {
                let seat = Some(TicketSeat { epoch_ends, ..TicketSeat::new(run, seat, token, seen) });
                let ticket = TicketBody { room, name: options.name.clone(), secret: self.search.identity, seat };
                JoinOptions { start: JoinMode::Ticket(ticket.into()), ..options }
            }
            SeatSearchResult::NotHeld { secret, proof, .. } => JoinOptions {
                room: self.search.room.clone().unwrap_or_default(),
                secret: Some(secret),
                credential: proof.map(PlayerCredential::Proof),
                ..options
            },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn guest(user: &str, key: Option<u8>, connection: u8) -> SshGuestClaims {
        SshGuestClaims::new(user, key.map(|byte| [byte; 32]), Secret([0; 32]), [connection; 32])
    }

    fn newcomer(namesake: Option<Namesake>) -> SeatSearchResult {
        SeatSearchResult::NotHeld { secret: Secret([1; 32]), proof: None, namesake }
    }

    #[test]
    fn a_player_is_a_key_and_a_name_or_else_one_connection() {
        let identity = |user, key, connection| guest(user, key, connection).search.identity;
        assert_eq!(identity("ana", Some(1), 8), identity("Ana", Some(1), 9));
        assert_ne!(identity("ana", Some(1), 8), identity("bo", Some(1), 8));
        assert_ne!(identity("ana", Some(1), 8), identity("ana", Some(2), 8));
        assert_ne!(identity("ana", None, 8), identity("ana", None, 9));
    }

    #[test]
    fn an_invite_and_a_recovery_code_both_go_into_the_hello() {
        let mut ana = guest("ana", Some(1), 0);
        ana.show(SshPass::Invite { room: "friday".parse().unwrap(), secret: Some(Secret([7; 10])) });
        ana.show(SshPass::Code("2 amber fox lantern moss".parse().unwrap()));
        let JoinOptions { room, invite, start, .. } = ana.join_options(newcomer(None));
        assert_eq!((room, invite), ("friday".parse().unwrap(), Some(Secret([7; 10]))));
        assert!(matches!(start, JoinMode::Recover(_)));
    }

    #[test]
    fn anything_else_is_a_password_only_where_one_was_asked_for() {
        let mut ana = guest("ana", Some(1), 0);
        assert!(ana.answer(AdmissionQuestion::Invite, "open #sesame", Err("no pass".into())).is_err());
        ana.answer(AdmissionQuestion::Password, "open #sesame", Err("no pass".into())).unwrap();
        assert_eq!(ana.join_options(newcomer(None)).password, Some(Password::new("open #sesame")));
    }

    #[test]
    fn a_code_is_asked_for_once_and_only_when_the_name_may_be_the_guests_own() {
        let asks = |key, namesake| guest("ana", key, 0).should_ask_for_code(&newcomer(namesake));
        let namesakes = [None, Some(Namesake::Connected), Some(Namesake::Away)];
        assert_eq!(namesakes.map(|namesake| asks(Some(1), namesake)), [false, false, true]);
        assert_eq!(namesakes.map(|namesake| asks(None, namesake)), [false, true, true]);
        let mut ana = guest("ana", None, 0);
        assert_eq!([(); 2].map(|()| ana.should_ask_for_code(&newcomer(Some(Namesake::Away)))), [true, false]);
    }
}
