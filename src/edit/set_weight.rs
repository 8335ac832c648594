//! Sets one weight. Adding an influence is setting a new one, and removing it is setting it to 0.

use super::Delta;
use crate::scene::{Influence, JointSlot, Rig, Row, Scene, Skin, VertexId};

/// With `normalize`, the weight stays as given and the vertex's other weights absorb the difference.
/// If it has no others, the bone's parent does, or else its child.
pub fn set_weight(
    scene: &Scene,
    vertices: &[VertexId],
    joint: JointSlot,
    weight: f32,
    normalize: bool,
) -> Delta {
    let mut delta = Delta::default();
    for &vertex in vertices.iter().filter(|_| weight.is_finite()) {
        let Some(skin) = scene.rig.skin_of(vertex.part()) else { continue };
        let (format, joint_count) = (scene.influences(vertex.part()).format(), skin.joints.len());
        let weight = if joint.index() < joint_count { format.round(weight.clamp(0.0, 1.0)) } else { 0.0 };
        let mut others =
            scene.row(vertex).used().filter(|each| each.joint != joint).collect::<Row>().tidied(joint_count);
        if normalize && others.slots().is_empty() {
            others = relative(&scene.rig, skin, joint)
                .map(|joint| Influence { joint, weight: 1.0 })
                .into_iter()
                .collect();
        }
        let row = others.used().chain([Influence { joint, weight }]).collect::<Row>().tidied(joint_count);
        let settled = if normalize { row.normalized(format, Some(joint)) } else { Some(row.rounded(format)) };
        settled.into_iter().for_each(|row| delta.set(scene, vertex, &row));
    }
    delta
}

/// Gives vertices of one skin a whole new row.
pub fn set_row(scene: &Scene, vertices: &[VertexId], row: &Row, normalize: bool) -> Delta {
    let mut delta = Delta::default();
    for &vertex in vertices {
        let Some(skin) = scene.rig.skin_of(vertex.part()) else { continue };
        let (format, tidy) = (scene.influences(vertex.part()).format(), row.tidied(skin.joints.len()));
        let settled = if normalize { tidy.normalized(format, None) } else { Some(tidy.rounded(format)) };
        settled.into_iter().for_each(|row| delta.set(scene, vertex, &row));
    }
    delta
}

fn relative(rig: &Rig, skin: &Skin, joint: JointSlot) -> Option<JointSlot> {
    let node = skin.node(joint)?;
    rig.nodes
        .lineage(node)
        .skip(1)
        .chain(rig.nodes.children(node).iter().copied())
        .find_map(|other| skin.slot(other))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene::fixtures::{self, row, tube, tube_vertex};

    fn after(before: &[(u16, f32)], joint: u16, weight: f32, normalize: bool) -> Row {
        let (mut scene, vertex) = (tube(6), tube_vertex(0, 1));
        fixtures::set_row(&mut scene, vertex, before);
        let delta = set_weight(&scene, &[vertex], JointSlot(joint), weight, normalize);
        delta.apply(&mut scene);
        let result = scene.row(vertex);
        delta.revert(&mut scene);
        assert_eq!(scene.row(vertex), row(before));
        result
    }

    #[test]
    fn the_others_absorb_the_difference_unless_told_not_to() {
        let before = [(0, 0.25), (1, 0.5625), (2, 0.1875)];
        assert_eq!(after(&before, 0, 0.5, true), row(&[(0, 0.5), (1, 0.375), (2, 0.125)]));
        assert_eq!(after(&before, 0, 0.5, false), row(&[(1, 0.5625), (0, 0.5), (2, 0.1875)]));
        assert_eq!(after(&before, 0, 0.0, true), row(&[(1, 0.75), (2, 0.25)]));
        assert_eq!(after(&before, 0, 1.0, true), row(&[(0, 1.0)]));
    }

    #[test]
    fn a_lone_weight_hands_the_rest_to_its_parent_or_child() {
        assert_eq!(after(&[(3, 1.0)], 3, 0.75, true), row(&[(3, 0.75), (2, 0.25)]));
        assert_eq!(after(&[(0, 1.0)], 0, 0.0, true), row(&[(1, 1.0)]));
    }

    #[test]
    fn a_fifth_influence_is_kept_and_faults_are_dropped() {
        let four = [(0, 0.25), (1, 0.25), (2, 0.25), (3, 0.25)];
        assert_eq!(
            after(&four, 5, 0.5, true),
            row(&[(5, 0.5), (0, 0.125), (1, 0.125), (2, 0.125), (3, 0.125)])
        );
        assert_eq!(after(&[(99, 0.5), (1, f32::NAN), (2, 0.25)], 99, 0.0, true), row(&[(2, 1.0)]));
    }
}
