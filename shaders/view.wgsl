// The camera and the look of one pane. Colours here are sRGB unless their name says linear.

struct View {
    clip_from_world: mat4x4f,
    view_from_world: mat4x4f,
    // The eye's position; in an orthographic view, the direction to it, with w = 0.
    eye: vec4f,
    ramp: array<vec4f, 5>,
    background_top: vec4f,
    background_bottom: vec4f,
    neutral: vec4f,
    wire: vec4f,
    selection: vec4f,
    normal_colour: vec4f,
    tangent_colour: vec4f,
    grid_colour: vec4f,
    // Its centre on the ground (x and z), its spacing, and how far it reaches.
    grid: vec4f,
    // A normal and an offset. What lies beyond is cut away.
    section: vec4f,
    ghost_colour: vec4f,
    size_px: vec2f,
    px_per_point: f32,
    // Metres across one pixel, at a depth of 1 unless the view is orthographic.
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
}

@group(0) @binding(0) var<uniform> view: View;

fn is_cut_away(point_in_world: vec3f) -> bool {
    return dot(view.section.xyz, point_in_world) > view.section.w;
}

fn toward_eye(point_in_world: vec3f) -> vec3f {
    return normalize(view.eye.xyz - point_in_world * view.eye.w);
}

// Moves a point toward the eye by some pixels' worth, so that a mark on a surface is not buried in it.
fn lifted(point_in_world: vec3f, points: f32) -> vec3f {
    let depth = (view.clip_from_world * vec4f(point_in_world, 1.0)).w;
    return point_in_world + toward_eye(point_in_world) * depth * view.metres_per_px * points * view.px_per_point;
}

struct QuadCorner {
    clip: vec4f,
    // From -1 to 1 across the quad.
    uv: vec2f,
}

// One of the six corners of a line of constant width on screen. Equal ends give a square.
fn line_corner(from_in_world: vec3f, to_in_world: vec3f, width_points: f32, corner: u32) -> QuadCorner {
    var start = view.clip_from_world * vec4f(from_in_world, 1.0);
    var end = view.clip_from_world * vec4f(to_in_world, 1.0);
    // An end behind the near plane has no place on screen, so cut the line there.
    let depths = vec2f(start.w - start.z, end.w - end.z);
    let cut = mix(start, end, depths.x / (depths.x - depths.y));
    if depths.x < 0.0 && depths.y > 0.0 {
        start = cut;
    } else if depths.y < 0.0 && depths.x > 0.0 {
        end = cut;
    }
    let span_px = (end.xy / end.w - start.xy / start.w) * view.size_px;
    let along = select(vec2f(1.0, 0.0), normalize(span_px), dot(span_px, span_px) > 1e-6);
    let uv = vec2f(f32((0x1cu >> corner) & 1u), f32((0x32u >> corner) & 1u)) * 2.0 - 1.0;
    let offset = (along * uv.x + vec2f(-along.y, along.x) * uv.y) * width_points * view.px_per_point / view.size_px;
    let anchor = select(start, end, uv.x > 0.0);
    return QuadCorner(vec4f(anchor.xy + offset * anchor.w, anchor.zw), uv);
}

fn linear_from_srgb(colour: vec3f) -> vec3f {
    return select(pow((colour + 0.055) / 1.055, vec3f(2.4)), colour / 12.92, colour <= vec3f(0.04045));
}

fn srgb_from_linear(colour: vec3f) -> vec3f {
    let light = saturate(colour);
    return select(1.055 * pow(light, vec3f(1.0 / 2.4)) - 0.055, light * 12.92, light <= vec3f(0.0031308));
}
