//! Version 1 of the recovery format, which is only read. It names everything by the file's indices,
//! and has floats as their bits.

use std::sync::Arc;

use serde::Deserialize;

use super::changes::Feature;
use super::convert_all;
use crate::formats::Document;
use crate::model::{ClipId, Influence, JointSlot, MeshId, Rig, Row, Scene, Surface, VertexIndex};

#[derive(Deserialize)]
pub struct FirstVersionEdits {
    primitives: Vec<PrimitiveRows>,
    bind_matrices: Vec<BindMatrices>,
    keys: Vec<SamplerValues>,
    /// The nodes whose own rotation is to be written normalized.
    normalized_nodes: Vec<usize>,
    #[serde(default)]
    stored_plainly: Vec<Feature>,
}

#[derive(Deserialize)]
struct PrimitiveRows {
    mesh: u32,
    primitive: usize,
    rows: Vec<VertexRow>,
}

/// A vertex, and the joint and the bits of the weight in each of its slots.
#[derive(Deserialize)]
struct VertexRow(u32, Vec<(u16, u32)>);

/// A skin, and the bits of all its inverse bind matrices.
#[derive(Deserialize)]
struct BindMatrices(usize, Vec<u32>);

/// A clip, one of its samplers, and the bits of all that sampler's values.
#[derive(Deserialize)]
struct SamplerValues(u32, usize, Vec<u32>);

impl FirstVersionEdits {
    /// Gives `None` if the edits do not fit the document.
    pub fn applied_to(&self, document: &Document) -> Option<Scene> {
        let mut scene = document.stored().clone();
        for primitive in &self.primitives {
            primitive.apply(&mut scene)?;
        }
        let mut fits = false;
        let restored = scene.with_rig(|rig| fits = self.apply_to_rig(rig, document).is_some());
        fits.then_some(restored)
    }

    fn apply_to_rig(&self, rig: &mut Rig, document: &Document) -> Option<()> {
        for BindMatrices(skin, bits) in &self.bind_matrices {
            let matrices = &mut rig.skins.get_mut(*skin)?.joint_from_mesh;
            overwrite(bytemuck::cast_slice_mut(matrices), bits)?;
        }
        for SamplerValues(clip, sampler, bits) in &self.keys {
            let users = document.channels_of_sampler(ClipId(*clip), *sampler);
            let place = rig.clip_place(ClipId(*clip))?;
            for channel in &mut rig.clips[place].channels {
                if channel.id.is_some_and(|id| users.contains(&id)) {
                    let values = Arc::make_mut(&mut channel.values);
                    overwrite(bytemuck::cast_slice_mut(values), bits)?;
                }
            }
        }
        let node_count = rig.nodes.len();
        if self.normalized_nodes.iter().any(|&node| node >= node_count) {
            return None;
        }
        rig.edit_nodes(|nodes| {
            for &node in &self.normalized_nodes {
                nodes[node].raw_rotation = None;
            }
        });
        rig.store_plainly(&convert_all(self.stored_plainly.clone()));
        Some(())
    }
}

impl PrimitiveRows {
    fn is_of(&self, surface: &Surface) -> bool {
        let mut primitives = surface.primitives.iter();
        surface.mesh == MeshId(self.mesh)
            && primitives.any(|primitive| primitive.file_index == self.primitive)
    }

    fn apply(&self, scene: &mut Scene) -> Option<()> {
        let surfaces = &scene.rig.surfaces;
        let surface = scene
            .rig
            .surface_ids()
            .find(|&surface| self.is_of(&surfaces[surface]))?;
        let influences = Arc::make_mut(&mut scene.weights[surface]);
        for VertexRow(vertex, slots) in &self.rows {
            let vertex = VertexIndex(*vertex);
            if vertex.index() >= influences.vertex_count() {
                return None;
            }
            let row: Row = slots
                .iter()
                .map(|&(joint, bits)| Influence {
                    joint: JointSlot(joint),
                    weight: f32::from_bits(bits),
                })
                .collect();
            influences.set_row(vertex, &row);
        }
        Some(())
    }
}

/// Gives `None` if the two lists differ in length.
fn overwrite(numbers: &mut [u32], bits: &[u32]) -> Option<()> {
    if numbers.len() != bits.len() {
        return None;
    }
    numbers.copy_from_slice(bits);
    Some(())
}
