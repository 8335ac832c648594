//! Each clip as the character's feet go through it, which the checks of motion share.

use glam::{Mat4, Vec3};
use rayon::prelude::*;

use super::CheckContext;
use crate::anatomy::Anatomy;
use crate::ops::clips::{UnbakedTarget, Uprighting, turn_to_upright, unbaked_targets};
use crate::symptoms::{Footing, Gait, Steps, evenly_played, is_named_off_feet, travel_in};

pub struct Walks {
    pub footing: Footing,
    /// There is one for each clip.
    pub clips: Vec<Walk>,
}

pub struct Walk {
    pub steps: Steps,
    /// `None` unless the clip is done on the feet, by its shape and by its name.
    pub gait: Option<Gait>,
    pub travel: Option<Vec3>,
    /// The turn that would stand it up, if it is sure to be meant that way.
    pub uprighting: Option<Uprighting>,
    pub unbaked: Vec<UnbakedTarget>,
}

impl Walks {
    /// `None` unless the rig has clips, and a body with skin on its legs.
    pub fn of(context: &CheckContext) -> Option<Self> {
        let rig = context.rig;
        rig.clips.first()?;
        let anatomy = context.anatomy()?;
        let footing = Footing::of_skin(context.scene, anatomy)?;
        let walk = |clip: usize| {
            let (times, poses) = evenly_played(rig, clip);
            Walk::new(context, anatomy, &footing, clip, (&times, &poses))
        };
        let clips = (0..rig.clips.len()).into_par_iter().map(walk).collect();
        Some(Self { footing, clips })
    }
}

impl Walk {
    fn new(
        context: &CheckContext,
        anatomy: &Anatomy,
        footing: &Footing,
        clip: usize,
        (times, poses): (&[f32], &[Vec<Mat4>]),
    ) -> Self {
        let played = &context.rig.clips[clip];
        let is_on_feet = !is_named_off_feet(&played.name);
        let steps = Steps::new(footing, times, poses);
        Self {
            gait: Gait::of(anatomy, &steps, poses).filter(|_| is_on_feet),
            travel: travel_in(anatomy, poses),
            uprighting: turn_to_upright(anatomy, footing, times, poses)
                .filter(|each| is_on_feet && each.is_certain),
            unbaked: unbaked_targets(context.rig, anatomy, played, poses),
            steps,
        }
    }
}

impl CheckContext<'_> {
    /// Each clip's place with its walk.
    pub fn each_walk(&self) -> impl Iterator<Item = (usize, &Walk)> {
        self.walks()
            .into_iter()
            .flat_map(|walks| walks.clips.iter().enumerate())
    }
}
