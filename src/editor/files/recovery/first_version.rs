//! Version 1 of the recovery format, which is only read. It names everything by the file's indices,
//! and has floats as their bits.

use std::sync::Arc;

use serde::Deserialize;

use crate::formats::Document;
use crate::model::{ClipId, Feature, Influence, JointSlot, Rig, Row, Scene, Surface};

#[derive(Deserialize)]
pub struct Edits {
    primitives: Vec<Rows>,
    /// By skin.
    bind_matrices: Vec<(usize, Vec<u32>)>,
    /// By clip and sampler.
    keys: Vec<(u32, usize, Vec<u32>)>,
    /// The nodes whose own rotation is to be written normalized.
    normalized_nodes: Vec<usize>,
    #[serde(default)]
    stored_plainly: Vec<Feature>,
}

#[derive(Deserialize)]
struct Rows {
    mesh: usize,
    primitive: usize,
    /// A vertex, and the joint and weight of each of its slots.
    rows: Vec<(usize, Vec<(u16, u32)>)>,
}

impl Edits {
    /// `None` if they do not fit the document.
    pub fn applied_to(&self, document: &Document) -> Option<Scene> {
        let mut scene = document.stored().clone();
        for Rows {
            mesh,
            primitive,
            rows,
        } in &self.primitives
        {
            let is_meant = |surface: &Surface| {
                surface.mesh == *mesh
                    && surface
                        .primitives
                        .iter()
                        .any(|each| each.file_index == *primitive)
            };
            let surface = scene
                .rig
                .surfaces
                .iter()
                .position(|surface| is_meant(surface))?;
            let influences = Arc::make_mut(&mut scene.weights[surface]);
            for (vertex, slots) in rows {
                let row: Row = slots
                    .iter()
                    .map(|&(joint, bits)| Influence {
                        joint: JointSlot(joint),
                        weight: f32::from_bits(bits),
                    })
                    .collect();
                influences.set_row(
                    Some(*vertex).filter(|&vertex| vertex < influences.vertex_count())?,
                    &row,
                );
            }
        }
        let mut fits = None;
        let restored = scene.with_rig(|rig| fits = self.restore_rig(rig, document));
        fits.map(|()| restored)
    }

    fn restore_rig(&self, rig: &mut Rig, document: &Document) -> Option<()> {
        let overwrite = |numbers: &mut [u32], bits: &[u32]| {
            (numbers.len() == bits.len()).then(|| numbers.copy_from_slice(bits))
        };
        for (skin, bits) in &self.bind_matrices {
            overwrite(
                bytemuck::cast_slice_mut(&mut rig.skins.get_mut(*skin)?.joint_from_mesh),
                bits,
            )?;
        }
        for &(clip, sampler, ref bits) in &self.keys {
            let users = document.channels_of_sampler(ClipId(clip), sampler);
            let place = rig.clip_place(ClipId(clip))?;
            for channel in rig.clips[place]
                .channels
                .iter_mut()
                .filter(|channel| channel.id.is_some_and(|id| users.contains(&id)))
            {
                overwrite(
                    bytemuck::cast_slice_mut(Arc::make_mut(&mut channel.values)),
                    bits,
                )?;
            }
        }
        if self
            .normalized_nodes
            .iter()
            .any(|&node| node >= rig.nodes.len())
        {
            return None;
        }
        rig.edit_nodes(|nodes| {
            for &node in &self.normalized_nodes {
                nodes[node].raw_rotation = None;
            }
        });
        rig.store_plainly(&self.stored_plainly);
        Some(())
    }
}
