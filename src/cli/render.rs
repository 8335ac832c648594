//! `rigscope render` draws the character to a PNG file.

use std::path::PathBuf;

use super::error::{CommandError, Outcome};
use super::options::PoseArguments;
use super::{files, lookup, output, progress, values};
use crate::animation::{Distances, EngineView, Posed};
use crate::engines::Engine;
use crate::formats;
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
    /// In pixels
    #[arg(long, value_name = "WxH", default_value = "1280x960", value_parser = size)]
    size: [u32; 2],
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
    let mut frame = Frame::presenting(
        &scene,
        arguments.pose.pose(&scene.rig)?,
        arguments.pose.method(),
        arguments.size,
    );
    frame.bone = arguments
        .joint
        .as_ref()
        .map(|name| lookup::bone(&scene.rig, name))
        .transpose()?;
    frame.look.mode = arguments.mode;
    if arguments.mode == Mode::Error && arguments.pose.engine.profile != Engine::GLTF {
        let as_authored = EngineView::new(Engine::AS_AUTHORED, &stored);
        let seen = Posed::new(&scene, &frame.pose, frame.method);
        let truth = Posed::new(
            &as_authored.scene,
            &as_authored.pose(frame.pose.spec.clone()),
            frame.method,
        );
        frame.distances = Some(Distances::between(&seen, &truth).into());
    }
    frame.look.bones = if arguments.skeleton || scene.rig.parts.is_empty() {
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
    let mut offscreen = Offscreen::new()?;
    let mut warnings = Vec::new();
    if arguments.mode == Mode::Shaded {
        (frame.textures, warnings) = formats::decode_textures(&scene.rig);
    }
    let picture = progress::during("Drawing", |_| offscreen.render(&frame))?;
    for warning in warnings.into_iter().chain(offscreen.renderer.problems()) {
        output::warn(&arguments.file, &warning);
    }
    if arguments.mode == Mode::Error {
        output::remark(
            "legend",
            &format!(
                "the ramp runs from 0 to {} mm",
                frame.look.error_range(frame.model_size) * 1000.0
            ),
        );
    }
    let written = picture.save_with_format(&arguments.output, image::ImageFormat::Png);
    Ok(written.map_err(|cause| CommandError::writing(&arguments.output, cause))?)
}
