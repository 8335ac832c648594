//! Turns a command to edit into work that can run on any thread.

use std::path::PathBuf;
use std::sync::Arc;

use crate::checks;
use crate::checks::{Finding, Plan, RepairFindings, Tier};
use crate::editor::{Editor, Mute, Scope};
use crate::formats;
use crate::model::{JointSlot, Row, Scene, VertexId};
use crate::ops::clips::edits::SetKeys;
use crate::ops::weights::edits::{SetRow, SetWeight, TransferSource, TransferWeights};
use crate::ops::{AnyEdit, Context, Edit, EditError, Edited, ResolvedScope};
use crate::progress::Progress;
use crate::text::counted;

/// Each is one undo step.
pub enum EditCommand {
    /// Makes an edit of weights within a scope. It can be amended afterwards.
    Operate(AnyEdit, Scope),
    /// Makes any other edit, without a preview.
    Make(AnyEdit),
    SetWeight {
        vertex: VertexId,
        joint: JointSlot,
        weight: f32,
    },
    SetRow {
        vertex: VertexId,
        row: Row,
    },
    /// Keys what was posed by hand at the playhead or, if nothing was, the selected bones as they
    /// are.
    SetKeys,
    /// Reads the file in the background, and takes its weights.
    TransferFromFile {
        path: PathBuf,
        settings: TransferWeights,
        scope: Scope,
    },
    /// Repairs findings that are all of one check.
    Repair(Vec<Finding>),
    /// Does what `fix --all` does, but for the muted findings.
    FixAll,
    /// Does what `fix --engine` does for the chosen engine, but for the muted findings.
    FixForEngine,
}

/// What a task did.
pub(in crate::editor) struct Done {
    pub edited: Edited,
    /// Lines that the user must see.
    pub report: Vec<String>,
    pub repaired: Vec<Finding>,
}

pub(in crate::editor) type Work =
    Box<dyn FnOnce(&Scene, &Progress) -> Result<Done, EditError> + Send>;

pub(in crate::editor) struct Task {
    pub label: String,
    /// In the units of [`Edit::effort`].
    pub effort: usize,
    pub work: Work,
    /// An edit of weights with its scope, which the user can amend.
    pub amendable: Option<(AnyEdit, Arc<ResolvedScope>)>,
}

impl Done {
    /// An edit within a scope of vertices has no preview, so its sentences become a report.
    fn new(edited: Edited, context: &Context) -> Self {
        let mut report = Vec::new();
        if context.vertices.is_some() {
            report.clone_from(&edited.lines);
        }
        report.extend(
            edited
                .refusals
                .iter()
                .map(|cause| format!("Rigscope {cause}.")),
        );
        Self {
            edited,
            report,
            repaired: Vec::new(),
        }
    }
}

impl Editor {
    pub(in crate::editor) fn task(&self, command: EditCommand) -> Task {
        let rig = &self.character.scene.rig;
        let of_vertex = |vertex| Some(self.resolve_scope(&Scope::Vertices(vec![vertex])));
        match command {
            EditCommand::Operate(edit, scope) => {
                self.amendable_task(edit, self.resolve_scope(&scope))
            }
            EditCommand::Make(edit) => self.edit_task(edit, None),
            EditCommand::SetWeight {
                vertex,
                joint,
                weight,
            } => self.edit_task(
                SetWeight::new(rig, vertex, joint, weight).into(),
                of_vertex(vertex),
            ),
            EditCommand::SetRow { vertex, row } => {
                self.edit_task(SetRow::new(rig, vertex, &row).into(), of_vertex(vertex))
            }
            EditCommand::SetKeys => self.edit_task(self.keys_at_playhead(), None),
            EditCommand::TransferFromFile {
                path,
                settings,
                scope,
            } => self.transfer_task(path, settings, self.resolve_scope(&scope)),
            EditCommand::Repair(findings) => {
                self.edit_task(RepairFindings::new(findings).into(), None)
            }
            EditCommand::FixAll => {
                self.fix_task("Fix All".to_owned(), checks::repairable(Tier::All))
            }
            EditCommand::FixForEngine => {
                let engine = self.settings.engine;
                let plan = checks::repairable(Tier::Safe).for_engine(engine);
                self.fix_task(format!("Fix for {}", engine.label), plan)
            }
        }
    }

    pub(in crate::editor) fn amendable_task(
        &self,
        edit: AnyEdit,
        scope: Arc<ResolvedScope>,
    ) -> Task {
        Task {
            amendable: Some((edit.clone(), scope.clone())),
            ..self.edit_task(edit, Some(scope))
        }
    }

    fn edit_task(&self, edit: AnyEdit, scope: Option<Arc<ResolvedScope>>) -> Task {
        let rules = self.rules();
        let label = edit.label(&self.character.scene.rig);
        let vertices = scope
            .as_ref()
            .map_or(0, |scope| scope.targets.vertices.len());
        let effort = edit.effort(vertices, self.character.derived.vertex_count);
        let work = move |scene: &Scene, progress: &Progress| {
            let context = Context {
                vertices: scope.as_deref(),
                ..Context::new(&rules, progress)
            };
            Ok(Done::new(edit.make(scene, &context)?, &context))
        };
        Task {
            label,
            effort,
            work: Box::new(work),
            amendable: None,
        }
    }

    fn keys_at_playhead(&self) -> AnyEdit {
        let playback = &self.character.view.playback;
        let clip = self
            .character
            .scene
            .rig
            .clips
            .get(playback.clip)
            .map(|clip| clip.id);
        let keys = if clip.is_some() {
            self.posed_properties()
        } else {
            Vec::new()
        };
        AnyEdit::from(SetKeys {
            time_secs: playback.time_secs,
            keys,
        })
        .of_clips(Vec::from_iter(clip))
    }

    fn transfer_task(
        &self,
        path: PathBuf,
        settings: TransferWeights,
        scope: Arc<ResolvedScope>,
    ) -> Task {
        let rules = self.rules();
        let work = move |scene: &Scene, progress: &Progress| {
            let other = formats::open(&path).map_err(EditError::refused)?;
            let source = TransferSource::Other(Arc::new(other.scene));
            let edit = AnyEdit::from(TransferWeights { source, ..settings });
            let context = Context::new(&rules, progress).within(&scope);
            Ok(Done::new(edit.make(scene, &context)?, &context))
        };
        slow_task(TransferWeights::DECLARATION.name.to_owned(), Box::new(work))
    }

    fn fix_task(&self, label: String, plan: Plan) -> Task {
        let rules = self.rules();
        let muted = self.character.derived.analysis.muted.clone();
        let plan = plan.without(move |finding| Mute::covers(&muted, finding));
        let work = move |scene: &Scene, progress: &Progress| {
            let fixed = checks::fix(scene, &rules, &plan, progress).ok_or(EditError::Cancelled)?;
            let mut edited = Edited::from(fixed.scene);
            if !fixed.repaired.is_empty() {
                let count = counted(fixed.repaired.len(), "finding", "findings");
                edited.remarks.push(format!("repaired {count}"));
            }
            if let Some(fit) = fixed.limited.and_then(|limited| limited.fit) {
                edited
                    .remarks
                    .push(format!("the fitted weights are off by {fit}"));
            }
            let report = fixed.refusals.iter().map(ToString::to_string).collect();
            Ok(Done {
                edited,
                report,
                repaired: fixed.repaired,
            })
        };
        slow_task(label, Box::new(work))
    }
}

fn slow_task(label: String, work: Work) -> Task {
    Task {
        label,
        effort: usize::MAX,
        work,
        amendable: None,
    }
}
