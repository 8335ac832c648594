//! Tests the GPU against the CPU, and pictures against what they should show.

use std::f32::consts::PI;
use std::sync::Arc;

use glam::{Quat, Vec2, Vec3, Vec4};
use image::RgbImage;

use super::meshes::PosedVertex;
use super::*;
use crate::animation::{Deformer, EngineView, Method, Pose, PoseSource, PoseSpec, Posed};
use crate::engines::Engine;
use crate::formats::tests::corpus::models;
use crate::geometry::Bounds;
use crate::model::fixtures::*;
use crate::model::*;

const SIZE: [u32; 2] = [400, 400];

fn read_posed(offscreen: &Offscreen, frame: &Frame, part: PartId) -> Vec<PosedVertex> {
    let posed = &offscreen.renderer.panes[0].skinning.parts[part]
        .as_ref()
        .unwrap()
        .posed;
    let size = frame.scene.rig.surface_of(part).vertex_count() * size_of::<PosedVertex>();
    let encoder = offscreen
        .renderer
        .gpu
        .device
        .create_command_encoder(&Default::default());
    let bytes = offscreen.read_back(encoder, size, |encoder, buffer| {
        encoder.copy_buffer_to_buffer(posed, 0, buffer, 0, size as u64)
    });
    bytemuck::pod_collect_to_vec(&bytes.unwrap())
}

fn assert_gpu_matches_cpu(offscreen: &mut Offscreen, scene: &Scene, spec: &PoseSpec, name: &str) {
    let mut frame = Frame::presenting(
        scene,
        Pose::new(&scene.rig, spec.clone()),
        Method::Lbs,
        [8, 8],
    );
    frame.look.mode = Mode::Error;
    let tolerance = 1e-5 * (frame.model_size + frame.camera.target.length());
    for (method, other) in [(Method::Lbs, Method::Dqs), (Method::Dqs, Method::Lbs)] {
        frame.method = method;
        offscreen.render(&frame).unwrap();
        let reference = Posed::new(scene, &frame.pose, other);
        for part in scene.rig.part_ids().filter(|&part| frame.visible[part]) {
            let deformer = Deformer::new(scene, &frame.pose, part, method);
            let influences = scene.influences(part);
            for (vertex, gpu) in VertexIndex::enumerate(read_posed(offscreen, &frame, part)) {
                let place = || format!("{name}, {method:?}, part {part}, vertex {vertex}: {gpu:?}");
                let position = deformer.position(vertex);
                assert!(
                    gpu.position.distance(position) <= tolerance,
                    "{} is not at {position}",
                    place()
                );
                assert!(
                    (gpu.error - position.distance(reference.parts[part][vertex])).abs()
                        <= 2.0 * tolerance,
                    "{}",
                    place()
                );
                let normal = deformer
                    .normal_with(vertex, influences.slots(vertex))
                    .unwrap_or_default();
                assert!(
                    gpu.normal.distance(normal) < 2e-3,
                    "{} lacks the normal {normal}",
                    place()
                );
                let dominant = scene
                    .rig
                    .skin_of(part)
                    .and_then(|skin| influences.dominant(vertex, skin.joints.len()));
                assert_eq!(
                    gpu.dominant_slot,
                    dominant.map_or(u32::MAX, |slot| slot.0.into()),
                    "{}",
                    place()
                );
            }
        }
    }
}

#[test]
fn the_gpu_matches_the_cpu_with_faults_morphs_scale_and_twelve_influences() {
    let mut scene = tube_with(12, |rig| {
        let mut nodes: Vec<_> = rig.nodes.iter().map(|(_, node)| node.clone()).collect();
        nodes[12].morph_weights = vec![0.25, 0.5];
        rig.nodes = Hierarchy::new(nodes).unwrap().into();
        let delta = |target| MorphDelta {
            position: Vec3::X,
            normal: Vec3::Y,
            tangent: Vec3::Z,
            target,
        };
        rig.surfaces[0].morphs = Morphs::new(
            rig.surfaces[0].vertex_count(),
            vec![
                (VertexIndex(70), delta(0)),
                (VertexIndex(3), delta(1)),
                (VertexIndex(70), delta(1)),
            ],
        );
    });
    set_row(
        &mut scene,
        tube_vertex(1, 1),
        &(0..12).map(|joint| (joint, 1.0 / 12.0)).collect::<Vec<_>>(),
    );
    set_row(
        &mut scene,
        tube_vertex(1, 2),
        &[(40, 0.5), (1, f32::NAN), (2, -0.25), (3, 0.75)],
    );
    set_row(&mut scene, tube_vertex(1, 3), &[]);
    let offset = |bone: u32| {
        let scale = if bone % 4 == 1 {
            Vec3::new(1.3, 0.8, 1.0)
        } else {
            Vec3::ONE
        };
        (
            NodeId(bone),
            Transform {
                rotation: Quat::from_scaled_axis(Vec3::new(0.3, 2.2, -0.4) * (bone as f32).sin()),
                scale,
                translation: Vec3::ZERO,
            },
        )
    };
    let spec = PoseSpec {
        offsets: (0..12).map(offset).collect(),
        ..PoseSpec::default()
    };
    assert_gpu_matches_cpu(&mut Offscreen::new().unwrap(), &scene, &spec, "tube");
}

#[test]
#[ignore = "needs the corpus"]
fn the_gpu_matches_the_cpu_on_every_corpus_file() {
    let mut offscreen = Offscreen::new().unwrap();
    let folders = ["characters", "derived", "edge-cases", "asset-generator"];
    for path in folders.into_iter().flat_map(models) {
        let scene = crate::formats::open(&path).unwrap().scene;
        let source = scene
            .rig
            .clips
            .first()
            .map_or(PoseSource::Rest, |clip| PoseSource::Clip {
                clip: 0,
                time_secs: clip.end_secs * 0.4,
            });
        assert_gpu_matches_cpu(
            &mut offscreen,
            &scene,
            &source.into(),
            &path.display().to_string(),
        );
    }
}

/// A view from the front, where the tube's side 4 faces the camera.
fn front_view(scene: &Scene, spec: PoseSpec, mode: Mode) -> Frame {
    let mut frame = Frame::presenting(scene, Pose::new(&scene.rig, spec), Method::Lbs, SIZE);
    frame.camera.look_from(Side::Front, Vec3::Z);
    frame.look = Look {
        mode,
        bones: Bones::Hidden,
        grid: false,
        ..Look::default()
    };
    frame
}

fn colour_at(picture: &RgbImage, frame: &Frame, point: Vec3) -> Vec3 {
    let pixel = frame
        .camera
        .project(point, Vec2::new(SIZE[0] as f32, SIZE[1] as f32))
        .unwrap();
    Vec3::from(
        picture
            .get_pixel(pixel.x as u32, pixel.y as u32)
            .0
            .map(f32::from),
    ) / 255.0
}

/// Lighting changes a colour's brightness and little else.
#[track_caller]
fn assert_hue(picture: &RgbImage, frame: &Frame, height: f32, expected: Vec3) {
    let found = colour_at(picture, frame, Vec3::new(0.0, height, TUBE_RADIUS));
    assert!(
        found.normalize().dot(expected.normalize()) > 0.99,
        "{found} at height {height} is not like {expected}"
    );
}

#[test]
fn one_stray_vertex_shows_and_slot_order_does_not() {
    let mut offscreen = Offscreen::new().unwrap();
    let mut scene = tube(3);
    set_row(&mut scene, tube_vertex(1, 4), &[(2, 0.75), (0, 0.25)]);
    let mut shuffled = scene.clone();
    for vertex in scene.rig.skinned_vertices().step_by(2) {
        let reversed: Vec<_> = scene
            .row(vertex)
            .slots()
            .iter()
            .rev()
            .map(|each| (each.joint.0, each.weight))
            .collect();
        set_row(
            &mut shuffled,
            vertex,
            &[&[(0, 0.0)], &reversed[..]].concat(),
        );
    }
    for mode in [Mode::Territory, Mode::Blend, Mode::Distribution] {
        let frame = front_view(&scene, PoseSpec::default(), mode);
        let picture = offscreen.render(&frame).unwrap();
        let shuffled_frame = Frame {
            scene: shuffled.clone(),
            ..frame.clone()
        };
        assert!(
            picture == offscreen.render(&shuffled_frame).unwrap(),
            "{mode:?}"
        );
        if mode == Mode::Territory {
            for (height, bone) in [(0.25, 2), (0.6, 0), (1.5, 1), (2.5, 2)] {
                let hue = frame.hues.colour(NodeId(bone)).unwrap();
                assert_hue(&picture, &frame, height, hue);
            }
        }
    }
}

#[test]
fn heatmaps_use_their_ramps_and_zero_is_set_apart() {
    let mut offscreen = Offscreen::new().unwrap();
    let mut scene = tube(3);
    set_row(&mut scene, tube_vertex(11, 4), &[(2, 0.9999), (0, 0.0001)]);
    let mut frame = front_view(&scene, PoseSpec::default(), Mode::Distribution);
    let picture = offscreen.render(&frame).unwrap();
    let ramp = frame.look.ramp().unwrap();
    for (height, count) in [(0.25, 1), (1.0, 2), (2.75, 1)] {
        assert_hue(&picture, &frame, height, ramp.0[count]);
    }

    frame.look.mode = Mode::Joint;
    frame.bone = Some(NodeId(0));
    let picture = offscreen.render(&frame).unwrap();
    let ramp = frame.look.ramp().unwrap();
    for (height, colour) in [
        (0.25, ramp.0[4]),
        (1.0, ramp.0[2]),
        (2.75, ramp.0[0]),
        (2.0, frame.look.scenery().neutral),
    ] {
        assert_hue(&picture, &frame, height, colour);
    }

    frame.look.hide_others = true;
    let hidden = offscreen.render(&frame).unwrap();
    assert_eq!(
        colour_at(&hidden, &frame, Vec3::new(0.0, 2.0, 0.0)),
        colour_at(&hidden, &frame, Vec3::new(1.0, 2.0, 0.0))
    );
}

#[test]
fn strain_and_error_light_up_only_where_the_tube_is_wrung() {
    let mut offscreen = Offscreen::new().unwrap();
    let scene = tube(2);
    let spec = |offset| PoseSpec {
        offsets: [(NodeId(1), offset)].into(),
        ..PoseSpec::default()
    };
    let twisted = front_view(
        &scene,
        spec(Transform {
            rotation: Quat::from_rotation_y(PI * 0.6),
            ..Transform::IDENTITY
        }),
        Mode::Error,
    );
    let picture = offscreen.render(&twisted).unwrap();
    let ramp = twisted.look.ramp().unwrap();
    for (height, stop) in [(0.25, 0), (1.0, 4), (1.75, 0)] {
        assert_hue(&picture, &twisted, height, ramp.0[stop]);
    }
    // The blend is one unit long, so these double and halve it.
    for (slide, stop) in [(1.0, 4), (-0.5, 0)] {
        let frame = front_view(
            &scene,
            spec(Transform {
                translation: Vec3::Y * slide,
                ..Transform::IDENTITY
            }),
            Mode::Strain,
        );
        let picture = offscreen.render(&frame).unwrap();
        let ramp = frame.look.ramp().unwrap();
        for (height, stop) in [(0.25, 2), (0.9, stop)] {
            assert_hue(&picture, &frame, height, ramp.0[stop]);
        }
    }
}

const TEXTURE: TextureKey = TextureKey {
    image: 0,
    srgb: true,
};

/// The half of a tube that faces the camera, unlit, with vertex colours and a shifted texture.
fn textured_half_tube(change: &dyn Fn(&mut Material), inside_out: bool) -> Scene {
    let used = TextureUse {
        key: TEXTURE,
        sampler: Sampler {
            nearest: true,
            ..Sampler::default()
        },
        uv_set: 0,
        texture_from_uv: glam::Affine2::from_translation(Vec2::new(0.5, 0.0)),
    };
    let mut material = Material {
        unlit: true,
        textures: [Some(used), None, None, None, None],
        ..Material::default()
    };
    change(&mut material);
    tube_with(1, |rig| {
        rig.materials.push(material);
        let surface = &mut rig.surfaces[0];
        surface.uvs[0] = vec![Vec2::splat(0.25); surface.vertex_count()];
        surface.colours = vec![Vec4::new(1.0, 1.0, 0.2159, 0.4); surface.vertex_count()];
        surface.primitives[0].material = Some(0);
        let front = surface.triangles().filter(|corners| {
            corners
                .iter()
                .all(|&corner| corner as usize % RING <= TUBE_SIDES / 2)
        });
        surface.primitives[0].indices = front
            .flat_map(|[a, b, c]| if inside_out { [a, c, b] } else { [a, b, c] })
            .collect::<Vec<_>>()
            .into();
    })
}

#[test]
fn shaded_applies_colour_spaces_texture_transforms_vertex_colours_and_alpha() {
    let mut offscreen = Offscreen::new().unwrap();
    // This gives the colour in the middle of the tube, and the colour beside it.
    let mut centre_of = |change: &dyn Fn(&mut Material), inside_out: bool| {
        let scene = textured_half_tube(change, inside_out);
        let mut frame = front_view(&scene, PoseSpec::default(), Mode::Shaded);
        let bitmap = Bitmap {
            width: 2,
            height: 1,
            levels: vec![vec![0, 0, 0, 255, 200, 100, 255, 255]],
        };
        frame.textures = Textures {
            revision: Revision::next(),
            bitmaps: Arc::new([(TEXTURE, bitmap)].into_iter().collect()),
        };
        let picture = offscreen.render(&frame).unwrap();
        [0.0, 0.5].map(|x| colour_at(&picture, &frame, Vec3::new(x, 0.5, TUBE_RADIUS)) * 255.0)
    };
    let [opaque, background] = centre_of(&|_| (), false);
    assert!(
        opaque.abs_diff_eq(Vec3::new(200.0, 100.0, 128.0), 1.1),
        "{opaque}"
    );
    assert_eq!(
        centre_of(
            &|material| material.alpha = AlphaMode::Mask { cutoff: 0.5 },
            false
        )[0],
        background
    );
    assert!(
        centre_of(&|material| material.alpha = AlphaMode::Blend, false)[0]
            .abs_diff_eq(background.lerp(opaque, 0.4), 1.5)
    );
    assert_eq!(centre_of(&|_| (), true)[0], background);
    assert_eq!(
        centre_of(&|material| material.double_sided = true, true)[0],
        opaque
    );
}

#[test]
fn every_overlay_changes_the_picture() {
    let mut offscreen = Offscreen::new().unwrap();
    let plain = front_view(&tube(3), PoseSpec::default(), Mode::Clay);
    let overlays: [fn(&mut Frame); 12] = [
        |_| (),
        |frame| frame.look.bones = Bones::Lines,
        |frame| frame.look.bones = Bones::Solids,
        |frame| frame.look.bone_axes = true,
        |frame| frame.look.wireframe = Wireframe::OnTop,
        |frame| frame.look.wireframe = Wireframe::Alone,
        |frame| frame.look.points = true,
        |frame| frame.look.normals = true,
        |frame| frame.look.tangents = true,
        |frame| frame.look.background = Background::Light,
        |frame| {
            frame.boxes.push((
                Bounds {
                    min: Vec3::splat(-0.5),
                    max: Vec3::splat(0.5),
                },
                Vec3::X,
            ))
        },
        |frame| {
            frame.selected = Highlight {
                revision: Revision::next(),
                vertices: [tube_vertex(5, 4)].into(),
                ..Highlight::default()
            }
        },
    ];
    let pictures = overlays.map(|overlay| {
        let mut frame = plain.clone();
        overlay(&mut frame);
        offscreen.render(&frame).unwrap()
    });
    assert!((0..pictures.len()).all(|a| (0..a).all(|b| pictures[a] != pictures[b])));
    let buried = Frame {
        look: Look {
            bones: Bones::Solids,
            bones_in_front: false,
            ..plain.look.clone()
        },
        ..plain.clone()
    };
    let inside = Vec3::new(0.0, 1.2, 0.0);
    assert_eq!(
        colour_at(&offscreen.render(&buried).unwrap(), &plain, inside),
        colour_at(&pictures[0], &plain, inside)
    );
}

#[test]
fn a_mesh_too_big_for_the_gpu_is_explained() {
    let mut offscreen =
        Offscreen::with_limits(|limits| limits.max_storage_buffer_binding_size = 1 << 20).unwrap();
    offscreen
        .render(&front_view(&tube(300), PoseSpec::default(), Mode::Clay))
        .unwrap();
    assert!(
        offscreen.renderer.problems()[0]
            .contains("need a GPU buffer of 2 MiB, and this GPU allows 1 MiB")
    );
}

#[test]
fn looking_costs_no_upload_and_an_edit_only_its_own_block() {
    let mut offscreen = Offscreen::new().unwrap();
    let mut frame = Frame {
        size_px: [16, 16],
        ..front_view(&tube(40), PoseSpec::default(), Mode::Territory)
    };
    let mut work_of = |change: &dyn Fn(&mut Frame)| {
        let before = offscreen.renderer.work();
        change(&mut frame);
        offscreen.render(&frame).unwrap();
        let after = offscreen.renderer.work();
        (
            after.uploaded_bytes - before.uploaded_bytes,
            after.skinned_vertices - before.skinned_vertices,
        )
    };
    let (everything, vertices) = work_of(&|_| ());
    assert!(everything > vertices * 64 && vertices == 161 * RING);
    assert_eq!(work_of(&|frame| frame.camera.orbit(Vec2::ONE)), (0, 0));
    assert_eq!(
        work_of(&|frame| {
            frame.bone = Some(NodeId(3));
            frame.look.mode = Mode::Joint;
        }),
        (0, 0)
    );
    assert_eq!(
        work_of(&|frame| set_row(&mut frame.scene, tube_vertex(20, 1), &[(7, 1.0)])),
        (BLOCK_ROWS * 4 * 8, vertices)
    );
}

#[test]
fn the_gpu_pulls_missing_weight_to_the_engines_anchor_and_draws_no_lost_vertex() {
    let mut scene = tube_with(2, |_| ());
    for side in 0..RING {
        set_row(&mut scene, tube_vertex(2, side), &[(0, 0.5)]);
        set_row(&mut scene, tube_vertex(6, side), &[]);
    }
    let mut offscreen = Offscreen::new().unwrap();
    let mut frame_in = |engine: &str, away_metres| {
        let view = EngineView::new(Engine::parse(engine).unwrap(), &scene);
        let pose = view.pose(PoseSpec {
            away_metres,
            ..PoseSpec::default()
        });
        let frame = Frame::presenting(&view.scene, pose, Method::Lbs, [200, 200]);
        let picture = offscreen.render(&frame).unwrap();
        let at = frame.camera.projector(glam::Vec2::splat(200.0))(Vec3::new(away_metres, 1.5, 0.0))
            .unwrap();
        let is_background = picture
            .get_pixel(at.x as u32, at.y as u32)
            .0
            .iter()
            .all(|&channel| channel < 80);
        (
            read_posed(&offscreen, &frame, PartId(0))[2 * RING].position,
            is_background,
        )
    };
    // The vertex goes half of the way from (10.25, 0.5, 0) to the world's origin, or to the
    // model's.
    assert_near(frame_in("bevy", 10.0).0, [5.125, 0.25, 0.0]);
    assert_near(frame_in("directxtk-4", 10.0).0, [10.125, 0.25, 0.0]);
    assert_eq!(
        ["threejs", "babylon"].map(|engine| frame_in(engine, 0.0).1),
        [false, true]
    );
}

#[test]
fn the_floor_is_dark_where_the_character_stands_and_lighter_once_it_floats() {
    let sample = include_bytes!("../../assets/sample.glb").to_vec();
    let scene = crate::formats::open_bytes("sample.glb", sample)
        .unwrap()
        .scene;
    let hips = scene.rig.bones().next().unwrap();
    let mut offscreen = Offscreen::new().unwrap();
    let mut brightness_beside_foot = |metres: f32, orthographic: bool| {
        let lifted = Transform {
            translation: Vec3::Y * metres,
            ..Transform::IDENTITY
        };
        let spec = PoseSpec {
            offsets: [(hips, lifted)].into(),
            ..PoseSpec::default()
        };
        let mut frame = front_view(&scene, PoseSpec::default(), Mode::Clay);
        frame.pose = Pose::new(&scene.rig, spec).into();
        frame.look.grid = true;
        frame.look.background = Background::Light;
        frame.camera.pitch = 0.6;
        frame.camera.orthographic = orthographic;
        let beside = Vec3::new(0.195, 0.0, 0.08);
        colour_at(&offscreen.render(&frame).unwrap(), &frame, beside).length()
    };
    for orthographic in [false, true] {
        assert!(
            brightness_beside_foot(0.0, orthographic)
                < 0.9 * brightness_beside_foot(1.5, orthographic)
        );
    }
}
