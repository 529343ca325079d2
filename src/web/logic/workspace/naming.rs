//! No two workspaces have one name.

use crate::numbers::counted;

const MOST_NAMED: usize = 4;

/// A workspace is called after its scenario, which may have no name.
pub fn workspace_name(name: &str) -> &str {
    if name.trim().is_empty() { "Untitled" } else { name }
}

/// Names that differ only in letter case or in spaces look the same in a menu.
pub fn taken_by<'a>(taken: &'a [String], wanted: &str) -> Option<&'a str> {
    let words = |name: &str| workspace_name(name).split_whitespace().map(str::to_lowercase).collect::<Vec<_>>();
    taken.iter().map(|name| workspace_name(name)).find(|name| words(name) == words(wanted))
}

pub fn unused_among(taken: &[String], wanted: &str) -> String {
    let mut names = std::iter::once(wanted.to_owned()).chain((2..).map(|number| format!("{wanted} {number}")));
    names.find(|name| taken_by(taken, name).is_none()).expect("there is no end to the names")
}

/// The name for a backup's workspace, which is then taken too.
pub fn restored_name(taken: &mut Vec<String>, name: &str) -> String {
    let name = match taken_by(taken, name) {
        Some(_) => unused_among(taken, &format!("{} (restored)", workspace_name(name))),
        None => name.to_owned(),
    };
    taken.push(name.clone());
    name
}

/// Says what a restore added. None stands for a workspace that cannot be opened.
pub fn restored_summary(names: &[Option<String>]) -> String {
    let mut listed: Vec<_> = names.iter().flatten().map(|name| format!("“{}”", workspace_name(name))).collect();
    let unreadable = names.len() - listed.len();
    if listed.len() > MOST_NAMED {
        let others = listed.split_off(MOST_NAMED - 1).len();
        listed.push(format!("{others} more"));
    }
    listed.extend((unreadable > 0).then(|| format!("{unreadable} that cannot be opened")));
    match names.len() as u64 {
        0 => "The backup holds no workspace.".to_owned(),
        count => format!("Added {} to the workspace menu: {}.", counted(count, "workspace"), listed.join(", ")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_taken_whatever_its_letter_case_and_spaces() {
        let taken = ["Load balancing", "load balancing 2", ""].map(String::from);
        assert_eq!(taken_by(&taken, " load  BALANCING"), Some("Load balancing"));
        assert_eq!(taken_by(&taken, "untitled"), Some("Untitled"));
        assert_eq!(unused_among(&taken, "Load balancing"), "Load balancing 3");
        assert_eq!(unused_among(&taken, "Mine"), "Mine");
    }

    #[test]
    fn a_restored_workspace_never_gets_a_name_that_is_taken() {
        let mut taken = vec!["Shop".to_owned()];
        let names = ["Shop", "Shop", "Bank", "Bank"].map(|name| restored_name(&mut taken, name));
        assert_eq!(names, ["Shop (restored)", "Shop (restored) 2", "Bank", "Bank (restored)"]);
    }

    #[test]
    fn a_restore_names_a_few_workspaces_and_counts_the_rest() {
        let names: Vec<_> =
            ["a", "b", "c", "d", "e"].map(|name| Some(name.to_owned())).into_iter().chain([None]).collect();
        let expected = "Added 6 workspaces to the workspace menu: “a”, “b”, “c”, 2 more, 1 that cannot be opened.";
        assert_eq!(restored_summary(&names), expected);
        assert_eq!(restored_summary(&[]), "The backup holds no workspace.");
    }
}
