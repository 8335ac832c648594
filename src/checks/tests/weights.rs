//! Faults in weights: their codes, their damage, their repairs and their verdicts.

use glam::Vec3;

use super::*;
use crate::animation::{Pose, PoseSource};
use crate::engines::ENGINES;
use crate::model::fixtures::*;
use crate::model::{
    Clip, Hierarchy, Interpolation, JointSlot, Node, NodeId, Part, PartId, Property, Row,
    SurfaceId, Transform, VertexId,
};
use crate::ops::fixtures::make;
use crate::ops::{Delta, Targets, fit_limit};

#[test]
fn each_invalid_row_has_its_code_and_its_repair() {
    let vertex = tube_vertex(4, 5);
    assert_eq!(faults(&tube(2)), [""; 0]);
    for (slots, codes, repaired) in [
        (
            &[(0, 0.375), (1, 0.125)][..],
            &["weight-sum"][..],
            &[(0, 0.75), (1, 0.25)][..],
        ),
        (&[(0, 1.0), (1, f32::NAN)], &["weight-invalid"], &[(0, 1.0)]),
        (
            &[(0, 1.25), (1, -0.25)],
            &["weight-invalid", "weight-sum"],
            &[(0, 1.0)],
        ),
        (
            &[(0, 0.25), (1, 0.5), (0, 0.25)],
            &["joint-duplicate"],
            &[(0, 0.5), (1, 0.5)],
        ),
        (
            &[(0, 0.5), (77, 0.5)],
            &["joint-range"],
            &[(0, 0.5), (1, 0.5)],
        ),
        (&[(0, 1.0), (77, 0.0)], &["joint-range"], &[(0, 1.0)]),
        (&[], &["unweighted"], &[(0, 0.5), (1, 0.5)]),
    ] {
        let mut scene = tube(2);
        set_row(&mut scene, vertex, slots);
        assert_eq!(faults(&scene), codes, "{slots:?}");
        let after = fixed(&scene, repairable(Tier::Safe));
        assert!(
            after.row(vertex).distance(&row(repaired)) < 1e-6 && faults(&after).is_empty(),
            "{slots:?}"
        );
        assert_eq!(Delta::between(&scene, &after).vertex_count(), 1);
    }
}

#[test]
fn damage_is_the_distance_from_the_repair_and_a_harmless_sum_ranks_last() {
    let slide = channel(
        Property::Translation,
        Interpolation::Linear,
        &[0.0, 1.0, 2.0],
        &[0.0, 1.0, 0.0, 23.75, 1.0, 0.0, 3.0, 1.0, 0.0],
    );
    let mut scene = tube_with(2, |rig| {
        rig.clips.push(Clip::new(0, "Slide".into(), vec![slide]))
    });
    for side in [0, RING - 1] {
        set_row(&mut scene, tube_vertex(8, side), &[(1, 0.98)]);
    }
    // The vertex moves 2% of the way to the origin from (24, 2, 0).
    let finding = &with_code(&scene, "weight-sum")[0];
    assert!(
        (finding.damage.unwrap() - 0.4817).abs() < 1e-3
            && finding
                .sentence(&scene.rig)
                .ends_with("482 mm off at 1.00 s of Slide.")
    );
    let rescaling = diagnose(&scene, ENGINES[1], &Progress::default()).unwrap();
    assert_eq!(
        rescaling
            .iter()
            .find(|finding| finding.check.code == "weight-sum")
            .unwrap()
            .damage_mm(),
        Some(0.0)
    );
    for side in [0, RING - 1] {
        set_row(&mut scene, tube_vertex(8, side), &[(1, 0.99999)]);
    }
    set_row(&mut scene, tube_vertex(4, 0), &[(0, 0.75), (1, 0.25)]);
    assert_eq!(faults(&scene), ["seam-split", "weight-sum"]);
}

/// Gives a bone this share wherever `wanted` holds, and returns those vertices.
fn plant(
    scene: &mut Scene,
    bone: &str,
    share: f32,
    wanted: impl Fn(Vec3) -> bool,
) -> Vec<VertexId> {
    let joint = scene.rig.skins[0].slot(self::bone(scene, bone)).unwrap();
    let vertices: Vec<_> = scene
        .rig
        .skinned_vertices()
        .filter(|&vertex| wanted(scene.rig.position(vertex)))
        .collect();
    *scene = scene.with_rows(&vertices, |_, vertex| {
        Row::mix([
            (&scene.row(vertex), 1.0 - share),
            (&Row::rigid(joint), share),
        ])
        .normalized(Default::default())
    });
    vertices
}

fn bone(scene: &Scene, name: &str) -> NodeId {
    scene
        .rig
        .nodes
        .iter()
        .find(|(_, node)| node.name == name)
        .unwrap()
        .0
}

/// A stray weight to plant on the sample.
struct PlantedStray<'a> {
    name: &'a str,
    bone: &'a str,
    share: f32,
    place: &'a dyn Fn(Vec3) -> bool,
    /// This share of its vertices must be found. A tongue's root is in reach of its bone.
    least_found: f32,
}

#[test]
fn harder_strays_are_found_without_their_bones_own_territory() {
    let clean = sample();
    let at = |name| Pose::new(&clean.rig, PoseSource::Rest).origin(bone(&clean, name));
    let hip = at("Thigh.L");
    let knee = at("Shin.L");
    let shoulder = at("UpperArm.L");
    let wrist = at("Hand.L");
    let cases = [
        PlantedStray {
            name: "a patch larger than the bone's own skin",
            bone: "Hand.R",
            share: 1.0,
            place: &|point| point.distance(hip.midpoint(knee)) < 0.2 && point.x > 0.0,
            least_found: 1.0,
        },
        PlantedStray {
            name: "fingers on a thigh",
            bone: "Hand.L",
            share: 0.3,
            place: &|point| point.distance(hip.lerp(knee, 0.3) + Vec3::X * 0.08) < 0.06,
            least_found: 1.0,
        },
        PlantedStray {
            name: "one thigh on the other",
            bone: "Thigh.R",
            share: 0.4,
            place: &|point| point.distance(hip.lerp(knee, 0.7)) < 0.08 && point.x > 0.0,
            least_found: 1.0,
        },
        PlantedStray {
            name: "a tongue from the forearm up to the chest",
            bone: "Forearm.L",
            share: 0.5,
            place: &|point| {
                point.z > 0.0
                    && (0.04..wrist.x * 0.75).contains(&point.x)
                    && point.y > shoulder.y - 0.1 - (point.x - shoulder.x).max(0.0) * 1.5
                    && point.y < shoulder.y + 0.02
            },
            least_found: 0.35,
        },
        PlantedStray {
            name: "a tongue from the shin up the side",
            bone: "Shin.L",
            share: 0.35,
            place: &|point| {
                (knee.y..hip.y + 0.2).contains(&point.y)
                    && (hip.x..0.25).contains(&point.x)
                    && point.z > 0.0
            },
            least_found: 0.4,
        },
    ];
    for case in cases {
        let PlantedStray {
            name,
            bone,
            share,
            place,
            least_found,
        } = case;
        let mut scene = clean.clone();
        let planted = plant(&mut scene, bone, share, place);
        let found: Vec<_> = with_code(&scene, "stray-weight")
            .iter()
            .filter(|finding| finding.joints == [self::bone(&scene, bone)])
            .flat_map(|finding| finding.vertices().collect::<Vec<_>>())
            .collect();
        assert!(
            planted.len() > 15 && found.len() as f32 >= least_found * planted.len() as f32,
            "{name}: {} of {}",
            found.len(),
            planted.len()
        );
        assert!(
            found.iter().all(|vertex| planted.contains(vertex)),
            "{name}"
        );
        let after = fixed(&scene, repairable(Tier::All));
        let left = |scene: &Scene| {
            found
                .iter()
                .map(|&vertex| scene.row(vertex).distance(&clean.row(vertex)))
                .sum::<f32>()
        };
        // Where the stray bone had all the weight, the blend that it wiped out can only be guessed.
        assert!(
            left(&after) < if share == 1.0 { 0.35 } else { 0.01 } * left(&scene),
            "{name}: {} of {}",
            left(&after),
            left(&scene)
        );
    }
}

/// The tube cut in two meshes at its middle ring, each side with its own rows.
fn cut_tube(upper_bone: &str, row_for: impl Fn(PartId, Row) -> Row + Sync) -> Scene {
    let mut scene = tube_with(2, |rig| {
        let mut nodes: Vec<_> = rig.nodes.iter().map(|(_, node)| node.clone()).collect();
        nodes[1].name = upper_bone.to_owned();
        rig.nodes = Hierarchy::new(nodes).unwrap().into();
        let mut upper = rig.surfaces[0].clone();
        let mut lower = upper.primitives[0].indices.to_vec();
        upper.primitives[0].indices = lower.split_off(4 * TUBE_SIDES * 6).into();
        rig.surfaces[0].primitives[0].indices = lower.into();
        for (surface, unused) in [
            (&mut rig.surfaces[0], 5 * RING..9 * RING),
            (&mut upper, 0..4 * RING),
        ] {
            for point in &mut surface.positions[unused] {
                point.x += 9.0;
            }
        }
        rig.surfaces.push(upper);
        let part = Part {
            surface: SurfaceId(1),
            ..rig.parts[0]
        };
        rig.parts.push(part);
    });
    scene.weights.push(scene.weights[0].clone());
    scene.with_rows(&Targets::everything(&scene).vertices, |_, vertex| {
        Some(row_for(vertex.part(), scene.row(vertex)))
    })
}

#[test]
fn a_seam_across_meshes_is_split_but_lips_and_rigid_parts_are_not() {
    let upper_is_rigid = |part, own| {
        if part == PartId(1) {
            row(&[(1, 1.0)])
        } else {
            own
        }
    };
    let neck = cut_tube("head", upper_is_rigid);
    assert_eq!(
        with_code(&neck, "seam-split")
            .iter()
            .map(|finding| finding.vertices().count())
            .collect::<Vec<_>>(),
        [RING, RING]
    );
    assert_eq!(
        fixed(&neck, repairable(Tier::All)).row(vertex_of(1, 4 * RING + 3)),
        row(&[(1, 0.75), (0, 0.25)])
    );
    assert_eq!(faults(&cut_tube("Jaw", upper_is_rigid)), [""; 0]);
    let both_rigid = |part: PartId, _| Row::rigid(JointSlot(part.index() as u16));
    assert_eq!(faults(&cut_tube("head", both_rigid)), [""; 0]);
}

#[test]
fn a_missing_falloff_is_offered_smoothing_and_a_missing_skin_is_explained() {
    let mut scene = sample();
    let everything = Targets::everything(&scene).vertices;
    let hard = scene.with_rows(&everything, |_, vertex| {
        Some(Row::rigid(scene.tidy_row(vertex).slots()[0].joint))
    });
    let count = with_code(&hard, "hard-boundary").len();
    assert!(count >= 8 && Delta::between(&hard, &fixed(&hard, repairable(Tier::Safe))).is_empty());
    assert!(
        with_code(
            &fixed(&hard, Plan::only(|code| code == "hard-boundary")),
            "hard-boundary"
        )
        .is_empty()
    );
    scene = scene.with_rows(&everything, |_, _| Some(row(&[(0, 1.0)])));
    assert_eq!(
        (
            faults(&scene),
            with_code(&scene, "unused-joint")[0].joints.len()
        ),
        (vec!["single-bone"], 20)
    );
}

#[test]
fn weights_spread_over_a_whole_limb_are_noisy() {
    let mut scene = sample();
    let middle =
        Pose::new(&scene.rig, PoseSource::Rest).origin(bone(&scene, "Shin.L")) + Vec3::Y * 0.2;
    assert!(with_code(&scene, "noisy-weights").is_empty());
    for bone in ["Hips", "Shin.L", "Spine"] {
        plant(&mut scene, bone, 0.09, |point| {
            point.distance(middle) < 0.14 && point.x > 0.0
        });
    }
    assert_eq!(with_code(&scene, "noisy-weights").len(), 1);
    assert!(
        with_code(
            &fixed(&scene, Plan::only(|code| code == "noisy-weights")),
            "noisy-weights"
        )
        .is_empty()
    );
}

#[test]
fn blenders_neutral_bone_is_a_warning_that_fix_all_fills() {
    let mut scene = tube_with(3, |rig| {
        let mut nodes: Vec<_> = rig.nodes.iter().map(|(_, node)| node.clone()).collect();
        nodes.push(Node {
            parent: Some(NodeId(0)),
            ..Node::named("neutral_bone")
        });
        rig.nodes = Hierarchy::new(nodes).unwrap().into();
        rig.skins[0].joints.push(NodeId(4));
        rig.skins[0].joint_from_mesh.push(glam::Mat4::IDENTITY);
    });
    let vertex = tube_vertex(12, 3);
    set_row(&mut scene, vertex, &[(3, 1.0)]);
    assert_eq!(
        with_code(&scene, "unweighted")[0].severity,
        Severity::Warning
    );
    assert_eq!(
        [Tier::Safe, Tier::All].map(|tier| fixed(&scene, repairable(tier)).row(vertex)),
        [row(&[(3, 1.0)]), row(&[(2, 1.0)])]
    );
}

#[test]
fn a_skin_that_filament_aborts_on_has_a_repair_under_the_refusal_itself() {
    let filament = Engine::parse("filament").unwrap();
    let refusal = |scene: &Scene| {
        let found = diagnose(scene, filament, &Progress::default()).unwrap();
        found
            .into_iter()
            .find(|finding| finding.check.code == "engine-refuses")
    };
    let scene = tube(258);
    let repair = RepairFindings::new([refusal(&scene).unwrap()]);
    let fitted = make(&scene, repair).unwrap().scene;
    assert_eq!(fitted.rig.skins[0].joints.len(), 256);
    assert!(refusal(&fitted).is_none());
}

#[test]
fn an_engine_brings_its_limits_and_the_verdict_blames_the_right_thing() {
    let mut scene = tube(80);
    let one = Engine::parse("directxtk-1").unwrap();
    let under_one = diagnose(&scene, one, &Progress::default()).unwrap();
    assert_eq!(
        [0, 1].map(|at| under_one[at].check.code),
        ["influence-limit", "joint-limit"]
    );
    let errors = engine_errors(&scene, &Progress::default()).unwrap();
    assert!(errors[1].metres == 0.0 && errors[10].metres > 30.0 && errors[11].too_many_joints);

    let twist = Transform {
        rotation: glam::Quat::from_rotation_y(2.5),
        ..Transform::IDENTITY
    };
    let spec = crate::animation::PoseSpec {
        offsets: [(NodeId(1), twist)].into(),
        ..Default::default()
    };
    let blame = |scene: &Scene, engine, ring| {
        let findings = diagnose(scene, engine, &Progress::default()).unwrap();
        verdict(
            scene,
            &findings,
            &Pose::in_engine(&scene.rig, spec.clone(), engine),
            tube_vertex(ring, 3),
            2.0,
        )
        .0
    };
    assert_eq!(
        [
            blame(&scene, Engine::GLTF, 0),
            blame(&scene, Engine::GLTF, 4),
            blame(&scene, one, 4)
        ],
        [Blame::Nothing, Blame::LinearBlending, Blame::EngineLimit]
    );
    set_row(&mut scene, tube_vertex(4, 3), &[(0, 0.5)]);
    assert_eq!(blame(&scene, Engine::GLTF, 4), Blame::Weights);
    let transposed = scene.with_rig(|rig| {
        for matrix in &mut rig.skins[0].joint_from_mesh {
            *matrix = matrix.transpose();
        }
    });
    // The first bone's matrix is the identity, which transposing leaves as it was.
    assert_eq!(
        [0, 8].map(|ring| blame(&transposed, Engine::GLTF, ring)),
        [Blame::Nothing, Blame::BindMatrix]
    );
}

#[test]
fn results_do_not_depend_on_the_number_of_threads() {
    let faulty = formats::open_bytes(
        "faulty.glb",
        include_bytes!("../../../assets/sample-faulty.glb").to_vec(),
    )
    .unwrap()
    .scene;
    let results = || {
        let everything = Targets::everything(&faulty).vertices;
        let repaired = fixed(&faulty, repairable(Tier::All));
        let limited = fit_limit(
            &repaired,
            &Rules::default(),
            &everything,
            2,
            &Progress::default(),
        );
        let described: Vec<_> = findings(&faulty)
            .into_iter()
            .map(|finding| (finding.message, finding.damage, finding.worst))
            .collect();
        (described, limited.unwrap())
    };
    let on_threads = |count: usize| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(count).build();
        pool.unwrap().install(results)
    };
    let (found_on_one, limited_on_one) = on_threads(1);
    let (found_on_many, limited_on_many) = on_threads(5);
    assert_eq!(found_on_one, found_on_many);
    assert!(Delta::between(&limited_on_one, &limited_on_many).is_empty());
}

#[test]
fn a_bleed_that_fades_out_is_found_where_it_lies_on_unrelated_bones() {
    let clean = sample();
    let at = |name| Pose::new(&clean.rig, PoseSource::Rest).origin(bone(&clean, name));
    let from = at("Foot.L") + Vec3::Z * 0.05;
    let to = at("Thigh.L") + Vec3::new(0.0, 0.1, 0.1);
    let aside = |point: Vec3| {
        let along = (point - from).dot(to - from) / from.distance_squared(to);
        point.distance(from.lerp(to, along.clamp(0.0, 1.0)))
    };
    let mut scene = clean.clone();
    // Each layer is wider than the one before, so the last has every planted vertex.
    let mut planted = Vec::new();
    for layer in 1..=12 {
        let radius = 0.04 + 0.005 * layer as f32;
        planted = plant(&mut scene, "Foot.L", 0.05, |point| aside(point) < radius);
    }
    let found: Vec<_> = with_code(&scene, "stray-weight")
        .iter()
        .flat_map(Finding::vertices)
        .collect();
    let mut above_the_knee = planted.iter().filter(|&&vertex| {
        clean.rig.position(vertex).y > at("Shin.L").y + 0.1
            && aside(clean.rig.position(vertex)) < 0.08
    });
    assert!(
        above_the_knee.clone().count() > 50 && above_the_knee.all(|vertex| found.contains(vertex))
    );
    assert!(found.iter().all(|vertex| planted.contains(vertex)));
}

#[test]
fn weights_are_not_rescaled_beside_a_set_that_could_not_be_read() {
    let built = formats::tests::Builder::skinned(2).with(|built| {
        let attributes = built.attributes();
        attributes["JOINTS_2"] = attributes["JOINTS_0"].clone();
        attributes["WEIGHTS_2"] = attributes["WEIGHTS_0"].clone();
    });
    let mut scene = formats::open_bytes("model.glb", built.glb()).unwrap().scene;
    set_row(&mut scene, vertex_of(0, 1), &[(0, 0.5)]);
    assert_eq!(with_code(&scene, "weight-sum")[0].tier, None);
}
