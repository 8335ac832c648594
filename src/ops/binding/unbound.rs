//! Finds the meshes that lie on or round a skeleton and follow nothing.
//!
//! Such a mesh is round some of the bones, as a body or a skirt is, or lies on a mesh that is part
//! of the character, as hair does. A floor is neither, and a room is far too large.

use glam::Vec3;

use super::family::Family;
use crate::animation::{Method, Pose, PoseSource, Posed};
use crate::geometry::Bounds;
use crate::model::{NodeId, Rig, Scene, VertexId};
use crate::spatial::{PosedTree, Ray};

/// How many times the size of the character a mesh can be or, where nothing is skinned yet, of the
/// skeleton.
const LARGEST_GARMENT: f32 = 1.3;
const LARGEST_BODY: f32 = 4.0;
/// As a share of the size: half of a mesh is this near to the character if it lies on it, and
/// within three times that if it is round it.
const NEAR: f32 = 0.035;
/// Of the six directions from a bone, those in which a mesh round it is met. A tube is open in two.
const ENCLOSING: usize = 4;
const SAMPLES: usize = 200;

pub struct Unbound {
    pub node: NodeId,
    pub parts: Vec<usize>,
    /// Those of the skeleton that it lies on.
    pub bones: Vec<NodeId>,
}

pub fn unbound_meshes(scene: &Scene) -> Vec<Unbound> {
    let rig = &*scene.rig;
    let idle: Vec<usize> = (0..rig.parts.len())
        .filter(|&part| follows_nothing(rig, part))
        .collect();
    if idle.is_empty() || rig.skins.is_empty() {
        return Vec::new();
    }
    let rest = Pose::new(rig, PoseSource::Rest);
    let posed = Posed::new(scene, &rest, Method::Lbs);
    let families = Family::all(rig);
    let mut by_family = vec![Vec::new(); families.len()];
    for parts in idle.chunk_by(|&a, &b| rig.parts[a].node == rig.parts[b].node) {
        let points = Vec::from_iter(parts.iter().flat_map(|&part| &posed.parts[part]).copied());
        if let Some(nearest) = Family::nearest(&families, rig, &rest, &points)
            .and_then(|nearest| families.element_offset(nearest))
        {
            by_family[nearest].push(parts);
        }
    }
    let mut found = Vec::new();
    for (family, meshes) in families
        .iter()
        .zip(by_family)
        .filter(|(_, meshes)| !meshes.is_empty())
    {
        let character = Character {
            rig,
            rest: &rest,
            posed: &posed,
            bones: family.bones(rig),
        };
        let body: Vec<usize> = (0..rig.parts.len())
            .filter(|&part| family.moves(rig, part))
            .collect();
        let own = character.own_among(meshes, body);
        found.extend(own.into_iter().map(|parts| Unbound {
            node: rig.parts[parts[0]].node,
            parts: parts.to_vec(),
            bones: character.bones.clone(),
        }));
    }
    found.sort_by_key(|mesh| mesh.node);
    found
}

/// A mesh with keys of its own, or under a node with some that the skeleton is not under, moves as
/// it was meant to.
fn follows_nothing(rig: &Rig, part: usize) -> bool {
    let node = rig.parts[part].node;
    if rig.parts[part].skin.is_some()
        || !rig.nodes[node].in_default_scene
        || rig.bone_carrying(node).is_some()
    {
        return false;
    }
    let holds_bones = |above: NodeId| {
        rig.bones()
            .any(|bone| rig.nodes.lineage(bone).any(|each| each == above))
    };
    let own: Vec<NodeId> = rig
        .nodes
        .lineage(node)
        .take_while(|&above| !holds_bones(above))
        .collect();
    let mut channels = rig.clips.iter().flat_map(|clip| &clip.channels);
    !channels.any(|channel| {
        own.contains(&channel.node) && channel.property.is_transform() && channel.moves()
    })
}

struct Character<'a> {
    rig: &'a Rig,
    rest: &'a Pose,
    posed: &'a Posed,
    bones: Vec<NodeId>,
}

impl Character<'_> {
    /// `body` has the parts that follow its bones already.
    fn own_among<'m>(
        &self,
        mut meshes: Vec<&'m [usize]>,
        mut body: Vec<usize>,
    ) -> Vec<&'m [usize]> {
        let mut own = Vec::new();
        let skeleton = Bounds::of(self.bones.iter().map(|&bone| self.rest.origin(bone)));
        if self.is_mostly_bare(&body, skeleton.diagonal()) {
            let fits = |parts: &[usize]| {
                skeleton.diagonal() == 0.0
                    || self.bounds(parts).diagonal() <= LARGEST_BODY * skeleton.diagonal()
            };
            own.extend(meshes.extract_if(.., |parts| fits(parts) && self.is_round_bones(parts)));
            body.extend(own.concat());
        }
        let (surface, whole) = (self.probe(&body), self.bounds(&body));
        let near = NEAR * whole.diagonal();
        let is_garment = |parts: &&[usize]| {
            let bounds = self.bounds(parts);
            let is_underfoot = bounds.max.y < whole.min.y + near / 2.0;
            let lies_within = |distance: f32| self.share_within(parts, &surface, distance) >= 0.5;
            bounds.diagonal() <= LARGEST_GARMENT * whole.diagonal()
                && !is_underfoot
                && (lies_within(near) || lies_within(3.0 * near) && self.is_round_bones(parts))
        };
        own.extend(meshes.into_iter().filter(is_garment));
        own
    }

    /// Whether many bones have no mesh near them, as when a body has lost its skin and its eyes
    /// have not.
    fn is_mostly_bare(&self, body: &[usize], skeleton_size: f32) -> bool {
        let (surface, reach) = (
            self.probe(body),
            3.0 * NEAR * skeleton_size.max(self.bounds(body).diagonal()),
        );
        let is_bare = |bone: &&NodeId| {
            surface
                .closest_where(self.posed, self.rest.origin(**bone), reach, |_| true)
                .is_none()
        };
        4 * self.bones.iter().filter(is_bare).count() > self.bones.len()
    }

    fn bounds(&self, parts: &[usize]) -> Bounds {
        Bounds::of(
            parts
                .iter()
                .flat_map(|&part| &self.posed.parts[part])
                .copied(),
        )
    }

    fn probe(&self, parts: &[usize]) -> PosedTree {
        PosedTree::of(self.rig, self.posed, |corners| {
            parts.contains(&corners[0].part())
        })
    }

    /// Whether it encloses a joint, or the middle of a bone.
    fn is_round_bones(&self, parts: &[usize]) -> bool {
        let (probe, bounds) = (self.probe(parts), self.bounds(parts));
        let is_enclosed = |origin: Vec3| {
            let directions = Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
            let is_met = |&direction: &Vec3| {
                probe
                    .first_met(self.posed, Ray { origin, direction }, f32::INFINITY, |_| {
                        true
                    })
                    .is_some()
            };
            bounds.distance_squared(origin) == 0.0 && directions.filter(is_met).count() >= ENCLOSING
        };
        self.bones.iter().any(|&bone| {
            let origin = self.rest.origin(bone);
            is_enclosed(origin)
                || self
                    .rig
                    .parent_bone(bone)
                    .is_some_and(|parent| is_enclosed(origin.midpoint(self.rest.origin(parent))))
        })
    }

    fn share_within(&self, parts: &[usize], surface: &PosedTree, distance: f32) -> f32 {
        let vertices: Vec<VertexId> = parts
            .iter()
            .flat_map(|&part| self.rig.vertices_of(part))
            .collect();
        let sample = vertices.iter().step_by(vertices.len() / SAMPLES + 1);
        let is_within = |vertex: &&VertexId| {
            surface
                .closest_where(self.posed, self.posed.at(**vertex), distance, |_| true)
                .is_some()
        };
        sample.clone().filter(is_within).count() as f32 / sample.count() as f32
    }
}
