//! Splits the vertices whose corners need different values. The copies go at the end, so every
//! other vertex keeps its number.

use std::sync::Arc;

use glam::Vec4;

use crate::model::{Influences, Surface, Topology, VertexIndex};

/// Two values that differ by less than this on every axis are one.
const SAME: f32 = 2e-3;

/// `corners` has a value for each corner of each triangle. Returns the value of each vertex, which
/// is `None` for one that no triangle uses.
pub(super) fn split_by(
    surface: &mut Surface,
    weights: &mut Arc<Influences>,
    corners: &[Vec4],
) -> Vec<Option<Vec4>> {
    let count = surface.vertex_count();
    let mut values: Vec<Option<Vec4>> = vec![None; count];
    // The copies of a vertex form a linked list.
    let mut next_copy: Vec<Option<usize>> = vec![None; count];
    let mut originals = Vec::new();
    let mut corners = corners.iter().copied();
    for primitive in surface
        .primitives
        .iter_mut()
        .filter(|each| each.topology == Topology::Triangles)
    {
        let mut indices = primitive.indices.to_vec();
        for (index, wanted) in indices.iter_mut().zip(&mut corners) {
            let mut vertex = *index as usize;
            while !values[vertex]
                .get_or_insert(wanted)
                .abs_diff_eq(wanted, SAME)
            {
                vertex = *next_copy[vertex].get_or_insert(values.len());
                if vertex == values.len() {
                    values.push(None);
                    next_copy.push(None);
                    originals.push(*index as usize);
                }
            }
            *index = vertex as u32;
        }
        if indices[..] != primitive.indices[..] {
            primitive.indices = indices.into();
        }
    }
    if !originals.is_empty() {
        add_copies(surface, &originals);
        if weights.width() > 0 {
            *weights = with_copies(weights, count, &originals).into();
        }
    }
    values
}

fn add_copies(surface: &mut Surface, originals: &[usize]) {
    fn extend<T: Copy>(list: &mut Vec<T>, originals: &[usize]) {
        if !list.is_empty() {
            let copies: Vec<T> = originals.iter().map(|&original| list[original]).collect();
            list.extend(copies);
        }
    }
    let in_file = surface.vertex_count() - surface.copied_from.len();
    for &original in originals {
        let of_file = original
            .checked_sub(in_file)
            .map_or(original as u32, |copy| surface.copied_from[copy]);
        surface.copied_from.push(of_file);
        if !surface.morphs.starts.is_empty() {
            let deltas = surface.morphs.of(VertexIndex::new(original)).to_vec();
            surface.morphs.deltas.extend(deltas);
            surface
                .morphs
                .starts
                .push(surface.morphs.deltas.len() as u32);
        }
    }
    extend(&mut surface.positions, originals);
    extend(&mut surface.normals, originals);
    extend(&mut surface.tangents, originals);
    extend(&mut surface.colours, originals);
    for set in &mut surface.uvs {
        extend(set, originals);
    }
}

fn with_copies(weights: &Influences, count: usize, originals: &[usize]) -> Influences {
    let original = |vertex: VertexIndex| {
        vertex
            .index()
            .checked_sub(count)
            .map_or(vertex, |copy| VertexIndex::new(originals[copy]))
    };
    weights.picked(count + originals.len(), original)
}
