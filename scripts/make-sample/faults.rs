//! The faults of the twin.

use glam::{Vec3, vec3};

use crate::glb::Piece;
use crate::skeleton::Skeleton;
use crate::weights::{BLANK, Row};

pub fn plant(skeleton: &Skeleton, pieces: &mut [Piece]) {
    let joint = |name| skeleton.index(name) as u8;
    let back_of_hand = skeleton.bone("Hand.L").along(0.6) + vec3(0.02, 0.025, 0.0);
    change_nearest(pieces, "Body", back_of_hand, 9, |_| {
        [
            (joint("Thigh.R"), 0.625),
            (joint("Hand.L"), 0.375),
            BLANK,
            BLANK,
        ]
    });
    change_nearest(pieces, "Shirt", vec3(-0.08, 1.37, 0.13), 40, |row| {
        row.map(|(bone, weight)| (bone, weight * 0.97))
    });
    change_nearest(pieces, "Boots", vec3(0.12, 0.16, -0.07), 3, |_| [BLANK; 4]);
    // A right elbow with no falloff.
    let elbow = [joint("UpperArm.R"), joint("Forearm.R")];
    for row in pieces[0]
        .rows
        .iter_mut()
        .filter(|row| elbow.contains(&row[0].0) && elbow.contains(&row[1].0))
    {
        *row = [(row[0].0, 1.0), BLANK, BLANK, BLANK];
    }
}

fn change_nearest(
    pieces: &mut [Piece],
    name: &str,
    to: Vec3,
    count: usize,
    change: impl Fn(Row) -> Row,
) {
    let piece = pieces
        .iter_mut()
        .find(|piece| piece.name == name)
        .expect("a piece of the figure");
    let mut vertices: Vec<usize> = (0..piece.rows.len()).collect();
    vertices.sort_by_key(|&vertex| piece.mesh.positions[vertex].distance(to).to_bits());
    for &vertex in &vertices[..count] {
        piece.rows[vertex] = change(piece.rows[vertex]);
    }
}
