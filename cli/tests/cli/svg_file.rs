//! How `--svg` treats what is at its path.

use std::{
    fs::{self, File, Permissions},
    os::unix::fs::{PermissionsExt, symlink},
    path::Path,
    process::{Command, Stdio},
};

use tempfile::tempdir;

use crate::support::{EXAMPLE, Run, run, treecolor};

/// Saves a picture as `game.svg` in `folder`, after the shell has run `setup`.
fn save(folder: &Path, setup: &str) -> Run {
    let script = format!("{setup}; exec \"$0\" solve '{EXAMPLE}' -x 3 --svg game.svg");
    let mut shell = Command::new("sh");
    shell.args(["-c", &script, env!("CARGO_BIN_EXE_treecolor")]).current_dir(folder);
    Run::of(shell.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()), "")
}

fn is_picture(path: &Path) -> bool {
    fs::read_to_string(path).unwrap().trim_end().ends_with("</svg>")
}

#[test]
fn a_write_that_fails_leaves_the_old_picture_and_nothing_else() {
    let folder = tempdir().unwrap();
    let file = folder.path().join("game.svg");
    fs::write(&file, "old").unwrap();
    // A file may have one block, and a longer write fails instead of ending the process.
    let run = save(folder.path(), "trap '' XFSZ; ulimit -f 1");
    assert!(run.status == 1 && run.stderr.contains("cannot write game.svg"), "{run:?}");
    assert!(run.stdout.starts_with("The second player wins"), "{run:?}");
    assert_eq!(fs::read_to_string(file).unwrap(), "old");
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}

#[test]
fn a_new_file_follows_the_umask_and_an_old_one_keeps_its_permissions() {
    let folder = tempdir().unwrap();
    let file = folder.path().join("game.svg");
    let mode_after_saving = || {
        assert_eq!(save(folder.path(), "umask 022").status, 0);
        file.metadata().unwrap().permissions().mode() & 0o777
    };
    assert_eq!(mode_after_saving(), 0o644);
    fs::set_permissions(&file, Permissions::from_mode(0o660)).unwrap();
    assert_eq!(mode_after_saving(), 0o660);
}

#[test]
fn a_symbolic_link_stays_and_its_target_is_written() {
    let folder = tempdir().unwrap();
    let link = folder.path().join("game.svg");
    let pictures = folder.path().join("pictures");
    fs::create_dir(&pictures).unwrap();
    symlink("pictures/latest.svg", &link).unwrap();
    symlink("target.svg", pictures.join("latest.svg")).unwrap();
    // The target is missing the first time, and is replaced the second.
    for _ in 0..2 {
        assert_eq!(save(folder.path(), "true").status, 0);
        assert!(link.is_symlink() && is_picture(&pictures.join("target.svg")));
        fs::write(&link, "old").unwrap();
    }
}

#[test]
fn standard_output_gets_the_picture_and_the_answer() {
    let args = ["solve", EXAMPLE, "-x", "3", "--svg", "/dev/stdout"];
    let piped = run(&args, "").stdout;
    assert!(piped.contains("</svg>") && piped.contains("Answer: true"), "{piped}");

    let folder = tempdir().unwrap();
    let file = folder.path().join("out");
    Run::of(treecolor(&args).stdout(File::create(&file).unwrap()), "");
    assert_eq!(fs::read_to_string(file).unwrap(), piped);
}
