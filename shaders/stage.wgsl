// What surrounds the character: background, ground grid, and the lines and solids of overlays.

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
fn grid_vertex(@builtin(vertex_index) corner: u32) -> Ground {
    let across = vec2f(f32((0x1cu >> corner) & 1u), f32((0x32u >> corner) & 1u)) * 2.0 - 1.0;
    let point = view.grid.xy + across * view.grid.w;
    return Ground(view.clip_from_world * vec4f(point.x, 0.0, point.y, 1.0), across);
}

// Lines at whole numbers, fading out before they crowd into a moiré.
fn grid_lines(cells: vec2f) -> f32 {
    let per_px = max(fwidth(cells), vec2f(1e-9));
    let lines = saturate(view.px_per_point - abs(fract(cells + 0.5) - 0.5) / per_px) * saturate(1.3 - per_px * 5.0);
    return max(lines.x, lines.y);
}

@fragment
fn grid_fragment(in: Ground) -> @location(0) vec4f {
    let cells = (view.grid.xy + in.across * view.grid.w) / view.grid.z;
    let axes = saturate(1.2 * view.px_per_point - abs(cells) / max(fwidth(cells), vec2f(1e-9)));
    let strength = max(grid_lines(cells) * 0.45, grid_lines(cells / 10.0)) * view.grid_colour.a;
    let colour = mix(mix(view.grid_colour.rgb, vec3f(0.85, 0.35, 0.35), axes.y), vec3f(0.35, 0.55, 0.9), axes.x);
    return vec4f(colour, max(strength, max(axes.x, axes.y) * 0.5) * (1.0 - smoothstep(0.25, 1.0, length(in.across))));
}
