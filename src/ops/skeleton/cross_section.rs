//! Finds the middle of a limb where a plane cuts across it.

use glam::Vec3;

use crate::anatomy::origin_in;
use crate::animation::{BindPose, bone_segments};
use crate::geometry::Bounds;
use crate::model::{NodeId, Scene, VertexId, VertexIndex, dominant_bone};

/// The middle of the cut through the bone's limb at this place of the bind pose. `None` if the cut
/// meets none of the limb's skin.
pub fn middle_of_cut(scene: &Scene, bind: &BindPose, bone: NodeId, place: Vec3) -> Option<Vec3> {
    let rig = &*scene.rig;
    let along = direction(scene, bind, bone)?;
    let (across, up) = along.any_orthonormal_pair();
    let limb = limb_bones(scene, bone);
    let is_of_limb = |vertex| dominant_bone(scene, vertex).is_some_and(|own| limb.contains(&own));
    let mut cut = Vec::new();
    for part in rig.part_ids() {
        for triangle in rig.surface_of(part).triangles() {
            let corners = triangle.map(|corner| VertexId::new(part, VertexIndex(corner)));
            let [a, b, c] = corners.map(|corner| bind.place(rig, corner) - place);
            for [from, to] in [[a, b], [b, c], [c, a]] {
                let [start, end] = [from.dot(along), to.dot(along)];
                if (start < 0.0) != (end < 0.0) && corners.into_iter().any(is_of_limb) {
                    let met = from.lerp(to, start / (start - end));
                    cut.push(Vec3::new(met.dot(across), met.dot(up), 0.0));
                }
            }
        }
    }
    // The middle of a box does not lean to the side on which the mesh is denser, as a mean would.
    let bounds = Bounds::of(cut);
    (!bounds.is_empty()).then(|| place + across * bounds.centre().x + up * bounds.centre().y)
}

/// The way through the joint: from the joint before it, unless the body branches there, to those
/// after it.
fn direction(scene: &Scene, bind: &BindPose, bone: NodeId) -> Option<Vec3> {
    let segments = bone_segments(&scene.rig, &bind.world_from_node);
    let tails = segments
        .iter()
        .filter(|(owner, ..)| *owner == bone)
        .map(|&(_, _, tail)| tail);
    let start = unbranched_parent(scene, bone).unwrap_or(bone);
    (Bounds::of(tails).centre() - origin_in(&bind.world_from_node, start)).try_normalize()
}

/// The parent, unless that carries other limbs too, as the hips do.
fn unbranched_parent(scene: &Scene, bone: NodeId) -> Option<NodeId> {
    let rig = &*scene.rig;
    let parent = rig.parent_bone(bone)?;
    // A twist bone carries no other bone.
    let starts_limb = |other: NodeId| {
        other != bone
            && rig.parent_bone(other) == Some(parent)
            && rig
                .nodes
                .children(other)
                .iter()
                .any(|&child| rig.is_bone(child))
    };
    (!rig.bones().any(starts_limb)).then_some(parent)
}

/// The bones whose skin lies round a joint.
fn limb_bones(scene: &Scene, bone: NodeId) -> Vec<NodeId> {
    let rig = &*scene.rig;
    let parent = unbranched_parent(scene, bone);
    let is_near = |&other: &NodeId| {
        let above = rig.parent_bone(other);
        let is_next = above == Some(bone) && unbranched_parent(scene, other).is_some();
        other == bone || is_next || (parent.is_some() && (Some(other) == parent || above == parent))
    };
    rig.bones().filter(is_near).collect()
}
