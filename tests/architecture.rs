//! Guards the table in `docs/architecture.md`: who may use whom, and who may touch the outside world.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

const MAY_USE: [(&str, &[&str]); 11] = [
    ("game", &[]),
    ("protocol", &["game"]),
    ("host", &["protocol", "game"]),
    ("client", &["protocol", "game"]),
    ("ui", &["client", "protocol", "game"]),
    ("script", &["client", "protocol", "game"]),
    ("ssh_guest", &["ui", "host", "client", "protocol"]),
    ("net", &["protocol"]),
    ("store", &["host", "client", "protocol", "game"]),
    ("playtest", &["store", "script", "ssh_guest", "ui", "host", "client", "protocol", "game"]),
    ("app", &["playtest", "store", "net", "script", "ssh_guest", "ui", "host", "client", "protocol", "game"]),
];

const PURE: [&str; 7] = ["game", "protocol", "host", "client", "ui", "script", "ssh_guest"];

/// Sockets, files, clocks, tasks and the system's randomness, which is also what orders a `HashMap`.
const IMPURE: [&str; 19] = [
    "UdpSocket",
    "TcpStream",
    "TcpListener",
    "fs",
    "env",
    "stdin",
    "stdout",
    "println",
    "eprintln",
    "Instant",
    "SystemTime",
    "thread",
    "tokio",
    "quinn",
    "rusqlite",
    "getrandom",
    "OsRng",
    "HashMap",
    "HashSet",
];

/// Each file's code, without comments, strings and tests.
fn sources(folder: &Path) -> Vec<(PathBuf, String)> {
    let mut found = Vec::new();
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.file_stem().is_some_and(|stem| stem == "tests") {
            continue;
        } else if path.is_dir() {
            found.extend(sources(&path));
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            let text = fs::read_to_string(&path).unwrap();
            let lines = text.lines().take_while(|line| *line != "mod tests {");
            let outside_strings =
                lines.flat_map(|line| line.split("//").take(1)).flat_map(|code| code.split('"').step_by(2));
            found.push((path, outside_strings.collect::<Vec<_>>().join("\n")));
        }
    }
    found
}

fn words(code: &str) -> impl Iterator<Item = &str> {
    code.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

/// The first name after each `crate::`, or every name in a group after it.
fn modules_named(code: &str) -> BTreeSet<&str> {
    let paths = code.split("crate::").skip(1);
    let names = paths.flat_map(|path| {
        words(path.split(';').next().unwrap_or(path)).take(if path.starts_with('{') { usize::MAX } else { 1 })
    });
    names.filter(|name| MAY_USE.iter().any(|(module, _)| module == name)).collect()
}

fn src() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("src")
}

#[test]
fn the_table_covers_every_module() {
    let entries = fs::read_dir(src()).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let modules: BTreeSet<_> = entries.filter(|name| name != "lib.rs" && name != "main.rs").collect();
    assert_eq!(modules, MAY_USE.iter().map(|(module, _)| module.to_string()).collect());
}

#[test]
fn modules_use_only_what_the_table_allows() {
    for (module, allowed) in MAY_USE {
        for (path, code) in sources(&src().join(module)) {
            for used in modules_named(&code) {
                assert!(used == module || allowed.contains(&used), "{} uses {used}", path.display());
            }
        }
    }
}

#[test]
fn the_core_never_touches_the_outside_world() {
    for (path, code) in PURE.iter().flat_map(|module| sources(&src().join(module))) {
        let impure: Vec<_> = words(&code).filter(|word| IMPURE.contains(word)).collect();
        assert!(impure.is_empty(), "{} uses {impure:?}", path.display());
    }
}

#[test]
fn the_rules_use_no_floating_point() {
    for (path, code) in sources(&src().join("game")) {
        assert!(!words(&code).any(|word| matches!(word, "f32" | "f64")), "{} uses floats", path.display());
    }
}

#[test]
fn imports_are_found_however_they_are_written() {
    let code = "use crate::host::Host; use crate::{net::Link, ui}; fn f() { crate::store::open(game); }";
    assert_eq!(modules_named(code), ["host", "net", "store", "ui"].into());
}

/// The names that a file defines at its top level with one of these keywords.
fn definitions<'a>(code: &'a str, keywords: &[&str]) -> Vec<&'a str> {
    let name = |line: &'a str| {
        let mut words = words(line).skip_while(|word| ["pub", "super", "crate", "async"].contains(word));
        words.next().filter(|word| keywords.contains(word)).and(words.find(|&word| word != "fn"))
    };
    code.lines().filter(|line| !line.starts_with(' ')).filter_map(name).collect()
}

#[test]
fn no_two_types_share_a_name() {
    let mut homes = BTreeMap::<String, BTreeSet<PathBuf>>::new();
    // Each platform's file defines the same types.
    for (path, code) in sources(&src()).into_iter().filter(|(path, _)| !path.ends_with("windows.rs")) {
        for name in definitions(&code, &["struct", "enum", "trait", "type"]) {
            homes.entry(name.to_owned()).or_default().insert(path.clone());
        }
    }
    homes.retain(|_, paths| paths.len() > 1);
    assert!(homes.is_empty(), "{homes:#?}");
}

fn is_module(file: &Path, word: &str) -> bool {
    file.with_extension("").iter().any(|part| part == word)
}

/// For each file, the other files that define what it imports. A re-export is not an import.
fn import_graph<'a>(module: &str, files: &'a [(PathBuf, String)]) -> BTreeMap<&'a Path, BTreeSet<&'a Path>> {
    let own_root = format!("crate::{module}::");
    let mut homes = BTreeMap::<&str, Vec<&Path>>::new();
    for (path, code) in files {
        for name in definitions(code, &["struct", "enum", "trait", "type", "fn", "const", "static"]) {
            homes.entry(name).or_default().push(path);
        }
    }
    let mut graph = BTreeMap::<&Path, BTreeSet<&Path>>::new();
    for (path, code) in files {
        let uses = code.split("\nuse ").skip(1).filter_map(|rest| rest.split(';').next());
        let inline = code
            .split("super::")
            .skip(1)
            .filter(|rest| !rest.starts_with('{'))
            .filter_map(|rest| rest.split(|c: char| !c.is_alphanumeric() && c != '_' && c != ':').next());
        let own = uses.filter(|import| ["self::", "super::", &own_root].iter().any(|root| import.starts_with(root)));
        for import in own.chain(inline) {
            let is_named = |file: &Path| words(import).any(|word| file.file_stem().is_some_and(|stem| stem == word));
            let items = words(import).filter(|word| !files.iter().any(|(file, _)| is_module(file, word)));
            let by_name = items
                .filter_map(|word| homes.get(word))
                .flat_map(|homes| homes.iter().copied().filter(move |home| homes.len() == 1 || is_named(home)));
            let siblings = files.iter().map(|(file, _)| &**file).filter(|file| file.parent() == path.parent());
            let by_file = siblings.filter(|file| !import.starts_with("crate::") && is_named(file));
            graph.entry(path).or_default().extend(by_name.chain(by_file).filter(|home| home != path));
        }
    }
    graph
}

/// What is left after removing, again and again, each file that imports none of the rest or that none imports.
fn cycles<'a>(mut graph: BTreeMap<&'a Path, BTreeSet<&'a Path>>) -> BTreeMap<&'a Path, BTreeSet<&'a Path>> {
    loop {
        let before = graph.clone();
        graph.values_mut().for_each(|imports| imports.retain(|file| before.contains_key(file)));
        graph.retain(|file, imports| !imports.is_empty() && before.values().any(|others| others.contains(file)));
        if graph == before {
            return graph;
        }
    }
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    let modules: Vec<_> = MAY_USE.iter().map(|&(module, _)| (module, sources(&src().join(module)))).collect();
    let found: BTreeMap<_, _> =
        modules.iter().flat_map(|(module, files)| cycles(import_graph(module, files))).collect();
    assert!(found.is_empty(), "{found:#?}");
}

#[test]
fn a_circle_is_found_through_a_re_export() {
    let file = |name: &str, code: &str| (PathBuf::from(name), format!("\n{code}"));
    let files = [
        file("mod.rs", "pub use self::a::A;\npub use self::b::B;"),
        file("a.rs", "use super::B;\npub struct A(B);"),
        file("b.rs", "use super::{A, C};\npub struct B(Box<A>, C);"),
        file("c.rs", "pub struct C;"),
    ];
    assert!(cycles(import_graph("ui", &files)).keys().eq([&Path::new("a.rs"), &Path::new("b.rs")]));
}
