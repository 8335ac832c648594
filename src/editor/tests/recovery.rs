//! Unsaved edits come back after a crash, also from the recovery files of earlier releases.

use super::portrait::assert_same_scene;
use super::*;
use crate::model::{NodeId, Scene};
use crate::ops::clips::edits::KeepBorrowed;

fn records(folder: &Path) -> usize {
    folder
        .read_dir()
        .into_iter()
        .flatten()
        .filter(|entry| entry.as_ref().unwrap().path().extension().unwrap() == "json")
        .count()
}

/// One of the files that earlier releases wrote.
fn example(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests/formats")
        .join(name)
}

/// Leaves an example record in a recovery folder, and has a new window restore it to `model`.
fn restored(recovery: &Path, record: &str, model: &Path) -> Editor {
    let text = std::fs::read_to_string(example(record)).unwrap();
    let text = text.replace("\"MODEL\"", &serde_json::to_string(model).unwrap());
    std::fs::write(recovery.join("edits.json"), text).unwrap();
    let mut editor = window(recovery, Origin::Sample);
    run(&mut editor, FileCommand::Answer(Answer::Restore));
    assert_eq!(editor.prompt(), None);
    assert!(editor.character.has_unsaved_edits());
    editor
}

#[test]
fn edits_outlive_their_window_and_only_an_ended_window_has_them_offered() {
    let (folder, path, _) = on_disk();
    let recovery = folder.path().join("recovery");
    let mut first = window(&recovery, Origin::File(path.clone()));
    run(&mut first, set(0.75));
    until(&mut first, |_| records(&recovery) == 1);
    let mut second = window(&recovery, Origin::File(path.clone()));
    assert_eq!(second.prompt(), None);
    run(&mut second, set(0.125));
    run(&mut second, FileCommand::Quit);
    run(&mut second, FileCommand::Answer(Answer::Discard));
    drop((first, second));

    let mut third = window(&recovery, Origin::Sample);
    run(&mut third, FileCommand::Answer(Answer::Restore));
    assert_eq!(
        (first_row(&third), third.character.has_unsaved_edits()),
        (row(&[(0, 0.75), (1, 0.25)]), true)
    );
    run(&mut third, FileCommand::Save);
    drop(third);
    assert_eq!(
        (records(&recovery), first_row_on_disk(&path)),
        (0, row(&[(0, 0.75), (1, 0.25)]))
    );
}

#[test]
fn edits_are_not_restored_onto_a_file_that_has_changed() {
    let (folder, path, _) = on_disk();
    let recovery = folder.path().join("recovery");
    run(
        &mut window(&recovery, Origin::File(path.clone())),
        set(0.75),
    );
    std::fs::write(&path, Builder::skinned(5).glb()).unwrap();
    let mut next = window(&recovery, Origin::Sample);
    run(&mut next, FileCommand::Answer(Answer::Restore));
    let Some(Prompt::ModelNotFound(cause)) = next.prompt() else {
        panic!("the prompt is {:?}", next.prompt());
    };
    assert!(cause.contains("the file has changed since"), "{cause}");
    assert_eq!(
        (next.character.has_unsaved_edits(), records(&recovery)),
        (false, 1)
    );
}

#[test]
fn edits_to_the_sample_of_the_first_release_are_restored_onto_that_sample() {
    let folder = tempfile::tempdir().unwrap();
    let released = include_bytes!("../../../assets/first-sample.glb");
    let record = serde_json::json!({
        "version": 1,
        "origin": "sample",
        "contents": [[released.len(), crc32fast::hash(released)]],
        "primitives": [{"mesh": 0, "primitive": 0, "rows": [[0, [[3, 1f32.to_bits()]]]]}],
        "bind_matrices": [], "keys": [], "normalized_nodes": [],
    });
    std::fs::write(folder.path().join("edits.json"), record.to_string()).unwrap();
    let mut editor = window(folder.path(), Origin::Sample);
    run(&mut editor, FileCommand::Answer(Answer::Restore));
    assert_eq!(
        (first_row(&editor), editor.character.derived.vertex_count),
        (row(&[(3, 1.0)]), 15_300)
    );
}

#[test]
fn a_recovery_file_of_version_1_opens_whole() {
    let folder = tempfile::tempdir().unwrap();
    let editor = restored(
        folder.path(),
        "recovery-1.json",
        &example("recovery-1.gltf"),
    );
    let rig = editor.character.scene.rig.clone();
    assert_eq!(
        (first_row(&editor), rig.skins[0].joint_from_mesh[0].w_axis.x),
        (row(&[(1, 0.75), (0, 0.25)]), 2.0)
    );
    assert_eq!(
        (rig.clips[0].channels[0].value(0), rig.defects.len()),
        (&[0.0, 0.0, 0.0, 1.0][..], 0)
    );
    assert_eq!(rig.nodes[NodeId(1)].raw_rotation, None);
}

#[test]
fn a_recovery_file_of_version_2_opens_whole() {
    let folder = tempfile::tempdir().unwrap();
    let editor = restored(
        folder.path(),
        "recovery-2.json",
        &example("recovery-2.gltf"),
    );
    let expected = formats::open(&example("recovery-2-restored.gltf")).unwrap();
    assert_same_scene(&editor.character.scene, &expected.scene);
}

/// Restores one of the records of release 0.2, saves the result, and checks that the file holds
/// what that release saved.
fn restores_as_release_0_2_did(name: &str, extension: &str) {
    let folder = tempfile::tempdir().unwrap();
    let recovery = folder.path().join("recovery");
    std::fs::create_dir(&recovery).unwrap();
    let stem = format!("recovery-2-edits/{name}");
    let model = folder.path().join(format!("{name}.{extension}"));
    std::fs::copy(example(&format!("{stem}.{extension}")), &model).unwrap();
    let original = example(&format!("{stem}.original"));
    if original.exists() {
        std::fs::copy(original, recovery.join("edits.original")).unwrap();
    }

    let mut editor = restored(&recovery, &format!("{stem}.json"), &model);
    let clips = &editor.character.scene.rig.clips;
    let has_borrowed_clips = clips.iter().any(|clip| clip.is_borrowed);
    assert_eq!(has_borrowed_clips, name == "borrowed");
    if has_borrowed_clips {
        run(&mut editor, EditCommand::Make(KeepBorrowed.into()));
    }
    let result = folder.path().join(format!("result.{extension}"));
    save_to(&mut editor, &result);

    let expected = example(&format!("{stem}-restored.{extension}"));
    let [saved, expected] = [result, expected].map(|path| formats::open(&path).unwrap().scene);
    assert_same_reopened_scene(&saved, &expected);
}

/// Both scenes were read from files, so even their nodes need no tolerance.
#[track_caller]
fn assert_same_reopened_scene(actual: &Scene, expected: &Scene) {
    assert_same_scene(actual, expected);
    assert_eq!(actual.rig.nodes.as_slice(), expected.rig.nodes.as_slice());
    assert_eq!(actual.rig.storage.features, expected.rig.storage.features);
    assert_eq!(actual.rig.materials.len(), expected.rig.materials.len());
    assert_eq!(actual.rig.images.len(), expected.rig.images.len());
}

#[test]
fn a_bone_removed_by_release_0_2_is_restored() {
    restores_as_release_0_2_did("bones", "glb");
}

#[test]
fn clips_borrowed_by_release_0_2_are_restored() {
    restores_as_release_0_2_did("borrowed", "glb");
}

#[test]
fn clips_edited_by_release_0_2_are_restored() {
    restores_as_release_0_2_did("clips", "gltf");
}

#[test]
fn a_fix_for_an_engine_made_by_release_0_2_is_restored() {
    restores_as_release_0_2_did("engine", "glb");
}

#[test]
fn a_mesh_added_by_release_0_2_is_restored() {
    restores_as_release_0_2_did("mesh", "glb");
}

#[test]
fn edits_made_after_a_save_by_release_0_2_are_restored() {
    restores_as_release_0_2_did("saved", "glb");
}

#[test]
fn a_scale_applied_by_release_0_2_is_restored() {
    restores_as_release_0_2_did("scale", "gltf");
}
