//! The recovery format, which `docs/files.md` describes. Every later release must read it.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::document::Document;
use crate::editor::Origin;
use crate::scene::{Feature, Influence, JointSlot, NodeId, Row, Scene};

pub const VERSION: u32 = 1;

/// What a scene has that its file lacks. Floats are kept as their bits, and everything is named by the file's indices.
#[derive(Serialize, Deserialize)]
pub struct Record {
    pub version: u32,
    pub origin: Origin,
    /// The length and CRC-32 of the model, and of each buffer beside it.
    contents: Vec<(usize, u32)>,
    primitives: Vec<Rows>,
    /// By skin.
    bind_matrices: Vec<(usize, Vec<u32>)>,
    /// By clip and sampler.
    keys: Vec<(usize, usize, Vec<u32>)>,
    /// The nodes whose own rotation is to be written normalized.
    normalized_nodes: Vec<u32>,
    /// What is to be replaced with plain glTF.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    stored_plainly: Vec<Feature>,
}

#[derive(Serialize, Deserialize)]
struct Rows {
    mesh: usize,
    primitive: usize,
    /// A vertex, and the joint and weight of each of its slots.
    rows: Vec<(u32, Vec<(u16, u32)>)>,
}

fn contents(document: &Document) -> Vec<(usize, u32)> {
    document.contents().map(|bytes| (bytes.len(), crc32fast::hash(bytes))).collect()
}

impl Record {
    pub fn new(origin: Origin, document: &Document, scene: &Scene) -> Self {
        let (stored, rig) = (document.stored(), &scene.rig);
        let primitives = rig.surfaces.iter().zip(scene.weights.iter().zip(&stored.weights)).map(
            |(surface, (edited, stored))| {
                let slots = |vertex: u32| {
                    edited
                        .row(vertex as usize)
                        .slots()
                        .iter()
                        .map(|each| (each.joint.0, each.weight.to_bits()))
                        .collect()
                };
                Rows {
                    mesh: surface.mesh,
                    primitive: surface.primitives[0].file_index,
                    rows: edited
                        .rows_unlike(stored)
                        .into_iter()
                        .map(|vertex| (vertex, slots(vertex)))
                        .collect(),
                }
            },
        );
        let skins = rig
            .skins
            .iter()
            .zip(&stored.rig.skins)
            .enumerate()
            .filter(|(_, (edited, stored))| edited != stored);
        let channels = rig.clips.iter().zip(&stored.rig.clips).flat_map(|(clip, stored)| {
            clip.channels.iter().zip(&stored.channels).map(|pair| (clip.file_index, pair))
        });
        let keys = channels.filter(|(_, (edited, stored))| !Arc::ptr_eq(&edited.values, &stored.values));
        let nodes = rig.nodes.iter().zip(stored.rig.nodes.iter());
        Self {
            version: VERSION,
            origin,
            contents: contents(document),
            primitives: primitives.filter(|primitive| !primitive.rows.is_empty()).collect(),
            bind_matrices: skins
                .map(|(at, (skin, _))| (at, bytemuck::cast_slice(&skin.joint_from_mesh).to_vec()))
                .collect(),
            keys: keys
                .filter_map(|(clip, (channel, _))| {
                    Some((clip, channel.sampler?, bytemuck::cast_slice(&channel.values).to_vec()))
                })
                .collect(),
            normalized_nodes: nodes
                .filter(|((_, edited), (_, stored))| {
                    edited.raw_rotation.is_none() && stored.raw_rotation.is_some()
                })
                .map(|((id, _), _)| id.0)
                .collect(),
            stored_plainly: stored.rig.storage.features.difference(&rig.storage.features).copied().collect(),
        }
    }

    pub fn applied_to(&self, document: &Document) -> Result<Scene, &'static str> {
        if contents(document) != self.contents {
            return Err(
                "the file has changed since they were made, and they could land on the wrong vertices",
            );
        }
        self.restored(document.stored().clone()).ok_or("their recovery file is damaged")
    }

    fn restored(&self, mut scene: Scene) -> Option<Scene> {
        for Rows { mesh, primitive, rows } in &self.primitives {
            let surface = scene.rig.surfaces.iter().position(|surface| {
                surface.mesh == *mesh && surface.primitives.iter().any(|each| each.file_index == *primitive)
            })?;
            let influences = Arc::make_mut(&mut scene.weights[surface]);
            for (vertex, slots) in rows {
                let row: Row = slots
                    .iter()
                    .map(|&(joint, bits)| Influence { joint: JointSlot(joint), weight: f32::from_bits(bits) })
                    .collect();
                influences.set_row(
                    Some(*vertex as usize).filter(|&vertex| vertex < influences.vertex_count())?,
                    &row,
                );
            }
        }
        if self.bind_matrices.is_empty()
            && self.keys.is_empty()
            && self.normalized_nodes.is_empty()
            && self.stored_plainly.is_empty()
        {
            return Some(scene);
        }
        let mut fits = None;
        let restored = scene.with_motion(|rig| fits = self.restore_motion(rig));
        fits.map(|()| restored)
    }

    fn restore_motion(&self, rig: &mut crate::scene::Rig) -> Option<()> {
        let overwrite = |numbers: &mut [u32], bits: &[u32]| {
            (numbers.len() == bits.len()).then(|| numbers.copy_from_slice(bits))
        };
        for (skin, bits) in &self.bind_matrices {
            overwrite(bytemuck::cast_slice_mut(&mut rig.skins.get_mut(*skin)?.joint_from_mesh), bits)?;
        }
        for (clip, sampler, bits) in &self.keys {
            let channels = &mut rig.clips.iter_mut().find(|each| each.file_index == *clip)?.channels;
            channels.iter_mut().filter(|channel| channel.sampler == Some(*sampler)).try_for_each(
                |channel| overwrite(bytemuck::cast_slice_mut(Arc::make_mut(&mut channel.values)), bits),
            )?;
        }
        for &node in &self.normalized_nodes {
            rig.nodes.normalize_rotation(Some(NodeId(node)).filter(|node| node.index() < rig.nodes.len())?);
        }
        rig.store_plainly(&self.stored_plainly);
        Some(())
    }
}
