//! `emberline map check`, and finding a map by name or path.

use std::path::{Path, PathBuf};

use super::{AppError, print};
use crate::game::Map;
use crate::store;

/// A built-in map's name wins over a file of that name, which `./` reaches.
pub fn find_map(named: &Path) -> Result<Map, AppError> {
    if let Some(map) = named.to_str().and_then(Map::built_in) {
        return Ok(map);
    }
    if named.try_exists().is_ok_and(|exists| !exists) {
        let names = Map::built_in_names().collect::<Vec<_>>().join(", ");
        return Err(AppError::bad_file(named, format!("no such file, and no built-in map ({names})")));
    }
    Map::parse(&store::read_text(named)?).map_err(|error| AppError::bad_file(named, error))
}

pub fn run(maps: &[PathBuf]) -> Result<(), AppError> {
    let mut faults = Vec::new();
    for named in maps {
        match find_map(named) {
            Ok(map) => print(format!("{}: ok\n{}\n\n", named.display(), map.preview().trim_end()))?,
            Err(fault) => faults.push(fault),
        }
    }
    AppError::if_any(&faults)
}
