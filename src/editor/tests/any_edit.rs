//! Every kind of edit, sent to the editor as the window sends it, with parameters from a seed.

use std::collections::BTreeSet;

use super::model_changes::move_bone;
use super::*;
use crate::model::{Interpolation, NodeId, Scene, bone_weight};
use crate::ops::binding::{BindScope, Binding, Garment, WeightSource};
use crate::ops::clips::{Borrowing, KeyAddress, KeyChange, KeyEdit};
use crate::ops::fixtures::{any_bone, pick, with_any_parameters};
use crate::ops::props::{Place, Prop, Unbind};
use crate::ops::skeleton::edits::FitSkins;
use crate::ops::{AnyEdit, Delta, EDITS, Listed, Named, Rename, Subject};

enum Request {
    AtOnce(EditCommand),
    Previewed(AnyEdit),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outcome {
    Changed,
    NothingToDo,
    Refused,
}

/// Takes a seed. It returns `None` where the scene has nothing that it could change.
type Unlisted = fn(&Scene, usize) -> Option<Request>;

/// The edits that need a tool or another file, and so are not in `EDITS`.
const UNLISTED: &[Unlisted] = &[
    set_row,
    rename,
    edit_keys,
    borrow_clip,
    bind,
    add_garment,
    fit_skins,
    place,
    unbind,
    fix_all,
];

pub fn kind_count() -> usize {
    EDITS.len() + UNLISTED.len()
}

/// Makes one kind of edit, and checks what must hold after any: it is at most one step, a refusal
/// changes nothing, sums stay 1, and locked weights and hidden meshes stay as they are.
pub fn make_any(editor: &mut Editor, kind: usize, seed: usize) -> Outcome {
    let before = editor.character.scene.clone();
    let steps_before = editor.character.history.done();
    let request = match EDITS.get(kind) {
        Some(listed) => Some(listed_request(listed, &before, seed)),
        None => UNLISTED[kind - EDITS.len()](&before, seed),
    };
    let Some(request) = request else {
        return Outcome::NothingToDo;
    };
    let is_scoped = matches!(request, Request::AtOnce(EditCommand::Operate(..)));
    let was_refused = send(editor, request);

    let character = &editor.character;
    let has_changed = !Delta::between(&before, &character.scene).is_empty();
    assert_eq!(
        character.history.done(),
        steps_before + usize::from(has_changed)
    );
    assert!(!(was_refused && has_changed));
    assert!(has_bad_sum(&before) || !has_bad_sum(&character.scene));
    // Where two slots of a vertex become one, its row is normalized again, which may round a locked
    // weight in its last bit.
    let lost_bones = character.scene.rig.bones().count() < before.rig.bones().count();
    let slack = if lost_bones { f32::EPSILON } else { 0.0 };
    assert_locks_held(&before, &character.scene, &character.locked, slack);
    if is_scoped {
        assert_hidden_kept(&before, &character.scene, &character.shown_parts());
    }
    match (was_refused, has_changed) {
        (true, _) => Outcome::Refused,
        (false, true) => Outcome::Changed,
        (false, false) => Outcome::NothingToDo,
    }
}

fn listed_request(listed: &Listed, scene: &Scene, seed: usize) -> Request {
    let edit = with_any_parameters(listed, scene, seed);
    match listed.declaration.subject {
        Subject::Weights => {
            let needs_selection = listed.declaration.needs_selection;
            let scope = if needs_selection || seed.is_multiple_of(3) {
                Scope::Selection
            } else {
                Scope::Visible
            };
            Request::AtOnce(EditCommand::Operate(edit, scope))
        }
        _ if listed.declaration.is_previewed => Request::Previewed(edit),
        _ => Request::AtOnce(EditCommand::Make(edit)),
    }
}

/// Returns whether the user was told that it cannot be made.
fn send(editor: &mut Editor, request: Request) -> bool {
    match request {
        Request::AtOnce(command) => {
            run(editor, command);
            let was_refused = matches!(editor.prompt(), Some(Prompt::Failure(_)));
            if editor.prompt().is_some() {
                run(editor, FileCommand::Answer(Answer::Cancel));
            }
            was_refused
        }
        Request::Previewed(edit) => {
            run(editor, PreviewCommand::Open(vec![edit]));
            let was_refused = matches!(editor.edit_preview().unwrap().outcome, Some(Err(_)));
            run(editor, PreviewCommand::Apply);
            was_refused
        }
    }
}

fn has_bad_sum(scene: &Scene) -> bool {
    scene
        .rig
        .skinned_vertices()
        .any(|vertex| scene.has_bad_sum(vertex))
}

fn assert_locks_held(before: &Scene, after: &Scene, locked: &BTreeSet<NodeId>, slack: f32) {
    for &bone in locked {
        for vertex in before.rig.skinned_vertices() {
            // An edit may have moved a mesh to another node, which renumbers the parts.
            let surface = before.rig.parts[vertex.part()].surface;
            let mut parts = after.rig.skinned_parts();
            let Some(part) = parts.find(|&part| after.rig.parts[part].surface == surface) else {
                assert_eq!(
                    bone_weight(before, bone, vertex),
                    0.0,
                    "a mesh lost its skin"
                );
                continue;
            };
            let same = VertexId::new(part, vertex.in_surface());
            let change = bone_weight(after, bone, same) - bone_weight(before, bone, vertex);
            assert!(
                change.abs() <= slack,
                "{bone:?} on {vertex:?} changed by {change}"
            );
        }
    }
}

fn assert_hidden_kept(before: &Scene, after: &Scene, is_shown: &[bool]) {
    for part in before.rig.skinned_parts().filter(|&part| !is_shown[part]) {
        for vertex in before.rig.vertices_of(part) {
            assert_eq!(after.row(vertex), before.row(vertex), "{vertex:?}");
        }
    }
}

/// Selects a run of vertices, which may cross from one mesh into the next.
pub fn select_some(editor: &mut Editor, seed: usize) {
    let all = Vec::from_iter(editor.character.scene.rig.skinned_vertices());
    let run_of = all
        .iter()
        .skip(seed * 31 % all.len())
        .take(1 + all.len() / 3);
    run(
        editor,
        SelectCommand::Vertices(run_of.copied().collect(), Combine::Replace),
    );
}

/// Locks one bone or, for a third of the seeds, none.
pub fn lock_some(editor: &mut Editor, seed: usize) {
    let mut locked = BTreeSet::new();
    if !seed.is_multiple_of(3) {
        locked.extend(any_bone(&editor.character.scene.rig, seed / 3));
    }
    run(editor, Command::Lock(locked));
}

/// Hides one part, or none.
pub fn hide_some(editor: &mut Editor, seed: usize) {
    let count = editor.character.scene.rig.parts.len();
    let hidden = seed % (count + 1);
    run(
        editor,
        Command::ShowParts((0..count).map(|part| part != hidden).collect()),
    );
}

fn set_row(scene: &Scene, seed: usize) -> Option<Request> {
    let vertex = pick(scene.rig.skinned_vertices(), seed)?;
    let joints = scene.rig.skin_of(vertex.part())?.joints.len();
    let slots: Vec<_> = (0..=seed % 6)
        .map(|step| (((seed + step) % joints) as u16, 1.0 + step as f32))
        .collect();
    Some(Request::AtOnce(EditCommand::SetRow {
        vertex,
        row: row(&slots),
    }))
}

fn rename(scene: &Scene, seed: usize) -> Option<Request> {
    let rig = &scene.rig;
    let named = match seed % 3 {
        0 => Named::Bone(any_bone(rig, seed / 3)?),
        1 => Named::Mesh(pick(&rig.parts, seed / 3)?.node),
        _ => Named::Clip(pick(&rig.clips, seed / 3)?.id),
    };
    let new_names = vec![(named, format!("\"腕\" {seed}"))];
    Some(Request::AtOnce(EditCommand::Make(
        Rename { new_names }.into(),
    )))
}

fn edit_keys(scene: &Scene, seed: usize) -> Option<Request> {
    let clip = pick(&scene.rig.clips, seed / 7)?;
    let channel = pick(&clip.channels, seed / 3)?;
    let node = channel.node;
    let property = channel.property;
    let changes = [
        KeyChange::Move {
            secs: 0.2,
            property,
            by: 0.4,
        },
        KeyChange::SetValue(0.5),
        KeyChange::Add,
        KeyChange::Delete,
        KeyChange::Smooth,
        KeyChange::Flatten,
        KeyChange::Interpolate(Interpolation::CubicSpline),
        KeyChange::Interpolate(Interpolation::Step),
        KeyChange::Slopes {
            arriving: Some(1.0),
            leaving: None,
        },
    ];
    let change = pick(changes, seed)?;
    let time_secs = pick(channel.times_secs.iter(), seed / 11)?
        + if change == KeyChange::Add { 0.01 } else { 0.0 };
    let keys = vec![KeyAddress {
        node,
        property,
        component: 0,
        time_secs,
    }];
    let edit = KeyEdit {
        clip: clip.id,
        keys,
        is_raw: seed.is_multiple_of(2),
        change,
    };
    Some(Request::AtOnce(EditCommand::Make(edit.into())))
}

/// From the same rig, or from one with a bone that rests elsewhere.
fn borrow_clip(scene: &Scene, seed: usize) -> Option<Request> {
    let lender = if seed.is_multiple_of(2) {
        scene.clone()
    } else {
        move_bone(scene, seed)?
    };
    let mut borrowing = Borrowing::new(vec![("other.glb".to_owned(), lender)], scene);
    for is_chosen in borrowing.lenders[0].is_chosen.iter_mut().skip(1) {
        *is_chosen = false;
    }
    Some(Request::Previewed(borrowing.into()))
}

fn bind(scene: &Scene, seed: usize) -> Option<Request> {
    let vertex = pick(scene.rig.vertices(), seed)?;
    let scopes = [
        BindScope::Meshes(vec![scene.rig.parts[vertex.part()].node]),
        BindScope::Vertices([vertex].into()),
    ];
    let mut bones = None;
    if seed.is_multiple_of(5) {
        bones = Some([any_bone(&scene.rig, seed)?].into());
    }
    let binding = Binding {
        source: pick(
            [WeightSource::Auto, WeightSource::Bones, WeightSource::Body],
            seed / 2,
        )?,
        bones,
        ..Binding::of(pick(scopes, seed)?)
    };
    Some(Request::Previewed(binding.into()))
}

fn badge() -> Garment {
    let other = crate::formats::open_bytes("badge.gltf", crate::formats::tests::badge()).unwrap();
    Garment {
        name: "badge.gltf".to_owned(),
        rig: other.scene.rig,
        pack: other.document.asset_pack().into(),
    }
}

fn add_garment(_: &Scene, _: usize) -> Option<Request> {
    let binding = Binding {
        garment: Some(badge()),
        ..Binding::of(BindScope::Meshes(Vec::new()))
    };
    Some(Request::Previewed(binding.into()))
}

fn fit_skins(scene: &Scene, seed: usize) -> Option<Request> {
    let most = pick(1..scene.rig.bones().count(), seed)?;
    Some(Request::Previewed(FitSkins { most }.into()))
}

/// A bone, the first rigid mesh or an added prop.
fn place(scene: &Scene, seed: usize) -> Option<Request> {
    let rigid = scene
        .rig
        .parts
        .iter()
        .find(|part| part.skin.is_none())
        .map(|part| part.node);
    let props = any_bone(&scene.rig, seed)
        .into_iter()
        .chain(rigid)
        .map(Prop::Node)
        .chain([Prop::Added(badge())]);
    let place = Place {
        turn_degrees: glam::Vec3::splat(seed as f32),
        scale: 1.5,
        ..Place::of(pick(props, seed)?, any_bone(&scene.rig, seed / 3))
    };
    Some(Request::Previewed(place.into()))
}

/// The last skinned mesh stays, since the other steps need one.
fn unbind(scene: &Scene, seed: usize) -> Option<Request> {
    let rig = &scene.rig;
    let holders = crate::model::sorted_set(
        rig.skinned_parts()
            .map(|part| rig.parts[part].node)
            .collect(),
    );
    let node = pick(holders.into_iter().skip(1), seed)?;
    Some(Request::Previewed(Unbind { node, bone: None }.into()))
}

fn fix_all(_: &Scene, _: usize) -> Option<Request> {
    Some(Request::AtOnce(EditCommand::FixAll))
}

#[test]
fn every_listed_edit_can_be_made_on_the_sample_with_a_bone_locked_and_a_mesh_hidden() {
    let mut editor = opened(Origin::FaultySample);
    for (kind, listed) in EDITS.iter().enumerate() {
        if !(listed.declaration.applies_to)(&editor.character.scene.rig) {
            continue;
        }
        let mut outcomes = Vec::new();
        for seed in [1, 14, 38] {
            select_some(&mut editor, seed * 100);
            lock_some(&mut editor, seed * 3 + 1);
            hide_some(&mut editor, seed);
            let outcome = make_any(&mut editor, kind, seed);
            outcomes.push(outcome);
            if outcome == Outcome::Changed {
                run(&mut editor, Command::Step(-1));
            }
            // The edits of weights are quick, and have the most ways to break a lock.
            if outcome != Outcome::Refused && listed.declaration.subject != Subject::Weights {
                break;
            }
        }
        let name = listed.declaration.name;
        assert!(
            outcomes.iter().any(|&outcome| outcome != Outcome::Refused),
            "{name}: {outcomes:?}"
        );
    }
}
