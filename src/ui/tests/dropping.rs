//! Files that are dropped on the window.

use std::path::Path;

use super::driver::User;
use crate::editor::{FileCommand, Origin};

fn drop_file(user: &mut User, file: &str) {
    user.send(FileCommand::Drop(vec![
        Path::new(env!("CARGO_MANIFEST_DIR")).join(file),
    ]));
}

#[test]
fn a_dropped_file_is_used_for_what_it_holds_and_the_user_is_asked_where_that_is_open() {
    let mut user = User::start(Origin::Sample);
    drop_file(&mut user, "assets/first-sample.glb");
    assert_eq!(user.character().file.handle().name(), "first-sample.glb");

    drop_file(&mut user, "tests/fixtures/figure.bvh");
    assert!(user.sees("Add Clips from figure.bvh"));
    user.click("Cancel");

    drop_file(&mut user, "assets/sample.glb");
    assert!(user.sees("sample.glb holds a character with clips"));
    user.click("Add Its Clips");
    assert!(user.sees("Add Clips from sample.glb"));
    user.click("Cancel");

    drop_file(&mut user, "assets/sample.glb");
    user.click("Open");
    assert_eq!(user.character().file.handle().name(), "sample.glb");
}
