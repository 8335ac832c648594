//! Linear blending that halves the volume at three or more points, at the worst turn between two
//! bones.

use std::collections::BTreeMap;

use glam::{Mat3, Quat};
use rayon::prelude::*;

use crate::animation::{Deformer, Method, Pose, PoseSource};
use crate::checks::repair::by_their_edits;
use crate::checks::{Check, CheckContext, Finding, Repair, Severity, Site, Tier, View};
use crate::model::{JointSlot, Point, SkinId};
use crate::ops::morphs::edits::AddCorrective;
use crate::text::count_vertices;

pub static CHECK: Check = Check {
    code: "collapse",
    title: "The skin loses volume",
    severity: Severity::Info,
    why: "Linear blending cuts the corner wherever two bones are turned far apart.",
    cure: "Check that the turn is meant. If it is, a corrective morph keeps the volume in any \
     engine, in the clips that the file has.",
    view: View::BothMethods,
    find,
    repair: Repair::fitted("Add a corrective", by_their_edits),
};

/// A neighbourhood has collapsed if it keeps less than this share of its volume.
const COLLAPSED_VOLUME: f32 = 0.5;
/// With less weight on its second joint, a vertex keeps more volume than that under any turn.
const LEAST_SECOND_WEIGHT: f32 = 0.12;
/// No smaller turn can collapse any blend.
const LEAST_TURN_RADIANS: f32 = 1.0;
/// A turn is a twist if the cosine between its axis and the bone is above this, which is 45°.
const LEAST_TWIST_COSINE: f32 = std::f32::consts::FRAC_1_SQRT_2;
const LEAST_POINTS: usize = 3;

/// Two joints of one skin that share some points.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Blend {
    skin: SkinId,
    joints: [JointSlot; 2],
}

impl Blend {
    /// The rotation from the first joint to the second, in the space of the mesh.
    fn turn(&self, pose: &Pose) -> Quat {
        let [one, other] = self.joints.map(|joint| {
            let (_, rotation, _) =
                pose.palettes[self.skin][joint.index()].to_scale_rotation_translation();
            rotation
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

/// The points that each pair of joints shares. Those with stray weights or wrong bind matrices have
/// their own findings, and are left out.
fn blends(context: &CheckContext) -> BTreeMap<Blend, Vec<Point>> {
    let rig = context.rig;
    let weld = rig.weld();
    let heaviest_two = context.heaviest_two();
    let stray = context.stray_points();
    let is_sound = |point: Point| {
        !stray.contains(&point) && context.bind_faults()[weld.skin(rig, point)].is_none()
    };
    let blended: Vec<Point> = weld
        .all()
        .filter(|&point| {
            heaviest_two[point.index()][1].weight >= LEAST_SECOND_WEIGHT && is_sound(point)
        })
        .collect();
    let blend_of = |point: Point| {
        let [a, b] = heaviest_two[point.index()].map(|each| each.joint);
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

/// Measures the volume in the pose that turns the two joints furthest apart.
fn collapse<'a>(
    context: &CheckContext,
    poses: &'a [Pose],
    blend: Blend,
    points: &[Point],
) -> Option<Collapse<'a>> {
    let pose = poses
        .iter()
        .min_by_key(|pose| blend.turn(pose).w.abs().to_bits())?;
    if blend.turn(pose).angle_between(Quat::IDENTITY) <= LEAST_TURN_RADIANS {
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
    let collapsed = points
        .iter()
        .filter_map(|&point| Some((point, kept_volume(point)?)))
        .filter(|&(_, kept)| kept < COLLAPSED_VOLUME);
    let (points, volumes): (Vec<Point>, Vec<f32>) = collapsed.unzip();
    let least_volume = volumes.into_iter().fold(1.0, f32::min).max(0.0);
    (points.len() >= LEAST_POINTS && !is_corrected(context, pose, &points)).then_some(Collapse {
        blend,
        pose,
        least_volume,
        points,
    })
}

/// Whether morphs close over half of the gap between linear blending and dual quaternions there.
fn is_corrected(context: &CheckContext, pose: &Pose, points: &[Point]) -> bool {
    let mut without = 0.0;
    let mut with = 0.0;
    for vertex in points.iter().map(|&point| context.rig.weld().vertex(point)) {
        let row = context.scene.tidy_row(vertex);
        let [linear, dual] = [Method::Lbs, Method::Dqs].map(|method| {
            let blend = Deformer::new(context.scene, pose, vertex.part(), method).blend(row.used());
            blend.transform_point3(context.rig.position(vertex))
        });
        without += linear.distance_squared(dual);
        with += pose.place(context.scene, vertex).distance_squared(dual);
    }
    with.sqrt() < without.sqrt() / 2.0
}

fn findings(context: &CheckContext, collapse: &Collapse) -> Vec<Finding> {
    let Collapse {
        blend,
        pose,
        least_volume,
        points,
    } = collapse;
    let rig = context.rig;
    let bones = blend
        .joints
        .map(|joint| rig.skins[blend.skin].joints[joint.index()]);
    let [one, other] = bones.map(|bone| rig.nodes.label(bone));
    let turn = blend.turn(pose);
    let degrees = turn.angle_between(Quat::IDENTITY).to_degrees();
    let lower = usize::from(rig.nodes.depth(bones[1]) > rig.nodes.depth(bones[0]));
    let along = context.skeletons()[blend.skin].direction(blend.joints[lower]);
    let is_twist = turn.xyz().normalize_or_zero().dot(along).abs() > LEAST_TWIST_COSINE;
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
            "Where {one} and {other} are {verb} {degrees:.0}° apart, the skin keeps as little as \
             {:.0}% of its volume at {}",
            least_volume * 100.0,
            count_vertices(site.indices.len())
        );
        Finding {
            site: Some(site),
            joints: bones.to_vec(),
            worst: Some(pose.spec.clone()),
            why: why.clone(),
            // Only a clip can drive a corrective.
            tier: pose.spec.played_clip().map(|_| Tier::Offered),
            edit: pose.spec.played_clip().map(|_| {
                AddCorrective {
                    joint: bones
                        .into_iter()
                        .max_by_key(|&bone| (rig.nodes.depth(bone), bone)),
                }
                .into()
            }),
            ..CHECK.finding(message)
        }
    };
    context.sites_of(points).into_iter().map(finding).collect()
}
