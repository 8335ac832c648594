//! A rigid mesh that hangs from a bone and touches nothing that the body holds.

use std::collections::BTreeMap;

use glam::Vec3;

use crate::anatomy::LimbKind;
use crate::animation::{BindPose, Method, Pose, PoseSource, Posed, character_size};
use crate::checks::repair::by_their_edits;
use crate::checks::{Check, CheckContext, Finding, Repair, Severity, Tier, View};
use crate::geometry::Bounds;
use crate::model::{NodeId, PartId, Rig, dominant_bone};
use crate::ops::props::{Place, Prop, grip_place};
use crate::spatial::PosedTree;

pub static CHECK: Check = Check {
    code: "prop-adrift",
    title: "A prop floats beside its bone",
    severity: Severity::Info,
    why: "A halo floats on purpose. Anything else has probably lost its offset, as when an \
     exporter takes the tail of a bone for its head.",
    cure: "Bring it to its bone, and adjust it with the handles.",
    view: View::Skeletons,
    find,
    repair: Repair::judged(Tier::Offered, "Bring it to the bone", by_their_edits),
};

/// A prop touches what is within this share of the character's size.
const TOUCHING: f32 = 0.02;
/// A prop's surface is tried at about this many triangles, each at up to this many steps along an
/// edge.
const MOST_TRIANGLES: usize = 200;
const MOST_STEPS: usize = 24;

/// All that one child of a bone holds.
struct Hanging {
    top: NodeId,
    bone: NodeId,
    parts: Vec<PartId>,
    /// Points spread over its surface.
    points: Vec<Vec3>,
}

fn find(context: &CheckContext) -> Vec<Finding> {
    let rig = context.rig;
    let by_top = props(rig);
    if by_top.is_empty() || rig.skinned_parts().next().is_none() {
        return Vec::new();
    }
    let rest = Pose::new(rig, PoseSource::Rest);
    let posed = Posed::new(context.scene, &rest, Method::Lbs);
    let reach = TOUCHING * character_size(rig, &BindPose::new(rig));
    let hanging = |(top, parts): (NodeId, Vec<PartId>)| {
        let points = surface_points(rig, &posed, &parts, reach);
        let bone = rig.bone_carrying(top)?;
        let bounds = Bounds::of(points.iter().copied());
        // A prop that is scaled to nothing is hidden.
        (bounds.diagonal() > 0.0).then_some(Hanging {
            top,
            bone,
            parts,
            points,
        })
    };
    let mut adrift: Vec<Hanging> = by_top.into_iter().filter_map(hanging).collect();
    let tree = PosedTree::of(rig, &posed, |_| true);
    // A prop that touches one which is held is held too.
    loop {
        let loose: Vec<PartId> = adrift.iter().flat_map(|prop| prop.parts.clone()).collect();
        let is_touching = |point: &Vec3| {
            tree.closest_where(&posed, *point, reach, |met| {
                !loose.contains(&met.corners[0].part())
            })
            .is_some()
        };
        let count = adrift.len();
        adrift.retain(|prop| !prop.points.iter().any(is_touching));
        if adrift.len() == count {
            break;
        }
    }
    let finding = |prop: &Hanging| {
        let shift = way_home(context, prop, &rest, &posed, &tree);
        let edit = Place {
            place: Some(rest.origin(prop.top) + shift),
            ..Place::of(Prop::Node(prop.top), rig.nodes[prop.top].parent)
        };
        let message = format!(
            "{} hangs from {} and touches nothing",
            rig.mesh_label(prop.top),
            rig.nodes.label(prop.bone)
        );
        Finding {
            node: Some(prop.top),
            joints: vec![prop.bone],
            damage: Some(shift.length()),
            worst: Some(PoseSource::Rest.into()),
            edit: Some(edit.into()),
            ..CHECK.finding(message)
        }
    };
    adrift.iter().map(finding).collect()
}

/// The shown rigid parts under bones, by the highest node above them that is no bone.
fn props(rig: &Rig) -> BTreeMap<NodeId, Vec<PartId>> {
    let is_shown = rig.default_visibility();
    let mut by_top = BTreeMap::<_, Vec<_>>::new();
    for (id, part) in PartId::enumerate(rig.parts.iter()) {
        let top = rig
            .nodes
            .lineage(part.node)
            .take_while(|&node| !rig.is_bone(node))
            .last();
        if part.skin.is_none()
            && is_shown[id]
            && let Some(top) = top
            && rig.bone_carrying(top).is_some()
        {
            by_top.entry(top).or_default().push(id);
        }
    }
    by_top
}

/// A long blade of few vertices may pass through a hand between them, so its faces get points too.
fn surface_points(rig: &Rig, posed: &Posed, parts: &[PartId], spacing: f32) -> Vec<Vec3> {
    let mut points = Vec::new();
    for &part in parts {
        let surface = rig.surface_of(part);
        let stride = surface.triangles().count().div_ceil(MOST_TRIANGLES).max(1);
        for triangle in surface.triangles().step_by(stride) {
            let [a, b, c] = triangle.map(|corner| posed.parts[part][corner as usize]);
            let steps =
                ((a.distance(b).max(a.distance(c)) / spacing) as usize).clamp(1, MOST_STEPS);
            for along_b in 0..=steps {
                let at = |along_c: usize| {
                    a + ((b - a) * along_b as f32 + (c - a) * along_c as f32) / steps as f32
                };
                points.extend((0..=steps - along_b).map(at));
            }
        }
    }
    points
}

/// A hand or a socket takes the prop's origin, or its nearest point if the origin is off the mesh.
/// Any other bone gets the prop laid on its skin.
fn way_home(
    context: &CheckContext,
    prop: &Hanging,
    rest: &Pose,
    posed: &Posed,
    tree: &PosedTree,
) -> Vec3 {
    let grip = grip_place(context.scene, rest, prop.bone);
    let nearest = prop
        .points
        .iter()
        .copied()
        .min_by_key(|point| point.distance(grip).to_bits())
        .unwrap_or(grip);
    let is_hand = context.anatomy().is_some_and(|anatomy| {
        anatomy.limbs.iter().any(|limb| {
            limb.kind == LimbKind::Arm
                && anatomy
                    .carriers
                    .lineage(prop.bone)
                    .any(|above| above == limb.last())
        })
    });
    let on_skin = tree.closest_where(posed, nearest, f32::INFINITY, |met| {
        context.rig.skin_of(met.corners[0].part()).is_some()
            && dominant_bone(context.scene, met.nearest_corner()) == Some(prop.bone)
    });
    if let Some(met) = on_skin.filter(|_| !is_hand) {
        return met.point(posed) - nearest;
    }
    let origin = rest.origin(prop.top);
    let bounds = Bounds::of(prop.points.iter().copied());
    let is_on_mesh = bounds.distance_squared(origin).sqrt() < TOUCHING * bounds.diagonal();
    grip - if is_on_mesh { origin } else { nearest }
}
