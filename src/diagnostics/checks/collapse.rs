use glam::{Mat3, Quat};
use rayon::prelude::*;
use std::collections::BTreeMap;

use crate::diagnostics::{Check, Finding, Severity, Study, View};
use crate::pose::{Deformer, Method, Pose};
use crate::scene::{JointSlot, Point};

pub static CHECK: Check = Check {
    code: "collapse",
    title: "Linear blending loses volume",
    severity: Severity::Info,
    why: "Averaging positions cuts the corner of a sharp bend or twist. That is the method's fault, not the data's.",
    cure: "Compare with DQS. Twist bones or corrective morphs keep the volume in any engine.",
    view: View::BothMethods,
    find,
    repair: None,
};

/// The share of its volume that a neighbourhood keeps.
const COLLAPSED: f32 = 0.5;
/// With less on its second joint, a vertex keeps more than that under any turn.
const BLENDED: f32 = 0.12;
const LEAST_POINTS: usize = 3;

fn find(study: &Study) -> Vec<Finding> {
    let (rig, weld, leading, poses) = (study.rig, study.rig.weld(), study.leading(), study.poses());
    let mut blends = BTreeMap::<(usize, [JointSlot; 2]), Vec<Point>>::new();
    // Where the data is at fault, the method is not to blame.
    let stray = study.stray_points();
    let is_sound =
        |point: Point| !stray.contains(&point) && study.bind_faults()[weld.skin(rig, point)].is_none();
    let blended: Vec<Point> =
        weld.all().filter(|&point| leading[point.index()][1].weight >= BLENDED && is_sound(point)).collect();
    let key = |point: Point| {
        let [a, b] = leading[point.index()].map(|each| each.joint);
        (weld.skin(rig, point), [a.min(b), a.max(b)])
    };
    blended
        .chunk_by(|&a, &b| key(a) == key(b))
        .for_each(|same| blends.entry(key(same[0])).or_default().extend(same));

    // Each blend is measured where its two joints are turned furthest apart.
    let collapsed = |(&(skin, joints), points): (&(usize, [JointSlot; 2]), &Vec<Point>)| {
        let turn = |pose: &Pose, joint: JointSlot| {
            pose.palettes[skin][joint.index()].to_scale_rotation_translation().1
        };
        let pose = poses
            .iter()
            .min_by_key(|pose| Quat::dot(turn(pose, joints[0]), turn(pose, joints[1])).abs().to_bits())?;
        let volume = |matrix| Mat3::from_mat4(matrix).as_dmat3().determinant();
        let kept = |point: Point| {
            let (vertex, row) = (weld.vertex(point), study.scene.unit_row(weld.vertex(point))?);
            let alone: f64 = row
                .used()
                .map(|each| volume(pose.palettes[skin][each.joint.index()]).cbrt() * f64::from(each.weight))
                .sum();
            Some(
                (volume(Deformer::new(study.scene, pose, vertex.part(), Method::Lbs).blend(row.used()))
                    / alone.powi(3)) as f32,
            )
        };
        let may_collapse = turn(pose, joints[0]).angle_between(turn(pose, joints[1])) > 1.0;
        let low: Vec<(Point, f32)> = points
            .iter()
            .take_while(|_| may_collapse)
            .filter_map(|&point| Some((point, kept(point).filter(|&kept| kept < COLLAPSED)?)))
            .collect();
        let least = low.iter().map(|each| each.1).fold(1.0, f32::min);
        (low.len() >= LEAST_POINTS).then(|| {
            (
                least,
                joints.map(|joint| rig.skins[skin].joints[joint.index()]),
                pose,
                low.into_iter().map(|each| each.0).collect::<Vec<_>>(),
            )
        })
    };
    let mut found: Vec<_> = blends.par_iter().filter_map(collapsed).collect();
    found.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut findings = Vec::new();
    for (least, bones, pose, points) in found {
        for site in study.sites_of(&points) {
            let [one, other] = bones.map(|bone| rig.nodes.label(bone));
            let count = crate::scene::count_vertices(site.indices.len());
            let message = format!(
                "Between {one} and {other}, {count} shrink to as little as {:.0}% of their volume",
                least.max(0.0) * 100.0
            );
            findings.push(Finding {
                site: Some(site),
                joints: bones.to_vec(),
                worst: Some(pose.spec.clone()),
                ..CHECK.finding(message)
            });
        }
    }
    findings
}
