//! Which vertices each bone moves, and on which of them it has the most weight.

use crate::model::{NodeId, Scene, VertexId};

/// How much of the character each bone holds, by node index.
pub struct Territories {
    /// Vertices that the bone moves at all, by a weight or as a rigid mesh that it carries.
    pub moved: Vec<u32>,
    /// Vertices on which no other bone has more weight.
    pub dominated: Vec<u32>,
    /// How many skinned vertices have weights that do not total 1.
    pub bad_sums: usize,
}

impl Territories {
    pub fn count(scene: &Scene) -> Self {
        let rig = &scene.rig;
        let mut counts = Self {
            moved: vec![0; rig.nodes.len()],
            dominated: vec![0; rig.nodes.len()],
            bad_sums: 0,
        };
        // A vertex counts once for a bone, even if the bone fills two of its slots.
        let mut last_counted = vec![None; rig.nodes.len()];
        for vertex in rig.vertices() {
            for_each_mover(scene, vertex, |bone| {
                if last_counted[bone.index()].replace(vertex) != Some(vertex) {
                    counts.moved[bone.index()] += 1;
                }
            });
            if let Some(bone) = dominant_bone(scene, vertex) {
                counts.dominated[bone.index()] += 1;
            }
            counts.bad_sums += usize::from(scene.has_bad_sum(vertex));
        }
        counts
    }
}

/// The bone with the most weight on a vertex or, on a rigid part, the bone that carries it.
pub fn dominant_bone(scene: &Scene, vertex: VertexId) -> Option<NodeId> {
    match scene.rig.skin_of(vertex.part()) {
        Some(skin) => skin.node(
            scene
                .influences(vertex.part())
                .dominant(vertex.in_surface(), skin.joints.len())?,
        ),
        None => scene.rig.bone_carrying(scene.rig.parts[vertex.part()].node),
    }
}

/// Whether the vertex is in the bone's territory.
pub fn moves_vertex(scene: &Scene, bone: NodeId, vertex: VertexId) -> bool {
    let mut found = false;
    for_each_mover(scene, vertex, |mover| found |= mover == bone);
    found
}

/// A bone's total weight on a vertex. On a rigid part that is 1 for the bone that carries it.
pub fn bone_weight(scene: &Scene, bone: NodeId, vertex: VertexId) -> f32 {
    let Some(skin) = scene.rig.skin_of(vertex.part()) else {
        return f32::from(moves_vertex(scene, bone, vertex));
    };
    let slots = scene.influences(vertex.part()).slots(vertex.in_surface());
    slots
        .filter(|each| skin.node(each.joint) == Some(bone))
        .fold(0.0, |total, each| total + each.weight)
}

/// Visits each bone that moves the vertex, once for each slot that it fills.
fn for_each_mover(scene: &Scene, vertex: VertexId, mut visit: impl FnMut(NodeId)) {
    let Some(skin) = scene.rig.skin_of(vertex.part()) else {
        if let Some(carrier) = dominant_bone(scene, vertex) {
            visit(carrier);
        }
        return;
    };
    for influence in scene.influences(vertex.part()).slots(vertex.in_surface()) {
        if influence.takes_effect(skin.joints.len())
            && let Some(bone) = skin.node(influence.joint)
        {
            visit(bone);
        }
    }
}
