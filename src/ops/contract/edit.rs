//! The trait that an edit implements, and what it returns.

use std::fmt::Debug;

use glam::Vec3;

use super::context::Context;
use super::declaration::Declaration;
use super::error::EditError;
use super::parameter::Parameter;
use crate::model::{NodeId, Rig, Scene};
use crate::symptoms::Verdict;

pub trait Edit: Clone + Debug + PartialEq + Send + Sync + 'static {
    const DECLARATION: Declaration;

    /// Returns the edited scene, which shares all that it left alone.
    ///
    /// Callers go through `AnyEdit::make`, which checks the parameters first, and afterwards deals
    /// with hidden meshes and with cancelling.
    fn run(&self, scene: &Scene, context: &Context) -> Result<Edited, EditError>;

    /// The fields that a user sets. Forms draw them, and flags fill them in.
    fn parameters(&mut self) -> Vec<Parameter<'_>> {
        Vec::new()
    }

    /// Its name in the history.
    fn label(&self, _rig: &Rig) -> String {
        Self::DECLARATION.name.to_owned()
    }

    /// About how many vertices could be normalized in the time that it takes on `vertices` of a
    /// character of `all`. The window makes a costly edit in the background.
    fn effort(&self, vertices: usize, _all: usize) -> usize {
        vertices
    }

    /// False for an edit of clips whose parameters are times in one particular clip.
    fn fits_any_clip(&self) -> bool {
        true
    }

    /// Where the viewport puts its handles, for an edit that is made by dragging. `result` is the
    /// edit's latest, or the rig before it until there is one.
    fn anchor(&self, _before: &Rig, _result: &Rig) -> Option<Anchor> {
        None
    }
}

/// The place of the thing that an edit moves.
#[derive(Clone, Copy, Debug)]
pub struct Anchor {
    /// It is in the rest pose.
    pub place: Vec3,
    /// The node that carries that place into other poses.
    pub carrier: Option<NodeId>,
}

/// The result of an edit, and what it did.
pub struct Edited {
    pub scene: Scene,
    /// Whole sentences, for a preview or a command's report.
    pub lines: Vec<String>,
    /// Clauses for the status line, on what the user should know besides.
    pub remarks: Vec<String>,
    /// Replaces the edit's label, where that would not be true of the result.
    pub label: Option<String>,
    /// Why some of it was not made, where the rest was.
    pub refusals: Vec<EditError>,
    /// How each borrowed clip came out.
    pub verdicts: Vec<Verdict>,
}

impl From<Scene> for Edited {
    fn from(scene: Scene) -> Self {
        Self::new(scene, Vec::new())
    }
}

impl Edited {
    pub fn new(scene: Scene, lines: Vec<String>) -> Self {
        Self {
            scene,
            lines,
            remarks: Vec::new(),
            label: None,
            refusals: Vec::new(),
            verdicts: Vec::new(),
        }
    }

    /// The scene as it was, and a sentence on why.
    pub fn nothing(scene: &Scene, why: &str) -> Self {
        Self::new(scene.clone(), vec![why.to_owned()])
    }

    /// Puts a sentence before the others.
    pub fn headed(mut self, line: String) -> Self {
        self.lines.insert(0, line);
        self
    }
}
