//! Notes how a file stores its morph targets.

use serde_json::Value;

use super::meshes::morph_count;
use crate::formats::gltf::accessor::Component;
use crate::formats::gltf::source::Source;
use crate::formats::gltf::unmodelled::MODELLED_IN_MORPHS;
use crate::formats::gltf::{json, primitives};
use crate::model::{MeshId, Storage};

pub fn note(source: &Source, storage: &mut Storage) {
    for (id, mesh) in MeshId::enumerate(source.list("meshes")) {
        storage.morph_bytes.push(morph_bytes(source, mesh));
        let mut names = json::all_at(mesh, "primitives/*/targets/*")
            .into_iter()
            .flat_map(json::members);
        if names.any(|(name, _)| !MODELLED_IN_MORPHS.contains(&name.as_str())) {
            storage.morphs_more.push(id);
        }
    }
}

fn morph_bytes(source: &Source, mesh: &Value) -> Vec<usize> {
    let size_of = |reference: &Value| {
        let known = [Component::I8, Component::U8, Component::I16, Component::U16];
        let is_it = |component: &Component| json::index(reference) == Some(*component as usize);
        known
            .into_iter()
            .find(is_it)
            .unwrap_or(Component::F32)
            .size()
    };
    let bytes = |accessor: &Value| {
        let element = 3 * size_of(&accessor["componentType"]);
        let sparse = &accessor["sparse"];
        let dense_count =
            json::index(&accessor["count"]).filter(|_| !accessor["bufferView"].is_null());
        let sparse_element = element + size_of(&sparse["indices"]["componentType"]);
        let total = dense_count.unwrap_or(0) as f64 * element as f64
            + json::index(&sparse["count"]).unwrap_or(0) as f64 * sparse_element as f64;
        total.min(f64::from(u32::MAX)) as usize
    };
    let mut sizes = vec![0; morph_count(mesh)];
    for group in primitives::group_primitives(mesh) {
        for (size, target) in sizes
            .iter_mut()
            .zip(json::list(&mesh["primitives"][group[0]]["targets"]))
        {
            let accessors = json::members(target)
                .filter_map(|(_, reference)| source.referred("accessors", reference));
            *size += accessors.map(bytes).sum::<usize>();
        }
    }
    sizes
}
