//! Linear blending that halves the volume at three or more points, at the worst turn between two
//! bones.

use std::collections::BTreeMap;

use glam::{Mat3, Quat};
use rayon::prelude::*;

use crate::animation::{Deformer, Method, Pose, PoseSource};
use crate::checks::{Check, CheckContext, Finding, Severity, Site, View};
use crate::model::{JointSlot, Point};
use crate::text::count_vertices;

pub static CHECK: Check = Check {
    code: "collapse",
    title: "The skin loses volume",
    severity: Severity::Info,
    why: "Linear blending cuts the corner wherever two bones are turned far apart.",
    cure: "Check that the turn is meant. If it is, helper bones or corrective morphs keep the \
         volume in any engine.",
    view: View::BothMethods,
    find,
    repair: None,
};

/// The share of its volume that a neighbourhood keeps.
const COLLAPSED: f32 = 0.5;
/// With less on its second joint, a vertex keeps more than that under any turn.
const BLENDED: f32 = 0.12;
/// Nor can a smaller turn, in radians, collapse any blend.
const LEAST_TURN: f32 = 1.0;
const LEAST_POINTS: usize = 3;

/// Two joints of one skin that share some points.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Blend {
    skin: usize,
    joints: [JointSlot; 2],
}

impl Blend {
    /// From the first joint to the second, in the space of the mesh.
    fn turn(&self, pose: &Pose) -> Quat {
        let [one, other] = self.joints.map(|joint| {
            pose.palettes[self.skin][joint.index()]
                .to_scale_rotation_translation()
                .1
        });
        one.conjugate() * other
    }
}

struct Collapse<'a> {
    blend: Blend,
    pose: &'a Pose,
    least_volume: f32,
    points: Vec<Point>,
}

fn find(context: &CheckContext) -> Vec<Finding> {
    let poses = context.poses();
    let blends = blends(context);
    let mut found: Vec<_> = blends
        .par_iter()
        .filter_map(|(&blend, points)| collapse(context, poses, blend, points))
        .collect();
    found.sort_by(|a, b| a.least_volume.total_cmp(&b.least_volume));
    found
        .iter()
        .flat_map(|collapse| findings(context, collapse))
        .collect()
}

/// Points with stray weights or wrong bind matrices have their own findings.
fn blends(context: &CheckContext) -> BTreeMap<Blend, Vec<Point>> {
    let (rig, weld, leading) = (context.rig, context.rig.weld(), context.leading());
    let stray = context.stray_points();
    let is_sound = |point: Point| {
        !stray.contains(&point) && context.bind_faults()[weld.skin(rig, point)].is_none()
    };
    let blended: Vec<Point> = weld
        .all()
        .filter(|&point| leading[point.index()][1].weight >= BLENDED && is_sound(point))
        .collect();
    let blend_of = |point: Point| {
        let [a, b] = leading[point.index()].map(|each| each.joint);
        Blend {
            skin: weld.skin(rig, point),
            joints: [a.min(b), a.max(b)],
        }
    };
    let mut blends = BTreeMap::<_, Vec<Point>>::new();
    for same in blended.chunk_by(|&a, &b| blend_of(a) == blend_of(b)) {
        blends.entry(blend_of(same[0])).or_default().extend(same);
    }
    blends
}

/// Measured where the two joints are turned furthest apart.
fn collapse<'a>(
    context: &CheckContext,
    poses: &'a [Pose],
    blend: Blend,
    points: &[Point],
) -> Option<Collapse<'a>> {
    let pose = poses
        .iter()
        .min_by_key(|pose| blend.turn(pose).w.abs().to_bits())?;
    if blend.turn(pose).angle_between(Quat::IDENTITY) <= LEAST_TURN {
        return None;
    }
    let volume = |matrix| Mat3::from_mat4(matrix).as_dmat3().determinant();
    let kept_volume = |point: Point| {
        let vertex = context.rig.weld().vertex(point);
        let row = context.scene.unit_row(vertex)?;
        let scales = row.used().map(|each| {
            volume(pose.palettes[blend.skin][each.joint.index()]).cbrt() * f64::from(each.weight)
        });
        let blended =
            Deformer::new(context.scene, pose, vertex.part(), Method::Lbs).blend(row.used());
        Some((volume(blended) / scales.sum::<f64>().powi(3)) as f32)
    };
    let low = points
        .iter()
        .filter_map(|&point| Some((point, kept_volume(point).filter(|&kept| kept < COLLAPSED)?)));
    let (points, volumes): (Vec<Point>, Vec<f32>) = low.unzip();
    let least_volume = volumes.into_iter().fold(1.0, f32::min).max(0.0);
    (points.len() >= LEAST_POINTS).then_some(Collapse {
        blend,
        pose,
        least_volume,
        points,
    })
}

fn findings(
    context: &CheckContext,
    Collapse {
        blend,
        pose,
        least_volume,
        points,
    }: &Collapse,
) -> Vec<Finding> {
    let rig = context.rig;
    let bones = blend
        .joints
        .map(|joint| rig.skins[blend.skin].joints[joint.index()]);
    let [one, other] = bones.map(|bone| rig.nodes.label(bone));
    let turn = blend.turn(pose);
    let degrees = turn.angle_between(Quat::IDENTITY).to_degrees();
    let lower = usize::from(rig.nodes.depth(bones[1]) > rig.nodes.depth(bones[0]));
    let along = context.skeletons()[blend.skin].direction(blend.joints[lower]);
    let is_twist =
        turn.xyz().normalize_or_zero().dot(along).abs() > std::f32::consts::FRAC_1_SQRT_2;
    let verb = if is_twist { "twisted" } else { "bent" };
    let why = match pose.spec.base {
        PoseSource::Clip { .. } => format!(
            "{} Either the clip means to turn them so far, or it is wrong for this rig, as one \
             copied from a rig with other bone rolls is.",
            CHECK.why
        ),
        _ => CHECK.why.to_owned(),
    };
    let finding = |site: Site| {
        let message = format!(
            "Where {one} and {other} are {verb} {degrees:.0}° apart, {} shrink to as little as \
             {:.0}% of their volume",
            count_vertices(site.indices.len()),
            least_volume * 100.0
        );
        Finding {
            site: Some(site),
            joints: bones.to_vec(),
            worst: Some(pose.spec.clone()),
            why: why.clone(),
            ..CHECK.finding(message)
        }
    };
    context.sites_of(points).into_iter().map(finding).collect()
}
