//! `rigscope render` draws the character to a PNG file.

use std::path::PathBuf;

use super::error::{CommandError, Outcome};
use super::options::PoseArguments;
use super::sheet::Sheet;
use super::{files, lookup, output, progress, sheet, values};
use crate::animation::{
    Distances, EngineView, Pose, PoseSource, PoseSpec, Posed, Sides, framing_points,
};
use crate::engines::Engine;
use crate::formats;
use crate::formats::write_png;
use crate::model::{Rig, Scene};
use crate::render::{Background, Bones, Frame, Mode, Offscreen, Wireframe};

const MAX_SIDE: u32 = 8192;

#[derive(clap::Args)]
pub struct Arguments {
    /// A .glb, .gltf, .vrm or .fbx file
    file: PathBuf,
    /// The PNG file to write
    #[arg(short, long, value_name = "OUT.png")]
    output: PathBuf,
    /// What the colours show
    #[arg(long, value_enum, default_value = "territory")]
    mode: Mode,
    /// Isolate this bone's territory; with `--mode joint`, show its weights
    #[arg(long, value_name = "NAME", required_if_eq("mode", "joint"))]
    joint: Option<String>,
    /// Turn this morph on in full; with `--mode morph`, show how far it moves each vertex
    #[arg(long, value_name = "NAME", required_if_eq("mode", "morph"))]
    morph: Option<String>,
    /// In pixels
    #[arg(long, value_name = "WxH", default_value = "1280x960", value_parser = size)]
    size: [u32; 2],
    /// Look at the character's front, back, left, right or top, or from YAW,PITCH in degrees
    #[arg(long, value_name = "VIEW", value_parser = view, allow_hyphen_values = true)]
    view: Option<[f32; 2]>,
    /// Draw this many evenly spaced frames of the clip in one picture
    #[arg(long, value_name = "N", requires = "clip", conflicts_with = "time")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=64))]
    sheet: Option<u32>,
    /// Draw the bones over the mesh
    #[arg(long)]
    skeleton: bool,
    /// Draw the triangles' edges
    #[arg(long)]
    wireframe: bool,
    /// Use a light background
    #[arg(long)]
    light: bool,
    #[command(flatten)]
    pose: PoseArguments,
}

fn size(text: &str) -> Result<[u32; 2], values::Expected> {
    let side = |text: &str| {
        text.trim()
            .parse()
            .ok()
            .filter(|side| (1..=MAX_SIDE).contains(side))
    };
    let parsed = text
        .split_once(['x', 'X'])
        .and_then(|(width, height)| Some([side(width)?, side(height)?]));
    parsed.ok_or(values::Expected::Size { most: MAX_SIDE })
}

/// The yaw and the pitch in radians.
fn view(text: &str) -> Result<[f32; 2], values::Expected> {
    let degrees = match text {
        "front" => [0.0, 0.0],
        "back" => [180.0, 0.0],
        "left" => [90.0, 0.0],
        "right" => [-90.0, 0.0],
        "top" => [0.0, 90.0],
        _ => match text
            .split_once(',')
            .map(|(yaw, pitch)| [yaw, pitch].map(values::finite))
        {
            Some([Ok(yaw), Ok(pitch)]) => [yaw, pitch],
            _ => return Err(values::Expected::View),
        },
    };
    Ok(degrees.map(f32::to_radians))
}

pub fn run(arguments: &Arguments) -> Outcome {
    let formats::Opened {
        document,
        scene: stored,
        ..
    } = files::open(&arguments.file)?;
    document
        .check_export(&arguments.output, "png")
        .map_err(|cause| CommandError::writing(&arguments.output, cause))?;
    let scene = arguments.pose.as_read(&stored);
    let mut poses = poses(arguments, &scene.rig)?;
    let morph = arguments
        .morph
        .as_ref()
        .map(|name| lookup::morph(&scene.rig, name))
        .transpose()?;
    if let Some(control) = &morph {
        for pose in &mut poses {
            let morph_weights = PoseSpec::of_morph(control).morph_weights;
            *pose = Pose::in_engine(
                &scene.rig,
                PoseSpec {
                    morph_weights,
                    ..pose.spec.clone()
                },
                pose.engine,
            );
        }
    }
    let sheet = Sheet::new(poses.len() as u32, arguments.size);
    let first = Pose::in_engine(&scene.rig, poses[0].spec.clone(), poses[0].engine);
    let mut frame = Frame::presenting(&scene, first, arguments.pose.method(), sheet.tile_px());
    if let Some(name) = &arguments.joint {
        frame.bone = Some(lookup::bone(&scene.rig, name)?);
    }
    set_look(&mut frame, arguments);
    if let Some(control) = morph.filter(|_| arguments.mode == Mode::Morph) {
        frame.show_morph_named(&control.name);
    }
    aim(&mut frame, &poses, arguments.view);
    let mut offscreen = Offscreen::new()?;
    let mut warnings = Vec::new();
    if arguments.mode == Mode::Shaded {
        (frame.textures, warnings) = formats::decode_textures(&scene.rig);
    }
    let shows_engine_error =
        arguments.mode == Mode::Error && arguments.pose.engine.profile != Engine::GLTF;
    let mut tiles = Vec::new();
    for pose in poses {
        frame.pose = pose.into();
        if shows_engine_error {
            frame.distances = Some(engine_error(&frame, &stored).into());
        }
        tiles.push(progress::during("Drawing", |_| offscreen.render(&frame))?);
    }
    let picture = sheet.assemble(&tiles);
    for warning in warnings.into_iter().chain(offscreen.renderer.problems()) {
        output::warn(&arguments.file, &warning);
    }
    if matches!(arguments.mode, Mode::Error | Mode::Morph) {
        output::remark(
            "legend",
            &format!(
                "the ramp runs from 0 to {} mm",
                frame.look.error_range(frame.model_size) * 1000.0
            ),
        );
    }
    let written = write_png(&arguments.output, picture.into());
    Ok(written.map_err(|cause| CommandError::writing(&arguments.output, cause))?)
}

/// The one pose that was asked for, or those of a sheet.
fn poses(arguments: &Arguments, rig: &Rig) -> Outcome<Vec<Pose>> {
    let first = arguments.pose.pose(rig)?;
    let (Some(count), PoseSource::Clip { clip, .. }) = (arguments.sheet, first.spec.base) else {
        return Ok(vec![first]);
    };
    let pose_at =
        |time_secs| Pose::in_engine(rig, PoseSource::Clip { clip, time_secs }, first.engine);
    Ok(sheet::times(&rig.clips[clip], count).map(pose_at).collect())
}

fn set_look(frame: &mut Frame, arguments: &Arguments) {
    frame.look.mode = arguments.mode;
    frame.look.bones = if arguments.skeleton || frame.scene.rig.parts.is_empty() {
        Bones::Lines
    } else {
        Bones::Hidden
    };
    frame.look.wireframe = if arguments.wireframe {
        Wireframe::OnTop
    } else {
        Wireframe::Off
    };
    frame.look.background = if arguments.light {
        Background::Light
    } else {
        Background::Dark
    };
}

/// Sets one camera that holds every pose, so that the character's travel shows from tile to tile.
fn aim(frame: &mut Frame, poses: &[Pose], view: Option<[f32; 2]>) {
    if view.is_none() && poses.len() == 1 {
        return;
    }
    let scene = &frame.scene;
    if let Some([yaw, pitch]) = view {
        let front = Sides::new(&scene.rig, &frame.bind).front;
        frame.camera.turn_to(yaw, pitch, front);
    }
    let mut points = Vec::new();
    for pose in poses {
        let posed = Posed::new(scene, pose, frame.method);
        points.extend(framing_points(scene, pose, &posed, &frame.visible));
    }
    let [width, height] = frame.size_px;
    frame
        .camera
        .frame(&points, width as f32 / height as f32, 0.0);
}

/// How far the engine draws each vertex from where the file means it to be.
fn engine_error(frame: &Frame, stored: &Scene) -> Distances {
    let as_authored = EngineView::new(Engine::AS_AUTHORED, stored);
    let seen = Posed::new(&frame.scene, &frame.pose, frame.method);
    let true_pose = as_authored.pose(frame.pose.spec.clone());
    Distances::between(
        &seen,
        &Posed::new(&as_authored.scene, &true_pose, frame.method),
    )
}
