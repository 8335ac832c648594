//! Finds the meshes that lie on or round a skeleton and follow nothing.
//!
//! Such a mesh is round some of the bones, as a body or a skirt is, or lies on a mesh that is part
//! of the character, as hair does. A floor is neither, and a room is far too large.

use glam::Vec3;

use super::family::Family;
use crate::animation::{Method, Pose, PoseSource, Posed};
use crate::geometry::Bounds;
use crate::model::{NodeId, PartId, Rig, Scene, VertexId};
use crate::spatial::{PosedTree, Ray};

/// A garment is at most this many times the size of the character.
const LARGEST_GARMENT: f32 = 1.3;
/// A body is at most this many times the size of the skeleton.
const LARGEST_BODY: f32 = 4.0;
/// A mesh lies on the character if enough of it is within this share of the character's size.
const NEAR: f32 = 0.035;
/// A mesh that is round the bones may be this many times as far away.
const LOOSE: f32 = 3.0;
/// This share of a mesh's vertices must be that near.
const LEAST_SHARE: f32 = 0.5;
/// A mesh is round a bone if it is met in this many of the six directions from it. A tube is open
/// in two.
const ENCLOSING: usize = 4;
/// About this many vertices of a mesh are measured.
const SAMPLES: usize = 200;

/// A mesh that lies on a skeleton and follows none of its bones.
pub struct Unbound {
    pub node: NodeId,
    pub parts: Vec<PartId>,
    /// The bones of the skeleton that it lies on.
    pub bones: Vec<NodeId>,
}

pub fn unbound_meshes(scene: &Scene) -> Vec<Unbound> {
    let rig = &*scene.rig;
    let idle: Vec<PartId> = rig
        .part_ids()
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
    for (family, meshes) in families.iter().zip(by_family) {
        if meshes.is_empty() {
            continue;
        }
        let character = Character {
            rig,
            rest: &rest,
            posed: &posed,
            bones: family.bones(rig),
        };
        let body: Vec<PartId> = rig
            .part_ids()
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
fn follows_nothing(rig: &Rig, part: PartId) -> bool {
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

/// One skeleton and the meshes about it, in the rest pose.
struct Character<'a> {
    rig: &'a Rig,
    rest: &'a Pose,
    posed: &'a Posed,
    bones: Vec<NodeId>,
}

impl Character<'_> {
    /// Those of the `meshes` that are this character's body or garments. `body` has the parts that
    /// follow its bones already.
    fn own_among<'m>(
        &self,
        mut meshes: Vec<&'m [PartId]>,
        mut body: Vec<PartId>,
    ) -> Vec<&'m [PartId]> {
        let mut own = Vec::new();
        let skeleton = Bounds::of(self.bones.iter().map(|&bone| self.rest.origin(bone)));
        if self.is_mostly_bare(&body, skeleton.diagonal()) {
            let fits = |parts: &[PartId]| {
                skeleton.diagonal() == 0.0
                    || self.bounds(parts).diagonal() <= LARGEST_BODY * skeleton.diagonal()
            };
            own.extend(meshes.extract_if(.., |parts| fits(parts) && self.is_round_bones(parts)));
            body.extend(own.concat());
        }
        let surface = self.tree(&body);
        let whole = self.bounds(&body);
        let near = NEAR * whole.diagonal();
        let is_garment = |parts: &&[PartId]| {
            let bounds = self.bounds(parts);
            let is_underfoot = bounds.max.y < whole.min.y + near / 2.0;
            let lies_within =
                |distance: f32| self.share_within(parts, &surface, distance) >= LEAST_SHARE;
            bounds.diagonal() <= LARGEST_GARMENT * whole.diagonal()
                && !is_underfoot
                && (lies_within(near) || lies_within(LOOSE * near) && self.is_round_bones(parts))
        };
        own.extend(meshes.into_iter().filter(is_garment));
        own
    }

    /// Whether more than a quarter of the bones have no mesh near them, as when a body has lost its
    /// skin and its eyes have not.
    fn is_mostly_bare(&self, body: &[PartId], skeleton_size: f32) -> bool {
        let surface = self.tree(body);
        let reach = LOOSE * NEAR * skeleton_size.max(self.bounds(body).diagonal());
        let is_bare = |bone: &&NodeId| {
            surface
                .closest_where(self.posed, self.rest.origin(**bone), reach, |_| true)
                .is_none()
        };
        4 * self.bones.iter().filter(is_bare).count() > self.bones.len()
    }

    fn bounds(&self, parts: &[PartId]) -> Bounds {
        Bounds::of(
            parts
                .iter()
                .flat_map(|&part| &self.posed.parts[part])
                .copied(),
        )
    }

    fn tree(&self, parts: &[PartId]) -> PosedTree {
        PosedTree::of(self.rig, self.posed, |corners| {
            parts.contains(&corners[0].part())
        })
    }

    /// Whether the mesh encloses a joint, or the middle of a bone.
    fn is_round_bones(&self, parts: &[PartId]) -> bool {
        let tree = self.tree(parts);
        let bounds = self.bounds(parts);
        let is_enclosed = |origin: Vec3| {
            let directions = Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
            let is_met = |&direction: &Vec3| {
                let ray = Ray { origin, direction };
                tree.first_met(self.posed, ray, f32::INFINITY, |_| true)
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

    /// The share of the mesh's vertices that are within `distance` of the `surface`.
    fn share_within(&self, parts: &[PartId], surface: &PosedTree, distance: f32) -> f32 {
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
