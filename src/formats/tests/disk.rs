//! Tests where a save puts files, and what it leaves when it goes wrong.

use serde_json::json;

use super::builder::PNG_START;
use super::*;
use crate::model::{Image, ImageSource};

/// Writes, opens and edits `source/model.gltf`, with its buffer, a texture below it and a texture
/// outside its folder.
fn textured(root: &Path) -> Opened {
    write(root, "source/maps/skin tone.png", PNG_START);
    write(root, "common/eye.png", [PNG_START, b"eye"].concat());
    let built = Builder::skinned(5).with(|built| {
        built.json["images"] =
            json!([{"uri": "maps/skin%20tone.png"}, {"uri": "../common/eye.png"}])
    });
    let mut opened = open(&built.separate(&root.join("source"))).unwrap();
    edit(&mut opened.scene, SurfaceId(0), VertexIndex(0), &FIVE);
    opened
}

fn save_and_check(opened: &Opened, path: &Path) {
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    opened
        .document
        .save(&opened.scene, path, Overwrite::IfUnchanged)
        .unwrap();
    let saved = open(path).unwrap();
    assert_eq!(saved.warnings, [""; 0]);
    assert_same_weights(&saved.scene, &opened.scene);
    let images = |scene: &Scene| -> Vec<Vec<u8>> {
        let bytes = |image: &Image| match image.source.clone().unwrap() {
            ImageSource::Embedded(bytes) => bytes.to_vec(),
            ImageSource::File(path) => std::fs::read(path).unwrap(),
        };
        scene.rig.images.iter().map(bytes).collect()
    };
    assert_eq!(images(&saved.scene), images(&opened.scene));
}

#[test]
fn save_as_carries_files_along_and_leaves_the_source_alone() {
    let root = tempfile::tempdir().unwrap();
    let opened = textured(root.path());
    let before = snapshot(root.path());
    save_and_check(&opened, &root.path().join("a/b/hero.gltf"));
    save_and_check(&opened, &root.path().join("packed/hero.glb"));
    save_and_check(&opened, &root.path().join("source/copy.gltf"));
    save_and_check(
        &open(&root.path().join("packed/hero.glb")).unwrap(),
        &root.path().join("unpacked/my hero.gltf"),
    );
    let after = snapshot(root.path());
    assert!(before.iter().all(|(name, bytes)| after[name] == *bytes));
    let added: Vec<String> = names(root.path())
        .into_iter()
        .filter(|name| !before.contains_key(Path::new(name)))
        .collect();
    let expected = [
        "a/b/data.bin",
        "a/b/eye.png",
        "a/b/hero.gltf",
        "a/b/maps/skin tone.png",
        "packed/hero.glb",
        "source/copy.bin",
        "source/copy.gltf",
        "unpacked/my hero.bin",
        "unpacked/my hero.gltf",
    ];
    assert_eq!(added, expected);
    assert!(
        opened
            .document
            .save(
                &opened.scene,
                &root.path().join("source/data.bin"),
                Overwrite::Always
            )
            .is_err()
    );
}

#[test]
fn unrelated_files_keep_their_names_and_a_second_save_adds_none() {
    let root = tempfile::tempdir().unwrap();
    let mut opened = textured(root.path());
    let out = root.path().join("out");
    let taken = ["data.bin", "hero.bin", "eye.png"].map(|name| write(&out, name, "unrelated"));
    save_and_check(&opened, &out.join("hero.gltf"));
    let after_first = names(&out);
    edit(&mut opened.scene, SurfaceId(0), VertexIndex(1), &FIVE);
    save_and_check(&opened, &out.join("hero.gltf"));
    assert_eq!(names(&out), after_first);
    assert!(
        taken
            .iter()
            .all(|path| std::fs::read(path).unwrap() == b"unrelated")
    );
}

#[test]
fn a_buffer_that_another_model_uses_is_not_overwritten() {
    let folder = tempfile::tempdir().unwrap();
    let built = Builder::skinned(2);
    let path = built.separate(folder.path());
    write(folder.path(), "variant.gltf", built.text(Some("data.bin")));
    edit_file(&path, SurfaceId(0), VertexIndex(0), &[(1, 1.0)]);
    assert_eq!(
        std::fs::read(folder.path().join("data.bin")).unwrap(),
        built.bin
    );
}

#[cfg(unix)]
#[test]
fn a_link_in_the_destination_leads_nothing_out_of_it() {
    let root = tempfile::tempdir().unwrap();
    let opened = textured(root.path());
    let out = root.path().join("out");
    let elsewhere = root.path().join("elsewhere");
    std::fs::create_dir(&out).unwrap();
    std::fs::create_dir(&elsewhere).unwrap();
    std::os::unix::fs::symlink(&elsewhere, out.join("maps")).unwrap();
    std::os::unix::fs::symlink(elsewhere.join("planted"), out.join("data.bin")).unwrap();
    save_and_check(&opened, &out.join("hero.gltf"));
    assert_eq!(names(&elsewhere), [""; 0]);
}

/// The files that a save replaces.
#[derive(Clone, Copy, PartialEq)]
enum Replaces {
    Glb,
    Buffer,
    BufferAndGltf,
}

impl Replaces {
    const ALL: [Self; 3] = [Self::Glb, Self::Buffer, Self::BufferAndGltf];
}

/// A model on disk that is open, with an edit that is not saved yet.
struct Unsaved {
    path: PathBuf,
    document: Document,
    old: Scene,
    scene: Scene,
}

fn unsaved(folder: &Path, replaces: Replaces) -> Unsaved {
    let built = Builder::skinned(5);
    let path = if replaces == Replaces::Glb {
        write(folder, "model.glb", built.glb())
    } else {
        built.separate(folder)
    };
    let Opened {
        document,
        mut scene,
        ..
    } = open(&path).unwrap();
    let old = scene.clone();
    // Five influences need a second set, which changes the JSON too.
    let slots: &[(u16, f32)] = if replaces == Replaces::Buffer {
        &[(2, 0.5), (3, 0.5)]
    } else {
        &FIVE
    };
    edit(&mut scene, SurfaceId(0), VertexIndex(0), slots);
    Unsaved {
        path,
        document,
        old,
        scene,
    }
}

#[test]
fn a_kill_at_any_step_leaves_the_old_model_or_the_new() {
    for replaces in Replaces::ALL {
        let folder = tempfile::tempdir().unwrap();
        let Unsaved {
            path,
            document,
            old,
            scene,
        } = unsaved(folder.path(), replaces);
        let before = names(folder.path());
        let mut was_new = Vec::new();
        // What is on disk at a checkpoint is what a kill there would leave.
        let mut look = || {
            let found = rows(&open(&path).unwrap().scene);
            assert!(found == rows(&old) || found == rows(&scene));
            was_new.push(found == rows(&scene));
            Ok(())
        };
        save::save(&document, &scene, &path, Overwrite::IfUnchanged, &mut look).unwrap();
        look().unwrap();
        assert!(
            was_new.is_sorted() && !was_new[0] && was_new[was_new.len() - 1],
            "{was_new:?}"
        );
        assert_eq!(names(folder.path()), before);
    }
}

#[test]
fn a_failure_at_any_step_leaves_a_whole_model_and_the_save_can_be_repeated() {
    for replaces in Replaces::ALL {
        for failing_step in 0..8 {
            assert_survives_a_full_disk(replaces, failing_step);
        }
    }
}

fn assert_survives_a_full_disk(replaces: Replaces, failing_step: usize) {
    let folder = tempfile::tempdir().unwrap();
    let Unsaved {
        path,
        document,
        old,
        scene,
    } = unsaved(folder.path(), replaces);
    let before = snapshot(folder.path());
    let mut steps = 0..;
    let mut fail = || {
        if steps.next() == Some(failing_step) {
            Err(std::io::ErrorKind::StorageFull.into())
        } else {
            Ok(())
        }
    };
    if let Err(error) = save::save(&document, &scene, &path, Overwrite::IfUnchanged, &mut fail) {
        assert!(error.to_string().contains("Free some space"), "{error}");
        let found = rows(&open(&path).unwrap().scene);
        if found == rows(&old) {
            assert!(snapshot(folder.path()) == before);
        } else {
            assert!(found == rows(&scene));
        }
        document.save(&scene, &path, Overwrite::Always).unwrap();
    } else {
        assert!(failing_step >= 2, "every save stages and publishes");
    }
    assert_same_weights(&open(&path).unwrap().scene, &scene);
}

#[test]
fn a_read_only_file_is_left_as_it_is() {
    let folder = tempfile::tempdir().unwrap();
    let Unsaved {
        path,
        document,
        scene,
        ..
    } = unsaved(folder.path(), Replaces::BufferAndGltf);
    let buffer = folder.path().join("data.bin");
    let mut permissions = buffer.metadata().unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(&buffer, permissions).unwrap();
    let before = snapshot(folder.path());
    let error = document
        .save(&scene, &path, Overwrite::IfUnchanged)
        .unwrap_err();
    assert!(
        error
            .to_string()
            .contains("data.bin could not be written: it is read-only"),
        "{error}"
    );
    assert!(snapshot(folder.path()) == before);
}

#[test]
fn a_file_that_changed_on_disk_is_overwritten_only_when_told_to() {
    for changed in ["model.gltf", "data.bin"] {
        let folder = tempfile::tempdir().unwrap();
        let Unsaved {
            path,
            document,
            scene,
            ..
        } = unsaved(folder.path(), Replaces::Buffer);
        let touched = [
            std::fs::read(folder.path().join(changed)).unwrap(),
            b"    ".to_vec(),
        ]
        .concat();
        write(folder.path(), changed, touched);
        assert!(matches!(
            document.save(&scene, &path, Overwrite::IfUnchanged),
            Err(SaveError::ChangedOnDisk(_))
        ));
        document.save(&scene, &path, Overwrite::Always).unwrap();
        assert_same_weights(&open(&path).unwrap().scene, &scene);
    }
}

#[cfg(unix)]
#[test]
fn a_link_is_followed_only_where_that_leaves_its_target_whole() {
    let root = tempfile::tempdir().unwrap();
    let real = root.path().join("real");
    let links = root.path().join("links");
    let glb = write(&real, "single.glb", Builder::skinned(2).glb());
    let gltf = Builder::skinned(2).separate(&real);
    std::fs::create_dir(&links).unwrap();
    for name in names(&real) {
        std::os::unix::fs::symlink(real.join(&name), links.join(&name)).unwrap();
    }
    let before = snapshot(&real);
    edit_file(
        &links.join(gltf.file_name().unwrap()),
        SurfaceId(0),
        VertexIndex(1),
        &[(0, 1.0), (1, 3.0)],
    );
    assert!(snapshot(&real) == before);
    edit_file(
        &links.join("single.glb"),
        SurfaceId(0),
        VertexIndex(1),
        &[(0, 1.0), (1, 3.0)],
    );
    assert_eq!(
        open(&glb).unwrap().scene.weights[0].row(VertexIndex(1)),
        row(&[(1, 0.75), (0, 0.25)])
    );
}
