// Morphs and skins one part. `skinning/deform.rs` and `dual.rs` in `src/animation` are the reference.

const SIGNIFICANT_WEIGHT: f32 = 0.05;
const OPPOSED: f32 = -1e-5;
const OTHER_METHOD: u32 = 1u;
const GIVEN: u32 = 2u;
const DELTA_FLOATS: u32 = 10u;

struct Job {
    rigid_world_from_mesh: mat4x4f,
    bind_world_from_mesh: mat4x4f,
    // Where the share that the weights leave short of 1 pulls a vertex.
    anchor_in_world: vec3f,
    // A weight that is not finite takes the vertex out of the picture.
    loses_vertices: u32,
    vertex_count: u32,
    is_skinned: u32,
    joint_count: u32,
    has_morphs: u32,
    use_dqs: u32,
    error_source: u32,
    // Where they start in `rest`; 0 if the mesh has none.
    normals: u32,
    tangents: u32,
    morph_weights: array<f32>,
}

struct DualJoint {
    stretched_from_mesh: mat4x4f,
    real: vec4f,
    dual: vec4f,
}

// It is no uniform, for the reason that `part.wgsl` gives.
@group(0) @binding(0) var<storage> job: Job;
// The positions, then the normals, then the tangents.
@group(0) @binding(1) var<storage> rest: array<f32>;
@group(0) @binding(2) var<storage> influences: array<Influence>;
@group(0) @binding(3) var<storage> palette: array<mat4x4f>;
@group(0) @binding(4) var<storage> dual_palette: array<DualJoint>;
// Where each vertex's deltas start, then the deltas: position, normal, tangent and target.
@group(0) @binding(5) var<storage> morphs: array<u32>;
@group(0) @binding(6) var<storage> given_errors: array<f32>;
@group(0) @binding(7) var<storage, read_write> posed: array<Posed>;

fn rest_vector(at: u32) -> vec3f {
    return vec3f(rest[at], rest[at + 1u], rest[at + 2u]);
}

fn morph_vector(at: u32) -> vec3f {
    return bitcast<vec3f>(vec3u(morphs[at], morphs[at + 1u], morphs[at + 2u]));
}

fn span_of(vertex: u32) -> Span {
    return span_in(influences[vertex / BLOCK_ROWS], vertex, job.is_skinned != 0u);
}

fn influence(vertex: u32, index: u32) -> Influence {
    var found = influences[span_of(vertex).first + index];
    if found.slot >= job.joint_count {
        found = Influence(0u, 0.0);
    }
    return found;
}

fn blend_linear(vertex: u32) -> mat4x4f {
    var sum = mat4x4f();
    for (var index = 0u; index < span_of(vertex).count; index++) {
        let each = influence(vertex, index);
        if each.weight != 0.0 {
            sum += palette[each.slot] * each.weight;
        }
    }
    return sum;
}

fn rotate(rotation: vec4f, vector: vec3f) -> vec3f {
    return vector + 2.0 * cross(rotation.xyz, cross(rotation.xyz, vector) + rotation.w * vector);
}

fn blend_dual(vertex: u32) -> mat4x4f {
    var heaviest = Influence(0u, -3e38);
    for (var index = 0u; index < span_of(vertex).count; index++) {
        let each = influence(vertex, index);
        let heavier = each.weight > heaviest.weight || (each.weight == heaviest.weight && each.slot < heaviest.slot);
        if each.weight != 0.0 && heavier {
            heaviest = each;
        }
    }
    let lead = dual_palette[heaviest.slot].real;
    var real = vec4f(0.0);
    var dual = vec4f(0.0);
    var stretch = mat4x4f();
    var total = 0.0;
    for (var index = 0u; index < span_of(vertex).count; index++) {
        let each = influence(vertex, index);
        if each.weight != 0.0 {
            let joint = dual_palette[each.slot];
            let aligned = select(each.weight, -each.weight, dot(joint.real, lead) < OPPOSED);
            real += joint.real * aligned;
            dual += joint.dual * aligned;
            stretch += joint.stretched_from_mesh * each.weight;
            total += each.weight;
        }
    }
    let size = length(real);
    if size < 1e-12 || abs(total) < 1e-12 {
        return mat4x4f();
    }
    real /= size;
    dual /= size;
    let translation = 2.0 * (real.w * dual.xyz - dual.w * real.xyz + cross(real.xyz, dual.xyz));
    return mat4x4f(
        vec4f(rotate(real, stretch[0].xyz / total), 0.0),
        vec4f(rotate(real, stretch[1].xyz / total), 0.0),
        vec4f(rotate(real, stretch[2].xyz / total), 0.0),
        vec4f(rotate(real, stretch[3].xyz / total) + translation, 1.0),
    );
}

fn blend(vertex: u32, use_dqs: bool) -> mat4x4f {
    if job.is_skinned == 0u {
        return job.rigid_world_from_mesh;
    }
    var blended: mat4x4f;
    if use_dqs {
        blended = blend_dual(vertex);
    } else {
        blended = blend_linear(vertex);
    }
    blended[3] += vec4f(job.anchor_in_world, 0.0) * (1.0 - blended[3].w);
    return blended;
}

fn is_lost(vertex: u32) -> bool {
    for (var index = 0u; index < span_of(vertex).count * job.loses_vertices; index++) {
        if influences[span_of(vertex).first + index].slot == NOT_FINITE {
            return true;
        }
    }
    return false;
}

// A repeated joint counts once, and ties go to the lower slot.
fn summarize(vertex: u32, out: ptr<function, Posed>) {
    var best = Influence(NO_JOINT, 0.0);
    var count = f32(job.is_skinned == 0u);
    for (var index = 0u; index < span_of(vertex).count; index++) {
        var candidate = influence(vertex, index);
        if candidate.weight == 0.0 {
            continue;
        }
        count += f32(candidate.weight > SIGNIFICANT_WEIGHT);
        candidate.weight = 0.0;
        for (var other = 0u; other < span_of(vertex).count; other++) {
            let each = influence(vertex, other);
            candidate.weight += select(0.0, each.weight, each.slot == candidate.slot);
        }
        if candidate.weight > best.weight || (candidate.weight == best.weight && best.weight > 0.0 && candidate.slot < best.slot) {
            best = candidate;
        }
    }
    (*out).dominant_slot = best.slot;
    (*out).significant_count = count;
}

@compute @workgroup_size(64)
fn skin(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let vertex = id.y * groups.x * 64u + id.x;
    if vertex >= job.vertex_count {
        return;
    }
    var position = rest_vector(vertex * 3u);
    var normal = vec3f(0.0);
    var tangent = vec3f(0.0);
    var tangent_sign = 0.0;
    if job.normals != 0u {
        normal = rest_vector(job.normals + vertex * 3u);
    }
    if job.tangents != 0u {
        tangent = rest_vector(job.tangents + vertex * 4u);
        tangent_sign = rest[job.tangents + vertex * 4u + 3u];
    }
    let has_normal = any(normal != vec3f(0.0));
    if job.has_morphs != 0u {
        for (var delta = morphs[vertex]; delta < morphs[vertex + 1u]; delta++) {
            let at = job.vertex_count + 1u + delta * DELTA_FLOATS;
            let weight = job.morph_weights[morphs[at + 9u]];
            position += morph_vector(at) * weight;
            normal += morph_vector(at + 3u) * weight * f32(has_normal);
            tangent += morph_vector(at + 6u) * weight;
        }
    }

    let world_from_mesh = blend(vertex, job.use_dqs != 0u);
    // Brought to unit size first: quantized files have scales whose square would underflow.
    let extent = max(abs(world_from_mesh[0].xyz), max(abs(world_from_mesh[1].xyz), abs(world_from_mesh[2].xyz)));
    let unit = 1.0 / max(max(extent.x, extent.y), max(extent.z, 1e-30));
    let x = world_from_mesh[0].xyz * unit;
    let y = world_from_mesh[1].xyz * unit;
    let z = world_from_mesh[2].xyz * unit;
    let handedness = select(1.0, -1.0, dot(x, cross(y, z)) < 0.0);
    let cofactors = mat3x3f(cross(y, z), cross(z, x), cross(x, y));

    var out: Posed;
    out.position_in_world = (world_from_mesh * vec4f(position, 1.0)).xyz;
    out.normal_in_world = normalize_or_zero(cofactors * normal * handedness);
    out.tangent_in_world = vec4f(normalize_or_zero(mat3x3f(x, y, z) * tangent), tangent_sign * handedness);
    out.bind_position_in_world = (job.bind_world_from_mesh * vec4f(position, 1.0)).xyz;
    if job.error_source == GIVEN {
        out.error = given_errors[vertex];
    } else if job.error_source == OTHER_METHOD {
        out.error = distance(out.position_in_world, (blend(vertex, job.use_dqs == 0u) * vec4f(position, 1.0)).xyz);
    }
    summarize(vertex, &out);
    if is_lost(vertex) {
        // Its selection mark stands where the vertex was bound.
        out.position_in_world = out.bind_position_in_world;
        out.dominant_slot = NOT_FINITE;
    }
    posed[vertex] = out;
}
