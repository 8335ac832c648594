//! Renames many bones by one rule.

use super::{SkeletonError, count_bones};
use crate::inspect::without_prefixes;
use crate::model::{NodeId, Scene};
use crate::ops::Edited;
use crate::ops::rename::{Named, rename};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct NameRule {
    /// Takes off a namespace such as `mixamorig:`, or a prefix such as `DEF-` that many bones
    /// share.
    pub strips_prefix: bool,
    /// Nothing is replaced while this is empty.
    pub find: String,
    pub replacement: String,
}

pub(super) fn rename_by_rule(scene: &Scene, rule: &NameRule) -> Result<Edited, SkeletonError> {
    let rig = &scene.rig;
    let bones: Vec<NodeId> = rig.bones().collect();
    let mut names: Vec<&str> = bones
        .iter()
        .map(|&bone| rig.nodes[bone].name.as_str())
        .collect();
    if rule.strips_prefix {
        let without_namespace = |name: &&'_ str| name.rfind(':').map_or(0, |colon| colon + 1);
        let local: Vec<&str> = names
            .iter()
            .map(|name| &name[without_namespace(name)..])
            .collect();
        names = if local == names {
            without_prefixes(&names)
        } else {
            local
        };
    }
    let replaced = |name: &str| {
        if rule.find.is_empty() {
            name.to_owned()
        } else {
            name.replace(&rule.find, &rule.replacement)
        }
    };
    let new_names: Vec<(NodeId, String)> = bones
        .iter()
        .zip(names)
        .map(|(&bone, name)| (bone, replaced(name)))
        .filter(|(bone, name)| *name != rig.nodes[*bone].name)
        .collect();
    rename_bones(scene, &new_names)
}

pub(super) fn rename_bones(
    scene: &Scene,
    new_names: &[(NodeId, String)],
) -> Result<Edited, SkeletonError> {
    const SHOWN: usize = 5;
    // An earlier edit of the same command may have taken one.
    let new_names = Vec::from_iter(
        new_names
            .iter()
            .filter(|(bone, _)| !scene.rig.nodes[*bone].is_removed)
            .cloned(),
    );
    if new_names.is_empty() {
        return Ok(Edited::nothing(scene, "No bone's name changes."));
    }
    let named: Vec<(Named, String)> = new_names
        .iter()
        .map(|(bone, name)| (Named::Bone(*bone), name.clone()))
        .collect();
    let sentence = |(bone, name): &(NodeId, String)| {
        format!("{} is now {}.", scene.rig.nodes.label(*bone), name.trim())
    };
    let mut lines: Vec<String> = new_names.iter().take(SHOWN).map(sentence).collect();
    if new_names.len() > SHOWN {
        lines.push(format!("Renamed {} in all.", count_bones(new_names.len())));
    }
    Ok(Edited::new(rename(scene, &named)?, lines))
}
