//! BVH files as people save them, with worked numbers.

use glam::Vec3;

use crate::animation::{Pose, PoseSource};
use crate::formats::open_bytes;
use crate::model::{NodeId, Scene};

/// A leg of 90 and a back of 80 centimetres. In the second frame the leg is turned by 90° about two
/// axes.
const CAPTURE: &str = "HIERARCHY
ROOT Hips
{
\tOFFSET 0 0 0
\tCHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation
\tJOINT rig:Left Leg
\t{
\t\tOFFSET 10 0 0
\t\tCHANNELS 3 Zrotation Xrotation Yrotation
\t\tEnd Site
\t\t{
\t\t\tOFFSET 0 -90 0
\t\t}
\t}
\tEnd Site
\t{
\t\tOFFSET 0 80 0
\t}
}
MOTION
Frames: 2
Frame Time: .5
0 90 0 0 0 0 0 0 0
0 90 20 0 0 0 90 90 0
";

fn opened(text: impl Into<Vec<u8>>) -> Result<Scene, String> {
    open_bytes("kick.bvh", text.into())
        .map(|opened| opened.scene)
        .map_err(|error| error.cause.to_string())
}

fn foot(scene: &Scene) -> Vec3 {
    Pose::new(
        &scene.rig,
        PoseSource::Clip {
            clip: 0,
            time_secs: 0.5,
        },
    )
    .origin(NodeId(2))
}

#[test]
fn rotations_apply_in_the_order_of_their_channels_and_lengths_become_metres() {
    let scene = opened(CAPTURE).unwrap();
    assert_eq!(scene.rig.clips[0].name, "kick");
    assert_eq!(scene.rig.nodes.label(NodeId(1)), "rig:Left Leg");
    assert!(foot(&scene).abs_diff_eq(Vec3::new(0.1, 0.9, -0.7), 1e-5));
    let reordered =
        opened(CAPTURE.replace("3 Zrotation Xrotation", "3 Xrotation Zrotation")).unwrap();
    assert!(foot(&reordered).abs_diff_eq(Vec3::new(1.0, 0.9, 0.2), 1e-5));
}

#[test]
fn line_endings_spacing_case_and_encoding_make_no_difference() {
    let utf_16: Vec<u8> = format!("\u{feff}{CAPTURE}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let texts = [
        CAPTURE.replace('\n', "\r\n"),
        CAPTURE.replace('\n', "\r"),
        CAPTURE.replace('\n', " \n\n").replace('\t', "  "),
        CAPTURE
            .replace("Hips\n{", "Hips {")
            .replace("Frames: ", "Frames:"),
        CAPTURE.to_lowercase().trim_end().to_owned(),
        format!("\u{feff}{CAPTURE}"),
    ];
    let expected = foot(&opened(CAPTURE).unwrap());
    for text in texts.map(String::into_bytes).into_iter().chain([utf_16]) {
        assert_eq!(foot(&opened(text).unwrap()), expected);
    }
}

#[test]
fn a_broken_file_is_told_its_line() {
    let error = |from, to| {
        opened(CAPTURE.replace(from, to).replace('\n', "\r\n"))
            .err()
            .unwrap()
    };
    assert_eq!(
        error("OFFSET 10 0 0", "OFFSET 10 o 0"),
        "line 8: expected a number of the offset, and found \"o\""
    );
    assert_eq!(
        error("90 90 0\n", "90 90\n"),
        "line 24: this frame has 8 numbers, and the joints have 9 channels"
    );
    assert!(error("Frames: 2", "Frames: 3").starts_with("line 24: the file ends after 2 of its 3"));
    assert!(error("Frames: 2", "Frames: 99999999999").contains("Rigscope's limit"));
}

#[test]
fn no_shortened_or_mistyped_file_panics() {
    let mut opens = 0;
    for at in 0..CAPTURE.len() {
        opens += usize::from(opened(&CAPTURE[..at]).is_ok());
        for letter in ["{", "}", "é", "9e37", "-", "\n"] {
            opens += usize::from(
                opened(format!("{}{letter}{}", &CAPTURE[..at], &CAPTURE[at + 1..])).is_ok(),
            );
        }
    }
    assert!(opens > 0 && opens < 3 * CAPTURE.len(), "{opens}");
}
