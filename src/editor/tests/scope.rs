//! Operations change only what the user sees and chose, and say what they did.

use serde_json::json;

use super::*;
use crate::animation::BodySide;
use crate::model::{NodeId, bone_weight};
use crate::ops::Adjust;
use crate::ops::weights::edits::{AdjustWeights, MakeRigid, Mirror, Smooth, UnifySeams};
use crate::ops::weights::edits::{TransferSource, TransferWeights};

fn opened_bytes(bytes: Vec<u8>) -> (tempfile::TempDir, Editor) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model.glb");
    std::fs::write(&path, bytes).unwrap();
    (folder, opened(Origin::File(path)))
}

/// Three skinned meshes in one place, and a rigid one.
fn layered() -> (tempfile::TempDir, Editor) {
    let built = Builder::skinned(4).with(|built| {
        let mesh = built.json["meshes"][0].clone();
        built.json["meshes"] =
            json!([mesh, mesh, mesh, {"primitives": [{"attributes": {"POSITION": 0}}]}]);
        let nodes = built.json["nodes"].as_array_mut().unwrap();
        nodes.extend([
            json!({"mesh": 1, "skin": 0}),
            json!({"mesh": 2, "skin": 0}),
            json!({"mesh": 3}),
        ]);
        built.json["scenes"][0]["nodes"] = json!([0, 4, 5, 6, 7]);
    });
    opened_bytes(built.glb())
}

fn changed_parts(editor: &Editor) -> Vec<PartId> {
    let scene = &editor.character.scene;
    let stored = editor.character.file.document.stored();
    scene
        .rig
        .skinned_parts()
        .filter(|&part| {
            !scene
                .influences(part)
                .rows_unlike(stored.influences(part))
                .is_empty()
        })
        .collect()
}

#[test]
fn no_operation_reaches_a_hidden_mesh_even_across_a_seam() {
    let set = AdjustWeights {
        bones: vec![NodeId(2)],
        how: Adjust::Set(0.5),
    };
    let mirror = Mirror {
        axis: Some(0),
        from: BodySide::Right,
    };
    for scope in [Scope::Visible, Scope::Selection] {
        let (_folder, mut editor) = layered();
        editor.apply(SelectCommand::Vertices(
            vec![VertexId::new(PartId(1), VertexIndex(0))],
            Combine::Replace,
        ));
        editor.apply(Command::ShowParts(vec![false, true, false, false]));
        run(
            &mut editor,
            EditCommand::Operate(set.clone().into(), scope.clone()),
        );
        assert_eq!(
            editor
                .message
                .contains("left 2 vertices on hidden meshes alone"),
            scope == Scope::Selection,
            "{}",
            editor.message
        );
        for operation in [
            Smooth {
                amount: 1.0,
                rounds: 1,
            }
            .into(),
            mirror.clone().into(),
            UnifySeams.into(),
        ] {
            assert_eq!(changed_parts(&editor), [PartId(1)]);
            run(&mut editor, EditCommand::Operate(operation, scope.clone()));
        }
        assert!(changed_parts(&editor).iter().all(|&part| part == PartId(1)));
    }
}

#[test]
fn a_transfer_between_meshes_writes_only_the_one_that_was_named() {
    let (_folder, mut editor) = layered();
    run(
        &mut editor,
        EditCommand::Operate(
            MakeRigid {
                bone: Some(NodeId(3)),
            }
            .into(),
            Scope::Parts(vec![PartId(0)]),
        ),
    );
    let transfer = TransferWeights {
        source: TransferSource::Part(PartId(0)),
        ..TransferWeights::default()
    };
    run(
        &mut editor,
        EditCommand::Operate(transfer.into(), Scope::Parts(vec![PartId(2)])),
    );
    assert_eq!(changed_parts(&editor), [PartId(0), PartId(2)]);
}

#[test]
fn a_selection_never_empties_by_surprise() {
    let (_folder, mut editor) = layered();
    editor.apply(SelectCommand::Vertices(
        vec![VertexId::new(PartId(3), VertexIndex(1))],
        Combine::Replace,
    ));
    for how in [
        Reselect::Grow,
        Reselect::Connected,
        Reselect::Shrink,
        Reselect::BadSums,
    ] {
        editor.apply(how);
    }
    assert_eq!(
        *editor.character.view.selection.vertices,
        *editor
            .character
            .scene
            .rig
            .vertices_of(PartId(3))
            .collect::<Vec<_>>()
    );
    run(
        &mut editor,
        EditCommand::Operate(
            MakeRigid {
                bone: Some(NodeId(3)),
            }
            .into(),
            Scope::Selection,
        ),
    );
    assert_eq!(
        editor.message,
        "Nothing changed; on joint3; no skinned vertex was chosen"
    );
}

#[test]
fn a_weight_that_a_lock_holds_back_is_reported_as_it_came_out() {
    let (_folder, _, mut editor) = on_disk();
    editor.apply(set(0.9915));
    editor.apply(EditCommand::SetWeight {
        vertex: VertexId::new(PartId(0), VertexIndex(0)),
        joint: JointSlot(2),
        weight: 0.5,
    });
    editor.apply(Command::Lock([NodeId(1)].into()));
    editor.apply(set(1.0));
    let reached = first_row(&editor).weight_of(JointSlot(0));
    assert_eq!(
        editor.character.history.undo_label().unwrap(),
        format!("Set joint0 to {reached:.4} on vertex 0")
    );
    assert!(
        reached < 0.999
            && editor
                .message
                .contains("the locked weights of joint1 were kept"),
        "{}",
        editor.message
    );
    editor.apply(EditCommand::Operate(
        AdjustWeights {
            bones: vec![NodeId(3)],
            how: Adjust::Set(1.0),
        }
        .into(),
        Scope::Visible,
    ));
    assert_eq!(
        editor.character.history.undo_label(),
        Some("Set joint3 to 1.000, held back on 6 vertices")
    );
}

/// The same GLB with `.L` and `.R` swapped at the end of every name.
fn with_sides_swapped(glb: &[u8]) -> Vec<u8> {
    /// The names are all within this many bytes of the start.
    const JSON_BYTES: usize = 20_000;
    let mut swapped = glb.to_vec();
    for (at, letters) in glb[..glb.len().min(JSON_BYTES)].windows(3).enumerate() {
        match letters {
            b".L\"" => swapped[at + 1] = b'R',
            b".R\"" => swapped[at + 1] = b'L',
            _ => {}
        }
    }
    swapped
}

#[test]
fn mirror_goes_from_the_side_just_edited_whichever_way_the_character_faces() {
    let sample = include_bytes!("../../../assets/sample.glb");
    for (bytes, left_is_positive) in [(sample.to_vec(), true), (with_sides_swapped(sample), false)]
    {
        for (hand, side, label) in [
            ("Hand.L", BodySide::Left, "Mirror Left → Right"),
            ("Hand.R", BodySide::Right, "Mirror Right → Left"),
        ] {
            let (_folder, mut editor) = opened_bytes(bytes.clone());
            let rig = editor.character.scene.rig.clone();
            let bone = |name: &str| {
                rig.bones()
                    .find(|&bone| rig.nodes[bone].name == name)
                    .unwrap()
            };
            assert_eq!(
                editor.character.derived.sides.left_is_positive,
                left_is_positive
            );
            let painted: Vec<_> = rig
                .vertices()
                .filter(|&vertex| bone_weight(&editor.character.scene, bone(hand), vertex) > 0.9)
                .collect();
            run(
                &mut editor,
                EditCommand::Operate(
                    MakeRigid {
                        bone: Some(bone("Head")),
                    }
                    .into(),
                    Scope::Vertices(painted.clone()),
                ),
            );
            for _ in 0..2 {
                assert_eq!(editor.side_to_mirror_from(), side);
                run(
                    &mut editor,
                    EditCommand::Operate(
                        Mirror {
                            axis: Some(0),
                            from: side,
                        }
                        .into(),
                        Scope::Visible,
                    ),
                );
            }
            assert_eq!(editor.character.history.undo_label(), Some(label));
            assert!(painted.iter().all(|&vertex| bone_weight(
                &editor.character.scene,
                bone("Head"),
                vertex
            ) == 1.0));
        }
    }
}
