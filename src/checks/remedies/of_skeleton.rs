//! Remedies for one bone whose bind matrix and rest transform disagree.

use super::Remedy;
use crate::animation::{BindPose, Pose, PoseSource, affine};
use crate::model::{Local, NodeId, Scene};

pub(super) fn remedies(scene: &Scene, bones: &[NodeId]) -> Vec<Remedy> {
    let bind = BindPose::new(&scene.rig);
    if !bind.differs_from_rest {
        return Vec::new();
    }
    let rest = Pose::new(&scene.rig, PoseSource::Rest);
    let of_bone = |&bone: &NodeId| [rebound(scene, &rest, bone), returned(scene, &bind, bone)];
    bones.iter().flat_map(of_bone).flatten().collect()
}

/// The bone's skin stands at rest where a neighbouring bone would put it.
fn rebound(scene: &Scene, rest: &Pose, bone: NodeId) -> Option<Remedy> {
    let rig = &scene.rig;
    let above = rig.nodes.lineage(bone).skip(1);
    let neighbours: Vec<NodeId> = above
        .chain(rig.nodes.children(bone).iter().copied())
        .collect();
    let mut skins = rig.skins.to_vec();
    for (skin, palette) in skins.iter_mut().zip(&rest.palettes) {
        let neighbour = neighbours.iter().find_map(|&other| skin.slot(other));
        if let Some((own, neighbour)) = skin.slot(bone).zip(neighbour) {
            let joint_from_mesh = affine(rest.world(bone).inverse() * palette[neighbour.index()]);
            if !joint_from_mesh.is_finite() {
                return None;
            }
            skin.joint_from_mesh[own.index()] = joint_from_mesh;
        }
    }
    (skins != *rig.skins).then(|| Remedy {
        verb: "Correct its matrix",
        advice: format!(
            "Give {} the bind matrix of the place where it rests.",
            rig.nodes.label(bone)
        ),
        scene: scene.with_rig(|rig| rig.skins = skins.into()),
    })
}

fn returned(scene: &Scene, bind: &BindPose, bone: NodeId) -> Option<Remedy> {
    let rig = &scene.rig;
    let bound = bind.locals[bone.index()];
    (bound != rig.nodes[bone].rest && bound.has_parts()).then(|| Remedy {
        verb: "Put the bone back",
        advice: format!(
            "Let {} rest where the skin was bound to it.",
            rig.nodes.label(bone)
        ),
        scene: scene.with_rig(|rig| {
            rig.edit_nodes(|nodes| {
                nodes[bone.index()].rest = Local::Parts(bound.parts());
                nodes[bone.index()].raw_rotation = None;
            });
        }),
    })
}
