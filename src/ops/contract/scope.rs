//! The vertices that an edit of weights may change, and the meshes that it must leave alone.

use super::rules::Rules;
use super::targets::Targets;
use crate::model::{NodeId, Rig, Scene, SurfaceId, bone_weight};
use crate::text::{count_vertices, listed};

pub struct ResolvedScope {
    pub targets: Targets,
    /// The surfaces that no open part places.
    protected: Vec<SurfaceId>,
    /// How many vertices were asked for on parts that are not open, such as seam copies.
    hidden_count: usize,
}

impl ResolvedScope {
    /// `is_open` says for each part whether it may change. The window opens those that it shows.
    pub fn new(rig: &Rig, mut targets: Targets, is_open: &[bool]) -> Self {
        let asked_for = targets.vertices.len();
        if is_open.contains(&false) {
            targets = targets.filtered(|vertex| is_open[vertex.part()]);
        }
        let mut is_protected = vec![true; rig.surfaces.len()];
        for part in rig.part_ids().filter(|&part| is_open[part]) {
            is_protected[rig.parts[part].surface] = false;
        }
        Self {
            protected: rig
                .surface_ids()
                .filter(|&surface| is_protected[surface])
                .collect(),
            hidden_count: asked_for - targets.vertices.len(),
            targets,
        }
    }

    /// Takes back whatever was written to protected meshes, since Mirror and Unify Seams reach
    /// beyond their targets.
    pub fn confine(&self, before: &Scene, mut after: Scene) -> Scene {
        for &surface in &self.protected {
            after.weights[surface] = before.weights[surface].clone();
        }
        after
    }

    /// Clauses on what kept an edit of this scene from doing all that its name says.
    pub(super) fn reservations(&self, scene: &Scene, rules: &Rules) -> Vec<String> {
        let rig = &scene.rig;
        let vertices = &self.targets.vertices;
        let has_weight = |&bone: &NodeId| {
            vertices
                .iter()
                .any(|&vertex| bone_weight(scene, bone, vertex) != 0.0)
        };
        let locked: Vec<NodeId> = rules.locked.iter().copied().filter(has_weight).collect();
        let mut remarks = Vec::new();
        if !locked.is_empty() {
            let names = listed(locked.iter().map(|&bone| rig.nodes.label(bone)));
            remarks.push(format!("the locked weights of {names} were kept"));
        }
        if self.hidden_count > 0 {
            remarks.push(format!(
                "left {} on hidden meshes alone",
                count_vertices(self.hidden_count)
            ));
        } else if !vertices
            .iter()
            .any(|vertex| rig.skin_of(vertex.part()).is_some())
        {
            remarks.push("no skinned vertex was chosen".to_owned());
        }
        remarks
    }
}
