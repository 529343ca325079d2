//! A rehearsal as a one-page report. Every part has a most number of lines, so that it stays on one sheet.

use super::{Harm, Rehearsal, Repair, Row};
use crate::plural::{counted, duration, grouped};
use crate::scenario::Scenario;
use crate::study::drawing::escaped;
use crate::study::one_page::{DISCLAIMER, document, link, list};

const MOST_ROWS: usize = 16;
const MOST_CAUSES: usize = 4;
const MOST_CHANGES: usize = 5;
const MOST_NOTES: usize = 6;

impl Row {
    /// `recovery_ms` for a table.
    pub fn recovery_in_words(&self) -> String {
        self.recovery_ms.map_or_else(|| "never".to_owned(), |ms| duration(ms as f64))
    }
}

impl Rehearsal {
    /// `scenario` is the one that was rehearsed. Its link leads to the page at `site`.
    pub fn to_html(&self, scenario: &Scenario, repair: Option<&Repair>, site: &str) -> String {
        let title = escaped(if self.name.is_empty() { "Untitled scenario" } else { &self.name });
        let forbid = crate::plural::listed(self.forbid.iter().map(|harm| harm.name().to_owned()).collect());
        let forbid = if forbid.is_empty() { "No harm is forbidden".to_owned() } else { format!("Forbidden: {forbid}") };
        let class = if self.survived() == self.rows.len() && self.has_traffic && self.harm_anyway.is_empty() {
            "met"
        } else {
            "missed"
        };
        let causes =
            self.findings().into_iter().take(MOST_CAUSES - usize::from(repair.is_some())).map(|(row, cell)| {
                let names = if cell.harmed.len() > 1 { format!(" ({})", cell.names()) } else { String::new() };
                format!(
                    "<p><b>{}</b>{} {}</p>",
                    escaped(&row.sentence(cell)),
                    escaped(&names),
                    escaped(&cell.cause.text)
                )
            });
        let causes: String = causes.collect();
        let open = link(scenario, site).map(|address| {
            format!(r#"<a href="{address}">Open this scenario in JMS Sandbox</a>, to play each failure. "#)
        });
        let parts = [
            format!(r#"<header><h1>{title}</h1><p class="soft">Failure rehearsal. {forbid}.</p></header>"#),
            format!(r#"<section class="verdict {class}"><h2>{}</h2></section>"#, escaped(&self.headline())),
            self.matrix(),
            if causes.is_empty() {
                causes
            } else {
                format!(r#"<section class="causes"><h2>Why</h2>{causes}</section>"#)
            },
            repair.map(repair_section).unwrap_or_default(),
            format!("<section><h2>What was tried</h2>{}</section>", list(self.scope(), MOST_NOTES, "")),
            format!(r#"<footer><p class="soft">{}{DISCLAIMER}</p></footer>"#, open.unwrap_or_default()),
        ];
        document(&title, include_str!("report.css"), &parts)
    }

    fn matrix(&self) -> String {
        let heads =
            Harm::ALL.map(|harm| format!(r#"<th scope="col" title="{}">{}</th>"#, harm.help(), harm.name())).concat();
        let line = |row: &Row| {
            let cells = Harm::ALL.map(|harm| match row.cell(harm) {
                None => "<td>0</td>".to_owned(),
                Some(cell) if self.is_failure(cell) => format!(r#"<td class="fails">✗ {}</td>"#, grouped(cell.count)),
                Some(cell) => format!(r#"<td class="harms">{}</td>"#, grouped(cell.count)),
            });
            format!(
                r#"<tr><th scope="row">{}</th>{}<td>{}</td></tr>"#,
                escaped(&row.fault),
                cells.concat(),
                row.recovery_in_words()
            )
        };
        let (shown, rest) = self.rows.split_at(self.rows.len().min(MOST_ROWS));
        let failing = rest.iter().filter(|row| self.failure(row).is_some()).count();
        let outcome = if failing == 0 { "which it survives".to_owned() } else { format!("{failing} not survived") };
        let rest = match rest.len() as u64 {
            0 => String::new(),
            more => format!(r#"<tr><th colspan="8">And {}, {outcome}.</th></tr>"#, counted(more, "more fault")),
        };
        let lines: String = shown.iter().map(line).collect();
        format!(
            r#"<table><tr><th scope="col">Fault</th>{heads}<th scope="col">recovery</th></tr>{lines}{rest}</table>"#
        )
    }
}

fn repair_section(repair: &Repair) -> String {
    let changes = repair
        .changes
        .iter()
        .map(|it| format!("{}: {}", if it.is_client { "Application" } else { "WebLogic" }, it.words));
    let after = repair.after.iter().map(|after| format!("Afterwards: {}", after.headline()));
    format!(
        r#"<section><h2>Repair</h2><p class="line">{}</p>{}{}</section>"#,
        escaped(&repair.verdict()),
        list(changes.collect(), MOST_CHANGES, ""),
        list(after.chain(repair.costs.iter().map(|cost| format!("Cost: {cost}"))).collect(), MOST_CHANGES - 1, ""),
    )
}
