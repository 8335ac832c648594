//! Runs the compute pass that poses every visible part, once for each change of pose or weights.

use glam::{Mat4, Vec3, Vec4};
use wgpu::BufferUsages;

use super::gpu::Gpu;
use super::meshes::{Bone, Meshes, PosedVertex, SurfaceBuffers};
use super::pipelines::Pipelines;
use super::{Frame, Mode, mesh_colour};
use crate::animation::{DualJoint, Method};
use crate::model::{PartId, Revision, SkinId};

const WORKGROUP: usize = 64;
/// A dispatch is limited in each dimension, so the workgroups of a large mesh fill several rows.
const GROUPS_PER_ROW: usize = 32_768;
const WORD_BITS: usize = u32::BITS as usize;

/// This mirrors `Job` in `shaders/skin.wgsl`, up to the morph weights that follow it.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Job {
    rigid_world_from_mesh: Mat4,
    bind_world_from_mesh: Mat4,
    anchor_in_world: Vec3,
    loses_vertices: u32,
    vertex_count: u32,
    is_skinned: u32,
    joint_count: u32,
    has_morphs: u32,
    use_dqs: u32,
    error_source: u32,
    /// Where the normals and the tangents start among the rest floats. Each is 0 if there are none.
    normals: u32,
    tangents: u32,
}

/// This mirrors `Part` in `shaders/part.wgsl`.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct PartDescription {
    carrier: Bone,
    is_skinned: u32,
    joint_count: u32,
    mirrored: u32,
    has_attributes: u32,
    colour: Vec3,
    hides_faces: u32,
}

/// What a part's posed vertices depend on.
#[derive(Clone, Copy, PartialEq)]
struct Key {
    pose: Revision,
    weights: Revision,
    method: Method,
    measure_error: bool,
    distances: Option<Revision>,
    hidden: Option<Revision>,
}

impl Key {
    fn new(frame: &Frame, buffers: &SurfaceBuffers) -> Self {
        let measure_error = frame.look.mode == Mode::Error
            || (frame.look.mode == Mode::Morph && frame.distances.is_some());
        let distances = match &frame.distances {
            Some(distances) if measure_error => Some(distances.revision),
            _ => None,
        };
        Self {
            pose: frame.pose.revision,
            weights: buffers.weights.held.revision(),
            method: frame.method,
            measure_error,
            distances,
            hidden: (!frame.hidden.vertices.is_empty()).then_some(frame.hidden.revision),
        }
    }
}

pub struct PosedPart {
    #[cfg(test)]
    pub posed: wgpu::Buffer,
    pub draw_group: wgpu::BindGroup,
    skin_group: wgpu::BindGroup,
    job: wgpu::Buffer,
    description: wgpu::Buffer,
    distances: wgpu::Buffer,
    hidden: wgpu::Buffer,
    /// Names the weight buffer that the two groups bind.
    weight_buffer: Revision,
    /// What the vertices were last posed from.
    key: Option<Key>,
}

/// The joint transforms of one skin, as matrices and as dual quaternions.
struct Palettes {
    linear: wgpu::Buffer,
    dual: wgpu::Buffer,
    /// The poses that the two buffers hold.
    linear_pose: Option<Revision>,
    dual_pose: Option<Revision>,
}

#[derive(Default)]
pub struct Skinning {
    /// There is one for each part. It is `None` until the part is first visible.
    pub parts: Vec<Option<PosedPart>>,
    /// There is one for each skin, and a last, empty one for rigid parts to bind.
    palettes: Vec<Palettes>,
}

impl Skinning {
    pub fn run(
        &mut self,
        gpu: &Gpu,
        pipelines: &Pipelines,
        meshes: &Meshes,
        encoder: &mut wgpu::CommandEncoder,
        frame: &Frame,
    ) {
        let rig = &frame.scene.rig;
        if self.palettes.is_empty() {
            self.parts.resize_with(rig.parts.len(), || None);
            let joint_counts = rig.skins.iter().map(|skin| skin.joints.len()).chain([0]);
            self.palettes = joint_counts
                .map(|joints| Palettes::new(gpu, joints))
                .collect();
        }
        let mut stale = Vec::new();
        for part in rig.part_ids() {
            if frame.visible[part] && self.prepare(gpu, pipelines, meshes, frame, part) {
                stale.push(part);
            }
        }
        if stale.is_empty() {
            return;
        }
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&pipelines.skin);
        for part in stale {
            let Some(posed) = &self.parts[part] else {
                continue;
            };
            let groups = rig.surface_of(part).vertex_count().div_ceil(WORKGROUP);
            pass.set_bind_group(0, &posed.skin_group, &[]);
            pass.dispatch_workgroups(
                groups.min(GROUPS_PER_ROW) as u32,
                groups.div_ceil(GROUPS_PER_ROW) as u32,
                1,
            );
        }
    }

    /// Uploads what has changed of a part's inputs. Returns whether it must be posed again.
    fn prepare(
        &mut self,
        gpu: &Gpu,
        pipelines: &Pipelines,
        meshes: &Meshes,
        frame: &Frame,
        part: PartId,
    ) -> bool {
        let rig = &frame.scene.rig;
        let skin = rig.parts[part].skin;
        let slot = &mut self.parts[part];
        let Ok(buffers) = &meshes.surfaces[rig.parts[part].surface] else {
            *slot = None;
            return false;
        };
        let palettes = &mut self.palettes[skin.map_or(rig.skins.len(), SkinId::index)];
        slot.take_if(|posed| posed.weight_buffer != buffers.weights.buffer_revision);
        // A rigid part reads no bones, but something must be bound in their place.
        let bones = skin.map_or(&palettes.linear, |skin| &meshes.bones[skin]);
        let posed = slot.get_or_insert_with(|| {
            PosedPart::new(gpu, pipelines, buffers, palettes, bones, frame, part)
        });
        let key = Key::new(frame, buffers);
        let before = posed.key.replace(key);
        if before == Some(key) {
            return false;
        }
        if key.hidden.is_some() && before.is_none_or(|before| before.hidden != key.hidden) {
            gpu.write(&posed.hidden, &hidden_bits(frame, part));
        }
        if let Some(skin) = skin {
            palettes.follow(gpu, frame, skin, key);
        }
        posed.upload_inputs(gpu, buffers, frame, part, key);
        gpu.work().skinned_vertices += rig.surface_of(part).vertex_count();
        true
    }
}

/// One bit for each vertex of a part, which is set if the vertex is hidden.
fn hidden_bits(frame: &Frame, part: PartId) -> Vec<u32> {
    let vertex_count = frame.scene.rig.surface_of(part).vertex_count();
    let mut bits = vec![0; vertex_count.div_ceil(WORD_BITS)];
    for vertex in frame.hidden.vertices.iter() {
        if vertex.part() == part {
            bits[vertex.index() / WORD_BITS] |= 1 << (vertex.index() % WORD_BITS);
        }
    }
    bits
}

impl Palettes {
    fn new(gpu: &Gpu, joints: usize) -> Self {
        Self {
            linear: gpu.buffer(joints * size_of::<Mat4>(), BufferUsages::STORAGE),
            dual: gpu.buffer(joints * size_of::<DualJoint>(), BufferUsages::STORAGE),
            linear_pose: None,
            dual_pose: None,
        }
    }

    /// Uploads the frame's pose to each buffer that needs it and does not hold it yet.
    fn follow(&mut self, gpu: &Gpu, frame: &Frame, skin: SkinId, key: Key) {
        if self.linear_pose != Some(key.pose) {
            self.linear_pose = Some(key.pose);
            gpu.write(&self.linear, &frame.pose.palettes[skin]);
        }
        let needs_dual = key.method == Method::Dqs || key.measure_error;
        if needs_dual && self.dual_pose != Some(key.pose) {
            self.dual_pose = Some(key.pose);
            gpu.write(&self.dual, frame.pose.dual_palette(&frame.scene.rig, skin));
        }
    }
}

impl PosedPart {
    fn new(
        gpu: &Gpu,
        pipelines: &Pipelines,
        buffers: &SurfaceBuffers,
        palettes: &Palettes,
        bones: &wgpu::Buffer,
        frame: &Frame,
        part: PartId,
    ) -> Self {
        let rig = &frame.scene.rig;
        let vertex_count = rig.surface_of(part).vertex_count();
        let posed = gpu.buffer(
            vertex_count * size_of::<PosedVertex>(),
            BufferUsages::STORAGE | BufferUsages::COPY_SRC,
        );
        let morph_count = rig.nodes[rig.parts[part].node].morph_weights.len();
        // A binding must hold one element of its last list, padded as the whole structure is.
        let job_bytes = size_of::<Job>() + morph_count.max(1) * size_of::<f32>();
        let job = gpu.buffer(
            job_bytes.next_multiple_of(size_of::<Vec4>()),
            BufferUsages::STORAGE,
        );
        let description = gpu.buffer(size_of::<PartDescription>(), BufferUsages::STORAGE);
        let distances = gpu.buffer(vertex_count * size_of::<f32>(), BufferUsages::STORAGE);
        let hidden = gpu.buffer(
            vertex_count.div_ceil(WORD_BITS) * size_of::<u32>(),
            BufferUsages::STORAGE,
        );
        let skin_inputs = [
            &job,
            &buffers.rest,
            &buffers.weights.buffer,
            &palettes.linear,
            &palettes.dual,
            &buffers.morphs,
            &distances,
            &posed,
        ];
        let draw_inputs = [
            &description,
            &posed,
            &buffers.weights.buffer,
            bones,
            &buffers.indices,
            &buffers.attributes,
            &hidden,
        ];
        Self {
            skin_group: gpu.bind(
                &pipelines.skin_layout,
                skin_inputs.map(wgpu::Buffer::as_entire_binding),
            ),
            draw_group: gpu.bind(
                &pipelines.part_layout,
                draw_inputs.map(wgpu::Buffer::as_entire_binding),
            ),
            #[cfg(test)]
            posed,
            job,
            description,
            distances,
            hidden,
            weight_buffer: buffers.weights.buffer_revision,
            key: None,
        }
    }

    fn upload_inputs(
        &self,
        gpu: &Gpu,
        buffers: &SurfaceBuffers,
        frame: &Frame,
        id: PartId,
        key: Key,
    ) {
        let rig = &frame.scene.rig;
        let part = rig.parts[id];
        let surface = rig.surface_of(id);
        let morph_weights = &frame.pose.morph_weights[part.node.index()];
        let has_morphs =
            !surface.morphs.deltas.is_empty() && morph_weights.iter().any(|&weight| weight != 0.0);
        let is_skinned = part.skin.is_some().into();
        let joint_count = rig.skin_of(id).map_or(0, |skin| skin.joints.len() as u32);
        let rigid_world_from_mesh = frame.pose.world(part.node);
        let bind_world_from_mesh = part.skin.map_or(rigid_world_from_mesh, |skin| {
            frame.bind.world_from_mesh[skin]
        });
        let job = Job {
            rigid_world_from_mesh,
            bind_world_from_mesh,
            anchor_in_world: frame.pose.anchor(rig, id),
            loses_vertices: frame.pose.engine.is_real.into(),
            vertex_count: surface.vertex_count() as u32,
            is_skinned,
            joint_count,
            has_morphs: has_morphs.into(),
            use_dqs: (key.method == Method::Dqs).into(),
            error_source: u32::from(key.measure_error) + u32::from(key.distances.is_some()),
            normals: if surface.normals.is_empty() {
                0
            } else {
                3 * surface.vertex_count() as u32
            },
            tangents: if surface.tangents.is_empty() {
                0
            } else {
                3 * (surface.vertex_count() + surface.normals.len()) as u32
            },
        };
        let description = PartDescription {
            carrier: Bone::new(frame, rig.bone_carrying(part.node)),
            is_skinned,
            joint_count,
            mirrored: (bind_world_from_mesh.determinant() < 0.0).into(),
            has_attributes: buffers.has_attributes.into(),
            colour: mesh_colour(id),
            hides_faces: key.hidden.is_some().into(),
        };
        gpu.write(&self.job, &[job]);
        gpu.write(&self.description, &[description]);
        if let Some(distances) = &frame.distances
            && key.distances.is_some()
        {
            gpu.write(&self.distances, &distances.parts[id]);
        }
        if has_morphs {
            let weights = bytemuck::cast_slice(morph_weights);
            gpu.queue
                .write_buffer(&self.job, size_of::<Job>() as u64, weights);
        }
    }
}
