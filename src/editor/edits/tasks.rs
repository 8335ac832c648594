//! Turns an edit into work that can run on any thread, and into words that are true of its result.

use std::path::PathBuf;
use std::sync::Arc;

use super::scope::ResolvedScope;
use crate::checks;
use crate::checks::{Finding, Fixed, Plan, Tier};
use crate::editor::{Editor, Mute, Scope};
use crate::formats;
use crate::model::{JointSlot, NodeId, PartId, Rig, Row, Scene, VertexId, bone_weight};
use crate::ops;
use crate::ops::clips::{KeyEdit, set_keys};
use crate::ops::{Adjust, Named, Operation, Outcome, Rework, Rules, Transfer, TransferError};
use crate::progress::Progress;
use crate::text::{count_vertices, counted, listed};

pub enum TransferSource {
    File(PathBuf),
    Part(PartId),
}

pub enum Edit {
    SetWeight {
        vertex: VertexId,
        joint: JointSlot,
        weight: f32,
    },
    SetRow {
        vertex: VertexId,
        row: Row,
    },
    Operate(Operation, Scope),
    Rename(Vec<(Named, String)>),
    Keys(KeyEdit),
    /// At the playhead: of what was posed by hand or, if nothing was, of the selected bones as they
    /// are.
    SetKeys,
    /// Without a preview.
    Rework(Rework),
    /// All of one check.
    Repair(Vec<Finding>),
    /// But for what is muted.
    FixAll,
    /// What `fix --engine` does for the chosen engine, but for what is muted.
    FixForEngine,
    Transfer {
        source: TransferSource,
        scope: Scope,
        max_distance: f32,
        max_angle_degrees: f32,
    },
}

/// What a task did.
pub(in crate::editor) struct Done {
    pub scene: Scene,
    /// In place of the task's label, where that would not be true of the result.
    pub label: Option<String>,
    pub remarks: Vec<String>,
    /// Lines that the user must see.
    pub report: Vec<String>,
    pub repaired: Vec<Finding>,
}

impl From<Scene> for Done {
    fn from(scene: Scene) -> Self {
        Self {
            scene,
            label: None,
            remarks: Vec::new(),
            report: Vec::new(),
            repaired: Vec::new(),
        }
    }
}

/// Gives `None` if it was cancelled, and the cause if it failed.
pub(in crate::editor) type Work =
    Box<dyn FnOnce(&Scene, &Progress) -> Option<Result<Done, String>> + Send>;

pub(in crate::editor) struct Task {
    pub label: String,
    /// In the units of [`Operation::effort`].
    pub effort: usize,
    pub work: Work,
    /// For an operation, which can be amended.
    pub operation: Option<(Operation, Arc<ResolvedScope>)>,
}

impl Task {
    fn quick(
        label: String,
        work: impl FnOnce(&Scene) -> Result<Done, String> + Send + 'static,
    ) -> Self {
        Self {
            label,
            effort: 1,
            work: Box::new(|scene, _| Some(work(scene))),
            operation: None,
        }
    }

    fn fallible<E: std::error::Error>(
        label: String,
        work: impl FnOnce(&Scene) -> Result<Scene, E> + Send + 'static,
    ) -> Self {
        let work = |scene: &Scene, _: &Progress| {
            Some(
                work(scene)
                    .map(Done::from)
                    .map_err(|error| error.to_string()),
            )
        };
        Self {
            label,
            effort: 1,
            work: Box::new(work),
            operation: None,
        }
    }

    fn slow(label: String, work: Work) -> Self {
        Self {
            label,
            effort: usize::MAX,
            work,
            operation: None,
        }
    }
}

/// Weights that differ by less than this read the same in the window.
const SAME_WEIGHT: f32 = 5e-4;

impl Editor {
    pub(in crate::editor) fn task(&self, edit: Edit) -> Task {
        let rules = self.rules();
        match edit {
            Edit::Operate(operation, scope) => {
                self.operation_task(operation, self.resolve_scope(&scope))
            }
            Edit::SetWeight {
                vertex,
                joint,
                weight,
            } => self.set_weight(vertex, joint, weight),
            Edit::SetRow { vertex, row } => self.set_row(vertex, &row),
            Edit::Rename(new_names) => {
                let label = match &new_names[..] {
                    [(named, name)] => {
                        format!(
                            "Rename {} to {}",
                            named.label(&self.character.scene.rig),
                            name.trim()
                        )
                    }
                    many => format!("Rename {}", counted(many.len(), "bone", "bones")),
                };
                Task::fallible(label, move |scene| ops::rename(scene, &new_names))
            }
            Edit::Keys(edit) => Task::fallible(edit.label(), move |scene| edit.run(scene)),
            Edit::SetKeys => {
                let (playback, keyed) = (&self.character.view.playback, self.posed_properties());
                let clip = self
                    .character
                    .scene
                    .rig
                    .clips
                    .get(playback.clip)
                    .map(|clip| clip.id);
                let time_secs = playback.time_secs;
                Task::fallible(
                    format!("Set {}", counted(keyed.len(), "key", "keys")),
                    move |scene| match clip {
                        Some(clip) if !keyed.is_empty() => set_keys(scene, clip, time_secs, &keyed),
                        _ => Ok(scene.clone()),
                    },
                )
            }
            Edit::Rework(rework) => {
                let label = rework.label(&self.character.scene.rig);
                Task::fallible(label, move |scene| {
                    rework
                        .run(scene, &rules.locked, &Progress::default())
                        .map(|changed| changed.scene)
                })
            }
            Edit::Repair(findings) => {
                let title = findings
                    .first()
                    .map_or("nothing", |finding| finding.check.title);
                let work = move |scene: &Scene, progress: &Progress| {
                    let repaired = checks::repair(
                        scene,
                        &rules,
                        &findings.iter().collect::<Vec<_>>(),
                        progress,
                    );
                    progress.is_wanted().map(|()| Ok(repaired.into()))
                };
                Task::slow(format!("Repair ({title})"), Box::new(work))
            }
            Edit::FixAll => self.fix("Fix All".to_owned(), checks::repairable(Tier::All)),
            Edit::FixForEngine => {
                let engine = self.settings.engine;
                self.fix(
                    format!("Fix for {}", engine.label),
                    checks::repairable(Tier::Safe).for_engine(engine),
                )
            }
            Edit::Transfer {
                source,
                scope,
                max_distance,
                max_angle_degrees,
            } => {
                let transfer = Transfer {
                    from_parts: Vec::new(),
                    max_distance,
                    max_angle_degrees,
                };
                let reach = self.resolve_scope(&scope);
                let work = move |scene: &Scene, progress: &Progress| {
                    transfer_weights(transfer, source, scene, &rules, &reach, progress).transpose()
                };
                Task::slow("Transfer weights".to_owned(), Box::new(work))
            }
        }
    }

    pub(in crate::editor) fn operation_task(
        &self,
        operation: Operation,
        reach: Arc<ResolvedScope>,
    ) -> Task {
        let rules = self.rules();
        let label = operation.label(&self.character.scene.rig);
        let effort = operation.effort(
            reach.targets.vertices.len(),
            self.character.derived.vertex_count,
        );
        let amendable = Some((operation.clone(), reach.clone()));
        let asked = label.clone();
        let work = move |before: &Scene, progress: &Progress| {
            let Outcome { scene, remark } =
                operation.run(before, &rules, &reach.targets, progress)?;
            let mut done = Done::from(reach.confine(before, scene));
            done.remarks = remark
                .into_iter()
                .chain(reservations(before, &rules, &reach))
                .collect();
            if let Operation::Adjust { bones, how } = &operation {
                let short = count_short(before, &done.scene, &reach, bones, *how);
                done.label =
                    (short > 0).then(|| format!("{asked}, held back on {}", count_vertices(short)));
            }
            Some(Ok(done))
        };
        Task {
            label,
            effort,
            work: Box::new(work),
            operation: amendable,
        }
    }

    fn set_weight(&self, vertex: VertexId, joint: JointSlot, weight: f32) -> Task {
        let rules = self.rules();
        let reach = self.resolve_scope(&Scope::Vertices(vec![vertex]));
        let asked_of = self.character.scene.rig.clone();
        let bone = asked_of.joint_label(vertex.part(), joint);
        let label =
            move |weight: String| format!("Set {bone} to {weight} on vertex {}", vertex.index());
        Task::quick(label(format!("{weight:.3}")), move |scene| {
            let joint = same_slot(&asked_of, &scene.rig, vertex, joint)?;
            let mut done = Done::from(ops::set_weight(
                scene,
                &rules,
                &reach.targets.vertices,
                joint,
                weight,
            ));
            let reached = done.scene.row(vertex).weight_of(joint);
            if (reached - weight).abs() >= SAME_WEIGHT {
                done.label = Some(label(format!("{reached:.4}")));
                done.remarks.push(format!("{weight:.3} was out of reach"));
            }
            done.remarks.extend(reservations(scene, &rules, &reach));
            Ok(done)
        })
    }

    fn set_row(&self, vertex: VertexId, row: &Row) -> Task {
        let rules = self.rules();
        let reach = self.resolve_scope(&Scope::Vertices(vec![vertex]));
        let asked_of = self.character.scene.rig.clone();
        let asked = row.tidied(
            asked_of
                .skin_of(vertex.part())
                .map_or(0, |skin| skin.joints.len()),
        );
        Task::quick(
            format!("Set the weights of vertex {}", vertex.index()),
            move |scene| {
                let mut row = Row::default();
                for each in asked.used() {
                    row.add(
                        same_slot(&asked_of, &scene.rig, vertex, each.joint)?,
                        each.weight,
                    );
                }
                row.sort();
                let edited = scene.with_rows(&reach.targets.vertices, |_, each| {
                    rules.settle(scene, each, row.clone(), None)
                });
                Ok(Done {
                    remarks: reservations(scene, &rules, &reach),
                    ..edited.into()
                })
            },
        )
    }

    fn fix(&self, label: String, plan: Plan) -> Task {
        let (rules, muted) = (self.rules(), self.character.derived.analysis.muted.clone());
        let plan = plan.without(move |finding| Mute::covers(&muted, finding));
        let work = move |scene: &Scene, progress: &Progress| {
            let Fixed {
                scene,
                repaired,
                limited,
            } = checks::fix(scene, &rules, &plan, progress)?;
            let fit = limited
                .and_then(|limited| limited.fit)
                .map(|fit| format!("the fitted weights are off by {fit}"));
            let count = (!repaired.is_empty()).then(|| {
                format!(
                    "repaired {}",
                    counted(repaired.len(), "finding", "findings")
                )
            });
            Some(Ok(Done {
                remarks: count.into_iter().chain(fit).collect(),
                repaired,
                ..scene.into()
            }))
        };
        Task::slow(label, Box::new(work))
    }
}

/// The slot that names the same bone now. A job that an edit waited for may have renumbered the
/// skin.
fn same_slot(
    asked_of: &Rig,
    now: &Rig,
    vertex: VertexId,
    slot: JointSlot,
) -> Result<JointSlot, String> {
    let [old_skin, skin] = [asked_of, now].map(|rig| rig.skin_of(vertex.part()));
    let bone = old_skin.and_then(|skin| skin.node(slot));
    if skin.and_then(|skin| skin.node(slot)) == bone {
        return Ok(slot);
    }
    skin.zip(bone)
        .and_then(|(skin, bone)| skin.slot(bone))
        .ok_or_else(|| {
            let name = asked_of.joint_label(vertex.part(), slot);
            format!("cannot give weight to {name}, because the edit before took it out of the skin")
        })
}

/// What kept an edit from doing all that its name says.
fn reservations(scene: &Scene, rules: &Rules, reach: &ResolvedScope) -> Vec<String> {
    let vertices = &reach.targets.vertices;
    let has_weight = |bone: &&NodeId| {
        vertices
            .iter()
            .any(|&vertex| bone_weight(scene, **bone, vertex) != 0.0)
    };
    let locked: Vec<&str> = rules
        .locked
        .iter()
        .filter(has_weight)
        .map(|&bone| scene.rig.nodes.label(bone))
        .collect();
    let mut remarks = Vec::new();
    if !locked.is_empty() {
        remarks.push(format!(
            "the locked weights of {} were kept",
            listed(locked.into_iter())
        ));
    }
    if reach.hidden_count > 0 {
        remarks.push(format!(
            "left {} on hidden meshes alone",
            count_vertices(reach.hidden_count)
        ));
    } else if !vertices
        .iter()
        .any(|vertex| scene.rig.skin_of(vertex.part()).is_some())
    {
        remarks.push("no skinned vertex was chosen".to_owned());
    }
    remarks
}

/// The vertices on which some bone did not get the weight that was asked for.
fn count_short(
    before: &Scene,
    after: &Scene,
    reach: &ResolvedScope,
    bones: &[NodeId],
    how: Adjust,
) -> usize {
    let slots: Vec<_> = bones
        .iter()
        .map(|&bone| before.rig.slots_of(bone))
        .collect();
    let is_short = |&(at, &vertex): &(usize, &VertexId)| {
        let rounding = before
            .influences(vertex.part())
            .format()
            .steps()
            .map_or(SAME_WEIGHT, f32::recip)
            .max(SAME_WEIGHT);
        slots
            .iter()
            .filter_map(|slots| slots[vertex.part()])
            .any(|joint| {
                let asked = how.applied(
                    before.tidy_row(vertex).weight_of(joint),
                    reach.targets.strength(at),
                );
                (after.row(vertex).weight_of(joint) - asked).abs() >= rounding
            })
    };
    reach
        .targets
        .vertices
        .iter()
        .enumerate()
        .filter(is_short)
        .count()
}

/// `Ok(None)` if cancelled.
fn transfer_weights(
    mut transfer: Transfer,
    source: TransferSource,
    scene: &Scene,
    rules: &Rules,
    reach: &ResolvedScope,
    progress: &Progress,
) -> Result<Option<Done>, String> {
    let (from, only_part) = match source {
        TransferSource::File(path) => (
            formats::open(&path)
                .map_err(|error| error.to_string())?
                .scene,
            None,
        ),
        TransferSource::Part(part) => (scene.clone(), Some(part)),
    };
    transfer.from_parts = from
        .rig
        .part_ids()
        .map(|part| only_part.is_none_or(|only| only == part))
        .collect();
    let targets = reach
        .targets
        .filtered(|vertex| Some(vertex.part()) != only_part);
    if targets.vertices.is_empty() && only_part.is_some() {
        return Err(
            "cannot transfer weights: the selection lies on the source mesh. Select vertices of \
             another mesh"
                .to_owned(),
        );
    }
    match transfer.run(&from, scene, rules, &targets, progress) {
        Ok((result, report)) => Ok(Some(Done {
            report: report.lines(),
            remarks: reservations(scene, rules, reach),
            ..result.into()
        })),
        Err(TransferError::Cancelled) => Ok(None),
        Err(cause) => Err(format!("cannot transfer weights: {cause}")),
    }
}
