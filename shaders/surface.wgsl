// Draws a part in every view mode.
//
// Triangles are drawn without an index buffer, so that each corner can see the other two. That is what
// lets weights blend by joint and not by slot, and it gives flat normals, strain and the wireframe too.

const TERRITORY: u32 = 0u;
const BLEND: u32 = 1u;
const DISTRIBUTION: u32 = 2u;
const JOINT: u32 = 3u;
const CLAY: u32 = 4u;
const ERROR: u32 = 6u;
const STRAIN: u32 = 7u;
const MESH: u32 = 8u;
const NORMALS: u32 = 9u;
const MORPH: u32 = 10u;
// The ramp of the normals ends at this angle, which is 120°.
const WIDEST_NORMAL_RADIANS: f32 = 2.0944;
const WIRE_ON_TOP: u32 = 1u;
const WIRE_ALONE: u32 = 2u;

struct Fragment {
    @builtin(position) clip: vec4f,
    @location(0) position_in_world: vec3f,
    @location(1) normal_in_world: vec3f,
    @location(2) tangent_in_world: vec4f,
    // Barycentric coordinates, then the selected bone's weight.
    @location(3) corner_and_selected: vec4f,
    // Territory: the weights of the three corners' dominant joints. Blend and shaded: a colour. Else a value.
    @location(4) paint: vec4f,
    @location(5) uvs: vec4f,
    // The colours of those three joints; alpha marks the selected one.
    @location(6) @interpolate(flat) dominant_colours: vec3u,
}

// The larger change of length in any direction across a triangle, in doublings.
fn strain(triangle: vec3u) -> f32 {
    let rest_a = posed[triangle.y].bind_position_in_world - posed[triangle.x].bind_position_in_world;
    let rest_b = posed[triangle.z].bind_position_in_world - posed[triangle.x].bind_position_in_world;
    let now_a = posed[triangle.y].position_in_world - posed[triangle.x].position_in_world;
    let now_b = posed[triangle.z].position_in_world - posed[triangle.x].position_in_world;
    let base = length(rest_a);
    let height = length(cross(rest_a / base, rest_b));
    if part.is_skinned == 0u || !(height > base * 1e-4) {
        return 0.0;
    }
    // Where two unit vectors at right angles in the bind triangle have gone.
    let u = now_a / base;
    let v = (now_b - u * dot(rest_a / base, rest_b)) / height;
    let mean = (dot(u, u) + dot(v, v)) * 0.5;
    let spread = length(vec2f((dot(u, u) - dot(v, v)) * 0.5, dot(u, v)));
    let doublings = 0.5 * log2(max(vec2f(mean + spread, mean - spread), vec2f(1e-8)));
    return select(doublings.y, doublings.x, doublings.x > -doublings.y);
}

fn corner(vertex: u32, triangle: vec3u) -> Fragment {
    let own = posed[vertex];
    var out: Fragment;
    out.position_in_world = own.position_in_world;
    out.normal_in_world = own.normal_in_world;
    out.tangent_in_world = own.tangent_in_world;
    out.corner_and_selected.w = selected_weight(vertex);
    out.paint = vec4f(1.0);
    switch view.mode {
        case TERRITORY: {
            let slots = vec3u(posed[triangle.x].dominant_slot, posed[triangle.y].dominant_slot, posed[triangle.z].dominant_slot);
            var weights = vec3f(slots == vec3u(NO_JOINT)) * f32(own.dominant_slot == NO_JOINT);
            for (var index = 0u; index < span_of(vertex).count; index++) {
                let each = influences[span_of(vertex).first + index];
                weights += vec3f(slots == vec3u(each.slot)) * each.weight;
            }
            out.paint = vec4f(weights, 0.0);
            for (var index = 0u; index < 3u; index++) {
                let bone = bone_of(slots[index]);
                out.dominant_colours[index] = pack4x8unorm(vec4f(bone.colour, f32(bone.node == view.selected_node)));
            }
        }
        case BLEND: {
            var sum = vec4f(bone_of(NO_JOINT).colour, 1.0) * 1e-6;
            for (var index = 0u; index < span_of(vertex).count; index++) {
                let each = influences[span_of(vertex).first + index];
                sum += vec4f(bone_of(each.slot).colour, 1.0) * max(each.weight, 0.0) * f32(each.slot < part.joint_count);
            }
            out.paint = sum / sum.w;
        }
        case DISTRIBUTION: {
            out.paint.x = min(own.significant_count, 4.0);
        }
        case ERROR, MORPH: {
            out.paint.x = own.error / view.error_range;
        }
        case STRAIN: {
            out.paint.x = strain(triangle) * 0.5 + 0.5;
        }
        default: {
            if part.has_attributes != 0u {
                out.uvs = attributes[vertex].uvs;
                out.paint = attributes[vertex].colour;
            }
        }
    }
    return out;
}

fn is_left_out(corners: vec3u) -> bool {
    let is_any_lost = is_lost(corners.x) || is_lost(corners.y) || is_lost(corners.z);
    return is_any_lost || (is_hidden(corners.x) && is_hidden(corners.y) && is_hidden(corners.z));
}

@vertex
fn triangle_vertex(@builtin(vertex_index) index: u32) -> Fragment {
    let first = index - index % 3u;
    let triangle = vec3u(indices[first], indices[first + 1u], indices[first + 2u]);
    var out = corner(indices[index], triangle);
    out.clip = view.clip_from_world * vec4f(out.position_in_world, 1.0);
    if is_left_out(triangle) {
        out.clip = vec4f(0.0);
    }
    out.corner_and_selected = vec4f(vec3f(vec3u(0u, 1u, 2u) == vec3u(index % 3u)), out.corner_and_selected.w);
    let has_normal = any(out.normal_in_world != vec3f(0.0));
    if !has_normal || view.mode == NORMALS {
        let origin = posed[triangle.x].position_in_world;
        let across = cross(posed[triangle.y].position_in_world - origin, posed[triangle.z].position_in_world - origin);
        let face = normalize_or_zero(across) * select(1.0, -1.0, part.mirrored != 0u);
        if view.mode == NORMALS {
            out.paint.x = f32(has_normal) * acos(clamp(dot(face, out.normal_in_world), -1.0, 1.0)) / WIDEST_NORMAL_RADIANS;
        }
        // The mode that judges the normals must not be lit by them.
        out.normal_in_world = face;
    }
    return out;
}

@vertex
fn line_vertex(@builtin(vertex_index) index: u32) -> Fragment {
    let ends = vec2u(indices[index / 6u * 2u], indices[index / 6u * 2u + 1u]);
    let width = select(2.0, 5.0, ends.x == ends.y);
    let quad = line_corner(posed[ends.x].position_in_world, posed[ends.y].position_in_world, width, index % 6u);
    var out = corner(select(ends.x, ends.y, quad.uv.x > 0.0), ends.xyy);
    out.clip = select(quad.clip, vec4f(0.0), is_left_out(ends.xyy));
    out.normal_in_world = toward_eye(out.position_in_world);
    return out;
}

// Lines and points leave their barycentric coordinates at zero.
fn is_triangle(in: Fragment) -> bool {
    return dot(in.corner_and_selected.xyz, vec3f(1.0)) > 0.5;
}

fn faces_viewer(in: Fragment, counter_clockwise: bool) -> bool {
    return !is_triangle(in) || counter_clockwise != (part.mirrored != 0u);
}

fn wire_coverage(in: Fragment) -> f32 {
    let corner = in.corner_and_selected.xyz;
    let per_px = vec2f(length(vec2f(dpdx(corner.x), dpdy(corner.x))), length(vec2f(dpdx(corner.y), dpdy(corner.y))));
    let slope = max(vec3f(per_px, length(vec2f(dpdx(corner.z), dpdy(corner.z)))), vec3f(1e-6));
    let px = corner / slope;
    let line = saturate(0.45 * view.px_per_point + 0.45 - min(px.x, min(px.y, px.z)));
    // Triangles of a few pixels would be all wire, so it fades there.
    let triangle_px = 1.0 / min(slope.x, min(slope.y, slope.z));
    return select(f32(view.wireframe == WIRE_ALONE), line * clamp(triangle_px / 12.0, 0.35, 1.0), is_triangle(in));
}

// From 0 where a surface faces the eye to 1 at its outline.
fn grazing(position_in_world: vec3f, normal_in_world: vec3f) -> f32 {
    return 1.0 - saturate(abs(dot(normalize_or_zero(normal_in_world), toward_eye(position_in_world))));
}

// Adds the wireframe and X-ray, and leaves out what is isolated or cut away.
fn finish(in: Fragment, colour: vec4f) -> vec4f {
    let wire = wire_coverage(in);
    if is_isolated_away(in.corner_and_selected.w) || is_cut_away(in.position_in_world) {
        discard;
    }
    if view.wireframe == WIRE_ALONE {
        return vec4f(colour.rgb, wire);
    }
    let ink = wire * view.wire.a * f32(view.wireframe == WIRE_ON_TOP);
    var alpha = colour.a;
    if view.x_ray != 0u {
        // The selected bone's territory stays the densest, so that it shows through the rest.
        let rim = grazing(in.position_in_world, in.normal_in_world);
        alpha *= mix(0.3, 0.8, rim * rim) * select(1.0, 0.35, is_greyed(in));
    }
    return vec4f(mix(colour.rgb, view.wire.rgb, ink), max(alpha, ink));
}

fn is_greyed(in: Fragment) -> bool {
    return view.greys_others != 0u && view.selected_node != NO_JOINT && in.corner_and_selected.w <= 0.0;
}

fn ramp(share: f32) -> vec3f {
    let along = saturate(share) * 4.0;
    let low = min(u32(along), 3u);
    return mix(view.ramp[low].rgb, view.ramp[low + 1u].rgb, along - f32(low));
}

fn territory_colour(in: Fragment) -> vec3f {
    let weights = in.paint.xyz;
    // Within a pixel of a border the two sides mix, since multisampling only smooths triangle edges.
    let soft = max(fwidth(weights.x - weights.y), max(fwidth(weights.y - weights.z), fwidth(weights.z - weights.x)));
    let shares = saturate((weights - max(weights.x, max(weights.y, weights.z))) / max(soft * 0.7, 1e-6) + 1.0);
    var sum = vec3f(0.0);
    for (var index = 0u; index < 3u; index++) {
        var colour = unpack4x8unorm(in.dominant_colours[index]);
        if view.greys_others != 0u && view.selected_node != NO_JOINT && colour.a < 0.5 {
            // Where the selected bone has weight but does not lead, a paler shade of it.
            colour = vec4f(mix(view.neutral.rgb, view.ramp[0].rgb, 0.25 + 0.7 * saturate(in.corner_and_selected.w)), 0.0);
        }
        sum += colour.rgb * shares[index];
    }
    return sum / dot(shares, vec3f(1.0));
}

// Lights ride with the camera, so that no side of the character is ever dark.
const KEY_IN_VIEW = vec3f(-0.42, 0.57, 0.706);
const FILL_IN_VIEW = vec3f(0.8, -0.1, 0.59);

@fragment
fn heatmap_fragment(in: Fragment, @builtin(front_facing) counter_clockwise: bool) -> @location(0) vec4f {
    var base = vec3f(0.76, 0.73, 0.69);
    var shine = 0.035;
    var ambient = 0.3;
    switch view.mode {
        case TERRITORY: { base = territory_colour(in); }
        case BLEND: { base = in.paint.rgb; }
        case DISTRIBUTION: {
            let band = floor(in.paint.x);
            base = ramp((band + saturate((in.paint.x - band - 0.5) / max(fwidth(in.paint.x), 1e-5) + 0.5)) / 4.0);
        }
        case JOINT: { base = select(view.neutral.rgb, ramp(in.corner_and_selected.w), in.corner_and_selected.w > 0.0); }
        case MORPH: { base = select(view.neutral.rgb, ramp(in.paint.x), in.paint.x > 1e-3); }
        case MESH: { base = part.colour; }
        case CLAY: {
            shine = 0.16;
            ambient = 0.1;
        }
        default: { base = ramp(in.paint.x); }
    }
    base = select(base, view.neutral.rgb, is_greyed(in));

    let outward = select(-1.0, 1.0, faces_viewer(in, counter_clockwise));
    let normal = (view.view_from_world * vec4f(normalize_or_zero(in.normal_in_world) * outward, 0.0)).xyz;
    let eye = (view.view_from_world * vec4f(toward_eye(in.position_in_world), 0.0)).xyz;
    let diffuse = max(dot(normal, KEY_IN_VIEW), 0.0) * 0.9 + max(dot(normal, FILL_IN_VIEW), 0.0) * 0.22;
    let specular = pow(max(dot(normal, normalize(KEY_IN_VIEW + eye)), 0.0), 40.0) * shine;
    // Through a section, the inside of a surface is darker than its outside.
    let inside = select(1.0, 0.45, outward < 0.0 && any(view.section.xyz != vec3f(0.0)));
    let light = (ambient * (0.85 + 0.3 * normal.y) + (1.0 - ambient) * diffuse) * inside;
    let lit = srgb_from_linear(linear_from_srgb(base) * light + specular);
    return finish(in, vec4f(select(lit, base, view.wireframe == WIRE_ALONE), 1.0));
}

struct Shell {
    @builtin(position) clip: vec4f,
    @location(0) position_in_world: vec3f,
    @location(1) normal_in_world: vec3f,
}

@vertex
fn ghost_vertex(@builtin(vertex_index) index: u32) -> Shell {
    let first = index - index % 3u;
    let own = posed[indices[index]];
    // Pushed back, so that it does not show where it lies on the character.
    let clip = view.clip_from_world * vec4f(lifted(own.position_in_world, -2.0), 1.0);
    let is_drawn = !is_left_out(vec3u(indices[first], indices[first + 1u], indices[first + 2u]));
    return Shell(select(vec4f(0.0), clip, is_drawn), own.position_in_world, own.normal_in_world);
}

@fragment
fn ghost_fragment(in: Shell, @builtin(front_facing) counter_clockwise: bool) -> @location(0) vec4f {
    let flat = cross(dpdx(in.position_in_world), dpdy(in.position_in_world));
    let rim = grazing(in.position_in_world, select(in.normal_in_world, flat, all(in.normal_in_world == vec3f(0.0))));
    if counter_clockwise == (part.mirrored != 0u) || is_cut_away(in.position_in_world) {
        discard;
    }
    return vec4f(view.ghost_colour.rgb, mix(0.16, 0.75, rim * rim));
}

struct Overhead {
    @builtin(position) clip: vec4f,
    // Above the floor, as a share of the model's size.
    @location(0) height: f32,
}

// Skin that is higher than this share of the model's size casts no shadow.
const SHADOW_REACH = 0.5;

// Looks straight down on the floor.
@vertex
fn shadow_vertex(@builtin(vertex_index) index: u32) -> Overhead {
    let first = index - index % 3u;
    let place = posed[indices[index]].position_in_world;
    let clip = vec4f((place.xz - view.grid.xy) / view.grid.w, 0.5, 1.0);
    let is_drawn = !is_left_out(vec3u(indices[first], indices[first + 1u], indices[first + 2u]));
    return Overhead(select(vec4f(0.0), clip, is_drawn), (place.y - view.floor_height) / view.model_size);
}

@fragment
fn shadow_fragment(in: Overhead) -> @location(0) vec4f {
    return vec4f(saturate(1.0 - abs(in.height) / SHADOW_REACH));
}
