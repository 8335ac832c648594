//! Plants the faults of the sample's faulty twin.

use glam::{Vec3, vec3};

use crate::glb::Piece;
use crate::skeleton::Skeleton;
use crate::weights::{BLANK, Row};

pub fn plant(skeleton: &Skeleton, pieces: &mut [Piece]) {
    let joint = |name| skeleton.index(name) as u8;
    // The back of the left hand follows the right thigh.
    let back_of_hand = skeleton.bone("Hand.L").along(0.6) + vec3(0.02, 0.025, 0.0);
    change_nearest(pieces, "Body", back_of_hand, 9, |_| {
        [
            (joint("Thigh.R"), 0.625),
            (joint("Hand.L"), 0.375),
            BLANK,
            BLANK,
        ]
    });
    // The weights of a patch of the shirt do not sum to 1.
    change_nearest(pieces, "Shirt", vec3(-0.08, 1.37, 0.13), 40, |row| {
        row.map(|(bone, weight)| (bone, weight * 0.97))
    });
    // A few vertices of a boot have no weight.
    change_nearest(pieces, "Boots", vec3(0.12, 0.16, -0.07), 3, |_| [BLANK; 4]);
    // The right elbow has no falloff.
    let elbow = [joint("UpperArm.R"), joint("Forearm.R")];
    for row in &mut pieces[0].rows {
        let [(first, _), (second, _), ..] = *row;
        if elbow.contains(&first) && elbow.contains(&second) {
            *row = [(first, 1.0), BLANK, BLANK, BLANK];
        }
    }
}

/// Changes the weights of the `count` vertices of a piece that lie nearest to a point.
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
