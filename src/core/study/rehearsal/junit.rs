//! A rehearsal as JUnit XML, for CI: a test case for each fault, which fails on a forbidden harm (REH-6).

use super::{Cell, Rehearsal, Row};
use crate::study::drawing::escaped;

impl Rehearsal {
    pub fn to_junit(&self) -> String {
        let told =
            |row: &Row, cell: &Cell| format!("{} {} Struck {}.\n", row.sentence(cell), cell.cause.text, cell.when());
        let is_skipped = |row: &&Row| row.runs == 0 && row.same_as.is_none();
        let case = |row: &Row| {
            let forbidden: Vec<_> = self.failing_cells(row).collect();
            let mut body = match forbidden.first() {
                Some(worst) => format!(
                    "\n      <failure type=\"{}\" message=\"{}\">{}</failure>",
                    worst.harm.name(),
                    escaped(&row.sentence(worst)),
                    escaped(&forbidden.iter().map(|cell| told(row, cell)).collect::<String>())
                ),
                None if is_skipped(&row) => "\n      <skipped message=\"The client does nothing.\"/>".to_owned(),
                None => String::new(),
            };
            let allowed: String =
                row.cells.iter().filter(|cell| !forbidden.contains(cell)).map(|cell| told(row, cell)).collect();
            if !allowed.is_empty() {
                body += &format!("\n      <system-out>{}</system-out>", escaped(&allowed));
            }
            format!("    <testcase classname=\"rehearsal\" name=\"{}\">{body}\n    </testcase>\n", escaped(&row.fault))
        };
        let failures = self.rows.iter().filter(|row| self.failing_cells(row).next().is_some()).count();
        let anyway = self.failure_without_fault().map(|text| format!("<failure message=\"{}\"/>", escaped(&text)));
        let (tests, failures) =
            (self.rows.len() + usize::from(self.is_strict), failures + usize::from(anyway.is_some()));
        let unharmed = self.is_strict.then(|| {
            format!(
                "    <testcase classname=\"rehearsal\" name=\"no fault\">{}</testcase>\n",
                anyway.unwrap_or_default()
            )
        });
        let counts = format!(r#"tests="{tests}" failures="{failures}" errors="0""#);
        format!(
            r#"<?xml version="1.0" encoding="UTF-8"?>
<testsuites {counts}>
  <testsuite name="{}" {counts} skipped="{}">
{}    <system-out>{}</system-out>
  </testsuite>
</testsuites>
"#,
            escaped(if self.name.is_empty() { "Failure rehearsal" } else { &self.name }),
            self.rows.iter().filter(is_skipped).count(),
            unharmed.into_iter().chain(self.rows.iter().map(case)).collect::<String>(),
            escaped(&[vec![self.headline()], self.scope()].concat().join("\n")),
        )
    }
}
