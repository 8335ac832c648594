//! FBX lets a vertex's weights total anything, and every program that reads it divides by the
//! total. glTF demands 1.

use std::sync::Arc;

use crate::model::{JointSlot, Row, Scene, WeightFormat};
use crate::text::count_vertices;

/// A total this near to 1 was meant to be 1. Four weights with three decimals each can miss it by
/// as much.
const ROUNDING: f32 = 2e-3;

/// The row scaled to total 1, if it misses that only by rounding. A real shortfall stays, so that a
/// check can name it.
pub fn without_rounding(row: Row) -> Row {
    let total: f32 = row.used().map(|each| each.weight).sum();
    let is_rounding = (total - 1.0).abs() <= ROUNDING && row.used().all(|each| each.weight > 0.0);
    if is_rounding {
        row.tidied(usize::MAX)
            .normalized(WeightFormat::Float)
            .unwrap_or(row)
    } else {
        row
    }
}

/// The scene with every total at 1, and a note that says so. `None` if they all are already.
pub fn normalized(scene: &Scene) -> Option<(Scene, String)> {
    let mut normalized = scene.clone();
    let mut count = 0;
    for (weights, before) in normalized.weights.iter_mut().zip(&scene.weights) {
        if before.width() == 0 {
            continue;
        }
        let invalid = before.rows_where(|vertex| {
            !before.sums_to_one(vertex) || before.slots(vertex).any(|each| each.weight < 0.0)
        });
        count += invalid.len();
        for vertex in invalid {
            let valid = before
                .row(vertex)
                .tidied(usize::MAX)
                .normalized(before.format());
            Arc::make_mut(weights).set_row(vertex, &valid.unwrap_or(Row::rigid(JointSlot(0))));
        }
    }
    let note = format!(
        "normalized the weights of {}, as glTF demands and as programs that read FBX do",
        count_vertices(count)
    );
    (count > 0).then_some((normalized, note))
}
