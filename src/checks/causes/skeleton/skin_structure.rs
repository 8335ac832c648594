//! Skins, and the nodes and meshes that use them, against glTF's rules. Every cure leaves each
//! vertex where it was.
//!
//! It finds sets that are missing or mismatched, bind matrices that are too few or unreadable, and
//! bones that are missing, repeated, outside the scene or without a common root. It also finds a
//! skin without a weighted mesh, and the reverse.

use rustc_hash::FxHashSet;

use crate::checks::defects::{Breach, Effect};
use crate::checks::{Check, CheckContext, Finding, Repair, Severity, Tier, View};
use crate::model::{DefectKind, EmptyList, NodeId, Rig, Scene, SkeletonRoot, WeightFlaw};
use crate::ops::{Rules, skeleton};
use crate::progress::Progress;
use crate::text::listed;

pub static CHECK: Check = Check {
    code: "skin-structure",
    title: "The skin is not declared correctly",
    severity: Severity::Error,
    why: "Data that the skin needs is missing or unreadable, so an engine refuses the file, \
         or leaves the mesh behind.",
    cure: "Export the armature together with its meshes.",
    view: View::Skeletons,
    find,
    repair: Repair::exact(Tier::Safe, "Correct it", repair),
};

/// The numbers are those of skins, unless they are named otherwise.
#[derive(Clone, Copy)]
enum Fault {
    EmptyList,
    SkinWithoutMesh(NodeId),
    WeightsWithoutSkin(NodeId),
    SkinWithoutWeights(NodeId),
    MistypedWeights { surface: usize, flaw: WeightFlaw },
    StridedMatrices(usize),
    RepeatedJoint(usize),
    NoCommonRoot(usize),
    OutsideScene(usize),
    WrongSkeletonRoot(usize),
}

fn find(context: &CheckContext) -> Vec<Finding> {
    let rig = context.rig;
    let lost = context.defects(|kind| match kind {
        DefectKind::Skin(skin) => Some(skin),
        DefectKind::MissingBindMatrices(skin) => Some(Some(skin)),
        _ => None,
    });
    let lost = lost.map(|(skin, defect)| {
        (
            skin,
            Breach::new(Effect::DataLost, defect.message.clone(), None),
        )
    });
    let declared = faults(context.scene)
        .into_iter()
        .map(|fault| (fault.skin(rig), fault.breach(rig)));
    lost.chain(declared)
        .map(|(skin, breach)| Finding {
            skin,
            ..breach.finding(&CHECK, "skin")
        })
        .collect()
}

fn repair(scene: &Scene, _: &Rules, findings: &[&Finding], _: &Progress) -> Scene {
    let rig = &scene.rig;
    let is_named = |fault: &Fault| {
        findings
            .iter()
            .any(|finding| finding.skin == fault.skin(rig))
    };
    let curable = faults(scene)
        .into_iter()
        .filter(|fault| is_named(fault) && fault.breach(rig).cure.is_some());
    curable.fold(scene.clone(), |scene, fault| fault.cured(&scene))
}

/// In the order in which they are cured.
fn faults(scene: &Scene) -> Vec<Fault> {
    let rig = &scene.rig;
    let mut faults = Vec::from_iter(
        rig.storage
            .empty_lists
            .contains(&EmptyList::Skins)
            .then_some(Fault::EmptyList),
    );
    faults.extend(node_faults(scene));
    for (surface, flaw) in rig
        .surfaces
        .iter()
        .enumerate()
        .filter_map(|(at, surface)| Some((at, surface.weight_flaw?)))
    {
        faults.push(Fault::MistypedWeights { surface, flaw });
    }
    let shown: FxHashSet<usize> = rig
        .nodes
        .iter()
        .filter(|(_, node)| node.in_default_scene)
        .filter_map(|(_, node)| node.skin)
        .collect();
    for (at, skin) in rig.skins.iter().enumerate() {
        let is_wrong_root = match skin.skeleton_root {
            SkeletonRoot::Unnamed => false,
            SkeletonRoot::Missing => true,
            SkeletonRoot::Node(root) => {
                rig.nodes
                    .common_ancestor(skin.joints.iter().copied().chain([root]))
                    != Some(root)
            }
        };
        let found = [
            (skin.has_strided_matrices, Fault::StridedMatrices(at)),
            (
                skin.joints.iter().collect::<FxHashSet<_>>().len() < skin.joints.len(),
                Fault::RepeatedJoint(at),
            ),
            (
                skeleton::tops_of(rig, at).len() > 1,
                Fault::NoCommonRoot(at),
            ),
            (
                shown.contains(&at) && !outside_scene(rig, at).is_empty(),
                Fault::OutsideScene(at),
            ),
            (is_wrong_root, Fault::WrongSkeletonRoot(at)),
        ];
        faults.extend(
            found
                .into_iter()
                .filter_map(|(is_found, fault)| is_found.then_some(fault)),
        );
    }
    faults
}

fn node_faults(scene: &Scene) -> Vec<Fault> {
    let rig = &scene.rig;
    let idle = rig
        .nodes
        .iter()
        .filter(|(_, node)| node.skin.is_some() && node.mesh.is_none());
    let mut faults: Vec<Fault> = idle.map(|(id, _)| Fault::SkinWithoutMesh(id)).collect();
    for parts in rig.parts.chunk_by(|a, b| a.node == b.node) {
        let node = parts[0].node;
        let is_weighted = |surface: usize| {
            scene.weights[surface].width() > 0 || rig.surfaces[surface].has_unread_sets
        };
        let weighted = parts
            .iter()
            .filter(|part| is_weighted(part.surface))
            .count();
        match rig.nodes[node].skin {
            None if weighted > 0 => faults.push(Fault::WeightsWithoutSkin(node)),
            Some(_) if weighted < parts.len() => faults.push(Fault::SkinWithoutWeights(node)),
            _ => {}
        }
    }
    faults
}

fn outside_scene(rig: &Rig, skin: usize) -> Vec<NodeId> {
    rig.skins[skin]
        .joints
        .iter()
        .copied()
        .filter(|&joint| !rig.nodes[joint].in_default_scene)
        .collect()
}

impl Fault {
    fn skin(self, rig: &Rig) -> Option<usize> {
        match self {
            Self::EmptyList | Self::MistypedWeights { .. } => None,
            Self::SkinWithoutMesh(node)
            | Self::WeightsWithoutSkin(node)
            | Self::SkinWithoutWeights(node) => rig.nodes[node].skin,
            Self::StridedMatrices(skin)
            | Self::RepeatedJoint(skin)
            | Self::NoCommonRoot(skin)
            | Self::OutsideScene(skin)
            | Self::WrongSkeletonRoot(skin) => Some(skin),
        }
    }

    fn breach(self, rig: &Rig) -> Breach {
        use Effect::*;
        let of_node = |node: NodeId, fault: &str| format!("{} {fault}", rig.mesh_label(node));
        let naming = |effect, start: String, nodes: Vec<NodeId>, cure| {
            let message = format!(
                "{start}: {}",
                listed(nodes.iter().map(|&node| rig.nodes.label(node)))
            );
            Breach {
                nodes,
                ..Breach::new(effect, message, cure)
            }
        };
        let mut breach = match self {
            Self::EmptyList => Breach::new(
                RuleOnly,
                "The file has an empty list of skins".to_owned(),
                Some("Leave the list out."),
            ),
            Self::SkinWithoutMesh(node) => Breach::new(
                RuleOnly,
                of_node(node, "has a skin but no mesh"),
                Some("Take the skin off that node."),
            ),
            Self::WeightsWithoutSkin(node) => Breach::new(
                DataLost,
                of_node(
                    node,
                    "has a weighted mesh but no skin, so the mesh stays rigid",
                ),
                None,
            ),
            Self::SkinWithoutWeights(node) => Breach::new(
                DataLost,
                of_node(
                    node,
                    "has a skin, but a primitive of its mesh has no weights",
                ),
                None,
            ),
            Self::MistypedWeights { surface, flaw } => {
                let surface = &rig.surfaces[surface];
                let fault = match flaw {
                    WeightFlaw::JointType => {
                        "stores its bone numbers as something other than u8 or u16"
                    }
                    WeightFlaw::NotNormalized => "stores integer weights without `normalized`",
                };
                let message = format!(
                    "Mesh {}, primitive {} {fault}",
                    surface.mesh, surface.primitives[0].file_index
                );
                Breach::new(
                    Ambiguous,
                    message,
                    Some("Store the same weights in the types that glTF allows."),
                )
            }
            Self::StridedMatrices(skin) => Breach::new(
                RuleOnly,
                format!("Skin {skin} has its bind matrices in a buffer view with a stride"),
                Some("Store the same matrices plainly."),
            ),
            Self::RepeatedJoint(skin) => {
                let cure = skeleton::has_mergeable_twins(rig, skin)
                    .then_some("List it once, and add up its weights.");
                Breach::new(RuleOnly, format!("Skin {skin} lists a bone twice"), cure)
            }
            Self::NoCommonRoot(skin) => naming(
                RuleOnly,
                format!("Skin {skin} has no common root. Its bones hang under"),
                skeleton::tops_of(rig, skin),
                Some("Hang them under one new node."),
            ),
            Self::OutsideScene(skin) => naming(
                Ambiguous,
                format!("Skin {skin} has bones outside the scene that its mesh is in"),
                outside_scene(rig, skin),
                Some("Put them in the scene."),
            ),
            Self::WrongSkeletonRoot(skin) => {
                let fault = if rig.skins[skin].skeleton_root == SkeletonRoot::Missing {
                    "does not exist"
                } else {
                    "is not above all of its bones"
                };
                Breach::new(
                    RuleOnly,
                    format!("Skin {skin} names a skeleton root that {fault}"),
                    Some("Name the node that its bones hang under."),
                )
            }
        };
        if self.would_hide_a_loss(rig) {
            breach.cure = None;
        }
        breach
    }

    /// Rewriting a skin that lacks data would pass off the stand-ins as its own.
    fn would_hide_a_loss(self, rig: &Rig) -> bool {
        match self {
            Self::StridedMatrices(skin) | Self::RepeatedJoint(skin) => {
                rig.nodes.has_stand_in() || rig.lacks_bind_matrices(skin)
            }
            Self::NoCommonRoot(_) | Self::OutsideScene(_) | Self::WrongSkeletonRoot(_) => {
                rig.nodes.has_stand_in()
            }
            _ => false,
        }
    }

    fn cured(self, scene: &Scene) -> Scene {
        if let Self::RepeatedJoint(skin) = self {
            return skeleton::merge_twin_slots(scene, skin);
        }
        scene.with_rig(|rig| match self {
            Self::EmptyList => _ = rig.storage.empty_lists.remove(&EmptyList::Skins),
            Self::SkinWithoutMesh(node) => rig.edit_nodes(|nodes| nodes[node.index()].skin = None),
            Self::MistypedWeights { surface, .. } => rig.surfaces[surface].weight_flaw = None,
            Self::StridedMatrices(skin) => rig.skins[skin].has_strided_matrices = false,
            Self::NoCommonRoot(skin) => skeleton::give_common_root(rig, skin),
            Self::OutsideScene(skin) => skeleton::add_to_scene(rig, skin),
            Self::WrongSkeletonRoot(skin) => {
                let root = rig
                    .nodes
                    .common_ancestor(rig.skins[skin].joints.iter().copied());
                rig.skins[skin].skeleton_root =
                    root.map_or(SkeletonRoot::Unnamed, SkeletonRoot::Node);
            }
            Self::RepeatedJoint(_) | Self::WeightsWithoutSkin(_) | Self::SkinWithoutWeights(_) => {}
        })
    }
}
