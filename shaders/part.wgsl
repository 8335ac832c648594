// One posed part, as the drawing passes see it.

struct Bone {
    colour: vec3f,
    node: u32,
}

struct Part {
    // The bone that carries a rigid part.
    carrier: Bone,
    is_skinned: u32,
    joint_count: u32,
    mirrored: u32,
    has_attributes: u32,
    colour: vec3f,
    hides_faces: u32,
}

struct Attributes {
    uvs: vec4f,
    colour: vec4f,
}

// Mesa's software driver would compile the shader anew for each part, and never free it, if this were a uniform.
@group(1) @binding(0) var<storage> part: Part;
@group(1) @binding(1) var<storage> posed: array<Posed>;
@group(1) @binding(2) var<storage> influences: array<Influence>;
@group(1) @binding(3) var<storage> bones: array<Bone>;
// Triangles, then lines and points as pairs.
@group(1) @binding(4) var<storage> indices: array<u32>;
@group(1) @binding(5) var<storage> attributes: array<Attributes>;
// One bit for each vertex.
@group(1) @binding(6) var<storage> hidden: array<u32>;

fn span_of(vertex: u32) -> Span {
    return span_in(influences[vertex / BLOCK_ROWS], vertex, part.is_skinned != 0u);
}

fn bone_of(slot: u32) -> Bone {
    if part.is_skinned == 0u {
        return part.carrier;
    }
    if slot >= part.joint_count {
        return Bone(view.neutral.rgb * 0.4, NO_JOINT);
    }
    return bones[slot];
}

// How much of the vertex follows the selected bone.
fn selected_weight(vertex: u32) -> f32 {
    if view.selected_node == NO_JOINT {
        return 0.0;
    }
    var weight = f32(part.is_skinned == 0u && part.carrier.node == view.selected_node);
    for (var index = 0u; index < span_of(vertex).count; index++) {
        let each = influences[span_of(vertex).first + index];
        if each.weight != 0.0 && bone_of(each.slot).node == view.selected_node {
            weight += abs(each.weight);
        }
    }
    return weight;
}

fn is_lost(vertex: u32) -> bool {
    return posed[vertex].dominant_slot == NOT_FINITE;
}

fn is_hidden(vertex: u32) -> bool {
    return part.hides_faces != 0u && ((hidden[vertex / 32u] >> (vertex % 32u)) & 1u) != 0u;
}

fn is_isolated_away(weight: f32) -> bool {
    return view.hide_others != 0u && view.selected_node != NO_JOINT && weight <= 0.0;
}
