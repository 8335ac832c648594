//! Nothing is lost to a job that is still running, or to a folder that has moved.

use super::*;
use crate::engines::Engine;
use crate::model::Feature;

fn faulty_on_disk() -> (tempfile::TempDir, PathBuf, Editor) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model.glb");
    std::fs::write(&path, include_bytes!("../../../assets/sample-faulty.glb")).unwrap();
    (folder, path.clone(), opened(Origin::File(path)))
}

#[test]
fn an_edit_and_a_save_wait_for_fix_all_and_a_stroke_says_why_it_cannot() {
    let (_folder, path, mut editor) = faulty_on_disk();
    editor.apply(EditCommand::FixAll);
    editor.apply(Command::Preview(set(0.25)));
    assert!(editor.message.starts_with("Fix All is still running"));
    editor.apply(set(0.75));
    run(&mut editor, FileCommand::Save);
    let labels: Vec<_> = editor.character.history.labels().collect();
    assert!(
        labels.len() == 2 && labels[0] == "Fix All" && !editor.character.has_unsaved_edits(),
        "{labels:?}"
    );
    let saved = formats::open(&path).unwrap().scene;
    assert!(
        saved
            .rig
            .vertices()
            .all(|vertex| !saved.has_bad_sum(vertex))
    );
    assert_eq!(first_row_on_disk(&path).weight_of(JointSlot(0)), 0.75);
}

#[test]
fn quitting_waits_for_fix_all_and_then_asks_and_cancelling_names_what_it_dropped() {
    let (_folder, _, mut editor) = faulty_on_disk();
    editor.apply(EditCommand::FixAll);
    editor.apply(set(0.75));
    run(&mut editor, Command::Cancel);
    assert_eq!(
        (editor.message.as_str(), editor.character.history.done()),
        ("Cancelled Fix All, and 1 edit after it", 0)
    );
    editor.apply(EditCommand::FixAll);
    run(&mut editor, FileCommand::Quit);
    assert_eq!(
        (editor.take_request(), editor.prompt()),
        (None, Some(&Prompt::UnsavedEdits))
    );
}

#[test]
fn a_fix_for_an_engine_is_one_step_that_is_restored_to_a_model_that_has_moved() {
    let home = tempfile::tempdir().unwrap();
    let old = home.path().join("old.glb");
    let new = home.path().join("new.glb");
    std::fs::write(
        &old,
        Builder::skinned(2)
            .compressed("EXT_meshopt_compression")
            .glb(),
    )
    .unwrap();
    let start = || {
        let mut editor = Editor::new(Some(home.path().join("recovery")), || ());
        editor.settings.engine = Engine::parse("bevy").unwrap();
        editor
    };
    let is_compressed = |editor: &Editor| {
        editor
            .character
            .scene
            .rig
            .storage
            .features
            .contains(&Feature::MeshoptExt)
    };
    let mut crashed = start();
    run(&mut crashed, FileCommand::Open(Origin::File(old.clone())));
    run(&mut crashed, EditCommand::FixForEngine);
    run(&mut crashed, Command::Step(-1));
    assert!(is_compressed(&crashed));
    run(&mut crashed, Command::Step(1));
    drop(crashed);
    std::fs::rename(&old, &new).unwrap();

    let mut editor = start();
    settle(&mut editor);
    run(&mut editor, FileCommand::Answer(Answer::Restore));
    assert!(matches!(editor.prompt(), Some(Prompt::ModelNotFound(_))));
    run(&mut editor, FileCommand::Answer(Answer::Locate));
    assert_eq!(editor.take_request(), Some(Request::AskWhereModelIs));
    run(&mut editor, FileCommand::Locate(Some(new.clone())));
    assert!(!is_compressed(&editor) && editor.character.has_unsaved_edits());
    run(&mut editor, FileCommand::Save);
    gltf::Gltf::from_slice(&std::fs::read(&new).unwrap()).unwrap();

    // Undoing does not compress the saved file again, so Bevy still loads it.
    run(&mut editor, Command::Step(-1));
    assert!(
        editor
            .findings()
            .0
            .unwrap()
            .iter()
            .all(|finding| finding.check.code != "engine-refuses")
    );
}
