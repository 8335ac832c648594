//! Parses the file with ufbx, within the limits that glTF files have.

use ufbx::{ErrorType, SpaceConversion};

use super::{matrix, skins};
use crate::formats::Reading;
use crate::formats::limits;
use crate::formats::limits::{
    MAX_DEPTH, MAX_FILE_BYTES, MAX_INDICES, MAX_INFLUENCES, MAX_JOINTS, MAX_VERTICES,
};

const TRUNCATED: &str = "the FBX file is truncated. Copy or export it again";

pub fn scene(file: &[u8]) -> Reading<ufbx::SceneRoot> {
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

fn parse(file: &[u8], space_conversion: SpaceConversion) -> Reading<ufbx::SceneRoot> {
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
    ufbx::load_memory(file, options).map_err(|error| explain(&error))
}

pub fn explain(error: &ufbx::Error) -> String {
    match error.type_ {
        ErrorType::TruncatedFile => TRUNCATED.to_owned(),
        ErrorType::MemoryLimit | ErrorType::OutOfMemory | ErrorType::AllocationLimit => format!(
            "the FBX file claims more than Rigscope's limit of {MAX_FILE_BYTES} bytes once \
             unpacked. Split or reduce the model"
        ),
        ErrorType::NodeDepthLimit => {
            format!("its nodes are nested deeper than Rigscope's limit of {MAX_DEPTH}")
        }
        ErrorType::UnsupportedVersion => {
            "this version of FBX cannot be read. Export it as FBX 2020 or earlier".to_owned()
        }
        ErrorType::Unknown => {
            "the FBX file is damaged, truncated or nested too deeply. Copy or export it again"
                .to_owned()
        }
        _ => format!(
            "the FBX file is damaged ({}). Copy or export it again",
            error.description
        ),
    }
}

/// Blender keeps its numbers in metres, calls them centimetres, and makes up for that with a scale
/// of 100.
fn has_unit_in_its_scale(scene: &ufbx::Scene) -> bool {
    let shown = scene
        .nodes
        .iter()
        .filter(|node| node.bone.is_some() || node.mesh.is_some());
    let mut orders: Vec<f64> = shown
        .map(|node| matrix(&node.node_to_world).determinant().abs().cbrt().ln())
        .collect();
    orders.sort_by(f64::total_cmp);
    orders.get(orders.len() / 2).is_some_and(|usual| {
        (usual + scene.metadata.geometry_scale.ln()).abs() < usual.abs() - 1e-3
    })
}

/// ufbx accepts text that stops within its last section. Text that stops between two is well
/// formed, but its objects belong to nothing.
fn check_whole(scene: &ufbx::Scene, file: &[u8]) -> Reading<()> {
    let mut lines = file.rsplit(|&byte| byte == b'\n').map(<[u8]>::trim_ascii);
    let last_line = lines.find(|line| !line.is_empty() && !line.starts_with(b";"));
    if scene.metadata.ascii && !last_line.is_some_and(|line| line.ends_with(b"}")) {
        return Err(TRUNCATED.to_owned());
    }
    let is_cut = scene.nodes.len() == 1 || scene.connections_src.is_empty();
    if is_cut && scene.anim_stacks.is_empty()
        || !scene.meshes.is_empty()
            && scene
                .meshes
                .iter()
                .all(|mesh| mesh.element.instances.is_empty())
    {
        return Err(
            "the FBX file places no object, so it is empty or truncated. Copy or export it again"
                .to_owned(),
        );
    }
    Ok(())
}

/// Before anything is converted. Vertices are counted again once their seams are split.
fn check_limits(scene: &ufbx::Scene) -> Reading<()> {
    let placed = || scene.nodes.iter().filter_map(|node| node.mesh.as_deref());
    limits::within(
        "vertices placed by nodes",
        placed().map(|mesh| mesh.num_vertices).sum(),
        MAX_VERTICES,
    )?;
    limits::within(
        "indices placed by nodes",
        placed().map(|mesh| 3 * mesh.num_triangles).sum(),
        MAX_INDICES,
    )?;
    for (mesh, skin) in placed().filter_map(|mesh| Some((mesh, skins::deformer(mesh)?))) {
        let name = &mesh.element.name;
        limits::within(
            &format!("bones of mesh \"{name}\""),
            skin.clusters.len(),
            MAX_JOINTS,
        )?;
        limits::within(
            &format!("influences on a vertex of mesh \"{name}\""),
            skin.max_weights_per_vertex,
            MAX_INFLUENCES,
        )?;
    }
    Ok(())
}
