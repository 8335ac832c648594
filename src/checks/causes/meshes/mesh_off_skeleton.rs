//! A mesh that stands beside its bones.
//!
//! Where a bone takes over from its parent, the skin forms a ring round the joint. On a sound rig
//! the rings' centres scatter closely round their joints. Here they all lie off in one direction.

use std::collections::BTreeMap;

use glam::{Mat4, Vec3};
use rayon::prelude::*;

use crate::animation::{Pose, PoseSource};
use crate::checks::{Check, CheckContext, Finding, Repair, Severity, Tier, View};
use crate::engines::Engine;
use crate::geometry::{Bounds, median};
use crate::model::{JointSlot, Point, Scene, SkinId};
use crate::ops::{Context, EditError, Edited};

pub static CHECK: Check = Check {
    code: "mesh-off-skeleton",
    title: "The mesh stands beside its bones",
    severity: Severity::Warning,
    why: "Each limb turns about a point outside it, so the character flails as soon as a \
         clip plays. The mesh or the armature was probably moved after binding.",
    cure: "Move the mesh back onto its bones.",
    view: View::Skeletons,
    find,
    repair: Repair::judged(Tier::All, "Move it back", repair),
};

/// With fewer rings, a common offset may be chance.
const FEWEST_RINGS: usize = 6;
/// A denser mesh is sampled.
const POINTS_PER_JOINT: usize = 1000;
/// The offset must be at least this share of the diagonal of the box round the rings.
const LEAST_OFFSET: f32 = 0.08;
/// Half of the rings must agree with the common offset to within this share of its length.
const MOST_SCATTER: f32 = 0.35;

/// How far a skin's meshes stand from its bones, in the meshes' own space.
struct Offset {
    skin: SkinId,
    in_mesh: Vec3,
}

fn find(context: &CheckContext) -> Vec<Finding> {
    let rig = context.rig;
    let finding = |offset: &Offset| {
        let rest = Pose::new(rig, PoseSource::Rest);
        let in_world = rest.palettes[offset.skin][0].transform_vector3(offset.in_mesh);
        let mut parts = rig
            .skinned_parts()
            .filter(|&part| rig.parts[part].skin == Some(offset.skin));
        let name = rig.mesh_label(rig.parts[parts.next()?].node);
        Some(Finding {
            skin: Some(offset.skin),
            damage: Some(in_world.length()),
            worst: Some(PoseSource::Rest.into()),
            repaired: Some(moved_back(context.scene, [offset])),
            ..CHECK.finding(format!("{name} stands beside its bones"))
        })
    };
    offsets(context).iter().filter_map(finding).collect()
}

fn offsets(context: &CheckContext) -> Vec<Offset> {
    let rings = Vec::from_iter(ring_centres(context));
    let mut offsets = Vec::new();
    for of_skin in rings.chunk_by(|a, b| a.0.0 == b.0.0) {
        let ((skin, _), _) = of_skin[0];
        let matrices = &context.rig.skins[skin].joint_from_mesh;
        let from_joint = |&((_, joint), centre): &((SkinId, JointSlot), Vec3)| {
            centre - matrices[joint.index()].inverse().w_axis.truncate()
        };
        let each: Vec<Vec3> = of_skin
            .iter()
            .map(from_joint)
            .filter(|off| off.is_finite())
            .collect();
        if each.len() < FEWEST_RINGS {
            continue;
        }
        let middle =
            |of: &dyn Fn(&Vec3) -> f32| median(each.iter().map(of).collect()).unwrap_or(0.0);
        let common = Vec3::from_array([0, 1, 2].map(|axis| middle(&|off| off[axis])));
        let scatter = middle(&|off| off.distance(common));
        let size = Bounds::of(of_skin.iter().map(|&(_, centre)| centre)).diagonal();
        let is_off =
            common.length() > LEAST_OFFSET * size && scatter < MOST_SCATTER * common.length();
        // Wrong bind matrices put the joints anywhere, and have a finding of their own.
        if is_off && context.bind_faults()[skin].is_none() {
            offsets.push(Offset {
                skin,
                in_mesh: common,
            });
        }
    }
    offsets
}

/// For each joint, the middle of the edges on which it takes over from the bone above it.
fn ring_centres(context: &CheckContext) -> BTreeMap<(SkinId, JointSlot), Vec3> {
    let rig = context.rig;
    let weld = rig.weld();
    let heaviest = context.heaviest_two();
    let leader = |point: Point| {
        let [first, _] = heaviest[point.index()];
        (first.weight > 0.0).then_some(first.joint)
    };
    let stored = |point: Point| {
        let vertex = weld.vertex(point);
        rig.surface_of(vertex.part()).positions[vertex.index()]
    };
    let on_ring = |point: Point| {
        let joint = leader(point)?;
        let skin = weld.skin(rig, point);
        let bone_of = |joint| rig.skins[skin].node(joint);
        let is_led_from_above = |&&other: &&Point| {
            leader(other).is_some_and(|theirs| {
                theirs != joint
                    && bone_of(joint).and_then(|bone| rig.parent_bone(bone)) == bone_of(theirs)
            })
        };
        let other = weld.neighbours(point).iter().find(is_led_from_above)?;
        Some(((skin, joint), stored(point).midpoint(stored(*other))))
    };
    // The middle of a box does not lean to the side on which the mesh is denser, as a mean would.
    let mut rings = BTreeMap::<_, Vec<Vec3>>::new();
    let stride = weld.len() / (POINTS_PER_JOINT * rig.bones().count().max(1)) + 1;
    for (ring, place) in weld
        .par_all()
        .step_by(stride)
        .filter_map(on_ring)
        .collect::<Vec<_>>()
    {
        rings.entry(ring).or_default().push(place);
    }
    let centre = |places: Vec<Vec3>| {
        let bounds = Bounds::of(places);
        bounds.min.midpoint(bounds.max)
    };
    rings
        .into_iter()
        .map(|(ring, places)| (ring, centre(places)))
        .collect()
}

/// The bind matrices take up the offset, so no vertex has to be rewritten.
fn moved_back<'a>(scene: &Scene, offsets: impl IntoIterator<Item = &'a Offset>) -> Scene {
    scene.with_rig(|rig| {
        for offset in offsets {
            for matrix in &mut rig.skins[offset.skin].joint_from_mesh {
                *matrix *= Mat4::from_translation(-offset.in_mesh);
            }
        }
    })
}

fn repair(scene: &Scene, context: &Context, findings: &[&Finding]) -> Result<Edited, EditError> {
    let mut offsets = offsets(&CheckContext::new(scene, Engine::GLTF, context.progress));
    offsets.retain(|offset| {
        findings
            .iter()
            .any(|finding| finding.skin == Some(offset.skin))
    });
    Ok(moved_back(scene, &offsets).into())
}
