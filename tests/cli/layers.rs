//! The table of layers in `docs/architecture.md`, as a test.

use super::*;

/// Each layer, and the layers and crates of `GUARDED` that it may use.
const LAYERS: [(&str, &str); 9] = [
    ("scene", ""),
    ("document", "scene gltf"),
    ("pose", "scene"),
    ("edit", "scene pose"),
    ("diagnostics", "scene pose edit"),
    ("editor", "scene document pose edit diagnostics"),
    ("render", "scene pose wgpu"),
    ("ui", "scene pose edit diagnostics editor render wgpu egui eframe"),
    ("cli", "scene document pose edit diagnostics editor render"),
];
const GUARDED: [&str; 4] = ["gltf", "wgpu", "egui", "eframe"];

fn sources(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let product = entries.filter(|path| path.file_stem().is_some_and(|stem| stem != "tests"));
    product.flat_map(|path| if path.is_dir() { sources(&path) } else { vec![path] }).collect()
}

fn forbidden_uses(layer: &str, source: &str) -> Vec<String> {
    let allowed =
        LAYERS.iter().find(|(name, _)| *name == layer).unwrap_or_else(|| panic!("{layer} is no layer")).1;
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
        forbidden_uses("pose", "use crate::scene::Rig; use crate::edit::Delta; egui::Ui; use crate::{ui};"),
        ["edit", "egui", "{"]
    );
    for folder in
        in_project("src").read_dir().unwrap().map(|entry| entry.unwrap().path()).filter(|path| path.is_dir())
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
