//! Replaces what some engines cannot load with plain glTF that means the same.

use std::collections::{BTreeMap, BTreeSet};

use glam::Vec3;
use gltf::json::mesh::{LINES, TRIANGLES};
use serde_json::Value;

use super::buffers::ALIGNMENT;
use super::draft::{Draft, VERTEX_DATA};
use super::error::{WriteError, WriteResult};
use super::plain::{Column, store_indices, without_storage};
use crate::formats::gltf::accessor::{Accessor, Component, Layout};
use crate::formats::gltf::import::storage::{
    has_no_data, is_fan_or_loop, jpeg_images, unusual_sparse_accessors,
};
use crate::formats::gltf::import::unroll;
use crate::formats::gltf::source::Source;
use crate::formats::gltf::{draco, json, meshopt, pointer};
use crate::formats::{limits, texture};
use crate::model::{Feature, Topology};
use crate::text::counted;

/// Rewrites the draft so that it no longer uses `feature`.
pub fn remove(draft: &mut Draft, feature: Feature) -> WriteResult<()> {
    match feature {
        Feature::Draco => confirm_no_draco(draft),
        Feature::MeshoptExt | Feature::MeshoptKhr => decompress_views(draft),
        Feature::Quantization => dequantize(draft),
        Feature::WebpTextures | Feature::Ktx2Textures => match feature.extension() {
            Some(extension) => textures_to_png(draft, extension),
            None => Ok(()),
        },
        Feature::NodePointers => {
            pointers_to_channels(draft);
            Ok(())
        }
        Feature::RequiredPointers => {
            json::unlist_extension(&mut draft.json, "extensionsRequired", pointer::NAME);
            Ok(())
        }
        Feature::EmptyAccessors => write_zeros(draft),
        Feature::JpegTextures => jpegs_to_png(draft),
        Feature::FansAndLoops => list_fans_and_loops(draft),
        Feature::SparseData => store_in_full(draft),
    }
}

/// The weights' patch has written every Draco primitive that could be read.
fn confirm_no_draco(draft: &mut Draft) -> WriteResult<()> {
    for (at, mesh) in draft.source.list("meshes").iter().enumerate() {
        if json::list(&mesh["primitives"])
            .iter()
            .any(|each| each["extensions"][draco::NAME].is_object())
        {
            return Err(WriteError::UnreadableDraco {
                mesh: json::describe("mesh", at, mesh),
            });
        }
    }
    json::forget_extension(&mut draft.json, draco::NAME);
    Ok(())
}

fn decompress_views(draft: &mut Draft) -> WriteResult<()> {
    let source = draft.source;
    let mut count = 0;
    for (at, view) in source.list("bufferViews").iter().enumerate() {
        if meshopt::extension(view).is_some() {
            draft.replace_view_data(at, &source.view(at)?);
            count += 1;
        }
    }
    for name in meshopt::NAMES {
        json::forget_extension(&mut draft.json, name);
    }
    if count > 0 {
        draft.finish()?;
        drop_fallback_buffers(draft);
        let views = counted(count, "meshopt buffer view is", "meshopt buffer views are");
        draft
            .notes
            .push(format!("{views} now stored uncompressed, without loss"));
    }
    Ok(())
}

/// Fallback buffers stand in for the decompressed data, and nothing refers to them any more.
fn drop_fallback_buffers(draft: &mut Draft) {
    let declared = json::list(&draft.json["buffers"]).to_vec();
    let kept: Vec<usize> = (0..declared.len())
        .filter(|&at| !meshopt::is_fallback(&declared[at]))
        .collect();
    json::for_each_object(&mut draft.json, &mut |object| {
        if let Some(old) = object.get("buffer").and_then(json::index)
            && object.contains_key("byteLength")
            && let Ok(new) = kept.binary_search(&old)
        {
            object.insert("buffer".to_owned(), new.into());
        }
    });
    draft.json["buffers"] = kept.iter().map(|&at| declared[at].clone()).collect();
    let buffers = std::mem::take(&mut draft.buffers).into_iter().enumerate();
    draft.buffers = buffers
        .filter(|(at, _)| kept.contains(at))
        .map(|(_, buffer)| buffer)
        .collect();
}

/// The numbers keep their values, so the transforms that scale them back stay right.
fn dequantize(draft: &mut Draft) -> WriteResult<()> {
    let source = draft.source;
    let quantized = quantized_accessors(source);
    for (&at, &is_direction) in &quantized {
        let accessor = Accessor::read(source, at)?;
        let mut values = accessor.floats();
        if is_direction && accessor.width >= 3 {
            for element in values.chunks_exact_mut(accessor.width) {
                Vec3::from_slice(element)
                    .normalize_or(Vec3::Y)
                    .write_to_slice(element);
            }
        }
        let column = Column {
            values,
            width: accessor.width,
            component: Component::F32,
            normalized: false,
        };
        let declared = column.store_as_attribute(
            draft,
            without_storage(&source.json["accessors"][at]),
            None,
        )?;
        draft.replace_accessor(at, declared);
    }
    json::forget_extension(&mut draft.json, "KHR_mesh_quantization");
    if !quantized.is_empty() {
        let attributes = counted(
            quantized.len(),
            "quantized attribute is",
            "quantized attributes are",
        );
        draft
            .notes
            .push(format!("{attributes} now stored as floats"));
    }
    Ok(())
}

/// Each accessor of a type that plain glTF forbids, with whether it holds directions. Those must be
/// of unit length as floats.
fn quantized_accessors(source: &Source) -> BTreeMap<usize, bool> {
    let mut quantized = BTreeMap::new();
    let mut gather = |attributes: &Value, is_morph: bool| {
        for (name, reference) in json::members(attributes) {
            if let Some(at) = json::index(reference)
                && Layout::of(source, at).is_ok_and(|layout| needs_quantization(name, &layout))
            {
                let is_direction = !is_morph && matches!(name.as_str(), "NORMAL" | "TANGENT");
                quantized.insert(at, is_direction);
            }
        }
    };
    for mesh in source.list("meshes") {
        for primitive in json::list(&mesh["primitives"]) {
            gather(&primitive["attributes"], false);
            for target in json::list(&primitive["targets"]) {
                gather(target, true);
            }
        }
    }
    quantized
}

/// Whether plain glTF forbids this type for the attribute.
fn needs_quantization(name: &str, layout: &Layout) -> bool {
    let is_unsigned_fraction =
        layout.normalized && matches!(layout.component, Component::U8 | Component::U16);
    match name {
        _ if layout.component == Component::F32 => false,
        "POSITION" | "NORMAL" | "TANGENT" => true,
        _ => name.starts_with("TEXCOORD_") && !is_unsigned_fraction,
    }
}

fn textures_to_png(draft: &mut Draft, extension: &str) -> WriteResult<()> {
    let source = draft.source;
    let mut converted = Vec::new();
    for (at, declared) in source.list("textures").iter().enumerate() {
        let Some(image) = json::index(&declared["extensions"][extension]["source"]) else {
            continue;
        };
        // With a plain image beside it, the extension is a choice that the engine may pass over.
        if !declared["source"].is_null() {
            continue;
        }
        if !converted.contains(&image) {
            image_to_png(draft, image)?;
            converted.push(image);
        }
        draft.json["textures"][at]["source"] = image.into();
        json::remove_extension(&mut draft.json["textures"][at], extension);
    }
    json::unlist_extension(&mut draft.json, "extensionsRequired", extension);
    if json::list(&draft.json["textures"])
        .iter()
        .all(|each| each["extensions"][extension].is_null())
    {
        json::forget_extension(&mut draft.json, extension);
    }
    if !converted.is_empty() {
        let textures = counted(converted.len(), "texture is", "textures are");
        draft.notes.push(format!(
            "{textures} now stored as PNG, in place of {extension}"
        ));
    }
    Ok(())
}

fn jpegs_to_png(draft: &mut Draft) -> WriteResult<()> {
    let images = jpeg_images(draft.source);
    for &image in &images {
        image_to_png(draft, image)?;
    }
    let textures = counted(images.len(), "JPEG texture is", "JPEG textures are");
    draft.notes.push(format!("{textures} now stored as PNG"));
    Ok(())
}

fn list_fans_and_loops(draft: &mut Draft) -> WriteResult<()> {
    let source = draft.source;
    let mut count = 0;
    for (mesh, declared) in source.list("meshes").iter().enumerate() {
        for (at, primitive) in json::list(&declared["primitives"]).iter().enumerate() {
            if !is_fan_or_loop(primitive) {
                continue;
            }
            let Some(positions) = json::index(&primitive["attributes"]["POSITION"]) else {
                continue;
            };
            let vertex_count = Layout::of(source, positions)?.count;
            let listed = match json::index(&primitive["indices"]) {
                Some(old) => {
                    draft.release_accessor(old, 1);
                    Accessor::read(source, old)?.indices()
                }
                None => Vec::from_iter(0..vertex_count as u32).into(),
            };
            let Some((topology, indices)) = unroll(json::index(&primitive["mode"]), listed) else {
                continue;
            };
            let accessor = store_indices(draft, &indices, vertex_count)?;
            let accessor = draft.add_accessor(accessor, 1);
            let primitive = &mut draft.json["meshes"][mesh]["primitives"][at];
            primitive["indices"] = accessor.into();
            let mode = if topology == Topology::Lines {
                LINES
            } else {
                TRIANGLES
            };
            primitive["mode"] = mode.into();
            count += 1;
        }
    }
    let primitives = counted(
        count,
        "fan or loop is now a plain list",
        "fans and loops are now plain lists",
    );
    draft.notes.push(primitives);
    Ok(())
}

fn store_in_full(draft: &mut Draft) -> WriteResult<()> {
    let source = draft.source;
    let attributes = json::all_at(&source.json, "meshes/*/primitives/*/attributes/*");
    let attributes: BTreeSet<usize> = attributes.into_iter().filter_map(json::index).collect();
    let sparse = unusual_sparse_accessors(source);
    for &at in &sparse {
        let accessor = Accessor::read(source, at)?;
        let size = accessor.width * accessor.component.size();
        // Only vertex attributes are padded to four bytes, and only they may state a stride.
        let stride = if attributes.contains(&at) {
            Some(size.next_multiple_of(ALIGNMENT))
        } else {
            None
        };
        let mut bytes = Vec::new();
        for element in accessor.element_bytes().chunks_exact(size) {
            bytes.extend(element);
            bytes.resize(bytes.len().next_multiple_of(stride.unwrap_or(size)), 0);
        }
        let mut declared = without_storage(&source.json["accessors"][at]);
        declared["bufferView"] = draft
            .add_view(&bytes, stride, stride.map(|_| VERTEX_DATA), None)?
            .into();
        draft.replace_accessor(at, declared);
    }
    let accessors = counted(sparse.len(), "sparse accessor is", "sparse accessors are");
    draft.notes.push(format!("{accessors} now stored in full"));
    Ok(())
}

fn image_to_png(draft: &mut Draft, at: usize) -> WriteResult<()> {
    let declared = &draft.source.json["images"][at];
    let png = draft
        .source
        .image(declared)
        .and_then(|bytes| texture::to_png(&bytes));
    let png = png.map_err(|cause| WriteError::UnreadableImage {
        image: json::describe("image", at, declared),
        cause,
    })?;
    if let Some(old) = json::index(&declared["bufferView"]) {
        draft.release_view(old, 1);
    }
    let view = draft.add_view(&png, None, None, None)?;
    let image = &mut draft.json["images"][at];
    json::remove(image, "uri");
    image["bufferView"] = view.into();
    image["mimeType"] = "image/png".into();
    Ok(())
}

/// Turns each animation pointer that a plain channel can express into one.
fn pointers_to_channels(draft: &mut Draft) {
    let mut converted = 0;
    let mut has_others = false;
    for (clip, declared) in draft.source.list("animations").iter().enumerate() {
        let channels = json::list(&declared["channels"]).iter().enumerate();
        for (at, channel) in channels.filter(|(_, channel)| pointer::pointer_of(channel).is_some())
        {
            let plain = pointer::target_of(channel)
                .and_then(|each| Some((each.node, pointer::plain_path(each.property)?)));
            let Some((node, path)) = plain else {
                has_others = true;
                continue;
            };
            let target: &mut Value = &mut draft.json["animations"][clip]["channels"][at]["target"];
            json::remove_extension(target, pointer::NAME);
            target["node"] = node.into();
            target["path"] = path.into();
            converted += 1;
        }
    }
    if !has_others {
        json::forget_extension(&mut draft.json, pointer::NAME);
    }
    if converted > 0 {
        let pointers = counted(
            converted,
            "animation pointer is now a plain channel",
            "animation pointers are now plain channels",
        );
        draft.notes.push(pointers);
    }
}

/// An accessor without data means zeros. This gives each such accessor a view that holds them.
fn write_zeros(draft: &mut Draft) -> WriteResult<()> {
    let source = draft.source;
    let in_draco = draco::accessors_in_streams(&source.json);
    let mut count = 0;
    for (at, declared) in source.list("accessors").iter().enumerate() {
        if has_no_data(declared) && !in_draco.contains(&at) {
            let layout = Layout::of(source, at)?;
            let size = layout
                .count
                .saturating_mul(layout.width * layout.component.size());
            limits::within("bytes of zeros to write", size, limits::MAX_FILE_BYTES)?;
            draft.json["accessors"][at]["bufferView"] =
                draft.add_view(&vec![0; size], None, None, None)?.into();
            count += 1;
        }
    }
    if count > 0 {
        let accessors = counted(
            count,
            "accessor without data now holds its",
            "accessors without data now hold their",
        );
        draft.notes.push(format!("{accessors} zeros"));
    }
    Ok(())
}
