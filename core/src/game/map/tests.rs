use super::*;

fn map_of(grid: &str) -> Result<Map, MapError> {
    Map::parse(&format!("version = 1\nname = \"Test\"\ngrid = '''\n{grid}\n'''\n"))
}

/// The line counted from the top of the grid, and the problem.
fn error_in(grid: &str) -> (usize, MapProblem) {
    let error = map_of(grid).unwrap_err();
    (error.line - 3, error.problem)
}

#[test]
fn built_in_maps_load_and_differ_in_look() {
    assert!(Map::built_in_names().all(|name| Map::built_in(name).is_some()));
    let looks: std::collections::BTreeSet<_> = Map::campaign().iter().map(|map| map.terrain().look).collect();
    assert_eq!(looks.len(), 3);
    assert_eq!(Map::built_in(" Training "), Map::built_in("training"));
    assert_eq!(Map::built_in("nowhere"), None);
}

#[test]
fn each_fault_in_the_grid_is_named_with_its_line() {
    assert_eq!(error_in(".....\nS=?=E"), (2, MapProblem::UnknownTile { tile: '?', column: 3 }));
    assert_eq!(error_in(".....\nS=.=E"), (2, MapProblem::BrokenRail { column: 2 }));
    assert_eq!(error_in("S===E\n..=.."), (1, MapProblem::StraySplit { column: 3 }));
    assert_eq!(error_in("S===E\n.....\n..=.."), (3, MapProblem::LooseRail { column: 3 }));
    assert_eq!(error_in("S=J=E"), (1, MapProblem::OpenJunction { column: 3 }));
    assert_eq!(error_in("S===E\nS"), (2, MapProblem::NeedsOne('S')));
    assert_eq!(error_in("S=K=E"), (1, MapProblem::NoKey { column: 3 }));
    assert_eq!(error_in("S=L=E"), (1, MapProblem::LeverCount { column: 3 }));
    assert_eq!(error_in("S===E\nk...."), (2, MapProblem::NoGate { tile: 'k', column: 1 }));
    assert_eq!(error_in("S=K=E\n....k"), (2, MapProblem::Unreachable { what: "key", column: 5 }));
    assert_eq!(error_in("S=K=E\n%####\nk####"), (3, MapProblem::Unreachable { what: "key", column: 1 }));
}

#[test]
fn a_junction_has_a_short_track_and_a_long_one() {
    let map = map_of("S=J====E\n..=..=..\n..====..").unwrap();
    assert!(map.preview().contains("7 m by the short tracks, 11 m by the long"), "{}", map.preview());
}

#[test]
fn misspelt_keys_and_names_are_errors_with_their_line() {
    for line in
        ["treat = 5", "look = \"furnase\"", "elites = [\"crawler\"]", "threat = 401", "checkpoints = [\"\\u001b\"]"]
    {
        let error = Map::parse(&format!("version = 1\nname = \"Test\"\n{line}\ngrid = 'S=E'")).unwrap_err();
        assert_eq!(error.line, 3, "{line}: {error}");
    }
}

#[test]
fn a_later_format_is_refused_by_its_version() {
    let error = Map::parse("version = 2\nweather = true").unwrap_err();
    assert_eq!(error.problem, MapProblem::Version(2));
}

#[test]
fn a_file_saved_on_windows_is_the_same_map() {
    let text = BUILT_IN[0].1;
    assert_eq!(Map::parse(&format!("\u{feff}{}", text.replace('\n', "\r\n"))), Map::parse(text));
}

#[test]
fn stray_blank_lines_and_spaces_change_neither_the_map_nor_the_line_of_an_error() {
    assert_eq!(map_of("  \n\nS=E  \n...\t\n").unwrap().preview(), map_of("S=E\n...").unwrap().preview());
    assert_eq!(error_in("\n\nS=?E"), (3, MapProblem::UnknownTile { tile: '?', column: 3 }));
    let windows = "\u{feff}version = 1\r\nname = 'Test'\r\ngrid = '''\r\n...\r\nS?E\r\n'''";
    assert_eq!(Map::parse(windows).unwrap_err().line, 5);
}

#[test]
fn oversized_maps_are_refused() {
    assert_eq!(Map::parse(&" ".repeat(MAX_MAP_BYTES + 1)).unwrap_err().problem, MapProblem::FileTooLarge);
    assert_eq!(map_of(&format!("S{}E", "=".repeat(2000))).unwrap_err().problem, MapProblem::GridTooLarge);
}
