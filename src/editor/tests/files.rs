//! Opening, saving, reloading and quitting never lose an edit without asking.

use super::*;
use crate::animation::PoseSource;
use crate::model::Territories;

#[test]
fn a_file_that_does_not_open_leaves_the_scene_and_its_edits() {
    let (folder, _, mut editor) = on_disk();
    editor.apply(set(0.75));
    run(
        &mut editor,
        FileCommand::Open(Origin::File(folder.path().join("absent.glb"))),
    );
    assert_eq!(editor.prompt(), Some(&Prompt::UnsavedEdits));
    run(&mut editor, FileCommand::Answer(Answer::Discard));
    assert!(
        matches!(editor.prompt(), Some(Prompt::Failure(cause)) if cause.contains("absent.glb"))
    );
    assert_eq!(
        (
            first_row(&editor).weight_of(JointSlot(0)),
            editor.character.has_unsaved_edits()
        ),
        (0.75, true)
    );
}

#[test]
fn quitting_asks_then_saves_then_closes() {
    let (_folder, path, mut editor) = on_disk();
    editor.apply(set(0.75));
    for (answer, request) in [(Answer::Cancel, None), (Answer::Save, Some(Request::Close))] {
        run(&mut editor, FileCommand::Quit);
        assert_eq!(editor.take_request(), None);
        run(&mut editor, FileCommand::Answer(answer));
        assert_eq!(editor.take_request(), request);
    }
    assert_eq!(first_row_on_disk(&path), first_row(&editor));
}

#[test]
fn a_failed_save_keeps_the_edits_and_does_not_quit() {
    let (folder, _, mut editor) = on_disk();
    editor.apply(set(0.75));
    editor.apply(FileCommand::Quit);
    run(
        &mut editor,
        FileCommand::SaveAs(Some(folder.path().join("absent/out.glb"))),
    );
    assert!(matches!(editor.prompt(), Some(Prompt::SaveFailed(_))));
    run(&mut editor, FileCommand::Answer(Answer::Cancel));
    assert_eq!(
        (editor.take_request(), editor.character.has_unsaved_edits()),
        (None, true)
    );
}

#[test]
fn a_file_that_changed_on_disk_is_overwritten_only_on_request() {
    let (_folder, path, mut editor) = on_disk();
    editor.apply(set(0.75));
    std::fs::write(&path, Builder::skinned(9).glb()).unwrap();
    for (answer, weight) in [(Answer::Cancel, 0.5), (Answer::Save, 0.75)] {
        run(&mut editor, FileCommand::Save);
        assert_eq!(editor.prompt(), Some(&Prompt::ChangedOnDisk(path.clone())));
        run(&mut editor, FileCommand::Answer(answer));
        assert_eq!(first_row_on_disk(&path).weight_of(JointSlot(0)), weight);
    }
    editor.apply(Command::Step(-1));
    run(&mut editor, FileCommand::Save);
    assert_eq!(first_row_on_disk(&path).weight_of(JointSlot(0)), 0.5);
}

#[test]
fn a_new_export_is_reloaded_with_its_bone_and_clip_unless_edits_would_be_lost() {
    let (_folder, path, mut editor) = on_disk();
    std::fs::write(&path, include_bytes!("../../../assets/sample.glb")).unwrap();
    until(&mut editor, |editor| {
        editor.character.derived.vertex_count > 6
    });
    let session = editor.character.file.session;
    let bone = editor.character.scene.rig.bones().nth(5);
    editor.apply(SelectCommand::Bone(bone));
    editor.apply(PoseCommand::ChooseClip(2));
    editor.apply(PoseCommand::Seek(0.5));
    editor.apply(set(0.75));
    std::fs::write(&path, include_bytes!("../../../assets/sample-faulty.glb")).unwrap();
    until(&mut editor, |editor| {
        editor.prompt() == Some(&Prompt::ExportedAgain)
    });
    run(&mut editor, FileCommand::Answer(Answer::Discard));
    let character = &editor.character;
    assert_eq!(
        (
            character.file.session,
            character.view.selection.bone,
            character.view.playback.spec.base
        ),
        (
            session,
            bone,
            PoseSource::Clip {
                clip: 2,
                time_secs: 0.5
            }
        )
    );
    assert_eq!(Territories::count(&character.scene).bad_sums, 43);
}
