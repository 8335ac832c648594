//! Saves that the system itself cuts short.

use std::collections::BTreeMap;

use super::*;

/// Past a limit on file size, a write fails as on a full disk if the signal is ignored, and kills
/// if not.
const TRAPS: [&str; 2] = ["trap '' XFSZ;", ""];

fn cut_short(trap: &str, words: &str, folder: &Path) {
    let script = format!(r#"{trap} ulimit -c 0; ulimit -f 2; exec "$0" {words}"#);
    let mut shell = Command::new("sh");
    let run = Run(shell
        .args(["-c", &script, PROGRAM])
        .current_dir(folder)
        .output()
        .unwrap());
    let expected = (!trap.is_empty()).then_some(2);
    assert_eq!(run.0.status.code(), expected, "{words}: {}", run.errors());
}

/// Each file with its bytes, apart from the hidden ones that a kill leaves half written.
fn contents(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let paths = std::fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path());
    paths
        .filter(|path| path.is_file() && path.extension().is_some_and(|end| end != "tmp"))
        .map(|path| (path.clone(), std::fs::read(path).unwrap()))
        .collect()
}

/// A folder with a small model in both containers, and an old page and picture.
fn work_folder() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for name in ["model.glb", "model.gltf"] {
        rigscope(
            "convert tests/fixtures/tube.glb -o {}",
            &[&folder.path().join(name)],
        )
        .exits(0);
    }
    for name in ["old.html", "old.png"] {
        std::fs::write(folder.path().join(name), name).unwrap();
    }
    folder
}

#[test]
fn no_writer_that_runs_out_of_room_or_is_killed_mid_write_changes_a_file() {
    let folder = work_folder();
    let before = contents(folder.path());
    let edits = [
        "fix MODEL -o MODEL --limit 1 --force",
        "convert model.glb -o model.gltf",
        "skeleton MODEL -o MODEL --add-root",
        "clips MODEL -o MODEL --clip 0 --speed 2",
        "bind MODEL -o MODEL --mesh 0 --joints Bone1 --force",
        "weights MODEL -o MODEL --smooth 1",
        "morphs MODEL -o MODEL --smooth-by-angle 5",
        "place MODEL -o MODEL --node Tube --rigid",
    ];
    let on_models = edits
        .into_iter()
        .flat_map(|edit| ["model.glb", "model.gltf"].map(|name| edit.replace("MODEL", name)));
    let others = [
        "report model.glb -o old.html",
        "render model.glb -o old.png",
    ]
    .map(String::from);
    for words in on_models.chain(others) {
        for trap in TRAPS {
            cut_short(trap, &words, folder.path());
            assert!(contents(folder.path()) == before, "{trap} {words}");
        }
    }
}

#[test]
fn a_folder_that_is_cut_short_keeps_its_earlier_results() {
    let folder = work_folder();
    let out = folder.path().join("out");
    rigscope("fix {} --out-dir {}", &[&folder.path(), &out]).exits(0);
    let before = contents(&out);
    for trap in TRAPS {
        cut_short(trap, "fix . --out-dir out --limit 1 --force", folder.path());
        assert!(contents(&out) == before);
    }
}

#[test]
fn of_two_writers_at_once_one_file_is_left_whole() {
    let folder = work_folder();
    for name in ["both.glb", "both.gltf"] {
        let out = folder.path().join(name);
        let write = |edit: &str| {
            rigscope(
                &format!("skeleton assets/sample.glb -o {{}} {edit}"),
                &[&out],
            )
        };
        std::thread::scope(|scope| {
            scope.spawn(|| write("--add-root"));
            write("--remove Toe.L");
        });
        super::model::assert_valid(&out);
    }
}
