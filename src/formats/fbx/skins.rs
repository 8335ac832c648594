//! Skins, with every influence: none is dropped, and a sum is corrected only where it is off by
//! rounding.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::corners::Placement;
use super::deformers::has_bare_vertex;
use super::matrix;
use super::nodes::NodeIndices;
use super::weight_sums::without_rounding;
use crate::formats::ReadResult;
use crate::formats::gltf::builder::{FLOAT, Glb, UNSIGNED_SHORT, Usage};
use crate::model::{JointSlot, Row, SET_WIDTH, SkinId};

#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Skin {
    joints: Vec<usize>,
    /// The bits of the inverse bind matrices.
    matrices: Vec<u32>,
}

impl Skin {
    fn push(&mut self, node: usize, joint_from_mesh: glam::DMat4) {
        self.joints.push(node);
        self.matrices
            .extend(joint_from_mesh.as_mat4().to_cols_array().map(f32::to_bits));
    }

    fn write(&self, glb: &mut Glb) -> ReadResult<SkinId> {
        let matrices = glb.accessor(&self.matrices, FLOAT, 16, Usage::Other)?;
        let entry = json!({ "joints": self.joints, "inverseBindMatrices": matrices });
        Ok(SkinId::new(glb.push("skins", entry)))
    }
}

/// The bones of one skinned mesh, as the slots of a glTF skin.
pub struct Joints<'a> {
    deformer: &'a ufbx::SkinDeformer,
    skin: Skin,
    /// The slot of each cluster. Two clusters of one bone share a slot.
    slots: Vec<Option<JointSlot>>,
    /// This slot takes the vertices that have no weight.
    neutral: Option<JointSlot>,
}

impl<'a> Joints<'a> {
    pub fn of(
        deformer: &'a ufbx::SkinDeformer,
        indices: &NodeIndices,
        placement: &Placement,
    ) -> Self {
        let geometry_from_mesh = placement.matrix.inverse();
        let mut skin = Skin::default();
        let mut slot_of_node = BTreeMap::new();
        let slot = |cluster: &ufbx::SkinCluster| {
            let node = indices.of(cluster.bone_node.as_ref()?)?;
            Some(*slot_of_node.entry(node).or_insert_with(|| {
                skin.push(node, matrix(&cluster.geometry_to_bone) * geometry_from_mesh);
                JointSlot((skin.joints.len() - 1) as u16)
            }))
        };
        let slots = deformer.clusters.into_iter().map(slot).collect();
        let mut neutral = None;
        if let Some(node) = indices.neutral_bone
            && has_bare_vertex(deformer)
        {
            neutral = Some(JointSlot(skin.joints.len() as u16));
            skin.push(node, indices.root_from_world);
        }
        Self {
            deformer,
            skin,
            slots,
            neutral,
        }
    }

    /// The influences of an FBX vertex, with the heaviest first.
    fn row(&self, point: u32) -> Row {
        let mut row = Row::default();
        let Some(vertex) = self.deformer.vertices.get(point as usize) else {
            return row;
        };
        let weights = self
            .deformer
            .weights
            .iter()
            .skip(vertex.weight_begin as usize)
            .take(vertex.num_weights as usize);
        for each in weights.filter(|each| each.weight as f32 != 0.0) {
            if let Some(&Some(joint)) = self.slots.get(each.cluster_index as usize) {
                row.add(joint, each.weight as f32);
            }
        }
        match self.neutral {
            Some(neutral) if row.is_empty() => Row::rigid(neutral),
            _ => without_rounding(row),
        }
    }

    pub fn add_weights(
        &self,
        glb: &mut Glb,
        points: &[u32],
        attributes: &mut Value,
    ) -> ReadResult<()> {
        let rows: Vec<Row> = points.iter().map(|&point| self.row(point)).collect();
        let sets = rows
            .iter()
            .map(|row| row.slots().len())
            .fold(1, usize::max)
            .div_ceil(SET_WIDTH);
        for set in 0..sets {
            let in_set = set * SET_WIDTH..(set + 1) * SET_WIDTH;
            let slots = rows.iter().flat_map(|row| {
                in_set
                    .clone()
                    .map(|slot| row.slots().get(slot).copied().unwrap_or_default())
            });
            let (joints, weights): (Vec<u16>, Vec<f32>) =
                slots.map(|each| (each.joint.0, each.weight)).unzip();
            attributes[format!("JOINTS_{set}")] = glb
                .accessor(&joints, UNSIGNED_SHORT, SET_WIDTH, Usage::Vertices)?
                .into();
            attributes[format!("WEIGHTS_{set}")] = glb
                .accessor(&weights, FLOAT, SET_WIDTH, Usage::Vertices)?
                .into();
        }
        Ok(())
    }
}

/// Meshes that are bound alike share a skin.
#[derive(Default)]
pub struct WrittenSkins(BTreeMap<Skin, SkinId>);

impl WrittenSkins {
    pub fn add(&mut self, glb: &mut Glb, joints: &Joints) -> ReadResult<SkinId> {
        if let Some(&id) = self.0.get(&joints.skin) {
            return Ok(id);
        }
        let id = joints.skin.write(glb)?;
        self.0.insert(joints.skin.clone(), id);
        Ok(id)
    }
}

/// glTF knows a bone only by its place in a skin, so a file with bones and no skinned mesh gets
/// one, bound as it stands.
pub fn add_bare_skeleton(
    glb: &mut Glb,
    scene: &ufbx::Scene,
    indices: &NodeIndices,
) -> ReadResult<()> {
    let mut skin = Skin::default();
    for bone in scene.nodes.iter().filter(|node| node.bone.is_some()) {
        if let Some(node) = indices.of(bone) {
            let world_from_joint = Placement::new(matrix(&bone.node_to_world)).matrix;
            skin.push(node, world_from_joint.inverse());
        }
    }
    if glb.json.get("skins").is_none() && !skin.joints.is_empty() {
        skin.write(glb)?;
    }
    Ok(())
}
