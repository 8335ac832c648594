//! Packs the camera and the look of a frame for the shaders.

use glam::{Mat4, Vec2, Vec3, Vec4};

use super::look::{Wireframe, rgb};
use super::overlays::GHOST_COLOUR;
use super::{Camera, Frame};

const WIRE_COLOUR: Vec3 = rgb(0x0C0E12);
const WIRE_ALPHA: f32 = 0.7;
const NORMAL_COLOUR: Vec3 = rgb(0x4FD6F0);
const TANGENT_COLOUR: Vec3 = rgb(0xF56BC4);
const MARK_ALPHA: f32 = 0.9;

/// This mirrors `View` in `shaders/view.wgsl`.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct ViewUniform {
    clip_from_world: Mat4,
    view_from_world: Mat4,
    eye: Vec4,
    ramp: [Vec4; 5],
    background_top: Vec4,
    background_bottom: Vec4,
    neutral: Vec4,
    wire: Vec4,
    selection: Vec4,
    normal_colour: Vec4,
    tangent_colour: Vec4,
    grid_colour: Vec4,
    grid: Vec4,
    section: Vec4,
    ghost_colour: Vec4,
    size_px: Vec2,
    px_per_point: f32,
    metres_per_px: f32,
    mode: u32,
    selected_node: u32,
    hide_others: u32,
    wireframe: u32,
    error_range: f32,
    mark_length: f32,
    selected_dot_points: f32,
    greys_others: u32,
    x_ray: u32,
    floor_height: f32,
    model_size: f32,
    padding: u32,
}

impl ViewUniform {
    pub fn of(frame: &Frame) -> Self {
        let Frame {
            camera,
            look,
            model_size,
            ..
        } = frame;
        let scenery = look.scenery();
        let size_px = glam::UVec2::from(frame.size_px).as_vec2();
        let opaque = |colour: Vec3| colour.extend(1.0);
        Self {
            clip_from_world: camera.clip_from_world(size_px.x / size_px.y),
            view_from_world: camera.view_from_world(),
            eye: if camera.orthographic {
                camera.backward().extend(0.0)
            } else {
                camera.eye().extend(1.0)
            },
            // A mode without a ramp gets the selected bone's colour there.
            ramp: look
                .ramp()
                .map_or([frame.bone_colour(frame.bone); 5], |ramp| ramp.0)
                .map(opaque),
            background_top: opaque(scenery.top),
            background_bottom: opaque(scenery.bottom),
            neutral: opaque(scenery.neutral),
            wire: if look.wireframe == Wireframe::Alone {
                opaque(scenery.ink)
            } else {
                WIRE_COLOUR.extend(WIRE_ALPHA)
            },
            selection: Vec4::ONE,
            normal_colour: NORMAL_COLOUR.extend(MARK_ALPHA),
            tangent_colour: TANGENT_COLOUR.extend(MARK_ALPHA),
            grid_colour: scenery.grid,
            grid: grid(camera, *model_size),
            section: frame
                .section
                .map_or(Vec4::W, |plane| plane.normal.extend(plane.offset)),
            ghost_colour: opaque(GHOST_COLOUR),
            size_px,
            px_per_point: frame.px_per_point,
            metres_per_px: camera.scale_at_depth(1.0, size_px),
            mode: look.mode as u32,
            selected_node: frame.bone.map_or(u32::MAX, |bone| bone.0),
            hide_others: look.hide_others.into(),
            wireframe: look.wireframe as u32,
            error_range: look.error_range(*model_size),
            mark_length: mark_length(camera, *model_size),
            selected_dot_points: selected_dot_points(frame.selected.vertices.len()),
            greys_others: look.greys_others().into(),
            x_ray: look.x_ray.into(),
            floor_height: frame.floor_height,
            model_size: *model_size,
            padding: 0,
        }
    }
}

/// The grid's centre on the ground (x and z), its spacing, and how far it reaches.
fn grid(camera: &Camera, model_size: f32) -> Vec4 {
    // From far away, the grid grows with the view in place of the model.
    const SIZE_PER_DISTANCE: f32 = 0.3;
    const RADIUS_PER_SIZE: f32 = 1.6;
    const LEAST_CELLS_IN_RADIUS: f32 = 5.0;
    let radius = model_size.max(camera.distance * SIZE_PER_DISTANCE) * RADIUS_PER_SIZE;
    let spacing = 10f32.powf((radius / LEAST_CELLS_IN_RADIUS).log10().floor());
    Vec4::new(camera.target.x, camera.target.z, spacing, radius)
}

/// The length of the lines that show normals and tangents. They shrink as the camera closes in.
fn mark_length(camera: &Camera, model_size: f32) -> f32 {
    const SHARE_OF_MODEL: f32 = 0.012;
    const MOST_SHARE_OF_DISTANCE: f32 = 0.015;
    (model_size * SHARE_OF_MODEL).min(camera.distance * MOST_SHARE_OF_DISTANCE)
}

/// The dots shrink as the selection grows, since many large ones would hide the heatmap under them.
fn selected_dot_points(selected_count: usize) -> f32 {
    const UNCLAMPED_POINTS: f32 = 10.0;
    const POINTS_LOST_PER_DECADE: f32 = 1.6;
    const LEAST_POINTS: f32 = 4.5;
    const MOST_POINTS: f32 = 7.5;
    let decades = (selected_count as f32).log10();
    (UNCLAMPED_POINTS - POINTS_LOST_PER_DECADE * decades).clamp(LEAST_POINTS, MOST_POINTS)
}
