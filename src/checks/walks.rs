//! Each clip as the character's feet go through it, which the checks of motion share.

use glam::{Mat4, Vec3};
use rayon::prelude::*;

use crate::anatomy::Anatomy;
use crate::model::{Rig, Scene};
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
    /// `None` unless the body has skin on its legs.
    pub fn of(scene: &Scene, anatomy: &Anatomy) -> Option<Self> {
        let rig = &*scene.rig;
        let footing = Footing::of_skin(scene, anatomy)?;
        let walk = |clip: usize| {
            let (times, poses) = evenly_played(rig, clip);
            Walk::new(rig, anatomy, &footing, clip, (&times, &poses))
        };
        let clips = (0..rig.clips.len()).into_par_iter().map(walk).collect();
        Some(Self { footing, clips })
    }
}

impl Walk {
    fn new(
        rig: &Rig,
        anatomy: &Anatomy,
        footing: &Footing,
        clip: usize,
        (times, poses): (&[f32], &[Vec<Mat4>]),
    ) -> Self {
        let played = &rig.clips[clip];
        let is_on_feet = !is_named_off_feet(&played.name);
        let steps = Steps::new(footing, times, poses);
        Self {
            gait: Gait::of(anatomy, &steps, poses).filter(|_| is_on_feet),
            travel: travel_in(anatomy, poses),
            uprighting: turn_to_upright(anatomy, footing, times, poses)
                .filter(|each| is_on_feet && each.is_certain),
            unbaked: unbaked_targets(rig, anatomy, played, poses),
            steps,
        }
    }
}
