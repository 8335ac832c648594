//! The edit that fills in and corrects a VRM's map of bones.

use crate::anatomy::{Anatomy, vrm};
use crate::model::{Hierarchy, Humanoid, HumanoidBone, NodeId, Rig, Scene};
use crate::ops::contract::{
    Context, Declaration, Edit, EditError, Edited, Flag, Parameter, Picking, Repeat, RoleChanges,
    Section, Subject, Value,
};
use crate::ops::skeleton::SkeletonError;
use crate::text::listed;

#[derive(Clone, Debug, PartialEq)]
pub struct MapHumanoid {
    pub changes: RoleChanges,
}

impl Default for MapHumanoid {
    fn default() -> Self {
        Self {
            changes: RoleChanges {
                fills_in: true,
                ..RoleChanges::default()
            },
        }
    }
}

impl Edit for MapHumanoid {
    const DECLARATION: Declaration = Declaration {
        section: Some(Section::RestPose),
        flags: &[
            Flag::with_value("humanoid", "auto|ROLE=NAME", "leftHand=Hand.L")
                .repeated(Repeat::Together),
        ],
        applies_to: |rig| rig.humanoid.is_some(),
        keeps_poses: true,
        ..Declaration::new(
            Subject::Skeleton,
            "Humanoid Map",
            "Say which bone is which part of a VRM's body, or have the map filled in from its \
             shape",
        )
    };

    fn parameters(&mut self) -> Vec<Parameter<'_>> {
        vec![
            Parameter::new("Map", "", Value::Roles(&mut self.changes))
                .placeholder("auto|ROLE=NAME")
                .picked(Picking::ByClick),
        ]
    }

    fn run(&self, scene: &Scene, _: &Context) -> Result<Edited, EditError> {
        let rig = &*scene.rig;
        let old = rig.humanoid.as_ref().ok_or(SkeletonError::NoVrm)?;
        let given = &self.changes.given;
        for role in given.keys() {
            require_known(role, old)?;
        }
        let mut map = old.clone();
        map.bones.retain(|bone| {
            given.contains_key(&bone.role) || given.values().all(|node| *node != bone.node)
        });
        for (role, &node) in given {
            assign(&mut map, role, node);
        }
        if self.changes.fills_in {
            self.fill_in(scene, &mut map);
        }
        // The entries keep the order that the file has them in.
        map.bones.sort_by_key(|bone| {
            old.bones
                .iter()
                .position(|each| each.role == bone.role)
                .unwrap_or(usize::MAX)
        });

        let mut lines = vec![summary(rig, old, &map)];
        lines.extend(
            vrm::faults(&map, &rig.nodes)
                .into_iter()
                .map(|fault| fault.message + "."),
        );
        let scene = if map == *old {
            scene.clone()
        } else {
            scene.with_rig(|rig| rig.set_humanoid(map))
        };
        Ok(Edited::new(scene, lines))
    }
}

impl MapHumanoid {
    /// What the user gave stays, and so does every entry that neither a rule nor the shape of the
    /// body speaks against.
    fn fill_in(&self, scene: &Scene, map: &mut Humanoid) {
        let nodes = &scene.rig.nodes;
        let given = &self.changes.given;
        let anatomy = Anatomy::of(&scene.with_rig(|rig| rig.humanoid = None.into()));
        let by_shape: Vec<(String, NodeId)> = anatomy
            .iter()
            .flat_map(|anatomy| &anatomy.roles)
            .map(|(&role, &bone)| (vrm::spelled(role, map.is_version_0), bone))
            .collect();
        let disputed: Vec<NodeId> = vrm::conflicts(map, nodes)
            .into_iter()
            .flat_map(|fault| fault.nodes)
            .collect();
        let is_on_other_side = |bone: &HumanoidBone| {
            by_shape.iter().any(|(role, node)| {
                let sides = [role, &bone.role].map(|each| {
                    ["left", "right"]
                        .into_iter()
                        .find(|side| each.starts_with(side))
                });
                bone.node == Some(*node)
                    && sides[0] != sides[1]
                    && sides.iter().all(Option::is_some)
            })
        };
        let doubted: Vec<HumanoidBone> = map
            .bones
            .extract_if(.., |bone| {
                let is_doubted =
                    bone.node.is_none_or(|node| disputed.contains(&node)) || is_on_other_side(bone);
                is_doubted && !given.contains_key(&bone.role)
            })
            .collect();
        let required = vrm::required(map);
        let mut candidates = by_shape.clone();
        candidates.sort_by_key(|(role, _)| !required.contains(role));
        candidates.extend(
            doubted
                .iter()
                .filter(|bone| !is_on_other_side(bone))
                .filter_map(|bone| Some((bone.role.clone(), bone.node?))),
        );
        for (role, node) in candidates {
            if !given.contains_key(&role) {
                add_if_it_fits(map, nodes, role, node);
            }
        }
    }
}

fn add_if_it_fits(map: &mut Humanoid, nodes: &Hierarchy, role: String, node: NodeId) {
    if map.node_of(&role).is_some() {
        return;
    }
    let conflicts = vrm::conflicts(map, nodes).len();
    map.bones.push(HumanoidBone {
        role,
        node: Some(node),
    });
    if vrm::conflicts(map, nodes).len() > conflicts {
        map.bones.pop();
    }
}

fn assign(map: &mut Humanoid, role: &str, node: Option<NodeId>) {
    map.bones.retain(|bone| bone.role != role);
    if node.is_some() {
        map.bones.push(HumanoidBone {
            role: role.to_owned(),
            node,
        });
    }
}

fn require_known(given: &str, map: &Humanoid) -> Result<(), SkeletonError> {
    let roles = vrm::all_roles()
        .into_iter()
        .map(|role| vrm::spelled(role, map.is_version_0));
    let nearest = roles
        .min_by_key(|role| strsim::levenshtein(role, given))
        .unwrap_or_default();
    if nearest == given {
        Ok(())
    } else {
        Err(SkeletonError::UnknownRole {
            given: given.to_owned(),
            nearest,
        })
    }
}

fn summary(rig: &Rig, old: &Humanoid, new: &Humanoid) -> String {
    let name = |bone: &HumanoidBone| bone.node.map_or("no bone", |node| rig.nodes.label(node));
    let set = new
        .bones
        .iter()
        .filter(|bone| !old.bones.contains(bone))
        .map(|bone| format!("{} is {}", bone.role, name(bone)));
    let is_cleared = |bone: &&HumanoidBone| new.bones.iter().all(|each| each.role != bone.role);
    let cleared = old
        .bones
        .iter()
        .filter(is_cleared)
        .map(|bone| format!("{} has no bone", bone.role));
    let changes: Vec<String> = set.chain(cleared).collect();
    if changes.is_empty() {
        "The map stays as it is.".to_owned()
    } else {
        format!(
            "In the map, {}.",
            listed(changes.iter().map(String::as_str))
        )
    }
}
