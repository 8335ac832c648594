//! Previews an edit of the whole rig.
//!
//! The result becomes a step of the history at once, so that every panel shows it as it would be.
//! Applying it only closes the preview, other settings replace the step, and cancelling takes it
//! back without a trace.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::task::Poll;

use super::history::Undone;
use crate::animation::Distances;
use crate::editor::background::job::Job;
use crate::editor::{Character, Editor, FileCommand, PoseCommand, State};
use crate::formats;
use crate::formats::{Document, Opened};
use crate::inspect::{Movement, SideBySide};
use crate::model::{NodeId, Revision, Scene};
use crate::ops::binding::{BindScope, Binding, Garment, bones_given_weight};
use crate::ops::clips::Borrowing;
use crate::ops::skeleton::{ReductionCurve, SkeletonEdit, reduction_curve};
use crate::ops::{Rework, Reworked};
use crate::progress::Progress;

pub enum PreviewCommand {
    /// Begins a preview. One that is open is applied first.
    Open(Vec<Rework>),
    /// Reads a file, and begins a preview of adding its clips.
    BorrowFrom(PathBuf),
    /// Reads a file, and begins a preview of adding its meshes.
    AddMeshesFrom(PathBuf),
    /// Other settings for the one that is open.
    Revise(Vec<Rework>),
    Apply,
    Cancel,
}

pub struct Preview {
    pub lines: Vec<String>,
    pub movement: Movement,
    /// Of a binding: the bones that it gave weight to.
    pub bones: BTreeSet<NodeId>,
    /// `None` where nothing moves.
    pub distances: Option<Arc<Distances>>,
}

pub struct EditPreview {
    /// Names it across its revisions.
    pub id: Revision,
    pub reworks: Vec<Rework>,
    pub label: String,
    /// The scene without it.
    pub before: Scene,
    /// Of the settings that were last worked out. An error is a sentence.
    pub outcome: Option<Result<Preview, String>>,
    /// For a reduction of the bones.
    pub curve: Option<ReductionCurve>,
    curve_job: Option<Job<ReductionCurve>>,
    job: Option<Job<Result<(Scene, Preview), String>>>,
    applies_when_done: bool,
    /// The history's state before its step, and as it left it.
    start: Revision,
    state: Revision,
    /// What could be redone before it.
    undone: Undone,
}

impl EditPreview {
    pub fn is_working(&self) -> bool {
        self.job.is_some()
    }

    pub fn changes_anything(&self) -> bool {
        self.state != self.start
    }
}

impl Editor {
    pub fn proposal(&self) -> Option<&EditPreview> {
        let character = &self.character;
        character
            .editing
            .proposal
            .as_ref()
            .filter(|proposal| proposal.state == character.history.state())
    }

    /// The state of the history and the scene as the user has accepted them: without an open
    /// preview or gesture.
    pub(in crate::editor) fn accepted(&self) -> (Revision, &Scene) {
        let Character { scene, history, .. } = &self.character;
        match self.proposal() {
            Some(proposal) => (proposal.start, &proposal.before),
            None => (history.state(), history.settled(scene)),
        }
    }

    pub(in crate::editor) fn propose(&mut self, command: PreviewCommand) {
        self.end_gesture();
        self.poll_proposal();
        match command {
            PreviewCommand::Open(_) if self.refuses_while_working() => {}
            PreviewCommand::Open(reworks) => self.open_proposal(reworks),
            PreviewCommand::BorrowFrom(path) => {
                let rig = self.character.scene.rig.clone();
                self.propose_from(path, "Reading the clips", move |other| {
                    Rework::Borrow(Borrowing::new(
                        other.document.file_name(),
                        other.scene.rig,
                        &rig,
                        true,
                    ))
                });
            }
            PreviewCommand::AddMeshesFrom(path) => self.propose_from(
                path,
                "Reading the meshes",
                |Opened {
                     document, scene, ..
                 }| {
                    let garment = Garment {
                        name: document.file_name(),
                        rig: scene.rig,
                        pack: document.asset_pack().into(),
                    };
                    Binding {
                        garment: Some(garment),
                        ..Binding::of(BindScope::Meshes(Vec::new()))
                    }
                    .into()
                },
            ),
            PreviewCommand::Revise(reworks) => self.work_out(reworks),
            PreviewCommand::Apply => match &mut self.character.editing.proposal {
                Some(proposal) if proposal.is_working() => proposal.applies_when_done = true,
                _ => self.close_proposal(),
            },
            PreviewCommand::Cancel => self.withdraw_proposal(),
        }
    }

    /// Reads another file in the background, and begins a preview of what `rework_of` makes of it.
    fn propose_from(
        &mut self,
        path: PathBuf,
        doing: &str,
        rework_of: impl FnOnce(Opened) -> Rework + Send + 'static,
    ) {
        self.character.editing.lender = Some(
            self.workers
                .spawn(doing, move |_| Some(formats::open(&path).map(rework_of))),
        );
    }

    fn open_proposal(&mut self, reworks: Vec<Rework>) {
        let character = &mut self.character;
        let before = character.scene.clone();
        let curve_job = match &reworks[..] {
            [Rework::Skeleton(SkeletonEdit::Reduce { keep, .. })] => {
                let scene = before.clone();
                let keep = keep.clone();
                let locked = character.locked.clone();
                Some(self.workers.spawn("Weighing the bones", move |progress| {
                    Some(reduction_curve(&scene, &keep, &locked, progress))
                }))
            }
            _ => None,
        };
        character.editing.proposal = Some(EditPreview {
            id: Revision::next(),
            reworks: Vec::new(),
            label: String::new(),
            before,
            outcome: None,
            curve: None,
            curve_job,
            job: None,
            applies_when_done: false,
            start: character.history.state(),
            state: character.history.state(),
            undone: Undone::default(),
        });
        self.work_out(reworks);
    }

    fn work_out(&mut self, reworks: Vec<Rework>) {
        let Some(proposal) = &mut self.character.editing.proposal else {
            return;
        };
        let (before, document) = (
            proposal.before.clone(),
            self.character.file.document.clone(),
        );
        proposal.label = reworks
            .first()
            .map(|first| first.label(&before.rig))
            .unwrap_or_default();
        proposal.reworks.clone_from(&reworks);
        let locked = self.character.locked.clone();
        proposal.job = Some(self.workers.spawn(&proposal.label, move |progress| {
            Some(preview(&reworks, &before, &locked, &document, progress))
                .filter(|_| progress.is_wanted().is_some())
        }));
    }

    pub(in crate::editor) fn poll_lender(&mut self) {
        if self.is_working_on_edit() {
            return;
        }
        match Job::finish(&mut self.character.editing.lender) {
            Some(Ok(rework)) => self.propose(PreviewCommand::Open(vec![rework])),
            Some(Err(error)) => self.apply(FileCommand::Report(format!("Rigscope {error}"))),
            None => {}
        }
    }

    pub(in crate::editor) fn poll_proposal(&mut self) {
        // Another edit, or an undo, has moved the history on.
        let state = self.character.history.state();
        self.character
            .editing
            .proposal
            .take_if(|proposal| proposal.state != state);
        let Some(proposal) = &mut self.character.editing.proposal else {
            return;
        };
        if let Some(curve) = Job::finish(&mut proposal.curve_job) {
            proposal.curve = Some(curve);
        }
        let Some(Poll::Ready(outcome)) = proposal.job.as_ref().map(Job::poll) else {
            return;
        };
        proposal.job = None;
        match outcome {
            Some(outcome) => self.show_outcome(outcome),
            None => self.withdraw_proposal(),
        }
        self.resume_edits();
    }

    fn show_outcome(&mut self, outcome: Result<(Scene, Preview), String>) {
        let Some(mut proposal) = self.character.editing.proposal.take() else {
            return;
        };
        self.take_back(&mut proposal);
        proposal.outcome = Some(outcome.map(|(scene, preview)| {
            proposal.undone = self.character.history.take_undone();
            self.extend_gesture(proposal.label.clone(), scene);
            self.end_gesture();
            preview
        }));
        self.character.refresh(self.settings.engine, &self.workers);
        proposal.state = self.character.history.state();
        self.show_added_clip(&proposal.before);
        self.message = format!("Previewing: {}", proposal.label);
        let closes = std::mem::take(&mut proposal.applies_when_done)
            && matches!(proposal.outcome, Some(Ok(_)));
        self.character.editing.proposal = Some(proposal);
        if closes {
            self.close_proposal();
        }
    }

    fn show_added_clip(&mut self, before: &Scene) {
        let (clips, playback) = (
            &self.character.scene.rig.clips,
            &self.character.view.playback,
        );
        let first_added = clips
            .iter()
            .position(|clip| before.rig.clip_place(clip.id).is_none());
        if let Some(clip) =
            first_added.filter(|&first| playback.clip < first || playback.state() != State::Clip)
        {
            self.pose(PoseCommand::ChooseClip(clip));
        }
    }

    fn take_back(&mut self, proposal: &mut EditPreview) {
        let character = &mut self.character;
        if proposal.changes_anything() {
            character.history.forget_last_step(&mut character.scene);
        }
        character
            .history
            .restore_undone(std::mem::take(&mut proposal.undone));
    }

    fn close_proposal(&mut self) {
        let Some(mut proposal) = self.character.editing.proposal.take() else {
            return;
        };
        match &proposal.outcome {
            Some(Ok(preview))
                if proposal.changes_anything()
                    && proposal.reworks.iter().all(Rework::keeps_poses) =>
            {
                self.message = preview.lines.first().cloned().unwrap_or(proposal.label)
            }
            Some(Ok(preview)) if proposal.changes_anything() => {
                self.message = format!("{}. {}", proposal.label, preview.movement.sentence())
            }
            _ => {
                self.take_back(&mut proposal);
                self.message = "Nothing changed".to_owned();
            }
        }
    }

    pub(in crate::editor) fn withdraw_proposal(&mut self) {
        if self.proposal().is_some()
            && let Some(mut proposal) = self.character.editing.proposal.take()
        {
            self.take_back(&mut proposal);
            self.message = format!("Cancelled {}", proposal.label);
            // An edit that began during the preview works on its result, and would bring that back.
            if let Some(abandoned) = self.character.editing.abandon() {
                self.message += &format!(", together with {abandoned}");
            }
            self.resume_edits();
        }
    }

    /// Saving keeps what is shown.
    pub(in crate::editor) fn keep_proposal(&mut self) {
        self.character
            .editing
            .proposal
            .take_if(|proposal| !proposal.is_working());
    }
}

fn preview(
    reworks: &[Rework],
    before: &Scene,
    locked: &BTreeSet<NodeId>,
    document: &Document,
    progress: &Progress,
) -> Result<(Scene, Preview), String> {
    let mut reworked = Reworked::new(before);
    reworked
        .make(
            reworks,
            locked,
            |scene| document.saved_size(scene),
            progress,
        )
        .map_err(|error| format!("Rigscope {error}."))?;
    let Reworked {
        scene,
        mut lines,
        baseline,
        saves_room,
        ..
    } = reworked;
    if saves_room && scene.rig.revision != before.rig.revision {
        lines.splice(..0, document.size_change(before, &scene));
    }
    let both = SideBySide::new(&baseline, &scene);
    let movement = both.movement();
    let distances = (!movement.is_nothing() && progress.is_wanted().is_some())
        .then(|| Arc::new(both.distances()));
    let bones = if let [Rework::Bind(_)] = reworks {
        bones_given_weight(before, &scene)
    } else {
        BTreeSet::new()
    };
    Ok((
        scene,
        Preview {
            lines,
            movement,
            bones,
            distances,
        },
    ))
}
