//! A busy hall, and a watcher's view.

use emberline::client::{ClientState, Watch};
use emberline::game::{Outcome, Phase};
use emberline::protocol::{Audience, BoardEntry, Hall, ListedRoom, Millis, Name};

use crate::scenes::*;

/// With names as wide as they can be.
pub fn crowded_hall() -> ClientState {
    let mut state = hall();
    let Hall { rooms, board, .. } = state.hall.as_mut().unwrap();
    let crews = rooms.iter_mut().map(|room| &mut room.crew).chain(board.iter_mut().map(|entry| &mut entry.crew));
    crews.flatten().for_each(|name| *name = Name::new("一二三四五六七"));
    state
}

pub fn hall() -> ClientState {
    let crew = |count| {
        ["Bo", "Bartholomew", "Cy", "Di", "Ed", "Flo", "Gus", "Hal"][..count].iter().map(|it| Name::new(it)).collect()
    };
    let room = |number: u8| ListedRoom {
        room: format!("room-{}", "x".repeat(usize::from(number % 7) * 4))
            .replace("room", &format!("r{number}"))
            .parse()
            .unwrap(),
        phase: [Phase::Hauling, Phase::Lobby, Phase::Camp][usize::from(number % 3)],
        gallery: 1 + number % 4,
        galleries: 4,
        crew: crew(usize::from(number % 8) + 1),
        capacity: 8,
        is_locked: number == 5,
        is_waiting: number == 2,
        is_daily: number.is_multiple_of(4),
        watchers: (number != 3).then_some(u16::from(number % 2) * 12),
    };
    let entry = |place: u32| BoardEntry {
        crew: crew(place as usize % 4 + 1),
        score: 9_000 - 300 * place,
        outcome: if place < 3 { Outcome::Won } else { Outcome::CartBroke },
        duration: Millis(1_200_000 - 9_000 * place),
        is_yours: place == 21,
    };
    let (held, rooms, board) =
        (vec!["friday".parse().unwrap()], (0..30).map(room).collect(), (0..25).map(entry).collect());
    ClientState {
        seated: None,
        hall: Some(Hall {
            held,
            rooms,
            takes_new_rooms: true,
            day: emberline::protocol::UtcDate(20_270_131),
            board,
            yesterday: Vec::new(),
        }),
        ..fight()
    }
}

/// They came for a seat, and there is none.
pub fn watched(mut state: ClientState) -> ClientState {
    let audience = Audience { count: 5, names: ["Wes", "Xi", "Yan"].map(Name::new).into(), has_free_seat: false };
    state.seated.as_mut().unwrap().scene.roster.audience = Some(audience);
    ClientState { watch: Some(Watch { room: Default::default(), awaits_seat: true, moved_at: NOW }), ..state }
}
