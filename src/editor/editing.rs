//! Turns an edit into an operation on the right vertices, runs it here or in the background, and records it.

use std::path::PathBuf;
use std::sync::Arc;

use super::job::Job;
use super::{Editor, FileCommand, Prompt};
use crate::diagnostics::{self, Finding, Tier};
use crate::document;
use crate::edit::{self, NamedRow, Operation, Outcome, Stroke, Targets, Transfer};
use crate::scene::{
    JointSlot, Progress, Revision, Row, Scene, VertexId, count_vertices, counted, listed, sorted_set,
};

/// In the units of [`Operation::effort`]: what fits between two frames.
const QUICK: usize = 200_000;

#[derive(Clone, Debug, PartialEq)]
pub enum Scope {
    /// Sorted.
    Vertices(Vec<VertexId>),
    /// With its soft edge.
    Selection,
    Everything,
}

pub enum TransferSource {
    File(PathBuf),
    Part(usize),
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
    /// All of one check.
    Repair(Vec<Finding>),
    /// But for what is muted.
    FixAll,
    /// The limits are a share of the source's size, and degrees.
    Transfer {
        source: TransferSource,
        scope: Scope,
        limits: [f32; 2],
    },
}

/// An outcome, and the lines of a report that the user must see.
type Worked = Result<(Outcome, Vec<String>), String>;
type Work = Box<dyn FnOnce(&Scene, &Progress) -> Option<Worked> + Send>;

struct Task {
    label: String,
    effort: usize,
    work: Work,
    /// For an operation, which can be amended.
    operation: Option<(Operation, Arc<Targets>)>,
}

/// What becomes of a task's result.
struct Pending {
    label: String,
    operation: Option<(Operation, Arc<Targets>)>,
    /// The result is stale unless the history is still here.
    state: Revision,
    replaces_last_step: bool,
}

struct Amendable {
    operation: Operation,
    targets: Arc<Targets>,
    left_a_step: bool,
    state: Revision,
    selection: Revision,
}

#[derive(Default)]
pub(super) struct Editing {
    pub copied: Option<NamedRow>,
    pub stroke: Option<Stroke>,
    running: Option<Job<Worked>>,
    pending: Option<Pending>,
    last: Option<Amendable>,
}

/// What a count of changed vertices leaves unsaid.
fn beyond_weights(repaired: &[Finding]) -> Option<String> {
    let count =
        |of: fn(&Finding) -> Option<usize>| sorted_set(repaired.iter().filter_map(of).collect()).len();
    let changed = [
        ("the rotation keys of", count(|finding| finding.clip), ["clip", "clips"]),
        ("the rotation of", count(|finding| finding.node.map(|node| node.index())), ["node", "nodes"]),
        ("the bind matrices of", count(|finding| finding.cause.and(finding.skin)), ["skin", "skins"]),
    ];
    let said = changed.iter().filter(|each| each.1 > 0);
    let said: Vec<String> =
        said.map(|(what, count, [one, many])| format!("{what} {}", counted(*count, one, many))).collect();
    (!said.is_empty()).then(|| format!("repaired {}", listed(said.iter().map(String::as_str))))
}

impl Editor {
    pub fn is_working_on_edit(&self) -> bool {
        self.character.editing.running.is_some()
    }

    /// The last operation, for as long as neither the weights nor the selection have moved on.
    pub fn amendable(&self) -> Option<&Operation> {
        let character = &self.character;
        let last = character.editing.last.as_ref().filter(|last| {
            (last.state, last.selection) == (character.history.state(), character.selection.revision)
        });
        last.map(|last| &last.operation)
    }

    pub(super) fn edit(&mut self, edit: Edit) {
        self.end_gesture();
        let task = self.task(edit);
        self.start(task, false);
    }

    pub(super) fn amend(&mut self, operation: Operation) {
        let Some(last) = self.character.editing.last.as_ref().filter(|_| self.amendable().is_some()) else {
            return;
        };
        self.start(self.operation_task(operation, last.targets.clone()), last.left_a_step);
    }

    pub(super) fn preview(&mut self, edit: Edit) {
        let Task { label, work, .. } = self.task(edit);
        if let Some(Ok((outcome, _))) =
            work(self.character.history.settled(&self.character.scene), &Progress::default())
        {
            self.extend_gesture(label, outcome.scene);
        }
    }

    pub(super) fn extend_gesture(&mut self, label: String, edited: Scene) {
        // The user was asked about unsaved edits before the opening began; later ones would be lost.
        if !self.is_opening() {
            self.message.clone_from(&label);
            self.character.shows_before = false;
            self.character.history.extend_gesture(&mut self.character.scene, label, edited);
        }
    }

    /// Says what the gesture did.
    pub(super) fn end_gesture(&mut self) {
        let character = &mut self.character;
        character.editing.stroke = None;
        if character.history.in_gesture() {
            let count = character.history.end_gesture(&character.scene).map(edit::Delta::vertex_count);
            self.message = match (count, character.history.undo_label()) {
                (Some(0), Some(label)) => label.to_owned(),
                (Some(count), Some(label)) => format!("{label}: {} changed", count_vertices(count)),
                _ if character.locked.is_empty() => "Nothing changed".to_owned(),
                _ => format!(
                    "Nothing changed. {}",
                    counted(character.locked.len(), "joint is locked", "joints are locked")
                ),
            };
        }
    }

    pub(super) fn cancel(&mut self) {
        let character = &mut self.character;
        character.history.cancel_gesture(&mut character.scene);
        (character.editing.stroke, character.editing.running) = (None, None);
        self.message = "Cancelled".to_owned();
    }

    pub(super) fn step(&mut self, steps: isize) {
        self.end_gesture();
        let character = &mut self.character;
        character.history.go_to(&mut character.scene, character.history.done().saturating_add_signed(steps));
        character.shows_before = false;
        let (verb, label) = if steps < 0 {
            ("Undone", character.history.redo_label())
        } else {
            ("Redone", character.history.undo_label())
        };
        self.message = format!("{verb}: {}", label.unwrap_or("nothing"));
    }

    pub(super) fn copy_weights(&mut self) {
        if let Some(vertex) = self.character.selection.picked {
            self.character.editing.copied = Some(edit::named_row(&self.character.scene, vertex));
            self.message = format!("Copied the weights of vertex {}", vertex.index());
        }
    }

    fn start(&mut self, Task { label, effort, work, operation }: Task, replaces_last_step: bool) {
        let character = &mut self.character;
        let before = if replaces_last_step {
            character.history.before_last_step(&character.scene)
        } else {
            character.scene.clone()
        };
        character.editing.pending = Some(Pending {
            label: label.clone(),
            operation,
            state: character.history.state(),
            replaces_last_step,
        });
        character.editing.running = None;
        if effort > QUICK {
            character.editing.running =
                Some(self.workers.spawn(label, move |progress| work(&before, progress)));
        } else if let Some(worked) = work(&before, &Progress::default()) {
            self.finish(worked);
        }
    }

    pub(super) fn poll_edit(&mut self) {
        Job::finish(&mut self.character.editing.running).into_iter().for_each(|worked| self.finish(worked));
    }

    fn finish(&mut self, worked: Worked) {
        let character = &mut self.character;
        let Some(Pending { label, operation, state, replaces_last_step }) = character.editing.pending.take()
        else {
            return;
        };
        let (Outcome { scene, remark }, report) = match worked {
            Ok(_) if state != character.history.state() || character.history.in_gesture() => {
                return self.message = format!("{label} was dropped, because the weights changed meanwhile");
            }
            Ok(worked) => worked,
            Err(cause) => return self.apply(FileCommand::Report(format!("Rigscope {cause}"))),
        };
        if replaces_last_step {
            character.history.forget_last_step(&mut character.scene);
        }
        let before = character.history.state();
        self.extend_gesture(label.clone(), scene);
        self.end_gesture();
        self.message.extend(remark.map(|remark| format!("; {remark}")));
        let (state, selection) = (self.character.history.state(), self.character.selection.revision);
        self.character.editing.last = operation.map(|(operation, targets)| Amendable {
            operation,
            targets,
            left_a_step: state != before,
            state,
            selection,
        });
        if !report.is_empty() {
            self.files.ask(Prompt::Report(label, report));
        }
    }

    fn targets(&self, scope: Scope) -> Targets {
        let (character, soft) = (&self.character, self.soft_selection());
        match (scope, soft) {
            (Scope::Everything, _) => Targets::everything(&character.scene),
            (Scope::Selection, Some(soft)) => soft.targets.clone(),
            (Scope::Selection, None) => self.targets(Scope::Vertices(character.selection.vertices.to_vec())),
            (Scope::Vertices(vertices), _) if self.settings.across_seams => {
                character.scene.rig.weld().with_copies(&vertices).into()
            }
            (Scope::Vertices(vertices), _) => vertices.into(),
        }
    }

    fn operation_task(&self, operation: Operation, targets: Arc<Targets>) -> Task {
        let (rules, kept) = (self.rules(), Some((operation.clone(), targets.clone())));
        let (label, effort) = (
            operation.label(&self.character.scene.rig),
            operation.effort(targets.vertices.len(), self.character.vertex_count),
        );
        Task {
            label,
            effort,
            operation: kept,
            work: Box::new(move |scene, progress| {
                Some(Ok((operation.run(scene, &rules, &targets, progress)?, Vec::new())))
            }),
        }
    }

    fn task(&self, edit: Edit) -> Task {
        let (rules, rig) = (self.rules(), &self.character.scene.rig);
        let copies = |vertex| self.targets(Scope::Vertices(vec![vertex])).vertices;
        let plain = |scene: Scene| Some(Ok((scene.into(), Vec::new())));
        let (label, effort, work): (_, _, Work) = match edit {
            Edit::Operate(operation, scope) => {
                return self.operation_task(operation, self.targets(scope).into());
            }
            Edit::SetWeight { vertex, joint, weight } => {
                let (label, vertices) = (
                    format!(
                        "Set {} to {weight:.3} on vertex {}",
                        rig.joint_label(vertex.part(), joint),
                        vertex.index()
                    ),
                    copies(vertex),
                );
                (
                    label,
                    1,
                    Box::new(move |scene, _| {
                        plain(edit::set_weight(scene, &rules, &vertices, joint, weight))
                    }),
                )
            }
            Edit::SetRow { vertex, row } => {
                let (vertices, row) = (
                    copies(vertex),
                    row.tidied(rig.skin_of(vertex.part()).map_or(0, |skin| skin.joints.len())),
                );
                let work = move |scene: &Scene, _: &Progress| {
                    plain(
                        scene
                            .with_rows(&vertices, |_, vertex| rules.settle(scene, vertex, row.clone(), None)),
                    )
                };
                (format!("Set the weights of vertex {}", vertex.index()), 1, Box::new(work))
            }
            Edit::Repair(findings) => {
                let label =
                    format!("Repair ({})", findings.first().map_or("nothing", |finding| finding.check.title));
                let work = move |scene: &Scene, progress: &Progress| {
                    plain(diagnostics::repair(scene, &rules, &findings.iter().collect::<Vec<_>>(), progress))
                };
                (label, usize::MAX, Box::new(work))
            }
            Edit::FixAll => {
                let muted = self.character.analysis.muted.clone();
                let plan = diagnostics::repairable(Tier::All)
                    .without(move |finding| super::Mute::covers(&muted, finding));
                (
                    "Fix all".to_owned(),
                    usize::MAX,
                    Box::new(move |scene, progress| {
                        let diagnostics::Fixed { scene, repaired } =
                            diagnostics::fix(scene, &rules, &plan, progress)?;
                        Some(Ok((Outcome { scene, remark: beyond_weights(&repaired) }, Vec::new())))
                    }),
                )
            }
            Edit::Transfer { source, scope, limits } => {
                ("Transfer weights".to_owned(), usize::MAX, self.transfer(source, scope, limits))
            }
        };
        Task { label, effort, work, operation: None }
    }

    fn transfer(
        &self,
        source: TransferSource,
        scope: Scope,
        [max_distance, max_angle_degrees]: [f32; 2],
    ) -> Work {
        let (rules, targets, visible) = (self.rules(), self.targets(scope), self.character.visible.clone());
        let run = move |scene: &Scene| {
            let (from, part) = match source {
                TransferSource::File(path) => {
                    (document::open(&path).map_err(|error| error.to_string())?.scene, None)
                }
                TransferSource::Part(part) => (scene.clone(), Some(part)),
            };
            let wanted = targets
                .vertices
                .iter()
                .enumerate()
                .filter(|(_, vertex)| visible[vertex.part()] && Some(vertex.part()) != part);
            let targets = Targets::soft(wanted.map(|(at, &vertex)| (vertex, targets.strength(at))).collect());
            let from_parts =
                (0..from.rig.parts.len()).map(|each| part.is_none_or(|part| part == each)).collect();
            let (scene, report) = Transfer { from_parts, max_distance, max_angle_degrees }
                .run(&from, scene, &rules, &targets)
                .map_err(|cause| format!("cannot transfer weights: {cause}"))?;
            Ok((scene.into(), report.lines()))
        };
        Box::new(move |scene, _| Some(run(scene)))
    }
}
