//! Takes the pictures of the page, as the window would show them.

use std::f32::consts::PI;

use glam::Vec3;
use image::codecs::jpeg::JpegEncoder;

use super::legend;
use super::picture::{Later, Picture};
use crate::animation::{Distances, EngineView, Method, PoseSource, PoseSpec, Posed};
use crate::checks::{Finding, View};
use crate::engines::Engine;
use crate::model::{Revision, Scene, VertexId};
use crate::render::{Background, Bones, Frame, Highlight, Mode, Offscreen};

const SIZE_PX: [u32; 2] = [720, 540];
const ASPECT: f32 = SIZE_PX[0] as f32 / SIZE_PX[1] as f32;
const JPEG_QUALITY: u8 = 84;
/// The marks of more vertices would hide the surface.
const MOST_MARKS: usize = 400;
const BOX_COLOUR: Vec3 = Vec3::new(0.75, 0.15, 0.45);

/// `None` where any mode will do. Without a distance, there is no error to colour.
pub fn mode_showing(view: View, has_distance: bool) -> Option<Mode> {
    Some(match view {
        View::Territory => Mode::Territory,
        View::Blend => Mode::Blend,
        View::Strain => Mode::Strain,
        View::BothMethods | View::Boxes | View::Skeletons => Mode::Clay,
        View::Layers => Mode::Mesh,
        View::EngineError if has_distance => Mode::Error,
        View::EngineError | View::Distribution => Mode::Distribution,
        View::Motion => return None,
    })
}

pub struct Studio {
    offscreen: Offscreen,
    view: EngineView,
}

impl Studio {
    pub fn new(scene: &Scene, engine: Engine) -> Result<Self, String> {
        Ok(Self {
            offscreen: Offscreen::new()?,
            view: EngineView::new(engine, scene),
        })
    }

    /// From the front and from behind.
    pub fn territories(&mut self) -> Result<Vec<Picture>, String> {
        let mut frame = frame_of(&self.view, PoseSource::Rest.into());
        let front = self.take(&frame)?;
        frame.camera.yaw += PI;
        Ok(vec![front, self.take(&frame)?])
    }

    /// At its worst moment. With `later`, a second picture follows, from the same place.
    pub fn fault(
        &mut self,
        finding: &Finding,
        later: Option<Later>,
    ) -> Result<Vec<Picture>, String> {
        let before = fault_frame(&self.view, finding);
        let mut pictures = vec![self.take(&before)?];
        if let Some(later) = later {
            let view = EngineView::new(self.view.engine, later.scene);
            let mut after = frame_of(&view, later.pose);
            after.look = before.look.clone();
            after.bone = before.bone.and(later.bone);
            measure_error(&view, &mut after);
            // A repair of units or bind matrices can change the size a hundredfold.
            if (after.model_size / before.model_size).ln().abs() < 1.0
                || finding.check.view != View::Skeletons && finding.site.is_some()
            {
                (after.camera, after.model_size) = (before.camera, before.model_size);
            }
            pictures.push(self.take(&after)?);
        }
        Ok(pictures)
    }

    fn take(&mut self, frame: &Frame) -> Result<Picture, String> {
        let mut jpeg = Vec::new();
        let pixels = self.offscreen.render(frame)?;
        JpegEncoder::new_with_quality(&mut jpeg, JPEG_QUALITY)
            .encode_image(&pixels)
            .map_err(|error| error.to_string())?;
        Ok(Picture {
            jpeg,
            legend: legend::of(frame),
        })
    }
}

fn frame_of(view: &EngineView, pose: PoseSpec) -> Frame {
    let mut frame = Frame::presenting(&view.scene, view.pose(pose), Method::Lbs, SIZE_PX);
    frame.look.background = Background::Light;
    frame.look.bones = if view.scene.rig.parts.is_empty() {
        Bones::Lines
    } else {
        Bones::Hidden
    };
    frame.selected.revision = Revision::next();
    frame
}

fn fault_frame(view: &EngineView, finding: &Finding) -> Frame {
    let kind = finding.check.view;
    let mut frame = frame_of(
        view,
        finding
            .worst
            .clone()
            .unwrap_or_else(|| PoseSource::Rest.into()),
    );
    let distance = finding
        .damage
        .filter(|&metres| metres > 0.0 && view.engine != Engine::GLTF);
    frame.look.mode = mode_showing(kind, distance.is_some()).unwrap_or(Mode::Territory);
    frame.look.error_range_metres = distance;
    measure_error(view, &mut frame);
    if matches!(kind, View::Territory | View::Motion) {
        frame.bone = finding.joints.first().copied();
    }
    if kind == View::Skeletons {
        frame.look.bones = Bones::Lines;
    }
    frame
        .boxes
        .extend(finding.bounds.map(|bounds| (bounds, BOX_COLOUR)));
    if let Some(part) = finding.site.as_ref().and_then(|site| site.part) {
        frame.visible = frame
            .visible
            .iter()
            .enumerate()
            .map(|(other, &shown)| shown || other == part)
            .collect();
    }
    let vertices: Vec<VertexId> = finding.vertices().collect();
    let sample: Vec<VertexId> = vertices
        .iter()
        .copied()
        .step_by(vertices.len() / MOST_MARKS + 1)
        .collect();
    let around = crate::ops::grown(view.scene.rig.weld(), &sample);
    frame
        .camera
        .inspect(&view.scene, &frame.pose, &around, ASPECT, frame.model_size);
    if vertices.len() <= MOST_MARKS {
        frame.selected = Highlight {
            revision: Revision::next(),
            vertices: vertices.into(),
            ..Highlight::default()
        };
    }
    frame
}

fn measure_error(view: &EngineView, frame: &mut Frame) {
    if frame.look.mode == Mode::Error {
        let truth = EngineView::new(Engine::AS_AUTHORED, view.stored());
        let meant = Posed::new(
            &truth.scene,
            &truth.pose(frame.pose.spec.clone()),
            frame.method,
        );
        frame.distances = Some(
            Distances::between(&Posed::new(&view.scene, &frame.pose, frame.method), &meant).into(),
        );
    }
}
