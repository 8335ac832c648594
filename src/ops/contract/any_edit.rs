//! An edit of any type, and the steps that are taken round every edit so that none can forget
//! them.

use std::any::Any;
use std::fmt::Debug;

use super::context::Context;
use super::declaration::{Declaration, Subject};
use super::edit::{Anchor, Edit, Edited};
use super::error::EditError;
use super::parameter::Parameter;
use crate::model::{ClipId, Rig, Scene};

#[derive(Debug)]
pub struct AnyEdit {
    edit: Box<dyn Erased>,
    /// The clips that it is meant for. `None` stands for all.
    pub clips: Option<Vec<ClipId>>,
}

impl AnyEdit {
    /// Makes the edit. This is the only way in which the window and the commands run one.
    pub fn make(&self, scene: &Scene, context: &Context) -> Result<Edited, EditError> {
        self.check(&scene.rig)?;
        let context = Context {
            clips: self.clips.as_deref(),
            ..*context
        };
        let result = self.edit.run(scene, &context);
        // An edit that was cancelled may have stopped halfway.
        context.progress.is_wanted().ok_or(EditError::Cancelled)?;
        let mut edited = result?;
        if self.declaration().subject == Subject::Weights
            && let Some(scope) = context.vertices
        {
            edited.scene = scope.confine(scene, edited.scene);
            edited
                .remarks
                .extend(scope.reservations(scene, context.rules));
        }
        Ok(edited)
    }

    /// Whether every parameter is given and within its limits.
    pub fn check(&self, rig: &Rig) -> Result<(), EditError> {
        let edit = self.declaration().name;
        for parameter in self.edit.cloned().parameters() {
            if let Some(advice) = parameter.if_missing
                && parameter.value.is_missing(rig)
            {
                return Err(EditError::Missing { edit, advice });
            }
            if let Some(limits) = parameter.value.broken_limits() {
                return Err(EditError::OutOfRange {
                    edit,
                    parameter: parameter.label,
                    limits,
                });
            }
        }
        Ok(())
    }

    /// The same edit, for just these clips.
    pub fn of_clips(self, clips: impl Into<Vec<ClipId>>) -> Self {
        Self {
            clips: Some(clips.into()),
            ..self
        }
    }

    pub fn declaration(&self) -> &'static Declaration {
        self.edit.declaration()
    }

    pub fn parameters(&mut self) -> Vec<Parameter<'_>> {
        self.edit.parameters()
    }

    pub fn label(&self, rig: &Rig) -> String {
        self.edit.label(rig)
    }

    pub fn effort(&self, vertices: usize, all: usize) -> usize {
        self.edit.effort(vertices, all)
    }

    pub fn fits_any_clip(&self) -> bool {
        self.edit.fits_any_clip()
    }

    pub fn anchor(&self, before: &Rig, result: &Rig) -> Option<Anchor> {
        self.edit.anchor(before, result)
    }

    pub fn is<T: Edit>(&self) -> bool {
        self.get::<T>().is_some()
    }

    pub fn get<T: Edit>(&self) -> Option<&T> {
        (&*self.edit as &dyn Any).downcast_ref()
    }

    pub fn get_mut<T: Edit>(&mut self) -> Option<&mut T> {
        (&mut *self.edit as &mut dyn Any).downcast_mut()
    }
}

impl<T: Edit> From<T> for AnyEdit {
    fn from(edit: T) -> Self {
        Self {
            edit: Box::new(edit),
            clips: None,
        }
    }
}

impl Clone for AnyEdit {
    fn clone(&self) -> Self {
        Self {
            edit: self.edit.cloned(),
            clips: self.clips.clone(),
        }
    }
}

impl PartialEq for AnyEdit {
    fn eq(&self, other: &Self) -> bool {
        self.clips == other.clips && self.edit.equals(other)
    }
}

/// [`Edit`] in a form that can be boxed, which a trait with a constant cannot be.
trait Erased: Any + Debug + Send + Sync {
    fn declaration(&self) -> &'static Declaration;
    fn run(&self, scene: &Scene, context: &Context) -> Result<Edited, EditError>;
    fn parameters(&mut self) -> Vec<Parameter<'_>>;
    fn label(&self, rig: &Rig) -> String;
    fn effort(&self, vertices: usize, all: usize) -> usize;
    fn fits_any_clip(&self) -> bool;
    fn anchor(&self, before: &Rig, result: &Rig) -> Option<Anchor>;
    fn cloned(&self) -> Box<dyn Erased>;
    fn equals(&self, other: &AnyEdit) -> bool;
}

impl<T: Edit> Erased for T {
    fn declaration(&self) -> &'static Declaration {
        const { &T::DECLARATION }
    }

    fn run(&self, scene: &Scene, context: &Context) -> Result<Edited, EditError> {
        Edit::run(self, scene, context)
    }

    fn parameters(&mut self) -> Vec<Parameter<'_>> {
        Edit::parameters(self)
    }

    fn label(&self, rig: &Rig) -> String {
        Edit::label(self, rig)
    }

    fn effort(&self, vertices: usize, all: usize) -> usize {
        Edit::effort(self, vertices, all)
    }

    fn fits_any_clip(&self) -> bool {
        Edit::fits_any_clip(self)
    }

    fn anchor(&self, before: &Rig, result: &Rig) -> Option<Anchor> {
        Edit::anchor(self, before, result)
    }

    fn cloned(&self) -> Box<dyn Erased> {
        Box::new(self.clone())
    }

    fn equals(&self, other: &AnyEdit) -> bool {
        other.get() == Some(self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::fixtures::{row, tube};
    use crate::model::{JointSlot, PartId, VertexId};
    use crate::ops::fixtures::make;
    use crate::ops::{Delta, ResolvedScope, Rules, Targets, Value};
    use crate::progress::Progress;

    /// An edit that heeds neither its scope nor being cancelled.
    #[derive(Clone, Debug, PartialEq)]
    struct Careless {
        slot: usize,
    }

    impl Edit for Careless {
        const DECLARATION: Declaration =
            Declaration::new(Subject::Weights, "Careless", "Put everything on one slot");

        fn parameters(&mut self) -> Vec<Parameter<'_>> {
            vec![Parameter::new(
                "Slot",
                "",
                Value::Count {
                    count: &mut self.slot,
                    most: 2,
                },
            )]
        }

        fn run(&self, scene: &Scene, _: &Context) -> Result<Edited, EditError> {
            let all = Targets::everything(scene).vertices;
            Ok(scene
                .with_rows(&all, |_, _| Some(row(&[(self.slot as u16, 1.0)])))
                .into())
        }
    }

    #[test]
    fn no_edit_can_forget_its_limits_a_hidden_mesh_or_being_cancelled() {
        let scene = tube(3);
        let edit = AnyEdit::from(Careless { slot: 2 });
        let first = VertexId::new(PartId(0), Default::default());
        assert_eq!(
            make(&scene, edit.clone())
                .unwrap()
                .scene
                .row(first)
                .weight_of(JointSlot(2)),
            1.0
        );
        assert_eq!(
            make(&scene, Careless { slot: 3 })
                .err()
                .unwrap()
                .to_string(),
            "cannot start Careless: \"Slot\" must be a whole number from 1 to 2"
        );

        let rules = Rules::default();
        let progress = Progress::default();
        let context = Context::new(&rules, &progress);
        let hidden = ResolvedScope::new(&scene.rig, vec![first].into(), &[false]);
        let edited = edit.make(&scene, &context.within(&hidden)).unwrap();
        assert!(Delta::between(&scene, &edited.scene).is_empty());
        assert_eq!(edited.remarks, ["left 1 vertex on hidden meshes alone"]);

        progress.cancel();
        assert!(matches!(
            edit.make(&scene, &context),
            Err(EditError::Cancelled)
        ));
    }
}
