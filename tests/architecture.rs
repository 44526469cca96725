//! Guards the table in `docs/architecture.md`: who may use whom, and who may touch the outside world.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

const MAY_USE: [(&str, &[&str]); 13] = [
    ("toml_reader", &[]),
    ("game", &["toml_reader"]),
    ("protocol", &["game"]),
    ("host", &["protocol", "game"]),
    ("client", &["protocol", "game"]),
    ("ui", &["client", "protocol", "game"]),
    ("script", &["client", "protocol", "game"]),
    ("ssh_guest", &["ui", "host", "client", "protocol"]),
    ("trace", &["game"]),
    ("net", &["trace", "protocol"]),
    ("store", &["host", "client", "protocol", "game", "toml_reader"]),
    ("playtest", &["trace", "store", "script", "ssh_guest", "ui", "host", "client", "protocol", "game", "toml_reader"]),
    ("app", &["playtest", "trace", "store", "net", "script", "ssh_guest", "ui", "host", "client", "protocol", "game"]),
];

const PURE: [&str; 9] = ["trace", "toml_reader", "game", "protocol", "host", "client", "ui", "script", "ssh_guest"];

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

fn crates() -> [PathBuf; 2] {
    ["core/src", "src"].map(|folder| Path::new(env!("CARGO_MANIFEST_DIR")).join(folder))
}

/// Both crates as one tree, since the binary's re-exports the core's modules. The paths are relative to a crate's `src`.
fn all_sources() -> Vec<(PathBuf, String)> {
    let relative = |src: PathBuf| {
        sources(&src).into_iter().map(move |(path, code)| (path.strip_prefix(&src).unwrap().to_owned(), code))
    };
    crates().into_iter().flat_map(relative).collect()
}

fn sources_of(module: &str) -> Vec<(PathBuf, String)> {
    sources(&crates().map(|src| src.join(module)).into_iter().find(|folder| folder.is_dir()).unwrap())
}

#[test]
fn the_table_covers_every_module() {
    let entries = crates().into_iter().flat_map(|src| fs::read_dir(src).unwrap());
    let names = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let modules: BTreeSet<_> = names.filter(|name| !["lib.rs", "main.rs"].contains(&name.as_str())).collect();
    assert_eq!(modules, MAY_USE.iter().map(|(module, _)| module.to_string()).collect());
}

#[test]
fn modules_use_only_what_the_table_allows() {
    for (module, allowed) in MAY_USE {
        for (path, code) in sources_of(module) {
            for used in modules_named(&code) {
                assert!(used == module || allowed.contains(&used), "{} uses {used}", path.display());
            }
        }
    }
}

#[test]
fn the_core_never_touches_the_outside_world() {
    for (path, code) in PURE.into_iter().flat_map(sources_of) {
        let impure: Vec<_> = words(&code).filter(|word| IMPURE.contains(word)).collect();
        assert!(impure.is_empty(), "{} uses {impure:?}", path.display());
    }
}

#[test]
fn the_rules_use_no_floating_point() {
    for (path, code) in sources_of("game") {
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
    for (path, code) in all_sources().into_iter().filter(|(path, _)| !path.ends_with("windows.rs")) {
        for name in definitions(&code, &["struct", "enum", "trait", "type"]) {
            homes.entry(name.to_owned()).or_default().insert(path.clone());
        }
    }
    homes.retain(|_, paths| paths.len() > 1);
    assert!(homes.is_empty(), "{homes:#?}");
}

type ModulePath = Vec<String>;

/// The names in one file's code, which is a module.
#[derive(Default)]
struct ModuleNames {
    defined: BTreeSet<String>,
    /// The path behind each name that a `use` brings in, whether or not it is `pub`.
    imported: BTreeMap<String, ModulePath>,
    globs: Vec<ModulePath>,
    /// The paths that the file depends on: those in its code and its private imports. A re-export alone is not one.
    mentioned: BTreeSet<ModulePath>,
}

impl ModuleNames {
    fn of(code: &str) -> Self {
        let keywords = ["struct", "enum", "trait", "type", "fn", "const", "static"];
        let defined = definitions(code, &keywords).into_iter().map(str::to_owned).collect();
        let mut names = Self { defined, ..Self::default() };
        for statement in code.split_inclusive(';') {
            let import_at = statement.match_indices("use ").map(|(at, _)| at).find(|&at| {
                let line_start = statement[..at].rsplit('\n').next().unwrap_or_default();
                words(line_start).all(|word| ["pub", "super", "crate"].contains(&word))
                    && !line_start.ends_with(char::is_alphanumeric)
            });
            let (body, import) = statement.split_at(import_at.unwrap_or(statement.len()));
            names.mentioned.extend(paths_in(body));
            let is_re_export = body.rsplit('\n').next().is_some_and(|line| line.contains("pub"));
            for (name, path) in import.strip_prefix("use ").map(flatten_use).unwrap_or_default() {
                names.mentioned.extend((!is_re_export).then(|| path.clone()));
                match name.as_str() {
                    "*" => names.globs.push(path),
                    _ => _ = names.imported.insert(name, path),
                }
            }
        }
        names
    }
}

/// Each `a::b::C` or lone name in the code, but for fields, methods and the names in `mod` lines.
fn paths_in(code: &str) -> Vec<ModulePath> {
    let code = code
        .replace("pub(super)", "")
        .replace("..", " ")
        .replace("::", "/")
        .replace("mod ", "mod.")
        .replace("fn ", "fn.");
    let runs = code.split(|c: char| !c.is_alphanumeric() && !"_/.:".contains(c));
    let paths = runs.filter(|run| !run.ends_with(':')).filter_map(|run| run.split('.').next());
    paths.map(|path| words(path).map(str::to_owned).collect()).collect()
}

/// Spells out a `use` tree: `a::{self, b as c}` gives `a` for the path `a`, and `c` for `a::b`.
fn flatten_use(tree: &str) -> Vec<(String, ModulePath)> {
    let (mut found, mut groups) = (Vec::new(), vec![ModulePath::new()]);
    for piece in tree.split_inclusive(['{', '}', ',', ';']) {
        let (written, alias) = piece.split_once(" as ").unwrap_or((piece, ""));
        let mut path = groups.last().cloned().unwrap_or_default();
        let is_in_group = !path.is_empty();
        path.extend(words(written).filter(|&word| word != "self" || !is_in_group).map(str::to_owned));
        if piece.ends_with('{') {
            groups.push(path);
            continue;
        } else if written.contains('*') {
            found.push(("*".to_owned(), path));
        } else if words(written).next().is_some() {
            found.push((words(alias).next().unwrap_or(path.last().unwrap()).to_owned(), path));
        }
        groups.pop_if(|_| piece.ends_with('}'));
    }
    found
}

struct ModuleTree(BTreeMap<ModulePath, ModuleNames>);

impl ModuleTree {
    /// The files' paths are relative to `src`.
    fn of<'a>(files: impl IntoIterator<Item = (&'a Path, &'a str)>) -> Self {
        let module = |file: &Path| {
            let name = |part: &str| if part == "unix" { "system" } else { part }.to_owned();
            words(file.to_str().unwrap()).filter(|part| !["lib", "mod", "rs"].contains(part)).map(name).collect()
        };
        Self(files.into_iter().map(|(file, code)| (module(file), ModuleNames::of(code))).collect())
    }

    /// The module that defines what `path` means in module `from`. It is `None` for a name from outside the crate.
    /// `tried` holds the names already looked up, since globs may lead back to a module.
    fn home(&self, from: &[String], path: &[String], tried: &mut BTreeSet<ModulePath>) -> Option<ModulePath> {
        let Some((first, rest)) = path.split_first() else { return Some(from.to_vec()) };
        let (names, child) = (self.0.get(from)?, [from, std::slice::from_ref(first)].concat());
        match first.as_str() {
            "crate" => self.home(&[], rest, tried),
            "self" => self.home(from, rest, tried),
            "super" => self.home(from.split_last()?.1, rest, tried),
            _ if self.0.contains_key(&child) && !rest.is_empty() => self.home(&child, rest, tried),
            _ if names.defined.contains(first) => Some(from.to_vec()),
            _ if !tried.insert(child) => None,
            _ => match names.imported.get(first) {
                Some(import) => self.home(from, &[import, rest].concat(), tried),
                None => names.globs.iter().find_map(|glob| self.home(&self.module(from, glob)?, path, tried)),
            },
        }
    }

    /// The module that `path` names in module `from`.
    fn module(&self, from: &[String], path: &[String]) -> Option<ModulePath> {
        let mut at = from.to_vec();
        for part in path.iter().filter(|part| *part != "self") {
            match part.as_str() {
                "crate" => at.clear(),
                "super" => _ = at.pop(),
                _ => at.push(part.clone()),
            }
        }
        self.0.contains_key(&at).then_some(at)
    }

    /// Imports that lie on a circle among the entries of some folder, each with a name that causes it. An entry is a
    /// file, the folder's `mod.rs`, or a subfolder with all that it holds.
    fn circles(&self) -> BTreeMap<(String, String), String> {
        let mut imports = BTreeMap::new();
        for (module, names) in &self.0 {
            for path in names.mentioned.iter().filter(|path| !path.is_empty()) {
                let Some(home) = self.home(module, path, &mut BTreeSet::new()).filter(|home| home != module) else {
                    continue;
                };
                let shared = module.iter().zip(&home).take_while(|(a, b)| a == b).count();
                let entry = |module: &[String]| {
                    [&module[..shared], &[module.get(shared).map_or("mod.rs", |name| name).to_owned()]]
                        .concat()
                        .join("/")
                };
                let cause = format!("{} uses {}", module.join("/"), path.join("::"));
                imports.entry((entry(module), entry(&home))).or_insert(cause);
            }
        }
        let leads_to = |start: &String, goal: &String| {
            let (mut reached, mut open) = (BTreeSet::new(), vec![start]);
            while let Some(entry) = open.pop() {
                let onward = imports.keys().filter(|(from, _)| from == entry).map(|(_, to)| to);
                open.extend(onward.filter(|&to| reached.insert(to)));
            }
            reached.contains(goal)
        };
        imports
            .iter()
            .filter(|((from, to), _)| leads_to(to, from))
            .map(|(key, cause)| (key.clone(), cause.clone()))
            .collect()
    }
}

#[test]
fn no_files_or_folders_import_each_other_in_a_circle() {
    let files = all_sources();
    let tree = ModuleTree::of(files.iter().map(|(file, code)| (file.as_path(), code.as_str())));
    let circles = tree.circles();
    assert!(circles.is_empty(), "{circles:#?}");
}

#[test]
fn a_circle_is_found_however_it_is_written() {
    let entries_on_circles = |files: &[(&str, &str)]| {
        let root = [("lib.rs", "mod a;\nmod b;\npub use self::a::A;\npub use self::b::*;")];
        let tree = ModuleTree::of(root.iter().chain(files).map(|&(file, code)| (Path::new(file), code)));
        tree.circles().into_keys().map(|(from, _)| from).collect::<Vec<_>>()
    };
    let a = ("a.rs", "use super::B;\npub struct A(B);");
    assert_eq!(entries_on_circles(&[a, ("b.rs", "pub(super) struct B;")]), [""; 0]);
    for b in [
        "use super::A;\npub struct B(A);",
        "use crate::{a::{self, A as First}};\npub struct B(First);",
        "pub struct B(crate::a::A);",
        "use super::a;\npub struct B(a::A);",
        "use super::*;\npub struct B(A);",
    ] {
        assert_eq!(entries_on_circles(&[a, ("b.rs", b)]), ["a", "b"], "{b}");
    }

    let uses_its_re_export = ("b/mod.rs", "pub use self::c::C;\npub struct B(C);");
    let c = ("b/c.rs", "pub struct C(Box<super::B>);");
    assert_eq!(entries_on_circles(&[uses_its_re_export, c]), ["b/c", "b/mod.rs"]);

    // No file here leads back to itself, but the folder both uses `a` and is used by it.
    let folder = [a, ("b/mod.rs", "pub struct B;"), ("b/c.rs", "use crate::A;\nstruct C(A);")];
    assert_eq!(entries_on_circles(&folder), ["a", "b"]);
}
