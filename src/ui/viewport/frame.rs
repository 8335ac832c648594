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

/// A bounding box that the user can switch on.
pub struct BoxKind {
    pub name: &'static str,
    pub tip: &'static str,
    colour: Vec3,
}

/// These are in the order of `Viewport::boxes`.
pub const BOXES: [BoxKind; 3] = [
    BoxKind {
        name: "Bind-pose box",
        tip: "The box that some engines cull by, unless told otherwise",
        colour: Vec3::new(0.45, 0.8, 1.0),
    },
    BoxKind {
        name: "Current box",
        tip: "The box around the posed mesh",
        colour: Vec3::new(0.5, 0.85, 0.4),
    },
    BoxKind {
        name: "Clip box",
        tip: "The box that holds the whole of the chosen clip",
        colour: Vec3::new(0.96, 0.55, 0.75),
    },
];

impl Viewport {
    pub(super) fn shown_boxes(&self, editor: &Editor) -> Vec<ShownBox> {
        let character = &editor.character;
        let [bind, current, clip] = self.boxes;
        let workers = &editor.workers;
        let method = editor.settings.method;
        let measured = [
            bind.then(|| character.bind_bounds()),
            current
                .then(|| character.current_bounds(workers, method))
                .flatten(),
            clip.then(|| character.clip_bounds(workers, method))
                .flatten(),
        ];
        let mut shown = Vec::new();
        for (BoxKind { name, colour, .. }, bounds) in BOXES.into_iter().zip(measured) {
            if let Some(bounds) = bounds
                && !bounds.is_empty()
            {
                shown.push(ShownBox {
                    name,
                    bounds,
                    colour,
                });
            }
        }
        shown
    }

    pub(super) fn frame(
        &self,
        editor: &Editor,
        pane: &Pane,
        boxes: &[ShownBox],
        px_per_point: f32,
    ) -> Frame {
        let character = &editor.character;
        let selection = &character.view.selection;
        let cutaway = &character.view.cutaway;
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
        let distances = if self.options.look.mode == Mode::Error {
            editor.distances(pane.method)
        } else {
            None
        };
        let mut frame = Frame {
            scene: character.derived.engine_view.scene.clone(),
            distances,
            pose: character.pose(),
            bind: character.derived.bind.clone(),
            hues: character.derived.hues.clone(),
            textures: character.derived.textures.clone(),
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
            model_size: character.derived.size,
            floor_height: character.derived.floor_height,
            size_px: (pane.size() * px_per_point).round().as_uvec2().to_array(),
            px_per_point,
        };
        let is_measured =
            frame.distances.is_some() || matches!(editor.error_source(), ErrorSource::OtherMethod);
        if frame.look.mode == Mode::Error && !is_measured {
            frame.look.mode = Mode::Clay;
        }
        if frame.look.mode == Mode::Morph {
            match character.morph_distances().zip(character.selected_morph()) {
                Some((distances, facts))
                    if distances.parts.len() == frame.scene.rig.parts.len() =>
                {
                    frame.show_morph(distances, facts.furthest_metres)
                }
                _ => frame.look.mode = Mode::Clay,
            }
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
            revision: editor.character.file.session,
            ..Default::default()
        },
        hidden: Highlight {
            revision: editor.character.file.session,
            ..Default::default()
        },
        ..own.clone()
    })
}
