//! Says what the colours of a picture mean.

use super::picture::Legend;
use crate::render::{Frame, Mode, Ramp, mesh_colour};
use crate::text::length_text;

const MOST_MESHES: usize = 6;
/// A ramp has five stops, with this many steps between them.
const RAMP_STEPS: f32 = 4.0;

pub fn of(frame: &Frame) -> Legend {
    let look = &frame.look;
    let rig = &frame.scene.rig;
    let ramp = |labels: [String; 5]| {
        look.ramp().map_or(Vec::new(), |Ramp(stops)| {
            stops.into_iter().zip(labels).collect()
        })
    };
    let (title, keys) = match (look.mode, frame.bone) {
        (Mode::Territory, Some(bone)) => (
            format!("What {} moves is in colour.", rig.nodes.label(bone)),
            Vec::new(),
        ),
        (Mode::Territory, None) => (
            "Each vertex has the colour of its strongest bone.".to_owned(),
            Vec::new(),
        ),
        (Mode::Blend, _) => (
            "The bones' colours are mixed by weight.".to_owned(),
            Vec::new(),
        ),
        (Mode::Distribution, _) => (
            "Bones with a weight above 0.05:".to_owned(),
            ramp(Ramp::COUNTS.map(str::to_owned)),
        ),
        (Mode::Strain, _) => (
            "Edge length against the bind pose:".to_owned(),
            ramp(Ramp::STRAINS.map(str::to_owned)),
        ),
        (Mode::Normals, _) => (
            "Angle between the normal and the surface:".to_owned(),
            ramp(Ramp::ANGLES.map(str::to_owned)),
        ),
        (Mode::Error | Mode::Morph, _) => {
            let distances = std::array::from_fn(|stop| {
                length_text(look.error_range(frame.model_size) * stop as f32 / RAMP_STEPS)
            });
            let title = if look.mode == Mode::Morph {
                "How far the morph moves it:"
            } else {
                "Distance from the true result:"
            };
            (title.to_owned(), ramp(distances))
        }
        (Mode::Mesh, _) => {
            let shown = rig
                .part_ids()
                .filter(|&part| frame.visible[part])
                .take(MOST_MESHES);
            (
                "Each mesh has one colour:".to_owned(),
                shown
                    .map(|part| (mesh_colour(part), rig.part_label(part)))
                    .collect(),
            )
        }
        (Mode::Clay | Mode::Shaded | Mode::Joint, _) => (String::new(), Vec::new()),
    };
    let marks = if frame.selected.vertices.is_empty() {
        ""
    } else {
        "Dots mark the vertices at fault. "
    };
    Legend {
        title: format!("{marks}{title}"),
        keys,
    }
}
