//! What `convert` writes from an FBX is valid glTF, and looks as the FBX does.

use serde_json::json;

use super::model::*;
use super::*;

const ARM: &str = include_str!("../fixtures/arm.fbx");
/// The elbow's weights. As they stand, one vertex totals 0.75.
const ELBOW_WEIGHTS: &str = "a: 0.5,0.25,1,1";

struct Converted {
    folder: tempfile::TempDir,
    fbx: PathBuf,
}

impl Converted {
    fn of(text: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let fbx = folder.path().join("arm.fbx");
        std::fs::write(&fbx, text).unwrap();
        Self { folder, fbx }
    }

    fn with_picture(self, name: &str, colour: [u8; 3]) -> Self {
        image::RgbImage::from_pixel(2, 2, colour.into())
            .save(self.folder.path().join(name))
            .unwrap();
        self
    }

    /// With the command's report.
    #[track_caller]
    fn glb(&self) -> (Model, Value) {
        let out = self.folder.path().join("arm.glb");
        let report = rigscope("convert {} -o {} --json", &[&self.fbx, &out])
            .exits(0)
            .json();
        assert_valid(&out);
        (Model::read(&out), report)
    }
}

fn with_in_geometry(text: &str, layers: &str) -> String {
    text.replace(
        "\t\tPolygonVertexIndex:",
        &format!("{layers}\n\t\tPolygonVertexIndex:"),
    )
}

#[test]
fn rounding_in_the_weights_is_no_finding() {
    let arm = Converted::of(&ARM.replace(ELBOW_WEIGHTS, "a: 0.5,0.4999977,1,1"));
    rigscope("check {}", &[&arm.fbx]).exits(0);
    assert_eq!(arm.glb().1["notes"], json!([]));
}

#[test]
fn a_real_shortfall_is_named_and_is_not_written() {
    let arm = Converted::of(ARM);
    assert!(
        findings(&arm.fbx, "gltf", "weight-sum")[0]["message"]
            .as_str()
            .unwrap()
            .contains("0.750")
    );
    let (model, report) = arm.glb();
    assert!(
        report["notes"][0].as_str().unwrap().contains("1 vertex"),
        "{report}"
    );
    let weights =
        model.floats(&model.json["meshes"][0]["primitives"][0]["attributes"]["WEIGHTS_0"]);
    assert!(
        weights
            .iter()
            .any(|weight| (weight - 2.0 / 3.0).abs() < 1e-6),
        "{weights:?}"
    );
}

#[test]
fn a_vertex_without_weight_is_named_and_stays_behind_as_it_does_in_the_fbx() {
    let arm = Converted::of(&ARM.replace(ELBOW_WEIGHTS, "a: 0.5,0.5,0,1"));
    arm.glb();
    let out = arm.folder.path().join("arm.glb");
    assert_eq!(findings(&out, "gltf", "unweighted").len(), 1);
    let posed = rigscope("pose {} --clip Bend --time 1 --json", &[&out]).json();
    let stays = |place: &Value| distance(list(place), list(&json!([0, 2, 0]))) < 1e-5;
    assert!(list(&posed["primitives"][0]["positions"]).iter().any(stays));
}

#[test]
fn vertex_colours_become_linear() {
    let colours = "LayerElementColor: 0 {\nMappingInformationType: \"AllSame\"\n\
        ReferenceInformationType: \"Direct\"\n\
        Colors: *4 {\na: 0.5,1,0.02,0.5\n}\n}";
    let (model, _) = Converted::of(&with_in_geometry(ARM, colours)).glb();
    let written = model.floats(&model.json["meshes"][0]["primitives"][0]["attributes"]["COLOR_0"]);
    assert_alike(
        &json!(written[..4]),
        &json!([0.214_041, 1.0, 0.001_548, 0.5]),
        1e-6,
    );
}

#[test]
fn a_texture_reads_the_uv_set_that_it_names() {
    let sets = [(0, "first"), (1, "second")].map(|(index, name)| {
        format!(
            "LayerElementUV: {index} {{\nName: \"{name}\"\nMappingInformationType: \"AllSame\"\n\
            ReferenceInformationType: \"Direct\"\nUV: *2 {{\na: {index},0\n}}\n}}"
        )
    });
    let naming =
        "Properties70:  {\nP: \"UVSet\", \"KString\", \"\", \"\", \"second\"\n}\n\t\tFileName:";
    let text = with_in_geometry(ARM, &sets.join("\n")).replace("\t\tFileName:", naming);
    let (model, _) = Converted::of(&text)
        .with_picture("skin.tga", [1, 2, 3])
        .glb();
    assert_eq!(
        model.json["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"]["texCoord"],
        1
    );
}

/// With a texture on each of these properties of its material, whose picture has the property's
/// name.
fn with_maps(text: &str, properties: &[&str]) -> String {
    let mut objects = String::new();
    let mut connections = String::new();
    for (id, property) in (60..).zip(properties) {
        let file = property.replace('|', "-");
        objects += &format!(
            "Texture: {id}, \"Texture::{id}\", \"\" {{\nRelativeFilename: \"{file}.png\"\n}}\n"
        );
        connections += &format!("C: \"OP\",{id},40, \"{property}\"\n");
    }
    text.replace("Objects:  {\n", &format!("Objects:  {{\n{objects}"))
        .replace(
            "Connections:  {\n",
            &format!("Connections:  {{\n{connections}"),
        )
}

#[test]
fn metalness_roughness_and_occlusion_maps_are_packed_as_gltf_wants_them() {
    let stingray = "ShadingModel: \"unknown\"\nProperties70:  {\n\
        P: \"Maya\", \"Compound\", \"\", \"\"\n\
        P: \"Maya|TypeId\", \"int\", \"Integer\", \"\",1166017\n}";
    let implementation = "Implementation: 70, \"Implementation::\", \"\" {\nProperties70:  {\n\
        P: \"RenderAPI\", \"KString\", \"\", \"\", \"SFX_PBS_SHADER\"\n}\n}\n";
    let maps = ["TEX_metallic_map", "TEX_roughness_map", "TEX_ao_map"];
    let text = with_maps(ARM, &maps)
        .replace("ShadingModel: \"lambert\"", stingray)
        .replace("Objects:  {\n", &format!("Objects:  {{\n{implementation}"))
        .replace("Connections:  {\n", "Connections:  {\nC: \"OO\",40,70\n");
    let mut arm = Converted::of(&text);
    for (map, level) in maps.into_iter().zip([200, 100, 50]) {
        arm = arm.with_picture(&format!("{map}.png"), [level; 3]);
    }
    let (model, _) = arm.glb();
    let material = &model.json["materials"][0];
    let surface = &material["pbrMetallicRoughness"];
    assert_eq!(
        model
            .picture(&surface["metallicRoughnessTexture"])
            .get_pixel(0, 0)
            .0[1..3],
        [100, 200]
    );
    assert_eq!(
        [&surface["metallicFactor"], &surface["roughnessFactor"]],
        [1.0, 1.0]
    );
    assert_eq!(
        model
            .picture(&material["occlusionTexture"])
            .get_pixel(0, 0)
            .0[0],
        50
    );
}

#[test]
fn an_opacity_map_goes_into_the_colours_alpha_and_a_gloss_map_is_inverted() {
    let text =
        with_maps(ARM, &["TransparentColor", "ShininessExponent"]).replace("lambert", "phong");
    let (model, _) = Converted::of(&text)
        .with_picture("skin.tga", [9, 80, 200])
        .with_picture("TransparentColor.png", [60; 3])
        .with_picture("ShininessExponent.png", [55; 3])
        .glb();
    let material = &model.json["materials"][0];
    let surface = &material["pbrMetallicRoughness"];
    assert_eq!(material["alphaMode"], "BLEND");
    assert_eq!(
        model
            .picture(&surface["baseColorTexture"])
            .get_pixel(0, 0)
            .0,
        [9, 80, 200, 60]
    );
    assert_eq!(
        model
            .picture(&surface["metallicRoughnessTexture"])
            .get_pixel(0, 0)
            .0[1],
        200
    );
}

#[test]
fn a_long_stretch_between_two_keys_gets_a_key_on_every_frame() {
    // Ten seconds, at the file's 30 frames a second.
    let (model, _) = Converted::of(&ARM.replace("92372316000", "508047738000")).glb();
    let clip = &model.json["animations"][0];
    let turn = list(&clip["channels"])
        .iter()
        .find(|channel| channel["target"]["path"] == "rotation")
        .unwrap();
    assert_eq!(
        model
            .floats(&clip["samplers"][index(&turn["sampler"])]["input"])
            .len(),
        301
    );
}

#[test]
fn help_names_only_extensions_that_exist() {
    let help = rigscope("clips --help", &[]).exits(0).text();
    assert!(help.contains(".vrma") && !help.contains(".fbxa"));
}
