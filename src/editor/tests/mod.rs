mod any_edit;
mod large;
mod locks;
mod portrait;
mod previews;
mod round_trips;
mod scope;
mod structure;
mod waiting;

use std::path::{Path, PathBuf};

use super::*;
use crate::animation::PoseSource;
use crate::formats;
use crate::formats::tests::Builder;
use crate::model::fixtures::row;
use crate::model::{JointSlot, Row, VertexId};
use crate::ops::Operation;

fn settle(editor: &mut Editor) {
    loop {
        while !editor.workers.running().is_empty() {
            std::thread::yield_now();
        }
        editor.poll();
        if editor.workers.running().is_empty() && !editor.is_opening() {
            return;
        }
    }
}

fn run(editor: &mut Editor, command: impl Into<Command>) {
    editor.apply(command);
    settle(editor);
}

fn opened(origin: Origin) -> Editor {
    let mut editor = Editor::new(None, || ());
    run(&mut editor, FileCommand::Open(origin));
    editor
}

fn on_disk() -> (tempfile::TempDir, PathBuf, Editor) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model.glb");
    std::fs::write(&path, Builder::skinned(4).glb()).unwrap();
    (folder, path.clone(), opened(Origin::File(path)))
}

fn set(weight: f32) -> Edit {
    Edit::SetWeight {
        vertex: VertexId::new(0, 0),
        joint: JointSlot(0),
        weight,
    }
}

fn first_row(editor: &Editor) -> Row {
    editor.character.scene.row(VertexId::new(0, 0))
}

fn first_row_on_disk(path: &Path) -> Row {
    formats::open(path).unwrap().scene.row(VertexId::new(0, 0))
}

#[test]
fn a_drag_is_one_step_and_escape_or_no_change_leaves_none() {
    let (_folder, _, mut editor) = on_disk();
    let before = first_row(&editor);
    for ending in [Command::Cancel, Command::Preview(set(0.5))] {
        editor.apply(Command::Preview(set(1.0)));
        editor.apply(ending);
        editor.apply(Command::EndGesture);
        assert_eq!(
            (first_row(&editor), editor.character.history.undo_label()),
            (before.clone(), None)
        );
    }
    [1.0, 0.0, 0.75]
        .into_iter()
        .for_each(|weight| editor.apply(Command::Preview(set(weight))));
    editor.apply(Command::EndGesture);
    assert!(editor.character.has_unsaved_edits());
    editor.apply(Command::Step(-1));
    assert_eq!(
        (first_row(&editor), editor.character.has_unsaved_edits()),
        (before, false)
    );
    editor.apply(Command::Step(1));
    assert_eq!(first_row(&editor), row(&[(0, 0.75), (1, 0.25)]));
}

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
fn playback_loops_or_stops_at_the_end() {
    let mut editor = opened(Origin::Sample);
    let length = editor.character.scene.rig.clips[0].end_secs;
    [
        PoseCommand::TogglePlay,
        PoseCommand::Speed(2.0),
        PoseCommand::Advance(length * 0.625),
    ]
    .into_iter()
    .for_each(|command| editor.apply(command));
    assert!((editor.character.playback.time_secs - length * 0.25).abs() < 1e-5);
    editor.apply(PoseCommand::Loop(false));
    editor.apply(PoseCommand::Advance(length));
    let playback = &editor.character.playback;
    assert_eq!(
        (playback.spec.base, playback.playing),
        (
            PoseSource::Clip {
                clip: 0,
                time_secs: length
            },
            false
        )
    );
}

#[test]
fn the_table_filters_and_sorts_the_faulty_sample() {
    let mut editor = opened(Origin::FaultySample);
    let query = TableQuery {
        only_bad_sums: true,
        sort_by: SortBy::Sum,
        ..TableQuery::default()
    };
    let rows = editor.character.table_rows(&editor.workers, query);
    let sums: Vec<f32> = rows
        .iter()
        .map(|&vertex| (editor.character.scene.row(vertex).total() * 100.0).round())
        .collect();
    assert_eq!(sums, [[0.0; 3].as_slice(), &[97.0; 40]].concat());
    editor.apply(Edit::Operate(Operation::Normalize, Scope::Visible));
    assert_eq!(
        editor.message,
        "Normalize: 43 vertices changed; 3 without any weight took that of the surface round \
         them, or of the nearest bone"
    );
    assert!(
        editor
            .character
            .table_rows(&editor.workers, query)
            .is_empty()
    );
}

#[test]
fn a_job_that_panics_is_reported_and_the_file_still_saves() {
    let (_folder, path, mut editor) = on_disk();
    editor.apply(set(0.75));
    let _job = editor
        .workers
        .spawn::<()>("Testing", |_| panic!("on purpose"));
    settle(&mut editor);
    assert!(editor.message.starts_with("Testing failed"));
    run(&mut editor, FileCommand::Save);
    assert_eq!(first_row_on_disk(&path), first_row(&editor));
}

/// For what happens on threads that have no job to wait for.
fn until(editor: &mut Editor, happened: impl Fn(&Editor) -> bool) {
    for _ in 0..6000 {
        settle(editor);
        if happened(editor) {
            return;
        }
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    panic!("it never happened");
}

#[test]
fn a_new_export_is_reloaded_with_its_bone_and_clip_unless_edits_would_be_lost() {
    let (_folder, path, mut editor) = on_disk();
    std::fs::write(&path, include_bytes!("../../../assets/sample.glb")).unwrap();
    until(&mut editor, |editor| editor.character.vertex_count > 6);
    let (session, bone) = (
        editor.character.session,
        editor.character.scene.rig.bones().nth(5),
    );
    [
        SelectCommand::Bone(bone).into(),
        PoseCommand::ChooseClip(2).into(),
        Command::from(PoseCommand::Seek(0.5)),
    ]
    .into_iter()
    .for_each(|command| editor.apply(command));
    editor.apply(set(0.75));
    std::fs::write(&path, include_bytes!("../../../assets/sample-faulty.glb")).unwrap();
    until(&mut editor, |editor| {
        editor.prompt() == Some(&Prompt::ExportedAgain)
    });
    run(&mut editor, FileCommand::Answer(Answer::Discard));
    let character = &editor.character;
    assert_eq!(
        (
            character.session,
            character.selection.bone,
            character.playback.spec.base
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
    assert_eq!(
        crate::model::Territories::count(&character.scene).bad_sums,
        43
    );
}

fn records(folder: &Path) -> usize {
    folder
        .read_dir()
        .into_iter()
        .flatten()
        .filter(|entry| entry.as_ref().unwrap().path().extension().unwrap() == "json")
        .count()
}

fn window(recovery: &Path, origin: Origin) -> Editor {
    let mut editor = Editor::new(Some(recovery.to_owned()), || ());
    run(&mut editor, FileCommand::Open(origin));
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
    assert!(
        matches!(next.prompt(), Some(Prompt::ModelNotFound(cause)) if cause.contains("the file has changed since"))
    );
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
        "version": 1, "origin": "sample", "contents": [[released.len(), crc32fast::hash(released)]],
        "primitives": [{"mesh": 0, "primitive": 0, "rows": [[0, [[3, 1f32.to_bits()]]]]}],
        "bind_matrices": [], "keys": [], "normalized_nodes": [],
    });
    std::fs::write(folder.path().join("edits.json"), record.to_string()).unwrap();
    let mut editor = window(folder.path(), Origin::Sample);
    run(&mut editor, FileCommand::Answer(Answer::Restore));
    assert_eq!(
        (first_row(&editor), editor.character.vertex_count),
        (row(&[(3, 1.0)]), 15_300)
    );
}

#[test]
fn a_recovery_file_of_version_1_opens_whole() {
    let folder = tempfile::tempdir().unwrap();
    let model = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/formats/recovery-1.gltf");
    let text = include_str!("../../../tests/formats/recovery-1.json")
        .replace("\"MODEL\"", &serde_json::to_string(&model).unwrap());
    std::fs::write(folder.path().join("edits.json"), &text).unwrap();
    let mut editor = window(folder.path(), Origin::Sample);
    run(&mut editor, FileCommand::Answer(Answer::Restore));
    let rig = editor.character.scene.rig.clone();
    assert_eq!(
        (first_row(&editor), rig.skins[0].joint_from_mesh[0].w_axis.x),
        (row(&[(1, 0.75), (0, 0.25)]), 2.0)
    );
    assert_eq!(
        (rig.clips[0].channels[0].value(0), rig.defects.len()),
        (&[0.0, 0.0, 0.0, 1.0][..], 0)
    );
    assert_eq!(rig.nodes[crate::model::NodeId(1)].raw_rotation, None);
}
