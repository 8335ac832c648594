use std::sync::Arc;

use crate::scene::{Influence, Row, Scene, VertexId};

/// Whole rows before and after an edit, so that undoing it is exact to the bit.
#[derive(Clone, Debug, Default)]
pub struct Delta {
    changes: Vec<Change>,
    /// Each change's row before, then its row after, end to end.
    slots: Vec<Influence>,
}

#[derive(Clone, Copy, Debug)]
struct Change {
    surface: u32,
    vertex: u32,
    start: usize,
    lengths: [u16; 2],
}

impl Delta {
    /// Records nothing if the vertex already has this row.
    pub fn set(&mut self, scene: &Scene, vertex: VertexId, after: &Row) {
        self.set_on_surface(scene, scene.rig.parts[vertex.part()].surface, vertex.index(), after);
    }

    pub fn set_on_surface(&mut self, scene: &Scene, surface: usize, vertex: usize, after: &Row) {
        let before = scene.weights[surface].row(vertex);
        if before != *after {
            let lengths = [&before, after].map(|row| row.slots().len() as u16);
            self.changes.push(Change {
                surface: surface as u32,
                vertex: vertex as u32,
                start: self.slots.len(),
                lengths,
            });
            self.slots.extend(before.slots().iter().chain(after.slots()));
        }
    }

    pub fn is_empty(&self) -> bool {
        self.changes.is_empty()
    }

    /// The surface and vertex of every changed row.
    pub fn places(&self) -> impl ExactSizeIterator<Item = (usize, usize)> {
        self.changes.iter().map(|change| (change.surface as usize, change.vertex as usize))
    }

    pub fn apply(&self, scene: &mut Scene) {
        self.changes
            .iter()
            .for_each(|change| self.write(scene, change, usize::from(change.lengths[0]), change.lengths[1]));
    }

    pub fn revert(&self, scene: &mut Scene) {
        self.changes.iter().rev().for_each(|change| self.write(scene, change, 0, change.lengths[0]));
    }

    fn write(&self, scene: &mut Scene, change: &Change, skip: usize, length: u16) {
        let row: Row = self.slots[change.start + skip..][..usize::from(length)].iter().copied().collect();
        Arc::make_mut(&mut scene.weights[change.surface as usize]).set_row(change.vertex as usize, &row);
    }
}
