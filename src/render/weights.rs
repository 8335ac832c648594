//! Holds one surface's weights on the GPU, in the blocks that the scene keeps them in.

use std::sync::Arc;

use rayon::prelude::*;

use super::gpu::Gpu;
use crate::model::{Block, Influence, Influences, Revision};

/// This mirrors `Influence` in `shaders/posed.wgsl`.
type Pair = [u32; 2];

/// The joint number that marks a weight which is not finite, as in `shaders/posed.wgsl`.
pub const NOT_FINITE: u32 = 0xffff_fffe;

/// Where one block lies in the buffer.
#[derive(Clone, Copy)]
struct Region {
    /// This counts pairs from the start of the buffer.
    offset: usize,
    /// The most slots for each row that there is room for.
    width: usize,
}

/// The buffer starts with the region of each block, and the blocks follow.
pub struct WeightBuffer {
    pub buffer: wgpu::Buffer,
    /// The weights that the buffer holds now.
    pub held: Arc<Influences>,
    /// This changes when the buffer is made anew, as when a block outgrows its region.
    pub buffer_revision: Revision,
    regions: Vec<Region>,
}

/// The slots of a block, with each row padded to `width`.
fn pairs(block: &Block, width: usize) -> impl Iterator<Item = Pair> {
    let slots = (0..block.row_count()).flat_map(move |row| {
        block
            .slots(row)
            .chain(std::iter::repeat(Influence::default()))
            .take(width)
    });
    slots.map(|Influence { joint, weight }| {
        if weight.is_finite() {
            [u32::from(joint.0), weight.to_bits()]
        } else {
            [NOT_FINITE, 0]
        }
    })
}

impl WeightBuffer {
    pub fn bytes_needed(weights: &Influences) -> usize {
        weights
            .blocks()
            .iter()
            .map(|block| 1 + block.width() * block.row_count())
            .sum::<usize>()
            * size_of::<Pair>()
    }

    pub fn new(gpu: &Gpu, weights: &Arc<Influences>) -> Self {
        let blocks = weights.blocks();
        let mut regions = Vec::with_capacity(blocks.len());
        let mut offset = blocks.len();
        for block in blocks {
            regions.push(Region {
                offset,
                width: block.width(),
            });
            offset += block.width() * block.row_count();
        }
        let mut contents: Vec<Pair> = regions
            .iter()
            .map(|region| [region.offset as u32, (region.width as f32).to_bits()])
            .collect();
        contents.par_extend(
            blocks
                .par_iter()
                .flat_map_iter(|block| pairs(block, block.width())),
        );
        gpu.work().uploaded_bytes += size_of_val(&contents[..]);
        Self {
            buffer: gpu.filled(&contents, wgpu::BufferUsages::STORAGE),
            held: weights.clone(),
            buffer_revision: Revision::next(),
            regions,
        }
    }

    /// Uploads the blocks that changed. Returns false, having done nothing, if one no longer fits
    /// its region.
    pub fn follow(&mut self, gpu: &Gpu, weights: &Arc<Influences>) -> bool {
        let changed: Vec<usize> = weights.blocks_unlike(&self.held).collect();
        if changed
            .iter()
            .any(|&at| weights.blocks()[at].width() > self.regions[at].width)
        {
            return false;
        }
        for run in changed.chunk_by(|a, b| a + 1 == *b) {
            let contents: Vec<Pair> = run
                .iter()
                .flat_map(|&at| pairs(&weights.blocks()[at], self.regions[at].width))
                .collect();
            gpu.queue.write_buffer(
                &self.buffer,
                (self.regions[run[0]].offset * size_of::<Pair>()) as u64,
                bytemuck::cast_slice(&contents),
            );
            gpu.work().uploaded_bytes += size_of_val(&contents[..]);
        }
        self.held = weights.clone();
        true
    }
}
