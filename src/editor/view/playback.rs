//! Which pose is shown. None of this is ever saved to the file.

use crate::animation::{Motion, PoseSource, PoseSpec};
use crate::editor::GhostSource;
use crate::model::{Clip, MorphBinding, NodeId, Rig, Transform};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    Bind,
    Rest,
    Clip,
}

pub enum PoseCommand {
    Show(State),
    ChooseClip(usize),
    Seek(f32),
    TogglePlay,
    StepKey {
        forward: bool,
    },
    Loop(bool),
    Speed(f32),
    /// By this many seconds of real time.
    Advance(f32),
    /// The identity resets the joint.
    Offset(NodeId, Transform),
    MorphWeights(Vec<MorphBinding>),
    Ghost(Option<GhostSource>),
    ResetAll,
    /// Stops at a moment that a finding names.
    Visit(PoseSpec),
    /// Metres from the origin.
    Away(f32),
    /// While there is a test motion, it is what plays, and the clip holds still under it.
    Motion(Option<Motion>),
}

pub struct Playback {
    pub spec: PoseSpec,
    /// Kept while the bind or rest pose is shown.
    pub clip: usize,
    pub time_secs: f32,
    pub playing: bool,
    pub looping: bool,
    pub speed: f32,
    pub ghost: Option<GhostSource>,
}

impl Playback {
    pub(in crate::editor) fn new(rig: &Rig) -> Self {
        let time_secs = rig.clips.first().map_or(0.0, |clip| clip.start_secs);
        Self {
            spec: PoseSpec::default(),
            clip: 0,
            time_secs,
            playing: false,
            looping: true,
            speed: 1.0,
            ghost: None,
        }
    }

    pub fn state(&self) -> State {
        match self.spec.base {
            PoseSource::Bind => State::Bind,
            PoseSource::Rest => State::Rest,
            PoseSource::Clip { .. } => State::Clip,
        }
    }

    pub fn is_posed_by_hand(&self) -> bool {
        self.spec != self.spec.base.into()
    }

    pub(in crate::editor) fn apply(&mut self, rig: &Rig, command: PoseCommand) {
        let clip = rig.clips.get(self.clip);
        match command {
            PoseCommand::Show(State::Clip) => self.seek(clip, self.time_secs),
            PoseCommand::Show(state) => {
                self.spec.base = if state == State::Bind {
                    PoseSource::Bind
                } else {
                    PoseSource::Rest
                };
                self.playing &= self.spec.motion.is_some();
            }
            PoseCommand::ChooseClip(chosen) => {
                (self.clip, self.spec.motion) = (chosen, None);
                self.seek(rig.clips.get(chosen), f32::MIN);
            }
            PoseCommand::Seek(time_secs) => {
                self.playing = false;
                self.seek(clip, time_secs);
            }
            PoseCommand::TogglePlay if self.playing || self.spec.motion.is_some() => {
                self.playing ^= true
            }
            PoseCommand::TogglePlay => {
                let at_end = clip.is_some_and(|clip| self.time_secs >= clip.end_secs);
                self.seek(clip, if at_end { f32::MIN } else { self.time_secs });
                self.playing = clip.is_some();
            }
            PoseCommand::StepKey { forward } => {
                let beyond = if forward == self.looping {
                    f32::MIN
                } else {
                    f32::MAX
                };
                self.playing = false;
                self.seek(
                    clip,
                    clip.and_then(|clip| clip.neighbouring_key(self.time_secs, forward))
                        .unwrap_or(beyond),
                );
            }
            PoseCommand::Loop(looping) => self.looping = looping,
            PoseCommand::Speed(speed) => self.speed = speed,
            PoseCommand::Advance(elapsed_secs) if self.playing => {
                self.advance(clip, elapsed_secs * self.speed)
            }
            PoseCommand::Advance(_) => {}
            PoseCommand::Offset(node, offset) if offset == Transform::IDENTITY => {
                _ = self.spec.offsets.remove(&node)
            }
            PoseCommand::Offset(node, offset) => _ = self.spec.offsets.insert(node, offset),
            PoseCommand::MorphWeights(weights) => {
                self.spec.morph_weights.extend(
                    weights
                        .iter()
                        .map(|each| ((each.node, each.target), each.weight)),
                );
            }
            PoseCommand::Ghost(ghost) => self.ghost = ghost,
            PoseCommand::ResetAll => {
                self.playing &= self.spec.motion.is_none();
                self.spec = self.spec.base.into();
            }
            PoseCommand::Visit(spec) => {
                if let PoseSource::Clip { clip, time_secs } = spec.base {
                    (self.clip, self.time_secs) = (clip, time_secs);
                }
                (self.spec, self.playing) = (spec, false);
            }
            PoseCommand::Away(metres) => self.spec.away_metres = metres,
            PoseCommand::Motion(motion) => {
                let kind = |motion: Option<Motion>| motion.map(|motion| motion.kind);
                if kind(motion) != kind(self.spec.motion) {
                    self.playing = motion.is_some_and(|motion| motion.phase == 0.0);
                }
                self.spec.motion = motion;
            }
        }
    }

    fn seek(&mut self, clip: Option<&Clip>, time_secs: f32) {
        if let Some(clip) = clip.filter(|_| !time_secs.is_nan()) {
            self.time_secs = clip.clamp(time_secs);
            self.spec.base = PoseSource::Clip {
                clip: self.clip,
                time_secs: self.time_secs,
            };
        }
    }

    fn advance(&mut self, clip: Option<&Clip>, secs: f32) {
        if let Some(motion) = &mut self.spec.motion {
            motion.phase = (motion.phase + secs / motion.round_secs()).fract();
        } else if let Some(clip) = clip {
            let (length, played) = (
                clip.end_secs - clip.start_secs,
                self.time_secs + secs - clip.start_secs,
            );
            let wraps = self.looping && length > 0.0;
            self.playing = wraps || played < length;
            self.seek(
                Some(clip),
                clip.start_secs + if wraps { played % length } else { played },
            );
        }
    }
}
