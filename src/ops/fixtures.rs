//! Helps tests make edits, and gives any listed edit parameters from a seed.

use glam::Vec3;

use super::{
    AnyEdit, ClipEnd, Context, Control, EditError, Edited, Limits, Listed, RestTarget, Rules,
    Subject, Value, named_row,
};
use crate::animation::{BodySide, PoseSource};
use crate::model::{MorphControl, NodeId, Rig, Scene};
use crate::progress::Progress;

/// Makes an edit of the whole character, with nothing locked.
pub fn make(scene: &Scene, edit: impl Into<AnyEdit>) -> Result<Edited, EditError> {
    make_under(&Rules::default(), scene, edit)
}

pub fn make_under(
    rules: &Rules,
    scene: &Scene,
    edit: impl Into<AnyEdit>,
) -> Result<Edited, EditError> {
    edit.into()
        .make(scene, &Context::new(rules, &Progress::default()))
}

pub fn pick<T>(items: impl IntoIterator<Item = T>, seed: usize) -> Option<T> {
    let mut items = Vec::from_iter(items);
    if items.is_empty() {
        return None;
    }
    Some(items.swap_remove(seed % items.len()))
}

pub fn any_bone(rig: &Rig, seed: usize) -> Option<NodeId> {
    pick(rig.bones(), seed)
}

/// The edit with parameters that a user might give it for this scene.
pub fn with_any_parameters(listed: &Listed, scene: &Scene, seed: usize) -> AnyEdit {
    let mut edit = (listed.usual)();
    let mut next = seed;
    for parameter in edit.parameters() {
        next = (next * 7919 + 13) % 10_007;
        set_any(parameter.value, scene, next);
    }
    if listed.declaration.subject == Subject::Clips {
        edit.clips = pick(&scene.rig.clips, seed / 7).map(|clip| vec![clip.id]);
    }
    edit
}

fn set_any(value: Value, scene: &Scene, seed: usize) {
    let rig = &scene.rig;
    let share = (seed % 101) as f32 / 100.0;
    let is_even = seed.is_multiple_of(2);
    let new_name = format!("\"腕\" {seed}");
    match value {
        Value::Number {
            number,
            limits,
            control,
        } => {
            let (least, most) = match (control, limits) {
                (Control::Slider { least, most, .. }, _) | (_, Limits::Between(least, most)) => {
                    (least, most)
                }
                (_, Limits::Any) => (-120.0, 120.0),
                _ => (0.01, 1.0),
            };
            *number = (least + share * (most - least)).min(most);
        }
        Value::Count { count, most } => *count = 1 + seed % most.min(4),
        Value::Switch(is_on)
        | Value::Either {
            is_first: is_on, ..
        } => *is_on = is_even,
        Value::Text(text) => *text = if is_even { "o".to_owned() } else { new_name },
        Value::ClipTime {
            secs,
            end: ClipEnd::First,
        } => *secs = Some(0.2 * share),
        Value::ClipTime {
            secs,
            end: ClipEnd::Last,
        } => *secs = is_even.then_some(0.3 + 0.2 * share),
        Value::Side(side) => {
            *side = if is_even {
                BodySide::Left
            } else {
                BodySide::Right
            }
        }
        Value::Axis(axis) => *axis = [None, Some(0), Some(1), Some(2)][seed % 4],
        Value::Bone(bone) | Value::SelectedBone { bone, .. } => *bone = any_bone(rig, seed),
        Value::Node(node) => *node = pick(rig.present_nodes(), seed),
        Value::SelectedBones(bones) => bones.extend(any_bone(rig, seed)),
        Value::KeptBones(bones) if is_even => bones.extend(any_bone(rig, seed / 2)),
        Value::KeptBones(_) => {}
        Value::BoneCount(count) => *count = rig.bones().count().saturating_sub(1 + seed % 2).max(1),
        Value::NewNames(names) => names.extend(any_bone(rig, seed).map(|bone| (bone, new_name))),
        Value::Place(place) => *place = Some(Vec3::new(share - 0.5, share, 0.1)),
        Value::Turn(degrees) => *degrees = Vec3::new(90.0 * share, -30.0, 10.0),
        Value::Size(factor) => *factor = 0.5 + share,
        Value::RestPose(target) => {
            let frame = pick(0..rig.clips.len(), seed).map(|clip| {
                RestTarget::Pose(
                    PoseSource::Clip {
                        clip,
                        time_secs: share,
                    }
                    .into(),
                )
            });
            *target = pick(
                [RestTarget::T, RestTarget::A, RestTarget::Bind]
                    .into_iter()
                    .chain(frame),
                seed,
            )
            .unwrap();
        }
        Value::Roles(changes) => {
            changes.given.insert("jaw".to_owned(), any_bone(rig, seed));
        }
        Value::Morphs(names) => {
            names.extend(pick(MorphControl::by_name(rig), seed).map(|control| control.name))
        }
        Value::Mesh { node, .. } => *node = pick(&rig.parts, seed).map(|part| part.node),
        Value::SelectedVertices(vertices) => {
            *vertices = rig.vertices().step_by(2 + seed % 3).collect()
        }
        Value::CopiedWeights(weights) => {
            if let Some(vertex) = pick(rig.skinned_vertices(), seed) {
                *weights = named_row(scene, vertex);
            }
        }
    }
}
