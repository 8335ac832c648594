//! One scene under examination, with what several checks need, each made once when it is first
//! asked for.

use std::sync::{Arc, OnceLock};

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::Site;
use super::bind_faults;
use super::bind_faults::BindFault;
use super::walks::{Walk, Walks};
use crate::anatomy::Anatomy;
use crate::animation::{EngineView, MeshSkeleton, Pose, damage_moments, pose_budget, sweeps};
use crate::engines::Engine;
use crate::geometry::Bounds;
use crate::model::{
    Defect, DefectKind, Influence, JointSlot, NodeId, PartId, Point, Revision, Rig, Scene, Skin,
    SkinId, VertexId, VertexIndex, WeightsRevision, sorted_set,
};
use crate::ops::clips::{Cycle, SampledSkin};
use crate::progress::Progress;
use crate::text::count_vertices;

/// A message names the bones near its vertices if there are at most this many.
const MOST_NEAR_BONES: usize = 3;
/// Those bones are looked for from about this many of the vertices.
const NEAR_BONE_SAMPLES: usize = 64;

/// The lazy parts are made in parallel under a lock. Ask for them before a parallel loop, never
/// first inside one.
pub struct CheckContext<'s> {
    pub scene: &'s Scene,
    pub rig: &'s Rig,
    pub engine: Engine,
    pub progress: &'s Progress,
    /// For each surface, the skinned part that places it. Of several, it is the one with the fewest
    /// joints.
    pub part_of_surface: Vec<Option<PartId>>,
    view: OnceLock<EngineView>,
    poses: OnceLock<Vec<Pose>>,
    sweeps: OnceLock<Vec<Pose>>,
    sampled_skin: OnceLock<SampledSkin<'s>>,
    cycles: OnceLock<Vec<Option<Cycle>>>,
    anatomy: OnceLock<Option<Anatomy>>,
    walks: OnceLock<Option<Walks>>,
    pub(super) analysis: WeightAnalysis,
}

/// The costly part of a [`CheckContext`]. It reads no clip, so it outlasts an edit of the clips.
#[derive(Clone, Default)]
pub struct WeightAnalysis {
    /// The weights and the nodes that it was made from.
    made_from: Option<(WeightsRevision, Revision)>,
    bind_faults: OnceLock<Arc<[Option<BindFault>]>>,
    skeletons: OnceLock<Arc<[MeshSkeleton]>>,
    heaviest_two: OnceLock<Arc<Vec<[Influence; 2]>>>,
    pub(super) strays: OnceLock<Arc<[StrayPatch]>>,
}

/// The points on which one joint's weight is stray.
pub struct StrayPatch {
    pub skin: SkinId,
    pub joint: JointSlot,
    pub points: Vec<Point>,
}

#[cfg(test)]
impl WeightAnalysis {
    pub fn is_shared_with(&self, other: &Self) -> bool {
        self.strays
            .get()
            .zip(other.strays.get())
            .is_some_and(|(own, other)| Arc::ptr_eq(own, other))
    }
}

impl<'s> CheckContext<'s> {
    pub fn new(scene: &'s Scene, engine: Engine, progress: &'s Progress) -> Self {
        let rig = &*scene.rig;
        let joint_count = |part: PartId| rig.skin_of(part).map(|skin| skin.joints.len());
        let mut part_of_surface = vec![None; scene.weights.len()];
        for part in rig.skinned_parts() {
            let chosen: &mut Option<PartId> = &mut part_of_surface[rig.parts[part].surface];
            if chosen.is_none_or(|earlier| joint_count(part) < joint_count(earlier)) {
                *chosen = Some(part);
            }
        }
        let analysis = WeightAnalysis {
            made_from: Some((scene.weights_revision(), rig.nodes.revision())),
            ..Default::default()
        };
        Self {
            scene,
            rig,
            engine,
            progress,
            part_of_surface,
            view: OnceLock::new(),
            poses: OnceLock::new(),
            sweeps: OnceLock::new(),
            sampled_skin: OnceLock::new(),
            cycles: OnceLock::new(),
            anatomy: OnceLock::new(),
            walks: OnceLock::new(),
            analysis,
        }
    }

    /// Takes over an earlier analysis, if it was made from the same weights and nodes.
    pub fn reusing(mut self, earlier: &WeightAnalysis) -> Self {
        if earlier.made_from == self.analysis.made_from {
            self.analysis = earlier.clone();
        }
        self
    }

    pub fn into_analysis(self) -> WeightAnalysis {
        self.analysis
    }

    /// The scene as the engine reads it.
    pub fn view(&self) -> &EngineView {
        self.view
            .get_or_init(|| EngineView::new(self.engine, self.scene))
    }

    /// The moments at which damage is measured, as the engine plays them.
    pub fn poses(&self) -> &[Pose] {
        self.poses.get_or_init(|| {
            damage_moments(self.rig)
                .into_par_iter()
                .map(|spec| Pose::in_engine(self.rig, spec, self.engine))
                .collect()
        })
    }

    /// Poses that turn each bone in turn. They show a fault on bones that the clips leave still.
    pub fn sweeps(&self) -> &[Pose] {
        self.sweeps.get_or_init(|| {
            sweeps(self.rig, pose_budget(self.rig))
                .into_par_iter()
                .map(|spec| Pose::in_engine(self.rig, spec, self.engine))
                .collect()
        })
    }

    pub fn sampled_skin(&self) -> &SampledSkin<'s> {
        self.sampled_skin
            .get_or_init(|| SampledSkin::new(self.scene))
    }

    pub fn anatomy(&self) -> Option<&Anatomy> {
        self.anatomy
            .get_or_init(|| Anatomy::of(self.scene))
            .as_ref()
    }

    pub fn walks(&self) -> Option<&Walks> {
        self.rig.clips.first()?;
        self.walks
            .get_or_init(|| Walks::of(self.scene, self.anatomy()?))
            .as_ref()
    }

    /// Each clip's place with its walk.
    pub fn each_walk(&self) -> impl Iterator<Item = (usize, &Walk)> {
        self.walks()
            .into_iter()
            .flat_map(|walks| walks.clips.iter().enumerate())
    }

    /// The clips that are meant to loop and do not do so on the spot, each with its place.
    pub fn cycles(&self) -> impl Iterator<Item = (usize, &Cycle)> {
        let sampled_skin = self.sampled_skin();
        let all = || {
            (0..self.rig.clips.len())
                .into_par_iter()
                .map(|clip| Cycle::of(sampled_skin, clip))
                .collect()
        };
        self.cycles
            .get_or_init(all)
            .iter()
            .enumerate()
            .filter_map(|(clip, cycle)| Some((clip, cycle.as_ref()?)))
    }

    /// The fault in the bind matrices of each skin, if it has one.
    pub fn bind_faults(&self) -> &[Option<BindFault>] {
        self.analysis
            .bind_faults
            .get_or_init(|| bind_faults::faults(self.scene).into())
    }

    /// The skeleton of each skin. Where its bind matrices are wrong in a known way, it is made from
    /// the corrected ones.
    pub fn skeletons(&self) -> &[MeshSkeleton] {
        let skeleton = |(skin, fault): (&Skin, &Option<BindFault>)| {
            let corrected = fault.as_ref().and_then(|fault| fault.corrected.clone());
            let Some(joint_from_mesh) = corrected else {
                return MeshSkeleton::new(self.rig, skin);
            };
            let corrected_skin = Skin {
                joint_from_mesh,
                ..skin.clone()
            };
            MeshSkeleton::new(self.rig, &corrected_skin)
        };
        self.analysis.skeletons.get_or_init(|| {
            self.rig
                .skins
                .iter()
                .zip(self.bind_faults())
                .map(skeleton)
                .collect()
        })
    }

    /// The two heaviest joints of each welded point, with their shares of its total. Where it has
    /// fewer, the weights are 0.
    pub fn heaviest_two(&self) -> &[[Influence; 2]] {
        let weld = self.rig.weld();
        let two = |point| {
            let row = self.scene.tidy_row(weld.vertex(point));
            [0, 1].map(|at| {
                row.slots()
                    .get(at)
                    .map_or(Influence::default(), |each| Influence {
                        weight: each.weight / row.total(),
                        ..*each
                    })
            })
        };
        self.analysis
            .heaviest_two
            .get_or_init(|| Arc::new(weld.par_all().map(two).collect()))
    }

    /// The defects of the file for which `wanted` gives something, each with what it gave.
    pub fn defects<T>(
        &self,
        wanted: impl Fn(DefectKind) -> Option<T>,
    ) -> impl Iterator<Item = (T, &Defect)> {
        self.rig
            .defects
            .iter()
            .filter_map(move |defect| Some((wanted(defect.kind)?, defect)))
    }

    /// For each skin, the diagonal of its meshes in their own space.
    pub fn mesh_sizes(&self) -> Vec<f32> {
        let weld = self.rig.weld();
        let mut bounds = vec![Bounds::EMPTY; self.rig.skins.len()];
        for part in self.rig.skinned_parts() {
            let skin = weld
                .point(VertexId::new(part, VertexIndex(0)))
                .map_or(SkinId(0), |point| weld.skin(self.rig, point));
            let of_part = Bounds::of(self.rig.surface_of(part).positions.iter().copied());
            bounds[skin] = bounds[skin].union(of_part);
        }
        bounds.iter().map(Bounds::size).collect()
    }

    /// Splits sorted vertices by surface. A surface under several nodes is named once.
    pub fn sites(&self, vertices: &[VertexId]) -> Vec<Site> {
        let site = |same: &[VertexId]| Site {
            surface: self.rig.parts[same[0].part()].surface,
            part: Some(same[0].part()),
            indices: same.iter().map(|vertex| vertex.in_surface()).collect(),
        };
        let mut seen = FxHashSet::default();
        vertices
            .chunk_by(|a, b| a.part() == b.part())
            .map(site)
            .filter(|site| seen.insert(site.surface))
            .collect()
    }

    pub fn sites_of(&self, points: &[Point]) -> Vec<Site> {
        self.sites(&self.rig.weld().vertices_of(points))
    }

    /// The start of a message, such as "9 vertices near Hand.L have", with the verb for one vertex
    /// or for several.
    pub fn subject(&self, site: &Site, [singular, plural]: [&str; 2]) -> String {
        let rig = self.rig;
        let count = count_vertices(site.indices.len());
        let verb = if site.indices.len() == 1 {
            singular
        } else {
            plural
        };
        let skin = site.part.and_then(|part| rig.parts[part].skin);
        let Some((part, skin)) = site.part.zip(skin) else {
            return format!("{count} of mesh {} {verb}", rig.surfaces[site.surface].mesh);
        };
        let bones = self.nearest_bones(site, skin);
        let near = if bones.len() <= MOST_NEAR_BONES {
            format!(" near {}", rig.listed(&bones))
        } else {
            String::new()
        };
        let mesh = if rig.parts.len() > 1 {
            format!(" of {}", rig.part_label(part))
        } else {
            String::new()
        };
        format!("{count}{mesh}{near} {verb}")
    }

    /// The bones that are nearest to some vertex of the site, with the most frequent first.
    fn nearest_bones(&self, site: &Site, skin: SkinId) -> Vec<NodeId> {
        let nearest: Vec<JointSlot> = site
            .vertices()
            .step_by(site.indices.len() / NEAR_BONE_SAMPLES + 1)
            .map(|vertex| self.skeletons()[skin].nearest(self.rig.position(vertex)))
            .collect();
        let frequency = |slot: &JointSlot| nearest.iter().filter(|&each| each == slot).count();
        let mut slots = sorted_set(nearest.clone());
        slots.sort_by_key(|slot| std::cmp::Reverse(frequency(slot)));
        let joints = &self.rig.skins[skin].joints;
        slots.iter().map(|slot| joints[slot.index()]).collect()
    }
}
