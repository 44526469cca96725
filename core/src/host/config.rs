//! The settings that a host is started with.

use super::seed::SeedChoice;
use super::slow_hash::{HashCost, SlowHash};
use super::stored::BootId;
use crate::game::{CartKind, Difficulty, MAX_SEATS, Map, Mode, Peril};
use crate::protocol::{AbsenceRules, Fingerprint, RunId, RunSettingKind, RunSettings, Secret, UtcDate};

/// A saved run keeps the rules, seats and maps that it began with.
#[derive(Clone)]
pub struct HostConfig {
    pub rules: AbsenceRules,
    pub seats: u8,
    /// The host's own bots. They give way to players once no seat is empty.
    pub bots: u8,
    pub mode: Mode,
    pub difficulty: Difficulty,
    pub peril: Peril,
    pub cart: CartKind,
    /// Which of those five no lobby may change.
    pub fixed: Vec<RunSettingKind>,
    /// Without any, the mode's own.
    pub maps: Vec<Map>,
    /// Without one, each run draws its own.
    pub seed: Option<SeedChoice>,
    pub today: UtcDate,
    pub autostart: Option<u8>,
    /// Whether `autostart` also holds for a party that goes on to another run.
    pub autostarts_again: bool,
    /// The most unfinished runs at once. At 1, only the default room exists.
    pub rooms: usize,
    /// The most of those that one address may hold.
    pub rooms_per_source: usize,
    /// Without a password, strangers are let in as neighbours are.
    pub is_public: bool,
    pub password: Option<SlowHash>,
    /// Invites follow from it, so it must be secret and the same at every start.
    pub invite_key: Secret<32>,
    pub hash_cost: HashCost,
    /// The fingerprint of the host's key is saved, so that a start with another key is noticed.
    pub fingerprint: Option<Fingerprint>,
    /// `None` on a system that has none.
    pub boot: Option<BootId>,
    /// Whether willing guests get a copy of each run, and may take it over.
    pub hand_over: bool,
    /// A guest's host holds copies, and opens no room until a run has moved to it.
    pub is_guest: bool,
    /// A person started it to play, and can choose what becomes of a run that moved away long ago.
    pub has_player: bool,
    pub ssh: SshPolicy,
}

/// Whether a host's port answers SSH too.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SshPolicy {
    Off,
    On,
    /// Once it has a run whose last host did.
    AsBefore,
}

impl HostConfig {
    pub fn new(invite_key: Secret<32>) -> Self {
        Self {
            rules: AbsenceRules::default(),
            seats: MAX_SEATS,
            bots: 0,
            mode: Mode::Campaign,
            difficulty: Difficulty::Normal,
            peril: Peril::default(),
            cart: CartKind::default(),
            fixed: Vec::new(),
            maps: Vec::new(),
            seed: None,
            today: UtcDate::default(),
            autostart: None,
            autostarts_again: true,
            rooms: 1,
            rooms_per_source: 4,
            is_public: false,
            password: None,
            invite_key,
            hash_cost: HashCost::STANDARD,
            fingerprint: None,
            boot: None,
            hand_over: false,
            is_guest: false,
            has_player: false,
            ssh: SshPolicy::Off,
        }
    }

    pub fn has_hall(&self) -> bool {
        self.rooms > 1
    }

    pub(super) fn settings(&self) -> RunSettings {
        RunSettings {
            mode: self.mode,
            difficulty: self.difficulty,
            bots: self.bots,
            peril: self.peril,
            cart: self.cart,
            daily: false,
            private: false,
        }
    }
}

/// Which of the unfinished runs in the save go on. The others are set aside, and their players keep their tickets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ResumePolicy {
    All,
    Only(RunId),
    Nothing,
}

impl ResumePolicy {
    pub(super) fn includes(self, run: RunId) -> bool {
        self == Self::All || self == Self::Only(run)
    }
}
