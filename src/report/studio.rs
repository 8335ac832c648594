//! Takes the pictures of the page, as the window would show them.

use std::f32::consts::PI;

use glam::Vec3;
use image::codecs::jpeg::JpegEncoder;

use super::legend;
use super::lighter::lighter;
use super::picture::{LaterState, Picture};
use crate::animation::{Distances, EngineView, Method, PoseSource, PoseSpec, Posed};
use crate::checks::{Finding, View};
use crate::engines::Engine;
use crate::model::{PartId, Revision, Scene, VertexId};
use crate::render::{Background, Bones, Frame, GpuError, Highlight, Mode, Offscreen};

const SIZE_PX: [u32; 2] = [720, 540];
const ASPECT: f32 = SIZE_PX[0] as f32 / SIZE_PX[1] as f32;
const JPEG_QUALITY: u8 = 84;
/// The marks of more vertices would hide the surface.
const MOST_MARKS: usize = 400;
const BOX_COLOUR: Vec3 = Vec3::new(0.75, 0.15, 0.45);
/// Two states are alike in size if the natural logarithm of their ratio is under this.
const ALIKE_SIZE_LOG_RATIO: f32 = 1.0;

/// The mode that shows a finding best, or `None` where any will do. Without a distance, there is no
/// error to colour.
pub fn mode_showing(view: View, has_distance: bool) -> Option<Mode> {
    Some(match view {
        View::Territory => Mode::Territory,
        View::Blend => Mode::Blend,
        View::Strain => Mode::Strain,
        View::BothMethods | View::Boxes | View::Skeletons => Mode::Clay,
        View::Layers => Mode::Mesh,
        View::Normals => Mode::Normals,
        View::Morph => Mode::Morph,
        View::EngineError if has_distance => Mode::Error,
        View::EngineError | View::Distribution => Mode::Distribution,
        View::Motion => return None,
    })
}

#[derive(Debug, thiserror::Error)]
pub enum StudioError {
    #[error(transparent)]
    Gpu(#[from] GpuError),
    #[error(transparent)]
    Jpeg(#[from] image::ImageError),
}

pub struct Studio {
    offscreen: Offscreen,
    view: EngineView,
    /// What pictures of the whole character show.
    from_afar: EngineView,
}

impl Studio {
    pub fn new(scene: &Scene, engine: Engine) -> Result<Self, StudioError> {
        Ok(Self {
            offscreen: Offscreen::new()?,
            view: EngineView::new(engine, scene),
            from_afar: EngineView::new(engine, &lighter(scene)),
        })
    }

    /// Shows the territories from the front and from behind.
    pub fn territories(&mut self) -> Result<Vec<Picture>, StudioError> {
        let mut frame = frame_of(&self.from_afar, PoseSource::Rest.into());
        let front = self.take(&frame)?;
        frame.camera.yaw += PI;
        Ok(vec![front, self.take(&frame)?])
    }

    /// Shows a finding at its worst moment. With `later`, a second picture follows, from the same
    /// place.
    pub fn fault(
        &mut self,
        finding: &Finding,
        later: Option<LaterState>,
    ) -> Result<Vec<Picture>, StudioError> {
        let is_from_afar = finding.vertices().next().is_none();
        let before = fault_frame(
            if is_from_afar {
                &self.from_afar
            } else {
                &self.view
            },
            finding,
        );
        let mut pictures = vec![self.take(&before)?];
        if let Some(later) = later {
            let scene = if is_from_afar {
                &lighter(later.scene)
            } else {
                later.scene
            };
            let view = EngineView::new(self.view.engine, scene);
            let mut after = frame_of(&view, later.pose);
            after.look = before.look.clone();
            after.bone = before.bone.and(later.bone);
            measure_error(&view, &mut after);
            // A repair of units or bind matrices can change the size a hundredfold.
            let size_ratio = after.model_size / before.model_size;
            let is_alike_in_size = size_ratio.ln().abs() < ALIKE_SIZE_LOG_RATIO;
            let is_close_up = finding.check.view != View::Skeletons && finding.site.is_some();
            if is_alike_in_size || is_close_up {
                after.camera = before.camera;
                after.model_size = before.model_size;
            }
            pictures.push(self.take(&after)?);
        }
        Ok(pictures)
    }

    fn take(&mut self, frame: &Frame) -> Result<Picture, StudioError> {
        let mut jpeg = Vec::new();
        let pixels = self.offscreen.render(frame)?;
        JpegEncoder::new_with_quality(&mut jpeg, JPEG_QUALITY).encode_image(&pixels)?;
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
    let moment = finding
        .worst
        .clone()
        .unwrap_or_else(|| PoseSource::Rest.into());
    let mut frame = frame_of(view, moment);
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
    if let Some(bounds) = finding.bounds {
        frame.boxes.push((bounds, BOX_COLOUR));
    }
    if let Some(part) = finding.site.as_ref().and_then(|site| site.part) {
        frame.visible = PartId::enumerate(frame.visible.iter())
            .map(|(other, &shown)| shown || other == part)
            .collect();
    }
    look_at_vertices(view, finding, &mut frame);
    frame
}

/// Turns the camera to the vertices of a finding, and marks them if they are few enough.
fn look_at_vertices(view: &EngineView, finding: &Finding, frame: &mut Frame) {
    let vertices: Vec<VertexId> = finding.vertices().collect();
    let sample: Vec<VertexId> = vertices
        .iter()
        .copied()
        .step_by(vertices.len() / MOST_MARKS + 1)
        .collect();
    if vertices.is_empty() {
        return;
    }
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
}

/// In the error mode, gives the frame the distance of each vertex from where it was meant to be. In
/// the morph mode, gives it that of the morph which is on.
fn measure_error(view: &EngineView, frame: &mut Frame) {
    if frame.look.mode == Mode::Morph {
        frame.look.mode = Mode::Clay;
        if let Some(name) = frame.pose.spec.morph_name(&view.scene.rig) {
            frame.show_morph_named(&name);
        }
    }
    if frame.look.mode == Mode::Error {
        let truth = EngineView::new(Engine::AS_AUTHORED, view.stored());
        let meant = Posed::new(
            &truth.scene,
            &truth.pose(frame.pose.spec.clone()),
            frame.method,
        );
        let seen = Posed::new(&view.scene, &frame.pose, frame.method);
        frame.distances = Some(Distances::between(&seen, &meant).into());
    }
}
