//! The edit that turns a skinned mesh into a rigid one on a bone.

use glam::Mat4;

use super::error::PropError;
use crate::animation::{Pose, PoseSource};
use crate::model::{Influences, Local, NodeId, PartId, Rig, Scene, Skin};
use crate::ops::contract::{
    Context, Declaration, Edit, EditError, Edited, Parameter, Picking, Subject, Value,
};
use crate::ops::facing::turn_triangles;
use crate::ops::skeleton::{SkeletonError, give_mesh_its_own_node, require_whole_skins};

#[derive(Clone, Debug, PartialEq)]
pub struct Unbind {
    /// The node that holds the mesh.
    pub node: NodeId,
    /// `None` stands for the bone with the most weight on it.
    pub bone: Option<NodeId>,
}

impl Edit for Unbind {
    const DECLARATION: Declaration = Declaration::new(
        Subject::Other,
        "Make It a Rigid Prop",
        "Take the weights off a mesh, and hang it from one bone",
    );

    fn parameters(&mut self) -> Vec<Parameter<'_>> {
        vec![
            Parameter::new(
                "On",
                "The bone that it hangs from",
                Value::Node(&mut self.bone),
            )
            .picked(Picking::ByClick),
        ]
    }

    fn label(&self, rig: &Rig) -> String {
        format!("Make {} Rigid", rig.mesh_label(self.node))
    }

    fn run(&self, scene: &Scene, context: &Context) -> Result<Edited, EditError> {
        let rig = &*scene.rig;
        let name = rig.mesh_label(self.node).to_owned();
        let parts: Vec<PartId> = rig
            .skinned_parts()
            .filter(|&part| rig.parts[part].node == self.node)
            .collect();
        let Some(skin) = parts.first().and_then(|&part| rig.skin_of(part)) else {
            return Ok(Edited::nothing(scene, &format!("{name} is rigid already.")));
        };
        require_whole_skins(rig)?;
        let totals = weight_totals(scene, &parts, skin);
        let is_locked = |&(slot, joint): &(usize, &NodeId)| {
            totals[slot] > 0.0 && context.rules.locked.contains(joint)
        };
        let locked: Vec<NodeId> = skin
            .joints
            .iter()
            .enumerate()
            .filter(is_locked)
            .map(|(_, &joint)| joint)
            .collect();
        if !locked.is_empty() {
            return Err(PropError::Locked {
                mesh: name,
                locked: rig.listed(&locked),
            }
            .into());
        }
        let heaviest = (0..totals.len())
            .max_by(|&a, &b| totals[a].total_cmp(&totals[b]))
            .unwrap_or(0);
        let bone = self
            .bone
            .or((totals[heaviest] > 0.0).then_some(skin.joints[heaviest]))
            .ok_or(PropError::NoBone(name.clone()))?;
        let rest = Pose::new(rig, PoseSource::Rest);
        let world_from_mesh = rest.world(skin.joints[heaviest]) * skin.joint_from_mesh[heaviest];
        let bone_from_mesh = rest.world(bone).inverse() * world_from_mesh;
        if !bone_from_mesh.is_finite() {
            return Err(SkeletonError::NoFrame(rig.nodes.label(bone).to_owned()).into());
        }
        let line = format!(
            "{name} is rigid now, and hangs from {}.",
            rig.nodes.label(bone)
        );
        Ok(Edited::new(
            self.hung(
                scene,
                &parts,
                bone,
                bone_from_mesh,
                world_from_mesh.determinant() < 0.0,
            ),
            vec![line],
        ))
    }
}

impl Unbind {
    fn hung(
        &self,
        scene: &Scene,
        parts: &[PartId],
        bone: NodeId,
        bone_from_mesh: Mat4,
        is_mirrored: bool,
    ) -> Scene {
        let old = &*scene.rig;
        let mut channels = old.clips.iter().flat_map(|clip| &clip.channels);
        let has_other_duties = old.is_bone(self.node)
            || !old.nodes.children(self.node).is_empty()
            || old.pins.depends_on_place_of(self.node)
            || bone == self.node
            || channels.any(|channel| channel.node == self.node && channel.property.is_transform());
        scene.with_rig_and_weights(|rig, weights| {
            let holder = if has_other_duties {
                give_mesh_its_own_node(rig, self.node)
            } else {
                self.node
            };
            rig.edit_nodes(|nodes| {
                let node = &mut nodes[holder.index()];
                node.skin = None;
                node.parent = Some(bone);
                node.set_rest(Local::of(bone_from_mesh));
            });
            for &part in parts {
                let surface = old.parts[part].surface;
                if old
                    .parts
                    .iter()
                    .any(|other| other.surface == surface && other.node != self.node)
                {
                    continue;
                }
                weights[surface] = Influences::default().into();
                // glTF turns the triangles of a mirrored node round, but not those of a mirrored
                // skin.
                if is_mirrored {
                    let everywhere = vec![true; old.surfaces[surface].vertex_count()];
                    turn_triangles(&mut rig.surfaces[surface], &everywhere);
                }
            }
        })
    }
}

/// For each slot of the skin, its weight summed over the vertices of these parts.
fn weight_totals(scene: &Scene, parts: &[PartId], skin: &Skin) -> Vec<f32> {
    let mut totals = vec![0.0; skin.joints.len()];
    for vertex in parts.iter().flat_map(|&part| scene.rig.vertices_of(part)) {
        for each in scene.tidy_row(vertex).used() {
            totals[each.joint.index()] += each.weight;
        }
    }
    totals
}
