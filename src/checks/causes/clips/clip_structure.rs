//! Clips against glTF's rules. The cure leaves every clip playing as Rigscope plays it.
//!
//! It finds a target that is missing, repeated or impossible, and keys of the wrong type, count or
//! layout.

use rustc_hash::FxHashSet;

use crate::checks::defects::{Effect, RuleViolation};
use crate::checks::{Check, CheckContext, Finding, Repair, Severity, Tier, View};
use crate::model::{
    Channel, ChannelId, Clip, DefectKind, EmptyList, KeyFlaw, Local, Node, Rig, Scene,
    UnplayedReason,
};
use crate::ops::{Context, EditError, Edited};

pub static CHECK: Check = Check {
    code: "clip-structure",
    title: "A clip is not declared correctly",
    severity: Severity::Error,
    why: "Part of the clip cannot be read, so an engine drops that part, or the clip, or the \
         whole file.",
    cure: "The data is gone from the file, so export the clip again.",
    view: View::Skeletons,
    find,
    repair: Repair::exact(Tier::Safe, "Correct it", repair),
};

const STORE_PLAINLY: Option<&str> = Some("Store the same keys plainly.");

fn find(context: &CheckContext) -> Vec<Finding> {
    let rig = context.rig;
    let finding = |clip, violation: RuleViolation| Finding {
        clip,
        ..violation.finding(&CHECK, "clip")
    };
    let mut findings = Vec::new();
    if rig.storage.empty_lists.contains(&EmptyList::Animations) {
        let message = "The file has an empty list of animations".to_owned();
        findings.push(finding(
            None,
            RuleViolation::new(Effect::RuleOnly, message, Some("Leave the list out.")),
        ));
    }
    let unreadable = context.defects(|kind| match kind {
        DefectKind::Clip(clip) => Some(clip),
        _ => None,
    });
    for (clip, defect) in unreadable {
        let violation = RuleViolation::new(Effect::DataLost, defect.message.clone(), None);
        findings.push(finding(Some(clip), violation));
    }
    for clip in &rig.clips {
        for violation in one_of_each_kind(clip, violations(rig, clip)) {
            findings.push(finding(Some(clip.id), violation));
        }
    }
    findings
}

/// Lets the first violation of each kind stand for the rest, so that a harmless one hides none that
/// matters.
fn one_of_each_kind(clip: &Clip, mut violations: Vec<RuleViolation>) -> Vec<RuleViolation> {
    let kind =
        |violation: &RuleViolation| std::cmp::Reverse((violation.effect, violation.cure.is_none()));
    let merged = |alike: &[RuleViolation]| RuleViolation {
        message: format!("{}: {}", clip.title(), alike[0].message),
        nodes: alike.iter().flat_map(|each| &each.nodes).copied().collect(),
        ..alike[0]
    };
    violations.sort_by_key(kind);
    violations
        .chunk_by(|a, b| kind(a) == kind(b))
        .map(merged)
        .collect()
}

fn violations(rig: &Rig, clip: &Clip) -> Vec<RuleViolation> {
    let mut violations = Vec::new();
    let mut targets = FxHashSet::default();
    for channel in &clip.channels {
        let is_repeat = !targets.insert((channel.node, channel.property));
        for mut violation in channel_violations(rig, channel, is_repeat) {
            if channel.property.is_transform() {
                violation.nodes = vec![channel.node];
            }
            violations.push(violation);
        }
    }
    for other in &clip.other_channels {
        let subject = channel_name(Some(other.id));
        if let Some(reason) = other.unplayed_reason {
            violations.push(unplayed_violation(&subject, reason));
        } else if let Some(flaw) = other.flaw {
            violations.push(flaw_violation(&subject, flaw));
        }
    }
    if let Some(flaw) = clip.spare_flaw {
        violations.push(RuleViolation {
            effect: Effect::RuleOnly,
            cure: Some("Drop the sampler."),
            ..flaw_violation("a sampler that no channel uses", flaw)
        });
    }
    if clip.is_empty() {
        violations.push(RuleViolation::new(
            Effect::RuleOnly,
            "it has no channels".to_owned(),
            Some("Delete the clip."),
        ));
    }
    violations
}

fn unplayed_violation(subject: &str, reason: UnplayedReason) -> RuleViolation {
    let (effect, fault) = match reason {
        UnplayedReason::NoSuchMorph => (
            Effect::RuleOnly,
            "animates morph targets that its node does not have",
        ),
        UnplayedReason::NoSuchNode => (Effect::DataLost, "animates a node that does not exist"),
        UnplayedReason::NoTarget => (Effect::DataLost, "has no target"),
        UnplayedReason::NoSampler => (Effect::DataLost, "names no keys that exist"),
    };
    let cure = Some("Drop the channel, which can have no effect.");
    RuleViolation::new(effect, format!("{subject} {fault}"), cure)
}

fn channel_name(id: Option<ChannelId>) -> String {
    id.map_or("a new channel".to_owned(), |id| format!("channel {}", id.0))
}

fn has_matrix(node: &Node) -> bool {
    node.has_idle_matrix || matches!(node.rest, Local::Matrix(_))
}

fn channel_violations(rig: &Rig, channel: &Channel, is_repeat: bool) -> Vec<RuleViolation> {
    let node = &rig.nodes[channel.node];
    let mut violations = Vec::new();
    let mut add = |effect, fault: &str, cure| {
        violations.push(RuleViolation::new(
            effect,
            format!("{} {fault}", channel_name(channel.id)),
            cure,
        ))
    };
    if !channel.values.iter().all(|value| value.is_finite()) {
        add(Effect::DataLost, "has NaN or infinite key values", None);
    }
    if is_repeat {
        add(
            Effect::Ambiguous,
            "animates the same target as an earlier one",
            Some("Drop the earlier channel, which the later one overrides."),
        );
    }
    if channel.property.is_transform() && has_matrix(node) {
        let cure = node
            .rest
            .has_parts()
            .then_some("Store the matrix as a translation, a rotation and a scale.");
        add(Effect::Ambiguous, "animates a node that has a matrix", cure);
    }
    if channel.is_cubic_with_one_key() {
        add(
            Effect::RuleOnly,
            "is cubic, but has only one key",
            STORE_PLAINLY,
        );
    }
    if let Some(flaw) = channel.flaw {
        violations.push(flaw_violation(&channel_name(channel.id), flaw));
    }
    violations
}

fn flaw_violation(subject: &str, flaw: KeyFlaw) -> RuleViolation {
    let (effect, fault) = match flaw {
        KeyFlaw::ValueType => (Effect::Ambiguous, "has key values of the wrong type"),
        KeyFlaw::TimeType => (
            Effect::Ambiguous,
            "has key times that are not single floats",
        ),
        KeyFlaw::NoTimeBounds => (Effect::RuleOnly, "has key times without `min` and `max`"),
        KeyFlaw::Strided => (
            Effect::RuleOnly,
            "has its keys in a buffer view with a stride",
        ),
        KeyFlaw::NoKeys => (Effect::DataLost, "names no keys that exist"),
    };
    RuleViolation::new(effect, format!("{subject} {fault}"), STORE_PLAINLY)
}

fn repair(scene: &Scene, _: &Context, findings: &[&Finding]) -> Result<Edited, EditError> {
    let named: FxHashSet<_> = findings.iter().map(|finding| finding.clip).collect();
    let is_named = |clip: &Clip| named.contains(&Some(clip.id));
    let repaired = scene.with_rig(|rig| {
        if named.contains(&None) {
            rig.storage.empty_lists.remove(&EmptyList::Animations);
        }
        let channels = scene
            .rig
            .clips
            .iter()
            .filter(|clip| is_named(clip))
            .flat_map(|clip| &clip.channels);
        rig.edit_nodes(|nodes| {
            for channel in channels.filter(|channel| channel.property.is_transform()) {
                let node = &mut nodes[channel.node.index()];
                if has_matrix(node) && node.rest.has_parts() {
                    node.rest = Local::Parts(node.rest.parts());
                    node.has_idle_matrix = false;
                }
            }
        });
        for clip in rig.clips.iter_mut().filter(|clip| is_named(clip)) {
            correct(clip);
        }
        rig.clips
            .retain(|clip| !(is_named(clip) && clip.is_empty()));
    });
    Ok(repaired.into())
}

fn correct(clip: &mut Clip) {
    let mut targets = FxHashSet::default();
    let last_of_each = clip
        .channels
        .iter()
        .rev()
        .filter(|channel| targets.insert((channel.node, channel.property)));
    let mut channels: Vec<Channel> = last_of_each
        .map(|channel| {
            Channel {
                flaw: None,
                ..channel.clone()
            }
            .with_valid_interpolation()
        })
        .collect();
    channels.reverse();
    clip.set_channels(channels);
    clip.other_channels
        .retain(|other| other.unplayed_reason.is_none());
    for other in &mut clip.other_channels {
        other.flaw = None;
    }
    clip.spare_flaw = None;
}
