// Points, normals and tangents on the posed vertices.

struct Mark {
    @builtin(position) clip: vec4f,
    @location(0) colour: vec4f,
    // Zero on lines; on a dot, the way from its centre to its rim.
    @location(1) radial: vec2f,
}

fn dot_mark(vertex: u32, corner: u32, size_points: f32, colour: vec4f) -> Mark {
    let centre = lifted(posed[vertex].position_in_world, size_points * 1.5);
    let quad = line_corner(centre, centre, size_points, corner);
    return Mark(quad.clip, colour, quad.uv);
}

fn line_mark(vertex: u32, corner: u32, direction: vec3f, colour: vec4f) -> Mark {
    let root = lifted(posed[vertex].position_in_world, 2.0);
    let quad = line_corner(root, root + direction * view.mark_length, 1.0, corner);
    return unless_hidden(vertex, Mark(quad.clip * f32(any(direction != vec3f(0.0))), colour, vec2f(0.0)));
}

fn unless_hidden(vertex: u32, mark: Mark) -> Mark {
    let is_gone = is_lost(vertex) || is_hidden(vertex) || is_cut_away(posed[vertex].position_in_world);
    return Mark(select(mark.clip, vec4f(0.0), is_gone || is_isolated_away(selected_weight(vertex))), mark.colour, mark.radial);
}

@vertex
fn point_vertex(@builtin(vertex_index) index: u32) -> Mark {
    return unless_hidden(index / 6u, dot_mark(index / 6u, index % 6u, 3.0, vec4f(view.wire.rgb, 0.9)));
}

@vertex
fn selected_vertex(@builtin(vertex_index) corner: u32, @location(0) packed: u32) -> Mark {
    // The top four bits say how faintly a soft selection holds the vertex.
    let faintness = f32(packed >> 28u) / 15.0;
    let colour = mix(view.selection, vec4f(0.45, 0.45, 0.45, 0.55), faintness);
    return dot_mark(packed & 0x0fffffffu, corner, view.selected_dot_points * (1.0 - 0.4 * faintness), colour);
}

@vertex
fn normal_vertex(@builtin(vertex_index) index: u32) -> Mark {
    return line_mark(index / 6u, index % 6u, posed[index / 6u].normal_in_world, view.normal_colour);
}

@vertex
fn tangent_vertex(@builtin(vertex_index) index: u32) -> Mark {
    return line_mark(index / 6u, index % 6u, posed[index / 6u].tangent_in_world.xyz, view.tangent_colour);
}

@fragment
fn mark_fragment(in: Mark) -> @location(0) vec4f {
    let radius = length(in.radial);
    // A selected dot is white in a black rim, one of which stands out on any colour of any ramp.
    let rim = smoothstep(0.5, 0.7, radius);
    return vec4f(in.colour.rgb * (1.0 - rim), in.colour.a * (1.0 - smoothstep(0.9, 1.15, radius)));
}
