//! Edits to more than weights: what they share, what the history keeps, and what cannot be written.

use std::sync::Arc;

use super::*;
use crate::checks::{WeightAnalysis, diagnose_again};
use crate::engines::Engine;
use crate::formats::{Opened, Overwrite};
use crate::model::{ClipId, NodeId, Rig, Scene};
use crate::ops::Named;
use crate::ops::Rename;
use crate::progress::Progress;

fn animated() -> Opened {
    formats::open_bytes("model.glb", Builder::animated().glb()).unwrap()
}

fn analysis_of(scene: &Scene, earlier: &WeightAnalysis) -> WeightAnalysis {
    let mut analysis = earlier.clone();
    diagnose_again(scene, Engine::GLTF, &mut analysis, &Progress::default()).unwrap();
    analysis
}

#[test]
fn a_key_edit_keeps_the_vertices_the_weld_and_the_analysis_and_a_bind_matrix_renews_them() {
    let scene = animated().scene;
    let first = analysis_of(&scene, &WeightAnalysis::default());
    let keyed =
        scene.with_rig(|rig| Arc::make_mut(&mut rig.clips[0].channels[2].values)[0] = 0.125);
    assert!(std::ptr::eq(
        keyed.rig.surface_of(PartId(0)),
        scene.rig.surface_of(PartId(0))
    ));
    assert!(std::ptr::eq(keyed.rig.weld(), scene.rig.weld()));
    assert!(analysis_of(&keyed, &first).is_shared_with(&first));

    let rebound = scene.with_rig(|rig| rig.skins[0].joint_from_mesh[1].w_axis.x = 1.0);
    assert!(std::ptr::eq(
        rebound.rig.surface_of(PartId(0)),
        scene.rig.surface_of(PartId(0))
    ));
    assert!(!std::ptr::eq(rebound.rig.weld(), scene.rig.weld()));
    assert!(!analysis_of(&rebound, &first).is_shared_with(&first));
}

#[test]
fn a_change_that_cannot_be_written_is_refused_and_leaves_no_file() {
    let Opened {
        document, scene, ..
    } = animated();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out.glb");
    let refusal = |change: fn(&mut Rig)| {
        document
            .save(&scene.with_rig(change), &path, Overwrite::Always)
            .unwrap_err()
            .to_string()
    };
    assert!(refusal(|rig| rig.materials.clear()).ends_with("a change to materials"));
    assert!(refusal(|rig| rig.clips.reverse()).ends_with("the clips in another order"));
    assert!(
        refusal(|rig| rig.surfaces[0].positions.truncate(3))
            .ends_with("vertices or primitives of mesh 0")
    );
    assert!(!path.exists());
}

#[test]
fn a_full_history_drops_its_oldest_step_and_says_so() {
    let (_folder, path, mut editor) = on_disk();
    editor.character.history.most_bytes = 1;
    editor.apply(set(0.75));
    editor.apply(set(0.25));
    assert!(
        editor
            .message
            .ends_with("the oldest 1 step can no longer be undone"),
        "{}",
        editor.message
    );
    editor.apply(Command::Step(-2));
    assert!(editor.character.has_unsaved_edits());
    run(&mut editor, FileCommand::Save);
    assert_eq!(first_row_on_disk(&path).weight_of(JointSlot(0)), 0.75);
}

#[test]
fn a_name_that_is_taken_is_refused_and_leaves_no_step() {
    let mut editor = opened(Origin::Sample);
    let rig = editor.character.scene.rig.clone();
    run(
        &mut editor,
        EditCommand::Make(
            Rename {
                new_names: vec![(Named::Clip(ClipId(0)), rig.clips[1].name.clone())],
            }
            .into(),
        ),
    );
    let Some(Prompt::Failure(cause)) = editor.prompt() else {
        panic!("the prompt is {:?}", editor.prompt());
    };
    assert!(cause.ends_with("another clip has that name"), "{cause}");
    run(
        &mut editor,
        EditCommand::Make(
            Rename {
                new_names: vec![(Named::Bone(NodeId(1)), "Pelvis".to_owned())],
            }
            .into(),
        ),
    );
    assert_eq!(
        (
            editor.character.history.done(),
            editor.character.derived.names.of(NodeId(1))
        ),
        (1, "Pelvis")
    );
}
