//! Reads the value of an edit's flag into the edit's parameters.

use super::lookup::LookupError;
use super::{lookup, values};
use crate::animation::{BodySide, PoseSource};
use crate::model::{NodeId, Rig, sorted_set};
use crate::ops::{AnyEdit, Flag, Limits, RestTarget, Value};

/// The characters that stand between the placeholders of a pattern.
const SEPARATORS: [char; 4] = ['=', '@', ':', ','];
/// A place is one parameter, for all its commas.
const PLACE: &str = "X,Y,Z";

#[derive(Debug, thiserror::Error)]
pub enum Mistake {
    #[error("expected {}, such as {}", .0.pattern, .0.example)]
    Form(Flag),
    #[error("expected {0}")]
    Number(Limits),
    #[error(transparent)]
    Name(#[from] LookupError),
}

/// Without a rig, the names of bones are passed over.
pub fn fill_in(
    edit: &mut AnyEdit,
    flag: &Flag,
    text: &str,
    rig: Option<&Rig>,
) -> Result<(), Mistake> {
    let mut parameters = edit.parameters();
    let takes_whole = parameters
        .iter()
        .any(|each| each.placeholder == flag.pattern);
    let takes_place = parameters.iter().any(|each| each.placeholder == PLACE);
    let pieces = if takes_whole {
        vec![(flag.pattern, text)]
    } else if takes_place {
        pieces_with_place(flag, text)?
    } else {
        pieces(flag, flag.pattern, text)?
    };
    for (placeholder, piece) in pieces {
        let parameter = parameters
            .iter_mut()
            .find(|each| each.placeholder == placeholder);
        let value = &mut parameter.ok_or(Mistake::Form(*flag))?.value;
        read(value, flag, piece, rig)?;
        if let Some(limits) = value.broken_limits() {
            return Err(Mistake::Number(limits));
        }
    }
    Ok(())
}

/// Each placeholder of the pattern with its part of the text. It splits from the right, so that
/// the first part, which is often a name, may contain separators.
fn pieces<'a>(
    flag: &Flag,
    mut pattern: &'static str,
    mut text: &'a str,
) -> Result<Vec<(&'static str, &'a str)>, Mistake> {
    let mut pieces = Vec::new();
    while let Some(at) = pattern.rfind(SEPARATORS) {
        let (rest, last) = text
            .rsplit_once(&pattern[at..=at])
            .ok_or(Mistake::Form(*flag))?;
        pieces.push((&pattern[at + 1..], last));
        pattern = &pattern[..at];
        text = rest;
    }
    pieces.push((pattern, text));
    pieces.reverse();
    Ok(pieces)
}

/// The pattern ends in a separator and a place, which may be left out if they stand in brackets.
fn pieces_with_place<'a>(
    flag: &Flag,
    text: &'a str,
) -> Result<Vec<(&'static str, &'a str)>, Mistake> {
    let (head, tail) = flag.pattern.split_once(PLACE).ok_or(Mistake::Form(*flag))?;
    let (names, separator) = head.split_at(head.len() - 1);
    let names = names.trim_end_matches('[');
    match text.rsplit_once(separator) {
        Some((rest, place)) => Ok([pieces(flag, names, rest)?, vec![(PLACE, place)]].concat()),
        None if tail == "]" => pieces(flag, names, text),
        None => Err(Mistake::Form(*flag)),
    }
}

fn rest_target(flag: &Flag, text: &str, rig: Option<&Rig>) -> Result<RestTarget, Mistake> {
    match text.to_lowercase().as_str() {
        "t" => Ok(RestTarget::T),
        "a" => Ok(RestTarget::A),
        "bind" => Ok(RestTarget::Bind),
        _ => {
            let (name, secs) = text.rsplit_once('@').ok_or(Mistake::Form(*flag))?;
            let time_secs = values::finite(secs).map_err(|_| Mistake::Number(Limits::Any))?;
            let clip = rig
                .map(|rig| lookup::clip(rig, name))
                .transpose()?
                .unwrap_or_default();
            Ok(RestTarget::Pose(
                PoseSource::Clip { clip, time_secs }.into(),
            ))
        }
    }
}

fn read(value: &mut Value, flag: &Flag, text: &str, rig: Option<&Rig>) -> Result<(), Mistake> {
    let bone_named = |name: &str| -> Result<Option<NodeId>, LookupError> {
        rig.map(|rig| lookup::bone(rig, name)).transpose()
    };
    match value {
        Value::Number { number, limits, .. } => **number = parse(text, *limits)?,
        Value::Count { count, most } => **count = parse(text, Limits::CountTo(*most))?,
        Value::BoneCount(count) => **count = parse(text, Limits::CountTo(usize::MAX))?,
        Value::ClipTime { secs, .. } if text.is_empty() => **secs = None,
        Value::ClipTime { secs, .. } => **secs = Some(parse(text, Limits::Any)?),
        Value::Text(own) => text.clone_into(own),
        Value::Side(side) if text.eq_ignore_ascii_case("left") => **side = BodySide::Left,
        Value::Side(side) if text.eq_ignore_ascii_case("right") => **side = BodySide::Right,
        Value::Bone(bone) | Value::SelectedBone { bone, .. } => **bone = bone_named(text)?,
        Value::Node(node) => **node = rig.map(|rig| lookup::node(rig, text)).transpose()?,
        Value::SelectedBones(bones) => {
            for name in text.split(',') {
                bones.extend(bone_named(name)?);
            }
            **bones = sorted_set(std::mem::take(bones));
        }
        Value::NewNames(names) => {
            let (old, new) = text.rsplit_once('=').ok_or(Mistake::Form(*flag))?;
            if let Some(bone) = bone_named(old)? {
                names.push((bone, new.to_owned()));
            }
        }
        Value::Place(place) => {
            **place = Some(values::vector(text).map_err(|_| Mistake::Form(*flag))?)
        }
        Value::RestPose(target) => **target = rest_target(flag, text, rig)?,
        Value::Mesh { node, .. } => {
            **node = rig
                .map(|rig| lookup::mesh_nodes(rig, text))
                .transpose()?
                .map(|nodes| nodes[0])
        }
        Value::SelectedVertices(vertices) => {
            let (mesh, ranges) = text.rsplit_once(':').ok_or(Mistake::Form(*flag))?;
            let ranges: Vec<_> = ranges
                .split(',')
                .map(values::range)
                .collect::<Result<_, _>>()
                .map_err(|_| Mistake::Form(*flag))?;
            if let Some(rig) = rig {
                **vertices =
                    lookup::vertices(rig, &lookup::mesh_nodes(rig, mesh)?, &ranges)?.into();
            }
        }
        Value::Roles(changes) if text == "auto" => changes.fills_in = true,
        Value::Roles(changes) => {
            let (role, name) = text.split_once('=').ok_or(Mistake::Form(*flag))?;
            let node = rig
                .filter(|_| !name.is_empty())
                .map(|rig| lookup::node(rig, name))
                .transpose()?;
            changes.given.insert(role.to_owned(), node);
        }
        _ => return Err(Mistake::Form(*flag)),
    }
    Ok(())
}

fn parse<T: std::str::FromStr>(text: &str, limits: Limits) -> Result<T, Mistake> {
    text.parse().map_err(|_| Mistake::Number(limits))
}
