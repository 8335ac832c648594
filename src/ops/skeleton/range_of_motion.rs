//! What a bone is worth in the clips that a game plays and the file does not have.
//!
//! The file's own clips are baked when a bone goes. Another clip is not: its turn of that bone is
//! lost, for all the skin below. So a neck or a thigh is worth far more than a fingertip, however
//! little the file's clips turn it.

use glam::DVec3;
use rustc_hash::FxHashMap;

use crate::anatomy::{Anatomy, BodyPart};
use crate::animation::{BindPose, character_size};
use crate::model::{NodeId, Scene, VertexId, VertexIndex};
use crate::ops::weights::named_row;

/// A limb, the spine or the head is given up only to avoid an RMS distance of this share of the
/// size in the file's clips.
const FULL_WORTH: f64 = 0.006;
/// The share of the full worth for a bone of which only the shape is known, and for the middle of a
/// human spine.
const UNKNOWN_RANGE: f64 = 0.5;
/// The share for the other bones of a human: collarbones, fingers, toes and helpers, which other
/// clips turn little.
const NARROW_RANGE: f64 = 0.15;
/// A bone has its whole share if a turn of one radian moves the skin as a whole (RMS) by this share
/// of the size.
const WIDE_SWEEP: f64 = 0.006;
const SAMPLED_TRIANGLES: usize = 100_000;

/// The skin below a bone, as sums from which its spread round any point follows.
#[derive(Clone, Copy, Default)]
struct SkinMoments {
    area: f64,
    /// The sum of area times place.
    first_moment: DVec3,
    /// The sum of area times the square of the distance from the origin.
    second_moment: f64,
}

impl SkinMoments {
    fn add(&mut self, other: Self) {
        self.area += other.area;
        self.first_moment += other.first_moment;
        self.second_moment += other.second_moment;
    }

    fn inertia_round(&self, pivot: DVec3) -> f64 {
        self.second_moment - 2.0 * self.first_moment.dot(pivot) + self.area * pivot.length_squared()
    }
}

/// The worth of each node, in square metres. It is added to the mean squared distance that the
/// node's loss causes in the file's clips.
pub fn worth_in_other_clips(scene: &Scene, bind: &BindPose) -> Vec<f64> {
    let rig = &scene.rig;
    let mut below = own_skin(scene, bind);
    let whole_area: f64 = below.iter().map(|skin| skin.area).sum();
    for &node in rig.nodes.parents_first().iter().rev() {
        if let Some(parent) = rig.nodes[node].parent {
            let skin = below[node.index()];
            below[parent.index()].add(skin);
        }
    }
    let size = f64::from(character_size(rig, bind));
    let parts = human_parts(scene);
    let worth = |(node, skin): (usize, &SkinMoments)| {
        let pivot = bind.world_from_node[node].w_axis.truncate().as_dvec3();
        let sweep = (skin.inertia_round(pivot) / whole_area).sqrt() / size;
        let by_shape = if sweep > 0.0 {
            (sweep / WIDE_SWEEP).powi(2).min(1.0)
        } else {
            0.0
        };
        let importance = match &parts {
            Some(parts) => human_importance(parts.get(&NodeId(node as u32)).copied(), by_shape),
            None => UNKNOWN_RANGE * by_shape,
        };
        (FULL_WORTH * size * importance).powi(2)
    };
    below.iter().enumerate().map(worth).collect()
}

/// The share of the full worth that a bone of a human body has.
fn human_importance(part: Option<BodyPart>, by_shape: f64) -> f64 {
    use BodyPart::*;
    match part {
        Some(Hips | Spine | UpperChest | Neck | Head) => 1.0,
        Some(UpperArm | LowerArm | Hand | UpperLeg | LowerLeg | Foot) => 1.0,
        Some(Chest) => UNKNOWN_RANGE,
        _ => NARROW_RANGE * by_shape,
    }
}

/// The part that each bone is. `None` unless the rig has a human body.
fn human_parts(scene: &Scene) -> Option<FxHashMap<NodeId, BodyPart>> {
    /// A spine of more bones than this is cut finer than any clip needs.
    const MOST_SPINE_BONES: usize = 4;
    let anatomy = Anatomy::of(scene).filter(|anatomy| !anatomy.is_four_legged)?;
    let spine = anatomy
        .spine
        .iter()
        .filter(|_| anatomy.spine.len() <= MOST_SPINE_BONES);
    let by_role = anatomy.roles.iter().map(|(role, &bone)| (bone, role.part));
    Some(
        spine
            .map(|&bone| (bone, BodyPart::Spine))
            .chain(by_role)
            .collect(),
    )
}

/// The skin that each node moves itself. It goes by area, because fingers and faces have many
/// vertices for their size.
fn own_skin(scene: &Scene, bind: &BindPose) -> Vec<SkinMoments> {
    let rig = &scene.rig;
    let triangles = || {
        rig.skinned_parts().flat_map(|part| {
            rig.surface_of(part)
                .triangles()
                .map(move |corners| corners.map(|corner| VertexId::new(part, VertexIndex(corner))))
        })
    };
    let mut skins = vec![SkinMoments::default(); rig.nodes.len()];
    for corners in triangles().step_by(triangles().count() / SAMPLED_TRIANGLES + 1) {
        let places = corners.map(|vertex| bind.place(rig, vertex).as_dvec3());
        let triangle_area = (places[1] - places[0])
            .cross(places[2] - places[0])
            .length();
        if !triangle_area.is_finite() {
            continue;
        }
        for (vertex, place) in corners.into_iter().zip(places) {
            for (bone, weight) in named_row(scene, vertex) {
                let area = triangle_area * f64::from(weight);
                skins[bone.index()].add(SkinMoments {
                    area,
                    first_moment: area * place,
                    second_moment: area * place.length_squared(),
                });
            }
        }
    }
    skins
}
