//! Finds a second copy of a character's skeleton, and moves its meshes to the first.

use std::collections::{BTreeMap, BTreeSet};

use glam::{Mat4, Vec3};
use rustc_hash::{FxHashMap, FxHashSet};

use super::delete::{delete_nodes, is_tail_marker};
use super::slots::{bones_above, renumber, require_whole_skins, shares_surfaces, surfaces_of};
use super::{SkeletonError, count_bones};
use crate::animation::{BindPose, affine};
use crate::geometry::Bounds;
use crate::model::{JointSlot, Local, NodeId, Rig, Scene, Skin, SkinId, SurfaceId, sorted_set};
use crate::ops::Edited;
use crate::ops::clips::behind;
use crate::ops::pairing::essence;

/// In the bind pose, a bone may lie this share of the skeleton's size from its copy.
const SAME_PLACE: f32 = 0.01;
/// Frames and bind matrices that differ by less than this are the same.
const ROUNDING: f32 = 1e-4;
/// Two skins become one only if their bind matrices agree within this.
const SAME_BIND: f32 = ROUNDING / 10.0;
/// Fewer bones than this that lie on their namesakes are no copy of a skeleton.
const FEWEST_COPIED_BONES: usize = 2;

/// A skin on bones that no clip moves, which are copies of those of another.
pub struct Duplicate {
    pub skin: SkinId,
    pub original: SkinId,
    /// Whether any clip moves the original.
    pub is_left_behind: bool,
    /// For each copied bone, the one that it is a copy of.
    pub originals: BTreeMap<NodeId, NodeId>,
}

pub fn duplicates(rig: &Rig) -> Vec<Duplicate> {
    let shown = rig
        .parts
        .iter()
        .filter(|part| rig.nodes[part.node].in_default_scene);
    let mut skins = sorted_set(shown.filter_map(|part| part.skin).collect());
    if skins.len() < 2 {
        return Vec::new();
    }
    let channels = rig.clips.iter().flat_map(|clip| &clip.channels);
    let moved: FxHashSet<NodeId> = channels
        .filter(|each| each.property.is_transform() && each.moves())
        .map(|each| each.node)
        .collect();
    let is_driven: Vec<bool> = rig
        .skins
        .iter()
        .map(|skin| skin.joints.iter().any(|joint| moved.contains(joint)))
        .collect();
    if skins.iter().all(|&skin| is_driven[skin]) {
        return Vec::new();
    }
    skins.sort_by_key(|&skin| std::cmp::Reverse((is_driven[skin], rig.skins[skin].joints.len())));

    let bind = BindPose::new(rig);
    let mut found = Vec::new();
    let mut skeletons: Vec<Skeleton> = Vec::new();
    for skin in skins {
        let own = Skeleton::new(rig, &bind, skin);
        let copied = if is_driven[skin] {
            None
        } else {
            skeletons
                .iter()
                .find_map(|other| Some((other.skin, own.copied_from(other, rig)?)))
        };
        match copied {
            Some((original, originals)) => found.push(Duplicate {
                skin,
                original,
                is_left_behind: is_driven[original],
                originals,
            }),
            None => skeletons.push(own),
        }
    }
    found
}

/// The bones of one skin in the bind pose.
struct Skeleton {
    skin: SkinId,
    bounds: Bounds,
    by_name: FxHashMap<String, Vec<(NodeId, Vec3)>>,
}

impl Skeleton {
    fn new(rig: &Rig, bind: &BindPose, skin: SkinId) -> Self {
        let place = |joint: &NodeId| bind.world_from_node[joint.index()].w_axis.truncate();
        let joints = &rig.skins[skin].joints;
        let mut by_name = FxHashMap::<_, Vec<_>>::default();
        for joint in joints {
            // Exporters number the names of a copy, and its place then tells `spine.001` from
            // `spine.002`.
            let name = essence(&rig.nodes[*joint].name)
                .trim_end_matches(|each: char| each.is_ascii_digit())
                .to_owned();
            by_name
                .entry(name)
                .or_default()
                .push((*joint, place(joint)));
        }
        Self {
            skin,
            bounds: Bounds::of(joints.iter().map(place)),
            by_name,
        }
    }

    /// Pairs its bones with the other's. `None` unless its bones lie on their namesakes, and every
    /// other one hangs from such a bone.
    fn copied_from(&self, other: &Self, rig: &Rig) -> Option<BTreeMap<NodeId, NodeId>> {
        let tolerance = SAME_PLACE * other.bounds.diagonal();
        let joints = &rig.skins[self.skin].joints;
        let other_joints = &rig.skins[other.skin].joints;
        let mut originals = BTreeMap::new();
        for (name, bones) in &self.by_name {
            let Some(namesakes) = other.by_name.get(name) else {
                continue;
            };
            let paired_before = originals.len();
            for &(bone, place) in bones {
                let near = namesakes
                    .iter()
                    .filter(|(_, other)| other.distance(place) <= tolerance);
                // The very same name comes first, and then the nearest place.
                let rank = |(other, at): &&(NodeId, Vec3)| {
                    let is_renamed = rig.nodes[*other].name != rig.nodes[bone].name;
                    (is_renamed, at.distance(place).to_bits())
                };
                if let Some(&(original, _)) = near.min_by_key(rank) {
                    originals.insert(bone, original);
                }
            }
            if originals.len() == paired_before {
                return None;
            }
        }
        let is_carried = |joint: &NodeId| {
            rig.nodes
                .lineage(*joint)
                .any(|above| originals.contains_key(&above))
        };
        let is_apart = !joints.iter().any(|joint| other_joints.contains(joint))
            && !other_joints.iter().any(is_carried)
            && originals.values().collect::<FxHashSet<_>>().len() == originals.len();
        let is_copy =
            originals.len() >= FEWEST_COPIED_BONES && is_apart && joints.iter().all(is_carried);
        (is_copy && !self.wears_the_same(other, rig)).then_some(originals)
    }

    /// Whether both have the same mesh, as in a crowd that has not been spread out yet.
    fn wears_the_same(&self, other: &Self, rig: &Rig) -> bool {
        let others = surfaces_of(rig, other.skin);
        let is_worn = |own: &SurfaceId| {
            others
                .iter()
                .any(|&other| rig.surfaces[other].positions == rig.surfaces[*own].positions)
        };
        surfaces_of(rig, self.skin).iter().any(is_worn)
    }
}

pub(super) fn merge_duplicates(scene: &Scene) -> Result<Edited, SkeletonError> {
    let rig = &scene.rig;
    require_whole_skins(rig)?;
    let found = duplicates(rig);
    if found.is_empty() {
        return Ok(Edited::nothing(
            scene,
            "No skeleton is an idle copy of another.",
        ));
    }
    let mut lines = Vec::new();
    let bind = BindPose::new(rig);
    let originals: BTreeMap<NodeId, NodeId> = found
        .iter()
        .flat_map(|duplicate| duplicate.originals.clone())
        .collect();
    let mut emptied: BTreeSet<NodeId> = originals.keys().copied().collect();
    let mut merged = scene.with_rig(|edited| {
        repoint(edited, &bind, &originals);
        emptied.extend(gather_meshes(edited, rig, &originals));
    });
    for duplicate in &found {
        merged = share_skin(&merged, duplicate).unwrap_or(merged);
        let holders = sorted_set(
            rig.parts
                .iter()
                .filter(|part| part.skin == Some(duplicate.skin))
                .map(|part| part.node)
                .collect(),
        );
        let copies = count_bones(duplicate.originals.len());
        lines.push(format!(
            "Moved {} from a copy of {copies} to the skeleton of skin {}.",
            rig.listed(&holders),
            duplicate.original
        ));
    }
    let deleted = delete_nodes(&merged, &Vec::from_iter(emptied), ROUNDING);
    Ok(Edited {
        lines: [lines, deleted.lines].concat(),
        ..deleted
    })
}

/// Gives the skins, and whatever else hangs from a copied bone, the original in its place.
fn repoint(rig: &mut Rig, bind: &BindPose, originals: &BTreeMap<NodeId, NodeId>) {
    let original_from_copy = |copy: NodeId| {
        let [copy, original] =
            [copy, originals[&copy]].map(|node| bind.world_from_node[node.index()]);
        let is_same = copy.abs_diff_eq(original, ROUNDING * original.x_axis.length());
        (!is_same).then(|| affine(original.inverse() * copy))
    };
    for skin in rig.skins.iter_mut() {
        for (joint, joint_from_mesh) in skin.joints.iter_mut().zip(&mut skin.joint_from_mesh) {
            let Some(&original) = originals.get(joint) else {
                continue;
            };
            if let Some(change) = original_from_copy(*joint) {
                *joint_from_mesh = change * *joint_from_mesh;
            }
            *joint = original;
        }
    }
    let mut hanging = Vec::new();
    for &copy in originals.keys() {
        for &child in rig.nodes.children(copy) {
            if !originals.contains_key(&child) && !is_tail_marker(rig, child) {
                hanging.push((child, copy));
            }
        }
    }
    for (child, copy) in hanging {
        let outer = original_from_copy(copy).map(|change| Local::Matrix(change).parts());
        rig.edit_nodes(|nodes| {
            let node = &mut nodes[child.index()];
            node.parent = Some(originals[&copy]);
            if let Some(outer) = outer {
                node.rest = Local::Parts(outer.then(&node.rest.parts()));
            }
        });
        let Some(outer) = outer else { continue };
        for channel in rig.clips.iter_mut().flat_map(|clip| &mut clip.channels) {
            if channel.node == child {
                *channel = behind(&outer, channel);
            }
        }
    }
}

/// Moves skinned meshes from beside the copy to beside the original. Returns the armatures that
/// this leaves empty.
fn gather_meshes(rig: &mut Rig, before: &Rig, originals: &BTreeMap<NodeId, NodeId>) -> Vec<NodeId> {
    let mut emptied = Vec::new();
    for (&copy, &original) in originals {
        if before.parent_bone(copy).is_some() {
            continue;
        }
        let Some(armature) = before.nodes[copy].parent else {
            continue;
        };
        let top = bones_above(before, original).last().unwrap_or(original);
        let holders: Vec<NodeId> = before
            .nodes
            .children(armature)
            .iter()
            .copied()
            .filter(|child| !originals.contains_key(child))
            .collect();
        let is_skinned_leaf = |&node: &NodeId| {
            before.nodes[node].skin.is_some()
                && before.nodes.children(node).is_empty()
                && !before.is_bone(node)
        };
        if holders.iter().all(is_skinned_leaf) && before.nodes[armature].mesh.is_none() {
            rig.edit_nodes(|nodes| {
                for holder in holders {
                    nodes[holder.index()].parent = before.nodes[top].parent;
                }
            });
            emptied.push(armature);
        }
    }
    emptied
}

/// Has the meshes use the original's skin. `None` if they were bound in another way, or to bones
/// that it lacks.
fn share_skin(scene: &Scene, &Duplicate { skin, original, .. }: &Duplicate) -> Option<Scene> {
    let rig = &scene.rig;
    if rig.pins.unknown_extension.is_some() || shares_surfaces(rig, skin) {
        return None;
    }
    let own = &rig.skins[skin];
    let other = &rig.skins[original];
    let same_slot = |(&joint, matrix): (&NodeId, &Mat4)| {
        other.slot(joint).filter(|slot| {
            other.joint_from_mesh[slot.index()]
                .abs_diff_eq(*matrix, SAME_BIND * matrix.x_axis.length())
        })
    };
    let new_slots: Vec<JointSlot> = own
        .joints
        .iter()
        .zip(&own.joint_from_mesh)
        .map(same_slot)
        .collect::<Option<_>>()?;
    Some(scene.with_rig_and_weights(|rig, weights| {
        for surface in surfaces_of(rig, skin) {
            renumber(&mut weights[surface], &new_slots);
        }
        rig.edit_nodes(|nodes| {
            for node in nodes.iter_mut().filter(|node| node.skin == Some(skin)) {
                node.skin = Some(original);
            }
        });
        rig.skins[skin] = Skin {
            is_removed: true,
            ..Skin::default()
        };
    }))
}
