//! Skins, and the nodes and meshes that use them, against glTF's rules. Every cure leaves each
//! vertex where it was.
//!
//! It finds sets that are missing or mismatched, bind matrices that are too few or unreadable, and
//! bones that are missing, repeated, outside the scene or without a common root. It also finds a
//! skin without a weighted mesh, and the reverse.

use rustc_hash::FxHashSet;

use crate::checks::defects::{Effect, RuleViolation};
use crate::checks::{Check, CheckContext, Finding, Repair, Severity, Tier, View};
use crate::model::{
    DefectKind, EmptyList, NodeId, Rig, Scene, SkeletonRoot, Skin, SkinId, SurfaceId, WeightFlaw,
};
use crate::ops::skeleton;
use crate::ops::{Context, EditError, Edited};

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

#[derive(Clone, Copy)]
enum Fault {
    EmptyList,
    SkinWithoutMesh(NodeId),
    WeightsWithoutSkin(NodeId),
    SkinWithoutWeights(NodeId),
    MistypedWeights {
        surface: SurfaceId,
        flaw: WeightFlaw,
    },
    StridedMatrices(SkinId),
    RepeatedJoint(SkinId),
    NoCommonRoot(SkinId),
    OutsideScene(SkinId),
    WrongSkeletonRoot(SkinId),
}

fn find(context: &CheckContext) -> Vec<Finding> {
    let rig = context.rig;
    let lost = context.defects(|kind| match kind {
        DefectKind::Skin(skin) => Some(skin),
        DefectKind::MissingBindMatrices(skin) => Some(Some(skin)),
        _ => None,
    });
    let finding = |skin: Option<SkinId>, violation: RuleViolation| Finding {
        skin,
        ..violation.finding(&CHECK, "skin")
    };
    let mut findings = Vec::new();
    for (skin, defect) in lost {
        let violation = RuleViolation::new(Effect::DataLost, defect.message.clone(), None);
        findings.push(finding(skin, violation));
    }
    for fault in faults(context.scene) {
        findings.push(finding(fault.skin(rig), fault.violation(rig)));
    }
    findings
}

fn repair(scene: &Scene, _: &Context, findings: &[&Finding]) -> Result<Edited, EditError> {
    let rig = &scene.rig;
    let is_named = |fault: &Fault| {
        findings
            .iter()
            .any(|finding| finding.skin == fault.skin(rig))
    };
    let curable = faults(scene)
        .into_iter()
        .filter(|fault| is_named(fault) && fault.violation(rig).cure.is_some());
    let mut repaired = scene.clone();
    for fault in curable {
        repaired = fault.cured(&repaired);
    }
    Ok(repaired.into())
}

/// Every fault, in the order in which they are cured.
fn faults(scene: &Scene) -> Vec<Fault> {
    let rig = &scene.rig;
    let mut faults = Vec::new();
    if rig.storage.empty_lists.contains(&EmptyList::Skins) {
        faults.push(Fault::EmptyList);
    }
    faults.extend(node_faults(scene));
    for surface in rig.surface_ids() {
        if let Some(flaw) = rig.surfaces[surface].weight_flaw {
            faults.push(Fault::MistypedWeights { surface, flaw });
        }
    }
    let shown: FxHashSet<SkinId> = rig
        .nodes
        .iter()
        .filter(|(_, node)| node.in_default_scene)
        .filter_map(|(_, node)| node.skin)
        .collect();
    for skin in rig.skin_ids() {
        let joints = &rig.skins[skin].joints;
        if rig.skins[skin].has_strided_matrices {
            faults.push(Fault::StridedMatrices(skin));
        }
        if joints.iter().collect::<FxHashSet<_>>().len() < joints.len() {
            faults.push(Fault::RepeatedJoint(skin));
        }
        if skeleton::tops_of(rig, skin).len() > 1 {
            faults.push(Fault::NoCommonRoot(skin));
        }
        if shown.contains(&skin) && !outside_scene(rig, skin).is_empty() {
            faults.push(Fault::OutsideScene(skin));
        }
        if has_wrong_root(rig, &rig.skins[skin]) {
            faults.push(Fault::WrongSkeletonRoot(skin));
        }
    }
    faults
}

fn has_wrong_root(rig: &Rig, skin: &Skin) -> bool {
    match skin.skeleton_root {
        SkeletonRoot::Unnamed => false,
        SkeletonRoot::Missing => true,
        SkeletonRoot::Node(root) => {
            let with_root = skin.joints.iter().copied().chain([root]);
            rig.nodes.common_ancestor(with_root) != Some(root)
        }
    }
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
        let is_weighted = |surface: SurfaceId| {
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

fn outside_scene(rig: &Rig, skin: SkinId) -> Vec<NodeId> {
    rig.skins[skin]
        .joints
        .iter()
        .copied()
        .filter(|&joint| !rig.nodes[joint].in_default_scene)
        .collect()
}

impl Fault {
    fn skin(self, rig: &Rig) -> Option<SkinId> {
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

    fn violation(self, rig: &Rig) -> RuleViolation {
        use Effect::*;
        let of_node = |node: NodeId, fault: &str| format!("{} {fault}", rig.mesh_label(node));
        let naming = |effect, start: String, nodes: Vec<NodeId>, cure| {
            let message = format!("{start}: {}", rig.listed(&nodes));
            RuleViolation {
                nodes,
                ..RuleViolation::new(effect, message, cure)
            }
        };
        let mut violation = match self {
            Self::EmptyList => RuleViolation::new(
                RuleOnly,
                "The file has an empty list of skins".to_owned(),
                Some("Leave the list out."),
            ),
            Self::SkinWithoutMesh(node) => RuleViolation::new(
                RuleOnly,
                of_node(node, "has a skin but no mesh"),
                Some("Take the skin off that node."),
            ),
            Self::WeightsWithoutSkin(node) => RuleViolation::new(
                DataLost,
                of_node(
                    node,
                    "has a weighted mesh but no skin, so the mesh stays rigid",
                ),
                None,
            ),
            Self::SkinWithoutWeights(node) => RuleViolation::new(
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
                RuleViolation::new(
                    Ambiguous,
                    message,
                    Some("Store the same weights in the types that glTF allows."),
                )
            }
            Self::StridedMatrices(skin) => RuleViolation::new(
                RuleOnly,
                format!("Skin {skin} has its bind matrices in a buffer view with a stride"),
                Some("Store the same matrices plainly."),
            ),
            Self::RepeatedJoint(skin) => {
                let cure = skeleton::has_mergeable_twins(rig, skin)
                    .then_some("List it once, and add up its weights.");
                RuleViolation::new(RuleOnly, format!("Skin {skin} lists a bone twice"), cure)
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
                RuleViolation::new(
                    RuleOnly,
                    format!("Skin {skin} names a skeleton root that {fault}"),
                    Some("Name the node that its bones hang under."),
                )
            }
        };
        if self.would_hide_a_loss(rig) {
            violation.cure = None;
        }
        violation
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
            Self::EmptyList => {
                rig.storage.empty_lists.remove(&EmptyList::Skins);
            }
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
