//! Parses the file with ufbx, within the limits that glTF files have.

use ufbx::{ErrorType, SpaceConversion};

use super::deformers::deformer;
use super::matrix;
use crate::formats::ReadResult;
use crate::formats::error::FbxError;
use crate::formats::limits;
use crate::formats::limits::{
    MAX_DEPTH, MAX_FILE_BYTES, MAX_INDICES, MAX_INFLUENCES, MAX_JOINTS, MAX_VERTICES,
};

pub fn scene(file: &[u8]) -> ReadResult<ufbx::SceneRoot> {
    let file = file.strip_prefix(super::BYTE_ORDER_MARK).unwrap_or(file);
    let mut scene = parse(file, SpaceConversion::ModifyGeometry)?;
    if has_unit_in_its_scale(&scene) {
        drop(scene);
        scene = parse(file, SpaceConversion::AdjustTransforms)?;
    }
    check_whole(&scene, file)?;
    check_limits(&scene)?;
    Ok(scene)
}

pub fn allocator() -> ufbx::AllocatorOpts {
    ufbx::AllocatorOpts {
        memory_limit: MAX_FILE_BYTES,
        ..Default::default()
    }
}

fn parse(file: &[u8], space_conversion: SpaceConversion) -> ReadResult<ufbx::SceneRoot> {
    let options = ufbx::LoadOpts {
        temp_allocator: allocator(),
        result_allocator: allocator(),
        file_format: ufbx::FileFormat::Fbx,
        node_depth_limit: MAX_DEPTH as u32,
        target_axes: ufbx::CoordinateAxes::right_handed_y_up(),
        target_unit_meters: 1.0,
        space_conversion,
        geometry_transform_handling: ufbx::GeometryTransformHandling::HelperNodes,
        inherit_mode_handling: ufbx::InheritModeHandling::HelperNodes,
        use_blender_pbr_material: true,
        generate_missing_normals: true,
        ..Default::default()
    };
    ufbx::load_memory(file, options).map_err(|error| explain(&error).into())
}

pub fn explain(error: &ufbx::Error) -> FbxError {
    match error.type_ {
        ErrorType::TruncatedFile => FbxError::Truncated,
        ErrorType::MemoryLimit | ErrorType::OutOfMemory | ErrorType::AllocationLimit => {
            FbxError::TooLarge {
                limit: MAX_FILE_BYTES,
            }
        }
        ErrorType::NodeDepthLimit => FbxError::TooDeep { limit: MAX_DEPTH },
        ErrorType::UnsupportedVersion => FbxError::UnsupportedVersion,
        ErrorType::Unknown => FbxError::Unexplained,
        _ => FbxError::Damaged {
            description: error.description.to_string(),
        },
    }
}

/// Blender keeps its numbers in metres, calls them centimetres, and makes up for that with a scale
/// of 100.
fn has_unit_in_its_scale(scene: &ufbx::Scene) -> bool {
    /// The unit must bring the median scale nearer to 1 by this much, as a logarithm.
    const MIN_GAIN: f64 = 1e-3;
    let shown = scene
        .nodes
        .iter()
        .filter(|node| node.bone.is_some() || node.mesh.is_some());
    let mut log_scales: Vec<f64> = shown
        .map(|node| matrix(&node.node_to_world).determinant().abs().cbrt().ln())
        .collect();
    log_scales.sort_by(f64::total_cmp);
    let log_unit = scene.metadata.geometry_scale.ln();
    let median = log_scales.get(log_scales.len() / 2);
    median.is_some_and(|median| (median + log_unit).abs() < median.abs() - MIN_GAIN)
}

/// ufbx accepts text that stops within its last section. Text that stops between two is well
/// formed, but its objects belong to nothing.
fn check_whole(scene: &ufbx::Scene, file: &[u8]) -> ReadResult<()> {
    let mut lines = file.rsplit(|&byte| byte == b'\n').map(<[u8]>::trim_ascii);
    let last_line = lines.find(|line| !line.is_empty() && !line.starts_with(b";"));
    if scene.metadata.ascii && !last_line.is_some_and(|line| line.ends_with(b"}")) {
        return Err(FbxError::Truncated.into());
    }
    let is_cut = scene.nodes.len() == 1 || scene.connections_src.is_empty();
    let is_empty = is_cut && scene.anim_stacks.is_empty();
    let is_placed = |mesh: &ufbx::Mesh| !mesh.element.instances.is_empty();
    let has_only_unplaced_meshes =
        !scene.meshes.is_empty() && !scene.meshes.iter().any(|mesh| is_placed(mesh));
    if is_empty || has_only_unplaced_meshes {
        return Err(FbxError::NoObjects.into());
    }
    Ok(())
}

/// This runs before anything is converted. Vertices are counted again once their seams are split.
fn check_limits(scene: &ufbx::Scene) -> ReadResult<()> {
    let placed = || scene.nodes.iter().filter_map(|node| node.mesh.as_deref());
    let vertices = placed().map(|mesh| mesh.num_vertices).sum();
    limits::within("vertices placed by nodes", vertices, MAX_VERTICES)?;
    let indices = placed().map(|mesh| 3 * mesh.num_triangles).sum();
    limits::within("indices placed by nodes", indices, MAX_INDICES)?;
    for mesh in placed() {
        let Some(skin) = deformer(mesh) else {
            continue;
        };
        let name = &mesh.element.name;
        let bones = format!("bones of mesh \"{name}\"");
        limits::within(&bones, skin.clusters.len(), MAX_JOINTS)?;
        let influences = format!("influences on a vertex of mesh \"{name}\"");
        limits::within(&influences, skin.max_weights_per_vertex, MAX_INFLUENCES)?;
    }
    Ok(())
}
