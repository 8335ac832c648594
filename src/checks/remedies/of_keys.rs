//! Remedies for a clip that moves or scales a bone away from its place.

use super::Remedy;
use crate::model::{Channel, NodeId, Property, Scene};
use crate::symptoms::Symptom;

pub(super) fn remedies(scene: &Scene, symptom: &Symptom, bones: &[NodeId]) -> Vec<Remedy> {
    let Some(place) = symptom.moment.played_clip() else {
        return Vec::new();
    };
    let rig = &scene.rig;
    let clip = &rig.clips[place];
    let held_at_rest = |property: Property, whose: &str, is_wanted: &dyn Fn(NodeId) -> bool| {
        let is_held = |channel: &Channel| channel.property == property && is_wanted(channel.node);
        clip.channels.iter().find(|channel| is_held(channel))?;
        let mut channels = clip.channels.clone();
        for channel in channels.iter_mut().filter(|channel| is_held(channel)) {
            let rest = rig.nodes[channel.node].rest.parts().numbers(property);
            *channel = channel.with_numbers(|numbers, is_tangent| {
                if is_tangent {
                    numbers.fill(0.0);
                } else {
                    numbers.copy_from_slice(&rest);
                }
            });
        }
        let (verb, what) = match property {
            Property::Scale => ("Hold its scale", "scale"),
            _ => ("Hold its length", "position"),
        };
        Some(Remedy {
            verb,
            advice: format!(
                "In {}, put the {what} keys of {whose} back to the rest pose.",
                clip.label()
            ),
            scene: scene.with_rig(|rig| rig.clips[place].set_channels(channels)),
        })
    };
    let mut remedies = Vec::new();
    for &bone in bones {
        for property in [Property::Translation, Property::Scale] {
            remedies.extend(held_at_rest(property, rig.nodes.label(bone), &|node| {
                node == bone
            }));
        }
    }
    // The hips are the last bone that has all the skin below it, and their travel stays.
    let hips = rig.nodes.common_ancestor(weighted(scene));
    let is_below_hips = |node| {
        rig.nodes
            .lineage(node)
            .skip(1)
            .any(|above| Some(above) == hips)
    };
    remedies.extend(held_at_rest(Property::Scale, "every bone", &|node| {
        rig.is_bone(node)
    }));
    remedies.extend(held_at_rest(
        Property::Translation,
        "every bone but the top one",
        &is_below_hips,
    ));
    remedies
}

fn weighted(scene: &Scene) -> Vec<NodeId> {
    let has_weight = crate::ops::skeleton::weighted_bones(scene);
    scene
        .rig
        .bones()
        .filter(|bone| has_weight[bone.index()])
        .collect()
}
