//! Gestures, playback and the weight table, driven by commands.

use super::*;
use crate::animation::PoseSource;
use crate::ops::weights::edits::Normalize;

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
    for weight in [1.0, 0.0, 0.75] {
        editor.apply(Command::Preview(set(weight)));
    }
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
fn playback_loops_or_stops_at_the_end() {
    let mut editor = opened(Origin::Sample);
    let length = editor.character.scene.rig.clips[0].end_secs;
    editor.apply(PoseCommand::TogglePlay);
    editor.apply(PoseCommand::Speed(2.0));
    editor.apply(PoseCommand::Advance(length * 0.625));
    assert!((editor.character.view.playback.time_secs - length * 0.25).abs() < 1e-5);
    editor.apply(PoseCommand::Loop(false));
    editor.apply(PoseCommand::Advance(length));
    let playback = &editor.character.view.playback;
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
    editor.apply(EditCommand::Operate(Normalize.into(), Scope::Visible));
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
