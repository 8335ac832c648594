//! Previews an edit of the whole rig.
//!
//! The result becomes a step of the history at once, so that every panel shows it as it would be.
//! Applying it only closes the preview, other settings replace the step, and cancelling takes it
//! back without a trace.

use std::path::{Path, PathBuf};
use std::task::Poll;

use super::evaluation::{PreviewResult, evaluate, is_binding};
use super::history::Undone;
use crate::editor::background::job::Job;
use crate::editor::{Character, Editor, FileCommand, PoseCommand, SelectCommand, State};
use crate::formats;
use crate::formats::{LibraryError, Opened};
use crate::model::{NodeId, Revision, Rig, Scene};
use crate::ops::binding::{BindScope, Binding, Garment};
use crate::ops::clips::{Borrowing, PairMap};
use crate::ops::props::{Place, Prop, right_hand};
use crate::ops::skeleton::edits::{AddBone, Reduce};
use crate::ops::skeleton::{ReductionCurve, reduction_curve};
use crate::ops::{Anchor, AnyEdit, Context, EditError, Rules};
use crate::symptoms::Verdict;

pub enum PreviewCommand {
    /// Begins a preview. One that is open is applied first.
    Open(Vec<AnyEdit>),
    /// Reads files and folders, and begins a preview of adding their clips.
    BorrowFrom(Vec<PathBuf>),
    /// Reads a map of bones, and has the clips that are being added use it.
    UsePairs(PathBuf),
    /// Reads a file, and begins a preview of adding its meshes.
    AddMeshesFrom(PathBuf),
    /// Reads a file, and begins a preview of putting its meshes on this bone, or else in the right
    /// hand.
    AddPropFrom(PathBuf, Option<NodeId>),
    /// Gives the open preview other settings.
    Revise(Vec<AnyEdit>),
    Apply,
    Cancel,
}

pub struct EditPreview {
    /// It stays the same while the settings change.
    pub id: Revision,
    pub edits: Vec<AnyEdit>,
    pub label: String,
    /// The scene without it.
    pub before: Scene,
    /// The result of the settings that were last worked out.
    pub outcome: Option<Result<PreviewResult, EditError>>,
    /// What each number of bones would cost, where the edit reduces them.
    pub curve: Option<ReductionCurve>,
    curve_job: Option<Job<ReductionCurve>>,
    job: Option<Job<Result<(Scene, PreviewResult), EditError>>>,
    /// While a handle is dragged, the edit is only made, and it is judged once the hand rests.
    sketch: Option<Sketch>,
    applies_when_done: bool,
    /// The history's state before its step.
    start: Revision,
    /// The history's state as it left it.
    state: Revision,
    /// What could be redone before it.
    undone: Undone,
}

/// Settings that are being made without being judged.
struct Sketch {
    edit: AnyEdit,
    job: Job<Result<Scene, EditError>>,
}

impl EditPreview {
    pub fn is_working(&self) -> bool {
        self.job.is_some() || self.sketch.is_some()
    }

    pub fn changes_anything(&self) -> bool {
        self.state != self.start
    }

    /// Whether its edits only add, remove or retime poses, so that no vertex can move.
    pub fn keeps_poses(&self) -> bool {
        self.edits.iter().all(|edit| edit.declaration().keeps_poses)
    }

    pub fn borrowing(&self) -> Option<&Borrowing> {
        self.edits.first()?.get()
    }

    /// Where the handles stand, if the edit is made by dragging. `shown` is the rig on screen.
    pub fn anchor(&self, shown: &Rig) -> Option<Anchor> {
        match &self.edits[..] {
            [only] => only.anchor(&self.before.rig, shown),
            _ => None,
        }
    }

    pub fn is_binding(&self) -> bool {
        is_binding(&self.edits)
    }
}

impl Editor {
    pub fn edit_preview(&self) -> Option<&EditPreview> {
        let character = &self.character;
        character
            .editing
            .preview
            .as_ref()
            .filter(|preview| preview.state == character.history.state())
    }

    /// How the clip on screen came out, if it is one that is being borrowed.
    pub fn shown_verdict(&self) -> Option<&Verdict> {
        let result = self.edit_preview()?.outcome.as_ref()?.as_ref().ok()?;
        let clip =
            &self.character.scene.rig.clips[self.character.view.playback.spec.played_clip()?];
        result
            .verdicts
            .iter()
            .find(|verdict| verdict.clip == clip.id)
    }

    /// The state of the history and the scene as the user has accepted them: without an open
    /// preview or gesture.
    pub(in crate::editor) fn accepted(&self) -> (Revision, &Scene) {
        let Character { scene, history, .. } = &self.character;
        match self.edit_preview() {
            Some(preview) => (preview.start, &preview.before),
            None => (history.state(), history.settled(scene)),
        }
    }

    pub(in crate::editor) fn propose(&mut self, command: PreviewCommand) {
        self.end_gesture();
        self.poll_preview();
        match command {
            PreviewCommand::Open(_) if self.refuses_while_working() => {}
            PreviewCommand::Open(edits) => self.open_preview(edits),
            PreviewCommand::BorrowFrom(paths) => {
                let scene = self.character.scene.clone();
                self.propose_later("Reading the clips", move || {
                    let files = formats::open_all(&paths)?.into_iter();
                    let files = files.map(|(name, opened)| (name, opened.scene)).collect();
                    Ok(Borrowing::new(files, &scene).into())
                });
            }
            PreviewCommand::UsePairs(path) => self.use_pairs(&path),
            PreviewCommand::AddMeshesFrom(path) => self
                .propose_later("Reading the meshes", move || {
                    Ok(binding_of_meshes(formats::open(&path)?))
                }),
            PreviewCommand::AddPropFrom(path, bone) => {
                let scene = self.character.scene.clone();
                self.propose_later("Reading the prop", move || {
                    let prop = Prop::Added(garment(formats::open(&path)?));
                    Ok(Place::of(prop, bone.or_else(|| right_hand(&scene))).into())
                });
            }
            PreviewCommand::Revise(edits) => self.revise(edits),
            PreviewCommand::Apply => match &mut self.character.editing.preview {
                Some(preview) if preview.is_working() => preview.applies_when_done = true,
                _ => self.close_preview(),
            },
            PreviewCommand::Cancel => self.withdraw_preview(),
        }
    }

    /// Begins a preview of an edit that has to read other files first, which it does in the
    /// background.
    fn propose_later(
        &mut self,
        doing: &str,
        edit: impl FnOnce() -> Result<AnyEdit, LibraryError> + Send + 'static,
    ) {
        self.character.editing.other_file = Some(self.workers.spawn(doing, move |_| Some(edit())));
    }

    fn use_pairs(&mut self, path: &Path) {
        let Some(mut borrowing) = self
            .edit_preview()
            .and_then(EditPreview::borrowing)
            .cloned()
        else {
            return;
        };
        let map =
            formats::read_file(path, PairMap::MOST_BYTES).map(|bytes| PairMap::from_json(&bytes));
        match map {
            Ok(Ok(map)) => {
                borrowing.given = map;
                self.work_out(vec![borrowing.into()]);
            }
            Ok(Err(cause)) => self.report_error(format!("cannot open {}: {cause}", path.display())),
            Err(cause) => self.report_error(format!("cannot open {}: {cause}", path.display())),
        }
    }

    fn open_preview(&mut self, edits: Vec<AnyEdit>) {
        let character = &mut self.character;
        let before = character.scene.clone();
        let curve_job = match edits.first().and_then(AnyEdit::get) {
            Some(Reduce { keep, .. }) => {
                let scene = before.clone();
                let keep = keep.clone();
                let locked = character.locked.clone();
                Some(self.workers.spawn("Weighing the bones", move |progress| {
                    Some(reduction_curve(&scene, &keep, &locked, progress))
                }))
            }
            _ => None,
        };
        character.editing.preview = Some(EditPreview {
            id: Revision::next(),
            edits: Vec::new(),
            label: String::new(),
            before,
            outcome: None,
            curve: None,
            curve_job,
            job: None,
            sketch: None,
            applies_when_done: false,
            start: character.history.state(),
            state: character.history.state(),
            undone: Undone::default(),
        });
        self.work_out(edits);
    }

    /// A sketch that is under way is never cancelled, or a steady drag would show nothing.
    fn revise(&mut self, edits: Vec<AnyEdit>) {
        let rules = self.preview_rules();
        let Character { editing, scene, .. } = &mut self.character;
        let Some(preview) = editing
            .preview
            .as_mut()
            .filter(|preview| preview.anchor(&scene.rig).is_some() && edits.len() == 1)
        else {
            return self.work_out(edits);
        };
        preview.edits = edits;
        preview.job = None;
        if preview.sketch.is_none() {
            let edit = preview.edits[0].clone();
            let before = preview.before.clone();
            let sketched = edit.clone();
            preview.label = edit.label(&before.rig);
            let job = self.workers.spawn(&preview.label, move |progress| {
                Some(
                    sketched
                        .make(&before, &Context::new(&rules, progress))
                        .map(|edited| edited.scene),
                )
            });
            preview.sketch = Some(Sketch { edit, job });
        }
    }

    fn poll_sketch(&mut self) {
        let Some(mut preview) = self.character.editing.preview.take() else {
            return;
        };
        let Some(Poll::Ready(result)) = preview.sketch.as_ref().map(|sketch| sketch.job.poll())
        else {
            self.character.editing.preview = Some(preview);
            return;
        };
        if let Some(Ok(scene)) = result {
            self.show_result(&mut preview, Some(scene));
        }
        let edits = preview.edits.clone();
        let is_latest = preview
            .sketch
            .take()
            .is_some_and(|sketch| edits == [sketch.edit]);
        self.character.editing.preview = Some(preview);
        if is_latest {
            self.work_out(edits)
        } else {
            self.revise(edits)
        }
    }

    fn preview_rules(&self) -> Rules {
        Rules {
            locked: self.character.locked.clone(),
            ..Rules::default()
        }
    }

    fn work_out(&mut self, edits: Vec<AnyEdit>) {
        let rules = self.preview_rules();
        let Some(preview) = &mut self.character.editing.preview else {
            return;
        };
        let before = preview.before.clone();
        let document = self.character.file.document.clone();
        preview.label = edits
            .first()
            .map(|first| first.label(&before.rig))
            .unwrap_or_default();
        preview.edits.clone_from(&edits);
        preview.job = Some(self.workers.spawn(&preview.label, move |progress| {
            let outcome = evaluate(&edits, &before, &rules, &document, progress);
            progress.is_wanted()?;
            Some(outcome)
        }));
    }

    pub(in crate::editor) fn poll_other_file(&mut self) {
        if self.is_working_on_edit() {
            return;
        }
        match Job::finish(&mut self.character.editing.other_file) {
            Some(Ok(edit)) => self.propose(PreviewCommand::Open(vec![edit])),
            Some(Err(error)) => self.apply(FileCommand::Report(format!("Rigscope {error}"))),
            None => {}
        }
    }

    pub(in crate::editor) fn poll_preview(&mut self) {
        // Another edit, or an undo, has moved the history on.
        let state = self.character.history.state();
        self.character
            .editing
            .preview
            .take_if(|preview| preview.state != state);
        self.poll_sketch();
        let Some(preview) = &mut self.character.editing.preview else {
            return;
        };
        if let Some(curve) = Job::finish(&mut preview.curve_job) {
            preview.curve = Some(curve);
        }
        let Some(Poll::Ready(outcome)) = preview.job.as_ref().map(Job::poll) else {
            return;
        };
        preview.job = None;
        match outcome {
            Some(outcome) => self.show_outcome(outcome),
            None => self.withdraw_preview(),
        }
        self.resume_edits();
    }

    fn show_outcome(&mut self, outcome: Result<(Scene, PreviewResult), EditError>) {
        let Some(mut preview) = self.character.editing.preview.take() else {
            return;
        };
        self.show_result(
            &mut preview,
            outcome.as_ref().ok().map(|(scene, _)| scene.clone()),
        );
        preview.outcome = Some(outcome.map(|(_, result)| result));
        self.show_added_clip(&preview.before);
        self.message = format!("Previewing: {}", preview.label);
        let closes = std::mem::take(&mut preview.applies_when_done)
            && matches!(preview.outcome, Some(Ok(_)));
        self.character.editing.preview = Some(preview);
        if closes {
            self.close_preview();
        }
    }

    /// Puts a result in the place of the preview's step. Without one, the step is only taken back.
    fn show_result(&mut self, preview: &mut EditPreview, scene: Option<Scene>) {
        self.take_back(preview);
        if let Some(scene) = scene {
            preview.undone = self.character.history.take_undone();
            self.extend_gesture(preview.label.clone(), scene);
            self.end_gesture();
        }
        self.character.refresh(self.settings.engine, &self.workers);
        preview.state = self.character.history.state();
    }

    fn show_added_clip(&mut self, before: &Scene) {
        let clips = &self.character.scene.rig.clips;
        let playback = &self.character.view.playback;
        let first_added = clips
            .iter()
            .position(|clip| before.rig.clip_place(clip.id).is_none());
        if let Some(clip) = first_added
            && (playback.clip < clip || playback.state() != State::Clip)
        {
            self.pose(PoseCommand::ChooseClip(clip));
        }
    }

    fn take_back(&mut self, preview: &mut EditPreview) {
        let character = &mut self.character;
        if preview.changes_anything() {
            character.history.forget_last_step(&mut character.scene);
        }
        character
            .history
            .restore_undone(std::mem::take(&mut preview.undone));
    }

    fn close_preview(&mut self) {
        let Some(mut preview) = self.character.editing.preview.take() else {
            return;
        };
        match &preview.outcome {
            Some(Ok(result)) if preview.changes_anything() && preview.keeps_poses() => {
                self.message = result.lines.first().cloned().unwrap_or(preview.label)
            }
            Some(Ok(result)) if preview.changes_anything() => {
                self.message = format!("{}. {}", preview.label, result.movement.sentence())
            }
            _ => {
                self.take_back(&mut preview);
                self.message = "Nothing changed".to_owned();
                return;
            }
        }
        // A bone that was just added is ready to be painted, or to get a prop.
        if preview.edits.iter().any(AnyEdit::is::<AddBone>) {
            let added = NodeId::new(preview.before.rig.nodes.len());
            self.apply(SelectCommand::Bone(Some(added)));
        }
    }

    pub(in crate::editor) fn withdraw_preview(&mut self) {
        if self.edit_preview().is_some()
            && let Some(mut preview) = self.character.editing.preview.take()
        {
            self.take_back(&mut preview);
            self.message = format!("Cancelled {}", preview.label);
            // An edit that began during the preview works on its result, and would bring that back.
            if let Some(abandoned) = self.character.editing.abandon() {
                self.message += &format!(", together with {abandoned}");
            }
            self.resume_edits();
        }
    }

    /// Saving keeps what is shown.
    pub(in crate::editor) fn keep_preview(&mut self) {
        self.character
            .editing
            .preview
            .take_if(|preview| !preview.is_working());
    }
}

fn garment(other: Opened) -> Garment {
    Garment {
        name: other.document.file_name(),
        rig: other.scene.rig,
        pack: other.document.asset_pack().into(),
    }
}

/// The edit that adds the meshes of another file.
fn binding_of_meshes(other: Opened) -> AnyEdit {
    Binding {
        garment: Some(garment(other)),
        ..Binding::of(BindScope::Meshes(Vec::new()))
    }
    .into()
}
