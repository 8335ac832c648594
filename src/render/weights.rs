//! One surface's weights on the GPU, in the blocks that the scene keeps them in.

use std::sync::Arc;

use rayon::prelude::*;

use super::gpu::Gpu;
use crate::model::{Block, Influence, Influences, Revision};

/// `Influence` in `shaders/posed.wgsl`.
type Pair = [u32; 2];

/// As in `shaders/posed.wgsl`.
pub const NOT_FINITE: u32 = 0xffff_fffe;

pub struct WeightBuffer {
    pub buffer: wgpu::Buffer,
    pub held: Arc<Influences>,
    /// Changes when the buffer is made anew, as when a block outgrows its room.
    pub made: Revision,
    /// For each block, its offset and the width that it has room for.
    rooms: Vec<(usize, usize)>,
}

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
        let room = |next: &mut usize, block: &Arc<Block>| {
            Some((
                std::mem::replace(next, *next + block.width() * block.row_count()),
                block.width(),
            ))
        };
        let rooms: Vec<(usize, usize)> = blocks.iter().scan(blocks.len(), room).collect();
        let mut contents: Vec<Pair> = rooms
            .iter()
            .map(|&(offset, width)| [offset as u32, (width as f32).to_bits()])
            .collect();
        contents.par_extend(
            blocks
                .par_iter()
                .flat_map_iter(|block| pairs(block, block.width())),
        );
        gpu.count(|work| work.uploaded_bytes += size_of_val(&contents[..]));
        Self {
            buffer: gpu.filled(&contents, wgpu::BufferUsages::STORAGE),
            held: weights.clone(),
            made: Revision::next(),
            rooms,
        }
    }

    /// Uploads the blocks that changed. Returns false, having done nothing, if one no longer fits
    /// its room.
    pub fn follow(&mut self, gpu: &Gpu, weights: &Arc<Influences>) -> bool {
        let changed: Vec<usize> = weights.blocks_unlike(&self.held).collect();
        if changed
            .iter()
            .any(|&at| weights.blocks()[at].width() > self.rooms[at].1)
        {
            return false;
        }
        for run in changed.chunk_by(|a, b| a + 1 == *b) {
            let contents: Vec<Pair> = run
                .iter()
                .flat_map(|&at| pairs(&weights.blocks()[at], self.rooms[at].1))
                .collect();
            gpu.queue.write_buffer(
                &self.buffer,
                (self.rooms[run[0]].0 * size_of::<Pair>()) as u64,
                bytemuck::cast_slice(&contents),
            );
            gpu.count(|work| work.uploaded_bytes += size_of_val(&contents[..]));
        }
        self.held = weights.clone();
        true
    }
}
