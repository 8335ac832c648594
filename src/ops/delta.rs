//! The difference between two snapshots, which undoes and redoes an edit exactly to the bit.

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::model::{BLOCK_ROWS, Block, Influences, Rig, Scene, SurfaceId, VertexId, VertexIndex};

/// The fewest blocks that are worth a task of their own.
const BLOCKS_PER_TASK: usize = 128;

#[derive(Clone)]
struct Change<T> {
    before: T,
    after: T,
}

#[derive(Clone, Copy)]
enum Direction {
    Backward,
    Forward,
}

impl<T: Clone> Change<T> {
    fn toward(&self, direction: Direction) -> T {
        match direction {
            Direction::Backward => self.before.clone(),
            Direction::Forward => self.after.clone(),
        }
    }
}

/// One block of a surface's weights that an edit replaced.
#[derive(Clone)]
struct ChangedBlock {
    surface: SurfaceId,
    index: usize,
    rows: Change<Arc<Block>>,
}

impl ChangedBlock {
    fn changed_rows(&self) -> impl Iterator<Item = usize> {
        self.rows.before.rows_unlike(&self.rows.after)
    }
}

/// What one edit changed, with the values from before and after it.
#[derive(Clone, Default)]
pub struct Delta {
    blocks: Vec<ChangedBlock>,
    /// Takes the place of `blocks` where a surface was added or got weights of another shape.
    all_weights: Option<Change<Vec<Arc<Influences>>>>,
    /// The two rigs share all that the edit left alone.
    rig: Option<Change<Arc<Rig>>>,
}

impl Delta {
    pub fn between(before: &Scene, after: &Scene) -> Self {
        let mut delta = Self::default();
        if before.rig.revision != after.rig.revision {
            delta.rig = Some(Change {
                before: before.rig.clone(),
                after: after.rig.clone(),
            });
        }
        if !after.has_weights_shaped_like(before) {
            delta.all_weights = Some(Change {
                before: before.weights.clone(),
                after: after.weights.clone(),
            });
            return delta;
        }
        for (surface, (old, new)) in SurfaceId::enumerate(before.weights.iter().zip(&after.weights))
        {
            for index in new.blocks_unlike(old) {
                let rows = Change {
                    before: old.blocks()[index].clone(),
                    after: new.blocks()[index].clone(),
                };
                let block = ChangedBlock {
                    surface,
                    index,
                    rows,
                };
                if block.changed_rows().next().is_some() {
                    delta.blocks.push(block);
                }
            }
        }
        delta
    }

    pub fn is_empty(&self) -> bool {
        self.blocks.is_empty() && self.all_weights.is_none() && self.rig.is_none()
    }

    /// Counts the vertices whose row was changed in place.
    pub fn vertex_count(&self) -> usize {
        self.blocks
            .par_iter()
            .with_min_len(BLOCKS_PER_TASK)
            .map(|block| block.changed_rows().count())
            .sum()
    }

    /// An even sample of the changed vertices.
    pub fn sample_vertices(&self, rig: &Rig) -> Vec<VertexId> {
        const MOST_BLOCKS: usize = 64;
        let mut vertices = Vec::new();
        let stride = self.blocks.len() / MOST_BLOCKS + 1;
        for block in self.blocks.iter().step_by(stride) {
            let Some(part) = rig
                .part_ids()
                .find(|&part| rig.parts[part].surface == block.surface)
            else {
                continue;
            };
            for row in block.changed_rows() {
                let index = VertexIndex::new(block.index * BLOCK_ROWS + row);
                vertices.push(VertexId::new(part, index));
            }
        }
        vertices
    }

    /// About how much memory it takes to keep what the edit replaced.
    pub fn size_in_bytes(&self) -> usize {
        let blocks: usize = self
            .blocks
            .iter()
            .map(|block| block.rows.before.size_in_bytes())
            .sum();
        let weights = self.all_weights.as_ref().map_or(0, unshared_weight_bytes);
        let rig = self.rig.as_ref().map_or(0, unshared_rig_bytes);
        blocks + weights + rig
    }

    pub fn apply(&self, scene: &mut Scene) {
        self.write(scene, Direction::Forward);
    }

    pub fn revert(&self, scene: &mut Scene) {
        self.write(scene, Direction::Backward);
    }

    fn write(&self, scene: &mut Scene, direction: Direction) {
        for block in &self.blocks {
            let weights = Arc::make_mut(&mut scene.weights[block.surface]);
            weights.set_block(block.index, block.rows.toward(direction));
        }
        if let Some(weights) = &self.all_weights {
            scene.weights = weights.toward(direction);
        }
        if let Some(rig) = &self.rig {
            let next_clip_id = scene.rig.next_clip_id;
            scene.rig = rig.toward(direction);
            // A mute or a selected key may still name a clip whose adding was undone.
            if scene.rig.next_clip_id < next_clip_id {
                Arc::make_mut(&mut scene.rig).next_clip_id = next_clip_id;
            }
        }
    }
}

/// The size of the earlier weights that the later ones do not share.
fn unshared_weight_bytes(Change { before, after }: &Change<Vec<Arc<Influences>>>) -> usize {
    before
        .iter()
        .zip(after)
        .filter(|(old, new)| !Arc::ptr_eq(old, new))
        .flat_map(|(old, _)| old.blocks())
        .map(|block| block.size_in_bytes())
        .sum()
}

/// The size of all in the earlier rig that the later one does not share.
fn unshared_rig_bytes(Change { before, after }: &Change<Arc<Rig>>) -> usize {
    let mut bytes = 0;
    if !before.nodes.is_same(&after.nodes) {
        bytes += 2 * size_of_val(before.nodes.as_slice());
    }
    if !before.skins.is_same(&after.skins) {
        for skin in before.skins.iter() {
            bytes += size_of_val(&skin.joint_from_mesh[..]);
        }
    }
    for (old, new) in before.surfaces.iter().zip(&after.surfaces) {
        if !old.is_same(new) {
            bytes += old.size_in_bytes();
        }
    }
    if !before.clips.is_same(&after.clips) {
        let kept_values: FxHashSet<_> = after
            .clips
            .iter()
            .flat_map(|clip| &clip.channels)
            .map(|channel| channel.values.as_ptr())
            .collect();
        for channel in before.clips.iter().flat_map(|clip| &clip.channels) {
            bytes += size_of_val(channel);
            if !kept_values.contains(&channel.values.as_ptr()) {
                bytes += size_of_val(&channel.values[..]);
            }
        }
    }
    bytes
}
