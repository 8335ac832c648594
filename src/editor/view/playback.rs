//! Which pose is shown. None of this is ever saved to the file.

use crate::animation::{Motion, PoseSource, PoseSpec};
use crate::editor::GhostSource;
use crate::model::{Clip, MorphBinding, NodeId, Rig, Transform};

/// Seeking clamps a time to the clip, so these stand for its first and its last moment.
const CLIP_START: f32 = f32::MIN;
const CLIP_END: f32 = f32::MAX;

/// The kind of pose that is shown.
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
    /// Plays on by this many seconds of real time.
    Advance(f32),
    /// Poses a joint by hand. The identity resets it.
    Offset(NodeId, Transform),
    MorphWeights(Vec<MorphBinding>),
    Ghost(Option<GhostSource>),
    ResetAll,
    /// Stops at a moment that a finding names.
    Visit(PoseSpec),
    /// Puts the character this many metres from the origin.
    Away(f32),
    /// While there is a test motion, it is what plays, and the clip holds still under it.
    Motion(Option<Motion>),
}

pub struct Playback {
    pub spec: PoseSpec,
    /// The place of the chosen clip. It is kept while the bind or rest pose is shown.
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
            PoseCommand::Show(State::Bind) => self.show_still(PoseSource::Bind),
            PoseCommand::Show(State::Rest) => self.show_still(PoseSource::Rest),
            PoseCommand::ChooseClip(chosen) => {
                self.clip = chosen;
                self.spec.motion = None;
                self.seek(rig.clips.get(chosen), CLIP_START);
            }
            PoseCommand::Seek(time_secs) => {
                self.playing = false;
                self.seek(clip, time_secs);
            }
            PoseCommand::TogglePlay => self.toggle_play(clip),
            PoseCommand::StepKey { forward } => self.step_key(clip, forward),
            PoseCommand::Loop(looping) => self.looping = looping,
            PoseCommand::Speed(speed) => self.speed = speed,
            PoseCommand::Advance(elapsed_secs) => {
                if self.playing {
                    self.advance(clip, elapsed_secs * self.speed);
                }
            }
            PoseCommand::Offset(node, offset) => {
                if offset == Transform::IDENTITY {
                    self.spec.offsets.remove(&node);
                } else {
                    self.spec.offsets.insert(node, offset);
                }
            }
            PoseCommand::MorphWeights(bindings) => {
                for MorphBinding {
                    node,
                    target,
                    weight,
                } in bindings
                {
                    self.spec.morph_weights.insert((node, target), weight);
                }
            }
            PoseCommand::Ghost(ghost) => self.ghost = ghost,
            PoseCommand::ResetAll => {
                self.playing &= self.spec.motion.is_none();
                self.spec = self.spec.base.into();
            }
            PoseCommand::Visit(spec) => {
                if let PoseSource::Clip { clip, time_secs } = spec.base {
                    self.clip = clip;
                    self.time_secs = time_secs;
                }
                self.spec = spec;
                self.playing = false;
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

    /// Shows a pose that is of no clip. Only a test motion goes on playing.
    fn show_still(&mut self, source: PoseSource) {
        self.spec.base = source;
        self.playing &= self.spec.motion.is_some();
    }

    fn toggle_play(&mut self, clip: Option<&Clip>) {
        if self.playing || self.spec.motion.is_some() {
            self.playing = !self.playing;
            return;
        }
        let at_end = clip.is_some_and(|clip| self.time_secs >= clip.end_secs);
        self.seek(clip, if at_end { CLIP_START } else { self.time_secs });
        self.playing = clip.is_some();
    }

    fn step_key(&mut self, clip: Option<&Clip>, forward: bool) {
        // Past the outermost key, a looping clip wraps round and any other stops at that end.
        let beyond = if forward == self.looping {
            CLIP_START
        } else {
            CLIP_END
        };
        let key_secs = clip.and_then(|clip| clip.neighbouring_key(self.time_secs, forward));
        self.playing = false;
        self.seek(clip, key_secs.unwrap_or(beyond));
    }

    fn seek(&mut self, clip: Option<&Clip>, time_secs: f32) {
        if let Some(clip) = clip
            && !time_secs.is_nan()
        {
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
            let length = clip.end_secs - clip.start_secs;
            let played = self.time_secs + secs - clip.start_secs;
            let wraps = self.looping && length > 0.0;
            self.playing = wraps || played < length;
            let played = if wraps { played % length } else { played };
            self.seek(Some(clip), clip.start_secs + played);
        }
    }
}
