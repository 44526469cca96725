//! What the menu can offer: tickets, saved runs and games nearby.

use std::path::PathBuf;
use std::sync::Arc;

use super::LocalUser;
use crate::app::platform::user_name;
use crate::game::Map;
use crate::host::RunSummary;
use crate::net::Address;
use crate::net::discovery::{DiscoveryError, FoundGame, LanBrowser};
use crate::protocol::{RoomName, RunId, VERSION, spoken};
use crate::store::{ListedTicket, SaveDatabase, SaveFolder, unix_now};
use crate::ui::{LanGame, MenuData, MenuSavedRunEntry, MenuSeatEntry};

#[derive(Default)]
pub(super) struct MenuDataLoader {
    pub facts: MenuData,
    /// In the order of `facts.seats`.
    pub tickets: Vec<(ListedTicket, Address)>,
    /// In the order of `facts.saved_runs`, each with its folder.
    pub runs: Vec<(RunId, PathBuf)>,
    /// The unfinished training run that was played last.
    pub training: Option<RunId>,
    /// Files that could not be read.
    pub troubles: Vec<String>,
    search: Option<Result<Arc<LanBrowser>, DiscoveryError>>,
}

impl MenuDataLoader {
    pub fn gather(user @ LocalUser { home, .. }: &LocalUser) -> Self {
        let mut sources = Self::default();
        let (tickets, unreadable) = sources.or_none(home.tickets().list());
        sources.troubles.extend(unreadable.iter().map(ToString::to_string));
        // A hosting player's own ticket has no address. It is not offered, but is used when its run is resumed.
        let addressed = |listed: ListedTicket| listed.ticket.address.parse().ok().map(|address| (listed, address));
        sources.tickets = tickets
            .into_iter()
            .filter(|listed| !listed.ticket.stray && is_recent(listed))
            .filter_map(addressed)
            .collect();

        let mut runs = Vec::new();
        for (solo, folder) in
            [(true, home.solo_saves_dir()), (false, home.saves_dir()), (false, home.guest_saves_dir())]
        {
            let saved = if SaveFolder::at(&folder).is_in_use() {
                Vec::new()
            } else {
                sources.or_none(SaveDatabase::peek(&folder))
            };
            let open = saved.into_iter().filter(|run| !run.summary.finished && run.summary.room == RoomName::default());
            // A guest returns by their ticket, wherever the run is now. Only a copy that was kept has none.
            let has_ticket = |run| sources.tickets.iter().any(|(listed, _)| listed.ticket.run() == Some(run));
            let is_guests = folder == home.guest_saves_dir();
            let own = open.filter(|run| !is_guests || !run.summary.is_replica && !has_ticket(run.run));
            runs.extend(own.map(|run| (solo, run, folder.clone())));
        }
        let hosted: Vec<_> =
            runs.iter().filter(|(.., at)| *at == home.saves_dir()).map(|(_, run, _)| run.run).collect();
        let name = user.name();
        sources.tickets.retain(|(listed, _)| !listed.ticket.yields_to_save(&name, &hosted));
        runs.sort_by_key(|(_, run, _)| run.idle());
        let training = runs.extract_if(.., |(solo, run, _)| *solo && Map::is_training(&run.summary.map));
        sources.training = training.collect::<Vec<_>>().first().map(|(_, run, _)| run.run);
        sources.runs = runs.iter().map(|(_, run, folder)| (run.run, folder.clone())).collect();
        let saved_runs = runs.iter().map(|(solo, run, folder)| {
            let RunSummary { map, difficulty, crew, variant, .. } = &run.summary;
            let crew = crew.iter().map(|name| &**name).collect::<Vec<_>>().join(", ");
            let game = variant.mode.short_title(variant.peril);
            let game = if run.summary.is_replica { format!("Moved to a friend's computer. {game}") } else { game };
            let game = if *folder == home.guest_saves_dir() { format!("A copy that was kept. {game}") } else { game };
            MenuSavedRunEntry {
                solo: *solo,
                summary: format!("{game}, {map}, {difficulty}, {} ago: {crew}.", spoken(run.idle())),
            }
        });

        sources.facts = MenuData {
            seats: sources.tickets.iter().map(seat_offer).collect(),
            saved_runs: saved_runs.collect(),
            is_training_under_way: sources.training.is_some(),
            codex: sources.or_none(home.codex()),
            records: sources.or_none(home.records()),
            now_unix: unix_now(),
            default_name: user_name().to_string(),
            settings_path: home.settings_path().display().to_string(),
            ..MenuData::default()
        };
        sources
    }

    fn or_none<T: Default>(&mut self, read: Result<T, impl ToString>) -> T {
        read.inspect_err(|error| self.troubles.push(error.to_string())).unwrap_or_default()
    }

    /// The local network is searched only while its games are on screen.
    pub fn look_nearby(&mut self, wanted: bool) {
        if !wanted {
            (self.search, self.facts.lan_trouble) = (None, None);
            return self.facts.lan_games.clear();
        }
        match self.search.get_or_insert_with(LanBrowser::shared) {
            Ok(browser) => self.facts.lan_games = browser.games().into_iter().map(lan_game).collect(),
            Err(error) => self.facts.lan_trouble = Some(error.to_string()),
        }
    }
}

/// An old ticket stays on the disk, where `join` still finds it.
fn is_recent(listed: &ListedTicket) -> bool {
    const OFFERED_FOR: std::time::Duration = std::time::Duration::from_secs(90 * 24 * 60 * 60);
    !listed.last_used.elapsed().is_ok_and(|age| age > OFFERED_FOR)
}

fn seat_offer((ListedTicket { ticket, in_use, .. }, address): &(ListedTicket, Address)) -> MenuSeatEntry {
    let holder = &ticket.holder;
    let voters = holder.seat.as_ref().and_then(|seat| seat.voters.as_ref());
    let moved_to = voters.map(|list| list.host.at).filter(|host| host.key != ticket.fingerprint);
    let endpoint = moved_to.map_or_else(|| address.endpoint(), |host| host.socket.to_string());
    let host = if holder.room == RoomName::default() { endpoint } else { format!("{endpoint}/{}", holder.room) };
    MenuSeatEntry {
        name: holder.name.clone(),
        seat: holder.seat.as_ref().map(|seat| seat.number),
        host,
        in_use: *in_use,
    }
}

/// Anyone can announce any fingerprint, so it is left out. The game is joined as if its address had been typed.
fn lan_game(FoundGame { address, version, listing, .. }: FoundGame) -> LanGame {
    LanGame {
        name: listing.name,
        address: address.endpoint(),
        players: listing.players,
        seats: listing.seats,
        rules: listing.rules,
        compatible: version == VERSION,
    }
}
