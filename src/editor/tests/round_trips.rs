//! Whatever is edited, undone and redone, the saved file and the recovery file hold what was in
//! memory.

use proptest::prelude::*;
use proptest::test_runner::TestRunner;

use super::any_edit::{Outcome, hide_some, kind_count, lock_some, make_any, select_some};
use super::model_changes::MODEL_CHANGES;
use super::portrait::assert_same_scene;
use super::*;
use crate::formats::tests::corpus::{corpus, validate};
use crate::model::fixtures::seeded;

const SEEDS: std::ops::Range<usize> = 0..1000;

#[derive(Clone, Debug)]
enum Step {
    Edit { kind: usize, seed: usize },
    ChangeModel { kind: usize, seed: usize },
    Lock { seed: usize },
    Hide { seed: usize },
    Undo,
    Redo,
    Save { as_glb: bool },
}

fn steps() -> impl Strategy<Value = Vec<Step>> {
    let step = prop_oneof![
        12 => (0..kind_count(), SEEDS).prop_map(|(kind, seed)| Step::Edit { kind, seed }),
        4 => (0..MODEL_CHANGES.len(), SEEDS)
            .prop_map(|(kind, seed)| Step::ChangeModel { kind, seed }),
        2 => SEEDS.prop_map(|seed| Step::Lock { seed }),
        1 => SEEDS.prop_map(|seed| Step::Hide { seed }),
        2 => Just(Step::Undo),
        1 => Just(Step::Redo),
        2 => any::<bool>().prop_map(|as_glb| Step::Save { as_glb }),
    ];
    prop::collection::vec(step, 1..24)
}

fn save_and_compare(editor: &mut Editor, path: &Path) {
    save_to(editor, path);
    assert_same_scene(&formats::open(path).unwrap().scene, &editor.character.scene);
}

/// Takes the steps on a model, checks what is saved and recovered, and leaves the outcome at
/// `result`. Returns what came of each edit.
fn follow(model: &Path, steps: &[Step], result: &Path) -> Vec<Outcome> {
    let folder = tempfile::tempdir().unwrap();
    let recovery = folder.path().join("recovery");
    let mut editor = window(&recovery, Origin::File(model.to_owned()));
    let original = editor.character.scene.clone();
    let mut outcomes = Vec::new();
    for step in steps {
        match *step {
            Step::Edit { kind, seed } => {
                select_some(&mut editor, seed);
                outcomes.push(make_any(&mut editor, kind, seed));
            }
            Step::Lock { seed } => lock_some(&mut editor, seed),
            Step::Hide { seed } => hide_some(&mut editor, seed),
            Step::ChangeModel { kind, seed } => {
                if let Some(edited) = MODEL_CHANGES[kind](&editor.character.scene, seed) {
                    editor.extend_gesture("An edit".to_owned(), edited);
                    run(&mut editor, Command::EndGesture);
                }
            }
            Step::Undo => run(&mut editor, Command::Step(-1)),
            Step::Redo => run(&mut editor, Command::Step(1)),
            Step::Save { as_glb } => save_and_compare(
                &mut editor,
                &folder.path().join(if as_glb { "a.glb" } else { "a.gltf" }),
            ),
        }
    }
    if editor.character.has_unsaved_edits() {
        let edited = editor.character.scene.clone();
        drop(editor);
        editor = window(&recovery, Origin::Sample);
        run(&mut editor, FileCommand::Answer(Answer::Restore));
        assert_same_scene(&editor.character.scene, &edited);
    }
    save_and_compare(&mut editor, result);

    run(&mut editor, Command::Step(-(steps.len() as isize)));
    let undone = folder.path().join("undone.glb");
    save_and_compare(&mut editor, &undone);
    assert_same_scene(&editor.character.scene, &original);
    let bytes = std::fs::read(model).unwrap();
    assert!(!bytes.starts_with(b"glTF") || std::fs::read(undone).unwrap() == bytes);
    outcomes
}

/// One run of random steps, and the file that it left.
struct Case {
    model: usize,
    steps: Vec<Step>,
    result: PathBuf,
    outcomes: Vec<Outcome>,
}

fn holds_on(models: &[PathBuf], cases_each: u32) {
    let folder = tempfile::tempdir().unwrap();
    let results = std::cell::RefCell::new(Vec::new());
    let cases = (0..models.len(), steps());
    let outcome =
        TestRunner::new(seeded(cases_each * models.len() as u32)).run(&cases, |(model, steps)| {
            let result = folder
                .path()
                .join(format!("{}.glb", results.borrow().len()));
            let outcomes = follow(&models[model], &steps, &result);
            results.borrow_mut().push(Case {
                model,
                steps,
                result,
                outcomes,
            });
            Ok(())
        });
    outcome.unwrap();

    let results = results.into_inner();
    let outcomes = Vec::from_iter(results.iter().flat_map(|case| &case.outcomes));
    let count = |wanted| {
        outcomes
            .iter()
            .filter(|&&&outcome| outcome == wanted)
            .count()
    };
    let [changed, refused] = [Outcome::Changed, Outcome::Refused].map(count);
    let tally = format!(
        "of {} edits, {changed} changed it and {refused} were refused",
        outcomes.len()
    );
    println!("{tally}");
    assert!(
        changed * 3 > outcomes.len() && refused * 3 < outcomes.len(),
        "{tally}"
    );

    let before = validate(models);
    let after = validate(&Vec::from_iter(
        results.iter().map(|case| case.result.clone()),
    ));
    for (Case { model, steps, .. }, report) in results.iter().zip(after) {
        for code in report.as_object().unwrap().keys() {
            assert!(
                !before[*model][code].is_null(),
                "{code} is new in {:?} after {steps:?}",
                models[*model]
            );
        }
    }
}

#[test]
fn any_edits_to_plain_interleaved_sparse_and_meshopt_files_come_back_whole() {
    let folder = tempfile::tempdir().unwrap();
    let unpointed = Builder::animated()
        .with(|built| _ = built.json["animations"].as_array_mut().unwrap().pop());
    let built = [
        ("plain.glb", Builder::animated()),
        ("as-bevy-reads.glb", unpointed),
        ("interleaved.glb", Builder::animated().interleaved()),
        ("sparse.glb", Builder::animated().sparse()),
        (
            "meshopt.glb",
            Builder::animated().compressed("EXT_meshopt_compression"),
        ),
    ];
    let models = built.map(|(name, built)| {
        std::fs::write(folder.path().join(name), built.glb()).unwrap();
        folder.path().join(name)
    });
    holds_on(&models, 40);
}

#[test]
#[ignore = "needs the corpus"]
fn any_edits_to_published_draco_and_meshopt_files_come_back_whole() {
    let names = [
        "rigged-simple-draco/RiggedSimple.gltf",
        "cesium-man-draco/CesiumMan.gltf",
        "wolf-gltfpack.glb",
        "orc-meshopt.glb",
    ];
    holds_on(&names.map(|name| corpus().join("characters").join(name)), 8);
}
