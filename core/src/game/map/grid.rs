//! A map's ASCII grid. A "mark" is any character that is not plain ground, such as `K` or `c`.

use toml::Spanned;

use super::limits::{MAX_MARKS, MAX_SIDE, MAX_TILES};
use super::{MapError, MapProblem};
use crate::game::Pos;

const GROUND: &[u8] = b"#.=~^:";
const ON_RAIL: &[u8] = b"SEJKLCR";
const ON_FLOOR: &[u8] = b"klcoin%";

/// The characters of a map's grid. It knows each tile's line in the file, for error messages.
pub struct MapGrid {
    first_line: usize,
    width: usize,
    cells: Vec<u8>,
}

impl MapGrid {
    pub fn read(text: &str, grid: &Spanned<String>) -> Result<Self, MapError> {
        let start = grid.span().start;
        let too_large = MapError::at_byte(text, start, MapProblem::GridTooLarge);
        // TOML drops a newline that directly follows the opening quotes.
        let dropped = usize::from(text.as_bytes().get(start + 3) == Some(&b'\n'));
        let lines = grid.get_ref().trim_end().lines().map(str::trim_end);
        let blank = lines.clone().take_while(|row| row.is_empty()).count();
        let first_line = too_large.line + dropped + blank;
        let rows: Vec<_> = lines.skip(blank).collect();
        let width = rows.iter().map(|row| row.chars().count()).max().unwrap_or(0).max(1);
        if width > MAX_SIDE || rows.len() > MAX_SIDE || width * rows.len() > MAX_TILES {
            return Err(too_large);
        }
        let mut cells = vec![b'#'; width * rows.len()];
        let mut marks = 0;
        for (y, row) in rows.iter().enumerate() {
            let error_at = |problem| MapError { line: first_line + y, problem };
            for (x, tile) in row.chars().enumerate().filter(|&(_, tile)| tile != ' ') {
                let known = |byte: &u8| [GROUND, ON_RAIL, ON_FLOOR].iter().any(|set| set.contains(byte));
                let byte = u8::try_from(tile).ok().filter(known);
                let byte = byte.ok_or_else(|| error_at(MapProblem::UnknownTile { tile, column: x + 1 }))?;
                cells[y * width + x] = byte;
                marks += usize::from(!GROUND.contains(&byte));
            }
            if marks > MAX_MARKS {
                return Err(error_at(MapProblem::TooManyMarks));
            }
        }
        Ok(Self { first_line, width, cells })
    }

    pub fn width(&self) -> u16 {
        self.width as u16
    }

    pub fn at(&self, pos: Pos) -> u8 {
        let cell = || {
            let x = usize::try_from(pos.x).ok().filter(|&x| x < self.width)?;
            self.cells.get(usize::try_from(pos.y).ok()? * self.width + x).copied()
        };
        cell().unwrap_or(b'#')
    }

    pub fn is_rail(&self, pos: Pos) -> bool {
        ground_under(self.at(pos)) == b'='
    }

    pub fn cells(&self) -> impl Iterator<Item = (Pos, u8)> {
        let pos = |index: usize| Pos::new((index % self.width) as i16, (index / self.width) as i16);
        self.cells.iter().enumerate().map(move |(index, &cell)| (pos(index), cell))
    }

    pub fn find(&self, mark: u8) -> impl Iterator<Item = Pos> {
        self.cells().filter_map(move |(pos, cell)| (cell == mark).then_some(pos))
    }

    /// The position of a mark that must appear exactly once.
    pub fn only(&self, mark: u8) -> Result<Pos, MapError> {
        let mut found = self.find(mark);
        match (found.next(), found.next()) {
            (Some(pos), None) => Ok(pos),
            (_, second) => Err(self.error_at(second.unwrap_or_default(), |_| MapProblem::NeedsOne(mark.into()))),
        }
    }

    /// The tiles with every mark replaced by the ground under it.
    pub fn ground(&self) -> Vec<u8> {
        self.cells.iter().copied().map(ground_under).collect()
    }

    pub fn picture(&self) -> String {
        self.cells.chunks(self.width).flat_map(|row| row.iter().map(|&cell| char::from(cell)).chain(['\n'])).collect()
    }

    /// An error on this tile's line. `problem` is given the tile's column.
    pub fn error_at(&self, pos: Pos, problem: impl FnOnce(usize) -> MapProblem) -> MapError {
        let line = self.first_line + usize::from(pos.y.unsigned_abs());
        MapError { line, problem: problem(usize::from(pos.x.unsigned_abs()) + 1) }
    }
}

fn ground_under(cell: u8) -> u8 {
    match cell {
        _ if GROUND.contains(&cell) => cell,
        _ if ON_RAIL.contains(&cell) => b'=',
        _ => b'.',
    }
}
