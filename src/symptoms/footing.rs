//! The points with which a body meets its floor: its soles, and a sample of all the rest.

use glam::{Mat4, Vec3, Vec4};
use smallvec::SmallVec;

use super::extent::extent_in;
use crate::anatomy::{Anatomy, Limb, origin_in};
use crate::animation::{BindPose, Pose, PoseSource};
use crate::geometry::Bounds;
use crate::model::{NodeId, Scene, VertexId, dominant_bone, sorted_set};

const MOST_SEARCHED_VERTICES: usize = 30_000;
/// A sole is followed at its outermost vertex in each of this many directions.
const SOLE_DIRECTIONS: usize = 48;
/// The rest of the body is followed in this many directions for each bone.
const BONE_DIRECTIONS: usize = 10;
/// Without a mesh, the sole lies at least this share of the leg's length under the ankle, the foot
/// is this share long, and the top of the head is this share of the height above its joint.
const ANKLE_HEIGHT: f32 = 0.06;
const FOOT_LENGTH: f32 = 0.15;
const HEAD_HEIGHT: f32 = 0.12;
/// Without a mesh, flesh is taken to lie this share of the height under each joint.
const FLESH_DEPTH: f32 = 0.03;

/// A point that bones carry. For each it holds the place in that bone's space, times the weight.
pub(super) struct Probe(SmallVec<[(NodeId, Vec4); 4]>);

impl Probe {
    fn on(bone: NodeId, place: Vec3, pose: &[Mat4]) -> Self {
        Self(
            [(bone, pose[bone.index()].inverse() * place.extend(1.0))]
                .into_iter()
                .collect(),
        )
    }

    fn of(scene: &Scene, bind: &BindPose, vertex: VertexId) -> Option<Self> {
        let rig = &scene.rig;
        let Some(skin) = rig.skin_of(vertex.part()) else {
            let bone = dominant_bone(scene, vertex)?;
            return Some(Self::on(
                bone,
                bind.place(rig, vertex),
                &bind.world_from_node,
            ));
        };
        let position = rig.position(vertex).extend(1.0);
        let row = scene.unit_row(vertex)?;
        let terms = row.used().map(|each| {
            let slot = each.joint.index();
            (
                skin.joints[slot],
                skin.joint_from_mesh[slot] * position * each.weight,
            )
        });
        Some(Self(terms.collect()))
    }

    pub fn place(&self, pose: &[Mat4]) -> Vec3 {
        self.0
            .iter()
            .map(|&(bone, place)| pose[bone.index()] * place)
            .sum::<Vec4>()
            .truncate()
    }
}

pub struct Footing {
    /// There is one for each of the anatomy's legs.
    pub(super) soles: Vec<Vec<Probe>>,
    body: Vec<Probe>,
    /// How far the body reaches below its probes.
    flesh_depth: f32,
    /// The height in the world of the soles at rest.
    pub floor: f32,
    /// The character's height, in metres.
    pub height: f32,
}

impl Footing {
    /// `None` unless every leg has skin.
    pub fn of_skin(scene: &Scene, anatomy: &Anatomy) -> Option<Self> {
        let rig = &*scene.rig;
        let bind = BindPose::new(rig);
        let mut led = vec![Vec::new(); rig.nodes.len()];
        for vertex in rig.shown_sample(MOST_SEARCHED_VERTICES) {
            if let Some(bone) = dominant_bone(scene, vertex) {
                led[bone.index()].push((vertex, bind.place(rig, vertex)));
            }
        }
        let probes = |vertices: &[(VertexId, Vec3)], directions: usize| -> Vec<Probe> {
            let outermost = outermost(vertices, directions).into_iter();
            outermost
                .filter_map(|vertex| Probe::of(scene, &bind, vertex))
                .collect()
        };
        let sole = |leg: &Limb| {
            let bones = anatomy
                .carriers
                .below(leg.lower.unwrap_or(leg.upper))
                .into_iter();
            let skin: Vec<_> = bones
                .flat_map(|bone| led[bone.index()].iter().copied())
                .collect();
            let lowest = Bounds::of(skin.iter().map(|&(_, place)| place)).min.y;
            let top = leg
                .end_place
                .y
                .max(lowest + FOOT_LENGTH * anatomy.leg_length());
            let foot: Vec<_> = skin
                .into_iter()
                .filter(|(_, place)| place.y <= top)
                .collect();
            Some(probes(&foot, SOLE_DIRECTIONS)).filter(|sole| !sole.is_empty())
        };
        let soles: Vec<Vec<Probe>> = anatomy.legs().iter().map(sole).collect::<Option<_>>()?;
        let body = anatomy
            .bones
            .iter()
            .flat_map(|bone| probes(&led[bone.index()], BONE_DIRECTIONS))
            .collect();
        let rest = Pose::new(rig, PoseSource::Rest);
        let floor = soles
            .iter()
            .map(|sole| lowest_of(sole, &rest.world_from_node))
            .fold(f32::INFINITY, f32::min);
        let height = extent_in(scene, &rest).max.y - floor;
        (height.is_normal() && height > 0.0).then_some(Self {
            soles,
            body,
            flesh_depth: 0.0,
            floor,
            height,
        })
    }

    /// Guesses the soles of a skeleton from a pose in which it stands flat on its feet.
    pub fn of_bones(anatomy: &Anatomy, standing: &[Mat4]) -> Self {
        let leg_length = anatomy.leg_length();
        let under_foot = |leg: &Limb| {
            let joints = anatomy
                .carriers
                .below(leg.last())
                .into_iter()
                .map(|bone| origin_in(standing, bone).y);
            joints.fold(
                anatomy.end_in(leg, standing).y - ANKLE_HEIGHT * leg_length,
                f32::min,
            )
        };
        let floor = anatomy
            .legs()
            .iter()
            .map(under_foot)
            .fold(f32::INFINITY, f32::min);
        let sole = |leg: &Limb| {
            let heel = anatomy.end_in(leg, standing).with_y(floor);
            let ball = heel + anatomy.forward() * FOOT_LENGTH * leg_length;
            Vec::from([heel, ball].map(|place| Probe::on(leg.last(), place, standing)))
        };
        let joints = anatomy
            .bones
            .iter()
            .map(|&bone| (bone, origin_in(standing, bone)));
        let top = match anatomy.head {
            Some(head) => origin_in(standing, head).y,
            None => Bounds::of(joints.clone().map(|(_, place)| place)).max.y,
        };
        let height = ((top - floor) / (1.0 - HEAD_HEIGHT)).max(leg_length);
        Self {
            soles: anatomy.legs().iter().map(sole).collect(),
            body: joints
                .map(|(bone, place)| Probe::on(bone, place, standing))
                .collect(),
            flesh_depth: FLESH_DEPTH * height,
            floor,
            height,
        }
    }

    /// How far the lowest point of the soles is above the floor, in metres.
    pub fn lowest_sole(&self, pose: &[Mat4]) -> f32 {
        self.soles
            .iter()
            .map(|sole| lowest_of(sole, pose))
            .fold(f32::INFINITY, f32::min)
            - self.floor
    }

    /// The same for the whole body.
    pub fn lowest_point(&self, pose: &[Mat4]) -> f32 {
        (lowest_of(&self.body, pose) - self.flesh_depth - self.floor).min(self.lowest_sole(pose))
    }
}

fn lowest_of(probes: &[Probe], pose: &[Mat4]) -> f32 {
    probes
        .iter()
        .map(|probe| probe.place(pose).y)
        .fold(f32::INFINITY, f32::min)
}

/// The vertices that lie furthest out in evenly spread directions, of which the first is downward.
fn outermost(vertices: &[(VertexId, Vec3)], directions: usize) -> Vec<VertexId> {
    const GOLDEN_ANGLE: f32 = 2.399_963;
    let furthest = |step: usize| {
        let y = 2.0 * step as f32 / (directions - 1) as f32 - 1.0;
        let (z, x) = (step as f32 * GOLDEN_ANGLE).sin_cos();
        let way = (Vec3::new(x, 0.0, z) * (1.0 - y * y).max(0.0).sqrt()).with_y(y);
        let &(vertex, _) = vertices
            .iter()
            .max_by(|a, b| a.1.dot(way).total_cmp(&b.1.dot(way)))?;
        Some(vertex)
    };
    sorted_set((0..directions).filter_map(furthest).collect())
}
