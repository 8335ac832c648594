//! The table of layers in `docs/architecture.md`, as a test.

use std::collections::{BTreeMap, BTreeSet};

use super::*;

/// Each layer, and the layers and crates of `GUARDED` that it may use.
const LAYERS: [(&str, &str); 10] = [
    ("scene", ""),
    ("document", "scene gltf"),
    ("pose", "scene"),
    ("edit", "scene pose"),
    ("diagnostics", "scene pose edit"),
    ("editor", "scene document pose edit diagnostics"),
    ("render", "scene pose wgpu"),
    ("report", "scene pose edit diagnostics render"),
    (
        "ui",
        "scene pose edit diagnostics editor render report wgpu egui eframe",
    ),
    (
        "cli",
        "scene document pose edit diagnostics editor render report",
    ),
];
const GUARDED: [&str; 4] = ["gltf", "wgpu", "egui", "eframe"];

fn sources(folder: &Path) -> Vec<PathBuf> {
    let entries = folder
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let product = entries.filter(|path| path.file_stem().is_some_and(|stem| stem != "tests"));
    product
        .flat_map(|path| {
            if path.is_dir() {
                sources(&path)
            } else {
                vec![path]
            }
        })
        .collect()
}

fn forbidden_uses(layer: &str, source: &str) -> Vec<String> {
    let allowed = LAYERS
        .iter()
        .find(|(name, _)| *name == layer)
        .unwrap_or_else(|| panic!("{layer} is no layer"))
        .1;
    let product = source.split("#[cfg(test)]\nmod tests {").next().unwrap();
    let paths = product
        .split(|each: char| !(each.is_alphanumeric() || "_:{".contains(each)))
        .flat_map(|word| word.split_inclusive('{'));
    let used = paths.filter_map(|path| match path.split_once("::")? {
        ("crate", rest) => rest.split("::").next(),
        (first, _) => GUARDED.contains(&first).then_some(first),
    });
    used.filter(|name| *name != layer && !allowed.split(' ').any(|each| each == *name))
        .map(str::to_owned)
        .collect()
}

#[test]
fn no_import_goes_against_the_layers() {
    assert_eq!(
        forbidden_uses(
            "pose",
            "use crate::scene::Rig; use crate::edit::Delta; egui::Ui; use crate::{ui};"
        ),
        ["edit", "egui", "{"]
    );
    for folder in in_project("src")
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.is_dir())
    {
        for path in sources(&folder) {
            let uses = forbidden_uses(
                folder.file_name().unwrap().to_str().unwrap(),
                &std::fs::read_to_string(&path).unwrap(),
            );
            assert!(uses.is_empty(), "{path:?} uses {uses:?}");
        }
    }
}

/// For each module of a folder, the others of that folder that it imports.
fn sibling_imports(folder: &str) -> BTreeMap<String, BTreeSet<String>> {
    let root = in_project("src").join(folder);
    let words = |text: &str| -> Vec<String> {
        text.split(|each: char| !each.is_alphanumeric() && each != '_')
            .map(str::to_owned)
            .collect()
    };
    let module_of =
        |path: &Path| words(path.strip_prefix(&root).unwrap().to_str().unwrap()).remove(0);
    let files: Vec<PathBuf> = sources(&root)
        .into_iter()
        .filter(|path| module_of(path) != "mod")
        .collect();

    // A name that the folder passes on stands for the module that it comes from.
    let mut owners: BTreeMap<String, String> = files
        .iter()
        .map(|path| (module_of(path), module_of(path)))
        .collect();
    for statement in std::fs::read_to_string(root.join("mod.rs"))
        .unwrap()
        .split(';')
    {
        let Some((_, path)) = statement.split_once("use ") else {
            continue;
        };
        let names = words(path);
        if owners.contains_key(&names[0]) {
            owners.extend(
                names
                    .iter()
                    .filter(|name| !name.is_empty())
                    .map(|name| (name.clone(), names[0].clone())),
            );
        }
    }

    let prefix = format!("crate::{}::", folder.replace('/', "::"));
    let mut imports = BTreeMap::<String, BTreeSet<String>>::new();
    for path in &files {
        let module = module_of(path);
        let mut text = std::fs::read_to_string(path)
            .unwrap()
            .split("#[cfg(test)]\nmod tests {")
            .next()
            .unwrap()
            .to_owned();
        if path.parent() == Some(&root) || *path == root.join(&module).join("mod.rs") {
            text = text.replace("super::", &prefix);
        }
        for after in text.split(&prefix).skip(1) {
            let names = if after.starts_with('{') {
                words(after.split(';').next().unwrap())
            } else {
                words(after)[..1].to_vec()
            };
            let used = names
                .iter()
                .filter_map(|name| owners.get(name))
                .filter(|&owner| *owner != module);
            imports
                .entry(module.clone())
                .or_default()
                .extend(used.cloned());
        }
    }
    imports
}

/// The modules that lead into a circle.
fn in_circles(mut imports: BTreeMap<String, BTreeSet<String>>) -> Vec<String> {
    while let Some(leaf) = imports.keys().find(|&module| {
        imports[module]
            .iter()
            .all(|used| !imports.contains_key(used))
    }) {
        imports.remove(&leaf.clone());
    }
    imports.into_keys().collect()
}

#[test]
fn no_modules_import_each_other_in_a_circle() {
    for folder in [
        "ui",
        "document",
        "document/import",
        "document/save",
        "render",
    ] {
        assert_eq!(in_circles(sibling_imports(folder)), [""; 0], "in {folder}");
    }
    let mut closed = sibling_imports("document");
    closed
        .entry("json".to_owned())
        .or_default()
        .insert("save".to_owned());
    assert!(in_circles(closed).contains(&"json".to_owned()));
}
