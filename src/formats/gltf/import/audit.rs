//! Reports what loaded, but not as the file meant it.

use rustc_hash::FxHashSet;

use crate::formats::gltf::source::Source;
use crate::model::{Influences, PartId, Scene, VertexIndex};

const UNDERSTOOD: [&str; 16] = [
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_animation_pointer",
    "KHR_draco_mesh_compression",
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_specular",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_node_visibility",
    "KHR_texture_basisu",
    "KHR_texture_transform",
    "VRMC_node_constraint",
    "VRMC_vrm_animation",
];

pub fn extensions(source: &Source, warnings: &mut Vec<String>) {
    let mut seen = FxHashSet::from_iter(UNDERSTOOD);
    let lists = [
        (
            "extensionsRequired",
            "the file requires extensions that Rigscope does not apply, so it may look wrong; a \
             save keeps them",
        ),
        (
            "extensionsUsed",
            "these extensions are not applied, and a save keeps them",
        ),
    ];
    for (key, meaning) in lists {
        let names = source.list(key).iter().filter_map(|name| name.as_str());
        let unknown: Vec<&str> = names.filter(|name| seen.insert(name)).collect();
        if !unknown.is_empty() {
            warnings.push(format!("{meaning}: {}", unknown.join(", ")));
        }
    }
}

pub fn weights(scene: &Scene, warnings: &mut Vec<String>) {
    let rig = &scene.rig;
    let mut seen = FxHashSet::default();
    for (id, part) in PartId::enumerate(rig.parts.iter()) {
        let joint_count = rig.skin_of(id).map(|skin| skin.joints.len());
        if !seen.insert((part.surface, joint_count)) {
            continue;
        }
        let surface = rig.surface_of(id);
        let mut warn = |fault: &str| {
            let mesh = surface.mesh;
            let label = rig.part_label(id);
            let primitive = surface.primitives[0].file_index;
            warnings.push(format!(
                "mesh {mesh} \"{label}\", primitive {primitive}: {fault}"
            ));
        };
        let influences = scene.influences(id);
        let has_weights = influences.width() > 0;
        let has_skin = rig.nodes[part.node].skin.is_some();
        if let Some(joint_count) = joint_count {
            for fault in row_faults(influences, joint_count) {
                warn(&fault);
            }
        } else if has_skin && !has_weights {
            warn("its node has a skin but it has no weights, so it is drawn rigid");
        } else if has_weights && !has_skin {
            warn("it has weights but its node has no skin, so it is drawn rigid");
        }
    }
}

/// The vertices that have one kind of fault.
#[derive(Default)]
struct Tally {
    first: Option<VertexIndex>,
    count: usize,
}

impl Tally {
    fn add(&mut self, vertex: VertexIndex) {
        self.first.get_or_insert(vertex);
        self.count += 1;
    }

    /// `None` if no vertex has the fault.
    fn sentence(&self, fault: &str) -> Option<String> {
        let first = self.first?;
        Some(match self.count - 1 {
            0 => format!("vertex {first} has {fault}"),
            more => format!("vertex {first} and {more} more have {fault}"),
        })
    }
}

/// One sentence for each kind of fault that some vertex has.
fn row_faults(influences: &Influences, joint_count: usize) -> impl Iterator<Item = String> {
    // This runs on every vertex of the file, so it uses `&` and does not branch.
    let is_plainly_sound = |vertex| {
        influences
            .slots(vertex)
            .fold(influences.total(vertex) > 0.0, |sound, each| {
                sound
                    & (each.joint.index() < joint_count)
                    & (0.0..f32::INFINITY).contains(&each.weight)
            })
    };
    let mut missing_bone = Tally::default();
    let mut non_finite = Tally::default();
    let mut negative = Tally::default();
    let mut unweighted = Tally::default();
    for vertex in influences.rows_where(|vertex| !is_plainly_sound(vertex)) {
        let slots = || influences.slots(vertex);
        if slots().any(|each| each.joint.index() >= joint_count) {
            missing_bone.add(vertex);
        }
        if slots().any(|each| !each.weight.is_finite()) {
            non_finite.add(vertex);
        }
        if slots().any(|each| each.weight < 0.0) {
            negative.add(vertex);
        }
        if slots().all(|each| each.weight == 0.0) {
            unweighted.add(vertex);
        }
    }
    let sentences = [
        missing_bone.sentence("a weight on a bone that does not exist, which moves nothing"),
        non_finite.sentence("a NaN or infinite weight"),
        negative.sentence("a negative weight"),
        unweighted.sentence("no weight at all"),
    ];
    sentences.into_iter().flatten()
}
