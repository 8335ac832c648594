//! The table of layers in `docs/architecture.md`, as a test, and that no folder's modules import
//! each other in a circle.

use std::collections::{BTreeMap, BTreeSet};

use super::*;

/// From the bottom up. A layer may use those before it, but for the ones in its second column.
const LAYERS: [(&str, &str); 18] = [
    ("text", ""),
    ("progress", ""),
    ("geometry", ""),
    ("model", ""),
    ("engines", ""),
    ("animation", ""),
    ("anatomy", ""),
    ("spatial", ""),
    ("inspect", ""),
    ("symptoms", ""),
    ("formats", "animation anatomy spatial inspect symptoms"),
    ("ops", "formats"),
    ("checks", "formats"),
    ("editor", ""),
    ("render", "formats ops checks editor"),
    ("report", "formats editor"),
    ("ui", "formats"),
    ("cli", "editor ui"),
];

/// Crates that only these layers may use.
const GUARDED: [(&str, &str); 5] = [
    ("gltf", "formats"),
    ("ufbx", "formats"),
    ("wgpu", "render ui"),
    ("egui", "ui"),
    ("eframe", "ui"),
];

/// What lies in `src` and is no layer.
const ENTRY_POINTS: [&str; 4] = ["lib", "main", "fuzzing", "windows"];

/// It holds the state of every subject of the editor, and their commands work on it. So it is the
/// one module that may both import its siblings and be imported by them.
const SHARED_STATE: &str = "src/editor/character";

/// For each module, the others that it imports.
type Imports = BTreeMap<String, BTreeSet<String>>;

/// The files and folders in a folder, without its tests.
fn entries(folder: &Path) -> Vec<PathBuf> {
    let paths = folder
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path());
    paths
        .filter(|path| !["tests", "fixtures", "properties"].contains(&stem(path)))
        .collect()
}

fn stem(path: &Path) -> &str {
    path.file_stem().unwrap().to_str().unwrap()
}

/// A file, or all the files below a folder.
fn sources(path: &Path) -> Vec<PathBuf> {
    if path.is_dir() {
        entries(path)
            .iter()
            .flat_map(|entry| sources(entry))
            .collect()
    } else if path.extension().is_some_and(|extension| extension == "rs") {
        vec![path.to_owned()]
    } else {
        Vec::new()
    }
}

/// A file's text without its comments and its tests.
fn product_code(path: &Path) -> String {
    let text = std::fs::read_to_string(path).unwrap();
    let product = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
    let code = product
        .lines()
        .filter(|line| !line.trim_start().starts_with("//"));
    Vec::from_iter(code).join("\n")
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|each: char| !each.is_alphanumeric() && each != '_')
        .filter(|word| !word.is_empty())
}

/// What follows each use of a path's beginning: one name, or all the names between braces.
fn names_after<'a>(code: &'a str, prefix: &str) -> Vec<&'a str> {
    let mut names = Vec::new();
    for (at, _) in code.match_indices(prefix) {
        let continues_a_path =
            code[..at].ends_with(|each: char| each.is_alphanumeric() || "_:".contains(each));
        if continues_a_path {
            continue;
        }
        let after = &code[at + prefix.len()..];
        if after.starts_with('{') {
            names.extend(words(after.split(';').next().unwrap()));
        } else if !after.starts_with('*') {
            names.extend(words(after).next());
        }
    }
    names
}

fn forbidden_uses<'a>(layer: &str, code: &'a str) -> Vec<&'a str> {
    let height = LAYERS.iter().position(|(name, _)| *name == layer);
    let height = height.unwrap_or_else(|| panic!("{layer} is not in the table of layers"));
    let is_allowed = |used: &str| {
        let is_below = LAYERS[..=height].iter().any(|(name, _)| *name == used);
        is_below && !words(LAYERS[height].1).any(|excluded| excluded == used)
    };
    let mut uses = names_after(code, "crate::");
    uses.retain(|used| !is_allowed(used));
    for (guarded, users) in GUARDED {
        let is_used = !names_after(code, &format!("{guarded}::")).is_empty();
        if is_used && !words(users).any(|user| user == layer) {
            uses.push(guarded);
        }
    }
    uses
}

#[test]
fn no_import_goes_against_the_layers() {
    let code = "use crate::model::Rig; use crate::formats::open; use crate::{ui}; egui::Ui";
    assert_eq!(forbidden_uses("ops", code), ["formats", "ui", "egui"]);
    let mut offences = Vec::new();
    for layer in entries(&in_project("src")) {
        if ENTRY_POINTS.contains(&stem(&layer)) {
            continue;
        }
        for path in sources(&layer) {
            for used in forbidden_uses(stem(&layer), &product_code(&path)) {
                offences.push(format!("{} uses {used}", path.display()));
            }
        }
    }
    assert_eq!(offences, [""; 0]);
}

/// The module of a folder that each name stands for. A name that `mod.rs` passes on stands for the
/// module that it comes from.
fn owners(folder: &Path, modules: &[PathBuf]) -> BTreeMap<String, String> {
    let mut owners = BTreeMap::new();
    for module in modules {
        owners.insert(stem(module).to_owned(), stem(module).to_owned());
    }
    for statement in product_code(&folder.join("mod.rs")).split(';') {
        if let Some((_, path)) = statement.split_once("use ")
            && let Some(module) = words(path).next()
            && modules.iter().any(|each| stem(each) == module)
        {
            for name in words(path) {
                owners
                    .entry(name.to_owned())
                    .or_insert_with(|| module.to_owned());
            }
        }
    }
    owners
}

/// How a file names the folder: from the crate's root, and by as many `super` as it is deep.
fn paths_to(folder: &Path, file: &Path) -> [String; 2] {
    let from_root = folder.strip_prefix(in_project("src")).unwrap();
    let from_root = Vec::from_iter(words(from_root.to_str().unwrap())).join("::");
    let steps = file.strip_prefix(folder).unwrap().iter().count();
    let depth = if stem(file) == "mod" {
        steps - 1
    } else {
        steps
    };
    [format!("crate::{from_root}::"), "super::".repeat(depth)]
}

fn sibling_imports(folder: &Path) -> Imports {
    let mut modules = entries(folder);
    modules.retain(|path| stem(path) != "mod" && !path.ends_with(SHARED_STATE));
    let owners = owners(folder, &modules);
    let mut imports = Imports::new();
    for module in &modules {
        let used = imports.entry(stem(module).to_owned()).or_default();
        for file in sources(module) {
            let code = product_code(&file);
            for prefix in paths_to(folder, &file) {
                used.extend(
                    names_after(&code, &prefix)
                        .iter()
                        .filter_map(|&name| owners.get(name))
                        .cloned(),
                );
            }
        }
        used.remove(stem(module));
    }
    imports
}

/// Takes away the modules that import none of the rest, or that none of the rest imports. Those
/// that are left lie on a circle.
fn circles(mut imports: Imports) -> Imports {
    loop {
        let left = imports.clone();
        imports.retain(|module, used| {
            used.retain(|other| left.contains_key(other));
            !used.is_empty() && left.values().any(|used| used.contains(module))
        });
        if imports.len() == left.len() {
            return imports;
        }
    }
}

fn folders_below(folder: &Path) -> Vec<PathBuf> {
    let mut folders = Vec::new();
    for path in entries(folder).into_iter().filter(|path| path.is_dir()) {
        folders.extend(folders_below(&path));
        folders.push(path);
    }
    folders
}

#[test]
fn no_modules_import_each_other_in_a_circle() {
    let mut closed = sibling_imports(&in_project("src/cli"));
    closed.get_mut("output").unwrap().insert("info".to_owned());
    assert!(circles(closed).contains_key("output"));

    let mut offences = Vec::new();
    for folder in folders_below(&in_project("src")) {
        let circles = circles(sibling_imports(&folder));
        if !circles.is_empty() {
            offences.push(format!("in {}: {circles:?}", folder.display()));
        }
    }
    assert!(offences.is_empty(), "{}", offences.join("\n"));
}

#[test]
fn every_module_says_what_its_job_is() {
    let mut silent = sources(&in_project("src"));
    silent.retain(|path| !std::fs::read_to_string(path).unwrap().starts_with("//! "));
    assert_eq!(silent, [] as [PathBuf; 0]);
}
