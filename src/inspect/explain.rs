//! The arithmetic that puts one vertex where it is, step by step.

use glam::{Mat4, Vec3};

use super::morphs::{MorphShare, morph_shares};
use crate::animation::{Deformer, Method, Playhead, Pose, PoseSource, Span, apply};
use crate::model::{
    Channel, Influence, Interpolation, JointSlot, Local, NodeId, Property, Rig, Row, Scene, Skin,
    Transform, VertexId,
};

/// A total that misses 1 by no more than this is only off by rounding, and shows no pull.
const SUM_TOLERANCE: f32 = 1e-5;

/// What one influence contributes.
#[derive(Clone, Debug)]
pub struct Term {
    /// `None` on a rigid mesh, whose one term is its own node.
    pub slot: Option<JointSlot>,
    pub node: NodeId,
    pub weight: f32,
    pub joint_from_mesh: Mat4,
    pub world_from_joint: Mat4,
    pub world_from_mesh: Mat4,
    /// Where this joint alone would put the vertex.
    pub point: Vec3,
    /// The point times the weight.
    pub share: Vec3,
}

/// Every step of skinning one vertex in one pose.
#[derive(Clone, Debug)]
pub struct BlendBreakdown {
    pub vertex: VertexId,
    pub stored_position: Vec3,
    pub morph_offset: Vec3,
    /// What each morph target adds to that.
    pub morphs: Vec<MorphShare>,
    pub terms: Vec<Term>,
    /// For each slot that moves nothing, the reason why.
    pub ignored: Vec<String>,
    pub total: f32,
    /// The share that the total leaves short of 1 and the point that it pulls to, where that is not
    /// the origin.
    pub pull: Option<(f32, Vec3)>,
    pub lbs: Vec3,
    pub dqs: Vec3,
    pub stored_normal: Option<Vec3>,
    pub method: Method,
    /// The normal as `method` skins it.
    pub normal: Option<Vec3>,
}

impl BlendBreakdown {
    /// Works through the weights of `row`, which need not be those that the vertex has.
    pub fn new(scene: &Scene, pose: &Pose, vertex: VertexId, row: &Row, method: Method) -> Self {
        let rig = &scene.rig;
        let part = vertex.part();
        let index = vertex.in_surface();
        let deformer = |method| Deformer::new(scene, pose, part, method);
        let stored_position = rig.surface_of(part).positions[index];
        let morph_offset = deformer(method).morph(index).position;
        let term = |slot, node, weight, joint_from_mesh| {
            let world_from_joint = pose.world(node);
            let world_from_mesh = world_from_joint * joint_from_mesh;
            let point = apply(&world_from_mesh, stored_position + morph_offset);
            Term {
                slot,
                node,
                weight,
                joint_from_mesh,
                world_from_joint,
                world_from_mesh,
                point,
                share: point * weight,
            }
        };
        let mut terms = Vec::new();
        let mut ignored = Vec::new();
        if let Some(skin) = rig.skin_of(part) {
            for each in row.used() {
                if let Some(node) = skin.node(each.joint)
                    && each.weight.is_finite()
                {
                    let joint_from_mesh = skin.joint_from_mesh[each.joint.index()];
                    terms.push(term(Some(each.joint), node, each.weight, joint_from_mesh));
                } else {
                    ignored.push(why_ignored(rig, pose, skin, each));
                }
            }
        } else {
            terms.push(term(None, rig.parts[part].node, 1.0, Mat4::IDENTITY));
        }
        let slots = || row.slots().iter().copied();
        let total = terms.iter().fold(0.0, |total, term| total + term.weight);
        let anchor = pose.anchor(rig, part);
        Self {
            vertex,
            stored_position,
            morph_offset,
            morphs: morph_shares(rig, pose, vertex),
            total,
            pull: (anchor != Vec3::ZERO && (total - 1.0).abs() > SUM_TOLERANCE)
                .then_some((1.0 - total, anchor)),
            terms,
            ignored,
            lbs: deformer(Method::Lbs).position_with(index, slots()),
            dqs: deformer(Method::Dqs).position_with(index, slots()),
            stored_normal: rig.surface_of(part).normals.get(index.index()).copied(),
            method,
            normal: deformer(method).normal_with(index, slots()),
        }
    }

    pub fn result(&self) -> Vec3 {
        if self.method == Method::Lbs {
            self.lbs
        } else {
            self.dqs
        }
    }
}

/// Explains an influence whose joint is not in the skin, or whose weight is not finite.
fn why_ignored(rig: &Rig, pose: &Pose, skin: &Skin, influence: Influence) -> String {
    let Influence { joint, weight } = influence;
    match skin.node(joint) {
        Some(_) if pose.engine.is_real => format!(
            "its weights come to NaN in {}, which does not draw it",
            pose.engine.title()
        ),
        Some(node) => format!(
            "{} has weight {weight}, so it moves nothing",
            rig.nodes.label(node)
        ),
        None => format!(
            "bone {} is not among the skin's {} bones, so its weight of {weight} moves nothing",
            joint.0,
            skin.joints.len()
        ),
    }
}

#[derive(Clone, Debug)]
pub struct Key {
    pub index: usize,
    pub time_secs: f32,
    pub value: Vec<f32>,
}

/// The two keys and the factor that gave one property its value.
#[derive(Clone, Debug)]
pub struct KeyBlend {
    pub property: Property,
    pub interpolation: Interpolation,
    pub keys: [Key; 2],
    pub factor: f32,
    /// The first key's out-tangent and the second's in-tangent.
    pub tangents: Option<[Vec<f32>; 2]>,
    pub value: Vec<f32>,
}

impl KeyBlend {
    fn new(channel: &Channel, time_secs: f32, playhead: &Playhead) -> Self {
        let span = Span::at(channel, time_secs);
        let key = |index: usize| Key {
            index,
            time_secs: channel.times_secs[index],
            value: channel.value(index).to_vec(),
        };
        Self {
            property: channel.property,
            interpolation: channel.interpolation,
            keys: [key(span.before), key(span.after)],
            factor: span.factor,
            tangents: span.tangents(channel).map(|pair| pair.map(<[f32]>::to_vec)),
            value: playhead.values(),
        }
    }
}

/// One node on the way from the world to a joint.
#[derive(Clone, Debug)]
pub struct Link {
    pub node: NodeId,
    pub local: Local,
    /// The properties that the clip drives. The others are those of the rest or bind pose.
    pub played: Vec<KeyBlend>,
    /// What was posed by hand on top.
    pub offset: Option<Transform>,
    /// The constraint that sets the node's rotation, in words such as "its roll constraint, from
    /// Forearm".
    pub constraint: Option<String>,
}

/// The links whose product is the joint's world matrix, root first.
pub fn chain(rig: &Rig, pose: &Pose, joint: NodeId) -> Vec<Link> {
    let link = |node: NodeId| Link {
        node,
        local: pose.locals[node.index()],
        played: played_keys(rig, pose, node),
        offset: pose.spec.offsets.get(&node).copied(),
        constraint: constraint_text(rig, pose, node),
    };
    let mut links: Vec<Link> = rig.nodes.lineage(joint).map(link).collect();
    links.reverse();
    links
}

/// The keys that give a node its translation, rotation and scale in this pose.
fn played_keys(rig: &Rig, pose: &Pose, node: NodeId) -> Vec<KeyBlend> {
    let PoseSource::Clip { clip, time_secs } = pose.spec.base else {
        return Vec::new();
    };
    let clip = &rig.clips[clip];
    [Property::Translation, Property::Rotation, Property::Scale]
        .into_iter()
        .filter_map(|property| clip.channel(node, property))
        .filter(|channel| pose.engine.plays_extensions || !channel.by_pointer)
        .map(|channel| {
            let playhead = Playhead::new(channel, time_secs, clip.end_secs, &pose.engine);
            KeyBlend::new(channel, time_secs, &playhead)
        })
        .collect()
}

fn constraint_text(rig: &Rig, pose: &Pose, node: NodeId) -> Option<String> {
    if pose.spec.base == PoseSource::Bind {
        return None;
    }
    let constraint = rig.constraints.iter().find(|each| each.node == node)?;
    Some(format!(
        "its {} constraint, from {}",
        constraint.kind.name(),
        rig.nodes.label(constraint.source)
    ))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Clip;
    use crate::model::fixtures::{assert_near, channel, row, tube_vertex, tube_with};

    #[test]
    fn the_shares_add_up_and_the_chain_multiplies_out() {
        let slide = channel(
            Property::Translation,
            Interpolation::Linear,
            &[0.0, 2.0],
            &[0.0, 1.0, 0.0, 8.0, 1.0, 0.0],
        );
        let scene = tube_with(3, |rig| {
            rig.clips.push(Clip::new(0, String::new(), vec![slide]))
        });
        let pose = Pose::new(
            &scene.rig,
            PoseSource::Clip {
                clip: 0,
                time_secs: 0.5,
            },
        );
        let breakdown = BlendBreakdown::new(
            &scene,
            &pose,
            tube_vertex(4, 0),
            &row(&[(0, 0.75), (2, 0.25), (9, 0.5)]),
            Method::Lbs,
        );
        assert_near(breakdown.terms[1].point, [2.25, 1.0, 0.0]);
        assert_near(
            breakdown.terms[0].share + breakdown.terms[1].share,
            [0.75, 1.0, 0.0],
        );
        assert_near(breakdown.lbs, [0.75, 1.0, 0.0]);
        assert_eq!((breakdown.total, breakdown.ignored.len()), (1.0, 1));

        let links = chain(&scene.rig, &pose, NodeId(2));
        let product: Mat4 = links
            .iter()
            .map(|link| link.local.parent_from_node())
            .product();
        assert_eq!(product, breakdown.terms[1].world_from_joint);
        assert_eq!(
            (links[1].played[0].factor, &links[1].played[0].value[..]),
            (0.25, &[2.0, 1.0, 0.0][..])
        );
    }
}
