//! Tests FBX files against worked numbers, the meshes that their makers posed, and the Khronos
//! validator.

use glam::Vec3;
use proptest::prelude::*;
use serde_json::json;

use super::corpus::{corpus, validate};
use super::*;
use crate::animation::{EngineView, Method, Pose, PoseSource, Posed};
use crate::engines::Engine;
use crate::geometry::Bounds;
use crate::model::VertexId;
use crate::model::fixtures::{assert_near, seeded};

pub const ARM: &str = include_str!("../../../tests/fixtures/arm.fbx");

fn opened(text: &str) -> Opened {
    open_bytes("arm.fbx", text.into()).unwrap()
}

fn posed(scene: &Scene, clip: &str, time_secs: f32) -> Posed {
    let clip = scene
        .rig
        .clips
        .iter()
        .position(|each| each.name.ends_with(clip))
        .expect("the take");
    Posed::new(
        scene,
        &Pose::new(&scene.rig, PoseSource::Clip { clip, time_secs }),
        Method::Lbs,
    )
}

fn vertex_at(scene: &Scene, place: [f32; 3]) -> VertexId {
    scene
        .rig
        .vertices()
        .find(|&vertex| scene.rig.position(vertex).distance(place.into()) < 1e-5)
        .expect("the vertex")
}

#[test]
fn an_arm_in_centimetres_and_z_up_matches_worked_numbers() {
    let scene = opened(ARM).scene;
    let clip = &scene.rig.clips[0];
    assert_eq!(
        (clip.name.as_str(), clip.start_secs, clip.end_secs),
        ("Bend", 0.0, 1.0)
    );
    assert_eq!(scene.rig.meshes[0].morph_names, ["Wide"]);
    let rest = Pose::new(&scene.rig, PoseSource::Rest);
    assert!(
        scene
            .rig
            .bones()
            .all(|bone| (rest.world(bone).determinant() - 1.0).abs() < 1e-5)
    );
    let tip = vertex_at(&scene, [0.2, 2.0, 0.0]);
    assert_near(posed(&scene, "Bend", 1.0).at(tip), [0.3, 1.0, 1.0]);
    assert_near(
        posed(&scene, "Bend", 0.5).at(tip),
        [0.25, 1.0 + 0.5f32.sqrt(), 0.5f32.sqrt()],
    );
    assert_eq!(
        scene.row(vertex_at(&scene, [0.2, 1.0, 0.0])),
        row(&[(0, 0.5), (1, 0.25)])
    );
}

#[test]
fn what_gltf_cannot_hold_is_warned_of() {
    let warns = |text: &str| {
        opened(text)
            .warnings
            .iter()
            .any(|warning| warning.contains("dual-quaternion"))
    };
    assert!(!warns(ARM) && warns(&ARM.replace("\"Linear\"", "\"DualQuaternion\"")));
}

#[test]
fn windows_line_ends_and_a_byte_order_mark_change_nothing() {
    let resaved = opened(&format!("\u{feff}{}", ARM.replace('\n', "\r\n")));
    assert!(*resaved.document.original.file == *opened(ARM).document.original.file);
}

#[test]
fn a_texture_with_an_absolute_path_is_looked_for_beside_the_model_alone() {
    let folder = tempfile::tempdir().unwrap();
    let elsewhere = tempfile::tempdir().unwrap();
    let paint = |folder: &Path| {
        image::RgbImage::from_pixel(2, 2, [9, 80, 200].into())
            .save(folder.join("skin.tga"))
            .unwrap()
    };
    paint(elsewhere.path());
    let text = ARM.replace(r"C:\Art\Maps", &elsewhere.path().display().to_string());
    let path = write(folder.path(), "arm.fbx", text);
    assert!(
        open(&path).unwrap().warnings[0]
            .starts_with("texture \"skin.tga\" is left out: it is missing")
    );
    paint(folder.path());
    let (textures, warnings) = decode_textures(&open(&path).unwrap().scene.rig);
    assert_eq!(
        (
            &textures.bitmaps.values().next().unwrap().levels[0][..3],
            warnings.len()
        ),
        (&[9, 80, 200][..], 0)
    );
}

#[test]
fn the_fbx_is_never_written_and_its_glb_is_valid() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["arm.fbx", "misnamed.glb"] {
        let path = write(folder.path(), name, ARM);
        let Opened {
            document, scene, ..
        } = open(&path).unwrap();
        for refused in [&path, &folder.path().join("other.fbx")] {
            assert!(document.save(&scene, refused, Overwrite::Always).is_err());
        }
        assert_eq!(std::fs::read_to_string(&path).unwrap(), ARM);
        let saves = ["out.glb", "out.gltf"].map(|name| folder.path().join(name));
        for save in &saves {
            document.save(&scene, save, Overwrite::Always).unwrap();
        }
        assert_eq!(validate(&saves), vec![json!({}); 2]);
    }
}

#[test]
fn truncated_huge_and_deeply_nested_files_are_refused() {
    let refusal = |text: &str| {
        open_bytes("arm.fbx", text.into())
            .err()
            .map(|error| error.cause.to_string())
            .unwrap_or_default()
    };
    for end in (20..ARM.len() - 3)
        .step_by(37)
        .chain(ARM.find("Connections"))
    {
        assert!(
            refusal(&ARM[..end]).contains("truncated"),
            "{end}: {}",
            refusal(&ARM[..end])
        );
    }
    let nested = format!(
        "; FBX 7.4.0 project file\n{}",
        "Objects: {\n".repeat(100_000)
    );
    assert!(
        refusal(&nested).contains("nested too deeply"),
        "{}",
        refusal(&nested)
    );
    let links = 100..100 + limits::MAX_DEPTH + 2;
    let models: String = links
        .clone()
        .map(|id| format!("Model: {id}, \"Model::\", \"Null\" {{\n}}\n"))
        .collect();
    let chain: String = links
        .map(|id| format!("C: \"OO\",{},{id}\n", id + 1))
        .collect();
    let deep = ARM
        .replace("Objects:  {\n", &format!("Objects:  {{\n{models}"))
        .replace("Connections:  {\n", &format!("Connections:  {{\n{chain}"));
    assert!(
        refusal(&deep).contains("deeper than Rigscope's limit"),
        "{}",
        refusal(&deep)
    );
    let endless = ARM.replace("92372316000", "9000000000000000000");
    assert!(opened(&endless).document.original.file.len() < 1_000_000);
}

const WRONG_NUMBERS: &[&str] = &[
    "0",
    "1",
    "3",
    "20",
    "21",
    "22",
    "31",
    "-1",
    "1e30",
    "1e300",
    "4294967295",
];

proptest! {
    #![proptest_config(seeded(400))]
    #[test]
    fn no_wrong_number_makes_the_conversion_panic(
        changes in prop::collection::vec(
            (any::<prop::sample::Index>(), prop::sample::select(WRONG_NUMBERS)),
            1..4,
        ),
    ) {
        // Every second piece is a run of digits.
        let mut pieces: Vec<&str> = ARM
            .as_bytes()
            .chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit())
            .map(|piece| str::from_utf8(piece).unwrap())
            .collect();
        let numbers: Vec<usize> = (1..pieces.len()).step_by(2).collect();
        for (place, number) in changes {
            pieces[*place.get(&numbers)] = number;
        }
        crate::fuzzing::exercise(pieces.concat().as_bytes(), tempfile::tempdir().unwrap().path());
    }
}

fn corpus_files() -> impl Iterator<Item = PathBuf> {
    let entries = corpus().join("fbx").read_dir().unwrap();
    entries
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.extension().unwrap() == "fbx")
}

fn fbx(name: &str) -> PathBuf {
    corpus().join("fbx").join(name).with_extension("fbx")
}

/// The furthest that a vertex of either mesh is from the other, as a share of their size.
fn distance_from_obj(posed: &Posed, name: &str, unit_metres: f32) -> f32 {
    let text = std::fs::read_to_string(fbx(name).with_extension("obj")).unwrap();
    let point = |line: &str| {
        Vec3::from_slice(&Vec::from_iter(
            line.split_whitespace().map(|word| word.parse().unwrap()),
        ))
    };
    let theirs: Vec<Vec3> = text
        .lines()
        .filter_map(|line| line.strip_prefix("v "))
        .map(|line| point(line) * unit_metres)
        .collect();
    distance_between(&posed.parts.concat(), &theirs)
}

fn distance_between(own: &[Vec3], theirs: &[Vec3]) -> f32 {
    let furthest = |from: &[Vec3], to: &[Vec3]| {
        let nearest = |point: &Vec3| {
            to.iter()
                .map(|other| other.distance(*point))
                .fold(f32::MAX, f32::min)
        };
        from.iter().map(nearest).fold(0.0, f32::max)
    };
    furthest(own, theirs).max(furthest(theirs, own)) / Bounds::of(theirs.iter().copied()).size()
}

/// One frame of a take, and the OBJ file that the authoring tool wrote for it.
struct ReferencePose {
    file: &'static str,
    take: &'static str,
    /// This counts from the start of the take.
    frame: f32,
    obj: &'static str,
    unit_metres: f32,
}

const FRAMES_PER_SEC: f32 = 24.0;

#[test]
#[ignore = "needs the corpus"]
fn poses_match_the_meshes_that_maya_and_blender_wrote() {
    let cases = [
        ReferencePose {
            file: "blender_279_sausage_7400_binary",
            take: "Wiggle",
            frame: 20.0,
            obj: "blender_279_sausage_wiggle_20",
            unit_metres: 1.0,
        },
        ReferencePose {
            file: "maya_game_sausage_7500_binary_combined",
            take: "spin",
            frame: 15.0,
            obj: "maya_game_sausage_spin_15",
            unit_metres: 0.01,
        },
        ReferencePose {
            file: "maya_game_sausage_7500_binary_combined",
            take: "deform",
            frame: 8.0,
            obj: "maya_game_sausage_deform_8",
            unit_metres: 0.01,
        },
        ReferencePose {
            file: "maya_game_sausage_7500_binary_combined",
            take: "deform",
            frame: 15.0,
            obj: "maya_game_sausage_deform_15",
            unit_metres: 0.01,
        },
        ReferencePose {
            file: "maya_kenney_character_7700_binary",
            take: "Take 001",
            frame: 9.0,
            obj: "maya_kenney_character_9",
            unit_metres: 0.01,
        },
        ReferencePose {
            file: "maya_mixed_inherit_mode_7700_ascii",
            take: "Take 001",
            frame: 3.0,
            obj: "maya_mixed_inherit_mode_3",
            unit_metres: 0.01,
        },
    ];
    let distances = cases.map(|case| {
        // Both programs rescale sums, which Blender stores as low as 0.985.
        let scene =
            EngineView::new(Engine::AS_AUTHORED, &open(&fbx(case.file)).unwrap().scene).scene;
        let posed = posed(&scene, case.take, case.frame / FRAMES_PER_SEC);
        distance_from_obj(&posed, case.obj, case.unit_metres)
    });
    assert!(
        distances.iter().all(|&distance| distance < 1e-4),
        "{distances:?}"
    );
}

/// Where ufbx itself puts the bones, and the vertices of the meshes that blend linearly.
struct Evaluated {
    bones: Vec<(String, Vec3)>,
    vertices: Vec<Vec3>,
}

impl Evaluated {
    /// The furthest that our bones and vertices are from these, as a share of their size.
    fn distance_from(&self, scene: &Scene, pose: &Pose) -> f32 {
        let origins = self.bones.iter().map(|&(_, origin)| origin);
        let size = Bounds::of(origins.chain(self.vertices.iter().copied())).size();
        let mut distance = 0f32;
        for (name, origin) in &self.bones {
            let mut nodes = scene.rig.nodes.iter();
            let (node, _) = nodes.find(|(_, node)| node.name == *name).unwrap();
            distance = distance.max(pose.origin(node).distance(*origin) / size);
        }
        if !self.vertices.is_empty() {
            let own = Posed::new(scene, pose, Method::Lbs).parts.concat();
            distance = distance.max(distance_between(&own, &self.vertices));
        }
        distance
    }
}

fn evaluated(file: &ufbx::Scene, take: &ufbx::AnimStack, time_secs: f64) -> Evaluated {
    let options = ufbx::EvaluateOpts {
        evaluate_skinning: true,
        ..Default::default()
    };
    let moment = ufbx::evaluate_scene(file, &take.anim, time_secs, options).unwrap();
    let point = |place: ufbx::Vec3| glam::DVec3::new(place.x, place.y, place.z).as_vec3();
    let mut bones = Vec::new();
    let mut vertices = Vec::new();
    for node in &moment.nodes {
        if node.bone.is_some() {
            let origin = ufbx::transform_position(&node.node_to_world, ufbx::Vec3::default());
            bones.push((node.element.name.to_string(), point(origin)));
        }
        let Some(mesh) = &node.mesh else { continue };
        if mesh
            .skin_deformers
            .iter()
            .any(|skin| skin.vertices.iter().any(|vertex| vertex.dq_weight > 0.0))
        {
            continue;
        }
        for &place in &mesh.skinned_position.values {
            let in_world = ufbx::transform_position(&node.geometry_to_world, place);
            vertices.push(point(if mesh.skinned_is_local {
                in_world
            } else {
                place
            }));
        }
    }
    Evaluated { bones, vertices }
}

#[test]
#[ignore = "needs the corpus"]
fn every_frame_of_every_take_is_where_ufbx_evaluates_it() {
    let mut frame_count = 0;
    let mut worst = (0.0, String::new());
    for path in corpus_files() {
        let options = ufbx::LoadOpts {
            target_axes: ufbx::CoordinateAxes::right_handed_y_up(),
            target_unit_meters: 1.0,
            ..Default::default()
        };
        let file = ufbx::load_memory(&std::fs::read(&path).unwrap(), options).unwrap();
        let scene = EngineView::new(Engine::AS_AUTHORED, &open(&path).unwrap().scene).scene;
        let rate = file.settings.frames_per_second;
        for take in &file.anim_stacks {
            let clip = scene
                .rig
                .clips
                .iter()
                .position(|clip| take.element.name == clip.name.as_str());
            for frame in 0..=((take.time_end - take.time_begin) * rate).round() as usize {
                let time_secs = frame as f64 / rate;
                let theirs = evaluated(&file, take, take.time_begin + time_secs);
                let source = clip.map_or(PoseSource::Rest, |clip| PoseSource::Clip {
                    clip,
                    time_secs: time_secs as f32,
                });
                let distance = theirs.distance_from(&scene, &Pose::new(&scene.rig, source));
                if distance > worst.0 {
                    worst = (
                        distance,
                        format!("frame {frame} of {} in {path:?}", take.element.name),
                    );
                }
                frame_count += 1;
            }
        }
    }
    println!("{frame_count} frames, and the worst is {worst:?}");
    assert!(frame_count > 200 && worst.0 < 1e-4);
}

#[test]
#[ignore = "needs the corpus"]
fn a_take_plays_on_a_character_from_another_file() {
    let [body, lender] = ["", "_wiggle"].map(|end| {
        open(&fbx(&format!("maya_game_sausage_7500_binary{end}")))
            .unwrap()
            .scene
    });
    let borrowing =
        crate::ops::clips::Borrowing::new(vec![("wiggle.fbx".to_owned(), lender)], &body);
    let scene = crate::ops::fixtures::make(&body, borrowing).unwrap().scene;
    let distance = distance_from_obj(
        &posed(&scene, "wiggle", 17.0 / FRAMES_PER_SEC),
        "maya_game_sausage_wiggle_18",
        0.01,
    );
    assert!(distance < 1e-4, "{distance}");
}

#[test]
#[ignore = "needs the corpus"]
fn every_published_fbx_converts_to_valid_gltf_and_is_refused_when_cut_short() {
    let folder = tempfile::tempdir().unwrap();
    let convert = |path: PathBuf| {
        let bytes = std::fs::read(&path).unwrap();
        for tenths in 1..9 {
            assert!(
                open_bytes("cut.fbx", bytes[..bytes.len() * tenths / 10].to_vec()).is_err(),
                "{path:?}"
            );
        }
        let Opened {
            document, scene, ..
        } = open(&path).unwrap();
        let glb = folder
            .path()
            .join(path.file_name().unwrap())
            .with_extension("glb");
        document.save(&scene, &glb, Overwrite::Always).unwrap();
        glb
    };
    let converted: Vec<PathBuf> = corpus_files().map(convert).collect();
    assert_eq!(converted.len(), 7);
    for (file, errors) in converted.iter().zip(validate(&converted)) {
        assert_eq!(errors, json!({}), "{file:?}");
    }
}
