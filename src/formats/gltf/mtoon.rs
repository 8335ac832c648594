//! Writes a VRM 0 MToon material in the form of VRM 1, for a file that has no place for the old
//! form.
//!
//! The numbers are converted as three-vrm converts them when it loads a VRM 0, so that the material
//! looks the same.

use serde_json::{Value, json};

use super::json;

pub const NAME: &str = "VRMC_materials_mtoon";
pub const TEXTURE_TRANSFORM: &str = "KHR_texture_transform";

/// VRM 0 holds its colours with this gamma, and VRM 1 holds them linear.
const GAMMA: f32 = 2.2;
/// Unity's queues for see-through materials, with and without writing depth.
const DEPTH_WRITING_QUEUE: f32 = 2501.0;
const TRANSPARENT_QUEUE: f32 = 3000.0;
/// VRM 1 lets a material move this far within its queue.
const MAX_QUEUE_OFFSET: f32 = 9.0;
const METRES_PER_CENTIMETRE: f32 = 0.01;

/// The values of MToon's enumerations, which VRM 0 stores as numbers.
const CULL_OFF: f32 = 0.0;
const CULL_BACK: f32 = 2.0;
const OUTLINE_IN_WORLD: f32 = 1.0;
const OUTLINE_ON_SCREEN: f32 = 2.0;
const OUTLINE_LIT: f32 = 1.0;

/// One entry of `materialProperties`.
struct OldMaterial<'a>(&'a Value);

impl OldMaterial<'_> {
    fn number(&self, name: &str, unset: f32) -> f32 {
        json::number(&self.0["floatProperties"][name]).unwrap_or(unset)
    }

    fn vector(&self, name: &str) -> Option<[f32; 4]> {
        json::numbers(&self.0["vectorProperties"][name])
    }

    fn colour(&self, name: &str, unset: [f32; 3]) -> [f32; 3] {
        let stored = self
            .vector(name)
            .map_or(unset, |[red, green, blue, _]| [red, green, blue]);
        stored.map(|each| each.clamp(0.0, 1.0).powf(GAMMA))
    }

    fn has_keyword(&self, name: &str) -> bool {
        self.0["keywordMap"][name] == true
    }

    /// Every texture but the matcap is tiled as the main one is. Unity's V runs upward, and glTF's
    /// downward.
    fn texture(&self, name: &str) -> Option<Value> {
        let mut info = json!({"index": json::index(&self.0["textureProperties"][name])?});
        if let Some([left, bottom, width, height]) = self.vector("_MainTex")
            && [left, bottom, width, height] != [0.0, 0.0, 1.0, 1.0]
            && name != "_SphereAdd"
        {
            info["extensions"][TEXTURE_TRANSFORM] =
                json!({"offset": [left, 1.0 - height - bottom], "scale": [width, height]});
        }
        Some(info)
    }
}

/// Does nothing unless `properties` are those of MToon, and `material` lacks the new form.
pub fn upgrade(material: &mut Value, properties: &Value) {
    if properties["shader"] != "VRM/MToon"
        || !material.is_object()
        || !material["extensions"][NAME].is_null()
    {
        return;
    }
    let old = OldMaterial(properties);
    write_core(material, &old);
    let mut extensions = material["extensions"].take();
    json::set(&mut extensions, NAME, Some(extension(&old)));
    material["extensions"] = extensions;
}

fn write_core(material: &mut Value, old: &OldMaterial) {
    let [red, green, blue] = old.colour("_Color", [1.0; 3]);
    let alpha = old
        .vector("_Color")
        .map_or(1.0, |colour| colour[3].clamp(0.0, 1.0));
    let pbr = &mut material["pbrMetallicRoughness"];
    json::set(
        pbr,
        "baseColorFactor",
        Some(json!([red, green, blue, alpha])),
    );
    json::set(pbr, "baseColorTexture", old.texture("_MainTex"));

    material["emissiveFactor"] = json!(old.colour("_EmissionColor", [0.0; 3]));
    json::set(material, "emissiveTexture", old.texture("_EmissionMap"));
    json::set(material, "normalTexture", old.texture("_BumpMap"));
    if let Some(normals) = material.get_mut("normalTexture") {
        normals["scale"] = old.number("_BumpScale", 1.0).into();
    }
    material["doubleSided"] = (old.number("_CullMode", CULL_BACK) == CULL_OFF).into();
    json::remove(material, "alphaCutoff");
    if old.has_keyword("_ALPHABLEND_ON") {
        material["alphaMode"] = "BLEND".into();
    } else if old.has_keyword("_ALPHATEST_ON") {
        material["alphaMode"] = "MASK".into();
        material["alphaCutoff"] = old.number("_Cutoff", 0.5).into();
    } else {
        material["alphaMode"] = "OPAQUE".into();
    }
}

fn extension(old: &OldMaterial) -> Value {
    let shift = old.number("_ShadeShift", 0.0);
    let old_toony = old.number("_ShadeToony", 0.9);
    let toony = old_toony + (1.0 - old_toony) * (0.5 + 0.5 * shift);
    let outline_mode = match old.number("_OutlineWidthMode", 0.0) {
        OUTLINE_IN_WORLD => "worldCoordinates",
        OUTLINE_ON_SCREEN => "screenCoordinates",
        _ => "none",
    };
    let outline_lighting = if old.number("_OutlineColorMode", 0.0) == OUTLINE_LIT {
        old.number("_OutlineLightingMix", 1.0)
    } else {
        0.0
    };
    let is_transparent = old.has_keyword("_ALPHABLEND_ON");
    let writes_depth = is_transparent && old.number("_ZWrite", 0.0) == 1.0;
    let queue_offset = match json::number(&old.0["renderQueue"]) {
        Some(queue) if writes_depth => (queue - DEPTH_WRITING_QUEUE).clamp(0.0, MAX_QUEUE_OFFSET),
        Some(queue) if is_transparent && queue > 0.0 => {
            (queue - TRANSPARENT_QUEUE).clamp(-MAX_QUEUE_OFFSET, 0.0)
        }
        _ => 0.0,
    };
    let mut extension = json!({
        "specVersion": "1.0",
        "transparentWithZWrite": writes_depth,
        "renderQueueOffsetNumber": queue_offset as i32,
        "shadeColorFactor": old.colour("_ShadeColor", [0.97, 0.81, 0.86]),
        "shadingShiftFactor": toony - 1.0 - shift,
        "shadingToonyFactor": toony,
        "giEqualizationFactor": 1.0 - old.number("_IndirectLightIntensity", 0.1),
        "parametricRimColorFactor": old.colour("_RimColor", [0.0; 3]),
        "parametricRimFresnelPowerFactor": old.number("_RimFresnelPower", 1.0),
        "parametricRimLiftFactor": old.number("_RimLift", 0.0),
        "rimLightingMixFactor": old.number("_RimLightingMix", 0.0),
        "outlineWidthMode": outline_mode,
        "outlineWidthFactor": METRES_PER_CENTIMETRE * old.number("_OutlineWidth", 0.0),
        "outlineColorFactor": old.colour("_OutlineColor", [0.0; 3]),
        "outlineLightingMixFactor": outline_lighting,
        "uvAnimationScrollXSpeedFactor": old.number("_UvAnimScrollX", 0.0),
        "uvAnimationScrollYSpeedFactor": -old.number("_UvAnimScrollY", 0.0),
        "uvAnimationRotationSpeedFactor": old.number("_UvAnimRotation", 0.0),
    });
    for (new_name, old_name) in [
        ("shadeMultiplyTexture", "_ShadeTexture"),
        ("matcapTexture", "_SphereAdd"),
        ("rimMultiplyTexture", "_RimTexture"),
        ("outlineWidthMultiplyTexture", "_OutlineWidthTexture"),
        ("uvAnimationMaskTexture", "_UvAnimMaskTexture"),
    ] {
        json::set(&mut extension, new_name, old.texture(old_name));
    }
    if extension.get("matcapTexture").is_some() {
        extension["matcapFactor"] = json!([1, 1, 1]);
    }
    extension
}
