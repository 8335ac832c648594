// What surrounds the character: background, floor, and the lines and solids of overlays.

struct Coloured {
    @builtin(position) clip: vec4f,
    @location(0) colour: vec4f,
}

@vertex
fn background_vertex(@builtin(vertex_index) index: u32) -> Coloured {
    let corner = vec2f(f32(index & 1u), f32(index >> 1u)) * 2.0;
    return Coloured(vec4f(corner * 2.0 - 1.0, 0.0, 1.0), mix(view.background_bottom, view.background_top, corner.y));
}

@vertex
fn stroke_vertex(
    @builtin(vertex_index) corner: u32,
    @location(0) start_and_width: vec4f,
    @location(1) end: vec4f,
    @location(2) colour: vec4f,
) -> Coloured {
    return Coloured(line_corner(start_and_width.xyz, end.xyz, start_and_width.w, corner).clip, colour);
}

@vertex
fn solid_vertex(@location(0) position: vec4f, @location(1) colour: vec4f) -> Coloured {
    return Coloured(view.clip_from_world * position, colour);
}

@fragment
fn coloured_fragment(in: Coloured) -> @location(0) vec4f {
    return in.colour;
}

struct Ground {
    @builtin(position) clip: vec4f,
    // From -1 to 1 across the grid.
    @location(0) across: vec2f,
}

@vertex
fn floor_vertex(@builtin(vertex_index) corner: u32) -> Ground {
    let across = vec2f(f32((0x1cu >> corner) & 1u), f32((0x32u >> corner) & 1u)) * 2.0 - 1.0;
    let point = view.grid.xy + across * view.grid.w;
    return Ground(view.clip_from_world * vec4f(point.x, view.floor_height, point.y, 1.0), across);
}

// Lines at whole numbers, fading out before they crowd into a moiré.
fn grid_lines(cells: vec2f) -> f32 {
    let per_px = max(fwidth(cells), vec2f(1e-9));
    let lines = saturate(view.px_per_point - abs(fract(cells + 0.5) - 0.5) / per_px) * saturate(1.3 - per_px * 5.0);
    return max(lines.x, lines.y);
}

@group(1) @binding(0) var shadow_map: texture_2d<f32>;
@group(1) @binding(1) var shadow_sampler: sampler;

const SHADOW_TAPS = 32;
const GOLDEN_ANGLE = 2.39996;

// The mean nearness of the skin over a disc of the floor. The radius is a share of the model's size.
fn blurred_nearness(across: vec2f, radius: f32) -> vec2f {
    var sum = vec2f(0.0);
    for (var tap = 0; tap < SHADOW_TAPS; tap++) {
        let angle = f32(tap) * GOLDEN_ANGLE;
        let offset = vec2f(cos(angle), sin(angle)) * sqrt((f32(tap) + 0.5) / f32(SHADOW_TAPS));
        let at = across + offset * radius * view.model_size / view.grid.w;
        let nearness = textureSampleLevel(shadow_map, shadow_sampler, at * vec2f(0.5, -0.5) + 0.5, 0.0).r;
        sum += vec2f(nearness, smoothstep(0.955, 0.995, nearness));
    }
    return sum / f32(SHADOW_TAPS);
}

// A soft shadow lies under the whole body, and a dark one only where it touches.
fn shadow(across: vec2f) -> f32 {
    let soft = blurred_nearness(across, 0.025).x;
    let contact = blurred_nearness(across, 0.016).y;
    return min(0.75 * soft + 0.9 * contact, 0.85);
}

fn over(top: vec4f, below: vec4f) -> vec4f {
    let alpha = top.a + below.a * (1.0 - top.a);
    return vec4f(mix(below.rgb, top.rgb, top.a / max(alpha, 1e-6)), alpha);
}

@fragment
fn floor_fragment(in: Ground) -> @location(0) vec4f {
    let cells = (view.grid.xy + in.across * view.grid.w) / view.grid.z;
    let axes = saturate(1.2 * view.px_per_point - abs(cells) / max(fwidth(cells), vec2f(1e-9)));
    let strength = max(grid_lines(cells) * 0.45, grid_lines(cells / 10.0)) * view.grid_colour.a;
    let line_colour = mix(mix(view.grid_colour.rgb, vec3f(0.85, 0.35, 0.35), axes.y), vec3f(0.35, 0.55, 0.9), axes.x);
    var colour = vec4f(line_colour, max(strength, max(axes.x, axes.y) * 0.5));
    // From above, the floor veils what has sunk into it. From below, it must not hide the soles.
    if view.eye.y > view.floor_height * view.eye.w {
        colour = over(colour, vec4f(mix(view.background_top.rgb, view.grid_colour.rgb, 0.3), 0.65));
        colour = over(vec4f(vec3f(0.0), shadow(in.across)), colour);
    }
    return vec4f(colour.rgb, colour.a * (1.0 - smoothstep(0.25, 1.0, length(in.across))));
}
