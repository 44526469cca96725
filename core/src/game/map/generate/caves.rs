//! Digging a planned gallery: its pieces and chambers first, then tunnels and rooms in the style of its ground.

use super::bounds::{RoomOutline, TileBounds, polyline};
use super::excavation::Excavation;
use super::plan::GalleryPlan;
use super::set_piece::{ARENA_RADIUS, PieceRole, SetPiece};
use super::side_rooms::{SideRoom, SideRoomKind};
use crate::game::{Dir, Ground, Pos, SeededRng};

/// Rock round the plan, for side rooms and lakes to spread into.
const MARGIN: i16 = 21;

pub fn dig(rng: &mut SeededRng, plan: &GalleryPlan, rooms: &[SideRoom]) -> Excavation {
    let mut digger = CaveDigger { rng, plan, rock: Excavation::new(plan.extent().grown(MARGIN)) };
    digger.fix_plan(rooms);
    let line = digger.line_through_rock();
    for &(metres, pos) in &line {
        digger.work_from(metres);
        digger.rock.dig_path(plan.ground.style().outline.tiles(pos, 2));
    }
    digger.end_rooms();
    digger.rooms_along(&line);
    rooms.iter().filter(|room| room.chamber.is_none()).for_each(|room| digger.side_cave(room));
    digger.rock.fill_pockets(plan.route[0], if plan.ground == Ground::Chasms { b':' } else { b'#' });
    digger.rock
}

struct CaveDigger<'a> {
    rng: &'a mut SeededRng,
    plan: &'a GalleryPlan,
    rock: Excavation,
}

impl CaveDigger<'_> {
    fn work_from(&mut self, metres: usize) {
        let is_in_gate = self.plan.role_at(metres) == Some(PieceRole::Gate);
        self.rock.past_gate = (!is_in_gate).then(|| self.plan.is_past_gate(metres));
    }

    fn stamp(&mut self, piece: &SetPiece) {
        piece.tiles.iter().for_each(|&(pos, tile)| self.rock.fix(pos, tile));
    }

    /// Sets everything that the plan has decided: pieces, rail, passages and chambers.
    fn fix_plan(&mut self, rooms: &[SideRoom]) {
        for (span, piece) in &self.plan.pieces {
            self.work_from(span.start);
            self.stamp(piece);
        }
        for (metres, &pos) in self.plan.route.iter().enumerate().filter(|&(at, _)| self.plan.role_at(at).is_none()) {
            self.work_from(metres);
            self.rock.fix(pos, b'=');
        }
        for room in rooms {
            self.work_from(room.metres);
            let passage = room.passage(self.plan);
            let sides = passage.iter().flat_map(|&pos| RoomOutline::Square.tiles(pos, 1));
            let clearing = RoomOutline::Square.tiles(room.centre, 2).filter(|_| room.kind == SideRoomKind::Alcove);
            for pos in sides.chain(clearing) {
                // Only a hall has put anything in the way so far.
                if self.rock.is_fixed(pos) && b"#:^".contains(&self.rock.tile(pos)) {
                    self.rock.fix(pos, b'.');
                }
                self.rock.dig_path([pos]);
            }
            room.chamber.iter().for_each(|chamber| self.stamp(chamber));
            match room.kind {
                SideRoomKind::Alcove => self.rock.fix(room.centre, b'i'),
                SideRoomKind::Key => self.rock.fix(room.centre, b'k'),
                SideRoomKind::Site | SideRoomKind::Vault | SideRoomKind::Cave => {}
            }
        }
    }

    /// The rail that no picture has drawn a place for, with its distance along the route.
    fn line_through_rock(&self) -> Vec<(usize, Pos)> {
        let is_drawn = |metres| matches!(self.plan.role_at(metres), Some(PieceRole::Hall | PieceRole::Gate));
        let fork_metres = self.plan.piece(PieceRole::Fork).map_or(0, |(span, _)| span.start);
        let route = self.plan.route.iter().copied().enumerate().filter(|&(metres, _)| !is_drawn(metres));
        route.chain(self.plan.long_track().iter().map(|&pos| (fork_metres, pos))).collect()
    }

    fn end_rooms(&mut self) {
        let (style, last) = (self.plan.ground.style(), self.plan.route.len() - 1);
        for (metres, radius) in [(0, 5), (last, ARENA_RADIUS + 1 + self.rng.below(2) as u8)] {
            let centre = self.plan.route[metres];
            self.work_from(metres);
            self.rock.dig_path(style.outline.tiles(centre, radius.min(ARENA_RADIUS)));
            if style.hazard != b'#' {
                let rim = self.rng.near(centre, 3);
                self.rock.dig(style.outline.tiles(rim, radius + 1), style.hazard);
            }
            self.rock.dig(style.outline.tiles(centre, radius), b'.');
            match self.plan.ground {
                Ground::Workings => {
                    let corners = TileBounds::square(centre, i16::from(radius) - 1);
                    let TileBounds { min, max } = corners;
                    for pos in [min, max, Pos::new(min.x, max.y), Pos::new(max.x, min.y)] {
                        self.rock.fix(pos, b'#');
                    }
                }
                Ground::Warrens => {
                    for dir in self.rng.shuffled(Dir::ALL).into_iter().take(4) {
                        let reach = i16::from(radius) * if dir.is_diagonal() { 3 } else { 4 } / 4;
                        let cell = centre.shifted(dir.offset().0 * reach, dir.offset().1 * reach);
                        self.rock.dig(RoomOutline::Round.tiles(cell, 2), b'.');
                    }
                }
                Ground::Sump | Ground::Furnace | Ground::Chasms => {}
            }
        }
    }

    /// Opens the tunnel into a room every 11 to 18 m.
    fn rooms_along(&mut self, line: &[(usize, Pos)]) {
        let mut next = self.rng.between(14, 18) as usize;
        while let Some(&[(metres, pos), (_, ahead)]) = line.get(next..).and_then(<[_]>::first_chunk) {
            if self.plan.role_at(metres) != Some(PieceRole::Arena) {
                self.work_from(metres);
                let along = pos.dir_to(ahead).filter(|dir| !dir.is_diagonal()).unwrap_or(Dir::E).offset();
                let across = if self.rng.chance(50) { (along.1, along.0) } else { (-along.1, -along.0) };
                match self.plan.ground {
                    Ground::Workings => self.timbered_hall(pos),
                    Ground::Sump => self.lake(pos, across),
                    Ground::Furnace => self.ember_field(pos, across),
                    Ground::Chasms => self.ledge(pos, across),
                    Ground::Warrens => self.den(pos),
                }
            }
            next += self.rng.between(11, 18) as usize;
        }
    }

    fn between(&mut self, low: u8, high: u8) -> u8 {
        self.rng.between(low.into(), high.into()) as u8
    }

    /// Deeper galleries have more water, fire and drops.
    fn is_hazardous(&mut self) -> bool {
        self.rng.chance(55 + 10 * u32::from(self.plan.depth.min(4)))
    }

    /// An uneven round shape, made of overlapping discs.
    fn blob(&mut self, centre: Pos, radius: u8) -> Vec<Pos> {
        let lobes = [centre, self.rng.near(centre, radius / 2 + 1), self.rng.near(centre, radius / 2 + 1)];
        let radii = [radius, radius - 1, radius - 1];
        lobes.into_iter().zip(radii).flat_map(|(centre, radius)| RoomOutline::Round.tiles(centre, radius)).collect()
    }

    fn cave(&mut self, centre: Pos, (least, most): (u8, u8), tile: u8) {
        let radius = self.between(least, most);
        let tiles = self.blob(centre, radius);
        self.rock.dig(tiles, tile);
    }

    fn timbered_hall(&mut self, centre: Pos) {
        let [west, north, east, south] = [(); 4].map(|()| self.rng.pick(&[2, 5, 5, 5, 8]).unwrap_or(5));
        let hall = TileBounds { min: centre.shifted(-west, -north), max: centre.shifted(east, south) };
        self.rock.dig(hall.tiles(), b'.');
        let is_prop = |pos: &Pos| (pos.x - centre.x) % 6 == 3 || (pos.x - centre.x) % 6 == -3;
        let props = hall.grown(-1).tiles().filter(is_prop).filter(|pos| (pos.y - centre.y).abs() % 3 == 0);
        self.rock.dig(props, b'#');
    }

    fn lake(&mut self, centre: Pos, (dx, dy): (i16, i16)) {
        self.cave(centre, (4, 5), b'.');
        if self.is_hazardous() {
            // Near the rail it makes a ford, and farther off a shore.
            let offset = i16::from(self.between(2, 7));
            self.cave(centre.shifted(dx * offset, dy * offset), (3, 5), b'~');
        }
    }

    fn ember_field(&mut self, centre: Pos, (dx, dy): (i16, i16)) {
        let radius = self.between(5, 6);
        self.rock.dig(RoomOutline::Octagon.tiles(centre, radius), b'.');
        if !self.is_hazardous() {
            return;
        }
        if self.rng.chance(50) {
            let radius = self.between(3, 4);
            self.rock.dig(RoomOutline::Octagon.tiles(centre.shifted(dx * 6, dy * 6), radius), b'^');
        } else {
            // A slag channel runs under the rail, from a pool to the far wall.
            let (pool, mouth) = (centre.shifted(dx * 8, dy * 8), centre.shifted(-dx * 8, -dy * 8));
            self.rock.dig(TileBounds::around([pool, mouth.shifted(dy, dx)]).tiles(), b'^');
            self.rock.dig(RoomOutline::Octagon.tiles(pool, 2), b'^');
        }
    }

    fn ledge(&mut self, centre: Pos, (dx, dy): (i16, i16)) {
        if self.rng.chance(35) {
            // A rift, which the rail bridges.
            let ends = [9, -9].map(|reach| self.rng.near(centre.shifted(dx * reach, dy * reach), 3));
            for (nth, pos) in polyline(&[ends[0], centre, ends[1]]).into_iter().enumerate() {
                self.rock.dig(RoomOutline::Round.tiles(pos, if (4..14).contains(&nth) { 3 } else { 2 }), b':');
            }
        } else {
            let radii = if self.is_hazardous() { (5, 7) } else { (3, 4) };
            self.cave(centre.shifted(dx * 6, dy * 6), radii, b':');
            let shelf = self.blob(centre.shifted(-dx * 2, -dy * 2), 4);
            self.rock.dig_path(shelf);
        }
    }

    fn den(&mut self, centre: Pos) {
        self.cave(centre, (4, 5), b'.');
        let column = self.rng.near(centre, 3);
        self.rock.dig(TileBounds::around([column, column.shifted(1, 1)]).tiles(), b'#');
    }

    /// A room with no picture. Some have a second way back to the rail, which makes a loop.
    fn side_cave(&mut self, room: &SideRoom) {
        let style = self.plan.ground.style();
        self.work_from(room.metres);
        let radius = self.between(3, 4);
        match style.outline {
            RoomOutline::Round => {
                let floor = self.blob(room.centre, 3);
                self.rock.dig_path(floor);
            }
            outline => self.rock.dig_path(outline.tiles(room.centre, radius)),
        }
        if room.kind == SideRoomKind::Cave && self.rng.chance(style.loops) {
            self.back_way(room);
        }
    }

    fn back_way(&mut self, room: &SideRoom) {
        let (plan, from) = (self.plan, room.centre);
        let mut exits = plan.plain_metres(0..plan.route.len());
        exits.retain(|&metres| {
            metres.abs_diff(room.metres) >= 14
                && plan.route[metres].steps_to(from) <= 18
                && plan.is_past_gate(metres) == plan.is_past_gate(room.metres)
        });
        let Some(to) = self.rng.pick(&exits).map(|metres| plan.route[metres]) else { return };
        // It leaves at a right angle to the room's passage, and so keeps away from the rail for longest.
        let corner = if plan.route[room.metres].x == from.x { Pos::new(to.x, from.y) } else { Pos::new(from.x, to.y) };
        let corners = match plan.ground.style().outline {
            RoomOutline::Square => vec![from, corner, to],
            _ => vec![
                from,
                self.rng.near(from.part_way(corner, 2, 3), 2),
                self.rng.near(corner.part_way(to, 1, 3), 2),
                to,
            ],
        };
        self.rock.dig_path(polyline(&corners).into_iter().flat_map(|pos| RoomOutline::Square.tiles(pos, 1)));
    }
}
