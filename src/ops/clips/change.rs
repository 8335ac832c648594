//! The edits of whole clips.

use glam::Quat;
use rayon::prelude::*;

use super::ClipError;
use super::cycle::closed;
use super::lever_arms::LeverArms;
use super::pose_keys::{Keyed, set_keys};
use super::sampled_skin::SampledSkin;
use super::simplify::Simplifier;
use super::spikes::{spikes_in, without};
use super::timing::{first_key_secs, sped_up, starting_at_zero, trimmed};
use super::travel::travel_of;
use super::units::{UnitError, rescaled, unit_errors};
use crate::model::{Clip, ClipId, NodeId, Property, Scene, Transform};
use crate::ops::changed::Changed;
use crate::ops::rename::{Named, rename};
use crate::progress::Progress;
use crate::text::{counted, grouped, length_text, listed};

#[derive(Clone, Debug, PartialEq)]
pub enum ClipChange {
    /// Those that `key-unit` finds.
    RescaleKeys,
    /// Those that start at this time, or else all.
    ReplaceSpikes(Option<f32>),
    /// Sets a rotation key.
    Turn {
        bone: NodeId,
        time_secs: f32,
        from_rest: Quat,
    },
    InPlace,
    CloseLoop,
    Simplify {
        metres: f32,
    },
    StartAtZero,
    Trim {
        from_secs: f32,
        to_secs: Option<f32>,
    },
    Speed(f32),
    Duplicate,
    Rename(String),
    Delete,
    /// Has a save write borrowed clips.
    Keep,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ClipEdit {
    /// `None` for all.
    pub clips: Option<Vec<ClipId>>,
    pub change: ClipChange,
}

/// An edited clip, and a sentence about it.
type Edited = Option<(Clip, String)>;

impl ClipChange {
    pub fn label(&self) -> &'static str {
        match self {
            Self::RescaleKeys => "Rescale Keys",
            Self::ReplaceSpikes(_) => "Replace Spikes",
            Self::Turn { .. } => "Set Key",
            Self::InPlace => "Play in Place",
            Self::CloseLoop => "Close the Loop",
            Self::Simplify { .. } => "Simplify",
            Self::StartAtZero => "Start at Zero",
            Self::Trim { .. } => "Trim",
            Self::Speed(_) => "Change Speed",
            Self::Duplicate => "Duplicate Clip",
            Self::Rename(_) => "Rename Clip",
            Self::Delete => "Delete Clip",
            Self::Keep => "Keep Borrowed Clips",
        }
    }

    /// Whether every pose that is left is one that the clip had, at whatever time.
    pub fn keeps_poses(&self) -> bool {
        !matches!(
            self,
            Self::RescaleKeys
                | Self::ReplaceSpikes(_)
                | Self::Turn { .. }
                | Self::InPlace
                | Self::CloseLoop
                | Self::Simplify { .. }
        )
    }

    /// Why it left every clip as it was.
    fn needless(&self) -> &'static str {
        match self {
            Self::RescaleKeys => "No keys are in the wrong unit.",
            Self::ReplaceSpikes(_) => "No key spikes.",
            Self::InPlace => "Nothing carries the character away.",
            Self::CloseLoop => "The last pose is the first already.",
            Self::Simplify { .. } => "No key can go within that distance.",
            Self::StartAtZero => "The first key is at zero already.",
            Self::Keep => "No clip is only borrowed.",
            _ => "The timing stays as it is.",
        }
    }

    pub fn of(self, clip: ClipId) -> ClipEdit {
        ClipEdit {
            clips: Some(vec![clip]),
            change: self,
        }
    }
}

impl ClipEdit {
    pub fn run(&self, scene: &Scene, progress: &Progress) -> Result<Changed, ClipError> {
        let rig = &*scene.rig;
        let is_chosen = |at: &usize| {
            self.clips
                .as_ref()
                .is_none_or(|ids| ids.contains(&rig.clips[*at].id))
        };
        let chosen: Vec<usize> = (0..rig.clips.len()).filter(is_chosen).collect();
        if chosen.is_empty() {
            return Err(ClipError::NoClips);
        }
        let edits = match &self.change {
            ClipChange::Duplicate => return Ok(duplicate(scene, &chosen)),
            ClipChange::Delete => return Ok(delete(scene, &chosen)),
            ClipChange::Rename(name) => return rename_one(scene, &chosen, name),
            ClipChange::Turn {
                bone,
                time_secs,
                from_rest,
            } => {
                return turn(scene, &chosen, *bone, *time_secs, *from_rest);
            }
            ClipChange::Simplify { metres } => simplify(scene, &chosen, *metres, progress)?,
            _ => {
                let sampled_skin = SampledSkin::new(scene);
                let units = if self.change == ClipChange::RescaleKeys {
                    unit_errors(&sampled_skin)
                } else {
                    Vec::new()
                };
                let unit_of = |at: usize| Some(units.get(at)?.as_ref()?.0);
                chosen
                    .par_iter()
                    .map(|&at| self.edited(&sampled_skin, &rig.clips[at], unit_of(at)))
                    .collect::<Result<_, _>>()?
            }
        };
        let mut lines = Vec::new();
        let scene = scene.with_rig(|edited| {
            for (at, (clip, line)) in chosen
                .into_iter()
                .zip(edits)
                .filter_map(|(at, edit)| Some((at, edit?)))
            {
                if clip != rig.clips[at] {
                    edited.clips[at] = clip;
                    lines.push(line);
                }
            }
        });
        Ok(if lines.is_empty() {
            Changed::nothing(&scene, self.change.needless())
        } else {
            Changed { scene, lines }
        })
    }

    fn edited(
        &self,
        sampled_skin: &SampledSkin,
        clip: &Clip,
        unit_error: Option<UnitError>,
    ) -> Result<Edited, ClipError> {
        let (rig, name) = (sampled_skin.rig(), clip.label());
        let lasting = |clip: Clip, verb: &str| {
            let line = format!("{verb} {name}. It now ends at {:.3} s.", clip.end_secs);
            Some((clip, line))
        };
        Ok(match self.change {
            ClipChange::RescaleKeys => unit_error.map(|error| {
                (
                    rescaled(rig, clip, error),
                    format!(
                        "Divided the translation keys of {name} by {}.",
                        error.factor
                    ),
                )
            }),
            ClipChange::ReplaceSpikes(at_secs) => {
                let spikes = spikes_in(sampled_skin, clip);
                let wanted = Vec::from_iter(
                    spikes
                        .iter()
                        .filter(|spike| at_secs.is_none_or(|secs| secs == spike.time_secs)),
                );
                Some((
                    without(clip, &wanted),
                    format!(
                        "Replaced {} in {name}.",
                        counted(wanted.len(), "spike", "spikes")
                    ),
                ))
            }
            ClipChange::InPlace => travel_of(rig, clip, sampled_skin.size).map(|travel| {
                (
                    travel.taken_from(rig, clip),
                    format!(
                        "Took {} of travel out of {name}.",
                        length_text(travel.metres.length())
                    ),
                )
            }),
            ClipChange::CloseLoop => Some((
                closed(rig, clip, sampled_skin.size),
                format!("Closed the loop of {name}."),
            )),
            ClipChange::StartAtZero => Some((
                starting_at_zero(clip),
                format!(
                    "{name} now starts {:.3} s earlier, at zero.",
                    first_key_secs(clip)
                ),
            )),
            ClipChange::Trim { from_secs, to_secs } => {
                lasting(trimmed(clip, from_secs, to_secs)?, "Trimmed")
            }
            ClipChange::Speed(factor) => lasting(sped_up(clip, factor)?, "Changed the speed of"),
            ClipChange::Keep => Some((
                Clip {
                    is_borrowed: false,
                    ..clip.clone()
                },
                format!("{name} is now saved with the file."),
            )),
            ClipChange::Simplify { .. }
            | ClipChange::Turn { .. }
            | ClipChange::Duplicate
            | ClipChange::Rename(_)
            | ClipChange::Delete => None,
        })
    }
}

fn simplify(
    scene: &Scene,
    chosen: &[usize],
    metres: f32,
    progress: &Progress,
) -> Result<Vec<Edited>, ClipError> {
    let reach = LeverArms::new(scene, SampledSkin::new(scene).size);
    let simplifier = Simplifier::new(&scene.rig, &reach, metres);
    let key_count = |clip: &Clip| {
        grouped(
            clip.channels
                .iter()
                .map(|channel| channel.times_secs.len())
                .sum(),
        )
    };
    let edit = |(done, &at): (usize, &usize)| {
        progress.reached(done, chosen.len())?;
        let (before, after) = (&scene.rig.clips[at], simplifier.simplified(at, progress)?);
        let line = format!(
            "{} goes from {} keys to {}.",
            before.label(),
            key_count(before),
            key_count(&after)
        );
        Some(Some((after, line)))
    };
    chosen
        .iter()
        .enumerate()
        .map(edit)
        .collect::<Option<_>>()
        .ok_or(ClipError::Cancelled)
}

fn turn(
    scene: &Scene,
    chosen: &[usize],
    bone: NodeId,
    time_secs: f32,
    from_rest: Quat,
) -> Result<Changed, ClipError> {
    let rig = &scene.rig;
    let rest = rig.nodes[bone].rest.parts();
    let keyed = Keyed {
        node: bone,
        property: Property::Rotation,
        transform: Transform {
            rotation: rest.rotation * from_rest,
            ..rest
        },
    };
    let mut changed = Changed {
        scene: scene.clone(),
        lines: Vec::new(),
    };
    for clip in chosen.iter().map(|&at| &rig.clips[at]) {
        changed.scene = set_keys(&changed.scene, clip.id, time_secs, &[keyed])?;
        changed.lines.push(format!(
            "Set a key on {} at {time_secs} s of {}.",
            rig.nodes.label(bone),
            clip.label()
        ));
    }
    Ok(changed)
}

fn duplicate(scene: &Scene, chosen: &[usize]) -> Changed {
    let mut lines = Vec::new();
    let scene = scene.with_rig(|rig| {
        for &at in chosen {
            let original = rig.clips[at].clone();
            let copy_of = original
                .copy_of
                .or(Some(original.id).filter(|id| id.number() < rig.clips_in_file));
            let label = original.label();
            lines.push(format!(
                "Copied {label} to {}.",
                rig.add_clip(Clip {
                    copy_of,
                    name: format!("{label} copy"),
                    ..original
                })
            ));
        }
    });
    Changed { scene, lines }
}

fn delete(scene: &Scene, chosen: &[usize]) -> Changed {
    let clips = &scene.rig.clips;
    let names: Vec<String> = chosen.iter().map(|&at| clips[at].label()).collect();
    let left = (0..clips.len())
        .filter(|at| !chosen.contains(at))
        .map(|at| clips[at].clone());
    let line = format!("Deleted {}.", listed(names.iter().map(String::as_str)));
    Changed {
        scene: scene.with_rig(|rig| rig.clips = left.collect()),
        lines: vec![line],
    }
}

fn rename_one(scene: &Scene, chosen: &[usize], name: &str) -> Result<Changed, ClipError> {
    let &[at] = chosen else {
        return Err(ClipError::OneName(chosen.len()));
    };
    let clip = &scene.rig.clips[at];
    let line = format!("{} is now {}.", clip.label(), name.trim());
    Ok(Changed {
        scene: rename(scene, &[(Named::Clip(clip.id), name.to_owned())])?,
        lines: vec![line],
    })
}
