//! Describes what the editor holds as one picture for the renderer.

use glam::Vec3;

use super::{Pane, Viewport};
use crate::editor::{Editor, ErrorSource};
use crate::geometry::Bounds;
use crate::render::{Frame, Highlight, Mode};

pub struct ShownBox {
    pub name: &'static str,
    pub bounds: Bounds,
    pub colour: Vec3,
}

/// The name, the tooltip and the colour of each.
pub const BOXES: [(&str, &str, Vec3); 3] = [
    (
        "Bind-pose box",
        "The box that some engines cull by, unless told otherwise",
        Vec3::new(0.45, 0.8, 1.0),
    ),
    (
        "Current box",
        "The box around the posed mesh",
        Vec3::new(0.5, 0.85, 0.4),
    ),
    (
        "Clip box",
        "The box that holds the whole of the chosen clip",
        Vec3::new(0.96, 0.55, 0.75),
    ),
];

impl Viewport {
    pub(super) fn shown_boxes(&self, editor: &Editor) -> Vec<ShownBox> {
        let character = &editor.character;
        let [bind, current, clip] = self.boxes;
        let measured = [
            bind.then(|| character.bind_bounds()),
            current
                .then(|| character.current_bounds(&editor.workers, editor.settings.method))
                .flatten(),
            clip.then(|| character.clip_bounds(&editor.workers, editor.settings.method))
                .flatten(),
        ];
        let boxes = BOXES
            .into_iter()
            .zip(measured)
            .filter_map(|((name, _, colour), bounds)| {
                Some(ShownBox {
                    name,
                    bounds: bounds?,
                    colour,
                })
            });
        boxes.filter(|shown| !shown.bounds.is_empty()).collect()
    }

    pub(super) fn frame(
        &self,
        editor: &Editor,
        pane: &Pane,
        boxes: &[ShownBox],
        px_per_point: f32,
    ) -> Frame {
        let character = &editor.character;
        let (selection, cutaway) = (&character.selection, &character.cutaway);
        let selected = match editor.soft_selection() {
            Some(soft) => Highlight {
                revision: soft.revision,
                vertices: soft.marks.0.clone(),
                strengths: soft.marks.1.clone(),
            },
            None => Highlight {
                revision: selection.revision,
                vertices: selection.vertices.clone(),
                strengths: Default::default(),
            },
        };
        let mut frame = Frame {
            scene: character.view.scene.clone(),
            distances: (self.options.look.mode == Mode::Error)
                .then(|| editor.distances(pane.method))
                .flatten(),
            pose: character.pose(),
            bind: character.bind.clone(),
            hues: character.hues.clone(),
            textures: character.textures.clone(),
            method: pane.method,
            visible: character.shown_parts(),
            bone: selection.bone,
            selected,
            hidden: Highlight {
                revision: cutaway.revision,
                vertices: cutaway.hidden.clone(),
                strengths: Default::default(),
            },
            section: cutaway.section,
            ghost: None,
            boxes: boxes
                .iter()
                .map(|shown| (shown.bounds, shown.colour))
                .collect(),
            look: self.options.look.clone(),
            camera: pane.camera,
            model_size: character.size,
            size_px: (pane.size() * px_per_point).round().as_uvec2().to_array(),
            px_per_point,
        };
        let is_measured =
            frame.distances.is_some() || matches!(editor.error_source(), ErrorSource::OtherMethod);
        if frame.look.mode == Mode::Error && !is_measured {
            frame.look.mode = Mode::Clay;
        }
        frame.ghost = ghost_frame(editor, &frame).map(Box::new);
        frame
    }
}

fn ghost_frame(editor: &Editor, own: &Frame) -> Option<Frame> {
    let ghost = editor.ghost()?;
    let pose = editor.ghost_pose(&ghost)?;
    Some(Frame {
        visible: pose.shown_parts(&ghost.scene.rig, &ghost.visible).into(),
        scene: ghost.scene,
        pose,
        bind: ghost.bind,
        hues: ghost.hues,
        distances: None,
        bone: None,
        selected: Highlight {
            revision: editor.character.session,
            ..Default::default()
        },
        hidden: Highlight {
            revision: editor.character.session,
            ..Default::default()
        },
        ..own.clone()
    })
}
