//! The repository can be checked out on Windows and macOS.

use std::collections::BTreeMap;
use std::path::Path;

/// The files in a folder of the repository, without those that tools make.
fn paths_in(folder: &str) -> Vec<String> {
    let entries = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder).read_dir().unwrap().map(Result::unwrap);
    entries
        .filter(|entry| ![".git", "target", "dist", "node_modules"].iter().any(|made| entry.file_name() == *made))
        .flat_map(|entry| {
            let path = format!("{folder}{}", entry.file_name().display());
            if entry.file_type().unwrap().is_dir() { paths_in(&format!("{path}/")) } else { vec![path] }
        })
        .collect()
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
    for path in paths_in("") {
        assert!(!path.split('/').any(windows_refuses), "{path}");
    }
}

#[test]
fn no_two_files_or_folders_differ_only_in_letter_case() {
    let (paths, mut seen) = (paths_in(""), BTreeMap::new());
    assert!(paths.contains(&"tests/portable_paths.rs".to_owned()));
    for path in &paths {
        for part in path.match_indices('/').map(|(end, _)| &path[..end]).chain([path.as_str()]) {
            assert_eq!(*seen.entry(part.to_lowercase()).or_insert(part), part);
        }
    }
}
