//! The compute pass that poses every visible part, once for each change of pose or weights.

use glam::{Mat4, Vec3};
use wgpu::BufferUsages;

use super::gpu::Gpu;
use super::meshes::{Bone, Meshes, PosedVertex, SurfaceBuffers};
use super::pipelines::Pipelines;
use super::{Frame, Mode, mesh_colour};
use crate::animation::{DualJoint, Method};
use crate::model::Revision;

const WORKGROUP: usize = 64;
const GROUPS_PER_ROW: usize = 32_768;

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
    /// Where they start among the rest floats; 0 if the mesh has none.
    normals: u32,
    tangents: u32,
}

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct PartUniform {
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

pub struct PosedPart {
    #[cfg(test)]
    pub posed: wgpu::Buffer,
    pub draw_group: wgpu::BindGroup,
    skin_group: wgpu::BindGroup,
    job: wgpu::Buffer,
    uniform: wgpu::Buffer,
    morph_weights: wgpu::Buffer,
    distances: wgpu::Buffer,
    hidden: wgpu::Buffer,
    made_for: Revision,
    key: Option<Key>,
}

struct Palettes {
    linear: wgpu::Buffer,
    dual: wgpu::Buffer,
    /// The pose that each holds.
    poses: [Option<Revision>; 2],
}

#[derive(Default)]
pub struct Skinning {
    /// For each part; `None` until it is first visible.
    pub parts: Vec<Option<PosedPart>>,
    /// For each skin, and a last, empty one for rigid parts to bind.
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
        for (at, part) in rig
            .parts
            .iter()
            .enumerate()
            .filter(|&(at, _)| frame.visible[at])
        {
            let slot = &mut self.parts[at];
            let Ok(buffers) = &meshes.surfaces[part.surface] else {
                *slot = None;
                continue;
            };
            let palettes = &mut self.palettes[part.skin.unwrap_or(rig.skins.len())];
            slot.take_if(|posed| posed.made_for != buffers.weights.made);
            let bones = part
                .skin
                .map_or(&palettes.linear, |skin| &meshes.bones[skin]);
            let posed = slot.get_or_insert_with(|| {
                PosedPart::new(gpu, pipelines, buffers, palettes, bones, frame, at)
            });
            let key = Key {
                pose: frame.pose.revision,
                weights: buffers.weights.held.revision(),
                method: frame.method,
                measure_error: frame.look.mode == Mode::Error,
                distances: frame
                    .distances
                    .as_ref()
                    .filter(|_| frame.look.mode == Mode::Error)
                    .map(|distances| distances.revision),
                hidden: (!frame.hidden.vertices.is_empty()).then_some(frame.hidden.revision),
            };
            let before = posed.key.replace(key);
            if key.hidden.is_some() && before.map(|before| before.hidden) != Some(key.hidden) {
                gpu.write(&posed.hidden, &hidden_bits(frame, at));
            }
            if before != Some(key) {
                part.skin
                    .into_iter()
                    .for_each(|skin| palettes.follow(gpu, frame, skin, key));
                posed.describe(gpu, buffers, frame, at, key);
                stale.push(at);
                gpu.count(|work| work.skinned_vertices += rig.surface_of(at).vertex_count());
            }
        }
        if stale.is_empty() {
            return;
        }
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&pipelines.skin);
        for (at, posed) in stale
            .into_iter()
            .filter_map(|at| Some((at, self.parts[at].as_ref()?)))
        {
            let groups = rig.surface_of(at).vertex_count().div_ceil(WORKGROUP);
            pass.set_bind_group(0, &posed.skin_group, &[]);
            pass.dispatch_workgroups(
                groups.min(GROUPS_PER_ROW) as u32,
                groups.div_ceil(GROUPS_PER_ROW) as u32,
                1,
            );
        }
    }
}

/// One bit for each vertex of a part.
fn hidden_bits(frame: &Frame, part: usize) -> Vec<u32> {
    let mut bits = vec![0; frame.scene.rig.surface_of(part).vertex_count().div_ceil(32)];
    for vertex in frame
        .hidden
        .vertices
        .iter()
        .filter(|vertex| vertex.part() == part)
    {
        bits[vertex.index() / 32] |= 1 << (vertex.index() % 32);
    }
    bits
}

impl Palettes {
    fn new(gpu: &Gpu, joints: usize) -> Self {
        let [linear, dual] = [size_of::<Mat4>(), size_of::<DualJoint>()]
            .map(|size| gpu.buffer(joints * size, BufferUsages::STORAGE));
        Self {
            linear,
            dual,
            poses: [None; 2],
        }
    }

    fn follow(&mut self, gpu: &Gpu, frame: &Frame, skin: usize, key: Key) {
        if self.poses[0].replace(key.pose) != Some(key.pose) {
            gpu.write(&self.linear, &frame.pose.palettes[skin]);
        }
        if (key.method == Method::Dqs || key.measure_error)
            && self.poses[1].replace(key.pose) != Some(key.pose)
        {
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
        part: usize,
    ) -> Self {
        let rig = &frame.scene.rig;
        let posed = gpu.buffer(
            rig.surface_of(part).vertex_count() * size_of::<PosedVertex>(),
            BufferUsages::STORAGE | BufferUsages::COPY_SRC,
        );
        let job = gpu.buffer(size_of::<Job>(), BufferUsages::UNIFORM);
        let uniform = gpu.buffer(size_of::<PartUniform>(), BufferUsages::UNIFORM);
        let morph_weights = gpu.filled(
            &rig.nodes[rig.parts[part].node].morph_weights,
            BufferUsages::STORAGE,
        );
        let distances = gpu.buffer(
            rig.surface_of(part).vertex_count() * size_of::<f32>(),
            BufferUsages::STORAGE,
        );
        let hidden = gpu.buffer(
            rig.surface_of(part).vertex_count().div_ceil(32) * size_of::<u32>(),
            BufferUsages::STORAGE,
        );
        let skin_inputs = [
            &job,
            &buffers.rest,
            &buffers.weights.buffer,
            &palettes.linear,
            &palettes.dual,
            &buffers.morphs,
            &morph_weights,
            &distances,
            &posed,
        ];
        let draw_inputs = [
            &uniform,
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
            uniform,
            morph_weights,
            distances,
            hidden,
            made_for: buffers.weights.made,
            key: None,
        }
    }

    fn describe(&self, gpu: &Gpu, buffers: &SurfaceBuffers, frame: &Frame, at: usize, key: Key) {
        let rig = &frame.scene.rig;
        let (part, surface) = (rig.parts[at], rig.surface_of(at));
        let morph_weights = &frame.pose.morph_weights[part.node.index()];
        let has_morphs =
            !surface.morphs.deltas.is_empty() && morph_weights.iter().any(|&weight| weight != 0.0);
        let is_skinned = part.skin.is_some().into();
        let joint_count = rig.skin_of(at).map_or(0, |skin| skin.joints.len() as u32);
        let rigid_world_from_mesh = frame.pose.world(part.node);
        let bind_world_from_mesh = part.skin.map_or(rigid_world_from_mesh, |skin| {
            frame.bind.world_from_mesh[skin]
        });
        let job = Job {
            rigid_world_from_mesh,
            bind_world_from_mesh,
            anchor_in_world: frame.pose.anchor(rig, at),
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
        let uniform = PartUniform {
            carrier: Bone::new(frame, rig.bone_carrying(part.node)),
            is_skinned,
            joint_count,
            mirrored: (bind_world_from_mesh.determinant() < 0.0).into(),
            has_attributes: buffers.has_attributes.into(),
            colour: mesh_colour(at),
            hides_faces: key.hidden.is_some().into(),
        };
        gpu.write(&self.job, &[job]);
        gpu.write(&self.uniform, &[uniform]);
        if let Some(distances) = frame.distances.as_ref().filter(|_| key.distances.is_some()) {
            gpu.write(&self.distances, &distances.parts[at]);
        }
        if has_morphs {
            gpu.write(&self.morph_weights, morph_weights);
        }
    }
}
