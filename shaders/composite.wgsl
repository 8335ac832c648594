// Copies a finished pane into the window.

@group(0) @binding(0) var picture: texture_2d<f32>;
@group(0) @binding(1) var picture_sampler: sampler;

struct Corner {
    @builtin(position) clip: vec4f,
    @location(0) uv: vec2f,
}

@vertex
fn composite_vertex(@builtin(vertex_index) index: u32) -> Corner {
    let uv = vec2f(f32(index & 1u), f32(index >> 1u)) * 2.0;
    return Corner(vec4f(uv.x * 2.0 - 1.0, 1.0 - uv.y * 2.0, 0.0, 1.0), uv);
}

@fragment
fn copy_fragment(in: Corner) -> @location(0) vec4f {
    return vec4f(textureSample(picture, picture_sampler, in.uv).rgb, 1.0);
}

// For a window whose surface encodes sRGB itself.
@fragment
fn decode_fragment(in: Corner) -> @location(0) vec4f {
    let colour = textureSample(picture, picture_sampler, in.uv).rgb;
    return vec4f(select(pow((colour + 0.055) / 1.055, vec3f(2.4)), colour / 12.92, colour <= vec3f(0.04045)), 1.0);
}
