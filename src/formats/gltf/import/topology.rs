//! Turns strips, fans and loops into plain lists of lines or triangles.

use crate::formats::gltf::primitives::{
    LINE_LOOP, LINE_STRIP, LINES, POINTS, TRIANGLE_FAN, TRIANGLE_STRIP, TRIANGLES,
};
use crate::model::{Indices, Topology};

/// The primitive's corners as a plain list. `None` if the mode is unknown.
pub fn unroll(mode: Option<usize>, listed: Indices) -> Option<(Topology, Indices)> {
    let unrolled = match mode? {
        POINTS => (Topology::Points, listed),
        LINES => (Topology::Lines, listed),
        LINE_LOOP => (Topology::Lines, line_loop(&listed).into()),
        LINE_STRIP => (Topology::Lines, line_strip(&listed).into()),
        TRIANGLES => (Topology::Triangles, listed),
        TRIANGLE_STRIP => (Topology::Triangles, triangle_strip(&listed).into()),
        TRIANGLE_FAN => (Topology::Triangles, triangle_fan(&listed).into()),
        _ => return None,
    };
    Some(unrolled)
}

fn line_strip(listed: &[u32]) -> Vec<u32> {
    listed.windows(2).flatten().copied().collect()
}

fn line_loop(listed: &[u32]) -> Vec<u32> {
    let mut lines = line_strip(listed);
    lines.extend(listed.last());
    lines.extend(listed.first());
    lines
}

/// Every second triangle has two corners swapped, so that all face the same way.
fn triangle_strip(listed: &[u32]) -> Vec<u32> {
    let triangles = listed.windows(3).enumerate();
    triangles
        .flat_map(|(at, corners)| [corners[0], corners[1 + at % 2], corners[2 - at % 2]])
        .collect()
}

fn triangle_fan(listed: &[u32]) -> Vec<u32> {
    listed
        .windows(3)
        .flat_map(|corners| [corners[1], corners[2], listed[0]])
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn strips_fans_and_loops_keep_their_winding() {
        let unrolled = |mode| {
            let (_, indices) = unroll(Some(mode), vec![0, 1, 2, 3].into()).unwrap();
            indices.to_vec()
        };
        assert_eq!(unrolled(2), [0, 1, 1, 2, 2, 3, 3, 0]);
        assert_eq!(unrolled(3), [0, 1, 1, 2, 2, 3]);
        assert_eq!(unrolled(5), [0, 1, 2, 1, 3, 2]);
        assert_eq!(unrolled(6), [1, 2, 0, 2, 3, 0]);
    }
}
