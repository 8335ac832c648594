//! Reports what loaded, but not as the file meant it.

use rustc_hash::FxHashSet;

use crate::formats::gltf::source::Source;
use crate::model::{Influences, Scene};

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
    for (at, part) in rig.parts.iter().enumerate() {
        let joint_count = rig.skin_of(at).map(|skin| skin.joints.len());
        if !seen.insert((part.surface, joint_count)) {
            continue;
        }
        let (surface, influences) = (rig.surface_of(at), scene.influences(at));
        let place = || {
            format!(
                "mesh {} \"{}\", primitive {}",
                surface.mesh,
                rig.part_label(at),
                surface.primitives[0].file_index
            )
        };
        match (joint_count, rig.nodes[part.node].skin) {
            (Some(joint_count), _) => {
                warnings.extend(
                    faults(influences, joint_count).map(|fault| format!("{}: {fault}", place())),
                );
            }
            (None, Some(_)) if influences.width() == 0 => {
                warnings.push(format!(
                    "{}: its node has a skin but it has no weights, so it is drawn rigid",
                    place()
                ));
            }
            (None, None) if influences.width() > 0 => {
                warnings.push(format!(
                    "{}: it has weights but its node has no skin, so it is drawn rigid",
                    place()
                ));
            }
            _ => {}
        }
    }
}

fn faults(influences: &Influences, joint_count: usize) -> impl Iterator<Item = String> {
    let mut found = [
        (
            "a weight on a bone that does not exist, which moves nothing",
            0,
            0,
        ),
        ("a NaN or infinite weight", 0, 0),
        ("a negative weight", 0, 0),
        ("no weight at all", 0, 0),
    ];
    let is_plainly_sound = |vertex| {
        influences
            .slots(vertex)
            .fold(influences.total(vertex) > 0.0, |sound, each| {
                sound
                    & (each.joint.index() < joint_count)
                    & (0.0..f32::INFINITY).contains(&each.weight)
            })
    };
    for vertex in influences
        .rows_where(|vertex| !is_plainly_sound(vertex))
        .into_iter()
        .rev()
        .map(|vertex| vertex as usize)
    {
        let mut has = [false, false, false, true];
        for each in influences.slots(vertex) {
            has[0] |= each.joint.index() >= joint_count;
            has[1] |= !each.weight.is_finite();
            has[2] |= each.weight < 0.0;
            has[3] &= each.weight == 0.0;
        }
        for ((_, count, first), _) in found.iter_mut().zip(has).filter(|&(_, has)| has) {
            (*count, *first) = (*count + 1, vertex);
        }
    }
    found
        .into_iter()
        .filter(|&(_, count, _)| count > 0)
        .map(|(fault, count, first)| match count {
            1 => format!("vertex {first} has {fault}"),
            _ => format!("vertex {first} and {} more have {fault}", count - 1),
        })
}
