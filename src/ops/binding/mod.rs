//! Gives a mesh its weights from nothing: from the bones, from the body under it, or all on one
//! bone.

mod attach;
mod error;
mod eyes;
mod family;
mod from_body;
mod from_bones;
mod garment;
mod helpers;
mod limbs;
mod posed_character;
mod rigid_pieces;
mod solid;
#[cfg(test)]
mod tests;
mod unbound;
mod weigh;

use std::collections::BTreeSet;
use std::sync::Arc;

pub use error::BindError;
pub use garment::{Garment, normalize_directions};
pub use unbound::{Unbound, unbound_meshes};

use super::Rules;
use super::contract::{Context, Declaration, Edit, EditError, Edited, Subject};
use super::skeleton::require_whole_skins;
use crate::model::{NodeId, PartId, Rig, Scene, VertexId, sorted_set};
use crate::progress::Progress;

/// Nearly every engine reads this many influences for a vertex.
pub const USUAL_INFLUENCES: usize = 4;

/// Which vertices to give weights to, and how.
#[derive(Clone, Debug, PartialEq)]
pub struct Binding {
    /// Meshes of another file, which are added and bound too.
    pub garment: Option<Garment>,
    pub scope: BindScope,
    pub source: WeightSource,
    /// The bones that may get weight. `None` means all but the helper bones. With only one, the
    /// mesh follows it alone.
    pub bones: Option<BTreeSet<NodeId>>,
    pub influences: usize,
    /// A mesh without a skin was modelled round the bind pose, and not round the rest pose that it
    /// is shown in.
    pub fits_bind_pose: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum BindScope {
    /// Whatever lies on a skeleton and follows nothing, for want of a skin or of any weight.
    Unbound,
    /// The meshes that these nodes hold.
    Meshes(Vec<NodeId>),
    /// These vertices, which are sorted. Their new weights blend into those round them.
    Vertices(Arc<[VertexId]>),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum WeightSource {
    /// From a skinned body where one lies under the mesh, and else from the bones
    #[default]
    Auto,
    /// From the skinned surface under the mesh, as for clothes and hair
    Body,
    /// From the bones inside the mesh
    Bones,
}

impl Edit for Binding {
    const DECLARATION: Declaration = Declaration::new(
        Subject::Other,
        "Bind",
        "Give meshes new weights: from the bones, from the body under them, or all on one bone",
    );

    fn label(&self, rig: &Rig) -> String {
        match (&self.garment, &self.scope) {
            (Some(garment), _) => format!("Add Mesh from {}", garment.name),
            (None, BindScope::Meshes(nodes)) if nodes.len() == 1 => {
                format!("Bind {}", rig.mesh_label(nodes[0]))
            }
            (None, BindScope::Vertices(_)) if self.source == WeightSource::Body => {
                "Follow What Is Beneath".to_owned()
            }
            (None, BindScope::Vertices(_)) => "Bind Selection".to_owned(),
            (None, _) => "Bind Meshes".to_owned(),
        }
    }

    fn run(&self, scene: &Scene, context: &Context) -> Result<Edited, EditError> {
        Ok(self.bind(scene, &context.rules.locked, context.progress)?)
    }
}

impl Binding {
    pub fn of(scope: BindScope) -> Self {
        Self {
            garment: None,
            scope,
            source: WeightSource::Auto,
            bones: None,
            influences: USUAL_INFLUENCES,
            fits_bind_pose: false,
        }
    }
    /// The `locked` bones keep their weights.
    fn bind(
        &self,
        scene: &Scene,
        locked: &BTreeSet<NodeId>,
        progress: &Progress,
    ) -> Result<Edited, BindError> {
        if scene.rig.skins.iter().all(|skin| skin.joints.is_empty()) {
            return Err(BindError::NoSkeleton);
        }
        require_whole_skins(&scene.rig)?;
        if self.bones.as_ref().is_some_and(BTreeSet::is_empty) {
            return Err(BindError::NoBoneChosen);
        }
        let mut changed = match &self.garment {
            Some(garment) => garment.added_to(scene)?,
            None => Edited::new(scene.clone(), Vec::new()),
        };
        let added = changed
            .scene
            .rig
            .vertices()
            .filter(|vertex| vertex.part().index() >= scene.rig.parts.len());
        let in_scope = self.vertices(&changed.scene);
        let mut vertices = sorted_set(in_scope.into_iter().chain(added).collect());
        if vertices.is_empty() {
            let why = match self.scope {
                BindScope::Unbound => "Every mesh on the skeleton follows it already.",
                _ => "There is nothing to bind.",
            };
            return Ok(Edited::nothing(scene, why));
        }
        attach::attach(&mut changed, &mut vertices, self)?;
        let rules = Rules {
            normalize: true,
            cap: Some(self.influences),
            locked: locked.clone(),
        };
        weigh::weigh(&mut changed, &vertices, self, &rules, progress)?;
        // A vertex that has no weight on a locked bone cannot gain any, which may leave it with
        // none.
        let is_bare = |vertex: &&VertexId| changed.scene.tidy_row(**vertex).is_empty();
        if !locked.is_empty()
            && let bare @ 1.. = vertices.iter().filter(is_bare).count()
        {
            return Err(BindError::OnlyLockedBones {
                vertices: bare,
                locked: scene.rig.listed(&Vec::from_iter(locked.iter().copied())),
            });
        }
        Ok(changed)
    }

    /// The vertices that the scope names.
    fn vertices(&self, scene: &Scene) -> Vec<VertexId> {
        let rig = &scene.rig;
        let parts: Vec<PartId> = match &self.scope {
            BindScope::Vertices(vertices) => {
                let exists = |vertex: &&VertexId| {
                    vertex.part().index() < rig.parts.len()
                        && vertex.index() < rig.surface_of(vertex.part()).vertex_count()
                };
                return rig
                    .weld()
                    .with_copies(&Vec::from_iter(vertices.iter().filter(exists).copied()));
            }
            BindScope::Unbound => {
                let without_skin = unbound_meshes(scene)
                    .into_iter()
                    .flat_map(|mesh| mesh.parts);
                let is_weightless = |&part: &PartId| {
                    rig.vertices_of(part)
                        .all(|vertex| scene.tidy_row(vertex).is_empty())
                };
                without_skin
                    .chain(rig.skinned_parts().filter(is_weightless))
                    .collect()
            }
            BindScope::Meshes(nodes) => Vec::from_iter(
                rig.part_ids()
                    .filter(|&part| nodes.contains(&rig.parts[part].node)),
            ),
        };
        parts
            .into_iter()
            .flat_map(|part| rig.vertices_of(part))
            .collect()
    }
}

/// The parts that these sorted vertices are of, in order.
fn parts_of(vertices: &[VertexId]) -> impl Iterator<Item = PartId> {
    let by_part = vertices.chunk_by(|a, b| a.part() == b.part());
    by_part.map(|same| same[0].part())
}

/// The nodes that hold these sorted vertices, in order and each once.
fn holders(rig: &Rig, vertices: &[VertexId]) -> Vec<NodeId> {
    sorted_set(
        parts_of(vertices)
            .map(|part| rig.parts[part].node)
            .collect(),
    )
}

/// The bones that move any vertex whose weights differ between the scenes.
pub fn bones_given_weight(before: &Scene, after: &Scene) -> BTreeSet<NodeId> {
    let mut bones = BTreeSet::new();
    for part in after.rig.skinned_parts() {
        let Some(skin) = after.rig.skin_of(part) else {
            continue;
        };
        let new = after.influences(part);
        let changed = match before.weights.get(after.rig.parts[part].surface.index()) {
            Some(old) if old.has_shape_of(new) => new.rows_unlike(old),
            _ => new.vertices().collect(),
        };
        let mut is_used = vec![false; skin.joints.len()];
        for each in changed.into_iter().flat_map(|vertex| new.slots(vertex)) {
            if each.takes_effect(skin.joints.len()) {
                is_used[each.joint.index()] = true;
            }
        }
        for (&bone, is_used) in skin.joints.iter().zip(is_used) {
            if is_used {
                bones.insert(bone);
            }
        }
    }
    bones
}
