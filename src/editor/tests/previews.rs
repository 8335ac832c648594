//! A preview leaves nothing behind until it is applied, and what waits behind a job still means
//! what it meant.

use super::*;
use crate::model::{ClipId, NodeId, bone_weight};
use crate::ops::Named;
use crate::ops::clips::edits::{DeleteClip, DuplicateClip};
use crate::ops::skeleton::edits::Reduce;
use crate::ops::{AnyEdit, Rename};

fn deleting_first_clip() -> PreviewCommand {
    PreviewCommand::Open(vec![AnyEdit::from(DeleteClip).of_clips([ClipId(0)])])
}

#[test]
fn a_preview_that_is_cancelled_during_fix_all_stays_cancelled() {
    let mut editor = opened(Origin::FaultySample);
    let clip_count = editor.character.scene.rig.clips.len();
    run(&mut editor, deleting_first_clip());
    editor.apply(EditCommand::FixAll);
    run(&mut editor, PreviewCommand::Cancel);
    assert_eq!(editor.character.scene.rig.clips.len(), clip_count);
}

#[test]
fn recovery_holds_a_preview_only_once_it_is_applied() {
    let mut editor = opened(Origin::Sample);
    run(&mut editor, deleting_first_clip());
    assert!(editor.unsaved().is_none());
    run(&mut editor, PreviewCommand::Cancel);
    run(&mut editor, set(0.75));
    run(&mut editor, deleting_first_clip());
    assert_eq!(editor.unsaved().unwrap().scene.rig.clips.len(), 3);
    run(&mut editor, PreviewCommand::Apply);
    assert_eq!(editor.unsaved().unwrap().scene.rig.clips.len(), 2);
}

#[test]
fn a_typed_weight_that_waits_behind_a_job_lands_on_the_bone_that_was_meant() {
    // The skin lists its first bone twice. Fix All merges the two, and the later slots move down.
    let twice = Builder::skinned(4)
        .with(|built| built.json["skins"][0]["joints"] = serde_json::json!([0, 0, 1, 2, 3]));
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model.glb");
    std::fs::write(&path, twice.glb()).unwrap();
    let mut editor = opened(Origin::File(path));
    let vertex = VertexId::new(PartId(0), VertexIndex(0));
    editor.apply(EditCommand::FixAll);
    editor.apply(EditCommand::SetWeight {
        vertex,
        joint: JointSlot(3),
        weight: 0.25,
    });
    run(
        &mut editor,
        EditCommand::SetRow {
            vertex: VertexId::new(PartId(0), VertexIndex(1)),
            row: row(&[(2, 1.0)]),
        },
    );
    let scene = &editor.character.scene;
    assert_eq!(scene.rig.skins[0].joints.len(), 4);
    assert_eq!(bone_weight(scene, NodeId(2), vertex), 0.25);
    assert_eq!(
        bone_weight(scene, NodeId(1), VertexId::new(PartId(0), VertexIndex(1))),
        1.0
    );
}

#[test]
fn mirror_pairs_follow_a_rename() {
    let mut editor = opened(Origin::Sample);
    editor.settings.symmetry = Some(0);
    let rig = editor.character.scene.rig.clone();
    let bone = |name: &str| {
        rig.bones()
            .find(|&bone| rig.nodes[bone].name == name)
            .unwrap()
    };
    assert_eq!(
        editor.symmetry().unwrap().partner(bone("Index1.L")),
        bone("Index1.R")
    );
    let swap = [("Index1.R", "Ring1.R"), ("Ring1.R", "Index1.R")];
    run(
        &mut editor,
        EditCommand::Make(
            Rename {
                new_names: swap
                    .map(|(old, new)| (Named::Bone(bone(old)), new.to_owned()))
                    .into(),
            }
            .into(),
        ),
    );
    assert_eq!(
        editor.symmetry().unwrap().partner(bone("Index1.L")),
        bone("Ring1.R")
    );
}

#[test]
fn a_clip_id_is_never_given_twice() {
    let mut editor = opened(Origin::Sample);
    let mut ids = Vec::new();
    for round in 0..3 {
        run(
            &mut editor,
            EditCommand::Make(AnyEdit::from(DuplicateClip).of_clips([ClipId(0)])),
        );
        let id = editor.character.scene.rig.clips[3].id;
        assert!(!ids.contains(&id), "{id:?} in round {round}");
        ids.push(id);
        if round == 0 {
            run(
                &mut editor,
                EditCommand::Make(AnyEdit::from(DeleteClip).of_clips([id])),
            );
        } else {
            run(&mut editor, Command::Undo);
        }
    }
}

#[test]
fn clips_from_another_file_are_saved() {
    let (folder, _, _) = on_disk();
    let mut editor = opened(Origin::Sample);
    run(
        &mut editor,
        PreviewCommand::BorrowFrom(vec![
            Path::new(env!("CARGO_MANIFEST_DIR")).join("assets/sample.glb"),
        ]),
    );
    run(&mut editor, PreviewCommand::Apply);
    let path = folder.path().join("saved.glb");
    run(&mut editor, FileCommand::SaveAs(Some(path.clone())));
    assert_eq!(formats::open(&path).unwrap().scene.rig.clips.len(), 6);
}

#[test]
fn a_locked_bone_keeps_its_weights_through_a_reduction() {
    let mut editor = opened(Origin::Sample);
    let before = editor.character.scene.clone();
    let hand = before
        .rig
        .bones()
        .find(|&bone| before.rig.nodes[bone].name == "Hand.L")
        .unwrap();
    run(&mut editor, Command::Lock([hand].into()));
    let reduce = AnyEdit::from(Reduce {
        count: 20,
        keep: [hand].into(),
    });
    run(&mut editor, PreviewCommand::Open(vec![reduce]));
    let after = &editor.character.scene;
    assert_eq!(after.rig.bones().count(), 20);
    assert!(before.rig.vertices().all(|vertex| {
        (bone_weight(after, hand, vertex) - bone_weight(&before, hand, vertex)).abs() < 1e-6
    }));
}
