// What the skinning pass writes for each vertex, and every drawing pass reads.

const NO_JOINT: u32 = 0xffffffffu;
// The slot of a weight that is not finite, and the `dominant_slot` of a vertex that the engine does not draw.
const NOT_FINITE: u32 = 0xfffffffeu;

struct Posed {
    position_in_world: vec3f,
    // Metres to where the reference skinning puts the vertex.
    error: f32,
    // Zero where the file has none.
    normal_in_world: vec3f,
    dominant_slot: u32,
    tangent_in_world: vec4f,
    // Morphed but not skinned, for strain.
    bind_position_in_world: vec3f,
    // Weights above the threshold of the distribution view.
    significant_count: f32,
}

// Slots that move nothing are uploaded with a weight of zero.
struct Influence {
    slot: u32,
    weight: f32,
}

// `BLOCK_ROWS` in `src/scene/influences.rs`.
const BLOCK_ROWS: u32 = 256u;

// Where a vertex's influences lie. Their buffer starts with one entry for each block: its offset, and its width.
struct Span {
    first: u32,
    count: u32,
}

fn span_in(block: Influence, vertex: u32, is_skinned: bool) -> Span {
    let width = select(0u, u32(block.weight), is_skinned);
    return Span(block.slot + vertex % BLOCK_ROWS * width, width);
}

fn normalize_or_zero(vector: vec3f) -> vec3f {
    let largest = max(abs(vector.x), max(abs(vector.y), abs(vector.z)));
    return select(vec3f(0.0), normalize(vector / largest), largest > 0.0);
}
