//! What each morph does to the skin at full weight.
//!
//! A morph may move a few vertices of a million, which a sample would miss, so every edge that it
//! moves is measured.

use glam::{Mat4, Vec3};
use rayon::prelude::*;

use super::symptom::{Symptom, SymptomKind};
use crate::animation::{BindPose, PoseSpec, character_size};
use crate::model::{
    MorphControl, PartId, Rig, Scene, Surface, VertexId, VertexIndex, dominant_bone, sorted_set,
};

/// An edge tears only if it grows to this many times its length.
const TEARING_STRAIN: f32 = 3.0;
/// No clip is playing, so a tear is seen at half the size of one in motion.
const STILL_GAIN: f32 = 2.0;
/// A shorter edge, as a share of the character's size, is of a piece that is folded away until its
/// morph brings it out.
const FOLDED: f32 = 1e-4;

/// The worst of one kind that a target does to one part.
#[derive(Clone, Copy, Default)]
struct Worst {
    metres: f32,
    edge: [u32; 2],
}

#[derive(Clone, Copy, Default)]
struct OfTarget {
    moved: Worst,
    torn: Worst,
}

/// The readings of the morphs that a person would see go wrong.
pub(super) fn readings(scene: &Scene) -> Vec<Symptom> {
    let rig = &*scene.rig;
    if rig
        .surfaces
        .iter()
        .all(|surface| surface.morphs.deltas.is_empty())
    {
        return Vec::new();
    }
    let bind = BindPose::new(rig);
    let size = character_size(rig, &bind);
    let is_shown = rig.default_visibility();
    let parts: Vec<PartId> = rig.part_ids().filter(|&part| is_shown[part]).collect();
    let measure = |&part: &PartId| {
        of_targets(
            rig,
            rig.surface_of(part),
            bind.world_from_part(&rig.parts[part]),
            size,
        )
    };
    let measured: Vec<Vec<OfTarget>> = parts.par_iter().map(measure).collect();
    let mut symptoms = Vec::new();
    // A corrective makes sense only in its pose, so it is judged in the clips.
    let stands_alone = |control: &MorphControl| !control.name.to_lowercase().contains("corrective");
    for control in MorphControl::by_name(rig).into_iter().filter(stands_alone) {
        for (&part, targets) in parts.iter().zip(&measured) {
            let own = control
                .bindings
                .iter()
                .filter(|each| each.node == rig.parts[part].node);
            for OfTarget { moved, torn } in own.filter_map(|each| targets.get(each.target)) {
                let symptom = |kind, gain: f32, worst: &Worst| {
                    let edge = worst.edge.map(|end| VertexId::new(part, VertexIndex(end)));
                    Symptom {
                        kind,
                        amount: gain * worst.metres / size,
                        metres: worst.metres,
                        moment: PoseSpec::of_morph(&control),
                        edge,
                        bones: sorted_set(
                            edge.iter()
                                .filter_map(|&end| dominant_bone(scene, end))
                                .collect(),
                        ),
                    }
                };
                symptoms.extend(
                    [
                        symptom(SymptomKind::ShootsOut, 1.0, moved),
                        symptom(SymptomKind::Tears, STILL_GAIN, torn),
                    ]
                    .into_iter()
                    .filter(Symptom::is_visible),
                );
            }
        }
    }
    symptoms
}

fn of_targets(rig: &Rig, surface: &Surface, world_from_mesh: Mat4, size: f32) -> Vec<OfTarget> {
    if surface.morphs.deltas.is_empty() {
        return Vec::new();
    }
    let mut targets = vec![OfTarget::default(); rig.meshes[surface.mesh].morph_names.len()];
    let metres = |vector: Vec3| world_from_mesh.transform_vector3(vector).length();
    let edges = surface
        .triangles()
        .flat_map(|[a, b, c]| [[a, b], [b, c], [c, a]]);
    for edge in edges {
        let [from, to] = edge.map(VertexIndex);
        let others = surface.morphs.of(to);
        for delta in surface.morphs.of(from) {
            let other = others
                .binary_search_by_key(&delta.target, |each| each.target)
                .map_or(Vec3::ZERO, |at| others[at].position);
            let at_rest = surface.positions[to] - surface.positions[from];
            let [before, after] = [at_rest, at_rest + other - delta.position].map(metres);
            let own = &mut targets[delta.target as usize];
            if metres(delta.position) > own.moved.metres {
                own.moved = Worst {
                    metres: metres(delta.position),
                    edge,
                };
            }
            if before > FOLDED * size
                && after > TEARING_STRAIN * before
                && after - before > own.torn.metres
            {
                own.torn = Worst {
                    metres: after - before,
                    edge,
                };
            }
        }
    }
    targets
}
