//! The paths that only a mesh too large for one frame takes.

use serde_json::json;

use super::*;
use crate::model::NodeId;
use crate::ops::weights::edits::{MoveWeight, Normalize, Smooth};

const VERTICES: usize = 60_003;

/// Gives the model a column of vertices, one of which has weights that do not total 1.
fn enlarge(built: &mut Builder) {
    const FLOAT: u32 = 5126;
    const UNSIGNED_BYTE: u32 = 5121;
    let positions: Vec<[f32; 3]> = (0..VERTICES)
        .map(|vertex| [(vertex % 2) as f32, vertex as f32, 0.0])
        .collect();
    let joints = vec![[0u8, 1, 0, 0]; VERTICES];
    let mut weights = vec![[0.5f32, 0.5, 0.0, 0.0]; VERTICES];
    weights[59_999] = [0.25, 0.25, 0.0, 0.0];
    let of = |component: u32, kind: &str| json!({"componentType": component, "type": kind});
    built.attributes()["POSITION"] = built.accessor(&positions, of(FLOAT, "VEC3")).into();
    built.attributes()["JOINTS_0"] = built.accessor(&joints, of(UNSIGNED_BYTE, "VEC4")).into();
    built.attributes()["WEIGHTS_0"] = built.accessor(&weights, of(FLOAT, "VEC4")).into();
}

fn large() -> (tempfile::TempPath, Editor) {
    let built = Builder::skinned(3).with(enlarge);
    let path = tempfile::NamedTempFile::with_suffix(".glb")
        .unwrap()
        .into_temp_path();
    std::fs::write(&path, built.glb()).unwrap();
    let editor = opened(Origin::File(path.to_path_buf()));
    (path, editor)
}

#[test]
fn an_edit_waits_for_the_marquee_and_the_soft_edge_that_came_before_it() {
    let (_path, mut editor) = large();
    let (release, held) = std::sync::mpsc::channel();
    editor.apply(Command::SelectFound(
        Box::new(move || held.recv_timeout(PATIENCE).unwrap()),
        Combine::Replace,
    ));
    editor.apply(Command::Configure(Settings {
        softness: Some(1e-4),
        ..editor.settings
    }));
    assert!(editor.character.view.selection.vertices.is_empty());
    release
        .send(vec![VertexId::new(PartId(0), VertexIndex(0))])
        .unwrap();
    run(
        &mut editor,
        EditCommand::Operate(
            MoveWeight {
                from: Some(NodeId(1)),
                to: Some(NodeId(2)),
                share: 1.0,
            }
            .into(),
            Scope::Selection,
        ),
    );
    let moved = [0, 1, 9].map(|index| {
        editor
            .character
            .scene
            .row(VertexId::new(PartId(0), VertexIndex(index)))
            .weight_of(JointSlot(2))
    });
    assert!(
        moved[0] == 0.5 && (0.1..0.5).contains(&moved[1]) && moved[2] == 0.0,
        "{moved:?}"
    );
}

#[test]
fn the_engine_its_error_the_box_and_the_sheet_arrive_from_the_background() {
    let (_path, mut editor) = large();
    run(&mut editor, Reselect::All);
    editor.apply(Command::Configure(Settings {
        engine: Engine::custom(1, crate::engines::Keeps::First, false),
        ..editor.settings
    }));
    settle(&mut editor);
    assert_eq!(
        editor
            .character
            .derived
            .engine_view
            .scene
            .row(VertexId::new(PartId(0), VertexIndex(0))),
        row(&[(0, 0.5)])
    );
    let results = |editor: &Editor| {
        let character = &editor.character;
        let workers = &editor.workers;
        (
            editor
                .distances(Method::Lbs)
                .map(|distances| distances.parts[0][100]),
            character
                .current_bounds(workers, Method::Lbs)
                .map(|bounds| bounds.max.y),
            character
                .sheet(workers)
                .map(|sheet| (sheet.vertices.len(), sheet.bones.len())),
        )
    };
    results(&editor);
    settle(&mut editor);
    assert_eq!(
        results(&editor),
        (Some(50.0), Some(30_001.0), Some((VERTICES, 2)))
    );
}

#[test]
fn above_60_000_vertices_counting_sorting_and_editing_run_in_the_background_to_the_same_result() {
    let (path, mut editor) = large();
    assert!(!editor.character.is_small() && editor.character.can_hover());

    let query = TableQuery {
        only_bad_sums: true,
        ..TableQuery::default()
    };
    let bad_rows = |editor: &Editor| editor.character.table_rows(&editor.workers, query).to_vec();
    let bad_count = |editor: &Editor| {
        editor
            .character
            .territories(&editor.workers)
            .map(|counts| counts.bad_sums)
    };
    assert_eq!((bad_rows(&editor), bad_count(&editor)), (Vec::new(), None));
    settle(&mut editor);
    assert_eq!(
        (bad_rows(&editor), bad_count(&editor)),
        (vec![VertexId::new(PartId(0), VertexIndex(59_999))], Some(1))
    );

    run(
        &mut editor,
        EditCommand::Operate(Normalize.into(), Scope::Visible),
    );
    assert_eq!(
        (bad_rows(&editor).len(), bad_count(&editor)),
        (1, Some(1)),
        "the last ones stand meanwhile"
    );
    settle(&mut editor);
    assert_eq!(
        (bad_rows(&editor), bad_count(&editor)),
        (Vec::new(), Some(0))
    );

    editor.apply(EditCommand::Operate(
        MoveWeight {
            from: Some(NodeId(1)),
            to: Some(NodeId(2)),
            share: 1.0,
        }
        .into(),
        Scope::Visible,
    ));
    editor.apply(EditCommand::Operate(
        Smooth {
            amount: 0.5,
            rounds: 8,
        }
        .into(),
        Scope::Visible,
    ));
    assert!(editor.is_working_on_edit());
    run(&mut editor, FileCommand::Save);
    assert_eq!(first_row_on_disk(&path), row(&[(0, 0.5), (2, 0.5)]));
}
