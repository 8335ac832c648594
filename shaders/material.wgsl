// The shaded view: glTF's metallic-roughness model under a studio environment.

const MASK: u32 = 1u;
const BLENDED: u32 = 2u;

struct Map {
    // The two rows of the texture transform; w of the first is the UV set, of the second 1 if present.
    u: vec4f,
    v: vec4f,
}

struct Material {
    base_colour_linear: vec4f,
    emissive_linear: vec3f,
    metallic: f32,
    // Of the non-metal part, or the specular colour of a specular-glossiness material.
    f0: vec3f,
    roughness: f32,
    specular_strength: f32,
    normal_scale: f32,
    occlusion_strength: f32,
    alpha_cutoff: f32,
    alpha_mode: u32,
    double_sided: u32,
    unlit: u32,
    glossy: u32,
    maps: array<Map, 5>,
}

@group(2) @binding(0) var<uniform> material: Material;
@group(2) @binding(1) var colour_texture: texture_2d<f32>;
@group(2) @binding(2) var colour_sampler: sampler;
@group(2) @binding(3) var finish_texture: texture_2d<f32>;
@group(2) @binding(4) var finish_sampler: sampler;
@group(2) @binding(5) var normal_texture: texture_2d<f32>;
@group(2) @binding(6) var normal_sampler: sampler;
@group(2) @binding(7) var occlusion_texture: texture_2d<f32>;
@group(2) @binding(8) var occlusion_sampler: sampler;
@group(2) @binding(9) var emissive_texture: texture_2d<f32>;
@group(2) @binding(10) var emissive_sampler: sampler;

fn map_uv(in: Fragment, index: u32) -> vec2f {
    let map = material.maps[index];
    let uv = vec3f(select(in.uvs.xy, in.uvs.zw, map.u.w > 0.5), 1.0);
    return vec2f(dot(map.u.xyz, uv), dot(map.v.xyz, uv));
}

fn mapped_normal(in: Fragment, outward: f32) -> vec3f {
    let uv = map_uv(in, 2u);
    let texel = textureSample(normal_texture, normal_sampler, uv).xyz * 2.0 - 1.0;
    let normal = normalize_or_zero(in.normal_in_world);
    // Without tangents in the file, the frame comes from how the UVs run across the screen.
    let uv_dx = dpdx(uv);
    let uv_dy = dpdy(uv);
    let turn = sign(uv_dx.x * uv_dy.y - uv_dy.x * uv_dx.y);
    let along_u = (dpdx(in.position_in_world) * uv_dy.y - dpdy(in.position_in_world) * uv_dx.y) * turn;
    let against_v = (dpdx(in.position_in_world) * uv_dy.x - dpdy(in.position_in_world) * uv_dx.x) * turn;
    let given = in.tangent_in_world.w != 0.0;
    let rough = select(along_u, in.tangent_in_world.xyz, given);
    let tangent = normalize_or_zero(rough - normal * dot(normal, rough));
    let across = cross(normal, tangent);
    let bitangent = across * sign(select(dot(across, against_v), in.tangent_in_world.w, given));
    let bent = (tangent * texel.x + bitangent * texel.y) * material.normal_scale + normal * texel.z;
    return select(normal, normalize_or_zero(bent), material.maps[2].v.w > 0.5) * outward;
}

// The studio is a sky that brightens upward, and three soft boxes. Each box is a spherical Gaussian,
// which stays one when blurred by a rough surface, so nothing has to be filtered in advance.
struct SoftBox {
    direction_in_view: vec3f,
    sharpness: f32,
    irradiance: vec3f,
}

const SOFT_BOXES = array(
    SoftBox(KEY_IN_VIEW, 28.0, vec3f(2.1, 2.04, 1.95)),
    SoftBox(FILL_IN_VIEW, 12.0, vec3f(0.62, 0.66, 0.72)),
    SoftBox(vec3f(0.45, 0.55, -0.7), 22.0, vec3f(1.1)),
);
const PI: f32 = 3.14159265;

fn sky(direction_in_view: vec3f, roughness: f32) -> f32 {
    let blur = 0.12 + 1.3 * roughness;
    return mix(0.2, 0.62, smoothstep(-blur, blur, direction_in_view.y));
}

fn diffuse_light(normal: vec3f) -> vec3f {
    var light = vec3f(sky(normal, 1.0));
    for (var index = 0; index < 3; index++) {
        let soft_box = SOFT_BOXES[index];
        let cosine = dot(normal, soft_box.direction_in_view);
        light += soft_box.irradiance / PI * (cosine + sqrt(cosine * cosine + 0.6 / soft_box.sharpness)) * 0.5;
    }
    return light;
}

fn specular_light(direction: vec3f, roughness: f32) -> vec3f {
    var light = vec3f(sky(direction, roughness));
    let blur = 2.0 * pow(roughness, 4.0) / (1.0 + 3.0 * pow(roughness, 4.0));
    for (var index = 0; index < 3; index++) {
        let soft_box = SOFT_BOXES[index];
        let sharpness = 1.0 / (1.0 / soft_box.sharpness + blur);
        light += soft_box.irradiance * sharpness / (2.0 * PI) * exp(sharpness * (dot(direction, soft_box.direction_in_view) - 1.0));
    }
    return light;
}

// Scale and bias of the reflectance over the whole environment: Karis's fit to the split-sum table.
fn reflectance_terms(facing: f32, roughness: f32) -> vec2f {
    let fit = roughness * vec4f(-1.0, -0.0275, -0.572, 0.022) + vec4f(1.0, 0.0425, 1.04, -0.04);
    return vec2f(-1.04, 1.04) * (min(fit.x * fit.x, exp2(-9.28 * facing)) * fit.x + fit.y) + fit.zw;
}

// Khronos PBR Neutral: base colours come through unchanged, and only highlights are compressed.
fn tone_map(light: vec3f) -> vec3f {
    let knee = 0.76;
    let darkest = min(light.r, min(light.g, light.b));
    let colour = light - select(0.04, darkest - 6.25 * darkest * darkest, darkest < 0.08);
    let peak = max(colour.r, max(colour.g, colour.b));
    if peak < knee {
        return colour;
    }
    let compressed = 1.0 - (1.0 - knee) * (1.0 - knee) / (peak + 1.0 - 2.0 * knee);
    return mix(vec3f(compressed), colour * compressed / peak, 1.0 / (0.15 * (peak - compressed) + 1.0));
}

@fragment
fn shaded_fragment(in: Fragment, @builtin(front_facing) counter_clockwise: bool) -> @location(0) vec4f {
    let front = faces_viewer(in, counter_clockwise);
    let base = material.base_colour_linear * in.paint * textureSample(colour_texture, colour_sampler, map_uv(in, 0u));
    let finish_texel = textureSample(finish_texture, finish_sampler, map_uv(in, 1u));
    let occlusion = mix(1.0, textureSample(occlusion_texture, occlusion_sampler, map_uv(in, 3u)).r, material.occlusion_strength);
    let emissive = material.emissive_linear * textureSample(emissive_texture, emissive_sampler, map_uv(in, 4u)).rgb;
    let normal = (view.view_from_world * vec4f(mapped_normal(in, select(-1.0, 1.0, front)), 0.0)).xyz;
    let eye = (view.view_from_world * vec4f(toward_eye(in.position_in_world), 0.0)).xyz;

    var metallic = saturate(material.metallic * finish_texel.b);
    var roughness = saturate(material.roughness * finish_texel.g);
    var f0 = material.f0;
    if material.glossy != 0u {
        metallic = 0.0;
        roughness = saturate(1.0 - (1.0 - material.roughness) * finish_texel.a);
        f0 *= finish_texel.rgb;
    }
    let terms = reflectance_terms(saturate(dot(normal, eye)), roughness);
    let mirrored = specular_light(normalize_or_zero(mix(reflect(-eye, normal), normal, roughness * roughness * 0.7)), roughness);
    let coat = (f0 * terms.x + terms.y) * material.specular_strength;
    let dielectric = base.rgb * diffuse_light(normal) * (1.0 - max(coat.r, max(coat.g, coat.b))) + coat * mirrored;
    // Rough metal would go dark without the light that bounces more than once between its facets.
    let metal = (base.rgb * terms.x + terms.y) * (1.0 + base.rgb * (1.0 / (terms.x + terms.y) - 1.0)) * mirrored;
    var colour = srgb_from_linear(tone_map(mix(dielectric, metal, metallic) * occlusion + emissive));
    if material.unlit != 0u {
        colour = srgb_from_linear(base.rgb);
    }
    if is_greyed(in) {
        colour = view.neutral.rgb * (0.55 + 0.6 * dot(colour, vec3f(0.3, 0.59, 0.11)));
    }
    let result = finish(in, vec4f(colour, select(1.0, base.a, material.alpha_mode == BLENDED)));
    if (!front && material.double_sided == 0u) || (material.alpha_mode == MASK && base.a < material.alpha_cutoff) {
        discard;
    }
    return result;
}
