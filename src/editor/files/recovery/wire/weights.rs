//! The changed rows of weights in the recovery format.

use serde::{Deserialize, Serialize};

use super::packed::Packed;
use crate::formats::WeightChange;
use crate::model::{Influence, Influences, JointSlot, Row, SurfaceId, VertexIndex};

/// The rows of one surface that differ from the file's.
#[derive(Serialize, Deserialize)]
pub(super) struct SurfaceWeights {
    surface: u32,
    /// It is there only where the weights are new. They then start out blank.
    shape: Option<Shape>,
    vertices: Packed<u32>,
    /// For each vertex, how many of the joints and weights below are its own.
    slot_counts: Packed<u32>,
    joints: Packed<u16>,
    weights: Packed<f32>,
}

#[derive(Serialize, Deserialize)]
struct Shape {
    vertex_count: usize,
    width: usize,
    format: WeightFormat,
}

wire_enum! {
    WeightFormat for WeightFormat {
        Float = Float,
        U16 = U16,
        U8 = U8,
    }
}

impl From<WeightChange> for SurfaceWeights {
    fn from(change: WeightChange) -> Self {
        let WeightChange {
            surface,
            edited,
            rows,
        } = change;
        let shape = rows.is_none().then(|| Shape {
            vertex_count: edited.vertex_count(),
            width: edited.width(),
            format: edited.format().into(),
        });
        let vertices = rows.unwrap_or_else(|| edited.vertices().collect());
        let mut slot_counts = Vec::new();
        let mut joints = Vec::new();
        let mut weights = Vec::new();
        for &vertex in &vertices {
            let row = edited.row(vertex);
            slot_counts.push(row.slots().len() as u32);
            for &Influence { joint, weight } in row.slots() {
                joints.push(joint.0);
                weights.push(weight);
            }
        }
        Self {
            surface: surface.0,
            shape,
            vertices: Packed::of(vertices, |vertex| vertex.0),
            slot_counts: Packed(slot_counts),
            joints: Packed(joints),
            weights: Packed(weights),
        }
    }
}

impl SurfaceWeights {
    pub fn surface(&self) -> SurfaceId {
        SurfaceId(self.surface)
    }

    /// Writes the rows into the weights of their surface.
    pub fn apply(&self, influences: &mut Influences) {
        if let Some(Shape {
            vertex_count,
            width,
            format,
        }) = self.shape
        {
            *influences = Influences::blank(vertex_count, width, format.into());
        }
        let pairs = self.joints.0.iter().zip(&self.weights.0);
        let mut slots = pairs.map(|(&joint, &weight)| Influence {
            joint: JointSlot(joint),
            weight,
        });
        for (&vertex, &count) in self.vertices.0.iter().zip(&self.slot_counts.0) {
            let row: Row = slots.by_ref().take(count as usize).collect();
            influences.set_row(VertexIndex(vertex), &row);
        }
    }
}
