//! What the page asks of the readers, a second module that loads when it is first needed, and what they answer.
//!
//! Only that module calls `answer`, so the page's own links none of the readers.

use serde::{Deserialize, Serialize};

use jms_sandbox_core::domain::Topology;
use jms_sandbox_core::weblogic::diff::{self, DiffEntry, DiffOptions, DiffSide};
use jms_sandbox_core::weblogic::{Import, ImportNote, ImportNoteKind, Input, InputError};

/// Of the errors in the domain. The page lists them all.
const MOST_ERRORS: usize = 20;
/// The command line lists them all.
const MOST_DIFFERENCES: usize = 1000;

#[derive(Serialize, Deserialize)]
pub enum Request {
    /// Of one input. The answer is `Imported`.
    Import { with_demo: bool },
    /// Of two inputs. The answer is `DiffTable`.
    Diff(DiffOptions),
}

#[derive(Serialize, Deserialize)]
pub struct Imported {
    /// As JSON.
    pub scenario: String,
    /// None if the input was only a scenario.
    pub summary: Option<ImportSummary>,
}

#[derive(PartialEq, Serialize, Deserialize)]
pub struct ImportSummary {
    pub name: String,
    pub lines: Vec<ImportNote>,
    /// Those that keep the whole domain from running.
    pub errors: usize,
    pub failures: usize,
    /// It has clients or a script, and nothing stops it.
    pub moves: bool,
    /// There were only runtime answers and logs, which may be about the open workspace.
    pub is_runtime_only: bool,
    /// How many of their destinations the domain has.
    pub observed: usize,
}

#[derive(PartialEq, Serialize, Deserialize)]
pub struct DiffTable {
    pub summary: String,
    pub notes: Vec<String>,
    pub rows: Vec<DiffRow>,
}

#[derive(PartialEq, Serialize, Deserialize)]
pub struct DiffRow {
    pub path: String,
    pub is_modelled: bool,
    /// Of A and B: the value, and where it stands.
    pub sides: Vec<(String, String)>,
}

/// The JSON of a `Result` with the request's answer or an `InputError`.
pub fn answer(request: &Request, inputs: &[Input]) -> String {
    let json = match request {
        Request::Import { with_demo } => serde_json::to_string(&import(&inputs[0], *with_demo)),
        Request::Diff(options) => serde_json::to_string(&table(&inputs[0], &inputs[1], options)),
    };
    json.expect("it is plain data")
}

fn import(input: &Input, with_demo: bool) -> Result<Imported, InputError> {
    let mut import = input.import()?;
    if !import.is_weblogic() && import.notes.is_empty() {
        return Ok(Imported { scenario: import.into_named_scenario().to_json(), summary: None });
    }
    if with_demo {
        import.add_demo();
    }
    import.keep_baseline();
    Ok(Imported { scenario: import.scenario.to_json(), summary: Some(ImportSummary::of(&import)) })
}

impl ImportSummary {
    fn of(import: &Import) -> Self {
        let (model, mut lines) = (&import.scenario.model, import.notes.clone());
        let topology = Topology::resolve(model);
        let (errors, failures) = (topology.blocking_errors().count(), topology.failures.len());
        let line = |finding| ImportNote {
            kind: ImportNoteKind::Problem,
            location: import.location(finding),
            text: finding.to_string(),
        };
        lines.splice(..0, topology.errors().take(MOST_ERRORS).map(line));
        let moves = errors == 0
            && (model.iter().any(|resource| resource.key.kind.is_client()) || !import.scenario.script.is_empty());
        let (is_runtime_only, observed) = (import.observed.is_alone, import.observed.matched);
        Self { name: import.scenario.name.clone(), lines, errors, failures, moves, is_runtime_only, observed }
    }
}

fn table(a: &Input, b: &Input, options: &DiffOptions) -> Result<DiffTable, InputError> {
    let found = diff::diff(a, b, options)?;
    let row = |entry: &DiffEntry| {
        let cell = |side: &Option<DiffSide>| {
            let Some(side) = side else { return ("absent".to_owned(), String::new()) };
            let place = side.file.as_ref().zip(side.line).map(|(file, line)| format!("{file}, line {line}"));
            (if entry.setting.is_some() { side.to_string() } else { "present".to_owned() }, place.unwrap_or_default())
        };
        DiffRow { path: entry.path.clone(), is_modelled: entry.modelled, sides: vec![cell(&entry.a), cell(&entry.b)] }
    };
    let cut = (found.differences.len() > MOST_DIFFERENCES)
        .then(|| format!("Only the first {MOST_DIFFERENCES} are shown. jms-sandbox diff lists them all."));
    let rows = found.differences.iter().take(MOST_DIFFERENCES).map(row).collect();
    Ok(DiffTable { summary: found.summary(), notes: cut.into_iter().chain(found.notes).collect(), rows })
}

#[cfg(test)]
mod tests {
    use jms_sandbox_core::document::text::BuiltInDecoders;
    use jms_sandbox_core::scenario::Scenario;

    use super::*;

    /// By the way that the page's files take.
    fn ask<T: serde::de::DeserializeOwned>(request: &Request, texts: &[&str]) -> Result<T, InputError> {
        let sent = |text: &&str| {
            let mut input = Input::default();
            input.add("m-jms.xml", text.as_bytes().to_vec()).unwrap();
            let (listing, contents) = input.to_parts();
            Input::from_parts(&listing, &mut contents.into_iter().map(<[u8]>::to_vec), &BuiltInDecoders)
        };
        serde_json::from_str(&answer(request, &Vec::from_iter(texts.iter().map(sent)))).unwrap()
    }

    const QUEUE: &str = "<weblogic-jms><queue name='q'/></weblogic-jms>";

    #[test]
    fn an_import_and_a_refusal_cross_between_the_modules_whole() {
        let Imported { scenario, summary } = ask(&Request::Import { with_demo: true }, &[QUEUE]).unwrap();
        assert!(summary.unwrap().moves && Scenario::parse_stored(&scenario).unwrap().imported.is_some());
        let refusal = ask::<Imported>(&Request::Import { with_demo: true }, &["<weblogic-jms>\n</x>"]).err().unwrap();
        assert_eq!(refusal.location.to_string(), "m-jms.xml:2:1");
    }

    #[test]
    fn a_resource_of_one_side_is_absent_on_the_other() {
        let DiffTable { rows, .. } = ask(&Request::Diff(DiffOptions::default()), &[QUEUE, "<weblogic-jms/>"]).unwrap();
        let sides =
            [("present", "m-jms.xml, line 1"), ("absent", "")].map(|(value, place)| (value.into(), place.into()));
        assert_eq!((&*rows[0].path, &*rows[0].sides), ("queue/m/q", &sides[..]));
    }
}
