//! The repository can be checked out on Windows and macOS.

use std::collections::BTreeMap;
use std::process::Command;

/// None in a copy that is no repository, such as a source archive.
fn tracked_paths() -> Option<Vec<String>> {
    let listed = Command::new("git").args(["ls-files", "-z"]).current_dir(env!("CARGO_MANIFEST_DIR")).output().ok()?;
    let paths = String::from_utf8(listed.stdout).unwrap();
    listed.status.success().then(|| paths.split_terminator('\0').map(str::to_owned).collect())
}

/// A device's name is reserved with any ending, too.
fn windows_refuses(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or_default().trim_end().to_ascii_lowercase();
    let is_device = matches!(
        stem.as_bytes(),
        b"con" | b"prn" | b"aux" | b"nul" | [b'c', b'o', b'm', b'0'..=b'9'] | [b'l', b'p', b't', b'0'..=b'9']
    );
    is_device || name.ends_with(['.', ' ']) || name.contains(|c: char| c.is_control() || r#"<>:"\|?*"#.contains(c))
}

#[test]
fn no_path_has_a_name_that_windows_refuses() {
    assert!(["con.rs", "COM1", "a:b", "a."].into_iter().all(windows_refuses) && !windows_refuses("connection.rs"));
    for path in tracked_paths().unwrap_or_default() {
        assert!(!path.split('/').any(windows_refuses), "{path}");
    }
}

#[test]
fn no_two_files_or_folders_differ_only_in_letter_case() {
    let (paths, mut seen) = (tracked_paths().unwrap_or_default(), BTreeMap::new());
    for path in &paths {
        for part in path.match_indices('/').map(|(end, _)| &path[..end]).chain([path.as_str()]) {
            assert_eq!(*seen.entry(part.to_lowercase()).or_insert(part), part);
        }
    }
}
