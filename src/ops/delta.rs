//! The difference between two snapshots, which undoes and redoes an edit exactly to the bit.

use std::sync::Arc;

use rayon::prelude::*;

use crate::model::{BLOCK_ROWS, Block, Influences, Rig, Scene, VertexId};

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

#[derive(Clone)]
struct ChangedBlock {
    surface: usize,
    index: usize,
    rows: Change<Arc<Block>>,
}

impl ChangedBlock {
    fn changed_rows(&self) -> impl Iterator<Item = usize> {
        self.rows.before.rows_unlike(&self.rows.after)
    }
}

#[derive(Clone, Default)]
pub struct Delta {
    blocks: Vec<ChangedBlock>,
    /// In place of `blocks`, where a surface was added or got weights of another shape.
    all_weights: Option<Change<Vec<Arc<Influences>>>>,
    /// The two share all that the edit left alone.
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
        for (surface, (old, new)) in before.weights.iter().zip(&after.weights).enumerate() {
            let replaced = new.blocks_unlike(old).map(|index| {
                let rows = Change {
                    before: old.blocks()[index].clone(),
                    after: new.blocks()[index].clone(),
                };
                ChangedBlock {
                    surface,
                    index,
                    rows,
                }
            });
            delta
                .blocks
                .extend(replaced.filter(|block| block.changed_rows().next().is_some()));
        }
        delta
    }

    pub fn is_empty(&self) -> bool {
        self.blocks.is_empty() && self.all_weights.is_none() && self.rig.is_none()
    }

    /// Those whose row was changed in place.
    pub fn vertex_count(&self) -> usize {
        self.blocks
            .par_iter()
            .with_min_len(128)
            .map(|block| block.changed_rows().count())
            .sum()
    }

    /// An even sample of the changed vertices.
    pub fn sample_vertices(&self, rig: &Rig) -> Vec<VertexId> {
        const MOST_BLOCKS: usize = 64;
        let mut vertices = Vec::new();
        for block in self
            .blocks
            .iter()
            .step_by(self.blocks.len() / MOST_BLOCKS + 1)
        {
            if let Some(part) = rig
                .parts
                .iter()
                .position(|part| part.surface == block.surface)
            {
                vertices.extend(
                    block
                        .changed_rows()
                        .map(|row| VertexId::new(part, block.index * BLOCK_ROWS + row)),
                );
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
        let replaced = self
            .all_weights
            .iter()
            .flat_map(|all| all.before.iter().zip(&all.after));
        let replaced = replaced
            .filter(|(before, after)| !Arc::ptr_eq(before, after))
            .flat_map(|(before, _)| before.blocks());
        blocks
            + replaced.map(|block| block.size_in_bytes()).sum::<usize>()
            + self.rig.as_ref().map_or(0, unshared_bytes)
    }

    pub fn apply(&self, scene: &mut Scene) {
        self.write(scene, Direction::Forward);
    }

    pub fn revert(&self, scene: &mut Scene) {
        self.write(scene, Direction::Backward);
    }

    fn write(&self, scene: &mut Scene, direction: Direction) {
        for ChangedBlock {
            surface,
            index,
            rows,
        } in &self.blocks
        {
            Arc::make_mut(&mut scene.weights[*surface]).set_block(*index, rows.toward(direction));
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

/// Of the rig before, what the rig after no longer shares.
fn unshared_bytes(Change { before, after }: &Change<Arc<Rig>>) -> usize {
    let mut bytes = 0;
    if !before.nodes.is_same(&after.nodes) {
        bytes += 2 * size_of_val(before.nodes.as_slice());
    }
    if !before.skins.is_same(&after.skins) {
        bytes += before
            .skins
            .iter()
            .map(|skin| size_of_val(&skin.joint_from_mesh[..]))
            .sum::<usize>();
    }
    for (old, _) in before
        .surfaces
        .iter()
        .zip(&after.surfaces)
        .filter(|(old, new)| !old.is_same(new))
    {
        bytes += old.size_in_bytes();
    }
    if !before.clips.is_same(&after.clips) {
        let kept: rustc_hash::FxHashSet<_> = after
            .clips
            .iter()
            .flat_map(|clip| &clip.channels)
            .map(|each| each.values.as_ptr())
            .collect();
        for channel in before.clips.iter().flat_map(|clip| &clip.channels) {
            bytes += size_of_val(channel)
                + if kept.contains(&channel.values.as_ptr()) {
                    0
                } else {
                    size_of_val(&channel.values[..])
                };
        }
    }
    bytes
}
