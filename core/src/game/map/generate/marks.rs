//! What is put out in a dug gallery: checkpoints and rubble on the rail, and coal, ore and nests on the floor.

use super::excavation::Excavation;
use super::plan::GalleryPlan;
use super::set_piece::{ARENA_RADIUS, PieceRole};
use super::side_rooms::{SideRoom, SideRoomKind};
use crate::game::{Dir, Pos, SeededRng};

const COAL: usize = 16;
const COAL_BY_THE_ROUTE: usize = 7;
const ORE: usize = 10;
/// The route has no nest or rubble near it for this many metres.
const QUIET_METRES: usize = 40;
/// Loot is never a longer walk from the rail than this.
const FARTHEST_STEPS: u16 = 18;

/// Returns the number of checkpoints, or `None` if the gallery turns out to be unfit.
pub fn put_out(rng: &mut SeededRng, plan: &GalleryPlan, rooms: &[SideRoom], rock: &mut Excavation) -> Option<usize> {
    (is_gate_sealed(plan, rock) && has_room_beside_rail(plan, rock)).then_some(())?;
    let mut floor = rock.reach(plan.all_rail(), |_, tile| !b"#:^".contains(&tile));
    let is_reached = |room: &SideRoom| floor.iter().any(|&(pos, steps)| pos == room.centre && steps <= FARTHEST_STEPS);
    rooms.iter().all(|room| room.kind == SideRoomKind::Cave || is_reached(room)).then_some(())?;
    // Sites and keys keep the floor round them bare.
    let is_by_site =
        |pos: Pos| rooms.iter().any(|room| room.kind != SideRoomKind::Cave && room.centre.steps_to(pos) < 2);
    floor.retain(|&(pos, steps)| (2..=FARTHEST_STEPS).contains(&steps) && rock.tile(pos) == b'.' && !is_by_site(pos));
    let mut marker = GalleryMarker { floor: rng.shuffled(floor), rng, plan, rock, marked: Vec::new() };
    marker.nests(rooms)?;
    marker.loot(rooms)?;
    marker.rubble()?;
    marker.checkpoints()
}

fn has_room_beside_rail(plan: &GalleryPlan, rock: &Excavation) -> bool {
    plan.all_rail().all(|rail| Dir::ALL.into_iter().all(|dir| !b"#:^".contains(&rock.tile(rail.toward(dir)))))
}

/// Whether the only way to the end is through the gate, whose bars reach two tiles to each side in every picture.
fn is_gate_sealed(plan: &GalleryPlan, rock: &Excavation) -> bool {
    let gate = plan.piece(PieceRole::Gate).and_then(|(_, piece)| piece.find(b'K').or(piece.find(b'L')));
    let is_open = |pos: Pos, tile| !b"#:".contains(&tile) && gate.is_some_and(|gate| gate.steps_to(pos) > 2);
    rock.reach([plan.route[0]], is_open).iter().all(|(pos, _)| Some(pos) != plan.route.last())
}

struct GalleryMarker<'a> {
    rng: &'a mut SeededRng,
    plan: &'a GalleryPlan,
    rock: &'a mut Excavation,
    /// Dry floor that can be reached safely, with its steps from the rail, in a random order.
    floor: Vec<(Pos, u16)>,
    marked: Vec<(Pos, u8)>,
}

impl GalleryMarker<'_> {
    /// Marks a random tile of those that suit, given each one's steps from the rail.
    fn mark(&mut self, mark: u8, suits: impl Fn(Pos, u16) -> bool) -> Option<Pos> {
        let is_apart = |pos: Pos| self.marked.iter().all(|(other, _)| other.steps_to(pos) > 1);
        let &(pos, _) = self.floor.iter().find(|&&(pos, steps)| suits(pos, steps) && is_apart(pos))?;
        self.rock.fix(pos, mark);
        self.marked.push((pos, mark));
        Some(pos)
    }

    fn count(&self, mark: u8) -> usize {
        self.marked.iter().filter(|&&(_, other)| other == mark).count()
    }

    fn nests(&mut self, rooms: &[SideRoom]) -> Option<()> {
        let (plan, mut nests) = (self.plan, Vec::<Pos>::new());
        let end = *plan.route.last()?;
        for _ in 0..if plan.depth <= 2 { 3 } else { 4 } {
            let nest = self.mark(b'n', |pos, steps| {
                (5..=12).contains(&steps)
                    && !end.is_within(ARENA_RADIUS + 4, pos)
                    && nests.iter().all(|nest| nest.steps_to(pos) >= 15)
                    && rooms.iter().all(|room| room.kind == SideRoomKind::Cave || room.centre.steps_to(pos) > 4)
                    && plan.route[..QUIET_METRES].iter().all(|quiet| quiet.steps_to(pos) > 12)
                    && plan.all_rail().all(|rail| rail.steps_to(pos) >= 4)
            })?;
            nests.push(nest);
        }
        Some(())
    }

    fn loot(&mut self, rooms: &[SideRoom]) -> Option<()> {
        let (route, long_track) = (&self.plan.route, self.plan.long_track());
        let is_off_rail = |pos: Pos| route.iter().chain(long_track).all(|rail| rail.steps_to(pos) > 3);
        for nth in 0..COAL_BY_THE_ROUTE {
            let beside = route[(2 * nth + 1) * (route.len() - 10) / (2 * COAL_BY_THE_ROUTE)];
            let is_by_route = |pos: Pos| pos.steps_to(beside) <= 7 && route.iter().any(|rail| rail.steps_to(pos) <= 3);
            self.mark(b'c', |pos, steps| steps <= 3 && is_by_route(pos))?;
        }
        // The middle of the long track, which is out of reach from the short one.
        if let Some(detour) = long_track.get(7..long_track.len().saturating_sub(7)) {
            for (nth, mark) in b"ocooco".iter().enumerate() {
                let beside = detour[nth * detour.len() / 6];
                let is_far_from_route = |pos: Pos| route.iter().all(|rail| rail.steps_to(pos) > 5);
                self.mark(*mark, |pos, steps| steps <= 3 && pos.steps_to(beside) <= 5 && is_far_from_route(pos))?;
            }
        }
        for room in rooms {
            let marks: &[u8] = match room.kind {
                SideRoomKind::Alcove | SideRoomKind::Key => b"",
                SideRoomKind::Site => b"c",
                SideRoomKind::Vault => b"ooc",
                SideRoomKind::Cave => b"oc",
            };
            for &mark in marks {
                if self.count(mark) < if mark == b'c' { COAL } else { ORE } {
                    self.mark(mark, |pos, _| pos.steps_to(room.centre) <= 3 && is_off_rail(pos));
                }
            }
        }
        let end = *route.last()?;
        for (mark, total) in [(b'c', COAL), (b'o', ORE)] {
            for _ in self.count(mark)..total {
                self.mark(mark, |pos, steps| steps > 6 && !end.is_within(ARENA_RADIUS + 4, pos) && is_off_rail(pos))?;
            }
        }
        Some(())
    }

    /// Marks plain rail somewhere in this range of metres.
    fn mark_rail(&mut self, mark: u8, metres: std::ops::Range<usize>) -> Option<()> {
        let mut choices: Vec<_> = self.plan.plain_metres(metres).iter().map(|&at| self.plan.route[at]).collect();
        choices.retain(|&pos| self.marked.iter().all(|&(other, mark)| mark != b'R' || other.steps_to(pos) > 5));
        let pos = self.rng.pick(&choices)?;
        self.rock.fix(pos, mark);
        self.marked.push((pos, mark));
        Some(())
    }

    fn rubble(&mut self) -> Option<()> {
        (0..self.rng.between(1, 2)).try_for_each(|_| self.mark_rail(b'R', QUIET_METRES..self.plan.route.len() - 20))
    }

    fn checkpoints(&mut self) -> Option<usize> {
        let count = if self.rng.chance(70) { 2 } else { 1 };
        for nth in 1..=count {
            let ideal = nth * self.plan.route.len() / (count + 1);
            [6, 20].into_iter().find_map(|slack| self.mark_rail(b'C', ideal - slack..ideal + slack))?;
        }
        Some(count)
    }
}
