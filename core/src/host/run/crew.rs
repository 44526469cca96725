//! Taking a seat, giving one up, and who leads.

use super::arrival::CharacterOrigin;
use super::seat::{ControlMode, NewPlayer, Seat, SeatOccupant, SeatOwner};
use super::state::Run;
use crate::game::{Class, Life, Phase, SeatId, Weapon};
use crate::host::token::TokenHash;
use crate::protocol::{CrewEventKind, ExpiryPolicy, Name, Refusal, ReleaseCause, SeatRecord};

/// Former tokens that are remembered. An older one is refused without a reason.
pub const FORMER_KEPT: usize = 64;
const KICKS_KEPT: usize = 256;

/// The name of the second or third player who asks for `name`.
pub(super) fn numbered(name: &str, number: u8) -> Name {
    Name::new(&format!("{} {number}", crate::protocol::PlainText::<11>::new(name)))
}

impl Run {
    /// The seat that a token owns, or why it owns none.
    pub fn seat_of(&self, token: TokenHash) -> Result<SeatId, Refusal> {
        let owned = self.owners().find(|(_, owner)| owner.token == token);
        owned.map(|(seat, _)| seat).ok_or_else(|| self.refusal_for(token))
    }

    /// The seat's owner if the token is theirs, or else what the token's holder is told.
    pub fn check_owner(&self, seat: SeatId, token: TokenHash) -> Result<&SeatOwner, Refusal> {
        self.owner(seat).filter(|owner| owner.token == token).ok_or_else(|| self.refusal_for(token))
    }

    fn refusal_for(&self, token: TokenHash) -> Refusal {
        self.former
            .iter()
            .find(|(former, _)| *former == token)
            .map_or(Refusal::BadToken, |(_, refusal)| refusal.clone())
    }

    pub fn record_of(&self, token: TokenHash) -> Option<SeatRecord> {
        self.records.iter().find(|(former, _)| *former == token).map(|(_, record)| record.clone())
    }

    /// A character that a player left comes first, so leaving and joining anew never gives a fresh one.
    pub fn seat_for_newcomer(&self, player: Option<&NewPlayer>) -> Result<SeatId, Refusal> {
        if self.locked {
            return Err(Refusal::Locked);
        }
        let own = player.and_then(|player| self.seat_kept_for(player));
        let rank = |seat: SeatId| match self.seats.get(&seat).map(|seat| &seat.occupant) {
            Some(SeatOccupant::Player(_)) => None,
            Some(SeatOccupant::Inherited | SeatOccupant::Vacant) => Some((0, seat)),
            _ if own == Some(seat) => Some((1, seat)),
            // Its bots are there only to make a crew of four.
            Some(SeatOccupant::HostBot) if self.is_daily => Some((2, seat)),
            None if self.kept_seats.iter().all(|kept| kept.seat != seat) => Some((3, seat)),
            None if self.expected().all(|expected| expected.seat != seat) => Some((4, seat)),
            Some(SeatOccupant::HostBot) => Some((5, seat)),
            None => Some((6, seat)),
        };
        let best = SeatId::all().take(self.capacity.into()).filter_map(rank).min();
        best.map(|(_, seat)| seat).ok_or_else(|| {
            let ends = self.owners().filter_map(|(_, owner)| Some(owner.away?.deadline? + self.margin(owner)));
            let soonest = ends.min().map(|end| end.since(self.tick));
            Refusal::Full { opens_in: soonest.map(Into::into) }
        })
    }

    pub(super) fn join(&mut self, seat: SeatId, player: &NewPlayer) {
        self.log_world_events();
        let spent = self.seats.get(&seat).map(|seat| seat.spent_by_last_owner).unwrap_or_default();
        let owner = SeatOwner::new(player, self.tick, self.log.last(), spent);
        let name = self.distinct_name(&self.name_kept_for(player), seat);
        let earlier = self.seats.insert(seat, Seat::new(name, SeatOccupant::Player(Box::new(owner))));
        let origin = match earlier.map(|earlier| earlier.occupant) {
            None => CharacterOrigin::New,
            Some(SeatOccupant::HostBot) => CharacterOrigin::HostBot,
            Some(SeatOccupant::Inherited) => CharacterOrigin::Inherited,
            Some(SeatOccupant::Vacant | SeatOccupant::Player(_)) => CharacterOrigin::Vacant,
        };
        match origin {
            _ if player.client.attended && self.world.phase() != Phase::Lobby => {
                self.begin_briefing(seat, origin, player.class);
            }
            CharacterOrigin::New => self.world.add_hero(seat, player.class),
            _ => {
                self.bring_back(seat);
                player.class.into_iter().for_each(|class| self.change_class(seat, class));
            }
        }
        self.rejoin_party(seat, player);
        self.announce(CrewEventKind::Joined, Some(seat), None);
        if let bots @ 1.. = std::mem::take(&mut self.bots_to_seat) {
            self.set_bots(bots);
        }
    }

    pub(super) fn distinct_name(&self, wanted: &str, seat: SeatId) -> Name {
        let wanted = if wanted.is_empty() { "Miner" } else { wanted };
        let is_free = |name: &Name| {
            self.seats.iter().all(|(&other, held)| other == seat || held.name.to_lowercase() != name.to_lowercase())
        };
        let numbered = (2..).map(|number| numbered(wanted, number));
        std::iter::once(Name::new(wanted)).chain(numbered).find(is_free).expect("there are more numbers than seats")
    }

    /// A bot that has the class takes the player's old one, so that the crew keeps its mix of classes.
    pub(super) fn change_class(&mut self, seat: SeatId, class: Class) {
        self.update_owner(seat, |owner| owner.arrival.iter_mut().for_each(|arrival| arrival.choose(class)));
        let class_of = |seat| self.world.hero(seat).map(|hero| hero.class);
        let Some(old) = class_of(seat).filter(|_| self.world.phase() == Phase::Lobby) else { return };
        let twin = self.seats.iter().find(|&(&bot, held)| held.owner().is_none() && class_of(bot) == Some(class));
        if let Some((&bot, _)) = twin {
            self.world.set_class(bot, old);
        }
        self.world.set_class(seat, class);
    }

    pub(super) fn change_weapon(&mut self, seat: SeatId, weapon: Weapon) {
        self.update_owner(seat, |owner| owner.arrival.iter_mut().for_each(|arrival| arrival.arm(weapon)));
        if self.world.phase() == Phase::Lobby {
            self.world.set_weapon(seat, weapon);
        }
    }

    pub(super) fn rekey(&mut self, seat: SeatId, token: TokenHash) {
        let Some(owner) = self.owner(seat) else { return };
        let (now, old) = (self.tick, owner.token);
        let log_from = owner.away.map_or(self.log.last(), |absence| self.log.last_before(absence.since));
        self.revoke(old, Refusal::TakenOver);
        self.update_owner(seat, |owner| {
            (owner.token, owner.recovery) = (token, None);
            (owner.keyed_at, owner.log_from) = (now, log_from);
        });
    }

    fn revoke(&mut self, token: TokenHash, refusal: Refusal) {
        self.former.push_front((token, refusal));
        self.former.truncate(FORMER_KEPT);
    }

    pub(super) fn release(&mut self, seat: SeatId, cause: ReleaseCause) {
        let Some(token) = self.owner(seat).map(|owner| owner.token) else { return };
        let in_lobby = self.world.phase() == Phase::Lobby;
        let character = if in_lobby { ExpiryPolicy::Retire } else { self.rules.on_expiry };
        let refusal = match cause {
            ReleaseCause::Expired if in_lobby => Refusal::Expired { character: None, ore_kept: 0 },
            ReleaseCause::Expired => {
                let ore_kept = self.world.hero(seat).map_or(0, |hero| hero.tally.share);
                Refusal::Expired { character: Some(character), ore_kept }
            }
            ReleaseCause::Kicked => Refusal::Kicked,
            ReleaseCause::Left => Refusal::Left,
        };
        if let Some(kicked) = self.owner(seat).filter(|_| cause == ReleaseCause::Kicked) {
            self.kicked.push_front(kicked.identity.clone());
            self.kicked.truncate(KICKS_KEPT);
        }
        self.world.forfeit_bonus(seat);
        self.revoke(token, refusal);
        if let Some(record) = SeatRecord::of(self.world.as_view(), &self.roster(), seat) {
            self.records.push_front((token, record));
            self.records.truncate(FORMER_KEPT);
        }
        self.charge_absence(seat);
        // Whoever follows a kicked player is someone else, and starts afresh.
        let spent = self.owner(seat).filter(|_| cause != ReleaseCause::Kicked).map(|owner| owner.spent);
        self.announce(CrewEventKind::Released { cause, character: (!in_lobby).then_some(character) }, Some(seat), None);
        self.forget_votes_of(seat);
        self.leader.take_if(|leader| *leader == seat);
        if in_lobby {
            self.world.remove_hero(seat);
            self.seats.remove(&seat);
        } else if let Some(held) = self.seats.get_mut(&seat) {
            held.spent_by_last_owner = spent.unwrap_or_default();
            held.occupant = match character {
                ExpiryPolicy::Keep => SeatOccupant::Inherited,
                ExpiryPolicy::Retire => SeatOccupant::Vacant,
            };
        }
        if self.owners().next().is_none() && !self.is_over() {
            self.world.give_up();
        }
    }

    pub(super) fn choose_leader(&mut self) {
        let can_lead = |seat: &SeatId| {
            let is_alive = self.world.hero(*seat).is_some_and(|hero| hero.life != Life::Dead);
            is_alive
                && !self.is_arriving(*seat)
                && self.owner(*seat).is_some_and(|owner| !owner.announced && owner.control_mode != ControlMode::Lent)
        };
        let first_present = self.present().map(|(seat, _)| seat).min_by_key(|seat| !can_lead(seat));
        let leader = self.leader.or(first_present);
        let acting = [leader, self.acting_leader, first_present].into_iter().flatten().find(can_lead).or(leader);
        self.leader = leader;
        if acting == self.acting_leader {
            return;
        }
        let is_first = std::mem::replace(&mut self.acting_leader, acting).is_none();
        self.world.set_leader(acting);
        match acting {
            Some(_) if acting != leader => self.announce(CrewEventKind::LeadLent, acting, leader),
            Some(_) if !is_first => self.announce(CrewEventKind::Leads, acting, None),
            _ => {}
        }
    }
}
