use std::sync::Arc;

use crate::scene::{BLOCK_ROWS, Block, Rig, Scene, VertexId};

/// The blocks of rows that an edit changed, before and after, so that undoing it is exact to the bit.
#[derive(Clone, Default)]
pub struct Delta {
    blocks: Vec<(usize, usize, [Arc<Block>; 2])>,
    /// For a repair of bind matrices or keys.
    rigs: Option<[Arc<Rig>; 2]>,
}

impl Delta {
    pub fn between(before: &Scene, after: &Scene) -> Self {
        let mut blocks = Vec::new();
        for (surface, (old, new)) in before.weights.iter().zip(&after.weights).enumerate() {
            let pairs = new
                .blocks_unlike(old)
                .map(|at| (surface, at, [old, new].map(|each| each.blocks()[at].clone())));
            blocks.extend(pairs.filter(|(_, _, [old, new])| old.rows_unlike(new).next().is_some()));
        }
        let motion_changed = before.rig.motion_revision != after.rig.motion_revision;
        Self { blocks, rigs: motion_changed.then(|| [before.rig.clone(), after.rig.clone()]) }
    }

    pub fn is_empty(&self) -> bool {
        self.blocks.is_empty() && self.rigs.is_none()
    }

    pub fn vertex_count(&self) -> usize {
        use rayon::prelude::*;
        self.blocks.par_iter().with_min_len(128).map(|(_, _, [old, new])| old.rows_unlike(new).count()).sum()
    }

    /// An even sample of the changed vertices.
    pub fn sample_vertices(&self, rig: &Rig) -> Vec<VertexId> {
        const MOST_BLOCKS: usize = 64;
        let mut vertices = Vec::new();
        for (surface, at, [old, new]) in self.blocks.iter().step_by(self.blocks.len() / MOST_BLOCKS + 1) {
            if let Some(part) = rig.parts.iter().position(|part| part.surface == *surface) {
                vertices.extend(old.rows_unlike(new).map(|row| VertexId::new(part, at * BLOCK_ROWS + row)));
            }
        }
        vertices
    }

    pub fn apply(&self, scene: &mut Scene) {
        self.write(scene, 1);
    }

    pub fn revert(&self, scene: &mut Scene) {
        self.write(scene, 0);
    }

    fn write(&self, scene: &mut Scene, side: usize) {
        for (surface, at, blocks) in &self.blocks {
            Arc::make_mut(&mut scene.weights[*surface]).set_block(*at, blocks[side].clone());
        }
        if let Some(rigs) = &self.rigs {
            scene.rig = rigs[side].clone();
        }
    }
}
