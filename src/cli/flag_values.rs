//! Reads the value of an edit's flag into the edit's parameters.

use super::lookup;
use super::lookup::LookupError;
use crate::animation::BodySide;
use crate::model::{NodeId, Rig, sorted_set};
use crate::ops::{AnyEdit, Flag, Limits, Value};

/// The characters that stand between the placeholders of a pattern.
const SEPARATORS: [char; 4] = ['=', '@', ':', ','];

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
    let pieces = if takes_whole {
        vec![(flag.pattern, text)]
    } else {
        pieces(flag, text)?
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
fn pieces<'a>(flag: &Flag, mut text: &'a str) -> Result<Vec<(&'static str, &'a str)>, Mistake> {
    let mut pattern = flag.pattern;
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
        _ => return Err(Mistake::Form(*flag)),
    }
    Ok(())
}

fn parse<T: std::str::FromStr>(text: &str, limits: Limits) -> Result<T, Mistake> {
    text.parse().map_err(|_| Mistake::Number(limits))
}
